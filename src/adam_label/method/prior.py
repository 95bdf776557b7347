"""What the rest of the dataset says about a name, whatever the box looks like."""

import numpy as np

from adam_label.arrays import TINY, Floats, Ints, pair_keys, sums_by
from adam_label.method.ballots import Ballots
from adam_label.method.consensus import Standing

CLEAR = 4.0  # The power that leaves only a name's clear cases
SHOWN = 1 / 3  # In images: about what one fairly sure box comes to
UNSEEN = 0.02  # In images: what a name has before any box shows it
HALF_ESTABLISHED = 0.6  # In images


def novelty(standing: Standing, image_of: Ints) -> float:
    """The share of the unnamed boxes whose class no other image shows, as in Good and Turing's estimate."""
    sure = standing.unnamed.weights**2
    _, elsewhere = _by_image(standing.sharpened(2), standing.names, image_of)
    return float((sure * np.exp(-elsewhere / SHOWN)).sum() / (sure.sum() + TINY))


def established(standing: Standing, image_of: Ints) -> Floats:
    """From 0 to 1: whether other images hold clear cases of a name. A few do nearly as well as many."""
    _, images = _by_image(standing.sharpened(CLEAR), standing.names, image_of)
    return np.asarray(images / (images + HALF_ESTABLISHED))


def popular(standing: Standing, image_of: Ints) -> Floats:
    """The logarithm of how many do."""
    _, images = _by_image(standing.sharpened(CLEAR), standing.names, image_of)
    return np.asarray(np.log(images + UNSEEN))


def seen_beside(standing: Standing, image_of: Ints) -> Floats:
    """A name is likelier if other boxes of the same image have it."""
    everyone = standing.everyone
    in_image, _ = _by_image(everyone, standing.names, image_of)
    beside = in_image - everyone[: len(in_image)].weights_of(standing.names)
    return np.asarray(np.log1p(beside.clip(min=0)))


def _by_image(ballots: Ballots, names: Ints, image_of: Ints) -> tuple[Floats, Floats]:
    """For the first rows' `names`: the weight in the row's image, and how many other images show the name."""
    size = max(ballots.names.max(), names.max()) + 2  # The last stands for `NO_NAME`.
    pairs, pair_of = np.unique(pair_keys(image_of[:, None], ballots.names % size, size), return_inverse=True)
    weights = sums_by(pair_of, ballots.weights)
    asked = pair_keys(image_of[: len(names), None], names % size, size)
    found = np.searchsorted(pairs, asked).clip(max=len(pairs) - 1)
    here = np.where(pairs[found] == asked, weights[found], 0)
    # However many boxes an image has, it is one witness.
    images = sums_by(pairs % size, weights / (1 + weights), size)
    return here, (images[names] - here / (1 + here)).clip(min=0)
