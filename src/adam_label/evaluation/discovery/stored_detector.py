"""One call of the detector serves both searches and the baseline, and every rerun."""

import hashlib
from dataclasses import dataclass

import numpy as np
from PIL import Image

from adam_label.models.detector import Detections, Detector, checked_answer
from adam_label.repository.store import Repository, key_of
from adam_label.stages.workbench import release


@dataclass(frozen=True)
class StoredDetector:
    detector: Detector
    repository: Repository

    @property
    def identity(self) -> str:
        return self.detector.identity

    def detect(self, picture: Image.Image) -> Detections:
        key = key_of("detections", self.identity, picture.size, hashlib.sha256(picture.tobytes()).digest())
        if (columns := self.repository.regions(key)) is None:
            answer = checked_answer(self.detector, picture)
            columns = [list(answer.boxes.flat), list(answer.scores), list(answer.names)]
            self.repository.add_regions(key, columns)
        boxes, scores, names = columns
        return Detections(
            np.array(boxes, float).reshape(-1, 4), np.array(scores, float), list(map(str, names))
        )

    def release(self) -> None:
        release(self.detector)
