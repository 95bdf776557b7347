import os
from pathlib import Path

import huggingface_hub
import pytest

from adam_label.errors import AdamError
from adam_label.models.hub import DEFAULT_ENCODER, DEFAULT_LLM, PINNED_REVISIONS, Checkpoint


class Hub:
    """Stands in for the hub's client."""

    def __init__(self):
        self.reachable, self.downloads = True, []

    def snapshot_download(self, name, revision, allow_patterns, local_files_only=False):
        if local_files_only and (name, revision) not in self.downloads:
            raise FileNotFoundError(name)
        if not local_files_only:
            if not self.reachable:
                raise ConnectionError("several\nlines")
            self.downloads.append((name, revision))
        return f"snapshots/{revision or 'newest'}"


@pytest.fixture
def hub(monkeypatch):
    monkeypatch.setattr(huggingface_hub, "snapshot_download", (hub := Hub()).snapshot_download)
    return hub


@pytest.mark.parametrize("name", [DEFAULT_ENCODER, DEFAULT_LLM])
def test_a_default_model_is_downloaded_once_at_its_pinned_revision(hub, name):
    revision = PINNED_REVISIONS[name]

    assert Checkpoint(name).identity == f"{name}@{revision}"
    assert hub.downloads == []
    assert Checkpoint(name).folder() == Checkpoint(name).folder() == Path("snapshots", revision)
    assert hub.downloads == [(name, revision)]


def test_another_models_identity_holds_the_revision_that_was_downloaded(hub):
    assert Checkpoint("some/model").identity == "some/model@newest"


def test_a_failed_download_is_one_line_with_a_command_for_the_same_revision(hub):
    hub.reachable = False

    with pytest.raises(AdamError) as error:
        Checkpoint(DEFAULT_LLM).folder()

    [line] = str(error.value).splitlines()
    assert f"hf download {DEFAULT_LLM} --revision {PINNED_REVISIONS[DEFAULT_LLM]}" in line


def test_a_folders_identity_follows_its_files_and_not_its_spelling(hub, tmp_path, monkeypatch):
    (weights := tmp_path / "model.safetensors").write_bytes(b"before")
    os.utime(weights, (1, 1))
    monkeypatch.chdir(tmp_path)
    before = Checkpoint(str(tmp_path)).identity
    assert Checkpoint(".").identity == before

    weights.write_bytes(b"trained further")

    assert Checkpoint(str(tmp_path)).identity != before
    assert hub.downloads == []
