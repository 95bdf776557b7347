"""The tuned path against the published model, on real photos."""

from pathlib import Path

import numpy as np
import pytest
import skimage.data
from devices import CUDA
from PIL import Image
from sample_photos import BOXES

from adam_label.arrays import unit
from adam_label.method.windows import Look, Optics, clip_to_image, plan_windows
from adam_label.models.encoder import View
from adam_label.models.hub import DEFAULT_ENCODER
from adam_label.models.pooling_encoder import ANCHORS, PoolingEncoder, open_encoder
from adam_label.models.prepare import first_that_agrees, graphs, pool_in_float32
from adam_label.models.processor import REDUCED_RANGE
from adam_label.models.siglip_batches import BatchedTower, export
from adam_label.models.siglip_tower import Layout, TowerSession
from adam_label.models.torch_encoder import TorchEncoder
from adam_label.stages.captions import SHIPPED_EMBEDDINGS

PATCH, GRID = 16, 14


def views_at(grid):
    """A square of `grid` patches a side round the first box of each photo."""
    views = []
    for name, boxes in BOXES.items():
        with Image.open(Path(skimage.data.data_dir, name)) as photo:
            corners = clip_to_image(np.array(boxes[:1], float), photo.size)
            look, optics = Look(margin=1.3, least_aspect=1), Optics(PATCH, grid)
            [window] = plan_windows(corners, np.array([0]), photo.size, look, optics)
            pixels = photo.convert("RGB").resize((grid * PATCH,) * 2, box=window.corners)
        views.append(View(np.asarray(pixels), window.pooling()))
    return views


def cosines(embeddings, expected):
    return (unit(np.vstack(list(embeddings))) * expected).sum(axis=1)


@pytest.fixture(scope="module")
def encoder():
    return PoolingEncoder()


@pytest.fixture(scope="module")
def reference():
    return TorchEncoder(DEFAULT_ENCODER)


@pytest.fixture(scope="module")
def in_float32(reference):
    return unit(np.vstack([pool_in_float32(reference, view) for view in views_at(GRID)]))


@pytest.fixture(scope="module")
def reduced_range(reference):
    """What a processor without VNNI gets: the graph, its precision and its cosine."""
    return first_that_agrees(reference, graphs(reference, REDUCED_RANGE), TowerSession)


def test_the_prepared_graph_is_quantised_and_agrees_with_float32(encoder, in_float32):
    assert encoder.prepared.precision in ("int8", "int7")
    assert encoder.prepared.precision in encoder.identity
    assert cosines(encoder.embed_views(views_at(GRID)), in_float32).min() > 0.98


def test_the_reduced_range_graph_agrees_with_float32(reduced_range, in_float32):
    graph, precision, _ = reduced_range

    assert precision == "int7"
    assert (
        cosines(map(TowerSession(graph, Layout(PATCH, GRID)).embed, views_at(GRID)), in_float32).min() > 0.98
    )


@pytest.mark.parametrize("device", ["cpu", CUDA])
def test_the_published_weights_survive_float16(reference, in_float32, device):
    tower = BatchedTower(export(reference, "float16"), Layout(PATCH, GRID), device)

    assert cosines(tower.embed_views(views_at(GRID)[:2]), in_float32[:2]).min() > 0.9999


def test_a_small_window_needs_its_anchors_to_agree_with_a_full_sized_one(encoder, reduced_range, in_float32):
    bare = TowerSession(reduced_range[0], Layout(PATCH, GRID))
    anchored = TowerSession(reduced_range[0], Layout(PATCH, GRID, ANCHORS[DEFAULT_ENCODER]))

    without = cosines(map(bare.embed, views_at(7)), in_float32).mean()
    with_anchors = cosines(map(anchored.embed, views_at(7)), in_float32).mean()

    assert 1 - with_anchors < (1 - without) / 2
    assert cosines(encoder.embed_views(views_at(7)), in_float32).mean() == pytest.approx(
        with_anchors, abs=0.02
    )


def test_a_views_embedding_does_not_depend_on_the_views_around_it(encoder):
    views = views_at(7)
    glare = View(np.full_like(views[0].pixels, 255), views[0].pooling)

    together = list(encoder.embed_views([glare, *reversed(views), views_at(9)[0]]))[-2:0:-1]

    np.testing.assert_array_equal(together, [next(encoder.embed_views([view])) for view in views])


def test_the_shipped_caption_embeddings_are_the_text_towers(encoder, reference):
    with np.load(SHIPPED_EMBEDDINGS) as shipped:
        rows = np.linspace(0, len(shipped["captions"]) - 1, 12).astype(int)
        model, captions, vectors = str(shipped["model"]), shipped["captions"][rows], shipped["vectors"][rows]

    assert model == encoder.model
    assert cosines(reference.embed_texts(captions.tolist()), unit(vectors.astype(np.float32))).min() > 0.999


def test_a_recipe_that_does_not_pool_gets_the_model_as_published():
    assert isinstance(open_encoder(DEFAULT_ENCODER, pool_over_boxes=True), PoolingEncoder)
    assert isinstance(open_encoder(DEFAULT_ENCODER, pool_over_boxes=False), TorchEncoder)
