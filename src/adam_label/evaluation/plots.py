"""Line plots as inline SVG that takes the page's colours and font. No text of a user's goes into one."""

import io
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

import matplotlib.style
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from adam_label.evaluation.figures import Record

# Drawn in stand-in colours, which become the style sheet's variables.
COLOURS = {
    name: f"#0102{index:02x}" for index, name in enumerate(("muted", "line", "one", "two", "three", "four"))
}
SERIES = [COLOURS[name] for name in ("one", "two", "three", "four")]
MARKERS = "osD^"  # For a printer without colour
STYLE: dict[str, Any] = {
    "svg.fonttype": "none",
    "svg.hashsalt": "adam",  # Or ids would be random.
    "font.size": 10,
    **dict.fromkeys(("text.color", "axes.labelcolor", "xtick.color", "ytick.color"), COLOURS["muted"]),
    **dict.fromkeys(("axes.edgecolor", "grid.color"), COLOURS["line"]),
    **dict.fromkeys(("axes.spines.top", "axes.spines.right", "axes.spines.left", "legend.frameon"), False),
    **dict.fromkeys(("xtick.major.size", "ytick.major.size"), 0),
    **dict.fromkeys(("xtick.major.pad", "ytick.major.pad"), 6),
    "axes.grid": True,
    "axes.grid.axis": "y",
    "axes.formatter.useoffset": False,
    "lines.linewidth": 1.8,
    "lines.markersize": 4.5,
}
WIDE, NARROW = (5.0, 3.1), (3.3, 2.3)  # Inches
LEAST_SPAN = 0.1  # Of an axis of shares, so that noise does not look like a trend
FEWEST_IN_A_BIN = 10  # Boxes. A point for fewer is noise, unless the dataset is so small that all are.

Scale: TypeAlias = Literal["share", "cosine", "bits", "count"]


@dataclass(frozen=True)
class Line:
    title: str
    rows: Sequence[Record]
    field: str

    def values(self, field: str) -> Any:
        return np.array([row[field] for row in self.rows], float)  # None becomes NaN, and a gap.


def plot(
    lines: Sequence[Line],
    across: str,
    title: str,
    *,
    steps: Sequence[object] | None = None,
    scale: Scale = "share",
    narrow: bool = False,
) -> str:
    """The lines against the field `across`, on an axis with this title. `steps` spaces its values evenly."""
    with matplotlib.style.context(["default", STYLE]):
        figure = Figure(NARROW if narrow else WIDE, layout="constrained")
        axes = figure.subplots()
        for line, colour, marker in zip(lines, SERIES, MARKERS, strict=False):
            if not line.rows:  # It keeps its colour from the others, so that all plots agree.
                continue
            places = [steps.index(row[across]) for row in line.rows] if steps else line.values(across)
            axes.plot(
                places, line.values(line.field), color=colour, marker=marker, label=line.title, clip_on=False
            )
            if line.field == "top1" and "interval" in line.rows[0] and len(lines) <= 2:
                axes.fill_between(places, *line.values("interval").T, color=colour, alpha=0.12, linewidth=0)
        _scale(axes, across, steps, scale)
        axes.set_xlabel(title)
        if len(lines) > 1 and any(line.rows for line in lines):
            figure.legend(loc="outside upper left", ncols=2, handlelength=1.4, borderaxespad=0)
        return _inline(figure)


def lines_of(rows: Sequence[Record], fields: Mapping[str, str]) -> list[Line]:
    """Several fields of one table, by title."""
    return [Line(title, rows, field) for title, field in fields.items()]


def lines_for(tables: Mapping[str, Record], table: str, field: str, but: str = "") -> list[Line]:
    """One field of several trials' tables, by title."""
    return [Line(title, [] if title == but else figures[table], field) for title, figures in tables.items()]


def reliability(tables: Mapping[str, Record]) -> str:
    lines = []
    for title, figures in tables.items():
        bins = figures["reliability"]
        lines.append(Line(title, [row for row in bins if row["boxes"] >= FEWEST_IN_A_BIN] or bins, "top1"))
    return plot(lines, "score", "Score")


def precision_recall(search: Record) -> str:
    curves = {"ADAM": search["curve"], "The detector alone": search["detector_alone"]["curve"]}
    return plot([Line(title, rows, "precision") for title, rows in curves.items()], "recall", "Recall")


def _scale(axes: Axes, across: str, steps: Sequence[object] | None, scale: Scale) -> None:
    if steps:
        axes.set_xticks(
            range(len(steps)), [f"{step:,}" if isinstance(step, int) else str(step) for step in steps]
        )
    if across == "score":
        axes.plot([0, 1], [0, 1], color=COLOURS["muted"], linewidth=1, linestyle=":")
        axes.set_xlim(0, 1)
    if across == "recall":
        axes.set(xlim=(0, 1), ylim=(0, 1))
        axes.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    low, high = axes.get_ylim()
    axes.yaxis.set_major_locator(MaxNLocator(5, integer=scale == "count", steps=[1, 2, 5, 10]))
    if scale in ("bits", "count"):
        axes.set_ylim(0, max(high * 1.1, 1))
    else:
        short = max(LEAST_SPAN - (high - low), 0) / 2
        axes.set_ylim(max(min(low - short, 1 - LEAST_SPAN), 0), min(max(high + short, LEAST_SPAN), 1))
    if scale == "share":
        axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))


def _inline(figure: Figure) -> str:
    content = io.StringIO()
    metadata = dict.fromkeys(("Date", "Creator", "Format", "Type"))
    figure.savefig(content, format="svg", transparent=True, metadata=metadata)
    svg = content.getvalue()
    svg = re.sub(r'<g id="[^"]*"', "<g", svg[svg.index("<svg") :])  # Every plot numbers its groups from 1.
    svg = re.sub(r' xmlns(:\w+)?="[^"]*"|font-family: [^;"]*;?', "", svg)
    for name, colour in COLOURS.items():
        svg = svg.replace(colour, f"var(--{name})")
    return svg
