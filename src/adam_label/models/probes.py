"""Seeded pictures of nothing: overlapping shapes with the statistics of photographs ("dead leaves")."""

import numpy as np
from PIL import Image, ImageDraw

from adam_label.arrays import Pixels

SHAPES = 200
SMALLEST_SHAPE = 0.03  # Cubed, as a share of the side: most shapes are small, as in photographs.


def probe(seed: int, side: int) -> Pixels:
    """[side, side, 3]"""
    rng = np.random.default_rng(seed)
    radii = np.sort(rng.uniform(SMALLEST_SHAPE, 1, SHAPES) ** 3)[::-1, None] * rng.uniform(
        0.3, 1, (SHAPES, 2)
    )
    centres = rng.random((SHAPES, 2))
    tint = rng.uniform(60, 190) + rng.normal(0, 25, 3)
    colours = (
        (tint + rng.normal(0, 50, (SHAPES, 1)) + rng.normal(0, 20, (SHAPES, 3))).clip(0, 255).astype(int)
    )
    picture = Image.new("RGB", (side, side))
    draw = ImageDraw.Draw(picture)
    corners = side * np.hstack([centres - radii, centres + radii])
    for index, (box, colour) in enumerate(zip(corners.tolist(), colours.tolist(), strict=True)):
        (draw.ellipse if index % 2 else draw.rectangle)(box, fill=tuple(colour))
    return np.asarray(picture)
