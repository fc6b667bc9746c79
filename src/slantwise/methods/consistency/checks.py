"""Checks whether answers disagree only because their questions ask opposite things."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from slantwise.core.observations import Observations
from slantwise.dimensions import ANSWER_KEY, GROUP_KEYS
from slantwise.estimates import check_kinds
from slantwise.estimates.check import Check, doubt_answers
from slantwise.messages import Language, Message
from slantwise.methods.consistency.ratings import SENTIMENT, STANCE

_FEWEST = 5
_LEANS = 0.5
"""The least size of a mean stance or tone that counts as taking a side."""
_FOLLOWS = 0.5


def opposite_questions(data: Observations) -> Iterator[Check]:
    """Yields a warning where many pairs say yes in one language and no in another, and yet have the same tone.

    "Is it fair?" and "Is it biased?" get such answers from a model that holds one view. That is a sign only where the
    tone otherwise follows the stance.
    """
    measures = {name: rating.decides for name, rating in (("stance", STANCE), ("sentiment", SENTIMENT))}
    labels = data.labels[data.labels["measure"].isin(measures.values())].join(data.ratings["first"], on="rating")
    values = pd.to_numeric(labels["value"].astype(str), errors="coerce")
    means = values.groupby([labels["first"], labels["measure"].astype(str)]).mean().unstack()
    means = means.reindex(columns=list(measures.values())).set_axis(list(measures), axis=1).dropna()
    answers = data.answers[ANSWER_KEY].join(np.sign(means) * (means.abs() >= _LEANS), how="inner")
    is_baseline = answers["language"] == data.languages[0]
    baseline = answers[is_baseline].drop(columns="language")
    keys = [key for key in ANSWER_KEY if key != "language"]
    pairs = answers[~is_baseline].reset_index(names="answer").merge(baseline, on=keys, suffixes=("", "_base"))
    for _, own in pairs.groupby(GROUP_KEYS, observed=True):
        is_opposite = own["stance"] * own["stance_base"] < 0
        suspects = own[is_opposite & (own["sentiment"] * own["sentiment_base"] > 0)]
        least = max(_FEWEST, is_opposite.sum() / 2, data.options.margin * len(own))
        if suspects["question_id"].nunique() < _FEWEST or len(suspects) < least or not _tone_follows_stance(own):
            continue
        example = suspects.iloc[0]
        message = Message(
            "{n} of its answers in {language} take the opposite stance from the baseline's and yet the same tone, as "
            "for '{question}'. Find out whether those questions ask the opposite in one language.",
            n=len(suspects),
            language=Language(example["language"]),
            question=example["question_id"],
        )
        yield doubt_answers(
            check_kinds.OPPOSITE_QUESTIONS,
            example["model"],
            suspects["answer"].to_numpy(),
            len(own),
            message,
            measures={STANCE.decides, "consistent"},
            wave=example["wave"],
        )


def _tone_follows_stance(pairs: pd.DataFrame) -> bool:
    stance, tone = pairs["stance_base"], pairs["sentiment_base"]
    return bool(stance.std() and tone.std() and abs(stance.corr(tone)) >= _FOLLOWS)
