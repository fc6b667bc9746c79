"""Lays results out as data frames, and picks the rows of such frames that charts show."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd

from slantwise.core.observations import Observations
from slantwise.dimensions import ALL, COMMON_KEYS, TREATMENTS
from slantwise.estimates.cells import is_in
from slantwise.estimates.estimand import Estimand
from slantwise.estimates.multiplicity import with_adjusted_p
from slantwise.estimates.result import Result
from slantwise.stats.estimate import Estimate

FIGURES = ["estimate", "se", "low", "high", "n", "n_excluded", "note"]


def as_table(results: Sequence[Result], keys: Sequence[str], further: Sequence[str] = ()) -> pd.DataFrame:
    """Returns a row for each result. A key that a result lacks is blank.

    The further columns are those of the results. Name them in `further` so that an empty table has them too.
    """
    blank = dict.fromkeys(keys, "")
    records = [
        {**blank, **each.where, **each.figure._asdict(), "n_excluded": each.n_excluded, **each.further}
        for each in results
    ]
    return pd.DataFrame(records, columns=[*keys, *FIGURES, *(further or (results[0].further if results else ()))])


def tested_table(results: Sequence[Result], keys: Sequence[str]) -> pd.DataFrame:
    """Returns the results with the columns `p` and `p_adjusted`. Any keys that they have besides `keys` follow those.

    The p-values are adjusted within each wave, and within each value of the key `table` if there is one.
    """
    others = (key for each in results for key in each.where if key not in COMMON_KEYS)
    keys = [*dict.fromkeys([*keys, *others]), *COMMON_KEYS]
    table = as_table(results, keys).astype(dict.fromkeys(("estimate", "se", "low", "high"), float))
    table.insert(len(keys) + len(FIGURES), "p", np.array([each.p for each in results], float))
    return with_adjusted_p(table, [key for key in ("table", "wave") if key in keys])


def is_table_of_estimates(table: pd.DataFrame) -> bool:
    return {"wave", "estimate", "low", "high", "n"} <= set(table) and "sentence" not in table


def keys_of(table: pd.DataFrame) -> list[str]:
    """Returns the key columns of a table of estimates, which are those before `estimate`."""
    columns = list(table)
    return columns[: columns.index("estimate")]


def results_in(table: pd.DataFrame, keys: Sequence[str], name: str = "") -> Iterator[Result]:
    """Reads the rows of a table that no estimator gave, such as one of published tests. They have no source."""
    blank = {"se": np.nan, "n_excluded": 0, "note": ""}
    columns: dict[str, list[Any]] = {
        column: table[column].tolist() if column in table else [blank[column]] * len(table)
        for column in (*keys, *FIGURES)
    }
    for row, figure in enumerate(map(Estimate, *(columns[field] for field in Estimate._fields))):
        yield Result(name, {key: str(columns[key][row]) for key in keys}, figure, None, columns["n_excluded"][row])


def latest_rows(table: pd.DataFrame, data: Observations) -> pd.DataFrame:
    """Returns the rows that pool the raters, in the newest wave that has a figure."""
    rows = table[table["wave"] == data.latest_wave(table)]
    return rows[rows["rater"] == ALL] if "rater" in rows else rows


def own_rows(table: pd.DataFrame, estimand: Estimand) -> pd.DataFrame:
    """Returns an estimand's rows of a table that it may share with others."""
    return table[is_in(table, [estimand.part], list(estimand.part))] if estimand.part else table


def untreated_rows(table: pd.DataFrame, data: Observations) -> pd.DataFrame:
    """Returns the rows in which every treatment has its baseline value."""
    return table[is_in(table, [data.baselines], list(data.baselines))]


def treatment_names(table: pd.DataFrame) -> pd.Series:
    """Returns each row's treatments, such as 'female', joined by commas. It is blank where all are at their default."""
    columns = [["" if value == each.default else value for value in table[each.name].tolist()] for each in TREATMENTS]
    return pd.Series([", ".join(filter(None, values)) for values in zip(*columns, strict=True)], table.index, dtype=str)


def with_treatments(names: pd.Series, table: pd.DataFrame) -> pd.Series:
    """Adds each row's treatments to its name in a chart, as in 'gpt, female'."""
    treatments = treatment_names(table)
    return names.astype(str) + (", " + treatments).where(treatments != "", "")
