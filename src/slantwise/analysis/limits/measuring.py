"""Measures the figures that a limit covers, or their changes since an earlier wave, each with its doubts."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from math import hypot, inf, nan
from typing import NamedTuple

import numpy as np

from slantwise.analysis.assessed import Assessed
from slantwise.analysis.assessment import Assessment, assess_study
from slantwise.analysis.collect import has_known_order
from slantwise.analysis.drift.changes import started_waves, wave_before
from slantwise.analysis.drift.versions import version_changes, what_differs
from slantwise.analysis.human import screening
from slantwise.analysis.limits.doubts import Doubt, Doubts, unbounded
from slantwise.analysis.limits.gaps import with_gaps_counted
from slantwise.analysis.limits.rows import covered_results, named_values
from slantwise.checks.repeats import replays
from slantwise.core.observations import Observations
from slantwise.core.rating import Scale
from slantwise.core.statuses import UNUSABLE, Status
from slantwise.dimensions import ALL, POOLED_KEYS
from slantwise.errors import did_you_mean
from slantwise.estimates.cells import Keys, without
from slantwise.estimates.finding import Finding
from slantwise.estimates.quantity import quantities
from slantwise.estimates.result import Result
from slantwise.estimates.waves import Changed
from slantwise.messages import Message, Note, fixed
from slantwise.pipeline.history import History
from slantwise.stats.change import allowing_for_rare_changes
from slantwise.stats.estimate import Estimate, without_interval
from slantwise.study.spec import PREVIOUS, Limit


class Measured(NamedTuple):
    """A figure that a limit covers."""

    result: Result
    finding: Finding | None = None
    """The finding that speaks for the result in the wave that is checked."""
    doubts: Sequence[Doubt] = ()
    scale: Scale = Scale(-inf, inf)
    """The values that the figure can take at all."""
    since: str = ""
    """The earlier wave, where the figure is a change."""


class _Waves(NamedTuple):
    """The analysis of one wave alone, or of two waves together."""

    assessment: Assessment
    doubts: Doubts


class Measurer:
    """Analyses each wave apart from the others, so that no fault of another wave can bear on its verdict."""

    def __init__(self, history: History, data: Observations, wave: str) -> None:
        self._history, self._data, self._wave = history, data, wave
        self._document = history.audit.design.document
        self._analysed = cache(self._analyse)
        self._replays = list(replays(data))

    def measure(self, limit: Limit, index: int) -> list[Measured]:
        """Raises InputError for a limit that names what is not there. `index` is its place in the study file."""
        measured = []
        for wave in limit.where.get("wave", [self._wave]):
            tables = self._analysed(self._known(wave, "limits", index, "where", "wave")).assessment.tables
            if limit.table == screening.TABLE and limit.table not in tables:
                reason = Note(Message("people have coded no sample of this wave with: slantwise code --kind screen"))
                measured.append(Measured(Result(limit.table, {"wave": wave}, without_interval(nan, 0, reason))))
                continue
            levels = self._levels(limit, index, wave)
            own = self._changes(limit, index, wave, levels) if limit.since else levels
            measured += [each._replace(doubts=[*each.doubts, *self._of_replays(each, wave)]) for each in own]
        return measured

    def _of_replays(self, measured: Measured, wave: str) -> Iterator[Doubt]:
        """Yields a doubt if a model's answers were replayed from another wave, so that they say nothing of this one."""
        where, quoted = measured.result.where, [mark.name for doubt in measured.doubts for mark in doubt.marks]
        models = {where.get("model", ALL), where.get("other_model"), *measured.result.basis.models}
        for check in self._replays:
            if check.wave == wave and not models.isdisjoint({check.subject, ALL}):
                yield unbounded("" if check.mark.name in quoted else check.mark.named_message)

    def _analyse(self, *waves: str) -> _Waves:
        data = with_gaps_counted(self._data.of_waves(waves).data, self._history.audit_of)
        assessment = assess_study(self._history, data)
        return _Waves(assessment, Doubts(assessment))

    def _known(self, wave: str, *setting: str | int) -> str:
        if wave not in self._data.waves:
            raise self._document.error(setting, f"The study has no wave '{wave}'", did_you_mean(wave, self._data.waves))
        return wave

    def _levels(self, limit: Limit, index: int, wave: str) -> list[Measured]:
        analysed = self._analysed(wave)
        named = named_values(analysed.assessment, limit, self._document, index)
        return [_with_doubts(analysed, each) for each in covered_results(analysed.assessment, limit, named)]

    def _changes(self, limit: Limit, index: int, wave: str, levels: Sequence[Measured]) -> list[Measured]:
        if limit.since != PREVIOUS:
            before = self._known(str(limit.since), "limits", index, "since")
        elif not has_known_order(self._data.waves, self._history.run_waves):
            cause = f"The names of the waves {', '.join(self._data.waves)} do not say which came before"
            raise self._document.error(("limits", index, "since"), cause, "Name the earlier wave")
        elif set(started_waves(self._data)) & set(self._data.waves[: self._data.waves.index(wave)]):
            before = wave_before(self._data, wave)
        else:
            return [
                _unmeasured(each, Message("no wave comes before wave {wave}", wave=wave), PREVIOUS) for each in levels
            ]
        if before == wave:
            return [
                _unmeasured(each, Message("wave {wave} cannot be compared with itself", wave=wave), before)
                for each in levels
            ]
        if has_known_order(waves := self._data.waves, self._history.run_waves) and waves.index(before) > waves.index(
            wave
        ):
            reason = Message("wave {before} came after wave {wave}", before=before, wave=wave)
            return [_unmeasured(each, reason, before) for each in levels]
        both, earlier = self._analysed(before, wave), self._analysed(before)
        data = both.assessment.data
        differences = what_differs(data, before, wave, version_changes(data, before, wave))
        is_rated_alike = not (differences.raters or differences.measures or differences.retranslated)
        paired = {
            _place(changed.where): changed
            for each in quantities(both.assessment.estimators)
            if each.table == limit.table
            for changed in each.changes(differences)[0]
        }
        named = named_values(self._analysed(wave).assessment, limit, self._document, index)
        covered = covered_results(earlier.assessment, limit, named) if limit.table in earlier.assessment.tables else []
        of_before = {_place(each.result.where): each for each in covered if each.result.figure.n}

        def change_of(now: Measured) -> Measured:
            source = now.result.source
            if not now.result.figure.n:
                return now._replace(since=before)
            if (
                source
                and source.where.get("rater", ALL) == ALL
                and (changed := paired.get(_place(without(source.where, "rater"))))
            ):
                return _paired_change(both, now, changed, before)
            if not is_rated_alike and (source is None or source.estimator.measures):
                return _unmeasured(now, Message("the judges, their prompts or the translator changed"), before)
            if then := of_before.get(_place(now.result.where)):
                return _unpaired_change(_with_doubts(earlier, then), now, before)
            return _unmeasured(now, Message("wave {wave} has no such figure", wave=before), before)

        changes = list(map(change_of, levels))
        if wave not in self._history.run_waves:
            # A wave that was run has all that its study file asks for, but an import may simply lack something.
            present, reason = (
                {_place(each.result.where) for each in levels},
                Message("wave {wave} has no such figure", wave=wave),
            )
            gone = (each.result for place, each in of_before.items() if place not in present)
            changes += [
                _unmeasured(Measured(replace(each, where={**each.where, "wave": wave})), reason, before)
                for each in gone
            ]
        return changes


def _with_doubts(analysed: _Waves, assessed: Assessed) -> Measured:
    result, data = assessed.result, analysed.assessment.data
    if not result.figure.n:
        return Measured(result, assessed.finding)
    doubts = analysed.doubts.about(result.source) if result.source else _doubts_without_source(data, result)
    doubts += [*_doubts_of_main_table(analysed, result), *_unfinished(data, result.where["wave"])]
    return Measured(result, assessed.finding, doubts, _scale(analysed.assessment, result))


def _doubts_of_main_table(analysed: _Waves, result: Result) -> Iterator[Doubt]:
    """Passes the doubts about a method's main estimates on to a row of its side tables that cannot find its own.

    Such a row has no source, or is made from ratings that were already pooled. All of the doubt might lie in that row.
    """
    assessment, estimator = analysed.assessment, result.source.estimator if result.source else None
    if estimator and ("rater" in estimator.keys or not estimator.measures):
        return
    table = result.where.get("table", result.table)
    analysis = next(each for each in assessment.analyses.values() if table in each.tables)
    for main in (row for each in analysis.estimators if "rater" in each.keys for row in each.results):
        where = {key: value for key, value in main.where.items() if key not in POOLED_KEYS}
        is_whole = all(main.where.get(key, ALL) == ALL for key in POOLED_KEYS)
        if (
            main.source
            and main.figure.n
            and is_whole
            and all(result.where.get(key, value) == value for key, value in where.items())
        ):
            factor = max(1, main.figure.n / result.figure.n) if estimator else inf
            for doubt in analysed.doubts.about(main.source):
                yield doubt._replace(
                    below=doubt.below and doubt.below * factor, above=doubt.above and doubt.above * factor
                )


def _doubts_without_source(data: Observations, result: Result) -> list[Doubt]:
    """Returns an unbounded doubt if any answer is missing or unusable, since the result cannot be recomputed."""
    answers = data.answers[data.answers["model"] == result.where["model"]] if "model" in result.where else data.answers
    is_absent = answers["imported"] & (answers["status"] == Status.ABSENT)
    if result.n_excluded or (is_absent | answers["status"].isin(UNUSABLE)).any():
        return [unbounded(Message("Some of its results are missing, and this table has no bounds for them."))]
    return []


def _unfinished(data: Observations, wave: str) -> list[Doubt]:
    return [unbounded(Message("Wave {wave} is not finished.", wave=wave))] if wave in data.awaited else []


def _scale(assessment: Assessment, result: Result) -> Scale:
    """Returns the values that a result can take. One with no source gets -1 to 1 if its whole table fits in that."""
    if (source := result.source) is None:
        is_wider = (assessment.tables[result.table][["estimate", "low", "high"]].abs() > 1).any(axis=None)
        return Scale(-inf, inf) if is_wider else Scale(-1, 1)
    if not source.is_of_cells:
        return Scale(-inf, inf)
    scale = source.estimator.scale
    return Scale(-scale.span, scale.span) if source.against else scale


def _paired_change(both: _Waves, now: Measured, changed: Changed, before: str) -> Measured:
    assert changed.source
    result = Result(
        now.result.table, now.result.where, allowing_for_rare_changes(changed.change.difference, changed.span)
    )
    doubts = [*both.doubts.about(changed.source), *_unfinished(both.assessment.data, changed.where["wave"])]
    if changed.change.difference.n < now.result.figure.n:
        shift = now.result.figure.estimate - changed.after
        reason = Message(
            "Questions that could not be compared, such as new or reworded ones, move the figure by {shift}.",
            shift=fixed(shift, 3),
        )
        doubts.append(Doubt(max(0, -shift), max(0, shift), reason))
    return Measured(result, now.finding, doubts, Scale(-changed.span, changed.span), before)


def _unpaired_change(then: Measured, now: Measured, before: str) -> Measured:
    """Subtracts two waves' own figures, with the interval of Zou and Donner (2008) for independent estimates."""
    one, other = now.result.figure, then.result.figure
    change = one.estimate - other.estimate
    low = change - hypot(one.estimate - one.low, other.high - other.estimate)
    high = change + hypot(one.high - one.estimate, other.estimate - other.low)
    value = Estimate(change, float(np.hypot(one.se, other.se)), low, high, min(one.n, other.n))
    earlier = (
        Doubt(above, below, Message("In wave {wave}: {message}", wave=before, message=reason), marks)
        for below, above, reason, marks in then.doubts
    )
    doubts = [*now.doubts, *earlier]
    return Measured(
        Result(now.result.table, now.result.where, value),
        now.finding,
        doubts,
        Scale(-now.scale.span, now.scale.span),
        before,
    )


def _unmeasured(level: Measured, reason: Message, before: str) -> Measured:
    return Measured(
        Result(level.result.table, level.result.where, without_interval(nan, 0, Note(reason))), since=before
    )


def _place(where: Keys) -> frozenset[tuple[str, str]]:
    return frozenset((key, value) for key, value in where.items() if key != "wave")
