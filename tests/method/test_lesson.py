import numpy as np
import pytest
from pytest import approx
from shapes import NO_BOXES, boxes_of, mask_of

from adam_label.method.lesson import Example, Patches, example_of, heat_map, pooled

GRASS, SHEEP, ROCK = np.eye(3)
HERE, THERE = [0.1, 0.2, 0.4, 0.5], [0.6, 0.6, 0.9, 0.9]
NO_SCORES = np.zeros(0)


def meadow(sheep=HERE, rock=(0, 0, 0, 0), attention=0.0):
    vectors = np.tile(GRASS, (20, 20, 1))
    vectors[mask_of(sheep)], vectors[mask_of(rock)] = SHEEP, ROCK
    return Patches(vectors, attention * mask_of(sheep))


def unaided(patches):
    return example_of(patches, NO_BOXES, NO_SCORES, NO_BOXES)


@pytest.mark.parametrize(
    ("attention", "detected", "given"),
    [(0, [HERE], []), (0, [], [HERE]), (4, [], [])],
    ids=["a detection", "a given box", "attention"],
)
def test_what_marks_an_object_parts_it_from_the_background(attention, detected, given):
    patches = meadow(attention=attention)

    example = example_of(patches, boxes_of(*detected), np.full(len(detected), 0.95), boxes_of(*given))

    assert example.means[0] @ SHEEP > 0.7 and example.means[1] @ GRASS > 0.98


def test_a_persons_box_teaches_more_than_a_detection_and_a_sure_one_more_than_a_doubtful_one():
    patches = meadow(rock=THERE)

    by_person = example_of(patches, boxes_of(THERE), np.array([0.9]), boxes_of(HERE))
    by_score = example_of(patches, boxes_of(HERE, THERE), np.array([0.9, 0.2]), NO_BOXES)

    for example in (by_person, by_score):
        assert example.means[0] @ SHEEP > example.means[0] @ ROCK > 0


def test_pooling_weighs_objects_and_background_apart():
    one = Example(np.array([[4.0, 0], [0, 8]]), np.array([3.0, 1]))
    other = Example(np.array([[0.0, 4], [2, 0]]), np.array([1.0, 1]))

    lesson = pooled([one, other])

    assert (lesson.means.tolist(), lesson.weights.tolist()) == ([[3, 1], [1, 4]], [4, 2])
    assert lesson.contrast.tolist() == [2, -3]


def test_an_example_comes_back_from_its_flattened_table():
    example = Example(np.arange(6.0).reshape(2, 3), np.array([7.0, 8]))

    back = Example.of_table(example.as_table().ravel())

    assert (back.means.tolist(), back.weights.tolist()) == (example.means.tolist(), [7, 8])


def test_heat_is_0_on_the_usual_background_and_1_on_the_usual_object():
    lesson = Example(np.array([SHEEP, GRASS]), np.ones(2))

    assert heat_map(meadow(THERE), lesson, lesson) == approx(1.0 * mask_of(THERE))


def test_a_pictures_own_example_warms_what_no_other_shows():
    lesson, own = (Example(np.array([thing, GRASS]), np.ones(2)) for thing in (SHEEP, ROCK))

    with_own, without = (heat_map(meadow(rock=THERE), lesson, each)[mask_of(THERE)] for each in (own, lesson))

    assert (with_own > without).all()


@pytest.mark.parametrize("noise", [0, 0.003])
def test_a_plain_picture_that_is_its_own_lesson_stays_cold(noise):
    random = np.random.default_rng(0)
    patches = Patches(GRASS + random.normal(0, noise, (9, 9, 3)), random.normal(0, bool(noise), (9, 9)))

    assert np.abs(heat_map(patches, pooled([unaided(patches)]), unaided(patches))).max() < 0.1
