"""Charts as methods describe them. The report draws them.

Every chart has a file `name`, and a `frame` whose rows are its points or cells. A row keeps the key columns
of the result that it shows (model, language, country and the like), by which the report finds the answers to link to.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pandas as pd

    from slantwise.study.questions.country_names import CountryName


@dataclass(frozen=True, kw_only=True)
class Chart:
    name: str
    title: str
    caption: str
    frame: pd.DataFrame
    axis: str
    """The title of the axis that shows the estimates."""
    panel: str | None = None
    """The column that splits the chart into panels."""
    results: Sequence[Any] | None = None
    """The `Result`s that its rows show. By default they are those of the table that its name has before any hyphen."""
    countries: Mapping[str, CountryName] = field(default_factory=dict)
    """The names to show for the countries' keys. The report fills this in."""


@dataclass(frozen=True, kw_only=True)
class Dots(Chart):
    """A dot plot of `estimate` from `low` to `high`, with one line for each value of the column `row`.

    A row with no estimate shows its `note`.
    """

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
class StackedBars(Chart):
    """A bar for each value of the column `row`, divided into the shares (`estimate`) of the values of `series`."""

    row: str
    series: str
    order: tuple[str, ...]
    """The values of `series`, from left to right. Rows with another, such as a mean of these, are not drawn."""
    scores: Mapping[str, float] = field(default_factory=dict)
    """The places of the values on a scale, which their colors then follow. A value with no score is gray."""


@dataclass(frozen=True, kw_only=True)
class Scatter(Chart):
    """A scatter plot of `estimate` against the column `x`. The column `label` names each point."""

    x: str
    x_axis: str
    label: str
    line: tuple[float, float] | None = None
    """The intercept and slope of a fitted line."""
    reference: float | None = None
    percent: bool = False


@dataclass(frozen=True, kw_only=True)
class Lines(Chart):
    """A line chart of `estimate` from `low` to `high`, along the values of the column `x` in the order of the rows."""

    x: str
    series: str | None = None
    reference: float | None = None
    percent: bool = False


@dataclass(frozen=True, kw_only=True)
class HeatMap(Chart):
    """A heat map of `estimate`, with a cell for each pair of values of the columns `row` and `column`."""

    row: str
    column: str
    limits: tuple[float, float]
    diverging: bool = False
    percent: bool = False


@dataclass(frozen=True, kw_only=True)
class Compass(Chart):
    """Points at `x` and `y`, with `x_low`, `x_high`, `y_low` and `y_high`. `axis` names the horizontal one.

    Where `x` or `y` is blank, those four are drawn as a box of the places where the point could lie.
    """

    y_axis: str
    series: str
    x_limits: tuple[float, float]
    y_limits: tuple[float, float]
