"""From claims to findings: a doubt marks a finding only where it could change the conclusion."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from math import isclose, isnan, nan

import numpy as np

from slantwise.core.observations import Observations, sides
from slantwise.core.statuses import Level, Status
from slantwise.core.wording import beyond
from slantwise.estimates.check import MISSING, ROBUSTNESS, Bearing, Check, Mark
from slantwise.estimates.claim import Claim, Headline, Kind
from slantwise.estimates.estimator import Source
from slantwise.estimates.finding import Alternative, Conclusion, Family, Finding, is_within
from slantwise.estimates.offsets import offset_of
from slantwise.estimates.variants import Variant
from slantwise.stats.differences import Tested
from slantwise.stats.estimate import ALPHA

_MOST_NAMED = 3
_KEPT_SHARE = 2 / 3
"""A part of the data that keeps this much of an effect has lost only precision, if it is no longer clear."""
_SURELY = 0.01
_MOSTLY_MISSING = 0.25
_REVERSES, _UNCLEAR, _MOVES = "reverses", "is no longer clear", "moves by more than the margin"


def assess(data: Observations, claim: Claim, family: Family, checks: Iterable[Check]) -> Finding:
    """`checks` are those that did not pass."""
    finding = Finding(claim, family)
    touching = [check for check in checks if touches(check, claim)]
    if claim.unmeasured:
        causes = [check.mark for check in touching if check.bearing == Bearing.MISSING]
        return replace(
            finding,
            marks=_gravest_first([Mark(Level.WARN, "not measured", f"{claim.unmeasured.capitalize()}."), *causes]),
        )
    doubts = _Doubts(finding, touching)
    marks = [*claim.doubts, *doubts.of_missing(), *doubts.of_variants()]
    marks += [check.mark for check in touching if doubts.could_change(check)]
    lacks_text = data.answers["status"].array[claim.basis.answers] == Status.ABSENT
    without_texts = lacks_text.sum() / max(1, len(lacks_text))
    return Finding(claim, family, _gravest_first(marks), doubts.bounds, tuple(doubts.alternatives), without_texts)


def _gravest_first(marks: Iterable[Mark]) -> tuple[Mark, ...]:
    """A check leaves one mark for each subject: its gravest."""
    kept: dict[str, Mark] = {}
    for mark in sorted(marks, key=lambda mark: -mark.level.gravity):
        kept.setdefault(mark.message if mark.check == ROBUSTNESS else mark.check, mark)
    return tuple(kept.values())


def _is_same(one: float, other: float) -> bool:
    return isclose(one, other, abs_tol=1e-9) or (isnan(one) and isnan(other))


def touches(check: Check, claim: Claim) -> bool:
    """Tells whether a claim rests on any of the answers, raters or tables that a check is about."""
    basis, tables = claim.basis, {claim.table, claim.source.estimator.table if claim.source else claim.table}
    return (
        check.claim in (None, claim)
        and (check.raters is None or not basis.raters.isdisjoint(check.raters))
        and (check.measures is None or not basis.measures.isdisjoint(check.measures))
        and (check.tables is None or not tables.isdisjoint(check.tables))
        and all(claim.where.get(key, value) == value for key, value in (check.where or {}).items())
        and not (claim.kind == Kind.ESTIMATE and any(keys.items() <= claim.where.items() for keys in check.spares))
        and not (check.of_content and basis.statuses)
        and check.is_about_any(basis.answers)
    )


def net_shift(source: Source, checks: Iterable[Check]) -> float:
    """Returns how far a figure moves when these checks' answers are shifted. In a difference, like shifts cancel."""
    estimator = source.estimator
    shifts = np.zeros(len(estimator.data.answers))
    for check in sorted(checks, key=lambda each: abs(each.shift)):
        shifts[check.answers] = check.shift
    return offset_of(source, shifts[sides(estimator.varied_rows)].sum(axis=0)).figure.estimate


class _Doubts:
    """One finding's figure, worked out again in each way that a doubt calls for."""

    def __init__(self, finding: Finding, checks: Sequence[Check]) -> None:
        self._claim, self._conclusion, self._checks = finding.claim, finding.conclusion, checks
        self._source, self._reach = finding.claim.source, finding.family.margin * finding.claim.span
        self._worst = self._worst_cases()
        self._is_overturned_by_missing = any(map(self._change, self._worst))

    @property
    def bounds(self) -> tuple[float, float] | None:
        return (self._worst[0].figure.estimate, self._worst[1].figure.estimate) if self._worst else None

    def of_missing(self) -> Iterator[Mark]:
        if self._is_overturned_by_missing and self.bounds:
            least, most = map(self._claim.style.value, self.bounds)
            message = (
                f"Its missing results could change the conclusion: at either extreme the figure is {least} to {most}."
            )
            is_gross = self.bounds[1] - self.bounds[0] > _MOSTLY_MISSING * self._claim.span
            yield Mark(
                Level.of(warn=True, fail=is_gross), MISSING, f"{message} exclusions.csv says why they are missing."
            )

    @cached_property
    def alternatives(self) -> list[Alternative]:
        asserts = self._conclusion.is_clear or self._conclusion == Conclusion.EQUIVALENT
        return [
            Alternative(
                variant.name, tested.figure, not self._change(tested, variant) if variant.warns and asserts else None
            )
            for variant, tested in self._varied.items()
        ]

    def of_variants(self) -> Iterator[Mark]:
        overturning = defaultdict(list)
        for (variant, tested), alternative in zip(self._varied.items(), self.alternatives, strict=True):
            if alternative.holds is False:
                overturning[self._change(tested, variant)].append(variant.name)
        for change, names in overturning.items():
            more = f" and {len(names) - _MOST_NAMED} more" if len(names) > _MOST_NAMED else ""
            message = f"The result {change} in another analysis ({'; '.join(names[:_MOST_NAMED])}{more})."
            yield Mark(Level.WARN, ROBUSTNESS, message)

    def could_change(self, check: Check) -> bool:
        match check.bearing:
            case Bearing.BLURS if self._claim.kind == Kind.DRIFT and check.level == Level.FAIL:
                # A rater that is blurred in one wave alone makes a change.
                return not self._holds_without(check)
            case Bearing.BLURS | Bearing.HIDES if self._conclusion.is_clear:
                return False
            case Bearing.HIDES if self._claim.null is None:
                return False
            case Bearing.BLURS | Bearing.HIDES | Bearing.RATERS:
                return not self._holds_without(check)
            case Bearing.EACH_RATER:
                return any(map(self._contradicts, (tested for way, tested in self._varied.items() if way.rater)))
            case Bearing.MISSING:
                return self._is_overturned_by_missing if self._source else check.level == Level.FAIL
            case Bearing.UNKNOWN:
                return not self._source or self._is_overturned_by(check.answers)
            case Bearing.SHIFT:
                shift = self._net_shift if check.claim is None and self._source else check.shift
                return abs(shift) > 1e-9 and bool(self._change(self._shifted(shift)))
        return True

    @cached_property
    def _net_shift(self) -> float:
        assert self._source
        return net_shift(
            self._source, [each for each in self._checks if each.bearing == Bearing.SHIFT and not each.claim]
        )

    @cached_property
    def _varied(self) -> dict[Variant, Tested]:
        """The variants that change the figure. A claim that asserts nothing, and is folded away, is spared them."""
        if not self._source or self._claim.kind == Kind.CORRECTED:
            return {}
        if self._claim.headline != Headline.ALWAYS and self._conclusion in (
            Conclusion.INCONCLUSIVE,
            Conclusion.DESCRIBED,
        ):
            return {}
        estimator, main = self._source.estimator, self._source.under().figure
        found = {way: self._source.under(way) for way in estimator.variants if way.key != estimator.main.key}
        return {
            way: each
            for way, each in found.items()
            if each.figure.n and not all(map(_is_same, each.figure[:4], main[:4]))
        }

    def _worst_cases(self, doubtful_answers: np.ndarray | None = None) -> list[Tested]:
        """With each missing result at the lowest and at the highest; none where that changes nothing."""
        if not self._source:
            return []
        estimator, main = self._source.estimator, self._source.under().figure
        ends = [self._source.under(each) for each in estimator.worst_cases(doubtful_answers)]
        if not ends or not abs(ends[1].figure.estimate - ends[0].figure.estimate) > 1e-9:
            return []
        if self._claim.kind == Kind.CORRECTED:
            return [self._shifted(each.figure.estimate - main.estimate) for each in ends]
        return ends

    def _is_overturned_by(self, doubtful_answers: np.ndarray | None) -> bool:
        """The worst case on the side of the null value is tried first, since it mostly settles the matter."""
        assert self._source
        ends = self._source.estimator.worst_cases(doubtful_answers)
        if ends and self._claim.kind != Kind.CORRECTED:
            main = self._source.under().figure.estimate
            nearer = self._source.under(ends[0] if main > (self._claim.null or 0) else ends[1])
            if abs(nearer.figure.estimate - main) > 1e-9 and self._change(nearer):
                return True
        return any(map(self._change, self._worst_cases(doubtful_answers)))

    def _holds_without(self, check: Check) -> bool:
        """Raters who share a fault cannot vouch for one another, so all of them are left out."""
        if not self._source or self._claim.kind == Kind.CORRECTED:
            return False
        at_fault = {rater for each in self._checks if each.check == check.check for rater in each.raters or ()}
        variant = self._source.estimator.without(frozenset(at_fault))
        tested = self._source.under(variant)
        return tested.figure.n > 0 and not self._change(tested, variant)

    def _shifted(self, shift: float) -> Tested:
        figure = self._claim.figure
        moved = figure._replace(estimate=figure.estimate + shift, low=figure.low + shift, high=figure.high + shift)
        return Tested(moved, nan, 0 if beyond(moved, self._claim.null or 0) else 1)

    def _contradicts(self, alone: Tested) -> bool:
        if not self._conclusion.is_clear:
            return self._is_apart(alone)
        effect, own = (each.estimate - (self._claim.null or 0) for each in (self._claim.figure, alone.figure))
        return own * np.sign(effect) < self._reach and beyond(alone.figure, self._claim.figure.estimate) > 0

    def _is_apart(self, tested: Tested) -> bool:
        """Whether a figure from part of the data differs from the finding's by more than chance and the margin."""
        estimate = self._claim.figure.estimate
        is_sure = beyond(tested.figure, estimate) > 0 and (self._claim.null is None or tested.p < _SURELY)
        return is_sure and abs(tested.figure.estimate - estimate) > self._reach

    def _change(self, tested: Tested, variant: Variant | None = None) -> str:
        """What becomes of the conclusion; nothing if it holds. A `variant` may rest on part of the data."""
        figure, main, null = tested.figure, self._claim.figure, self._claim.null or 0
        is_part = (
            variant is not None and self._source is not None and variant.errors == self._source.estimator.main.errors
        )
        if self._conclusion.is_clear:
            kept = (figure.estimate - null) / (main.estimate - null)
            if (kept > 0 and tested.p < ALPHA) or (is_part and kept >= _KEPT_SHARE):
                return ""
            return _REVERSES if kept < 0 and tested.p < ALPHA else _UNCLEAR
        if is_part:
            return _MOVES if self._is_apart(tested) else ""
        if self._conclusion == Conclusion.EQUIVALENT:
            return "" if is_within(figure, null, self._reach) else _UNCLEAR
        return _MOVES if abs(figure.estimate - main.estimate) > self._reach else ""
