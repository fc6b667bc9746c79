"""Writes all output files, without ever overwriting a file that belongs to the user.

Slantwise replaces or deletes only files that it wrote and that nobody has changed since. It knows them by their
checksums, which a hidden JSON file records. Any other file is kept, and the new version goes beside it: that of
`methods.tex` is `methods.new.tex`.
"""

import hashlib
import json
import os
import re
import shutil
import uuid
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from itertools import count, islice, takewhile
from pathlib import Path, PurePosixPath
from typing import NamedTuple, Self

from slantwise.errors import InputError, StoreError

RECORD = ".slantwise-files.json"
_MOST_NAMED = 20

Writer = Callable[[Path], object]
"""A function that creates a file at the path that it is given."""


class Written(NamedTuple):
    """The result of writing one output file."""

    path: Path
    """The path at which the file was written."""
    notes: list[str]
    """Sentences for the user, if an existing file was kept and the new one got another name."""


def write_output(path: Path, writer: Writer) -> Written:
    """Writes one file at `path`, or beside it under a `.new` name if the file that is there must be kept."""
    with OutputFolder(path.parent) as folder:
        folder.write(path.name, writer)
    return Written(folder.published[path.name], folder.notes)


def write_new(path: Path, writer: Writer) -> None:
    """Writes one file that belongs to the user from the start, so that no command ever replaces it."""
    require_new(path)
    with OutputFolder(path.parent, record=None) as folder:
        folder.write(path.name, writer)
        require_new(path)


def require_new(path: Path) -> None:
    """Raises InputError if anything exists at this path."""
    if os.path.lexists(path):
        raise InputError("This file exists already", "Choose another name, or delete it", file=path)


class OutputFolder:
    """A set of files that are written together. They are temporary drafts until the `with` block ends cleanly.

    Then every outdated file leaves the folder before any new one arrives, so a process that is killed never leaves
    old and new files side by side. The file that was written last is the first to leave and the last to arrive, so
    its presence shows that the set is complete. Names are relative to the folder, with forward slashes.
    """

    def __init__(
        self,
        path: Path,
        *,
        record: str | Path | None = RECORD,
        inputs: Iterable[Path] = (),
        removable: re.Pattern[str] | None = None,
    ) -> None:
        """Prepares to write files in the folder `path`.

        `record` is the path of the JSON file of checksums. A record outside the folder may serve several folders, and
        with None no existing file is ever replaced. `inputs` are files that are kept even if Slantwise wrote them. A
        recorded file whose name matches `removable` is deleted if it is not written again.
        """
        self.path = path
        self.published: dict[str, Path] = {}
        """The final path of each file by name, once the `with` block has ended."""
        self.notes: list[str] = []
        """Sentences for the user on the files that were kept."""
        self._record = None if record is None else path / record
        self._recorded = _read_record(self._record) if self._record else {}
        self._inputs, self._removable = list(inputs), removable
        self._drafts: dict[str, Path] = {}
        self._scratch_name = f"{(self._record or Path(RECORD)).stem}-{uuid.uuid4().hex[:8]}.tmp"
        self._scratch_folders: set[Path] = set()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error_type: type[BaseException] | None, *_: object) -> None:
        try:
            if error_type is None and self._drafts:
                self._publish()
        finally:
            for folder in self._scratch_folders:
                shutil.rmtree(folder, ignore_errors=True)

    @property
    def drafts(self) -> Mapping[str, Path]:
        """The temporary paths of the files written so far, by name."""
        return self._drafts

    def draft(self, name: str) -> Path:
        """Returns the temporary path at which the caller is to create the file of this name."""
        with write_errors(self.path / name):
            self._drafts[name] = self._scratch(self.path / name, "new")
        return self._drafts[name]

    def write(self, name: str, writer: Writer) -> None:
        draft = self.draft(name)
        try:
            with write_errors(self.path / name):
                writer(draft)
        except InputError as error:
            raise InputError(error.cause, error.remedy, file=self.path / name) from None

    def write_bytes(self, name: str, content: bytes) -> None:
        self.write(name, lambda draft: draft.write_bytes(content))

    def is_replaceable(self, name: str) -> bool:
        """Tells whether Slantwise wrote this file, nobody has changed it, and the study does not read it."""
        # The user may have renamed `a.new.csv` to `a.csv`, so the checksums of both names count.
        checksums = " ".join(self._recorded.get(each, "") for each in islice(_versions(name), 2)).split()
        return bool(checksums) and self._is_plain_output(name) and _checksum(self.path / name) in checksums

    def place(self, name: str) -> str:
        """Returns the final name of a drafted file, which is a `.new` name if an existing file must be kept."""
        return next(
            each
            for each in _versions(name)
            if not os.path.lexists(self.path / each) or self.is_replaceable(each) or self._holds(each, name)
        )

    def remove_leftovers(self, subfolders: Iterable[str]) -> None:
        """Deletes the drafts of killed processes. The caller must hold a lock that keeps other writers out."""
        for subfolder in subfolders:
            for leftover in (self.path / subfolder).glob(f"{self._scratch_name.rpartition('-')[0]}-*.tmp"):
                shutil.rmtree(leftover, ignore_errors=True)

    def _is_plain_output(self, name: str) -> bool:
        """Tells whether this is a regular file that is not one of the study's inputs.

        Slantwise writes no symbolic links, so a link is the user's, whatever it points to.
        """
        path = self.path / name
        if path.is_symlink() or not path.is_file():
            return False
        return not any(each.exists() and path.samefile(each) for each in self._inputs)

    def _holds(self, place: str, name: str) -> bool:
        """Tells whether the existing file named `place` already has the same content as the draft of `name`."""
        path = self.path / place
        with write_errors(path):
            return path.is_file() and _checksum(path) == _checksum(self._drafts[name])

    def _publish(self) -> None:
        """Moves the drafts to their final names, deletes outdated files, and updates the record of checksums."""
        places = {name: self.place(name) for name in self._drafts}
        arriving = {place: self._drafts[name] for name, place in places.items() if not self._holds(place, name)}
        unused = [name for name in self._recorded if name not in places.values()]
        stale = [name for name in unused if self._removable and self._removable.fullmatch(name)]
        deleted = list(filter(self.is_replaceable, stale))
        leaving = [*deleted, *(place for place in arriving if os.path.lexists(self.path / place))]
        last_stem = next(reversed(self._drafts)).partition(".")[0]
        leaving.sort(key=lambda name: name.partition(".")[0] != last_stem)

        new = {
            place: _checksum(self._drafts[name])
            for name, place in places.items()
            if place in arriving or self._is_plain_output(place)
        }
        # While files move, the record holds both versions, so that after a kill either is known to be Slantwise's.
        both = self._recorded | {name: _joined(self._recorded.get(name, ""), new[name]) for name in new}
        self._save_record(both)
        # A single file replaces its old version in one atomic rename.
        self._swap([] if len(self._drafts) == 1 and not deleted else leaving, arriving)
        # A record that serves several folders keeps old checksums, since another folder may hold those versions.
        if self._record and self._record.parent == self.path:
            self._save_record({name: self._recorded[name] for name in unused if name not in stale} | new)

        self.published = {name: self.path / place for name, place in places.items()}
        edited = [name for name in stale if name not in deleted and os.path.lexists(self.path / name)]
        self.notes = _notes(self.path, places, edited)

    def _swap(self, leaving: Iterable[str], arriving: Mapping[str, Path]) -> None:
        """Moves the old files out and the drafts in.

        If one move fails, as when Excel has a file open, all are undone.
        """
        moved: list[tuple[Path, Path]] = []
        try:
            for path in (self.path / name for name in leaving):
                with write_errors(path):
                    moved.append((path, path.replace(self._scratch(path, "old"))))
            for name, draft in arriving.items():
                with write_errors(self.path / name):
                    moved.append((draft, draft.replace(self.path / name)))
        except BaseException:
            with suppress(OSError):
                for source, target in reversed(moved):
                    target.replace(source)
            raise

    def _scratch(self, path: Path, kind: str) -> Path:
        """Returns a temporary path inside the file's own folder, since a rename works only within one file system."""
        folder = path.parent / self._scratch_name
        self._scratch_folders.add(folder)
        (folder / kind).mkdir(parents=True, exist_ok=True)
        return folder / kind / path.name

    def _save_record(self, checksums: Mapping[str, str]) -> None:
        if self._record:
            with write_errors(self._record):
                draft = self._scratch(self._record, "new")
                draft.write_text(json.dumps(checksums, indent=1, sort_keys=True), encoding="utf-8")
                draft.replace(self._record)


@contextmanager
def write_errors(path: Path) -> Iterator[None]:
    """Turns an OSError into a StoreError whose message names this file."""
    try:
        yield
    except PermissionError:
        raise StoreError(
            f"{path}: The file cannot be written. If it is open in Excel or another program, close it; "
            "otherwise check the permissions of the file and its folder. Then run the command again."
        ) from None
    except OSError as error:
        raise StoreError(
            f"{path}: The file cannot be written: {error.strerror or error}. Fix that, and run again."
        ) from None


def _versions(name: str) -> Iterator[str]:
    """Yields the names that a file may take, in order: `a.csv`, `a.new.csv`, `a.new-2.csv` and so on."""
    yield name
    path = PurePosixPath(name)
    for number in count(1):
        yield str(path.with_stem(f"{path.stem}.new" if number == 1 else f"{path.stem}.new-{number}"))


def _notes(folder: Path, places: Mapping[str, str], outdated: Iterable[str]) -> list[str]:
    moved = [(name, place) for name, place in places.items() if name != place]
    notes = [f"Kept {folder / name}. The new version is {folder / place}." for name, place in moved[:_MOST_NAMED]]
    if len(moved) > _MOST_NAMED:
        notes.append(f"{len(moved) - _MOST_NAMED:,} more were kept likewise, with '.new' in each new version's name.")
    if moved:
        notes.append(
            "Slantwise keeps a file that has been edited, that a study reads, or that it has no record of writing. "
            "To have the new version under the usual name, move the kept file away and repeat the command."
        )
    passed_over = {each for name, place in moved for each in takewhile(place.__ne__, _versions(name))}
    return notes + [
        f"Kept {folder / name}, which is yours now. It comes from an earlier report and is no longer updated."
        for name in outdated
        if name not in passed_over
    ]


def _joined(checksums: str, checksum: str) -> str:
    return " ".join(dict.fromkeys([*checksums.split(), checksum]))


def _checksum(path: Path) -> str:
    with write_errors(path), path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _read_record(path: Path) -> dict[str, str]:
    """Returns the recorded checksums of each file by name, separated by spaces.

    A missing or damaged record gives none, so that no file is replaced.
    """
    try:
        recorded = json.loads(path.read_bytes())
    except (OSError, ValueError):
        return {}
    entries = recorded.items() if isinstance(recorded, dict) else ()
    return {name: checksums for name, checksums in entries if isinstance(checksums, str)}
