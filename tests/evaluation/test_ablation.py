from itertools import pairwise

from fakes import ScriptedChat

import adam_label as adam
from adam_label.evaluation import ablation


def test_the_steps_lead_from_the_papers_recipe_to_the_default():
    recipes = list(ablation.recipes().values())

    assert (recipes[0], recipes[-1]) == (adam.RECIPES["paper"], adam.RECIPES["default"])
    assert all(before != after for before, after in pairwise(recipes))


def test_no_later_step_needs_a_prompt_for_each_box():
    assert {recipe.candidates for recipe in list(ablation.recipes().values())[1:]} == {"lexicon"}


def test_the_ends_of_the_ablation_are_the_two_recipes_own_results(evaluate, orchard):
    figures = evaluate(orchard, hide="share", full=True, llm=ScriptedChat(("apple", "lemon"))).figures

    paper, default = (figures["experiments"][name]["figures"]["top1"] for name in ("paper", "default"))
    assert figures["ablation"][0]["top1"] == paper < default == figures["ablation"][-1]["top1"]
    assert figures["paper_variants"][0]["top1"] == paper
