"""report.html: one file, with no script and nothing to fetch."""

from functools import partial
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from adam_label.evaluation import plots
from adam_label.evaluation.discovery import runs
from adam_label.evaluation.discovery.figures import DETECTOR_SCORE
from adam_label.evaluation.figures import KNOWN, SIZES, Record
from adam_label.evaluation.gallery import crop, whole
from adam_label.evaluation.plan import TITLES
from adam_label.evaluation.sample import Sample

TEMPLATES = Path(__file__).with_name("templates")


def render(figures: Record, sample: Sample, searched: Sample | None) -> str:
    environment = Environment(
        loader=FileSystemLoader(TEMPLATES),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"percent": _percent, "count": "{:,}".format}
    environment.globals |= {"plots": plots, "TITLES": TITLES, "KNOWN": list(KNOWN), "SIZES": list(SIZES)}
    if searched is not None:
        environment.globals |= {
            "searches": {runs.TITLES[setting]: part for setting, part in figures["discovery"].items()},
            "whole": partial(whole, searched),
            "UNLABELLED_ARE_WRONG": runs.UNLABELLED_ARE_WRONG,
            "DETECTOR_SCORE": DETECTOR_SCORE,
        }
    titled = {TITLES[way]: part for way, part in figures["hidden"].items()}
    by_class = [{row["class"]: row["top1"] for row in part["by_class"]} for part in titled.values()]
    template = environment.get_template("report.html")
    return template.render(figures, titled=titled, by_class=by_class, crop=partial(crop, sample))


def _percent(share: float | None, decimals: int = 1) -> str:
    return "\u2013" if share is None else f"{share:.{decimals}%}"
