"""`adam eval` as a process."""

import json
from pathlib import Path

import pytest
from fakes import Labelled, files_in, load, write_scenes
from sample_photos import write_sample

LABELLED = [[Labelled("dog", "dog")]]
NO_MATPLOTLIB = "import sys; sys.modules['matplotlib'] = None"
NO_PYCOCOTOOLS = "import sys; sys.modules['pycocotools'] = None"
STAND_INS = f"""
import sys; sys.path.insert(0, {str(Path(__file__).parents[1])!r})
import adam_label.labeler, fake_scouts, fakes, pytest
fake_scouts.use_fake_scouts(pytest.MonkeyPatch())
adam_label.labeler.open_encoder = lambda *_: fakes.ColourEncoder()
adam_label.labeler.LocalChat = lambda *_: fakes.ScriptedChat()
adam_label.labeler.HubDetector = lambda name, _: fake_scouts.ColourDetector((name,))
"""
LABELS = {
    0: "person",
    7: "Motorbikes",
    12: "person",
    14: "tripod",
    15: "toaster",
    16: "rocket",
}  # 15 is a cat.


@pytest.fixture
def refused(run_adam, offline, tmp_path):
    """Runs `eval` with no models, checks that it says one line and writes nothing, and returns the line."""

    def run(status, *arguments, scenes=LABELLED, prelude=""):
        source = write_scenes(tmp_path, scenes)
        before = files_in(tmp_path)
        process = run_adam("eval", source, "--out", tmp_path / "out", *arguments, prelude=prelude, **offline)
        assert (process.returncode, process.stdout, files_in(tmp_path)) == (status, "", before), (
            process.stderr
        )
        [line] = process.stderr.splitlines()
        return line

    return run


def test_help_imports_no_model_library_and_no_matplotlib(run_adam):
    process = run_adam("eval", "--help", PYTHONPROFILEIMPORTTIME=1)

    imported = {line.rpartition("|")[2].strip().partition(".")[0] for line in process.stderr.splitlines()}
    assert "--synonyms" in process.stdout and "adam_label" in imported
    assert not imported & {"torch", "transformers", "onnxruntime", "onnx", "matplotlib", "pycocotools"}


def test_without_matplotlib_the_install_command_comes_before_any_work(refused):
    assert "pip install 'adam-label[eval]'" in refused(1, prelude=NO_MATPLOTLIB)


def test_without_pycocotools_discovery_is_refused_before_any_work(refused):
    line = refused(1, "--discover", prelude=NO_PYCOCOTOOLS)

    assert "pycocotools" in line and "pip install 'adam-label[eval]'" in line


def test_discovery_adds_a_line_for_each_search(run_adam, offline, tmp_path):
    source = write_scenes(tmp_path, [[Labelled("dog", "dog"), Labelled("apple", "hammer")]] * 3)
    options = ["--hide", "all", "--quick", "--discover", "--discover-sample", 2, "--detector", "dog"]

    process = run_adam("eval", source, "--out", tmp_path / "out", *options, prelude=STAND_INS, **offline)

    assert process.returncode == 0, process.stderr
    _, bare, missed = process.stdout.splitlines()
    assert bare == (
        "All boxes removed:          100.0% found, 50.0% with a right name, of 4 boxes; "
        "precision 100.0%, AP 100.0%, named AP 50.0%"
    )
    assert missed.startswith("A share removed:") and "of 2 boxes" in missed
    assert "counts as wrong" in process.stderr
    assert load(tmp_path / "out/report.json")["discovery"]["bare"]["detector_alone"]["recall"] == 0.5


def test_a_dataset_with_no_label_is_a_wrong_call(refused):
    assert "no box has a label" in refused(2, scenes=[["dog"]])


def test_a_file_is_no_folder(refused, tmp_path):
    (tmp_path / "out").write_text("mine")

    assert "Choose another path" in refused(2)


@pytest.mark.parametrize(
    ("flag", "word"), [("--device", "device"), ("--recipe", "recipe"), ("--llm-url", "URL")]
)
def test_a_wrong_option_of_the_models_is_named(refused, flag, word):
    assert word in refused(2, flag, "nonsense")


def test_real_photos_on_the_default_encoder(run_adam, tmp_path):
    source, out = write_sample(tmp_path), tmp_path / "out"
    document = load(source)
    for row, label in LABELS.items():
        document["annotations"][row]["category_id"] = row + 1
        document["categories"].append({"id": row + 1, "name": label})
    source.write_text(json.dumps(document))
    (tmp_path / "images/rocket.jpg").write_bytes(b"")

    process = run_adam("eval", source, "--out", out, "--hide", "all", "--quick")

    assert process.returncode == 3, process.stderr
    figures = load(out / "report.json")["hidden"]["all"]
    assert figures["boxes"] == 5 and figures["top1"] >= 0.6
    assert (figures["worst"][0]["class"], figures["worst"][0]["name"]) == ("toaster", "cat")
    assert process.stdout.startswith("All labels hidden:") and f"{figures['top1']:.1%}" in process.stdout
    assert "rocket.jpg" in process.stderr and str(out / "report.html") in process.stderr
    assert sorted(path.name for path in out.iterdir()) == ["eval.adam", "report.html", "report.json"]
