"""Embedding boxes. What the repository already holds is never encoded again."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice, tee

import numpy as np

from adam_label import images
from adam_label.arrays import Bools, Floats, Ints, unit
from adam_label.dataset import ImageRef
from adam_label.errors import UnreadableImageError
from adam_label.method.windows import Look, Window, plan_windows
from adam_label.models.encoder import Encoder, View
from adam_label.models.probes import probe
from adam_label.parallel import threaded_map, usable_cores
from adam_label.repository.store import STORED, as_stored, key_of
from adam_label.stages.survey import Survey
from adam_label.stages.workbench import Workbench

MOST_DECODERS = 4  # Each holds a whole decoded photo, and one keeps many encoding threads fed.
# A commit can take longer than a GPU needs for an image. So images are stored in groups, which grow with
# the work done: a killed run loses at most this share of a look, and at most this many images.
UNSTORED_SHARE, MOST_UNSTORED = 0.05, 64
BLANK_PICTURES = 16
BLANK_GRID = 7


@dataclass(frozen=True)
class Request:
    image: ImageRef
    windows: Sequence[Window]


@dataclass
class Sighting:
    """One look's embeddings, in the precision that they are stored in."""

    wanted: Bools  # [boxes]
    embeddings: Floats | None = None  # [boxes, dimensions], zeros for those not seen
    encoded: int = 0  # How many windows the repository lacked

    def add(self, rows: Ints, vectors: Floats) -> None:
        vectors = vectors.reshape(len(rows), -1)
        if self.embeddings is None:
            self.embeddings = np.zeros((len(self.wanted), vectors.shape[1]), STORED)
        self.embeddings[rows[self.wanted[rows]]] = vectors[self.wanted[rows]]


def see(encoder: Encoder, shard: Iterable[Request]) -> Iterator[list[Floats] | UnreadableImageError]:
    """Each request's embeddings, a [members, dimensions] array for each window. It stores nothing."""
    decoders = min(usable_cores(), MOST_DECODERS)
    cuts, ahead = tee(threaded_map(partial(_cut, encoder.optics.patch), shard, decoders))
    embedded = iter(encoder.embed_views(view for cut in ahead if isinstance(cut, list) for view in cut))
    for cut in cuts:
        if isinstance(cut, list):
            yield [unit(vectors) for vectors in islice(embedded, len(cut))]
            cut.clear()  # `tee` holds on to dozens of its items.
        else:
            yield cut


def take_look(bench: Workbench, found: Survey, rows: Ints, look: Look, first: bool) -> Sighting:
    """Look at these rows. The `first` look plans for every box of their images, so that the windows, and with
    them the stored embeddings, stay the same when some boxes gain or lose a label."""
    identity, optics = bench.encoder.identity, bench.encoder.optics
    wanted = np.zeros(len(found.corners), bool)
    wanted[rows] = True
    sighting = Sighting(wanted)
    unseen: dict[int, list[tuple[bytes, Ints, Window]]] = {}
    for image, picture in found.pictures.items():
        if not wanted[picture.rows].any():
            continue
        planned = np.flatnonzero(wanted[picture.rows] | first)
        for window in plan_windows(found.corners[picture.rows], planned, picture.size, look, optics):
            if not wanted[members := picture.rows[window.members]].any():
                continue
            key = key_of(
                identity,
                picture.fingerprint,
                window.corners,
                window.grid,
                len(members),
                window.boxes.tolist(),
            )
            if (stored := bench.repository.vectors(key)) is None:
                unseen.setdefault(image, []).append((key, members, window))
            else:
                sighting.add(members, stored)

    shard = [Request(found.pictures[image].ref, [job[2] for job in jobs]) for image, jobs in unseen.items()]
    title = "Looking at boxes" if first else "Looking again"
    outcomes = bench.progress(see(bench.encoder, shard), description=title, total=len(shard)) if shard else []
    unstored: list[dict[bytes, Floats]] = []
    for done, (outcome, (image, jobs)) in enumerate(zip(outcomes, unseen.items(), strict=True)):
        if isinstance(outcome, UnreadableImageError):
            found.give_up(image, outcome)
            continue
        unstored.append({key: vectors for (key, *_), vectors in zip(jobs, outcome, strict=True)})
        if len(unstored) >= min(UNSTORED_SHARE * done, MOST_UNSTORED):
            _store(bench, unstored)
        for (_, members, _), vectors in zip(jobs, outcome, strict=True):
            sighting.add(members, vectors)
        sighting.encoded += len(jobs)
    _store(bench, unstored)
    return sighting


def blank_embedding(bench: Workbench) -> Floats:
    """The mean embedding of pictures of nothing."""
    key = key_of(bench.encoder.identity, "blank", BLANK_PICTURES, BLANK_GRID)
    if (blank := bench.repository.vectors(key)) is None:
        optics = bench.encoder.optics
        grid = min(BLANK_GRID, optics.grid) if optics.flexible else optics.grid
        (window,) = plan_windows(
            np.array([[1.0, 1, 5, 5]]), np.array([0]), (6, 6), Look(margin=1.5, grid=grid), optics
        )
        views = (View(probe(seed, grid * optics.patch), window.pooling()) for seed in range(BLANK_PICTURES))
        blank = as_stored(unit(np.vstack(list(bench.encoder.embed_views(views)))).mean(axis=0))
        bench.repository.add_vectors({key: blank})
    return blank


def _store(bench: Workbench, unstored: list[dict[bytes, Floats]]) -> None:
    bench.repository.add_vectors({key: vectors for image in unstored for key, vectors in image.items()})
    unstored.clear()


def _cut(patch: int, request: Request) -> list[View] | UnreadableImageError:
    try:
        picture = images.decode(request.image)
    except UnreadableImageError as error:
        return error
    views = []
    for window in request.windows:
        size = (window.grid[0] * patch, window.grid[1] * patch)
        pixels = images.resized(picture, size, window.corners)
        views.append(View(np.asarray(pixels), window.pooling()))
    return views
