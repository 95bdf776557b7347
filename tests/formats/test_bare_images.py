import json
import os
from pathlib import Path

import numpy as np
import pytest
from PIL import ExifTags, Image, ImageFile
from pycocotools.coco import COCO

from adam_label.dataset import Guess, with_found
from adam_label.errors import AdamError, UnreadableImageError, UsageError
from adam_label.formats import read
from adam_label.images import measure

EXPORTS = Path(__file__).parents[3] / "shared" / "data" / "formats"
USERS_COCO = json.dumps({"images": [{"id": 1, "file_name": "a.jpg"}], "annotations": [], "categories": []})


def folder_of(root, *images, files=None):
    for name in [*images, *(files or {})]:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
    for name in images:
        Image.new("RGB", (8, 6)).save(root / name, "PNG")
    for name, content in (files or {}).items():
        (root / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return root


def names(dataset):
    return [image.name for image in dataset.images]


def output_of(dataset, unsearched=()):
    found = with_found(dataset, np.array([0]), np.array([[1.0, 1, 3, 3]]), np.array([0.5]), unsearched)
    return found.document.render({0: Guess("cat", 0.5, ("cat",))}, {"cat": 1})


def refusal(path, **options):
    with pytest.raises(AdamError) as caught:
        read(path, **options)
    assert "\n" not in str(caught.value)
    return str(caught.value)


def test_images_are_listed_in_order_and_clutter_is_not(tmp_path, monkeypatch):
    wanted = ["B.JPG", "a b.c.Png", "a/x.jpeg", "a/深/x.jpeg", "b.jpg/y.webp", "z.TIF"]
    hidden = [".a.jpg", "._B.JPG", ".cache/a.jpg", "__MACOSX/a/x.jpeg", "a/@eaDir/x.jpg"]
    clutter = dict.fromkeys(["Thumbs.db", "a/clip.MP4", "B.xmp", "jpg", ".git/a.json", "o.json.adam"], b"\0")
    monkeypatch.chdir(folder_of(tmp_path / ".photos", *reversed(wanted), *hidden, files=clutter))

    dataset = read(".")

    assert names(dataset) == wanted
    assert (dataset.is_bare, dataset.document.format, dataset.boxes.shape) == (True, "images", (0, 4))
    assert [image.source for image in dataset.images] == [tmp_path / ".photos" / name for name in wanted]


def test_sizes_are_upright_and_no_pixel_is_decoded(tmp_path, monkeypatch):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    Image.new("RGB", (8, 6)).save(folder_of(tmp_path, "b.png") / "a.jpg", exif=exif)
    monkeypatch.delattr(ImageFile.ImageFile, "load_prepare")

    (tmp_path / "out").write_bytes(read(tmp_path).document.render({}, {}))

    index = COCO(tmp_path / "out")
    assert list(index.dataset) == ["info", "images", "annotations", "categories"]
    assert index.loadImgs([1, 2]) == [
        {"id": 1, "file_name": "a.jpg", "width": 6, "height": 8},
        {"id": 2, "file_name": "b.png", "width": 8, "height": 6},
    ]


def test_one_image_is_a_dataset_whatever_lies_beside_it(tmp_path):
    dataset = read(folder_of(tmp_path, "a.JPG", "b.jpg", files={"a.json": USERS_COCO}) / "a.JPG")

    assert (names(dataset), dataset.images[0].size, dataset.is_bare) == (["a.JPG"], (8, 6), True)


def test_unreadable_photos_are_listed_and_then_left_out_of_the_output(tmp_path):
    folder_of(tmp_path, "a.jpg", files={"b.HEIC": b"\0\0\0\x18ftypheic", "c.jpg": b""})
    Image.new("RGB", (4, 3)).save(tmp_path / "d.NEF", "TIFF")
    (tmp_path / "e.jpg").symlink_to("gone.jpg")

    dataset = read(tmp_path)

    for image, cause in zip(dataset.images[1:], ["can't read", "empty", "RAW", "missing"], strict=True):
        with pytest.raises(UnreadableImageError, match=cause):
            measure(image)
    assert [image["file_name"] for image in json.loads(output_of(dataset, [1, 2, 3, 4]))["images"]] == [
        "a.jpg"
    ]


def test_links_are_followed_once_and_never_upwards(tmp_path):
    folder_of(tmp_path, "photos/m/a.jpg", "away/b.jpg", "sibling.jpg", files={"a.json": USERS_COCO})
    links = {"alias": "m", "m/loop": "..", "self": "self", "up": "..", "x": "../away", "y": "../away"}
    for link, target in links.items():
        (tmp_path / "photos" / link).symlink_to(target)

    assert names(read(tmp_path / "photos")) == ["m/a.jpg", "x/b.jpg"]


HARMLESS = {
    "README.txt": "Photos of 2020, 2021, 2022 and 2023 from the yard.\nCameras:\n1 2 3 4\n",
    "LICENSE": "1 2 3 4 5",
    "names.txt": "dog\nbox\n747\ncafé\n".encode("cp1252"),
    "empty.txt": "",
    "a.jpg.json": '{"title": "a.jpg", "geoData": {"latitude": 1.5}}',
    "trip/metadata.json": '{"title": "annotations"}',
    "gps.csv": "file,lat,lon,alt,heading\n" + "a.jpg,1.5,2.5,3,4\n" * 5,
    "clip.XML": "<NonRealTimeMeta><Duration value='5'/></NonRealTimeMeta>",
    "recipe.toml": "rounds = 3",
}


@pytest.mark.parametrize("files", [*({name: text} for name, text in HARMLESS.items()), HARMLESS])
def test_notes_and_metadata_are_not_annotations(tmp_path, files):
    assert names(read(folder_of(tmp_path, "a.jpg", files=files))) == ["a.jpg"]


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_a_pipe_is_not_waited_for(tmp_path):
    os.mkfifo(folder_of(tmp_path, "a.jpg") / "log.txt")
    os.mkfifo(tmp_path / "b.jpg")

    assert [image.size for image in read(tmp_path).images] == [(8, 6), None]


ANNOTATIONS = {
    "labels/yolo.txt": "0 0.5 .5 1e-1 0.2\r\n\r\n",
    "commas.TXT": "0 0,5 0,5 0,1 0,2",
    "kitti.txt": "Car 0.00 0 -1.58 587.01 173.33 614.12 200.12\n",
    "Annotations/voc.xml": "<annotation verified='yes'><filename>a.jpg</filename></annotation>",
    "cvat.xml": "<?xml version='1.0'?>\n<annotations>\n</annotations>",
    "labelme.json": json.dumps({"imageData": "A" * 100_000, "shapes": []}),
    "studio.json": '[{"id": 1, "annotations": []}]',
    "metadata.jsonl": '{"file_name": "a.jpg", "objects": {}}\n{}',
    "header.csv": "ImageID;LabelName;XMin;XMax;YMin;YMax\n",
    "sizes.tsv": "file\tx\ty\twidth\theight\n",
    "no_header.csv": "a.jpg,1,2,3,4,traffic light\n",
    "deep/down/coco.json": USERS_COCO,
}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("name", ANNOTATIONS)
def test_annotations_that_are_not_read_are_an_error_with_a_way_on(tmp_path, name, encoding):
    folder_of(tmp_path, "images/x/a.jpg", "images/y/a.jpg", files={name: ANNOTATIONS[name].encode(encoding)})

    message = refusal(tmp_path)

    assert message.startswith(f"{tmp_path / name}: ") and message.endswith(f"{tmp_path / 'images'}.")
    assert read(tmp_path / "images").is_bare


def test_annotations_with_no_images_are_named_too(tmp_path):
    folder_of(tmp_path, files={"studio.json": ANNOTATIONS["studio.json"]})

    assert refusal(tmp_path).startswith(f"{tmp_path / 'studio.json'}: ")


def test_a_subfolder_that_holds_annotations_too_is_not_suggested(tmp_path):
    folder_of(tmp_path, "data/a.jpg", files={"data/a.txt": "0 1 1 1 1"})

    assert refusal(tmp_path).endswith("put the images in a folder of their own.")


@pytest.mark.parametrize("name", ["a.json", "x/a.json", "x/y/a.json"])
def test_broken_json_at_any_depth_is_an_error(tmp_path, name):
    assert str(tmp_path / name) in refusal(folder_of(tmp_path, "a.jpg", files={name: '{"ima'}))


@pytest.mark.parametrize("name", ["named.json", "annotations/a.json", "x/named.json", "x/y/a.json", "a.txt"])
def test_a_second_run_reads_the_images_alone_again(tmp_path, monkeypatch, name):
    monkeypatch.chdir(folder_of(tmp_path, "a.jpg", files={"notes.json": "{}"}))
    first = output_of(read(tmp_path, output=Path(name)))
    folder_of(tmp_path, files={name: first, f"{name}.adam": b"SQLite format 3\0"})

    assert output_of(read(tmp_path, output=Path(name))) == first


def test_an_earlier_output_is_coco_when_it_is_not_the_output_again(tmp_path):
    (tmp_path / "named.json").write_bytes(output_of(read(folder_of(tmp_path, "x/a.jpg"))))

    dataset = read(tmp_path, output=tmp_path / "other.json")

    assert (dataset.document.format, dataset.is_bare, dataset.found) == ("coco", False, {0: 0.5})
    assert dataset.images[0].source == tmp_path / "x" / "a.jpg"


def test_a_users_annotations_given_as_the_output_are_still_the_input(tmp_path):
    folder_of(tmp_path, "a.jpg", files={"a.json": USERS_COCO})

    assert read(tmp_path, output=tmp_path / "a.json").document.path == tmp_path / "a.json"


def test_a_folder_with_no_image_says_where_it_looked(tmp_path):
    folder_of(tmp_path, ".a.jpg", files={"clip.mp4": "", "README.txt": "Hello"})

    assert refusal(tmp_path).startswith(f"{tmp_path}: found no images in it or its subfolders")


@pytest.mark.parametrize("name", ["", "a.jpg"])
def test_a_folder_for_the_images_is_a_wrong_call(tmp_path, name):
    with pytest.raises(UsageError, match="--images"):
        read(folder_of(tmp_path, "a.jpg") / name, images=tmp_path)


@pytest.mark.skipif(not EXPORTS.is_dir(), reason="the sample exports are not part of the repository")
def test_of_the_real_exports_only_the_one_without_annotations_is_bare():
    def is_bare(folder):
        try:
            return read(folder).is_bare
        except AdamError:
            return False

    assert [folder.name for folder in EXPORTS.glob("*/") if is_bare(folder)] == ["exif_rotated"]
