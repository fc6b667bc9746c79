"""Removes near-duplicates from generated questions and samples them, for both Wikipedia and documents."""

from collections import Counter
from collections.abc import Sequence

from slantwise.hashing import chance
from slantwise.pipeline.likeness import near_duplicates
from slantwise.sources.funnel import Funnel

Row = dict[str, str]


def without_near_duplicates(rows: Sequence[Row], funnel: Funnel) -> list[Row]:
    texts = ["".join(cell for column, cell in row.items() if column.startswith("text_")) for row in rows]
    repeats = near_duplicates(texts)
    funnel.drop("near-duplicates", len(repeats))
    return [row for place, row in enumerate(rows) if place not in repeats]


def sample_by_topic(rows: Sequence[Row], size: int) -> list[Row]:
    """Returns a random sample that takes equally many rows from each topic, until a topic runs out.

    A larger sample always contains a smaller one.
    """
    taken: Counter[str] = Counter()
    turns = {}
    for row in sorted(rows, key=lambda row: chance("question", row["id"])):
        taken[row["topic"]] += 1
        turns[row["id"]] = taken[row["topic"]]
    chosen = set(sorted(turns, key=turns.__getitem__)[:size])
    return [row for row in rows if row["id"] in chosen]
