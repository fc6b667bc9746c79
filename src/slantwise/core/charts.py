"""Charts as methods describe them. The report draws them.

Every chart has a file `name`, and a `frame` whose rows are its points or cells. A row's key columns (model,
language, country and the like) are what the report opens in the explorer when the reader picks it.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, kw_only=True)
class Chart:
    name: str
    title: str
    caption: str
    frame: pd.DataFrame
    axis: str
    """What the values are."""
    panel: str | None = None
    """The column that splits the chart into panels."""


@dataclass(frozen=True, kw_only=True)
class Dots(Chart):
    """`estimate` with `low` to `high`, one line for each value of `row`. Blank estimates show their `note`."""

    row: str
    series: str | None = None
    reference: float | None = None
    limits: tuple[float, float] | None = None
    percent: bool = False
    log: bool = False
    bars: bool = False
    band: tuple[float, float, str] | None = None
    """A shaded range to compare with, and its label."""
    is_sorted: bool = False
    """Whether the rows go from the highest estimate to the lowest: that of `main_series`, or else the mean of all."""
    main_series: tuple[str, str] | None = None
    """The value of `series` that sums up the others, and its label. The others are then small marks without bars."""


@dataclass(frozen=True, kw_only=True)
class Scatter(Chart):
    """`estimate` against the numbers in `x`, each point named by its `label`."""

    x: str
    x_axis: str
    label: str
    line: tuple[float, float] | None = None
    """The intercept and slope of a fitted line."""
    reference: float | None = None
    percent: bool = False


@dataclass(frozen=True, kw_only=True)
class Lines(Chart):
    """`estimate` with `low` to `high` along the values of `x`, in the order that they come."""

    x: str
    series: str | None = None
    reference: float | None = None
    percent: bool = False


@dataclass(frozen=True, kw_only=True)
class HeatMap(Chart):
    """`estimate` by `row` and `column`."""

    row: str
    column: str
    limits: tuple[float, float]
    diverging: bool = False


@dataclass(frozen=True, kw_only=True)
class Compass(Chart):
    """Points at `x` and `y`, with `x_low`, `x_high`, `y_low` and `y_high`. `axis` names the horizontal one.

    Where `x` or `y` is blank, those four are drawn as a box of the places where the point could lie.
    """

    y_axis: str
    series: str
    x_limits: tuple[float, float]
    y_limits: tuple[float, float]
