"""Boxes per second over the baseline's, peak memory, and the cost of a repeated run: speed.py SUITE [SET...]

ADAM is timed as a whole process with a new repository. The baseline's time leaves out its start-up.
"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from harness import Task, adam_label

from adam_label.models.pooling_encoder import PoolingEncoder

BASELINE_IMAGES = 40


def main(suite: Path, datasets: list[str]) -> None:
    prepared = PoolingEncoder().prepared
    print(f"Encoder: {prepared.precision}, cosine {prepared.cosine:.4f} to float32\n")
    print("| Set | Boxes/s | Baseline | Ratio | Peak GB | Again, as a share of the first run |")
    print("| --- | --- | --- | --- | --- | --- |")
    for dataset in datasets:
        with TemporaryDirectory() as work:
            task, out = Task.pose(suite, dataset, "blind", Path(work)), Path(work, "named.json")
            baseline = task.baseline("--images", BASELINE_IMAGES)
            first, memory = adam_label(task.annotations, "--out", out)
            again, _ = adam_label(task.annotations, "--out", out)
            rate = task.score(out)["boxes"] / first
        figures = (rate, baseline, rate / baseline, memory, again / first)
        print(f"| {dataset} | {' | '.join(f'{figure:.3g}' for figure in figures)} |", flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:] or ["coco"])
