import struct
import warnings
import zlib
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from PIL import ExifTags, Image, ImageOps

from adam_label.dataset import ImageRef
from adam_label.errors import UnreadableImageError
from adam_label.images import EXIF_TURNS, NO_TURN, Frame, decode, fingerprint, measure

ORIENTATIONS = range(1, 9)
BOX = np.array([[4.0, 6.0, 10.0, 8.0]])


def noise(width=40, height=30, seed=0):
    return Image.fromarray(np.random.default_rng(seed).integers(0, 256, (height, width, 3), dtype=np.uint8))


def saved(path, image, orientation=None, size=None, **options):
    if orientation:
        options["exif"] = Image.Exif()
        options["exif"][ExifTags.Base.Orientation] = orientation
    image.save(path, **options)
    return ImageRef(path.name, path, size)


def marked(rng):
    """A black picture with a white box on it."""
    pixels = np.zeros((30, 50), dtype=np.uint8)
    x, y, width, height = (int(value) for value in rng.integers([0, 0, 1, 1], [30, 15, 20, 15]))
    pixels[y : y + height, x : x + width] = 255
    return Image.fromarray(pixels), np.array([[x, y, width, height]], dtype=float)


def white_box(picture):
    left, top, right, bottom = picture.getbbox()
    return [[left, top, right - left, bottom - top]]


def png_header(width, height):
    def chunk(body):
        return struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))

    header = chunk(b"IHDR" + struct.pack(">IIBBBBB", width, height, 8, 0, 0, 0, 0))
    return b"\x89PNG\r\n\x1a\n" + header + chunk(b"IDAT")


@pytest.mark.parametrize("suffix", [".JPG", ".png", ".webp", ".tif"])
@pytest.mark.parametrize("orientation", ORIENTATIONS)
def test_every_orientation_is_decoded_upright(tmp_path, orientation, suffix):
    ref = saved(tmp_path / f"图 a.b{suffix}", noise(), orientation)
    with ref.source.open("rb") as file:
        expected = ImageOps.exif_transpose(Image.open(file)).convert("RGB")
    picture = decode(ref)
    assert picture.size == measure(ref).size == ((30, 40) if orientation > 4 else (40, 30))
    assert picture.tobytes() == expected.tobytes() == ImageOps.exif_transpose(picture).tobytes()


@pytest.mark.parametrize("orientation", ORIENTATIONS)
@pytest.mark.parametrize("stated", [True, False])
def test_boxes_lie_on_the_upright_picture_by_default(tmp_path, orientation, stated):
    size = (30, 40) if orientation > 4 else (40, 30)
    ref = saved(tmp_path / "a.jpg", noise(), orientation, size if stated else None)
    assert measure(ref).upright(BOX).tolist() == BOX.tolist()


@pytest.mark.parametrize("suffix", [".png", ".tif"])
@pytest.mark.parametrize("orientation", [5, 6, 7, 8])
@pytest.mark.parametrize("scale", [1, 2])
def test_boxes_on_the_stored_pixels_follow_the_object(tmp_path, orientation, scale, suffix):
    rng = np.random.default_rng(orientation)
    for _ in range(5):
        image, box = marked(rng)
        ref = saved(tmp_path / f"a{suffix}", image, orientation, (50 * scale, 30 * scale))
        assert measure(ref).upright(box * scale).tolist() == white_box(decode(ref))


@pytest.mark.parametrize("orientation", ORIENTATIONS)
def test_boxes_on_an_image_in_memory_lie_on_the_pixels_as_held(tmp_path, orientation):
    rng = np.random.default_rng(orientation)
    for _ in range(5):
        image, box = marked(rng)
        held = Image.open(saved(tmp_path / "a.png", image, orientation).source)
        ref = ImageRef("a", held, held.size)
        assert measure(ref).upright(box).tolist() == white_box(decode(ref))
        assert held.tobytes() == image.tobytes()
        assert held.getexif()[ExifTags.Base.Orientation] == orientation


@pytest.mark.parametrize("orientation", ORIENTATIONS)
def test_annotated_is_the_inverse_of_upright(orientation):
    rng = np.random.default_rng(orientation)
    for count in range(25):
        size, scale = tuple(rng.integers(1, 5000, 2).tolist()), tuple(2 ** rng.uniform(-4, 4, 2))
        frame = Frame(size, EXIF_TURNS.get(orientation, NO_TURN), scale)
        boxes = rng.uniform([-50, -50, 0, 0], 5000, (count, 4))
        np.testing.assert_allclose(frame.annotated(frame.upright(boxes)), boxes, atol=1e-8, strict=True)
        np.testing.assert_allclose(frame.upright(frame.annotated(boxes)), boxes, atol=1e-8, strict=True)


def test_a_nearly_square_picture_is_turned_when_the_size_is_exactly_the_stored_one(tmp_path):
    ref = saved(tmp_path / "a.png", noise(41, 40), 6, (41, 40))
    assert measure(ref).upright(BOX).tolist() == [[26, 4, 8, 10]]


def test_damaged_exif_is_ignored(tmp_path):
    assert decode(saved(tmp_path / "a.png", noise(), exif=b"Exif\0\0nonsense")).size == (40, 30)


def test_boxes_are_scaled_onto_a_resized_picture(tmp_path):
    frame = measure(saved(tmp_path / "a.png", noise(100, 66), size=(1000, 667)))
    assert frame.upright(BOX * 10) == pytest.approx(BOX, abs=0.1)
    assert frame.upright(np.zeros((0, 4))).shape == (0, 4)


@pytest.mark.parametrize("size", [(30, 40), (40, 40), (40, 33)])
def test_a_picture_of_another_shape_is_refused_with_both_sizes(tmp_path, size):
    with pytest.raises(UnreadableImageError, match=rf"a\.png.*{size[0]}x{size[1]}.*40x30"):
        measure(saved(tmp_path / "a.png", noise(), size=size))


@pytest.mark.parametrize(
    ("name", "convert"),
    [
        *((f"{mode}.tif", lambda grey, mode=mode: grey.convert(mode)) for mode in ("CMYK", "I", "F")),
        *((f"{mode}.png", lambda grey, mode=mode: grey.convert(mode)) for mode in ("L", "LA", "P", "RGBA")),
        ("a.bmp", lambda grey: grey),
        ("16.png", lambda grey: Image.fromarray(np.asarray(grey).astype(np.uint16) * 257)),
        ("16.tif", lambda grey: Image.fromarray((np.asarray(grey).astype(np.uint16) * 257).astype(">u2"))),
        ("12.png", lambda grey: Image.fromarray(np.rint(np.asarray(grey) / 255 * 4095).astype(np.uint16))),
        ("unit.tif", lambda grey: Image.fromarray(np.asarray(grey, dtype=np.float32) / 255)),
    ],
)
def test_every_mode_gives_the_same_rgb_picture(tmp_path, name, convert):
    grey = noise().convert("L")
    picture = decode(saved(tmp_path / name, convert(grey)))
    assert (picture.mode, picture.tobytes()) == ("RGB", grey.convert("RGB").tobytes())


def test_transparent_pixels_are_white(tmp_path):
    assert decode(saved(tmp_path / "a.png", Image.new("RGBA", (2, 2)))).getpixel((0, 0)) == (255, 255, 255)


@pytest.mark.parametrize("function", [fingerprint, measure, decode])
@pytest.mark.parametrize(("name", "cause"), [("no.jpg", "missing"), ("0.jpg", "empty"), ("d.jpg", "folder")])
def test_a_file_that_is_not_there_is_named_with_the_cause(tmp_path, function, name, cause):
    (tmp_path / "0.jpg").touch()
    (tmp_path / "d.jpg").mkdir()
    with pytest.raises(UnreadableImageError, match=f"{name}: .*{cause}"):
        function(ImageRef(name, tmp_path / name))


@pytest.mark.parametrize("function", [measure, decode])
@pytest.mark.parametrize(
    ("data", "cause"), [(b"<html>", "not an image"), (png_header(10**5, 10**5), "large")]
)
def test_a_file_that_is_no_usable_image_is_named_with_the_cause(tmp_path, function, data, cause):
    (tmp_path / "a.png").write_bytes(data)
    with pytest.raises(UnreadableImageError, match=rf"a\.png: .*{cause}"):
        function(ImageRef("a", tmp_path / "a.png"))


@pytest.mark.parametrize("suffix", [".jpg", ".png", ".webp", ".bmp", ".tif"])
@pytest.mark.filterwarnings("ignore::UserWarning")
def test_a_file_cut_short_is_unreadable(tmp_path, suffix):
    ref = saved(tmp_path / f"a{suffix}", noise())
    data = ref.source.read_bytes()
    for length in (5, 30, len(data) // 2, len(data) - 50):
        ref.source.write_bytes(data[:length])
        with pytest.raises(UnreadableImageError):
            decode(ref)


def test_a_200_megapixel_photo_is_measured_from_its_header_without_a_warning(tmp_path):
    (tmp_path / "a.png").write_bytes(png_header(16320, 12240))
    with warnings.catch_warnings(action="error"):
        assert measure(ImageRef("a", tmp_path / "a.png")).size == (16320, 12240)


def test_a_fingerprint_follows_the_content_and_not_the_name(tmp_path):
    a, b, c = (saved(tmp_path / f"{n}.png", noise(seed=seed)) for n, seed in enumerate([0, 0, 1]))
    assert fingerprint(a) == fingerprint(b) != fingerprint(c)
    held = [noise(), noise(), noise(seed=1), Image.new("L", (2, 3)), Image.new("L", (3, 2))]
    prints = [fingerprint(ImageRef(str(n), image)) for n, image in enumerate(held)]
    assert prints[0] == prints[1]
    assert len(set(prints)) == 4


def test_threads_can_share_an_image_that_is_not_loaded_yet(tmp_path):
    ref = ImageRef("a", Image.open(saved(tmp_path / "a.png", noise(400, 300), 6).source))
    with ThreadPoolExecutor(4) as pool:
        assert len(set(pool.map(fingerprint, [ref] * 8))) == 1


def test_drawing_on_a_decoded_picture_leaves_the_users_image_alone():
    image = noise()
    decode(ImageRef("a", image)).paste("red", (0, 0, 9, 9))
    assert image.tobytes() == noise().tobytes()
