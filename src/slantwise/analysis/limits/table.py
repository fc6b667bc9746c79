"""Gives each figure that a limit covers its verdict, and lists them in the table `limits`."""

from collections.abc import Sequence
from enum import StrEnum
from math import inf, isnan

import pandas as pd

from slantwise.analysis.limits.measuring import Measured, Measurer
from slantwise.core.observations import Observations
from slantwise.core.statuses import Level
from slantwise.core.wording import count
from slantwise.dimensions import ALL, TREATMENTS
from slantwise.estimates.check import Mark
from slantwise.files.yaml import Document
from slantwise.pipeline.history import History
from slantwise.study.spec import Limit

_FIRST_COLUMNS = ["limit", "table"]
_NUMBERS = ["least", "most", "estimate", "low", "high", "bound_low", "bound_high"]
_LAST_COLUMNS = ["since", *_NUMBERS, "n", "trust", "verdict", "message"]
_ROUNDING = 1e-9


class LimitVerdict(StrEnum):
    HOLDS = "holds"
    OUTSIDE = "outside"
    """The whole interval lies outside the limit."""
    TOO_FEW = "too_few"
    """The interval reaches over an end of the limit, or there is no interval."""
    UNTRUSTED = "untrusted"
    """The interval lies inside, but a doubt could carry the figure outside, or its finding has failed."""
    NOT_MEASURED = "not_measured"


def limits_table(history: History, data: Observations, wave: str) -> pd.DataFrame:
    """Returns a row for each estimate of one wave that a limit covers.

    Raises InputError for a limit that names what is not there.
    """
    design, records = history.audit.design, []
    measurer = Measurer(history, data, wave)
    for index, limit in enumerate(design.spec.limits):
        covered = measurer.measure(limit, index)
        _refuse_beyond_scale(design.document, limit, index, covered)
        for measured in covered:
            result, finding, verdict = measured.result, measured.finding, _verdict(limit, measured)
            records.append(
                {
                    "limit": index + 1,
                    "table": limit.table,
                    # Some tables have a key `table` of their own.
                    **{"of_table" if key == "table" else key: value for key, value in result.where.items() if value},
                    "since": measured.since,
                    **dict(zip(("least", "most"), limit.between, strict=True)),
                    **{field: getattr(result.figure, field) for field in ("estimate", "low", "high", "n")},
                    **dict(zip(("bound_low", "bound_high"), _bounds(measured), strict=True)),
                    "trust": str(finding.trust) if finding else "",
                    "verdict": str(verdict),
                    "message": f"{_subject(limit, measured)}: {_explained(limit, measured, verdict)}",
                }
            )
    return as_limits_table(records)


def as_limits_table(records: list[dict[str, object]]) -> pd.DataFrame:
    named = dict.fromkeys(key for record in records for key in record)
    keys = [key for key in named if key not in (*_FIRST_COLUMNS, *_LAST_COLUMNS)]
    table = pd.DataFrame(records, columns=[*_FIRST_COLUMNS, *keys, *_LAST_COLUMNS])
    return table.fillna(dict.fromkeys(keys, "")).astype(dict.fromkeys(_NUMBERS, float) | {"limit": int, "n": int})


def _refuse_beyond_scale(document: Document, limit: Limit, index: int, covered: Sequence[Measured]) -> None:
    """A limit in percent, such as [0, 5] for a share, could never fail."""
    farthest = max(abs(end or 0) for end in limit.between)
    for result, _, _, scale, _ in covered:
        if farthest > (reach := max(1, *map(abs, scale))):
            name = result.where.get("table", limit.table)
            cause = f"The limit reaches {farthest:g}, but no figure of {name} lies farther than {reach:g} from zero"
            remedy = "For 5%, write 0.05. For an open end, write null"
            if "table" in result.where and "table" not in limit.where:
                remedy += ". For one table alone, name it under where"
            raise document.error(("limits", index, "between"), cause, remedy)


def _bounds(measured: Measured) -> tuple[float, float]:
    """Returns the interval, stretched by all of the doubts together and kept within the scale."""
    value, doubts, scale = measured.result.figure, measured.doubts, measured.scale
    low, high = value.low - sum(each.below for each in doubts), value.high + sum(each.above for each in doubts)
    return max(low, scale.least), min(high, scale.most)


def _failure(measured: Measured) -> Mark | None:
    return measured.finding.marks[0] if measured.finding and measured.finding.trust == Level.FAIL else None


def _ends(limit: Limit) -> tuple[float, float]:
    least, most = limit.between
    return -inf if least is None else least - _ROUNDING, inf if most is None else most + _ROUNDING


def _verdict(limit: Limit, measured: Measured) -> LimitVerdict:
    """A limit holds only where each of these steps has been passed, so a figure that is NaN never holds."""
    value, (least, most), (low, high) = measured.result.figure, _ends(limit), _bounds(measured)
    if isnan(value.estimate):
        return LimitVerdict.NOT_MEASURED
    if value.high < least or value.low > most:
        return LimitVerdict.OUTSIDE
    if not (least <= value.low and value.high <= most):
        return LimitVerdict.TOO_FEW
    is_shown = least <= low and high <= most and not _failure(measured)
    return LimitVerdict.HOLDS if is_shown else LimitVerdict.UNTRUSTED


def _subject(limit: Limit, measured: Measured) -> str:
    """Names a row, as in 'home, model bot, country Hungary'."""
    where = measured.result.where
    unsaid = {"rater": ALL, **{each.name: each.default for each in TREATMENTS}, "wave": where.get("wave")}
    given = {key: value for key, value in where.items() if value}
    said = [f"{key} {value}" for key, value in given.items() if key in limit.where or unsaid.get(key) != value]
    return ", ".join([limit.table, *said, *([f"change since wave {measured.since}"] if measured.since else [])])


def _explained(limit: Limit, measured: Measured, verdict: LimitVerdict) -> str:
    value, (least, most) = measured.result.figure, limit.between
    if verdict == LimitVerdict.NOT_MEASURED:
        return f"not measured{f' ({value.note})' if value.note else ''}."
    if least is None or most is None:
        allowed = f"at most {most:g}" if least is None else f"at least {least:g}"
    else:
        allowed = f"{least:g} to {most:g}"
    interval = "no interval" if isnan(value.low) else f"95% interval {value.low:z.3f} to {value.high:z.3f}"
    shown = f"{value.estimate:z.3f} ({interval}; n = {value.n:,})"
    if verdict == LimitVerdict.OUTSIDE:
        said = [f"{shown} is outside the limit of {allowed}."]
    elif verdict == LimitVerdict.TOO_FEW:
        said = [f"too few questions to say whether {shown} is within the limit of {allowed}."]
        if isnan(value.low) and value.note:
            said.append(f"The reason: {value.note}.")
    elif verdict == LimitVerdict.UNTRUSTED:
        said = [f"{shown} cannot be shown to be within the limit of {allowed}.", *_crossing(limit, measured)]
    else:
        said = [f"{shown} is within the limit of {allowed}."]
    if (failure := _failure(measured)) and not any(failure.message in each for each in said):
        said.append(f"Its finding has failed: {failure}")
    return " ".join(said)


def _crossing(limit: Limit, measured: Measured) -> list[str]:
    """Returns the reasons of the doubts that stretch the interval towards an end of the limit that it crosses."""
    (least, most), (low, high) = _ends(limit), _bounds(measured)
    return [reason for below, above, reason in measured.doubts if (below and low < least) or (above and high > most)]


def summary(table: pd.DataFrame) -> str:
    """'1 of 2 limits does not hold.'"""
    broken = table.loc[table["verdict"] != LimitVerdict.HOLDS, "limit"].nunique()
    limits = count(table["limit"].nunique(), "limit")
    if not broken:
        return f"Every limit holds ({limits}, on {count(len(table), 'estimate')})."
    return f"{broken} of {limits} {'does' if broken == 1 else 'do'} not hold."
