import json
import shutil

import pytest
from fakes import Labelled, write_scenes

SCENES = [["apple", Labelled("dog", "Dog"), Labelled("dog", "Dog")], [], [Labelled("lemon", "Object")]]


def test_json_counts_images_present_or_not_boxes_and_named_classes(run_adam, tmp_path):
    write_scenes(tmp_path, SCENES)
    shutil.rmtree(tmp_path / "images")

    process = run_adam("inspect", tmp_path, "--json")

    assert (process.returncode, process.stderr) == (0, "")
    expected = {"format": "coco", "images": 3, "boxes": 4, "unnamed": 2, "classes": {"Dog": 2}}
    assert json.loads(process.stdout) == expected


def test_a_folder_of_images_alone_has_the_format_images(run_adam, tmp_path):
    write_scenes(tmp_path, SCENES)

    process = run_adam("inspect", tmp_path / "images", "--json")

    expected = {"format": "images", "images": 3, "boxes": 0, "unnamed": 0, "classes": {}}
    assert json.loads(process.stdout) == expected
    assert run_adam("inspect", tmp_path / "images", "--images", tmp_path).returncode == 2


def test_unnamed_replaces_the_usual_placeholders(run_adam, tmp_path):
    process = run_adam("inspect", write_scenes(tmp_path, SCENES), "--json", "--unnamed", "dog")

    assert json.loads(process.stdout)["classes"] == {"unknown": 1, "Object": 1}


def test_names_with_markup_or_control_characters_stay_text(run_adam, tmp_path):
    names = ["[red]x[/blue]", "a\x1b[2J\nb\u202e", ":dog: 犬"]
    source = write_scenes(tmp_path, [[Labelled("dog", name) for name in names]])

    assert run_adam("inspect", source, FORCE_COLOR=1, PYTHONUTF8=1).stdout.splitlines() == [
        "coco: 1 image, 3 boxes, 0 unnamed, 3 classes",
        "  1  [red]x[/blue]",
        r"  1  a\x1b[2J\nb\u202e",
        "  1  :dog: 犬",
    ]
    assert list(json.loads(run_adam("inspect", source, "--json").stdout)["classes"]) == names


@pytest.mark.parametrize("command", ["--help", "label --help", "inspect annotations.json"])
def test_help_and_inspect_import_no_model_library(run_adam, tmp_path, monkeypatch, command):
    monkeypatch.chdir(write_scenes(tmp_path, SCENES).parent)

    process = run_adam(*command.split(), PYTHONPROFILEIMPORTTIME=1)

    imported = {line.rpartition("|")[2].strip().partition(".")[0] for line in process.stderr.splitlines()}
    assert process.returncode == 0 and process.stdout
    assert "adam_label" in imported
    assert not imported & {"torch", "transformers", "onnxruntime", "onnx"}


def test_a_name_that_the_terminal_cannot_show_is_spelled_out(run_adam, tmp_path):
    source = write_scenes(tmp_path, [[Labelled("dog", "犬")]])

    assert r"\u72ac" in run_adam("inspect", source, PYTHONIOENCODING="cp1252").stdout
