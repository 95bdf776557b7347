"""What ADAM asks of an image-text encoder."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Protocol

from adam_label.arrays import Floats, Pixels
from adam_label.method.windows import Optics


@dataclass(frozen=True)
class View:
    """A window's pixels, already at the size that the encoder takes."""

    pixels: Pixels  # [height, width, 3]
    pooling: Floats  # [boxes, patches] how much each patch, row by row, weighs in each box. Not normalised.


def in_batches(views: Iterable[View], size: int) -> Iterator[list[View]]:
    stream = iter(views)
    while batch := list(islice(stream, size)):
        yield batch


class Encoder(Protocol):
    """Embeds boxes and captions in one space."""

    @property
    def identity(self) -> str:
        """All that decides an embedding but the input. Stored embeddings are keyed by it."""
        ...

    @property
    def model(self) -> str:
        """The weights' name and revision. The lexicon's embeddings are keyed by it."""
        ...

    @property
    def optics(self) -> Optics: ...

    @property
    def logit_scale(self) -> float:
        """What turns a cosine into a logit."""
        ...

    def embed_views(self, views: Iterable[View]) -> Iterator[Floats]:
        """[boxes, dimensions] for each view, in order. No view may affect another's, beyond rounding."""
        ...

    def embed_texts(self, texts: Sequence[str]) -> Floats:
        """[texts, dimensions]"""
        ...
