"""report.html: one file, with no script and nothing to fetch."""

from functools import partial
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from adam_label.evaluation import plots
from adam_label.evaluation.figures import KNOWN, SIZES, Record
from adam_label.evaluation.gallery import crop
from adam_label.evaluation.plan import TITLES
from adam_label.evaluation.sample import Sample

TEMPLATES = Path(__file__).with_name("templates")


def render(figures: Record, sample: Sample) -> str:
    environment = Environment(
        loader=FileSystemLoader(TEMPLATES),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"percent": _percent, "count": "{:,}".format}
    environment.globals |= {"plots": plots, "TITLES": TITLES, "KNOWN": list(KNOWN), "SIZES": list(SIZES)}
    titled = {TITLES[way]: part for way, part in figures["hidden"].items()}
    return environment.get_template("report.html").render(figures, titled=titled, crop=partial(crop, sample))


def _percent(share: float | None, decimals: int = 1) -> str:
    return "\u2013" if share is None else f"{share:.{decimals}%}"
