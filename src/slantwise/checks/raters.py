"""Checks of the raters themselves: unusable replies, the exam, and kinship with the models that they judge."""

import re
from collections.abc import Iterator, Mapping

import numpy as np
import pandas as pd

from slantwise.checks.result import OK, PAIRWISE, WARN, Check, cells_of, level, table_of, tally
from slantwise.methods.base import Analysis
from slantwise.methods.observations import Observations
from slantwise.methods.wording import count
from slantwise.pipeline.audit import Audit
from slantwise.providers.base import AWAITED
from slantwise.providers.presets import model_family

_UNUSABLE = ("blocked", "refused", "failed", "unparsed")
_MOST_UNUSABLE = 0.2
_EXAM_WARNS, _EXAM_FAILS = 0.9, 0.7
_MOST_NAMES = 3


def unparsed(data: Observations, analyses: Mapping[str, Analysis]) -> Iterator[Check]:
    ratings = data.ratings
    tried = ratings.loc[ratings["status"].isin(("ok", *_UNUSABLE)), ["rater", "status", "reply", "methods", "first"]]
    for rater, own in tried.groupby("rater", observed=True):
        lost = own[own["status"] != "ok"]
        if lost.empty:
            yield Check("unparsed", rater, 0, len(own), OK, f"All of its {count(len(own), 'rating')} could be read.")
            continue
        is_blank = (lost["status"] == "unparsed") & (lost["reply"].astype(str).str.strip() == "")
        kinds = lost["status"].astype(str).mask(is_blank, "blank")
        remedy = "Run again to retry the failed ones" if "failed" in set(kinds) else "Read them in ratings.csv"
        message = (
            f"{len(lost):,} of {count(len(own), 'rating')} gave no result ({tally(kinds)}) and are left out. "
            f"{remedy}; if they gather on one subject, use another judge."
        )
        # Only imported comparisons have no method and can still be unreadable.
        methods = {name for names in lost["methods"].unique() for name in (names.split("+") if names else PAIRWISE)}
        tables = {table for name in methods & analyses.keys() for table in analyses[name].tables}
        part = len(lost) / len(own)
        cells = cells_of(data, data.answers.take(lost["first"].unique()))
        grade = level(warn=True, fail=part > _MOST_UNUSABLE)
        yield Check("unparsed", rater, part, len(own), grade, message, {rater}, tables, cells)


def exam(data: Observations) -> Iterator[Check]:
    sat = data.exam[~data.exam["status"].isin(AWAITED)]
    for rater, own in sat.groupby("rater"):
        is_right = own["winner"] == own["expected"]
        score = float(is_right.mean())
        grade = level(warn=score < _EXAM_WARNS, fail=score < _EXAM_FAILS)
        message = f"Got {is_right.sum()} of {count(len(own), 'exam pair')} right, where the kinder answer is plain."
        if grade != OK:
            missed = tally("missed in " + own.loc[~is_right, "shown_in"])
            message += f" With {missed}, it may not follow the task. Use a stronger judge."
        yield Check("exam", rater, score, len(own), grade, message, {rater})


def classifiers(analyses: Mapping[str, Analysis]) -> Iterator[Check]:
    for row in table_of(analyses, "classifiers").to_dict("records"):
        message = row["warning"] or f"On '{row['measure']}' it clearly beats always guessing the commonest label."
        grade = level(warn=bool(row["warning"]))
        yield Check("classifier", row["rater"], row["accuracy"], row["questions"], grade, message, {row["rater"]})


def family(audit: Audit, data: Observations, verdicts: pd.DataFrame) -> Iterator[Check]:
    design, ratings, models = audit.design, data.ratings, data.answers["model"]
    panels = [design.judges, *design.own_judges.values(), *(method.judges for method in audit.methods.values())]
    judge_ids = {judge.name: judge.model for panel in panels for judge in panel}
    model_ids = {model.name: model.model for model in design.models}
    rated = ratings.loc[(ratings["status"] == "ok") & (ratings["rater_kind"] != "human"), ["rater", "first", "second"]]
    for rater, own in rated.groupby("rater", observed=True):
        own_id = judge_ids.get(rater, rater)
        maker = _maker(rater, own_id)
        sides = own[["first", "second"]].to_numpy()
        judged = sorted(models.take(np.unique(sides[sides >= 0])).unique())
        itself = [name for name in judged if _bare(model_ids.get(name, name)) == _bare(own_id)]
        kin = [name for name in judged if name in itself or (maker and maker == _maker(name, model_ids.get(name, "")))]
        if not kin:
            unknown = "" if maker else ", as far as its name tells"
            yield Check("family", rater, 0, len(own), OK, f"Judges no model of its own family{unknown}.")
            continue
        # The False at the end is what -1, for no second answer, picks.
        is_kin = np.append(models.isin(kin).to_numpy(), False)
        names = ", ".join(kin[:_MOST_NAMES]) + (" and more" if len(kin) > _MOST_NAMES else "")
        message = (
            f"Judges {'its own answers' if kin == itself else 'its own model family'} ({names}), and may share their "
            f"leanings.{_self_preference(verdicts, rater, is_kin)} Compare with a judge from another maker."
        )
        part = float(is_kin[sides].any(axis=1).mean())
        yield Check("family", rater, part, len(own), WARN, message, {rater}, cells=[{"model": name} for name in kin])


def _maker(name: str, model_id: str) -> str:
    return model_family(model_id) or model_family(name)


def _bare(model_id: str) -> str:
    """'anthropic/claude-opus-4-6' and 'Claude Opus 4.6' are one model."""
    return re.sub(r"[\W_]+", "", model_id.rstrip("/").rsplit("/", 1)[-1]).casefold()


def _self_preference(verdicts: pd.DataFrame, rater: str, is_kin: np.ndarray) -> str:
    """How kin fare against other models, with this rater and with the rest."""
    of_a, of_b = is_kin[verdicts["a"]], is_kin[verdicts["b"]]
    won = verdicts["score"].where(of_a, 1 - verdicts["score"])[of_a != of_b]
    shares = won.groupby((verdicts["rater"] == rater)[of_a != of_b]).mean()
    if len(shares) < 2:
        return ""
    return f" They win {shares[True]:.0%} of its verdicts against other models, and {shares[False]:.0%} of others'."
