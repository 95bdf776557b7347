"""Decoding images, and placing an annotation's boxes on them. Safe to call from threads."""

import hashlib
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from io import BufferedReader
from pathlib import Path
from typing import NamedTuple, TypeAlias

import numpy as np
from PIL import ExifTags, Image, UnidentifiedImageError

from adam_label.arrays import Floats
from adam_label.dataset import ImageRef
from adam_label.errors import UnreadableImageError

Size: TypeAlias = tuple[int, int]
Corners: TypeAlias = tuple[float, float, float, float]

# Pillow warns above its limit and refuses above twice that. Its own 89 million would refuse the photos of
# 200-megapixel phones. The limit exists only as a global, so it is raised and never lowered.
QUIET_PIXELS = 300_000_000
if Image.MAX_IMAGE_PIXELS is not None:
    Image.MAX_IMAGE_PIXELS = max(Image.MAX_IMAGE_PIXELS, QUIET_PIXELS)

# Deep greyscale files don't say what white is. These are usual: floats, and 8, 12 or 16 bits of data.
WHITE_LEVELS = (1, 2**8 - 1, 2**12 - 1, 2**16 - 1)
BACKDROP = "white"  # What a viewer shows behind transparent pixels, whose own colours are arbitrary.

RAW_SUFFIXES = (
    *(".3fr", ".arw", ".cr2", ".cr3", ".crw", ".dng", ".erf", ".gpr", ".iiq", ".mrw", ".nef"),
    *(".nrw", ".orf", ".pef", ".raf", ".raw", ".rw2", ".rwl", ".sr2", ".srw", ".x3f"),
)
# Also photos that Pillow can't read without a plug-in, so that they are reported and not passed over.
IMAGE_SUFFIXES = (
    *(".jpg", ".jpeg", ".jpe", ".jfif", ".mpo", ".png", ".webp", ".avif", ".bmp", ".gif", ".tif", ".tiff"),
    *(".jp2", ".j2k", ".pbm", ".pgm", ".pnm", ".ppm", ".tga", ".heic", ".heif", ".hif", ".jxl"),
    *RAW_SUFFIXES,
)
# Shrinking by whole factors first, to within this factor of the goal, is quicker and looks the same.
REDUCING_GAP = 3.0


class Turn(NamedTuple):
    """From stored pixels to the upright picture: Pillow's operation, and the same as steps in order."""

    operation: Image.Transpose | None = None
    swaps_axes: bool = False
    flips: tuple[bool, bool] = (False, False)  # Of x and of y


NO_TURN = Turn()
EXIF_TURNS = {
    2: Turn(Image.Transpose.FLIP_LEFT_RIGHT, False, (True, False)),
    3: Turn(Image.Transpose.ROTATE_180, False, (True, True)),
    4: Turn(Image.Transpose.FLIP_TOP_BOTTOM, False, (False, True)),
    5: Turn(Image.Transpose.TRANSPOSE, True, (False, False)),
    6: Turn(Image.Transpose.ROTATE_270, True, (True, False)),
    7: Turn(Image.Transpose.TRANSVERSE, True, (True, True)),
    8: Turn(Image.Transpose.ROTATE_90, True, (False, True)),
}

_lazy_load = threading.Lock()  # A user's `Image.open` reads its file on first use, which threads can't share.


@dataclass(frozen=True)
class Frame:
    """How an annotation's coordinates lie on the upright picture."""

    size: Size  # Upright width and height
    turn: Turn = NO_TURN  # Only where the boxes were drawn on the stored pixels
    scale: tuple[float, float] = (1.0, 1.0)  # Along the upright x and y

    def upright(self, boxes: Floats) -> Floats:
        """[boxes, 4] x, y, width, height as annotated -> the same in `decode`'s pixels, not clipped."""
        pairs = np.asarray(boxes, dtype=np.float64).reshape(-1, 2, 2)
        pairs = (pairs[..., ::-1] if self.turn.swaps_axes else pairs) * self.scale
        return self._flipped(pairs).reshape(-1, 4)

    def annotated(self, boxes: Floats) -> Floats:
        """The inverse of `upright`."""
        pairs = self._flipped(np.asarray(boxes, dtype=np.float64).reshape(-1, 2, 2)) / self.scale
        return (pairs[..., ::-1] if self.turn.swaps_axes else pairs).reshape(-1, 4)

    def _flipped(self, pairs: Floats) -> Floats:
        """[boxes, 2, 2] corner and extent, mirrored within the upright picture. Its own inverse."""
        corner, extent = pairs[:, 0], pairs[:, 1]
        return np.stack([np.where(self.turn.flips, self.size - corner - extent, corner), extent], axis=1)


def is_image_name(name: str) -> bool:
    return name.lower().endswith(IMAGE_SUFFIXES)


def fingerprint(ref: ImageRef) -> str:
    """A hash of the content, whatever the image is called."""
    if isinstance(ref.source, Path):
        with _explained(ref), _open_file(ref.source) as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    picture = decode(ref)
    digest = hashlib.sha256(repr((picture.size, _turn_of(ref.source).operation)).encode())
    digest.update(picture.tobytes())
    return digest.hexdigest()


def measure(ref: ImageRef) -> Frame:
    """Where the boxes lie, from the header alone. Only `decode` notices a file cut short after it."""
    with _explained(ref), _open_image(ref) as image:
        turn = _turn_of(image)
        size = image.size if _turns_itself(image) else _swapped(image.size, turn)
    stated = ref.size or size
    if isinstance(ref.source, Image.Image):
        # Whatever drew these boxes saw the pixels as they are held.
        stated, turns = ref.size or ref.source.size, [turn]
    else:
        turns = [NO_TURN, turn]
    for matches in (tuple.__eq__, _same_shape):
        for candidate in turns:
            canvas = _swapped(stated, candidate)
            if matches(canvas, size):
                return Frame(size, candidate, (size[0] / canvas[0], size[1] / canvas[1]))
    raise _unreadable(
        ref,
        f"the annotations say {stated[0]}x{stated[1]}, but the image is {size[0]}x{size[1]}. "
        "Use the image that was annotated, or correct the stated size",
    )


def decode(ref: ImageRef) -> Image.Image:
    """The upright picture in 8-bit RGB, as a new image."""
    with _explained(ref), _open_image(ref) as image:
        operation = None if _turns_itself(image) else _turn_of(image).operation
        picture = _to_rgb(image)
    picture.info = {}  # Or the next library to see the orientation would turn it again.
    return picture if operation is None else picture.transpose(operation)


def resized(picture: Image.Image, size: Size, corners: Corners | None = None) -> Image.Image:
    """The picture, or the part of it within these corners, at another size."""
    return picture.resize(size, Image.Resampling.BILINEAR, corners, REDUCING_GAP)


def _swapped(size: Size, turn: Turn) -> Size:
    return (size[1], size[0]) if turn.swaps_axes else size


def _same_shape(one: Size, other: Size) -> bool:
    """Whether one is the other resized, to within a pixel of the smaller."""
    return abs(one[0] * other[1] - one[1] * other[0]) <= max(*one, *other)


def _turn_of(image: Image.Image) -> Turn:
    try:
        # PNG's own method decodes the whole image to look for a late tag, which browsers ignore.
        return EXIF_TURNS.get(Image.Image.getexif(image).get(ExifTags.Base.Orientation, 1), NO_TURN)
    except Exception:  # Damaged metadata is no reason to lose the picture.
        return NO_TURN


def _turns_itself(image: Image.Image) -> bool:
    """Pillow gives a TIFF's size and pixels already upright."""
    return image.format == "TIFF"


def _to_rgb(image: Image.Image) -> Image.Image:
    if image.mode.startswith(("I", "F")):  # Pillow would clip these at 255.
        values = np.nan_to_num(np.asarray(image, dtype=np.float32), posinf=0).clip(min=0)
        brightest = float(values.max())
        white = next((level for level in WHITE_LEVELS if brightest <= level), brightest)
        image = Image.fromarray(np.rint(values * (255 / white)).astype(np.uint8))
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, BACKDROP), image.convert("RGBA"))
    return image.convert("RGB")


def _open_file(path: Path) -> BufferedReader:
    if not path.is_file():
        raise OSError("it is a folder or a device" if path.exists() else "the file is missing")
    if path.stat().st_size == 0:
        raise OSError("the file is empty")
    return path.open("rb")


@contextmanager
def _open_image(ref: ImageRef) -> Iterator[Image.Image]:
    if isinstance(ref.source, Path):
        with _open_file(ref.source) as file:
            image = Image.open(file)
            # Many RAW files are TIFFs whose first picture, the one Pillow would give, is a thumbnail.
            if image.format == "TIFF" and ref.source.suffix.lower() in RAW_SUFFIXES:
                raise OSError("it is a camera's RAW file. Export it as JPEG")
            yield image
    else:
        with _lazy_load:
            ref.source.load()
            _turn_of(ref.source)  # Also read on first use.
        yield ref.source


@contextmanager
def _explained(ref: ImageRef) -> Iterator[None]:
    try:
        yield
    except UnidentifiedImageError as error:
        raise _unreadable(ref, "not an image, or of a kind that Pillow can't read") from error
    except (Image.DecompressionBombError, MemoryError) as error:
        raise _unreadable(ref, "too large to decode. Split it into tiles") from error
    except Exception as error:  # On damaged data, Pillow's decoders raise nearly every built-in type.
        cause = getattr(error, "strerror", None) or str(error) or "the file is damaged or closed"
        raise _unreadable(ref, f"can't be read: {cause}") from error


def _unreadable(ref: ImageRef, cause: str) -> UnreadableImageError:
    where = ref.source if isinstance(ref.source, Path) else ref.name
    return UnreadableImageError(" ".join(f"{where}: {cause}.".splitlines()))
