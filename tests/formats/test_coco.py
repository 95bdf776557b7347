import json
import random

import numpy as np
import pytest
from pycocotools.coco import COCO

from adam_label.dataset import Guess
from adam_label.errors import AdamError
from adam_label.formats import read

IMAGE = {"id": 1, "file_name": "a.jpg", "width": 40, "height": 30}
CATEGORIES = [{"id": 0, "name": "unknown"}, {"id": 7, "name": "dog"}]
CAT = Guess("cat", 0.75, ("cat", "dog"))
DOG = Guess("dog", 0.5, ("dog", "cat"))


def box(**fields):
    return {"id": 1, "image_id": 1, "category_id": 0, "bbox": [1, 2, 3, 4], **fields}


def document(*annotations, images=(IMAGE,), categories=CATEGORIES):
    return {"images": list(images), "annotations": list(annotations), "categories": list(categories)}


@pytest.fixture
def load(tmp_path):
    def load(content, **options):
        path = tmp_path / "a.json"
        path.write_bytes(content if isinstance(content, bytes) else json.dumps(content).encode())
        return read(path, **options)

    return load


def rendered(dataset, guesses, new_classes=None):
    return json.loads(dataset.document.render(guesses, new_classes or {}))


def test_placeholders_empty_names_and_missing_categories_are_unnamed(load):
    names = ["Object ", "", None, "dog", 3, True]
    categories = [{"id": id_, "name": name} for id_, name in enumerate(names)]
    boxes = [box(category_id=id_) for id_ in [*range(6), None]] + [{"image_id": 1, "bbox": [1, 2, 3, 4]}]
    dataset = load(document(*boxes, categories=categories))
    assert dataset.labels == [None, None, None, "dog", "3", "true", None, None]
    assert dataset.classes == {"dog": 3, "3": 4, "true": 5}
    assert dataset.taken_ids == set(range(6))


@pytest.mark.parametrize("unnamed", [[" DOG"], "dog"])
def test_unnamed_replaces_the_placeholders(load, unnamed):
    dataset = load(document(box(), box(category_id=7), box(category_id=None)), unnamed=unnamed)
    assert dataset.labels == ["unknown", None, None]


def test_a_score_makes_a_label_a_detectors(load):
    scores = [0.5, "0.25", 0, 87, None, "high", True]
    dataset = load(document(*(box(category_id=7, score=score) for score in scores), box(score=0.9)))
    np.testing.assert_equal(dataset.confidence, [0.5, 0.25, 0, 1, *[np.nan] * 4])


def test_numbers_and_ids_may_be_typed_as_strings(load):
    image = {**IMAGE, "id": "1", "width": "40", "height": 30.0}
    dataset = load(document(box(category_id="7", bbox=["1", "2.5", 3, 4]), images=[image]))
    assert (dataset.labels, dataset.boxes.tolist()) == (["dog"], [[1, 2.5, 3, 4]])
    assert dataset.images[0].size == (40, 30)


def test_ids_that_differ_only_in_type_stay_apart_where_both_are_declared(load):
    images = [IMAGE, {**IMAGE, "id": "1"}]
    assert load(document(box(image_id="1"), box(), images=images)).image_of.tolist() == [1, 0]


def test_an_id_typed_as_a_string_also_takes_its_number(load):
    assert load(document(categories=[{"id": "1", "name": "dog"}])).taken_ids == {"1", 1}


@pytest.mark.parametrize("width", [0, None, "", -1])
def test_a_size_of_nothing_is_not_stated(load, width):
    assert load(document(images=[{**IMAGE, "width": width}])).images[0].size is None


def test_a_shape_gives_the_box_where_there_is_none(load):
    polygon, mask = [[1, 2, 4, 2, 4, 6]], {"size": [4, 4], "counts": [5, 2, 9]}
    boxes = [box(bbox=[], segmentation=polygon), box(bbox=None, segmentation=mask), box(bbox=[])]
    dataset = load(document(*boxes, box(bbox=[5, 5, -2, 3], segmentation="not looked at")))
    assert dataset.boxes.tolist() == [[1, 2, 3, 4], [1, 1, 1, 2], [0, 0, 0, 0], [5, 5, 0, 3]]


def test_spare_classes_are_those_declared_for_boxes_that_have_none(load):
    categories = [
        *CATEGORIES,
        {"id": 1, "name": "animals", "supercategory": "none"},
        {"id": 2, "name": "cat", "supercategory": "animals"},
        {"id": 3, "name": "person", "supercategory": "person"},
        {"id": 4, "name": "__background__"},
        {"id": 5, "name": "fox", "adam": {"source": "named"}},
    ]
    assert load(document(box(category_id=7), categories=categories)).spare_classes == ("cat", "person")


def test_a_class_that_shares_its_parents_name_keeps_its_own_id(load):
    child, parent = {"id": 1, "name": "dog", "supercategory": "dog"}, {"id": 0, "name": "dog"}
    dataset = load(document(categories=[child, parent]))
    assert (dataset.classes, dataset.spare_classes) == ({"dog": 1}, ("dog",))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_any_unicode_encoding_is_read_and_its_text_stays_legible(load, encoding):
    text = json.dumps(document(box(), categories=[{"id": 0, "name": "猫"}]), ensure_ascii=False, indent=1)
    dataset = load(text.replace("\n", "\r\n").replace("a.jpg", "\\ud83d").encode(encoding))
    assert dataset.labels == ["猫"]
    assert "猫" in dataset.document.render({}, {}).decode()
    assert rendered(dataset, {})["images"][0]["file_name"] == "\ud83d"


def test_a_guess_is_written_with_its_mark_and_new_classes_are_appended(load):
    written = rendered(load(document(box(score=0.9), box())), {0: CAT, 1: DOG}, {"cat": 8, "dog": 9})
    cat_mark, dog_mark = {"source": "named", "name": "cat"}, {"source": "named", "name": "dog"}
    assert written["annotations"] == [
        box(category_id=8, score=0.75, candidates=["cat", "dog"], adam={**cat_mark, "input_score": 0.9}),
        box(category_id=7, score=0.5, candidates=["dog", "cat"], adam=dog_mark),
    ]
    appended = {"id": 8, "name": "cat", "supercategory": "", "adam": {"source": "named"}}
    assert written["categories"] == [*CATEGORIES, appended]


def test_a_guess_is_still_a_guess_and_keeps_the_first_input_score(load):
    again = load(rendered(load(document(box(score=0.9), box())), {0: CAT, 1: CAT}, {"cat": 8}))
    assert again.labels == [None, None]
    assert again.classes == {"dog": 7, "cat": 8}
    assert [entry["adam"] for entry in rendered(again, {0: DOG, 1: DOG})["annotations"]] == [
        {"source": "named", "name": "dog", "input_score": 0.9},
        {"source": "named", "name": "dog"},
    ]


def test_a_guess_that_a_person_changed_is_a_persons_label(load):
    written = rendered(load(document(box(score=0.9))), {0: CAT}, {"cat": 8})
    written["annotations"][0]["category_id"] = 7
    dataset = load(written)
    assert dataset.labels == ["dog"]
    assert np.isnan(dataset.confidence).all()


def test_a_file_with_no_categories_gains_them_and_pycocotools_loads_it(load, tmp_path):
    dataset = load({"images": [IMAGE], "annotations": [box(category_id=None)]})
    (tmp_path / "out.json").write_bytes(dataset.document.render({0: CAT}, {"cat": 1}))
    loaded = COCO(tmp_path / "out.json")
    assert loaded.getAnnIds(catIds=loaded.getCatIds(catNms=["cat"])) == [1]


def random_document(rng):
    def record(**fields):
        extra = rng.choice([None, "é猫\n", 2**80, 0.1, 3.0, [1, {"a": []}], "=1+1", False])
        items = [*fields.items(), ("extra", extra)]
        return dict(rng.sample(items, len(items)))

    ids = [0, 5, 2**70, "x", "007", -3]
    images = [record(id=id_, file_name=f"{id_}.jpg") for id_ in rng.sample(ids, 3)]
    names = zip(rng.sample(ids, 3), ["unknown", "dog", "<b>"], strict=True)
    categories = [record(id=id_, name=name) for id_, name in names]
    annotations = [
        record(
            id=rng.choice(ids),
            image_id=rng.choice(images)["id"],
            category_id=rng.choice(categories)["id"],
            bbox=[rng.choice([rng.uniform(-5, 99), rng.randrange(99)]) for _ in range(4)],
        )
        for _ in range(rng.randrange(12))
    ]
    return record(images=images, annotations=annotations, categories=categories)


@pytest.mark.parametrize("seed", range(30))
def test_a_round_trip_changes_nothing_but_the_guesses(load, seed):
    rng = random.Random(seed)
    source = random_document(rng)
    dataset = load(source)
    guesses = {row: rng.choice([CAT, DOG]) for row, label in enumerate(dataset.labels) if label is None}
    data = dataset.document.render(guesses, {"cat": 99})
    assert dataset.document.render(guesses, {"cat": 99}) == data
    assert dataset.document.render({}, {}).decode().strip() == json.dumps(source)

    again = load(data)
    assert (again.labels, again.boxes.tolist()) == (dataset.labels, dataset.boxes.tolist())
    written = json.loads(data)
    assert written["categories"].pop()["name"] == "cat"
    for row, guess in guesses.items():
        entry = written["annotations"][row]
        assert entry["category_id"] == again.classes[guess.name]
        entry["category_id"] = source["annotations"][row]["category_id"]
        del entry["score"], entry["candidates"], entry["adam"]
    assert json.dumps(written) == json.dumps(source)


BAD_BOXES = [[1, 2, 3], [1, 2, 3, None], [1, 2, 3, "x"], [1, 2, 3, float("inf")], [1, 2, 3, 10**400], "1234"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b" \n", "empty"),
        (b'{"images": [\n  1,,', "line 2, column 5"),
        (b'{"images": "caf\xe9"}', "UTF-8"),
        pytest.param(b"[" * 200_000, "nested too deeply", id="deep"),
        pytest.param(b"1" * 5000, "digits", id="long"),
        ([box(score=0.5)], "results list"),
        ({"images": {"a": 1}, "annotations": []}, '"images" is .* list'),
        (document(box(), None), r"annotations\[1\] is None"),
        *((document(box(), box(id=5, bbox=bad)), r'annotations\[1\] \(id 5\): "bbox"') for bad in BAD_BOXES),
        (document(box(bbox=None, segmentation=[[1, 2, 3]])), '"segmentation"'),
        (document({"image_id": 1, "caption": "A dog."}), "No annotation has a box"),
        (document(box(image_id=2)), '"image_id" is 2'),
        (document(box(image_id=None)), '"image_id" is missing'),
        (document(box(), images=[{**IMAGE, "id": "1"}, {**IMAGE, "id": "01"}]), '"image_id" is 1'),
        (document(box(category_id=3)), '"category_id" is 3'),
        (document(box(category_id=[7])), '"category_id"'),
        (document(images=[IMAGE, IMAGE]), r"images\[1\].*images\[0\]"),
        (document(categories=CATEGORIES * 2), r"categories\[2\].*categories\[0\]"),
        (document(images=[{"id": 1}]), '"file_name" is missing'),
        (document(images=[{**IMAGE, "width": "wide\n"}]), '"width"'),
        (document(categories=[{"name": "dog"}]), '"id" is missing'),
    ],
)
def test_bad_input_is_one_line_with_the_file_and_the_place(load, content, message):
    with pytest.raises(AdamError, match=rf"a\.json: .*{message}") as caught:
        load(content)
    assert "\n" not in str(caught.value)


def test_any_value_in_any_field_is_read_or_explained(load):
    odd = [
        None,
        True,
        -1,
        1.5,
        float("nan"),
        10**400,
        "",
        "x\0/\n",
        [],
        [[]],
        [None],
        {},
        {"source": "named"},
    ]
    source = document(box(category_id=7, score=1, adam=0), box(bbox=[], segmentation=[]))
    source = json.loads(json.dumps(source))
    source["categories"][1] |= {"supercategory": "", "adam": 0}
    for record in [source, *source["images"], *source["annotations"], *source["categories"]]:
        for key, original in list(record.items()):
            for record[key] in odd:
                try:
                    load(source).document.render({}, {"cat": 8})
                except AdamError as error:
                    assert "\n" not in str(error)
            record[key] = original


def test_fields_that_a_guess_replaces_are_kept_in_its_mark(load):
    dataset = load(document(box(category_id=7, candidates=[1, 2], adam="mine")), unnamed=["dog"])

    named = rendered(dataset, {0: CAT}, {"cat": 8})

    kept = {"input_candidates": [1, 2], "input_adam": "mine", "input_class": "dog"}
    assert named["annotations"][0]["adam"] == {"source": "named", "name": "cat", **kept}
    assert load(named).spare_classes == ()


def test_a_guess_that_equals_the_unnamed_class_keeps_that_class(load):
    named = rendered(load(document(box(category_id=7)), unnamed=["dog"]), {0: DOG})

    assert (named["annotations"][0]["category_id"], named["categories"]) == (7, CATEGORIES)
