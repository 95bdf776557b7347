"""Folders of bare pictures, and plain views of what a search made of them."""

from collections import defaultdict
from pathlib import Path

import numpy as np
from fakes import draw
from PIL import Image

import adam_label as adam

# `ColourDetector` is blind to cucumbers and blueberries.
SCENES = [
    ["apple", "lemon"],
    ["cucumber", "apple"],
    ["lemon", "blueberry", "dog"],
    ["dog", "cucumber"],
    ["blueberry"],
]


def write_photos(folder: Path, scenes=SCENES) -> Path:
    """Write `0.png` and so on, and return the folder."""
    folder.mkdir(parents=True, exist_ok=True)
    for index, scene in enumerate(scenes):
        Image.fromarray(draw(scene, index)[0]).save(folder / f"{index}.png")
    return folder


def read_photos(folder: Path, scenes=SCENES) -> adam.Dataset:
    return adam.read(write_photos(folder, scenes))


def truncate(path: Path) -> None:
    """Its header stays whole, so only decoding fails."""
    path.write_bytes(path.read_bytes()[:300])


def objects_in(scenes=SCENES):
    """By file name, each square's box and name, from left to right."""
    return {
        f"{index}.png": list(zip(draw(scene)[1], scene, strict=True))
        for index, scene in enumerate(scenes)
        if scene
    }


def objects_of(result):
    """The same for a result's boxes, given or found."""
    dataset, objects = result.dataset, defaultdict(list)
    for image, box, name in zip(dataset.image_of, dataset.boxes.tolist(), result.labels, strict=True):
        objects[dataset.images[image].name].append((box, name))
    return {image: sorted(boxes, key=lambda each: each[0]) for image, boxes in objects.items()}


def assert_objects(result, expected, pixels=1.0):
    found = objects_of(result)
    names = [{image: [name for _, name in each[image]] for image in each} for each in (found, expected)]
    assert names[0] == names[1]
    for image in expected:
        boxes = [[box for box, _ in each[image]] for each in (found, expected)]
        np.testing.assert_allclose(*boxes, atol=pixels, err_msg=image)


def everything_in(result):
    """What two runs must share to be the same."""
    return objects_of(result), result.guesses, result.box_scores, result.new_classes
