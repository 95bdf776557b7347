"""Questions for the language model, and what its answers do to a box's beliefs."""

from collections.abc import Mapping, Sequence

import numpy as np

from adam_label.arrays import Floats, Ints, pair_keys
from adam_label.method.ballots import Ballots
from adam_label.method.lexicon import phrase_of

PLACES = (
    ("top left", "top", "top right"),
    ("left", "center", "right"),
    ("bottom left", "bottom", "bottom right"),
)
KNOWN_PER_PROMPT = 12  # The nearest ones. A crowd would otherwise outgrow a small model's context.
LONGEST_LABEL = 80


def box_question(
    box: Floats, attributes: Mapping[str, str], known_boxes: Floats, known: Sequence[str]
) -> str:
    """The paper's prompt. Boxes are [left, top, right, bottom] as shares of the image."""
    centre = (box[:2] + box[2:]) / 2
    centres = (known_boxes[:, :2] + known_boxes[:, 2:]) / 2
    nearest = np.argsort(np.linalg.norm(centres - centre, axis=1), kind="stable")[:KNOWN_PER_PROMPT]
    scene = ", ".join(dict.fromkeys(f"a {_quoted(known[i])} at the {_place(centres[i])}" for i in nearest))
    opening = f"A photo shows {scene}. It also shows" if scene else "A photo shows"
    described = f"a {', '.join(attributes.values())} object at the {_place(centre)}"
    return f"{opening} {described}. What could that object be?"


def label_question(label: str) -> str:
    """Asked once for a class, however many boxes it has."""
    return f"A photo shows a {_quoted(label)}. What else is probably in the scene?"


def favour_expected(beliefs: Ballots, family: Ints, image_of: Ints, expected: Ints, bonus: float) -> Ballots:
    """Add `bonus` logits to the names in the families that `expected` [pairs, 2] lists for a box's image."""
    wanted = pair_keys(expected[:, 0], family[expected[:, 1]], len(family))
    listed = np.isin(pair_keys(image_of[:, None], family[beliefs.names], len(family)), wanted)
    return beliefs.scaled(np.exp(bonus * listed)).normalised()


def _place(centre: Floats) -> str:
    column, row = np.minimum(centre * 3, 2).astype(int)
    return str(PLACES[row][column])


def _quoted(label: str) -> str:
    """A label as plain words: one line, with none of the marks that chat templates are made of."""
    return phrase_of("".join(" " if sign in "<>|[]{}" else sign for sign in phrase_of(label)))[:LONGEST_LABEL]
