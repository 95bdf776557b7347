"""Turning a SigLIP checkpoint into a tuned tower, and checking that against float32. Imports torch."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np
import torch

from adam_label.arrays import Floats, shares, unit
from adam_label.errors import AdamError
from adam_label.models import siglip_graph
from adam_label.models.encoder import View
from adam_label.models.probes import probe
from adam_label.models.siglip_batches import OverflowedError
from adam_label.models.siglip_tower import ImageTower, Layout
from adam_label.models.torch_encoder import TorchEncoder

CALIBRATION_SEEDS = range(8)
CHECK_SEEDS = range(8, 16)
# The default model scores 0.998 on these pictures, and about 0.985 on small windows of photographs.
LEAST_MEAN_COSINE = 0.99


Candidate = tuple[bytes, str]  # A prepared file's content, and its precision


def graphs(reference: TorchEncoder, weight_range: int) -> Iterator[Candidate]:
    """ONNX graphs, the fastest first."""
    vision = reference.network.vision_model
    weights = {name: tensor.numpy() for name, tensor in vision.state_dict().items()}
    peaks = _input_peaks(reference, _probe_views(CALIBRATION_SEEDS, layout_of(reference)))
    tower = siglip_graph.Tower(weights, vision.config, reference.pixel_statistics, peaks)
    yield siglip_graph.build(tower, weight_range), f"int{weight_range.bit_length() + 1}"
    yield siglip_graph.build(tower, None), "float32"


def first_that_agrees(
    reference: TorchEncoder, candidates: Iterable[Candidate], load: Callable[[bytes, Layout], ImageTower]
) -> tuple[bytes, str, float]:
    """The first candidate that agrees with the reference, and its mean cosine to it."""
    layout = layout_of(reference)
    views = _probe_views(CHECK_SEEDS, layout)
    expected = unit(np.vstack([pool_in_float32(reference, view) for view in views]))
    cosine = 0.0
    for content, precision in candidates:
        with suppress(OverflowedError):
            embeddings = unit(np.vstack(list(load(content, layout).embed_views(views))))
            if (cosine := float((embeddings * expected).sum(axis=1).mean())) >= LEAST_MEAN_COSINE:
                return content, precision, cosine
    raise AdamError(
        f"{reference.checkpoint.name}: its prepared graph differs from the model (cosine {cosine:.2f}). "
        "Use a recipe file with `pool_over_boxes = false`."
    )


def layout_of(reference: TorchEncoder) -> Layout:
    config = reference.network.config.vision_config
    return Layout(config.patch_size, config.image_size // config.patch_size)


@torch.no_grad()
def pool_in_float32(reference: TorchEncoder, view: View) -> Floats:
    """What the graph should give for a full-sized window, from transformers' own modules."""
    vision = reference.network.vision_model
    tokens = vision(reference.tensor(view.pixels)).last_hidden_state[0]
    pooled = torch.from_numpy(shares(view.pooling)).to(tokens) @ tokens
    return np.asarray(vision.head(pooled[:, None]).cpu())


def _probe_views(seeds: Sequence[int], layout: Layout) -> list[View]:
    patch, grid = layout.patch, layout.grid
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
