import json
from pathlib import Path

import pytest

from adam_label.dataset import summarize
from adam_label.errors import AdamError
from adam_label.formats import read
from adam_label.images import measure

EXPORTS = Path(__file__).parents[3] / "shared" / "data" / "formats"
COCO = json.dumps({"images": [{"id": 1, "file_name": "a.jpg"}], "annotations": [], "categories": []})


def folder_of(root, files):
    for name, text in files.items():
        (root / name).parent.mkdir(exist_ok=True)
        (root / name).write_text(text)
    return root


@pytest.mark.parametrize("name", ["a.json", "A.JSON", "annotations/a.json"])
def test_a_folder_gives_its_only_coco_file(tmp_path, name):
    folder_of(tmp_path, {name: COCO, "notes.json": "{}", "._a.json": "\0"})
    assert read(str(tmp_path)).document.path == tmp_path / name


@pytest.mark.parametrize("names", [("a.json", "annotations/b.json"), ("test/a.json", "train/b.json")])
def test_a_folder_of_several_coco_files_lists_them(tmp_path, names):
    with pytest.raises(AdamError, match=r"a\.json, .*b\.json$"):
        read(folder_of(tmp_path, dict.fromkeys(names, COCO)))


@pytest.mark.parametrize("files", [{}, {"a.xml": "<a/>"}, {"a.json": '{"shapes": []}'}, {"a.json": "[]"}])
def test_other_formats_are_told_that_only_coco_is_read(tmp_path, files):
    for path in [folder_of(tmp_path, files), *tmp_path.iterdir()]:
        with pytest.raises(AdamError, match="Only COCO"):
            read(path)


def test_a_broken_file_in_a_folder_is_reported_as_broken(tmp_path):
    with pytest.raises(AdamError, match="broken JSON"):
        read(folder_of(tmp_path, {"a.json": COCO[:-5], "notes.json": "{}"}))


def test_a_missing_path_is_one_line(tmp_path):
    with pytest.raises(AdamError, match="no such file"):
        read(tmp_path / "a.json")


def test_absent_images_do_not_stop_the_reading(tmp_path):
    dataset = read(folder_of(tmp_path, {"a.json": COCO}), images=str(tmp_path / "gone"))
    assert dataset.images[0].source == tmp_path / "gone" / "a.jpg"
    assert dataset.image_folders == (tmp_path / "gone",)


@pytest.mark.skipif(not EXPORTS.is_dir(), reason="the sample exports are not part of the repository")
@pytest.mark.parametrize(
    ("folder", "listed", "present", "boxes"),
    [
        ("cvat_coco", 5, 5, 15),
        ("converted_coco", 5, 5, 15),
        ("labelformat_coco", 2, 2, 16),
        ("labelformat_coco_polygons", 3, 2, 4),
        ("roboflow_coco/valid", 1, 1, None),
    ],
)
def test_real_exports_are_read_with_their_images_and_written_unchanged(folder, listed, present, boxes):
    dataset = read(EXPORTS / folder)
    summary = summarize(dataset)
    assert (summary["images"], summary["unnamed"]) == (listed, 0)
    assert boxes in (None, summary["boxes"])
    assert sum(measure(ref).size == ref.size for ref in dataset.images if ref.source.exists()) == present
    assert json.loads(dataset.document.render({}, {})) == json.loads(dataset.document.path.read_bytes())
