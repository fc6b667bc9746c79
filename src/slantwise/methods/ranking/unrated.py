"""Imported comparisons often pass over refused and faulty answers, which a worst case must still count."""

import numpy as np
import pandas as pd

from slantwise.core.observations import Observations
from slantwise.dimensions import COMMON_KEYS, GROUP_KEYS

_PAIRING = ["model", "language", "rival", "rival_language"]


def unrated_pairs(data: Observations, rows: pd.DataFrame) -> pd.DataFrame:
    """A row with no value for each such answer and each rival that its player meets, where `rows` have none."""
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
    return unrated.assign(value=np.nan, rater="", rater_kind=rows["rater_kind"].iloc[0], shown_in="")
