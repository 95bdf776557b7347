"""Annotation formats: recognising one, and reading it."""

from collections.abc import Collection, Iterable
from contextlib import suppress
from pathlib import Path
from typing import Protocol

from adam_label.dataset import PLACEHOLDERS, Dataset
from adam_label.errors import AdamError, UsageError
from adam_label.files import user_path
from adam_label.formats import bare_images, coco
from adam_label.formats.folder_listing import list_files
from adam_label.formats.memory import from_images
from adam_label.images import is_image_name

__all__ = ["from_images", "read"]

CHOICES_SHOWN = 8  # Enough for the six files of COCO 2017, and still one line.


class Format(Protocol):
    """What a format's module defines."""

    DESCRIPTION: str

    def find(self, folder: Path) -> list[Path]:
        """What in this folder may, by its name, be a dataset in this format."""
        ...

    def may_read(self, path: Path) -> bool:
        """Whether the content is in this format, or too broken to tell."""
        ...

    def read(self, path: Path, images: Path | None, placeholders: Collection[str]) -> Dataset | None:
        """The dataset, or None if it is in another format."""
        ...


FORMATS: tuple[Format, ...] = (coco,)
FORMATS_READ = ", ".join(format_.DESCRIPTION for format_ in FORMATS)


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

    An image, or a folder of images with no annotations, gives a bare dataset. Only their headers are read.
    """
    path = user_path(path)
    image_folder = None if images is None else user_path(images)
    if unnamed is None:
        unnamed = PLACEHOLDERS
    placeholders = [unnamed] if isinstance(unnamed, str) else list(unnamed)
    try:
        if not path.exists():
            raise UsageError(f"{path}: no such file or folder. Check the path.")
        if path.is_dir():
            return _read_folder(path, image_folder, placeholders, output)
        if is_image_name(path.name):
            return bare_images.read_image(path, image_folder)
        if (dataset := _read_file(path, image_folder, placeholders)) is not None:
            return dataset
    except OSError as error:
        raise AdamError(f"{error.filename or path}: can't be read ({error.strerror}).") from error
    raise AdamError(
        f"{path}: found no annotations to read. Only {FORMATS_READ} is read; export or convert to it."
    )


def _read_file(path: Path, images: Path | None, placeholders: Collection[str]) -> Dataset | None:
    datasets = (format_.read(path, images, placeholders) for format_ in FORMATS)
    return next((dataset for dataset in datasets if dataset is not None), None)


def _read_folder(
    folder: Path, images: Path | None, placeholders: Collection[str], output: Path | None
) -> Dataset:
    # Other annotations at `output` may be the user's only copy. As the input, they can't be replaced.
    earlier = output if output and bare_images.is_earlier_output(output) else None
    found = _candidates_in(folder, earlier)
    if len(found) > 1:  # A lone one is not parsed twice.
        found = _readable(found)
        found = [path for path in found if not _is_same(path, output)] or found
    if len(found) > 1:
        raise _choose_one(folder, found)
    if found and (dataset := _read_file(found[0], images, placeholders)) is not None:
        return dataset
    files = [
        name for name in list_files(folder) if is_image_name(name) or not _is_same(folder / name, earlier)
    ]
    splits = dict.fromkeys(name.partition("/")[0] for name in files if "/" in name)
    # Taking a split unasked would pass for having read the whole folder.
    if found := _readable(path for split in splits for path in _candidates_in(folder / split, earlier)):
        raise _choose_one(folder, found)
    return bare_images.read_folder(folder, files, images, FORMATS_READ)


def _candidates_in(folder: Path, without: Path | None) -> list[Path]:
    return [path for format_ in FORMATS for path in format_.find(folder) if not _is_same(path, without)]


def _readable(candidates: Iterable[Path]) -> list[Path]:
    return [path for path in candidates if any(format_.may_read(path) for format_ in FORMATS)]


def _is_same(path: Path, other: Path | None) -> bool:
    with suppress(OSError):
        return other is not None and path.samefile(other)
    return False


def _choose_one(folder: Path, found: list[Path]) -> UsageError:
    choices = ", ".join(str(path) for path in found[:CHOICES_SHOWN])
    more = f" and {len(found) - CHOICES_SHOWN} more" if len(found) > CHOICES_SHOWN else ""
    return UsageError(f"{folder}: give one annotation file instead of this folder: {choices}{more}")
