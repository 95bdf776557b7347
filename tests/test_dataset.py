from PIL import Image

from adam_label.dataset import is_placeholder, summarize
from adam_label.formats import from_images


def test_the_summary_counts_images_boxes_and_named_classes():
    image = Image.new("RGB", (8, 8))
    dataset = from_images(
        [image, image], [[[0, 0, 2, 2]] * 5, []], [["cat", "dog", "dog", None, "object"], []]
    )
    assert summarize(dataset) == {
        "format": "coco",
        "images": 2,
        "boxes": 5,
        "unnamed": 2,
        "classes": {"dog": 2, "cat": 1},
    }


def test_placeholders_ignore_case_and_space_and_always_include_the_empty_name():
    assert is_placeholder(" UNKNOWN ")
    assert is_placeholder("thing", [" Thing"])
    assert is_placeholder(" ", ["thing"])
    assert not is_placeholder("unknown", ["thing"])
