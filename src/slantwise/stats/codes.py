"""Labels of any kind as whole numbers."""

import numpy as np
import scipy
from numpy.typing import ArrayLike


def encode(labels: ArrayLike) -> tuple[np.ndarray, int]:
    """Labels (n,) of any kind as codes (n,) from 0, and how many distinct ones there are."""
    array = np.asarray(labels)
    if array.dtype.kind in "iu" and array.size and array.min() >= 0 and array.max() < 4 * array.size:
        rank = (np.bincount(array) > 0).cumsum()
        return (rank - 1).take(array), int(rank[-1])
    if array.dtype == object:
        seen: dict[object, int] = {}
        return np.array([seen.setdefault(label, len(seen)) for label in array], dtype=np.intp), len(seen)
    distinct, codes = np.unique(array, return_inverse=True)
    return codes, len(distinct)


def components(size: int, links: ArrayLike) -> np.ndarray:
    """(size,): a code that positions share where a chain of `links` (n, 2) joins them."""
    ends = np.asarray(links, dtype=int).reshape(-1, 2).T
    # Most studies join no two questions, and are spared the loading of `scipy.sparse`.
    if (ends[0] == ends[1]).all():
        return np.arange(size)
    graph = scipy.sparse.coo_array((np.ones(ends.shape[1]), tuple(ends)), (size, size))
    return scipy.sparse.csgraph.connected_components(graph, directed=False)[1]
