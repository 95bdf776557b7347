import numpy as np
import pytest
from fakes import ColourEncoder, labeler, read_scenes

from adam_label.stages.captions import SHIPPED_EMBEDDINGS, standard_captions


def test_the_shipped_embeddings_cover_the_shipped_lexicon():
    with np.load(SHIPPED_EMBEDDINGS) as shipped:
        assert not set(standard_captions()) - set(shipped["captions"].tolist()), (
            "Run scripts/embed_lexicon.py"
        )


@pytest.mark.usefixtures("scratch_cache")
def test_another_encoder_reads_the_lexicon_once_for_all_repositories(tmp_path):
    dataset = read_scenes(tmp_path, [["apple"]])
    first, second = ColourEncoder(model=tmp_path.name), ColourEncoder(model=tmp_path.name)

    assert labeler(encoder=first).label(dataset).guesses == labeler(encoder=second).label(dataset).guesses
    assert (first.texts, second.texts) == (len(standard_captions()), 0)
