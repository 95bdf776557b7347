"""Whole runs through the Python interface, on stand-in models."""

from itertools import chain

import numpy as np
import pytest
from fakes import (
    APPLE_OR_LEMON,
    ColourEncoder,
    Interrupted,
    Labelled,
    ScriptedChat,
    draw,
    edit_box,
    files_in,
    ids_in,
    labeler,
    load,
    names_in,
    read_scenes,
    write_scenes,
)
from PIL import Image

import adam_label as adam

pytestmark = pytest.mark.usefixtures("scratch_cache")
both_recipes = pytest.mark.parametrize("recipe", ["default", "paper"])

COARSER = adam.Optics(patch=2, grid=7, flexible=True)
FRUIT = [["apple", "lemon"], ["cucumber"], ["lemon", "blueberry", "apple"]]
# The doubtful boxes get a second look, and the labels get the language model asked.
MIXED = [*FRUIT, [APPLE_OR_LEMON, Labelled("dog", "dog")], [Labelled("cucumber", "SKU-17"), APPLE_OR_LEMON]]


def test_each_box_gets_its_name_a_score_and_five_candidates(tmp_path):
    result = labeler().label(read_scenes(tmp_path, FRUIT))

    assert result.labels == list(chain(*FRUIT))
    for guess in result.guesses.values():
        assert 0.5 < guess.score <= 1
        assert guess.candidates[0] == guess.name
        assert len(set(guess.candidates)) >= 5


@both_recipes
@pytest.mark.parametrize("scenes", [[["apple"]], [["apple", "lemon"]], [["apple"], [], ["lemon"]]], ids=str)
def test_one_or_two_boxes_are_enough(tmp_path, recipe, scenes):

    result = labeler(recipe=recipe).label(read_scenes(tmp_path, scenes))

    assert result.labels == list(chain(*scenes))
    assert all(0.5 < guess.score <= 1 for guess in result.guesses.values())


@both_recipes
def test_a_second_run_encodes_and_asks_nothing_and_gives_the_same_result(tmp_path, recipe):
    dataset, encoder, chat = read_scenes(tmp_path, MIXED), ColourEncoder(), ScriptedChat()
    first = labeler(tmp_path / "r.adam", recipe=recipe).label(dataset)

    second = labeler(tmp_path / "r.adam", recipe=recipe, encoder=encoder, llm=chat).label(dataset)

    assert first.encoded and first.answers
    assert (encoder.views, encoder.texts, chat.questions, second.encoded) == (0, 0, [], 0)
    assert (second.guesses, second.new_classes) == (first.guesses, first.new_classes)
    assert (first.continued, second.continued) == (False, True)


def test_a_changed_image_is_encoded_again_and_the_others_are_not(tmp_path):
    namer = labeler()
    namer.label(read_scenes(tmp_path, [["apple"], ["cucumber"], ["lemon"]]))

    result = namer.label(read_scenes(tmp_path, [["apple"], ["blueberry"], ["lemon"]]))

    assert result.labels == ["apple", "blueberry", "lemon"]
    assert result.encoded == 1


def test_a_moved_box_is_encoded_again(tmp_path):
    path, namer = write_scenes(tmp_path, [["apple", "lemon"], ["cucumber"]]), labeler()
    edit_box(path, 1, bbox=load(path)["annotations"][0]["bbox"])
    assert namer.label(adam.read(path)).labels == ["apple", "apple", "cucumber"]

    dataset = read_scenes(tmp_path, [["apple", "lemon"], ["cucumber"]])
    result = namer.label(dataset)

    assert result.labels == ["apple", "lemon", "cucumber"]
    assert result.guesses == labeler().label(dataset).guesses


@both_recipes
@pytest.mark.parametrize("share_done", [0.5, 0.99])
def test_an_interrupted_run_resumes_to_the_unbroken_result(tmp_path, recipe, share_done):
    dataset, whole, rest = read_scenes(tmp_path, MIXED * 5), ColourEncoder(), ColourEncoder()
    labeler(recipe=recipe, encoder=whole).label(dataset).write(tmp_path / "unbroken.json")
    dying = ColourEncoder(stop_after=int(share_done * whole.views))
    with pytest.raises(Interrupted):
        labeler(tmp_path / "r.adam", recipe=recipe, encoder=dying).label(dataset)

    labeler(tmp_path / "r.adam", recipe=recipe, encoder=rest).label(dataset).write(tmp_path / "resumed.json")

    assert (tmp_path / "resumed.json").read_bytes() == (tmp_path / "unbroken.json").read_bytes()
    assert 0 < rest.views < whole.views


@pytest.mark.parametrize(
    ("options", "names"),
    [
        ({"recipe": "paper"}, None),
        ({"recipe": adam.Recipe(looks=(adam.Look(margin=1.1, grid=5),))}, None),
        ({"recipe": adam.Recipe(priors=False, voters=2)}, None),
        ({"encoder": ColourEncoder("coarser", COARSER)}, None),
        ({"llm": ScriptedChat(("lemon",))}, None),
        ({}, ["lemon", "cucumber"]),
    ],
    ids=["recipe", "looks", "vote", "encoder", "llm", "names"],
)
def test_other_settings_give_a_fresh_runs_result(tmp_path, options, names):
    dataset = read_scenes(tmp_path / "now", MIXED)
    usual = labeler(tmp_path / "r.adam")
    usual.label(read_scenes(tmp_path / "earlier", [["apple", APPLE_OR_LEMON]] * 4))
    before = usual.label(dataset)

    after = labeler(tmp_path / "r.adam", **options).label(dataset, names)

    assert after.guesses == labeler(**options).label(dataset, names).guesses
    assert after.guesses != before.guesses


def test_new_images_are_named_in_the_settled_vocabulary_with_the_same_ids(tmp_path):
    weeks = {
        "first": [[Labelled("dog", "Dog")], ["apple", "apple", "lemon"], ["dog"]],
        "second": [["cucumber", "cucumber", "cucumber"], ["lemon", "lemon"], ["dog", "apple"]],
    }
    for week, scenes in weeks.items():
        labeler(tmp_path / "r.adam").label(read_scenes(tmp_path / week, scenes)).write(
            tmp_path / f"{week}.json"
        )

    first, second = ids_in(tmp_path / "first.json"), ids_in(tmp_path / "second.json")
    assert names_in(tmp_path / "second.json") == [*["cucumber"] * 3, "lemon", "lemon", "Dog", "apple"]
    assert second == first | {"cucumber": max(first.values()) + 1}


@pytest.mark.parametrize("repository", ["r.adam", "another.adam"])
def test_last_weeks_output_as_input_is_still_guesses_with_the_same_ids(tmp_path, repository):
    path, old, new = write_scenes(tmp_path, MIXED), tmp_path / "old.json", tmp_path / "new.json"
    edit_box(path, 0, score=0.25)
    first = labeler(tmp_path / "r.adam").label(adam.read(path))
    first.write(old)

    second = labeler(tmp_path / repository).label(adam.read(old))
    second.write(new)

    assert second.guesses.keys() == first.guesses.keys()
    assert load(new) == load(old)
    assert load(new)["annotations"][0]["adam"]["input_score"] == 0.25


def test_a_guess_that_a_person_corrected_is_their_label_from_then_on(tmp_path):
    old, new, namer = tmp_path / "old.json", tmp_path / "new.json", labeler()
    namer.label(read_scenes(tmp_path, FRUIT)).write(old)
    edit_box(old, 0, category_id=ids_in(old)["lemon"])

    namer.label(adam.read(old)).write(new)

    assert load(new)["annotations"][0] == load(old)["annotations"][0]


@both_recipes
@pytest.mark.parametrize("names", [None, ["apple", "cucumber"]])
def test_labels_never_change_even_where_they_are_plainly_wrong(tmp_path, recipe, names):
    wrong = [Labelled("apple", "lemon"), Labelled("apple", "dog", score=0.1)]
    path = write_scenes(tmp_path, [[*wrong, "apple"], *[["apple", "apple"]] * 6])
    before = files_in(tmp_path)

    labeler(recipe=recipe).label(adam.read(path), names).write(tmp_path / "out.json")

    source, out = load(path), load(tmp_path / "out.json")
    assert out["annotations"][:2] == source["annotations"][:2]
    assert out["categories"][:3] == source["categories"]
    assert "unknown" not in names_in(tmp_path / "out.json")
    assert before.items() <= files_in(tmp_path).items()


@both_recipes
@pytest.mark.parametrize("names", [None, ["dog", "apple"]])
def test_a_class_that_differs_only_in_case_is_one_class_spelled_the_users_way(tmp_path, recipe, names):
    dataset = read_scenes(tmp_path, [[Labelled("dog", "Dog"), "dog"], ["dog"]])

    result = labeler(recipe=recipe).label(dataset, names)

    assert result.labels == ["Dog"] * 3
    assert not result.new_classes
    assert "dog" not in result.guesses[1].candidates


@both_recipes
def test_with_a_list_only_its_names_are_given(tmp_path, recipe):
    dataset = read_scenes(tmp_path, [*FRUIT, [Labelled("dog", "dog"), "dog", "zorblet"]])
    (tmp_path / "names.txt").write_text("Apple\r\n\r\nlemon\r\nzorblet\r\n", encoding="utf-8-sig")

    result = labeler(recipe=recipe).label(dataset, tmp_path / "names.txt")

    assert result.labels[:2] == ["Apple", "lemon"]
    assert all(set(guess.candidates) == {"Apple", "lemon", "zorblet"} for guess in result.guesses.values())


@pytest.mark.parametrize("held_as", [Image.fromarray, np.asarray], ids=["Pillow", "NumPy"])
def test_images_held_in_memory_are_named(held_as):
    pixels, boxes = zip(draw(["apple", "dog"]), draw(["dog", "lemon"]), strict=True)

    result = labeler().label_images(map(held_as, pixels), boxes, labels=[[None, "Dog"], None])

    assert result.labels == ["apple", "Dog", "Dog", "lemon"]


def test_an_array_that_is_drawn_over_is_encoded_again():
    (pixels, boxes), namer = draw(["apple"]), labeler()
    namer.label_images([pixels], [boxes])
    pixels[:] = draw(["blueberry"])[0]

    assert namer.label_images([pixels], [boxes]).labels == ["blueberry"]


def test_with_nothing_unnamed_neither_models_nor_images_are_needed(tmp_path):
    path = write_scenes(tmp_path, [[Labelled("apple", "apple")]])
    (tmp_path / "images/0.png").unlink()

    # Any use of these models would raise.
    adam.Labeler(encoder=object(), llm=object()).label(adam.read(path)).write(tmp_path / "out.json")

    assert load(tmp_path / "out.json") == load(path)


@pytest.mark.parametrize("name", ["annotations.json", "images/0.png"])
def test_a_file_of_the_input_is_refused_as_the_repository(tmp_path, name):
    dataset, before = read_scenes(tmp_path, FRUIT), files_in(tmp_path)

    with pytest.raises(adam.UsageError, match="part of the input"):
        labeler(tmp_path / name).label(dataset)

    assert files_in(tmp_path) == before


def test_a_replaced_image_has_no_say_in_later_runs(tmp_path):
    namer = labeler()
    namer.label(read_scenes(tmp_path, [["apple"], [Labelled("apple", "Typo")], ["lemon"]]))
    dataset = read_scenes(tmp_path, [["apple"], ["blueberry"], ["lemon"]])

    assert namer.label(dataset).labels == ["apple", "blueberry", "lemon"]
