import numpy as np
import pytest
from fakes import Labelled, edit_box, labeler, read_scenes, write_scenes

import adam_label as adam
from adam_label.evaluation.sample import draw_sample
from adam_label.stages.workbench import silent

DOG, APPLE = Labelled("dog", "dog"), Labelled("apple", "apple")


def draw(dataset, most=0, seed=0):
    return draw_sample(dataset, most, seed, silent)


def test_a_sample_takes_whole_images_until_it_has_enough(orchard):
    sample = draw(orchard, 10)

    assert 10 <= len(sample) < 14 and sample.left_out["not_sampled"] == 30 - len(sample)
    assert np.isin(orchard.image_of, sample.image_of).sum() == len(sample)
    assert sample.rows.tolist() != draw(orchard, 10, seed=1).rows.tolist()


def test_only_peoples_labels_are_the_truth_where_there_are_any(tmp_path):
    sample = draw(read_scenes(tmp_path, [["lemon", DOG], [Labelled("apple", "apple", 0.9)], [APPLE]]))

    assert (sample.rows.tolist(), sample.truth, sample.by_detector) == ([1, 3], ["dog", "apple"], False)
    assert (sample.left_out["unnamed"], sample.left_out["by_detector"]) == (1, 1)
    assert sample.alone.tolist() == [False, True]


def test_adams_own_guesses_are_no_truth(tmp_path):
    labeler().label(read_scenes(tmp_path, [["apple", "dog"]])).write(tmp_path / "named.json")

    with pytest.raises(adam.UsageError, match="no box has a label"):
        draw(adam.read(tmp_path / "named.json"))


def test_two_spellings_are_one_class(tmp_path):
    assert draw(read_scenes(tmp_path, [[DOG, Labelled("dog", "Dog")]])).classes == ["dog"]


def test_boxes_that_cannot_be_seen_are_left_out(tmp_path):
    source = write_scenes(tmp_path, [[DOG], [DOG, APPLE], [APPLE], [APPLE]])
    edit_box(source, 1, bbox=[5, 5, 0, 0])
    (tmp_path / "images/0.png").unlink()
    (cut := tmp_path / "images/2.png").write_bytes(cut.read_bytes()[:200])  # Its header is whole.

    sample = draw(adam.read(source))

    assert sample.rows.tolist() == [2, 4] and len(sample.found.reasons()) == 2
    assert (sample.left_out["unreadable"], sample.left_out["without_area"]) == (2, 1)


def test_with_no_readable_image_the_cause_is_given(tmp_path):
    source = write_scenes(tmp_path, [[DOG]])
    (tmp_path / "images/0.png").write_text("not a picture")

    with pytest.raises(adam.AdamError, match=r"0\.png: not an image"):
        draw(adam.read(source))
