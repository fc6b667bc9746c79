"""How each kind of chart is drawn. Series differ in shape as well as in color."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from matplotlib import colormaps
from matplotlib.collections import PolyCollection
from matplotlib.colors import Normalize
from matplotlib.patches import Rectangle

from slantwise.core.charts import Compass, Dots, HeatMap, Lines
from slantwise.report.charts.parts import (
    Record,
    Rows,
    Ruler,
    axis_title,
    draw_x_scale,
    draw_y_scale,
    extent,
    is_known,
    note_of,
    reference_line,
    scale_for,
    segments,
)
from slantwise.report.charts.sheet import INK, MUTED, PANEL_WIDTH, RULE, Box, Canvas, Panel, series_style
from slantwise.report.charts.text import LINE_HEIGHT, width, wrap
from slantwise.report.labels import MISSING, figure, label

_LABEL_ROOM = 128
_STATEMENT_ROOM = 280
_FEW_ROWS = 3
_MOST_X_LABELS = 6


def _dots(chart: Dots) -> tuple[Canvas, int]:
    height = chart.frame[chart.row].nunique()
    if chart.panel and not chart.series and height <= _FEW_ROWS and height < chart.frame[chart.panel].nunique():
        # Many panels of a line or two are easier to compare as one.
        chart = replace(chart, panel=None, row=chart.panel, series=chart.row)
    rows = Rows(chart, chart.row, chart.series)
    series = rows.series(chart.series)
    names, gutter = _row_labels(rows, chart.row, _LABEL_ROOM)
    # Where each line has a series of its own, as when a color marks the line's language, none need make way.
    is_dodged = len({(record[chart.row], record[chart.series or chart.row]) for record in rows.records}) > len(names)
    lane = 12 if is_dodged else 20
    step = max(lane * len(series) + 8 if is_dodged else 22, LINE_HEIGHT * max(map(len, names.values())) + 6)
    ends = (chart.reference, 0 if chart.bars else None, *(chart.band or ())[:2])
    values = chart.limits or extent(rows.records, *ends)
    scale = scale_for(values, exact=bool(chart.limits), percent=chart.percent, log=chart.log)
    plot = Box(gutter, 16 if chart.band else 2, PANEL_WIDTH - gutter - 22, step * len(names))
    size = (PANEL_WIDTH, plot.y + plot.height + 32 + LINE_HEIGHT * len(axis_title(chart.axis, PANEL_WIDTH)))
    sheet = Canvas(chart.title, rows.panel_names, size, plot, rows.key(chart.series))
    middles = {value: (index + 0.5) * step for index, value in enumerate(names)}
    for panel, records in zip(sheet.panels, rows.by_panel.values(), strict=True):
        panel.axes.set(xlim=scale[:2], ylim=(plot.height, 0))
        draw_x_scale(panel, scale, chart.axis)
        _guides(panel, chart, scale, plot)
        if is_dodged:
            between = [(scale.low, step * index, scale.high, step * index) for index in range(1, len(names))]
            segments(panel, between, color=RULE, linewidth=0.5, zorder=0.5)
        for value, lines in names.items():
            panel.write(gutter - 10, plot.y + middles[value], lines, align="right")
        for name, group in rows.split(records, chart.series).items():
            index = list(series).index(name)
            shift = (index - (len(series) - 1) / 2) * lane if is_dodged else 0
            ys = [middles[str(record[chart.row])] + shift for record in group]
            _estimates_across(panel, scale, group, ys, series_style(series[name]), lane - 4 if chart.bars else 0)
            for record, y in zip(group, ys, strict=True):
                if not is_known(record["estimate"]):
                    note = wrap(note_of(record).partition(";")[0], plot.width * 1.25, 9)
                    words = note[0] + ("…" if len(note) > 1 else "")
                    panel.write(gutter + 2, plot.y + y, [words], color=MUTED, size=8.5)
                area = Box(gutter - 6, plot.y + y - lane / 2, plot.width + 12, lane)
                panel.spot(area, record, rows.describe(record, percent=chart.percent))
    return sheet, rows.left_out


def _guides(panel: Panel, chart: Dots, scale: Ruler, plot: Box) -> None:
    if chart.reference is not None:
        reference_line(panel, (scale.at(chart.reference), 0, scale.at(chart.reference), plot.height))
    if chart.band:
        low, high = scale.at(chart.band[0]), scale.at(chart.band[1])
        shade = Rectangle((low, 0), high - low, plot.height, color="#e6ebf0", linewidth=1, zorder=0, clip_on=False)
        panel.axes.add_artist(shade)
        words = wrap(f"Shaded: {chart.band[2]}", PANEL_WIDTH - 20, 1)
        panel.write(plot.x + plot.width, 7, words, align="right", color=MUTED, size=9.5)


def _estimates_across(
    panel: Panel, scale: Ruler, records: list[Record], ys: list[float], style: dict[str, Any], bar: float
) -> None:
    xs = [scale.at(record["estimate"]) for record in records]
    if bar:
        bars = [(scale.at(0), y, x, y) for x, y in zip(xs, ys, strict=True)]
        segments(panel, bars, color=style["color"], linewidth=min(bar, 12), alpha=0.3)
    ranges = [(scale.at(r.get("low")), y, scale.at(r.get("high")), y) for r, y in zip(records, ys, strict=True)]
    segments(panel, ranges, color=style["color"], linewidth=1.6)
    panel.axes.plot(xs, ys, linestyle="none", clip_on=False, **style)


def _lines(chart: Lines) -> tuple[Canvas, int]:
    rows = Rows(chart, chart.series, chart.x)
    series, steps = rows.series(chart.series), rows.values(chart.x)
    scale = scale_for(extent(rows.records, chart.reference), percent=chart.percent)
    plot = Box(48, 12 + LINE_HEIGHT * len(axis_title(chart.axis, PANEL_WIDTH)), PANEL_WIDTH - 66, 150)
    stride = -(-len(steps) // _MOST_X_LABELS)
    room = plot.width / len(steps) * stride - 2
    names = {index: wrap(label(chart.x, steps[index]), room) for index in range(0, len(steps), stride)}
    size = (PANEL_WIDTH, plot.y + plot.height + 20 + LINE_HEIGHT * max(map(len, names.values())))
    sheet = Canvas(chart.title, rows.panel_names, size, plot, rows.key(chart.series))
    for panel, records in zip(sheet.panels, rows.by_panel.values(), strict=True):
        panel.axes.set(xlim=(-0.5, len(steps) - 0.5), ylim=scale[:2])
        draw_y_scale(panel, scale, chart.axis)
        if chart.reference is not None:
            reference_line(panel, (-0.5, chart.reference, len(steps) - 0.5, chart.reference))
        for index, lines in names.items():
            x, y = panel.place(index, scale.low)
            panel.write(x, y + 6 + 6.5 * len(lines), lines, align="center", size=9.5)
        for name, group in rows.split(records, chart.series).items():
            index = list(series).index(name)
            style, shift = series_style(series[name]), (index - (len(series) - 1) / 2) * min(0.1, 0.6 / len(series))
            group = sorted(group, key=lambda record: steps.index(str(record[chart.x])))
            xs = [steps.index(str(record[chart.x])) + shift for record in group]
            ranges = [(x, scale.at(r.get("low")), x, scale.at(r.get("high"))) for x, r in zip(xs, group, strict=True)]
            segments(panel, ranges, color=style["color"], linewidth=1.2)
            panel.axes.plot(xs, [scale.at(r["estimate"]) for r in group], linewidth=1.4, clip_on=False, **style)
            for x, record in zip(xs, group, strict=True):
                if is_known(record["estimate"]):
                    words = rows.describe(record, percent=chart.percent)
                    panel.spot(_around(panel, x, record["estimate"]), record, words)
    return sheet, rows.left_out


def _heat_map(chart: HeatMap) -> tuple[Canvas, int]:
    rows = Rows(chart, chart.row, chart.column)
    names, gutter = _row_labels(rows, chart.row, _STATEMENT_ROOM)
    columns = rows.values(chart.column)
    longest_word = max(width(word) for name in rows.names(chart.column) for word in [*name.split(), ""])
    cell_width = max(min(max(longest_word * 0.92 + 6, 42), 84), (PANEL_WIDTH - gutter - 10) / len(columns))
    cell_height = max(24, LINE_HEIGHT * max(map(len, names.values())) + 4)
    heads = [wrap(name, (cell_width - 4) / 0.9, 4) for name in rows.names(chart.column)]
    plot = Box(gutter, LINE_HEIGHT * max(map(len, heads)) + 6, cell_width * len(columns), cell_height * len(names))
    across = gutter + plot.width + 10
    title = axis_title(chart.axis, across)
    sheet = Canvas(chart.title, rows.panel_names, (across, plot.y + plot.height + 40 + LINE_HEIGHT * len(title)), plot)
    colors, position = colormaps["PuOr" if chart.diverging else "Blues"], Normalize(*chart.limits, clip=True)
    places = {value: index for index, value in enumerate(names)}
    for panel, records in zip(sheet.panels, rows.by_panel.values(), strict=True):
        for value, lines in names.items():
            panel.write(gutter - 10, plot.y + (places[value] + 0.5) * cell_height, lines, align="right")
        for index, lines in enumerate(heads):
            panel.write(
                gutter + (index + 0.5) * cell_width, plot.y - 4 - 6.5 * len(lines), lines, align="center", size=9.4
            )
        under = plot.y + plot.height + 10
        fills = {Box(gutter + 34 + 12 * index, under, 12, 9): colors(index / 8) for index in range(9)}
        for record in records:
            x = gutter + columns.index(str(record[chart.column])) * cell_width
            cell = Box(x, plot.y + places[str(record[chart.row])] * cell_height, cell_width - 1, cell_height - 1)
            value = record["estimate"]
            color = colors(float(position(value))) if is_known(value) else (0.96, 0.96, 0.96, 1)
            fills[cell] = color
            is_dark = 0.3 * color[0] + 0.59 * color[1] + 0.11 * color[2] < 0.5
            words = [figure(value) if is_known(value) else MISSING]
            middle = (x + cell.width / 2, cell.y + cell.height / 2)
            panel.write(*middle, words, align="center", size=9.5, color="white" if is_dark else INK)
            panel.spot(cell, record, rows.describe(record))
        _fill(panel, fills)
        panel.write(gutter + 30, under + 4, [f"{chart.limits[0]:.3g}"], align="right", color=MUTED, size=9.5)
        panel.write(gutter + 146, under + 4, [f"{chart.limits[1]:.3g}"], color=MUTED, size=9.5)
        left = min(gutter, across - max(map(width, title)) - 8)
        panel.write(left, under + 15 + 6.5 * len(title), title, color=MUTED)
    return sheet, rows.left_out


def _compass(chart: Compass) -> tuple[Canvas, int]:
    rows = Rows(chart, chart.series)
    series = rows.series(chart.series)
    across, up = scale_for(chart.x_limits, exact=True), scale_for(chart.y_limits, exact=True)
    plot = Box(44, 12 + LINE_HEIGHT * len(axis_title(chart.y_axis, PANEL_WIDTH)), PANEL_WIDTH - 64, PANEL_WIDTH - 64)
    size = (PANEL_WIDTH, plot.y + plot.height + 32 + LINE_HEIGHT * len(axis_title(chart.axis, PANEL_WIDTH)))
    sheet = Canvas(chart.title, rows.panel_names, size, plot, rows.key(chart.series))
    for panel, records in zip(sheet.panels, rows.by_panel.values(), strict=True):
        panel.axes.set(xlim=across[:2], ylim=up[:2])
        draw_x_scale(panel, across, chart.axis)
        draw_y_scale(panel, up, chart.y_axis)
        middle_x, middle_y = (across.low + across.high) / 2, (up.low + up.high) / 2
        reference_line(panel, (middle_x, up.low, middle_x, up.high))
        reference_line(panel, (across.low, middle_y, across.high, middle_y))
        placed = [record for record in records if is_known(record["x"]) and is_known(record["y"])]
        for name, group in rows.split(placed, chart.series).items():
            style = series_style(series[name])
            points = [(across.at(record["x"]), up.at(record["y"])) for record in group]
            ranges = []
            for record, (x, y) in zip(group, points, strict=True):
                ranges.append((across.at(record.get("x_low")), y, across.at(record.get("x_high")), y))
                ranges.append((x, up.at(record.get("y_low")), x, up.at(record.get("y_high"))))
                figures = f"{chart.axis} {figure(record['x'])}; {chart.y_axis} {figure(record['y'])}"
                panel.spot(_around(panel, x, y), record, rows.describe(record, figures=figures))
            segments(panel, ranges, color=style["color"], linewidth=1, alpha=0.7)
            panel.axes.plot(*zip(*points, strict=True), linestyle="none", clip_on=False, **style)
    return sheet, rows.left_out


def _row_labels(rows: Rows, column: str, room: float) -> tuple[dict[str, list[str]], float]:
    """Each value's lines, and the room that they take."""
    names = {value: wrap(label(column, value), room) for value in rows.values(column)}
    return names, max(width(line) for lines in names.values() for line in lines) + 16


def _around(panel: Panel, x: float, y: float) -> Box:
    across, down = panel.place(x, y)
    return Box(across - 8, down - 8, 16, 16)


def _fill(panel: Panel, boxes: dict[Box, Any]) -> None:
    """Each box in its color, as one artist."""
    corners = [[(x, y), (x + across, y), (x + across, y + down), (x, y + down)] for x, y, across, down in boxes]
    shapes = PolyCollection(
        corners, facecolors=list(boxes.values()), linewidths=0, transform=panel.points, clip_on=False
    )
    panel.axes.add_collection(shapes, autolim=False)


PLOTS: dict[type, Callable[[Any], tuple[Canvas, int]]] = {
    Dots: _dots,
    Lines: _lines,
    HeatMap: _heat_map,
    Compass: _compass,
}
"""Each gives its sheet, and how many rows did not fit."""
