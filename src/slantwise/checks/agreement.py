"""Whether raters agree with one another, and their labels with themselves across display languages."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from slantwise.core.observations import Observations
from slantwise.core.rating import SHARE, Rating, Scale
from slantwise.core.statuses import Level
from slantwise.core.wording import beyond, count
from slantwise.estimates.cells import cells, numbered
from slantwise.estimates.check import Bearing, Check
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
    """Raters may differ on many items and still give the same estimate, which is what a finding rests on."""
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
        figure = "undefined, as every rating is the same" if np.isnan(alpha) else f"{alpha:.2f} (0 is chance, 1 full)"
        message = (
            f"Krippendorff's alpha of {len(raters)} raters is {figure}; all agree on "
            f"{(by_unit.min() == by_unit.max()).mean():.0%} of {count(n, 'item')}."
        )
        check = Check(
            "agreement", ("people" if is_human else "models") + subject, alpha, n, Level.OK, message, raters, {measure}
        )
        rater, gap = _farthest_rater(data, scores, scale)
        if (apart := beyond(gap, 0) / scale.span) > _APART:
            yield replace(
                check,
                level=Level.of(warn=True, fail=apart > _FAR_APART),
                message=f"{message} On the same items, the mean of {rater} is {gap.estimate:+.2f} from the others', so "
                "results depend on who rates. Compare the raters' own rows, and have people code a sample.",
                bearing=Bearing.EACH_RATER,
            )
        # Away from the middle of the scale, a few slips sink alpha although the raters find the same.
        is_even = abs(scores["score"].mean() - sum(scale) / 2) < _NEAR_MIDDLE * scale.span
        if alpha < _NEAR_CHANCE and n >= _FEWEST_ITEMS and is_even and not raters <= set(data.exam["rater"]):
            advice = (
                "They agree no more than chance would have it, which can hide a difference. Have people code a sample."
            )
            yield replace(check, level=Level.WARN, message=f"{message} {advice}", bearing=Bearing.BLURS)
        yield check


def _farthest_rater(data: Observations, scores: pd.DataFrame, scale: Scale) -> tuple[str, Estimate]:
    """The rater whose mean lies most clearly apart from the others' on the same units, for any model and language."""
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
        message = (
            f"Its {measure} label changes with the display language on {changed:.0%} of {count(shift.n, 'item')}, "
            f"by {shift.estimate:+.2f} on average against {baseline}."
        )
        if level != Level.OK:
            message += " Compare the display languages in the robustness table, and read some translations."
        yield Check(
            "display-language", rater, changed, shift.n, level, message, {rater}, {measure}, bearing=Bearing.RATERS
        )
