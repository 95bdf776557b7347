"""Searching a dataset: some images teach what its objects look like, and then every image is searched.

What the repository already holds is never computed again.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from PIL import Image
from threadpoolctl import ThreadpoolController

from adam_label import images
from adam_label.arrays import Floats, Ints
from adam_label.dataset import Dataset
from adam_label.errors import UnreadableImageError
from adam_label.method.lesson import Example, pooled
from adam_label.method.regions import Regions, without_repeats
from adam_label.method.tiles import Tile, into_tile, out_of_tile, plan_tiles
from adam_label.parallel import threaded_map
from adam_label.repository.store import key_of
from adam_label.stages.scouts import Glance, Scouts
from adam_label.stages.survey import Survey, check_usable, survey_images
from adam_label.stages.workbench import Workbench

# Raise this when a change to the method changes its regions, so that stored ones are not reused.
VERSION = 1
MOST_TEACHERS = 128  # Pictures or tiles. Each holds a megabyte until it is searched, and more add nothing.
LARGEST_SIDE = 1400  # Of a tile: more than any model is shown
DECIMALS = 5


@dataclass(frozen=True)
class Scene:
    """An image, or a tile of one."""

    image: int
    tile: Tile
    given: Floats  # [boxes, 4] those that the dataset has, in shares of the tile
    key: bytes  # Of all that decides its glance


@dataclass(frozen=True)
class Finds:
    image_of: Ints  # [regions]
    boxes: Floats  # [regions, 4] x, y, width, height, as the annotations would have them
    regions: Regions
    survey: Survey
    searched: int  # Images whose regions the repository lacked


def search(dataset: Dataset, bench: Workbench, scouts: Scouts) -> Finds:
    found = survey_images(dataset, range(len(dataset.images)), bench.progress)
    check_usable(dataset, found)
    # Between its small products, the idle threads of NumPy's BLAS spin, and take a quarter of torch's speed.
    with ThreadpoolController().select(prefix="libscipy_openblas").limit(limits=1):
        return _Search(bench, scouts, found).run()


class _Search:
    def __init__(self, bench: Workbench, scouts: Scouts, found: Survey) -> None:
        self._bench, self._scouts, self._found = bench, scouts, found
        self._glances: dict[bytes, Glance] = {}

    def run(self) -> Finds:
        scenes, repository = list(self._scenes()), self._bench.repository
        lesson, taught_by = self._teach(scenes)
        keys = {scene.key: key_of(scene.key, taught_by) for scene in scenes}
        waiting = [scene for scene in scenes if repository.regions(keys[scene.key]) is None]
        for scene, picture in self._pictures(waiting, "Finding objects"):
            if repository.regions(keys[scene.key]) is not None:  # A copy of it came first.
                continue
            glance = self._glances.pop(scene.key, None) or self._scouts.glance(picture, scene.given)
            repository.add_regions(keys[scene.key], _record(self._scouts.search(picture, glance, lesson)))
        self._scouts.release()

        parts = defaultdict(list)
        for scene in scenes:
            if scene.image in self._found.pictures:
                parts[scene.image].append(
                    out_of_tile(_regions(repository.regions(keys[scene.key])), scene.tile)
                )
        merged = {image: self._merged(image, tiles) for image, tiles in parts.items()}
        return Finds(
            np.repeat(list(merged), [len(regions.boxes) for regions in merged.values()]).astype(np.int64),
            np.vstack([np.zeros((0, 4)), *(self._annotated(*item) for item in merged.items())]),
            Regions.stacked(list(merged.values())),
            self._found,
            len({scene.image for scene in waiting} & parts.keys()),
        )

    def _scenes(self) -> Iterator[Scene]:
        models = tuple(self._scouts.identities.values())
        for image, picture in self._found.pictures.items():
            for tile in plan_tiles(self._bench.recipe.tiles):
                given = into_tile(self._given(image), tile)
                yield Scene(
                    image, tile, given, key_of(VERSION, models, picture.fingerprint, tile, given.tolist())
                )

    def _given(self, image: int) -> Floats:
        picture = self._found.pictures[image]
        return np.asarray(self._found.corners[picture.rows] / np.tile(picture.size, 2))

    def _teach(self, scenes: Sequence[Scene]) -> tuple[Example, bytes]:
        """The lesson, and a key for it.

        Those with boxes teach first. The rest of the choice goes by content, and not by name or order.
        """
        repository = self._bench.repository
        ranked = sorted(
            {scene.key: scene for scene in scenes}.values(), key=lambda s: (not len(s.given), s.key)
        )
        stored: dict[bytes, Floats] = {}
        while ranked and not stored:  # Again, should none of them be readable.
            teachers, ranked = ranked[:MOST_TEACHERS], ranked[MOST_TEACHERS:]
            waiting = [scene for scene in teachers if repository.vectors(scene.key) is None]
            for scene, picture in self._pictures(waiting, "Learning what to look for"):
                self._glances[scene.key] = glance = self._scouts.glance(picture, scene.given)
                repository.add_vectors({scene.key: glance.example.as_table()})
            stored = {s.key: table for s in teachers if (table := repository.vectors(s.key)) is not None}
        return pooled([Example.of_table(table) for table in stored.values()]), key_of(*stored)

    def _pictures(self, scenes: Sequence[Scene], title: str) -> Iterator[tuple[Scene, Image.Image]]:
        """Those that can be read. The next are decoded while the models run."""
        by_image = defaultdict(list)
        for scene in scenes:
            if scene.image in self._found.pictures:
                by_image[scene.image].append(scene)
        if not by_image:
            return
        groups = list(by_image.values())
        cuts = self._bench.progress(threaded_map(self._cut, groups, 1), description=title, total=len(groups))
        for cut, group in zip(cuts, groups, strict=True):
            if isinstance(cut, UnreadableImageError):
                self._found.give_up(group[0].image, cut)
            else:
                yield from zip(group, cut, strict=True)

    def _cut(self, scenes: Sequence[Scene]) -> list[Image.Image] | UnreadableImageError:
        try:
            picture = images.decode(self._found.pictures[scenes[0].image].ref)
        except UnreadableImageError as error:
            return error
        cuts = []
        for scene in scenes:
            corners = np.multiply(scene.tile, np.tile(picture.size, 2))
            extent = corners[2:] - corners[:2]
            size = np.rint(extent * min(LARGEST_SIDE / extent.max(), 1)).clip(min=1).astype(int)
            cuts.append(images.resized(picture, tuple(size.tolist()), tuple(corners.tolist())))
        return cuts

    def _merged(self, image: int, tiles: Sequence[Regions]) -> Regions:
        if len(tiles) == 1:
            return tiles[0]
        given = self._given(image)
        return without_repeats(Regions.stacked(tiles), given, np.zeros(len(given)))

    def _annotated(self, image: int, regions: Regions) -> Floats:
        frame = self._found.pictures[image].frame
        corners = regions.boxes * np.tile(frame.size, 2)
        return frame.annotated(np.hstack([corners[:, :2], corners[:, 2:] - corners[:, :2]]))


def _record(regions: Regions) -> list[list[object]]:
    """A row for each region: its box, chance, score, solidity and name."""
    table = np.column_stack([regions.boxes, regions.chances, regions.scores, regions.solidity])
    return [[*row, name] for row, name in zip(table.round(DECIMALS).tolist(), regions.names, strict=True)]


def _regions(record: list[list[object]] | None) -> Regions:
    table = np.array([row[:-1] for row in record or ()], float).reshape(-1, 7)
    return Regions(
        table[:, :4], table[:, 4], table[:, 5], [str(row[-1]) for row in record or ()], table[:, 6]
    )
