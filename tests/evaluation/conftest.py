from dataclasses import dataclass, field

import numpy as np
import pytest
from fakes import COLOURS, ColourEncoder, Labelled, ScriptedChat, read_scenes

import adam_label as adam

THINGS = ("apple", "lemon", "cucumber", "blueberry", "dog")


@dataclass
class ColourAnswerer:
    """Says yes to the class whose colour the picture has, and to those in `always`."""

    always: tuple[str, ...] = ()
    pictures: list = field(default_factory=list)

    @property
    def identity(self):
        return f"colours {self.always}"

    def answer(self, picture, questions):
        self.pictures.append(picture)
        colour = np.asarray(picture).mean(axis=(0, 1))
        seen = min(COLOURS, key=lambda name: np.abs(colour - COLOURS[name]).sum())
        agreed = [f"Is this a {name}?" for name in (seen, *self.always)]
        return ["yes" if question in agreed else "no" for question in questions]


@pytest.fixture(autouse=True)
def _scratch_cache(scratch_cache):
    pass


@pytest.fixture
def answerer():
    return ColourAnswerer()


@pytest.fixture
def orchard(tmp_path):
    """30 boxes on 12 images, of one to four boxes each. Every label is true."""
    things = [[THINGS[(image + box) % 5] for box in range(1 + image % 4)] for image in range(12)]
    return read_scenes(tmp_path / "orchard", [[Labelled(name, name) for name in row] for row in things])


@pytest.fixture
def evaluate(tmp_path, answerer):
    """On the stand-in models, into `out`."""

    def run(dataset, out="out", **options):
        models = {"encoder": ColourEncoder(), "llm": ScriptedChat(), "answerer": answerer}
        return adam.evaluate(dataset, tmp_path / out, **models | options)

    return run
