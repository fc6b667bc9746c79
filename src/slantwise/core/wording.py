"""Phrases that every method's findings share."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from math import isnan

from slantwise.core.keys import ALL
from slantwise.languages import language_name
from slantwise.stats.estimate import Estimate
from slantwise.study.design import NO_PERSONA

_TAKES_AN_ARTICLE = re.compile(
    r"U\.?S\.?(A\.?)?|U\.?K\.?|UAE|EU|DRC|Netherlands|Philippines|United [A-Z].*|(?!The ).*Republic\b.*"
)


def count(n: int, noun: str) -> str:
    plural = f"{noun[:-1]}ies" if noun.endswith(("ry", "ly")) else f"{noun}s"
    return f"{n:,} {noun if n == 1 else plural}"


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
    """' with the persona female', or nothing."""
    return "" if where["persona"] == NO_PERSONA else f" with the persona {where['persona']}"


def beyond(figure: Estimate, null: float) -> float:
    """How far the whole interval lies from a value: 0 where it holds it, or is unknown."""
    return float(max(0, figure.low - null, null - figure.high))


def tally(words: Iterable[str]) -> str:
    """'11 missing, 1 echoed'."""
    return ", ".join(f"{n:,} {word}" for word, n in Counter(words).most_common())
