"""Merges environment variables with `.env` files, and records where each variable was set.

The source matters because a `.env` file may have come with somebody else's study. Only the process's own variables are
trusted to express the user's wishes.
"""

import codecs
import io
import os
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

from slantwise.errors import InputError
from slantwise.providers.key_hosts import well_known_variables

_SHORTEST_KEY = 8
_NAMES_A_PLACE = re.compile(r"_(BASE_URL|ENDPOINT|PROXY)$|^SSL_CERT_", re.IGNORECASE)


class Assignment(NamedTuple):
    """A variable as it was written, before any `${NAME}` in it was expanded."""

    name: str
    value: str
    file: Path | None
    """The `.env` file that holds it, or None for a variable of the process."""


class Environment(dict[str, str]):
    """The values of variables by name, with their sources.

    Where a plain mapping is passed in its place, all variables count as the process's own.
    """

    def __init__(self, own: Mapping[str, str], files: Iterable[Path] = ()) -> None:
        """Merges the variables. `own` holds the process's, which override the files. Later files override earlier."""
        super().__init__()
        self.own = dict(own)
        self._winners: dict[str, Assignment] = {}
        layers = [_read_dotenv(file) for file in files]
        layers.append(([Assignment(name, value, None) for name, value in own.items()], self.own))
        known = well_known_variables()
        self._keys = [each for written, _ in layers for each in written if each.name in known and each.value.strip()]
        for written, expanded in layers:
            for each in {each.name: each for each in written}.values():
                value = expanded.get(each.name, each.value)
                # Addresses and paths are shown and stored, so no key is expanded into one.
                if _NAMES_A_PLACE.search(each.name) and any(key.value.strip() in value for key in self._keys):
                    value = each.value
                # Templates and unset CI secrets leave blank variables, which must not hide a value set elsewhere.
                if value.strip() or each.name not in self:
                    self[each.name], self._winners[each.name] = value, each

    def file_of(self, name: str) -> Path | None:
        """Returns the `.env` file that set this variable, or None if no file did."""
        return self._winners[name].file if name in self else None

    def well_known_keys_in(self, name: str) -> list[Assignment]:
        """Returns the well-known providers' keys that this variable holds, even if copied from another variable."""
        if not (value := self.get(name, "").strip()):
            return []
        written = self._winners[name]
        is_expanded = written.value != self[name]
        if written in self._keys and not is_expanded:
            return [written]
        return [
            key
            for key in self._keys
            if key == written or (key.value.strip() in value and (is_expanded or len(key.value) >= _SHORTEST_KEY))
        ]


def environment(folder: Path) -> Environment:
    """Returns the variables from the process, from `.env` in `folder` and from `./.env`, in that order of priority."""
    return Environment(os.environ, [Path(".env").absolute(), (folder / ".env").absolute()])


def _read_dotenv(path: Path) -> tuple[list[Assignment], dict[str, str]]:
    """Returns every assignment of a `.env` file as it is written, and each variable's expanded value."""
    # A folder named .env is a virtual environment.
    if not path.is_file():
        return [], {}
    from dotenv import dotenv_values
    from dotenv.parser import parse_stream

    try:
        data = path.read_bytes()
    except OSError as error:
        raise InputError(f"The file cannot be read ({error.strerror})", file=path) from None
    # PowerShell's `>` writes UTF-16.
    wide = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    text = data.decode("utf-16" if wide else "utf-8-sig", "replace").replace("\0", "")
    lines = parse_stream(io.StringIO(text, newline=None))
    written = [Assignment(line.key, line.value, path) for line in lines if line.key and line.value is not None]
    expanded = dotenv_values(stream=io.StringIO(text, newline=None))
    return written, {name: value for name, value in expanded.items() if value is not None}
