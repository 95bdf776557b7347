"""What one run leaves in the repository for the next."""

import json

import pytest
from fakes import Labelled, labeler, load, read_scenes, write_scenes

import adam_label as adam

pytestmark = pytest.mark.usefixtures("scratch_cache")

FRUIT = [["apple"], ["lemon"]] * 4
CODED = [[Labelled("apple", "A1")], [Labelled("lemon", "B2")]] * 4


def test_corrections_in_a_fully_labelled_file_steer_later_runs(tmp_path):
    namer = labeler()
    namer.label(read_scenes(tmp_path / "one", FRUIT))
    namer.label(read_scenes(tmp_path / "one", CODED))

    assert namer.label(read_scenes(tmp_path / "two", FRUIT)).counts == {"A1": 4, "B2": 4}


def test_a_persons_label_outlasts_a_later_guess_for_the_same_box(tmp_path):
    namer = labeler()
    namer.label(read_scenes(tmp_path / "one", [*CODED, ["dog"]]))
    namer.label(read_scenes(tmp_path / "one", [*FRUIT, ["dog"]]))

    assert namer.label(read_scenes(tmp_path / "two", FRUIT)).counts == {"A1": 4, "B2": 4}


def test_peoples_labels_still_count_under_other_settings(tmp_path):
    labeler(tmp_path / "kept.adam").label(read_scenes(tmp_path / "one", [*CODED, ["dog"]]))
    namer = labeler(tmp_path / "kept.adam", recipe=adam.Recipe(voters=4))

    assert namer.label(read_scenes(tmp_path / "two", FRUIT), ["B2", "A1"]).labels == ["A1", "B2"] * 4


def test_a_class_that_was_only_declared_keeps_its_spelling_and_id_in_later_runs(tmp_path):
    source = write_scenes(tmp_path / "one", [["dog"]] * 3)
    document = load(source)
    document["categories"].append({"id": 5, "name": "Dogs"})
    source.write_text(json.dumps(document))
    namer = labeler()
    namer.label(adam.read(source))

    assert namer.label(read_scenes(tmp_path / "two", [["dog"]])).new_classes == {"Dogs": 5}


def test_the_datasets_own_images_are_never_remembered_even_if_this_run_does_not_open_them(tmp_path):
    namer = labeler(recipe=adam.Recipe(labels_as_evidence=False))
    namer.label(read_scenes(tmp_path, [*FRUIT, ["dog"]]))
    dataset = read_scenes(tmp_path, [*CODED, ["apple"]])

    assert namer.label(dataset).labels[-1] == "apple"
