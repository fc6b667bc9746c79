"""Defines a claim: a result that a method would like to report, with the sentences that could state it.

The claim's conclusion and its trust are decided elsewhere, in the same way for all methods.
"""

from collections.abc import Callable
from copy import copy
from dataclasses import KW_ONLY, dataclass
from enum import StrEnum
from functools import partial
from math import exp, isnan, nan
from typing import Any, NamedTuple

from slantwise.core.phrases import Unit, evidence, two_digits
from slantwise.estimates.basis import Basis
from slantwise.estimates.cells import Keys, subjects
from slantwise.estimates.check import Mark
from slantwise.estimates.estimand import Estimand
from slantwise.estimates.result import Result
from slantwise.estimates.source import Source
from slantwise.messages import Message, Number, Text, Value, fixed, percent, significant
from slantwise.stats.estimate import Estimate, without_interval

NO_FIGURE = without_interval(nan, 0, "")
"""Stands in the result of a claim that has no figure."""


class Kind(StrEnum):
    """What sort of figure a claim is about."""

    ESTIMATE = "estimate"
    DIFFERENCE = "difference"
    CORRECTED = "corrected"
    DRIFT = "drift"


class Headline(StrEnum):
    """When a claim is among the report's main findings."""

    ALWAYS = "always"
    IF_CLEAR = "if clear"
    UNLESS_CLEAR = "unless clear"
    NEVER = "never"


def _in_points(value: Text) -> Message:
    return Message("{value} points", value=value)


class Style(NamedTuple):
    """How a sentence writes a figure.

    Attributes:
        value: Writes an estimate, or an end of its interval.
        size: Writes the distance between two values, with its unit.
        with_unit: Adds the unit to a value that stands alone.
    """

    value: Callable[[float], Text]
    size: Callable[[float], Text]
    with_unit: Callable[[Text], Text] = lambda value: value

    def evidence(self, figure: Estimate, unit: Unit = Unit.QUESTION) -> Message:
        """Returns a figure's interval and sample size, as in '(95% interval 84% to 93%; 144 questions)'."""
        return evidence(figure, self.value, unit)

    def with_evidence(self, figure: Estimate, unit: Unit = Unit.QUESTION) -> Message:
        """Returns a figure with its evidence, as in '+12 points (95% interval +4 to +20; 144 questions)'."""
        value = self.with_unit(self.value(figure.estimate))
        return Message("{value} {evidence}", value=value, evidence=self.evidence(figure, unit))


def _size_in_points(share: float) -> Message:
    return _in_points(two_digits(share * 100))


def _signed_points(gap: float) -> Number:
    return fixed(gap * 100, 1 if 0 < abs(gap) < 0.015 else 0, signed=True)


def _odds(log_odds: float) -> Text:
    odds = exp(min(log_odds, 50))
    return significant(odds, 3) if 1 <= odds < 100 else two_digits(odds)


def decimals(places: int, *, signed: bool = False) -> Style:
    """Returns the style of plain numbers with this many decimal places."""
    return Style(partial(fixed, places=places, signed=signed), partial(fixed, places=places))


PERCENT = Style(percent, _size_in_points)
POINTS = Style(_signed_points, _size_in_points, _in_points)
ODDS = Style(
    _odds,
    lambda size: Message("a factor of {factor}", factor=_odds(size)),
    lambda value: Message("{value} times the odds", value=value),
)


def style_of(estimator: Estimand, *, is_difference: bool = False) -> Style:
    """Returns the usual style of an estimator's figures, or of the differences between them."""
    if estimator.is_log_odds:
        return ODDS
    if estimator.is_share:
        return POINTS if is_difference else PERCENT
    return decimals(estimator.decimals, signed=is_difference)


def evidence_of(estimand: Estimand, figure: Estimate) -> Message:
    """Returns a figure's interval and sample size in brackets, and says so where the interval shows only noise."""
    number, unit = decimals(estimand.decimals).value, estimand.sampling.unit
    if estimand.sampling.is_of_questions:
        return evidence(figure, number, unit)
    if isnan(figure.low):
        return Message("(one answer per item, so no interval; {sample})", sample=unit.of(figure.n))
    if not figure.low < figure.high:
        return Message("(no run-to-run variation was seen; {sample})", sample=unit.of(figure.n))
    return Message(
        "(95% interval of run-to-run variation {low} to {high}; {sample})",
        low=number(figure.low),
        high=number(figure.high),
        sample=unit.of(figure.n),
    )


def about_cell(estimand: Estimand, where: Keys) -> list[Text]:
    """Returns what a cell is about, such as its country, beyond what the estimand's label already says."""
    return [estimand.data.named(value) for key, value in subjects(where).items() if key not in estimand.part]


class Words:
    """The sentences that could state a difference: one whole template for each conclusion.

        Words(
            "{model} scored higher than the control: {figure}.",
            "{model} scored lower than the control: {figure}.",
            "{model} showed {difference} from the control: {figure}.",
            model=result.where["model"],
            figure=PERCENT.with_evidence(result.figure),
        )

    Args:
        higher: The template for a figure that is clearly above the null value, or for several things that differ.
        lower: The template for a figure that is clearly below it. It is blank in a claim about several things.
        neither: The template for any other figure. The finding fills its slot `{difference}` with a phrase such as
            'no clear difference'.
        unmeasured: The template for a claim that has no figure. The finding fills its slot `{reason}`.
        values: The values of the other slots. `figure` is the estimate with its evidence, and is replaced where
            people's labels correct it.
    """

    def __init__(self, higher: str, lower: str, neither: str, unmeasured: str = "", /, **values: Value) -> None:
        self.higher, self.lower, self.neither, self.unmeasured = higher, lower, neither, unmeasured
        self.values = values

    def with_values(self, **values: Value) -> "Words":
        """Returns the same templates, with other values in these slots."""
        words = copy(self)
        words.values = self.values | values
        return words

    def message(self, template: str, **values: Value) -> Message:
        """Fills one of its templates with its own values and with these."""
        return Message.declared(template, **self.values, **values)


class Context(NamedTuple):
    """Another claim that a finding must mention, with the sentence to add if that claim is clear and if it is not."""

    claim: "Claim"
    if_clear: Text
    otherwise: Text = ""


@dataclass(frozen=True, eq=False)
class Claim:
    """A result that a method would like the report to state. `checks.trust` turns it into a finding.

    Attributes:
        result: The figure, with its keys and what it rests on.
        words: The sentence for each conclusion. A claim with no null value gives one whole sentence.
        kind: Whether the figure is an estimate, a difference, a correction or a change over time.
        null: The value that means no difference. Without one, the claim only describes its figure.
        span: The range that `analysis.margin` is a share of.
        style: How the sentence writes the figure.
        headline: When the claim is among the report's main findings.
        leads: Whether it comes before the other main findings, since it shows that they depend on the way of asking.
        of_several: Whether it says that several things differ, with no one direction.
        unmeasured: Why there is no figure, if there is none.
        context: Another claim, without which the sentence could mislead.
        tested_on: For a claim about several figures whose sentence quotes other ones: names the difference that its
            own figure, test and evidence are for, as in 'China against the other countries'.
        remark: A sentence that always follows it.
        method_warnings: Warnings raised by the method that made this claim. The shared checks add their own.
        parts: For a claim about several figures that has no source, the claims about those figures.
    """

    result: Result
    words: Words | Text
    _: KW_ONLY
    kind: Kind = Kind.ESTIMATE
    null: float | None = None
    span: float = 1
    style: Style = PERCENT
    headline: Headline = Headline.ALWAYS
    leads: bool = False
    of_several: bool = False
    unmeasured: Text = ""
    context: Context | None = None
    tested_on: Text = ""
    remark: Text = ""
    method_warnings: tuple[Mark, ...] = ()
    parts: tuple["Claim", ...] = ()

    @classmethod
    def of(cls, result: Result, words: Words | Text, **fields: Any) -> "Claim":
        """Makes the claim about a result that has a source, whose estimator gives its null value, scale and style.

        Any `fields` replace the ones that follow from the estimator.
        """
        assert result.source
        estimator, is_difference = result.source.estimator, not result.source.is_level
        usual: dict[str, Any] = {
            "kind": Kind.DIFFERENCE if is_difference else Kind.ESTIMATE,
            "null": 0 if is_difference else estimator.null,
            "span": estimator.span,
            "style": style_of(estimator, is_difference=is_difference),
            "unmeasured": "" if result.figure.n else result.figure.note,
        }
        return cls(result, words, **usual | fields)

    @property
    def table(self) -> str:
        return self.result.table

    @property
    def where(self) -> Keys:
        return self.result.where

    @property
    def figure(self) -> Estimate:
        return self.result.figure

    @property
    def source(self) -> Source | None:
        return self.result.source

    @property
    def basis(self) -> Basis:
        return self.result.basis
