"""Reading a user's file of more names that count as right. docs/evaluation.md has the format."""

import re
from pathlib import Path
from typing import NamedTuple

from adam_label.errors import UsageError
from adam_label.files import user_path
from adam_label.settings import read_text

LINE = re.compile(r"(?P<label>[^=>]+)(?P<sign>=|(?<!-)>)(?P<names>[^=>]+)")  # An arrow could mean either.
COMMENT = re.compile(r"(?:^|\s)#+(?:\s.*)?$")  # "#10 envelope" is a name.
SEPARATOR = re.compile("[,;\t\uff0c\u3001\u060c]")  # With CJK and Arabic commas
WRAPPING = " \t\u00a0\"'\u201c\u201d\u2018\u2019"


class Synonym(NamedTuple):
    label: str  # The dataset's class
    name: str
    narrower: bool


def read_synonyms(path: str | Path) -> list[Synonym]:
    """From lines such as `couch = sofa, settee` and `dog > terrier`."""
    synonyms = []
    for number, line in enumerate(read_text(user_path(path)).splitlines(), 1):
        if not (content := COMMENT.sub("", line).strip()):
            continue
        if not (match := LINE.fullmatch(content)):
            raise UsageError(
                f"{path}, line {number}: write `class = name, name` for the same thing, "
                "or `class > name, name` for kinds of it."
            )
        names = filter(None, (name.strip(WRAPPING) for name in SEPARATOR.split(match["names"])))
        synonyms += [Synonym(match["label"].strip(WRAPPING), name, match["sign"] == ">") for name in names]
    return synonyms
