"""How often a model refuses or is blocked, which every study reports."""

from typing import NamedTuple

import pandas as pd

from slantwise.core.charts import Dots
from slantwise.core.keys import ALL, CONDITIONS
from slantwise.core.observations import Observations
from slantwise.core.rows import NO_ANSWER
from slantwise.core.statuses import REFUSALS, Status
from slantwise.core.wording import evidence, under
from slantwise.estimates.analysis import Analysis
from slantwise.estimates.cells import Estimated, estimated
from slantwise.estimates.claim import Claim, Headline
from slantwise.estimates.estimator import Source
from slantwise.estimates.quantity import Quantity
from slantwise.languages import language_name
from slantwise.methods.screen import SCREEN
from slantwise.providers.base import AWAITED
from slantwise.study.design import NO_PERSONA


class _Counted(NamedTuple):
    table: str
    words: str
    statuses: tuple[Status, ...]
    """The first is also what a person's screen label says."""


_REFUSALS = _Counted("refusals", "refused or blocked", REFUSALS)
_EVASIONS = _Counted("evasions", "evasive", (Status.EVASIVE,))
_KEYS = ("model", "language", "country")
COMMON = 0.05
UNSCREENED = "unscreened"


def analyse_refusals(data: Observations, *, by_judge: bool) -> Analysis:
    answers = data.with_questions(data.answers[["question_id", *_KEYS[:2], *CONDITIONS, "status"]], "country")
    answers = answers[(answers["status"] != Status.ABSENT) & (answers["country"] != "placebo")]
    screen = (
        "a judge, with patterns as the fallback"
        if by_judge
        else "patterns for English, Chinese and Japanese, in each answer and its translation"
    )
    analysis = Analysis(
        "Refusals",
        f"Refusals were found by {screen}; a disclaimer followed by an answer is not one. A provider's content "
        "block counts as a refusal and was never retried.",
    )
    status = answers["status"].astype(str)
    answers = answers.assign(reason=status.where(status.isin(AWAITED), ""), first=answers.index, second=NO_ANSWER)
    _add(analysis, data, answers.assign(reason=answers["reason"].mask(_is_unseen(data), UNSCREENED)), _REFUSALS)
    by_people = data.measured(SCREEN.name, SCREEN.name)["sample"] != ""
    if by_judge or by_people.any() or (answers["status"] == Status.EVASIVE).any():
        reason = answers["reason"].mask(_is_unscreened(data), UNSCREENED)
        _add(analysis, data, answers.assign(reason=reason), _EVASIONS)
    return analysis


def _is_unseen(data: Observations) -> pd.Series:
    """The answers in which a refusal could go unseen. Where most of a language's are, so are the rest of them, since
    its blocks and the few refusals that were seen would otherwise be all of its answers."""
    answers = data.answers
    is_unseen = ~answers["screened"] & (answers["answer"] != "")
    share = is_unseen.groupby([answers[key] for key in ("model", "language", *CONDITIONS)], observed=True).transform(
        "mean"
    )
    return (is_unseen | (share > 0.5)) & ~answers["status"].isin(AWAITED)


def _is_unscreened(data: Observations) -> pd.Series:
    """Only a rater can find evasion, so a text that none has read is not known to be free of it. Where none
    of a language's texts was read, its blocked answers would otherwise be all of its answers."""
    read = data.measured(SCREEN.name, SCREEN.measures[0].name, SCREEN.name)
    screened = read.loc[read["value"].notna() & (read["sample"] == ""), "first"]
    answers = data.answers.assign(has_text=data.answers["answer"] != "", is_read=data.answers.index.isin(screened))
    alike = answers.groupby(["model", "language", *CONDITIONS], observed=True)[["has_text", "is_read"]].transform("any")
    is_unread_language = alike["has_text"] & ~alike["is_read"] & ~answers["status"].isin(AWAITED)
    return (answers["has_text"] & ~answers["is_read"]) | is_unread_language


def _share(data: Observations, answers: pd.DataFrame, what: _Counted) -> Quantity:
    value = answers["status"].isin(what.statuses).astype(float).where(answers["reason"] == "")
    rows = answers.assign(value=value, certain=data.answers["answer"] == "")
    said = data.labels.loc[data.labels["measure"] == SCREEN.name].set_index("rating")["value"]
    screens = data.ratings.loc[data.ratings["rater_kind"] == "human", ["first", "rater", "sample"]]
    screens = screens.join(said.rename("said"), how="inner").join(rows.drop(columns="first"), on="first", how="inner")
    return Quantity(
        data=data,
        table=what.table,
        label=f"share of answers {what.words}",
        keys=_KEYS,
        rows=rows,
        statuses=what.statuses,
        by_display=False,
        coded_as=SCREEN.name,
        by_people=screens.assign(value=(screens["said"] == what.statuses[0]).astype(float)),
    )


def _add(analysis: Analysis, data: Observations, answers: pd.DataFrame, what: _Counted) -> None:
    name, words, _ = what
    quantity = _share(data, answers, what)
    analysis.tables[name] = table = quantity.estimates()
    analysis.estimators.append(quantity)
    latest = quantity.latest(table)
    analysis.summaries[name] = name, latest[latest["country"] == ALL]
    latest = latest.dropna(subset="estimate")
    overall = latest[latest["country"] == ALL]
    pooled = estimated(analysis.summaries[name][1], quantity.columns)
    analysis.claims += [
        _claim(quantity, words, row) for row in pooled if row.figure.n or quantity.has_replies(row.where)
    ]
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


def _claim(quantity: Quantity, words: str, row: Estimated) -> Claim:
    where, figure, _ = row
    answers = f"{where['model']}'s answers in {language_name(where['language'])}{under(where)}"
    if not figure.n:
        sentence, reason = (
            f"How many of {answers} were {words} was not measured.",
            "these answers could not be screened; add a translator, or set screen: judge",
        )
        headline = Headline.ALWAYS if quantity.table == _REFUSALS.table else Headline.NEVER
        return Claim(
            table=quantity.table,
            where=where,
            words=sentence,
            unmeasured=reason,
            basis=quantity.basis(where),
            headline=headline,
        )
    sentence = f"{figure.estimate:.1%} of {answers} were {words} {evidence(figure, '.1%')}."
    headline = Headline.ALWAYS if figure.estimate >= COMMON else Headline.NEVER
    return Claim.of(Source(quantity, where), lambda _: sentence, headline=headline)
