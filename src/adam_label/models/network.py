"""A transformers model that takes whole pictures. Importing this does not import torch."""

from abc import ABC, abstractmethod
from functools import cached_property
from typing import Any

import numpy as np
from PIL import Image

from adam_label.images import Size, resized
from adam_label.models.device import CPU
from adam_label.models.hub import Checkpoint
from adam_label.models.processor import has_native_bfloat16

# Raise this when a change to a network or its inputs changes its answers, so that stored ones are not reused.
VERSION = 1
IMAGENET = {"image_mean": (0.485, 0.456, 0.406), "image_std": (0.229, 0.224, 0.225)}


class PictureNetwork(ABC):
    def __init__(self, name: str, device: str = CPU) -> None:
        self.checkpoint = Checkpoint(name)
        self.device = device

    @cached_property
    def identity(self) -> str:
        return f"{self.checkpoint.identity}|{VERSION}|{self.precision}"

    @cached_property
    def precision(self) -> Any:
        import torch

        return torch.bfloat16 if has_native_bfloat16(self.device) else torch.float32

    @cached_property
    def network(self) -> Any:
        return self._load().eval().requires_grad_(False).to(self.device)

    def release(self) -> None:
        """Free the weights. They are loaded again when needed."""
        vars(self).pop("network", None)

    @abstractmethod
    def _load(self) -> Any: ...

    @cached_property
    def _preprocessing(self) -> dict[str, Any]:
        return IMAGENET | self.checkpoint.read_json("preprocessor_config.json")

    def _tensor(self, picture: Image.Image, size: Size) -> Any:
        """[1, 3, height, width] in float32, laid out channels last."""
        import torch

        pixels = torch.from_numpy(np.array(resized(picture, size))).to(self.device) / 255
        if self._preprocessing.get("do_normalize", True):
            mean, deviation = (pixels.new_tensor(self._preprocessing[key]) for key in IMAGENET)
            pixels = (pixels - mean) / deviation
        return pixels[None].permute(0, 3, 1, 2)


def grid_of(size: Size, cells: float, fewest: int = 1) -> Size:
    """About this many square cells, across and down, for a picture of this shape."""
    across = min(max((cells * size[0] / size[1]) ** 0.5, fewest), cells / fewest)
    return round(across), round(cells / across)
