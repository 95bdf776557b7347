from dataclasses import replace

import pytest
from PIL import Image

from adam_label.formats import from_images
from adam_label.repository.store import open_repository
from adam_label.repository.vocabulary import assign_class_ids


@pytest.fixture
def run(tmp_path):
    """The ids that a run gives to `names`, on a dataset that declares `classes`."""
    empty = from_images([Image.new("RGB", (8, 8))], [[[0, 0, 2, 2]]])

    def assign(names, classes, placeholder_ids=()):
        dataset = replace(empty, classes=classes, taken_ids=frozenset([*classes.values(), *placeholder_ids]))
        with open_repository(tmp_path / "adam.db") as repository:
            return assign_class_ids(iter(names), dataset, repository)

    return assign


@pytest.mark.parametrize(
    ("classes", "placeholder_ids", "expected"),
    [
        ({}, [], {"yak": 1, "cat": 2, "ant": 3}),
        ({"cat": 0}, [], {"yak": 1, "ant": 2}),
        ({"cat": 90, "dog": 3}, [], {"yak": 91, "ant": 92}),
        ({"cat": 1}, [5, -1], {"yak": 6, "ant": 7}),
        ({"cat": "9", "dog": "10"}, [], {"yak": "11", "ant": "12"}),
        ({"cat": "n02121808", "dog": "²"}, [], {"yak": "1", "ant": "2"}),
    ],
)
def test_missing_names_get_ids_after_the_datasets_and_of_the_same_type(
    run, classes, placeholder_ids, expected
):
    for _ in range(2):
        assert run(["yak", "cat", "ant", "yak"], classes, placeholder_ids) == expected


def test_a_name_keeps_its_id_and_an_absent_names_id_is_not_reused(run):
    assert run(["cat", "dog"], {}) == {"cat": 1, "dog": 2}
    assert run(["ant", "cat"], {}) == {"cat": 1, "ant": 3}
    assert run(["dog"], {}) == {"dog": 2}


def test_a_class_that_an_earlier_dataset_declared_keeps_that_id(run):
    assert run([], {"cat": 17}) == {}
    assert run(["ant", "cat"], {}) == {"cat": 17, "ant": 18}


@pytest.mark.parametrize(("classes", "placeholder_ids"), [({"car": 1}, []), ({}, [1])])
def test_a_clash_gives_a_second_id_that_lasts_and_the_first_stays(run, classes, placeholder_ids):
    assert run(["cat"], {}) == {"cat": 1}
    for _ in range(2):
        assert run(["cat"], classes, placeholder_ids) == {"cat": 2}
    assert run(["cat"], {}) == {"cat": 1}


def test_of_two_names_that_have_had_one_id_the_earlier_keeps_it(run):
    run([], {"cat": 1})
    run([], {"dog": 1})
    assert run(["dog", "cat"], {}) == {"cat": 1, "dog": 2}


def test_a_number_and_its_text_are_the_same_id(run):
    run([], {"cat": 1, "dog": 2})
    assert run(["cat", "dog"], {"car": "1"}) == {"cat": "3", "dog": "2"}


def test_a_text_id_is_kept_among_text_ids_but_never_put_among_numbers(run):
    run([], {"cat": "felis"})
    assert run(["cat"], {"car": 4}) == {"cat": 5}
    assert run(["cat"], {"car": "auto"}) == {"cat": "felis"}
