"""The tuned CPU path: a SigLIP model that pools over each box, in int8 on ONNX Runtime."""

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
from adam_label.models.siglip_tower import TowerSession
from adam_label.models.torch_encoder import TorchEncoder
from adam_label.parallel import threaded_map, usable_cores

# Raise this when a change to the graph or its inputs changes embeddings, so that stored ones are not reused.
GRAPH_VERSION = 1
# See `TowerSession`. On every picture, the first two of these carry activations a hundred times the usual;
# the others have position embeddings far longer than their neighbours'. Other models get full-sized windows.
ANCHORS = {DEFAULT_ENCODER: (13, 55, 28, 41, 153)}


@dataclass(frozen=True)
class Prepared:
    """What is known of a prepared graph, so that using it needs neither torch nor the checkpoint."""

    precision: str
    cosine: float  # To float32
    patch: int
    grid: int
    logit_scale: float


class PoolingEncoder:
    """Prepared on first use, into the user's cache folder."""

    def __init__(self, name: str = DEFAULT_ENCODER) -> None:
        self._reference = TorchEncoder(name)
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
        return threaded_map(self._session.embed, views, usable_cores())

    def embed_texts(self, texts: Sequence[str]) -> Floats:
        return self._reference.embed_texts(texts)

    def release(self) -> None:
        """Free the text tower. The prepared graph is small, and stays."""
        self._reference.release()

    @cached_property
    def _session(self) -> TowerSession:
        return TowerSession(self._files[0], self.prepared.patch, self.prepared.grid, self._anchors)

    @cached_property
    def _files(self) -> tuple[str, Prepared]:
        key = f"{self.model}|{GRAPH_VERSION}|{largest_safe_weight()}"
        with cached_file(key, ".onnx") as graph:
            facts = graph.with_suffix(".json")
            if not (graph.exists() and facts.exists()):
                content, prepared = self._prepare()
                write_atomically(graph, content)
                write_atomically(facts, json.dumps(asdict(prepared)).encode())
            return str(graph), Prepared(**json.loads(facts.read_bytes()))

    def _prepare(self) -> tuple[bytes, Prepared]:
        from adam_label.models.prepare import prepare

        graph, precision, cosine = prepare(self._reference, largest_safe_weight())
        config = self._reference.network.config.vision_config
        grid = config.image_size // config.patch_size
        prepared = Prepared(precision, cosine, config.patch_size, grid, self._reference.logit_scale)
        self.release()
        return graph, prepared


def open_encoder(name: str, pool_over_boxes: bool, device: str = CPU) -> Encoder:
    """The best back end for a model. Only SigLIP's head can pool over a box."""
    if pool_over_boxes and (
        name == DEFAULT_ENCODER or Checkpoint(name).read_json("config.json").get("model_type") == "siglip"
    ):
        return PoolingEncoder(name)
    return TorchEncoder(name, device)
