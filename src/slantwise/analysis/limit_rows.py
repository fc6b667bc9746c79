"""The rows that a limit covers, and those that it should cover but that are not there."""

from collections.abc import Mapping, Sequence
from itertools import product
from math import nan

import pandas as pd

from slantwise.analysis.figures import Figure, figures, is_table_of_estimates, keys_of
from slantwise.analysis.results import Results
from slantwise.core.keys import ALL
from slantwise.errors import did_you_mean
from slantwise.estimates.cells import Keys, estimated
from slantwise.languages import in_language, language_code
from slantwise.stats.estimate import without_interval
from slantwise.study.spec import Limit

_SWAPPED = {"model": "other_model", "other_model": "model"}
_PLACE = ("table", "by", "level", "instrument", "language", "country", "topic", "persona", "wave")
"""The keys in which every model should have what any has."""


def covered_figures(results: Results, limit: Limit, index: int) -> list[Figure]:
    """A key that `where` leaves out takes in all of its values, but raters are pooled and the wave is the latest."""
    named, table = _named(results, limit, index), results.tables[limit.table]
    rows = _rows(results, table, named)
    found = _assessed(results, limit.table, rows)
    if "other_model" in table and named.keys() & _SWAPPED:
        # The table has each pair of models in one order alone.
        turned = _rows(results, table, {_SWAPPED.get(key, key): values for key, values in named.items()})
        found += map(_turned, _assessed(results, limit.table, turned))
    lacking = _lacking(results, table, named, found) or ([] if found else [{}])
    return [*found, *(Figure(where, without_interval(nan, 0, ""), None, False) for where in lacking)]


def _assessed(results: Results, table: str, rows: pd.DataFrame) -> list[Figure]:
    return [results.assessor.assessed(table, each) for each in figures(table, rows, results.findings)]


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
    waves = named.get("wave", list(results.data.waves[-1:]))
    wanted = dict(named)
    if "model" in table and "other_model" not in table:
        wanted.setdefault("model", _models(results, waves))
    if "country" not in named and {figure.where.get("country", "") for figure in found} - {ALL, ""}:
        wanted["country"] = _unasked_countries(results)
    present = {item for figure in found for item in figure.where.items()}
    absent = [(key, value) for key, values in wanted.items() for value in values if (key, value) not in present]
    if "other_model" in table:
        places = _places_of_differences(results, {**named, "wave": waves})
    else:
        of_any_model = _rows(results, table, {key: values for key, values in named.items() if key != "model"})
        places = [row.where for row in estimated(of_any_model, keys_of(table))]
    places = _with_every_country(results, [_place(where) for where in places])
    subjects = {wave: _subjects(results, table, named, wave) for wave in waves}
    has_row = {_identity(figure.where) for figure in found}
    expected = {_identity(where): where for where in (one | each for each in places for one in subjects[each["wave"]])}
    holes = [where for identity, where in expected.items() if identity not in has_row]
    return [*({key: value} for key, value in absent), *(each for each in holes if each.items().isdisjoint(absent))]


def _place(where: Keys) -> dict[str, str]:
    return {key: where[key] for key in _PLACE if where.get(key)}


def _identity(where: Keys) -> tuple[object, ...]:
    """A row's place, and its model or its two models in either order."""
    return frozenset(where[key] for key in _SWAPPED if key in where), *_place(where).items()


def _subjects(results: Results, table: pd.DataFrame, named: Mapping[str, list[str]], wave: str) -> list[dict[str, str]]:
    """The models of a wave that the limit speaks of, or their pairs."""
    keys, models = [key for key in _SWAPPED if key in table], _models(results, [wave])
    # Of a pair's two orders the last is kept, which is then the table's own.
    chosen = sorted(product(*(named.get(key, models) for key in keys)), reverse=len(keys) > 1)
    return [dict(zip(keys, each, strict=True)) for each in chosen if len(set(each)) == len(keys)]


def _with_every_country(results: Results, places: list[dict[str, str]]) -> list[dict[str, str]]:
    """Also in the languages that a country has questions in, though no model has answered them there."""
    if results.data.home_languages:
        return places
    written = {
        (code, question.get("country")) for question in results.audit.design.questions for code in question.texts
    }
    own = [where for where in places if where.get("country", ALL) != ALL]
    countries = dict.fromkeys((where.get("table"), where["country"]) for where in own)
    return places + [
        where | {"country": country}
        for where in own
        for table, country in countries
        if table == where.get("table") and (where.get("language"), country) in written
    ]


def _places_of_differences(results: Results, named: Mapping[str, list[str]]) -> list[dict[str, str]]:
    """Wherever any model has an estimate. A place that only one model has gives no row of differences."""
    estimators = [each for analysis in results.analyses.values() for each in (*analysis.estimators, *analysis.views)]
    cells = [{"table": each.table, **where, **each.part} for each in estimators for where in each.cells]
    wanted = {key: named[key] for key in named if key not in _SWAPPED}
    return [where for where in cells if all(where.get(key, "") in values for key, values in wanted.items())]


def _unasked_countries(results: Results) -> list[str]:
    data = results.data
    latest = data.question_of[data.answers["wave"].isin(data.waves[-1:])]
    countries = {question.get("country") for question in results.audit.design.questions}
    return sorted(countries - {"", *data.questions["country"].take(latest)})


def _known_values(results: Results, table: pd.DataFrame, key: str) -> list[str]:
    """A model, language or country of the study that has no row is not a slip in the limit. It was not measured."""
    of_study = dict.fromkeys(_SWAPPED, _models(results, results.data.waves[-1:]))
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


def _models(results: Results, waves: Sequence[str]) -> list[str]:
    answers = results.data.answers
    return sorted(answers.loc[answers["wave"].isin(waves), "model"].unique())
