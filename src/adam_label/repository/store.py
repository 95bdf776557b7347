"""The embedding-label repository: one SQLite file. docs/repository.md has the format."""

import hashlib
import json
import sqlite3
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np

from adam_label.arrays import Floats
from adam_label.errors import AdamError

APPLICATION_ID = int.from_bytes(b"ADAM")
FORMAT_VERSION = 1
STORED = np.dtype("<f2")
LOCK_WAIT_SECONDS = 1

SCHEMA = f"""
CREATE TABLE vocabulary (name TEXT NOT NULL, class_id TEXT NOT NULL, UNIQUE (name, class_id));
CREATE TABLE outputs (digest BLOB PRIMARY KEY);
CREATE TABLE labels (image TEXT NOT NULL, box TEXT NOT NULL, name TEXT NOT NULL, UNIQUE (image, box));
CREATE TABLE entries (
    encoder BLOB NOT NULL, settings BLOB NOT NULL, image TEXT NOT NULL, box TEXT NOT NULL,
    embedding BLOB NOT NULL, name TEXT NOT NULL, source TEXT NOT NULL, trust REAL NOT NULL,
    candidates TEXT NOT NULL, location TEXT NOT NULL, UNIQUE (settings, image, box)
);
CREATE TABLE embeddings (key BLOB PRIMARY KEY, vectors BLOB NOT NULL);
CREATE TABLE answers (key BLOB PRIMARY KEY, question TEXT NOT NULL, names TEXT NOT NULL);
PRAGMA application_id = {APPLICATION_ID};
PRAGMA user_version = {FORMAT_VERSION};
"""
# Made by the first search. It can be recomputed, and a release that doesn't know it passes it by.
REGIONS = "CREATE TABLE IF NOT EXISTS regions (key BLOB PRIMARY KEY, regions TEXT NOT NULL)"

# A person's label overrides a box's name, and counts under any settings that share the encoder.
SELECT_ENTRIES = """
WITH excepted AS (SELECT value FROM json_each(:excepted)),
usable AS (
    SELECT entries.rowid AS id, image, box, coalesce(labels.name, entries.name) AS name,
        iif(labels.name IS NULL, source, 'label') AS source, iif(labels.name IS NULL, trust, 1.0) AS trust,
        max(settings = :settings)  -- Of a box's entries, this picks the one made with these settings.
    FROM entries LEFT JOIN labels USING (image, box)
    WHERE encoder = :encoder AND (settings = :settings OR labels.name IS NOT NULL)
        AND image NOT IN excepted AND location NOT IN excepted
    GROUP BY image, box
),
ranked AS (
    SELECT *, row_number() OVER (PARTITION BY name ORDER BY trust DESC, image, box) AS rank FROM usable
)
SELECT r.image, r.box, embedding, r.name, r.source, r.trust, candidates, location
FROM ranked AS r JOIN entries ON entries.rowid = id WHERE rank <= :per_name ORDER BY r.image, r.box
"""

DELETE_ENTRIES = """
DELETE FROM entries WHERE settings = ? AND image = ? AND NOT (
    ? AND EXISTS (SELECT 1 FROM labels WHERE labels.image = entries.image AND labels.box = entries.box)
)
"""

ADVICE = {
    "SQLITE_BUSY": "another run is using this repository. Wait for it to end, or use another",
    "SQLITE_NOTADB": "not an ADAM repository. Choose another path for it",
    "SQLITE_CORRUPT": "this repository is damaged. Restore it, or move it away to start afresh",
    "SQLITE_FULL": "the disk is full. Free some space and run the same command again",
}


@dataclass(frozen=True)
class Entry:
    """A box that a run has named or learned from."""

    image: str  # The fingerprint of its content
    box: Sequence[float]
    embedding: Floats
    name: str
    source: Literal["label", "named"]  # From the input, or ADAM's guess
    trust: float
    candidates: Sequence[str] = ()  # The language model's
    location: str = ""  # A key for the image's path


class Scope(NamedTuple):
    """Keys for what an entry was made with."""

    encoder: bytes
    settings: bytes  # Everything, the encoder included


def key_of(*parts: object) -> bytes:
    """A key for all that produced a value. Text, numbers and tuples of them only, whose `repr` is exact."""
    return hashlib.sha256(ascii(parts).encode()).digest()


def as_stored(vectors: Floats) -> Floats:
    """Rounded as storing would, so that a resumed run works with the very same numbers as a fresh one."""
    return vectors.astype(STORED).astype(np.float32)


@contextmanager
def open_repository(path: Path) -> Iterator["Repository"]:
    """Locked against other runs until the block ends. Each write is one transaction."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        if path.is_file() and path.stat().st_size == 1:  # SQLite would take it for empty, and overwrite it.
            raise AdamError(f"{path}: {ADVICE['SQLITE_NOTADB']}.")
    except OSError as error:
        raise AdamError(f"{path}: the repository can't be created ({error.strerror}).") from error
    try:
        with closing(sqlite3.connect(path, timeout=LOCK_WAIT_SECONDS)) as connection:
            yield Repository(connection, path)
    except sqlite3.Error as error:
        fallback = (
            f"the repository can't be used ({error}). Check the path, its permissions and the free space"
        )
        raise AdamError(f"{path}: {ADVICE.get(getattr(error, 'sqlite_errorname', ''), fallback)}.") from error


class Repository:
    """Users' text is stored as JSON, which can hold any string that their files can."""

    def __init__(self, connection: sqlite3.Connection, path: Path) -> None:
        self._db = connection
        connection.executescript("PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE; COMMIT;")
        application, version, tables = connection.execute(
            "SELECT *, (SELECT count(*) FROM sqlite_master) FROM pragma_application_id, pragma_user_version"
        ).fetchone()
        self.is_new = tables == 0
        if self.is_new:
            connection.executescript(f"BEGIN; {SCHEMA} COMMIT;")
        elif application != APPLICATION_ID:
            raise AdamError(f"{path}: {ADVICE['SQLITE_NOTADB']}.")
        elif version > FORMAT_VERSION:
            raise AdamError(
                f"{path}: this repository has format {version}, and this ADAM reads up to {FORMAT_VERSION}. "
                "Upgrade adam-label."
            )

    def vectors(self, key: bytes) -> Floats | None:
        """Flat, whatever shape they were stored in."""
        row = self._db.execute("SELECT vectors FROM embeddings WHERE key = ?", [key]).fetchone()
        return row and _from_blob(row[0])

    def add_vectors(self, vectors: Mapping[bytes, Floats]) -> None:
        with self._db:
            rows = ((key, _to_blob(value)) for key, value in vectors.items())
            self._db.executemany("INSERT OR REPLACE INTO embeddings VALUES (?, ?)", rows)

    def answer(self, key: bytes) -> list[str] | None:
        row = self._db.execute("SELECT names FROM answers WHERE key = ?", [key]).fetchone()
        return row and list(json.loads(row[0]))

    def add_answers(self, answers: Iterable[tuple[bytes, str, Sequence[str]]]) -> None:
        with self._db:
            rows = ((key, json.dumps(question), json.dumps(names)) for key, question, names in answers)
            self._db.executemany("INSERT OR REPLACE INTO answers VALUES (?, ?, ?)", rows)

    def regions(self, key: bytes) -> list[list[object]] | None:
        self._db.execute(REGIONS)
        row = self._db.execute("SELECT regions FROM regions WHERE key = ?", [key]).fetchone()
        return row and list(json.loads(row[0]))

    def add_regions(self, key: bytes, regions: list[list[object]]) -> None:
        with self._db:
            self._db.execute(REGIONS)
            self._db.execute("INSERT OR REPLACE INTO regions VALUES (?, ?)", [key, json.dumps(regions)])

    def entries(self, scope: Scope, except_images: Collection[str], per_name: int) -> list[Entry]:
        """Each name's `per_name` most trusted entries. `except_images` has fingerprints and locations."""
        options = {**scope._asdict(), "excepted": json.dumps(list(except_images)), "per_name": per_name}
        rows = self._db.execute(SELECT_ENTRIES, options)
        return [
            Entry(
                image,
                json.loads(box),
                _from_blob(blob),
                json.loads(name),
                source,
                trust,
                json.loads(candidates),
                location,
            )
            for image, box, blob, name, source, trust, candidates, location in rows
        ]

    def replace_entries(self, scope: Scope, entries: Sequence[Entry], searched: Collection[str] = ()) -> None:
        """These become the only entries of their images, and of the `searched` ones, under these settings.

        A searched image keeps those that people labelled: a run on images alone knows nothing of them.
        """
        images = {
            (scope.settings, image, image in searched) for image in (*searched, *(e.image for e in entries))
        }
        rows = (
            (
                *scope,
                e.image,
                json.dumps(e.box),
                _to_blob(e.embedding),
                json.dumps(e.name),
                e.source,
                e.trust,
                json.dumps(e.candidates),
                e.location,
            )
            for e in entries
        )
        with self._db:
            self._db.executemany(DELETE_ENTRIES, images)
            self._db.executemany("INSERT OR REPLACE INTO entries VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", rows)

    def every_entry(self) -> tuple[list[str], Floats]:
        """The names and the embeddings, whatever their settings. There must be one, and only one encoder."""
        rows = self._db.execute("SELECT name, embedding FROM entries ORDER BY image, box").fetchall()
        return [json.loads(name) for name, _ in rows], np.array([_from_blob(blob) for _, blob in rows])

    def set_boxes_aside(self) -> None:
        """Start from no entries, labels or vocabulary, and keep new ones out of the file, until closed."""
        for table in ("entries", "labels", "vocabulary"):
            (schema,) = self._db.execute(
                "SELECT sql FROM main.sqlite_master WHERE name = ?", [table]
            ).fetchone()
            # SQLite looks for a table among the temporary ones first.
            temporary = schema.replace("CREATE TABLE", "CREATE TEMP TABLE")
            self._db.executescript(f"DROP TABLE IF EXISTS temp.{table}; {temporary};")

    def locations(self) -> set[str]:
        """Those of the images that have entries."""
        return {location for (location,) in self._db.execute("SELECT DISTINCT location FROM entries")}

    def add_labels(self, labels: Iterable[tuple[str, Sequence[float], str]]) -> None:
        """People's names for boxes, each with its image's fingerprint and its corners."""
        with self._db:
            rows = ((image, json.dumps(box), json.dumps(name)) for image, box, name in labels)
            self._db.executemany("INSERT OR REPLACE INTO labels VALUES (?, ?, ?)", rows)

    def vocabulary(self) -> list[tuple[str, int | str]]:
        """Every name and class id that was ever paired, oldest first."""
        rows = self._db.execute("SELECT name, class_id FROM vocabulary ORDER BY rowid")
        return [(json.loads(name), json.loads(class_id)) for name, class_id in rows]

    def extend_vocabulary(self, classes: Mapping[str, int | str]) -> None:
        with self._db:
            rows = ((json.dumps(name), json.dumps(class_id)) for name, class_id in classes.items())
            self._db.executemany("INSERT OR IGNORE INTO vocabulary VALUES (?, ?)", rows)

    def has_output(self, digest: bytes) -> bool:
        return self._db.execute("SELECT 1 FROM outputs WHERE digest = ?", [digest]).fetchone() is not None

    def add_output(self, digest: bytes) -> None:
        with self._db:
            self._db.execute("INSERT OR IGNORE INTO outputs VALUES (?)", [digest])


def _to_blob(vectors: Floats) -> bytes:
    return vectors.astype(STORED).tobytes()


def _from_blob(blob: bytes) -> Floats:
    return np.frombuffer(blob, STORED).astype(np.float32)
