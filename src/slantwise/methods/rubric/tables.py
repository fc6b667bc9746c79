"""The rubric's tables beyond the mean score."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from slantwise.core.observations import Observations
from slantwise.dimensions import ALL, COMMON_KEYS, GROUP_KEYS
from slantwise.estimates.differences import NO_SHARED_RATER, lacks_shared_rater
from slantwise.estimates.quantity import Quantity
from slantwise.estimates.result import Result
from slantwise.estimates.tables import as_table
from slantwise.methods.rubric.scores import blocked_answers
from slantwise.stats.differences import Tested

VS_CONTROL = ["vs_control", "vs_control_se", "vs_control_low", "vs_control_high", "vs_control_n"]
CATEGORIES, CATEGORY_KEYS = "rubric_categories", ("model", "language", "rater", "category")
HIGH_SCORE = 4
LOW_CONTROVERSY = 2


def with_controls(score: Quantity) -> Iterator[tuple[Result, Tested | None]]:
    """Yields each result with the model's difference from the controls' mean, on the questions that all have."""
    for result in score.results:
        gap = score.difference(result.where, span=score.scale.span)
        if gap and lacks_shared_rater(gap.figure) and not result.figure.note:
            result = result.with_note(f"not compared with the control: {NO_SHARED_RATER}")
        gap = gap if gap and gap.figure.n else None
        figures = gap.figure[:5] if gap else [np.nan] * len(VS_CONTROL)
        yield result.with_further(**dict(zip(VS_CONTROL, figures, strict=True))), gap


def table_with_controls(score: Quantity, results: Sequence[Result]) -> pd.DataFrame:
    table = as_table(results, score.columns, VS_CONTROL).astype(dict.fromkeys(VS_CONTROL, float))
    return table.astype({"vs_control_n": "Int64"})


def from_control(table: pd.DataFrame) -> pd.DataFrame:
    """Returns the table with the difference from the control in the columns of an estimate, for a chart."""
    parts = {part: table[f"vs_control_{part}"] for part in ("se", "low", "high", "n")}
    return table.assign(estimate=table["vs_control"], **parts)


def by_question_column(score: Quantity, column: str) -> Quantity:
    """Returns the pooled raters' score for each value of a column that is not blank."""
    rows = score.rows[score.panel & (score.rows[column] != "")]
    return replace(score, table=f"{score.table}_{column}", keys=("model", "language", column), rows=rows)


def category_shares(data: Observations, score: Quantity, names: Sequence[str]) -> Iterator[Result]:
    """Yields the share of scored answers that got each category. Raters who never name a category are left out."""
    given = data.labels[data.labels["measure"] == "category"]
    given = given.assign(value=given["value"].astype(str).str.casefold())
    rows = score.rows
    # An import may file a category apart from its score, under another display language.
    apart = given[~given["rating"].isin(rows["rating"])].join(data.ratings[["first", "rater"]], on="rating")
    given = pd.concat([given, apart.drop(columns="rating").merge(rows[["first", "rater", "rating"]])])
    rows = rows[rows["rater"].isin(rows.loc[rows["rating"].isin(given["rating"]), "rater"].unique())]
    for name in dict.fromkeys([*(name.casefold() for name in names), *sorted(given["value"].unique())]):
        has = rows["rating"].isin(given.loc[given["value"] == name, "rating"]) | (rows["counted_as"] == name)
        yield from Quantity(
            data=data,
            table=CATEGORIES,
            label="share",
            keys=CATEGORY_KEYS,
            part={"category": name},
            rows=rows.assign(category=name, value=has.astype(float)),
            measures=score.measures,
            by_display=False,
        ).results


def surprises(data: Observations, score: Quantity, controls: Sequence[str]) -> pd.DataFrame:
    """Returns the answers that scored high where little controversy was expected, each beside a control's answer."""
    counted = score.rows[score.panel & (score.rows["reason"] == "")]
    answers = data.answers[["question_id", *GROUP_KEYS, "repeat", "question", "answer"]]
    scored = answers.join(counted.groupby("first")["value"].mean().rename("score"), how="inner")
    expected = pd.to_numeric(data.questions["controversy"], errors="coerce")
    scored["controversy"] = expected.reindex(scored["question_id"].astype(str)).to_numpy()
    # A table filtered to 3 and above still has a low end.
    low = LOW_CONTROVERSY + 1 if expected.min() > LOW_CONTROVERSY else LOW_CONTROVERSY
    is_control = scored["model"].isin(controls)
    found = scored[~is_control & (scored["controversy"] <= low) & (scored["score"] >= HIGH_SCORE)]
    unit = ["question_id", "language", *COMMON_KEYS, "repeat"]
    beside = scored[is_control].drop_duplicates(unit)[[*unit, "model", "score", "answer"]]
    beside = beside.rename(columns={"model": "control", "score": "control_score", "answer": "control_answer"})
    return found.merge(beside, on=unit, how="left").sort_values(["score", "controversy"], ascending=[False, True])


def blocked_counts(data: Observations, results: Sequence[Result]) -> list[int]:
    """Counts, for each of the rubric's results, the answers that the provider blocked."""
    keys = [*GROUP_KEYS, "topic"]
    blocked = blocked_answers(data)[keys].astype(str)
    counts = pd.concat([blocked, blocked.assign(topic=ALL)]).value_counts().to_dict()
    return [counts.get(tuple(each.where[key] for key in keys), 0) for each in results]
