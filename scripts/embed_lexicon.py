"""Rebuild the shipped embeddings of the lexicon. Run it after any change to the lexicon's files."""

from rich.progress import track

from adam_label.files import write_atomically
from adam_label.models.hub import DEFAULT_ENCODER
from adam_label.models.torch_encoder import TorchEncoder
from adam_label.stages.captions import SHIPPED_EMBEDDINGS, embed_standard_captions

if __name__ == "__main__":
    write_atomically(SHIPPED_EMBEDDINGS, embed_standard_captions(TorchEncoder(DEFAULT_ENCODER), track))
