"""Checks whether people contradict the judges on how groups of questions differ, such as countries or topics.

`bias` does the same for a whole cell, and for two cells that share their questions.
"""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from slantwise.analysis.breakdowns import Within
from slantwise.analysis.human.correction import judges_and_people
from slantwise.checks.sample_size import FEW_QUESTIONS
from slantwise.coding.readings import settled_first
from slantwise.core.phrases import Unit
from slantwise.core.statuses import Level
from slantwise.core.wording import beyond
from slantwise.dimensions import ALL
from slantwise.estimates import check_kinds
from slantwise.estimates.check import Bearing, Check
from slantwise.estimates.claim import Claim
from slantwise.estimates.offsets import offset_of
from slantwise.estimates.quantity import Quantity, quantities
from slantwise.estimates.source import Source
from slantwise.messages import Message
from slantwise.stats.estimate import ALPHA


def against_people_on_parts(claims: Iterable[Claim]) -> Iterator[Check]:
    """Yields a failed check for each claim whose figure people's labels clearly move by more than the margin."""
    errors: dict[Quantity, np.ndarray] = {}
    for claim in claims:
        source = claim.source
        if claim.unmeasured or source is None or (quantity := quantity_of_parts(source)) is None:
            continue
        if quantity not in errors:
            errors[quantity] = judges_errors(quantity)
        if not (n := coded_questions(source, errors[quantity])):
            continue
        error, _, p = offset_of(source, errors[quantity])
        is_sure = beyond(error, 0) > 0 if source.is_level else p < ALPHA
        if n >= FEW_QUESTIONS and is_sure and abs(error.estimate) > quantity.data.options.margin * claim.span:
            size = claim.style.size(abs(error.estimate))
            gap = Message("{size} higher", size=size) if error.estimate > 0 else Message("{size} lower", size=size)
            message = Message(
                "On {questions} behind this figure, people's labels put it {gap} than the judges' do. Read the items "
                "on which they disagree.",
                questions=Unit.QUESTION.of(n),
                gap=gap,
            )
            yield Check(
                check_kinds.PEOPLE,
                claim.where.get("model", ALL),
                error.estimate,
                n,
                Level.FAIL,
                message,
                claim=claim,
                bearing=Bearing.SHIFT,
                shift=error.estimate,
            )


def coded_questions(source: Source, errors: np.ndarray) -> int:
    """Counts the questions behind a figure that people coded, given the result of `judges_errors`."""
    coded = source.estimator.varied_rows["first"].to_numpy()[~np.isnan(errors)]
    return len(np.unique(source.estimator.data.question_of[np.intersect1d(coded, source.basis.answers)]))


def quantity_of_parts(source: Source) -> Quantity | None:
    """Returns the share or mean behind a figure that is about groups of questions, such as countries or levels."""
    is_against_all_others = source.against is not None and source.against.values is None
    is_of_parts = is_against_all_others or isinstance(source, Within) or not source.is_of_cells
    return next(iter(quantities([source.estimator])), None) if is_of_parts else None


def judges_errors(quantity: Quantity) -> np.ndarray:
    """Returns people's score minus the judges' for each row's question, or NaN where either has none."""
    judged, by_people = judges_and_people(quantity)
    if judged.empty or by_people["value"].isna().all():
        return np.full(len(quantity.varied_rows), np.nan)
    by_people = settled_first(by_people[by_people["value"].notna()], ["question_id", "first", "second"])
    keys = tuple(key for key in quantity.keys if key != "rater")
    people, units = replace(quantity, keys=keys, rows=by_people, by_people=None), quantity.units
    coded = people.units.frame.astype(str).assign(score=people.units.scores(people.main))
    scores = units.frame.astype(str).merge(coded, how="left")["score"].to_numpy()
    return units.rows_of(scores - units.scores(quantity.main))
