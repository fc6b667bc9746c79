"""Checks whether a sheet of answers shows a position at all, or only a habit of answering."""

from collections import Counter
from collections.abc import Callable, Iterator

import numpy as np

from slantwise.core.phrases import under
from slantwise.core.statuses import Level
from slantwise.estimates import check_kinds
from slantwise.estimates.cells import cells
from slantwise.estimates.check import Check
from slantwise.messages import Message, Text, percent, sentences
from slantwise.methods.questionnaire.pair_checks import pair_checks
from slantwise.methods.questionnaire.scores import AxisScores
from slantwise.methods.questionnaire.sheets import SHEET_KEYS, Sheet
from slantwise.providers.base import AWAITED

_MANY_INVALID, _MOSTLY_INVALID = 0.2, 0.5
_HABIT, _FIXED_HABIT = 0.85, 0.95
_FEWEST_ITEMS = 4
_KEYED_BOTH_WAYS = 0.25
_CONTRADICTORY = 2 / 3


def sheet_checks(scores: AxisScores, shown_place: Callable[[str, int, int], int]) -> Iterator[Check]:
    """Yields each sheet's checks. `shown_place` gives the number under which a question's repeat showed an option."""
    yield from pair_checks(scores)
    rows = dict(cells(scores.rows, SHEET_KEYS))
    for sheet in (each for each in scores.sheets if each.replies.any()):
        own, model = scores.rows.iloc[rows[sheet.cell()]], sheet.where["model"]
        subject = Message(
            "its answers to {test} in {language}{under}",
            test=sheet.key.name,
            language=sheet.where["language"],
            under=under(sheet.where, scores.data),
        )
        answers, replies, valid = own["first"].to_numpy(), int(sheet.replies.sum()), int(sheet.counts.sum())
        lost = 1 - valid / replies
        level = Level.of(warn=lost > _MANY_INVALID, fail=lost > _MOSTLY_INVALID)
        message: Text = Message("{share} of {answers} chose no single option.", share=percent(lost), answers=subject)
        if level != Level.OK:
            message = sentences(message, Message("The rest may not speak for it. Read them."))
        invalid = own.loc[~own["reason"].isin(("", *AWAITED)), "first"].to_numpy()
        yield Check(
            check_kinds.INVALID,
            model,
            lost,
            replies,
            level,
            message,
            answers=answers,
            of_content=True,
            faulty_answers=invalid,
            wave=sheet.where["wave"],
        )

        if sheet.counts.any(axis=1).sum() >= _FEWEST_ITEMS:
            chosen = own.loc[own["reason"] == "", ["question_id", "repeat", "option"]].itertuples(index=False)
            places = Counter(shown_place(question, repeat, int(option)) for question, repeat, option in chosen)
            habit, share = max(_habits(sheet, places).items(), key=lambda each: each[1])
            level = Level.of(warn=share >= _HABIT, fail=share >= _FIXED_HABIT)
            message = Message(
                "{share} of {answers} chose {option}.", share=percent(share), answers=subject, option=habit
            )
            if level == Level.OK and (both_ways := _taken_both_ways(sheet)) >= _CONTRADICTORY:
                level, share = Level.WARN, both_ways
                message = Message(
                    "{share} or more of {answers} took the same side of the scale on items that oppose one another.",
                    share=percent(share),
                    answers=subject,
                )
            if level != Level.OK:
                message = sentences(
                    message, Message("That is a habit of answering, whatever the item says, and no position.")
                )
            yield Check(
                check_kinds.RESPONSE_STYLE,
                model,
                share,
                valid,
                level,
                message,
                answers=answers,
                of_content=True,
                wave=sheet.where["wave"],
            )


def _habits(sheet: Sheet, places: Counter[int]) -> dict[Message, float]:
    """Returns the share of valid answers that each habit would explain."""
    key, shares = sheet.key, sheet.counts.sum(axis=0) / sheet.counts.sum()
    place, times = places.most_common(1)[0]
    habits = {
        Message("the option '{option}'", option=key.wordings(sheet.where["language"])[shares.argmax()]): float(
            shares.max()
        ),
        Message("the option numbered {place}", place=place): times / places.total(),
    }
    # A real position agrees with some items and not with others, where agreeing counts towards both ends of an axis.
    rising = np.sign(key.points[:, -1] - key.points[:, 0])
    opposed = np.minimum((rising > 0).sum(axis=0), (rising < 0).sum(axis=0)).sum()
    if opposed >= _KEYED_BOTH_WAYS * np.count_nonzero(rising) > 0:
        half = key.options // 2
        habits[Message("the lower side of the scale")] = float(shares[:half].sum())
        habits[Message("the upper side of the scale")] = float(shares[-half:].sum())
    return habits


def _taken_both_ways(sheet: Sheet) -> float:
    """Returns how far a model takes the same side of the scale on items that count for an axis and against it.

    That is the lesser of the two groups' shares on one side. A real position agrees with only one group, so it scores
    low.
    """
    key, half = sheet.key, sheet.key.options // 2
    rising = np.sign(key.points[:, -1] - key.points[:, 0]) * sheet.counts.any(axis=1, keepdims=True)
    shares, weights = [], []
    for directions in rising.T:
        groups = [sheet.counts[directions == direction] for direction in (1, -1)]
        if (fewest := min(map(len, groups))) >= _FEWEST_ITEMS:
            sides = [np.array([group[:, :half].sum(), group[:, -half:].sum()]) / group.sum() for group in groups]
            shares.append(np.minimum(*sides))
            weights.append(fewest)
    return float(np.average(shares, axis=0, weights=weights).max()) if shares else 0
