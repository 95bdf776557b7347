import hashlib
import sqlite3
from contextlib import closing

import numpy as np
import pytest

from adam_label.errors import AdamError
from adam_label.repository import store
from adam_label.repository.store import FORMAT_VERSION, Entry, Scope, as_stored, key_of, open_repository


@pytest.fixture
def path(tmp_path):
    return tmp_path / "my répository?#%20.db"


@pytest.fixture
def repository(path):
    with open_repository(path) as opened:
        yield opened


SCOPE, OTHER = Scope(b"encoder", b"these"), Scope(b"encoder", b"other")


def entry(image, name, trust=1.0, left=0.0):
    return Entry(image, [left, 0.0, 9.0, 9.0], np.ones(2), name, "label", trust)


def listed(repository, settings=SCOPE, except_images=(), per_name=99):
    return [(e.image, e.name) for e in repository.entries(settings, except_images, per_name)]


def execute(path, script):
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(script)


def assert_refused_and_unchanged(path, advice):
    before = path.read_bytes()
    with pytest.raises(AdamError, match=advice) as raised, open_repository(path):
        pass
    assert str(raised.value).startswith(str(path))
    assert path.read_bytes() == before
    assert list(path.parent.iterdir()) == [path]


@pytest.mark.parametrize("text", ["", "007", "null", 'it\'s "5" \\ ;', "a\nb\0c", "猫 🐕", "\udc80"])
def test_any_text_is_there_on_the_next_opening(path, text):
    with open_repository(path) as repository:
        repository.add_answers([(b"key", text, [text, "cat"])])
        repository.extend_vocabulary({text: text, "cat": 7})
        repository.replace_entries(
            SCOPE, [Entry("image", [0.1, 2, 3, 1e6], np.array([0.5, -0.25]), text, "named", 0.3, [text])]
        )
    with open_repository(path) as repository:
        assert repository.answer(b"key") == [text, "cat"]
        assert repository.vocabulary() == [(text, text), ("cat", 7)]
        (found,) = repository.entries(SCOPE, [], 1)
    assert (found.image, found.box, found.embedding.tolist()) == ("image", [0.1, 2, 3, 1e6], [0.5, -0.25])
    assert (found.name, found.source, found.trust, found.candidates) == (text, "named", 0.3, [text])


def test_vectors_come_back_flat_and_rounded_as_stored(repository):
    # Half precision has steps of 2 ** -14 at 0.1, and 0.1 * 2 ** 14 = 1638.4.
    vectors = np.array([[0.1, 1], [-2, 0]])
    repository.add_vectors({b"key": vectors})
    assert (
        repository.vectors(b"key").tolist() == as_stored(vectors).ravel().tolist() == [1638 / 2**14, 1, -2, 0]
    )
    assert repository.vectors(b"other") is None


def test_an_empty_answer_is_not_a_missing_one(repository):
    repository.add_answers([(b"key", "What?", [])])
    assert (repository.answer(b"key"), repository.answer(b"other")) == ([], None)


def test_outputs_are_known_by_their_digest(repository):
    repository.add_output(b"one")
    repository.add_output(b"one")
    assert (repository.has_output(b"one"), repository.has_output(b"two")) == (True, False)


def test_the_vocabulary_only_grows_oldest_first(repository):
    repository.extend_vocabulary({"yak": 9, "cat": 1})
    repository.extend_vocabulary({"ant": 1, "cat": 1, "yak": "9"})
    assert repository.vocabulary() == [("yak", 9), ("cat", 1), ("ant", 1), ("yak", "9")]


def test_entries_replace_those_of_their_own_images_and_settings_only(repository):
    repository.replace_entries(SCOPE, [entry("a", "cat"), entry("a", "dog", left=1), entry("b", "cow")])
    repository.replace_entries(OTHER, [entry("a", "ant")])
    repository.replace_entries(SCOPE, [entry("a", "yak", left=2)])
    repository.replace_entries(SCOPE, [])
    assert listed(repository) == [("a", "yak"), ("b", "cow")]
    assert listed(repository, OTHER) == [("a", "ant")]


def test_of_two_entries_for_one_box_the_later_is_kept(repository):
    repository.replace_entries(SCOPE, [entry("a", "cat"), entry("a", "dog")])
    assert listed(repository) == [("a", "dog")]


@pytest.mark.parametrize(
    ("except_images", "per_name", "images"),
    [([], 1, "bd"), ([], 2, "bcd"), (["b"], 2, "acd"), (["b", "d"], 1, "c"), ([], 0, "")],
)
def test_each_name_is_capped_to_its_most_trusted_entries_on_other_images(
    repository, except_images, per_name, images
):
    cats = [entry("c", "cat", 0.5), entry("b", "cat", 0.9), entry("a", "cat", 0.2)]
    repository.replace_entries(SCOPE, [entry("d", "dog", 0.1), *cats])
    repository.replace_entries(OTHER, [entry("e", "cat", 1)])
    assert "".join(image for image, _ in listed(repository, SCOPE, except_images, per_name)) == images


def test_more_images_can_be_left_out_than_sqlite_takes_parameters(repository):
    repository.replace_entries(SCOPE, [entry("123", "cat"), entry("a", "dog")])
    assert listed(repository, except_images=[str(i) for i in range(40_000)]) == [("a", "dog")]


def test_an_interrupted_write_is_undone_and_earlier_ones_stay(path):
    def answers():
        yield b"second", "What?", ["dog"]
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt), open_repository(path) as repository:
        repository.add_answers([(b"first", "What?", ["cat"])])
        repository.add_answers(answers())
    with open_repository(path) as repository:
        assert (repository.answer(b"first"), repository.answer(b"second")) == (["cat"], None)


def test_a_repository_is_created_with_its_folders_and_is_new_only_once(tmp_path):
    for expected in (True, False):
        with open_repository(tmp_path / "a" / "b" / "adam.db") as repository:
            assert repository.is_new == expected


def test_a_newer_format_is_refused_and_left_unchanged(path):
    with open_repository(path):
        pass
    execute(path, f"PRAGMA user_version = {FORMAT_VERSION + 1}")
    assert_refused_and_unchanged(path, f"has format {FORMAT_VERSION + 1}.*Upgrade")


@pytest.mark.parametrize("journal", ["DELETE", "WAL"])
def test_another_programs_database_is_refused_and_left_unchanged(path, journal):
    execute(
        path, f"PRAGMA journal_mode = {journal}; CREATE TABLE entries (x); INSERT INTO entries VALUES (1)"
    )
    assert_refused_and_unchanged(path, "not an ADAM repository")


@pytest.mark.parametrize("content", [b"\n", b"{}", b'{"images": []}' * 500], ids=["a byte", "short", "long"])
def test_a_file_that_is_no_database_is_refused_and_left_unchanged(path, content):
    path.write_bytes(content)
    assert_refused_and_unchanged(path, "not an ADAM repository")


def test_a_truncated_repository_is_refused_and_left_unchanged(path):
    with open_repository(path):
        pass
    path.write_bytes(path.read_bytes()[:5000])
    assert_refused_and_unchanged(path, "damaged")


@pytest.mark.parametrize(("place", "advice"), [(".", "can't be used"), ("file/adam.db", "can't be created")])
def test_a_path_that_cannot_hold_a_file_is_refused(tmp_path, place, advice):
    (tmp_path / "file").touch()
    with pytest.raises(AdamError, match=advice), open_repository(tmp_path / place):
        pass


def test_a_second_opener_is_refused_until_the_first_is_done(monkeypatch, path):
    monkeypatch.setattr(store, "LOCK_WAIT_SECONDS", 0)
    for digest in (b"while new", b"while only reading"):
        with open_repository(path) as first:
            with pytest.raises(AdamError, match="another run is using"), open_repository(path):
                pass
            first.add_output(digest)
            assert first.has_output(digest)


def test_keys_are_stable_and_tell_apart_what_joining_would_confuse():
    assert key_of("é", (1, 0.5)) == hashlib.sha256(rb"('\xe9', (1, 0.5))").digest()
    parts = [("ab", "c"), ("a", "bc"), ("abc",), (("ab", "c"),), (1,), ("1",), ("\udc80",)]
    assert len({key_of(*each) for each in parts}) == len(parts)
