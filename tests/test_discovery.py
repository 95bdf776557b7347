"""Finding and naming objects through the Python interface, on stand-in models."""

import json
import shutil
import sqlite3
from contextlib import closing
from dataclasses import dataclass, field, replace

import numpy as np
import pytest
from fake_scouts import ColourDetector
from fakes import (
    APPLE_OR_LEMON,
    BACKGROUND,
    CELL,
    COLOURS,
    SIDE,
    Labelled,
    ScriptedChat,
    draw,
    edit_box,
    files_in,
    labeler,
    load,
    names_in,
    write_scenes,
)
from finds import SCENES, assert_objects, objects_in, objects_of, read_photos, write_photos
from PIL import ExifTags, Image

import adam_label as adam
from adam_label.images import EXIF_TURNS
from adam_label.method.recurrence import DOUBLED
from adam_label.method.regions import DUPLICATE

pytestmark = pytest.mark.usefixtures("scouts")
both_recipes = pytest.mark.parametrize("recipe", ["default", "paper"])

TILED = adam.Recipe(tiles=2)
DROPPING_ALL = adam.Recipe(least_box_score=1)


@dataclass
class Misnaming(ColourDetector):
    says: dict[str, str] = field(default_factory=dict)

    def detect(self, picture):
        found = super().detect(picture)
        return replace(found, names=[self.says.get(name, name) for name in found.names])


def entries_in(repository):
    with closing(sqlite3.connect(repository)) as connection:
        return sorted(json.loads(name) for (name,) in connection.execute("SELECT name FROM entries"))


@pytest.fixture
def half_labelled(tmp_path):
    """`SCENES`, with a person's box, an unnamed one and a detector's. The other objects have none."""
    scenes = [[Labelled("apple", "SKU-17"), "lemon"], *SCENES[1:3], [Labelled("dog", "dog", 0.6), "cucumber"]]
    document = load(path := write_scenes(tmp_path, [*scenes, SCENES[4]]))
    document["annotations"] = [document["annotations"][row] for row in (0, 2, 7)]
    for box in document["annotations"]:  # Nobody draws as a model does.
        box |= {
            "bbox": [6.125, 9, 51.5, 45],
            "attributes": {"by": "Zoë"},
            "segmentation": [[8, 8, 56, 8, 9, 56]],
        }
    document["images"][0]["license"] = 3
    path.write_text(json.dumps(document | {"info": {"year": 2020}, "licenses": [{"id": 3}]}))
    return path


@both_recipes
def test_every_object_gets_a_box_and_its_name_though_the_detector_is_blind_to_some(tmp_path, recipe):
    result = labeler(recipe=recipe).label(read_photos(tmp_path))

    assert_objects(result, objects_in())
    assert result.discovered and result.searched == len(SCENES)
    assert list(result.box_scores) == list(result.guesses) == list(range(10))


def test_a_detector_that_finds_nothing_is_no_obstacle(tmp_path):
    assert_objects(labeler(detector=ColourDetector(knows=())).label(read_photos(tmp_path)), objects_in())


def test_images_in_memory_are_searched_unless_they_come_with_boxes():
    pixels, boxes = draw(["apple", "lemon"])
    given = {"images": [pixels], "boxes": [boxes[1:]], "labels": [["lemon"]]}

    bare = labeler().label_images(iter([Image.fromarray(pixels)]))

    assert_objects(bare, {"image-0": [(boxes[0], "apple"), (boxes[1], "lemon")]})
    assert labeler().label_images(**given).labels == ["lemon"]
    assert labeler().label_images(**given, discover=True).labels == ["lemon", "apple"]


@pytest.mark.parametrize("scenes", [[[]], [[], []], [*SCENES, []]], ids=["alone", "two", "among others"])
def test_an_image_with_nothing_in_it_gets_no_box_and_stays_listed(tmp_path, scenes):
    result = labeler().label(read_photos(tmp_path / "photos", scenes))
    result.write(out := tmp_path / "out.json")

    assert_objects(result, objects_in(scenes))
    assert len(load(out)["images"]) == len(scenes)


@pytest.mark.parametrize("recipe", ["default", TILED], ids=["whole", "tiled"])
@pytest.mark.parametrize("size", [(1, 1), (3, 2000), (2000, 1)], ids=str)
def test_a_speck_or_a_sliver_of_an_image_is_searched_like_any_other(size, recipe):
    assert labeler(recipe=recipe).label_images([Image.new("RGB", size)]).labels == []


@both_recipes
@pytest.mark.parametrize(
    "says", [{"lemon": "apple"}, {"apple": "airplane", "lemon": "", "dog": "N/A"}], ids=str
)
def test_a_detectors_wrong_name_does_not_win(tmp_path, recipe, says):
    detector = Misnaming(score=0.99, says=says)

    assert_objects(labeler(recipe=recipe, detector=detector).label(read_photos(tmp_path)), objects_in())


@pytest.mark.parametrize("hint", ["apple", "lemon"])
def test_a_detector_that_is_mostly_right_tips_a_doubtful_box(tmp_path, monkeypatch, hint):
    monkeypatch.setattr("fake_scouts.COLOURS", COLOURS | {"either": APPLE_OR_LEMON})
    detector = Misnaming(knows=("apple", "lemon", "either"), says={"either": hint})
    scenes = [*[["apple", "lemon"]] * 4, [APPLE_OR_LEMON]]

    result = labeler(detector=detector).label(read_photos(tmp_path, scenes))

    assert result.labels[-1] == hint and len(result.labels) == 9


def test_the_papers_prompts_list_sure_detections_as_known_but_never_a_boxs_own(tmp_path):
    dataset = read_photos(tmp_path, [["apple", "lemon"]])
    sure, doubtful = ScriptedChat(), ScriptedChat()

    labeler(recipe="paper", llm=sure, detector=ColourDetector(score=0.99)).label(dataset)
    labeler(recipe="paper", llm=doubtful, detector=ColourDetector(score=0.05)).label(dataset)

    def known(chat):
        """By whether the box that is asked about is the apple, on the left."""
        return {
            "left" in question.rpartition(" object at ")[2]: [name for name in COLOURS if name in question]
            for question in chat.questions
        }

    assert known(sure) == {True: ["lemon"], False: ["apple"]}
    assert known(doubtful) == {True: [], False: []}


@pytest.mark.parametrize("recipe", ["default", "paper", TILED], ids=["default", "paper", "tiled"])
def test_only_the_missing_boxes_are_added_and_nothing_else_changes(tmp_path, half_labelled, recipe):
    before, files = load(half_labelled), files_in(tmp_path)

    result = labeler(recipe=recipe).label(adam.read(half_labelled), discover=True)
    result.write(out := tmp_path / "out.json")

    after = load(out)
    (persons, unnamed, detectors), found = after["annotations"][:3], after["annotations"][3:]
    assert [persons, detectors] == before["annotations"][::2]
    assert (before["annotations"][1] | {"category_id": unnamed["category_id"]}).items() <= unnamed.items()
    assert unnamed["adam"] == {"source": "named", "name": "cucumber"}
    assert after["categories"][: len(before["categories"])] == before["categories"]
    assert all(after[key] == before[key] for key in ("images", "info", "licenses"))
    assert files.items() <= files_in(tmp_path).items()
    assert list(result.box_scores) == list(range(3, 10)) and len(found) == 7
    assert len({box["id"] for box in after["annotations"]}) == 10
    # The paper's recipe learns nothing from labels.
    apple = "apple" if recipe == "paper" else "SKU-17"
    expected = [["SKU-17", "lemon"], ["cucumber", apple], *SCENES[2:]]
    assert [[name for _, name in objects_of(result)[f"{image}.png"]] for image in range(5)] == expected


def test_a_persons_loose_box_is_not_doubled_by_a_tight_one():
    pixels, _ = draw(["apple", BACKGROUND, "lemon"])
    overlap = (DOUBLED + DUPLICATE) / 2  # Too little for the shapes alone to tell
    loose = [0, 0, SIDE**2 / overlap / CELL, CELL]

    assert labeler().label_images([pixels], [[loose]], [["apple"]], discover=True).labels == [
        "apple",
        "lemon",
    ]


def test_nothing_is_searched_for_unasked(half_labelled, scouts):
    result = labeler().label(adam.read(half_labelled))

    assert (len(result.labels), result.discovered, scouts.detector.calls) == (3, False, 0)


@both_recipes
def test_found_boxes_are_marked_and_score_at_most_their_box_score_also_when_named_again(tmp_path, recipe):
    first, second = tmp_path / "first.json", tmp_path / "second.json"
    labeler(recipe=recipe).label(read_photos(tmp_path / "images")).write(first)
    document = load(first)
    document["annotations"][0]["adam"]["box_score"] = 0.125  # Far below how sure its name is
    (edited := tmp_path / "edited.json").write_text(json.dumps(document))

    labeler(recipe=recipe).label(adam.read(edited)).write(second)

    for path in (first, second):
        assert len(load(path)["annotations"]) == 10
        for box, name in zip(load(path)["annotations"], names_in(path), strict=True):
            assert (box["adam"]["source"], box["adam"]["name"]) == ("found", name)
            assert 0 < box["score"] <= box["adam"]["box_score"] <= 1
    for before, after in zip(document["annotations"], load(second)["annotations"], strict=True):
        assert (after["bbox"], after["adam"]) == (before["bbox"], before["adam"])


@pytest.mark.parametrize("recipe", ["default", "paper", TILED], ids=["default", "paper", "tiled"])
def test_searching_its_own_output_adds_nothing(tmp_path, recipe):
    namer = labeler(recipe=recipe)
    (first := namer.label(read_photos(tmp_path / "images"))).write(out := tmp_path / "out.json")

    second = namer.label(adam.read(out), discover=True)

    assert first.box_scores and not second.box_scores
    assert objects_of(second) == objects_of(first)


@both_recipes
def test_a_list_of_names_leaves_out_the_found_objects_that_fit_none(tmp_path, recipe):
    listed = ["apple", "cucumber"]
    namer = labeler(recipe=recipe)

    result = namer.label(read_photos(tmp_path), listed)

    wanted = {
        image: [each for each in objects if each[1] in listed] for image, objects in objects_in().items()
    }
    assert_objects(result, {image: objects for image, objects in wanted.items() if objects})
    assert (result.unlisted_regions, result.unlisted) == (6, [])
    assert entries_in(namer.repository) == ["apple", "apple", "cucumber", "cucumber"]


@pytest.mark.parametrize("allow_none", [False, True])
def test_a_given_box_is_kept_whether_or_not_a_listed_name_fits(half_labelled, allow_none):
    result = labeler().label(adam.read(half_labelled), ["lemon"], allow_none=allow_none, discover=True)

    assert result.labels == ["SKU-17", None if allow_none else "lemon", "dog", "lemon", "lemon"]
    assert result.unlisted == [1] * allow_none


def test_dropped_regions_leave_no_box_no_class_and_no_entry(tmp_path):
    namer = labeler(recipe=DROPPING_ALL)

    result = namer.label(read_photos(tmp_path))

    assert result.encoded and (result.labels, result.new_classes, result.unlisted_regions) == ([], {}, 0)
    assert entries_in(namer.repository) == []


def test_a_higher_least_box_score_drops_the_least_likely_boxes_and_only_those(tmp_path):
    dataset = read_photos(tmp_path)
    scores = sorted(labeler().label(dataset).box_scores.values())
    namer = labeler(recipe=adam.Recipe(least_box_score=(least := (scores[0] + scores[-1]) / 2)))

    result = namer.label(dataset)

    assert sorted(result.box_scores.values()) == [score for score in scores if score > least] != scores
    assert entries_in(namer.repository) == sorted(result.labels)
    assert len(result.embeddings) == len(result.entropy) == len(result.labels)


def test_regions_that_a_later_run_drops_lose_their_entries(tmp_path):
    dataset, repository = read_photos(tmp_path / "photos"), tmp_path / "r.adam"
    labeler(repository).label(dataset)

    result = labeler(repository, recipe=DROPPING_ALL).label(dataset)

    assert entries_in(repository) == result.labels == []


def lopsided():
    """A picture that no turn or flip maps onto itself, and the boxes of its apple and its cucumber."""
    pixels = np.full((128, 192, 3), BACKGROUND, np.uint8)
    pixels[8:56, 16:72], pixels[64:112, 112:160] = COLOURS["apple"], COLOURS["cucumber"]
    return Image.fromarray(pixels), [([16, 8, 56, 48], "apple"), ([112, 64, 48, 48], "cucumber")]


def save_turned(picture, path, orientation):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    picture.save(path, exif=exif)


def stating(folder, width, height):
    images = [{"id": 1, "file_name": "a.png", "width": width, "height": height}]
    (folder / "a.json").write_text(json.dumps({"images": images, "annotations": [], "categories": []}))
    return adam.read(folder / "a.json")


def test_a_turned_photo_alone_gets_boxes_on_the_upright_picture(tmp_path):
    upright, objects = lopsided()
    save_turned(upright.transpose(Image.Transpose.ROTATE_90), tmp_path / "a.png", 6)

    result = labeler().label(adam.read(tmp_path))

    assert_objects(result, {"a.png": objects})
    assert result.dataset.images[0].size == upright.size


@pytest.mark.parametrize(
    ("orientation", "scale"),
    [(1, 3), (1, 0.5), (6, 2), *((number, 1) for number, turn in EXIF_TURNS.items() if turn.swaps_axes)],
)
def test_boxes_are_in_the_coordinates_that_the_annotations_state(tmp_path, orientation, scale):
    stored, objects = lopsided()
    save_turned(stored, tmp_path / "a.png", orientation)

    result = labeler().label(stating(tmp_path, 192 * scale, 128 * scale), discover=True)

    assert_objects(result, {"a.png": [(np.multiply(box, scale), name) for box, name in objects]})


def test_a_given_box_on_a_turned_and_resized_image_is_not_doubled(tmp_path):
    stored, objects = lopsided()
    save_turned(stored, tmp_path / "a.png", 8)
    stating(tmp_path, 384, 256)
    given = {"annotations": [{"id": 1, "image_id": 1, "bbox": [32, 16, 112, 96]}]}
    (tmp_path / "a.json").write_text(json.dumps(load(tmp_path / "a.json") | given))

    result = labeler().label(adam.read(tmp_path / "a.json"), discover=True)

    assert_objects(result, {"a.png": [(np.multiply(box, 2), name) for box, name in objects]})


def test_copies_of_an_image_each_get_its_boxes(tmp_path):
    write_photos(tmp_path)
    for name in ("copy.png", "other copy.png"):
        shutil.copy(tmp_path / "1.png", tmp_path / name)

    result = labeler().label(adam.read(tmp_path))

    assert_objects(
        result, objects_in() | dict.fromkeys(["copy.png", "other copy.png"], objects_in()["1.png"])
    )


def test_a_copy_with_no_boxes_gets_those_that_its_labelled_twin_has():
    pixels, boxes = draw(["apple", "lemon"])

    result = labeler().label_images([pixels] * 2, [boxes, []], [["apple", "lemon"], []], discover=True)

    assert_objects(result, dict.fromkeys(["image-0", "image-1"], objects_in([["apple", "lemon"]])["0.png"]))


def test_tiles_find_each_object_once_that_is_too_small_to_see_in_the_whole(scouts, monkeypatch):
    def shortsighted(picture, detect=scouts.detector.detect):
        found = detect(picture)
        large = found.boxes[:, 2] - found.boxes[:, 0] > picture.width / 12
        return replace(found, scores=found.scores * large)

    def seeing_no_speck(picture, points, outline=scouts.outliner.outline):
        drawn = outline(picture, points)
        large = (drawn.masks > 0).mean(axis=(1, 2)) > 1 / 12**2
        return replace(drawn, masks=drawn.masks[large], quality=drawn.quality[large])

    monkeypatch.setattr(scouts.detector, "detect", shortsighted)
    monkeypatch.setattr(scouts.outliner, "outline", seeing_no_speck)
    # In a corner, in all four tiles, in two, and a large one that every tile cuts or misses.
    objects = [([0, 0, 32, 32], "apple"), ([136, 328, 176, 96], "dog"), ([208, 208, 32, 32], "lemon")]
    objects.append(([384, 208, 32, 32], "apple"))
    pixels = np.full((448, 448, 3), BACKGROUND, np.uint8)
    for (x, y, width, height), name in objects:
        pixels[y : y + height, x : x + width] = COLOURS[name]

    assert_objects(labeler().label_images([pixels]), {"image-0": objects[1:2]})
    assert_objects(labeler(recipe=TILED).label_images([pixels]), {"image-0": objects}, pixels=2)


@pytest.mark.parametrize("box", [[20, 20, 48, 48], [20, 20, 24, 24]], ids=["loose", "round a part"])
def test_a_box_that_fits_its_object_badly_is_not_doubled(tmp_path, box):
    edit_box(path := write_scenes(tmp_path, [[Labelled("apple", "apple")]]), 0, bbox=box)

    assert labeler().label(adam.read(path), discover=True).labels == ["apple"]


def test_a_crowd_keeps_its_own_class_from_being_added_and_no_other(tmp_path):
    document = load(path := write_scenes(tmp_path, [[Labelled("apple", "apple"), "apple", "apple", "dog"]]))
    document["annotations"] = [document["annotations"][0] | {"bbox": [0, 0, 4 * CELL, CELL], "iscrowd": 1}]
    path.write_text(json.dumps(document))

    assert labeler().label(adam.read(path), discover=True).labels == ["apple", "dog"]


def test_a_run_on_images_alone_keeps_what_people_taught_about_them(tmp_path):
    path, repository = write_scenes(tmp_path, [[Labelled("apple", "pomme"), "lemon"]]), tmp_path / "r.adam"
    edit_box(path, 0, bbox=[9, 9, 46, 46])
    labeler(repository).label(adam.read(path))

    labeler(repository).label(adam.read(tmp_path / "images"))

    assert labeler(repository).label(
        adam.read(write_scenes(tmp_path / "later", [["dog", "apple"]]))
    ).labels == ["dog", "pomme"]


def test_one_image_with_thousands_of_boxes_does_not_spoil_the_search_of_the_others(tmp_path):
    document = load(path := write_scenes(tmp_path, [[Labelled("apple", "apple")], ["dog"]]))
    document["annotations"] = [document["annotations"][0] | {"id": id_} for id_ in range(17_000)]
    path.write_text(json.dumps(document))

    assert labeler().label(adam.read(path), discover=True).counts == {"dog": 1}


@pytest.mark.parametrize("out", ["named.json", "holiday/named.json", "results/named.json"])
def test_the_output_finds_its_own_photos_again_and_not_others_of_their_names(tmp_path, out):
    write_scenes(tmp_path, [["apple"]])
    (tmp_path / "images").rename(tmp_path / "holiday")
    write_scenes(tmp_path, [["dog"]])
    labeler().label(adam.read(tmp_path / "holiday")).write(tmp_path / out)

    assert labeler().label(adam.read(tmp_path / out)).labels == ["apple"]
    assert tmp_path.name not in (tmp_path / out).read_text()
