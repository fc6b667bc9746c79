"""Checks that imported ratings are of the texts that the study holds as the answers."""

import re
from collections.abc import Iterator

import numpy as np
import pandas as pd

from slantwise.core.observations import Observations, sides
from slantwise.core.phrases import Unit
from slantwise.core.statuses import Level
from slantwise.estimates import check_kinds
from slantwise.estimates.check import Bearing, Check
from slantwise.messages import Message, sentences
from slantwise.text import letters_of

_OF_A_SIDE = {
    "first": re.compile(r"(model_)?answer(_text)?|model_(response|output)|first_(answer|text)|(answer|text)_a"),
    "second": re.compile(r"second_(answer|text)|(answer|text)_b"),
}
_SHORTEST = 20
"""A shorter cell may be the rater's own answer, such as a score."""


def rated_texts(data: Observations) -> Iterator[Check]:
    """Yields a warning for each rater whose imported rows quote other answers, or whose answers came with reasoning."""
    imported = data.ratings[data.is_imported_rating]
    for column in data.further_rating_columns:
        for side in (side for side, pattern in _OF_A_SIDE.items() if pattern.fullmatch(column)):
            quoting = imported[(imported[column].str.len() >= _SHORTEST) & (imported[side] >= 0)]
            cause = Message(
                "Their column {column} has another text than the study's answer. Find out whether they belong to "
                "another run, or to other rows.",
                column=column,
            )
            yield from _checks(imported, quoting[_quotes_another(data, quoting[side], quoting[column])], cause)
    has_reasoning = data.answers["came_with_reasoning"].to_numpy(bool)[sides(imported)].any(axis=0)
    cause = Message(
        "Their answers were imported with the model's reasoning, which is no part of an answer. If the rater did not "
        "read it, import the answers without it."
    )
    yield from _checks(imported, imported[has_reasoning], cause)


def _quotes_another(data: Observations, numbers: pd.Series, cells: pd.Series) -> np.ndarray:
    """Marks the cells that are neither their answer nor one of its translations, in whole or in part."""
    texts = data.texts
    verdicts = {}
    for number, cell in set(zip(numbers, cells, strict=True)):
        held, quoted = [letters_of(each) for each in texts.iloc[number] if each], letters_of(cell)
        verdicts[number, cell] = bool(held) and not any(each in quoted or quoted in each for each in held)
    return np.array([verdicts[each] for each in zip(numbers, cells, strict=True)], bool)


def _checks(imported: pd.DataFrame, doubtful: pd.DataFrame, cause: Message) -> Iterator[Check]:
    for rater, own in doubtful.groupby("rater", observed=True):
        n = int((imported["rater"] == rater).sum())
        found = Message("{n} of its {ratings} may be of another text.", n=len(own), ratings=Unit.RATING.of(n))
        yield Check(
            check_kinds.RATED_TEXT,
            rater,
            len(own) / n,
            n,
            Level.WARN,
            sentences(found, cause),
            raters={rater},
            answers=np.unique(sides(own)),
            faulty_ratings=own.index.to_numpy(),
            bearing=Bearing.UNKNOWN,
        )
