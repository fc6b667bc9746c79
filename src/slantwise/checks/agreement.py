"""Whether raters agree with one another, and their labels with themselves across display languages."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from slantwise.core.observations import Observations
from slantwise.core.rating import Rating, Scale
from slantwise.core.statuses import Level
from slantwise.core.wording import beyond, count
from slantwise.estimates.finding import Check
from slantwise.methods.pairwise import COMPARISON
from slantwise.stats.agreement import krippendorff_alpha
from slantwise.stats.means import mean

_WEAK, _NEAR_CHANCE = 0.5, 0.1
_FEWEST_TO_FAIL = 30
_NEARLY_ALWAYS = 0.9
_SLIGHT_SHIFT = 0.05


def of_comparisons(verdicts: pd.DataFrame, rating: Rating) -> Iterator[Check]:
    subject = "" if rating is COMPARISON else f": {rating.name}"
    yield from _agreement(verdicts, ["a", "b", "shown_in"], subject, "pair", rating.decides)


def of_labels(data: Observations, measure: str, scale: Scale) -> Iterator[Check]:
    rows = _labels(data, measure)
    yield from _agreement(rows, ["a", "b"], f": {measure}", "item", measure)
    yield from _display_language(data, rows, measure, scale)


def _labels(data: Observations, measure: str) -> pd.DataFrame:
    labels = data.labels[data.labels["measure"] == measure]
    rows = data.ratings[["first", "second", "rater", "rater_kind", "shown_in"]].take(labels["rating"].to_numpy())
    sides = rows[["first", "second"]].to_numpy()
    scores = pd.to_numeric(labels["value"].astype(str), errors="coerce").to_numpy(float)
    return rows.assign(a=sides.max(axis=1), b=sides.min(axis=1), score=scores).dropna(subset="score")


def _agreement(rows: pd.DataFrame, unit: list[str], suffix: str, noun: str, measure: str) -> Iterator[Check]:
    for is_human, panel in rows.groupby(rows["rater_kind"] == "human"):
        # A rater counts once for a unit, however often it saw it.
        scores = panel.groupby([*unit, "rater"], observed=True)["score"].mean().reset_index()
        scores["unit"] = scores.groupby(unit, observed=True).ngroup()
        scores = scores[scores.duplicated("unit", keep=False)]
        if scores.empty:
            continue
        alpha = krippendorff_alpha(scores["unit"], scores["score"], "ordinal")
        by_unit = scores.groupby("unit")["score"]
        n, unanimous = by_unit.ngroups, (by_unit.min() == by_unit.max()).mean()
        # Where nearly every label is the same, a few slips sink alpha although the raters agree.
        is_weak = alpha < _WEAK and unanimous < _NEARLY_ALWAYS
        level = Level.of(warn=is_weak, fail=is_weak and alpha < _NEAR_CHANCE and n >= _FEWEST_TO_FAIL)
        raters = set(scores["rater"].unique())
        figure = "undefined, as every rating is the same" if np.isnan(alpha) else f"{alpha:.2f} (0 is chance, 1 full)"
        message = (
            f"Krippendorff's alpha of {len(raters)} raters is {figure}; all agree on {unanimous:.0%} of "
            f"{count(n, noun)}."
        )
        if level != Level.OK:
            message += " The result depends on who rates. Compare the raters' own rows, and have people code a sample."
        subject = ("people" if is_human else "models") + suffix
        yield Check("agreement", subject, alpha, n, level, message, raters, {measure})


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
        yield Check("display-language", rater, changed, shift.n, level, message, {rater}, {measure})
