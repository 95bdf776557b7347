import json

import numpy as np
import pytest
from PIL import Image

from adam_label.dataset import Guess
from adam_label.errors import UsageError
from adam_label.formats import from_images
from adam_label.images import decode

IMAGE = np.zeros((6, 8, 3), dtype=np.uint8)
BOX = [1, 2, 3, 4]


def test_pillow_images_and_arrays_make_a_dataset_that_renders_as_coco():
    images = [Image.new("P", (8, 6)), IMAGE[..., ::-1], IMAGE[..., 0], np.zeros((6, 8, 4), np.uint8)]
    boxes = [[BOX, BOX], np.array([BOX], np.float32), [], [BOX]]
    dataset = from_images(images, boxes, [["dog", None], np.array(["Unknown"]), [], None])
    assert dataset.labels == ["dog", None, None, None]
    assert dataset.image_of.tolist() == [0, 0, 1, 3]
    assert dataset.boxes.tolist() == [BOX] * 4
    assert [decode(ref).size for ref in dataset.images] == [(8, 6)] * 4
    assert dataset.document.path is None
    written = json.loads(dataset.document.render({1: Guess("dog", 0.5, ("dog",))}, {}))
    assert written["annotations"][1]["category_id"] == dataset.classes["dog"]


def test_without_labels_every_box_is_unnamed():
    assert from_images([IMAGE], [[BOX, BOX]]).labels == [None, None]


def test_without_boxes_the_dataset_is_bare():
    dataset = from_images(iter([IMAGE, IMAGE]))
    assert (dataset.is_bare, dataset.document.format) == (True, "coco")
    assert (len(dataset.images), dataset.boxes.shape) == (2, (0, 4))
    assert not from_images([IMAGE], [[]]).is_bare


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (([IMAGE / 255], [[BOX]]), r"images\[0\] is a float64"),
        (([IMAGE.transpose(2, 0, 1)], [[BOX]]), r"shape \(3, 6, 8\)"),
        (([IMAGE[:0]], [[BOX]]), r"images\[0\]"),
        ((["a.jpg"], [[BOX]]), "type str"),
        ((Image.new("L", (2, 2)), [[BOX]]), "Pass a list"),
        (([IMAGE], [[BOX], [BOX]]), "boxes has length 2, not 1"),
        (([IMAGE], [BOX]), r"boxes\[0\]"),
        (([IMAGE], [None]), r"boxes\[0\]"),
        (([IMAGE], [[[1, 2, 3, np.nan]]]), r"boxes\[0\]"),
        (([IMAGE], [[BOX]], ["d"]), r"labels\[0\] is of type str"),
        (([IMAGE], [[BOX]], [["a", "b"]]), "each box"),
        (([IMAGE], [[BOX]], [[["a"]]]), "holds a list"),
        (([IMAGE], None, [["a"]]), "without boxes"),
    ],
)
def test_a_wrong_argument_is_named(arguments, message):
    with pytest.raises(UsageError, match=message):
        from_images(*arguments)
