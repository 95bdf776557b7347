"""DINOv2, whose patches are alike where they show like things."""

from typing import Any

from PIL import Image

from adam_label.arrays import Floats
from adam_label.models.network import PictureNetwork, grid_of

PATCHES = 36 * 36


class DinoDescriber(PictureNetwork):
    def describe(self, picture: Image.Image) -> tuple[Floats, Floats]:
        patch = self.network.config.patch_size
        across, down = grid_of(picture.size, PATCHES, fewest=4)
        pixels = self._tensor(picture, (across * patch, down * patch)).to(self.precision)
        output, last = self.network(pixels, output_hidden_states=True), self.network.encoder.layer[-1]
        # The class token's attention logits, summed over heads. Asking for them would cost every token's.
        before = last.norm1(output.hidden_states[-2][0])
        attention = last.attention.k_proj(before[1:]).float() @ last.attention.q_proj(before[0]).float()
        vectors = output.last_hidden_state[0, 1:].float()
        return vectors.view(down, across, -1).cpu().numpy(), attention.view(down, across).cpu().numpy()

    def _load(self) -> Any:
        from transformers import AutoModel

        return self.checkpoint.load(AutoModel, dtype=self.precision)
