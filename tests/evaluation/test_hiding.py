import numpy as np
import pytest

from adam_label.evaluation import hiding


@pytest.mark.parametrize(("count", "share", "hidden"), [(200, 0.3, 60), (1, 0.5, 1), (10, 0.01, 1)])
def test_the_share_is_exact_and_never_nothing(count, share, hidden):
    assert hiding.hide_share(count, share, seed=0).sum() == hidden


def test_the_seed_decides_which_are_hidden():
    first, again, other = (hiding.hide_share(100, 0.5, seed).tolist() for seed in (1, 1, 2))

    assert first == again != other


@pytest.mark.parametrize("classes", [1, 3, 20])
def test_each_class_is_hidden_whole_in_exactly_one_run(classes):
    truth = np.random.default_rng(classes).integers(0, classes, 200).astype(str)

    masks = hiding.hide_classes(truth.tolist(), seed=0)

    assert len(masks) == min(classes, hiding.CLASS_FOLDS)
    assert (np.sum(masks, axis=0) == 1).all()
    assert all(set(truth[mask]).isdisjoint(truth[~mask]) for mask in masks)


@pytest.mark.parametrize("seed", range(5))
def test_each_run_hides_one_new_box_of_every_image_that_has_one_left(seed):
    image_of = np.random.default_rng(seed).integers(0, 30, 80)

    masks = hiding.hide_one(image_of, seed)

    assert len(masks) == hiding.TURNS and np.sum(masks, axis=0).max() == 1
    for turn, mask in enumerate(masks):
        assert sorted(image_of[mask]) == np.flatnonzero(np.bincount(image_of) > turn).tolist()
