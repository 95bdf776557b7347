import weakref

import numpy as np
import pytest
from fakes import APPLE_OR_LEMON, ColourEncoder, Interrupted, Labelled, labeler, read_scenes

import adam_label as adam
from adam_label.repository.store import Repository
from adam_label.stages import see

pytestmark = pytest.mark.usefixtures("scratch_cache")


def test_the_views_in_memory_do_not_grow_with_the_images(tmp_path, monkeypatch):
    made, alive = [], []

    def watched_view(pixels, pooling):
        made.append(weakref.ref(pixels))
        alive.append(sum(reference() is not None for reference in list(made)))
        return adam.View(pixels, pooling)

    monkeypatch.setattr(see, "View", watched_view)

    result = labeler().label(read_scenes(tmp_path, [["apple"]] * 250))

    assert len(made) >= result.encoded >= 250
    assert max(alive) < 100


def test_images_are_stored_in_groups_yet_an_interruption_loses_few(tmp_path, monkeypatch):
    dataset, recipe = read_scenes(tmp_path, [["apple"]] * 200), adam.Recipe(doubtful_share=0)
    commits, add = [], Repository.add_vectors
    monkeypatch.setattr(Repository, "add_vectors", lambda *arguments: commits.append(add(*arguments)))
    with pytest.raises(Interrupted):
        labeler(tmp_path / "r.adam", recipe=recipe, encoder=ColourEncoder(stop_after=180)).label(dataset)
    resumed = labeler(tmp_path / "r.adam", recipe=recipe)

    assert len(commits) < 100
    assert 20 <= resumed.label(dataset).encoded < 50
    assert resumed.label(dataset).encoded == 0


def test_only_boxes_in_doubt_get_a_second_look(tmp_path):
    dataset = read_scenes(tmp_path, [["dog"], [APPLE_OR_LEMON], ["cucumber"]])

    assert labeler(recipe=adam.Recipe(doubtful_share=0)).label(dataset).encoded == 3
    assert labeler().label(dataset).encoded == 4


def test_boxes_side_by_side_share_a_window_and_keep_their_own_names(tmp_path):
    result = labeler().label(read_scenes(tmp_path, [["apple", "blueberry", "cucumber"]]))

    assert result.encoded == 1
    assert result.labels == ["apple", "blueberry", "cucumber"]


def test_labelling_a_box_encodes_nothing_again(tmp_path):
    namer = labeler(recipe=adam.Recipe(doubtful_share=0))
    namer.label(read_scenes(tmp_path, [["apple", "dog", "lemon"]]))

    assert namer.label(read_scenes(tmp_path, [["apple", Labelled("dog", "dog"), "lemon"]])).encoded == 0


def test_an_images_embeddings_do_not_depend_on_the_other_images(tmp_path):
    scenes = [[APPLE_OR_LEMON, "dog"], ["cucumber"], ["blueberry", "dog"]]
    recipe = adam.Recipe(doubtful_share=0)

    among = labeler(recipe=recipe).label(read_scenes(tmp_path, scenes))
    alone = labeler(recipe=recipe).label(read_scenes(tmp_path, scenes[:1]))

    np.testing.assert_array_equal(among.embeddings[:2], alone.embeddings)


def test_an_encoder_that_cannot_pool_gets_one_window_for_each_box(tmp_path):
    dataset = read_scenes(tmp_path, [["apple", "blueberry", "cucumber"]])

    result = labeler(encoder=ColourEncoder(optics=adam.Optics(patch=8, grid=1))).label(dataset)

    assert result.encoded == 3
    assert result.labels == ["apple", "blueberry", "cucumber"]
