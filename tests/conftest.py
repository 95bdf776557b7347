import os
import subprocess
import sys

import pytest
from fake_scouts import use_fake_scouts

pytest.register_assert_rewrite("finds", "votes")


@pytest.fixture(scope="session")
def run_adam():
    """Runs the command as a process. `prelude` is Python to run first; keywords set the environment."""

    def run(*arguments, prelude="", **environment):
        start = (
            ["-c", f"{prelude}\nfrom adam_label.cli import main\nmain()"] if prelude else ["-m", "adam_label"]
        )
        return subprocess.run(
            [sys.executable, *start, *map(str, arguments)],
            env=os.environ | {name: str(value) for name, value in environment.items()},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            check=False,
        )

    return run


@pytest.fixture(scope="session")
def offline(tmp_path_factory):
    """The environment of a machine with no network and no models."""
    folder = tmp_path_factory.mktemp("offline")
    return {"HF_HUB_OFFLINE": "1", "HF_HOME": folder, "HF_HUB_CACHE": folder / "hub", "ADAM_CACHE": folder}


@pytest.fixture
def scratch_cache(tmp_path_factory, monkeypatch):
    """Keeps what is prepared for stand-in models out of the user's cache. Tests share it."""
    monkeypatch.setenv("ADAM_CACHE", str(tmp_path_factory.getbasetemp() / "cache"))


@pytest.fixture
def scouts(scratch_cache, monkeypatch):
    """The stand-ins with which every `Labeler` of this test searches."""
    return use_fake_scouts(monkeypatch)
