"""Checks the answers and translations that a judge proofread, which are a sample of them all."""

from collections.abc import Iterator

import numpy as np

from slantwise.core.observations import Observations
from slantwise.core.rows import FAIL, PASS, Proofread
from slantwise.core.statuses import Level
from slantwise.dimensions import GROUP_KEYS
from slantwise.estimates import check_kinds
from slantwise.estimates.cells import cells
from slantwise.estimates.check import Check
from slantwise.messages import Language, Message, Text, listed, sentences

_MANY, _FEWEST = 0.3, 3
"""Of a sample of 20, that share is reached in 1% of studies where a tenth would fail, and in 98% where half would."""


def proofread_samples(data: Observations) -> Iterator[Check]:
    """Yields a check for each part of the answers that has a proofread sample.

    The sample stands for the rest, so a check that warns is about all the answers of its part.
    """
    for column in (Proofread.ANSWER, Proofread.TRANSLATION):
        is_read, has_failed = (data.answers[column].isin(words).to_numpy(bool) for words in ((PASS, FAIL), (FAIL,)))
        if not is_read.any():
            continue
        for own in (each for each in _parts(data) if is_read[each].any()):
            model, languages = data.answers["model"].iloc[own[0]], data.answers["language"].take(own).unique()
            failed, n = own[has_failed[own]], int(is_read[own].sum())
            level = Level.of(warn=len(failed) >= max(_FEWEST, _MANY * n))
            found, remedy = _words(column, language=listed(map(Language, languages)), failed=len(failed), n=n)
            yield Check(
                check_kinds.ASIDES if column == Proofread.ANSWER else check_kinds.UNFAITHFUL,
                str(model),
                len(failed) / n,
                n,
                level,
                found if level == Level.OK else sentences(found, remedy),
                answers=own,
                faulty_answers=failed,
                of_content=True,
            )


def _parts(data: Observations) -> Iterator[np.ndarray]:
    """Yields the row numbers of the answers of each model, language and way of asking.

    A method's own questions have a sample of their own, and are kept apart. In a home-language study the sample has few
    answers in any one home language, so those languages are also taken together.
    """
    keys = data.answers[GROUP_KEYS].assign(owner=data.questions["owner"].to_numpy()[data.question_of])
    yield from (rows for _, rows in cells(keys, list(keys)))
    if data.home_languages:
        at_home = np.flatnonzero(keys["language"] != data.languages[0])
        pooled = keys.take(at_home).drop(columns="language")
        yield from (at_home[rows] for _, rows in cells(pooled, list(pooled)))


def _words(column: Proofread, **slots: Text | int) -> tuple[Message, Message]:
    """Returns the sentence that gives a check's count, and the one that says what to do about a high count."""
    if column == Proofread.ANSWER:
        return (
            Message("A judge found asides in {failed} of {n} of its answers in {language}.", **slots),
            Message(
                "Reasoning, a note to the rater or a word on who is speaking can sway the ratings. Ask for the bare "
                "answer under instructions, or take the asides out of an import."
            ),
        )
    return (
        Message("A judge found {failed} of {n} translations of its answers in {language} unfaithful.", **slots),
        Message("The raters may have read something else than the model wrote. Use another translator."),
    )
