"""Priors fitted to the dataset: a name that other boxes have is likelier for this one too."""

import numpy as np

from adam_label.arrays import Floats, Ints
from adam_label.method.ballots import Ballots

ROUNDS = 6
# Plain EM raises counts to the power 1, and the commonest class then swallows the rest. Most of the
# prior goes to the family, so that a rare kind is not outweighed by its own everyday name.
FAMILY_POWER = 0.4
NAME_POWER = 0.1
IMAGE_POWER = 0.6  # For the other boxes of the same image


def apply_priors(beliefs: Ballots, family: Ints, image_of: Ints, known_counts: Floats) -> Ballots:
    """Damped EM. `known_counts` [lexicon] is what labelled boxes add to each name's count."""
    families = family[beliefs.names]
    same_image = _group_ids(image_of, families)
    same_box = _group_ids(np.arange(len(families)), families)
    posterior = beliefs
    for _ in range(ROUNDS):
        counts = posterior.totals(len(family)) + known_counts
        prior = (1 + counts) ** NAME_POWER * (1 + np.bincount(family, counts)[family]) ** FAMILY_POWER
        beside = _group_sums(same_image, posterior.weights) - _group_sums(same_box, posterior.weights)
        posterior = beliefs.scaled(
            prior[beliefs.names] * (1 + beside.clip(min=0)) ** IMAGE_POWER
        ).normalised()
    return posterior


def _group_ids(owners: Ints, families: Ints) -> Ints:
    pairs = owners[:, None].astype(np.int64) * (families.max(initial=0) + 1) + families
    return np.unique(pairs, return_inverse=True)[1].reshape(families.shape)


def _group_sums(groups: Ints, weights: Floats) -> Floats:
    return np.asarray(np.bincount(groups.ravel(), weights.ravel())[groups])
