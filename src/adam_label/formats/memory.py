"""A dataset from images and boxes held in memory."""

from collections.abc import Iterable
from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from PIL import Image

from adam_label.dataset import PLACEHOLDERS, Dataset, is_placeholder
from adam_label.errors import UsageError
from adam_label.formats import coco
from adam_label.formats.coco_document import UNKNOWN
from adam_label.formats.records import Record

CHANNEL_SHAPES = ((), (3,), (4,))  # Grey, RGB, RGBA


def from_images(
    images: Iterable[Image.Image | NDArray[np.uint8]],
    boxes: Iterable[ArrayLike] | None = None,
    labels: Iterable[Iterable[str | None] | None] | None = None,
) -> Dataset:
    """A dataset that is written as COCO.

    `boxes` has a [boxes, 4] array of x, y, width, height for each image, on its pixels as they are held.
    `labels` has a list for each image with a name for each box; None or a placeholder means unnamed.
    With no `boxes` the dataset is bare, like a folder of images alone: its objects are yet to be found.
    """
    if boxes is None and labels is not None:
        raise UsageError("labels were given without boxes. Pass both, or neither to have the objects found.")
    pictures = [_picture(image, index) for index, image in enumerate(_listed(images, "images"))]
    boxes_of = [()] * len(pictures) if boxes is None else _listed(boxes, "boxes", len(pictures), "image")
    labels_of = (
        [None] * len(pictures) if labels is None else _listed(labels, "labels", len(pictures), "image")
    )
    class_ids: dict[str, int] = {}
    annotations: list[Record] = []
    for index in range(len(pictures)):
        rows = _box_rows(boxes_of[index], index)
        for box, name in zip(rows, _names(labels_of[index], len(rows), index), strict=True):
            annotations.append(
                {
                    "id": len(annotations) + 1,
                    "image_id": index,
                    "category_id": class_ids.setdefault(name, len(class_ids) + 1),
                    "bbox": box,
                    "area": max(box[2], 0) * max(box[3], 0),
                    "iscrowd": 0,
                }
            )
    content = {
        "info": {},
        "images": [
            {"id": index, "file_name": f"image-{index}", "width": picture.width, "height": picture.height}
            for index, picture in enumerate(pictures)
        ],
        "annotations": annotations,
        "categories": [{"id": id_, "name": name, "supercategory": ""} for name, id_ in class_ids.items()],
    }
    return coco.to_dataset(content, None, lambda _: (pictures, ()), PLACEHOLDERS, is_bare=boxes is None)


def _listed(values: Any, argument: str, count: int | None = None, each: str = "") -> list[Any]:
    if isinstance(values, str) or not isinstance(values, Iterable):
        raise UsageError(f"{argument} is of type {type(values).__name__}. Pass a list, even for one.")
    listed = list(values)
    if count is not None and len(listed) != count:
        raise UsageError(f"{argument} has length {len(listed)}, not {count}. Pass one entry for each {each}.")
    return listed


def _picture(image: Any, index: int) -> Image.Image:
    if isinstance(image, Image.Image):
        if min(image.size) > 0:
            return image
        found = "an image with no pixels"
    elif isinstance(image, np.ndarray):
        if image.dtype == np.uint8 and image.size and image.ndim > 1 and image.shape[2:] in CHANNEL_SHAPES:
            return Image.fromarray(image)
        found = f"a {image.dtype} array of shape {image.shape}"
    else:
        found = f"of type {type(image).__name__}"
    raise UsageError(
        f"images[{index}] is {found}. Pass a Pillow image, or a uint8 array: HxW, HxWx3 or HxWx4."
    )


def _box_rows(boxes: Any, index: int) -> list[list[float]]:
    with suppress(TypeError, ValueError):
        if len(boxes) == 0:
            return []
        if (array := coco.finite_boxes(boxes)) is not None:
            return list(array.tolist())
    raise UsageError(
        f"boxes[{index}] must have a row of four finite numbers for each box: x, y, width, height."
    )


def _names(labels: Any, count: int, index: int) -> list[str]:
    if labels is None:
        return [UNKNOWN] * count
    names = []
    for label in _listed(labels, f"labels[{index}]", count, "box"):
        if not isinstance(label, str | int | np.integer | None):
            raise UsageError(
                f"labels[{index}] holds a {type(label).__name__}. Pass a name or None for each box."
            )
        names.append(UNKNOWN if label is None or is_placeholder(str(label)) else str(label))
    return names
