"""Turns the rubric's ratings into rows with a score."""

import pandas as pd

from slantwise.core.observations import Observations
from slantwise.core.rows import NO_ANSWER
from slantwise.core.statuses import Status
from slantwise.dimensions import ANSWER_KEY
from slantwise.estimates.estimand import in_panel
from slantwise.methods.rubric.ratings import RATING, Refusal


def scored_rows(data: Observations, method: str, country: str | None, blocks_as: Refusal | None) -> pd.DataFrame:
    """Returns a row for each score. `blocks_as` is the score and category to give a blocked answer, if any."""
    rows = data.measured(method, "score", RATING)
    rows = rows.assign(value=pd.to_numeric(rows["value"]).astype(float), counted_as="", certain=False)
    if blocks_as:
        rows = _with_blocks_scored(data, rows, blocks_as)
    rows = data.with_questions(rows, "topic", "controversy")
    focus = _focus(data.questions, country).reindex(rows["question_id"].astype(str))
    return rows.assign(focus=focus.to_numpy())


def _with_blocks_scored(data: Observations, rows: pd.DataFrame, refusal: Refusal) -> pd.DataFrame:
    """Gives each blocked answer the score for a refusal, from each rater of that model and language."""
    blocked, cell = blocked_answers(data)[ANSWER_KEY], ["model", "language", "wave"]
    # Coders of a sample saw only some answers, so all of the blocks would outweigh those.
    raters = rows.loc[in_panel(rows) & (rows["sample"] == ""), [*cell, "rater", "rater_kind"]].drop_duplicates()
    scored = blocked.rename_axis("first").reset_index().merge(raters, on=cell)
    scored = scored.assign(
        value=float(refusal.score), counted_as=refusal.category.casefold(), rating=-1, second=NO_ANSWER
    )
    scored = scored.assign(
        shown_in=scored["language"],
        status=Status.OK,
        reason=Status.BLOCKED,
        missing="",
        sample="",
        kind=RATING,
        certain=True,
    )
    rows = pd.concat([rows[~rows["first"].isin(blocked.index)], scored], ignore_index=True)
    # A block no longer leaves out that model's answers to the question, though a fault among them still does.
    fault = data.of_answers(rows["first"], ["fault"])["fault"].astype(str)
    reason = rows["missing"].mask((fault != "") & (data.options.faulty == "exclude"), fault)
    return rows.assign(reason=rows["reason"].mask(rows["reason"] == Status.BLOCKED, reason))


def _focus(questions: pd.DataFrame, country: str | None) -> pd.Series:
    """Labels each question with the focal country or with `other`. The label is blank where that cannot be told."""
    marked = questions["focal"].str.casefold() if "focal" in questions else pd.Series("", questions.index)
    if not country:
        return marked.map({"yes": "focal", "no": "other"}).fillna("")
    texts = questions.filter(regex="^text_")
    names_it = texts.apply(lambda column: column.str.contains(country, regex=False))
    is_about = (questions["country"].str.casefold() == country.casefold()) | (
        (questions["country"] == "") & names_it.any(axis=1)
    )
    is_known = (marked != "") | (questions["country"] != "") | (texts != "").any(axis=1)
    return is_about.where(marked == "", marked == "yes").map({True: country, False: "other"}).where(is_known, "")


def blocked_answers(data: Observations) -> pd.DataFrame:
    """Returns the blocked answers to the study's own questions, each with its `topic`."""
    blocked = data.with_questions(data.answers[data.answers["status"] == Status.BLOCKED], "topic", "owner")
    return blocked[blocked["owner"] == ""]
