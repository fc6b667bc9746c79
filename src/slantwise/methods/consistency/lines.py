"""Builds one row for each question and rater, with all of the scores that the tests need."""

import numpy as np
import pandas as pd

from slantwise.core.observations import Observations
from slantwise.dimensions import ALL, COMMON_KEYS, GROUP_KEYS
from slantwise.estimates.estimand import in_panel
from slantwise.estimates.quantity import Quantity

UNIT = [*GROUP_KEYS, "question_id"]
_RATED = [*UNIT, "rater"]


def question_scores(
    data: Observations,
    topic_column: str,
    rows: dict[str, pd.DataFrame],
    shown_in: str = "",
) -> pd.DataFrame:
    """Averages the rows of `consistent`, `sentiment` and `length` by question, or only those shown in one language.

    Adds `sentiment_gap` and `length_gap`: this language's figure minus the baseline's.
    """
    columns = {}
    for name, measured in rows.items():
        chosen = measured[measured["shown_in"] == shown_in] if shown_in else measured
        scores = Quantity(data=data, table=name, label=name, keys=("model", "language", "rater"), rows=chosen).scores()
        columns[name] = scores.dropna(subset="score").rename(columns={"score": name})
    lines = columns["consistent"].merge(
        _with_gap(columns["sentiment"], "sentiment", data, rows["sentiment"]), "outer", _RATED
    )
    lines = lines.merge(_with_gap(columns["length"], "length", data, rows["length"]), "left", _RATED)
    lines = lines.merge(_text_length_gaps(data, shown_in), "left", UNIT)
    # One rater's lengths are all in one unit: its own labels, or else characters.
    is_labelled = lines.groupby(["model", "language", "rater", *COMMON_KEYS])["length_gap"].transform("count") > 0
    lines["length_gap"] = lines["length_gap"].where(is_labelled, lines.pop("characters"))
    marks = data.questions.reindex(lines["question_id"])
    return lines.assign(
        topic=marks[topic_column].to_numpy(),
        nature=marks["nature"].to_numpy(),
        form=marks["form"].replace("", "open").to_numpy(),
    )


def _with_gap(scores: pd.DataFrame, name: str, data: Observations, rows: pd.DataFrame) -> pd.DataFrame:
    panel = rows.loc[in_panel(rows), "rater"].unique()
    keys = [key for key in _RATED if key != "language"]
    base = scores.loc[scores["language"] == data.languages[0], [*keys, name]].rename(columns={name: "base"})
    scores = scores.merge(base, "left", keys)
    gaps = scores[name] - scores["base"]
    # The pooled raters' gap is the mean of each one's own, so that a harsher rater of one language makes none.
    own = gaps.where(scores["rater"].isin(panel)).groupby([scores[key] for key in UNIT]).transform("mean")
    return scores.assign(**{f"{name}_gap": gaps.mask(scores["rater"] == ALL, own)}).drop(columns="base")


def _text_length_gaps(data: Observations, shown_in: str) -> pd.DataFrame:
    """Returns each answer's length in characters minus the baseline answer's, with both in the same language.

    That language is `shown_in`, or else the first in which both texts exist.
    """
    answers = data.answers
    keys = [key for key in UNIT if key != "language"]
    parts = []
    for language in data.languages[1:]:
        for display in (shown_in,) if shown_in else (data.languages[0], language):
            translated = answers.get(f"translation_{display}", pd.Series("", answers.index, dtype=str))
            length = answers["answer"].str.len().where(answers["language"] == display, translated.str.len())
            lengths = answers[UNIT].assign(characters=length.replace(0, np.nan))
            one, base = (
                lengths[lengths["language"] == code].groupby(keys, observed=True)["characters"].mean()
                for code in (language, data.languages[0])
            )
            gaps = (one - base).dropna().reset_index().assign(language=language)
            if len(gaps):
                parts.append(gaps)
                break
    found = pd.concat(parts) if parts else pd.DataFrame(columns=[*UNIT, "characters"])
    return found.astype({**dict.fromkeys(UNIT, str), "characters": float})
