"""Reads JSON from the files and ZIP archives that hold logs, within limits of size."""

import copy
import json
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pyarrow

from slantwise.errors import InputError
from slantwise.files.cells import too_large
from slantwise.files.text import MEGABYTE, read_bytes

MAX_JSON_BYTES = 500 * MEGABYTE
MAX_MEMBER_BYTES = 200 * MEGABYTE
MAX_EXPANSION = 200
"""How many times its file's size an archive may unpack to, once that is more than `_SMALL_ARCHIVE`."""
_SMALL_ARCHIVE = 50 * MEGABYTE
_ZSTANDARD = 93
"""The number of the compression method Zstandard in the ZIP format."""
_GET_ANOTHER = "Copy it again from its source, or move it out of the folder"


def read_json(path: Path) -> Any:
    return _parsed(read_bytes(path, limit=MAX_JSON_BYTES), path, "The file")


class Archive:
    """A ZIP archive of JSON files, which are unpacked one at a time and never written to disk."""

    def __init__(self, file: zipfile.ZipFile, path: Path) -> None:
        self._file, self._path = file, path
        self._allowance = max(_SMALL_ARCHIVE, MAX_EXPANSION * path.stat().st_size)
        self.names = list(dict.fromkeys(file.namelist()))
        """The names of the members. Of several members with one name, the last is the one that is read."""

    def read_json(self, name: str) -> Any:
        member = self._file.getinfo(name)
        if member.file_size > MAX_MEMBER_BYTES:
            raise too_large(f"Unpacked, its part {name[:80]!r}", MAX_MEMBER_BYTES // MEGABYTE, "MB", self._path)
        self._allowance -= member.file_size
        if self._allowance < 0:
            raise too_large("Unpacked, the log", MAX_EXPANSION, "times its file's size", self._path)
        return _parsed(self._unpacked(member), self._path, f"Its part {name[:80]!r}")

    def _unpacked(self, member: zipfile.ZipInfo) -> bytes:
        """Returns a member's bytes. No more are unpacked than its header states, since a header can lie."""
        if member.compress_type in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            with self._file.open(member) as file:
                return file.read(member.file_size + 1)
        if member.compress_type != _ZSTANDARD:
            raise zipfile.BadZipFile
        # Before Python 3.14, zipfile lacks Zstandard. It gives the packed bytes of a member that it takes for unpacked.
        packed = copy.copy(member)
        packed.compress_type, packed.file_size = zipfile.ZIP_STORED, member.compress_size
        del packed.CRC
        with self._file.open(packed) as file, pyarrow.CompressedInputStream(file, "zstd") as stream:
            data: bytes = stream.read(member.file_size + 1)
        if len(data) != member.file_size or zlib.crc32(data) != member.CRC:
            raise zipfile.BadZipFile
        return data


@contextmanager
def open_archive(path: Path) -> Iterator[Archive]:
    """Opens an archive, and raises InputError for any damage that is met while it is read."""
    try:
        with zipfile.ZipFile(path) as file:
            yield Archive(file, path)
    except PermissionError:
        raise InputError("Permission to read the file was denied", "Check its permissions", file=path) from None
    except (zipfile.BadZipFile, zlib.error, pyarrow.ArrowException, EOFError, OSError, NotImplementedError):
        raise InputError("The log is damaged, or was not copied whole", _GET_ANOTHER, file=path) from None
    except RuntimeError as error:
        if "encrypted" not in str(error):
            raise
        raise InputError("The log is protected by a password", "Give the log as Inspect wrote it", file=path) from None


def _parsed(data: bytes, path: Path, subject: str) -> Any:
    try:
        return json.loads(data)
    except ValueError:
        raise InputError(f"{subject} is not valid JSON, and may have been cut off", _GET_ANOTHER, file=path) from None
