"""Writing a file so that it is either whole or as it was, and the user's cache folder."""

import hashlib
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock
from platformdirs import user_cache_path

from adam_label.errors import AdamError

CACHE_VARIABLE = "ADAM_CACHE"


def user_path(path: str | Path) -> Path:
    """With a leading `~` expanded. Unlike `Path.expanduser`, this takes `~names.txt` for a file's name."""
    return Path(os.path.expanduser(path))  # noqa: PTH111


def write_atomically(path: str | Path, data: bytes) -> None:
    """Replace the file in one step, creating its folder if need be."""
    path = Path(path)
    # A fixed name, so that the next run clears what a killed one left.
    partial = path.parent / f".{path.name}.partial"
    try:
        if path.exists() and not path.is_file():
            raise AdamError(f"{path}: is a folder or a device. Give the path of a file.")
        path.parent.mkdir(parents=True, exist_ok=True)
        partial.unlink(missing_ok=True)
        with partial.open("xb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    except OSError as error:
        raise AdamError(
            f"{path}: can't be written ({error.strerror or error}). Fix that or choose another path."
        ) from error
    finally:
        with suppress(OSError):
            partial.unlink()


@contextmanager
def cached_file(key: str, suffix: str) -> Iterator[Path]:
    """Where the cache keeps the file for this key, locked so that two runs don't both make it."""
    folder = Path(os.environ.get(CACHE_VARIABLE) or user_cache_path("adam-label"))
    path = folder / f"{hashlib.sha256(key.encode()).hexdigest()[:24]}{suffix}"
    lock = FileLock(path.with_suffix(".lock"))
    try:
        folder.mkdir(parents=True, exist_ok=True)
        lock.acquire()
    except OSError as error:
        raise AdamError(
            f"{folder}: can't hold the cache ({error.strerror}). Set {CACHE_VARIABLE} to another folder."
        ) from error
    try:
        yield path
    finally:
        lock.release()
