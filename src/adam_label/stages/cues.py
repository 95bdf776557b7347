"""The cues that settle the default recipe's vote, and their weights."""

from collections.abc import Callable, Iterable
from functools import partial

import numpy as np

from adam_label.arrays import Floats, Ints
from adam_label.method import layout, prior
from adam_label.method.ballots import Ballots
from adam_label.method.class_means import like_the_class
from adam_label.method.consensus import Cue
from adam_label.method.lexicon import Lexicon
from adam_label.method.vote import Neighbours, among_neighbours
from adam_label.stages.naming import Pool, Task

# Fitted by benchmarks/weights.py.
WEIGHTS: dict[Callable[..., Floats], float] = {
    among_neighbours: 2.5,
    prior.established: 6.0,
    prior.popular: 0.65,
    prior.seen_beside: 0.9,
    like_the_class: 4.0,
    layout.taken_by_rivals: 6.0,
    layout.usual_shape: 1.1,
}
WITHIN_AN_IMAGE = (prior.seen_beside, layout.taken_by_rivals)


def weighed(cues: Iterable[partial[Floats]], trust: float) -> list[tuple[float, Cue]]:
    """`trust` scales those that speak from other images."""
    return [(WEIGHTS[cue.func] * (1 if cue.func in WITHIN_AN_IMAGE else trust), cue) for cue in cues]


def from_neighbours(voters: Neighbours) -> list[partial[Floats]]:
    return [partial(among_neighbours, neighbours=voters)]


def from_priors(image_of: Ints) -> list[partial[Floats]]:
    return [partial(cue, image_of=image_of) for cue in (prior.established, prior.popular, prior.seen_beside)]


def from_class_means(centred: Floats) -> list[partial[Floats]]:
    return [partial(like_the_class, embeddings=centred)]


def from_layout(task: Task, pool: Pool, lexicon: Lexicon, classes: Ints) -> list[partial[Floats]]:
    """Every labelled box can be a rival, also those that were not looked at."""
    dataset, survey = task.dataset, task.survey
    known = {row: label for row in np.flatnonzero(survey.usable()).tolist() if (label := dataset.labels[row])}
    index = {label: lexicon.index(label) for label in set(known.values())}
    labelled = Ballots.of_sets(np.array([index[label] for label in known.values()], int)[:, None])
    rows = np.array([*pool.unnamed, *known])
    rivals = layout.rivals(survey.corners[rows], dataset.image_of[rows], len(pool.unnamed))

    rows = np.hstack([pool.unnamed, pool.examples])
    sizes = np.array([survey.pictures[image].size for image in dataset.image_of[rows].tolist()])
    return [
        partial(layout.taken_by_rivals, rivals=rivals, labelled=labelled.renamed(classes)),
        partial(layout.usual_shape, shapes=layout.shapes(survey.corners[rows], sizes)),
    ]
