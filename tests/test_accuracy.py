import json
import subprocess
import sys
from pathlib import Path

import pytest

SUITE = Path(__file__).parents[2] / "shared"
JUDGE, VOC = SUITE / "judge/judge.py", SUITE / "data/voc"


def judge(verb, path):
    command = [sys.executable, "-B", JUDGE, verb, VOC, "blind", path]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout


@pytest.mark.skipif(not (JUDGE.exists() and VOC.exists()), reason="../shared lacks the judge or its voc set")
def test_voc_with_every_label_hidden_is_named_well_and_unharmed(run_adam, tmp_path):
    judge("task", tmp_path)

    process = run_adam("label", tmp_path / "input/annotations.json", "--out", tmp_path / "out.json")

    assert process.returncode == 0, process.stderr
    figures = json.loads(judge("score", tmp_path / "out.json"))
    assert figures["named"] >= 0.955  # It is 0.98, and other processors round differently.
    assert figures["harmed"] == 0
