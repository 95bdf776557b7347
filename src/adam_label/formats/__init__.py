"""Annotation formats: recognising one, and reading it."""

from collections.abc import Collection, Iterable
from pathlib import Path
from typing import Protocol

from adam_label.dataset import PLACEHOLDERS, Dataset
from adam_label.errors import AdamError, UsageError
from adam_label.files import user_path
from adam_label.formats import coco
from adam_label.formats.memory import from_images

__all__ = ["from_images", "read"]

CHOICES_SHOWN = 8  # Enough for the six files of COCO 2017, and still one line.


class Format(Protocol):
    """What a format's module defines."""

    DESCRIPTION: str

    def find(self, folder: Path) -> list[Path]:
        """What in this folder may be a dataset in this format."""
        ...

    def read(self, path: Path, images: Path | None, placeholders: Collection[str]) -> Dataset | None:
        """The dataset, or None if it is in another format."""
        ...


FORMATS: tuple[Format, ...] = (coco,)


def read(
    path: str | Path,
    images: str | Path | None = None,
    unnamed: Iterable[str] | None = None,
    *,
    output: Path | None = None,
) -> Dataset:
    """Read an annotation file, or the only one in a folder. No image is opened, and none need exist.

    `images` is their folder, if it is in none of the usual places. `unnamed` lists the classes that mean
    "no name yet", in place of `PLACEHOLDERS`. In a folder, `output` is not one of the choices.
    """
    path = user_path(path)
    image_folder = None if images is None else user_path(images)
    if unnamed is None:
        unnamed = PLACEHOLDERS
    placeholders = [unnamed] if isinstance(unnamed, str) else list(unnamed)
    try:
        if not path.exists():
            raise UsageError(f"{path}: no such file or folder. Check the path.")
        source = _only_dataset_in(path, output) if path.is_dir() else path
        for format_ in FORMATS:
            if (dataset := format_.read(source, image_folder, placeholders)) is not None:
                return dataset
    except OSError as error:
        raise AdamError(f"{error.filename or path}: can't be read ({error.strerror}).") from error
    raise _unrecognised(source)


def _only_dataset_in(folder: Path, output: Path | None) -> Path:
    found = _datasets_in(folder)
    found = [path for path in found if not (output and path.resolve() == output.resolve())] or found
    if len(found) == 1:
        return found[0]
    # Taking a split unasked would pass for having read the whole folder.
    found = found or [path for split in sorted(folder.glob("[!.]*/")) for path in _datasets_in(split)]
    if not found:
        raise _unrecognised(folder)
    choices = ", ".join(str(path) for path in found[:CHOICES_SHOWN])
    more = f" and {len(found) - CHOICES_SHOWN} more" if len(found) > CHOICES_SHOWN else ""
    raise UsageError(f"{folder}: give one annotation file instead of this folder: {choices}{more}")


def _datasets_in(folder: Path) -> list[Path]:
    return [path for format_ in FORMATS for path in format_.find(folder)]


def _unrecognised(path: Path) -> AdamError:
    known = ", ".join(format_.DESCRIPTION for format_ in FORMATS)
    return AdamError(f"{path}: found no annotations to read. Only {known} is read; export or convert to it.")
