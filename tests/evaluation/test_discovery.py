"""`evaluate(discover=True)` on the stand-in models."""

import json
import sqlite3
from contextlib import closing

import pytest
from fake_scouts import ColourDetector, use_fake_scouts
from fakes import Interrupted, Labelled, draw, load, read_scenes, write_scenes
from PIL import Image

import adam_label as adam
from adam_label.evaluation.discovery import runs

DISCOVER = {"hide": "all", "quick": True, "discover": True}
DOG = Labelled("dog", "dog")


@pytest.fixture(autouse=True)
def scouts(monkeypatch):
    return use_fake_scouts(monkeypatch)


@pytest.fixture
def posed(monkeypatch):
    """What each search was given: the dataset, the names, and the number of boxes in the repository."""
    calls, find_and_name = [], runs.find_and_name

    def spy(dataset, names, bench, scouts):
        calls.append((dataset, names, len(bench.repository.locations())))
        return find_and_name(dataset, names, bench, scouts)

    monkeypatch.setattr(runs, "find_and_name", spy)
    return calls


def calls(scouts):
    return [model.calls for model in vars(scouts).values()]


def test_adam_finds_what_the_detector_alone_cannot(evaluate, orchard, capsys):
    figures = evaluate(orchard, share=0.2, **DISCOVER).figures

    bare, missed = figures["discovery"].values()
    assert [(part["boxes"], part["given"]) for part in (bare, missed)] == [(30, 0), (6, 24)]
    assert {part[field] for part in (bare, missed) for field in ("named_recall", "precision", "ap")} == {1}
    known = sum(label in ColourDetector.knows for label in orchard.labels)
    assert bare["detector_alone"]["recall"] == round(known / 30, 4) < 1
    assert "colour detector" in figures["settings"]["detector"] and "--discover" not in str(
        figures["not_run"]
    )
    assert capsys.readouterr().out == ""


def test_without_the_option_nothing_is_searched(evaluate, orchard, scouts):
    figures = evaluate(orchard, hide="all", quick=True).figures

    assert "discovery" not in figures and calls(scouts) == [0, 0, 0]
    assert "add --discover" in figures["not_run"][-1]["how"]


def test_no_removed_box_or_label_reaches_a_search(evaluate, tmp_path, posed):
    dataset = read_scenes(tmp_path, [[Labelled("zorblet", "zorblet"), DOG], [], [Labelled("apple", "apple")]])

    report = evaluate(dataset, hide="share", hidden_rows=[0, 2], quick=True, discover=True)

    assert [(list(given.labels), given.boxes.tolist()) for given, *_ in posed] == [
        ([], []),
        (["dog"], [[72, 8, 48, 48]]),
    ]
    for given, names, remembered in posed:
        assert len(given.images) == 3 and not (names or remembered or given.classes or given.spare_classes)
        assert not vars(given.document)
    for part in report.figures["discovery"].values():
        [row] = [row for row in part["by_class"] if row["class"] == "zorblet"]
        assert row["named_recall"] == 0
    with closing(sqlite3.connect(report.repository)) as stored:
        assert stored.execute("SELECT count(*) FROM entries").fetchone() == (0,)


def test_an_object_on_an_image_with_no_boxes_counts_as_wrong(evaluate, tmp_path):
    source = write_scenes(tmp_path, [[DOG], [DOG]])
    source.write_text(json.dumps(load(source) | {"annotations": load(source)["annotations"][:1]}))

    bare = evaluate(adam.read(source), **DISCOVER).figures["discovery"]["bare"]

    assert (bare["images"], bare["recall"], bare["precision"]) == (2, 1, 0.5)


def test_the_images_are_drawn_by_the_seed_and_whatever_the_sample(evaluate, orchard, posed):
    for options in ({}, {"sample": 1}, {"seed": 1}):
        evaluate(orchard, discover_sample=4, **DISCOVER | options)

    first, second, third = ([image.name for image in given.images] for given, *_ in posed[::2])
    assert len(first) == 4 and first == second != third


def test_the_detector_sees_an_image_once_and_a_rerun_searches_nothing(evaluate, orchard, scouts):
    fresh = evaluate(orchard, "fresh", **DISCOVER)
    assert scouts.detector.calls == 12
    with pytest.raises(Interrupted):
        evaluate(orchard, detector=ColourDetector(stop_after=5), **DISCOVER)

    for new_calls in (True, False):
        before, report = calls(scouts), evaluate(orchard, **DISCOVER)
        assert (calls(scouts) != before) == new_calls
        assert report.figures == fresh.figures and report.html.read_bytes() == fresh.html.read_bytes()
    assert scouts.detector.calls == 12 + 7


def test_another_detector_is_asked_afresh(evaluate, orchard):
    evaluate(orchard, **DISCOVER)

    figures = evaluate(orchard, detector=ColourDetector(knows=()), **DISCOVER).figures

    assert figures["discovery"]["bare"]["detector_alone"]["recall"] == 0


def test_boxes_are_compared_on_the_upright_picture_at_its_own_size(evaluate, tmp_path):
    source = write_scenes(tmp_path, [[DOG, Labelled("apple", "apple")]])
    (exif := Image.Exif())[0x0112] = 6
    picture = Image.open(tmp_path / "images/0.png").resize((256, 128), Image.Resampling.NEAREST)
    picture.save(tmp_path / "images/0.png", exif=exif)

    bare = evaluate(adam.read(source), **DISCOVER).figures["discovery"]["bare"]

    assert (bare["named_ap"], bare["detector_alone"]["ap"]) == (1, 1)


def test_an_unreadable_image_is_reported_though_it_has_no_box(evaluate, tmp_path):
    source = write_scenes(tmp_path, [[DOG], []])
    (tmp_path / "images/1.png").write_text("not a picture")

    figures = evaluate(adam.read(source), **DISCOVER).figures

    [reason] = figures["dataset"]["unreadable"]
    assert "1.png" in reason and figures["discovery"]["bare"]["images"] == 1


def test_a_sample_with_no_true_box_has_no_recall(evaluate):
    (dog, boxes), (unnamed, _) = draw(["dog"]), draw(["apple"])
    dataset = adam.from_images([dog, unnamed], [boxes, []], [["dog"], []])

    reports = [evaluate(dataset, discover_sample=1, seed=seed, **DISCOVER) for seed in range(4)]

    searches = [report.figures["discovery"]["bare"] for report in reports]
    assert {(bare["recall"], bare["ap"], bare["precision"]) for bare in searches} == {
        (1, 1, 1),
        (None, None, 0),
    }
