import pytest

from adam_label.formats.image_search import locate


def touch(root, *names):
    for name in names:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).touch()
    return [root / name for name in names]


@pytest.mark.parametrize(
    ("annotations", "name", "file"),
    [
        ("set/a.json", "1.jpg", "set/1.jpg"),
        ("set/a.json", "1.jpg", "set/images/1.jpg"),
        ("set/a.json", "1.jpg", "set/data/1.jpg"),
        ("set/train.json", "1.jpg", "set/train/1.jpg"),
        ("annotations/a.json", "1.jpg", "images/1.jpg"),
        ("annotations/a.json", "images/1.jpg", "images/1.jpg"),
        ("annotations/instances_default.json", "1.jpg", "images/default/1.jpg"),
        ("annotations/person_keypoints_val2017.json", "1.jpg", "val2017/1.jpg"),
        ("set/a.json", "day 1\\猫.jpg", "set/images/day 1/猫.jpg"),
        ("set/a.json", "C:\\Users\\me\\1.jpg", "set/images/1.jpg"),
        ("set/a.json", "https://example.invalid/1.jpg", "set/images/1.jpg"),
        ("set/a.json", "caf\u00e9.jpg", "set/cafe\u0301.JPG"),
    ],
)
def test_images_are_found_where_exports_put_them(tmp_path, annotations, name, file):
    touch(tmp_path, annotations, file)
    assert locate([name], tmp_path / annotations, None)[0] == [tmp_path / file]


def test_one_file_name_in_two_folders_is_two_images(tmp_path):
    present, _ = touch(tmp_path, "a/1.jpg", "1.jpg")
    assert locate(["a/1.jpg", "b/1.jpg"], tmp_path / "a.json", None)[0] == [present, tmp_path / "b/1.jpg"]


def test_a_gap_is_not_filled_from_another_folder(tmp_path):
    touch(tmp_path, "images/1.jpg", "images/2.jpg", "data/3.jpg")
    paths, _ = locate(["1.jpg", "2.jpg", "3.jpg"], tmp_path / "a.json", None)
    assert {path.parent.name for path in paths} == {"images"}


def test_a_given_folder_is_the_only_place_searched(tmp_path):
    touch(tmp_path, "1.jpg")
    given = tmp_path / "elsewhere"
    assert locate(["1.jpg"], tmp_path / "a.json", given) == ([given / "1.jpg"], [given])


def test_the_folders_searched_are_reported_when_nothing_is_found(tmp_path):
    touch(tmp_path, "set/images/other.jpg")
    _, folders = locate(["1.jpg", "bad\0/2.jpg"], tmp_path / "set/a.json", None)
    assert folders == [tmp_path / "set", tmp_path / "set/images", tmp_path]
