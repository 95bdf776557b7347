"""Stand-in models, and datasets for them: every object is a square of its own colour."""

import json
import zlib
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from PIL import Image

import adam_label as adam
from adam_label.arrays import unit
from adam_label.method.lexicon import CAPTION

COLOURS = {
    "apple": (250, 0, 0),
    "lemon": (250, 250, 0),
    "cucumber": (0, 250, 0),
    "blueberry": (0, 0, 250),
    "dog": (0, 250, 250),
    "zorblet": (250, 0, 250),  # The encoder knows it, and the lexicon does not.
}
BACKGROUND = (0, 0, 0)
APPLE_OR_LEMON = (250, 250, 250)  # The encoder finds it as like the one as the other.
DIMENSIONS = 32
CELL, SIDE = 64, 48  # Each square lies in the middle of a cell, and an image is one row of cells.


class Interrupted(BaseException):
    """Like Ctrl-C, which pytest would take for its own."""


@dataclass
class ColourEncoder:
    """Embeds a patch by how near its mean colour is to each of `COLOURS`. It counts what it is given."""

    identity: str = "colours"
    optics: adam.Optics = field(default_factory=lambda: adam.Optics(patch=4, grid=14, flexible=True))
    logit_scale: float = 30.0
    model: str = "colours"
    stop_after: int | None = None  # Views
    views: int = 0
    texts: int = 0

    def embed_views(self, views):
        palette, patch = np.array([*COLOURS.values(), BACKGROUND, APPLE_OR_LEMON]), self.optics.patch
        meanings = np.eye(len(palette), DIMENSIONS)
        meanings[-1] = meanings[0] + meanings[1]
        for view in views:
            if self.views == self.stop_after:
                raise Interrupted
            self.views += 1
            height, width, _ = view.pixels.shape
            means = view.pixels.reshape(height // patch, patch, width // patch, patch, 3).mean(axis=(1, 3))
            nearness = np.exp(-np.square((means.reshape(-1, 1, 3) - palette) / 120).sum(axis=2))
            yield (view.pooling @ nearness @ meanings).astype(np.float32)

    def embed_texts(self, texts):
        self.texts += len(texts)
        known = [CAPTION.format(name) for name in COLOURS]
        vectors = np.zeros((len(texts), DIMENSIONS), np.float32)
        for vector, text in zip(vectors, texts, strict=True):
            if text in known:
                vector[known.index(text)] = 1
            else:  # Far from every picture, but not equally far
                vector[:] = np.random.default_rng(zlib.crc32(text.encode())).normal(size=DIMENSIONS)
                vector[: len(known) + 1] *= 0.05
        return vectors


@dataclass
class PaintedEncoder(ColourEncoder):
    """Knows every phrase. `paint` hands out a colour that looks like any mix of them."""

    identity: str = "paints"
    model: str = "paints"
    paints: dict[tuple[int, int, int], np.ndarray] = field(default_factory=dict)
    grids: set[tuple[int, int]] = field(default_factory=set)  # Each view's rows and columns of patches

    def paint(self, *phrases, lead=0.0):
        """The first phrase fits it better than the others, by `lead` logits."""
        vectors = self.embed_texts([CAPTION.format(phrase) for phrase in phrases]).astype(float)
        cosines = np.full(len(phrases), len(phrases) ** -0.5)
        cosines[0] += lead / self.logit_scale
        # All have full blue, so that a blend with the background is no other paint.
        colour = (*(12 * step for step in divmod(len(self.paints), 20)), 240)
        self.paints[colour] = np.linalg.pinv(vectors) @ cosines
        return colour

    def embed_views(self, views):
        colours, meanings = np.array(list(self.paints)), np.array(list(self.paints.values()))
        [nothing], patch = self.embed_texts(["nothing"]), self.optics.patch
        for view in views:
            rows, columns = (side // patch for side in view.pixels.shape[:2])
            self.grids.add((rows, columns))
            means = view.pixels.reshape(rows, patch, columns, patch, 3).mean(axis=(1, 3)).reshape(-1, 1, 3)
            painted = (np.abs(means - 2.5 - colours) < 3).all(axis=2)  # `draw` adds noise.
            yield (view.pooling @ painted @ meanings + 1e-3 * nothing).astype(np.float32)

    def embed_texts(self, texts):
        return unit([np.random.default_rng(zlib.crc32(text.encode())).normal(size=256) for text in texts])


@dataclass
class ScriptedChat:
    """Gives one answer to every question, and keeps the questions."""

    answer: tuple[str, ...] = ("apple", "lemon", "cucumber", "blueberry", "dog")
    stop_after: int | None = None  # Questions
    questions: list[str] = field(default_factory=list)

    @property
    def identity(self):
        return f"scripted {self.answer}"

    def list_names(self, questions, count):
        if self.stop_after is not None and len(self.questions) >= self.stop_after:
            raise Interrupted
        self.questions += questions
        return [list(self.answer[:count]) for _ in questions]


@dataclass
class Labelled:
    """A square that comes with a class. With a score, that is a detector's."""

    looks: str | tuple[int, int, int]
    label: str
    score: float | None = None


def labeler(repository=None, **options):
    return adam.Labeler(repository, **{"encoder": ColourEncoder(), "llm": ScriptedChat()} | options)


def draw(scene, seed=0):
    """The pixels and boxes of a row of squares: names in `COLOURS`, colours, or `Labelled`."""
    pixels = np.full((CELL, CELL * max(len(scene), 1), 3), BACKGROUND, np.uint8)
    margin = (CELL - SIDE) // 2
    boxes = [[CELL * cell + margin, margin, SIDE, SIDE] for cell in range(len(scene))]
    for square, (x, y, _, _) in zip(scene, boxes, strict=True):
        looks = square.looks if isinstance(square, Labelled) else square
        pixels[y : y + SIDE, x : x + SIDE] = COLOURS.get(looks, looks)
    # No two images are the same file.
    return pixels + np.random.default_rng(seed).integers(0, 6, pixels.shape, np.uint8), boxes


def write_scenes(folder: Path, scenes) -> Path:
    """Write a COCO dataset, with `images/0.png` and so on, and return its annotations' path."""
    (folder / "images").mkdir(parents=True, exist_ok=True)
    ids, images, annotations = {"unknown": 0}, [], []
    for index, scene in enumerate(scenes):
        pixels, boxes = draw(scene, [index, *folder.name.encode()])
        Image.fromarray(pixels).save(folder / f"images/{index}.png")
        images.append({"id": index, "file_name": f"{index}.png", "width": pixels.shape[1], "height": CELL})
        for square, box in zip(scene, boxes, strict=True):
            annotation = {"id": len(annotations) + 1, "image_id": index, "category_id": 0, "bbox": box}
            if isinstance(square, Labelled):
                annotation["category_id"] = ids.setdefault(square.label, 10 * len(ids))
                annotation |= {} if square.score is None else {"score": square.score}
            annotations.append(annotation)
    categories = [{"id": id_, "name": name} for name, id_ in ids.items()]
    path = folder / "annotations.json"
    path.write_text(json.dumps({"images": images, "annotations": annotations, "categories": categories}))
    return path


def read_scenes(folder: Path, scenes) -> adam.Dataset:
    return adam.read(write_scenes(folder, scenes))


def load(path: Path):
    return json.loads(path.read_bytes())


def edit_box(path: Path, row: int, **fields) -> None:
    document = load(path)
    document["annotations"][row] |= fields
    path.write_text(json.dumps(document))


def names_in(path: Path) -> list[str]:
    """Each box's class, as any COCO reader would see it."""
    document = load(path)
    names = {category["id"]: category["name"] for category in document["categories"]}
    return [names[annotation["category_id"]] for annotation in document["annotations"]]


def ids_in(path: Path) -> dict[str, int]:
    return {category["name"]: category["id"] for category in load(path)["categories"]}


def files_in(folder: Path) -> dict[Path, bytes]:
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}
