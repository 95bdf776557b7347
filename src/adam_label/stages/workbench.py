"""What the stages of one run work with."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Protocol, TypeVar

from adam_label.method.recipes import Recipe
from adam_label.models.encoder import Encoder
from adam_label.models.language import LanguageModel
from adam_label.repository.store import Repository

Item = TypeVar("Item")


class Progress(Protocol):
    def __call__(self, items: Iterable[Item], /, *, description: str, total: int) -> Iterable[Item]:
        """Pass the items through, showing how many have gone by. Rich's `track` fits."""
        ...


def silent(items: Iterable[Item], /, *, description: str, total: int) -> Iterable[Item]:
    return items


@dataclass(frozen=True)
class Workbench:
    recipe: Recipe
    encoder: Encoder
    llm: LanguageModel
    repository: Repository
    progress: Progress


def release(model: object) -> None:
    """Free a model's weights if it knows how, so that two large ones are never in memory at once."""
    getattr(model, "release", lambda: None)()
