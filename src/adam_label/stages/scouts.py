"""Searching one picture with discovery's three models. Nothing here touches the repository."""

from dataclasses import dataclass

import numpy as np
from PIL import Image

from adam_label.arrays import TINY, Floats, unit
from adam_label.errors import AdamError
from adam_label.method import regions
from adam_label.method.heat import Heat
from adam_label.method.lesson import Example, Patches, example_of, heat_map
from adam_label.method.regions import SOLID, SURE, Regions
from adam_label.models.detector import Describer, Detections, Detector, Outliner
from adam_label.stages.workbench import release

LEAST_SCORE = 3e-4  # Doubtful as such a detection is, its box is often right.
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
        found, _, given_solidity = self.candidates(picture, glance, lesson)
        return regions.without_repeats(found, glance.given, given_solidity)

    def candidates(
        self, picture: Image.Image, glance: Glance, lesson: Example
    ) -> tuple[Regions, Floats, Floats]:
        """Every detection and outline, its features, and the given boxes' solidity."""
        heat = Heat(heat_map(glance.patches, lesson, glance.example))
        detected, scores = glance.detections.boxes, glance.detections.scores
        known = np.vstack([detected[scores > SURE], glance.given])
        outlines: Floats = np.zeros((0, 4))
        traits: Floats = np.zeros((0, 2))
        if len(points := heat.peaks(explained=known[heat.solidity(known) > SOLID])):
            drawn = self.outliner.outline(picture, points)
            outlines, traits = regions.outlined(drawn.masks, drawn.quality)
        table = regions.features(detected, scores, outlines, traits, heat, glance.patches)
        boxes = np.vstack([detected, outlines])
        names = [*glance.detections.names, *[""] * len(outlines)]
        found = Regions(
            boxes, regions.chances(table), np.pad(scores, (0, len(outlines))), names, heat.solidity(boxes)
        )
        return found, table, heat.solidity(glance.given)

    def _detect(self, picture: Image.Image) -> Detections:
        answer = self.detector.detect(picture)
        boxes, scores = np.asarray(answer.boxes, float).reshape(-1, 4), np.asarray(answer.scores, float)
        if not (len(boxes) == len(scores) == len(answer.names) and ((scores >= 0) & (scores <= 1)).all()):
            raise AdamError(
                f"{self.detector.identity}: a detector must give each box one name, and a score from 0 to 1."
            )
        boxes = boxes.clip(0, size := np.tile(picture.size, 2))
        rows = np.flatnonzero(
            (scores > LEAST_SCORE) & (boxes[:, 2:] - boxes[:, :2] >= LEAST_SIDE).all(axis=1)
        )
        rows = rows[regions.distinct(boxes[rows], scores[rows])]
        return Detections(boxes[rows] / size, scores[rows], [str(answer.names[row]) for row in rows.tolist()])
