"""A hidden label must not reach the run that names it. Nothing but a leak could give these codes as names."""

import pickle
import sqlite3
from contextlib import closing

import numpy as np
import pytest
from fakes import ColourEncoder, Labelled, ScriptedChat, labeler, read_scenes

import adam_label as adam
from adam_label.evaluation import runner
from adam_label.evaluation.sample import draw_sample
from adam_label.repository.store import open_repository
from adam_label.stages.workbench import silent

CODES = {"apple": "qx-1", "lemon": "qx-2", "dog": "qx-3"}
SCENES = [[Labelled(looks, code) for looks, code in CODES.items()]] * 8


@pytest.fixture
def coded(tmp_path):
    return read_scenes(tmp_path / "coded", SCENES)


def names_given(figures):
    return {row["commonest_name"] for row in figures["by_class"]}


def test_a_posed_dataset_holds_no_trace_of_a_hidden_class(coded):
    sample = draw_sample(coded, 0, 0, silent)

    posed = pickle.dumps(sample.posed(np.array(sample.truth) == "qx-2", np.arange(len(sample))))

    assert b"qx-1" in posed and b"qx-2" not in posed


def test_labels_shown_to_one_run_do_not_reach_the_next(evaluate, coded):
    hidden = evaluate(coded, hide=["share", "all", "one", "classes"], quick=True).figures["hidden"]

    assert names_given(hidden["share"]) == names_given(hidden["one"]) == set(CODES.values())
    assert names_given(hidden["all"]) == names_given(hidden["classes"]) == set(CODES)


def test_no_model_is_shown_a_hidden_class(evaluate, coded):
    class Watchful(ColourEncoder):
        def embed_texts(self, texts):
            shown.extend(texts)
            return super().embed_texts(texts)

    shown = []
    llm = ScriptedChat(questions=shown)

    evaluate(coded, hide="share", hidden_rows=range(1, 24, 3), encoder=Watchful(), llm=llm)

    assert "qx-1" in str(shown) and "qx-2" not in str(shown)


def test_every_run_starts_from_nothing_but_those_that_test_the_repository(evaluate, coded, monkeypatch):
    def watched(dataset, names, bench):
        if held := bench.repository.locations():
            assert set(dataset.labels) == {None}
            remembered.append(len(held) + len(dataset.images))
        return name_boxes(dataset, names, bench)

    name_boxes, remembered = runner.name_boxes, []
    monkeypatch.setattr(runner, "name_boxes", watched)

    studies = evaluate(coded, full=True).figures["experiments"]

    assert len(remembered) == sum(len(study["repository"]) for study in studies.values()) > 0
    assert max(remembered) == len(coded.images)  # So no image is in both.


def test_labels_kept_in_the_file_are_neither_used_nor_lost(evaluate, coded, tmp_path):
    def kept():
        with closing(sqlite3.connect(report.repository)) as database:
            tables = ("labels", "entries", "vocabulary")
            return [database.execute(f"SELECT * FROM {table}").fetchall() for table in tables]

    report = evaluate(coded)
    assert kept() == [[], [], []]
    labeler(report.repository).label(read_scenes(tmp_path / "other", [*SCENES, ["apple"]]))
    before = kept()

    assert evaluate(coded).figures == report.figures
    assert kept() == before and all(before)


def test_a_second_evaluation_in_the_folder_must_wait(evaluate, coded):
    report = evaluate(coded, hide="all", quick=True)

    with open_repository(report.repository), pytest.raises(adam.AdamError, match="another run"):
        evaluate(coded)
