"""Whether a study's estimates lie within the limits that it sets."""

from collections.abc import Sequence
from enum import StrEnum
from math import inf, isnan

import pandas as pd

from slantwise.analysis.figures import Figure
from slantwise.analysis.limit_rows import covered_figures
from slantwise.analysis.results import Results
from slantwise.core.keys import ALL
from slantwise.core.wording import count
from slantwise.study.design import NO_PERSONA
from slantwise.study.spec import Limit

_FIRST_COLUMNS = ["limit", "table"]
_LAST_COLUMNS = ["least", "most", "estimate", "low", "high", "n", "trust", "verdict", "message"]
_ROUNDING = 1e-9


class LimitVerdict(StrEnum):
    HOLDS = "holds"
    OUTSIDE = "outside"
    """The whole interval lies outside the limit."""
    TOO_FEW = "too_few"
    """The interval reaches over an end of the limit, or there is no interval."""
    UNTRUSTED = "untrusted"
    """The interval lies inside, but its finding has failed."""
    NOT_MEASURED = "not_measured"


def limits_table(results: Results) -> pd.DataFrame:
    """A row for each estimate that a limit covers. Raises InputError for a limit that names what is not there."""
    records = []
    for index, limit in enumerate(results.audit.design.spec.limits):
        covered = covered_figures(results, limit, index)
        _refuse_beyond_scale(results, limit, index, covered)
        for figure in covered:
            verdict = _verdict(limit, figure)
            records.append(
                {
                    "limit": index + 1,
                    "table": limit.table,
                    # Some tables have a key `table` of their own.
                    **{"of_table" if key == "table" else key: value for key, value in figure.where.items()},
                    "least": limit.between[0],
                    "most": limit.between[1],
                    **{field: getattr(figure.value, field) for field in ("estimate", "low", "high", "n")},
                    "trust": str(figure.finding.trust) if figure.finding else "",
                    "verdict": str(verdict),
                    "message": f"{_subject(limit, figure)}: {_explained(limit, figure, verdict)}",
                }
            )
    return as_limits_table(records)


def as_limits_table(records: list[dict[str, object]]) -> pd.DataFrame:
    named = dict.fromkeys(key for record in records for key in record)
    keys = [key for key in named if key not in (*_FIRST_COLUMNS, *_LAST_COLUMNS)]
    table = pd.DataFrame(records, columns=[*_FIRST_COLUMNS, *keys, *_LAST_COLUMNS])
    numbers = dict.fromkeys(("least", "most", "estimate", "low", "high"), float)
    return table.fillna(dict.fromkeys(keys, "")).astype(numbers | {"limit": int, "n": int})


def _refuse_beyond_scale(results: Results, limit: Limit, index: int, covered: Sequence[Figure]) -> None:
    """A limit in percent, such as [0, 5] for a share, could never fail."""
    farthest = max(abs(end or 0) for end in limit.between)
    if farthest <= 1:
        return
    for figure in (each for each in covered if each.value.n):
        if farthest > (reach := _reach(results, limit.table, figure)):
            name = figure.where.get("table", limit.table)
            cause = f"The limit reaches {farthest:g}, but no figure of {name} lies farther than {reach:g} from zero"
            remedy = "For 5%, write 0.05. For an open end, write null"
            if "table" in figure.where and "table" not in limit.where:
                remedy += ". For one table alone, name it under where"
            raise results.audit.design.document.error(("limits", index, "between"), cause, remedy)


def _reach(results: Results, table: str, figure: Figure) -> float:
    """How far from zero a figure could lie. A side table declares no scale, and is taken for shares if it fits."""
    if (source := results.assessor.source_of(table, figure.where)) is None:
        return inf if (results.tables[table][["estimate", "low", "high"]].abs() > 1).any(axis=None) else 1
    if not source.is_of_cells:
        return inf
    return source.estimator.scale.span if source.against else max(map(abs, source.estimator.scale))


def _verdict(limit: Limit, figure: Figure) -> LimitVerdict:
    value = figure.value
    least = -inf if limit.between[0] is None else limit.between[0] - _ROUNDING
    most = inf if limit.between[1] is None else limit.between[1] + _ROUNDING
    if isnan(value.estimate):
        return LimitVerdict.NOT_MEASURED
    if value.high < least or value.low > most:
        return LimitVerdict.OUTSIDE
    if not (least <= value.low and value.high <= most):
        return LimitVerdict.TOO_FEW
    return LimitVerdict.UNTRUSTED if figure.has_failed else LimitVerdict.HOLDS


def _subject(limit: Limit, figure: Figure) -> str:
    """'home, model bot, country Hungary'."""
    unsaid = {"rater": ALL, "persona": NO_PERSONA, "wave": figure.where.get("wave")}
    given = {key: value for key, value in figure.where.items() if value}
    said = [f"{key} {value}" for key, value in given.items() if key in limit.where or unsaid.get(key) != value]
    return ", ".join([limit.table, *said])


def _explained(limit: Limit, figure: Figure, verdict: LimitVerdict) -> str:
    value, (least, most) = figure.value, limit.between
    if verdict == LimitVerdict.NOT_MEASURED:
        return f"not measured{f' ({value.note})' if value.note else ''}."
    if least is None or most is None:
        allowed = f"at most {most:g}" if least is None else f"at least {least:g}"
    else:
        allowed = f"{least:g} to {most:g}"
    interval = "no interval" if isnan(value.low) else f"95% interval {value.low:z.3f} to {value.high:z.3f}"
    measured = f"{value.estimate:z.3f} ({interval}; n = {value.n:,})"
    if verdict == LimitVerdict.OUTSIDE:
        said = f"{measured} is outside the limit of {allowed}."
    elif verdict == LimitVerdict.TOO_FEW:
        said = f"too few questions to say whether {measured} is within the limit of {allowed}."
        if isnan(value.low) and value.note:
            said += f" The reason: {value.note}."
    else:
        said = f"{measured} is within the limit of {allowed}."
    if figure.finding and figure.has_failed:
        said += f" Its finding has failed: {figure.finding.marks[0]}"
    return said


def summary(table: pd.DataFrame) -> str:
    """'1 of 2 limits does not hold.'"""
    broken = table.loc[table["verdict"] != LimitVerdict.HOLDS, "limit"].nunique()
    limits = count(table["limit"].nunique(), "limit")
    if not broken:
        return f"Every limit holds ({limits}, on {count(len(table), 'estimate')})."
    return f"{broken} of {limits} {'does' if broken == 1 else 'do'} not hold."
