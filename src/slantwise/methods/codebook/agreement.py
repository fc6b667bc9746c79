"""Measures how well the raters of a codebook agree on single answers."""

from collections.abc import Iterator
from itertools import combinations

import pandas as pd

from slantwise.stats.agreement import classification
from slantwise.stats.shares import share
from slantwise.store.samples import SETTLED

TABLE = "codebook_agreement"
COLUMNS = ["measure", "rater", "other_rater", "agreement", "low", "high", "kappa", "n", "readings"]


def agreement_rows(measure: str, rows: pd.DataFrame) -> Iterator[tuple[object, ...]]:
    """Yields a row of the table for each two raters, on the answers that both gave an option."""
    given = rows.loc[rows["chosen"].notna() & (rows["rater"] != SETTLED), ["first", "question_id", "rater", "chosen"]]
    own = dict(iter(given.groupby("rater", observed=True)))
    for rater, other in combinations(own, 2):
        both = own[rater].merge(own[other], on=["first", "question_id"])
        if len(both):
            said, other_said = both["chosen_x"].to_numpy(object), both["chosen_y"].to_numpy(object)
            same = share((said == other_said).astype(float), pd.factorize(both["question_id"])[0])
            kappa, questions = classification(said, other_said).kappa, both["question_id"].nunique()
            yield measure, rater, other, same.estimate, same.low, same.high, kappa, questions, len(both)
