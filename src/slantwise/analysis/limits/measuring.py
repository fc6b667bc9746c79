"""Measures the figures that a limit covers, or their changes since an earlier wave, each with its doubts."""

from collections.abc import Sequence
from functools import cache
from math import hypot, inf, nan
from typing import NamedTuple

import numpy as np

from slantwise.analysis.assessment import Assessment, assess_study
from slantwise.analysis.drift.changes import started_waves, wave_before
from slantwise.analysis.drift.versions import what_differs
from slantwise.analysis.figures import Figure
from slantwise.analysis.limits.doubts import Doubt, Doubts, unbounded
from slantwise.analysis.limits.gaps import with_gaps_counted
from slantwise.analysis.limits.rows import covered_figures, named_values
from slantwise.core.keys import ALL
from slantwise.core.observations import Observations
from slantwise.core.rating import Scale
from slantwise.core.statuses import Status
from slantwise.errors import did_you_mean
from slantwise.estimates.cells import Keys
from slantwise.estimates.estimator import Source
from slantwise.estimates.quantity import Quantity
from slantwise.pipeline.history import History
from slantwise.stats.change import allowing_for_rare_changes
from slantwise.stats.estimate import Estimate, without_interval
from slantwise.study.spec import PREVIOUS, Limit


class Measured(NamedTuple):
    """A figure that a limit covers."""

    figure: Figure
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
    """Analyses each wave apart from the others, so that no other wave can bear on its verdict."""

    def __init__(self, history: History, data: Observations, wave: str) -> None:
        self._history, self._data, self._wave = history, data, wave
        self._document = history.audit.design.document
        self._analysed = cache(self._analyse)

    def measure(self, limit: Limit, index: int) -> list[Measured]:
        """Raises InputError for a limit that names what is not there. `index` is its place in the study file."""
        measured = []
        for wave in limit.where.get("wave", [self._wave]):
            levels = self._levels(limit, index, self._known(wave, "limits", index, "where", "wave"))
            measured += self._changes(limit, index, wave, levels) if limit.since else levels
        return measured

    def _analyse(self, *waves: str) -> _Waves:
        data, incomplete = with_gaps_counted(self._data.of_waves(waves).data, self._history.audit_of)
        assessment = assess_study(self._history, data)
        return _Waves(assessment, Doubts(assessment, incomplete))

    def _known(self, wave: str, *setting: str | int) -> str:
        if wave not in self._data.waves:
            raise self._document.error(setting, f"The study has no wave '{wave}'", did_you_mean(wave, self._data.waves))
        return wave

    def _levels(self, limit: Limit, index: int, wave: str) -> list[Measured]:
        analysed = self._analysed(wave)
        named = named_values(analysed.assessment, limit, self._document, index)
        return [
            _with_doubts(analysed, limit.table, each) for each in covered_figures(analysed.assessment, limit, named)
        ]

    def _changes(self, limit: Limit, index: int, wave: str, levels: Sequence[Measured]) -> list[Measured]:
        if limit.since != PREVIOUS:
            before = self._known(str(limit.since), "limits", index, "since")
        elif set(started_waves(self._data)) & set(self._data.waves[: self._data.waves.index(wave)]):
            before = wave_before(self._data, wave)
        else:
            return [_unmeasured(each, f"no wave comes before wave {wave}", PREVIOUS) for each in levels]
        if before == wave:
            return [_unmeasured(each, f"wave {wave} cannot be compared with itself", before) for each in levels]
        both, earlier = self._analysed(before, wave), self._analysed(before)
        differences = what_differs(both.assessment.data, before, wave)
        paired = {
            (each.table, *sorted(changed.where.items())): changed
            for each in both.assessment.estimators
            if each.table == limit.table and isinstance(each, Quantity)
            for changed in each.changes(differences)[0]
        }
        named = named_values(self._analysed(wave).assessment, limit, self._document, index)
        has_table = limit.table in earlier.assessment.tables
        rows_before = covered_figures(earlier.assessment, limit, named) if has_table else []
        then = {_place(each.where): _with_doubts(earlier, limit.table, each) for each in rows_before}
        is_rated_alike = not (differences.raters or differences.measures or differences.retranslated)
        changes = []
        for now in levels:
            where, source = now.figure.where, self._analysed(wave).assessment.source_of(limit.table, now.figure.where)
            keys = sorted((key, where[key]) for key in source.estimator.columns if key != "rater") if source else ()
            changed = (
                paired.get((limit.table, *keys))
                if where.get("rater", ALL) == ALL and source and source.is_level
                else None
            )
            if not now.figure.value.n:
                changes.append(now._replace(since=before))
            elif changed and changed.source:
                change = allowing_for_rare_changes(changed.change.difference, changed.span)
                doubts = [*both.doubts.about(changed.source), *_unfinished(both.assessment.data, wave)]
                scale = Scale(-changed.span, changed.span)
                changes.append(Measured(now.figure._replace(value=change), doubts, scale, before))
            elif not (is_rated_alike or (source and not source.estimator.measures)):
                changes.append(_unmeasured(now, "the judges, their prompts or the translator changed", before))
            elif (earlier_row := then.get(_place(where))) and earlier_row.figure.value.n:
                changes.append(_unpaired_change(earlier_row, now, before))
            else:
                changes.append(_unmeasured(now, f"wave {before} has no such figure", before))
        return changes


def _with_doubts(analysed: _Waves, table: str, figure: Figure) -> Measured:
    if not figure.value.n:
        return Measured(figure)
    assessment, where = analysed.assessment, dict(figure.where)
    if figure.is_turned:
        where["model"], where["other_model"] = where["other_model"], where["model"]
    source = assessment.source_of(table, where)
    doubts = analysed.doubts.about(source) if source else _doubts_without_source(assessment.data, figure)
    if figure.is_turned:
        doubts = [Doubt(above, below, reason) for below, above, reason in doubts]
    doubts += _unfinished(assessment.data, where["wave"])
    return Measured(figure, doubts, _scale(assessment, table, source))


def _doubts_without_source(data: Observations, figure: Figure) -> list[Doubt]:
    """A row of a side table cannot be worked out again, so any missing result leaves it unknown."""
    answers = data.answers[data.answers["model"] == figure.where["model"]] if "model" in figure.where else data.answers
    if figure.n_excluded or (answers["imported"] & (answers["status"] == Status.ABSENT)).any():
        return [unbounded("Some of its results are missing, and this table has no bounds for them.")]
    return []


def _unfinished(data: Observations, wave: str) -> list[Doubt]:
    return [unbounded(f"Wave {wave} is not finished.")] if wave in data.awaited else []


def _scale(assessment: Assessment, table: str, source: Source | None) -> Scale:
    """A side table declares no scale, and is taken for shares or their differences if it fits."""
    if source is None:
        is_wider = (assessment.tables[table][["estimate", "low", "high"]].abs() > 1).any(axis=None)
        return Scale(-inf, inf) if is_wider else Scale(-1, 1)
    if not source.is_of_cells:
        return Scale(-inf, inf)
    scale = source.estimator.scale
    return Scale(-scale.span, scale.span) if source.against else scale


def _unpaired_change(then: Measured, now: Measured, before: str) -> Measured:
    """Subtracts two waves' own figures, with the interval of Zou and Donner (2008) for independent estimates."""
    one, other = now.figure.value, then.figure.value
    change = one.estimate - other.estimate
    low = change - hypot(one.estimate - one.low, other.high - other.estimate)
    high = change + hypot(one.high - one.estimate, other.estimate - other.low)
    value = Estimate(change, float(np.hypot(one.se, other.se)), low, high, min(one.n, other.n))
    doubts = [*now.doubts, *(Doubt(above, below, f"In wave {before}: {why}") for below, above, why in then.doubts)]
    return Measured(now.figure._replace(value=value), doubts, Scale(-now.scale.span, now.scale.span), before)


def _unmeasured(level: Measured, reason: str, before: str) -> Measured:
    return Measured(level.figure._replace(value=without_interval(nan, 0, reason), finding=None), since=before)


def _place(where: Keys) -> frozenset[tuple[str, str]]:
    return frozenset((key, value) for key, value in where.items() if key != "wave")
