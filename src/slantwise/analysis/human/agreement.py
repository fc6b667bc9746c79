"""Measures how well judges agree with people, and people with one another."""

from collections.abc import Collection, Sequence
from itertools import combinations

import numpy as np
import pandas as pd

from slantwise.coding.readings import CATEGORY, ITEM, commonest, human_truth
from slantwise.core.claims import QUOTATION
from slantwise.core.observations import Observations
from slantwise.core.rows import NO_ANSWER
from slantwise.dimensions import ANSWER_KEY
from slantwise.stats.agreement import classification
from slantwise.stats.shares import share
from slantwise.store.samples import SETTLED

_NOT_CLASSES = (CATEGORY, "length", "reasoning", QUOTATION)
_MOST_CLASSES = 20
_EXTENT = ["low", "high", "kappa", "n", "readings"]


def classed(verdicts: pd.DataFrame, categorical: Collection[str]) -> pd.DataFrame:
    """Returns the verdicts on the measures that take one of a few values. Those in `categorical` are known to."""
    is_few = verdicts.groupby("measure")["value"].transform("nunique") <= _MOST_CLASSES
    return verdicts[verdicts["measure"].isin(categorical) | (is_few & ~verdicts["measure"].isin(_NOT_CLASSES))]


def judge_tables(verdicts: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Returns the judges' scores and confusion matrices. Each reading, in any order and language, is one prediction."""
    readings = verdicts[~verdicts["is_human"]].merge(human_truth(verdicts), on=ITEM)
    by_people = verdicts[verdicts["is_human"]]
    scores, confusion = [], []
    for (measure, rater), rows in readings.groupby(["measure", "rater"]):
        found = classification(rows["truth"].to_numpy(object), rows["value"].to_numpy(object))
        is_coded = by_people.merge(rows[ITEM].drop_duplicates())["sample"] != ""
        labels = "coded" if is_coded.all() else "coded and imported" if is_coded.any() else "imported"
        extent = _extent(rows["truth"] == rows["value"], rows["question_id"], found.kappa)
        scores.append((measure, rater, found.accuracy, *extent, found.macro_f1, labels))
        confusion += [
            (measure, rater, truth, said, int(found.confusion[i, j]))
            for i, truth in enumerate(found.labels)
            for j, said in enumerate(found.labels)
        ]
    table = pd.DataFrame(scores, columns=["measure", "rater", "accuracy", *_EXTENT, "macro_f1", "human_labels"])
    table.insert(5, "macro_f1", table.pop("macro_f1"))
    return table, pd.DataFrame(confusion, columns=["measure", "rater", "people_said", "judge_said", "readings"])


def coder_table(verdicts: pd.DataFrame) -> pd.DataFrame:
    """Returns the agreement of each two people on the items that both labelled, before disagreements were settled."""
    table = []
    for measure, rows in _own_labels(verdicts).groupby("measure"):
        own = dict(iter(rows.groupby("rater")))
        for coder, other in combinations(own, 2):
            both = own[coder].merge(own[other], on=[*ITEM, "question_id"])
            if len(both):
                found = classification(both["value_x"].to_numpy(object), both["value_y"].to_numpy(object))
                extent = _extent(both["value_x"] == both["value_y"], both["question_id"], found.kappa)
                table.append((measure, coder, other, found.accuracy, *extent))
    return pd.DataFrame(table, columns=["measure", "coder", "other_coder", "agreement", *_EXTENT])


def answers_compared(verdicts: pd.DataFrame, measure: str, raters: Sequence[str]) -> np.ndarray:
    """Returns the row numbers of the answers on which two coders are compared, or one judge with people."""
    rows = verdicts[verdicts["measure"] == measure]
    sides = [rows[rows["rater"] == rater] for rater in raters]
    items = sides[0][ITEM].merge((sides[1] if sides[1:] else human_truth(rows))[ITEM].drop_duplicates())
    return np.setdiff1d(items[["one", "other"]].to_numpy(int), [NO_ANSWER])


def disagreement_table(data: Observations, verdicts: pd.DataFrame) -> pd.DataFrame:
    """Returns each person's label of each item on which people differ. The label `first` means the row's own answer."""
    own = _own_labels(verdicts)
    rows = own[own.groupby(ITEM)["value"].transform("nunique") > 1]
    settled = commonest(verdicts[verdicts["rater"] == SETTLED], ITEM).rename(columns={"value": SETTLED})
    rows = rows.merge(settled, "left", ITEM).sort_values(["question_id", *ITEM, "rater"], ignore_index=True)
    other = data.of_answers(rows["other"], ["model", "language"], "other_")
    keys = data.of_answers(rows["one"], ANSWER_KEY) | {k: v.where(rows["other"] >= 0) for k, v in other.items()}
    return pd.DataFrame(keys).join(rows[[*["claim"] * any(rows["claim"]), "measure", "rater", "value", SETTLED]])


def _own_labels(verdicts: pd.DataFrame) -> pd.DataFrame:
    return commonest(verdicts[verdicts["is_human"] & (verdicts["rater"] != SETTLED)], [*ITEM, "question_id", "rater"])


def _extent(hits: pd.Series, questions: pd.Series, kappa: float) -> tuple[float, float, float, int, int]:
    interval = share(hits.to_numpy(float), pd.factorize(questions)[0])
    return interval.low, interval.high, kappa, questions.nunique(), len(hits)
