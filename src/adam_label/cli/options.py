"""Arguments that several commands take."""

from pathlib import Path
from typing import Annotated

import typer

DatasetPath = Annotated[
    Path, typer.Argument(metavar="DATASET", help="A COCO file, or a folder that holds one.")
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
Device = Annotated[
    str | None,
    typer.Option(
        "--device",
        metavar="DEVICE",
        help="Where the models run: cpu, cuda, cuda:N or mps.  [default: cuda if it works, else cpu]",
    ),
]
