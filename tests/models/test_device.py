import subprocess
import sys

import pytest
import torch
from devices import needs_cuda
from fakes import ColourEncoder, labeler, read_scenes, write_scenes

from adam_label import AdamError, Labeler
from adam_label.models import device
from adam_label.models.pooling_encoder import BatchedEncoder


@pytest.mark.parametrize("name", ["gpu", "", "cuda:", "cuda:-1", "cuda:99"])
def test_a_device_that_is_wrong_or_absent_is_one_line_and_a_wrong_call(run_adam, offline, tmp_path, name):
    source = write_scenes(tmp_path, [["apple"]])

    process = run_adam("label", source, "--out", tmp_path / "out.json", "--device", name, **offline)

    [line] = process.stderr.splitlines()
    assert process.returncode == 2
    assert name in line and "cpu" in line
    assert not list(tmp_path.glob("out.*"))


def test_the_default_is_the_cpu_and_does_not_import_torch():
    program = """
import sys, adam_label
labeler = adam_label.Labeler()
assert labeler.device == "cpu" and type(labeler.encoder).__name__ == "PoolingEncoder"
assert "torch" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", program], check=True)


def test_a_gpu_that_torch_cannot_use_says_why(monkeypatch):
    def too_old(*_, **__):
        raise RuntimeError("CUDA error: no kernel image is available\nAdvice on debugging")

    monkeypatch.setattr(torch.backends.cuda, "is_built", lambda: True)
    monkeypatch.setattr(torch, "ones", too_old)

    with pytest.raises(AdamError, match=r"\(CUDA error: no kernel image is available\)"):
        Labeler(device="cuda")


def test_a_working_gpu_gets_the_batched_encoder(monkeypatch):
    if not torch.cuda.is_available():
        monkeypatch.setattr(device, "_fault", lambda _: None)

    assert isinstance(Labeler(device="cuda").encoder, BatchedEncoder)
    assert not isinstance(Labeler().encoder, BatchedEncoder)


@needs_cuda
def test_a_full_gpu_is_one_line(tmp_path):
    class Greedy(ColourEncoder):
        def embed_texts(self, texts):
            return torch.empty(2**40, device="cuda")

    with pytest.raises(AdamError, match=r"^The GPU is out of memory[^\n]*$"):
        labeler(encoder=Greedy()).label(read_scenes(tmp_path, [["apple"]]), ["apple"])
