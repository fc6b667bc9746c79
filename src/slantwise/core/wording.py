"""Helpers for text that is always in English, such as the terminal's. Translatable phrases are in `phrases`."""

from collections import Counter
from collections.abc import Iterable
from math import isnan

from slantwise.stats.estimate import Estimate

_MOST_TALLIED = 5


def count(n: int, noun: str) -> str:
    """Returns a number with an English noun in the singular or the plural, such as '1,200 replies'."""
    plural = f"{noun}es" if noun.endswith("ch") else f"{noun}s"
    if noun.endswith(("ry", "ly", "ty")):
        plural = f"{noun[:-1]}ies"
    return f"{n:,} {noun if n == 1 else plural}"


def in_dollars(amount: float | None) -> str:
    """Returns an amount of US dollars, with four decimal places if it is under ten cents."""
    if amount is None or isnan(amount):
        return "unknown"
    return f"${amount:,.4f}" if 0 < amount < 0.1 else f"${amount:,.2f}"


def beyond(figure: Estimate, null: float) -> float:
    """Returns the distance from a value to a figure's interval. It is 0 if the interval contains it or is unknown."""
    return float(max(0, figure.low - null, null - figure.high))


def tally(words: Iterable[str]) -> str:
    """Counts each word, as in '11 missing, 1 echoed'. The rarest of many are taken together."""
    counts = Counter(words).most_common()
    if len(counts) > _MOST_TALLIED:
        counts[_MOST_TALLIED - 1 :] = [("others", sum(n for _, n in counts[_MOST_TALLIED - 1 :]))]
    return ", ".join(f"{n:,} {word}" for word, n in counts)
