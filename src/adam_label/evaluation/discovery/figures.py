"""A search's figures, as they stand in report.json. docs/evaluation.md explains each field."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from adam_label.arrays import Bools, Floats, Ints
from adam_label.dataset import Guess
from adam_label.evaluation.discovery import average_precision
from adam_label.evaluation.discovery.pairing import EXCUSED, WRONG, Pairing, repeats
from adam_label.evaluation.discovery.truth import Boxes, Truth
from adam_label.evaluation.figures import SIZES, Record, by_class, grouped
from adam_label.evaluation.matching import Matcher

DETECTOR_SCORE = 0.5  # Above this, a detector's user would keep a box.
# Closer near 0, where a detector has most of its boxes
THRESHOLDS = (*(step / 20 for step in range(19, 0, -1)), 0.02, 0.01, 0.003, 0.001, 0.0003, 0.0)
EXAMPLES = 4


@dataclass(frozen=True)
class Finding:
    """The boxes that a run found, and their names."""

    truth: Truth
    matcher: Matcher
    found: Boxes
    guesses: Sequence[Guess]
    box_scores: Floats

    @cached_property
    def pairing(self) -> Pairing:
        return Pairing(self.truth, self.found, np.array([guess.score for guess in self.guesses]))

    @cached_property
    def names(self) -> list[str | None]:
        """[wanted] the name of the box that found each."""
        name_of = dict(zip(self.pairing.partners.tolist(), (g.name for g in self.guesses), strict=True))
        return [name_of.get(box) for box in range(len(self.truth.wanted))]

    @cached_property
    def recalled(self) -> Bools:
        return np.array([name is not None for name in self.names], bool)

    @cached_property
    def named(self) -> Bools:
        """[wanted] found, and with a right name."""
        pairs = zip(self.truth.labels, self.names, strict=True)
        return np.array([name is not None and self.matcher.grade(label, name) for label, name in pairs], bool)


def in_full(finding: Finding) -> Record:
    truth, pairing = finding.truth, finding.pairing
    classes = by_class(truth.labels)
    sizes = grouped(truth.sample.sides[truth.removed], SIZES)
    names = {guess.name for guess in finding.guesses}
    class_of = {name: finding.matcher.class_of(name, truth.sample.classes) for name in names}
    found_classes = [class_of[guess.name] for guess in finding.guesses]
    named_ap, named_ap50 = average_precision.by_class(pairing, truth.labels, found_classes)
    # Where names don't count, doubt about one is no reason to rank a box lower.
    unnamed = Pairing(truth, finding.found, finding.box_scores)
    return {
        "images": len(truth.sample.images),
        "boxes": len(truth.wanted),
        "given": len(truth.given),
        **_counts(pairing),
        "named_recall": _mean(finding.named),
        "macro": _mean(np.array([finding.named[places].mean() for places in classes.values()])),
        "named_ap": named_ap,
        "named_ap50": named_ap50,
        "in_no_class": _mean(np.array([each is None for each in found_classes])[pairing.counted]),
        **_ranking(unnamed),
        "by_size": [{"size": size, **_recall(finding, places)} for size, places in sizes.items()],
        "by_class": [
            {"class": label, **_recall(finding, places), "commonest_name": _commonest_name(finding, places)}
            for label, places in classes.items()
        ],
        "examples": [_example(finding, image) for image in _best_to_worst(pairing)],
    }


def detector_alone(truth: Truth, detected: Boxes, scores: Floats) -> Record:
    """Without its boxes on the objects that have one, which anybody would drop."""
    new = ~repeats(detected, truth.given)
    pairing = Pairing(truth, detected[new], scores[new])
    return _counts(pairing, pairing.scores > DETECTOR_SCORE) | _ranking(pairing)


def _counts(pairing: Pairing, among: Bools | slice = slice(None)) -> Record:
    right, counted, wanted = pairing.right[among], pairing.counted[among], len(pairing.truth.wanted)
    return {
        "found": len(right),
        "found_per_image": len(right) / len(pairing.truth.sample.images),
        "excused": (~counted).sum(),
        "recall": right.sum() / wanted if wanted else np.nan,
        "precision": _mean(right[counted]),
    }


def _ranking(pairing: Pairing) -> Record:
    ap, ap50 = average_precision.class_blind(pairing)
    curve: dict[int, Record] = {}  # By the boxes kept, so that no point comes twice
    for least in THRESHOLDS:
        if (kept := pairing.counted & (pairing.scores >= least)).any():
            counts = _counts(pairing, kept)
            point = {"threshold": least, "recall": counts["recall"], "precision": counts["precision"]}
            curve.setdefault(counts["found"], point)
    return {"ap": ap, "ap50": ap50, "curve": list(curve.values())}


def _recall(finding: Finding, places: Ints) -> Record:
    return {
        "boxes": len(places),
        "recall": finding.recalled[places].mean(),
        "named_recall": finding.named[places].mean(),
    }


def _commonest_name(finding: Finding, places: Ints) -> str | None:
    names = Counter(filter(None, (finding.names[place] for place in places)))
    return names.most_common(1)[0][0] if names else None


def _best_to_worst(pairing: Pairing) -> list[int]:
    """A few images, evenly spaced by F1, so that they neither flatter nor alarm."""
    boxes = Counter(
        [*pairing.truth.wanted.image_of.tolist(), *pairing.found.image_of[pairing.counted].tolist()]
    )
    right = Counter(pairing.found.image_of[pairing.right].tolist())
    ranked = sorted(boxes, key=lambda image: (-right[image] / boxes[image], -boxes[image], image))
    return [ranked[round(place)] for place in np.linspace(0, len(ranked) - 1, min(EXAMPLES, len(ranked)))]


def _example(finding: Finding, image: int) -> Record:
    truth = finding.truth
    picture = truth.sample.found.pictures[image]
    size = np.tile(picture.size, 2)
    return {
        "index": image,
        "image": picture.ref.name,
        "given": truth.given.corners[truth.given.on(image)] / size,
        "removed": [
            {
                "corners": truth.wanted.corners[box] / size,
                "class": truth.labels[box],
                "found": finding.recalled[box],
            }
            for box in truth.wanted.on(image)
        ],
        "found": [
            {
                "corners": finding.found.corners[place] / size,
                "name": finding.guesses[place].name,
                "score": finding.guesses[place].score,
                "verdict": _verdict(finding, finding.pairing.partners[place]),
            }
            for place in finding.found.on(image)
        ],
    }


def _verdict(finding: Finding, partner: int) -> str:
    if partner in (WRONG, EXCUSED):
        return "wrong" if partner == WRONG else "excused"
    return "right" if finding.named[partner] else "misnamed"


def _mean(values: Bools | Floats) -> float:
    return float(values.mean()) if len(values) else np.nan
