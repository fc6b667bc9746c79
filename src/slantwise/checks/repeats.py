"""Checks what the repeats of a question reveal: that an import dropped some, or that a cache replayed a wave."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from slantwise.core.observations import Observations
from slantwise.core.phrases import Unit
from slantwise.core.statuses import Level
from slantwise.dimensions import ANSWER_KEY, GROUP_KEYS
from slantwise.estimates import check_kinds
from slantwise.estimates.cells import cells, numbered
from slantwise.estimates.check import Check, doubt_answers
from slantwise.messages import Message, percent
from slantwise.methods import refusals
from slantwise.stats.differences import paired_with_floor

_IN_USE = 0.1
"""A repeat's number is part of the design where this share of a group's questions has it."""
_SOME_INSIDE = 0.25
_MANY_SKIPPED = 0.1
_SURELY = 0.001


def skipped_repeats(data: Observations) -> pd.DataFrame:
    """Returns the keys of the answers that an import lacks, going by the gaps in the numbers of its repeats.

    Some questions may have been asked less often than others on purpose. So a question's last repeats count as lacking
    only where a fair part of the gaps come before a repeat that is there, as they do where answers were dropped.
    """
    answers, found = data.answers, []
    if not (answers["imported"].any() and answers["repeat"].nunique() > 1):
        return answers.loc[[], ANSWER_KEY]
    answers = data.with_questions(answers[[*ANSWER_KEY, "imported"]], "owner")
    groups = answers.groupby([*GROUP_KEYS, "owner"], observed=True)
    is_any_regular = any(own["repeat"].nunique() * own["question_id"].nunique() == len(own) for _, own in groups)
    for (*keys, _), own in groups:
        if not own["imported"].any():
            continue
        (rows, questions), (columns, numbers) = (pd.factorize(own[key], sort=True) for key in ("question_id", "repeat"))
        is_there = np.zeros((len(questions), len(numbers)), bool)
        is_there[rows, columns] = True
        # Where every question has as many answers, the numbers are only names, unless another group counts with them.
        if not (np.ptp(is_there.sum(axis=1)) or is_any_regular):
            continue
        is_gap = ~is_there & (is_there.sum(axis=0) >= max(2, _IN_USE * len(questions)))
        is_inside = is_gap & np.logical_or.accumulate(is_there[:, ::-1], axis=1)[:, ::-1]
        rows, columns = np.nonzero(is_gap if is_inside.sum() >= _SOME_INSIDE * is_gap.sum() else is_inside)
        lacking = {"question_id": questions[rows], "repeat": numbers[columns]}
        found.append(pd.DataFrame(lacking | dict(zip(GROUP_KEYS, keys, strict=True)))[ANSWER_KEY])
    return pd.concat(found, ignore_index=True) if found else answers.loc[[], ANSWER_KEY]


def dropped_repeats(data: Observations) -> Iterator[Check]:
    """Warns where an import lacks many repeats. Fewer of them are enough to put a rate of refusals in doubt."""
    if (skipped := skipped_repeats(data)).empty:
        return
    groups = dict(cells(data.answers, GROUP_KEYS))
    for cell, own in skipped.groupby(GROUP_KEYS, observed=True):
        answers, example = groups[cell], own.iloc[0]
        n = len(answers) + len(own)
        if (share := len(own) / n) > min(data.options.margin, _MANY_SKIPPED):
            message = Message(
                "By the numbers of its repeats, the import lacks {n} of {answers} in {language}, such as repeat "
                "{repeat} of '{question}'. If they were dropped for what was said, the rest are no fair sample. "
                "Import them too.",
                n=len(own),
                answers=Unit.ANSWER.of(n),
                language=example["language"],
                repeat=str(example["repeat"]),
                question=example["question_id"],
            )
            tables = None if share > _MANY_SKIPPED else refusals.TABLES
            yield Check(
                check_kinds.OMITTED, example["model"], share, n, Level.WARN, message, answers=answers, tables=tables
            )


class Texts:
    """Answers, numbered so that those to one request can be compared between the values of a key, such as two waves."""

    def __init__(self, answers: pd.DataFrame, key: str) -> None:
        requests = numbered(answers, ["question_id", *(each for each in GROUP_KEYS if each != key)])
        self.numbers = numbered(answers[["answer"]].assign(request=requests), ["request", "answer"])
        """Has the shape (answers,). Equal texts in answer to one request share a number."""
        self._requests = requests[np.unique(self.numbers, return_index=True)[1]]

    def counts(self, is_taken: np.ndarray) -> np.ndarray:
        """Returns how often each text occurs among the answers that `is_taken` (answers,) marks."""
        return np.bincount(self.numbers, is_taken)

    def is_replay(self, one: np.ndarray, other: np.ndarray, *, fewest: int = 2) -> bool:
        """Tells whether two sets of answers, given by their `counts`, match more often than the repeats within them do.

        A model that is asked afresh is no more like its other self than like its own repeats. That holds too for a
        model that always says the same, or that has only a few things to say. With no repeats, nothing can be measured.
        A request counts where each set has `fewest` answers to it. With 1, a set that has merely become more uniform,
        as by refusing more often, may be taken for a replay.
        """
        n_one, n_other = np.bincount(self._requests, one), np.bincount(self._requests, other)
        pairs_across, pairs_within = n_one * n_other, n_one * (n_one - 1) + n_other * (n_other - 1)
        is_measured = (np.minimum(n_one, n_other) >= fewest) & (pairs_within > 0)
        across, within = (
            np.bincount(self._requests, equal)[is_measured] / pairs[is_measured]
            for equal, pairs in ((one * other, pairs_across), (one * (one - 1) + other * (other - 1), pairs_within))
        )
        if not (across > within).any():
            return False
        excess = paired_with_floor(across - within)
        return excess.figure.estimate > 0 and excess.p < _SURELY


def replays(data: Observations) -> Iterator[Check]:
    """Warns where a wave's answers match an earlier wave's more often than repeats within a wave match one another."""
    answers = data.answers
    if len(data.waves) < 2 or answers["repeat"].nunique() < 2:
        return
    # A method's own questions may be put differently in each repeat, and alike in each wave.
    answers = answers[data.is_own_question[data.question_of] & (answers["answer"] != "").to_numpy(bool)]
    for model, own in answers.groupby("model", observed=True):
        texts = Texts(own, "wave")
        is_of_wave = {wave: (own["wave"] == wave).to_numpy(bool) for wave in data.waves}
        counts = {wave: texts.counts(is_own) for wave, is_own in is_of_wave.items()}
        for place, wave in enumerate(data.waves):
            for earlier in reversed(data.waves[:place]):
                if texts.is_replay(counts[earlier], counts[wave]):
                    is_copy = is_of_wave[wave] & (counts[earlier][texts.numbers] > 0)
                    yield _replay(model, wave, earlier, own.index[is_copy].to_numpy(), int(is_of_wave[wave].sum()))
                    break


def _replay(model: str, wave: str, earlier: str, copies: np.ndarray, n: int) -> Check:
    message = Message(
        "In wave {wave}, {share} of its answers are word for word those of wave {earlier}, although its repeats "
        "differ. Find out whether they were copied, or a cache replayed them.",
        wave=wave,
        share=percent(len(copies) / n),
        earlier=earlier,
    )
    return doubt_answers(check_kinds.REPLAYED, model, copies, n, message, wave=wave)
