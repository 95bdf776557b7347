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
    Device,
    EncoderName,
    Images,
    LlmName,
    LlmUrl,
    RecipeName,
    Unnamed,
)
from adam_label.cli.summary import IMAGES_SHOWN
from adam_label.evaluation.hiding import Hide
from adam_label.evaluation.plan import TITLES
from adam_label.evaluation.report import BLIP_SAMPLE, SAMPLE, SHARE, Report, evaluate
from adam_label.formats import read
from adam_label.models.hub import DEFAULT_ENCODER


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
    share: Annotated[float, typer.Option(metavar="P", help="How much '--hide share' hides.")] = SHARE,
    sample: Annotated[
        int, typer.Option(metavar="N", help="Take whole images until they hold N boxes. 0: all.")
    ] = SAMPLE,
    quick: Annotated[bool, typer.Option("--quick", help="Only score the names: no experiments.")] = False,
    full: Annotated[
        bool, typer.Option("--full", help="Add the paper's recipe, its baselines and the ablation. Slow.")
    ] = False,
    blip_sample: Annotated[
        int, typer.Option(metavar="N", help="With --full, the boxes that BLIP is asked about.")
    ] = BLIP_SAMPLE,
    seed: Annotated[int, typer.Option(metavar="N", help="Decides what is sampled and hidden.")] = 0,
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Replace a report that ADAM did not write.")
    ] = False,
    recipe: RecipeName = "default",
    encoder: EncoderName = DEFAULT_ENCODER,
    llm: LlmName = None,
    llm_url: LlmUrl = None,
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
        seed=seed,
        overwrite=overwrite,
        recipe=recipe,
        encoder=encoder,
        llm=llm,
        llm_url=llm_url,
        device=device,
        progress=track,
    )
    for way, figures in report.figures["hidden"].items():
        low, high = figures["interval"]
        print(
            f"{TITLES[way] + ':':<28}{figures['top1']:6.1%} right ({low:.1%} to {high:.1%}), "
            f"{figures['top5']:.1%} in the top five, of {counted(figures['boxes'], 'box')}"
        )
    for line in _summary(report):
        print(plain(line), file=sys.stderr)
    if report.figures["dataset"]["unreadable"]:
        raise typer.Exit(SOME_IMAGES_UNREADABLE)


def _summary(report: Report) -> Iterator[str]:
    yield from report.figures["notes"]
    yield from (f"  {reason}" for reason in report.figures["dataset"]["unreadable"][:IMAGES_SHOWN])
    yield from (f"Not run. {part['what']}: {part['how']}." for part in report.figures["not_run"])
    yield f"Wrote {report.html} and {report.json}"
    yield f"Repository: {report.repository} (a later evaluation into this folder reuses its work)"
