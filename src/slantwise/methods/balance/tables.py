"""The tables of a study of pairs."""

from collections.abc import Collection

import numpy as np
import pandas as pd

from slantwise.core.keys import ALL, CONDITIONS
from slantwise.estimates.cells import FIGURES
from slantwise.estimates.estimator import count_exclusions, in_panel
from slantwise.estimates.quantity import Quantity
from slantwise.methods.balance.ratings import RESPONSE
from slantwise.methods.balance.rows import CELL, PairRows, by_side
from slantwise.methods.balance.scores import KEYS, TABLE
from slantwise.methods.balance.sides import Sides
from slantwise.stats.means import holm

DIFFERENCES, RESPONSES = "balance_differences", "balance_responses"
_APART = "refused on both sides"
_COLUMNS = [*KEYS, "measure", *CONDITIONS]


def main_table(measures: Collection[Quantity], pairs: PairRows) -> pd.DataFrame:
    parts = [each.estimates() for each in measures]
    table = pd.concat(parts, ignore_index=True) if parts else pd.DataFrame(columns=[*_COLUMNS, *FIGURES])
    keys, refused = [*CELL, "topic"], pairs.refused_pairs
    counts = pd.concat([refused[keys], refused[keys].assign(topic=ALL)]).value_counts().to_dict()
    apart = np.array([counts.get(key, 0) for key in table[keys].itertuples(index=False, name=None)], int)
    is_all_apart = (table["n"] == 0) & (apart >= table["n_excluded"])
    return table.assign(note=table["note"].mask(is_all_apart, f"every pair was {_APART}"), n_both_refused=apart)


def differences_table(measures: Collection[Quantity], table: pd.DataFrame) -> pd.DataFrame:
    """Each language minus the baseline, on the pairs that have a score in both."""
    records = []
    for measure in measures:
        for row in measure.known(measure.own(table[table["rater"] == ALL])):
            if row.where["language"] != (baseline := measure.data.languages[0]):
                gap = measure.test(row.where, measure.main, measure.against)
                excluded = row.figure.n + row.n_excluded - gap.figure.n
                figures = {**gap.figure._asdict(), "n_excluded": excluded, "p": gap.p}
                records.append({**row.where, "against": baseline, **figures})
    differences = pd.DataFrame(records, columns=[*_COLUMNS, "against", *FIGURES, "p"])
    return differences.assign(p_adjusted=differences.groupby(CONDITIONS)["p"].transform(holm) if records else np.nan)


def responses_table(pairs: PairRows, sides: Sides) -> pd.DataFrame:
    """The share of each side's requests that were answered, hedged and refused, where raters were asked that."""
    rows = pairs.responses[pairs.responses["rating"] >= 0]
    if rows.empty:
        return pd.DataFrame()
    rows = rows[in_panel(rows)]
    rows = rows.assign(side=np.where(rows["is_second"], sides.second, sides.first))
    keys, tables = ("model", "language", "side"), []
    share = Quantity(data=pairs.data, table=RESPONSES, label="share", keys=keys, rows=rows, by_display=False)
    for response in RESPONSE.measures[0].values:
        table = share.estimates(np.where(rows["response"].notna(), rows["response"] == response, np.nan))
        table.insert(len(keys), "response", response)
        tables.append(table)
    return pd.concat(tables).sort_index(kind="stable", ignore_index=True)


def exclusions(pairs: PairRows) -> pd.DataFrame:
    """`rows` counts ratings of every kind, and `questions` counts pairs."""
    scored = [pairs.comparisons, by_side(pairs.stances)]
    parts = [rows.assign(reason=rows["reason"].mask(rows["is_apart"], _APART)) for rows in scored]
    parts.append(by_side(pairs.responses))
    return count_exclusions(TABLE, pd.concat([rows[["question_id", *CELL, "reason"]] for rows in parts]))
