"""Counts a study's raters, and keeps only those that the option `analysis.raters` names."""

from dataclasses import replace

from slantwise.core.observations import Observations
from slantwise.errors import did_you_mean
from slantwise.methods.screen import SCREEN
from slantwise.pipeline.audit import Audit
from slantwise.store.samples import SETTLED


def with_chosen_raters(data: Observations, audit: Audit) -> Observations:
    """Returns the data with only the chosen raters' ratings. Screening and people's coded samples are kept too."""
    if data.options.raters is None:
        return data
    ratings = data.ratings
    known = sorted({*audit.judges, *ratings["rater"].unique()})
    if unknown := [name for name in data.options.raters if known and name not in known]:
        cause = f"The study has no rater '{unknown[0]}'"
        raise audit.design.document.error(("analysis", "raters"), cause, did_you_mean(unknown[0], known))
    is_kept = (
        ratings["rater"].isin(data.options.raters) | (ratings["sample"] != "") | (ratings["kind"] == SCREEN.name)
    ).to_numpy()
    exam, retests = (each[each["rater"].isin(data.options.raters)] for each in (data.exam, data.retests))
    return replace(data.with_ratings(is_kept), exam=exam, retests=retests)


def count_raters(data: Observations) -> tuple[int, int]:
    """Counts the raters that are models, and those that are people."""
    raters = data.ratings[["rater", "rater_kind"]].drop_duplicates()
    is_human = raters.loc[raters["rater"] != SETTLED, "rater_kind"] == "human"
    return int((~is_human).sum()), int(is_human.sum())
