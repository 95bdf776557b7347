"""`adam inspect`."""

import json
from typing import Annotated

import typer

from adam_label.cli.display import count_lines, counted, plain
from adam_label.cli.options import DatasetPath, Images, Unnamed
from adam_label.dataset import summarize
from adam_label.formats import read


def inspect(
    dataset: DatasetPath,
    images: Images = None,
    unnamed: Unnamed = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON, for scripts.")] = False,
) -> None:
    """Count a dataset's images, boxes and classes."""
    facts = summarize(read(dataset, images, unnamed))
    if as_json:
        print(json.dumps(facts))
        return
    sizes = (
        f"{counted(facts['images'], 'image')}, {counted(facts['boxes'], 'box')}, {facts['unnamed']:,} unnamed"
    )
    heading = f"{facts['format']}: {sizes}, {counted(len(facts['classes']), 'class')}"
    for line in (heading, *count_lines(facts["classes"])):
        print(plain(line))
