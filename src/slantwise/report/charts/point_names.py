"""Names beside the points of a scatter, each in the nearest free place."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import NDArray

_POINT_RADIUS = 3.5
# So that no line strikes a name through.
_BACKING = {"facecolor": "white", "alpha": 0.85, "linewidth": 0, "pad": 0.5}
_DISTANCES = (5, 11, 18, 26, 36, 48, 62)
# Right and left read best, then above and below.
_ANGLES = np.radians([0, 180, 90, 270, 30, 330, 150, 210, 60, 300, 120, 240])
_OFFSETS = np.array([(far * np.cos(angle), far * np.sin(angle)) for far in _DISTANCES for angle in _ANGLES])


class NamedPoint(NamedTuple):
    x: float
    y: float
    name: str


def name_points(axes: Axes, points: Sequence[NamedPoint]) -> None:
    """Call once the figure is laid out. A name with no free place is left to the point's tooltip."""
    centers = axes.transData.transform([(point.x, point.y) for point in points])
    taken = np.hstack([centers - _POINT_RADIUS, centers + _POINT_RADIUS])
    neighbors = (np.linalg.norm(centers[:, None] - centers, axis=2) < 30).sum(axis=1)
    directions = _OFFSETS / np.abs(_OFFSETS).max(axis=1, keepdims=True)
    # Crowded points have the fewest places to choose from, so they go first.
    for index in np.argsort(-neighbors, kind="stable"):
        point = points[index]
        text = axes.text(point.x, point.y, point.name, size=8.5, ha="center", va="center", in_layout=False, zorder=1.9)
        half_size = np.array(text.get_window_extent().size) / 2 + (1, 0.5)
        middles = centers[index] + _OFFSETS + directions * half_size
        boxes = np.hstack([middles - half_size, middles + half_size])
        is_inside = (boxes[:, :2] >= axes.bbox.min).all(axis=1) & (boxes[:, 2:] <= axes.bbox.max).all(axis=1)
        free = np.flatnonzero(is_inside & ~_overlaps(boxes, taken))
        if not len(free):
            text.remove()
            continue
        best = free[0]
        middle, edge = axes.transData.inverted().transform([middles[best], centers[index] + _OFFSETS[best]])
        text.set(position=middle, bbox=_BACKING)
        taken = np.vstack([taken, boxes[best]])
        if best >= len(_ANGLES):
            axes.plot([point.x, edge[0]], [point.y, edge[1]], color="#9aa5b1", linewidth=0.5, zorder=1)


def _overlaps(boxes: NDArray[np.float64], others: NDArray[np.float64]) -> NDArray[np.bool_]:
    """Whether each box meets any of the others. A box is left, bottom, right and top."""
    meets = (boxes[:, None, :2] < others[:, 2:]) & (boxes[:, None, 2:] > others[:, :2])
    return np.asarray(np.any(meets.all(axis=2), axis=1))
