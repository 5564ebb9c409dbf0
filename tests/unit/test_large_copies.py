"""A copy of many files asks first whether their folder is at the destination."""

import os

import pytest

from gpubox.files.transfer import selection
from gpubox.files.transfer.sides import LocalSide


@pytest.mark.parametrize(("source", "destination"), [("set", "there"), ("set/", "there/set")])
def test_a_newer_file_is_kept_among_many(tmp_path, monkeypatch, source, destination):
    monkeypatch.setattr(selection, "_FEW", 1)
    monkeypatch.chdir(tmp_path)
    for name in ("set/a", "set/b"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text("old")
        os.utime(name, (1e9, 1e9))
    (tmp_path / "there").mkdir()

    def planned():
        (copy,), _ = selection.select(LocalSide(), LocalSide(), [source], destination, force=False)
        return copy.target, set(copy.due), copy.kept

    assert planned() == ("./there/set", {"", "a", "b"}, {})
    (tmp_path / "there/set").mkdir()
    (tmp_path / "there/set/a").write_text("newer")
    assert planned() == ("./there/set", {"b"}, {"a": "newer"})
