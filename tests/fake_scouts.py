"""Stand-ins for discovery's three models. They look at the pixels of the pictures that `fakes` draws."""

from dataclasses import dataclass

import numpy as np
import scipy
from fakes import BACKGROUND, COLOURS, Interrupted
from PIL import Image

from adam_label.models.detector import Detections, Outlines
from adam_label.stages.scouts import Scouts

ALIKE = 60  # Colours this near in every channel are one. `draw` adds noise, and resizing blends.
PATCH = 8
LOGIT = 10.0


def _areas_of(pixels, colour):
    """Each pixel's number of the connected area with this colour, or 0."""
    return scipy.ndimage.label(np.abs(pixels - colour).max(axis=2) < ALIKE)[0]


@dataclass
class ColourDetector:
    """Gives a box to each area of a colour that it `knows`, and is blind to the others."""

    knows: tuple[str, ...] = ("apple", "lemon", "dog")
    score: float = 0.9
    stop_after: int | None = None  # Calls
    calls: int = 0

    @property
    def identity(self):
        return f"colour detector {self.knows} {self.score}"

    def detect(self, picture):
        if self.calls == self.stop_after:
            raise Interrupted
        self.calls += 1
        pixels, boxes, names = np.asarray(picture, float), [], []
        for name in self.knows:
            for down, across in scipy.ndimage.find_objects(_areas_of(pixels, COLOURS[name])):
                boxes.append([across.start, down.start, across.stop, down.stop])
                names.append(name)
        return Detections(np.array(boxes, float).reshape(-1, 4), np.full(len(boxes), self.score), names)


@dataclass
class ColourDescriber:
    """A patch's vector is its colour, and it stands out by its distance from the background."""

    identity: str = "colour describer"
    calls: int = 0

    def describe(self, picture):
        self.calls += 1
        grid = [max(side // PATCH, 1) for side in picture.size]
        colours = (np.asarray(picture.resize(grid, Image.Resampling.BOX), float) - BACKGROUND) / 250
        attention = np.abs(colours).max(axis=2)
        # Objects share a direction, as in a real describer, so that some colours can teach the others.
        return np.dstack([colours / 4, attention, 1 - attention]), attention


@dataclass
class FloodOutliner:
    """Floods the colour at each point."""

    identity: str = "flood outliner"
    calls: int = 0

    def outline(self, picture, points):
        self.calls += 1
        pixels, masks = np.asarray(picture, float), []
        for x, y in (points * picture.size).astype(int):
            areas = _areas_of(pixels, pixels[y, x])
            masks.append(np.where(areas == areas[y, x], LOGIT, -LOGIT))
        return Outlines(np.array(masks), np.ones(len(masks)))


def use_fake_scouts(monkeypatch, detector=None) -> Scouts:
    """Every `Labeler` made from now on gets these very models, unless it is given a detector object."""
    scouts = Scouts(detector or ColourDetector(), ColourDescriber(), FloodOutliner())
    for name, model in zip(
        ("HubDetector", "DinoDescriber", "SamOutliner"), vars(scouts).values(), strict=True
    ):
        monkeypatch.setattr(f"adam_label.labeler.{name}", lambda *_, model=model, **__: model)
    return scouts
