"""Turning a SigLIP checkpoint into the tuned graph, and checking that against float32. Imports torch."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
import torch

from adam_label.arrays import Floats, shares, unit
from adam_label.errors import AdamError
from adam_label.models import siglip_graph
from adam_label.models.encoder import View
from adam_label.models.probes import probe
from adam_label.models.siglip_tower import TowerSession
from adam_label.models.torch_encoder import TorchEncoder

CALIBRATION_SEEDS = range(8)
CHECK_SEEDS = range(8, 16)
# The default model scores 0.998 on these pictures, and about 0.985 on small windows of photographs.
LEAST_MEAN_COSINE = 0.99


def prepare(reference: TorchEncoder, weight_range: int) -> tuple[bytes, str, float]:
    """The fastest graph that agrees with the reference, its precision, and its mean cosine to it."""
    vision = reference.network.vision_model
    config = vision.config
    grid = config.image_size // config.patch_size
    weights = {name: tensor.numpy() for name, tensor in vision.state_dict().items()}
    peaks = _input_peaks(reference, _probe_views(CALIBRATION_SEEDS, config.patch_size, grid))
    tower = siglip_graph.Tower(weights, config, reference.pixel_statistics, peaks)

    views = _probe_views(CHECK_SEEDS, config.patch_size, grid)
    expected = unit(np.vstack([pool_in_float32(reference, view) for view in views]))
    for precision, rounding in ((f"int{weight_range.bit_length() + 1}", weight_range), ("float32", None)):
        graph = siglip_graph.build(tower, rounding)
        session = TowerSession(graph, config.patch_size, grid)
        cosine = float(
            (unit(np.vstack([session.embed(view) for view in views])) * expected).sum(axis=1).mean()
        )
        if cosine >= LEAST_MEAN_COSINE:
            return graph, precision, cosine
    raise AdamError(
        f"{reference.checkpoint.name}: its prepared graph differs from the model (cosine {cosine:.2f}). "
        "Use a recipe file with `pool_over_boxes = false`."
    )


@torch.no_grad()
def pool_in_float32(reference: TorchEncoder, view: View) -> Floats:
    """What the graph should give for a full-sized window, from transformers' own modules."""
    vision = reference.network.vision_model
    tokens = vision(reference.tensor(view.pixels)).last_hidden_state[0]
    pooled = torch.from_numpy(shares(view.pooling)).float() @ tokens
    return np.asarray(vision.head(pooled[:, None]))


def _probe_views(seeds: Sequence[int], patch: int, grid: int) -> list[View]:
    quarters = np.repeat(np.eye(4), -(-grid * grid // 4), axis=1)[:, : grid * grid]
    return [View(probe(seed, patch * grid), quarters) for seed in seeds]


def _input_peaks(reference: TorchEncoder, views: Sequence[View]) -> dict[str, Floats]:
    peaks: dict[str, Floats] = {}

    def record(name: str, _: Any, inputs: tuple[torch.Tensor]) -> None:
        peaks[name] = np.maximum(peaks.get(name, 0), inputs[0].abs().flatten(0, -2).amax(dim=0).numpy())

    hooks = [
        module.register_forward_pre_hook(partial(record, name))
        for name, module in reference.network.vision_model.named_modules()
        if isinstance(module, torch.nn.Linear)
    ]
    for view in views:
        pool_in_float32(reference, view)
    for hook in hooks:
        hook.remove()
    return peaks
