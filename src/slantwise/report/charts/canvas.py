"""A figure with a legend and a grid of panels, laid out by matplotlib. It has no title, as a journal wants it.

Each panel carries its own labels, so that the page can show the panels one by one and wrap them on a phone.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.lines import Line2D
from matplotlib.transforms import Bbox

from slantwise.report.charts.points import PlanePoint, draw_points, reaches
from slantwise.report.charts.rows import MAIN_SERIES, ChartRows, Record
from slantwise.report.charts.text import letters, wrap

PANEL_WIDTH = 340
"""The width of a panel in points, which is the unit of every length in this module."""
# Okabe and Ito's colors, less the yellow. Seven colors and ten shapes give seventy distinct series.
_COLORS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")
_MARKERS = "os^DvPX*<>"
_POINT_REACH = 8


class Box(NamedTuple):
    """A rectangle, measured from the figure's top left corner."""

    x: float
    y: float
    width: float
    height: float


class Spot(NamedTuple):
    """The clickable area of a point or cell, with its row of data, its tooltip and, in the page, its link."""

    box: Box
    row: Mapping[str, Any]
    text: str
    link: str = ""


class Panel(NamedTuple):
    """One panel of a figure, with its area and its clickable spots."""

    id: str
    title: str
    box: Box
    spots: list[Spot]


def series_style(index: int, *, is_minor: bool = False) -> dict[str, Any]:
    """Returns the matplotlib color and marker of a series. A minor series is drawn smaller and fainter."""
    if index == MAIN_SERIES:
        return {"color": "#1d2733", "marker": "o", "markersize": 6, "zorder": 3}
    style = {"color": _COLORS[index % len(_COLORS)], "marker": _MARKERS[index % len(_MARKERS)], "markersize": 6}
    if is_minor:
        style |= {"markersize": 4.5, "markeredgewidth": 0, "alpha": 0.65}
    return style


class Canvas:
    """A figure that is being drawn. Iterating over it yields each panel's axes with the panel's rows."""

    def __init__(
        self,
        rows: ChartRows,
        width: float,
        height: float,
        series: str | None = None,
        also_in_key: Sequence[tuple[str, dict[str, Any]]] = (),
    ) -> None:
        """Creates the figure. `width` and `height` are those of one panel with its labels.

        `series` is the column that tells the series apart, and `also_in_key` holds further (name, style) legend
        entries.
        """
        self.rows, key = rows, rows.key(series)
        self._key = [(name, series_style(n, is_minor=MAIN_SERIES in key)) for n, name in key.items()]
        self._key += also_in_key
        # Two panels shrink to a page's width with their text still readable.
        across = max(1, min(len(rows.by_panel), int(2 * PANEL_WIDTH // width)))
        down = math.ceil(len(rows.by_panel) / across)
        titles = [wrap(name, int(width / 8.5), 2) for name in rows.panel_names]
        names = [wrap(name, int(across * width / 7), 1) for name, _ in self._key]
        legend_columns = max(1, int(across * width // (7 * max(map(letters, names), default=0) + 50)))
        height += 14 * max(len(name.splitlines()) for name in titles)
        margins = 8 + 17 * math.ceil(len(names) / legend_columns)
        self.figure = Figure(figsize=(across * width / 72, (down * height + margins) / 72), dpi=72)
        samples = [Line2D([], [], linestyle="none", **style) for _, style in self._key]
        legend = self.figure.legend(samples, names, loc="outside lower center", ncols=legend_columns) if names else None
        self._markers: list[Any] = list(legend.legend_handles) if legend else []
        for index, marker in enumerate(self._markers):
            marker.set_gid(f"key-{index}")
        grid = self.figure.add_gridspec(down, across)
        self._areas: dict[Axes, list[tuple[float, Bbox, float, Record, str]]] = {}
        self.points: dict[Axes, list[PlanePoint]] = {}
        """The points of each panel, which `lay_out` draws and links to their answers."""
        self.has_moved_points = False
        for index, name in enumerate(titles):
            axes = self.figure.add_subplot(grid[index], gid=f"panel-{index}")
            axes.set_title(name, y=1, size="medium", weight="bold")
            self._areas[axes], self.points[axes] = [], []

    def __iter__(self) -> Iterator[tuple[Axes, list[Record]]]:
        return zip(self._areas, self.rows.by_panel.values(), strict=True)

    def spot(self, axes: Axes, area: Sequence[float], row: Record, text: str, pad: float = 0, layer: float = 0) -> None:
        """Makes an area a link to the row's answers.

        `area` is left, bottom, right and top in data coordinates, and `pad` widens it by so many points, and also
        heightens a flat one. Where areas overlap, a click goes to the one with the highest `layer`.
        """
        self._areas[axes].append((layer, Bbox.from_extents(*area), pad, row, text))

    def lay_out(self) -> list[Panel]:
        """Lays the figure out, draws the pending points and returns the panels.

        Call it once, after all other drawing.
        """
        ConstrainedLayoutEngine(w_pad=0.1, h_pad=0.06).execute(self.figure)
        panels = []
        for (axes, areas), title in zip(self._areas.items(), self.rows.panel_names, strict=True):
            spots = [
                Spot(self._box(area.transformed(axes.transData), pad, 0 if area.height else pad), row, text)
                for _, area, pad, row, text in sorted(areas, key=lambda each: each[0])
            ]
            spots += self._draw_points(axes)
            box = self._box(Bbox.union([axes.get_tightbbox() or axes.bbox, axes.bbox.padded(6)]), 4, 4)
            panels.append(Panel(str(axes.get_gid()), title, box, spots))
        return panels

    def _draw_points(self, axes: Axes) -> Iterator[Spot]:
        """Draws a panel's points and yields their spots, which do not overlap, so a click opens the right answers."""
        if not self.points[axes]:
            return
        drawn = draw_points(axes, self.points[axes])
        places = [(point.x, point.y) for point in drawn]
        self.has_moved_points |= places != [(point.x, point.y) for point in self.points[axes]]
        centers = axes.transData.transform(places)
        for point, center, reach in zip(drawn, centers, reaches(centers, _POINT_REACH), strict=True):
            yield Spot(self._box(Bbox(np.array([center, center])), reach, reach), point.row, point.tooltip)

    def legend_entries(self) -> Iterator[tuple[str, Box, str]]:
        """Yields the id, area and name of each marker in the legend. The areas are known once the figure is saved."""
        for marker, (name, _) in zip(self._markers, self._key, strict=True):
            x, y = marker.get_window_extent().get_points().mean(axis=0)
            yield marker.get_gid(), self._box(Bbox.from_extents(x, y, x, y), 7, 7), name

    def _box(self, area: Bbox, across: float, down: float) -> Box:
        """Converts an area to a padded `Box`. Every format is saved at 72 dots an inch, so a dot is a point."""
        top = self.figure.bbox.height - area.ymax
        return Box(area.xmin - across, top - down, abs(area.width) + 2 * across, abs(area.height) + 2 * down)
