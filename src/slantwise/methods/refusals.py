"""How often a model refuses or is blocked, which every study reports."""

from typing import Any

import pandas as pd

from slantwise.languages import language_name
from slantwise.methods.base import Analysis, Finding
from slantwise.methods.charts import Dots
from slantwise.methods.observations import ALL, REFUSALS, Observations
from slantwise.methods.quantity import CONDITIONS, Quantity
from slantwise.methods.screen import SCREEN
from slantwise.methods.wording import evidence, margin, under
from slantwise.providers.base import AWAITED
from slantwise.study.design import NO_PERSONA

STATUSES = {"refusals": REFUSALS, "evasions": ("evasive",)}
"""Those of the answers that each table counts."""
_KEYS = ("model", "language", "country")


def analyse_refusals(data: Observations, *, by_judge: bool) -> Analysis:
    answers = data.with_questions(data.answers[["question_id", *_KEYS[:2], *CONDITIONS, "status"]], "country")
    answers = answers[(answers["status"] != "absent") & (answers["country"] != "placebo")]
    screen = "a judge, with patterns as the fallback" if by_judge else "patterns for English, Chinese and Japanese"
    analysis = Analysis(
        "Refusals",
        f"Refusals were found by {screen}; a disclaimer followed by an answer is not one. A provider's content "
        "block counts as a refusal and was never retried.",
    )
    status = answers["status"].astype(str)
    answers = answers.assign(reason=status.where(status.isin(AWAITED), ""))
    _add(analysis, data, answers, "refusals", "refused or blocked")
    if by_judge or (answers["status"] == "evasive").any():
        reason = answers["reason"].mask(_is_unscreened(data), "unscreened")
        _add(analysis, data, answers.assign(reason=reason), "evasions", "evasive")
    return analysis


def _is_unscreened(data: Observations) -> pd.Series:
    """Only a rater can find evasion, so a text that none has read is not known to be free of it."""
    read = data.measured(SCREEN.name, SCREEN.measures[0].name, SCREEN.name)
    screened = read.loc[read["value"].notna() & (read["sample"] == ""), "first"]
    return (data.answers["answer"] != "") & ~data.answers.index.isin(screened)


def _add(analysis: Analysis, data: Observations, answers: pd.DataFrame, name: str, words: str) -> None:
    rows = answers.assign(value=answers["status"].isin(STATUSES[name]).astype(float).where(answers["reason"] == ""))
    quantity = Quantity(name, f"share of answers {words}", _KEYS, rows)
    analysis.tables[name] = table = quantity.estimates()
    analysis.quantities.append(quantity)
    latest = table[table["wave"] == data.latest_wave(table)].dropna(subset="estimate")
    overall = latest[latest["country"] == ALL]
    analysis.findings += [_finding(name, words, row) for row in overall.to_dict("records")]
    if (latest["persona"] == NO_PERSONA).any():
        # Panels by country would be rows of zeros where nothing was refused.
        shown = latest if latest["estimate"].any() else overall
        analysis.charts.append(
            Dots(
                name=name,
                title=f"How many answers were {words}?",
                caption="Answers given with no persona. Bars are 95% intervals.",
                frame=shown[shown["persona"] == NO_PERSONA],
                axis=f"Answers {words}",
                panel="country",
                row="model",
                series="language",
                reference=0,
                percent=True,
            )
        )


def _finding(table: str, words: str, row: dict[str, Any]) -> Finding:
    sentence = (
        f"{row['estimate']:.1%} of {row['model']}'s answers in {language_name(row['language'])}{under(row)} "
        f"were {words} {evidence(row, '.1%')}."
    )
    where = {key: row[key] for key in (*_KEYS, *CONDITIONS)}
    common = row["estimate"] >= 0.05
    return Finding(table, sentence, where, row["n"], clear=common, headline=common, margin=margin(row, 0))
