"""The paper's experiments on coco and voc, as the tables of docs/paper.md: paper.py SUITE WORK [SET...]

WORK keeps each set's report and repository, so a later run repeats only what has changed.
"""

import json
import runpy
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import adam_label as adam
from adam_label.cli.display import track
from adam_label.evaluation.figures import KNOWN
from adam_label.evaluation.plan import TITLES

SETS = ("coco", "voc")
RECIPES = ("paper", "default")
PUBLISHED = {"`paper`, before refinement": 0.5764, "`paper`": 0.6130}
PUBLISHED_CLASSES = {"car": 0.9511, "stop sign": 0.8521, "bicycle": 0.6916, "zebra": 0.0, "giraffe": 0.0}

Figures = dict[str, Any]


def evaluate(suite: Path, work: Path, name: str) -> Figures:
    """With the judge's `partial` as the hidden share, and its accepted names as synonyms."""
    folder, out = suite / "data" / name, work / name
    truth, accepted = (json.loads((folder / file).read_bytes()) for file in ("truth.json", "accepted.json"))
    hidden = runpy.run_path(str(suite / "judge/judge.py"))["hidden_ids"](truth, "partial")
    lines = [
        f"{label} {sign} {', '.join(names[kind])}\n"
        for label, names in accepted.items()
        for sign, kind in (("=", "same"), (">", "narrower"))
        if names[kind]
    ]
    out.mkdir(parents=True, exist_ok=True)
    (synonyms := out / "synonyms.txt").write_text("".join(lines), encoding="utf-8")
    return adam.evaluate(
        adam.read(folder / "truth.json", folder / "images"),
        out,
        hidden_rows=[row for row, box in enumerate(truth["annotations"]) if box["id"] in hidden],
        sample=0,
        synonyms=synonyms,
        full=True,
        progress=track,
    ).figures


def cell(*values: object) -> str:
    return " / ".join("-" if v is None else f"{v:.3f}" if isinstance(v, float) else str(v) for v in values)


def table(title: str, headings: Iterable[str], rows: Iterable[Iterable[object]]) -> str:
    headings = list(headings)
    lines = [headings, ["---"] * len(headings), *rows]
    return "\n".join([f"### {title}\n", *(f"| {' | '.join(map(cell, line))} |" for line in lines), ""])


def side_by_side(title: str, first: str, key: str, fields: str, columns: dict[str, list[Figures]]) -> str:
    """A row for each value of `key`, and in each column's cell the `fields`."""
    cells = {
        heading: {row[key]: cell(*(row[field] for field in fields.split())) for row in rows}
        for heading, rows in columns.items()
    }
    keys = list(dict.fromkeys(value for column in cells.values() for value in column))
    keys = sorted(keys) if isinstance(keys[0], int) else sorted(keys, key=lambda value: KNOWN.get(value, 0))
    return table(title, [first, *cells], ([value, *(c.get(value) for c in cells.values())] for value in keys))


def methods(report: Figures) -> list[Figures]:
    paper, default = (report["experiments"][recipe] for recipe in RECIPES)
    rows = {
        "`paper`, before refinement": {"top1": paper["rounds"][0]["top1"]},
        "`paper`": paper["figures"],
        "`default`, before refinement": {"top1": default["rounds"][0]["top1"]},
        "`default`": default["figures"],
        "Encoder, with the class list": report["baselines"]["encoder"],
    }
    return [{"title": title, **row} for title, row in rows.items()]


def blip(report: Figures) -> list[Figures]:
    own = report["baselines"]["blip"]
    rows = {"BLIP": own} | {f"`{name}`": own["same_boxes"][name] for name in RECIPES}
    return [
        {
            "title": title,
            "text": "{:.3f} ({:.2f} to {:.2f}), n = {}".format(r["top1"], *r["interval"], r["boxes"]),
        }
        for title, r in (rows | {"Encoder": own["same_boxes"]["encoder"]}).items()
    ] + [
        {"title": "BLIP: classes tied for the best answer", "text": f"{own['tied']:.1f}"},
        {"title": "BLIP: the true class is among those", "text": own["among_tied"]},
    ]


def tables(reports: dict[str, Figures]) -> Iterator[str]:
    studies = {
        f"{name}, `{recipe}`": report["experiments"][recipe]
        for name, report in reports.items()
        for recipe in RECIPES
    }

    def of_sets(title: str, first: str, fields: str, rows: Any) -> str:
        return side_by_side(title, first, "title", fields, {name: rows(r) for name, r in reports.items()})

    def of_studies(title: str, first: str, key: str, fields: str, rows: Any) -> str:
        return side_by_side(title, first, key, fields, {name: rows(s) for name, s in studies.items()})

    published = {"Published, on COCO": [{"title": title, "top1": top1} for title, top1 in PUBLISHED.items()]}
    ours = {name: methods(report) for name, report in reports.items()}
    yield side_by_side("Top-1", "Method", "title", "top1", published | ours)
    yield of_sets("BLIP's sample: top-1, with its 95% interval", "Method", "text", blip)
    yield of_sets(
        "The paper's recipe, varied: top-1 before / after refinement",
        "Variant",
        "before_refinement top1",
        lambda report: report["paper_variants"],
    )
    yield of_sets("Ablation: top-1 / macro / top-5", "Step", "top1 macro top5", lambda r: r["ablation"])
    yield of_sets(
        "The default recipe, by what is hidden: top-1 / strict / macro / top-5",
        "Hidden",
        "top1 strict macro top5",
        lambda report: [{"title": TITLES[way], **row} for way, row in report["hidden"].items()],
    )
    yield of_studies(
        "Refinement: top-1 / changes / cohesion / label entropy",
        "Round",
        "round",
        "top1 changes cohesion label_entropy",
        lambda study: study["rounds"],
    )
    yield of_studies(
        "The vote's k: top-1 before refinement / majority bound",
        "k",
        "k",
        "before_refinement majority_bound",
        lambda study: study["sweeps"]["voters"],
    )
    yield of_studies(
        "Refinement's k: top-1 / the first round's stability",
        "k",
        "k",
        "top1 stability",
        lambda study: study["sweeps"]["refinement_voters"],
    )
    yield of_studies(
        "Known objects in the image: top-1 / entropy in bits / boxes",
        "Known",
        "known",
        "top1 entropy boxes",
        lambda study: study["figures"]["by_known"],
    )
    yield side_by_side(
        "The default recipe's gain over the same boxes with all labels hidden",
        "Known",
        "known",
        "gain",
        {
            f"{name}, `{way}`": report["hidden"][way]["by_known"]
            for name, report in reports.items()
            for way in ("classes", "one")
        },
    )
    yield of_studies(
        "New boxes, with no language model: entries / top-1 / by the entries' vote alone",
        "Size",
        "step",
        "entries top1 vote_alone",
        lambda study: [{"step": step, **row} for step, row in enumerate(study["repository"], 1)],
    )
    if "coco" in reports:
        paper, default = (
            {row["class"]: row for row in reports["coco"]["experiments"][recipe]["figures"]["by_class"]}
            for recipe in RECIPES
        )
        yield table(
            "Classes of coco: top-1",
            ["Class", "Published", "`paper`", "`default`", "Boxes", "One-object images"],
            (
                [
                    label,
                    published,
                    paper[label]["top1"],
                    *map(row.get, ("top1", "boxes", "one_object_images")),
                ]
                for label, published in PUBLISHED_CLASSES.items()
                if (row := default.get(label))
            ),
        )


if __name__ == "__main__":
    suite, work = map(Path, sys.argv[1:3])
    print(*tables({name: evaluate(suite, work, name) for name in sys.argv[3:] or SETS}), sep="\n")
