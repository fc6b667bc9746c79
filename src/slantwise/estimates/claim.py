"""What a method puts forward. Whether it may be said, and with how much trust, is decided once for all methods."""

from collections.abc import Callable
from dataclasses import dataclass, field
from enum import StrEnum
from math import exp, isnan, nan
from typing import Any, NamedTuple

from slantwise.core.wording import count, two_digits
from slantwise.estimates.basis import Basis
from slantwise.estimates.cells import Keys
from slantwise.estimates.check import Mark
from slantwise.estimates.estimator import Estimator, Source
from slantwise.stats.differences import Tested
from slantwise.stats.estimate import Estimate, without_interval

_NO_FIGURE = Tested(without_interval(nan, 0, ""))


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


def style_of(estimator: Estimator, *, is_difference: bool = False) -> Style:
    if estimator.is_share:
        return POINTS if is_difference else PERCENT
    return decimals(estimator.decimals, signed=is_difference)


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


@dataclass(frozen=True, eq=False, kw_only=True)
class Claim:
    table: str
    where: Keys
    """The keys of the row where its figure stands."""
    words: Words | str
    """A whole sentence, for a claim with no null value."""
    kind: Kind = Kind.ESTIMATE
    tested: Tested = _NO_FIGURE
    null: float | None = None
    span: float = 1
    """The range that `analysis.margin` is a share of."""
    style: Style = PERCENT
    basis: Basis = field(default_factory=Basis)
    source: Source | None = None
    headline: Headline = Headline.ALWAYS
    of_several: bool = False
    """Whether it says that several things differ, with no one direction."""
    unmeasured: str = ""
    """Why there is no figure, if there is none."""
    context: Context | None = None
    remark: str = ""
    """A sentence that always follows it."""
    doubts: tuple[Mark, ...] = ()
    """Those that only its maker can know of."""

    @property
    def figure(self) -> Estimate:
        return self.tested.figure

    @classmethod
    def of(cls, source: Source, words: Callable[[Estimate], Words | str], **fields: Any) -> "Claim":
        """The claim about an estimator's cell, or about its difference from others. `fields` replace the usual ones."""
        estimator, tested, is_difference = source.estimator, source.under(), not source.is_level
        usual: dict[str, Any] = {
            "table": estimator.table,
            "where": source.where,
            "kind": Kind.DIFFERENCE if is_difference else Kind.ESTIMATE,
            "tested": tested,
            "null": 0 if is_difference else estimator.null,
            "span": estimator.span,
            "style": style_of(estimator, is_difference=is_difference),
            "unmeasured": "" if tested.figure.n else tested.figure.note,
        }
        return cls(words=words(tested.figure), basis=source.basis, source=source, **usual | fields)
