"""Models by name: pinned revisions, and one clear line when a model can't be had."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from adam_label.errors import AdamError

DEFAULT_ENCODER = "google/siglip2-base-patch16-224"
DEFAULT_LLM = "HuggingFaceTB/SmolLM2-360M-Instruct"
DEFAULT_DETECTOR = "facebook/detr-resnet-50"
DESCRIBER = "facebook/dinov2-small"
OUTLINER = "facebook/sam2.1-hiera-tiny"
BLIP = "Salesforce/blip-vqa-base"  # The paper's baseline
PINNED_REVISIONS = {
    BLIP: "787b3d35d57e49572baabd22884b3d5a05acf072",
    DEFAULT_DETECTOR: "1d5f47bd3bdd2c4bbfa585418ffe6da5028b4c0b",
    DESCRIBER: "ed25f3a31f01632728cabb09d1542f84ab7b0056",
    OUTLINER: "de431c4043854a71d8101e17995dfe596bf101a5",
    DEFAULT_ENCODER: "75de2d55ec2d0b4efc50b3e9ad70dba96a7b2fa2",
    DEFAULT_LLM: "a10cc1512eabd3dde888204e902eca88bddb4951",
}
MODEL_FILES = ["*.json", "*.safetensors", "*.txt", "*.model", "*.jinja"]

# Both are read when their library is imported.
os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
os.environ["ORT_DISABLE_TELEMETRY"] = "1"


@dataclass(frozen=True)
class Checkpoint:
    """A Hugging Face model's name, or a folder that holds one."""

    name: str

    @property
    def identity(self) -> str:
        """The name and revision. A pinned model's needs no download, so a repeated run stays quick."""
        if Path(self.name).is_dir():
            newest = max((file.stat().st_mtime_ns for file in self.folder().iterdir()), default=0)
            return f"{self.folder()}@{newest}"
        return f"{self.name}@{PINNED_REVISIONS.get(self.name) or self.folder().name}"

    def folder(self) -> Path:
        """Where the model's files are, downloading them only if the cache lacks them."""
        if Path(self.name).is_dir():
            return Path(self.name).resolve()
        if self.name.startswith(".") or Path(self.name).is_absolute():
            raise AdamError(f"{self.name}: no such folder. Give a model's folder, or its Hugging Face name.")
        from huggingface_hub import snapshot_download

        options: dict[str, Any] = {"revision": PINNED_REVISIONS.get(self.name), "allow_patterns": MODEL_FILES}
        # The hub's client raises its own, its HTTP library's and the system's errors.
        with suppress(Exception):
            return Path(snapshot_download(self.name, local_files_only=True, **options))
        try:
            return Path(snapshot_download(self.name, **options))
        except Exception as error:
            pin = f" --revision {options['revision']}" if options["revision"] else ""
            raise AdamError(
                f"{self.name}: this model could not be downloaded ({type(error).__name__}). Check the name "
                f"and the network, or run `hf download {self.name}{pin}` on another machine and copy its "
                "~/.cache/huggingface here."
            ) from error

    def read_json(self, file_name: str) -> dict[str, Any]:
        try:
            return dict(json.loads((self.folder() / file_name).read_bytes()))
        except (OSError, ValueError) as error:
            raise AdamError(f"{self.name}: not a model that ADAM can load: no valid {file_name}.") from error

    def load(self, loader: Any, **options: Any) -> Any:
        """What a transformers class's `from_pretrained` makes of this model."""
        folder = self.folder()
        try:
            with _quietly():
                return loader.from_pretrained(folder, **options)
        except Exception as error:  # Each file's parser has errors of its own.
            reason = str(error).strip().partition("\n")[0]
            raise AdamError(f"{self.name}: not a model that ADAM can load: {reason}") from error


@contextmanager
def _quietly() -> Iterator[None]:
    """Without transformers' reports and bars, which are global, so downloads get theirs back."""
    from transformers.utils import logging

    verbosity, had_bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        yield
    finally:
        logging.set_verbosity(verbosity)
        if had_bars:
            logging.enable_progress_bar()
