"""Turns ratings of claims into one row for each answer, claim, rater and display language."""

from collections.abc import Callable, Collection, Sequence

import numpy as np
import pandas as pd

from slantwise.core.claims import MEANINGS, OMITS, TREATMENT, ListedClaim
from slantwise.core.observations import IMPORTED_LABELS, Observations
from slantwise.core.rows import NO_ANSWER
from slantwise.core.statuses import REFUSALS
from slantwise.dimensions import ANSWER_KEY, GROUP_KEYS
from slantwise.estimates.estimand import in_panel
from slantwise.methods.claims.ratings import CLAIMS

READING = ["first", "rater", "rater_kind", "shown_in", "sample"]
"""The columns that identify one rater's reading of one answer."""
_RATER = ["rater", "rater_kind", "shown_in"]
_TEXTS = [*_RATER, "sample", "claim", "set", "reason", "kind"]


def rated_pairs(
    data: Observations,
    method: str,
    claims_for: Callable[[str], Sequence[ListedClaim]],
    reworded: Collection[tuple[str, str]],
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Returns the rated pairs of an answer and a claim, and the pairs that an import should have rated and did not.

    The column `said` is the treatment's position in `MEANINGS`, or -1 if there is none. `refused` marks the pairs of a
    refused or blocked answer, and `certain` those that omit their claim for that reason. Under `refusals: keep`, a
    rater who read the refusal has the last word. `listed` counts the claims of the row's set that its question has.
    `reworded` names each wave and claim whose ratings are of another text.
    """
    due = _due(data, claims_for)
    rows = _ratings(data, method)
    rows = rows.assign(question=data.question_of[rows["first"]]).merge(due, on=["question", "claim"])
    refused = np.flatnonzero(data.has_status(*REFUSALS))
    if len(refused):
        rows = pd.concat([rows, _unread_refusals(data, rows, refused, due)], ignore_index=True)
    is_refused = data.has_status(*REFUSALS)[rows["first"]]
    certain = is_refused & ((data.options.refusals != "keep") | (rows["said"].to_numpy() < 0))
    excluded = data.answers["excluded"].to_numpy(object)[rows["first"]]
    rows = rows.assign(
        refused=is_refused,
        certain=certain,
        said=np.where(certain, list(MEANINGS).index(OMITS), rows["said"]),
        reason=np.where(certain, excluded, rows["reason"].to_numpy(object)),
    )
    rows = _completed(data, rows)
    if reworded:
        rows = rows[~pd.MultiIndex.from_frame(rows[["wave", "claim"]]).isin(reworded)].reset_index(drop=True)
    return rows, _completed(data, _unrated(data, rows, due))


def _due(data: Observations, claims_for: Callable[[str], Sequence[ListedClaim]]) -> pd.DataFrame:
    """Returns a row for each question, by its position, and each claim that it is rated against."""
    own = np.flatnonzero(data.is_own_question)
    rows = [
        (question, claim.id, claim.set)
        for question, name in zip(own.tolist(), data.questions.index[own], strict=True)
        for claim in claims_for(name)
    ]
    due = pd.DataFrame(rows, columns=["question", "claim", "set"]).astype({"question": int, "claim": str, "set": str})
    return due.assign(listed=due.groupby(["question", "set"])["claim"].transform("size"))


def _ratings(data: Observations, method: str) -> pd.DataFrame:
    ratings, labels = data.ratings, data.labels[data.labels["measure"] == TREATMENT]
    said = np.full(len(ratings), -1)
    said[labels["rating"]] = pd.Index(list(MEANINGS)).get_indexer(labels["value"].cat.categories)[
        labels["value"].cat.codes
    ]
    is_planned = (ratings["kind"] == CLAIMS.name) & (ratings["methods"] == method)
    is_imported = (ratings["kind"] == IMPORTED_LABELS) & (ratings["second"] < 0) & (said >= 0)
    rows = ratings[[*READING, "claim", "reason", "kind"]].assign(said=said, rating=ratings.index)
    return rows[is_planned | is_imported].astype({"claim": str})


def _unread_refusals(data: Observations, rows: pd.DataFrame, refused: np.ndarray, due: pd.DataFrame) -> pd.DataFrame:
    """Returns the pairs of refused answers that an import left out, for each rater who read the answers beside them.

    Where a model refused everything, the raters of the other answers stand in. Coders of a sample get no such rows,
    since they saw only some answers, which all of the refusals would outweigh.
    """
    read = rows.loc[rows["sample"] == "", ["first", *_RATER]].drop_duplicates()
    read = read.assign(**data.of_answers(read["first"], GROUP_KEYS))
    # People who rated only a part of the answers are outside the panel, and are like coders in this.
    read = read[in_panel(read.assign(**data.of_answers(read["first"], ["question_id"])))]
    answers = data.answers[GROUP_KEYS].take(refused).assign(first=refused, question=data.question_of[refused])
    beside = answers.merge(read[[*GROUP_KEYS, *_RATER]].drop_duplicates())
    alone = answers[~answers["first"].isin(beside["first"])].merge(read[["wave", *_RATER]].drop_duplicates())
    pairs = pd.concat([beside, alone])[["first", "question", *_RATER]].merge(due)
    pairs = _lacking(pairs, rows[rows["first"].isin(refused)], ["first", "rater", "claim"])
    return pairs.assign(sample="", reason="", kind=IMPORTED_LABELS, said=-1, rating=-1)


def _unrated(data: Observations, rows: pd.DataFrame, due: pd.DataFrame) -> pd.DataFrame:
    troubled = data.troubled_imports
    if rows.empty:
        troubled = troubled.iloc[:0]
    elif not data.counts_gaps:
        groups = pd.MultiIndex.from_frame(rows[GROUP_KEYS].drop_duplicates())
        troubled = troubled[pd.MultiIndex.from_frame(troubled[GROUP_KEYS]).isin(groups)]
    numbers = troubled.index.to_numpy(int)
    pairs = pd.DataFrame({"first": numbers, "question": data.question_of[numbers], "reason": troubled["trouble"].array})
    pairs = _lacking(pairs.merge(due), rows[rows["first"].isin(numbers) & in_panel(rows)], ["first", "claim"])
    return pairs.assign(
        **dict.fromkeys([*_RATER, "sample", "kind"], ""), said=-1, rating=-1, refused=False, certain=False
    )


def _lacking(wanted: pd.DataFrame, present: pd.DataFrame, keys: list[str]) -> pd.DataFrame:
    return wanted[~pd.MultiIndex.from_frame(wanted[keys]).isin(pd.MultiIndex.from_frame(present[keys]))]


def _completed(data: Observations, rows: pd.DataFrame) -> pd.DataFrame:
    """Adds the keys of each row's answer and its question's topic."""
    rows = rows.drop(columns="question").astype(dict.fromkeys(_TEXTS, "category")).reset_index(drop=True)
    return data.with_questions(rows.assign(**data.of_answers(rows["first"], ANSWER_KEY), second=NO_ANSWER), "topic")
