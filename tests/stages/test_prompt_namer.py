"""The paper's recipe."""

from dataclasses import replace

import pytest
from fakes import ColourEncoder, Interrupted, Labelled, ScriptedChat, labeler, read_scenes

import adam_label as adam
from adam_label.method.attributes import DESCRIPTORS

pytestmark = pytest.mark.usefixtures("scratch_cache")


def test_a_prompt_holds_the_boxs_attributes_and_place_and_the_labels_beside_it(tmp_path):
    scenes = [[Labelled("dog", "dog"), Labelled("lemon", "traffic_light"), "apple"], ["cucumber"]]
    chat = ScriptedChat()

    result = labeler(recipe="paper", llm=chat).label(read_scenes(tmp_path, scenes))

    beside, alone = chat.questions
    assert "dog at the left" in beside and "traffic light at the center" in beside
    assert "object at the right" in beside
    assert "object at the center" in alone and "dog" not in alone
    words = set(alone.replace(",", "").split())
    assert all(len(words & set(choices.split())) == 1 for choices in DESCRIPTORS.values())
    assert list(result.answers) == chat.questions


def test_only_names_that_the_language_model_proposed_are_given(tmp_path):
    namer = labeler(recipe="paper", llm=ScriptedChat(("tomato", "zorblet")))

    result = namer.label(read_scenes(tmp_path, [["zorblet"], ["apple"]]))

    assert result.labels[0] == "zorblet"
    assert set(result.guesses[1].candidates) == {"tomato", "zorblet"}


@pytest.mark.parametrize(("stored", "asks"), [(5, True), (6, False)])
def test_a_full_repository_names_later_boxes_without_the_language_model(tmp_path, stored, asks):
    chat = ScriptedChat()
    namer = labeler(recipe=replace(adam.RECIPES["paper"], voters=6, refinement_voters=2), llm=chat)
    namer.label(read_scenes(tmp_path / "first", ([["apple"], ["lemon"]] * 3)[:stored]))
    chat.questions.clear()

    result = namer.label(read_scenes(tmp_path / "second", [["lemon", Labelled("dog", "dog"), "apple"]]))

    assert result.labels == ["lemon", "dog", "apple"]
    assert bool(chat.questions) == asks


def test_when_the_language_model_fails_the_work_so_far_is_kept(tmp_path):
    dataset = read_scenes(tmp_path, [["apple", Labelled("dog", f"part {n}")] for n in range(40)])
    dying, chat, encoder = ScriptedChat(stop_after=1), ScriptedChat(), ColourEncoder()
    with pytest.raises(Interrupted):
        labeler(tmp_path / "r.adam", recipe="paper", llm=dying).label(dataset)

    result = labeler(tmp_path / "r.adam", recipe="paper", llm=chat, encoder=encoder).label(dataset)

    assert dying.questions + chat.questions == list(result.answers)
    assert encoder.views == 0
    assert result.guesses == labeler(recipe="paper").label(dataset).guesses


def test_a_language_model_that_names_nothing_is_a_clear_error(tmp_path):
    namer = labeler(recipe="paper", llm=ScriptedChat(("I'm sorry, I can't see the photo",)))

    with pytest.raises(adam.AdamError, match="proposed no name"):
        namer.label(read_scenes(tmp_path, [["apple"]]))


def test_a_description_that_the_language_model_offers_is_not_taken_for_a_name(tmp_path):
    chat = ScriptedChat(("small", "shiny", "metallic object", "orange", "apple"))

    result = labeler(recipe="paper", llm=chat).label(read_scenes(tmp_path, [["apple"]]))

    assert set(result.guesses[0].candidates) == {"orange", "apple"}
