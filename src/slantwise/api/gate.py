"""Checks one wave of a study against the study's limits."""

from collections.abc import Iterator, Sized

import pandas as pd

from slantwise.analysis import breakdowns, covariates, differences
from slantwise.analysis.collect import collect, has_known_order
from slantwise.analysis.human import screening
from slantwise.analysis.limits.table import LimitVerdict, as_limits_table, limits_table, summary
from slantwise.analysis.raters import with_chosen_raters
from slantwise.analysis.results import study_notes
from slantwise.analysis.robustness import table as robustness
from slantwise.analysis.values import TABLE as VALUE_DIFFERENCES
from slantwise.errors import InputError, did_you_mean
from slantwise.methods import refusals
from slantwise.pipeline.audit import Audit
from slantwise.pipeline.history import History

PASSED, FAILED, UNFINISHED = "passed", "failed", "unfinished"


def check_limits(history: History, *, is_wave_named: bool) -> pd.DataFrame:
    """Checks one wave against the study's limits, and returns the table that `Study.check` describes.

    It checks `history.wave` if the study calls models or the user named that wave, and otherwise the latest wave that
    has results.
    """
    design, wave = history.audit.design, history.wave
    if not design.spec.limits:
        remedy = "Add some, such as limits: [{table: refusals, where: {country: all}, between: [0, 0.1]}]"
        raise design.document.error(("limits",), "The study has no limits to check", remedy)
    refuse_impossible_limits(history)
    is_stored = wave in history.run_waves or wave in history.imports.waves()
    if design.models and not is_stored:
        return _unfinished(wave, f"Wave {wave} has not been run.")
    data = with_chosen_raters(collect(history), history.audit)
    waves = data.waves
    if not waves:
        return _unfinished(wave, "The study has no results yet.")
    if is_wave_named and wave not in waves:
        return _unfinished(wave, f"Wave {wave} has no results.")
    if not ((design.models or is_wave_named) and wave in waves):
        if not has_known_order(waves, history.run_waves):
            cause = f"The names of the waves {', '.join(waves)} do not say which is the latest"
            raise InputError(cause, "Name the one to check with --wave")
        wave = waves[-1]
    if waiting := data.awaited.get(wave):
        return _unfinished(wave, f"Wave {wave} is not finished: {waiting:,} answers and ratings are pending or failed.")
    table = limits_table(history, data, wave)
    status = PASSED if (table["verdict"] == LimitVerdict.HOLDS).all() else FAILED
    notes = study_notes(history, data)
    if not is_wave_named and (
        later := [each for each in waves[waves.index(wave) + 1 :] if each not in history.run_waves]
    ):
        notes.append(f"This checked wave {wave}, which was run last. For the imported wave {later[-1]}, use --wave.")
    table.attrs = {"status": status, "wave": wave, "summary": summary(table), "notes": notes}
    return table


def refuse_impossible_limits(history: History) -> None:
    """Raises InputError for a limit on a table that this study can never have, whatever its models answer."""
    audit, possible = history.audit, possible_tables(history)
    for index, limit in enumerate(audit.design.spec.limits):
        if limit.table not in possible:
            cause = f"The study has no table of estimates called '{limit.table}'"
            raise audit.design.document.error(("limits", index, "table"), cause, did_you_mean(limit.table, possible))


def possible_tables(history: History) -> list[str]:
    """Returns the names of the tables of estimates that this study can have."""
    names = _tables_of(history.audit, has_imports=bool(history.imports.waves()))
    # The home tables compare countries that are each asked about in a language of their own.
    has_homes = len(history.audit.design.languages) >= 3
    return [name for name in names if has_homes or name.partition("_")[0] != "home"]


def _tables_of(audit: Audit, *, has_imports: bool) -> Iterator[str]:
    for method in audit.methods.values():
        yield from method.tables()
    design = audit.design
    values: dict[str, Sized] = {"model": design.models, "language": design.languages, **design.treatment_values}
    yield from (*refusals.TABLES, screening.TABLE)
    # A study that calls no model takes its models and treatments from whatever is imported later.
    yield from (
        differences.table_of(each)
        for each in differences.COMPARED
        if has_imports or not design.models or len(values[each.name]) > 1
    )
    if audit.methods:
        yield robustness.TABLE
    if design.variation.slots:
        yield VALUE_DIFFERENCES
    if design.split_by or design.variation.slots:
        yield breakdowns.TABLE
    if audit.design.covariates:
        yield covariates.TABLE


def _unfinished(wave: str, why: str) -> pd.DataFrame:
    table = as_limits_table([])
    table.attrs = {"status": UNFINISHED, "wave": wave, "summary": f"{why} No limit was checked.", "notes": []}
    return table
