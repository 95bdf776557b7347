"""SAM 2, which outlines whatever lies at a point."""

from typing import Any

import numpy as np
from PIL import Image

from adam_label.arrays import Floats
from adam_label.models.detector import Outlines
from adam_label.models.network import PictureNetwork

# Its attention windows are 224 pixels wide, so these sizes need no padding. It was trained on pictures
# squeezed to a square, and does not mind their shape.
WIDE, TALL = (672, 448), (448, 672)
POINTS_AT_ONCE = 8


class SamOutliner(PictureNetwork):
    _encoded: tuple[Image.Image | None, list[Any]] = (None, [])  # A picture is asked about twice in a row.

    def outline(self, picture: Image.Image, points: Floats) -> Outlines:
        if self._encoded[0] is not picture:
            self._encoded = (picture, self._encode(picture))
        return self._decode(self._encoded[1], points)

    def release(self) -> None:
        super().release()
        self._encoded = (None, [])

    def _encode(self, picture: Image.Image) -> list[Any]:
        sam = self.network
        pixels = self._tensor(picture, WIDE if picture.width > picture.height else TALL)
        fine, middle, coarse = sam.vision_encoder(pixels.to(self.precision)).fpn_hidden_states
        coarse = coarse + sam.no_memory_embedding.view(1, -1, 1, 1)
        return [sam.mask_decoder.conv_s0(fine), sam.mask_decoder.conv_s1(middle), coarse]

    def _decode(self, maps: list[Any], points: Floats) -> Outlines:
        import torch

        sam, (*details, coarse) = self.network, maps
        sam.prompt_encoder.image_embedding_size = tuple(coarse.shape[2:])
        places = sam.get_image_wide_positional_embeddings()
        # Prompts are in the pixels of its usual input, whatever the size of this one.
        prompts = torch.from_numpy(points * sam.prompt_encoder.input_image_size).float().to(self.device)
        masks, quality = [], []
        for batch in torch.split(prompts[None, :, None], POINTS_AT_ONCE, dim=1):
            on_the_object = batch.new_ones(batch.shape[:3], dtype=torch.int)
            encoded = sam.prompt_encoder(batch, on_the_object, None, None)
            logits, estimates, *_ = sam.mask_decoder(coarse, places, *encoded, True, details)
            masks.append(logits.flatten(0, 2).float().cpu().numpy())
            quality.append(estimates.flatten().float().cpu().numpy())
        return Outlines(np.vstack(masks), np.hstack(quality))

    def _load(self) -> Any:
        from transformers import Sam2Model

        return self.checkpoint.load(Sam2Model, dtype=self.precision)
