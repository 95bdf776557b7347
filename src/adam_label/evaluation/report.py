"""The Python interface to an evaluation."""

import json
import math
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, field
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np

from adam_label.dataset import Dataset
from adam_label.errors import AdamError
from adam_label.evaluation.blip import Answerer, Blip
from adam_label.evaluation.discovery.runs import study_discovery
from adam_label.evaluation.discovery.truth import draw_images
from adam_label.evaluation.figures import Record
from adam_label.evaluation.folder import HTML, JSON, REPOSITORY, check_reports, own_repository, write_report
from adam_label.evaluation.hiding import Hide
from adam_label.evaluation.matching import Matcher
from adam_label.evaluation.plan import Plan, carry_out, name_of
from adam_label.evaluation.runner import Runner
from adam_label.evaluation.sample import Sample, draw_sample
from adam_label.evaluation.synonyms import read_synonyms
from adam_label.files import user_path
from adam_label.labeler import Labeler
from adam_label.method.recipes import Recipe
from adam_label.models.detector import Detector
from adam_label.models.device import explaining_full_memory
from adam_label.models.encoder import Encoder
from adam_label.models.language import LanguageModel
from adam_label.stages.workbench import Progress, silent

SHARE = 0.5
SAMPLE = 3000  # Boxes: enough for an interval of 2 points either way.
BLIP_SAMPLE = 150  # It is slow, and this gives 8 points either way.
DISCOVER_SAMPLE = 100  # Images: a few minutes.
DECIMALS = 4
CLASSES_QUOTED = 5


@dataclass(frozen=True)
class Report:
    figures: Record = field(repr=False)  # The content of `json`
    json: Path
    html: Path
    repository: Path


def evaluate(
    dataset: Dataset,
    out: str | Path,
    *,
    hide: str | Iterable[str] = tuple(Hide),
    share: float = SHARE,
    hidden_rows: Iterable[int] | None = None,
    sample: int = SAMPLE,
    synonyms: str | Path | None = None,
    quick: bool = False,
    full: bool = False,
    blip_sample: int = BLIP_SAMPLE,
    discover: bool = False,
    discover_sample: int = DISCOVER_SAMPLE,
    seed: int = 0,
    overwrite: bool = False,
    recipe: str | Path | Recipe = "default",
    encoder: str | Path | Encoder | None = None,
    llm: str | Path | LanguageModel | None = None,
    llm_url: str | None = None,
    detector: str | Path | Detector | None = None,
    device: str = "cpu",
    answerer: Answerer | None = None,
    progress: Progress = silent,
) -> Report:
    """Hide the dataset's labels, name the boxes, and write a report into the folder `out`.

    `hide` lists the ways of hiding: "all", "share", "classes" and "one". The second hides a random `share` of
    the labels, or else those of `hidden_rows`. `sample` bounds the boxes, unless it is 0. `quick` leaves out
    the experiments. `full` adds the paper's recipe, the ablation and the baselines, of which BLIP, or else
    `answerer`, is asked about `blip_sample` boxes. `discover` also removes boxes from `discover_sample`
    images, or from all with 0, and scores those found. The recipe and the models are as for `Labeler`.
    """
    _require("matplotlib", "The report's plots need Matplotlib")
    if discover:
        _require("pycocotools", "Discovery's AP needs pycocotools")
    from adam_label.evaluation.page import render

    ways = [hide] if isinstance(hide, str) else list(hide)
    rows = None if hidden_rows is None else list(hidden_rows)
    plan = Plan(ways, share, rows, sample, blip_sample, discover_sample, quick, full, seed)
    folder = user_path(out)

    def labeler_for(recipe: str | Path | Recipe) -> Labeler:
        path = folder / REPOSITORY
        return Labeler(
            path, recipe=recipe, encoder=encoder, llm=llm, llm_url=llm_url, detector=detector, device=device
        )

    chosen = labeler_for(recipe).recipe
    accepted = [] if synonyms is None else read_synonyms(synonyms)
    inputs = [user_path(path) for path in (synonyms, recipe) if isinstance(path, str | Path)]
    check_reports(folder, dataset, overwrite, inputs)
    drawn = draw_sample(dataset, sample, seed, progress)
    hidden = plan.hidden_share(drawn)
    searched = draw_images(dataset, discover_sample, seed, progress) if discover else None
    matcher = Matcher(dict.fromkeys([*drawn.classes, *filter(None, dataset.labels)]), accepted)

    with own_repository(folder) as repository, explaining_full_memory():
        runner = Runner(drawn, matcher, repository, labeler_for, progress)
        # First, so that a detector that can't be had is reported before the long part.
        scouts = runner.labeler(chosen).scouts.identities if discover else {}
        results = carry_out(plan, runner, chosen, answerer or Blip())
        if searched is not None:
            results["discovery"] = study_discovery(runner, chosen, searched, plan.share_of(searched))
        bench = runner.bench(chosen)
        settings = {
            "version": version("adam-label"),
            "seed": seed,
            "share": hidden.mean(),
            "synonyms": len(accepted),
            "recipe_name": name_of(chosen),
            "recipe": asdict(chosen),
            "encoder": bench.encoder.identity,
            "llm": bench.llm.identity,
            **scouts,
        }
        about = {"dataset": _describe(drawn, searched), "settings": settings, "notes": _notes(drawn, matcher)}
        figures = _plain(about | results | {"not_run": _not_run(results)})
        page = render(figures, drawn, searched)
        write_report(folder / JSON, json.dumps(figures, indent=1, ensure_ascii=False) + "\n", repository)
        write_report(folder / HTML, page, repository)
    return Report(figures, folder / JSON, folder / HTML, folder / REPOSITORY)


def _require(module: str, reason: str) -> None:
    if find_spec(module) is None:
        raise AdamError(f"{reason}. Install it: pip install 'adam-label[eval]'")


def _describe(sample: Sample, searched: Sample | None) -> Record:
    unreadable = sample.found.reasons() + ([] if searched is None else searched.found.reasons())
    path = sample.source.document.path
    return {
        "name": "/".join(path.absolute().parts[-2:]) if path else "images in memory",
        "images": len(np.unique(sample.image_of)),
        "boxes": len(sample),
        "classes": len(sample.classes),
        "labelled_by": "detector" if sample.by_detector else "people",
        "left_out": sample.left_out,
        "unreadable": list(dict.fromkeys(unreadable)),
    }


def _notes(sample: Sample, matcher: Matcher) -> list[str]:
    """What a reader must know to read the figures rightly."""
    reasons = {
        "unnamed": "with no label, or only ADAM's guess",
        "by_detector": "with a detector's label",
        "not_sampled": "outside the sample (--sample 0 takes all)",
        "unreadable": "on images that can't be read",
        "without_area": "with no area",
    }
    notes = []
    if left_out := [f"{count:,} {reasons[reason]}" for reason, count in sample.left_out.items() if count]:
        notes.append(f"Boxes left out: {'; '.join(left_out)}.")
    if sample.by_detector:
        notes.append("Every label has a score, so these figures are agreement with a detector, not accuracy.")
    if matcher.unfamiliar:
        notes.append(
            f"The lexicon lacks these classes: {_quoted(matcher.unfamiliar)}. Where all their labels are "
            "hidden, they may be wrong only for their wording: say what they mean with --synonyms."
        )
    if matcher.unused:
        notes.append(f"The synonyms file has lines for classes that no box has: {_quoted(matcher.unused)}.")
    return notes


def _quoted(classes: Sequence[str]) -> str:
    rest = len(classes) - CLASSES_QUOTED
    return ", ".join(f"'{label}'" for label in classes[:CLASSES_QUOTED]) + (rest > 0) * f" and {rest:,} more"


def _not_run(results: Record) -> list[Record]:
    missing = []
    if ways := [way for way in Hide if way not in results["hidden"]]:
        missing.append(
            {"what": f"Other ways of hiding labels ({', '.join(ways)})", "how": "leave out --hide"}
        )
    if "experiments" not in results:
        missing.append({"what": "Refinement, both k and the repository's size", "how": "leave out --quick"})
    if "baselines" not in results:
        what = "The paper's recipe, its two baselines and the ablation"
        missing.append({"what": what, "how": "add --full, which is far slower"})
    elif "blip" not in results["baselines"]:
        missing.append({"what": "The BLIP baseline", "how": "leave out --blip-sample"})
    if "discovery" not in results:
        how = "add --discover, which takes a few seconds an image"
        missing.append({"what": "Finding the objects that have no box", "how": how})
    return missing


def _plain(value: Any) -> Any:
    """As JSON holds it: no NumPy, no tuples and no NaN."""
    match value:
        case np.ndarray() | np.generic():
            return _plain(value.tolist())
        case dict():
            return {key: _plain(item) for key, item in value.items()}
        case list() | tuple():
            return [_plain(item) for item in value]
        case float():
            return round(value, DECIMALS) if math.isfinite(value) else None
    return value
