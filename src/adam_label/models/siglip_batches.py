"""SigLIP's image tower in torch, on many windows of different sizes at once. Imports torch.

It is written out here because importing transformers takes longer than a GPU needs for thousands of boxes.
"""

from collections.abc import Iterable, Iterator, Sequence
from io import BytesIO
from itertools import chain
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

from adam_label.arrays import Floats
from adam_label.errors import AdamError
from adam_label.models.encoder import View, in_batches
from adam_label.models.siglip_tower import Layout
from adam_label.models.torch_encoder import TorchEncoder
from adam_label.parallel import threaded_map

TOKENS_AT_ONCE = 50_000  # 255 of the default model's largest windows


class OverflowedError(AdamError):
    """An activation was too large for the precision."""


def export(reference: TorchEncoder, precision: str) -> bytes:
    """The content of the file that `BatchedTower` loads."""
    vision = reference.network.vision_model
    config, weights = vision.config, {name: tensor.cpu() for name, tensor in vision.state_dict().items()}
    for part in ("weight", "bias"):
        for index in range(config.num_hidden_layers):
            attention = f"encoder.layers.{index}.self_attn"
            joined = torch.cat([weights.pop(f"{attention}.{name}_proj.{part}") for name in "qkv"])
            weights[f"{attention}.qkv.{part}"] = joined
        weights[f"head.value.{part}"] = weights.pop(f"head.attention.in_proj_{part}").chunk(3)[-1].clone()
    kernel = "embeddings.patch_embedding.weight"
    weights[kernel] = weights[kernel].permute(0, 2, 3, 1).flatten(1)  # Patches have their channels last.
    for name, values in zip(("mean", "deviation"), reference.pixel_statistics, strict=True):
        weights[name] = torch.from_numpy(values).repeat(config.patch_size**2)
    for name, tensor in weights.items():
        if name.endswith((".weight", ".bias")) and "norm" not in name and "position" not in name:
            weights[name] = tensor.to(getattr(torch, precision))
    content = BytesIO()
    torch.save(
        (weights, config.num_hidden_layers, config.num_attention_heads, config.layer_norm_eps), content
    )
    return content.getvalue()


class BatchedTower:
    """Products are in the exported precision. Sums over layers, norms and pooling stay in float32, since
    a few tokens are a hundred times the others."""

    def __init__(self, exported: bytes | str, layout: Layout, device: str) -> None:
        file = BytesIO(exported) if isinstance(exported, bytes) else exported
        self._weights, self._layers, self._heads, self._epsilon = torch.load(file, device, weights_only=True)
        self._layout = layout
        self._device = device

    def embed_views(self, views: Iterable[View]) -> Iterator[Floats]:
        # On a thread of its own, so that the next batches are gathered meanwhile.
        batches = in_batches(views, max(1, TOKENS_AT_ONCE // self._layout.grid**2))
        return chain.from_iterable(threaded_map(self._embed, batches, threads=1))

    @torch.inference_mode()
    def _embed(self, views: Sequence[View]) -> list[Floats]:
        patches, positions, poolings = zip(*map(self._layout.tokens, views), strict=True)
        boxes, lengths = np.array([pooling.shape for pooling in poolings]).T
        pooling = np.zeros((len(views), boxes.max(), lengths.max()), np.float32)
        for padded, own in zip(pooling, poolings, strict=True):
            padded[: len(own), : own.shape[1]] = own

        # Windows lie end to end, and are padded only where tokens meet: in attention and in pooling.
        windows = _Runs(lengths, self._device)
        pixels = (self._tensor(np.concatenate(patches)) - self._weights["mean"]) / self._weights["deviation"]
        tokens = self._weights["embeddings.position_embedding.weight"][
            self._tensor(np.concatenate(positions))
        ]
        tokens += self._linear(pixels, "embeddings.patch_embedding")
        for index in range(self._layers):
            layer = f"encoder.layers.{index}"
            tokens += self._attend(self._norm(tokens, f"{layer}.layer_norm1"), f"{layer}.self_attn", windows)
            tokens += self._mlp(self._norm(tokens, f"{layer}.layer_norm2"), f"{layer}.mlp")
        pooled = self._tensor(pooling) @ windows.padded(self._norm(tokens, "post_layernorm"))
        return np.split(self._head(_Runs(boxes, self._device).joined(pooled)), boxes.cumsum()[:-1])

    def _attend(self, tokens: Tensor, module: str, windows: "_Runs") -> Tensor:
        joined = windows.padded(self._linear(tokens, f"{module}.qkv"))
        query, key, value = torch.unflatten(joined, -1, (3, self._heads, -1)).permute(2, 0, 3, 1, 4)
        attended = functional.scaled_dot_product_attention(query, key, value, windows.real[:, None, None])
        return self._linear(windows.joined(attended.transpose(1, 2).flatten(2)), f"{module}.out_proj")

    def _mlp(self, tokens: Tensor, module: str) -> Tensor:
        hidden = functional.gelu(self._linear(tokens, f"{module}.fc1"), approximate="tanh")
        return self._linear(hidden, f"{module}.fc2")

    def _head(self, pooled: Tensor) -> Floats:
        # Attention over a single token is just its value.
        attended = self._linear(self._linear(pooled, "head.value"), "head.attention.out_proj").float()
        embeddings = (attended + self._mlp(self._norm(attended, "head.layernorm"), "head.mlp")).cpu().numpy()
        if not np.isfinite(embeddings).all():
            raise OverflowedError(f"The encoder overflowed on {self._device}. Use --device cpu.")
        return embeddings

    def _linear(self, tokens: Tensor, module: str) -> Tensor:
        weight, bias = self._parameters(module)
        return functional.linear(tokens.to(weight.dtype), weight, bias)

    def _norm(self, tokens: Tensor, module: str) -> Tensor:
        return functional.layer_norm(tokens, tokens.shape[-1:], *self._parameters(module), eps=self._epsilon)

    def _parameters(self, module: str) -> tuple[Tensor, Tensor]:
        return self._weights[f"{module}.weight"], self._weights[f"{module}.bias"]

    def _tensor(self, array: NDArray[Any]) -> Tensor:
        return torch.from_numpy(array).to(self._device)


class _Runs:
    """Between runs of rows that lie end to end, [rows, width], and the same as [runs, longest, width]."""

    def __init__(self, lengths: NDArray[Any], device: str) -> None:
        real = np.arange(lengths.max()) < lengths[:, None]
        # Padding repeats its own run's last row, so nothing of another run is ever read.
        rows = real.cumsum().reshape(real.shape) - 1
        self.real, self._rows, self._cells = (
            torch.from_numpy(array).to(device) for array in (real, rows, np.flatnonzero(real))
        )

    def padded(self, joined: Tensor) -> Tensor:
        return joined[self._rows]

    def joined(self, padded: Tensor) -> Tensor:
        return padded.flatten(0, 1)[self._cells]
