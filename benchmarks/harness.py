"""What the benchmarks share: the judge's tasks and scores, and timing a whole process.

SUITE is a folder with `judge/` (judge.py, baseline.py) and `data/` (a folder for each labelled set).
"""

import json
import os
import runpy
import sqlite3
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from PIL import Image

SETS = ("coco", "voc", "aquarium")


def python(*arguments: object) -> str:
    command = [sys.executable, "-B", *map(str, arguments)]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


@dataclass(frozen=True)
class Task:
    suite: Path
    dataset: str
    name: str
    folder: Path

    @classmethod
    def pose(cls, suite: Path, dataset: str, name: str, work: Path) -> "Task":
        """`dataset` is one of the suite's sets, or the absolute path of a folder like theirs."""
        task = cls(suite, dataset, name, work / f"{Path(dataset).name}-{name}")
        task._judge("task", task.folder)
        return task

    @property
    def annotations(self) -> Path:
        return self.folder / "input/annotations.json"

    @property
    def truth(self) -> Path:
        return self.suite / "data" / self.dataset / "truth.json"

    @property
    def names(self) -> Path:
        return self.folder / "names.txt"

    def score(self, result: Path) -> dict[str, Any]:
        return dict(json.loads(self._judge("score", result)))

    def checker(self) -> Callable[[int, str], bool]:
        """Tells whether the judge accepts a name for the box in a row."""
        key = cache(runpy.run_path(str(self.suite / "judge/judge.py"))["key"])
        folder = self.suite / "data" / self.dataset
        truth, accepted = (
            json.loads((folder / name).read_bytes()) for name in ("truth.json", "accepted.json")
        )
        right = {
            category["id"]: set(map(key, [name, *accepted[name]["same"], *accepted[name]["narrower"]]))
            for category in truth["categories"]
            for name in [category["name"]]
        }
        return lambda row, name: key(name) in right[truth["annotations"][row]["category_id"]]

    def baseline(self, *options: object) -> float:
        """Run the baseline. Returns its boxes per second, start-up left out."""
        report = python(
            self.suite / "judge/baseline.py", self.folder, self.folder / "baseline.json", *options
        )
        return float(json.loads(report)["boxes_per_second"])

    def _judge(self, verb: str, path: Path) -> str:
        return python(
            self.suite / "judge/judge.py", verb, self.suite / "data" / self.dataset, self.name, path
        )


def set_in(work: Path, name: str) -> str:
    """For `Task.pose`: one of the suite's sets, or else one that was made in `work`."""
    return name if name in SETS else str(work.absolute() / name)


def write_set(
    folder: Path, scenes: list[tuple[Image.Image, list[tuple[list[int], str]]]], accepted: dict[str, Any]
) -> None:
    """A folder like the suite's sets, from pictures with their boxes and classes."""
    (folder / "images").mkdir(parents=True, exist_ok=True)
    classes, images, annotations = list(accepted), [], []
    for index, (picture, boxes) in enumerate(scenes):
        picture.save(folder / f"images/{index}.jpg", quality=92)
        images.append(
            {"id": index, "file_name": f"{index}.jpg", "width": picture.width, "height": picture.height}
        )
        for box, name in boxes:
            ids = {"id": len(annotations), "image_id": index, "category_id": classes.index(name)}
            annotations.append(ids | {"bbox": box, "area": box[2] * box[3]})
    categories = [{"id": index, "name": name} for index, name in enumerate(classes)]
    truth = {"images": images, "annotations": annotations, "categories": categories}
    (folder / "truth.json").write_text(json.dumps(truth))
    (folder / "accepted.json").write_text(json.dumps(accepted))


def forget_boxes(repository: Path) -> None:
    """Leave only embeddings and answers, so that one task's labels can't help the next."""
    if repository.exists():
        with closing(sqlite3.connect(repository)) as database:
            database.executescript("DELETE FROM entries; DELETE FROM labels;")


def adam_label(*arguments: object) -> tuple[float, float]:
    """Run the command. Returns its seconds, and its peak memory in GB."""
    start = time.perf_counter()
    command = [sys.executable, "-m", "adam_label", "label", *map(str, arguments)]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        assert process.stderr is not None
        messages = process.stderr.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(messages)
    return time.perf_counter() - start, usage.ru_maxrss / (1e9 if sys.platform == "darwin" else 1e6)
