"""What the kinds of chart share: their rows by panel and series, their scales, and the words for a point."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import pandas as pd
from matplotlib.ticker import MaxNLocator

from slantwise.core.charts import Chart
from slantwise.core.wording import count
from slantwise.report.charts.sheet import MUTED, RULE, Panel
from slantwise.report.charts.text import wrap
from slantwise.report.labels import figure, interval, label

Record = dict[str, Any]
MOST_PANELS = 24
MOST_VALUES = 100


class Rows:
    """A chart's rows, cut to what a figure can hold."""

    def __init__(self, chart: Chart, *columns: str | None) -> None:
        self._panel = chart.panel
        self._columns = list(dict.fromkeys(filter(None, (chart.panel, *columns))))
        frame = chart.frame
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
        """In the order that they come. One blank where there is no such column."""
        return list(self.split(self.records, column))

    def series(self, column: str | None) -> dict[str, int]:
        """Each value's color and shape, by number. An ordered column keeps them from one chart to the next."""
        values = self.values(column)
        order = self._orders.get(column or "", values)
        return {value: number for number, value in enumerate(order) if value in values}

    def key(self, column: str | None) -> dict[int, str]:
        return {number: label(column, value) for value, number in self.series(column).items()} if column else {}

    def names(self, column: str | None) -> list[str]:
        return [label(column, value) for value in self.values(column)] if column else []

    @property
    def panel_names(self) -> list[str]:
        return self.names(self._panel) or [""]

    @staticmethod
    def split(records: Iterable[Record], column: str | None) -> dict[str, list[Record]]:
        groups = defaultdict(list)
        for record in records:
            groups[str(record[column]) if column else ""].append(record)
        return groups

    def describe(self, record: Record, *, percent: bool = False, figures: str = "") -> str:
        """What a pointer or a screen reader says of a point."""
        where = ", ".join(filter(None, (label(column, record[column]) for column in self._columns)))
        if not figures and not is_known(record["estimate"]):
            return f"{where}: {note_of(record)}"
        evidence = []
        if is_known(record.get("low")):
            evidence.append(interval(record["low"], record["high"], percent=percent))
        if is_known(record.get("n")):
            evidence.append(count(int(record["n"]), "question"))
        figures = figures or figure(record["estimate"], percent=percent)
        return f"{where}: {figures}" + (f" ({'; '.join(evidence)})" if evidence else "")


class Ruler(NamedTuple):
    low: float
    high: float
    ticks: Mapping[float, str]
    log: bool = False

    def at(self, value: Any) -> float:
        """A value's place on the axis. What lies beyond an end is drawn at that end."""
        if value is None or pd.isna(value):
            return math.nan
        if self.log:
            value = math.log10(value) if value > 0 else -math.inf
        return min(max(value, self.low), self.high)


def is_known(value: Any) -> bool:
    return value is not None and not pd.isna(value) and math.isfinite(value)


def note_of(record: Record) -> str:
    return label(None, record.get("note")) or "no estimate"


def extent(records: Sequence[Record], *others: float | None) -> list[float]:
    values = [record.get(column) for record in records for column in ("estimate", "low", "high")]
    return [value for value in (*values, *others) if value is not None and is_known(value)]


def scale_for(values: Sequence[float], *, exact: bool = False, percent: bool = False, log: bool = False) -> Ruler:
    """Round ticks over these values. `exact` ends the scale at them."""
    if log:
        values = [math.log10(value) for value in values if value > 0]
    low, high = (min(values), max(values)) if values else (0, 1)
    if low == high:
        low, high = (max(0, low - 0.05), min(1, high + 0.05)) if percent and 0 <= low <= 1 else (low - 1, high + 1)
    if not exact and not percent:
        low, high = low - (low != 0) * (high - low) / 30, high + (high - low) / 30
    if log:
        return Ruler(low, high, _log_ticks(low, high), log=True)
    locator = MaxNLocator(4 if exact or percent else 5, steps=[1, 2, 2.5, 5, 10])
    ticks = [round(float(tick), 10) + 0 for tick in locator.tick_values(low, high)]
    if percent and not exact:
        low, high = ticks[0], ticks[-1]
    words = {tick: f"{tick * 100:g}%" if percent else f"{tick:,g}" for tick in ticks if low <= tick <= high}
    return Ruler(low, high, words)


def _log_ticks(low: float, high: float) -> dict[float, str]:
    steps = (1, 1.5, 2, 3, 5, 7) if high - low < 0.8 else (1, 2, 5) if high - low < 2 else (1,)
    round_values = [step * 10.0**power for power in range(math.floor(low), math.ceil(high) + 1) for step in steps]
    inside = [value for value in round_values if low <= math.log10(value) <= high] or [10**low, 10**high]
    spaced = inside[:: math.ceil(len(inside) / 5)]
    return {math.log10(value): f"{value:,.0f}" if value >= 100 else f"{value:.3g}" for value in spaced}


def segments(panel: Panel, pairs: Iterable[tuple[float, float, float, float]], **style: Any) -> None:
    """Straight lines from (x, y) to (x, y), as one artist."""
    xs, ys = [], []
    for x0, y0, x1, y1 in pairs:
        xs += [x0, x1, math.nan]
        ys += [y0, y1, math.nan]
    panel.axes.plot(xs, ys, clip_on=False, solid_capstyle="butt", **style)


def reference_line(panel: Panel, ends: tuple[float, float, float, float]) -> None:
    segments(panel, [ends], color=MUTED, linewidth=1, linestyle=(0, (3, 2)))


def draw_x_scale(panel: Panel, scale: Ruler, title: str) -> None:
    """Grid lines, with their values and the title under them."""
    bottom, top = panel.axes.get_ylim()
    segments(panel, [(tick, bottom, tick, top) for tick in scale.ticks], color=RULE, linewidth=0.8, zorder=0.5)
    under = panel.place(scale.low, bottom)[1]
    for tick, words in scale.ticks.items():
        panel.write(panel.place(tick, bottom)[0], under + 10, [words], align="center", color=MUTED, size=9.5)
    lines = axis_title(title, panel.box.width)
    end = panel.place(scale.high, bottom)[0]
    panel.write(end + 8, under + 19 + 6.5 * len(lines), lines, align="right", color=MUTED)


def draw_y_scale(panel: Panel, scale: Ruler, title: str) -> None:
    """Grid lines, with their values beside them and the title above."""
    left, right = panel.axes.get_xlim()
    segments(panel, [(left, tick, right, tick) for tick in scale.ticks], color=RULE, linewidth=0.8, zorder=0.5)
    for tick, words in scale.ticks.items():
        x, y = panel.place(left, tick)
        panel.write(x - 6, y, [words], align="right", color=MUTED, size=9.5)
    lines = axis_title(title, panel.box.width)
    panel.write(4, 6.5 * len(lines), lines, color=MUTED)


def axis_title(title: str, room: float) -> list[str]:
    return wrap(title, room - 24)
