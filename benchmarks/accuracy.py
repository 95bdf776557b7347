"""The judge's figures for each task, and what each stage adds: accuracy.py SUITE WORK

WORK keeps a repository for each set, so the tasks share their embeddings.
"""

import sys
from pathlib import Path
from statistics import mean

from harness import SETS, Task, adam_label, forget_boxes

FIGURES = ("named", "macro", "top5", "surest_half", "calibration_error", "consistency", "names", "harmed")
NOVEL = ("novel0", "novel1", "novel2", "novel3")
WITHOUT = {
    "second look": "doubtful_share = 0",
    "priors": "priors = false",
    "refinement": "refinement_rounds = 0",
    "guard on refinement": "guard = 0",
    "context": "context_bonus = 0",
    "labels as evidence": "labels_as_evidence = false",
}


def report(
    suite: Path, work: Path, dataset: str, tasks: tuple[str, ...], names: bool = False, without: str = ""
) -> None:
    out, recipe = work / f"{dataset}.json", work / "recipe.toml"
    scores = []
    for name in tasks:
        task = Task.pose(suite, dataset, name, work)
        forget_boxes(Path(f"{out}.adam"))
        recipe.write_text(WITHOUT.get(without, ""), encoding="utf-8")
        adam_label(
            task.annotations, "--out", out, "--recipe", recipe, *(["--names", task.names] if names else [])
        )
        scores.append(task.score(out))
    title = (
        ("novel0-3" if tasks == NOVEL else tasks[0])
        + (", with names" if names else "")
        + (f", no {without}" if without else "")
    )
    figures = (
        f"{mean(score[figure] for score in scores):.{0 if figure in FIGURES[-2:] else 3}f}"
        for figure in FIGURES
    )
    print(f"| {dataset} | {title} | {' | '.join(figures)} |", flush=True)


def main(suite: Path, work: Path) -> None:
    print(f"| Set | Task | {' | '.join(FIGURES)} |\n{'| --- ' * (len(FIGURES) + 2)}|")
    for dataset in SETS:
        report(suite, work, dataset, ("blind",))
        report(suite, work, dataset, ("blind",), names=True)
        for tasks in (NOVEL, ("partial",), ("mixed",)):
            report(suite, work, dataset, tasks)
        for stage in list(WITHOUT)[:4]:
            report(suite, work, dataset, ("blind",), without=stage)
    for stage in list(WITHOUT)[4:]:
        for tasks in (NOVEL, ("partial",), ("mixed",)):
            report(suite, work, "coco", tasks, without=stage)


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
