"""Searching one picture with discovery's three models. Nothing here touches the repository."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from PIL import Image

from adam_label.arrays import TINY, Bools, Floats, unit
from adam_label.method import regions
from adam_label.method.boxes import area
from adam_label.method.groups import are_groups
from adam_label.method.heat import Heat
from adam_label.method.lesson import Example, Patches, example_of, heat_map
from adam_label.method.regions import LIKELY, SOLID, SURE, Regions
from adam_label.models.detector import Describer, Detections, Detector, Outliner, checked_answer
from adam_label.stages.workbench import release

LEAST_SCORE = 3e-4  # Doubtful as such a detection is, its box is often right.
WHOLE_PICTURE = 0.85  # A detection that covers more than this is as often the table as the thing on it.
DETECTOR_ALONE = 0.8  # A detection keeps this much of its score, however cold it is: it may be tiny.
LEAST_SIDE = 2  # In pixels


@dataclass(frozen=True)
class Glance:
    """All that is known of a picture before the lesson. Boxes are in shares of it."""

    detections: Detections
    patches: Patches
    given: Floats  # [boxes, 4] those that the dataset has

    @property
    def example(self) -> Example:
        return example_of(self.patches, self.detections.boxes, self.detections.scores, self.given)


@dataclass(frozen=True)
class Candidates:
    """A picture's detections, and then its outlines."""

    glance: Glance
    heat: Heat
    outlines: Floats  # [outlines, 6] the box and the traits that `regions.outlined` gives

    @cached_property
    def boxes(self) -> Floats:
        return np.vstack([self.glance.detections.boxes, self.outlines[:, :4]])

    @cached_property
    def features(self) -> Floats:
        detected, (outlines, traits) = self.glance.detections, np.hsplit(self.outlines, [4])
        return regions.features(
            detected.boxes, detected.scores, outlines, traits, self.heat, self.glance.patches
        )

    def chosen(self, chances: Floats | None = None) -> Regions:
        detected, given, boxes = self.glance.detections, self.glance.given, self.boxes
        chances = regions.chances(self.features) if chances is None else chances
        scores = np.pad(detected.scores, (0, len(self.outlines)))
        chances = np.maximum(chances, DETECTOR_ALONE * scores * (area(boxes) < WHOLE_PICTURE))
        suspects = (chances >= regions.LEAST_CHANCE) & ~_are_known(boxes, scores)
        chances = chances * ~are_groups(
            boxes, chances, suspects, self.heat.values, self.glance.patches.vectors
        )
        names = [*detected.names, *[""] * len(self.outlines)]
        everything = Regions(boxes, chances, scores, names, self.heat.solidity(boxes))
        return regions.without_repeats(everything, given, self.heat.solidity(given))


@dataclass(frozen=True)
class Scouts:
    detector: Detector
    describer: Describer
    outliner: Outliner

    @property
    def identities(self) -> dict[str, str]:
        return {role: model.identity for role, model in vars(self).items()}

    def release(self) -> None:
        for model in vars(self).values():
            release(model)

    def glance(self, picture: Image.Image, given: Floats) -> Glance:
        vectors, attention = self.describer.describe(picture)
        deviations = (attention - attention.mean()) / max(attention.std(), TINY)
        # Half precision, since those of the pictures that teach are all held at once.
        return Glance(self._detect(picture), Patches(unit(vectors).astype(np.float16), deviations), given)

    def search(self, picture: Image.Image, glance: Glance, lesson: Example) -> Regions:
        """The picture's likely objects that have no box yet."""
        return self.candidates(picture, glance, lesson).chosen()

    def candidates(self, picture: Image.Image, glance: Glance, lesson: Example) -> Candidates:
        """The detections, outlines at the heat's peaks, and then outlines of what those leave unexplained."""
        heat = Heat(heat_map(glance.patches, lesson, glance.example))

        def solid(boxes: Floats) -> Floats:
            boxes = np.vstack([boxes, glance.given])
            return np.asarray(boxes[heat.solidity(boxes) > SOLID])

        detected, scores = glance.detections.boxes, glance.detections.scores
        peaks = heat.peaks(explained=solid(detected[_are_known(detected, scores)]))
        first = Candidates(glance, heat, self._outline(picture, peaks))
        chosen = first.chosen()
        if not len(leftovers := heat.leftovers(solid(chosen.boxes[chosen.chances > LIKELY]), tried=peaks)):
            return first
        return Candidates(glance, heat, np.vstack([first.outlines, self._outline(picture, leftovers)]))

    def _outline(self, picture: Image.Image, points: Floats) -> Floats:
        if not len(points):
            return np.zeros((0, 6))
        drawn = self.outliner.outline(picture, points)
        return np.hstack(regions.outlined(drawn.masks, drawn.quality))

    def _detect(self, picture: Image.Image) -> Detections:
        answer, size = checked_answer(self.detector, picture), np.tile(picture.size, 2)
        boxes, scores, names = answer.boxes.clip(0, size), answer.scores, answer.names
        sides = boxes[:, 2:] - boxes[:, :2]
        rows = np.flatnonzero((scores > LEAST_SCORE) & (sides >= LEAST_SIDE).all(axis=1))
        rows = rows[regions.distinct(boxes[rows], scores[rows])]
        return Detections(boxes[rows] / size, scores[rows], [names[row] for row in rows.tolist()])


def _are_known(boxes: Floats, scores: Floats) -> Bools:
    return (scores > SURE) & (area(boxes) < WHOLE_PICTURE)
