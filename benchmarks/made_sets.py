"""Sets of things that the detector never saw, and of nothing at all: made_sets.py SUITE STAMPS WORK

STAMPS is as for catalogue.py. All are pasted, drawn or cut out, so they are easier than photographs.
"""

import json
import random
import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import skimage.data
from harness import write_set
from PIL import Image, ImageDraw, ImageFilter, ImageOps

from adam_label.method.boxes import nesting

SIZE = (640, 480)
TEXTURES = (skimage.data.grass, skimage.data.gravel, skimage.data.brick)
# Each class's stamps. The names are model-written, with a slash between those that count alike.
TOOLS = {
    "wrench": ["wrench", "wrench_adjustable"],
    "key": ["key"],
    "pliers": ["plyers"],
    "button": ["button"],
    "clothespin": ["clothespin_new", "clothespin_old"],
    "light bulb": ["Lightbulb"],
}
LITTER = {
    "pine cone": ["pinecone"],
    "walnut": ["walnut"],
    "mushroom": ["cep", "cep-1", "cep-2"],
    "woodlouse": ["Woodlouse"],
    "slug": ["Brown_slug"],
    "mussel/seashell": ["murray-mussel"],
}

Scene = tuple[Image.Image, list[tuple[list[int], str]]]


def corners(boxes: list[list[int]]) -> np.ndarray:
    return np.array([[x, y, x + width, y + height] for x, y, width, height in boxes], float).reshape(-1, 4)


def place(size: tuple[int, int], taken: list[list[int]], chance: random.Random) -> list[int] | None:
    box = [*(chance.randint(0, room - side) for room, side in zip(SIZE, size, strict=True)), *size]
    return box if nesting(corners([box]), corners(taken)).max(initial=0) <= 0.2 else None


def pasted(stamps: Path, classes: dict[str, list[str]], sides: tuple[int, int]) -> Iterator[Scene]:
    files = {path.stem: path for path in sorted(stamps.rglob("*.png")) if "cartoon" not in path.parts}
    chance = random.Random(0)
    for _ in range(30):
        dark, light = (tuple(chance.randint(*span) for _ in "rgb") for span in ((10, 60), (110, 220)))
        picture = ImageOps.fit(
            ImageOps.colorize(Image.fromarray(chance.choice(TEXTURES)()), dark, light), SIZE
        )
        picture, boxes = picture.filter(ImageFilter.GaussianBlur(chance.uniform(0, 2))), []
        for name in chance.choices(list(classes), k=chance.randint(2, 10)):
            cutout = Image.open(files[chance.choice(classes[name])]).convert("RGBA")
            cutout = cutout.rotate(chance.uniform(0, 360), Image.Resampling.BICUBIC, expand=True)
            cutout = ImageOps.contain(cutout.crop(cutout.getbbox()), (chance.randint(*sides),) * 2)
            if box := place(cutout.size, [box for box, _ in boxes], chance):
                picture.paste(cutout, tuple(box[:2]), cutout)
                boxes.append((box, name))
        yield picture.filter(ImageFilter.GaussianBlur(0.6)), boxes


def cells() -> Iterator[Scene]:
    chance = random.Random(0)
    for seed in range(20):
        picture, boxes = Image.new("RGB", SIZE, (215, 200, 195)), []
        draw = ImageDraw.Draw(picture)
        for _ in range(chance.randint(10, 30)):
            if box := place((chance.randint(65, 95), chance.randint(65, 95)), [b for b, _ in boxes], chance):
                (outline,), tint, inset = corners([box]), chance.randint(-12, 12), np.array(box[2:]) / 3
                draw.ellipse(list(outline), (180 + tint, 135 + tint, 145 + tint), (160, 120, 130))
                draw.ellipse(list(outline + np.hstack([inset, -inset])), (198, 168, 170))
                boxes.append((box, "cell/blood cell/red blood cell"))
        noise = np.random.default_rng(seed).normal(0, 3, (*SIZE[::-1], 3))
        pixels = np.asarray(picture.filter(ImageFilter.GaussianBlur(2.5))) + noise
        yield Image.fromarray(pixels.clip(0, 255).astype(np.uint8)), boxes


def nothing(suite: Path) -> Iterator[Scene]:
    """Flat colours, noise and textures, then corners of photographs that no box reaches."""
    noise = np.random.default_rng(0).integers(0, 255, (*SIZE[::-1], 3), np.uint8)
    plain = [Image.new("RGB", SIZE, colour) for colour in ("black", "white", "grey", "royalblue")]
    for picture in (*plain, *map(Image.fromarray, (noise, noise // 12, *(make() for make in TEXTURES)))):
        yield picture.convert("RGB"), []
    truth = json.loads((suite / "data/coco/truth.json").read_bytes())
    for image in truth["images"][1::4]:
        boxes = corners([box["bbox"] for box in truth["annotations"] if box["image_id"] == image["id"]])
        corner = (0, 0, image["width"] / 2, image["height"] / 2)
        if not nesting(np.array([corner]), boxes).any():
            yield Image.open(suite / "data/coco/images" / image["file_name"]).resize(SIZE, box=corner), []


def main(suite: Path, stamps: Path, work: Path) -> None:
    sets = {
        "tools": pasted(stamps, TOOLS, (40, 150)),
        "litter": pasted(stamps, LITTER, (30, 100)),
        "cells": cells(),
        "nothing": nothing(suite),
    }
    for name, scenes in sets.items():
        scenes = list(scenes)
        accepted = {key: {"same": key.split("/"), "narrower": []} for _, boxes in scenes for _, key in boxes}
        write_set(work / name, scenes, accepted)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:4]))
