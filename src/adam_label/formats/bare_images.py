"""Images alone, as a dataset with no boxes that is written as COCO."""

import posixpath
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from adam_label.dataset import PLACEHOLDERS, Dataset, ImageRef
from adam_label.errors import AdamError, UnreadableImageError, UsageError
from adam_label.formats import coco
from adam_label.formats.annotation_signs import holds_annotations
from adam_label.formats.coco_document import MARK
from adam_label.formats.records import Record, parse_json
from adam_label.images import is_image_name, measure
from adam_label.parallel import threaded_map, usable_cores

FORMAT = "images"
DESCRIPTION = "Objects found and named by ADAM"


def read_image(path: Path, images: Path | None) -> Dataset:
    return _dataset(path, path.parent, [path.name], images)


def read_folder(folder: Path, files: Sequence[str], images: Path | None, formats_read: str) -> Dataset:
    """The images among the folder's `files`. Annotations among them are an error: labels would be lost."""
    names = [name for name in files if is_image_name(name)]
    others = [name for name in files if not is_image_name(name)]
    advice = f"Only {formats_read} is read. Give such a file"
    if annotations := next((name for name in others if holds_annotations(folder / name)), None):
        if names:
            advice += f" or, to start without labels, {_way_to_images_alone(folder, names, others)}"
        raise AdamError(f"{folder / annotations}: seems to hold annotations. {advice}.")
    if not names:
        raise AdamError(
            f"{folder}: found no images in it or its subfolders, and no annotations to read. "
            f"{advice}, or a folder of images."
        )
    return _dataset(folder, folder, names, images)


def is_earlier_output(path: Path) -> bool:
    """Whether ADAM wrote this file for images alone."""
    with suppress(AdamError, OSError, LookupError, TypeError):
        return path.is_file() and parse_json(path.read_bytes(), path)["info"][MARK]["source"] == FORMAT
    return False


def _way_to_images_alone(folder: Path, names: Sequence[str], others: Sequence[str]) -> str:
    holders = [posixpath.dirname(name) for name in names]
    for subfolder in filter(None, [posixpath.commonpath(holders), holders[0]]):
        if not any(holds_annotations(folder / name) for name in others if name.startswith(f"{subfolder}/")):
            return f"give the images' own folder, such as {folder / subfolder}"
    return "put the images in a folder of their own"


def _dataset(path: Path, folder: Path, names: Sequence[str], images: Path | None) -> Dataset:
    if images is not None:
        raise UsageError(
            f"{path}: has no annotations, so --images has no use. Leave it out, or give the annotation file."
        )
    folder = folder.absolute()  # So that a later `chdir` does no harm.
    sources = [folder / name for name in names]
    sizes = threaded_map(_size_fields, sources, usable_cores())
    content = {
        # Only the folder's name: its path may hold the user's, and the file may be shared.
        "info": {"description": DESCRIPTION, MARK: {"source": FORMAT, "folder": folder.resolve().name}},
        "images": [
            {"id": id_, "file_name": name, **size}
            for id_, (name, size) in enumerate(zip(names, sizes, strict=True), start=1)
        ],
        "annotations": [],
        "categories": [],
    }
    return coco.to_dataset(
        content, path, lambda _: (sources, [folder]), PLACEHOLDERS, is_bare=True, format_=FORMAT
    )


def _size_fields(source: Path) -> Record:
    try:
        width, height = measure(ImageRef(source.name, source)).size
    except UnreadableImageError:
        return {}  # It stays listed, so that the run reports it.
    return {"width": width, "height": height}
