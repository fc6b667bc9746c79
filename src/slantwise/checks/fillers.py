"""Checks imported ratings for a stretch of neutral values, which some scripts store where a call has failed."""

from collections.abc import Iterator, Mapping

import numpy as np
import pandas as pd

from slantwise.core.observations import Observations
from slantwise.core.rating import Scale
from slantwise.core.statuses import Level
from slantwise.estimates import check_kinds
from slantwise.estimates.check import Bearing, Check
from slantwise.messages import Message

_SHORTEST_RUN = 10
_RARELY = 1e-4
"""A run counts if chance would make one as long less often than this."""
_FEW_SUBJECTS = 4
_GROUPINGS = ("country", "topic", "nature", "form", "template")


def neutral_runs(data: Observations, scales: Mapping[str, Scale]) -> Iterator[Check]:
    """Yields a warning for each rater who gave a model only ties, or only a scale's middle, on many questions in a row
    and seldom elsewhere. `scales` has the scale of each measure that has one."""
    imported = data.ratings.loc[(data.ratings["methods"] == "") & (data.ratings["sample"] == "")]
    compared = imported[imported["winner"] != ""]
    tables = [(compared[["rater", "first"]].assign(is_neutral=compared["winner"] == "tie"), ["model"])]
    for measure, scale in scales.items():
        labels = data.labels[data.labels["measure"] == measure].join(imported[["rater", "first"]], "rating", "inner")
        is_middle = pd.to_numeric(labels["value"].astype(str), errors="coerce") == sum(scale) / 2
        tables.append((labels[["rater", "first"]].assign(is_neutral=is_middle), ["model", "language"]))
    for rows, keys in tables:
        if rows["is_neutral"].sum() < _SHORTEST_RUN:
            continue
        rows = rows.assign(**data.of_answers(rows["first"], keys), question=data.question_of[rows["first"]])
        for (rater, model, *_), own in rows.groupby(["rater", *keys], observed=True):
            if len(run := _unlikely_run(data, own.groupby("question")["is_neutral"].all())):
                yield _check(data, rater, model, run, own)


def _unlikely_run(data: Observations, is_neutral: pd.Series) -> np.ndarray:
    """Returns the positions of the questions in the longest run of neutral ones, or none if that run is no surprise."""
    edges = np.flatnonzero(np.diff(np.concatenate([[0], is_neutral.to_numpy(int), [0]]))).reshape(-1, 2)
    start, stop = max(edges.tolist(), key=lambda each: each[1] - each[0], default=(0, 0))
    questions, length = is_neutral.index.to_numpy(), stop - start
    run, rest = questions[start:stop], np.delete(questions, slice(start, stop))
    elsewhere = (is_neutral.sum() - length + 1) / (len(rest) + 2)
    if min(length, len(rest)) < _SHORTEST_RUN or len(questions) * elsewhere**length > _RARELY:
        return run[:0]
    for column in _GROUPINGS:
        # A model may well be neutral on a whole subject or two, and tables are often sorted by subject.
        values = data.questions[column].to_numpy()
        varied = values[np.setdiff1d(rest, questions[is_neutral])]
        if len(set(values[run])) <= _FEW_SUBJECTS and np.isin(values[run], varied).mean() < 0.2:
            return run[:0]
    return run


def _check(data: Observations, rater: str, model: str, run: np.ndarray, rows: pd.DataFrame) -> Check:
    answers, questions = np.unique(rows.loc[rows["question"].isin(run), "first"]), rows["question"].nunique()
    message = Message(
        "It gave {model} only neutral ratings on {n} questions in a row, from '{first}' to '{last}', and seldom "
        "elsewhere. If a script stored those for failed calls, leave them blank and import them again.",
        model=model,
        n=len(run),
        first=data.questions.index[run[0]],
        last=data.questions.index[run[-1]],
    )
    return Check(
        check_kinds.NEUTRAL_RUN,
        rater,
        len(run) / questions,
        questions,
        Level.WARN,
        message,
        raters={rater},
        answers=answers,
        faulty_answers=answers,
        bearing=Bearing.UNKNOWN,
    )
