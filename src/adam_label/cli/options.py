"""Arguments that several commands take."""

from pathlib import Path
from typing import Annotated

import typer

from adam_label.models.hub import DEFAULT_LLM

DatasetPath = Annotated[
    Path,
    typer.Argument(metavar="DATASET", help="A COCO file, a folder that holds one, or a folder of images."),
]
Images = Annotated[
    Path | None, typer.Option(metavar="DIR", help="The images' folder, if it is not beside the annotations.")
]
Unnamed = Annotated[
    list[str] | None,
    typer.Option(
        metavar="NAME",
        help="A class that means 'no name yet'. Repeatable.  [default: unknown, object, unlabel(l)ed]",
    ),
]
RecipeName = Annotated[str, typer.Option(metavar="default|paper|FILE", help="The method's settings.")]
EncoderName = Annotated[str, typer.Option(metavar="MODEL", help="The image-text encoder.")]
LlmName = Annotated[
    str | None, typer.Option(metavar="MODEL", help=f"The language model.  [default: {DEFAULT_LLM}]")
]
LlmUrl = Annotated[
    str | None,
    typer.Option(metavar="URL", help="An OpenAI-compatible server. Its key is read from ADAM_LLM_API_KEY."),
]
DetectorName = Annotated[str, typer.Option(metavar="MODEL", help="The detector that discovery starts from.")]
Device = Annotated[
    str, typer.Option("--device", metavar="DEVICE", help="Where the models run: cpu, cuda, cuda:N or mps.")
]
