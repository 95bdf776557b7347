"""`adam label` when it searches: on stand-in models in this process, and once on the default ones."""

import json
import shutil
import sys
from pathlib import Path

import pytest
import skimage.data
from fakes import ColourEncoder, Labelled, ScriptedChat, load, names_in, write_scenes
from finds import truncate, write_photos
from PIL import Image
from pycocotools.coco import COCO
from pycocotools.mask import iou

from adam_label.cli import main


@pytest.fixture
def label(scouts, tmp_path, monkeypatch, capsys):
    """Runs the command in `tmp_path`, writing `out.json`, and returns its status and its lines."""
    monkeypatch.setattr("adam_label.labeler.open_encoder", lambda *_: ColourEncoder())
    monkeypatch.setattr("adam_label.labeler.LocalChat", lambda *_: ScriptedChat())
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["adam", "label", *map(str, arguments), "--out", "out.json"])
        with pytest.raises(SystemExit) as raised:
            main()
        output = capsys.readouterr()
        assert output.out == ""
        return raised.value.code, output.err.splitlines()

    return run


def line_with(words, lines):
    [line] = [line for line in lines if words in line]
    return line


def test_the_summary_says_what_was_found_and_searched_and_a_rerun_writes_the_same(label, tmp_path):
    photos = write_photos(tmp_path / "photos", [["apple", "lemon"], [], ["apple"]])

    status, lines = label(photos)
    written = Path("out.json").read_bytes()
    again, later = label(photos)

    assert (status, again) == (0, 0) and Path("out.json").read_bytes() == written
    assert "Found 3 objects, in 2 of 3 images." in lines
    assert line_with("Named", lines).startswith("Named 3 boxes with 2 names")
    assert "(new; 3 images searched, " in line_with("Repository:", lines)
    assert "(continued; 0 images searched, 0 windows encoded)" in line_with("Repository:", later)
    assert "adam label MORE_IMAGES" in line_with("Name more images", lines)
    assert len(COCO("out.json").getAnnIds()) == 3


def test_one_empty_image_is_a_success_with_no_advice_about_labels(label, tmp_path):
    status, lines = label(write_photos(tmp_path / "photos", [[]]) / "0.png")

    assert status == 0 and "Found 0 objects, in 0 of 1 image." in lines
    assert not any(words in line for line in lines for words in ("Named", "--discover", "unnamed", "Next"))


@pytest.mark.parametrize(("given", "found"), [(0, "2 objects"), (1, "1 object that had no box")])
def test_annotations_are_searched_only_with_discover(label, tmp_path, given, found):
    document = load(source := write_scenes(tmp_path / "set", [[Labelled("dog", "dog"), "apple"]]))
    del document["annotations"][given:]
    source.write_text(json.dumps(document))

    _, unasked = label(source)
    assert load(Path("out.json")) == document
    status, lines = label(source, "--discover")

    assert not any("Found" in line or "searched" in line for line in unasked)
    assert given or line_with("add --discover", unasked)
    assert status == 0 and f"Found {found}, in 1 of 1 image." in lines
    assert sorted(names_in(Path("out.json"))) == ["apple", "dog"]


def test_the_summary_counts_the_objects_that_fit_no_listed_name(label, tmp_path):
    Path("names.txt").write_text("apple")

    _, lines = label(write_photos(tmp_path / "photos", [["apple", "dog", "dog"]]), "--names", "names.txt")

    assert "Found 1 object, in 1 of 1 image." in lines
    assert line_with("no listed name", lines) == "Left out 2 found objects, since no listed name fits."


@pytest.mark.parametrize(("bad", "skipped", "names"), [(1, "1 image", ["dog"]), (2, "2 images", [])])
def test_unreadable_images_are_listed_and_have_their_own_status(label, tmp_path, bad, skipped, names):
    photos = write_photos(tmp_path / "photos", [["apple"], ["dog"]])
    for index in range(bad):
        truncate(photos / f"{index}.png")

    status, lines = label(photos)

    assert status == 3 and f"Skipped {skipped} that could not be read:" in lines
    assert line_with("0.png", lines) and names_in(Path("out.json")) == names


def test_the_detector_and_the_recipes_tiles_reach_the_search(label, scouts, tmp_path, monkeypatch):
    asked = []
    monkeypatch.setattr("adam_label.labeler.HubDetector", lambda *name: asked.append(name) or scouts.detector)
    Path("mine.toml").write_text("tiles = 3\nleast_box_score = 1")

    _, lines = label(
        write_photos(tmp_path / "photos", [["dog"]]), "--detector", "mine", "--recipe", "mine.toml"
    )

    assert (asked, scouts.detector.calls) == ([("mine", "cpu")], 1 + 3 * 3)
    assert "Found 0 objects, in 0 of 1 image." in lines


@pytest.mark.parametrize("setting", ["tiles = 0", "tiles = 1.5", "tiles = 1000", "least_box_score = 27"])
def test_a_search_setting_out_of_range_is_a_wrong_call(label, tmp_path, setting):
    Path("mine.toml").write_text(setting)

    status, [line] = label(write_photos(tmp_path / "photos", [[]]), "--recipe", "mine.toml")

    assert status == 2 and f"`{setting.split()[0]}`" in line


@pytest.mark.parametrize("command", ["--help", "label --help", "inspect ."])
def test_help_and_inspect_import_nothing_that_only_a_search_needs(run_adam, tmp_path, monkeypatch, command):
    monkeypatch.chdir(write_photos(tmp_path, [[]]))
    prelude = "import atexit, sys; atexit.register(lambda: print(*sys.modules, file=sys.stderr))"

    process = run_adam(*command.split(), prelude=prelude)

    imported = set(process.stderr.split())
    assert process.returncode == 0 and "adam_label.labeler" in imported
    assert not imported & {"torch", "transformers", "scipy.ndimage"}


@pytest.fixture(scope="module")
def find(run_adam, tmp_path_factory):
    """Gives, by photo, the name and the box of each object that the default models find."""
    photos, out = tmp_path_factory.mktemp("photos"), tmp_path_factory.mktemp("out") / "named.json"
    for name in ("chelsea.png", "astronaut.png", "coins.png"):
        shutil.copy(Path(skimage.data.data_dir, name), photos)
    Image.new("RGB", (320, 240), "lightgrey").save(photos / "blank.png")

    def run(*options):
        process = run_adam("label", photos, "--out", out, *options)
        assert process.returncode == 0, process.stderr
        boxes = list(zip(names_in(out), load(out)["annotations"], strict=True))
        return {
            image["file_name"]: [(name, box["bbox"]) for name, box in boxes if box["image_id"] == image["id"]]
            for image in load(out)["images"]
        }

    return run


@pytest.fixture(scope="module")
def found(find):
    return find()


def names_at(box, objects):
    return {name for name, own in objects if iou([own], [box], [0]).item() > 0.5}


def test_the_default_models_find_the_obvious_objects_and_little_else(found):
    assert names_at([0, 0, 405, 300], found["chelsea.png"]) == {"cat"}
    assert names_at([20, 15, 345, 497], found["astronaut.png"]) & {"person", "astronaut", "spacesuit"}
    assert len(found["chelsea.png"]) <= 3 and len(found["astronaut.png"]) <= 10
    assert found["blank.png"] == []


def test_a_lower_bar_lets_in_a_one_off_helmet_that_the_detector_has_no_class_for(find, tmp_path):
    (recipe := tmp_path / "more.toml").write_text("least_box_score = 0.05")

    found = find("--recipe", recipe)

    assert any("helmet" in name for name in names_at([278, 343, 234, 169], found["astronaut.png"]))


def test_the_default_models_find_coins_one_by_one(found):
    assert names_at([305, 16, 60, 56], found["coins.png"]) == {"coin"}, found["coins.png"]
    assert 18 <= len(found["coins.png"]) <= 26  # There are 24.
