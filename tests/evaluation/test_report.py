import json

import pytest
from fakes import ColourEncoder, Interrupted, Labelled, ScriptedChat, draw, files_in, labeler, read_scenes

import adam_label as adam

QUICK = {"hide": "all", "quick": True}
DOG = Labelled("dog", "dog")


def written(report):
    return report.json.read_bytes(), report.html.read_bytes()


def test_by_default_every_way_of_hiding_is_scored_and_the_slow_parts_are_offered(evaluate, orchard, answerer):
    report = evaluate(orchard)

    figures = json.loads(report.json.read_bytes())
    assert figures == report.figures
    scored = {way: (part["boxes"], part["runs"], part["top1"]) for way, part in figures["hidden"].items()}
    assert scored == {"all": (30, 1, 1), "share": (15, 1, 1), "classes": (30, 4, 1), "one": (27, 3, 1)}
    assert [row["known"] for row in figures["hidden"]["one"]["by_known"]] == ["0", "1", "2", "3-4"]
    assert list(figures["experiments"]) == ["default"] and not answerer.pictures
    missing, _ = figures["not_run"]
    assert "--full" in missing["how"] and "--full" in report.html.read_text(encoding="utf-8")


def test_a_resumed_evaluation_writes_the_same_bytes_and_a_repeated_one_runs_no_model(evaluate, orchard):
    encoder, llm = ColourEncoder(), ScriptedChat()
    fresh = evaluate(orchard, "fresh", full=True, encoder=encoder)
    with pytest.raises(Interrupted):
        evaluate(orchard, full=True, encoder=ColourEncoder(stop_after=encoder.views - 3))

    assert written(evaluate(orchard, full=True)) == written(fresh)
    encoder = ColourEncoder()
    assert written(evaluate(orchard, full=True, encoder=encoder, llm=llm)) == written(fresh)
    assert (encoder.views, encoder.texts, llm.questions) == (0, 0, [])


def test_hidden_rows_are_the_datasets_own(evaluate, tmp_path):
    dataset = read_scenes(tmp_path, [["lemon", DOG, Labelled("apple", "apple")]])

    figures = evaluate(dataset, hide="share", hidden_rows=[2], quick=True).figures

    assert [row["class"] for row in figures["hidden"]["share"]["by_class"]] == ["apple"]


def test_synonyms_make_other_words_right(evaluate, tmp_path):
    dataset = read_scenes(tmp_path, [[Labelled("dog", "Hund"), Labelled("apple", "Apfel")]])
    (synonyms := tmp_path / "synonyms.txt").write_text("Hund = dog\nKatze = cat\n")

    figures = evaluate(dataset, synonyms=synonyms, **QUICK).figures

    assert figures["hidden"]["all"]["top1"] == 0.5
    unfamiliar, unused = figures["notes"]
    assert "'Apfel'." in unfamiliar and "Hund" not in unfamiliar and "'Katze'" in unused


@pytest.mark.parametrize(
    "scenes", [[[DOG]], [[DOG], [DOG]], [[DOG, DOG, "apple"]], [[Labelled("dog", "dog", 0.4)] * 2] * 3]
)
def test_the_smallest_datasets_get_a_whole_report(evaluate, tmp_path, scenes):
    report = evaluate(read_scenes(tmp_path, scenes), full=True)

    figures = json.loads(report.json.read_bytes(), parse_constant=pytest.fail)
    assert {part["top1"] for part in figures["hidden"].values()} == {1}
    assert ["--discover" in part["how"] for part in figures["not_run"]] == [True]
    assert ("detector" in str(figures["notes"])) == (scenes[0][0].score is not None)


def test_images_in_memory_are_evaluated(evaluate):
    pixels, boxes = draw(["dog", "apple"])

    figures = evaluate(adam.from_images([pixels], [boxes], [["dog", "cat"]]), **QUICK).figures

    assert figures["hidden"]["all"]["top1"] == 0.5


@pytest.mark.parametrize(
    "options",
    [
        {"hide": "some"},
        {"hide": []},
        {"share": 50},
        {"seed": -1},
        {"sample": -1},
        {"discover": True, "discover_sample": -1},
        {"quick": True, "full": True},
        {"hidden_rows": [99]},
        {"hidden_rows": [False, True]},
        {"synonyms": "missing.txt"},
        {"recipe": "papre"},
    ],
)
def test_a_wrong_call_writes_nothing(evaluate, orchard, tmp_path, options):
    with pytest.raises(adam.UsageError):
        evaluate(orchard, **options)

    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("name", ["report.json", "report.html"])
def test_a_changed_report_is_replaced_only_with_overwrite(evaluate, orchard, tmp_path, name):
    first = written(evaluate(orchard, **QUICK))
    (tmp_path / "out" / name).write_text("mine")
    before = files_in(tmp_path)

    with pytest.raises(adam.UsageError, match="--overwrite"):
        evaluate(orchard, **QUICK)

    assert files_in(tmp_path) == before
    assert written(evaluate(orchard, overwrite=True, **QUICK)) == first


@pytest.mark.parametrize("name", ["report.json", "eval.adam"])
def test_the_input_is_never_written_to(evaluate, orchard, tmp_path, name):
    source = orchard.document.path.rename(tmp_path / "orchard" / name)
    before = files_in(tmp_path)

    with pytest.raises(adam.AdamError, match=name):
        evaluate(adam.read(source), "orchard", overwrite=True)

    assert files_in(tmp_path) == before


def test_a_users_repository_is_left_alone(evaluate, orchard, tmp_path):
    labeler(tmp_path / "out/eval.adam").label(orchard)
    before = files_in(tmp_path)

    with pytest.raises(adam.UsageError, match="no evaluation made"):
        evaluate(orchard, overwrite=True)

    assert files_in(tmp_path) == before
