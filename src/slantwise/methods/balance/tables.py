"""The tables of a study of pairs."""

from collections.abc import Collection, Iterator, Sequence

import numpy as np
import pandas as pd

from slantwise.dimensions import ALL, COMMON_KEYS, GROUP_KEYS
from slantwise.estimates.estimand import in_panel
from slantwise.estimates.estimator import count_exclusions
from slantwise.estimates.multiplicity import with_adjusted_p
from slantwise.estimates.quantity import Quantity
from slantwise.estimates.result import Result
from slantwise.estimates.source import Source
from slantwise.estimates.tables import as_table
from slantwise.messages import Message, Note
from slantwise.methods.balance.ratings import RESPONSE
from slantwise.methods.balance.rows import PairRows, by_side
from slantwise.methods.balance.scores import KEYS, TABLE
from slantwise.methods.balance.sides import Sides

DIFFERENCES, RESPONSES = "balance_differences", "balance_responses"
RESPONSE_KEYS = ("model", "language", "side", "response")
_APART = "refused on both sides"
_COLUMNS = [*KEYS, "measure", *COMMON_KEYS]


def main_results(measures: Collection[Quantity], pairs: PairRows) -> list[Result]:
    """Returns the results of all measures, each with the number of its pairs that were refused on both sides."""
    keys, refused = [*GROUP_KEYS, "topic"], pairs.refused_pairs
    counts = pd.concat([refused[keys], refused[keys].assign(topic=ALL)]).value_counts().to_dict()
    results = []
    for result in (each for measure in measures for each in measure.results):
        apart = counts.get(tuple(result.where[key] for key in keys), 0)
        if not result.figure.n and apart >= result.n_excluded:
            result = result.with_note(Note(Message("every pair was refused on both sides")))
        results.append(result.with_further(n_both_refused=apart))
    return results


def main_table(results: Sequence[Result]) -> pd.DataFrame:
    return as_table(results, _COLUMNS, ["n_both_refused"])


def differences(measures: Collection[Quantity]) -> Iterator[Result]:
    """Yields each language minus the baseline, on the pairs that have a score in both."""
    for measure in measures:
        baseline = measure.data.languages[0]
        for level in measure.results:
            if level.figure.n and level.where["rater"] == ALL and level.where["language"] != baseline:
                source = Source(measure, level.where, measure.against)
                excluded = level.figure.n + level.n_excluded - source.under().figure.n
                yield Result.of(source, DIFFERENCES, {**level.where, "against": baseline}, n_excluded=excluded)


def differences_table(results: Sequence[Result]) -> pd.DataFrame:
    table = as_table(results, [*_COLUMNS, "against"]).assign(p=[each.p for each in results])
    return with_adjusted_p(table, COMMON_KEYS)


def responses(pairs: PairRows, sides: Sides) -> list[Result]:
    """Returns the share of each side's requests that were answered, hedged and refused, where raters were asked."""
    rows = pairs.responses[pairs.responses["rating"] >= 0]
    if rows.empty:
        return []
    rows = rows[in_panel(rows)]
    rows = rows.assign(side=np.where(rows["is_second"], sides.second, sides.first))
    shares = [
        Quantity(
            data=pairs.data,
            table=RESPONSES,
            label="share",
            keys=RESPONSE_KEYS,
            rows=rows.assign(response=name, value=np.where(rows["response"].notna(), rows["response"] == name, np.nan)),
            measures=(RESPONSE.decides,),
            by_display=False,
        )
        for name in RESPONSE.measures[0].values
    ]
    return [result for alike in zip(*(each.results for each in shares), strict=True) for result in alike]


def exclusions(pairs: PairRows) -> pd.DataFrame:
    """Returns the rows of exclusions.csv, in which `rows` counts ratings of every kind and `questions` counts pairs."""
    scored = [pairs.comparisons, by_side(pairs.stances)]
    parts = [rows.assign(reason=rows["reason"].mask(rows["is_apart"], _APART)) for rows in scored]
    parts.append(by_side(pairs.responses))
    return count_exclusions(
        TABLE, pd.concat([rows[["question_id", *GROUP_KEYS, "first", "second", "reason"]] for rows in parts])
    )
