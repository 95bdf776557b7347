"""`adam label` as a process. Whatever runs `offline` is shown to need no model."""

import os
import shutil

import pytest
from fakes import Labelled, edit_box, files_in, load, names_in, write_scenes
from sample_photos import write_sample

from adam_label.models.hub import DEFAULT_ENCODER
from adam_label.repository.store import open_repository

LABELLED = [[Labelled("dog", "dog")]]


@pytest.fixture
def source(tmp_path):
    return write_scenes(tmp_path, [["apple"], ["lemon"]])


@pytest.fixture
def refused(run_adam, offline, tmp_path):
    """Runs `label`, checks that it says one line and loses or writes nothing, and returns the line."""

    def run(status, *arguments):
        before = files_in(tmp_path)
        process = run_adam("label", *arguments, **offline)
        assert (process.returncode, process.stdout) == (status, ""), process.stderr
        [line] = process.stderr.splitlines()
        assert line.startswith("adam: ")
        after = files_in(tmp_path)
        assert before.items() <= after.items()
        assert {path.suffix for path in after.keys() - before.keys()} <= {".adam"}
        return line

    return run


@pytest.mark.parametrize(
    ("content", "words"), [('{"shapes": []}', "COCO"), ('{"images": [\n{"id": 1,', "line 2"), ("", "empty")]
)
def test_input_that_is_not_coco_fails(refused, source, tmp_path, content, words):
    source.write_text(content)

    line = refused(1, source, "--out", tmp_path / "out.json")

    assert str(source) in line and words in line.replace(str(source), "")


def test_a_dataset_that_does_not_exist_is_a_wrong_call(refused, tmp_path):
    assert "typo.json" in refused(2, tmp_path / "typo.json", "--out", tmp_path / "out.json")


@pytest.mark.parametrize("link", [None, os.symlink, os.link])
def test_the_input_is_refused_as_the_output_before_any_work(refused, source, tmp_path, link):
    out = source
    if link:
        link(source, out := tmp_path / "link.json")

    assert "part of the input" in refused(2, source, "--out", out, "--overwrite")
    assert not list(tmp_path.glob("*.adam"))


def test_the_list_of_names_is_refused_as_the_output(refused, source, tmp_path):
    (out := tmp_path / "names.txt").write_text("apple")

    assert str(out) in refused(2, source, "--out", out, "--names", out, "--overwrite")


def test_somebody_elses_file_is_replaced_only_with_overwrite(refused, run_adam, offline, tmp_path):
    source = write_scenes(tmp_path, LABELLED)
    (out := tmp_path / "out.json").write_text("a week's work")

    assert "--overwrite" in refused(2, source, "--out", out)
    assert run_adam("label", source, "--out", out, "--overwrite", **offline).returncode == 0
    assert load(out) == load(source)


@pytest.mark.parametrize(
    ("content", "words"),
    [(None, "no such recipe"), ("voters =", "TOML"), ("votres = 4", "`votres`"), ("voters = -1", "`voters`")],
)
def test_a_bad_recipe_is_a_wrong_call(refused, source, tmp_path, content, words):
    if content:
        (tmp_path / "mine.toml").write_text(content)

    assert words in refused(2, source, "--out", tmp_path / "out.json", "--recipe", tmp_path / "mine.toml")


@pytest.mark.parametrize("arguments", [[], ["--out", "out.json", "--to", "parquet"]], ids=["--out", "--to"])
def test_a_missing_or_unknown_option_is_a_wrong_call(run_adam, offline, source, arguments, monkeypatch):
    monkeypatch.chdir(source.parent)

    process = run_adam("label", source, *arguments, **offline)

    assert process.returncode == 2
    assert ("--to" if arguments else "--out") in process.stderr


def test_a_model_that_cannot_be_downloaded_is_named_with_a_way_to_get_it(refused, source, tmp_path):
    assert f"hf download {DEFAULT_ENCODER}" in refused(1, source, "--out", tmp_path / "out.json")


def test_finding_no_image_fails_and_says_where_it_looked(refused, source, tmp_path):
    for image in (tmp_path / "images").iterdir():
        image.unlink()

    assert str(tmp_path / "images") in refused(1, source, "--out", tmp_path / "out.json")


def test_a_repository_that_another_run_holds_is_refused(run_adam, offline, source, tmp_path):
    with open_repository(tmp_path / "out.json.adam"):
        process = run_adam("label", source, "--out", tmp_path / "out.json", **offline)

    assert process.returncode == 1
    [line] = process.stderr.splitlines()
    assert "another run" in line


def test_with_nothing_unnamed_the_input_is_copied_with_no_model_and_no_image(run_adam, offline, tmp_path):
    source, out = write_scenes(tmp_path, LABELLED), tmp_path / "out.json"
    shutil.rmtree(tmp_path / "images")

    process = run_adam("label", source, "--out", out, "--to", "coco", **offline)

    assert (process.returncode, process.stdout) == (0, "")
    assert "--unnamed dog" in process.stderr
    assert load(out) == load(source)


def test_a_partial_run_is_written_says_what_it_skipped_and_has_its_own_status(run_adam, tmp_path):
    source, out = write_sample(tmp_path), tmp_path / "out.json"
    document, images = load(source), tmp_path / "images"
    (images / "astronaut.png").unlink()
    (images / "rocket.jpg").write_bytes((images / "rocket.jpg").read_bytes()[:20_000])
    edit_box(source, 4, bbox=[9, 9, 0, 0])

    process = run_adam("label", source, "--out", out)

    assert process.returncode == 3
    for words in ("astronaut.png", "rocket.jpg", "Skipped 2 images", "Skipped 1 box"):
        assert words in process.stderr
    lost = {
        image["id"] for image in document["images"] if image["file_name"] in ("astronaut.png", "rocket.jpg")
    }
    skipped = [row == 4 or box["image_id"] in lost for row, box in enumerate(document["annotations"])]
    assert [name == "unknown" for name in names_in(out)] == skipped


def test_options_reach_the_run_and_a_users_names_stay_text(run_adam, tmp_path):
    name, out = "[bold]=1+1[/]\x1b[2J../x", tmp_path / "out.json"
    source = write_scenes(tmp_path, [[Labelled("apple", "todo")], ["lemon"]])
    (tmp_path / "images").rename(images := tmp_path / "far away")
    (tmp_path / "names.txt").write_text(name)
    options = ["--images", images, "--unnamed", "TODO", "--names", tmp_path / "names.txt"]
    options += ["--repository", tmp_path / "zoo.adam"]

    process = run_adam("label", source, "--out", out, *options)

    assert process.returncode == 0, process.stderr
    assert names_in(out) == [name, "unknown"]
    assert r"1  [bold]=1+1[/]\x1b[2J../x" in process.stderr and "\x1b" not in process.stderr
    assert [path.name for path in tmp_path.glob("*.adam")] == ["zoo.adam"]


def test_control_characters_in_an_error_stay_on_one_line(refused, tmp_path):
    assert r"a\nb\x1b[2J.json" in refused(2, tmp_path / "a\nb\x1b[2J.json", "--out", tmp_path / "out.json")


def test_coordinates_between_0_and_1_are_refused(refused, source, tmp_path):
    for row in range(2):
        edit_box(source, row, bbox=[0.1, 0.1, 0.8, 0.8])

    assert "between 0 and 1" in refused(1, source, "--out", tmp_path / "out.json")


def test_an_output_inside_the_datasets_folder_can_be_written_again(run_adam, offline, tmp_path):
    write_scenes(tmp_path, LABELLED)

    runs = [run_adam("label", tmp_path, "--out", tmp_path / "named.json", **offline) for _ in range(2)]

    assert [run.returncode for run in runs] == [0, 0]
