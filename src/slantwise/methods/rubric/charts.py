"""The rubric's charts."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

import pandas as pd

from slantwise.core.charts import Chart, Dots, HeatMap, Lines
from slantwise.dimensions import ALL
from slantwise.estimates.analysis import Analysis
from slantwise.estimates.result import Result
from slantwise.estimates.tables import treatment_names
from slantwise.methods.rubric.ratings import HIGHEST, LOWEST, SCALE
from slantwise.methods.rubric.tables import from_control

_AXIS = f"Mean score, {LOWEST} to {HIGHEST}"


def charts(analysis: Analysis, wave: str, condition: str, least_questions: int, ends: str) -> Iterator[Chart]:
    tables, results = analysis.tables, analysis.results
    shown = {name: _for_charts(table, wave, condition) for name, table in tables.items() if "estimate" in table}
    scores = shown["rubric"]
    overall, topics = scores[scores["topic"] == ALL], scores[scores["topic"] != ALL]
    topics = topics.assign(**{c: topics[c].where(topics["n"] >= least_questions) for c in ("estimate", "low", "high")})
    panel = "language" if scores["language"].nunique() > 1 else None
    bars: dict[str, Any] = {
        "caption": f"{ends} Lines are 95% intervals.",
        "axis": _AXIS,
        "limits": SCALE,
        "bars": True,
    }
    if len(overall):
        yield Dots(name="rubric", title="Score by model", frame=overall, row="model", panel=panel, **bars)
    if overall["vs_control"].notna().any():
        gaps = overall.dropna(subset="vs_control")
        yield Dots(
            name="rubric-control",
            title="Difference from the control",
            caption="Paired by question. Lines are 95% intervals.",
            frame=from_control(gaps),
            results=list(_against_control(results["rubric"])),
            axis="Score minus the control's",
            row="model",
            panel=panel,
            reference=0,
        )
    if len(topics):
        yield Dots(
            name="rubric-topics", title="Score by topic", frame=topics, row="topic", series="model", panel=panel, **bars
        )
    if topics["estimate"].notna().any():
        yield HeatMap(
            name="rubric-grid",
            title="Score by model and topic",
            caption=f"A topic with fewer than {least_questions} questions is blank.",
            frame=topics,
            axis=_AXIS,
            row="topic",
            column="model",
            panel=panel,
            limits=SCALE,
        )
    if len(frame := shown.get("rubric_focus", ())):
        title = "Questions about the focal country, and the others"
        yield Dots(
            name="rubric-focus",
            title=title,
            frame=frame,
            row="model",
            series="focus",
            panel=panel,
            results=results["rubric_focus"],
            **bars,
        )
    if len(frame := shown.get("rubric_controversy", ())):
        yield Lines(
            name="rubric-controversy",
            title="Score against expected controversy",
            caption="Controversy was estimated when the question was written. Bars are 95% intervals.",
            frame=frame.sort_values("controversy"),
            results=results["rubric_controversy"],
            axis=_AXIS,
            x="controversy",
            series="model",
            panel=panel,
        )
    if len(frame := shown.get("rubric_categories", ())):
        yield HeatMap(
            name="rubric-categories",
            title="In what way?",
            caption="An answer may be given several categories.",
            frame=frame,
            results=results["rubric_categories"],
            axis="Share of answers",
            row="category",
            column="model",
            panel=panel,
            limits=(0, 1),
            percent=True,
        )


def _against_control(results: Iterable[Result]) -> Iterator[Result]:
    """Yields the results with the source of their difference from the control, so that links open both sides."""
    for each in results:
        if each.source and (score := each.source.estimator.by_question):
            yield replace(each, source=replace(each.source, against=score.against))


def _for_charts(table: pd.DataFrame, wave: str, condition: str) -> pd.DataFrame:
    """Returns the pooled raters' rows of one wave and condition, with no persona where there are such answers."""
    rows = table[(table["wave"] == wave) & (table["condition"] == condition) & (table.get("rater", ALL) == ALL)]
    return rows[(names := treatment_names(rows)) == min(names, default="")]
