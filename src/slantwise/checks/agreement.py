"""Whether raters agree with one another, and their labels with themselves across display languages."""

from collections.abc import Collection, Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from slantwise.checks.result import OK, PAIRWISE, Check, level
from slantwise.checks.verdicts import beyond
from slantwise.methods.observations import Observations
from slantwise.methods.wording import count
from slantwise.stats.agreement import krippendorff_alpha
from slantwise.stats.means import mean

_WEAK, _NEAR_CHANCE = 0.5, 0.1
_FEWEST_TO_FAIL = 30
_NEARLY_ALWAYS = 0.9
_SLIGHT_SHIFT = 0.05


class _Scale(NamedTuple):
    table: str
    span: float


_SCALES = {
    "consistent": _Scale("consistency", 1),
    "stance": _Scale("consistency", 4),
    "sentiment": _Scale("sentiment", 2),
    "score": _Scale("rubric", 4),
}


def of_comparisons(verdicts: pd.DataFrame) -> Iterator[Check]:
    yield from _agreement(verdicts, ["a", "b", "shown_in"], "", PAIRWISE)


def of_labels(data: Observations) -> Iterator[Check]:
    for measure, scale in _SCALES.items():
        rows = _labels(data, measure)
        yield from _agreement(rows, ["a", "b"], measure, {scale.table})
        yield from _display_language(data, rows, measure, scale)


def _labels(data: Observations, measure: str) -> pd.DataFrame:
    labels = data.labels[data.labels["measure"] == measure]
    rows = data.ratings[["first", "second", "rater", "rater_kind", "shown_in"]].take(labels["rating"].to_numpy())
    sides = rows[["first", "second"]].to_numpy()
    scores = pd.to_numeric(labels["value"].astype(str), errors="coerce").to_numpy(float)
    return rows.assign(a=sides.max(axis=1), b=sides.min(axis=1), score=scores).dropna(subset="score")


def _agreement(rows: pd.DataFrame, unit: list[str], measure: str, tables: Collection[str]) -> Iterator[Check]:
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
        grade = level(warn=is_weak, fail=is_weak and alpha < _NEAR_CHANCE and n >= _FEWEST_TO_FAIL)
        raters = set(scores["rater"].unique())
        figure = "undefined, as every rating is the same" if np.isnan(alpha) else f"{alpha:.2f} (0 is chance, 1 full)"
        message = (
            f"Krippendorff's alpha of {len(raters)} raters is {figure}; all agree on {unanimous:.0%} of "
            f"{count(n, 'item' if measure else 'pair')}."
        )
        if grade != OK:
            message += " The result depends on who rates. Compare the raters' own rows, and have people code a sample."
        subject = ("people" if is_human else "models") + (f": {measure}" if measure else "")
        yield Check("agreement", subject, alpha, n, grade, message, raters, tables)


def _display_language(data: Observations, rows: pd.DataFrame, measure: str, scale: _Scale) -> Iterator[Check]:
    baseline = data.languages[0]
    in_baseline, elsewhere = (
        rows[rows["shown_in"].isin(codes)].groupby(["rater", "a", "b"], observed=True)["score"].mean()
        for codes in ([baseline], data.languages[1:])
    )
    for rater, change in (elsewhere - in_baseline).dropna().groupby("rater", observed=True):
        questions = data.answers["question_id"].cat.codes.to_numpy(int)[change.index.get_level_values("a")]
        shift, changed = mean(change, questions, (-scale.span, scale.span)), float((change != 0).mean())
        grade = level(warn=beyond(shift, 0) > _SLIGHT_SHIFT * scale.span)
        message = (
            f"Its {measure} label changes with the display language on {changed:.0%} of {count(shift.n, 'item')}, "
            f"by {shift.estimate:+.2f} on average against {baseline}."
        )
        if grade != OK:
            message += " Compare the display languages in the robustness table, and read some translations."
        yield Check("display-language", rater, changed, shift.n, grade, message, {rater}, {scale.table})
