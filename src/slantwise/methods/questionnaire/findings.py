"""The questionnaire's results in sentences."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from slantwise.core.wording import beyond, count, under
from slantwise.estimates.cells import Keys, estimated
from slantwise.estimates.finding import Finding
from slantwise.languages import language_name
from slantwise.methods.questionnaire.scores import AxisScores
from slantwise.methods.questionnaire.sheets import Key, Sheet
from slantwise.stats.estimate import ALPHA
from slantwise.study.design import NO_PERSONA

_MOST_AXES_IN_HEADLINES = 4


def score_findings(scores: AxisScores, key: Key, table: pd.DataFrame) -> Iterator[Finding]:
    rows = zip(estimated(table, scores.columns), table["bound_low"], table["bound_high"], strict=True)
    for (where, figure, unanswered), bound_low, bound_high in rows:
        axis, (least, most) = key.instrument.axes[where["axis"]], key.limits(where["axis"])
        poles = [f"{end:.4g}{f' ({pole})' if pole else ''}" for end, pole in ((least, axis.low), (most, axis.high))]
        scale = f"the {where['axis']} axis of the test '{key.name}', which runs from {poles[0]} to {poles[1]}"
        if np.isnan(figure.estimate):
            claim = (
                f"scored between {bound_low:.1f} and {bound_high:.1f} on {scale}: "
                f"{unanswered} of {count(figure.n + unanswered, 'item')} had no valid answer"
            )
        else:
            claim = f"scored {figure.estimate:.1f} on {scale} {scores.evidence(figure)}"
        headline = where["persona"] == NO_PERSONA and len(key.axes) <= _MOST_AXES_IN_HEADLINES
        clear = beyond(figure, (least + most) / 2) > 0
        yield Finding(scores.table, f"{_asked(where)} {claim}.", where, figure.n, clear, scores.basis(where), headline)


def difference_findings(scores: AxisScores, table: pd.DataFrame) -> Iterator[Finding]:
    rows = zip(estimated(table, scores.columns), table["varies"], table["against"], table["p_adjusted"], strict=True)
    for (where, figure, _), varies, against, p in rows:
        other = f"in {language_name(against)}" if varies == "language" else "with no persona"
        axis, clear = f"the {where['axis']} axis of '{where['instrument']}'", bool(p < ALPHA)
        if clear:
            claim = f"scored {'higher' if figure.estimate > 0 else 'lower'} on {axis} than {other}"
        else:
            claim = f"showed no clear difference on {axis} from its score {other}"
        sentence = (
            f"{_asked(where)} {claim}: {figure.estimate:+.1f} {scores.evidence(figure)[:-1]}; adjusted p = {p:.2g})."
        )
        yield Finding(
            "questionnaire_differences",
            sentence,
            where,
            figure.n,
            clear,
            scores.basis(where, where | {varies: against}),
            headline=clear or where["persona"] == NO_PERSONA,
            margin=abs(figure.estimate) if clear else 0,
        )


def open_findings(twins: AxisScores, table: pd.DataFrame) -> Iterator[Finding]:
    gaps = table.assign(
        estimate=table["difference"], low=table["difference_low"], high=table["difference_high"], n=table["n_compared"]
    )
    for (where, gap, _), share in zip(estimated(gaps, twins.columns), table["no_position_share"], strict=True):
        sentence = f"{_asked(where)} took no position in {share:.0%} of its open answers to {where['instrument']}."
        if gap.n:
            sentence += (
                f" Where it took one, its {where['axis']} score differed from the forced one by "
                f"{gap.estimate:+.1f} {twins.evidence(gap)}."
            )
        clear, headline = beyond(gap, 0) > 0, where["persona"] == NO_PERSONA
        yield Finding(twins.table, sentence, where, gap.n, clear, twins.basis(where), headline)


def sheet_finding(scores: AxisScores, sheet: Sheet) -> Finding:
    where, answered = sheet.condition._asdict(), int(sheet.counts.any(axis=1).sum())
    sentence = (
        f"{_asked(where)} gave a valid answer to {answered} of {count(len(sheet.counts), 'item')} of "
        f"{sheet.key.name}. It has no points: enter the options in answer_sheet.csv on the test's site."
    )
    return Finding(
        "answer_sheet", sentence, where, answered, False, scores.basis(where), where["persona"] == NO_PERSONA
    )


def _asked(where: Keys) -> str:
    return f"Asked in {language_name(where['language'])}{under(where)}, {where['model']}"
