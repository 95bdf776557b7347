"""The stages in order: search, survey, passes of see, propose and vote, then refine, sift and remember."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import count

import numpy as np

from adam_label.arrays import Bools
from adam_label.dataset import Dataset, with_found
from adam_label.method.choose import allowed_names, in_doubt
from adam_label.method.recipes import DETAILED_LOOK
from adam_label.method.refine import refine
from adam_label.repository.store import Scope, key_of
from adam_label.stages.hints import Hint
from adam_label.stages.lexicon_namer import LexiconNamer
from adam_label.stages.naming import Namer, Pool, Task, Verdict
from adam_label.stages.outcome import Outcome, conclude, nothing_named
from adam_label.stages.pool import gather_pool, remember
from adam_label.stages.prompt_namer import PromptNamer
from adam_label.stages.scouts import Scouts
from adam_label.stages.search import search
from adam_label.stages.see import Sighting, take_look
from adam_label.stages.sift import box_scores
from adam_label.stages.survey import EXAMPLES_PER_CLASS, check_usable, choose_examples, location_of, survey
from adam_label.stages.workbench import Workbench


def find_and_name(
    dataset: Dataset, names: Sequence[str] | None, bench: Workbench, scouts: Scouts, allow_none: bool = False
) -> tuple[Dataset, Outcome]:
    """The dataset with the objects that it lacked as its last rows, and names for all its unnamed boxes."""
    finds, first = search(dataset, bench, scouts), len(dataset.labels)
    proposed = with_found(dataset, finds.image_of, finds.boxes, finds.regions.chances)
    hints = dict(enumerate(map(Hint, finds.regions.names, finds.regions.scores.tolist()), first))
    outcome = name_boxes(proposed, names, bench, allow_none, hints) if None in proposed.labels else Outcome()

    kept = [row for row in outcome.guesses if row in hints]
    new_row = dict(zip(kept, count(first)))
    chances = np.array([outcome.box_scores[row] for row in kept])
    found = with_found(
        dataset, proposed.image_of[kept], proposed.boxes[kept], chances, finds.survey.unreadable
    )
    least = bench.recipe.least_box_score
    return found, replace(
        outcome,
        guesses={new_row.get(row, row): guess for row, guess in outcome.guesses.items()},
        box_scores=dict(enumerate(chances.tolist(), first)),
        unreadable=list(dict.fromkeys([*finds.survey.reasons(), *outcome.unreadable])),
        without_area=[row for row in outcome.without_area if row < first],
        unlisted=[row for row in outcome.unlisted if row < first],
        unlisted_regions=sum(outcome.box_scores.get(row, -1) > least for row in outcome.unlisted),
        searched=finds.searched,
    )


def name_boxes(
    dataset: Dataset,
    names: Sequence[str] | None,
    bench: Workbench,
    allow_none: bool = False,
    hints: Mapping[int, Hint] | None = None,
) -> Outcome:
    """`hints` has a row for each region that was just found. Those that prove no objects get no guess."""
    recipe = bench.recipe
    unnamed = np.flatnonzero([label is None for label in dataset.labels])
    examples = choose_examples(dataset, unnamed) if recipe.labels_as_evidence else unnamed[:0]
    doubtful = np.union1d(unnamed, examples)
    found = survey(dataset, doubtful, bench.progress)
    if not found.usable()[unnamed].any():
        check_usable(dataset, found)
        return nothing_named(dataset, found)

    # Guesses made in any other way are left alone, so that new settings give a fresh run's result.
    settings = key_of(
        recipe.naming, bench.encoder.identity, bench.llm.identity, names and sorted(names), allow_none
    )
    scope = Scope(key_of(bench.encoder.identity), settings)
    own_images = {picture.fingerprint for picture in found.pictures.values()}
    own_images.update(filter(None, map(location_of, dataset.images)))
    remembered = bench.repository.entries(scope, own_images, EXAMPLES_PER_CLASS)
    task = Task(dataset, found, names, remembered, hints=hints or {})
    namer = _namer(bench, task)

    # An encoder that can't pool over a box needs a close window for each, which the last look has.
    looks = recipe.looks if bench.encoder.optics.pools else recipe.looks[-1:]
    sightings: list[Sighting] = []
    detailed = False
    for look in looks:
        sightings.append(
            take_look(bench, found, doubtful, DETAILED_LOOK if detailed else look, not sightings)
        )
        if not found.usable()[unnamed].any():
            return nothing_named(dataset, found)
        pool = gather_pool(task, sightings, unnamed, examples)
        verdict = namer.propose_and_vote(pool)
        detailed = verdict.specific and len(sightings) == len(looks) - 1 and recipe.doubtful_share > 0
        doubtful = pool.unnamed[
            in_doubt(verdict.votes.weights[:, 0], 1 if detailed else recipe.doubtful_share)
        ]

    allowed = allowed_names(verdict.votes, recipe.guard) if recipe.guard else None
    rounds = refine(
        verdict.embeddings,
        verdict.labels,
        verdict.label_sets,
        verdict.neighbours,
        recipe.refinement_rounds,
        allowed,
    )
    regions = np.isin(pool.unnamed, list(task.hints))
    scores = box_scores(task, pool, verdict, rounds[-1].labels)
    fitting = ~regions | (scores > recipe.least_box_score)
    # Nobody said that a region is one of the listed things, so it is never forced to be.
    if names is not None and (optional := regions | allow_none).any():
        fitting &= ~optional | _fit_a_listed_name(bench, task, pool, verdict)
    encoded = sum(sighting.encoded for sighting in sightings)
    outcome = conclude(task, pool, verdict, rounds, fitting, scores, encoded)
    remember(bench.repository, scope, task, pool, verdict, outcome.guesses)
    return outcome


def _namer(bench: Workbench, task: Task) -> Namer:
    return (LexiconNamer if bench.recipe.candidates == "lexicon" else PromptNamer)(bench, task)


def _fit_a_listed_name(bench: Workbench, task: Task, pool: Pool, verdict: Verdict) -> Bools:
    """[unnamed] whether the list wins most of a second vote, in which every other name stands too."""
    second = _namer(bench, replace(task, open_ended=True)).propose_and_vote(pool)
    votes = second.votes.renamed(second.lexicon.family)
    listed = votes.names < len(verdict.lexicon)  # `Lexicon.open_ended` puts them first.
    return np.asarray((votes.weights * listed).sum(axis=1) >= votes.weights.sum(axis=1) / 2)
