"""The judge's figures for each task, and what each stage adds: accuracy.py SUITE WORK

WORK keeps a repository for each set, so the tasks share their embeddings.
"""

import sys
from pathlib import Path
from statistics import mean

import numpy as np
from harness import SETS, Task, adam_label, forget_boxes

import adam_label as adam

FIGURES = (
    "named",
    "macro",
    "top5",
    "alone",
    "surest_half",
    "calibration_error",
    "consistency",
    "names",
    "harmed",
)
NOVEL = ("novel0", "novel1", "novel2", "novel3")
WITHOUT = {
    "second look": "doubtful_share = 0",
    "priors": "priors = false",
    "class means": "class_means = false",
    "overlap and shape": "layout = false",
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
    columns = {figure: [score[figure] for score in scores if score[figure] is not None] for figure in FIGURES}
    figures = (
        f"{mean(values):.{0 if figure in FIGURES[-2:] else 3}f}" if values else "-"
        for figure, values in columns.items()
    )
    print(f"| {dataset} | {title} | {' | '.join(figures)} |", flush=True)


def report_none_of_these(suite: Path, work: Path, dataset: str) -> None:
    """With `--allow-none`, and with each half of the classes listed in turn."""
    task = Task.pose(suite, dataset, "blind", work)
    classes, repository = task.names.read_text(encoding="utf-8").splitlines(), work / f"{dataset}.json.adam"
    truth = np.array(adam.read(suite / "data" / dataset / "truth.json").labels)
    listed, left = [], []
    for names in (classes[::2], classes[1::2]):
        forget_boxes(repository)
        result = adam.Labeler(repository).label(adam.read(task.annotations), names, allow_none=True)
        listed += np.isin(truth, names).tolist()
        left += [label is None for label in result.labels]
    shares = (np.mean(left, where=np.equal(listed, value)) for value in (False, True))
    print(f"| {dataset} | {' | '.join(f'{share:.3f}' for share in shares)} |", flush=True)


def main(suite: Path, work: Path) -> None:
    print(f"| Set | Task | {' | '.join(FIGURES)} |\n{'| --- ' * (len(FIGURES) + 2)}|")
    for dataset in SETS:
        report(suite, work, dataset, ("blind",))
        report(suite, work, dataset, ("blind",), names=True)
        for tasks in (NOVEL, ("partial",), ("mixed",)):
            report(suite, work, dataset, tasks)
        for stage in list(WITHOUT)[:-2]:
            report(suite, work, dataset, ("blind",), without=stage)
    for stage in list(WITHOUT)[-2:]:
        for tasks in (NOVEL, ("partial",), ("mixed",)):
            report(suite, work, "coco", tasks, without=stage)
    print("\n| Set | Left unnamed, of unlisted classes | Of listed classes |\n| --- | --- | --- |")
    for dataset in SETS:
        report_none_of_these(suite, work, dataset)


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
