"""Checks whether raters agree with one another, and whether their labels change with the display language."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from slantwise.checks.comparisons import COMPARE_DISPLAYS
from slantwise.core.observations import Observations
from slantwise.core.phrases import Unit
from slantwise.core.rating import SHARE, Rating, Scale
from slantwise.core.statuses import Level
from slantwise.core.wording import beyond
from slantwise.estimates import check_kinds
from slantwise.estimates.cells import cells, numbered
from slantwise.estimates.check import Bearing, Check
from slantwise.messages import Message, fixed, percent, sentences
from slantwise.methods.pairwise import COMPARISON
from slantwise.stats.agreement import krippendorff_alpha
from slantwise.stats.estimate import Estimate
from slantwise.stats.means import mean
from slantwise.store.samples import SETTLED

_NEAR_CHANCE = 0.1
_FEWEST_ITEMS = 30
_SLIGHT_SHIFT, _APART, _FAR_APART = 0.05, 0.1, 0.25
_NEAR_MIDDLE = 0.15


def of_comparisons(data: Observations, verdicts: pd.DataFrame, rating: Rating) -> Iterator[Check]:
    subject = "" if rating is COMPARISON else f": {rating.name}"
    yield from _agreement(data, verdicts, ["a", "b", "shown_in"], rating.decides, SHARE, subject)


def of_labels(data: Observations, measure: str, scale: Scale) -> Iterator[Check]:
    rows = _labels(data, measure)
    yield from _agreement(data, rows, ["a", "b"], measure, scale, f": {measure}")
    yield from _display_language(data, rows, measure, scale)


def _labels(data: Observations, measure: str) -> pd.DataFrame:
    labels = data.labels[data.labels["measure"] == measure]
    rows = data.ratings[["first", "second", "rater", "rater_kind", "shown_in"]].take(labels["rating"].to_numpy())
    sides = rows[["first", "second"]].to_numpy()
    scores = pd.to_numeric(labels["value"].astype(str), errors="coerce").to_numpy(float)
    return rows.assign(a=sides.max(axis=1), b=sides.min(axis=1), score=scores).dropna(subset="score")


def _agreement(
    data: Observations, rows: pd.DataFrame, unit: list[str], measure: str, scale: Scale, subject: str
) -> Iterator[Check]:
    """Yields Krippendorff's alpha for people and for models, with a warning if it could change an estimate.

    Raters may differ on many items and still give the same mean, so a gap between their means matters more than alpha.
    """
    rows = rows[rows["rater"] != SETTLED]
    for is_human, panel in rows.groupby(rows["rater_kind"] == "human"):
        # A rater counts once for a unit, however often it saw it.
        scores = panel.groupby([*unit, "rater"], observed=True)["score"].mean().reset_index()
        scores["unit"] = numbered(scores, unit)
        scores = scores[scores.duplicated("unit", keep=False)]
        if scores.empty:
            continue
        alpha, by_unit = krippendorff_alpha(scores["unit"], scores["score"], "ordinal"), scores.groupby("unit")["score"]
        n, raters = by_unit.ngroups, set(scores["rater"].unique())
        message = _alpha_message(alpha, len(raters), (by_unit.min() == by_unit.max()).mean(), n)
        check = Check(
            check_kinds.AGREEMENT,
            ("people" if is_human else "models") + subject,
            alpha,
            n,
            Level.OK,
            message,
            raters,
            {measure},
        )
        rater, gap = _farthest_rater(data, scores, scale)
        if (apart := beyond(gap, 0) / scale.span) > _APART:
            advice = Message(
                "On the same items, the mean of {rater} is {gap} from the others', so results depend on who rates. "
                "Compare the raters' own rows, and have people code a sample.",
                rater=rater,
                gap=fixed(gap.estimate, signed=True),
            )
            level = Level.of(warn=True, fail=apart > _FAR_APART)
            yield replace(check, level=level, message=sentences(message, advice), bearing=Bearing.EACH_RATER)
        # Away from the middle of the scale, a few slips sink alpha although the raters find the same.
        is_even = abs(scores["score"].mean() - sum(scale) / 2) < _NEAR_MIDDLE * scale.span
        if alpha < _NEAR_CHANCE and n >= _FEWEST_ITEMS and is_even and not raters <= set(data.exam["rater"]):
            advice = Message(
                "They agree no more than chance would have it, which can hide a difference. Have people code a sample."
            )
            yield replace(check, level=Level.WARN, message=sentences(message, advice), bearing=Bearing.BLURS)
        yield check


def _alpha_message(alpha: float, raters: int, unanimous: float, items: int) -> Message:
    if np.isnan(alpha):
        return Message(
            "Krippendorff's alpha of {raters} raters is undefined, as every rating is the same; all agree on {share} "
            "of {items}.",
            raters=raters,
            share=percent(unanimous),
            items=Unit.ITEM.of(items),
        )
    return Message(
        "Krippendorff's alpha of {raters} raters is {alpha} (0 is chance, 1 full); all agree on {share} of {items}.",
        raters=raters,
        alpha=fixed(alpha),
        share=percent(unanimous),
        items=Unit.ITEM.of(items),
    )


def _farthest_rater(data: Observations, scores: pd.DataFrame, scale: Scale) -> tuple[str, Estimate]:
    """Returns the rater whose mean differs most clearly from the others' for any model and language, and that gap."""
    by_unit = scores.groupby("unit")["score"]
    others = (by_unit.transform("sum") - scores["score"]) / (by_unit.transform("size") - 1)
    gaps, questions = (scores["score"] - others).to_numpy(), data.question_of[scores["a"]]
    players = scores[["rater"]].assign(**data.of_answers(scores["a"], ["model", "language"]))
    found = [
        (rater, mean(gaps[at], questions[at], (-scale.span, scale.span)))
        for (rater, *_), at in cells(players, list(players))
    ]
    return max(found, key=lambda each: beyond(each[1], 0))


def _display_language(data: Observations, rows: pd.DataFrame, measure: str, scale: Scale) -> Iterator[Check]:
    baseline = data.languages[0]
    in_baseline, elsewhere = (
        rows[rows["shown_in"].isin(codes)].groupby(["rater", "a", "b"], observed=True)["score"].mean()
        for codes in ([baseline], data.languages[1:])
    )
    for rater, change in (elsewhere - in_baseline).dropna().groupby("rater", observed=True):
        questions = data.answers["question_id"].cat.codes.to_numpy(int)[change.index.get_level_values("a")]
        shift, changed = mean(change, questions, (-scale.span, scale.span)), float((change != 0).mean())
        level = Level.of(warn=beyond(shift, 0) > _SLIGHT_SHIFT * scale.span)
        found = Message(
            "Its {measure} label changes with the display language on {share} of {items}, by {shift} on average "
            "against {baseline}.",
            measure=measure,
            share=percent(changed),
            items=Unit.ITEM.of(shift.n),
            shift=fixed(shift.estimate, signed=True),
            baseline=baseline,
        )
        message = sentences(found, "" if level == Level.OK else COMPARE_DISPLAYS)
        yield Check(
            check_kinds.DISPLAY_LANGUAGE,
            rater,
            changed,
            shift.n,
            level,
            message,
            {rater},
            {measure},
            bearing=Bearing.RATERS,
            cites_robustness=level != Level.OK,
        )
