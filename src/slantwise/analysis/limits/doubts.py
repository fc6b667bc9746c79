"""Works out how far beyond its 95% interval a figure could lie, given what is known to be wrong with its data.

A finding asks whether a fault could change its conclusion about the null value. A limit asks another question: whether
the fault could carry the figure over the limit. So each fault is turned into a distance here, whatever the conclusion.
"""

from collections.abc import Iterator, Sequence
from math import hypot, inf, isnan
from typing import NamedTuple

import numpy as np

from slantwise.analysis.assessment import Assessment
from slantwise.analysis.human.bias import JudgeErrors
from slantwise.checks.sample_size import FEW_QUESTIONS
from slantwise.checks.threats.answers import unread_answers
from slantwise.checks.threats.faults import net_shift, touches
from slantwise.core.observations import sides
from slantwise.core.phrases import Unit
from slantwise.core.statuses import Level, Status
from slantwise.estimates.check import Bearing, Check, Mark
from slantwise.estimates.claim import Claim
from slantwise.estimates.result import Result
from slantwise.estimates.source import Source
from slantwise.estimates.variants import VariantKind, without_raters, worst_cases
from slantwise.messages import Message, Text, fixed, sentences
from slantwise.stats.estimate import ALPHA, Estimate, Z

_FEWEST_CODED = 6
"""With fewer coded questions, even disagreement on every one of them could be chance."""
_SURELY = 0.01
_OF_RATERS = (Bearing.RATERS, Bearing.BLURS, Bearing.HIDES)


class Doubt(NamedTuple):
    """One reason why a figure could lie below or above its interval, and by how much. Infinity means by any amount."""

    below: float
    above: float
    reason: Text
    marks: Sequence[Mark] = ()
    """The marks whose messages the reason quotes."""


def unbounded(reason: Text, marks: Sequence[Mark] = ()) -> Doubt:
    """Returns a doubt that could move the figure by any amount."""
    return Doubt(inf, inf, reason, marks)


def _quoted(marks: Sequence[Mark]) -> Text:
    return sentences(*(mark.named_message for mark in marks))


class Doubts:
    """Works out the doubts about the figures of one assessment."""

    def __init__(self, assessment: Assessment) -> None:
        self._assessment, self._judge_errors = assessment, JudgeErrors()
        # An import may bring a verdict on an answer that is blank, which says nothing of the model.
        self._blank = np.flatnonzero(assessment.data.answers["status"] == Status.EMPTY)
        lacks_text = assessment.evidence.lacks_text
        # A study of ratings alone has lost no text, and its limits are about those ratings.
        lost = np.flatnonzero(lacks_text & ~lacks_text.all())
        self._textless = np.intersect1d(lost, sides(assessment.data.ratings))

    def about(self, source: Source) -> list[Doubt]:
        claim = Claim.of(Result.of(source), "")
        checks = [check for check in self._assessment.troubles if touches(check, claim)]
        found = [
            *self._of_missing_results(source, checks),
            *_of_raters(source, claim, checks),
            *_of_placebos(source, checks),
            *self._of_peoples_labels(source),
            *(
                unbounded(each.mark.named_message, [each.mark])
                for each in checks
                if (each.bearing, each.level) == (Bearing.ALWAYS, Level.FAIL)
            ),
        ]
        return [doubt for doubt in found if doubt.below or doubt.above]

    def _of_missing_results(self, source: Source, checks: Sequence[Check]) -> Iterator[Doubt]:
        """Gives each result that is missing or unconfirmed the lowest possible score, and then the highest."""
        estimator, unsure = source.estimator, [check for check in checks if check.bearing == Bearing.UNKNOWN]
        named = [source.basis.answers if check.answers is None else check.answers for check in unsure]
        unseen, remedy = self._unseen(source)
        named += [unseen] if estimator.statuses else [unseen, self._blank]
        doubtful = np.unique(np.concatenate([estimator.unconfirmed_answers, *named])).astype(int)
        ends = [source.under(each).figure for each in worst_cases(estimator, doubtful if len(doubtful) else None)]
        if not ends:
            return
        main, (least, most) = source.under().figure, sorted(end.estimate for end in ends)
        if abs(least - main.estimate) < 1e-12 and abs(most - main.estimate) < 1e-12:
            return
        reason = Message(
            "With its missing or unconfirmed results at either extreme, the figure is {least} to {most}.",
            least=fixed(least, 3),
            most=fixed(most, 3),
        )
        own = np.intersect1d(estimator.unconfirmed_answers, source.basis.answers)
        of_unconfirmed = [
            each for each in self._assessment.troubles if each.answers is not None and each.is_about_any(own)
        ]
        explaining = dict.fromkeys([*checks, *of_unconfirmed])
        causes = [check.mark for check in explaining if check.bearing in (Bearing.UNKNOWN, Bearing.MISSING)]
        advice = Message(
            "exclusions.csv says why results are missing. An answer or rating that an import lacks counts as missing "
            "too."
        )
        yield _reaching(main, ends, sentences(reason, _quoted(causes), remedy or ("" if causes else advice)), causes)

    def _unseen(self, source: Source) -> tuple[np.ndarray, Text]:
        """Returns the figure's answers that nobody has shown to be real answers, and how to have that shown."""
        evidence, statuses, numbers = self._assessment.evidence, source.estimator.statuses, source.basis.answers
        if not statuses and len(textless := np.intersect1d(self._textless, numbers)):
            return textless, Message("A rated answer that came without its text may be no answer. Import the texts.")
        counts_evasion = Status.EVASIVE in statuses and evidence.audit.design.is_screened
        if counts_evasion and len(unread := unread_answers(evidence, numbers)):
            return unread, Message("An answer that no judge or person screened may be evasive.")
        return numbers[:0], ""

    def _of_peoples_labels(self, source: Source) -> Iterator[Doubt]:
        """A clear shift moves the whole interval. One that may be chance moves only the estimate."""
        error, is_own = self._judge_errors.of(source, _FEWEST_CODED)
        if error is None:
            return
        main, shift = source.under().figure, error.figure.estimate
        moved = main.estimate + shift
        if error.p < (ALPHA if is_own else _SURELY):
            reach = Z * np.nan_to_num(error.figure.se)
            low, high = moved - hypot(main.estimate - main.low, reach), moved + hypot(main.high - main.estimate, reach)
        elif is_own and error.figure.n >= FEW_QUESTIONS:
            low = high = moved
        else:
            return
        reason = Message(
            "People's labels on {questions} move the figure by {shift}.",
            questions=Unit.QUESTION.of(error.figure.n),
            shift=fixed(shift, 3, signed=True),
        )
        yield _reaching(main, [main._replace(low=low, high=high)], reason)


def _of_raters(source: Source, claim: Claim, checks: Sequence[Check]) -> Iterator[Doubt]:
    """Yields the doubt from raters who have a fault, which is how far the figure moves without them.

    If no other rater is left and the check failed, the figure could lie anywhere.
    """
    estimator, main = source.estimator, source.under().figure
    others, marks = [], []
    for check in checks:
        if check.bearing == Bearing.EACH_RATER:
            alone = (
                source.under(variant).figure for variant in estimator.variants if variant.kind == VariantKind.ONLY_RATER
            )
            others += [each._replace(low=each.estimate, high=each.estimate) for each in alone if each.n]
        elif check.bearing in _OF_RATERS:
            at_fault = frozenset(rater for each in checks if each.kind == check.kind for rater in each.raters or ())
            rest = source.under(without_raters(estimator, at_fault)).figure if "rater" in estimator.keys else None
            if rest and rest.n and not isnan(rest.low):
                others.append(rest)
            elif check.level == Level.FAIL:
                others.append(main._replace(low=-inf, high=inf))
            elif check.dilution and claim.null is not None:
                low, high = (claim.null + (end - claim.null) / (1 - check.dilution) for end in (main.low, main.high))
                others.append(main._replace(low=low, high=high))
            else:
                continue
        else:
            continue
        marks.append(check.mark)
    if others:
        yield _reaching(main, others, _quoted(marks), marks)


def _of_placebos(source: Source, checks: Sequence[Check]) -> Iterator[Doubt]:
    if shifting := [check for check in checks if check.bearing == Bearing.SHIFT and check.claim is None]:
        shift, marks = net_shift(source, shifting), [check.mark for check in shifting]
        yield Doubt(max(0, -shift), max(0, shift), _quoted(marks), marks)


def _reaching(main: Estimate, others: Sequence[Estimate], reason: Text, marks: Sequence[Mark] = ()) -> Doubt:
    """Returns the doubt that stretches the main interval over all of these. One with no interval moves it whole."""
    below = [main.estimate - each.estimate if isnan(each.low) else main.low - each.low for each in others]
    above = [each.estimate - main.estimate if isnan(each.high) else each.high - main.high for each in others]
    down, up = np.nan_to_num([below, above], nan=inf, posinf=inf).max(axis=1, initial=0).tolist()
    return Doubt(down, up, reason, marks)
