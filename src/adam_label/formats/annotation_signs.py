"""Telling annotations, in any common format, from the notes and metadata that also lie among photos."""

import json
import re
from collections.abc import Callable
from pathlib import Path

from adam_label.formats.records import parse_json

HEAD_BYTES = 2**16  # Enough for many lines, or for a format's opening tags.
BOX_NUMBERS = 4
WORDS_BESIDE_A_BOX = 3  # A file's name, and a class of up to two words

BOX_FIELDS = r"b(ounding|nd)?[ _-]?box(es)?|x[ _-]?(min|center)"
JSON_KEYS = re.compile(
    rf'"({BOX_FIELDS}|annotations?|boxes|coordinates|detections|objects|points|polygon|predictions'
    r'|rectanglelabels|regions|segmentation|shapes)"\s*:',
    re.IGNORECASE,
)
XML_TAGS = re.compile(rf"<({BOX_FIELDS}|annotations?|box|polygon)[\s>]", re.IGNORECASE)
CSV_COLUMNS = re.compile(
    rf"(?<![a-z])({BOX_FIELDS}|x1|x\W+y\W+w(idth)?|region_shape_attributes|rectanglelabels)(?![a-z])",
    re.IGNORECASE,
)
FIELD = re.compile(r"""[^\s,;|"']+""")
NUMBER = re.compile(r"[-+]?(\d+(\.\d*)?|\.\d+)(e[-+]?\d+)?", re.IGNORECASE)


def holds_annotations(path: Path) -> bool:
    """Broken JSON is an error, since it may be the annotations that were meant."""
    suffix = path.suffix.lower()
    if suffix not in SIGNS or not path.is_file():
        return False
    with path.open("rb") as file:
        data = file.read(None if suffix == ".json" else HEAD_BYTES)
    if suffix == ".json":
        parse_json(data, path)
    return bool(SIGNS[suffix](data.decode(json.detect_encoding(data), errors="replace")))


def _is_box_row(line: str) -> bool:
    fields = FIELD.findall(line)
    numbers = sum(NUMBER.fullmatch(field) is not None for field in fields)
    return numbers >= BOX_NUMBERS and len(fields) - numbers <= WORDS_BESIDE_A_BOX


def _is_mostly_box_rows(text: str) -> bool:
    """As in YOLO, KITTI and DOTA. A README may have the odd line of numbers too."""
    rows = [_is_box_row(line) for line in text.splitlines() if line.strip()]
    return any(rows) and 2 * sum(rows) >= len(rows)


def _is_table_of_boxes(text: str) -> bool:
    """By its columns, if it names them: a table of dates and GPS positions is all numbers too."""
    return bool(CSV_COLUMNS.search(text)) or _is_box_row(text.lstrip().partition("\n")[0])


SIGNS: dict[str, Callable[[str], object]] = {
    **dict.fromkeys([".json", ".jsonl", ".ndjson", ".manifest"], JSON_KEYS.search),
    **dict.fromkeys([".csv", ".tsv"], _is_table_of_boxes),
    ".xml": XML_TAGS.search,
    ".txt": _is_mostly_box_rows,
}
