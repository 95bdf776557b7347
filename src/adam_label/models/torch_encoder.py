"""Any CLIP-like model through transformers, on a window per box. Importing this does not import torch."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from adam_label.arrays import Floats, Pixels
from adam_label.errors import AdamError
from adam_label.method.windows import Optics
from adam_label.models.device import CPU
from adam_label.models.encoder import View, in_batches
from adam_label.models.hub import Checkpoint
from adam_label.models.processor import has_native_bfloat16

TEXT_BATCH = 32
GPU_BATCH = 64  # A CPU gains nothing from batches of pictures.


class TorchEncoder:
    """The model as published, with images in float32: the reference for the tuned path."""

    def __init__(self, name: str, device: str = CPU) -> None:
        self.checkpoint = Checkpoint(name)
        self.device = device

    @cached_property
    def model(self) -> str:
        return self.checkpoint.identity

    @property
    def identity(self) -> str:
        return f"{self.model}|float32"

    @cached_property  # Like `logit_scale`, so that asking after `release` does not load the weights again.
    def optics(self) -> Optics:
        return Optics(patch=self.network.config.vision_config.image_size, grid=1)

    @cached_property
    def logit_scale(self) -> float:
        return float(self.network.logit_scale.detach().exp())

    @cached_property
    def network(self) -> Any:
        import torch
        from transformers import AutoModel

        network = self.checkpoint.load(AutoModel, dtype=torch.float32).eval().requires_grad_(False)
        vision = getattr(network.config, "vision_config", None)
        if not (hasattr(network, "logit_scale") and hasattr(vision, "image_size")):
            raise AdamError(
                f"{self.checkpoint.name}: not an image-text encoder with a fixed input size. "
                "Choose a CLIP or SigLIP model."
            )
        return network.to(self.device)

    @cached_property
    def pixel_statistics(self) -> tuple[Floats, Floats]:
        """Each channel's mean and deviation, from 0 to 255."""
        settings = self.checkpoint.read_json("preprocessor_config.json")
        mean, deviation = (255 * np.array(settings[key], np.float32) for key in ("image_mean", "image_std"))
        return mean, deviation

    def tensor(self, *pictures: Pixels) -> Any:
        """The model's input for pictures of one size."""
        import torch

        pixels, mean, deviation = (
            torch.from_numpy(array).to(self.device) for array in (np.stack(pictures), *self.pixel_statistics)
        )
        return ((pixels - mean) / deviation).permute(0, 3, 1, 2)

    def embed_views(self, views: Iterable[View]) -> Iterator[Floats]:
        for batch in in_batches(views, 1 if self.device == CPU else GPU_BATCH):
            features = self.network.get_image_features(pixel_values=self.tensor(*(v.pixels for v in batch)))
            yield from features.pooler_output.cpu().numpy()[:, None]

    def embed_texts(self, texts: Sequence[str]) -> Floats:
        import torch

        # SigLIP pools its last token, and was trained padded to full length.
        length = self.network.config.text_config.max_position_embeddings
        tokens = self._tokenizer(
            list(texts), padding="max_length", truncation=True, max_length=length, return_tensors="pt"
        )
        in_bfloat16 = self.device == CPU and has_native_bfloat16()
        with torch.no_grad(), torch.autocast(CPU, torch.bfloat16, enabled=in_bfloat16):
            batches = [
                self.network.get_text_features(input_ids=batch).pooler_output.float()
                for batch in tokens.input_ids.to(self.device).split(TEXT_BATCH)
            ]
        return torch.cat(batches).cpu().numpy()

    @cached_property
    def _tokenizer(self) -> Any:
        from transformers import AutoTokenizer

        tokenizer = self.checkpoint.load(AutoTokenizer)
        if len(tokenizer) <= len(tokenizer.all_special_tokens):  # What transformers makes of no files
            raise AdamError(f"{self.checkpoint.name}: not a model that ADAM can load: no tokenizer.")
        return tokenizer

    def release(self) -> None:
        """Free the weights. They are loaded again when needed."""
        for loaded in ("network", "_tokenizer"):
            vars(self).pop(loaded, None)
