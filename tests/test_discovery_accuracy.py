import json
import subprocess
import sys
from pathlib import Path

import pytest
from fakes import load

SUITE = Path(__file__).parents[2] / "shared"
JUDGE, AQUARIUM = SUITE / "judge/judge.py", SUITE / "data/aquarium"
EVERY = 8  # That makes 16 images.

pytestmark = pytest.mark.skipif(
    not (JUDGE.exists() and AQUARIUM.exists()), reason="../shared lacks the judge or its aquarium set"
)


def judge(verb, folder, path):
    command = [sys.executable, "-B", JUDGE, verb, folder, "bare", path]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout


def write_part(folder):
    """A set that the judge can read."""
    truth = load(AQUARIUM / "truth.json")
    images = truth["images"][::EVERY]
    ids = {image["id"] for image in images}
    boxes = [box for box in truth["annotations"] if box["image_id"] in ids]
    folder.mkdir()
    (folder / "truth.json").write_text(json.dumps(truth | {"images": images, "annotations": boxes}))
    for name in ("images", "accepted.json"):
        (folder / name).symlink_to(AQUARIUM / name)


def test_the_animals_in_bare_aquarium_photos_are_found_and_named(run_adam, tmp_path):
    write_part(part := tmp_path / "part")
    judge("task", part, tmp_path)

    process = run_adam("label", tmp_path / "input/images", "--out", tmp_path / "out.json")

    assert process.returncode == 0, process.stderr
    figures = json.loads(judge("score", part, tmp_path / "out.json"))
    # They are 0.51, 0.67 and 0.41. With 118 boxes, other processors' rounding moves each by a few points.
    assert figures["recall"] >= 0.42, figures
    assert figures["precision"] >= 0.55, figures
    assert figures["named_recall"] >= 0.32, figures
