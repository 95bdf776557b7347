"""Between a dataset's rows and the repository's entries."""

from collections.abc import Mapping, Sequence
from typing import Literal

import numpy as np

from adam_label.arrays import Floats, Ints, unit
from adam_label.dataset import Dataset, Guess, labelled_by_people
from adam_label.repository.store import Entry, Repository, Scope
from adam_label.stages.naming import Pool, Task, Verdict
from adam_label.stages.see import Sighting
from adam_label.stages.survey import Survey, location_of, survey
from adam_label.stages.workbench import silent

MACHINE_TRUST = (
    0.5  # A detector's label, or an earlier guess, weighs this times its score. A person's weighs 1.
)


def trust_in_labels(dataset: Dataset) -> Floats:
    return np.nan_to_num(MACHINE_TRUST * dataset.confidence, nan=1.0)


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

    trust = trust_in_labels(task.dataset)
    labelled = [
        _entry(task, row, embeddings[index], str(task.dataset.labels[row]), "label", float(trust[row]))
        for index, row in enumerate(examples.tolist(), len(unnamed))
    ]
    _, earlier_images = np.unique([entry.image for entry in task.remembered], return_inverse=True)
    image_of = np.hstack([task.dataset.image_of[rows], -1 - earlier_images])
    return Pool(unnamed, embeddings, examples, image_of, [*labelled, *task.remembered])


def remember(
    repository: Repository,
    scope: Scope,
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
        if row in guesses
    ]
    labelled = pool.others[: len(pool.others) - len(task.remembered)]
    _record_labels(repository, task.dataset, task.survey)
    searched = task.survey.pictures.keys() & task.dataset.image_of[list(task.hints)].tolist()
    fingerprints = {task.survey.pictures[image].fingerprint for image in searched}
    repository.replace_entries(scope, [*named, *labelled], fingerprints)


def learn_corrections(repository: Repository, dataset: Dataset) -> None:
    """Take people's labels for boxes that earlier runs saw. This needs no model."""
    if known := repository.locations():
        seen_before = np.array([location_of(ref) in known for ref in dataset.images], dtype=bool)
        rows = np.flatnonzero(seen_before[dataset.image_of] & labelled_by_people(dataset))
        _record_labels(repository, dataset, survey(dataset, rows, silent))


def _record_labels(repository: Repository, dataset: Dataset, found: Survey) -> None:
    by_people = labelled_by_people(dataset)
    repository.add_labels(
        (picture.fingerprint, found.corners[row].tolist(), str(dataset.labels[row]))
        for picture in found.pictures.values()
        for row in picture.rows[by_people[picture.rows]].tolist()
    )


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
