from dataclasses import replace

import numpy as np
import pytest
from fakes import Labelled, edit_box, write_scenes

import adam_label as adam
from adam_label.evaluation.figures import in_full
from adam_label.evaluation.matching import Matcher
from adam_label.evaluation.runner import Run
from adam_label.evaluation.sample import draw_sample
from adam_label.evaluation.trial import Trial
from adam_label.stages.outcome import Outcome
from adam_label.stages.workbench import silent

GUESSES = [
    adam.Guess("dog", 0.95, ("dog",)),
    adam.Guess("poodle", 0.85, ("poodle",)),
    adam.Guess("cat", 0.55, ("cat", "fox", "wolf", "lion", "dog")),
    adam.Guess("cat", 0.15, ("cat", "fox", "wolf", "lion", "bear", "dog")),
    adam.Guess("tomato", 0.9, ("tomato",)),
]


@pytest.fixture
def figures(tmp_path):
    dog, apple = Labelled("dog", "dog"), Labelled("apple", "apple")
    source = write_scenes(tmp_path, [["lemon"], [dog], [dog, dog, dog, apple]])
    edit_box(source, 4, bbox=[140, 10, 31, 32])
    sample = draw_sample(adam.read(source), 0, 0, silent)
    trial = Trial(sample, Matcher(sample.classes), np.arange(5), GUESSES)
    blind = replace(trial, guesses=[GUESSES[0]] * 5)
    return in_full([Run(trial, Outcome(entropy=np.arange(5.0)), np.array([0, 3, 4, 9, 40]))], blind)


def columns(rows, *fields):
    return [tuple(row[field] for field in fields) for row in rows]


def test_the_headline(figures):
    expected = {"top1": 0.4, "strict": 0.2, "top5": 0.6, "macro": 0.25, "alone": 1, "surest_half": 0.5}

    assert {field: figures[field] for field in expected} == expected
    assert (figures["boxes"], figures["names"], figures["classes"]) == (5, 4, 2)


def test_the_breakdowns(figures):
    assert [row["gain"] for row in figures["by_known"]] == [0, -0.5, -0.5]
    assert columns(figures["by_size"], "size", "boxes", "top1") == [("small", 1, 0), ("medium", 4, 0.5)]
    assert columns(figures["by_known"], "known", "top1", "entropy") == [
        ("0", 1, 0),
        ("3-4", 0.5, 1.5),
        ("9+", 0, 3.5),
    ]
    assert columns(figures["by_class"], "class", "top1", "one_object_images", "commonest_name") == [
        ("dog", 0.5, 0.5, "cat"),
        ("apple", 0, 0, "tomato"),
    ]
    assert columns(figures["by_threshold"], "threshold", "kept", "top1")[-2:] == [
        (0.9, 0.4, 0.5),
        (0.95, 0.2, 1),
    ]
    assert columns(figures["reliability"], "boxes", "top1") == [(1, 0), (1, 0), (1, 1), (2, 0.5)]


def test_errors_are_listed_by_count_and_by_score_with_the_datasets_rows(figures):
    assert columns(figures["confusions"], "class", "name", "share_of_class") == [
        ("dog", "cat", 0.5),
        ("apple", "tomato", 1),
    ]
    assert columns(figures["worst"], "row", "name", "image") == [
        (5, "tomato", "2.png"),
        (3, "cat", "2.png"),
        (4, "cat", "2.png"),
    ]
