"""BLIP, which answers questions about a picture. Importing this does not import torch."""

from collections.abc import Callable, Sequence
from functools import cached_property, partial
from typing import Any, Protocol

import numpy as np
from PIL import Image

from adam_label.models.hub import BLIP, Checkpoint
from adam_label.models.processor import has_native_bfloat16

QUESTIONS_AT_ONCE = 128
LONGEST_QUESTION = 32  # Tokens
LONGEST_ANSWER = 8


class Answerer(Protocol):
    @property
    def identity(self) -> str:
        """All that decides an answer but the picture and the question. Stored answers are keyed by it."""
        ...

    def answer(self, picture: Image.Image, questions: Sequence[str]) -> list[str]: ...


class Blip:
    """On the processor. Its weights are loaded by the first question."""

    def __init__(self) -> None:
        self.checkpoint = Checkpoint(BLIP)

    @property
    def identity(self) -> str:
        return f"{self.checkpoint.identity}|{LONGEST_ANSWER}"

    def answer(self, picture: Image.Image, questions: Sequence[str]) -> list[str]:
        seen = self.network.vision_model(pixel_values=self.tensor(picture)).last_hidden_state
        starts = range(0, len(questions), QUESTIONS_AT_ONCE)
        return [text for start in starts for text in self._ask(seen, questions[start:][:QUESTIONS_AT_ONCE])]

    def tensor(self, picture: Image.Image) -> Any:
        import torch

        settings = self.checkpoint.read_json("preprocessor_config.json")
        size = (settings["size"]["width"], settings["size"]["height"])
        pixels = np.asarray(picture.resize(size, settings["resample"])) / 255
        pixels = (pixels - settings["image_mean"]) / settings["image_std"]
        return torch.from_numpy(pixels).permute(2, 0, 1)[None].to(self.network.dtype)

    def _ask(self, seen: Any, questions: Sequence[str]) -> list[str]:
        """The model's own `generate` would encode the picture for each question, and attend to padding."""
        network, text = self.network, self.network.config.text_config
        tokens = self.tokenizer(
            list(questions), padding=True, truncation=True, max_length=LONGEST_QUESTION, return_tensors="pt"
        )
        asked = network.text_encoder(
            input_ids=tokens.input_ids, attention_mask=tokens.attention_mask, encoder_hidden_states=seen
        )
        answers = network.text_decoder.generate(
            input_ids=tokens.input_ids.new_full((len(questions), 1), text.bos_token_id),
            encoder_hidden_states=asked.last_hidden_state,
            encoder_attention_mask=tokens.attention_mask,
            eos_token_id=text.sep_token_id,
            pad_token_id=text.pad_token_id,
            max_new_tokens=LONGEST_ANSWER,
        )
        return list(self.tokenizer.batch_decode(answers, skip_special_tokens=True))

    @cached_property
    def network(self) -> Any:
        import torch
        from transformers import BlipForQuestionAnswering

        precision = torch.bfloat16 if has_native_bfloat16() else torch.float32
        network = self.checkpoint.load(BlipForQuestionAnswering, dtype=precision).eval().requires_grad_(False)
        for layer in network.text_encoder.encoder.layer:
            layer.crossattention.forward = partial(_as_one_sequence, layer.crossattention.forward)
        return network

    @cached_property
    def tokenizer(self) -> Any:
        from transformers import AutoTokenizer

        return self.checkpoint.load(AutoTokenizer)


def _as_one_sequence(attend: Callable[..., Any], tokens: Any, **picture: Any) -> tuple[Any, Any]:
    """Each token looks at the picture by itself, so all the questions' can share its keys and values."""
    output, weights = attend(tokens.flatten(0, 1)[None], **picture)
    return output.view_as(tokens), weights
