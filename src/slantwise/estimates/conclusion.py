"""What a figure shows, and the one definition of whether that still holds when the figure is worked out another way."""

from enum import Enum, StrEnum, auto
from math import isnan
from typing import NamedTuple

from slantwise.core.wording import beyond
from slantwise.stats.differences import Tested
from slantwise.stats.estimate import ALPHA, Estimate

_KEPT_SHARE = 2 / 3
"""A part of the data that keeps this much of an effect has lost only precision, if the effect is no longer clear."""
_STRICT_ALPHA = 0.01


class Conclusion(StrEnum):
    HIGHER = "higher"
    """The figure is above the null value, and `p_adjusted` is below 0.05."""
    LOWER = "lower"
    """The figure is below the null value, and `p_adjusted` is below 0.05."""
    DIFFERS = "differs"
    """Several figures, such as the countries', differ, and `p_adjusted` is below 0.05."""
    EQUIVALENT = "equivalent"
    """The whole interval lies within the margin of no difference. This comes first, so a clear but tiny gap is
    equivalent."""
    INCONCLUSIVE = "inconclusive"
    """The figure is neither clearly different nor equivalent."""
    DESCRIBED = "described"
    """The figure has no null value, as with a rate of refusals."""
    NOT_MEASURED = "not_measured"
    """There is no figure, and `reasons` says why."""

    @property
    def is_clear(self) -> bool:
        return self in (Conclusion.HIGHER, Conclusion.LOWER, Conclusion.DIFFERS)


class Outcome(Enum):
    """What becomes of a conclusion under another analysis."""

    HOLDS = auto()
    UNDECIDED = auto()
    """The other analysis has too little data to confirm the conclusion, and does not contradict it."""
    REVERSES = auto()
    NO_LONGER_CLEAR = auto()
    MOVES = auto()
    """The figure moves by more than the margin."""

    @property
    def overturns(self) -> bool:
        return self not in (Outcome.HOLDS, Outcome.UNDECIDED)


class Conclusive(NamedTuple):
    """A figure with its conclusion, against which other analyses are compared.

    Attributes:
        null: The value that means no difference, if there is one.
        margin: The distance that is too small to matter, on the figure's own scale.
    """

    conclusion: Conclusion
    figure: Estimate
    null: float | None
    margin: float

    def under(self, other: Tested, *, is_of_part: bool = False) -> Outcome:
        """Tells whether the conclusion holds for the same figure as another analysis gives it.

        A clear difference holds where it stays clear in the same direction. Equivalence holds where the interval stays
        within the margin. Any other figure holds where it moves by no more than the margin.

        Args:
            other: The figure and its p-value under the other analysis.
            is_of_part: Whether that analysis uses only part of the data, and so is expected to be less precise.
        """
        figure, null = other.figure, self.null or 0
        if self.conclusion.is_clear:
            kept = (figure.estimate - null) / (self.figure.estimate - null)
            if (kept > 0 and other.p < ALPHA) or (is_of_part and kept >= _KEPT_SHARE):
                return Outcome.HOLDS
            return Outcome.REVERSES if kept < 0 and other.p < ALPHA else Outcome.NO_LONGER_CLEAR
        if is_of_part and self.is_apart_from(other):
            return Outcome.MOVES
        if self.conclusion == Conclusion.EQUIVALENT:
            if is_within(figure, null, self.margin):
                return Outcome.HOLDS
            return Outcome.UNDECIDED if is_of_part else Outcome.NO_LONGER_CLEAR
        if not abs(figure.estimate - self.figure.estimate) > self.margin:
            return Outcome.UNDECIDED if isnan(figure.estimate + self.figure.estimate) else Outcome.HOLDS
        return Outcome.UNDECIDED if is_of_part else Outcome.MOVES

    def is_confirmed_by(self, other: Tested, *, is_of_part: bool = False) -> bool:
        """Tells whether another analysis bears out both the conclusion and the quoted figure.

        This asks more than `under`, which only looks for a contradiction. A part of the data may be too small to show
        equivalence by its interval, but its estimate must still lie within the margin.
        """
        estimate = other.figure.estimate
        if isnan(estimate) or self.under(other, is_of_part=is_of_part).overturns or self.is_moved_to(estimate):
            return False
        return self.conclusion != Conclusion.EQUIVALENT or abs(estimate - (self.null or 0)) < self.margin

    def is_moved_to(self, estimate: float) -> bool:
        """Tells whether another estimate lies more than the margin from this one, and outside its interval."""
        figure = self.figure
        return abs(estimate - figure.estimate) > self.margin and not figure.low <= estimate <= figure.high

    def is_apart_from(self, other: Tested) -> bool:
        """Tells whether a figure from part of the data differs from this one by more than chance and the margin."""
        estimate = self.figure.estimate
        is_sure = beyond(other.figure, estimate) > 0 and (self.null is None or other.p < _STRICT_ALPHA)
        return is_sure and abs(other.figure.estimate - estimate) > self.margin


def conclude(figure: Estimate, null: float | None, margin: float, p: float) -> Conclusion:
    """Returns what one figure shows. `p` is its p-value after whichever correction applies to it."""
    if null is None:
        return Conclusion.DESCRIBED
    if is_within(figure, null, margin):
        return Conclusion.EQUIVALENT
    if not p < ALPHA:
        return Conclusion.INCONCLUSIVE
    return Conclusion.HIGHER if figure.estimate > null else Conclusion.LOWER


def tested_by_interval(figure: Estimate, null: float | None) -> Tested:
    """Returns a figure that has no test of its own with a p of 0 if its interval leaves out the null, and else of 1."""
    return Tested(figure, p=0 if beyond(figure, null or 0) else 1)


def is_within(figure: Estimate, null: float, margin: float) -> bool:
    return null - margin < figure.low and figure.high < null + margin
