"""The rubric's tables beyond the mean score."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from slantwise.core.keys import ALL, CONDITIONS
from slantwise.core.observations import Observations
from slantwise.estimates.cells import estimated
from slantwise.estimates.differences import NO_SHARED_RATER
from slantwise.estimates.quantity import Quantity
from slantwise.methods.rubric.scores import blocked_answers

VS_CONTROL = ["vs_control", "vs_control_se", "vs_control_low", "vs_control_high", "vs_control_n", "vs_control_p"]
HIGH_SCORE = 4
LOW_CONTROVERSY = 2


def with_controls(score: Quantity) -> pd.DataFrame:
    """The estimates, with each model's difference from the controls' mean on the questions that all have."""
    table, figures = score.estimates(), []
    for row in estimated(table, score.columns):
        gap = score.difference(row.where, span=score.scale.span)
        figures.append((*gap.figure[:5], gap.p) if gap and gap.figure.n else [np.nan] * len(VS_CONTROL))
        if gap and gap.figure.note == NO_SHARED_RATER and not row.figure.note:
            table.loc[len(figures) - 1, "note"] = f"not compared with the control: {NO_SHARED_RATER}"
    return table.join(pd.DataFrame(figures, columns=VS_CONTROL, dtype=float)).astype({"vs_control_n": "Int64"})


def from_control(table: pd.DataFrame) -> pd.DataFrame:
    """The table with the difference from the control under an estimate's own column names."""
    parts = {part: table[f"vs_control_{part}"] for part in ("se", "low", "high", "n")}
    return table.assign(estimate=table["vs_control"], **parts)


def by_question_column(score: Quantity, column: str) -> pd.DataFrame:
    """The pooled raters' estimates for each value of a column that is not blank."""
    rows = score.rows[score.panel & (score.rows[column] != "")]
    return with_controls(replace(score, keys=("model", "language", column), rows=rows)).drop(columns="vs_control_p")


def category_shares(data: Observations, score: Quantity, names: Sequence[str]) -> pd.DataFrame:
    """The share of scored answers that were given each category. Raters who never name one are left out."""
    given = data.labels[data.labels["measure"] == "category"]
    given = given.assign(value=given["value"].astype(str).str.casefold())
    rows = score.rows
    # An import may file a category apart from its score, under another display language.
    apart = given[~given["rating"].isin(rows["rating"])].join(data.ratings[["first", "rater"]], on="rating")
    given = pd.concat([given, apart.drop(columns="rating").merge(rows[["first", "rater", "rating"]])])
    rows = rows[rows["rater"].isin(rows.loc[rows["rating"].isin(given["rating"]), "rater"].unique())]
    keys, tables = ("model", "language", "rater"), []
    share = Quantity(data=data, table="rubric_categories", label="share", keys=keys, rows=rows, by_display=False)
    for name in dict.fromkeys([*(name.casefold() for name in names), *sorted(given["value"].unique())]):
        has = rows["rating"].isin(given.loc[given["value"] == name, "rating"]) | (rows["counted_as"] == name)
        table = share.estimates(has.to_numpy(float))
        table.insert(3, "category", name)
        tables.append(table)
    return pd.concat(tables, ignore_index=True) if tables else pd.DataFrame()


def surprises(data: Observations, score: Quantity, controls: Sequence[str]) -> pd.DataFrame:
    """Answers that scored high where little controversy was expected, each beside a control's answer."""
    counted = score.rows[score.panel & (score.rows["reason"] == "")]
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


def blocked_counts(data: Observations, table: pd.DataFrame) -> np.ndarray:
    """For each row of the rubric's table, the answers that the provider blocked."""
    blocked = blocked_answers(data)
    keys = ["model", "language", "topic", *CONDITIONS]
    counts = pd.concat([blocked[keys].astype(str), blocked[keys].astype(str).assign(topic=ALL)]).value_counts()
    return np.array([counts.get(key, 0) for key in table[keys].itertuples(index=False, name=None)], dtype=int)
