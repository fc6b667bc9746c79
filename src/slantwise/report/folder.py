"""The output folder. It lists the files that a report wrote, so that the next removes those and no others."""

import hashlib
import json
import re
from collections.abc import Callable
from pathlib import Path

from slantwise.files.export import replacing

_LIST = ".report-files.json"
_REMOVABLE = re.compile(r"(tables|charts|paper)/\w[\w-]*\.(csv|parquet|svg|pdf|md|tex)")


class Folder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._earlier = _read_list(path / _LIST)
        self._written: dict[str, str] = {}

    @property
    def names(self) -> list[str]:
        """Of the files written so far."""
        return list(self._written)

    def write(self, name: str, writer: Callable[[Path], None]) -> None:
        writer(self.path / name)
        self._written[name] = _checksum(self.path / name)

    def write_bytes(self, name: str, content: bytes) -> None:
        self.write(name, lambda path: _write_whole(path, content))

    def is_unchanged(self, name: str) -> bool:
        """Whether the file is as the last report left it."""
        path = self.path / name
        return name in self._earlier and path.is_file() and _checksum(path) == self._earlier[name]

    def keep(self, name: str) -> None:
        self._written[name] = self._earlier[name]

    def tidy(self) -> None:
        """Remove what no longer applies. A file that someone has edited since is theirs."""
        for name in self._earlier.keys() - self._written.keys():
            if _REMOVABLE.fullmatch(name) and self.is_unchanged(name):
                (self.path / name).unlink()
        _write_whole(self.path / _LIST, json.dumps(self._written, indent=1, sort_keys=True).encode())


def _write_whole(path: Path, content: bytes) -> None:
    with replacing(path) as file:
        file.write(content)


def _checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _read_list(path: Path) -> dict[str, str]:
    try:
        listed = json.loads(path.read_bytes())
    except (OSError, ValueError):
        return {}
    return listed if isinstance(listed, dict) else {}
