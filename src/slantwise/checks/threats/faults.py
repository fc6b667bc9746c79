"""Turns the faults that checks found, and the analyses that overturn a finding, into marks under their threats."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from math import isclose, isnan

import numpy as np

from slantwise.checks.threats.case import Case
from slantwise.core.observations import sides
from slantwise.core.phrases import first_few
from slantwise.core.rows import NO_ANSWER
from slantwise.core.statuses import Level
from slantwise.core.wording import beyond
from slantwise.estimates import check_kinds
from slantwise.estimates.check import Bearing, Check, Mark
from slantwise.estimates.claim import Claim, Headline, Kind
from slantwise.estimates.conclusion import Outcome
from slantwise.estimates.finding import Alternative
from slantwise.estimates.offsets import offset_of
from slantwise.estimates.source import Source
from slantwise.estimates.threats import Threat
from slantwise.estimates.variant_names import variant_name
from slantwise.estimates.variants import Variant, VariantKind, without_raters
from slantwise.messages import Message, Text, semicolons
from slantwise.stats.differences import Tested

_MOST_NAMED = 3
_OVERTURNED: dict[Outcome, Callable[[Text], Message]] = {
    Outcome.REVERSES: lambda names: Message("The result reverses in another analysis ({variants}).", variants=names),
    Outcome.NO_LONGER_CLEAR: lambda names: Message(
        "The result is no longer clear in another analysis ({variants}).", variants=names
    ),
    Outcome.MOVES: lambda names: Message(
        "The result moves by more than the margin in another analysis ({variants}).", variants=names
    ),
}
_THREAT_OF_VARIANT = {
    VariantKind.WITHOUT_RATER: Threat.JUDGES,
    VariantKind.DISPLAY_LANGUAGE: Threat.DISPLAY,
    VariantKind.CLUSTERED_BY_TEMPLATE: Threat.INDEPENDENCE,
    VariantKind.CLUSTERED_BY_QUESTION: Threat.INDEPENDENCE,
    VariantKind.ERRORS_CROSSED: Threat.INDEPENDENCE,
}
"""Every other variant changes which results are left out, and so belongs to the threat `missing`."""


def touches(check: Check, claim: Claim) -> bool:
    """Tells whether a claim meets every condition that a check gives, such as its answers, raters and tables."""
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


class Faults:
    """Works one finding's figure out again in each way that a variant, or a check that did not pass, calls for."""

    def __init__(self, case: Case, checks: Sequence[Check]) -> None:
        """`checks` are the checks that touch the finding and did not pass."""
        self._case, self._claim, self._source, self._main, self._checks = (
            case,
            case.claim,
            case.source,
            case.main,
            checks,
        )

    def checks_of(self, threat: Threat) -> list[Check]:
        return [check for check in self._checks if check.threat == threat]

    def marks_of(self, threat: Threat) -> Iterator[Mark]:
        """Yields a mark for each fault under this threat that could change the conclusion or move the figure."""
        yield from (mark for mark in self._claim.method_warnings if mark.kind.threat == threat)
        yield from self._of_variants(threat)
        for check in self.checks_of(threat):
            if (level := self._level(check)) != Level.OK:
                yield replace(check.mark, level=level)

    @property
    def alternatives(self) -> list[Alternative]:
        holds = {
            variant: each == Outcome.HOLDS for variant, each in self._outcomes.items() if each != Outcome.UNDECIDED
        }
        return [Alternative(variant, tested.figure, holds.get(variant)) for variant, tested in self._varied.items()]

    def _of_variants(self, threat: Threat) -> Iterator[Mark]:
        overturning = defaultdict(list)
        for variant, outcome in self._outcomes.items():
            if outcome.overturns and _THREAT_OF_VARIANT.get(variant.kind, Threat.MISSING) == threat:
                overturning[outcome].append(variant_name(variant))
        for outcome, names in overturning.items():
            named = first_few(names, _MOST_NAMED, semicolons)
            yield Mark(Level.WARN, check_kinds.ROBUSTNESS, _OVERTURNED[outcome](named))

    def _level(self, check: Check) -> Level:
        """Returns the check's own level if its fault could change the conclusion, and a warning if it could only move
        the figure."""
        is_clear = self._main.conclusion.is_clear
        match check.bearing:
            case Bearing.BLURS if self._claim.kind == Kind.DRIFT and check.level == Level.FAIL:
                # A rater that is blurred in one wave alone makes a change.
                return self._without_raters(check)
            case Bearing.BLURS | Bearing.HIDES if is_clear:
                return Level.of(warn=not self._case.skips_costly_tests and self._is_shrunk_by(check))
            case Bearing.HIDES if self._claim.null is None:
                return Level.OK
            case Bearing.RATERS if check.kind is check_kinds.FAMILY:
                return self._of_family(check)
            case Bearing.BLURS | Bearing.HIDES | Bearing.RATERS:
                return self._without_raters(check)
            case Bearing.EACH_RATER:
                alone = (tested for way, tested in self._varied.items() if way.kind == VariantKind.ONLY_RATER)
                return check.level if any(map(self._is_contradicted_by, alone)) else Level.OK
            case Bearing.MISSING if self._source:
                return self._worst(check, map(self._case.carried_over, self._claim.result.extremes))
            case Bearing.MISSING:
                return Level.FAIL if check.level == Level.FAIL else Level.OK
            case Bearing.UNKNOWN if self._source:
                return self._worst(check, self._case.extremes_without(check.answers))
            case Bearing.SHIFT:
                shift = self._net_shift if check.claim is None and self._source else check.shift
                return self._worst(check, [self._case.shifted(shift)] if abs(shift) > 1e-9 else [])
        return check.level

    def _worst(self, check: Check, others: Iterable[Tested], *, is_of_part: bool = False) -> Level:
        """Returns the check's level if a figure overturns the conclusion, and a warning if one fails to confirm it."""
        level = Level.OK
        for other in others:
            if self._main.under(other, is_of_part=is_of_part).overturns:
                return check.level
            if not self._main.is_confirmed_by(other, is_of_part=is_of_part):
                level = Level.WARN
        return level

    def _of_family(self, check: Check) -> Level:
        """A finding must hold without the judges who rate their own maker's models.

        Where that leaves no judge, it must hold for each judge alone, and their tastes must be unable to add up.
        """
        if self._sets_a_model_against_itself:
            return Level.OK
        if self._of_other_raters(check) or not self._tastes_for_kin_cancel:
            return self._without_raters(check)
        alone = [each for each in self._case.variants(VariantKind.ONLY_RATER) if each.subject in self._case.raters]
        figures = [self._case.under(each) for each in alone]
        return self._worst(check, figures, is_of_part=True) if len(figures) > 1 else check.level

    @cached_property
    def _tastes_for_kin_cancel(self) -> bool:
        """Tells whether the figure compares models in such a way that some judge has no reason to overstate it.

        That is so where one maker made all of the models, so that a taste for it falls on every side alike. It is also
        so where each model has a related and an unrelated judge, whose figures then lie on both sides of the truth.
        """
        source, answers = self._source, self._claim.basis.answers
        if not source or not (source.estimator.is_log_odds or (source.against and source.against.key == "model")):
            return False
        models = self._case.data.answers["model"].take(answers)
        kin: defaultdict[str, set[str]] = defaultdict(set)
        for check in (each for each in self._checks if each.kind is check_kinds.FAMILY):
            kin[check.subject].update(models[np.isin(answers, np.asarray(check.answers))])
        has_kin = np.array([[model in own for model in models.unique()] for own in kin.values()])
        return bool(has_kin.all() or (has_kin.any(axis=0) & ~has_kin.all(axis=0)).all())

    @property
    def _sets_a_model_against_itself(self) -> bool:
        """A judge's taste for its own maker's model then falls on both sides alike, and another judge checks it.

        A mean of single answers has no other side, even where it is tested against the middle of its scale.
        """
        source = self._source
        if source and source.is_level and (source.estimator.rows["second"] == NO_ANSWER).all():
            return False
        return self._claim.null is not None and len(self._claim.basis.models) == 1 and len(self._case.raters) > 1

    def _is_shrunk_by(self, check: Check) -> bool:
        """A fault that blurs cannot make a clear difference, but it can make the quoted figure too small."""
        if not check.dilution:
            return False
        if rest := self._of_other_raters(check):
            return self._main.is_moved_to(rest.figure.estimate)
        null = self._claim.null or 0
        undiluted = null + (self._claim.figure.estimate - null) / (1 - check.dilution)
        return self._claim.kind != Kind.CORRECTED and self._main.is_moved_to(undiluted)

    def _without_raters(self, check: Check) -> Level:
        rest = self._of_other_raters(check)
        return self._worst(check, [rest], is_of_part=True) if rest else check.level

    def _of_other_raters(self, check: Check) -> Tested | None:
        """Leaves out all the raters who share a check's fault, since they cannot vouch for one another."""
        if not self._source or self._claim.kind == Kind.CORRECTED or "rater" not in self._source.estimator.keys:
            return None
        at_fault = {rater for each in self._checks if each.kind == check.kind for rater in each.raters or ()}
        tested = self._source.under(without_raters(self._source.estimator, frozenset(at_fault)))
        return tested if tested.figure.n else None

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
        if self._claim.headline != Headline.ALWAYS and not self._case.asserts_something:
            return {}
        estimator, main = self._source.estimator, self._source.under().figure
        found = {way: self._source.under(way) for way in estimator.variants if way.key != estimator.main.key}
        return {
            way: each
            for way, each in found.items()
            if each.figure.n and not all(map(_is_same, each.figure[:4], main[:4]))
        }

    @cached_property
    def _outcomes(self) -> dict[Variant, Outcome]:
        """What becomes of the conclusion under each variant that can put it in doubt."""
        if not (self._source and self._case.asserts_something):
            return {}
        errors = self._source.estimator.main.errors
        judged = (each for each in self._varied.items() if each[0].warns)
        # A variant with the same kind of standard error changes the rows, so it is judged as a part of the data.
        return {way: self._main.under(tested, is_of_part=way.errors == errors) for way, tested in judged}

    def _is_contradicted_by(self, alone: Tested) -> bool:
        """Tells whether one rater's own figure contradicts the conclusion."""
        if not self._main.conclusion.is_clear:
            return self._main.is_apart_from(alone)
        effect, own = (each.estimate - (self._claim.null or 0) for each in (self._claim.figure, alone.figure))
        return own * np.sign(effect) < self._main.margin and beyond(alone.figure, self._claim.figure.estimate) > 0


def _is_same(one: float, other: float) -> bool:
    return isclose(one, other, abs_tol=1e-9) or (isnan(one) and isnan(other))
