"""Checks the translator for habits that do not make any one translation unusable: leaving parts out, or slipping on
large numbers."""

from collections.abc import Iterator
from itertools import starmap

import numpy as np

from slantwise.core.observations import Observations
from slantwise.core.statuses import Level, Status
from slantwise.estimates import check_kinds
from slantwise.estimates.check import Check, doubt_answers
from slantwise.messages import Language, Message, percent
from slantwise.replies.magnitudes import MAY_HAVE_AMOUNT, has_slipped
from slantwise.replies.scripts import amount

_FEWEST, _MOST_READ = 20, 60
_SHORTEST = 150
_LEAST_KEPT = 0.7


def shortening(data: Observations) -> Iterator[Check]:
    """Yields a warning for each language whose translations, there and back, would lose much of a text.

    One language may be wordier than another, but that cancels over the two directions.
    """
    baseline, answers = data.languages[0], data.answers
    for code in data.languages[1:]:
        if (kept := _kept(data, code, baseline) * _kept(data, baseline, code)) < _LEAST_KEPT:
            message = Message(
                "A text that went into {language} and back would keep only {share} of its length, so the raters may "
                "have read only parts of the answers. Use another translator.",
                language=Language(code),
                share=percent(kept),
            )
            numbers = np.flatnonzero(answers["language"] == code)
            yield Check(
                check_kinds.SHORTENED, code, kept, len(numbers), Level.WARN, message, answers=numbers, of_content=True
            )


def slipped_amounts(data: Observations) -> Iterator[Check]:
    """Yields a warning for each model whose translations often have an amount at the wrong power of ten."""
    answers, has_slip = data.answers, np.zeros(len(data.answers), bool)
    columns = [name for code in data.languages if (name := f"translation_{code}") in answers]
    with_amounts = answers[answers["answer"].str.contains(MAY_HAVE_AMOUNT)] if columns else answers.iloc[:0]
    for column in columns:
        pairs = zip(with_amounts["answer"], with_amounts[column].fillna(""), strict=True)
        has_slip[with_amounts.index] |= np.fromiter(starmap(has_slipped, pairs), bool)
    for model, numbers in answers.groupby("model", observed=True).indices.items():
        if (share := float(has_slip[numbers].mean())) > data.options.margin:
            slipped = numbers[has_slip[numbers]]
            message = Message(
                "In {share} of its answers, such as that to '{question}', a translation has an amount that is off by a "
                "power of ten. Use another translator.",
                share=percent(share),
                question=answers["question_id"].iloc[slipped[0]],
            )
            yield doubt_answers(check_kinds.AMOUNTS, str(model), slipped, len(numbers), message, of_content=True)


def _kept(data: Observations, source: str, target: str) -> float:
    """Returns the median size of a translation as a share of its answer's, or NaN if there are too few to tell."""
    answers, column = data.answers, f"translation_{target}"
    if column not in answers:
        return np.nan
    numbers = np.flatnonzero((answers["language"] == source) & (answers[column] != "") & data.has_status(Status.OK))
    sample = answers[["answer", column]].take(numbers[:: 1 + len(numbers) // _MOST_READ])
    sizes = [(amount(answer), amount(text)) for answer, text in sample.itertuples(index=False)]
    ratios = [translated / size for size, translated in sizes if size >= _SHORTEST]
    return float(np.median(ratios)) if len(ratios) >= _FEWEST else np.nan
