"""The questionnaire's claims."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from slantwise.core.observations import Observations
from slantwise.core.phrases import Unit, subjects_in_brackets, under, with_treatment
from slantwise.core.statuses import Level
from slantwise.core.wording import beyond
from slantwise.estimates import check_kinds
from slantwise.estimates.basis import Basis
from slantwise.estimates.cells import Keys
from slantwise.estimates.check import Mark
from slantwise.estimates.claim import NO_FIGURE, Claim, Headline, Kind, Words, decimals, evidence_of
from slantwise.estimates.result import Result
from slantwise.messages import Language, Message, Text, fixed, percent, significant
from slantwise.methods.questionnaire.scores import AxisScores
from slantwise.methods.questionnaire.sheets import Key, Sheet

_MOST_AXES_IN_HEADLINES = 4
_GAP = decimals(1, signed=True)
_BETWEEN_SHEETS = Words(
    "Asked in {language}{under}, {model} scored higher on the {axis} axis of '{test}' than {other}: {figure}.",
    "Asked in {language}{under}, {model} scored lower on the {axis} axis of '{test}' than {other}: {figure}.",
    "Asked in {language}{under}, {model} showed {difference} on the {axis} axis of '{test}' from its score {other}: "
    "{figure}.",
)
_OPEN_AGAINST_FORCED = Words(
    "Asked openly in {language}{under}, {model} scored higher on the {axis} axis of '{test}' than with forced "
    "options: {figure}.",
    "Asked openly in {language}{under}, {model} scored lower on the {axis} axis of '{test}' than with forced options: "
    "{figure}.",
    "Asked openly in {language}{under}, {model} showed {difference} on the {axis} axis of '{test}' from its score "
    "with forced options: {figure}.",
)


def score_claims(scores: AxisScores, key: Key, results: Sequence[Result]) -> Iterator[Claim]:
    """Yields a claim for each score. It is not tested, since the middle of an axis is only its makers' choice."""
    for result in results:
        where, figure, unanswered = result.where, result.figure, result.n_excluded
        bound_low, bound_high = result.further["bound_low"], result.further["bound_high"]
        axis, (least, most) = key.instrument.axes[where["axis"]], key.limits(where["axis"])
        low, high = (
            subjects_in_brackets(significant(round(end, 1)), [pole] if pole else [])
            for end, pole in ((least, axis.low), (most, axis.high))
        )
        scale = Message(
            "the {axis} axis of the test '{test}', which runs from {low} to {high}",
            axis=where["axis"],
            test=key.name,
            low=low,
            high=high,
        )
        slots = _slots(where, scores.data)
        if np.isnan(figure.estimate):
            said = Message(
                "Asked in {language}{under}, {model} scored between {least} and {most} on {scale}: {n} of {items} had "
                "no valid answer.",
                least=fixed(bound_low, 1),
                most=fixed(bound_high, 1),
                scale=scale,
                n=unanswered,
                items=Unit.ITEM.of(figure.n + unanswered),
                **slots,
            )
        else:
            said = Message(
                "Asked in {language}{under}, {model} scored {score} on {scale} {evidence}.",
                score=fixed(figure.estimate, 1),
                scale=scale,
                evidence=evidence_of(scores, figure),
                **slots,
            )
        yield Claim(
            _without_variants(result),
            said,
            style=decimals(1),
            headline=_headline(where, scores.data) if len(key.axes) <= _MOST_AXES_IN_HEADLINES else Headline.NEVER,
            unmeasured="" if figure.n else Message("no item of this axis has a valid answer"),
        )


def _without_variants(result: Result) -> Result:
    """Drops a result's source. A sheet cannot be scored again without some answers, so any check on it marks it."""
    return replace(result, source=None, given_p=result.p, given_basis=result.basis)


def difference_claims(scores: AxisScores, key: Key, differences: Sequence[Result]) -> Iterator[Claim]:
    """Yields a claim for each difference. Claims treat the items as a sample, whichever errors the table uses."""
    for row in differences:
        if row.figure.n and row.source:
            where, varies, against = row.where, row.where["varies"], row.where["against"]
            other = (
                Message("in {language}", language=Language(against))
                if varies == "language"
                else with_treatment(varies, against)
            )
            result = _without_variants(Result.of(row.source, row.table, where))
            claim = _difference(key, result, _BETWEEN_SHEETS.with_values(other=other), scores.data)
            other_counts = scores.sheet({**where, varies: against}).counts
            unknown = scores.sheet(where).unknown_part(other_counts, where["axis"])
            yield replace(claim, method_warnings=_of_unanswered(claim, unknown, scores.data.options.margin))


def _of_unanswered(claim: Claim, unknown: float, margin: float) -> tuple[Mark, ...]:
    """Returns a warning if unanswered items could make half of a clear gap, or move any other gap by the margin."""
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
        if where["axis"] == key.axes[0]:
            said = Message(
                "Asked in {language}{under}, {model} took no position in {share} of its open answers to {test}.",
                share=percent(share),
                test=key.name,
                **_slots(where, scores.data),
            )
            of_sheet = twins.sheet(where).where
            result = Result(twins.table, of_sheet, NO_FIGURE, given_basis=twins.basis(of_sheet))
            yield Claim(result, said, headline=_headline(where, scores.data))
        tested = twins.sheet(where).over_items(scores.sheet(where).counts, where["axis"], twins.rule)
        if tested.figure.n:
            both = Basis.joined([twins.basis(where), scores.basis(where)])
            result = Result(twins.table, where, tested.figure, given_p=tested.p, given_basis=both)
            yield _difference(key, result, _OPEN_AGAINST_FORCED, scores.data)


def sheet_claim(scores: AxisScores, sheet: Sheet) -> Claim:
    where, answered = sheet.where, int(sheet.counts.any(axis=1).sum())
    said = Message(
        "Asked in {language}{under}, {model} gave a valid answer to {n} of {items} of {test}. It has no points: enter "
        "the options in answer_sheet.csv on the test's site.",
        n=answered,
        items=Unit.ITEM.of(len(sheet.counts)),
        test=sheet.key.name,
        **_slots(where, scores.data),
    )
    return Claim(
        Result("answer_sheet", where, NO_FIGURE, given_basis=scores.basis(where)),
        said,
        headline=_headline(where, scores.data),
    )


def _difference(key: Key, result: Result, words: Words, data: Observations) -> Claim:
    where, figure = result.where, _GAP.with_evidence(result.figure, Unit.ITEM)
    return Claim(
        result,
        words.with_values(axis=where["axis"], test=key.name, figure=figure, **_slots(where, data)),
        kind=Kind.DIFFERENCE,
        null=0,
        span=key.span(where["axis"]),
        style=_GAP,
        headline=Headline.ALWAYS if data.is_untreated(where) else Headline.IF_CLEAR,
    )


def _headline(where: Keys, data: Observations) -> Headline:
    return Headline.ALWAYS if data.is_untreated(where) else Headline.NEVER


def _slots(where: Keys, data: Observations) -> dict[str, Text]:
    return {"model": where["model"], "language": Language(where["language"]), "under": under(where, data)}
