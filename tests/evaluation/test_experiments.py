from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from fakes import Labelled, ScriptedChat, read_scenes

import adam_label as adam
from adam_label.evaluation import runner
from adam_label.evaluation.experiments import rounds
from adam_label.stages.outcome import Outcome, Round


def test_rounds_count_changes_from_the_round_before():
    states = [Round(list(labels), 0.5, 1.0) for labels in ("abcd", "aabb", "aaab")]
    trial = SimpleNamespace(are_right=lambda names: np.array(names) == "a")

    table = rounds(runner.Run(trial, Outcome(rounds=states), np.zeros(4)))

    assert [(row["top1"], row["changes"]) for row in table] == [(0.25, None), (0.5, 3), (0.75, 1)]
    assert [row["label_entropy"] for row in table[:2]] == [2, 1]


def test_sweeps_run_each_k_and_include_the_recipes_own(evaluate, orchard, monkeypatch):
    def watched(dataset, names, bench):
        tried.add((bench.recipe.voters, bench.recipe.refinement_voters))
        return name_boxes(dataset, names, bench)

    name_boxes, tried = runner.name_boxes, set()
    monkeypatch.setattr(runner, "name_boxes", watched)
    recipe = replace(adam.RECIPES["default"], voters=3, refinement_voters=5)

    sweeps = evaluate(orchard, hide="all", recipe=recipe).figures["experiments"]["custom"]["sweeps"]

    assert [row["k"] for row in sweeps["voters"]] == [1, 2, 3, 4, 8]  # 15 boxes are hidden.
    assert tried == {(k, 5) for k in (1, 2, 3, 4, 8)} | {(3, k) for k in (1, 2, 4, 8)}


def test_the_bound_falls_once_the_neighbours_stop_being_alike(evaluate, tmp_path):
    scenes = [[Labelled(name, name) for name in ("apple", "lemon", "dog", "blueberry")]] * 3

    figures = evaluate(read_scenes(tmp_path, scenes), hide="share", hidden_rows=range(12)).figures

    by_k = {row["k"]: row for row in figures["experiments"]["default"]["sweeps"]["voters"]}
    assert [by_k[k]["neighbours_alike"] for k in (2, 4, 8)] == [1, 0.5, 0.25]
    assert [by_k[k]["majority_bound"] for k in (2, 4, 8)] == pytest.approx([1, 0.5, 0.0706], abs=1e-4)


def test_a_larger_repository_names_more_of_the_new_boxes(evaluate, tmp_path):
    scenes = [[Labelled(name, f"code {name[::-1]}")] for name in ("apple", "lemon", "dog", "blueberry") * 16]

    figures = evaluate(read_scenes(tmp_path, scenes), hide="share").figures

    smallest, *_, largest = figures["experiments"]["default"]["repository"]
    assert smallest["entries"] < 10 and (largest["entries"], largest["boxes"]) == (48, 16)
    assert smallest["top1"] < largest["top1"] == largest["vote_alone"] == 1


def test_the_papers_experiments_ask_about_no_box_but_the_hidden_share(evaluate, orchard):
    plain, studied = ScriptedChat(), ScriptedChat()

    evaluate(orchard, "plain", recipe="paper", hide="share", llm=plain, quick=True)
    figures = evaluate(orchard, "studied", recipe="paper", hide="share", llm=studied).figures

    assert studied.questions == plain.questions != []
    assert figures["experiments"]["paper"]["repository"]
