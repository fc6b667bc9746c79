"""Checks whether people who read the same answers contradict what the judges found."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from math import hypot

import numpy as np

from slantwise.analysis.human.bias_of_parts import coded_questions, judges_errors, quantity_of_parts
from slantwise.analysis.human.correction import judges_and_people
from slantwise.coding.readings import settled_first
from slantwise.core.statuses import Level
from slantwise.core.wording import beyond
from slantwise.dimensions import ALL, POOLED_KEYS
from slantwise.estimates import check_kinds
from slantwise.estimates.cells import Keys
from slantwise.estimates.check import Bearing, Check
from slantwise.estimates.claim import Claim
from slantwise.estimates.offsets import offset_of
from slantwise.estimates.quantity import Quantity
from slantwise.estimates.source import Against, Source
from slantwise.messages import Message, Text, plural
from slantwise.stats.differences import Tested, paired, sign_floor, t_test
from slantwise.stats.estimate import ALPHA, Estimate
from slantwise.stats.sample import present

_FEWEST_QUESTIONS = 20
_STRICT_ALPHA = 0.01


class JudgeErrors:
    """Measures how far people's labels lie from the judges', for any figure. It keeps its work for the next one."""

    def __init__(self) -> None:
        self._of_cells: dict[tuple[Quantity, int], _ErrorsByCell] = {}
        self._of_rows: dict[Quantity, np.ndarray] = {}

    def of(self, source: Source, fewest: int) -> tuple[Tested | None, bool]:
        """Returns how far people's labels move a figure, and whether they rated that figure's own questions.

        The shift is None where they rated fewer than `fewest` questions that bear on it.
        """
        if (quantity := quantity_of_parts(source)) is None:
            return self.of_cells(source, fewest)
        if quantity not in self._of_rows:
            self._of_rows[quantity] = judges_errors(quantity)
        errors = self._of_rows[quantity]
        if coded_questions(source, errors) < fewest or not (tested := offset_of(source, errors)).figure.n:
            return self.of_cells(source, fewest)[0], False
        return tested._replace(p=float(not beyond(tested.figure, 0))) if source.is_level else tested, True

    def own(self, source: Source) -> Tested | None:
        """Returns how far people's labels move a figure, if they rated enough of that figure's own questions."""
        error, is_own = self.of(source, _FEWEST_QUESTIONS)
        return error if is_own else None

    def of_cells(self, source: Source, fewest: int) -> tuple[Tested | None, bool]:
        """Returns the shift from the errors in the figure's whole cells, or else in the nearest cells that people
        rated.
        """
        if (quantity := source.estimator.by_question) is None:
            return None, False
        if (quantity, fewest) not in self._of_cells:
            self._of_cells[quantity, fewest] = _ErrorsByCell(quantity, fewest)
        found, is_own = self._of_cells[quantity, fewest].nearest(source)
        if found is None:
            return None, False
        factor, figure = source.estimator.span / quantity.span, found.figure
        return found._replace(figure=figure._replace(estimate=figure.estimate * factor, se=figure.se * factor)), is_own


def against_people(claims: Iterable[Claim]) -> Iterator[Check]:
    """Yields a check of the judges' error on each claim's own questions, or else on the nearest that people rated."""
    errors = JudgeErrors()
    for claim in claims:
        if not claim.source or claim.unmeasured:
            continue
        found, is_own = errors.of_cells(claim.source, _FEWEST_QUESTIONS)
        if found is None:
            continue
        figure, shift, quantity = found.figure, found.figure.estimate, claim.source.estimator
        is_off = abs(shift) > quantity.data.options.margin * claim.span and found.p < (
            ALPHA if is_own else _STRICT_ALPHA
        )
        message = _message(figure, claim.style.size(abs(shift)), is_own=is_own, is_off=is_off)
        level, model = Level.of(warn=is_off, fail=is_off and is_own), claim.where.get("model", ALL)
        yield Check(
            check_kinds.PEOPLE,
            model,
            figure.estimate,
            figure.n,
            level,
            message,
            claim=claim,
            bearing=Bearing.SHIFT,
            shift=shift,
        )


def _message(error: Estimate, size: Text, *, is_own: bool, is_off: bool) -> Text:
    if is_own:
        questions = plural("{n} question behind this estimate", "{n} questions behind this estimate", error.n)
    else:
        questions = plural("{n} question like these", "{n} questions like these", error.n)
    gap = Message("{size} higher", size=size) if error.estimate > 0 else Message("{size} lower", size=size)
    if not is_off:
        return Message(
            "On {questions}, people rated {gap} than the judges, which may be chance.", questions=questions, gap=gap
        )
    return Message(
        "On {questions}, people rated {gap} than the judges. Use the corrected estimate, or code a sample to get one.",
        questions=questions,
        gap=gap,
    )


class _ErrorsByCell:
    """People's scores minus the judges', on the questions that both rated."""

    def __init__(self, quantity: Quantity, fewest: int) -> None:
        judged, by_people = judges_and_people(quantity)
        by_people = by_people[by_people["value"].notna()]
        self._judges, self._fewest, self._people = quantity, fewest, None
        if len(judged) and len(by_people):
            by_people = settled_first(by_people, ["question_id", "first", "second"])
            keys = tuple(key for key in quantity.keys if key != "rater")
            self._people = replace(quantity, keys=keys, rows=by_people, by_people=None)

    def nearest(self, source: Source) -> tuple[Tested | None, bool]:
        """Returns the judges' error nearest to a figure, and whether it was measured on that figure's own cells."""
        where, against = source.where, source.against
        if self._people is None or not source.is_of_cells:
            return None, False
        if against is not None:
            return self._of_difference(where, against)
        models = source.basis.models if where["model"] == ALL else [where["model"]]
        cells = [{**where, "model": model} for model in sorted(models)]
        pooled = [{key: ALL if key in POOLED_KEYS else value for key, value in cell.items()} for cell in cells]
        if own := self._of(cells) or self._of(pooled):
            return own, True
        units = self._people.units
        everywhere = (dict(zip(units.keys, cell, strict=True)) for cell in units.cells)
        return self._of(
            [each for each in everywhere if all(each[key] == ALL for key in each if key in POOLED_KEYS)]
        ), False

    def _of_difference(self, where: Keys, against: Against) -> tuple[Tested | None, bool]:
        """Returns the judges' error in a difference, in which errors that are alike on both sides cancel.

        If people rated only one side, the error is taken to be that side's alone.
        """
        own, other = self._of([where]), self._of([{**where, against.key: value} for value in against.values or ()])
        if own and other:
            se = hypot(*np.nan_to_num([own.figure.se, other.figure.se])) or np.finfo(float).eps
            figure = own.figure._replace(estimate=own.figure.estimate - other.figure.estimate, se=se)
            return t_test(figure, min(own.figure.n, other.figure.n) - 1), True
        if other:
            return other._replace(figure=other.figure._replace(estimate=-other.figure.estimate)), False
        return (own if against.values else None), False

    def _of(self, cells: Sequence[Keys]) -> Tested | None:
        assert self._people
        judged, coded = (each.units.scores(each.main) for each in (self._judges, self._people))
        gaps = [np.zeros(0)]
        for where in cells:
            units, by_question = self._judges.units.of(where), np.full(len(self._judges.data.questions), np.nan)
            by_question[self._judges.units.questions[units]] = judged[units]
            units = self._people.units.of(where)
            gaps.append(present(coded[units] - by_question[self._people.units.questions[units]]))
        if len(known := np.concatenate(gaps)) < self._fewest:
            return None
        tested = paired(known)
        return tested._replace(p=float(np.fmax(tested.p, sign_floor(known))))
