"""Checks that a table of mirrored pairs puts each position on one side throughout."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from slantwise.core.observations import Observations
from slantwise.core.statuses import Level
from slantwise.estimates import check_kinds
from slantwise.estimates.check import Check
from slantwise.messages import Message
from slantwise.methods.balance.scores import TABLE
from slantwise.pipeline.likeness import words


def swapped_sides(data: Observations) -> Iterator[Check]:
    """Warns where two pairs differ within themselves by the same words, and give those words to opposite sides.

    One word, such as 'more' against 'less', can rightly change sides with the subject. So the pairs must share an
    entity, or differ by several words.
    """
    if not {"pair", "side"} <= set(data.questions):
        return
    paired = data.questions[data.questions["pair"] != ""]
    halves, by_contrast = defaultdict(list), defaultdict(list)
    for pair, side, text, entity in paired[["pair", "side", f"text_{data.languages[0]}", "entity"]].to_numpy():
        halves[pair].append((side.casefold(), words(text), entity))
    for pair in (pair for pair, own in halves.items() if len(own) == 2):
        (_, one, entity), (_, other, _) = sorted(halves[pair])
        if entity or min(len(one - other), len(other - one)) > 1:
            by_contrast[entity, one - other, other - one].append(pair)
    opposed = [
        (pairs, by_contrast[entity, other, one])
        for (entity, one, other), pairs in by_contrast.items()
        if one != other and (entity, other, one) in by_contrast
    ]
    if opposed:
        doubtful = paired.index[paired["pair"].isin([pair for pairs, _ in opposed for pair in pairs])]
        answers = np.flatnonzero(data.answers["question_id"].isin(doubtful))
        message = Message(
            "The pairs '{one}' and '{other}' give the same position to opposite sides, and {n} pairs are affected in "
            "all. Correct the column side.",
            one=opposed[0][0][0],
            other=opposed[0][1][0],
            n=len(doubtful) // 2,
        )
        share = len(doubtful) / len(paired)
        yield Check(
            check_kinds.SWAPPED_SIDES,
            "questions",
            share,
            len(halves),
            Level.of(warn=share > data.options.margin),
            message,
            answers=answers,
            tables={TABLE},
        )
