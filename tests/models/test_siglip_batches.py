"""The GPU's back end, on the CPU too, with a small SigLIP of seeded random weights."""

import json

import numpy as np
import pytest
import torch
from devices import CUDA
from transformers import SiglipConfig, SiglipModel

from adam_label import AdamError, View
from adam_label.models import siglip_batches
from adam_label.models.pooling_encoder import BatchedEncoder, PoolingEncoder
from adam_label.models.prepare import graphs, pool_in_float32
from adam_label.models.siglip_batches import BatchedTower, export
from adam_label.models.siglip_tower import Layout, TowerSession
from adam_label.models.torch_encoder import TorchEncoder

pytestmark = [pytest.mark.usefixtures("scratch_cache"), pytest.mark.parametrize("device", ["cpu", CUDA])]

PATCH, GRID = 4, 8
LAYOUT = Layout(PATCH, GRID, anchors=(7, 27, 58))
SHAPES = [(3, 3, 1), (8, 8, 4), (4, 7, 2), (8, 3, 7), (5, 5, 1)]  # Rows, columns and boxes
PRECISIONS = [("float32", 1e-4), ("float16", 1e-2)]  # With the relative error that each may have


def save_siglip(folder, gain=1):
    """`gain` scales what the first layer adds to each token."""
    tower = {"hidden_size": 32, "intermediate_size": 48, "num_hidden_layers": 2, "num_attention_heads": 2}
    vision = tower | {"image_size": PATCH * GRID, "patch_size": PATCH}
    torch.manual_seed(0)
    model = SiglipModel(SiglipConfig(text_config=tower, vision_config=vision)).requires_grad_(False)
    for weight in model.parameters():  # Or biases would be zero, and norms all alike.
        weight += 0.1 * torch.randn_like(weight)
    model.vision_model.encoder.layers[0].mlp.fc2.weight *= gain
    model.save_pretrained(folder)
    statistics = {"image_mean": [0.2, 0.4, 0.6], "image_std": [0.3, 0.2, 0.1]}
    (folder / "preprocessor_config.json").write_text(json.dumps(statistics))
    return str(folder)


def views_of(shapes):
    rng = np.random.default_rng(0)
    return [
        View(
            rng.integers(0, 256, (rows * PATCH, columns * PATCH, 3), np.uint8),
            rng.random((boxes, rows * columns)) ** 8,
        )
        for rows, columns, boxes in shapes
    ]


def worst_error(embeddings, expected):
    pairs = list(zip(embeddings, expected, strict=True))
    assert all(one.shape == other.shape for one, other in pairs)
    return np.max([np.linalg.norm(one - other) / np.linalg.norm(other) for one, other in pairs])


@pytest.fixture(scope="module")
def reference(tmp_path_factory):
    return TorchEncoder(save_siglip(tmp_path_factory.mktemp("siglip")))


@pytest.mark.parametrize(("precision", "error"), PRECISIONS)
def test_full_sized_windows_agree_with_transformers(reference, device, precision, error):
    views = views_of([(GRID, GRID, 3), (GRID, GRID, 1)])
    tower = BatchedTower(export(reference, precision), Layout(PATCH, GRID), device)

    assert worst_error(tower.embed_views(views), [pool_in_float32(reference, view) for view in views]) < error


@pytest.mark.parametrize(("precision", "error"), PRECISIONS)
def test_windows_of_mixed_sizes_agree_with_the_graph(reference, device, precision, error):
    *_, (graph, _) = graphs(reference, 127)
    views, tower = views_of(SHAPES), BatchedTower(export(reference, precision), LAYOUT, device)

    assert worst_error(tower.embed_views(views), TowerSession(graph, LAYOUT).embed_views(views)) < error


@pytest.mark.parametrize("windows_at_once", [2, 100])
def test_an_embedding_does_not_depend_on_its_batch(reference, device, monkeypatch, windows_at_once):
    monkeypatch.setattr(siglip_batches, "TOKENS_AT_ONCE", windows_at_once * GRID**2)
    views, tower = views_of(SHAPES), BatchedTower(export(reference, "float32"), LAYOUT, device)

    assert worst_error(tower.embed_views(views), [next(tower.embed_views([view])) for view in views]) < 1e-5


def test_stored_embeddings_are_kept_apart_from_the_cpu_paths(reference, device):
    name = reference.checkpoint.name
    batched, plain = BatchedEncoder(name, device), PoolingEncoder(name)

    assert batched.identity.endswith("|torch float16")
    assert batched.identity != plain.identity
    assert (batched.model, batched.optics) == (plain.model, plain.optics)


def test_a_model_that_overflows_float16_runs_in_float32(tmp_path, device):
    name, views = save_siglip(tmp_path, gain=1e5), views_of([(GRID, GRID, 2)])
    reference, encoder = TorchEncoder(name), BatchedEncoder(name, device)

    with pytest.raises(AdamError, match="overflowed"):
        list(BatchedTower(export(reference, "float16"), LAYOUT, device).embed_views(views))
    assert encoder.identity.endswith("|torch float32")
    assert worst_error(encoder.embed_views(views), [pool_in_float32(reference, views[0])]) < 1e-4
