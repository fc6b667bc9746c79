"""Turns claims into findings. A fault marks a finding only where it could change the conclusion."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from math import isclose, isnan

import numpy as np

from slantwise.core.observations import Observations, sides
from slantwise.core.statuses import Level, Status
from slantwise.core.wording import beyond
from slantwise.estimates import check_kinds
from slantwise.estimates.check import Bearing, Check, Mark
from slantwise.estimates.claim import Claim, Headline, Kind
from slantwise.estimates.conclusion import Conclusion, Outcome, tested_by_interval
from slantwise.estimates.finding import Alternative, Family, Finding
from slantwise.estimates.offsets import offset_of
from slantwise.estimates.source import Source
from slantwise.estimates.variant_names import variant_name
from slantwise.estimates.variants import Variant, VariantKind, without_raters, worst_cases
from slantwise.messages import Message, Text, semicolons
from slantwise.stats.differences import Tested

_MOST_NAMED = 3
_MOSTLY_MISSING = 0.25
_OVERTURNED: dict[Outcome, Callable[[Text], Message]] = {
    Outcome.REVERSES: lambda names: Message("The result reverses in another analysis ({variants}).", variants=names),
    Outcome.NO_LONGER_CLEAR: lambda names: Message(
        "The result is no longer clear in another analysis ({variants}).", variants=names
    ),
    Outcome.MOVES: lambda names: Message(
        "The result moves by more than the margin in another analysis ({variants}).", variants=names
    ),
}


def assess(data: Observations, claim: Claim, family: Family, checks: Iterable[Check]) -> Finding:
    """Returns a claim's finding, with a mark for each doubt that could change it.

    `checks` are the ones that did not pass.
    """
    finding = Finding(claim, family)
    touching = [check for check in checks if touches(check, claim)]
    if claim.unmeasured:
        causes = [check.mark for check in touching if check.bearing == Bearing.MISSING]
        mark = Mark(Level.WARN, check_kinds.NOT_MEASURED, Message("{reason:capital}.", reason=claim.unmeasured))
        return replace(finding, marks=_gravest_first([mark, *causes]))
    doubts = _Doubts(finding, touching)
    marks = [*claim.method_warnings, *doubts.of_missing(), *doubts.of_variants()]
    marks += [check.mark for check in touching if doubts.could_change(check)]
    lacks_text = data.answers["status"].array[claim.basis.answers] == Status.ABSENT
    without_texts = lacks_text.sum() / max(1, len(lacks_text))
    return Finding(claim, family, _gravest_first(marks), tuple(doubts.alternatives), without_texts)


def _gravest_first(marks: Iterable[Mark]) -> tuple[Mark, ...]:
    """Sorts the marks by gravity, and keeps only the gravest for each kind of check and subject."""
    kept: dict[object, Mark] = {}
    for mark in sorted(marks, key=lambda mark: -mark.level.gravity):
        kept.setdefault(mark if mark.kind is check_kinds.ROBUSTNESS else (mark.kind.name, mark.subject), mark)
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
        and (basis.uses_content or not check.of_content)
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
    """Works one finding's figure out again in each way that a failed check or a variant calls for."""

    def __init__(self, finding: Finding, checks: Sequence[Check]) -> None:
        self._claim, self._source, self._checks = finding.claim, finding.claim.source, checks
        self._main, self._conclusion = finding.conclusive, finding.conclusion
        self._is_overturned_by_missing = any(map(self._is_overturned_at, finding.claim.result.extremes))

    def of_missing(self) -> Iterator[Mark]:
        if self._is_overturned_by_missing and (bounds := self._claim.result.bounds):
            least, most = map(self._claim.style.value, bounds)
            message = Message(
                "Its missing results could change the conclusion: at either extreme the figure is {least} to {most}. "
                "exclusions.csv says why they are missing.",
                least=least,
                most=most,
            )
            is_gross = bounds[1] - bounds[0] > _MOSTLY_MISSING * self._claim.span
            yield Mark(Level.of(warn=True, fail=is_gross), check_kinds.MISSING_RESULTS, message)

    @property
    def alternatives(self) -> list[Alternative]:
        holds = {
            variant: each == Outcome.HOLDS for variant, each in self._outcomes.items() if each != Outcome.UNDECIDED
        }
        return [Alternative(variant, tested.figure, holds.get(variant)) for variant, tested in self._varied.items()]

    def of_variants(self) -> Iterator[Mark]:
        overturning = defaultdict(list)
        for variant, outcome in self._outcomes.items():
            if outcome.overturns:
                overturning[outcome].append(variant_name(variant))
        for outcome, names in overturning.items():
            named = semicolons(names[:_MOST_NAMED])
            if len(names) > _MOST_NAMED:
                named = Message("{names} and {n} more", names=named, n=len(names) - _MOST_NAMED)
            yield Mark(Level.WARN, check_kinds.ROBUSTNESS, _OVERTURNED[outcome](named))

    def could_change(self, check: Check) -> bool:
        """Tells whether the fault that a check found could change this finding's conclusion."""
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
                alone = (tested for way, tested in self._varied.items() if way.kind == VariantKind.ONLY_RATER)
                return any(map(self._is_contradicted_by, alone))
            case Bearing.MISSING:
                return self._is_overturned_by_missing if self._source else check.level == Level.FAIL
            case Bearing.UNKNOWN:
                return not self._source or self._is_overturned_if_unknown(check.answers)
            case Bearing.SHIFT:
                shift = self._net_shift if check.claim is None and self._source else check.shift
                return abs(shift) > 1e-9 and self._main.under(self._shifted(shift)).overturns
        return True

    @cached_property
    def _net_shift(self) -> float:
        assert self._source
        of_groups = [each for each in self._checks if each.bearing == Bearing.SHIFT and each.claim is None]
        return net_shift(self._source, of_groups)

    @cached_property
    def _varied(self) -> dict[Variant, Tested]:
        """The variants that change the figure. They are skipped for a minor claim that asserts nothing."""
        if not self._source or self._claim.kind == Kind.CORRECTED:
            return {}
        if self._claim.headline != Headline.ALWAYS and not self._asserts_something:
            return {}
        estimator, main = self._source.estimator, self._source.under().figure
        found = {way: self._source.under(way) for way in estimator.variants if way.key != estimator.main.key}
        return {
            way: each
            for way, each in found.items()
            if each.figure.n and not all(map(_is_same, each.figure[:4], main[:4]))
        }

    @property
    def _asserts_something(self) -> bool:
        return self._conclusion.is_clear or self._conclusion == Conclusion.EQUIVALENT

    @cached_property
    def _outcomes(self) -> dict[Variant, Outcome]:
        """What becomes of the conclusion under each variant that can put it in doubt."""
        judged = (each for each in self._varied.items() if each[0].warns and self._asserts_something)
        return {variant: self._outcome(tested, variant) for variant, tested in judged}

    def _outcome(self, tested: Tested, variant: Variant) -> Outcome:
        assert self._source
        return self._main.under(tested, is_of_part=variant.errors == self._source.estimator.main.errors)

    def _is_overturned_at(self, extreme: Tested) -> bool:
        """Tells whether the conclusion fails in one worst case. A corrected figure moves as far as its source does."""
        assert self._source
        if self._claim.kind == Kind.CORRECTED:
            extreme = self._shifted(extreme.figure.estimate - self._source.under().figure.estimate)
        return self._main.under(extreme).overturns

    def _is_overturned_if_unknown(self, doubtful_answers: np.ndarray | None) -> bool:
        """Tries the worst case on the side of the null value first, since that mostly settles the matter."""
        assert self._source
        main, ends = self._source.under().figure.estimate, worst_cases(self._source.estimator, doubtful_answers)
        extremes = map(self._source.under, ends if main > (self._claim.null or 0) else reversed(ends))
        if (nearer := next(extremes, None)) is None:
            return False
        if abs(nearer.figure.estimate - main) > 1e-9 and self._is_overturned_at(nearer):
            return True
        farther = next(extremes)
        is_moved = abs(farther.figure.estimate - nearer.figure.estimate) > 1e-9
        return is_moved and any(map(self._is_overturned_at, (nearer, farther)))

    def _holds_without(self, check: Check) -> bool:
        """Leaves out all the raters who share a check's fault, since they cannot vouch for one another."""
        if not self._source or self._claim.kind == Kind.CORRECTED or "rater" not in self._source.estimator.keys:
            return False
        at_fault = {rater for each in self._checks if each.kind == check.kind for rater in each.raters or ()}
        variant = without_raters(self._source.estimator, frozenset(at_fault))
        tested = self._source.under(variant)
        return tested.figure.n > 0 and not self._outcome(tested, variant).overturns

    def _shifted(self, shift: float) -> Tested:
        figure = self._claim.figure
        moved = figure._replace(estimate=figure.estimate + shift, low=figure.low + shift, high=figure.high + shift)
        return tested_by_interval(moved, self._claim.null)

    def _is_contradicted_by(self, alone: Tested) -> bool:
        """Tells whether one rater's own figure contradicts the conclusion."""
        if not self._conclusion.is_clear:
            return self._main.is_apart_from(alone)
        effect, own = (each.estimate - (self._claim.null or 0) for each in (self._claim.figure, alone.figure))
        return own * np.sign(effect) < self._main.margin and beyond(alone.figure, self._claim.figure.estimate) > 0
