"""The default models on real photos."""

import json
import shutil
import signal
from collections import Counter

import pytest
from fakes import edit_box, ids_in, load, names_in
from pycocotools.coco import COCO
from sample_photos import BOXES, write_sample

import adam_label as adam

ROWS = [(photo, index) for photo, boxes in BOXES.items() for index in range(len(boxes))]
OBVIOUS = {
    ("chelsea.png", 0): "cat",
    ("motorcycle_left.png", 0): "motorcycle",
    ("motorcycle_left.png", 2): "cardboard box",
    ("rocket.jpg", 0): "rocket",
    ("astronaut.png", 1): "flag",
    ("camera.png", 0): "person",
    ("camera.png", 2): "tripod",
}
KILL_AT_CALL = """
import itertools, os, signal
from adam_label.repository.store import Repository
calls, original = itertools.count(1), {function}
def dying(*arguments):
    if next(calls) == {call}:
        os.kill(os.getpid(), signal.SIGKILL)
    return original(*arguments)
{function} = dying
"""
DISK_FULL = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (70_000, 70_000))"


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    return write_sample(tmp_path_factory.mktemp("photos"))


@pytest.fixture(scope="module")
def out(source):
    return source.with_name("named.json")


@pytest.fixture(scope="module")
def unbroken(run_adam, source, out):
    process = run_adam("label", source, "--out", out)
    assert process.returncode == 0, process.stderr
    return process


def windows_encoded(process):
    return int(process.stderr.partition(" window")[0].split()[-1])


def with_labels(path, labels):
    """Give the sample's boxes these labels, by photo and index."""
    document = load(path)
    document["categories"] += [{"id": id_, "name": name} for id_, name in enumerate(labels.values(), 1)]
    path.write_text(json.dumps(document))
    for id_, box in enumerate(labels, 1):
        edit_box(path, ROWS.index(box), category_id=id_)
    return path


def test_the_obvious_objects_get_their_names(unbroken, out):
    names = dict(zip(ROWS, names_in(out), strict=True))

    assert {box: names[box] for box in OBVIOUS} == OBVIOUS


def test_the_output_is_the_input_with_the_contracts_fields_added(unbroken, source, out):
    before, after = load(source), load(out)

    assert after["images"] == before["images"]
    assert after["categories"][:1] == before["categories"]
    for old, new, name in zip(before["annotations"], after["annotations"], names_in(out), strict=True):
        assert new.keys() - old.keys() == {"score", "candidates", "adam"}
        assert {key for key in old if new[key] != old[key]} == {"category_id"}
        assert 0 < new["score"] < 1
        assert new["candidates"][0] == name and len(set(new["candidates"])) >= 5
        assert new["adam"]["source"] == "named"


def test_pycocotools_reads_the_output(unbroken, out):
    coco = COCO(out)

    [cat] = coco.loadAnns(coco.getAnnIds(catIds=coco.getCatIds(catNms=["cat"])))

    assert coco.imgs[cat["image_id"]]["file_name"] == "chelsea.png"
    assert len(coco.cats) == len(ids_in(out))


def test_the_summary_goes_to_standard_error_and_agrees_with_the_output(unbroken, out):
    counts = Counter(names_in(out))
    unsure = sum(box["score"] < 0.5 for box in load(out)["annotations"])

    assert unbroken.stdout == ""
    assert f"Named {len(ROWS)} boxes with {len(counts)} names" in unbroken.stderr
    assert all(f"{count}  {name}\n" in unbroken.stderr for name, count in counts.most_common() if count > 1)
    for words in (f"Unsure: {unsure} box", f"{out}.adam (new", f"--repository {out}.adam"):
        assert words in unbroken.stderr


def test_the_same_command_again_gives_the_same_file_without_torch(unbroken, run_adam, source, out):
    before = out.read_bytes()
    forbid = "import sys; sys.modules.update(torch=None, transformers=None)"

    process = run_adam("label", source, "--out", out, prelude=forbid)

    assert process.returncode == 0, process.stderr
    assert "(continued; 0 windows encoded)" in process.stderr
    assert out.read_bytes() == before


@pytest.mark.parametrize(
    ("prelude", "status"),
    [
        (KILL_AT_CALL.format(function="Repository.add_vectors", call=5), -signal.SIGKILL),
        (KILL_AT_CALL.format(function="os.fsync", call=1), -signal.SIGKILL),
        (DISK_FULL, 1),
    ],
    ids=["killed while looking", "killed while writing", "disk full"],
)
def test_a_broken_run_leaves_no_output_and_resumes_to_the_same_bytes(
    unbroken, run_adam, source, out, tmp_path, prelude, status
):
    command = ["label", source, "--out", tmp_path / "out.json"]

    broken = run_adam(*command, prelude=prelude)
    assert broken.returncode == status
    assert "Traceback" not in broken.stderr
    assert not (tmp_path / "out.json").exists()

    resumed = run_adam(*command)
    assert (tmp_path / "out.json").read_bytes() == out.read_bytes()
    assert windows_encoded(resumed) < windows_encoded(unbroken)
    assert {path.name for path in tmp_path.iterdir()} == {"out.json", "out.json.adam"}


def test_boxes_that_fit_no_listed_name_are_left_as_they_were(unbroken, run_adam, source, out, tmp_path):
    listed, partial = ["cat", "motorcycle", "person", "giraffe"], tmp_path / "out.json"
    (tmp_path / "names.txt").write_text("\n".join(listed))
    repository = shutil.copyfile(f"{out}.adam", tmp_path / "copy.adam")  # It holds the first look.
    options = ["--names", tmp_path / "names.txt", "--allow-none", "--repository", repository]

    process = run_adam("label", source, "--out", partial, *options)

    assert process.returncode == 0, process.stderr
    names = dict(zip(ROWS, names_in(partial), strict=True))
    assert {box: names[box] for box in OBVIOUS} == {
        box: name if name in listed else "unknown" for box, name in OBVIOUS.items()
    }
    left = [row for row, name in enumerate(names.values()) if name == "unknown"]
    assert all(load(partial)["annotations"][row] == load(source)["annotations"][row] for row in left)
    assert f"Left {len(left)} boxes unnamed" in process.stderr


def test_with_a_few_labels_the_language_model_is_asked_about_each(tmp_path):
    labels = {("coffee.png", 0): "Cup", ("camera.png", 1): "camera"}

    result = adam.Labeler().label(adam.read(with_labels(write_sample(tmp_path), labels)))

    names = dict(zip(ROWS, result.labels, strict=True))
    assert {box: names[box] for box in OBVIOUS | labels} == OBVIOUS | labels
    with_cup, with_camera = result.answers.values()
    assert {"saucer", "spoon", "plate", "table", "coffee"} & set(with_cup)
    assert with_camera and with_camera != with_cup


def test_the_papers_recipe_names_a_few_boxes(run_adam, tmp_path):
    source = with_labels(write_sample(tmp_path), {("coffee.png", 0): "cup"})
    document = load(source)
    kept = [("coffee.png", 0), ("coffee.png", 1), ("coffee.png", 2), ("chelsea.png", 0), ("camera.png", 1)]
    document["annotations"] = [document["annotations"][ROWS.index(box)] for box in kept]
    source.write_text(json.dumps(document))

    process = run_adam("label", source, "--out", tmp_path / "out.json", "--recipe", "paper")

    assert process.returncode == 0, process.stderr
    cup, *named = load(tmp_path / "out.json")["annotations"]
    assert cup == document["annotations"][0]
    assert [box["candidates"][0] for box in named] == names_in(tmp_path / "out.json")[1:]
    assert all(len(box["candidates"]) >= 5 and 0 < box["score"] <= 1 for box in named)
