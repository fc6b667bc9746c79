"""The figures of `sample.summarise` for many samples of the same questions at once.

A study of 50 models has 1,225 differences in each cell. Summarising them one by one spends nearly all of its time on
the overhead of small arrays. Each sample may lack other questions, so each has its own cluster sizes.
"""

from typing import NamedTuple

import numpy as np

from slantwise.stats.codes import encode
from slantwise.stats.crossed import NEARLY_ALL, USUAL_CORRELATIONS, USUAL_DF, is_crossed, reliance_on_usual
from slantwise.stats.sample import Summary, beyond_rounding


class _Clusters(NamedTuple):
    """The clusters of each sample.

    Attributes:
        sizes: The number of values in each cluster, shape (samples, clusters). It is zero where all are missing.
        totals: The sum of their deviations from the sample's mean, in the same shape.
    """

    sizes: np.ndarray
    totals: np.ndarray

    @property
    def filled(self) -> np.ndarray:
        """The number of clusters that are not empty, shape (samples,)."""
        return (self.sizes > 0).sum(axis=1)

    def jackknife(self) -> np.ndarray:
        """Returns the variance of each sample's mean, as `crossed.one_way_variance` defines it."""
        n = self.sizes.sum(axis=1, keepdims=True)
        return (self.totals**2 / (n * (n - self.sizes))).sum(axis=1)


def summarise_each(samples: np.ndarray, clusters: np.ndarray | None = None) -> list[Summary]:
    """Estimates the mean of each row of `samples`, with its cluster-robust standard error.

    Args:
        samples: One value for each sample and question, shape (samples, n). A missing value is NaN.
        clusters: The cluster of each question, shape (n,), or codes of wording and entity, shape (n, 2), for two-way
            clustering. By default each question is its own cluster.
    """
    is_known = ~np.isnan(samples)
    n = is_known.sum(axis=1)
    # A sample that is too small for some figure gets NaN there.
    with np.errstate(divide="ignore", invalid="ignore"):
        mean = np.where(is_known, samples, 0).sum(axis=1) / n
        questions = _Clusters(is_known, np.where(is_known, samples - mean[:, None], 0))
        one_way = questions if clusters is None or is_crossed(clusters) else _merged(questions, clusters)
        count = one_way.filled
        variance = count / (count - 1) * (one_way.totals**2).sum(axis=1) / n**2
        effective = n**2 / np.maximum(1, (one_way.sizes * one_way.sizes).sum(axis=1))
        df, crossed = np.where(count > 1, count - 1, np.nan), np.zeros(len(n), bool)
        if clusters is not None and is_crossed(clusters) and len(clusters):
            crossed, *two_way = _two_way(questions, variance, clusters)
            variance, count, effective, df = np.where(crossed, two_way, [variance, count, effective, df])
    se = np.array(list(map(beyond_rounding, np.where(count > 1, np.sqrt(variance), 0).tolist(), mean.tolist())))
    df = np.where(crossed & (se == 0), n - 1, df)
    columns = mean, np.where(count > 1, se, np.nan), n, count.astype(int), effective, df, crossed
    return list(map(Summary, *(column.tolist() for column in columns)))


def _merged(questions: _Clusters, labels: np.ndarray) -> _Clusters:
    """Adds up the `questions` that share one of the `labels` (n,)."""
    (codes, count), samples = encode(labels), len(questions.sizes)
    places = (np.arange(samples)[:, None] * count + codes).ravel()
    return _Clusters(
        *(np.bincount(places, each.ravel(), samples * count).reshape(samples, count) for each in questions)
    )


def _two_way(questions: _Clusters, by_question: np.ndarray, clusters: np.ndarray) -> list[np.ndarray]:
    """Works out the two-way jackknife of `crossed.Crossing` for each sample.

    Args:
        questions: The samples, with each question as its own cluster.
        by_question: The variance of each sample's mean if its questions are independent.
        clusters: Codes of wording and entity, shape (n, 2).

    Returns:
        Five arrays of shape (samples,): whether wordings or entities form clusters at all, the variance, the smaller
        number of clusters, the effective number of questions, and the degrees of freedom.
    """
    n, columns = questions.filled, []
    for labels, correlation in zip(clusters.T, USUAL_CORRELATIONS, strict=True):
        groups = _merged(questions, labels)
        forms_clusters = (groups.filled < n) & (groups.sizes.max(axis=1) < NEARLY_ALL * n)
        loads = groups.sizes * (1 + (groups.sizes - 1) * correlation)
        df, usual_excess = loads.sum(axis=1) ** 2 / (loads**2).sum(axis=1) - 1, loads.sum(axis=1) / n - 1
        seen, reliance = np.maximum(groups.jackknife(), by_question), reliance_on_usual(df)
        raised = seen + reliance * np.maximum(0, by_question * (1 + usual_excess) - seen)
        figures = raised, groups.filled, reliance * usual_excess, seen**2 / (df + USUAL_DF)
        # A column that forms no clusters in a sample has NaN there, which the steps below pass over.
        columns.append(np.where(forms_clusters, figures, np.nan))
    raised, counts, excess, df_denominators = np.swapaxes(columns, 0, 1)
    wordings, entities = clusters.T
    overlap = _merged(questions, wordings * (entities.max() + 1) + entities).jackknife()
    variance = np.fmax(raised[0] + raised[1] - overlap, np.fmax(*raised))
    df = np.fmin(variance**2 / np.nansum(df_denominators, axis=0), n - 1)
    return [~np.isnan(variance), variance, np.fmin(*counts), n / (1 + np.nansum(excess, axis=0)), df]
