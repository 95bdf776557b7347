"""A recipe is the settings of the one pipeline. docs/recipes.md explains each."""

from dataclasses import astuple, dataclass, fields
from typing import Literal

from adam_label.method.windows import Look

# Wide and shared first, which shows the scene; then close, which shows the object. Their mean beats either.
FIRST_LOOK = Look(margin=2, least_aspect=0.4, least_side=48, grid=11, shared_grid=4.5)
SECOND_LOOK = Look(margin=1.3, least_aspect=0.4, least_side=48, grid=9, shared_grid=8)
# Telling kinds apart takes all the detail that the encoder can see.
DETAILED_LOOK = Look(margin=1.3, least_aspect=0.6, least_side=48, grid=14)


@dataclass(frozen=True)
class Recipe:
    # See
    pool_over_boxes: bool = True
    looks: tuple[Look, ...] = (FIRST_LOOK, SECOND_LOOK)
    doubtful_share: float = 0.55  # The most of a large dataset's boxes that each later look takes
    # Propose
    candidates: Literal["lexicon", "language_model"] = "lexicon"
    answer_length: int = 10
    context_bonus: float = 0.7  # In logits. With 0, the lexicon's candidates need no language model.
    labels_as_evidence: bool = True
    level: Literal["auto", "everyday", "specific"] = "auto"
    # Vote
    voters: int = 8
    reranked: int = 100  # Only the language model's candidates need it: the lexicon's come ranked by text.
    priors: bool = True
    layout: bool = True
    class_means: bool = True
    # Refine
    refinement_voters: int = 8
    refinement_rounds: int = 10
    guard: float = 0.85  # A new name needs this share of the votes that the box's best name had.
    # Discover
    tiles: int = 1  # Besides the whole image, this many by this many parts of it are searched.
    least_box_score: float = 0.18  # A region less likely than this to be an object is dropped.

    @property
    def naming(self) -> tuple[object, ...]:
        """The settings that decide a box's name, wherever the box came from."""
        values = zip(fields(self), astuple(self), strict=True)
        return tuple(value for field, value in values if field.name not in ("tiles", "least_box_score"))


RECIPES = {
    "default": Recipe(),
    "paper": Recipe(
        pool_over_boxes=False,
        looks=(Look(),),
        candidates="language_model",
        answer_length=5,
        context_bonus=0,
        priors=False,
        layout=False,
        class_means=False,
        level="everyday",
        labels_as_evidence=False,
        voters=250,
        guard=0,
    ),
}
