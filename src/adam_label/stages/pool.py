"""Between a dataset's rows and the repository's entries."""

from collections.abc import Mapping, Sequence
from typing import Literal

import numpy as np

from adam_label.arrays import Floats, Ints, unit
from adam_label.dataset import Guess
from adam_label.repository.store import Entry, Repository
from adam_label.stages.naming import Pool, Task, Verdict
from adam_label.stages.see import Sighting

MACHINE_TRUST = (
    0.5  # A detector's label, or an earlier guess, weighs this times its score. A person's weighs 1.
)


def gather_pool(task: Task, sightings: Sequence[Sighting], unnamed: Ints, examples: Ints) -> Pool:
    """A box's embedding is the mean of its looks."""
    usable = task.survey.usable()
    unnamed, examples = unnamed[usable[unnamed]], examples[usable[examples]]
    rows = np.hstack([unnamed, examples])
    looks = [sighting.embeddings for sighting in sightings if sighting.embeddings is not None]
    embeddings = np.zeros((len(rows) + len(task.remembered), looks[0].shape[1]), np.float32)
    for look in looks:
        embeddings[: len(rows)] += look[rows]
    for index, entry in enumerate(task.remembered, len(rows)):
        embeddings[index] = entry.embedding
    embeddings = unit(embeddings)

    trust = np.nan_to_num(MACHINE_TRUST * task.dataset.confidence, nan=1.0)
    labelled = [
        _entry(task, row, embeddings[index], str(task.dataset.labels[row]), "label", float(trust[row]))
        for index, row in enumerate(examples.tolist(), len(unnamed))
    ]
    image_of = np.hstack([task.dataset.image_of[rows], -1 - np.arange(len(task.remembered))])
    return Pool(unnamed, embeddings, image_of, [*labelled, *task.remembered])


def remember(
    repository: Repository,
    settings: bytes,
    task: Task,
    pool: Pool,
    verdict: Verdict,
    guesses: Mapping[int, Guess],
) -> None:
    """Store this run's boxes, for later runs on other images."""
    named = [
        _entry(
            task,
            row,
            pool.embeddings[index],
            guesses[row].name,
            "named",
            MACHINE_TRUST * guesses[row].score,
            verdict.candidates[index] if verdict.candidates else (),
        )
        for index, row in enumerate(pool.unnamed.tolist())
    ]
    labelled = pool.others[: len(pool.others) - len(task.remembered)]
    # Where a labelled box and an unnamed one coincide, the later entry is the one kept.
    repository.replace_entries(settings, [*named, *labelled])


def _entry(
    task: Task,
    row: int,
    embedding: Floats,
    name: str,
    source: Literal["label", "named"],
    trust: float,
    candidates: Sequence[str] = (),
) -> Entry:
    picture, box = task.survey.pictures[int(task.dataset.image_of[row])], task.survey.corners[row].tolist()
    return Entry(picture.fingerprint, box, embedding, name, source, trust, candidates, picture.location)
