import numpy as np
import pytest
from pycocotools import mask as reference

from adam_label.formats.masks import box_around, decompress_runs


def random_mask(rng):
    height, width = rng.integers(1, 90, 2)
    mask = np.zeros((height, width), dtype=np.uint8, order="F")
    for _ in range(rng.integers(0, 4)):
        y, x = rng.integers(0, [height, width])
        patch = mask[y : y + rng.integers(1, 60), x : x + rng.integers(1, 60)]
        patch[:] = rng.random(patch.shape) < rng.choice([0.5, 1])
    return mask


def test_masks_agree_with_pycocotools_compressed_or_not():
    rng = np.random.default_rng(0)
    for _ in range(300):
        mask = random_mask(rng)
        encoded = reference.encode(mask)
        text = encoded["counts"].decode()
        runs = decompress_runs(text)
        assert np.repeat(np.arange(len(runs)) % 2, runs).tolist() == mask.ravel(order="F").tolist()
        for counts in (text, runs):
            assert list(box_around({"size": encoded["size"], "counts": counts})) == [
                *reference.toBbox(encoded)
            ]


@pytest.mark.parametrize(
    "polygons",
    [[[1, 2, 5, 2, 5, 4], [], [2, 3, 3, 9, 2, 9]], [1, 2, 5, 2, 5, 9], [[[1, 2], [5, 2], ["5", "9"]]]],
)
def test_the_box_holds_every_point_of_every_polygon(polygons):
    assert box_around(polygons) == (1, 2, 4, 7)


@pytest.mark.parametrize("empty", [[], [[]], {"size": [2, 2], "counts": [4]}, {"size": [0, 0], "counts": ""}])
def test_an_empty_shape_has_no_box(empty):
    assert box_around(empty) == (0, 0, 0, 0)


@pytest.mark.parametrize(
    "shape",
    [
        "text",
        [[1, 2, 3]],
        [[1, None]],
        {"counts": [1]},
        {"size": [2], "counts": [1]},
        {"size": [2, 2], "counts": [1, 9]},
        {"size": [2, 2], "counts": [3, -1]},
        {"size": [2, 2], "counts": "é"},
    ],
)
def test_a_malformed_shape_is_refused(shape):
    with pytest.raises(ValueError):
        box_around(shape)
