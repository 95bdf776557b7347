"""JSON files and their lists of records, with errors that name the place."""

import json
import math
import reprlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import Any, TypeAlias

from adam_label.errors import AdamError

Record: TypeAlias = dict[str, Any]

EXACT_IN_JAVASCRIPT = 2**53  # Beyond this, a browser takes neighbouring integers for the same.


def parse_json(data: bytes, path: Path) -> Any:
    try:
        return json.loads(data)
    except json.JSONDecodeError as error:
        problem = (
            f"line {error.lineno}, column {error.colno}: broken JSON ({error.msg}). Correct it there"
            if error.doc.strip()
            else "the file is empty. Export it again"
        )
    except UnicodeDecodeError as error:
        problem = f"byte {error.start} is not {error.encoding.upper()} text. Save the file as UTF-8"
    except RecursionError:
        problem = "the JSON is nested too deeply. Export it again"
    except ValueError:
        problem = "a number has thousands of digits. Shorten it, or put it in quotes"
    raise AdamError(f"{path}: {problem}.")


def as_number(value: Any) -> float:
    """A number, even one typed as a string. NaN for anything else, infinity included."""
    if value is not None and not isinstance(value, bool):
        with suppress(TypeError, ValueError, OverflowError):
            if math.isfinite(number := float(value)):
                return number
    return math.nan


def plain_id(value: Any) -> Any:
    """The integer that an id such as "1" or 1.0 spells; any other id as it is."""
    if isinstance(value, str):
        with suppress(ValueError):
            return int(value)
    number = as_number(value)
    return int(number) if not isinstance(value, int) and number.is_integer() else value


def unused_ids(ids: Sequence[Any]) -> Iterator[int | str]:
    """Ids that equal none of these, however spelled. Text if any of these is, since tools sort ids."""
    taken = {number for number in map(plain_id, ids) if isinstance(number, int)}
    last = max((number for number in taken if 0 < number < EXACT_IN_JAVASCRIPT // 2), default=0)
    as_text = any(isinstance(id_, str) for id_ in ids)
    return (str(number) if as_text else number for number in count(last + 1) if number not in taken)


class Table:
    """One of a document's lists of objects. An absent list is an empty one."""

    def __init__(self, content: Record, name: str, origin: str) -> None:
        self.name, self.origin = name, origin
        records: Any = content.get(name) or []
        if not isinstance(records, list):
            raise AdamError(f'{origin}: "{name}" is {reprlib.repr(records)}. Make it a list of objects.')
        for row, record in enumerate(records):
            if not isinstance(record, dict):
                raise AdamError(f"{origin}: {name}[{row}] is {reprlib.repr(record)}. Make it an object.")
        self.records: list[Record] = records

    def column(self, key: str) -> list[Any]:
        return [record.get(key) for record in self.records]

    def error(self, row: int, key: str, advice: str) -> AdamError:
        record = self.records[row]
        place = f"{self.name}[{row}]"
        if key != "id" and "id" in record:
            place += f" (id {reprlib.repr(record['id'])})"
        value = "missing" if record.get(key) is None else reprlib.repr(record[key])
        return AdamError(f'{self.origin}: {place}: "{key}" is {value}. {advice}.')

    def rows_by_id(self) -> dict[Any, int]:
        rows: dict[Any, int] = {}
        for row, id_ in enumerate(self.column("id")):
            if not isinstance(id_, int | float | str):
                raise self.error(row, "id", "Give it a number or a string")
            if rows.setdefault(id_, row) != row:
                raise self.error(row, "id", f"So is that of {self.name}[{rows[id_]}]; give each its own id")
        return rows

    def link(self, key: str, target: "Table", optional: Mapping[Any, int] | None = None) -> list[int]:
        """The row of `target` that each record's `key` names. `optional` gives rows for other values."""
        exact = target.rows_by_id()
        known = {**(optional or {}), **exact}
        values = self.column(key)
        with suppress(KeyError, TypeError):
            return [known[value] for value in values]
        respelled = _by_plain_id(exact.items())
        for row, value in enumerate(values):
            if isinstance(value, list | dict):
                raise self.error(row, key, "Make it a number or a string")
            if value not in known:
                matches = respelled.get(plain_id(value), [])
                if len(matches) != 1:
                    advice = f'Make it the id of an entry of "{target.name}", or add that entry'
                    raise self.error(row, key, advice)
                known[value] = matches[0]
        return [known[value] for value in values]


def _by_plain_id(ids_and_rows: Iterable[tuple[Any, int]]) -> dict[Any, list[int]]:
    rows: dict[Any, list[int]] = {}
    for id_, row in ids_and_rows:
        rows.setdefault(plain_id(id_), []).append(row)
    return rows
