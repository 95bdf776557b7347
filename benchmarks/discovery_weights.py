"""Fit discovery's two logistic regressions: discovery_weights.py SUITE WORK regions|recurrence

Run made_sets.py on the same WORK first. Put the constants for `regions` in place, and raise the search's
VERSION, before fitting `recurrence`. Each set's AP is also given for a fit that leaves its images out.
"""

import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from unittest import mock

import numpy as np
from calibration import fit
from harness import Task, forget_boxes, set_in

import adam_label as adam
from adam_label import images, pipeline
from adam_label.arrays import Floats, group_rows, sigmoid
from adam_label.evaluation.discovery.pairing import WRONG, claim
from adam_label.method import recurrence
from adam_label.method.boxes import over_union
from adam_label.method.lesson import pooled
from adam_label.method.windows import clip_to_image
from adam_label.stages.scouts import Candidates

# Each set's weight. In voc, many real objects have no box, and the made sets are easy.
WEIGHTS = {"aquarium": 3, "voc": 1.5, "coco": 1.5, "tools": 0.5, "litter": 0.5, "cells": 0.4, "nothing": 0.5}
MOST_IMAGES = 150
RIGHT_FROM, RIGHT_BY = 0.4, 0.7  # Intersection over union: a closer box should win over one that just passes.


@dataclass(frozen=True)
class Seen:
    """One image's boxes."""

    truth: Floats
    table: Floats
    right: Floats
    choose: Callable[[Floats], tuple[Floats, Floats]]  # From their chances to the boxes kept, and theirs


def true_boxes(dataset: adam.Dataset, image: int) -> Floats:
    """In shares of the image."""
    size = dataset.images[image].size
    return clip_to_image(dataset.boxes[dataset.image_of == image], size) / np.tile(size, 2)


def matched(boxes: Floats, chances: Floats, truth: Floats) -> Floats:
    surest_first, right = np.argsort(-chances), np.zeros(len(boxes))
    right[surest_first] = claim(boxes[surest_first], truth) != WRONG
    return right


def observe_regions(task: Task, labeler: adam.Labeler) -> list[Seen]:
    truth, nothing, scouts = adam.read(task.truth), np.zeros((0, 4)), labeler.scouts
    pictures = [images.decode(ref) for ref in truth.images[:MOST_IMAGES]]
    glances = [scouts.glance(picture, nothing) for picture in pictures]
    lesson, seen = pooled([glance.example for glance in glances]), []
    for image, (picture, glance) in enumerate(zip(pictures, glances, strict=True)):
        found = scouts.candidates(picture, glance, lesson)

        def choose(chances: Floats, found: Candidates = found) -> tuple[Floats, Floats]:
            kept = found.chosen(chances)
            return kept.boxes, kept.chances

        overlap = over_union(found.boxes, wanted := true_boxes(truth, image)).max(axis=1, initial=0)
        seen.append(Seen(wanted, found.features, np.interp(overlap, (RIGHT_FROM, RIGHT_BY), (0, 1)), choose))
    return seen


def observe_recurrence(task: Task, labeler: adam.Labeler) -> list[Seen]:
    truth, posed = adam.read(task.truth), adam.read(task.annotations)
    forget_boxes(labeler.repository)
    with (
        mock.patch.object(recurrence, "chances", wraps=recurrence.chances) as weigh,
        mock.patch.object(pipeline, "box_scores", wraps=pipeline.box_scores) as sift,
    ):
        labeler.label(posed, discover=True)
    (table,), (run, pool, *_) = weigh.call_args.args, sift.call_args.args
    places, seen = group_rows(run.dataset.image_of[pool.unnamed]), []
    for image, ref in enumerate(truth.images):
        own, wanted = places.get(image, np.zeros(0, int)), true_boxes(truth, image)
        wanted = wanted[over_union(wanted, true_boxes(posed, image)).max(axis=1, initial=0) < 0.999]
        boxes = run.survey.corners[pool.unnamed[own]] / np.tile(ref.size, 2)
        right = matched(boxes, table[own, 1], wanted)
        seen.append(Seen(wanted, table[own], right, lambda chances, boxes=boxes: (boxes, chances)))
    return seen


def average_precision(seen: list[Seen], coefficients: Floats) -> float:
    kept = [image.choose(sigmoid(image.table @ coefficients)) for image in seen]
    right = np.hstack([matched(*chosen, image.truth) for chosen, image in zip(kept, seen, strict=True)])
    right = right[np.argsort(-np.hstack([chances for _, chances in kept]))]
    precision = np.maximum.accumulate((right.cumsum() / np.arange(1, len(right) + 1))[::-1])[::-1]
    return float(precision @ right / max(sum(len(image.truth) for image in seen), 1))


def main(suite: Path, work: Path, stage: str) -> None:
    observe = {"regions": observe_regions, "recurrence": observe_recurrence}[stage]
    runs = [(name, "bare") for name in WEIGHTS]
    if stage == "recurrence":
        runs += [("aquarium", "missed"), ("coco", "missed")]
    seen = {}
    for name, task in runs:
        labeler = adam.Labeler(work / f"{name}-{task}.json.adam")
        seen[name, task] = observe(Task.pose(suite, set_in(work, name), task, work), labeler)

    def fitted(left_out: str = "") -> Floats:
        used = [run for run in runs if run[0] != left_out]
        tables = [
            (np.vstack([image.table for image in seen[run]]), np.hstack([image.right for image in seen[run]]))
            for run in used
        ]
        return fit(tables, [WEIGHTS[name] for name, _ in used])

    for (name, task), observed in seen.items():
        both = (average_precision(observed, fitted(left_out)) for left_out in ("", name))
        print("{} {}: AP50 {:.3f}, left out {:.3f}".format(name, task, *both))
    print("COEFFICIENTS =", fitted().round(2).tolist())


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3])
