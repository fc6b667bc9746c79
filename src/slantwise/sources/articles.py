"""Selects articles from the index of a Wikipedia dump, and gives each a topic."""

import sqlite3
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from slantwise.errors import InputError, did_you_mean
from slantwise.sources.funnel import Funnel
from slantwise.sources.page_index import DumpSummary
from slantwise.sources.topics import TopicFinder, draw

ARTICLE_COLUMNS = ["article", "topic", "topic_from", "revision"]
"""The column names under which the first four fields of an `Article` are written to a table."""

_DROPPED_KINDS = {
    "redirects": ("redirect",),
    "not articles": ("other", "category", "hidden"),
    "disambiguation pages": ("disambiguation",),
    "lists": ("list",),
    "stubs, by template": ("stub",),
}

# The articles are ordered round-robin by topic, and at random within a topic, so that the first N are a stratified
# sample.
_DEAL = """
CREATE TEMP TABLE dealt AS SELECT article, topic, origin FROM kept
ORDER BY row_number() OVER (PARTITION BY topic ORDER BY lot), lot LIMIT ?
"""


class Article(NamedTuple):
    title: str
    topic: str
    topic_from: str
    revision: str
    opening: str
    """The start of the article, as wikitext."""


@dataclass(frozen=True)
class Selection:
    """The options that decide which articles are used. `articles` is the size of the sample, or None for all."""

    min_length: int = 1500
    """The shortest article to keep, in bytes of wikitext."""
    roots: Sequence[str] = ()
    top_category: str | None = None
    drop_topics: Sequence[str] = ()
    articles: int | None = None


class Articles:
    """The selected articles. They can be iterated repeatedly, in one order, and none is held in memory."""

    def __init__(self, index: Path, summary: DumpSummary, selection: Selection, funnel: Funnel) -> None:
        self._db = sqlite3.connect(index, check_same_thread=False)
        funnel.start("Pages", sum(summary.kinds.values()))
        for label, kinds in _DROPPED_KINDS.items():
            funnel.drop(label, sum(summary.kinds.get(kind, 0) for kind in kinds))
        try:
            self._select(summary, selection, funnel)
        except BaseException:
            self.close()
            raise

    def __iter__(self) -> Iterator[Article]:
        rows = self._db.execute(
            "SELECT title, topic, origin, revision, opening"
            " FROM dealt CROSS JOIN articles ON articles.rowid = article ORDER BY dealt.rowid"
        )
        return map(Article._make, rows)

    def close(self) -> None:
        self._db.close()

    def _select(self, summary: DumpSummary, selection: Selection, funnel: Funnel) -> None:
        db = self._db
        topics = TopicFinder(db, summary.language, selection.roots, selection.top_category)
        origins: Counter[str] = Counter()
        db.execute("CREATE TEMP TABLE kept (article, topic, origin, lot)")
        query = "SELECT rowid, title, categories FROM articles WHERE bytes >= ?"
        for row, title, joined in db.execute(query, [selection.min_length]):
            topic, origin = topics.of(title, joined.split("|") if joined else [])
            origins[origin] += 1
            db.execute("INSERT INTO kept VALUES (?, ?, ?, ?)", (row, topic, origin, draw("article", title)))
        short = summary.kinds.get("article", 0) - origins.total()
        funnel.drop(f"stubs, under {selection.min_length:,} bytes", short)
        funnel.notes.append(
            f"Topics: {origins['graph']:,} from the category graph, {origins['category']:,} from the"
            f" article's own categories, {origins['none']:,} uncategorized."
        )
        if selection.drop_topics:
            funnel.drop("unwanted topics", self._drop(selection.drop_topics, topics.roots))
        db.execute(_DEAL, [selection.articles or -1])
        if selection.articles:
            funnel.drop("not in the sample of articles", max(0, funnel.stages[-1].left - selection.articles))
        db.commit()

    def _drop(self, unwanted: Sequence[str], roots: Sequence[str]) -> int:
        found = self._db.execute("SELECT topic FROM kept GROUP BY topic ORDER BY count(*) DESC")
        known = [*roots, *(topic for (topic,) in found)]
        dropped = 0
        for typed in unwanted:
            wanted = " ".join(typed.replace("_", " ").split()).casefold()
            names = [(name,) for name in known if name.casefold() == wanted]
            if not names:
                raise InputError(f"No article has the topic '{typed}'", did_you_mean(typed, known[:5000]))
            dropped += self._db.executemany("DELETE FROM kept WHERE topic = ?", names).rowcount
        return dropped
