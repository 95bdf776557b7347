"""The tuned paths: a SigLIP model that pools over each box."""

import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass
from functools import cached_property

from adam_label.arrays import Floats
from adam_label.files import cached_file, write_atomically
from adam_label.method.windows import Optics
from adam_label.models.device import CPU
from adam_label.models.encoder import Encoder, View
from adam_label.models.hub import DEFAULT_ENCODER, Checkpoint
from adam_label.models.processor import largest_safe_weight
from adam_label.models.siglip_tower import ImageTower, Layout, TowerSession
from adam_label.models.torch_encoder import TorchEncoder

# Raise this when a change to a tower or its inputs changes embeddings, so that stored ones are not reused.
GRAPH_VERSION = 1
# See `Layout`. On every picture, the first two of these carry activations a hundred times the usual;
# the others have position embeddings far longer than their neighbours'. Other models get full-sized windows.
ANCHORS = {DEFAULT_ENCODER: (13, 55, 28, 41, 153)}


@dataclass(frozen=True)
class Prepared:
    """What is known of a prepared tower, so that using it needs neither torch nor the checkpoint."""

    precision: str
    cosine: float  # To float32
    patch: int
    grid: int
    logit_scale: float


class PoolingEncoder:
    """In int8 on ONNX Runtime. Prepared on first use, into the user's cache folder."""

    def __init__(self, name: str = DEFAULT_ENCODER, device: str = CPU) -> None:
        self._reference = TorchEncoder(name, device)
        self._anchors = ANCHORS.get(name, ())

    @property
    def model(self) -> str:
        return self._reference.model

    @property
    def identity(self) -> str:
        return f"{self.model}|pooled {GRAPH_VERSION}|{self.prepared.precision}"

    @property
    def optics(self) -> Optics:
        return Optics(self.prepared.patch, self.prepared.grid, flexible=bool(self._anchors))

    @property
    def logit_scale(self) -> float:
        return self.prepared.logit_scale

    @property
    def prepared(self) -> Prepared:
        return self._files[1]

    def embed_views(self, views: Iterable[View]) -> Iterator[Floats]:
        return self._tower.embed_views(views)

    def embed_texts(self, texts: Sequence[str]) -> Floats:
        return self._reference.embed_texts(texts)

    def release(self) -> None:
        """Free the text tower. The prepared image tower is small, and stays."""
        self._reference.release()

    @cached_property
    def _tower(self) -> ImageTower:
        return self._load(self._files[0], Layout(self.prepared.patch, self.prepared.grid, self._anchors))

    @cached_property
    def _files(self) -> tuple[str, Prepared]:
        variant, suffix = self._variant()
        with cached_file(f"{self.model}|{GRAPH_VERSION}|{variant}", suffix) as tower:
            facts = tower.with_suffix(".json")
            if not (tower.exists() and facts.exists()):
                content, prepared = self._prepare()
                write_atomically(tower, content)
                write_atomically(facts, json.dumps(asdict(prepared)).encode())
            return str(tower), Prepared(**json.loads(facts.read_bytes()))

    def _prepare(self) -> tuple[bytes, Prepared]:
        from adam_label.models.prepare import first_that_agrees, layout_of

        content, precision, cosine = first_that_agrees(self._reference, self._candidates(), self._load)
        layout = layout_of(self._reference)
        prepared = Prepared(precision, cosine, layout.patch, layout.grid, self._reference.logit_scale)
        self.release()
        return content, prepared

    def _variant(self) -> tuple[object, str]:
        """What else the prepared file depends on, and its suffix."""
        return largest_safe_weight(), ".onnx"

    def _candidates(self) -> Iterator[tuple[bytes, str]]:
        from adam_label.models.prepare import graphs

        return graphs(self._reference, largest_safe_weight())

    def _load(self, prepared: bytes | str, layout: Layout) -> ImageTower:
        return TowerSession(prepared, layout)


class BatchedEncoder(PoolingEncoder):
    """The same for a GPU: in torch, in float16, on many windows at once."""

    def _variant(self) -> tuple[object, str]:
        return self._reference.device.partition(":")[0], ".pt"

    def _candidates(self) -> Iterator[tuple[bytes, str]]:
        from adam_label.models.siglip_batches import export

        return ((export(self._reference, kind), f"torch {kind}") for kind in ("float16", "float32"))

    def _load(self, prepared: bytes | str, layout: Layout) -> ImageTower:
        from adam_label.models.siglip_batches import BatchedTower

        return BatchedTower(prepared, layout, self._reference.device)


def open_encoder(name: str, pool_over_boxes: bool, device: str = CPU) -> Encoder:
    """The best back end for a model. Only SigLIP's head can pool over a box."""
    if pool_over_boxes and (
        name == DEFAULT_ENCODER or Checkpoint(name).read_json("config.json").get("model_type") == "siglip"
    ):
        return PoolingEncoder(name) if device == CPU else BatchedEncoder(name, device)
    return TorchEncoder(name, device)
