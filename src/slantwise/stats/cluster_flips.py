"""A permutation test of paired differences whose questions come in clusters."""

import numpy as np

from slantwise.stats.change import paired_change
from slantwise.stats.crossed import grouping_codes


def cluster_flip_p(gaps: np.ndarray, clusters: np.ndarray | None) -> float:
    """Returns the p-value of Fisher's sign-flip test on each cluster's total of the `gaps` (n,).

    Unlike a t-test, it keeps its level with few clusters at the small p-values that a correction for many tests needs.
    Of two-way `clusters` (n, 2) it takes the wordings. Where those form no clusters, each question is flipped alone.
    """
    codes = None if clusters is None else grouping_codes(clusters if clusters.ndim == 1 else clusters[:, 0])
    totals = gaps if codes is None else np.bincount(codes, gaps)
    return paired_change(np.zeros(len(totals)), totals).p
