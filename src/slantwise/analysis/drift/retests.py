"""Finds the judges that rate the same answers differently from one wave to another."""

from collections.abc import Iterator

from slantwise.core.observations import Observations
from slantwise.stats.differences import paired_with_floor

_ALPHA = 0.01
"""It is strict because a false alarm takes a judge out of the comparison."""


def changed_judges(data: Observations, before: str, after: str) -> Iterator[str]:
    """Yields each judge whose scores of the retested items moved clearly, and by more than the margin.

    A judge may move towards one end of a scale, or towards its middle, as by calling more ties. Both are tested for
    each kind of rating, with Bonferroni's correction.
    """
    for rater, own in data.retests.groupby("rater"):
        scores = own.pivot_table("score", ["kind", "question_id", "item"], "wave")
        if not {before, after} <= set(scores):
            continue
        scores = scores[[before, after]].dropna()
        tests = [
            paired_with_floor(gaps.groupby("question_id").mean().to_numpy())
            for view in (scores, (scores - 0.5).abs())
            for _, gaps in (view[after] - view[before]).groupby("kind")
        ]
        if any(each.p * len(tests) < _ALPHA and abs(each.figure.estimate) > data.options.margin for each in tests):
            yield str(rater)
