"""Detectors with seeded random weights, against what transformers makes of them."""

import json
import shutil

import numpy as np
import pytest
import torch
import transformers
from PIL import Image
from pytest import approx
from safetensors.torch import load_file, save_file

from adam_label import AdamError
from adam_label.models import network
from adam_label.models.hub_detector import STRIDE, HubDetector

CLASSES = {"id2label": dict(enumerate(["cat", "dog", "emu"]))}
QUERIES, WIDTH, HEIGHT = 6, 96, 64
MEAN, DEVIATION = [0.2, 0.4, 0.6], [0.3, 0.2, 0.1]
PIXELS = np.random.default_rng(0).integers(0, 256, (HEIGHT, WIDTH, 3), np.uint8)
PICTURE = Image.fromarray(PIXELS)

LAYERS = {"d_model": 32, "encoder_layers": 1, "encoder_ffn_dim": 16, "encoder_attention_heads": 2}
LAYERS |= {"decoder_layers": 2, "decoder_ffn_dim": 16, "decoder_attention_heads": 2, "num_queries": QUERIES}
RESNET = {"embedding_size": 8, "hidden_sizes": [16] * 4, "depths": [1] * 4}
PYRAMID = {"encoder_hidden_dim": 32, "encoder_in_channels": [16] * 3, "decoder_in_channels": [32] * 3}
HGNET = {"stem_channels": [3, 8, 8], "stage_in_channels": [8, 16, 16, 16], "stage_mid_channels": [8] * 4}
HGNET |= {"stage_out_channels": [16] * 4, "hidden_sizes": [16] * 4, "stage_num_blocks": [1] * 4}
YOLOS = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2}
CONFIGS = {
    "detr": LAYERS | {"backbone_config": {"model_type": "resnet", **RESNET}},
    "yolos": YOLOS | {"image_size": [HEIGHT, WIDTH], "num_detection_tokens": QUERIES},
    **{
        kind: LAYERS | PYRAMID | {"backbone_config": {**backbone, "out_indices": [2, 3, 4]}}
        for kind, backbone in {
            "rt_detr": {"model_type": "rt_detr_resnet", **RESNET},
            "d_fine": {"model_type": "hgnet_v2", **HGNET},
        }.items()
    },
}


def save(kind, folder):
    torch.manual_seed(0)
    config = transformers.AutoConfig.for_model(kind, **json.loads(json.dumps(CONFIGS[kind])), **CLASSES)
    model = transformers.AutoModelForObjectDetection.from_config(config)
    # Fresh norms do nothing, and fresh heads say the same of every picture.
    for name, values in model.state_dict().items():
        if name.endswith("running_var") or ("normalization" in name and name.endswith("weight")):
            values.uniform_(0.7, 1.3)
        elif name.endswith("running_mean") or ("normalization" in name and name.endswith("bias")):
            values.normal_(0, 0.2)
        elif values.ndim in (2, 4) and values.numel():
            values.normal_(0, values[0].numel() ** -0.5)
    model.save_pretrained(folder)
    preprocess(folder, size={"width": WIDTH, "height": HEIGHT})
    return folder


def preprocess(folder, **fields):
    stated = {"image_mean": MEAN, "image_std": DEVIATION} | fields
    (folder / "preprocessor_config.json").write_text(json.dumps(stated))


def plain(folder):
    """transformers' own model, with nothing fused, in float32."""
    return transformers.AutoModelForObjectDetection.from_pretrained(folder).eval().requires_grad_(False)


def plain_output(folder):
    pixels = torch.tensor((PIXELS / 255 - MEAN) / DEVIATION, dtype=torch.float32)
    return plain(folder)(pixel_values=pixels.permute(2, 0, 1)[None])


def inputs_of(detector):
    seen = []
    detector.network.register_forward_pre_hook(
        lambda _, __, keywords: seen.append(keywords["pixel_values"][0]), with_kwargs=True
    )
    return seen


@pytest.fixture(autouse=True)
def float32(monkeypatch):
    monkeypatch.setattr(network, "has_native_bfloat16", lambda _: False)


@pytest.fixture
def detr(tmp_path):
    return save("detr", tmp_path / "detr")


@pytest.mark.parametrize("kind", CONFIGS)
def test_boxes_names_and_scores_are_those_of_the_model_itself(tmp_path, kind):
    output = plain_output(save(kind, tmp_path))
    x, y, width, height = (output.pred_boxes[0].numpy() * [WIDTH, HEIGHT, WIDTH, HEIGHT]).T
    odds = output.logits[0].double().exp().numpy()

    found = HubDetector(str(tmp_path)).detect(PICTURE)

    corners = np.column_stack([x - width / 2, y - height / 2, x + width / 2, y + height / 2])
    assert found.boxes.shape == (QUERIES, 4) and found.boxes == approx(corners, abs=0.01)
    assert found.names == [CLASSES["id2label"][best] for best in odds[:, :3].argmax(axis=1)]
    if kind in ("detr", "yolos"):  # Training gave "no object" a tenth of the weight.
        something, nothing = odds[:, :3].sum(axis=1), 10 * odds[:, 3]
    else:
        something, nothing = odds.max(axis=1), 1
    assert found.scores == approx(something / (something + nothing), abs=1e-4)


def test_a_backbone_in_bfloat16_hardly_moves_the_boxes_and_has_its_own_identity(detr, monkeypatch):
    exact = HubDetector(str(detr))
    expected, identity = exact.detect(PICTURE), exact.identity
    monkeypatch.setattr(network, "has_native_bfloat16", lambda _: True)
    quick = HubDetector(str(detr))

    found = quick.detect(PICTURE)

    assert {weights.dtype for weights in quick.network.parameters()} == {torch.bfloat16, torch.float32}
    assert found.boxes == approx(expected.boxes, abs=1) and found.scores == approx(expected.scores, abs=0.02)
    assert quick.identity != identity


def test_boxes_are_in_the_pictures_pixels_whatever_size_the_model_takes(detr):
    detector = HubDetector(str(detr))

    small, large = (detector.detect(Image.new("RGB", size, "teal")) for size in [(50, 40), (100, 400)])

    assert large.boxes == approx(small.boxes * [2, 10, 2, 10], abs=0.01)


def test_a_model_that_takes_any_size_gets_the_pictures_shape_and_its_own_scale_of_values(detr):
    preprocess(detr, size={"shortest_edge": 800, "longest_edge": 1333}, do_normalize=False)
    seen = inputs_of(detector := HubDetector(str(detr)))

    for size in [(300, 100), (1, 1), (1, 5000)]:
        assert np.isfinite(detector.detect(Image.new("RGB", size, (255, 0, 51))).boxes).all()

    assert seen[0].shape[2] / seen[0].shape[1] == approx(3, rel=0.1)
    assert all(side % STRIDE == 0 < side for pixels in seen for side in pixels.shape[1:])
    assert seen[0][:, 0, 0].tolist() == approx([1, 0, 0.2])


def test_a_released_detector_loads_again_and_answers_the_same(detr):
    detector = HubDetector(str(detr))
    before, loaded = detector.detect(PICTURE), detector.network

    detector.release()

    assert (detector.detect(PICTURE).boxes == before.boxes).all() and detector.network is not loaded


def empty(folder):
    shutil.rmtree(folder)
    folder.mkdir()


def classifier(folder):
    transformers.ResNetModel(transformers.ResNetConfig(**RESNET)).save_pretrained(folder)


def headless(folder):
    weights = load_file(folder / "model.safetensors")
    rest = {name: values.clone() for name, values in weights.items() if "bbox_predictor" not in name}
    save_file(rest, folder / "model.safetensors", {"format": "pt"})


def truncated(folder):
    (folder / "model.safetensors").write_bytes((folder / "model.safetensors").read_bytes()[:5000])


def without_preprocessing(folder):
    (folder / "preprocessor_config.json").unlink()


@pytest.mark.parametrize("spoil", [empty, classifier, headless, truncated, without_preprocessing])
def test_a_folder_that_holds_no_detector_is_refused_in_one_line(detr, spoil):
    spoil(detr)

    with pytest.raises(AdamError, match=r"not a (model|trained detector)") as raised:
        HubDetector(str(detr)).detect(PICTURE)

    [line] = str(raised.value).splitlines()
    assert line.startswith(str(detr))
