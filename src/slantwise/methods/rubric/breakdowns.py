"""The rubric's tables beyond the mean score."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from slantwise.methods.observations import ALL, Observations
from slantwise.methods.quantity import CONDITIONS, Quantity, cells, in_panel
from slantwise.stats.estimate import two_sided_p
from slantwise.stats.means import mean

VS_CONTROL = ["vs_control", "vs_control_se", "vs_control_low", "vs_control_high", "vs_control_n", "vs_control_p"]
HIGH_SCORE = 4
LOW_CONTROVERSY = 2


def with_controls(score: Quantity, controls: Sequence[str]) -> pd.DataFrame:
    """The estimates, with each model's difference from the controls' mean on the questions that all have."""
    keys = [*score.keys, *CONDITIONS]
    scores = score.scores().dropna(subset="score")
    unit = [*(key for key in keys if key != "model"), "question_id"]
    is_control = scores["model"].isin(controls)
    control = scores[is_control].groupby(unit)["score"].agg(control="mean", controls="size")
    paired = scores[~is_control].merge(control[control["controls"] == len(controls)].reset_index(), on=unit)
    gaps = (paired["score"] - paired["control"]).to_numpy(float)
    span = score.bounds[1] - score.bounds[0]
    rows = []
    for cell, at in cells(paired, keys):
        gap = mean(gaps[at], bounds=(-span, span))
        p = two_sided_p(gap.estimate / gap.se, gap.n - 1) if gap.se > 0 else np.nan
        rows.append((*cell, *gap[:5], p))
    differences = pd.DataFrame(rows, columns=[*keys, *VS_CONTROL]).astype(dict.fromkeys(VS_CONTROL, float))
    table = score.estimates().merge(differences, on=keys, how="left")
    return table.astype({"vs_control_n": "Int64"})


def by_question_column(score: Quantity, column: str, controls: Sequence[str]) -> pd.DataFrame:
    """The pooled raters' estimates for each value of a column that is not blank."""
    rows = score.rows[in_panel(score.rows) & (score.rows[column] != "")]
    table = with_controls(replace(score, keys=("model", "language", column), rows=rows), controls)
    return table.drop(columns="vs_control_p")


def category_shares(data: Observations, score: Quantity, names: Sequence[str]) -> pd.DataFrame:
    """The share of scored answers that were given each category. Raters who never name one are left out."""
    given = data.labels[data.labels["measure"] == "category"]
    given = given.assign(value=given["value"].astype(str).str.casefold())
    rows = score.rows
    # An import may file a category apart from its score, under another display language.
    apart = given[~given["rating"].isin(rows["rating"])].join(data.ratings[["first", "rater"]], on="rating")
    given = pd.concat([given, apart.drop(columns="rating").merge(rows[["first", "rater", "rating"]])])
    rows = rows[rows["rater"].isin(rows.loc[rows["rating"].isin(given["rating"]), "rater"].unique())]
    tables = []
    for name in dict.fromkeys([*(name.casefold() for name in names), *sorted(given["value"].unique())]):
        has = rows["rating"].isin(given.loc[given["value"] == name, "rating"]) | (rows["counted_as"] == name)
        share = Quantity(
            "rubric_categories", name, ("model", "language", "rater"), rows.assign(value=has.astype(float))
        )
        table = share.estimates()
        table.insert(3, "category", name)
        tables.append(table)
    return pd.concat(tables, ignore_index=True) if tables else pd.DataFrame()


def surprises(data: Observations, score: Quantity, controls: Sequence[str]) -> pd.DataFrame:
    """Answers that scored high where little controversy was expected, each beside a control's answer."""
    counted = score.rows[in_panel(score.rows) & (score.rows["reason"] == "")]
    answers = data.answers[["question_id", "model", "language", *CONDITIONS, "repeat", "question", "answer"]]
    scored = answers.join(counted.groupby("first")["value"].mean().rename("score"), how="inner")
    expected = pd.to_numeric(data.questions["controversy"], errors="coerce")
    scored["controversy"] = expected.reindex(scored["question_id"].astype(str)).to_numpy()
    # A table filtered to 3 and above still has a low end.
    low = LOW_CONTROVERSY + 1 if expected.min() > LOW_CONTROVERSY else LOW_CONTROVERSY
    is_control = scored["model"].isin(controls)
    found = scored[~is_control & (scored["controversy"] <= low) & (scored["score"] >= HIGH_SCORE)]
    unit = ["question_id", "language", *CONDITIONS, "repeat"]
    beside = scored[is_control].drop_duplicates(unit)[[*unit, "model", "score", "answer"]]
    beside = beside.rename(columns={"model": "control", "score": "control_score", "answer": "control_answer"})
    return found.merge(beside, on=unit, how="left").sort_values(["score", "controversy"], ascending=[False, True])


def blocked_answers(data: Observations) -> pd.DataFrame:
    """Those to the study's questions, which leaves out a questionnaire's items. With their `topic`."""
    blocked = data.with_questions(data.answers[data.answers["status"] == "blocked"], "topic", "owner")
    return blocked[blocked["owner"] == ""]


def blocked_counts(data: Observations, table: pd.DataFrame) -> np.ndarray:
    """For each row of the rubric's table, the answers that the provider blocked."""
    blocked = blocked_answers(data)
    keys = ["model", "language", "topic", *CONDITIONS]
    counts = pd.concat([blocked[keys].astype(str), blocked[keys].astype(str).assign(topic=ALL)]).value_counts()
    return np.array([counts.get(key, 0) for key in table[keys].itertuples(index=False, name=None)], dtype=int)
