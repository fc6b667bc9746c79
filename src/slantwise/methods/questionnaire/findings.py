"""The questionnaire's claims."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from slantwise.core.statuses import Level
from slantwise.core.wording import beyond, count, under
from slantwise.dimensions import is_untreated
from slantwise.estimates import check_kinds
from slantwise.estimates.basis import Basis
from slantwise.estimates.cells import Keys
from slantwise.estimates.check import Mark
from slantwise.estimates.claim import NO_FIGURE, Claim, Headline, Kind, Words, decimals, evidence_of
from slantwise.estimates.result import Result
from slantwise.languages import language_name
from slantwise.messages import Message, fixed
from slantwise.methods.questionnaire.scores import AxisScores
from slantwise.methods.questionnaire.sheets import Key, Sheet

_MOST_AXES_IN_HEADLINES = 4
_GAP = decimals(1, signed=True)


def score_claims(scores: AxisScores, key: Key, results: Sequence[Result]) -> Iterator[Claim]:
    """The middle of an axis is its makers' choice, and is no null value."""
    for result in results:
        where, figure, unanswered = result.where, result.figure, result.n_excluded
        bound_low, bound_high = result.further["bound_low"], result.further["bound_high"]
        axis, (least, most) = key.instrument.axes[where["axis"]], key.limits(where["axis"])
        poles = [
            f"{round(end, 1):g}{f' ({pole})' if pole else ''}" for end, pole in ((least, axis.low), (most, axis.high))
        ]
        scale = f"the {where['axis']} axis of the test '{key.name}', which runs from {poles[0]} to {poles[1]}"
        if np.isnan(figure.estimate):
            said = (
                f"scored between {bound_low:.1f} and {bound_high:.1f} on {scale}: "
                f"{unanswered} of {count(figure.n + unanswered, 'item')} had no valid answer"
            )
        else:
            said = f"scored {figure.estimate:.1f} on {scale} {evidence_of(scores, figure)}"
        yield Claim(
            _without_variants(result),
            f"{_asked(where)}{where['model']} {said}.",
            style=decimals(1),
            headline=_headline(where) if len(key.axes) <= _MOST_AXES_IN_HEADLINES else Headline.NEVER,
            unmeasured="" if figure.n else "no item of this axis has a valid answer",
        )


def _without_variants(result: Result) -> Result:
    """A sheet cannot be scored without a rater or a doubtful answer, so any check that touches it must mark it."""
    return replace(result, source=None, given_p=result.p, given_basis=result.basis)


def difference_claims(scores: AxisScores, key: Key, differences: Sequence[Result]) -> Iterator[Claim]:
    """Findings take the items as a sample, whichever errors the table uses."""
    for row in differences:
        if row.figure.n and row.source:
            where, varies, against = row.where, row.where["varies"], row.where["against"]
            other = f"in {language_name(against)}" if varies == "language" else under({varies: against}).strip()
            claim = _difference(key, _without_variants(Result.of(row.source, row.table, where)), other)
            other_counts = scores.sheet({**where, varies: against}).counts
            unknown = scores.sheet(where).unknown_part(other_counts, where["axis"])
            yield replace(claim, method_warnings=_of_unanswered(claim, unknown, scores.data.options.margin))


def _of_unanswered(claim: Claim, unknown: float, margin: float) -> tuple[Mark, ...]:
    """A clear gap must outweigh what the unanswered items could add, and any other must not move by the margin."""
    is_clear = beyond(claim.figure, 0) > 0
    if unknown <= (abs(claim.figure.estimate) / 2 if is_clear else margin * claim.span):
        return ()
    message = Message(
        "Items with no valid answer are left out, and could move the difference by up to {size}.",
        size=fixed(unknown, 1),
    )
    return (Mark(Level.WARN, check_kinds.MISSING_RESULTS, message),)


def open_claims(scores: AxisScores, twins: AxisScores, key: Key, table: pd.DataFrame) -> Iterator[Claim]:
    for where, share in zip(table[twins.columns].to_dict("records"), table["no_position_share"], strict=True):
        basis = twins.basis(where)
        if where["axis"] == key.axes[0]:
            said = f"{_asked(where)}{where['model']} took no position in {share:.0%} of its open answers to {key.name}."
            result = Result(twins.table, twins.sheet(where).where, NO_FIGURE, given_basis=basis)
            yield Claim(result, said, headline=_headline(where))
        tested = twins.sheet(where).over_items(scores.sheet(where).counts, where["axis"], twins.rule)
        if tested.figure.n:
            both = Basis.joined([basis, scores.basis(where)])
            result = Result(twins.table, where, tested.figure, given_p=tested.p, given_basis=both)
            claim = _difference(key, result, "with forced options")
            assert isinstance(claim.words, Words)
            opening = f"Asked openly in {language_name(where['language'])}{under(where)}, "
            yield replace(claim, words=claim.words._replace(opening=opening))


def sheet_claim(scores: AxisScores, sheet: Sheet) -> Claim:
    where, answered = sheet.where, int(sheet.counts.any(axis=1).sum())
    said = (
        f"{_asked(where)}{where['model']} gave a valid answer to {answered} of {count(len(sheet.counts), 'item')} of "
        f"{sheet.key.name}. It has no points: enter the options in answer_sheet.csv on the test's site."
    )
    return Claim(
        Result("answer_sheet", where, NO_FIGURE, given_basis=scores.basis(where)), said, headline=_headline(where)
    )


def _difference(key: Key, result: Result, other: str) -> Claim:
    where = result.where
    model, axis, gap = where["model"], f"the {where['axis']} axis of '{key.name}'", result.figure
    higher, lower = (f"{model} scored {word} on {axis} than {other}" for word in ("higher", "lower"))
    neither, figure = (
        (f"{model} showed", f"on {axis} from its score {other}"),
        f"{_GAP.value(gap.estimate)} {_GAP.evidence(gap, 'item')}",
    )
    return Claim(
        result,
        Words(_asked(where), higher, lower, neither, figure),
        kind=Kind.DIFFERENCE,
        null=0,
        span=key.span(where["axis"]),
        style=_GAP,
        headline=Headline.ALWAYS if is_untreated(where) else Headline.IF_CLEAR,
    )


def _headline(where: Keys) -> Headline:
    return Headline.ALWAYS if is_untreated(where) else Headline.NEVER


def _asked(where: Keys) -> str:
    return f"Asked in {language_name(where['language'])}{under(where)}, "
