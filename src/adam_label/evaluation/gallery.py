"""Pictures for the report: a box in a little of its surround, or a whole image."""

import base64
import io
from dataclasses import dataclass

import numpy as np
from PIL import Image

from adam_label import images
from adam_label.evaluation.sample import Sample
from adam_label.method.windows import Look, own_windows

SURROUND = Look(margin=1.5, least_aspect=1, least_side=64)
SIDE = 256
WHOLE_SIDE = 720
QUALITY = 80


@dataclass(frozen=True)
class Crop:
    url: str  # Holds the picture itself
    frame: list[float]  # The box's left, top, width and height, as percentages of the square


def crop(sample: Sample, row: int) -> Crop:
    picture, corners = sample.locate(int(np.searchsorted(sample.rows, row)))
    [window] = own_windows(corners[None], picture.size, SURROUND)
    extent = window[2:] - window[:2]
    scale = SIDE / extent.max()
    size = np.maximum(np.rint(extent * scale), 1)
    pixels = images.decode(picture.ref).resize(
        size.astype(int).tolist(), Image.Resampling.LANCZOS, tuple(window)
    )
    # The page centres a window that the image's edge kept from being square.
    frame = np.hstack(
        [(corners[:2] - window[:2]) * scale + (SIDE - size) / 2, (corners[2:] - corners[:2]) * scale]
    )
    return Crop(_url(pixels), (100 * frame / SIDE).round(1).tolist())


def whole(sample: Sample, image: int) -> str:
    pixels = images.decode(sample.found.pictures[image].ref)
    pixels.thumbnail((WHOLE_SIDE, WHOLE_SIDE))
    return _url(pixels)


def _url(pixels: Image.Image) -> str:
    content = io.BytesIO()
    pixels.save(content, "JPEG", quality=QUALITY)
    return f"data:image/jpeg;base64,{base64.b64encode(content.getvalue()).decode()}"
