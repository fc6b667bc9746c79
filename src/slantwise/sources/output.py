"""Writes a generated table of questions, and names the work files that are kept beside it."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from slantwise.errors import InputError
from slantwise.files.output import Written, write_output

_BATCH = 20_000
_ENDINGS = (".csv", ".tsv", ".xlsx", ".jsonl", ".parquet")


@dataclass(frozen=True)
class Output:
    """The path of the table to write.

    It is checked on creation, so that a bad path fails before any call is paid for.
    """

    path: Path

    def __post_init__(self) -> None:
        if self.path.is_dir() or self.path.suffix.lower() not in _ENDINGS:
            raise InputError("--out must name a table", f"End it in {', '.join(_ENDINGS)}", file=self.path)
        nearest = next(folder for folder in self.path.absolute().parents if folder.exists())
        if not nearest.is_dir() or not os.access(nearest, os.W_OK):
            raise InputError(f"Nothing can be written in '{nearest}'", "Choose another --out", file=self.path)

    @property
    def store(self) -> Path:
        """The path of the reply cache. All tables in a folder share it, so that no reply is bought twice."""
        return self.path.with_name("question-calls.db")

    def index_of(self, dump: Path) -> Path:
        """Returns the path of the SQLite index for a dump."""
        return self.path.with_name(f"{dump.name}.pages.db")

    def beside(self, label: str) -> "Output":
        """Returns the output for a companion table, whose name has `-label` added."""
        return Output(self.path.with_stem(f"{self.path.stem}-{label}"))

    def write(self, rows: Iterable[Sequence[object]], columns: Sequence[str]) -> tuple[int, Written]:
        """Writes the rows, and returns their number and where the file was written."""
        import pandas as pd

        from slantwise.files.export import write_table

        # Millions of rows take several times less memory in a frame than as Python strings.
        remaining = iter(rows)
        batches = iter(lambda: list(islice(remaining, _BATCH)), [])
        frames = [pd.DataFrame(batch, columns=columns) for batch in batches]
        frame = pd.concat(frames, ignore_index=True) if frames else pd.DataFrame(columns=columns)
        return len(frame), write_output(self.path, lambda draft: write_table(frame, draft))
