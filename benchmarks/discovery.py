"""What discovery finds, its time over DETR's alone, and its memory: discovery.py SUITE WORK [SET:TASK...]

A SET is one of the suite's, or one that made_sets.py put in WORK. Options after `--` go to `adam label`.
ADAM is timed as a whole process with a new repository. DETR's time leaves out its start-up.
"""

import sys
import time
from pathlib import Path

import numpy as np
import torch
from harness import Task, adam_label, set_in
from PIL import Image
from transformers import AutoImageProcessor

from adam_label.models.hub import DEFAULT_DETECTOR
from adam_label.models.hub_detector import HubDetector

RUNS = (
    "aquarium:bare",
    "aquarium:missed",
    "voc:bare",
    "coco:bare",
    "tools:bare",
    "litter:bare",
    "cells:bare",
)
FIGURES = ("recall", "precision", "named_recall", "macro", "found_per_image", "harmed")
TIMED_IMAGES = 20
SIZE = {"shortest_edge": 640, "longest_edge": 1333}


def detr_alone(files: list[Path]) -> float:
    """Seconds an image for the model as published, in float32."""
    detector = HubDetector(DEFAULT_DETECTOR)
    network, processor = detector.as_published().eval(), detector.checkpoint.load(AutoImageProcessor)
    seconds = []
    for file in [files[0], *files[:: -(-len(files) // TIMED_IMAGES)]]:
        start = time.perf_counter()
        with torch.inference_mode():
            network(**processor(Image.open(file).convert("RGB"), size=SIZE, return_tensors="pt"))
        seconds.append(time.perf_counter() - start)
    return float(np.mean(seconds[1:]))


def main(suite: Path, work: Path, runs: list[str], options: list[str]) -> None:
    headings = ["Set", "Task", *FIGURES, "s/image", "DETR", "Ratio", "Peak GB", "Again"]
    print(f"| {' | '.join(headings)} |\n|{' --- |' * len(headings)}")
    for name, kind in (run.split(":") for run in runs):
        task, out = Task.pose(suite, set_in(work, name), kind, work), work / f"{name}-{kind}.json"
        folder = task.annotations.with_name("images")
        source = [folder] if kind == "bare" else [task.annotations, "--discover"]
        files = sorted(folder.iterdir())
        Path(f"{out}.adam").unlink(missing_ok=True)
        alone = detr_alone(files)
        first, memory = adam_label(*source, "--out", out, "--overwrite", *options)
        again, _ = adam_label(*source, "--out", out, *options)
        score, each = task.score(out), first / len(files)
        figures = (*(score[figure] for figure in FIGURES), each, alone, each / alone, memory, again / first)
        print(f"| {name} | {kind} | {' | '.join(f'{figure:.3g}' for figure in figures)} |", flush=True)


if __name__ == "__main__":
    split = [*sys.argv, "--"].index("--")
    main(Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3:split] or list(RUNS), sys.argv[split + 1 :])
