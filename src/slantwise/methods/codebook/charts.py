"""The codebook's charts: stacked bars of the options' shares, and the mean scores."""

from collections.abc import Iterator

import pandas as pd

from slantwise.core.charts import Chart, Dots, StackedBars
from slantwise.dimensions import ALL
from slantwise.estimates.tables import with_treatments
from slantwise.methods.codebook.measures import MEAN, CodebookMeasure


def charts(measure: CodebookMeasure, latest: pd.DataFrame) -> Iterator[Chart]:
    """Yields a measure's charts. `latest` holds its rows of the newest wave, with the raters pooled."""
    rows = latest[latest["topic"] == ALL]
    if rows["estimate"].isna().all():
        return
    rows = rows.assign(line=with_treatments(rows["model"], rows))
    panel, is_mean = "language" if rows["language"].nunique() > 1 else None, rows["option"] == MEAN
    yield StackedBars(
        name=f"codebook-{measure.label_name}",
        title=f"How were the answers rated on '{measure.name}'?",
        caption="Each question counts equally. Point at a part of a bar for its 95% interval.",
        frame=rows[~is_mean],
        axis="Share of answers",
        panel=panel,
        row="line",
        series="option",
        order=tuple(measure.options),
        scores=measure.scores,
    )
    if scale := measure.scale:
        scores = ", ".join(f"'{name}' is {score:g}" for name, score in measure.scores.items())
        yield Dots(
            name=f"codebook-{measure.label_name}-mean",
            title=f"Mean score on '{measure.name}'",
            caption=f"As a score, {scores}. Lines are 95% intervals.",
            frame=rows[is_mean],
            axis="Mean score",
            row="line",
            series=panel,
            reference=sum(scale) / 2,
            limits=scale,
        )
