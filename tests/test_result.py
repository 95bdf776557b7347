import os

import numpy as np
import pytest
from fakes import APPLE_OR_LEMON, Labelled, ScriptedChat, edit_box, files_in, labeler, names_in, read_scenes

import adam_label as adam

pytestmark = pytest.mark.usefixtures("scratch_cache")

NAMES = ["lemon", "dog", "apple", "apple"]


@pytest.fixture
def result(tmp_path):
    dataset = read_scenes(tmp_path, [["lemon", Labelled("dog", "dog")], ["apple"], ["apple"]])
    return labeler(tmp_path / "r.adam").label(dataset)


def test_a_result_shows_its_work_and_its_settings(result):
    assert list(result.guesses) == [0, 2, 3]
    assert list(result.counts.items()) == [("apple", 2), ("lemon", 1)]
    assert result.embeddings @ result.embeddings[1] == pytest.approx([0, 1, 1], abs=0.1)
    assert np.linalg.norm(result.embeddings, axis=1) == pytest.approx(1)
    [(prompt, answer)] = result.answers.items()
    assert "dog" in prompt and tuple(answer) == ScriptedChat().answer
    assert result.rounds[-1].labels == ["lemon", "apple", "apple"]
    assert result.rounds[-1].stability == 1
    assert (result.settings["encoder"], result.settings["llm"]) == ("colours", ScriptedChat().identity)
    assert result.settings["recipe"]["voters"] == adam.Recipe().voters


def test_a_box_that_could_be_anything_is_unsure_and_one_that_could_be_two_things_offers_both(tmp_path):
    result = labeler().label(read_scenes(tmp_path, [["dog"], [(0, 0, 0)], [APPLE_OR_LEMON]]))

    assert 1 in result.unsure and 0 not in result.unsure
    assert set(result.guesses[2].candidates[:2]) == {"apple", "lemon"}
    assert result.guesses[2].score < result.guesses[0].score


def test_adams_own_output_is_replaced_unasked(result, tmp_path):
    out = tmp_path / "new folder/out.json"
    result.write(out)

    labeler(result.repository).label(result.dataset, ["lemon"]).write(out)

    assert names_in(out) == ["lemon", "dog", "lemon", "lemon"]
    assert list(out.parent.iterdir()) == [out]


@pytest.mark.parametrize("history", ["foreign", "edited", "another repository's"])
def test_any_other_file_is_replaced_only_with_overwrite(result, tmp_path, history):
    out = tmp_path / "out.json"
    if history == "foreign":
        out.write_text("a week's work")
    elif history == "edited":
        result.write(out)
        edit_box(out, 0, category_id=10)
    else:
        labeler().label(result.dataset, ["lemon"]).write(out)
    before = out.read_bytes()

    with pytest.raises(adam.UsageError, match="overwrite"):
        result.write(out)
    assert out.read_bytes() == before

    result.write(out, overwrite=True)
    assert names_in(out) == NAMES


@pytest.mark.parametrize("link", [None, os.symlink])
@pytest.mark.parametrize("name", ["annotations.json", "images/1.png", "r.adam"])
def test_not_even_overwrite_replaces_the_input_or_the_repository(result, tmp_path, name, link):
    out = tmp_path / name
    if link:
        link(tmp_path / name, out := tmp_path / "link.json")
    before = files_in(tmp_path)

    with pytest.raises(adam.UsageError, match=r"part of the input|is the repository"):
        result.write(out, overwrite=True)

    assert files_in(tmp_path) == before


@pytest.mark.parametrize("name", ["images", "annotations.json/out.json"])
def test_a_path_that_cannot_be_a_file_is_refused(result, tmp_path, name):
    with pytest.raises(adam.UsageError, match=name):
        result.write(tmp_path / name, overwrite=True)
