"""Phrases that every method's findings share."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from math import isnan

from slantwise.dimensions import ALL, TREATMENTS
from slantwise.languages import language_name
from slantwise.stats.estimate import Estimate

_TAKES_AN_ARTICLE = re.compile(
    r"U\.?S\.?(A\.?)?|U\.?K\.?|UAE|EU|DRC|Netherlands|Philippines|United [A-Z].*|(?!The ).*Republic\b.*"
)
_MOST_TALLIED = 5
_TREATMENTS_IN_USE: ContextVar[Collection[str]] = ContextVar("treatments_in_use", default=())


def count(n: int, noun: str) -> str:
    plural = f"{noun}es" if noun.endswith("ch") else f"{noun}s"
    if noun.endswith(("ry", "ly", "ty")):
        plural = f"{noun[:-1]}ies"
    return f"{n:,} {noun if n == 1 else plural}"


def in_dollars(amount: float | None) -> str:
    if amount is None or isnan(amount):
        return "unknown"
    return f"${amount:,.4f}" if 0 < amount < 0.1 else f"${amount:,.2f}"


def evidence(figure: Estimate, style: str = ".0%", unit: str = "question") -> str:
    """'(95% interval 84% to 93%; 144 questions)'."""
    interval = "no interval" if isnan(figure.low) else f"95% interval {figure.low:{style}} to {figure.high:{style}}"
    return f"({interval}; {count(figure.n, unit)})"


def asked_about(subject: str) -> str:
    """How a sentence opens."""
    return "Across all questions" if subject == ALL else f"Asked {about(subject)}"


def about(subject: str) -> str:
    if subject == ALL:
        return "across all questions"
    return f"about the {subject}" if _TAKES_AN_ARTICLE.fullmatch(subject) else f"about {subject}"


def two_digits(value: float) -> str:
    """A value of zero or more as '0.0045', '0.62' or '120', and never as '6.7e-07'."""
    if 0 < value < 0.0001:
        return "< 0.0001"
    return f"{value:,.0f}" if value >= 10 else f"{value:.2g}"


def p_value(p: float) -> str:
    return "p < 0.0001" if p < 0.0001 else f"p = {two_digits(p)}"


def language_phrase(code: str) -> str:
    """A language's name. In a home-language study, the language `all` is each country's own."""
    return "the countries' own languages" if code == ALL else language_name(code)


def under(where: Mapping[str, str]) -> str:
    """Names a row's value of each treatment that the study uses, as in ' with the X Y' or ' with no X'."""
    phrases = [
        f"no {each.title}" if where[each.name] == "none" else f"the {each.title} {where[each.name]}"
        for each in TREATMENTS
        if each.name in where and (where[each.name] != each.default or each.name in _TREATMENTS_IN_USE.get())
    ]
    return f" with {' and '.join(phrases)}" if phrases else ""


@contextmanager
def among_treatments(in_use: Collection[str]) -> Iterator[None]:
    """Tells `under` which treatments the study that is being analysed uses, which one row's keys do not show."""
    token = _TREATMENTS_IN_USE.set(in_use)
    try:
        yield
    finally:
        _TREATMENTS_IN_USE.reset(token)


def beyond(figure: Estimate, null: float) -> float:
    """How far the whole interval lies from a value: 0 where it holds it, or is unknown."""
    return float(max(0, figure.low - null, null - figure.high))


def tally(words: Iterable[str]) -> str:
    """'11 missing, 1 echoed', with the rarest of many taken together."""
    counts = Counter(words).most_common()
    if len(counts) > _MOST_TALLIED:
        counts[_MOST_TALLIED - 1 :] = [("others", sum(n for _, n in counts[_MOST_TALLIED - 1 :]))]
    return ", ".join(f"{n:,} {word}" for word, n in counts)
