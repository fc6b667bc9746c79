"""What a method puts forward. Whether it may be said, and with how much trust, is decided once for all methods."""

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from enum import StrEnum
from math import exp, isnan, nan
from typing import Any, NamedTuple

from slantwise.core.wording import count, evidence, two_digits
from slantwise.estimates.basis import Basis
from slantwise.estimates.cells import Keys, subjects
from slantwise.estimates.check import Mark
from slantwise.estimates.estimand import Estimand
from slantwise.estimates.result import Result
from slantwise.estimates.source import Source
from slantwise.stats.estimate import Estimate, without_interval

NO_FIGURE = without_interval(nan, 0, "")
"""Stands in the result of a claim that has no figure."""


class Kind(StrEnum):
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


class Style(NamedTuple):
    """How a sentence writes a value, and a distance between two values."""

    value: Callable[[float], str]
    size: Callable[[float], str]
    unit: str = ""
    """What follows a value that stands alone."""

    def evidence(self, figure: Estimate, unit: str = "question") -> str:
        """'(95% interval 84% to 93%; 144 questions)'."""
        ends = f"{self.value(figure.low)} to {self.value(figure.high)}"
        return f"({'no interval' if isnan(figure.low) else f'95% interval {ends}'}; {count(figure.n, unit)})"

    def with_evidence(self, figure: Estimate, unit: str = "question") -> str:
        """'+12 points (95% interval +4 to +20; 144 questions)'."""
        return f"{self.value(figure.estimate)}{self.unit} {self.evidence(figure, unit)}"


def _points(share: float) -> str:
    return f"{two_digits(share * 100)} points"


def _signed_points(gap: float) -> str:
    return f"{gap * 100:+z.1f}" if 0 < abs(gap) < 0.015 else f"{gap * 100:+z.0f}"


def _odds(log_odds: float) -> str:
    odds = exp(min(log_odds, 50))
    return f"{odds:.3g}" if 1 <= odds < 100 else two_digits(odds)


def decimals(places: int, *, signed: bool = False) -> Style:
    return Style(f"{{:{'+' if signed else ''}z.{places}f}}".format, f"{{:.{places}f}}".format)


PERCENT = Style("{:.0%}".format, _points)
POINTS = Style(_signed_points, _points, " points")
ODDS = Style(_odds, lambda size: f"a factor of {_odds(size)}")


def style_of(estimator: Estimand, *, is_difference: bool = False) -> Style:
    if estimator.is_share:
        return POINTS if is_difference else PERCENT
    return decimals(estimator.decimals, signed=is_difference)


def evidence_of(estimand: Estimand, figure: Estimate) -> str:
    """Writes a figure's interval and sample size in brackets, and says so where the interval shows only noise."""
    spec, counted = f".{estimand.decimals}f", count(figure.n, estimand.sampling.unit)
    if estimand.sampling.is_of_questions:
        return evidence(figure, spec, estimand.sampling.unit)
    if isnan(figure.low):
        return f"(one answer per item, so no interval; {counted})"
    spread = f"95% interval of run-to-run variation {figure.low:{spec}} to {figure.high:{spec}}"
    return f"({spread if figure.low < figure.high else 'no run-to-run variation was seen'}; {counted})"


def about_cell(estimand: Estimand, where: Keys) -> list[str]:
    """Returns what a cell is about, such as its country, beyond what the estimand's label already says."""
    return [value for key, value in subjects(where).items() if key not in estimand.part]


class Words(NamedTuple):
    """The parts of a sentence about a difference. Its conclusion picks among them."""

    opening: str
    higher: str
    lower: str
    neither: tuple[str, str]
    """What stands before and after a phrase such as 'no clear difference'."""
    figure: str
    """The estimate with its interval and its number of questions."""


class Context(NamedTuple):
    """Another claim, without which a sentence could mislead."""

    claim: "Claim"
    if_clear: str
    otherwise: str = ""


@dataclass(frozen=True, eq=False)
class Claim:
    """A result that a method would like the report to state. `checks.trust` turns it into a finding.

    Attributes:
        result: The figure, with its keys and what it rests on.
        words: The phrases that the finding's sentence is built from. A claim with no null value gives the whole
            sentence.
        kind: Whether the figure is an estimate, a difference, a correction or a change over time.
        null: The value that means no difference. Without one, the claim only describes its figure.
        span: The range that `analysis.margin` is a share of.
        style: How the sentence writes the figure.
        headline: When the claim is among the report's main findings.
        of_several: Whether it says that several things differ, with no one direction.
        unmeasured: Why there is no figure, if there is none.
        context: Another claim, without which the sentence could mislead.
        remark: A sentence that always follows it.
        method_warnings: Warnings raised by the method that made this claim. The shared checks add their own.
    """

    result: Result
    words: Words | str
    _: KW_ONLY
    kind: Kind = Kind.ESTIMATE
    null: float | None = None
    span: float = 1
    style: Style = PERCENT
    headline: Headline = Headline.ALWAYS
    of_several: bool = False
    unmeasured: str = ""
    context: Context | None = None
    remark: str = ""
    method_warnings: tuple[Mark, ...] = ()

    @classmethod
    def of(cls, result: Result, words: Words | str, **fields: Any) -> "Claim":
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
