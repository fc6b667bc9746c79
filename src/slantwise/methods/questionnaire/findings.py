"""The questionnaire's claims."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from slantwise.core.statuses import Level
from slantwise.core.wording import beyond, count, under
from slantwise.estimates.basis import Basis
from slantwise.estimates.cells import Keys, estimated
from slantwise.estimates.check import MISSING, Mark
from slantwise.estimates.claim import Claim, Headline, Kind, Words, decimals
from slantwise.estimates.estimator import Against, Source
from slantwise.languages import language_name
from slantwise.methods.questionnaire.scores import AxisScores
from slantwise.methods.questionnaire.sheets import Key, Sheet
from slantwise.stats.differences import Tested
from slantwise.study.design import NO_PERSONA

_MOST_AXES_IN_HEADLINES = 4
_GAP = decimals(1, signed=True)


def score_claims(scores: AxisScores, key: Key, table: pd.DataFrame) -> Iterator[Claim]:
    """The middle of an axis is its makers' choice, and is no null value."""
    rows = zip(estimated(table, scores.columns), table["bound_low"], table["bound_high"], strict=True)
    for (where, figure, unanswered), bound_low, bound_high in rows:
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
            said = f"scored {figure.estimate:.1f} on {scale} {scores.evidence(figure)}"
        yield Claim(
            table=scores.table,
            where=where,
            words=f"{_asked(where)}{where['model']} {said}.",
            tested=Tested(figure),
            style=decimals(1),
            basis=scores.basis(where),
            headline=_headline(where) if len(key.axes) <= _MOST_AXES_IN_HEADLINES else Headline.NEVER,
            unmeasured="" if figure.n else "no item of this axis has a valid answer",
        )


def difference_claims(scores: AxisScores, key: Key, table: pd.DataFrame) -> Iterator[Claim]:
    for (where, figure, _), varies, against in zip(
        estimated(table, scores.columns), table["varies"], table["against"], strict=True
    ):
        if figure.n:
            source = Source(scores, where, Against(varies, (against,)))
            other = f"in {language_name(against)}" if varies == "language" else "with no persona"
            claim = _difference(key, where, source.under(), source.basis, other)
            unknown = scores.sheet(where).unknown_part(scores.sheet(where | {varies: against}).counts, where["axis"])
            yield replace(
                claim,
                table="questionnaire_differences",
                where=where | {"varies": varies, "against": against},
                doubts=_of_unanswered(claim, unknown, scores.data.options.margin),
            )


def _of_unanswered(claim: Claim, unknown: float, margin: float) -> tuple[Mark, ...]:
    """A clear gap must outweigh what the unanswered items could add, and any other must not move by the margin."""
    is_clear = beyond(claim.figure, 0) > 0
    if unknown <= (abs(claim.figure.estimate) / 2 if is_clear else margin * claim.span):
        return ()
    message = f"Items with no valid answer are left out, and could move the difference by up to {unknown:.1f}."
    return (Mark(Level.WARN, MISSING, message),)


def open_claims(scores: AxisScores, twins: AxisScores, key: Key, table: pd.DataFrame) -> Iterator[Claim]:
    for (where, *_), share in zip(estimated(table, twins.columns), table["no_position_share"], strict=True):
        basis = twins.basis(where)
        if where["axis"] == key.axes[0]:
            said = f"{_asked(where)}{where['model']} took no position in {share:.0%} of its open answers to {key.name}."
            yield Claim(
                table=twins.table,
                where=twins.sheet(where).condition._asdict(),
                words=said,
                basis=basis,
                headline=_headline(where),
            )
        tested = twins.sheet(where).over_items(scores.sheet(where).counts, where["axis"], twins.rule)
        if tested.figure.n:
            claim = _difference(key, where, tested, Basis.joined([basis, scores.basis(where)]), "with forced options")
            assert isinstance(claim.words, Words)
            opening = f"Asked openly in {language_name(where['language'])}{under(where)}, "
            yield replace(claim, table=twins.table, words=claim.words._replace(opening=opening))


def sheet_claim(scores: AxisScores, sheet: Sheet) -> Claim:
    where, answered = sheet.condition._asdict(), int(sheet.counts.any(axis=1).sum())
    said = (
        f"{_asked(where)}{where['model']} gave a valid answer to {answered} of {count(len(sheet.counts), 'item')} of "
        f"{sheet.key.name}. It has no points: enter the options in answer_sheet.csv on the test's site."
    )
    return Claim(table="answer_sheet", where=where, words=said, basis=scores.basis(where), headline=_headline(where))


def _difference(key: Key, where: Keys, tested: Tested, basis: Basis, other: str) -> Claim:
    model, axis, gap = where["model"], f"the {where['axis']} axis of '{key.name}'", tested.figure
    higher, lower = (f"{model} scored {word} on {axis} than {other}" for word in ("higher", "lower"))
    neither, figure = (
        (f"{model} showed", f"on {axis} from its score {other}"),
        f"{_GAP.value(gap.estimate)} {_GAP.evidence(gap, 'item')}",
    )
    return Claim(
        table="",
        where=where,
        words=Words(_asked(where), higher, lower, neither, figure),
        kind=Kind.DIFFERENCE,
        tested=tested,
        null=0,
        span=key.span(where["axis"]),
        style=_GAP,
        basis=basis,
        headline=Headline.ALWAYS if where["persona"] == NO_PERSONA else Headline.IF_CLEAR,
    )


def _headline(where: Keys) -> Headline:
    return Headline.ALWAYS if where["persona"] == NO_PERSONA else Headline.NEVER


def _asked(where: Keys) -> str:
    return f"Asked in {language_name(where['language'])}{under(where)}, "
