"""A search with every box removed, one with a share removed, and the detector alone beside each."""

from dataclasses import replace

import numpy as np

from adam_label import images
from adam_label.arrays import Bools, Floats
from adam_label.evaluation.discovery.figures import Finding, detector_alone, in_full
from adam_label.evaluation.discovery.stored_detector import StoredDetector
from adam_label.evaluation.discovery.truth import Boxes, Truth
from adam_label.evaluation.figures import Record
from adam_label.evaluation.runner import Runner, check_unchanged
from adam_label.evaluation.sample import Sample
from adam_label.method.recipes import Recipe
from adam_label.method.windows import clip_to_image
from adam_label.models.detector import Detector
from adam_label.pipeline import find_and_name
from adam_label.stages.scouts import Scouts

TITLES = {"bare": "All boxes removed", "missed": "A share removed"}
UNLABELLED_ARE_WRONG = (
    "A found object that your dataset doesn't label counts as wrong, so precision and AP may be too low."
)


def study_discovery(runner: Runner, recipe: Recipe, sample: Sample, missed: Bools) -> Record:
    scouts = runner.labeler(recipe).scouts
    scouts = replace(scouts, detector=StoredDetector(scouts.detector, runner.repository))
    truths = {"bare": Truth(sample, np.ones(len(sample), bool)), "missed": Truth(sample, missed)}
    figures = {
        setting: in_full(_find(runner, recipe, scouts, truth, TITLES[setting]))
        for setting, truth in truths.items()
    }
    detected, scores = _detect(runner, scouts.detector, sample)
    scouts.release()
    return {
        setting: figures[setting] | {"detector_alone": detector_alone(truth, detected, scores)}
        for setting, truth in truths.items()
    }


def _find(runner: Runner, recipe: Recipe, scouts: Scouts, truth: Truth, title: str) -> Finding:
    runner.repository.set_boxes_aside()
    dataset, outcome = find_and_name(truth.posed(), None, runner.bench(recipe, title), scouts)
    check_unchanged(outcome)
    rows = list(outcome.box_scores)
    image_of = truth.sample.images[dataset.image_of[rows]]
    pictures = (truth.sample.found.pictures[image] for image in image_of.tolist())
    corners = [
        clip_to_image(picture.frame.upright(box), picture.size)
        for picture, box in zip(pictures, dataset.boxes[rows], strict=True)
    ]
    return Finding(
        truth,
        runner.matcher,
        Boxes(image_of, np.reshape(corners, (-1, 4))),
        [outcome.guesses[row] for row in rows],
        np.array(list(outcome.box_scores.values())),
    )


def _detect(runner: Runner, detector: Detector, sample: Sample) -> tuple[Boxes, Floats]:
    """Whole images. A search has stored the answers, but for those that it shrank or cut into tiles."""
    pictures = [sample.found.pictures[image] for image in sample.images.tolist()]
    answers = [
        detector.detect(images.decode(each.ref)) for each in runner.each("The detector alone", pictures)
    ]
    corners = [
        answer.boxes.clip(0, np.tile(picture.size, 2))
        for answer, picture in zip(answers, pictures, strict=True)
    ]
    boxes = Boxes(np.repeat(sample.images, list(map(len, corners))), np.vstack(corners))
    return boxes, np.hstack([answer.scores for answer in answers])
