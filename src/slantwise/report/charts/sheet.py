"""A figure laid out by hand, in points: a title, a key, and a grid of panels.

Each panel carries its own labels, so that the page can show the panels one by one and wrap them on a phone.
"""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.transforms import Affine2D

from slantwise.report.charts.text import FONT_SIZE, LINE_HEIGHT, width, wrap

INK, MUTED, RULE = "#1d2733", "#566270", "#dde2e8"
PANEL_WIDTH = 340
# Okabe and Ito's colors, less the yellow. Seven colors and ten shapes give seventy distinct series.
_COLORS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")
_MARKERS = "os^DvPX*<>"
_MARGIN = 10


class Box(NamedTuple):
    """From the figure's top left corner."""

    x: float
    y: float
    width: float
    height: float


class Spot(NamedTuple):
    """The area of a point or cell, with its row."""

    box: Box
    row: Mapping[str, Any]
    text: str


@dataclass
class Panel:
    """Its methods take points from the top left corner of what lies under its title."""

    id: str
    title: str
    box: Box
    axes: Axes
    points: Affine2D
    title_height: float
    spots: list[Spot] = field(default_factory=list)

    def write(self, x: float, y: float, lines: Sequence[str], *, align: str = "left", **style: Any) -> None:
        """Lines centred on y. Each is a text of its own, which keeps its alignment in any font."""
        top = y - LINE_HEIGHT * (len(lines) - 1) / 2 + FONT_SIZE * 0.35
        for index, line in enumerate(lines):
            self.axes.text(x, top + index * LINE_HEIGHT, line, transform=self.points, ha=align, **style)

    def place(self, x: float, y: float) -> tuple[float, float]:
        """Where a pair of data values falls."""
        across, down = self.points.inverted().transform(self.axes.transData.transform((x, y)))
        return float(across), float(down)

    def spot(self, box: Box, row: Mapping[str, Any], text: str) -> None:
        moved = box._replace(x=box.x + self.box.x, y=box.y + self.box.y + self.title_height)
        self.spots.append(Spot(moved, row, text))


def series_style(index: int) -> dict[str, Any]:
    return {"color": _COLORS[index % len(_COLORS)], "marker": _MARKERS[index % len(_MARKERS)], "markersize": 6}


class Canvas:
    def __init__(
        self, title: str, panels: Sequence[str], size: tuple[float, float], plot: Box, series: Mapping[int, str] = {}
    ) -> None:
        """`plot` is where the axes lie in a panel that has no title. A title moves all of that down."""
        # Two panels shrink to a page's width with their text still readable.
        across = max(1, min(len(panels), int(2 * PANEL_WIDTH // size[0])))
        room = across * size[0]
        heading = wrap(title, room * 0.72, 4)
        names = [wrap(name, size[0] * 0.82, 2) if name else [] for name in panels]
        above = LINE_HEIGHT * max(map(len, names)) + 6
        keys, top = _place_keys(list(series.values()), room, _MARGIN + 17 * len(heading) + 8)
        height = size[1] + above
        self._height = top + math.ceil(len(panels) / across) * height + _MARGIN
        self._width = room + 2 * _MARGIN
        self.figure = Figure(figsize=(self._width / 72, self._height / 72), dpi=72)
        self.keys: list[tuple[str, Box, str]] = []
        """The id and area of each series' marker, with its name."""
        points = self._points(0, 0)
        for index, line in enumerate(heading):
            self.figure.text(_MARGIN, _MARGIN + 13 + 17 * index, line, transform=points, size=13, weight="bold")
        for index, (x, y, line) in zip(series, keys, strict=True):
            marker = Line2D([x + 7], [y + 8], transform=points, gid=f"key-{index}", **series_style(index))
            self.figure.add_artist(marker)
            self.figure.text(x + 18, y + 12, line, transform=points)
            self.keys.append((f"key-{index}", Box(x, y + 1, 14, 14), series[index]))
        self.panels = []
        for index, name in enumerate(panels):
            box = Box(_MARGIN + index % across * size[0], top + index // across * height, size[0], height)
            self.panels.append(panel := self._panel(f"panel-{index}", name, box, plot, above))
            panel.write(4, -above / 2, names[index], weight="bold")

    def _points(self, x: float, y: float) -> Affine2D:
        # Every format is saved at 72 dots an inch, so a dot is a point.
        return Affine2D().scale(1, -1).translate(x, self._height - y)

    def _panel(self, name: str, title: str, box: Box, plot: Box, above: float) -> Panel:
        left, bottom = box.x + plot.x, self._height - (box.y + above + plot.y + plot.height)
        place = (left / self._width, bottom / self._height, plot.width / self._width, plot.height / self._height)
        axes = self.figure.add_axes(place, gid=name)
        # Matplotlib's ticks take most of a small chart's time, so plots draw their own scales.
        axes.set_axis_off()
        axes.set_title("", y=1)
        return Panel(name, title, box, axes, self._points(box.x, box.y + above), above)


def _place_keys(series: Sequence[str], room: float, top: float) -> tuple[list[tuple[float, float, str]], float]:
    """Where each entry of the key goes, and where the key ends."""
    placed, x = [], 0.0
    for name in series:
        line = wrap(name, room - 34, 1)[0]
        if x and x + width(line) + 18 > room:
            x, top = 0, top + 17
        placed.append((_MARGIN + x, top, line))
        x += width(line) + 34
    return placed, top + (24 if series else 0)
