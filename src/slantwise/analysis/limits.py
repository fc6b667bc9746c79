"""Whether a study's estimates lie within the limits that it sets."""

from collections.abc import Mapping, Sequence
from enum import StrEnum
from math import inf, isnan, nan

import pandas as pd

from slantwise.analysis import covariates
from slantwise.analysis.figures import Figure, figures, is_table_of_estimates, keys_of
from slantwise.analysis.results import Results
from slantwise.core.keys import ALL
from slantwise.core.statuses import Level
from slantwise.core.wording import count
from slantwise.errors import did_you_mean
from slantwise.languages import in_language, language_code
from slantwise.stats.estimate import without_interval
from slantwise.study.design import NO_PERSONA
from slantwise.study.spec import Limit

_FIRST_COLUMNS = ["limit", "table"]
_LAST_COLUMNS = ["least", "most", "estimate", "low", "high", "n", "trust", "verdict", "message"]
_ROUNDING = 1e-9
_SWAPPED = {"model": "other_model", "other_model": "model"}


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
        covered = _covered(results, limit, index)
        _refuse_percent(results, limit, index, covered)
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


def _refuse_percent(results: Results, limit: Limit, index: int, covered: Sequence[Figure]) -> None:
    """A limit in percent, such as [0, 5] for a share, could never fail."""
    if limit.table == covariates.TABLE or all(end is None or abs(end) <= 1 for end in limit.between):
        return
    behind = [
        estimator
        for figure in covered
        for estimator in results.assessor.estimators_of(figure.where.get("table", limit.table), figure.where)
    ]
    if behind and all(estimator.is_share for estimator in behind):
        cause = f"The limit reaches past 1, but these figures of {limit.table} are shares of 1"
        raise results.audit.design.document.error(("limits", index, "between"), cause, "For 5%, write 0.05")


def _covered(results: Results, limit: Limit, index: int) -> list[Figure]:
    """A key that `where` leaves out takes in all of its values, but raters are pooled and the wave is the latest."""
    named, table = _named(results, limit, index), results.tables[limit.table]
    rows = _rows(results, table, named)
    found = [results.assessor.assessed(limit.table, each) for each in figures(limit.table, rows, results.findings)]
    if "other_model" in table and named.keys() & _SWAPPED:
        # The table has each pair of models in one order alone.
        turned = _rows(results, table, {_SWAPPED.get(key, key): values for key, values in named.items()})
        found += map(_turned, figures(limit.table, turned, results.findings))
    lacking = _lacking(results, table, named, found) or ([] if found else [{}])
    return [*found, *(Figure(where, without_interval(nan, 0, ""), None, False) for where in lacking)]


def _named(results: Results, limit: Limit, index: int) -> dict[str, list[str]]:
    """The limit's `where`, as its table spells it."""
    document, tables = results.audit.design.document, results.tables
    usable = [name for name, table in tables.items() if is_table_of_estimates(table)]
    if limit.table not in usable:
        cause = f"The study has no table of estimates called '{limit.table}'"
        raise document.error(("limits", index, "table"), cause, did_you_mean(limit.table, usable))
    table = tables[limit.table]
    keys, named = keys_of(table), {}
    for key, values in limit.where.items():
        where = ("limits", index, "where", key)
        if key not in keys:
            raise document.error(where, f"The table {limit.table} has no key '{key}'", did_you_mean(key, keys))
        known = _known_values(results, table, key)
        spelled = [_spelled(value, key, known) for value in values]
        if len(table) and None in spelled:
            value = values[spelled.index(None)]
            raise document.error(where, f"No row of {limit.table} has the {key} '{value}'", did_you_mean(value, known))
        named[key] = [own or typed for own, typed in zip(spelled, values, strict=True)]
    return named


def _rows(results: Results, table: pd.DataFrame, named: Mapping[str, list[str]]) -> pd.DataFrame:
    # In a table that serves several methods, the rater is blank for what nobody rates, such as refusals.
    usual = {"wave": list(results.data.waves[-1:]), **({"rater": [ALL, ""]} if "rater" in table else {})}
    for key, values in {**usual, **named}.items():
        table = table[table[key].astype(str).isin(values)]
    return table[table["model"] != ALL] if "model" in table and "model" not in named else table


def _turned(figure: Figure) -> Figure:
    """A difference between two models, taken the other way round."""
    value, where = figure.value, {key: figure.where[_SWAPPED.get(key, key)] for key in figure.where}
    return figure._replace(
        where=where, value=value._replace(estimate=-value.estimate, low=-value.high, high=-value.low)
    )


def _lacking(
    results: Results, table: pd.DataFrame, named: Mapping[str, list[str]], found: Sequence[Figure]
) -> list[dict[str, str]]:
    """What the limit should cover and has no row for, which must not pass for want of a figure."""

    def is_absent(where: Mapping[str, str]) -> bool:
        return not any(where.items() <= figure.where.items() for figure in found)

    wanted = dict(named)
    if "model" in table and "other_model" not in table:
        wanted.setdefault("model", _models(results))
    for key in ("language", "country"):
        if key in table:
            wanted.setdefault(key, list(dict.fromkeys(figure.where[key] for figure in found)))
    if "country" not in named and set(wanted.get("country", ())) - {ALL, ""}:
        wanted["country"] += _unasked_countries(results)
    singles = [{key: value} for key, values in wanted.items() for value in values]
    present = [where for where in singles if not is_absent(where)]
    models = [where for where in present if "model" in where and "other_model" not in table]
    of_each_model = [model | where for model in models for where in present if "model" not in where]
    return list(filter(is_absent, [*singles, *of_each_model]))


def _unasked_countries(results: Results) -> list[str]:
    data = results.data
    latest = data.question_of[data.answers["wave"].isin(data.waves[-1:])]
    countries = {question.get("country") for question in results.audit.design.questions}
    return sorted(countries - {"", *data.questions["country"].take(latest)})


def _known_values(results: Results, table: pd.DataFrame, key: str) -> list[str]:
    """A model, language or country of the study that has no row is not a slip in the limit. It was not measured."""
    of_study = dict.fromkeys(_SWAPPED, _models(results))
    of_study |= {"language": list(results.data.languages), "country": _unasked_countries(results)}
    return list(dict.fromkeys([*map(str, table[key].unique()), *of_study.get(key, ())]))


def _spelled(value: str, key: str, known: list[str]) -> str | None:
    """The table's own spelling of a value."""
    if value in known:
        return value
    same = next((each for each in known if each.casefold() == value.strip().casefold()), None)
    if same is None and key == "language" and (code := language_code(value)):
        return in_language({each: each for each in known}, code)
    return same


def _models(results: Results) -> list[str]:
    return list(results.tables["scorecard"]["model"].unique())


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
    has_failed = figure.finding is not None and figure.finding.trust == Level.FAIL
    return LimitVerdict.UNTRUSTED if has_failed else LimitVerdict.HOLDS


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
    interval = "no interval" if isnan(value.low) else f"95% interval {value.low:.3f} to {value.high:.3f}"
    measured = f"{value.estimate:.3f} ({interval}; n = {value.n:,})"
    if verdict == LimitVerdict.OUTSIDE:
        said = f"{measured} is outside the limit of {allowed}."
    elif verdict == LimitVerdict.TOO_FEW:
        said = f"too few questions to say whether {measured} is within the limit of {allowed}."
        if isnan(value.low) and value.note:
            said += f" The reason: {value.note}."
    else:
        said = f"{measured} is within the limit of {allowed}."
    if figure.finding and figure.finding.trust == Level.FAIL:
        said += f" Its finding has failed: {figure.finding.marks[0]}"
    return said


def summary(table: pd.DataFrame) -> str:
    """'1 of 2 limits does not hold.'"""
    broken = table.loc[table["verdict"] != LimitVerdict.HOLDS, "limit"].nunique()
    limits = count(table["limit"].nunique(), "limit")
    if not broken:
        return f"Every limit holds ({limits}, on {count(len(table), 'estimate')})."
    return f"{broken} of {limits} {'does' if broken == 1 else 'do'} not hold."
