import pytest
from fakes import SIDE, Labelled, read_scenes

from adam_label.evaluation.baselines import score_answer


@pytest.mark.parametrize(
    ("answer", "label", "points"),
    [
        ("Yes", "cat", 100),
        ("no", "cat", 0),
        ("hot dog", "Hot_Dog", 80),
        ("a car", "car", 80),
        ("carrot", "car", 0),
    ],
)
def test_an_answer_is_scored_as_the_paper_does(answer, label, points):
    assert score_answer(answer, label) == points


def test_both_baselines_name_tight_crops_and_blips_answers_are_kept(evaluate, orchard, answerer):
    for _ in range(2):
        baselines = evaluate(orchard, hide="share", full=True, blip_sample=6).figures["baselines"]

    blip = baselines["blip"]
    assert (baselines["encoder"]["boxes"], baselines["encoder"]["top1"]) == (15, 1)
    assert (blip["boxes"], blip["top1"], blip["tied"]) == (6, 1, 1)
    assert blip["interval"] == pytest.approx([0.61, 1], abs=0.01)
    assert {row["boxes"] for row in blip["same_boxes"].values()} == {6}
    assert [picture.size for picture in answerer.pictures] == [(SIDE, SIDE)] * 6


def test_a_tie_favours_no_place_in_the_list(evaluate, answerer, tmp_path):
    dataset = read_scenes(tmp_path, [[Labelled("dog", "dog")], *[[Labelled("apple", "apple")] * 6] * 10])
    answerer.always = ("dog",)

    figures = evaluate(dataset, hide="share", hidden_rows=range(1, 61), full=True).figures

    blip = figures["baselines"]["blip"]
    assert (blip["tied"], blip["among_tied"]) == (2, 1) and 0.3 < blip["top1"] < 0.7
