"""Greedy decoding that holds a chat model to one line of distinct names. Imports torch."""

import re
from collections.abc import Sequence
from functools import cache
from itertools import pairwise
from typing import Any

import torch
from jinja2 import TemplateError
from transformers import AutoModelForCausalLM, AutoTokenizer, LogitsProcessor, StoppingCriteria

from adam_label.errors import AdamError
from adam_label.models.hub import Checkpoint
from adam_label.models.language import clean_names
from adam_label.models.processor import has_native_bfloat16

# A comma, an article and a noun of two pieces, and one to spare.
TOKENS_PER_NAME = 5
# What stands between one name and the next.
JOINERS = frozenset({",", "a", "an", "the", "and", "or", "possibly"})
LIST_END = re.compile(r"[.\n]")


class ListWriter:
    """A loaded model that goes on with an answer begun for it."""

    def __init__(self, checkpoint: Checkpoint, instruction: str, opening: str, device: str) -> None:
        self._instruction = instruction
        self._opening = opening
        self._tokenizer = checkpoint.load(AutoTokenizer, padding_side="left")
        if not self._tokenizer.chat_template:
            raise AdamError(f"{checkpoint.name}: not a chat model. Choose its instruction-tuned variant.")
        self._tokenizer.pad_token = self._tokenizer.pad_token or self._tokenizer.eos_token
        self._model = _load_model(checkpoint, device).to(device)

    def write(self, questions: Sequence[str], count: int) -> list[list[str]]:
        """Up to `count` names for each question, decoded as one batch."""
        prompts = [self._prompt(question) for question in questions]
        inputs = self._tokenizer(prompts, padding=True, add_special_tokens=False, return_tensors="pt")
        inputs = inputs.to(self._model.device)
        start = inputs.input_ids.shape[1]
        # `generate` keeps only the last position's logits, so reading the prompts takes little memory.
        tokens = self._model.generate(
            input_ids=inputs.input_ids,
            attention_mask=inputs.attention_mask,
            max_new_tokens=TOKENS_PER_NAME * (count + 1),
            do_sample=False,
            num_beams=1,
            repetition_penalty=1.0,  # A checkpoint's own penalty would fall on the commas.
            pad_token_id=self._tokenizer.pad_token_id,
            logits_processor=[_NoRepeatedNames(self._tokenizer, start)],
            stopping_criteria=[_ListIsDone(self._tokenizer, start, count)],
        )
        return [_read_list(self._tokenizer, row, count)[0] for row in tokens[:, start:].tolist()]

    def _prompt(self, question: str) -> str:
        try:
            chat = self._chat(system=self._instruction, user=question)
        except TemplateError:  # Some templates refuse a system message.
            chat = self._chat(user=f"{question} {self._instruction}")
        return chat + self._opening

    def _chat(self, **turns: str) -> str:
        messages = [{"role": role, "content": content} for role, content in turns.items()]
        return str(
            self._tokenizer.apply_chat_template(
                messages, tokenize=False, add_generation_prompt=True, enable_thinking=False
            )
        )


class _NoRepeatedNames(LogitsProcessor):
    """No name begins like an earlier one or with a word of the prompt, and no token follows itself.

    Left alone, a small model loops ("a motorcycle, a motorcycle", "a bucket bucket bucket"), or
    reads the question back ("a small, red, shiny").
    """

    def __init__(self, tokenizer: Any, start: int) -> None:
        self._start = start
        self._joins = cache(lambda token: tokenizer.decode([token]).strip() in JOINERS)

    def __call__(self, input_ids: torch.LongTensor, scores: torch.FloatTensor) -> torch.FloatTensor:
        for row, tokens in enumerate(input_ids.tolist()):
            barred = [tokens[-1]]
            if self._joins(tokens[-1]):
                # The prompt's last token is the article before the first name.
                after_joiners = [b for a, b in pairwise(tokens[self._start - 1 :]) if self._joins(a)]
                barred += [token for token in tokens[: self._start] + after_joiners if not self._joins(token)]
            scores[row, barred] = -torch.inf
        return scores


class _ListIsDone(StoppingCriteria):
    def __init__(self, tokenizer: Any, start: int, count: int) -> None:
        self._tokenizer = tokenizer
        self._start = start
        self._count = count

    def __call__(self, input_ids: torch.LongTensor, scores: Any, **_: Any) -> Any:
        rows = input_ids[:, self._start :].tolist()
        done = [_read_list(self._tokenizer, row, self._count)[1] for row in rows]
        return torch.tensor(done, device=input_ids.device)


def _read_list(tokenizer: Any, tokens: list[int], count: int) -> tuple[list[str], bool]:
    """The whole names written so far, and whether the list is done."""
    line, *after_end = LIST_END.split(tokenizer.decode(tokens, skip_special_tokens=True), maxsplit=1)
    ended = bool(after_end) or not set(tokenizer.all_special_ids).isdisjoint(tokens)
    # Until a comma follows it, "fire" may yet become "fire hydrant".
    names = clean_names(line if ended else line.rpartition(",")[0], count)
    return names, ended or len(names) == count


def _load_model(checkpoint: Checkpoint, device: str) -> Any:
    if has_native_bfloat16(device):
        return checkpoint.load(AutoModelForCausalLM, dtype=torch.bfloat16)
    model = checkpoint.load(AutoModelForCausalLM, dtype="auto")
    # Copies let go of the mapped file, which would otherwise stay resident while the weights double.
    for weight in model.parameters():
        weight.data = weight.data.clone()
    return model.float()
