"""Integer codes for labels and for the connected components of a graph."""

import numpy as np
import pandas as pd
import scipy
from numpy.typing import ArrayLike


def encode(labels: ArrayLike) -> tuple[np.ndarray, int]:
    """Returns a code from 0 for each of the `labels` (n,), and the number of distinct labels.

    Codes follow the labels' sorted order. In an array of Python objects they follow the order of first appearance.
    """
    array = np.asarray(labels)
    if array.dtype == object:
        codes, distinct = pd.factorize(array, use_na_sentinel=False)
    else:
        distinct, codes = np.unique(array, return_inverse=True)
    return codes, len(distinct)


def components(size: int, links: ArrayLike) -> np.ndarray:
    """Returns the connected component of each node, shape (size,), in an undirected graph.

    Args:
        size: The number of nodes.
        links: The pairs of nodes that an edge joins, shape (n, 2).
    """
    ends = np.asarray(links, dtype=int).reshape(-1, 2).T
    graph = scipy.sparse.coo_array((np.ones(ends.shape[1]), tuple(ends)), (size, size))
    return scipy.sparse.csgraph.connected_components(graph, directed=False)[1]
