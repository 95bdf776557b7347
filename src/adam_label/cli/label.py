"""`adam label`."""

import sys
from enum import StrEnum
from pathlib import Path
from time import monotonic
from typing import Annotated

import typer

from adam_label.cli.display import plain, track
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
from adam_label.cli.summary import summary
from adam_label.files import user_path
from adam_label.formats import read
from adam_label.labeler import Labeler
from adam_label.models.hub import DEFAULT_DETECTOR, DEFAULT_ENCODER
from adam_label.result import check_output

SOME_IMAGES_UNREADABLE = 3


class OutputFormat(StrEnum):
    COCO = "coco"


def label(
    dataset: DatasetPath,
    out: Annotated[Path, typer.Option("--out", metavar="OUT", help="The file to write.")],
    images: Images = None,
    names: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Give only these names, one per line.")
    ] = None,
    allow_none: Annotated[
        bool, typer.Option("--allow-none", help="With --names, leave a box unnamed if it fits none of them.")
    ] = False,
    unnamed: Unnamed = None,
    discover: Annotated[
        bool, typer.Option("--discover", help="Add the objects that have no box. Images alone imply it.")
    ] = False,
    repository: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Where the work and the vocabulary are kept.  [default: OUT.adam]"),
    ] = None,
    to: Annotated[OutputFormat | None, typer.Option(help="OUT's format.  [default: the input's]")] = None,
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Replace an OUT that ADAM did not write.")
    ] = False,
    recipe: RecipeName = "default",
    encoder: EncoderName = DEFAULT_ENCODER,
    llm: LlmName = None,
    llm_url: LlmUrl = None,
    detector: DetectorName = DEFAULT_DETECTOR,
    device: Device = "cpu",
) -> None:
    """Name a dataset's unnamed boxes, or find and name the objects in images."""
    start = monotonic()
    out = user_path(out)
    labeler = Labeler(
        repository or f"{out}.adam",
        recipe=recipe,
        encoder=encoder,
        llm=llm,
        llm_url=llm_url,
        detector=detector,
        device=device,
        progress=track,
    )
    source = read(dataset, images, unnamed, output=out)
    check_output(
        out,
        source,
        labeler.repository,
        overwrite,
        also_input=[user_path(path) for path in (names, recipe) if path],
    )
    result = labeler.label(source, names, allow_none=allow_none, discover=discover)
    result.write(out, overwrite)
    for line in summary(result, out, monotonic() - start):
        print(plain(line), file=sys.stderr)
    if result.unreadable:
        raise typer.Exit(SOME_IMAGES_UNREADABLE)
