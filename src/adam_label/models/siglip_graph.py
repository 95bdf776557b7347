"""SigLIP's image tower as an ONNX graph that pools over boxes, in int8 or float32.

Inputs: `patches` [1, tokens, pixels] as bytes, `positions` [tokens], and `pooling` [boxes, tokens], whose
rows sum to 1. Output: [1, boxes, dimensions].
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from adam_label.arrays import TINY, Floats
from adam_label.models.graph import RUNTIME_DOMAIN, Graph

# GELU's lowest value is -0.17. Adding this to a row's maximum gives a positive bound on its magnitude.
GELU_DEPTH = 0.2


@dataclass(frozen=True)
class Tower:
    """A vision model's parameters, as transformers holds them."""

    weights: Mapping[str, Floats]
    config: Any
    pixel_statistics: tuple[Floats, Floats]
    peaks: Mapping[str, Floats]  # For each linear layer, its input channels' largest magnitudes


def build(tower: Tower, weight_range: int | None) -> bytes:
    """The serialised graph. Weights are rounded to within `weight_range`, or left in float32 for None."""
    return _Builder(tower, weight_range).build()


class _Builder:
    def __init__(self, tower: Tower, weight_range: int | None) -> None:
        self._tower = tower
        self._range = weight_range
        self._graph = Graph()
        self._op = self._graph.op

    def build(self) -> bytes:
        tokens = self._embed()
        for index in range(self._tower.config.num_hidden_layers):
            layer = f"encoder.layers.{index}"
            tokens = self._op("Add", tokens, self._attend(tokens, layer))
            tokens = self._op("Add", tokens, self._mlp(tokens, f"{layer}.layer_norm2", f"{layer}.mlp"))
        tokens = self._norm(tokens, "post_layernorm")
        pooled = self._op("MatMul", self._graph.input("pooling", np.float32), tokens)
        return self._graph.serialize(self._head(pooled), np.float32)

    def _embed(self) -> str:
        weight, bias = self._parameters("embeddings.patch_embedding")
        mean, deviation = self._tower.pixel_statistics
        weight = weight.transpose(0, 2, 3, 1) / deviation  # The graph takes raw pixels, channels last.
        bias = bias - (weight * mean).sum(axis=(1, 2, 3))
        pixels = self._graph.cast(self._graph.input("patches", np.uint8), np.float32)
        table = self._tower.weights["embeddings.position_embedding.weight"]
        places = self._op("Gather", table, self._graph.input("positions", np.int64))
        return self._op("Add", self._float_linear(pixels, weight.reshape(len(weight), -1), bias), places)

    def _attend(self, tokens: str, layer: str) -> str:
        query, key, value, out = (self._parameters(f"{layer}.self_attn.{n}_proj") for n in (*"qkv", "out"))
        out_scale = self._smoothing(f"{layer}.self_attn.out_proj", out[0])
        weight = np.vstack([query[0], key[0], value[0] / out_scale[:, None]])
        bias = np.hstack([query[1], key[1], value[1] / out_scale])
        scale = self._smoothing(f"{layer}.self_attn.q_proj", weight)
        joined = self._linear(self._norm(tokens, f"{layer}.layer_norm1", scale), weight * scale, bias)
        parts = self._graph.op_with_outputs(3, "Split", joined, axis=-1)
        heads = self._tower.config.num_attention_heads
        attended = self._op("MultiHeadAttention", *parts, num_heads=heads, domain=RUNTIME_DOMAIN)
        return self._linear(attended, out[0] * out_scale, out[1])

    def _mlp(self, tokens: str, norm: str, mlp: str) -> str:
        weight, bias = self._parameters(f"{mlp}.fc1")
        scale = self._smoothing(f"{mlp}.fc1", weight)
        hidden = self._linear(self._norm(tokens, norm, scale), weight * scale, bias)
        hidden = self._op("FastGelu", hidden, domain=RUNTIME_DOMAIN)
        # A few tokens reach a hundred times the others here, so each gets a scale of its own.
        bound = self._op("Add", self._op("ReduceMax", hidden, axes=[-1]), np.float32(GELU_DEPTH))
        weight, bias = self._parameters(f"{mlp}.fc2")
        product = self._linear(self._op("Div", hidden, bound), weight, np.zeros_like(bias))
        return self._op("Add", self._op("Mul", product, bound), bias)

    def _head(self, pooled: str) -> str:
        # Attention over a single token is just its value, so the two projections fold into one.
        width = self._tower.config.hidden_size
        value, value_bias = (
            self._tower.weights[f"head.attention.in_proj_{n}"][-width:] for n in ("weight", "bias")
        )
        out, out_bias = self._parameters("head.attention.out_proj")
        attended = self._float_linear(pooled, out @ value, out @ value_bias + out_bias)
        return self._op("Add", attended, self._mlp(attended, "head.layernorm", "head.mlp"))

    def _parameters(self, module: str) -> tuple[Floats, Floats]:
        return self._tower.weights[f"{module}.weight"], self._tower.weights[f"{module}.bias"]

    def _smoothing(self, linear: str, weight: Floats) -> Floats:
        """What to divide each input channel by, so that it and its weights are equally easy to round."""
        return np.asarray(np.sqrt((self._tower.peaks[linear] + 1e-3) / (np.abs(weight).max(axis=0) + 1e-6)))

    def _norm(self, tokens: str, module: str, divisor: Floats | float = 1.0) -> str:
        weight, bias = self._parameters(module)
        epsilon = self._tower.config.layer_norm_eps
        return self._op("LayerNormalization", tokens, weight / divisor, bias / divisor, epsilon=epsilon)

    def _float_linear(self, tokens: str, weight: Floats, bias: Floats) -> str:
        return self._op("Add", self._op("MatMul", tokens, weight.T), bias)

    def _linear(self, tokens: str, weight: Floats, bias: Floats) -> str:
        if self._range is None:
            return self._float_linear(tokens, weight, bias)
        step = np.abs(weight).max(axis=1) / self._range + TINY
        rounded = np.rint(weight.T / step).astype(np.int8)
        zeros = np.zeros(len(step), np.int8)
        return self._op("DynamicQuantizeMatMul", tokens, rounded, step, zeros, bias, domain=RUNTIME_DOMAIN)
