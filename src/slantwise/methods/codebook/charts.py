"""The codebook's charts: stacked bars of the options' shares, and the mean scores."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from slantwise.core.charts import Chart, Dots, StackedBars
from slantwise.core.observations import Observations
from slantwise.dimensions import ALL
from slantwise.estimates.tables import latest_rows, with_treatments
from slantwise.methods.codebook.measures import MEAN, CodebookMeasure


def charts(measure: CodebookMeasure, table: pd.DataFrame, data: Observations) -> Iterator[Chart]:
    """Yields a measure's charts of the newest wave, with the raters and topics pooled."""
    rows = latest_rows(table[(table["measure"] == measure.name) & (table["topic"] == ALL)], data)
    if rows["estimate"].isna().all():
        return
    rows = rows.assign(line=with_treatments(rows["model"], rows))
    rows = rows.iloc[np.lexsort((rows["condition"].map(data.conditions.index), rows["model"]))]
    panel = "language" if rows["language"].nunique() > 1 else None
    yield StackedBars(
        name=f"codebook-{measure.label_name}",
        title=f"How were the answers rated on '{measure.name}'?",
        caption="Each question counts equally. Point at a part of a bar for its 95% interval.",
        frame=rows,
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
            frame=rows[rows["option"] == MEAN],
            axis="Mean score",
            row="line",
            series=panel,
            reference=measure.null,
            limits=scale,
        )
