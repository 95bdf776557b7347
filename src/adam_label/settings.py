"""Reading the two small files that steer a run: a recipe, and a list of names."""

import os
import re
import tomllib
from collections.abc import Iterable
from dataclasses import fields, replace
from pathlib import Path
from typing import Any, Literal, TypeVar, get_args, get_origin

from adam_label.dataset import is_placeholder
from adam_label.errors import UsageError
from adam_label.files import user_path
from adam_label.method.recipes import RECIPES, Recipe
from adam_label.method.windows import Look

Settings = TypeVar("Settings", Recipe, Look)

MOST_NAMES = 100_000
LONGEST_NAME = 200
# A comment, or a name with any bullet, quotes and closing comma. "#10 envelope" and "-ve" are names.
LISTED_NAME = re.compile(
    r"""^(?:#+(?: .*)?|(?:[-*\u2022] +)?(?:(["'])(?P<quoted>.+)\1|(?P<name>.*?))[,;]?)$"""
)
SEPARATOR = re.compile("[,;]")
LARGEST_SETTING = 10_000
# Other numbers lie between 0 and `LARGEST_SETTING`.
RANGES = {
    **dict.fromkeys(("margin", "least_side", "grid", "voters", "reranked", "refinement_voters"), (1, 1000)),
    **dict.fromkeys(("least_aspect", "doubtful_share", "guard", "least_box_score"), (0, 1)),
    "tiles": (1, 8),
    "answer_length": (1, 50),
    "context_bonus": (0, 20),
}


def load_recipe(recipe: str | Path | Recipe) -> Recipe:
    """A recipe by name, or from a TOML file of changes to the one that its `base` names."""
    if isinstance(recipe, Recipe):
        return recipe
    if isinstance(recipe, str) and recipe in RECIPES:
        return RECIPES[recipe]
    path = user_path(recipe)
    if not os.path.exists(path):  # noqa: PTH110  Never raises.
        raise UsageError(f"{recipe}: no such recipe. Give {', '.join(RECIPES)} or the path of a TOML file.")
    try:
        changes = tomllib.loads(read_text(path))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise UsageError(f"{path}: not valid TOML: {error}.") from error
    base = changes.pop("base", "default")
    if not isinstance(base, str) or base not in RECIPES:
        raise UsageError(f"{path}: `base` must be {' or '.join(RECIPES)}.")
    return _changed(RECIPES[base], changes, path)


def load_names(names: str | Path | Iterable[str]) -> list[str]:
    """The names in a file of one per line, or in a list."""
    where, lines = "names", names
    if isinstance(lines, str | Path):
        where, lines = (
            str(names),
            [LISTED_NAME.sub(_bare, line.strip()) for line in read_text(user_path(lines)).splitlines()],
        )
        if any(lines) and all(SEPARATOR.search(line) for line in lines if line):
            raise UsageError(f"{where}: has several names on one line. Put each on its own.")
    listed = []
    for number, line in enumerate(lines, 1):
        name = " ".join(str(line).split())
        if len(name) > LONGEST_NAME or "\0" in name:
            raise UsageError(
                f"{where}, line {number}: not a name. Put one short name on each line, in UTF-8."
            )
        if not is_placeholder(name):
            listed.append(name)
    if not 0 < len(listed) <= MOST_NAMES:
        raise UsageError(
            f"{where}: holds {len(listed):,} names. List from 1 to {MOST_NAMES:,}, one on each line."
        )
    return listed


def _bare(line: re.Match[str]) -> str:
    return line["quoted"] or line["name"] or ""


def read_text(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        raise UsageError(f"{path}: not UTF-8 text (byte {error.start}). Save it as UTF-8.") from error
    except OSError as error:
        raise UsageError(f"{path}: can't be read ({error.strerror}). Check the path.") from error


def _changed(settings: Settings, changes: dict[str, Any], path: Path) -> Settings:
    kinds = {field.name: field.type for field in fields(settings)}
    if unknown := sorted(changes.keys() - kinds.keys()):
        raise UsageError(f"{path}: there is no setting `{unknown[0]}`. Choose from {', '.join(kinds)}.")
    return replace(
        settings, **{key: _checked(key, value, kinds[key], path) for key, value in changes.items()}
    )


def _checked(key: str, value: Any, kind: Any, path: Path) -> Any:
    low, high = RANGES.get(key, (0, LARGEST_SETTING))
    if get_origin(kind) is tuple:
        if isinstance(value, list) and value and all(isinstance(look, dict) for look in value):
            return tuple(_changed(Look(), look, path) for look in value)
        wanted = f"one or more [[{key}]] tables"
    elif get_origin(kind) is Literal:
        if value in get_args(kind):
            return value
        wanted = " or ".join(f'"{choice}"' for choice in get_args(kind))
    elif kind is bool:
        if isinstance(value, bool):
            return value
        wanted = "true or false"
    else:
        if type(value) in (int, kind) and low <= value <= high:
            return value
        wanted = f"a {'whole ' * (kind is int)}number from {low} to {high}"
    raise UsageError(f"{path}: `{key}` must be {wanted}.")
