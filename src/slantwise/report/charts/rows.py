"""Groups a chart's rows by panel and series, and describes a point in words."""

import math
from collections import defaultdict
from collections.abc import Iterable
from typing import Any

import pandas as pd

from slantwise.core.charts import Chart, Dots
from slantwise.core.wording import count
from slantwise.report.labels import figure, interval, label

Record = dict[str, Any]
MOST_PANELS = 24
MOST_VALUES = 100
MAIN_SERIES = -1
"""The style number of the series that summarises the others."""
CORRECTED = ["corrected", "corrected_low", "corrected_high"]


class ChartRows:
    """A chart's rows, cut to what a figure can hold."""

    def __init__(self, chart: Chart, *columns: str | None) -> None:
        self.chart = chart
        self._columns = list(dict.fromkeys(filter(None, (chart.panel, *columns))))
        frame = chart.frame
        self._main: dict[tuple[str | None, str], str] = {}
        if isinstance(chart, Dots):
            if chart.main_series:
                self._main[chart.series, chart.main_series[0]] = chart.main_series[1]
            if chart.is_sorted:
                frame = _highest_first(chart)
        ordered = (column for column in self._columns if getattr(frame[column].dtype, "ordered", False))
        self._orders = {column: list(frame[column].cat.categories) for column in ordered}
        for column in self._columns:
            values = frame[column].unique()
            if len(values) > (most := MOST_PANELS if column == chart.panel else MOST_VALUES):
                frame = frame[frame[column].isin(values[:most])]
        self.records: list[Record] = frame.to_dict("records")
        self.left_out = len(chart.frame) - len(frame)
        self.by_panel = self.split(self.records, chart.panel)

    def values(self, column: str | None) -> list[str]:
        """Returns a column's distinct values in order of appearance, or one blank value if `column` is None."""
        return list(self.split(self.records, column))

    def series(self, column: str | None) -> dict[str, int]:
        """Returns the style number of each of a column's values. An ordered column keeps its numbers across charts."""
        values = self.values(column)
        order = self._orders.get(column or "", values)
        main = {value: MAIN_SERIES for value in values if (column, value) in self._main}
        others = [value for value in order if value not in main]
        return main | {value: number for number, value in enumerate(others) if value in values}

    def key(self, column: str | None) -> dict[int, str]:
        """Returns the legend's label for each style number."""
        return {number: self._label(column, value) for value, number in self.series(column).items()} if column else {}

    def names(self, column: str | None) -> list[str]:
        return [label(column, value, self.chart.countries) for value in self.values(column)] if column else []

    @property
    def panel_names(self) -> list[str]:
        return self.names(self.chart.panel) or [""]

    def extent(self, *others: float | None) -> list[float]:
        """Returns the finite values that an axis must cover: the estimates, their intervals' ends, and `others`."""
        values = [record.get(column) for record in self.records for column in ("estimate", "low", "high", *CORRECTED)]
        return [value for value in (*values, *others) if value is not None and is_known(value)]

    @staticmethod
    def split(records: Iterable[Record], column: str | None) -> dict[str, list[Record]]:
        groups = defaultdict(list)
        for record in records:
            groups[str(record[column]) if column else ""].append(record)
        return groups

    def describe(self, record: Record, *, percent: bool = False, figures: str = "") -> str:
        """Returns the text of a point's tooltip, which screen readers also use."""
        where = ", ".join(filter(None, (self._label(column, record[column]) for column in self._columns)))
        if not figures and not is_known(record["estimate"]):
            if is_known(record.get("low")):
                return f"{where}: anywhere from {interval(record['low'], record['high'], percent=percent)}"
            return f"{where}: {note_of(record)}"
        evidence = []
        if is_known(record.get("low")):
            evidence.append(interval(record["low"], record["high"], percent=percent))
        if is_known(record.get("n")):
            evidence.append(count(int(record["n"]), "question"))
        if is_known(record.get("corrected")):
            evidence.append(f"corrected by people's labels, {figure(record['corrected'], percent=percent)}")
        figures = figures or figure(record["estimate"], percent=percent)
        return f"{where}: {figures}" + (f" ({'; '.join(evidence)})" if evidence else "")

    def _label(self, column: str, value: Any) -> str:
        return self._main.get((column, str(value))) or label(column, value, self.chart.countries)


def _highest_first(chart: Dots) -> pd.DataFrame:
    frame, estimates = chart.frame.reset_index(drop=True), chart.frame["estimate"].reset_index(drop=True)
    if chart.series and chart.main_series:
        estimates = estimates.where(frame[chart.series] == chart.main_series[0])
    heights = estimates.groupby(frame[chart.row], observed=True).transform("mean")
    return frame.loc[heights.sort_values(ascending=False, kind="stable").index]


def is_known(value: Any) -> bool:
    """Tells whether a value is a finite number."""
    return value is not None and not pd.isna(value) and math.isfinite(value)


def note_of(record: Record) -> str:
    """Returns the note that says why a row has no estimate."""
    return label(None, record.get("note")) or "no estimate"
