"""What a run skips, and when it gives up."""

import shutil

import pytest
from fakes import ColourEncoder, Labelled, edit_box, labeler, load, write_scenes

import adam_label as adam

pytestmark = pytest.mark.usefixtures("scratch_cache")

SCENES = [["apple"], ["lemon", Labelled("dog", "dog")], ["cucumber"]]
DAMAGES = {
    "missing": lambda image: image.unlink(),
    "empty": lambda image: image.write_bytes(b""),
    "cut short": lambda image: image.write_bytes(image.read_bytes()[:1000]),
}


@pytest.mark.parametrize("recipe", ["default", "paper"])
@pytest.mark.parametrize("damage", DAMAGES)
def test_an_unreadable_image_is_reported_and_the_rest_is_named(tmp_path, damage, recipe):
    path = write_scenes(tmp_path, SCENES)
    DAMAGES[damage](tmp_path / "images/1.png")

    result = labeler(recipe=recipe).label(adam.read(path))
    result.write(tmp_path / "out.json")

    assert result.labels == ["apple", None, "dog", "cucumber"]
    [reason] = result.unreadable
    assert "1.png" in reason and not result.without_area
    assert load(tmp_path / "out.json")["annotations"][1:3] == load(path)["annotations"][1:3]


@pytest.mark.parametrize("damage", DAMAGES)
def test_once_an_image_is_mended_the_result_is_an_unbroken_runs(tmp_path, damage):
    dataset, namer = adam.read(write_scenes(tmp_path, SCENES)), labeler()
    DAMAGES[damage](tmp_path / "images/1.png")
    namer.label(dataset)
    write_scenes(tmp_path, SCENES)

    assert namer.label(dataset).guesses == labeler().label(dataset).guesses


@pytest.mark.parametrize("damage", DAMAGES)
def test_the_only_unnamed_box_may_be_on_an_unreadable_image(tmp_path, damage):
    path = write_scenes(tmp_path, [[Labelled("dog", "dog")], ["lemon"]])
    DAMAGES[damage](tmp_path / "images/1.png")

    result = labeler().label(adam.read(path))

    assert result.labels == ["dog", None]
    assert len(result.unreadable) == 1


@pytest.mark.parametrize("box", [[9, 9, 0, 20], [9, 9, 20, -5], [500, 9, 20, 20], [-30, 9, 30, 20]], ids=str)
def test_a_box_with_no_area_inside_the_image_stays_unnamed_and_is_counted(tmp_path, box):
    path = write_scenes(tmp_path, SCENES)
    edit_box(path, 1, bbox=box)
    edit_box(path, 2, bbox=box)

    result = labeler().label(adam.read(path))

    assert result.labels == ["apple", None, "dog", "cucumber"]
    assert (result.without_area, result.unreadable) == ([1], [])


def test_a_box_a_little_past_the_edge_is_named_and_written_as_it_came(tmp_path):
    path = write_scenes(tmp_path, SCENES)
    edit_box(path, 0, bbox=[-0.5, 8, 66.25, 57])

    result = labeler().label(adam.read(path))
    result.write(tmp_path / "out.json")

    assert result.labels[0] == "apple"
    assert load(tmp_path / "out.json")["annotations"][0]["bbox"] == [-0.5, 8, 66.25, 57]


def test_finding_no_image_is_an_error_that_says_where_it_looked(tmp_path):
    path, encoder = write_scenes(tmp_path, SCENES), ColourEncoder()
    shutil.rmtree(tmp_path / "images")
    (tmp_path / "elsewhere").mkdir()

    with pytest.raises(adam.AdamError, match=r"0\.png.*elsewhere.*--images"):
        labeler(encoder=encoder).label(adam.read(path, images=tmp_path / "elsewhere"))

    assert encoder.views == encoder.texts == 0
