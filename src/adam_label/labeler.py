"""The Python interface."""

from collections.abc import Iterable
from dataclasses import asdict
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from PIL import Image

from adam_label.dataset import Dataset
from adam_label.errors import UsageError
from adam_label.files import user_path
from adam_label.formats import from_images
from adam_label.method.recipes import Recipe
from adam_label.models.chat_local import LocalChat
from adam_label.models.chat_server import ServerChat
from adam_label.models.describer import DinoDescriber
from adam_label.models.detector import Detector
from adam_label.models.device import CPU, checked_device, explaining_full_memory
from adam_label.models.encoder import Encoder
from adam_label.models.hub import DEFAULT_DETECTOR, DEFAULT_ENCODER, DEFAULT_LLM, DESCRIBER, OUTLINER
from adam_label.models.hub_detector import HubDetector
from adam_label.models.language import LanguageModel
from adam_label.models.outliner import SamOutliner
from adam_label.models.pooling_encoder import open_encoder
from adam_label.pipeline import find_and_name, name_boxes
from adam_label.repository.store import open_repository
from adam_label.repository.vocabulary import assign_class_ids
from adam_label.result import Result, is_input
from adam_label.settings import load_names, load_recipe
from adam_label.stages.outcome import Outcome
from adam_label.stages.pool import learn_corrections
from adam_label.stages.scouts import Scouts
from adam_label.stages.workbench import Progress, Workbench, silent


class Labeler:
    """Names boxes. Models are loaded when first needed, and the encoder stays loaded between calls.

    `repository` is the file that keeps the work and the vocabulary. Without one, they last as long as this
    object. `recipe` is "default", "paper", a TOML file or a `Recipe`. `encoder`, `llm` and `detector` are
    Hugging Face names, folders, or objects of your own. With `llm_url`, `llm` names a model on that server.
    `device` is "cpu", "cuda", "cuda:N" or "mps".
    """

    def __init__(
        self,
        repository: str | Path | None = None,
        *,
        recipe: str | Path | Recipe = "default",
        encoder: str | Path | Encoder | None = None,
        llm: str | Path | LanguageModel | None = None,
        llm_url: str | None = None,
        detector: str | Path | Detector | None = None,
        device: str = CPU,
        progress: Progress = silent,
    ) -> None:
        self.recipe = load_recipe(recipe)
        self.device = checked_device(device)
        self._encoder = encoder or DEFAULT_ENCODER
        self.llm = _language_model(llm, llm_url, self.device)
        if detector is None or isinstance(detector, str | Path):
            detector = HubDetector(str(detector or DEFAULT_DETECTOR), self.device)
        self.scouts = Scouts(
            detector, DinoDescriber(DESCRIBER, self.device), SamOutliner(OUTLINER, self.device)
        )
        self._progress = progress
        if repository is None:
            self._scratch = TemporaryDirectory(prefix="adam-")
            repository = Path(self._scratch.name, "repository.adam")
        self.repository = user_path(repository)

    @cached_property
    def encoder(self) -> Encoder:
        if isinstance(self._encoder, str | Path):
            return open_encoder(str(self._encoder), self.recipe.pool_over_boxes, self.device)
        return self._encoder

    def label(
        self,
        dataset: Dataset,
        names: str | Path | Iterable[str] | None = None,
        *,
        allow_none: bool = False,
        discover: bool = False,
    ) -> Result:
        """Name the unnamed boxes. With `names`, a file of one per line or a list, only those are given.

        With `allow_none`, a box that fits none of them stays unnamed. With `discover`, or for images alone,
        the objects that have no box get one: they are the last rows of the result's `dataset`.
        """
        if allow_none and names is None:
            raise UsageError(
                "Only a list of names can have none that fits. Give one, or leave out --allow-none."
            )
        listed = None if names is None else load_names(names)
        if self.repository.is_file() and is_input(self.repository, dataset):
            raise UsageError(
                f"{self.repository}: is part of the input. Choose another path for the repository."
            )
        settings: dict[str, Any] = {"recipe": asdict(self.recipe), "names": listed, "allow_none": allow_none}
        with open_repository(self.repository) as repository, explaining_full_memory():
            learn_corrections(repository, dataset)
            outcome = Outcome()
            discover = discover or dataset.is_bare
            if discover or None in dataset.labels:
                bench = Workbench(self.recipe, self.encoder, self.llm, repository, self._progress)
                if discover:
                    dataset, outcome = find_and_name(dataset, listed, bench, self.scouts, allow_none)
                    settings |= self.scouts.identities
                else:
                    outcome = name_boxes(dataset, listed, bench, allow_none)
            if outcome.guesses or outcome.unlisted:
                settings |= {"encoder": self.encoder.identity, "llm": self.llm.identity}
            new_classes = assign_class_ids(outcome.counts, dataset, repository)
        return Result(
            **vars(outcome),
            dataset=dataset,
            new_classes=new_classes,
            settings=settings,
            repository=self.repository,
            discovered=discover,
            continued=not repository.is_new,
            _owner=self,
        )

    def label_images(
        self,
        images: Iterable[Image.Image | NDArray[np.uint8]],
        boxes: Iterable[ArrayLike] | None = None,
        labels: Iterable[Iterable[str | None] | None] | None = None,
        names: str | Path | Iterable[str] | None = None,
        *,
        allow_none: bool = False,
        discover: bool = False,
    ) -> Result:
        """Name boxes on images held in memory, or find them. `from_images` describes the arguments."""
        return self.label(from_images(images, boxes, labels), names, allow_none=allow_none, discover=discover)


def _language_model(llm: str | Path | LanguageModel | None, url: str | None, device: str) -> LanguageModel:
    if llm is not None and not isinstance(llm, str | Path):
        if url is not None:
            raise UsageError("llm_url goes with a model's name, not with an object. Pass one or the other.")
        return llm
    if url is not None:
        return ServerChat(url, str(llm) if llm else None)
    return LocalChat(str(llm or DEFAULT_LLM), device)
