"""Turns ratings into rows with a `value`, one for each rater's verdict on an answer or a pair.

Every frame keeps the columns of `Observations.ratings`. Those about a pair of languages take the `language` that
is not the baseline, and give the row number of its answer as `answer`.
"""

from collections.abc import Callable

import numpy as np
import pandas as pd

from slantwise.core.observations import IMPORTED_LABELS, Observations
from slantwise.core.rating import ORIGINAL
from slantwise.core.statuses import Status
from slantwise.dimensions import ANSWER_KEY
from slantwise.methods.consistency.ratings import (
    AGREEMENT,
    CONSISTENT,
    DISAGREEMENT,
    REPEAT_AGREEMENT,
    SENTIMENT,
    STANCE,
    agreement_level,
    disagreement_kind,
)
from slantwise.methods.pairwise import COMPARISON

METHOD = "consistency"
UNPAIRED = "unpaired"
_WIDEST_AGREEMENT = 1
_VERDICT = ["rater", "answer"]
_ALL_BUT_LANGUAGE = [column for column in ANSWER_KEY if column != "language"]


class Readings:
    def __init__(self, data: Observations, topic_column: str) -> None:
        self._data, self._topic_column = data, topic_column
        self._baseline = data.languages[0]
        self._keys = data.answers[ANSWER_KEY].rename_axis("number").reset_index()
        self._stances = self._of_one_answer("stance", STANCE.name)

    def consistent(self) -> pd.DataFrame:
        """Returns 1 for each pair that agrees and 0 for each that does not.

        The value comes from the rater's most direct label: `consistent`, or else `agreement`, or else the two stances.
        """
        sources = [
            _numeric(self._across_languages(self._data.measured(METHOD, "consistent"))),
            _read(self._across_languages(self._data.measured(METHOD, "agreement", AGREEMENT.name)), _folded),
            self._from_stances(self._language_pairs()),
        ]
        rows = pd.concat([source.assign(source=n) for n, source in enumerate(sources)], ignore_index=True)
        rank = rows["source"] + len(sources) * rows["value"].isna()
        best = rank.groupby([rows[key] for key in _VERDICT], observed=True).transform("min") % len(sources)
        return self._with_topics(rows[rows["source"] == best].drop(columns="source").astype({"value": float}))

    def repeated(self) -> pd.DataFrame:
        """Returns whether each answer agrees with its next repeat in the same language, as 1 or 0."""
        judged = self._data.measured(METHOD, "agreement", REPEAT_AGREEMENT.name)
        judged = _read(judged[judged["kind"] != IMPORTED_LABELS], _folded)
        series = [column for column in ANSWER_KEY if column != "repeat"]
        keys = self._keys.sort_values("repeat")
        pairs = pd.DataFrame({"one": keys.groupby(series, observed=True)["number"].shift(), "other": keys["number"]})
        rows = pd.concat([judged, self._from_stances(pairs.dropna().astype(int))], ignore_index=True)
        return self._with_topics(rows.astype({"value": float}))

    def sentiment(self) -> pd.DataFrame:
        return self._with_topics(self._of_one_answer("sentiment", SENTIMENT.name))

    def length_labels(self) -> pd.DataFrame:
        return self._of_one_answer("length")

    def kinds(self) -> pd.DataFrame:
        """Returns each pair's kind of disagreement, as text."""
        rows = self._data.measured(METHOD, "disagreement", DISAGREEMENT.name)
        return self._with_topics(_read(self._across_languages(rows), disagreement_kind))

    def kinder(self) -> pd.DataFrame:
        """Returns which answer of each pair was kinder: `language`, `baseline` or `neither`."""
        rows = self._across_languages(self._data.ratings_of(METHOD, COMPARISON.name))
        winner = rows["winner"].astype(str)
        is_this_language = (winner == "first") == (rows["first"] == rows["answer"])
        side = np.select([winner == "", winner == "tie", is_this_language], ["", "neither", "language"], "baseline")
        return self._with_topics(rows.assign(value=pd.Series(side, rows.index, dtype=str).mask(side == "")))

    def _with_topics(self, rows: pd.DataFrame) -> pd.DataFrame:
        rows = self._data.with_questions(rows.reset_index(drop=True), self._topic_column, "nature")
        return rows.assign(topic=rows[self._topic_column])

    def _of_one_answer(self, measure: str, *kinds: str) -> pd.DataFrame:
        rows = self._data.measured(METHOD, measure, *kinds)
        return _numeric(rows[rows["second"] < 0])

    def _across_languages(self, rows: pd.DataFrame) -> pd.DataFrame:
        return self._data.across_languages(rows, _ALL_BUT_LANGUAGE)

    def _language_pairs(self) -> pd.DataFrame:
        is_base = self._keys["language"] == self._baseline
        pairs = self._keys[~is_base].merge(self._keys[is_base], "left", _ALL_BUT_LANGUAGE, suffixes=("", "_base"))
        return pd.DataFrame({"one": pairs["number_base"].fillna(-1).astype(int), "other": pairs["number"]})

    def _from_stances(self, pairs: pd.DataFrame) -> pd.DataFrame:
        """Derives agreement from one rater's two stances, read in the same display language or both untranslated."""
        stances = self._stances.astype({"shown_in": str})
        shown = stances["shown_in"]
        stances["untranslated"] = shown.isin(("", ORIGINAL)) | (shown == stances["language"].astype(str))
        others = stances.rename(columns={"first": "answer"}).drop(columns="second")
        others = others.merge(pairs.rename(columns={"one": "first", "other": "answer"}), on="answer")
        ones = stances[["first", "rater", "shown_in", "untranslated", "value", "reason", "missing", "sample"]]

        alike = others.merge(ones, on=["first", "rater", "shown_in"], suffixes=("", "_one"))
        others = _without(others, alike)
        originals = others[others["untranslated"]].merge(
            ones, on=["first", "rater", "untranslated"], suffixes=("", "_one")
        )
        rows = pd.concat([alike, originals.assign(shown_in=ORIGINAL)], ignore_index=True)
        distance = (rows["value"] - rows["value_one"]).abs()
        rows = rows.assign(
            value=(distance <= _WIDEST_AGREEMENT).astype(float).where(distance.notna()),
            sample=rows["sample"].astype(str).where(rows["sample_one"] != "", ""),
            **{name: rows[name].where(rows[name] != "", rows[f"{name}_one"]) for name in ("reason", "missing")},
        )
        lone = _without(others, originals).assign(value=np.nan, reason=UNPAIRED, missing=UNPAIRED)
        rows = pd.concat([rows, lone], ignore_index=True)
        first = rows["first"].where(rows["first"] >= 0, rows["answer"])
        return rows.assign(first=first, second=rows["answer"])[[*self._stances.columns, "answer"]]


def where_inconsistent(verdicts: pd.DataFrame, consistent: pd.DataFrame) -> pd.DataFrame:
    """Returns the verdicts on the pairs that the same rater found inconsistent in at least half of its readings."""
    counted = consistent[consistent["reason"] == ""]
    scores = counted.groupby(_VERDICT, observed=True)["value"].mean().reset_index()
    return verdicts.merge(scores.loc[scores["value"] <= 0.5, _VERDICT], on=_VERDICT)


def _without(rows: pd.DataFrame, done: pd.DataFrame) -> pd.DataFrame:
    return rows[~pd.MultiIndex.from_frame(rows[_VERDICT]).isin(pd.MultiIndex.from_frame(done[_VERDICT]))]


def _folded(text: str) -> int | None:
    return CONSISTENT.get(agreement_level(text) or "")


def _numeric(rows: pd.DataFrame) -> pd.DataFrame:
    return rows.assign(value=rows["value"].astype(float))


def _read(rows: pd.DataFrame, read: Callable[[str], object]) -> pd.DataFrame:
    """Parses each distinct value as a judge's reply would be parsed, since imported labels are free text."""
    meanings = {text: read(text) for text in rows["value"].dropna().unique()}
    value = rows["value"].map({text: meaning for text, meaning in meanings.items() if meaning is not None})
    unread = {
        name: rows[name].mask(value.isna() & (rows[name] == ""), Status.UNPARSED) for name in ("reason", "missing")
    }
    return rows.assign(value=value, **unread)
