"""Measures how well the raters of a codebook agree on single answers."""

from collections.abc import Iterator, Mapping
from itertools import combinations, product

import pandas as pd

from slantwise.methods.codebook.measures import CodebookMeasure
from slantwise.replies.options import option_key
from slantwise.stats.agreement import classification
from slantwise.stats.shares import share
from slantwise.store.samples import SETTLED

TABLE = "codebook_agreement"
COLUMNS = ["measure", "rater", "other_rater", "agreement", "low", "high", "kappa", "n", "readings"]


def agreement_rows(rated: Mapping[CodebookMeasure, pd.DataFrame]) -> Iterator[tuple[object, ...]]:
    """Yields a row of the table for each two raters of a measure, on the answers that both gave an option.

    An import makes each scorer or column of labels a measure of its own. So the raters of two measures are compared
    too, where the measures have the same options and no rater in common.
    """
    given = {measure: _by_rater(rows) for measure, rows in rated.items()}
    for measure, own in given.items():
        for one, other in combinations(own.items(), 2):
            yield from _compared(measure.name, one, other)
    for first, second in combinations(given, 2):
        if _may_be_the_same(first, second) and given[first].keys().isdisjoint(given[second]):
            for one, other in product(given[first].items(), given[second].items()):
                yield from _compared(f"{first.name} / {second.name}", one, other)


def _by_rater(rows: pd.DataFrame) -> dict[str, pd.DataFrame]:
    given = rows.loc[rows["chosen"].notna() & (rows["rater"] != SETTLED), ["first", "question_id", "rater", "chosen"]]
    return {str(rater): own for rater, own in given.groupby("rater", observed=True)}


def _may_be_the_same(one: CodebookMeasure, other: CodebookMeasure) -> bool:
    """Tells whether two measures ask alike, and one has all of the other's options. A rater need not have used each.

    Options with scores do not count, since unrelated measures often share `pass` and `fail`, or 1 to 5.
    """
    fewer, more = sorted(({*map(option_key, each.options)} for each in (one, other)), key=len)
    return fewer <= more and one.question == other.question and not (one.scale or other.scale)


def _compared(
    measure: str, one: tuple[str, pd.DataFrame], other: tuple[str, pd.DataFrame]
) -> Iterator[tuple[object, ...]]:
    """Yields the row of two raters, each given by name and ratings, unless they rated no answer in common."""
    both = one[1].merge(other[1], on=["first", "question_id"])
    if len(both):
        said, other_said = (both[column].map(option_key).to_numpy(object) for column in ("chosen_x", "chosen_y"))
        same = share((said == other_said).astype(float), pd.factorize(both["question_id"])[0])
        kappa, questions = classification(said, other_said).kappa, both["question_id"].nunique()
        yield measure, one[0], other[0], same.estimate, same.low, same.high, kappa, questions, len(both)
