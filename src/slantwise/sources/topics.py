"""Gives each article a top-level topic: the nearest root of the category graph, or else one from its own categories."""

import re
import sqlite3
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache

from slantwise.errors import InputError, did_you_mean
from slantwise.hashing import chance
from slantwise.sources import editions
from slantwise.sources.wikitext import page_name

UNCATEGORIZED = "Uncategorized"

_TOPIC_WORDS = re.compile(
    r"\b(?:{})\b".format("|".join(f"(?P<{name}>{words})" for name, words in editions.ENGLISH_TOPIC_WORDS.items()))
)

# One level of a breadth-first walk. A category is entered once, which ends every cycle, and takes the
# topic of most of its parents on the level above.
_DESCEND = """
INSERT OR IGNORE INTO reached
SELECT child, topic, :depth + 1 FROM reached INDEXED BY reached_depth CROSS JOIN links ON parent = category
WHERE depth = :depth GROUP BY child, topic ORDER BY child, count(*) DESC, chance(child, topic)
"""


def draw(*parts: str) -> int:
    """Returns `chance` reduced to fit SQLite's signed integers.

    It breaks ties and orders samples, since alphabetical order would favor some topics.
    """
    return chance(*parts) >> 1


class TopicFinder:
    """Finds each article's topic from a dump's index. The category graph stays on disk."""

    def __init__(self, db: sqlite3.Connection, language: str, roots: Sequence[str], top: str | None) -> None:
        self._db = db
        self._english = language.partition("-")[0] in ("en", "")
        self._place = lru_cache(maxsize=1 << 15)(self._look_up)
        self._topic_words = lru_cache(maxsize=1 << 15)(self._words_in)
        self._counted = False
        self.roots = [self._category(root) for root in roots] + (self._under(top) if top else [])
        if not self.roots:
            self.roots = next(filter(None, map(self._children, editions.TOP_CATEGORIES)), [])
        self._walk()

    def of(self, title: str, categories: Sequence[str]) -> tuple[str, str]:
        """Returns an article's topic, and where that comes from: "graph", "category" or "none"."""
        places = [place for place in map(self._place, categories) if place]
        if places:
            nearest = min(places)[0]
            return _winner(title, [topic for depth, topic in places if depth == nearest]), "graph"
        own = [name for name in categories if not self._is_hidden(name)]
        if not own:
            return UNCATEGORIZED, "none"
        if self._english and (votes := [topic for name in own for topic in self._topic_words(name)]):
            return _winner(title, votes), "category"
        telling = [name for name in own if not editions.BOOKKEEPING_CATEGORY.search(name)] or own
        return telling[0] if len(telling) == 1 else max(telling, key=self._members), "category"

    def _walk(self) -> None:
        """Records the topic and depth of every category that a breadth-first walk from the roots reaches."""
        db = self._db
        db.create_function("chance", 2, draw, deterministic=True)
        db.execute("CREATE TEMP TABLE reached (category PRIMARY KEY, topic, depth) WITHOUT ROWID")
        db.execute("CREATE INDEX reached_depth ON reached (depth)")
        db.executemany("INSERT OR IGNORE INTO reached VALUES (?, ?, 0)", [(root, root) for root in self.roots])
        depth = 0
        while db.execute(_DESCEND, {"depth": depth}).rowcount:
            depth += 1

    def _look_up(self, category: str) -> tuple[int, str] | None:
        return self._db.execute("SELECT depth, topic FROM reached WHERE category = ?", [category]).fetchone()

    def _is_hidden(self, category: str) -> bool:
        return bool(self._db.execute("SELECT 1 FROM hidden WHERE category = ?", [category]).fetchone())

    def _words_in(self, category: str) -> set[str]:
        topics = {str(found.lastgroup) for found in _TOPIC_WORDS.finditer(category.lower())}
        return topics.intersection(self.roots) if self.roots else topics

    def _members(self, category: str) -> int:
        """Returns how many articles a category holds. The largest of an article's categories groups articles best."""
        if not self._counted:
            self._db.execute("CREATE TEMP TABLE members (category PRIMARY KEY, n) WITHOUT ROWID")
            rows = self._db.execute("SELECT categories FROM articles")
            self._db.executemany(
                "INSERT INTO members VALUES (?, 1) ON CONFLICT DO UPDATE SET n = n + 1",
                ((name,) for (joined,) in rows for name in joined.split("|")),
            )
            self._counted = True
        found = self._db.execute("SELECT n FROM members WHERE category = ?", [category]).fetchone()
        return found[0] if found else 0

    def _children(self, category: str) -> list[str]:
        return [child for (child,) in self._db.execute("SELECT child FROM links WHERE parent = ?", [category])]

    def _under(self, top: str) -> list[str]:
        children = self._children(self._category(top))
        if not children:
            raise InputError(f"The category '{top}' has no subcategories in this dump", "Name topics with --roots")
        return children

    def _category(self, typed: str) -> str:
        """Returns the stored name of a category that the user typed, with or without its namespace prefix."""
        for name in filter(None, (page_name(typed), page_name(typed.partition(":")[2]))):
            if self._children(name) or self._members(name) or self._is_child(name):
                return name
        common = self._db.execute("SELECT parent FROM links GROUP BY parent ORDER BY count(*) DESC LIMIT 5000")
        raise InputError(f"The dump has no category '{typed}'", did_you_mean(typed, (row[0] for row in common)))

    def _is_child(self, category: str) -> bool:
        return bool(self._db.execute("SELECT 1 FROM links WHERE child = ?", [category]).fetchone())


def _winner(title: str, votes: list[str]) -> str:
    """Returns the topic with the most votes. A hash of the title breaks ties."""
    if len(votes) == 1:
        return votes[0]
    counts = Counter(votes)
    return max(counts, key=lambda topic: (counts[topic], draw(title, topic)))
