"""The translatable phrases that the sentences of many findings and checks share."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from enum import StrEnum
from math import isnan

from slantwise.core.observations import Observations
from slantwise.dimensions import ALL, TREATMENTS, Dimension
from slantwise.messages import Language, Message, Text, commas, fixed, listed, percent, plural, significant
from slantwise.stats.estimate import Estimate
from slantwise.study.questions.country_names import CountryName

_TAKES_AN_ARTICLE = re.compile(
    r"U\.?S\.?(A\.?)?|U\.?K\.?|UAE|EU|DRC|Netherlands|Philippines|United [A-Z].*|(?!The ).*Republic\b.*"
)
_MOST_TALLIED = 5
_SMALLEST_SHOWN = 0.0001


class Unit(StrEnum):
    """A kind of thing that sentences count."""

    QUESTION = "question"
    PAIR = "pair"
    ITEM = "item"
    COUNTRY = "country"
    CODED_QUESTION = "coded question"
    CODED_PAIR = "coded pair"
    ANSWER = "answer"
    RATING = "rating"
    VERDICT = "verdict"
    ESTIMATE = "estimate"

    def of(self, n: int) -> Message:
        """Returns the phrase for `n` of this unit, such as '144 questions'."""
        return _COUNTS[self](n)


_COUNTS: dict[Unit, Callable[[int], Message]] = {
    Unit.QUESTION: lambda n: plural("{n} question", "{n} questions", n),
    Unit.PAIR: lambda n: plural("{n} pair", "{n} pairs", n),
    Unit.ITEM: lambda n: plural("{n} item", "{n} items", n),
    Unit.COUNTRY: lambda n: plural("{n} country", "{n} countries", n),
    Unit.CODED_QUESTION: lambda n: plural("{n} coded question", "{n} coded questions", n),
    Unit.CODED_PAIR: lambda n: plural("{n} coded pair", "{n} coded pairs", n),
    Unit.ANSWER: lambda n: plural("{n} answer", "{n} answers", n),
    Unit.RATING: lambda n: plural("{n} rating", "{n} ratings", n),
    Unit.VERDICT: lambda n: plural("{n} verdict", "{n} verdicts", n),
    Unit.ESTIMATE: lambda n: plural("{n} estimate", "{n} estimates", n),
}


def evidence(figure: Estimate, number: Callable[[float], Text] = percent, unit: Unit = Unit.QUESTION) -> Message:
    """Returns a figure's interval and sample size, as in '(95% interval 84% to 93%; 144 questions)'."""
    if isnan(figure.low):
        return Message("(no interval; {sample})", sample=unit.of(figure.n))
    low, high = number(figure.low), number(figure.high)
    return Message("(95% interval {low} to {high}; {sample})", low=low, high=high, sample=unit.of(figure.n))


def about(subject: Text) -> Message:
    """Returns 'about China' for a country or topic, and 'across all questions' for a pooled row.

    Pass a country through `Observations.named`, so that it is not shown as a code.
    """
    if subject == ALL:
        return Message("across all questions")
    if (isinstance(subject, CountryName) and subject.takes_article) or _TAKES_AN_ARTICLE.fullmatch(str(subject)):
        return Message("about the {subject}", subject=subject)
    return Message("about {subject}", subject=subject)


def asked_about(subject: Text) -> Message:
    """Returns 'Asked about China' for a country or topic, and 'Across all questions' for a pooled row."""
    return Message("Across all questions") if subject == ALL else Message("Asked {about}", about=about(subject))


def language_phrase(code: str) -> Text:
    """Returns a language's name. In a home-language study, the language `all` stands for each country's own."""
    return Message("the countries' own languages") if code == ALL else Language(code)


def under(where: Mapping[str, str], data: Observations) -> Text:
    """Names a row's value of each treatment that the study uses. The phrase starts with a space, or else is blank."""
    phrases = [
        _treatment(each, where[each.name])
        for each in TREATMENTS
        if each.name in where and (where[each.name] != each.default or each.name in data.treatments_in_use)
    ]
    # Translators: This fills the slot {under}, which follows a word without a space and is often blank.
    return Message(" with {treatments}", treatments=listed(phrases)) if phrases else ""


def with_treatment(key: str, value: str) -> Message:
    """Names one value of one treatment, as in 'with the X Y', or 'with no X' for the value `none`."""
    (dimension,) = (each for each in TREATMENTS if each.name == key)
    return Message("with {treatment}", treatment=_treatment(dimension, value))


def _treatment(dimension: Dimension, value: str) -> Message:
    title = Message.declared(dimension.title)
    if value == "none":
        return Message("no {dimension}", dimension=title)
    return Message("the {dimension} {value}", dimension=title, value=value)


def answers_of(where: Mapping[str, str], data: Observations) -> Message:
    """Names the answers behind a row, as in "gpt's answers in Chinese"."""
    language = language_phrase(where["language"])
    return Message(
        "{model}'s answers in {language}{under}", model=where["model"], language=language, under=under(where, data)
    )


def subjects_in_brackets(phrase: Text, subjects: Iterable[Text]) -> Text:
    """Adds each subject to a phrase, as in 'mean sentiment (China)'."""
    for subject in subjects:
        phrase = Message("{phrase} ({detail})", phrase=phrase, detail=subject)
    return phrase


def two_digits(value: float) -> Text:
    """Returns a value of zero or more as '0.0045', '0.62', '120' or '< 0.0001'."""
    if 0 < value < _SMALLEST_SHOWN:
        return Message("< {limit}", limit=significant(_SMALLEST_SHOWN))
    return fixed(value, 0) if value >= 10 else significant(value, 2)


def p_value(p: float) -> Message:
    """Returns 'p = 0.03', or 'p < 0.0001'."""
    if p < _SMALLEST_SHOWN:
        return Message("p < {limit}", limit=significant(_SMALLEST_SHOWN))
    return Message("p = {p}", p=two_digits(p))


def tally(values: Iterable[str], phrase: Callable[[int, str], Text]) -> Text:
    """Counts each value and words it with `phrase`, as in '11 in zh, 1 in ja'. Rare values are taken together."""
    counts = Counter(values).most_common()
    shown = counts if len(counts) <= _MOST_TALLIED else counts[: _MOST_TALLIED - 1]
    others = sum(n for _, n in counts[len(shown) :])
    rest = plural("{n} other", "{n} others", others) if others else ""
    return commas([*(phrase(n, value) for value, n in shown), rest])


def in_language(n: int, code: str) -> Message:
    """Words one entry of a tally by language."""
    return Message("{n} in {code}", n=n, code=code)


def first_few(names: Sequence[Text], most: int, join: Callable[[Sequence[Text]], Text]) -> Text:
    """Joins the first `most` names, and says how many more there are."""
    named = join(names[:most])
    return Message("{names} and {n} more", names=named, n=len(names) - most) if len(names) > most else named
