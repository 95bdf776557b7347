"""Reading COCO JSON."""

import json
import math
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from PIL import Image

from adam_label.arrays import Floats
from adam_label.dataset import ClassId, Dataset, ImageRef, is_placeholder
from adam_label.errors import AdamError
from adam_label.formats.coco_document import MARK, CocoDocument, is_found, mark_of
from adam_label.formats.image_search import locate
from adam_label.formats.masks import NO_BOX, box_around
from adam_label.formats.records import Record, Table, as_number, parse_json, plain_id

DESCRIPTION = 'COCO (a JSON object with "images", "annotations" and "categories")'

BACKGROUND = ("background", "__background__")  # Declared for trainers, never for boxes.
NO_CATEGORY = -1

# From the images' names to their sources, and the folders searched.
Locator: TypeAlias = Callable[[list[str]], tuple[Sequence[Path | Image.Image], Sequence[Path]]]


def find(folder: Path) -> list[Path]:
    """The JSON files in the folder, or in its `annotations`."""
    places = [folder, *folder.glob("[aA]nnotations/")]
    return sorted(file for place in places for file in place.glob("[!.]*.[jJ][sS][oO][nN]"))


def may_read(path: Path) -> bool:
    try:
        return _is_coco(parse_json(path.read_bytes(), path))
    except (AdamError, OSError):
        return True  # A broken file may be the one that was meant.


def read(path: Path, images: Path | None, placeholders: Collection[str]) -> Dataset | None:
    """The dataset, or None if the file is in another format."""
    data = path.read_bytes()
    try:
        content = parse_json(data, path)
    except AdamError:
        if path.suffix.lower() == ".json":
            raise
        return None
    if isinstance(content, list) and content and isinstance(content[0], dict) and "image_id" in content[0]:
        raise AdamError(
            f'{path}: this is a COCO results list, which names no image files. Put it under "annotations" '
            'in a copy of the file that has the "images" and "categories".'
        )
    if not _is_coco(content):
        return None
    locator = partial(locate, annotations=path, given=images, noted=_noted_folder(content))
    return to_dataset(content, path, locator, placeholders, data.isascii())


def to_dataset(
    content: Record,
    path: Path | None,
    locator: Locator,
    placeholders: Collection[str],
    ascii_only: bool = True,
    *,
    is_bare: bool = False,
    format_: str = "coco",
) -> Dataset:
    """Columns for a parsed document, one row for each annotation."""
    images, annotations, categories = (
        Table(content, name, str(path)) for name in ("images", "annotations", "categories")
    )
    boxes = _boxes(annotations)
    image_of = annotations.link("image_id", images)
    category_of = annotations.link("category_id", categories, optional={None: NO_CATEGORY, "": NO_CATEGORY})
    declared = {row: _class_name(categories, row) for row in range(len(categories.records))}
    names = {row: name for row, name in declared.items() if not is_placeholder(name, placeholders)}
    labels, confidence = _labels(annotations, [names.get(row) for row in category_of])
    uses = Counter(category_of)
    # With `--unnamed bird`, a box may still be named a bird, and must not get a second class of that name.
    classes = _classes(
        categories, {row: name for row, name in declared.items() if not is_placeholder(name)} | names, uses
    )
    ids = categories.column("id")
    file_names = [_file_name(images, row) for row in range(len(images.records))]
    sources, folders = locator(file_names)
    return Dataset(
        images=[ImageRef(name, sources[row], _size(images, row)) for row, name in enumerate(file_names)],
        image_of=np.array(image_of, dtype=np.int64),
        boxes=boxes,
        labels=labels,
        confidence=confidence,
        document=CocoDocument(content, classes, path, ascii_only, format_, own_image_list=is_bare),
        classes=classes,
        crowds=[row for row, flag in enumerate(annotations.column("iscrowd")) if flag in (1, "1")],
        # "1" takes 1 too, since a box may spell it either way.
        taken_ids=frozenset([*map(plain_id, ids), *ids]),
        spare_classes=_spare_classes(categories, names, {*labels, *_input_classes(annotations)}),
        image_folders=tuple(folders),
        found=_found(annotations, labels),
        is_bare=is_bare,
    )


def _noted_folder(content: Record) -> str:
    """The name of the folder of images that ADAM made this file from, if it did."""
    with suppress(LookupError, TypeError):
        return Path(content["info"][MARK]["folder"]).name
    return ""


def _is_coco(content: Any) -> bool:
    match content:
        case {"images": _, "annotations": _} | {"images": _, "categories": _}:
            return True
        case {"images": [{"id": _, "file_name": _}, *_]}:  # Nothing is annotated yet.
            return True
    return False


def _file_name(images: Table, row: int) -> str:
    image = images.records[row]
    name = image.get("file_name") or image.get("coco_url")  # LVIS has only the latter.
    if not isinstance(name, str):
        raise images.error(row, "file_name", "Give the name of the image's file, in quotes")
    return name


def _size(images: Table, row: int) -> tuple[int, int] | None:
    sides = []
    for key in ("width", "height"):
        side = as_number(images.records[row].get(key) or 0)
        if math.isnan(side):
            raise images.error(row, key, "Make it a number of pixels, or remove it")
        sides.append(round(side))
    return (sides[0], sides[1]) if min(sides) > 0 else None


def _boxes(annotations: Table) -> Floats:
    records = annotations.records
    if not records:
        return np.zeros((0, 4))
    if not any("bbox" in record or "segmentation" in record for record in records):
        raise annotations.error(0, "bbox", "No annotation has a box or a mask; give the file of instances")
    given = [record.get("bbox") or NO_BOX for record in records]
    boxes = finite_boxes(given)
    if boxes is None:
        row = next(row for row, box in enumerate(given) if finite_boxes([box]) is None)
        raise annotations.error(row, "bbox", "Make it four finite numbers: x, y, width, height")
    for row in np.flatnonzero(~boxes.any(axis=1)).tolist():
        try:
            boxes[row] = box_around(records[row].get("segmentation") or [])
        except ValueError:
            advice = 'Make it polygons or a run-length mask, or add a "bbox"'
            raise annotations.error(row, "segmentation", advice) from None
    boxes[:, 2:] = boxes[:, 2:].clip(min=0)
    return boxes


def finite_boxes(given: Any) -> Floats | None:
    """[boxes, 4], or None unless every row is four finite numbers."""
    with suppress(TypeError, ValueError, OverflowError):
        boxes = np.asarray(given, dtype=np.float64)
        if boxes.shape[1:] == (4,) and np.isfinite(boxes).all():
            return boxes
    return None


def _labels(annotations: Table, names: list[str | None]) -> tuple[list[str | None], Floats]:
    """Each box's class name without ADAM's own guesses, and a detector's confidence in it."""
    labels, confidence = list(names), np.full(len(names), np.nan)
    for row, (record, name) in enumerate(zip(annotations.records, names, strict=True)):
        if name is None:
            continue
        if mark := mark_of(record):
            # Under another name, a person has corrected it, and `score` is a leftover.
            # A found box whose mark has no name was left unnamed, so any name on it is a person's.
            guessed = mark.get("name", None if is_found(record) else name)
            labels[row] = None if guessed == name else name
        elif "score" in record:
            confidence[row] = as_number(record["score"])
    return labels, confidence.clip(0, 1)


def _found(annotations: Table, labels: list[str | None]) -> dict[int, float]:
    """The `box_score` of each box that ADAM found, unless a person has named it since."""
    chances = {
        row: as_number(record[MARK].get("box_score"))
        for row, record in enumerate(annotations.records)
        if labels[row] is None and is_found(record)
    }
    return {row: min(max(chance, 0.0), 1.0) for row, chance in chances.items() if not math.isnan(chance)}


def _input_classes(annotations: Table) -> set[str]:
    """The classes that an earlier run was told mean "no name yet"."""
    marks = filter(None, map(mark_of, annotations.records))
    return {str(mark["input_class"]) for mark in marks if "input_class" in mark}


def _class_name(categories: Table, row: int) -> str:
    name = categories.records[row].get("name")
    if isinstance(name, list | dict):
        raise categories.error(row, "name", "Make it a string")
    if name is None:
        return ""
    return name if isinstance(name, str) else json.dumps(name)


def _classes(categories: Table, names: dict[int, str], uses: Counter[int]) -> dict[str, ClassId]:
    """Where a name has two ids, the one in use. Roboflow repeats a class's name for its unused parent."""
    records = categories.records
    ranked = sorted(names, key=lambda row: (uses[row], records[row].get("supercategory") == names[row]))
    best = {names[row]: records[row]["id"] for row in ranked}
    return {name: best[name] for name in names.values()}


def _spare_classes(categories: Table, names: dict[int, str], used: set[str | None]) -> tuple[str, ...]:
    supercategories = [str(name) for name in categories.column("supercategory")]
    children = Counter(supercategories)
    spare = (
        name
        for row, name in names.items()
        if name not in used
        and children[name] == (supercategories[row] == name)  # No child but itself
        and name.strip().casefold() not in BACKGROUND
        and not mark_of(categories.records[row])
    )
    return tuple(dict.fromkeys(spare))
