"""Finding the files of the images that an annotation file lists."""

import os
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

USUAL_FOLDERS = ("images", "Images", "data", "JPEGImages", "img", "imgs")


def locate(
    names: Sequence[str], annotations: Path, given: Path | None, noted: str = ""
) -> tuple[list[Path], list[Path]]:
    """A path for each name, which may not exist, and the folders that were searched.

    All come from the one folder that holds the most: splits reuse file names, so mixing folders would
    fill a gap with another split's picture. A folder with the `noted` name comes first.
    """
    folders = _folders_to_search(annotations, given, noted)
    names = [name.replace("\\", "/") for name in names]
    # Exports often keep a path or URL from the author's computer. Its last part will do, if it is unique.
    bare = [name.rpartition("/")[2] for name in names]
    spellings = [names, bare] if bare != names and len(set(bare)) == len(set(names)) else [names]
    best_folder, best_spelling, best = folders[0], names, dict[str, str]()
    for spelling in spellings:
        for folder in folders:
            if len(best) < len(names) and len(found := _present(folder, spelling)) > len(best):
                best_folder, best_spelling, best = folder, spelling, found
    return [best_folder / best.get(name, name) for name in best_spelling], folders


def _folders_to_search(annotations: Path, given: Path | None, noted: str) -> list[Path]:
    """The first is the default; the others exist. Absolute, so that a later `chdir` does no harm."""
    home = Path(os.path.abspath(annotations)).parent  # noqa: PTH100 - `resolve` would follow a linked file.
    stem = annotations.stem  # As in instances_train2017.json
    splits = [stem, stem.partition("_")[2], stem.rpartition("_")[2], home.name]
    if given is not None:
        first = given.absolute()
        others = [first / split for split in splits]
    else:
        named = [home, home / noted, home.parent / noted]
        first = next((folder for folder in named if folder.name == noted and folder.is_dir()), home)
        others = [home]
        for root in (home, home.parent):
            bases = [*(root / name for name in USUAL_FOLDERS), root]
            others += [base / split for base in bases for split in splits if split] + bases
    return list(dict.fromkeys([first, *filter(os.path.isdir, others)]))


def _present(folder: Path, names: Sequence[str]) -> dict[str, str]:
    """The names that are in the folder, each with its spelling on disk. One listing beats a stat each."""
    by_subfolder = defaultdict(set)
    for name in names:
        subfolder, slash, file = name.rpartition("/")
        by_subfolder[subfolder + slash].add(file)
    found = {}
    for subfolder, wanted in by_subfolder.items():
        try:
            listed = set(os.listdir(folder / subfolder))  # noqa: PTH208 - a Path for each is far slower.
        except (OSError, ValueError):
            continue
        unclaimed = {_folded(file): file for file in listed - wanted} if wanted - listed else {}
        for file in wanted:
            if on_disk := file if file in listed else unclaimed.get(_folded(file)):
                found[subfolder + file] = subfolder + on_disk
    return found


def _folded(name: str) -> str:
    """Windows and macOS ignore letter case, and macOS how accents are composed; their exports rely on it."""
    return unicodedata.normalize("NFC", name).casefold()
