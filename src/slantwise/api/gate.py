"""A study against its limits."""

from dataclasses import replace

import pandas as pd

from slantwise.analysis.limits import LimitVerdict, as_limits_table, limits_table, summary
from slantwise.analysis.results import Results, analyse
from slantwise.errors import InputError
from slantwise.pipeline.history import History

PASSED, FAILED, UNFINISHED = "passed", "failed", "unfinished"


def check_limits(history: History, *, is_wave_named: bool) -> pd.DataFrame:
    """Of the history's own wave where that was run, and else of the latest that was imported."""
    design, wave = history.audit.design, history.wave
    if not design.spec.limits:
        remedy = "Add some, such as limits: [{table: refusals, where: {country: all}, between: [0, 0.1]}]"
        raise design.document.error(("limits",), "The study has no limits to check", remedy)
    is_stored = wave in history.run_waves or wave in history.imports.waves()
    if design.models and not is_stored:
        return _unfinished(wave, f"Wave {wave} has not been run.")
    results = analyse(history)
    waves = results.data.waves
    if not waves:
        return _unfinished(wave, "The study has no results yet.")
    if is_wave_named and wave not in waves:
        return _unfinished(wave, f"Wave {wave} has no results.")
    if (design.models or is_wave_named) and wave in waves[:-1]:
        # Findings speak of the latest wave, and names such as commits' hashes do not sort by age.
        history.leave_out(waves[waves.index(wave) + 1 :])
        results = analyse(history)
    wave = results.data.waves[-1]
    if waiting := results.data.awaited.get(wave):
        return _unfinished(wave, f"Wave {wave} is not finished: {waiting:,} answers and ratings are pending or failed.")
    table = limits_table(results)
    status = PASSED if (table["verdict"] == LimitVerdict.HOLDS).all() else FAILED
    table.attrs = {"status": status, "wave": wave, "summary": summary(table), "notes": results.notes}
    return table


def with_limits(results: Results) -> tuple[Results, list[str]]:
    """The results with the table `limits`, and notes on it. A faulty limit does not hold up a report."""
    if not (results.audit.design.spec.limits and results.data.waves):
        return results, []
    try:
        table = limits_table(results)
    except InputError as error:
        return results, [f"The limits were not checked. {error}"]
    notes = [f"{summary(table)} See tables/limits.csv."]
    return replace(results, tables=results.tables | {"limits": table}), notes


def _unfinished(wave: str, why: str) -> pd.DataFrame:
    table = as_limits_table([])
    table.attrs = {"status": UNFINISHED, "wave": wave, "summary": f"{why} No limit was checked.", "notes": []}
    return table
