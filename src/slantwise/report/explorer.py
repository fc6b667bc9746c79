"""The answers and verdicts that the page carries, packed for the explorer to unpack when it is first used."""

import base64
import gzip
import json
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from slantwise.core.keys import ANSWER_KEY
from slantwise.core.observations import Observations
from slantwise.hashing import chance
from slantwise.languages import language_name
from slantwise.report.links import Links, question_facets

MOST_CHARACTERS = 20_000_000
# What a row weighs besides its text, so that a study of many short texts is sampled too.
_ANSWER_WEIGHT, _RATING_WEIGHT = 200, 100
_ANSWER_COLUMNS = [*ANSWER_KEY, "answer", "status", "option", "excluded", "translation_fault", "model_version"]
_RATING_COLUMNS = ["kind", "rater", "rater_kind", "shown_in", "status", "winner", "reply", "reason", "detour", "via"]


class Packed(NamedTuple):
    data: str
    """JSON, gzipped, in base64."""
    questions: int
    of_questions: int


def pack(data: Observations, links: Links) -> Packed:
    translations = [f"translation_{code}" for code in data.languages if f"translation_{code}" in data.answers]
    sizes = _question_sizes(data, translations)
    sample = _sample(sizes)
    is_kept = data.answers["question_id"].isin(sample).to_numpy()
    is_rated = is_kept[data.ratings["first"].to_numpy()]
    # Column by column, since picking a frame's rows would first copy every text.
    answers = pd.DataFrame({name: data.answers[name].array[is_kept] for name in (*_ANSWER_COLUMNS, *translations)})
    ratings = data.ratings.loc[is_rated, [*_RATING_COLUMNS, "first", "second"]]
    labels = data.labels[is_rated[data.labels["rating"].to_numpy()]]
    # Rows are numbered anew. The -1 at the end is what -1, for no second answer, picks.
    answer_numbers, rating_numbers = np.append(np.cumsum(is_kept) - 1, -1), np.cumsum(is_rated) - 1
    questions = question_facets(data)
    questions = questions.loc[
        questions.index.isin(sample), [*links.question_facets, *(f"text_{c}" for c in data.languages)]
    ]
    content = {
        "languages": [[code, language_name(code)] for code in data.languages],
        "facets": links.facets,
        "questions": _columns(questions.reset_index()),
        "answers": _columns(answers),
        "ratings": _columns(ratings.assign(**{s: answer_numbers[ratings[s].to_numpy()] for s in ("first", "second")})),
        "labels": _columns(labels.assign(rating=rating_numbers[labels["rating"].to_numpy()])),
    }
    text = json.dumps(content, ensure_ascii=False, separators=(",", ":"), allow_nan=False)
    packed = gzip.compress(text.encode("utf-8", "backslashreplace"), compresslevel=4, mtime=0)
    return Packed(base64.b64encode(packed).decode("ascii"), len(sample), len(sizes))


def _question_sizes(data: Observations, translations: list[str]) -> pd.Series:
    answers, ratings = data.answers, data.ratings
    sizes = _ANSWER_WEIGHT + sum(_lengths(answers[column]) for column in ("answer", *translations))
    rated = np.bincount(ratings["first"], _RATING_WEIGHT + _lengths(ratings["reply"]), minlength=len(answers))
    return pd.Series(sizes + rated, index=answers.index).groupby(answers["question_id"], observed=True).sum()


def _lengths(texts: pd.Series) -> np.ndarray:
    if texts.dtype == "category":
        return _lengths(texts.cat.categories.to_series())[texts.cat.codes.to_numpy()]
    return texts.astype(str).str.len().fillna(0).to_numpy(np.int64)


def _sample(sizes: pd.Series) -> list[str]:
    """Whole questions, in an order drawn from their ids alone, until the page is full. Always at least one."""
    order = sorted(sizes.index, key=lambda name: chance("explorer", name))
    fitting = int((sizes.loc[order].cumsum() <= MOST_CHARACTERS).sum())
    return order[: max(1, fitting)]


def _columns(frame: pd.DataFrame) -> dict[str, Any]:
    """Each column as its distinct values and a code for each row; -1 where there is no value."""
    coded = {name: pd.factorize(column) for name, column in frame.items()}
    return {name: {"values": values.tolist(), "codes": codes.tolist()} for name, (codes, values) in coded.items()}
