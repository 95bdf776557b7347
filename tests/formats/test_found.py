import json

import numpy as np
import pytest
from PIL import Image
from pycocotools.coco import COCO

from adam_label.dataset import Guess, with_found
from adam_label.formats import from_images, read

IMAGES = [{"id": "007", "file_name": "a.jpg"}, {"id": 2**70, "file_name": "b.jpg"}]
DOG_CLASS = {"id": 7, "name": "dog"}
LABELLED = {"id": 4, "image_id": "007", "category_id": 7, "bbox": [1, 2, 3, 4]}
CAT = Guess("cat", 0.75, ("cat", "dog"))
DOG = Guess("dog", 0.5, ("dog", "cat"))


@pytest.fixture
def load(tmp_path):
    def load(content):
        (tmp_path / "a.json").write_text(json.dumps(content))
        return read(tmp_path / "a.json")

    return load


def document(*annotations, categories=(DOG_CLASS,)):
    return {"images": IMAGES, "annotations": list(annotations), "categories": list(categories)}


def find(dataset, image_of=(1,), unsearched=()):
    boxes = np.array([[1.234, 2.345678, 10.1, 20.2]] * len(image_of), np.float32)
    return with_found(dataset, np.array(image_of), boxes, np.full(len(image_of), 0.25), unsearched)


def named(dataset, guess=CAT):
    return json.loads(dataset.document.render(dict.fromkeys(dataset.found, guess), {"cat": 8}))


def pycocotools_index(data, folder):
    (folder / "out.json").write_bytes(data)
    return COCO(folder / "out.json")


def test_found_boxes_are_unnamed_rows_at_the_end_and_the_input_is_untouched(load):
    source = load(document(LABELLED))

    dataset = find(find(source), [0])

    assert (dataset.labels, dataset.image_of.tolist()) == (["dog", None, None], [0, 1, 0])
    assert dataset.found == {1: 0.25, 2: 0.25}
    assert np.isnan(dataset.confidence).tolist() == [True] * 3
    assert [each["id"] for each in named(dataset)["annotations"]] == [4, 5, 6]
    assert (source.labels, source.found, len(source.boxes)) == (["dog"], {}, 1)
    assert json.loads(source.document.render({}, {})) == document(LABELLED)


@pytest.mark.parametrize("shape", [{}, {"segmentation": []}])
def test_a_found_box_is_written_like_the_others_with_its_mark(load, shape):
    first, second = named(find(load(document(LABELLED | shape))))["annotations"]

    assert json.dumps(first) == json.dumps(LABELLED | shape)
    assert json.dumps(second) == json.dumps(
        {"id": 5, "image_id": 2**70, "bbox": [1.23, 2.35, 10.1, 20.2], "area": 204.02, "iscrowd": 0}
        | shape
        | {"category_id": 8, "score": 0.75, "candidates": ["cat", "dog"]}
        | {"adam": {"source": "found", "name": "cat", "box_score": 0.25}}
    )


@pytest.mark.parametrize(
    ("ids", "expected"),
    [
        ([9, 3, 3], [10, 11]),
        (["1", 2], ["3", "4"]),
        (["a", "02"], ["3", "4"]),
        ([2.0, -5], [3, 4]),
        ([2**63 - 1, 1], [2, 3]),
        ([2**52 - 1, 2**52], [2**52 + 1, 2**52 + 2]),
        ([None, [1], {}], [1, 2]),
    ],
)
def test_new_ids_collide_with_none(load, ids, expected):
    without_id = {key: value for key, value in LABELLED.items() if key != "id"}
    dataset = load(document(without_id, *(LABELLED | {"id": id_} for id_ in ids)))

    assert [each["id"] for each in named(find(dataset, [0, 1]))["annotations"][-2:]] == expected


@pytest.mark.parametrize("rest", [{}, {"categories": []}, {"annotations": []}, {"annotations": None}])
def test_a_file_that_only_lists_images_takes_found_boxes(load, tmp_path, rest):
    dataset = load({"images": IMAGES, **rest})

    index = pycocotools_index(find(dataset, [0]).document.render({0: CAT}, {"cat": 1}), tmp_path)

    assert not dataset.is_bare
    assert index.getImgIds(catIds=index.getCatIds(catNms=["cat"])) == ["007"]


def test_finding_nothing_changes_nothing(load):
    dataset = find(load(document(LABELLED)), [])

    assert (dataset.boxes.shape, dataset.image_of.dtype) == ((1, 4), np.int64)
    assert json.loads(dataset.document.render({}, {})) == document(LABELLED)


def test_only_a_bare_dataset_leaves_out_the_images_that_were_not_searched(load):
    bare = find(from_images([Image.new("L", (8, 8))] * 4), [2], unsearched=[0, 2])

    assert [image["id"] for image in named(bare)["images"]] == [1, 2, 3]
    assert named(bare)["annotations"][0]["image_id"] == 2
    assert len(bare.images) == 4 and not bare.is_bare
    assert named(find(load(document()), unsearched=[0]))["images"] == IMAGES


def test_read_again_a_found_box_is_a_guess_and_stays_found(load):
    first = find(load(document(LABELLED)))

    again = load(named(first))

    assert (again.labels, again.found) == (["dog", None], {1: 0.25})
    assert again.boxes.tolist() == first.boxes.tolist()
    assert named(again) == named(first)
    mark = named(again, DOG)["annotations"][1]["adam"]
    assert mark == {"source": "found", "name": "dog", "box_score": 0.25}


def test_a_found_box_that_a_person_renamed_is_theirs(load):
    written = named(find(load(document())))
    written["annotations"][0]["category_id"] = 7

    dataset = load(written)

    assert (dataset.labels, dataset.found) == (["dog"], {})
    assert np.isnan(dataset.confidence).all()


@pytest.mark.parametrize(("declared", "unknown"), [([], 9), ([{"id": 0, "name": "Object"}], 0)])
def test_a_found_box_left_unnamed_stays_found_until_a_person_names_it(load, tmp_path, declared, unknown):
    guessed = load(named(find(load(document(categories=[DOG_CLASS, *declared])))))

    written = pycocotools_index(guessed.document.render({}, {}, unnamed=[0]), tmp_path).dataset

    box = written["annotations"][0]
    assert (box["category_id"], box["adam"]) == (unknown, {"source": "found", "box_score": 0.25})
    assert not {"score", "candidates"} & {*box}
    assert (load(written).labels, load(written).found) == ([None], {0: 0.25})
    box["category_id"] = 7
    assert (load(written).labels, load(written).found) == (["dog"], {})


@pytest.mark.parametrize(("score", "found"), [("0.5", {0: 0.5}), (7, {0: 1}), (None, {}), ([], {})])
def test_an_edited_box_score_is_a_chance_or_nothing(load, score, found):
    mark = {"source": "found", "name": "dog", "box_score": score}

    assert load(document(LABELLED | {"adam": mark})).found == found
