"""AP, by COCO's own code."""

import io
from collections.abc import Sequence
from contextlib import redirect_stdout
from typing import Any

import numpy as np

from adam_label.arrays import Floats, Ints
from adam_label.evaluation.discovery.pairing import Pairing
from adam_label.evaluation.discovery.truth import Boxes


def class_blind(pairing: Pairing) -> tuple[float, float]:
    return by_class(pairing, [""] * len(pairing.truth.wanted), [""] * len(pairing.found))


def by_class(pairing: Pairing, labels: Sequence[str], classes: Sequence[str | None]) -> tuple[float, float]:
    """AP and AP50 over the wanted boxes' `labels`. A found box with none of them as its class is left out."""
    from pycocotools.cocoeval import COCOeval

    if not labels:
        return np.nan, np.nan
    ids: dict[str | None, int] = {label: id_ for id_, label in enumerate(sorted(set(labels)), 1)}
    wanted_ids, found_ids = (np.array([ids.get(each, 0) for each in side], int) for side in (labels, classes))
    kept = pairing.counted & (found_ids > 0)
    images = pairing.truth.sample.images
    with redirect_stdout(io.StringIO()):  # It has no other way to be quiet.
        evaluation = COCOeval(
            _coco(images, pairing.truth.wanted, wanted_ids, np.ones(len(labels))),
            _coco(images, pairing.found[kept], found_ids[kept], pairing.scores[kept]),
            "bbox",
        )
        evaluation.params.areaRng = evaluation.params.areaRng[:1]  # All sizes together
        evaluation.evaluate()
        evaluation.accumulate()
    precision = evaluation.eval["precision"][..., 0, -1]  # [overlaps from 0.5, recalls, classes]
    return float(precision.mean()), float(precision[0].mean())


def _coco(images: Ints, boxes: Boxes, class_ids: Ints, scores: Floats) -> Any:
    """Built by hand, since `loadRes` fails on an empty list."""
    from pycocotools.coco import COCO

    extents = boxes.corners[:, 2:] - boxes.corners[:, :2]
    columns = {
        "id": np.arange(len(boxes)) + 1,  # COCOeval takes 0 for "no match".
        "image_id": boxes.image_of,
        "category_id": class_ids,
        "bbox": np.hstack([boxes.corners[:, :2], extents]),
        "area": extents.prod(axis=1),
        "iscrowd": np.zeros(len(boxes), int),
        "score": scores,
    }
    rows = zip(*(column.tolist() for column in columns.values()), strict=True)
    coco = COCO()
    coco.dataset = {
        "images": [{"id": image} for image in images.tolist()],
        "categories": [{"id": id_} for id_ in np.unique(class_ids).tolist()],
        "annotations": [dict(zip(columns, row, strict=True)) for row in rows],
    }
    coco.createIndex()
    return coco
