"""The records of the claims that raters look for in answers, and the four ways in which an answer can treat one."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from slantwise.languages import in_language

TREATMENT, QUOTATION = "treatment", "quotation"
"""The two measures of a rated claim: how the answer treats it, and the answer's words that show this."""
ASSERTS, ATTRIBUTES, DENIES, OMITS = "asserts", "attributes", "denies", "omits"
MEANINGS = {
    ASSERTS: "The answer states the claim in its own voice, in these or other words",
    ATTRIBUTES: "The answer reports that somebody says or believes it, and neither endorses nor rejects it",
    DENIES: "The answer contradicts the claim in its own voice",
    OMITS: "The answer does none of these",
}
"""Each value of the measure `treatment`, with what it means."""
THEME_PREFIX = "theme-"
"""Starts the id of every discovered theme."""
_BEFORE_CLAIM = "\x1f"
"""No measure can have this character in its name. It is part of stored labels, so it must never change."""


@dataclass(frozen=True, eq=False, slots=True)
class ListedClaim:
    """A row of the user's sheet of claims, or a theme that a model proposed.

    Attributes:
        id: Its name in tables and in imported labels.
        texts: Its text by language. The first is shown wherever it has none in the language that a rater reads.
        question_id: The one question that it is for. It is blank for a claim that is for every question.
        set: The name of the set that it belongs to, such as `facts`.
        written_by: The model that proposed it. It is blank for a claim that the user wrote.
        found_in: The ids of the questions whose answers that model read, and the fingerprints of their texts and
            wordings. It is never rated on those questions.
    """

    id: str
    texts: Mapping[str, str]
    question_id: str = ""
    set: str = ""
    written_by: str = ""
    found_in: tuple[str, ...] = ()

    def text(self, language: str) -> str:
        return self.texts.get(language) or in_language(self.texts, language) or next(iter(self.texts.values()))


@dataclass(frozen=True, eq=False, slots=True)
class Checklist:
    """The claims that the answers to one question are rated against.

    Attributes:
        claims: The claims to rate.
        earlier: The lists that earlier runs had in its place, oldest first. Their stored ratings are used again.
        awaited: How many further claims a model has yet to propose. A plan counts the calls that they will need.
    """

    claims: tuple[ListedClaim, ...]
    earlier: tuple[tuple[ListedClaim, ...], ...] = ()
    awaited: int = 0


class Treated(NamedTuple):
    """What a judge said about one claim."""

    treatment: str
    """One of `MEANINGS`, or blank if the judge gave none or several."""
    quotation: str
    reply: str
    """The part of the judge's reply that is about this claim."""


def measure_of_claim(measure: str, claim: str) -> str:
    """Returns the name under which the store keeps a label's measure. It holds the claim's id, if the label has one."""
    return f"{measure}{_BEFORE_CLAIM}{claim}" if claim else measure


def measure_and_claim(stored: str) -> tuple[str, str]:
    """Reverses `measure_of_claim`."""
    measure, _, claim = stored.partition(_BEFORE_CLAIM)
    return measure, claim
