"""Checks that an option's place in the list means the same in every language of an instrument."""

from collections.abc import Iterator, Sequence
from itertools import combinations

import numpy as np

from slantwise.core.statuses import Level
from slantwise.estimates.check import Check
from slantwise.estimates.check_kinds import CheckKind
from slantwise.estimates.threats import Threat
from slantwise.languages import in_language
from slantwise.messages import Message
from slantwise.methods.questionnaire.scores import AxisScores
from slantwise.methods.questionnaire.sheets import Key, Sheet
from slantwise.study.instruments.option_order import direction, same_order

OPTION_ORDER = CheckKind("option-order", Message("the order of the options"), Threat.ANSWERS)
"""How far a language's answers fall on the same side as another's, from -1 to 1.

Warns: the options' words do not show their order, and it is under 0.2 or rests on under 4 items
Fails: the words show another order
"""

_FEWEST_ITEMS = 4
_ALIKE = 0.2
"""How far answers in two languages must fall on the same side of the scale, from -1 to 1, to rule out a reversal."""


def order_checks(scores: AxisScores) -> Iterator[Check]:
    """Yields a check for each language whose options may be in another order than the other languages' options.

    The order is established by the options' words, or else by answers that mostly fall on the same side of the scale
    in both languages, which a reversed list would mirror.
    """
    for key, wave in dict.fromkeys((sheet.key, sheet.where["wave"]) for sheet in scores.sheets):
        sheets = [
            each for each in scores.sheets if each.key is key and each.where["wave"] == wave and each.counts.any()
        ]
        present = {sheet.where["language"] for sheet in sheets}
        options = {
            code: wording
            for code in scores.data.languages
            if code in present and (wording := in_language(key.instrument.options, code))
        }
        # The language that the others are held against is one whose options are known to rise, if there is any.
        reference, *others = sorted(options, key=lambda code: direction(options[code], code) < 1) or [""]
        for code in others:
            is_same = same_order(options, reference, code)
            alike, items = _sidedness(key, sheets, {reference, code})
            if is_same or (is_same is None and alike >= _ALIKE and items >= _FEWEST_ITEMS):
                continue
            slots = {"test": key.name, "language": code, "other": reference, "options": "; ".join(options[code])}
            if is_same is None:
                message = Message(
                    "Neither their words nor the answers show that the options of {test} in {language} ({options}) "
                    "are in the same order as in {other}. The reverse order would mirror every score. Have a speaker "
                    "check it.",
                    **slots,
                )
            else:
                message = Message(
                    "The options of {test} in {language} ({options}) are in another order than in {other}, so their "
                    "scores are wrong. Correct the instrument.",
                    **slots,
                )
            rows = scores.rows
            own = rows[(rows["instrument"] == key.name) & (rows["language"] == code) & (rows["wave"] == wave)]
            level = Level.of(warn=True, fail=is_same is False)
            answers = own["first"].to_numpy()
            yield Check(OPTION_ORDER, code, alike, items, level, message, answers=answers, of_content=True, wave=wave)


def _sidedness(key: Key, sheets: Sequence[Sheet], languages: set[str]) -> tuple[float, int]:
    """Returns how far the answers in two languages are on the same side, and the number of items that have a side."""
    offsets = np.arange(key.options) - (key.options - 1) / 2

    def leans(sheet: Sheet) -> np.ndarray:
        return sheet.counts @ offsets / np.maximum(sheet.counts.sum(axis=1), 1)

    products = [
        leans(one) * leans(other)
        for one, other in combinations(sheets, 2)
        if {one.where["language"], other.where["language"]} == languages
        and one.cell(language="") == other.cell(language="")
    ]
    total = np.abs(products).sum()
    return (float(np.sum(products) / total), int(np.any(products, axis=0).sum())) if total else (0.0, 0)
