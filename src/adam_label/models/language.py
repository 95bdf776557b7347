"""What ADAM asks of a language model: short lists of object names."""

from collections.abc import Sequence
from typing import Protocol


class LanguageModel(Protocol):
    """Answers questions with lists of object names."""

    @property
    def identity(self) -> str:
        """All that decides an answer but the question. Stored answers are keyed by it."""
        ...

    def list_names(self, questions: Sequence[str], count: int) -> list[list[str]]:
        """Up to `count` names for each question, the likeliest first."""
        ...
