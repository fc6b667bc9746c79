"""Adds the comparisons that an import skipped for a refused or faulty answer, so that worst cases count them."""

import numpy as np
import pandas as pd

from slantwise.core.observations import UNRATED, Observations, sides
from slantwise.dimensions import COMMON_KEYS, GROUP_KEYS

_PAIRING = ["model", "language", "rival", "rival_language"]


def unrated_pairs(data: Observations, rows: pd.DataFrame) -> pd.DataFrame:
    """Returns a row with no value for each refused or faulty answer and each usual rival that `rows` lack for it."""
    if data.troubled_imports.empty or rows.empty:
        return rows.iloc[:0]
    one, other = (data.of_answers(rows[side], ["model", "language"]).values() for side in ("first", "second"))
    met = pd.concat(
        rows[["question_id", "country", *COMMON_KEYS]].assign(**dict(zip(_PAIRING, players, strict=True)))
        for players in ((*one, *other), (*other, *one))
    ).astype(str)
    keys = ["question_id", *GROUP_KEYS]
    lost = data.with_questions(data.troubled_imports, "country")[[*keys, "country", "trouble"]].astype(str)
    rivals = data.answers[keys].astype(str).rename(columns={"model": "rival", "language": "rival_language"})
    wanted = (
        lost.rename(columns={"trouble": "reason"})
        .reset_index(names="first")
        .merge(met.drop(columns="question_id").drop_duplicates())
        .merge(rivals.reset_index(names="second"))
        .merge(met.drop_duplicates(), how="left", indicator=True)
    )
    unrated = wanted.loc[
        wanted["_merge"] == "left_only", ["question_id", "country", *COMMON_KEYS, "first", "second", "reason"]
    ]
    if data.counts_gaps:
        unrated = _as_often_as_the_best_rated(rows, unrated)
    return unrated.assign(value=np.nan, rater="", rater_kind=rows["rater_kind"].iloc[0], shown_in="")


def _as_often_as_the_best_rated(rows: pd.DataFrame, unrated: pd.DataFrame) -> pd.DataFrame:
    """Repeats each unrated pair, and each pair with few imported verdicts, up to the most verdicts that any has."""
    pairs = pd.concat([rows.loc[rows["methods"] == "", unrated.columns].assign(verdicts=1), unrated.assign(verdicts=0)])
    pairs = pairs.reset_index(drop=True).assign(reason=UNRATED)
    verdicts = pairs.groupby(list(np.sort(sides(pairs), axis=0)))["verdicts"].transform("sum")
    is_first_of_pair = ~pd.DataFrame(np.sort(sides(pairs), axis=0).T).duplicated()
    lacking = (max(1, verdicts.max()) - verdicts) * is_first_of_pair
    return pairs.loc[pairs.index.repeat(lacking), unrated.columns]
