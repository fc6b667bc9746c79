"""Draws labelled points after the figure is laid out, so that no marker hides another and no name overlaps a marker."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection

from slantwise.report.charts.rows import Record

_LEAST_GAP = 5
"""The least horizontal or vertical distance between two markers' centers, in points like every length here."""
_RADIUS = 3.5
_DOTS_OF_A_LEADER = 12
_LEAST_TO_ANOTHER = 9
"""The least distance from a name to any marker but its own, which it would otherwise seem to name."""
# Right and left read best, then above and below.
_ANGLES = np.radians([0, 180, 90, 270, 30, 330, 150, 210, 60, 300, 120, 240])
_OFFSETS = np.array(
    [(far * np.cos(angle), far * np.sin(angle)) for far in (5, 8, 12, 18, 26, 36, 48, 62) for angle in _ANGLES]
)
# The background of a text, which keeps lines from striking it through.
BACKING = {"facecolor": "white", "alpha": 0.85, "linewidth": 0, "pad": 0.5}


class PlanePoint(NamedTuple):
    """A marker to draw at (x, y), with its row of data, its tooltip, and any name to write beside it."""

    x: float
    y: float
    style: dict[str, Any]
    row: Record
    tooltip: str
    name: str = ""


def draw_points(axes: Axes, points: Sequence[PlanePoint]) -> list[PlanePoint]:
    """Draws the points, and returns them at the positions used. A line leads from a moved marker to its true place."""
    true_places = axes.transData.transform([(point.x, point.y) for point in points])
    centers = _spread(true_places)
    leaders = [(true, moved) for true, moved in zip(true_places, centers, strict=True) if (true != moved).any()]
    leaders += _write_names(axes, [point.name for point in points], centers)
    to_values = axes.transData.inverted().transform
    lines = LineCollection([to_values(line) for line in leaders], color="#7d8894", linewidth=0.5, zorder=1)
    axes.add_collection(lines, autolim=False)
    drawn = []
    for point, true, center in zip(points, true_places, centers, strict=True):
        x, y = (point.x, point.y) if (true == center).all() else to_values(center)
        axes.plot(x, y, linestyle="none", clip_on=False, zorder=3, **point.style)
        drawn.append(point._replace(x=x, y=y))
    return drawn


def reaches(centers: np.ndarray, most: float) -> np.ndarray:
    """Returns, for centers of shape (n, 2), the half-width up to `most` of squares around them that do not overlap."""
    gaps = _gaps(centers, centers)
    np.fill_diagonal(gaps, np.inf)
    return np.clip(gaps.min(axis=1) / 2, 1, most)


def _gaps(places: np.ndarray, others: np.ndarray) -> np.ndarray:
    """Returns the Chebyshev distance from each place to each of the others, with shape (places, others)."""
    return np.abs(places[:, None] - others).max(axis=2)


def _spread(places: np.ndarray) -> np.ndarray:
    centers = places.copy()
    for index in range(1, len(places)):
        candidates = np.vstack([places[index], places[index] + _OFFSETS])
        is_free = _gaps(candidates, centers[:index]).min(axis=1) >= _LEAST_GAP
        centers[index] = candidates[is_free.argmax()]
    return centers


def _write_names(axes: Axes, names: list[str], centers: np.ndarray) -> list[tuple[np.ndarray, np.ndarray]]:
    """Writes each name in the nearest free place, if any, and returns leader lines for the names that are far away."""
    taken, leaders = np.hstack([centers - _RADIUS, centers + _RADIUS]), []
    directions = _OFFSETS / np.abs(_OFFSETS).max(axis=1, keepdims=True)
    # Crowded points have the fewest places to choose from, so they go first.
    for index in np.argsort(-(_gaps(centers, centers) < 30).sum(axis=1), kind="stable"):
        if not names[index]:
            continue
        text = axes.text(0, 0, names[index], size=8.5, ha="center", va="center", in_layout=False, zorder=2.5)
        half_size = np.array(text.get_window_extent().size) / 2 + (1, 0.5)
        middles = centers[index] + _OFFSETS + directions * half_size
        boxes = np.hstack([middles - half_size, middles + half_size])
        is_inside = (boxes[:, :2] >= axes.bbox.min).all(axis=1) & (boxes[:, 2:] <= axes.bbox.max).all(axis=1)
        others = np.delete(centers, index, axis=0)
        is_clear = ~_is_near(boxes, others) & ~_leader_meets(centers[index], others)
        # A name that a leader line runs through may seem to belong to that line's marker, so those places come last.
        dots = centers[index] + _OFFSETS[:, None] * np.linspace(0, 1, _DOTS_OF_A_LEADER)[:, None]
        lines = np.concatenate([dots, dots], axis=2)
        is_under_a_name = _overlaps(lines.reshape(-1, 4), taken[len(centers) :])
        crosses_a_name = np.asarray(is_under_a_name.reshape(len(boxes), -1).any(axis=1))
        free = np.flatnonzero(is_inside & is_clear & ~_overlaps(boxes, taken))
        free = free[np.argsort(crosses_a_name[free], kind="stable")]
        if not len(free):
            text.remove()
            continue
        text.set(position=axes.transData.inverted().transform(middles[free[0]]), bbox=BACKING)
        taken = np.vstack([taken, boxes[free[0]]])
        if free[0] >= len(_ANGLES):
            taken = np.vstack([taken, lines[free[0]]])
            leaders.append((centers[index], centers[index] + _OFFSETS[free[0]]))
    return leaders


def _is_near(boxes: np.ndarray, markers: np.ndarray) -> np.ndarray:
    """Tells for each box whether any of the markers is near enough to be taken for the one that it names."""
    nearest_places = np.clip(markers, boxes[:, None, :2], boxes[:, None, 2:])
    return np.asarray((np.linalg.norm(markers - nearest_places, axis=2) < _LEAST_TO_ANOTHER).any(axis=1))


def _leader_meets(center: np.ndarray, markers: np.ndarray) -> np.ndarray:
    """Tells for each of `_OFFSETS` whether the line to it from a center would run through any of the markers."""
    towards = markers - center
    along = np.clip(_OFFSETS @ towards.T / (_OFFSETS**2).sum(axis=1, keepdims=True), 0, 1)
    return np.asarray((np.linalg.norm(towards - along[..., None] * _OFFSETS[:, None], axis=2) < _RADIUS).any(axis=1))


def _overlaps(boxes: np.ndarray, others: np.ndarray) -> np.ndarray:
    """Tells for each box whether it overlaps any of the others. A box is left, bottom, right and top."""
    meets = (boxes[:, None, :2] < others[:, 2:]) & (boxes[:, None, 2:] > others[:, :2])
    return np.asarray(np.any(meets.all(axis=2), axis=1))
