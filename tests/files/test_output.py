import os
import re
import shutil
from itertools import count

from slantwise.files.output import OutputFolder


def visible(folder):
    paths = {path.relative_to(folder).as_posix(): path for path in folder.rglob("*") if path.is_file()}
    return {name: path.read_bytes() for name, path in paths.items() if "." not in name}


def test_a_kill_at_any_step_mixes_no_versions_and_the_next_writer_recovers(tmp_path, monkeypatch):
    def write(folder, version, names):
        with OutputFolder(folder, removable=re.compile(".*")) as output:
            for name in names:
                output.write_bytes(name, version)

    old, new, replace, steps = (
        ["a/gone", "a/table", "b", "page"],
        ["a/added", "a/table", "b", "page"],
        os.replace,
        count(),
    )

    def copying(source, target):
        """A copy of the folder is what a kill at this moment would leave."""
        replace(source, target)
        shutil.copytree(tmp_path / "live", tmp_path / f"killed-{next(steps)}")

    write(tmp_path / "live", b"old", old)
    with monkeypatch.context() as patch:
        patch.setattr(os, "replace", copying)
        write(tmp_path / "live", b"new", new)
    assert next(steps) > len(old) + len(new)
    for folder in tmp_path.glob("killed-*"):
        left = visible(folder)
        assert len(set(left.values())) <= 1
        assert "page" not in left or sorted(left) == {b"old": old, b"new": new}[left["page"]]
        write(folder, b"newer", ["a/table", "page"])
        assert visible(folder) == {"a/table": b"newer", "page": b"newer"}
