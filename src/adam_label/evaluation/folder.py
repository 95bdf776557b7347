"""The folder of an evaluation. Nothing in it is changed that an evaluation did not make."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from adam_label.dataset import Dataset
from adam_label.errors import UsageError
from adam_label.repository.store import Repository, key_of, open_repository
from adam_label.result import check_output, write_output

JSON, HTML, REPOSITORY = "report.json", "report.html", "eval.adam"
OURS = key_of("evaluation")  # Among a repository's outputs, it tells an evaluation's from a user's.


def check_reports(folder: Path, dataset: Dataset, overwrite: bool, also_input: Sequence[Path]) -> None:
    for name in (JSON, HTML):
        check_output(folder / name, dataset, folder / REPOSITORY, overwrite, also_input)


@contextmanager
def own_repository(folder: Path) -> Iterator[Repository]:
    with open_repository(path := folder / REPOSITORY) as repository:
        if repository.is_new:
            repository.add_output(OURS)
        elif not repository.has_output(OURS):
            raise UsageError(f"{path}: is a repository that no evaluation made. Choose another folder.")
        yield repository


def write_report(path: Path, text: str, repository: Repository) -> None:
    content = text.encode(errors="backslashreplace")  # A JSON file's names can hold half a character.
    write_output(path, content, repository)
