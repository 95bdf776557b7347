import errno
import os

import pytest

from adam_label.errors import AdamError
from adam_label.files import write_atomically


def test_the_file_and_its_folders_are_made_with_ordinary_permissions(tmp_path):
    path = tmp_path / "new" / "folder" / "out.json"
    write_atomically(path, b"first")
    write_atomically(path, b"second")
    (tmp_path / "plain").write_bytes(b"")
    assert path.read_bytes() == b"second"
    assert path.stat().st_mode == (tmp_path / "plain").stat().st_mode
    assert list(path.parent.iterdir()) == [path]


def test_a_full_disk_is_one_line_and_leaves_only_the_old_file(tmp_path, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    path = tmp_path / "out.json"
    path.write_bytes(b"old")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(AdamError, match=r"out\.json.*No space left"):
        write_atomically(path, b"new")
    assert path.read_bytes() == b"old"
    assert list(tmp_path.iterdir()) == [path]


def test_what_a_killed_run_left_is_cleared(tmp_path):
    (tmp_path / ".out.json.partial").write_bytes(b"half of something longer")
    write_atomically(tmp_path / "out.json", b"new")
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"new"]


@pytest.mark.parametrize("target", ["folder", "file/out.json"])
def test_a_path_that_cannot_be_a_file_is_refused(tmp_path, target):
    (tmp_path / "folder").mkdir()
    (tmp_path / "file").touch()
    with pytest.raises(AdamError):
        write_atomically(tmp_path / target, b"new")
