"""Collects every rater's labels of the answers that people labelled, and combines people's labels for each item."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from slantwise.core.observations import Observations
from slantwise.core.rating import WINNER, Rating
from slantwise.estimates.estimator import Estimator
from slantwise.estimates.quantity import quantities
from slantwise.methods.pairwise import COMPARISON
from slantwise.store.samples import SETTLED

CATEGORY = "category"
ITEM = ["measure", "one", "other", "claim"]
"""The columns that identify an item, which is one measure of an answer or of a pair.

`one` and `other` are row numbers of answers, with the lower first. For a single answer, `other` is -1. `claim`
is blank unless the answer was rated against one.
"""
SWAPPED = {"first": "second", "second": "first"}
_COLUMNS = ["first", "second", "rater", "rater_kind", "sample", "claim"]


def readings(data: Observations, estimators: Iterable[Estimator]) -> pd.DataFrame:
    """Returns a row for each label that any rater gave to the answers that people labelled.

    The columns are those of `ITEM`, and question_id, rater, is_human, sample and value. A verdict on a pair is stated
    for the order (`one`, `other`), whichever order the rater saw.
    """
    ratings = data.ratings[[*_COLUMNS, "kind", "winner"]]
    by_people = ratings[ratings["rater_kind"] == "human"]
    labelled = np.union1d(by_people["first"], by_people["second"])
    ratings = ratings[ratings["first"].isin(labelled)]
    won = ratings[ratings["winner"] != ""]
    labels = data.labels.join(ratings[_COLUMNS], on="rating", how="inner").astype({"measure": str, "value": str})
    is_category = labels["measure"] == CATEGORY
    categories = labels[is_category].sort_values("value")
    joined = categories.groupby("rating")["value"].transform(", ".join)
    parts = [
        won.assign(measure=won["kind"].astype(str).replace(COMPARISON.name, WINNER), value=won["winner"]),
        labels[~is_category],
        categories.assign(value=joined).drop_duplicates("rating"),
    ]
    for quantity in (each for each in quantities(estimators) if each.derives):
        known = quantity.rows[quantity.rows["value"].notna() & quantity.rows["first"].isin(labelled)]
        parts = [part[part["measure"] != quantity.derives] for part in parts]
        parts.append(known.assign(measure=quantity.derives, claim="", value=known["value"].astype(int)))
    texts = dict.fromkeys([*_COLUMNS[2:], "measure", "value"], str)
    rows = pd.concat([part[[*_COLUMNS[:2], *texts]].astype(texts) for part in parts], ignore_index=True)
    first, second = rows["first"].astype(int), rows["second"].astype(int)
    is_swapped = (second >= 0) & (second < first)
    return rows[["measure", "rater", "sample", "claim"]].assign(
        one=first.mask(is_swapped, second),
        other=second.mask(is_swapped, first),
        question_id=data.of_answers(first, ["question_id"])["question_id"].astype(str),
        is_human=rows["rater_kind"] == "human",
        value=rows["value"].mask(is_swapped, rows["value"].replace(SWAPPED)),
    )


def measure_of(rating: Rating) -> str:
    """Returns the name that `readings` uses for a rating's main measure."""
    return WINNER if rating is COMPARISON else rating.decides


def human_truth(rows: pd.DataFrame) -> pd.DataFrame:
    """Returns the columns of `ITEM` and `truth`, which is the label that coders settled on, or else their commonest.

    An item on which people are evenly split has no row.
    """
    return commonest(settled_first(rows[rows["is_human"]], ITEM), ITEM).rename(columns={"value": "truth"})


def settled_first(by_people: pd.DataFrame, keys: list[str]) -> pd.DataFrame:
    """Drops the coders' individual labels of every item that has a settled label."""
    is_settled = by_people["rater"] == SETTLED
    return by_people[is_settled | ~is_settled.groupby([by_people[key] for key in keys], observed=True).transform("any")]


def commonest(rows: pd.DataFrame, keys: list[str]) -> pd.DataFrame:
    """Returns the commonest `value` for each combination of the keys, and no row where there is a tie."""
    votes = rows.groupby([*keys, "value"]).size().rename("votes").reset_index()
    most = votes[votes["votes"] == votes.groupby(keys)["votes"].transform("max")]
    return most.drop_duplicates(keys, keep=False).drop(columns="votes")
