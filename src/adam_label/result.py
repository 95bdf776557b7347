"""A run's result, and writing it without destroying anything."""

import hashlib
import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from adam_label.dataset import ClassId, Dataset
from adam_label.errors import UsageError
from adam_label.files import user_path, write_atomically
from adam_label.repository.store import Repository, open_repository
from adam_label.stages.outcome import Outcome

UNSURE = 0.5  # Below this score, a name is likelier wrong than right.


@dataclass(frozen=True, kw_only=True)
class Result(Outcome):
    dataset: Dataset = field(repr=False)
    new_classes: Mapping[str, ClassId] = field(repr=False)
    settings: Mapping[str, Any] = field(repr=False)  # The recipe, the names, and the models' revisions
    repository: Path
    continued: bool  # Whether the repository existed before
    discovered: bool = False  # Whether the images were searched for objects
    _owner: object = field(default=None, repr=False)  # Keeps a temporary repository alive.

    @property
    def labels(self) -> list[str | None]:
        """Every box's name, given or guessed. None where it was skipped, or fits no listed name."""
        return [
            self.guesses[row].name if row in self.guesses else label
            for row, label in enumerate(self.dataset.labels)
        ]

    @property
    def unsure(self) -> list[int]:
        """The rows whose names are likelier wrong than right."""
        return [row for row, guess in self.guesses.items() if guess.score < UNSURE]

    def write(self, path: str | Path, overwrite: bool = False) -> None:
        """Write the input document with the names filled in. The file is whole or as it was."""
        path = user_path(path)
        check_output(path, self.dataset, self.repository, overwrite)
        content = self.dataset.document.render(self.guesses, self.new_classes, self.unlisted)
        with open_repository(self.repository) as repository:
            write_output(path, content, repository)


def write_output(path: Path, content: bytes, repository: Repository) -> None:
    """Write a file that `check_output` will know for ADAM's own."""
    # Noted first: a kill between the two steps must not leave a file that looks like somebody else's.
    repository.add_output(hashlib.sha256(content).digest())
    write_atomically(path, content)


def check_output(
    path: Path, dataset: Dataset, repository: Path, overwrite: bool, also_input: Sequence[Path] = ()
) -> None:
    """Refuse a path whose writing would lose something, or would fail after the work is done."""
    try:
        if path.resolve() == repository.resolve():
            raise UsageError(f"{path}: is the repository too. Choose another path for one of them.")
        if not path.exists():
            folder = next(parent for parent in path.absolute().parents if parent.exists())
            if not (folder.is_dir() and os.access(folder, os.W_OK)):
                raise UsageError(f"{path}: can't be written in {folder}. Choose another path.")
            return
        if not path.is_file():
            raise UsageError(f"{path}: is a folder or a device. Give the path of a file, such as named.json.")
        if is_input(path, dataset, *also_input):
            raise UsageError(f"{path}: is part of the input, which ADAM never changes. Choose another path.")
        if not overwrite and not _written_by_adam(path, repository):
            raise UsageError(
                f"{path}: exists, and was not written with this repository or has changed since. "
                "Choose another path, or replace it with --overwrite."
            )
    except OSError as error:
        raise UsageError(f"{path}: can't be used ({error.strerror}). Choose another path.") from error


def is_input(path: Path, dataset: Dataset, *others: Path) -> bool:
    """Whether this existing file is the annotations, an image or one of the others, under any name."""
    target = path.stat()
    for source in (dataset.document.path, *others, *(image.source for image in dataset.images)):
        with suppress(OSError, ValueError):
            if isinstance(source, Path) and os.path.samestat(source.stat(), target):
                return True
    return False


def _written_by_adam(path: Path, repository: Path) -> bool:
    if not repository.exists():
        return False
    with path.open("rb") as file, open_repository(repository) as opened:
        return opened.has_output(hashlib.file_digest(file, "sha256").digest())
