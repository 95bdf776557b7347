"""Priors fitted to the dataset: a name that other boxes have is likelier for this one too."""

import numpy as np

from adam_label.arrays import Floats, Ints, pair_keys, sums_by
from adam_label.method.ballots import Ballots

ROUNDS = 6
# Plain EM raises counts to the power 1, and the commonest class then swallows the rest. Most of the
# prior goes to the family, so that a rare kind is not outweighed by its own everyday name.
FAMILY_POWER = 0.4
NAME_POWER = 0.1
IMAGE_POWER = 0.6  # For the other boxes of the same image


def apply_priors(beliefs: Ballots, labelled: Ballots, family: Ints, image_of: Ints) -> Ballots:
    """Damped EM. The labelled boxes count, and stay as they are. `image_of` has theirs after the others."""
    boxes = len(beliefs.names)
    families = family[beliefs.names]
    own_image = _pairs(image_of[:boxes], families, len(family))
    labelled_image = _pairs(image_of[boxes:], family[labelled.names], len(family))
    same_image = _ids(np.hstack([own_image, labelled_image]))
    same_box = _ids(_pairs(np.arange(boxes), families, len(family)))
    posterior = beliefs
    for _ in range(ROUNDS):
        counts = posterior.totals(len(family)) + labelled.totals(len(family))
        prior = (1 + counts) ** NAME_POWER * (1 + sums_by(family, counts)[family]) ** FAMILY_POWER
        weights = posterior.weights.ravel()
        in_image = _group_sums(same_image, np.hstack([weights, labelled.weights.ravel()]))[: len(weights)]
        beside = (in_image - _group_sums(same_box, weights)).clip(min=0).reshape(families.shape)
        posterior = beliefs.scaled(prior[beliefs.names] * (1 + beside) ** IMAGE_POWER).normalised()
    return posterior


def _pairs(owners: Ints, families: Ints, size: int) -> Ints:
    return pair_keys(owners[:, None], families, size).ravel()


def _ids(values: Ints) -> Ints:
    return np.unique(values, return_inverse=True)[1]


def _group_sums(groups: Ints, weights: Floats) -> Floats:
    return sums_by(groups, weights)[groups]
