"""The cues that settle the default recipe's vote, and their weights."""

import math
from collections.abc import Callable, Iterable, Iterator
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
from adam_label.stages.pool import trust_in_labels

# Each cue's weight in a dataset whose classes recur, and in one whose classes are all one-offs, as those of a
# single image are. benchmarks/weights.py checks the former on a set left out.
WEIGHTS: dict[Callable[..., Floats], tuple[float, float]] = {
    among_neighbours: (2.3, 1.0),
    prior.established: (6.0, 0),
    prior.popular: (0.65, 0),
    prior.seen_beside: (0.9, 2.0),
    like_the_class: (4.0, 0),
    layout.taken_by_rivals: (6.0, 6.0),
    layout.usual_shape: (1.1, 0),
}
WITHIN_AN_IMAGE = (prior.seen_beside, layout.taken_by_rivals)
# How fast other images lose their say as the share of one-offs grows.
DISTRUST = 2.0
DISTRUST_AMONG_KINDS = 4.0  # On top of that: there the nearest boxes are mostly of the next kind.


def weighed(cues: Iterable[partial[Floats]], novelty: float, specific: bool) -> Iterator[tuple[float, Cue]]:
    for cue in cues:
        recurring, one_off = WEIGHTS[cue.func]
        weight = one_off + (recurring - one_off) * math.exp(-DISTRUST * novelty)
        if specific and cue.func not in WITHIN_AN_IMAGE:
            weight *= math.exp(-DISTRUST_AMONG_KINDS * novelty)
        yield weight, cue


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
    names = np.array([index[label] for label in known.values()], int)
    labelled = Ballots(names[:, None], trust_in_labels(dataset)[list(known), None])
    rows = np.array([*pool.unnamed, *known])
    rivals = layout.rivals(survey.corners[rows], dataset.image_of[rows], len(pool.unnamed))

    rows = np.hstack([pool.unnamed, pool.examples])
    sizes = np.array([survey.pictures[image].size for image in dataset.image_of[rows].tolist()])
    return [
        partial(layout.taken_by_rivals, rivals=rivals, labelled=labelled.renamed(classes)),
        partial(layout.usual_shape, shapes=layout.shapes(survey.corners[rows], sizes)),
    ]
