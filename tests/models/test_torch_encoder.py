"""A CLIP with seeded random weights, small enough to read the whole lexicon."""

import json
import shutil
import string

import numpy as np
import pytest
import torch
from devices import CUDA
from fakes import labeler, read_scenes
from transformers import CLIPConfig, CLIPModel, CLIPTokenizer

from adam_label import AdamError, View
from adam_label.arrays import unit
from adam_label.models.torch_encoder import TorchEncoder

pytestmark = pytest.mark.usefixtures("scratch_cache")

SIDE, MEAN, DEVIATION = 32, [0.2, 0.4, 0.6], [0.3, 0.2, 0.1]
SCENES = [["apple", "lemon"], ["apple", "lemon"], ["blueberry"]]


@pytest.fixture(scope="module")
def clip(tmp_path_factory):
    folder = tmp_path_factory.mktemp("clip")
    letters = [letter + end for letter in string.ascii_lowercase + "." for end in ("", "</w>")]
    tokens = [*letters, "<|startoftext|>", "<|endoftext|>"]
    CLIPTokenizer(vocab={token: id_ for id_, token in enumerate(tokens)}, merges=[]).save_pretrained(folder)
    tower = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 1, "num_attention_heads": 1}
    ends = {"bos_token_id": len(letters), "eos_token_id": len(letters) + 1}
    text = tower | ends | {"vocab_size": len(tokens), "max_position_embeddings": 32}
    vision = tower | {"image_size": SIDE, "patch_size": 8}
    torch.manual_seed(0)
    CLIPModel(CLIPConfig(text_config=text, vision_config=vision, projection_dim=8)).save_pretrained(folder)
    (folder / "preprocessor_config.json").write_text(json.dumps({"image_mean": MEAN, "image_std": DEVIATION}))
    return folder


@pytest.mark.parametrize("device", ["cpu", CUDA])
def test_the_logits_are_those_of_the_model_itself(clip, device):
    pixels = np.random.default_rng(0).integers(0, 256, (SIDE, SIDE, 3), np.uint8)
    texts, encoder = ["a cat", "a much longer text."], TorchEncoder(str(clip), device)
    image = torch.tensor((pixels / 255 - MEAN) / DEVIATION, dtype=torch.float32).permute(2, 0, 1)[None]
    tokens = CLIPTokenizer.from_pretrained(clip)(texts, padding=True, return_tensors="pt")
    expected = CLIPModel.from_pretrained(clip)(pixel_values=image, **tokens).logits_per_image.detach().numpy()

    _, embedding = encoder.embed_views(View(each, np.ones((1, 1))) for each in (~pixels, pixels))

    assert encoder.network.device.type == device
    logits = encoder.logit_scale * unit(embedding) @ unit(encoder.embed_texts(texts)).T
    np.testing.assert_allclose(logits, expected, atol=0.1)  # Texts may be read in bfloat16.


@pytest.mark.parametrize("recipe", ["default", "paper"])
def test_a_whole_run_takes_a_window_for_each_box_and_names_alike_boxes_alike(clip, tmp_path, recipe):
    dataset, namer = read_scenes(tmp_path, SCENES), labeler(recipe=recipe, encoder=clip)

    result = namer.label(dataset)

    assert result.encoded == len(result.guesses) == 5
    assert result.labels[:2] == result.labels[2:4]
    assert (result.embeddings[:2] @ result.embeddings[2:].T).argmax(axis=1).tolist() == [0, 1]
    assert namer.label(dataset).guesses == result.guesses


def test_a_model_that_is_no_image_text_encoder_is_a_clear_error(clip, tmp_path):
    CLIPModel.from_pretrained(clip).text_model.save_pretrained(tmp_path / "text")

    with pytest.raises(AdamError, match="CLIP or SigLIP"):
        labeler(encoder=tmp_path / "text").label(read_scenes(tmp_path, SCENES))


@pytest.mark.parametrize(
    ("name", "damage"),
    [
        ("config.json", "missing"),
        ("model.safetensors", "missing"),
        ("preprocessor_config.json", "cut short"),
        ("tokenizer.json", "cut short"),
        ("tokenizer.json", "missing"),
        ("model.safetensors", "cut short"),
    ],
)
def test_a_damaged_model_folder_is_one_line_that_names_it(clip, tmp_path, name, damage):
    folder = shutil.copytree(clip, tmp_path / "damaged")
    (folder / name).unlink()
    if damage == "cut short":
        (folder / name).write_bytes((clip / name).read_bytes()[:30])

    with pytest.raises(AdamError, match=r"^[^\n]*damaged: not a model[^\n]*$"):
        labeler(encoder=folder).label(read_scenes(tmp_path, SCENES), ["apple", "lemon"])
