"""What a search stores, skips and holds, on stand-in models."""

import json
import shutil
import sqlite3
import weakref
from contextlib import closing

import pytest
from fakes import ColourEncoder, Interrupted, ScriptedChat, draw, labeler, load, read_scenes, write_scenes
from finds import (
    SCENES,
    assert_objects,
    everything_in,
    objects_in,
    objects_of,
    read_photos,
    truncate,
    write_photos,
)
from PIL import Image

import adam_label as adam
from adam_label.repository.store import Repository
from adam_label.stages import search
from adam_label.stages.scouts import Scouts

pytestmark = pytest.mark.usefixtures("scouts")
any_teachers = pytest.mark.parametrize("teachers", [2, 99], indirect=True)


@pytest.fixture
def teachers(request, monkeypatch):
    monkeypatch.setattr(search, "MOST_TEACHERS", request.param)
    return request.param


@pytest.fixture
def photos(tmp_path):
    return write_photos(tmp_path / "photos")


def calls(scouts):
    return [model.calls for model in vars(scouts).values()]


def count_calls(monkeypatch, owner, name, stop_after=None):
    """The list gains the arguments of each call that is let through."""
    made, original = [], getattr(owner, name)

    def counted(*arguments):
        if len(made) == stop_after:
            raise Interrupted
        made.append(arguments)
        return original(*arguments)

    monkeypatch.setattr(owner, name, counted)
    return made


@any_teachers
@pytest.mark.parametrize("tiles", [1, 2])
def test_a_picture_is_shown_to_the_models_once_and_a_rerun_calls_none(
    tmp_path, photos, scouts, teachers, tiles
):
    recipe, encoder, chat = adam.Recipe(tiles=tiles), ColourEncoder(), ScriptedChat()
    first = labeler(tmp_path / "r.adam", recipe=recipe).label(adam.read(photos))
    before = calls(scouts)

    second = labeler(tmp_path / "r.adam", recipe=recipe, encoder=encoder, llm=chat).label(adam.read(photos))

    assert before[:2] == [len(SCENES) * {1: 1, 2: 5}[tiles]] * 2 and calls(scouts) == before
    assert (encoder.views, encoder.texts, chat.questions) == (0, 0, [])
    assert (first.searched, second.searched, second.encoded) == (len(SCENES), 0, 0)
    assert everything_in(second) == everything_in(first)


@pytest.mark.parametrize("teachers", [3], indirect=True)
@pytest.mark.parametrize(
    ("owner", "step", "done", "searched"),
    [
        (Scouts, "glance", 1, 0),
        (Scouts, "search", 0, 0),
        (Scouts, "search", 2, 2),
        (Scouts, "search", 4, 4),
        (ColourEncoder, "embed_views", 0, 5),
        (Repository, "replace_entries", 0, 5),
    ],
    ids=["learning", "taught", "searching", "at the last image", "seeing", "remembering"],
)
def test_a_resumed_run_equals_an_unbroken_one_and_repeats_no_finished_image(
    tmp_path, photos, scouts, teachers, monkeypatch, owner, step, done, searched
):
    unbroken = labeler().label(adam.read(photos))
    with monkeypatch.context() as patch, pytest.raises(Interrupted):
        count_calls(patch, owner, step, stop_after=done)
        labeler(tmp_path / "r.adam").label(adam.read(photos))
    searches, before = count_calls(monkeypatch, Scouts, "search"), scouts.detector.calls

    resumed = labeler(tmp_path / "r.adam").label(adam.read(photos))

    assert everything_in(resumed) == everything_in(unbroken)
    assert resumed.searched == len(searches) == len(SCENES) - searched
    assert scouts.detector.calls - before == len(SCENES) - searched


@any_teachers
def test_a_changed_image_is_searched_afresh(photos, teachers):
    namer, scenes = labeler(), [["dog", "lemon", "apple"], *SCENES[1:]]
    namer.label(adam.read(photos))

    assert_objects(namer.label(read_photos(photos, scenes)), objects_in(scenes))


def test_regions_found_with_another_lesson_are_not_reused(photos):
    namer = labeler()
    namer.label(adam.read(photos / "1.png"))

    result = namer.label(adam.read(photos))

    assert result.searched == len(SCENES)
    assert result.box_scores == labeler().label(adam.read(photos)).box_scores


@pytest.mark.parametrize("role", ["detector", "describer", "outliner"])
def test_another_model_searches_afresh(tmp_path, photos, scouts, role):
    first = labeler(tmp_path / "r.adam").label(adam.read(photos))
    vars(getattr(scouts, role)).update({"score": 0.8} if role == "detector" else {"identity": "another"})

    second = labeler(tmp_path / "r.adam").label(adam.read(photos))

    assert second.searched == len(SCENES) and second.settings[role] != first.settings[role]
    assert everything_in(second) == everything_in(labeler().label(adam.read(photos)))


def test_other_names_or_another_threshold_need_no_new_search(tmp_path, photos):
    labeler(tmp_path / "r.adam").label(adam.read(photos))

    namer = labeler(tmp_path / "r.adam", recipe=adam.Recipe(least_box_score=0.9))

    assert namer.label(adam.read(photos), ["apple"]).searched == 0


@any_teachers
def test_the_names_and_order_of_the_files_change_nothing(tmp_path, photos, teachers):
    (renamed := tmp_path / "renamed").mkdir()
    new_name = {f"{index}.png": f"{letter}.png" for index, letter in enumerate("ecadb")}
    for old, new in new_name.items():
        shutil.copy(photos / old, renamed / new)

    first, second = (labeler().label(adam.read(folder)) for folder in (photos, renamed))

    assert {new_name[name]: objects for name, objects in objects_of(first).items()} == objects_of(second)
    assert sorted(first.box_scores.values()) == pytest.approx(sorted(second.box_scores.values()), abs=2e-4)


@pytest.mark.parametrize("teachers", [1], indirect=True)
@pytest.mark.parametrize("labelled", [0, 2, 3])
def test_an_image_with_boxes_teaches_first(scouts, teachers, monkeypatch, labelled):
    glances = count_calls(monkeypatch, Scouts, "glance")
    images = [draw(scene, index)[0] for index, scene in enumerate(SCENES)]
    boxes = [[[8, 8, 48, 48]] * (index == labelled) for index in range(len(SCENES))]

    labeler().label_images(images, boxes, discover=True)

    assert [len(given) for *_, given in glances] == [1, 0, 0, 0, 0]


@pytest.mark.parametrize("teachers", [3], indirect=True)
@pytest.mark.parametrize("tiles", [1, 2])
def test_only_the_teachers_glances_are_held(tmp_path, teachers, monkeypatch, tiles):
    glances, alive, glance = [], [], Scouts.glance

    def watched(*arguments):
        alive.append(sum(each() is not None for each in glances))
        glances.append(weakref.ref(new := glance(*arguments)))
        return new

    monkeypatch.setattr(Scouts, "glance", watched)

    labeler(recipe=adam.Recipe(tiles=tiles)).label(read_photos(tmp_path, [["apple"]] * 12))

    assert len(glances) >= 12 and max(alive) <= teachers + 1  # And that of the picture in hand
    assert not any(each() for each in glances)


def test_the_models_are_released_before_the_encoder_starts(photos, scouts):
    encoder, views_at_release = ColourEncoder(), []
    for model in vars(scouts).values():
        model.release = lambda: views_at_release.append(encoder.views)

    labeler(encoder=encoder).label(adam.read(photos))

    assert views_at_release == [0, 0, 0] and encoder.views


@pytest.mark.parametrize("teachers", [2], indirect=True)
def test_each_phase_reports_its_progress_to_the_end(photos, teachers):
    bars = []

    def progress(items, *, description, total):
        bars.append(bar := {"title": description, "total": total, "done": 0})
        for item in items:
            yield item
            bar["done"] += 1

    namer = labeler(progress=progress)
    namer.label(adam.read(photos))
    first = {bar["title"]: bar["total"] for bar in bars}
    assert all(bar["done"] == bar["total"] for bar in bars)
    bars.clear()
    namer.label(adam.read(photos))

    phases = {"Learning what to look for": teachers, "Finding objects": len(SCENES)}
    assert phases.items() <= first.items()
    assert not phases.keys() & {bar["title"] for bar in bars}


@pytest.mark.parametrize("spoil", [truncate, lambda path: path.write_text("no image")], ids=["cut", "text"])
def test_an_unreadable_image_is_reported_and_the_rest_is_as_without_it(tmp_path, photos, spoil):
    without = labeler().label(adam.read(photos))
    Image.fromarray(draw(["dog"])[0]).save(bad := photos / "2 bad.png")
    spoil(bad)

    result = labeler().label(adam.read(photos))
    result.write(out := tmp_path / "out.json")

    assert [str(bad) in line for line in result.unreadable] == [True]
    assert everything_in(result) == everything_in(without) and result.searched == len(SCENES)
    assert [image["file_name"] for image in load(out)["images"]] == list(objects_in())


@pytest.mark.parametrize("teachers", [1], indirect=True)
@pytest.mark.parametrize("teaches", [True, False], ids=["the only teacher", "beyond the teachers"])
def test_a_truncated_image_spoils_nothing_and_is_searched_once_it_is_mended(tmp_path, teachers, teaches):
    scenes = [["apple", "lemon"], ["lemon", "dog"], ["dog", "apple"]]
    document = load(source := write_scenes(tmp_path, scenes))
    del document["annotations"][2:]  # Only the first image has boxes, so it is the teacher.
    source.write_text(json.dumps(document))
    dataset, namer = adam.read(source), labeler()
    whole = (bad := tmp_path / ("images/0.png" if teaches else "images/1.png")).read_bytes()
    truncate(bad)

    first, again = namer.label(dataset, discover=True), namer.label(dataset, discover=True)
    bad.write_bytes(whole)
    mended = namer.label(dataset, discover=True)

    assert [str(bad) in line for line in first.unreadable] == [True] and again.unreadable == first.unreadable
    left = {"0.png": [(box, None) for box in draw(scenes[0])[1]]} if teaches else {}
    rest = {name: objects for name, objects in objects_in(scenes).items() if name != bad.name}
    assert_objects(first, rest | left)
    assert (first.searched, again.searched) == (2, 0) and everything_in(again) == everything_in(first)
    assert_objects(mended, objects_in(scenes))
    assert not mended.unreadable


@any_teachers
def test_when_no_image_can_be_read_each_is_reported_and_no_model_is_called(photos, scouts, teachers):
    for path in photos.iterdir():
        truncate(path)

    result = labeler().label(adam.read(photos))

    assert (len(result.unreadable), result.labels, result.searched) == (len(SCENES), [], 0)
    assert calls(scouts) == [0, 0, 0]


def test_annotations_whose_images_are_all_missing_are_an_error(tmp_path):
    read_scenes(tmp_path, [[], []])
    shutil.rmtree(tmp_path / "images")

    with pytest.raises(adam.AdamError, match="--images"):
        labeler().label(adam.read(tmp_path / "annotations.json"), discover=True)


def test_a_repository_from_before_discovery_is_searched_with_and_loses_nothing(tmp_path, photos):
    def dump():
        with closing(sqlite3.connect(repository)) as connection:
            return {*connection.iterdump(), connection.execute("PRAGMA user_version").fetchone()}

    repository, older = tmp_path / "r.adam", read_scenes(tmp_path / "older", [["dog", "lemon"]])
    named = labeler(repository).label(older)
    with closing(sqlite3.connect(repository)) as connection:
        connection.executescript("DROP TABLE IF EXISTS regions; PRAGMA user_version = 1;")
    before = dump()

    found = labeler(repository).label(adam.read(photos))

    assert_objects(found, objects_in())
    assert found.continued and named.new_classes.items() <= found.new_classes.items()
    assert before < dump()
    assert labeler(repository).label(older).encoded == 0
