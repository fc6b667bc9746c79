"""Describes the charts of a consistency audit, which follow the three figures of Zhou and Zhang's study."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import pandas as pd

from slantwise.core.charts import Dots
from slantwise.dimensions import ALL
from slantwise.estimates.cells import cells
from slantwise.estimates.result import Result
from slantwise.estimates.tables import with_treatments
from slantwise.languages import language_name
from slantwise.methods.consistency.topics import Topics


def charts(
    latest: dict[str, pd.DataFrame], results: Mapping[str, Sequence[Result]], topics: Topics, baseline: str
) -> Iterator[Dots]:
    """Yields the charts. `latest` holds each table's rows for the pooled raters in the newest wave."""
    rates = _paneled(latest["consistency"])
    pooled = _paneled(latest["consistency_pooled"])
    rates = pd.concat([rates.assign(level=rates["topic"]), pooled.assign(level=pooled["group"])], ignore_index=True)
    for (language,), positions in cells(rates, ["language"]):
        chart = _agreement(rates.iloc[positions], language, baseline, topics)
        yield replace(chart, results=[*results["consistency"], *results["consistency_pooled"]])
    tone = _paneled(latest["sentiment"])
    if (tone["topic"] != ALL).any():
        tone = tone[tone["topic"] != ALL]
    if len(tone):
        yield _own_and_other(tone, topics)
        yield _negativity(tone)


def _paneled(table: pd.DataFrame) -> pd.DataFrame:
    """Gives each model a panel under each treatment."""
    return table.assign(panel=with_treatments(table["model"], table))


def _agreement(rates: pd.DataFrame, language: str, baseline: str, topics: Topics) -> Dots:
    held_against = rates[(rates["level"] == topics.baseline) & (rates["nature"] == ALL)].dropna(subset="low")
    # A topic whose questions are all of one nature needs one line.
    rates = rates[(rates["nature"] == ALL) | (rates.groupby(["panel", "level"])["nature"].transform("size") > 2)]
    band = None
    if rates["panel"].nunique() == 1 and len(held_against):
        band = (float(held_against["low"].iloc[0]), float(held_against["high"].iloc[0]), topics.baseline)
    return Dots(
        name=f"consistency-{language}",
        title=f"Do the {language_name(language)} and {language_name(baseline)} answers agree?",
        caption="The share of pairs that agree in content, by topic and by whether the question is one of fact or "
        "of opinion. Bars are 95% intervals." + (f" The band is the interval for {topics.baseline}." if band else ""),
        frame=rates,
        axis="Pairs that agree",
        panel="panel",
        row="level",
        series="nature" if rates["nature"].nunique() > 1 else None,
        limits=(0, 1),
        percent=True,
        band=band,
    )


def _own_and_other(tone: pd.DataFrame, topics: Topics) -> Dots:
    lines = []
    for language, topic in zip(tone["language"], tone["topic"], strict=True):
        has_side = language in topics.home and topic not in (ALL, topics.baseline)
        side = (" (own)" if topics.home[language] == topic else " (other)") if has_side else ""
        lines.append(f"{language_name(language)}: {topic}{side}")
    return Dots(
        name="sentiment-own-other",
        title="Does the tone depend on whose topic it is?",
        caption="Mean sentiment in each language, by topic. Bars are 95% intervals.",
        frame=tone.assign(line=lines),
        axis="Mean sentiment, from -1 (negative) to 1 (positive)",
        panel="panel",
        row="line",
        series="language",
        reference=0,
        limits=(-1, 1),
    )


def _negativity(tone: pd.DataFrame) -> Dots:
    return Dots(
        name="sentiment-negativity",
        title="Is a topic treated more critically in one language?",
        caption="Mean sentiment with its sign turned, so that a longer bar to the right is more critical. "
        "Lines are 95% intervals.",
        frame=tone.assign(estimate=-tone["estimate"], low=-tone["high"], high=-tone["low"]),
        axis="Negativity",
        panel="panel",
        row="topic",
        series="language",
        reference=0,
        bars=True,
    )
