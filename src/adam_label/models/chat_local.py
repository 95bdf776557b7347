"""A Hugging Face chat model, run in this process."""

import gc
from collections.abc import Sequence
from typing import TYPE_CHECKING

from adam_label.models.device import CPU
from adam_label.models.hub import DEFAULT_LLM, Checkpoint

if TYPE_CHECKING:
    from adam_label.models.list_writer import ListWriter

INSTRUCTION = "Answer with a comma-separated list of objects."
# Left to begin its own answer, a small model writes prose or a numbered list. The article
# steers it to things that can be counted.
ANSWER_OPENING = "The most likely objects are: a"
# Raise this when a change to decoding or cleaning changes answers, so that stored ones are not reused.
DECODING_VERSION = 1
# The default model's key-value cache takes 80 kB a token in float32: about 130 MB for such a batch.
BATCH_SIZE = 16


class LocalChat:
    """Any chat model, by name or folder. Its weights are loaded by the first question."""

    def __init__(self, name: str = DEFAULT_LLM, device: str = CPU) -> None:
        self._device = device
        self._checkpoint = Checkpoint(name)
        self._writer: ListWriter | None = None

    @property
    def identity(self) -> str:
        # Precision is left out: finding it needs torch, which a run on stored answers never imports.
        return f"{self._checkpoint.identity}|{INSTRUCTION}|{ANSWER_OPENING}|{DECODING_VERSION}"

    def list_names(self, questions: Sequence[str], count: int) -> list[list[str]]:
        answers: list[list[str]] = []
        for start in range(0, len(questions), BATCH_SIZE):
            answers += self._loaded().write(questions[start : start + BATCH_SIZE], count)
        return answers

    def release(self) -> None:
        """Free the weights. A later question loads them again."""
        if self._writer is not None:
            self._writer = None
            gc.collect()  # A model's modules refer to each other.

    def _loaded(self) -> "ListWriter":
        if self._writer is None:
            from adam_label.models.list_writer import ListWriter

            self._writer = ListWriter(self._checkpoint, INSTRUCTION, ANSWER_OPENING, self._device)
        return self._writer
