"""Writing a file so that it is either whole or as it was."""

import os
from contextlib import suppress
from pathlib import Path

from adam_label.errors import AdamError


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
