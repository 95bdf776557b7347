"""The files in a folder and its subfolders, without those that operating systems leave behind."""

import os
from collections import deque
from pathlib import Path

# Archive metadata, thumbnails, deleted files and folders that only the system may open. In lower case.
SYSTEM_FOLDERS = frozenset(
    {"__macosx", "@eadir", "#recycle", "$recycle.bin", "system volume information", "lost+found"}
)


def list_files(folder: Path) -> list[str]:
    """Sorted POSIX paths relative to the folder. Linked folders are followed, but never upwards or twice."""
    root = folder.resolve()
    visited, files = set(root.parents), []
    waiting = deque([("", root)])
    while waiting:
        prefix, real = waiting.popleft()
        if real in visited:
            continue
        visited.add(real)
        for entry in _visible_entries(folder / prefix):
            name = prefix + entry.name
            if entry.is_dir(follow_symlinks=False):
                waiting.appendleft((f"{name}/", real / entry.name))
            elif entry.is_symlink() and os.path.isdir(entry):  # noqa: PTH112  Never raises.
                # Last, so that a folder with two names is listed under its own.
                waiting.append((f"{name}/", Path(entry).resolve()))
            else:
                files.append(name)
    return sorted(files)


def _visible_entries(folder: Path) -> list[os.DirEntry[str]]:
    with os.scandir(folder) as entries:
        visible = [
            each for each in entries if each.name[0] != "." and each.name.lower() not in SYSTEM_FOLDERS
        ]
    return sorted(visible, key=lambda entry: entry.name)
