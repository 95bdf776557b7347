"""`adam eval`."""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import typer

from adam_label.cli.display import counted, plain, track
from adam_label.cli.label import SOME_IMAGES_UNREADABLE
from adam_label.cli.options import (
    DatasetPath,
    DetectorName,
    Device,
    EncoderName,
    Images,
    LlmName,
    LlmUrl,
    RecipeName,
    Unnamed,
)
from adam_label.cli.summary import IMAGES_SHOWN
from adam_label.evaluation.discovery import runs
from adam_label.evaluation.figures import Record
from adam_label.evaluation.hiding import Hide
from adam_label.evaluation.plan import TITLES
from adam_label.evaluation.report import BLIP_SAMPLE, DISCOVER_SAMPLE, SAMPLE, SHARE, Report, evaluate
from adam_label.formats import read
from adam_label.models.hub import DEFAULT_DETECTOR, DEFAULT_ENCODER


def eval_(
    dataset: DatasetPath,
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder for the report, and the work so far.")],
    images: Images = None,
    unnamed: Unnamed = None,
    synonyms: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="More right names, in lines like 'couch = sofa, settee'."),
    ] = None,
    hide: Annotated[
        list[Hide] | None,
        typer.Option(
            metavar="|".join(Hide),
            help="Which labels to hide. Repeatable; the first is shown in most detail.  [default: each]",
        ),
    ] = None,
    share: Annotated[
        float, typer.Option(metavar="P", help="How much '--hide share' hides, and --discover removes.")
    ] = SHARE,
    sample: Annotated[
        int, typer.Option(metavar="N", help="Take whole images until they hold N boxes. 0: all.")
    ] = SAMPLE,
    quick: Annotated[bool, typer.Option("--quick", help="Leave out the experiments.")] = False,
    full: Annotated[
        bool, typer.Option("--full", help="Add the paper's recipe, its baselines and the ablation. Slow.")
    ] = False,
    blip_sample: Annotated[
        int, typer.Option(metavar="N", help="With --full, the boxes that BLIP is asked about.")
    ] = BLIP_SAMPLE,
    discover: Annotated[
        bool, typer.Option("--discover", help="Also remove boxes, and score those that ADAM finds. Slow.")
    ] = False,
    discover_sample: Annotated[
        int, typer.Option(metavar="N", help="With --discover, the images that are searched. 0: all.")
    ] = DISCOVER_SAMPLE,
    seed: Annotated[int, typer.Option(metavar="N", help="Decides what is sampled and hidden.")] = 0,
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Replace a report that ADAM did not write.")
    ] = False,
    recipe: RecipeName = "default",
    encoder: EncoderName = DEFAULT_ENCODER,
    llm: LlmName = None,
    llm_url: LlmUrl = None,
    detector: DetectorName = DEFAULT_DETECTOR,
    device: Device = "cpu",
) -> None:
    """Measure how far to trust ADAM on a labelled dataset."""
    report = evaluate(
        read(dataset, images, unnamed),
        out,
        hide=hide or Hide,
        share=share,
        sample=sample,
        synonyms=synonyms,
        quick=quick,
        full=full,
        blip_sample=blip_sample,
        discover=discover,
        discover_sample=discover_sample,
        seed=seed,
        overwrite=overwrite,
        recipe=recipe,
        encoder=encoder,
        llm=llm,
        llm_url=llm_url,
        detector=detector,
        device=device,
        progress=track,
    )
    for way, figures in report.figures["hidden"].items():
        low, high = figures["interval"]
        print(
            f"{TITLES[way] + ':':<28}{figures['top1']:6.1%} right ({low:.1%} to {high:.1%}), "
            f"{figures['top5']:.1%} in the top five, of {counted(figures['boxes'], 'box')}"
        )
    for setting, figures in report.figures.get("discovery", {}).items():
        print(f"{runs.TITLES[setting] + ':':<28}{_search_line(figures)}")
    for line in _summary(report):
        print(plain(line), file=sys.stderr)
    if report.figures["dataset"]["unreadable"]:
        raise typer.Exit(SOME_IMAGES_UNREADABLE)


def _search_line(figures: Record) -> str:
    recall, named, precision, ap, named_ap = (
        "n/a" if figures[field] is None else f"{figures[field]:.1%}"
        for field in ("recall", "named_recall", "precision", "ap", "named_ap")
    )
    return (
        f"{recall:>6} found, {named} with a right name, of {counted(figures['boxes'], 'box')}; "
        f"precision {precision}, AP {ap}, named AP {named_ap}"
    )


def _summary(report: Report) -> Iterator[str]:
    if "discovery" in report.figures:
        yield runs.UNLABELLED_ARE_WRONG
    yield from report.figures["notes"]
    yield from (f"  {reason}" for reason in report.figures["dataset"]["unreadable"][:IMAGES_SHOWN])
    yield from (f"Not run. {part['what']}: {part['how']}." for part in report.figures["not_run"])
    yield f"Wrote {report.html} and {report.json}"
    yield f"Repository: {report.repository} (a later evaluation into this folder reuses its work)"
