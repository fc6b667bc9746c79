"""Scans a dump once, and keeps its articles and category graph in a SQLite index that later runs reuse."""

import json
import os
import sqlite3
from collections import Counter
from collections.abc import Callable
from contextlib import closing
from dataclasses import asdict, dataclass
from pathlib import Path

from slantwise.errors import InputError, StoreError
from slantwise.sources.dump import DamagedDump, Dump
from slantwise.sources.wikitext import PageReader, opening, page_name

_VERSION = 1
"""The version of the index. Increase it whenever pages are parsed differently, so that old indexes are rebuilt."""
_BATCH = 1000
_SCHEMA = """
PRAGMA journal_mode = OFF;
CREATE TABLE summary (json TEXT);
CREATE TABLE articles (title TEXT, revision TEXT, bytes INTEGER, categories TEXT, opening TEXT);
CREATE TABLE links (parent TEXT, child TEXT);
CREATE TABLE hidden (category TEXT PRIMARY KEY) WITHOUT ROWID;
"""


@dataclass(frozen=True)
class DumpSummary:
    """What a scan found in a dump, with the fingerprint by which the same dump is recognised again."""

    fingerprint: list[int | str]
    language: str
    kinds: dict[str, int]
    """How many pages there are of each kind."""
    damage: str = ""
    """The error that stopped the scan before the dump's end, or a blank."""
    damage_line: int | None = None


def index_dump(dump: Path, index: Path, progress: Callable[[int], None] = lambda _: None) -> DumpSummary:
    """Builds the index of a dump, unless it is up to date, and returns the dump's summary.

    `progress` is called with the number of bytes read so far.
    """
    fingerprint = _fingerprint(dump)
    known = _stored_summary(index)
    if known and known.fingerprint == fingerprint:
        return known
    # The new index is built under another name, so that the old one survives an interruption.
    draft = index.with_name(f"{index.name}.{os.getpid()}.tmp")
    try:
        index.parent.mkdir(parents=True, exist_ok=True)
        with closing(sqlite3.connect(draft)) as db:
            db.executescript(_SCHEMA)
            summary = _scan(Dump(dump), db, fingerprint, progress)
            db.execute("CREATE INDEX links_down ON links (parent, child)")
            db.execute("INSERT INTO summary VALUES (?)", [json.dumps(asdict(summary))])
            db.commit()
        draft.replace(index)
    except (sqlite3.Error, OSError) as error:
        raise StoreError(f"{index}: The work file cannot be written ({error}).") from None
    finally:
        if draft.exists():
            draft.unlink()
    return summary


def _scan(
    dump: Dump, db: sqlite3.Connection, fingerprint: list[int | str], progress: Callable[[int], None]
) -> DumpSummary:
    kinds: Counter[str] = Counter()
    articles: list[tuple[str, str, int, str, str]] = []
    links: list[tuple[str, str]] = []
    reader = None
    damage, line = "", None

    def flush() -> None:
        db.executemany("INSERT INTO articles VALUES (?, ?, ?, ?, ?)", articles)
        db.executemany("INSERT INTO links VALUES (?, ?)", links)
        articles.clear()
        links.clear()
        progress(dump.position)

    try:
        for count, page in enumerate(dump, 1):
            reader = reader or PageReader(dump.site)
            kind, text = reader.read(page)
            kinds[kind] += 1
            if kind == "article":
                categories = "|".join(reader.categories(text))
                articles.append((page.title, page.revision, len(text.encode()), categories, opening(text)))
            elif kind in ("category", "hidden"):
                name = page_name(page.title.partition(":")[2])
                if kind == "hidden":
                    db.execute("INSERT OR IGNORE INTO hidden VALUES (?)", [name])
                else:
                    links.extend((parent, name) for parent in reader.categories(text))
            if not count % _BATCH:
                flush()
    except DamagedDump as error:
        if not kinds:
            raise
        damage, line = error.cause, error.line
    flush()
    return DumpSummary(fingerprint, dump.site.language, dict(kinds), damage, line)


def _fingerprint(dump: Path) -> list[int | str]:
    if not dump.is_file():
        raise InputError("There is no such file", "Name a MediaWiki dump (.xml or .xml.bz2)", file=dump)
    status = dump.stat()
    return [_VERSION, dump.name, status.st_size, status.st_mtime_ns]


def _stored_summary(index: Path) -> DumpSummary | None:
    if not index.is_file():
        return None
    try:
        with closing(sqlite3.connect(index)) as db:
            return DumpSummary(**json.loads(db.execute("SELECT json FROM summary").fetchone()[0]))
    except (sqlite3.Error, TypeError, ValueError):
        return None
