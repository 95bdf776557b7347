"""What `adam label` says when it is done."""

import shlex
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from adam_label.cli.display import count_lines, counted
from adam_label.dataset import summarize
from adam_label.result import UNSURE, Result

NAMES_SHOWN = 15
IMAGES_SHOWN = 20


def summary(result: Result, out: Path, seconds: float) -> Iterator[str]:
    if result.discovered:
        yield from _found(result)
    if None in result.dataset.labels:
        yield from _names(result, seconds)
    elif not result.discovered:
        yield from _nothing_unnamed(result)
    yield from _skipped(result)
    yield f"Wrote {out}"
    state = "continued" if result.continued else "new"
    searched = result.discovered * f"{counted(result.searched, 'image')} searched, "
    yield f"Repository: {result.repository} ({state}; {searched}{counted(result.encoded, 'window')} encoded)"
    if result.guesses:
        yield "Next:"
        yield f"  List the names:        adam inspect {_quoted(out)}"
        yield "  Keep to your own list: add --names FILE, with one name on each line"
        more = "MORE_IMAGES" if result.discovered else "MORE.json"
        more = f"adam label {more} --out OTHER.json --repository {_quoted(result.repository)}"
        yield f"  Name more images:      {more}"


def _found(result: Result) -> Iterator[str]:
    dataset = result.dataset
    holding = len(set(dataset.image_of[list(result.box_scores)].tolist()))
    objects = counted(len(result.box_scores), "object")
    earlier = " that had no box" * (len(dataset.labels) > len(result.box_scores))
    yield f"Found {objects}{earlier}, in {holding:,} of {counted(len(dataset.images), 'image')}."


def _names(result: Result, seconds: float) -> Iterator[str]:
    counts = result.counts
    boxes, names = counted(len(result.guesses), "box"), counted(len(counts), "name")
    yield f"Named {boxes} with {names} in {seconds:.1f} s."
    yield from count_lines(dict(islice(counts.items(), NAMES_SHOWN)))
    if rest := list(counts.values())[NAMES_SHOWN:]:
        yield f"  and {counted(sum(rest), 'box')} under {counted(len(rest), 'other name')}"
    if result.guesses:
        yield f"Unsure: {counted(len(result.unsure), 'box')} with a score under {UNSURE}."


def _nothing_unnamed(result: Result) -> Iterator[str]:
    if not result.dataset.labels:
        yield "The dataset has no boxes, so nothing was changed. To find its objects, add --discover."
        return
    yield "No box is unnamed, so nothing was changed. To learn from labels, ADAM needs them in one file"
    yield "with the unnamed boxes, or on images that it has named before."
    if classes := summarize(result.dataset)["classes"]:
        yield f"To name a class's boxes afresh, add --unnamed {_quoted(next(iter(classes)))}"


def _skipped(result: Result) -> Iterator[str]:
    if result.unlisted:
        yield f"Left {counted(len(result.unlisted), 'box')} unnamed, since no listed name fits."
    if result.unlisted_regions:
        yield f"Left out {counted(result.unlisted_regions, 'found object')}, since no listed name fits."
    if result.without_area:
        yield f"Skipped {counted(len(result.without_area), 'box')} with no area inside the image."
    if result.unreadable:
        yield f"Skipped {counted(len(result.unreadable), 'image')} that could not be read:"
        yield from (f"  {reason}" for reason in result.unreadable[:IMAGES_SHOWN])
        if len(result.unreadable) > IMAGES_SHOWN:
            yield f"  and {len(result.unreadable) - IMAGES_SHOWN:,} more"


def _quoted(text: object) -> str:
    return shlex.quote(str(text))
