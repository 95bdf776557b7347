"""Boxes and regions for discovery's maths. Boxes are [left, top, right, bottom] in shares of a picture."""

import numpy as np
import pytest

from adam_label.method.regions import Regions

NO_BOXES = np.zeros((0, 4))
any_seed = pytest.mark.parametrize("seed", range(3))


def boxes_of(*boxes):
    return np.array(boxes, float).reshape(-1, 4)


def random_boxes(seed, count=20, cells=20):
    """Each has an area, and its edges lie on a grid."""
    random = np.random.default_rng(seed)
    spans = np.sort([random.choice(cells + 1, 2, replace=False) for _ in range(2 * count)])
    return spans.reshape(count, 2, 2).swapaxes(1, 2).reshape(count, 4) / cells


def mask_of(box, cells=20):
    left, top, right, bottom = np.rint(np.multiply(box, cells)).astype(int)
    mask = np.zeros((cells, cells), bool)
    mask[top:bottom, left:right] = True
    return mask


def regions_of(boxes, chances=0.9, scores=0.0, solidity=1.0):
    """Each is named for its row."""
    boxes = boxes_of(*boxes)
    chances, scores, solidity = (np.full(len(boxes), each, float) for each in (chances, scores, solidity))
    return Regions(boxes, chances, scores, [str(row) for row in range(len(boxes))], solidity)
