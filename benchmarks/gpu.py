"""ADAM beside the baseline on one GPU, each as a whole process, on coco `blind` and on copies of it."""

import argparse
import json
import os
import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from harness import Task, adam_label

from adam_label.models.hub import DEFAULT_ENCODER, PINNED_REVISIONS

RUNS = 3
PUBLISHED_VOCABULARY = 256_000


def use_random_weights(folder: Path) -> None:
    """Give child processes a cache of their own, in which the default encoder has seeded random weights."""
    import torch
    from tokenizers import Tokenizer, models, pre_tokenizers
    from transformers import PreTrainedTokenizerFast, SiglipConfig, SiglipModel

    revision = PINNED_REVISIONS[DEFAULT_ENCODER]
    home = folder / f"models--{DEFAULT_ENCODER.replace('/', '--')}"
    snapshot = home / "snapshots" / revision
    torch.manual_seed(0)
    SiglipModel(SiglipConfig(text_config={"vocab_size": PUBLISHED_VOCABULARY})).save_pretrained(snapshot)
    letters = Tokenizer(
        models.BPE({sign: id_ for id_, sign in enumerate(pre_tokenizers.ByteLevel.alphabet())}, [])
    )
    letters.pre_tokenizer = pre_tokenizers.ByteLevel()
    PreTrainedTokenizerFast(tokenizer_object=letters, pad_token="<pad>").save_pretrained(snapshot)
    (snapshot / "preprocessor_config.json").write_text(
        json.dumps({"image_mean": [0.5] * 3, "image_std": [0.5] * 3})
    )
    (home / "refs").mkdir()
    (home / "refs/main").write_text(revision)
    os.environ.update(HF_HUB_CACHE=str(folder), HF_HUB_OFFLINE="1", ADAM_CACHE=str(folder / "prepared"))


def multiply(task: Task, copies: int) -> int:
    """Repeat the task's images and boxes. Returns how many boxes it then has."""
    document, folder = json.loads(task.annotations.read_bytes()), task.annotations.with_name("images")
    images, boxes = list(document["images"]), list(document["annotations"])
    step = 1 + max(row["id"] for row in images + boxes)
    for shift in range(step, step * copies, step):
        for image in images:
            name = f"{shift}-{image['file_name']}"
            # Decoders ignore what follows the picture, and ADAM then takes it for a new image.
            (folder / name).write_bytes((folder / image["file_name"]).read_bytes() + name.encode())
            document["images"].append(image | {"id": image["id"] + shift, "file_name": name})
        document["annotations"] += [
            box | {"id": box["id"] + shift, "image_id": box["image_id"] + shift} for box in boxes
        ]
    task.annotations.write_text(json.dumps(document))
    return len(document["annotations"])


def main(suite: Path, device: str, sizes: list[int], work: Path) -> None:
    print("| Boxes | ADAM, s | Baseline, s | Ratio | ADAM, boxes/s | Baseline, boxes/s | Ratio | Peak GB |")
    print("| --- " * 8 + "|")
    for copies in sizes:
        task = Task.pose(suite, "coco", "blind", work / str(copies))
        boxes = multiply(task, copies)
        # The very first run prepares the model, and the median passes over it.
        runs = [
            adam_label(task.annotations, "--out", task.folder / f"{run}.json", "--device", device)
            for run in range(RUNS)
        ]
        seconds, memory = map(median, zip(*runs, strict=True))
        start = time.perf_counter()
        running = task.baseline("--device", device)
        whole, rate = time.perf_counter() - start, boxes / seconds
        print(
            f"| {boxes:,} | {seconds:.1f} | {whole:.1f} | {whole / seconds:.1f} "
            f"| {rate:,.0f} | {running:,.0f} | {rate / running:.1f} | {memory:.1f} |",
            flush=True,
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suite", type=Path)
    parser.add_argument("--device", default="cuda")
    parser.add_argument("--copies", type=int, nargs="+", default=[1, 10])
    parser.add_argument(
        "--random-weights", action="store_true", help="for a machine that can't download the model"
    )
    options = parser.parse_args()
    with TemporaryDirectory() as scratch:
        if options.random_weights:
            use_random_weights(Path(scratch, "models"))
        main(options.suite, options.device, options.copies, Path(scratch))
