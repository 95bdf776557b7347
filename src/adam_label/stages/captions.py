"""The shipped lexicon, and text embeddings: from the package, the repository or else the encoder."""

import io
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path

import numpy as np

from adam_label.arrays import Floats, unit
from adam_label.files import cached_file, write_atomically
from adam_label.method import attributes
from adam_label.method.lexicon import CAPTION, Lexicon, parse
from adam_label.method.match import Reader
from adam_label.models.encoder import Encoder
from adam_label.repository.store import as_stored, key_of
from adam_label.stages.workbench import Progress, Workbench, release

DATA = Path(__file__).parents[1] / "data"
SHIPPED_EMBEDDINGS = DATA / "captions.npz"
CAPTIONS_AT_ONCE = 64
# Past this many of the lexicon's captions, another encoder embeds them all, once for every repository.
WORTH_CACHING = 2000


@cache
def shipped_lexicon() -> Lexicon:
    files = sorted((DATA / "lexicon").glob("*.txt"))
    return Lexicon(entry for file in files for entry in parse(file.read_text(encoding="utf-8")))


def standard_captions() -> list[str]:
    """Those that are embedded ahead of time. A user's class is read as the bare name, so those are too."""
    lexicon = shipped_lexicon()
    return list(dict.fromkeys([*lexicon.captions, *map(CAPTION.format, lexicon.names), *attributes.CAPTIONS]))


def embed_standard_captions(encoder: Encoder, progress: Progress) -> bytes:
    """The content of a file like `SHIPPED_EMBEDDINGS`."""
    captions = standard_captions()
    vectors = np.vstack([encoder.embed_texts(batch) for batch in _batches(captions, progress)])
    content = io.BytesIO()
    np.savez_compressed(
        content, model=encoder.model, captions=captions, vectors=unit(vectors).astype(np.float16)
    )
    return content.getvalue()


def embed_captions(bench: Workbench, captions: Sequence[str]) -> Floats:
    """[captions, dimensions], of unit length."""
    model = bench.encoder.model
    known = _prepared(bench, captions)
    keys = {caption: key_of(model, caption) for caption in captions if caption not in known}
    if missing := [caption for caption, key in keys.items() if bench.repository.vectors(key) is None]:
        for batch in _batches(missing, bench.progress):
            vectors = as_stored(unit(bench.encoder.embed_texts(batch)))
            bench.repository.add_vectors(
                {keys[text]: vector for text, vector in zip(batch, vectors, strict=True)}
            )
        release(bench.encoder)
    rows = [known[text] if text in known else bench.repository.vectors(keys[text]) for text in captions]
    return unit(np.array(rows))


def reader_for(bench: Workbench, lexicon: Lexicon, blank: Floats | float = 0.0) -> Reader:
    return Reader(lexicon, embed_captions(bench, lexicon.captions), bench.encoder.logit_scale, blank)


def _prepared(bench: Workbench, captions: Sequence[str]) -> dict[str, Floats]:
    model, shipped = _load(SHIPPED_EMBEDDINGS)
    if model == bench.encoder.model:
        return shipped
    if sum(caption in shipped for caption in captions) < WORTH_CACHING:
        return {}
    with cached_file("\n".join([bench.encoder.model, *standard_captions()]), ".npz") as path:
        if not path.exists():
            write_atomically(path, embed_standard_captions(bench.encoder, bench.progress))
        return _load(path)[1]


@cache
def _load(path: Path) -> tuple[str, dict[str, Floats]]:
    with np.load(path) as content:
        return str(content["model"]), dict(zip(content["captions"].tolist(), content["vectors"], strict=True))


def _batches(captions: Sequence[str], progress: Progress) -> Iterable[Sequence[str]]:
    batches = [
        captions[start : start + CAPTIONS_AT_ONCE] for start in range(0, len(captions), CAPTIONS_AT_ONCE)
    ]
    return progress(batches, description="Reading new names", total=len(batches))
