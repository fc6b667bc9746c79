"""Sample-size planning, from a pilot's variance components to the width of a larger study's interval."""

from bisect import bisect_left
from collections.abc import Iterable
from math import sqrt
from typing import NamedTuple

import numpy as np

from slantwise.stats.crossed import USUAL_CORRELATIONS, USUAL_DF, grouping_codes, one_way_variance, reliance_on_usual
from slantwise.stats.estimate import t_quantile
from slantwise.stats.sample import Summary
from slantwise.stats.shares import share_interval

_MOST_QUESTIONS = 10**9
# A pilot's correlation is uncertain by one over the root of its pairs, so 100 pairs pin it to within 0.1.
_USUAL_PAIRS = 100
# Wordings cost no calls, but someone must write them, so more are advised only where they save this much.
_WORTH_WRITING = 1.05
_PER_WORDING = (16, 8, 4, 2, 1)


class Mix(NamedTuple):
    """The size and shape of a planned study.

    Attributes:
        questions: The number of questions.
        per_wording: The number of questions that share a question's wording, averaged over the questions.
        per_entity: The number of questions that share a question's entity, averaged over the questions.
        verdicts: The number of verdicts on each pair of answers.
    """

    questions: int
    per_wording: float
    per_entity: float
    verdicts: float

    @property
    def effective_size(self) -> float:
        """The number of independent questions that this mix is worth, as `Crossing.effective_size` defines it.

        It sets the interval of a share whose scores hardly vary.
        """
        sizes = (min(size, self.questions) for size in (self.per_wording, self.per_entity))
        excess = (
            reliance_on_usual(self.questions / size - 1) * (size - 1) * correlation
            for size, correlation in zip(sizes, USUAL_CORRELATIONS, strict=True)
        )
        return self.questions / (1 + sum(excess))


class Pilot(NamedTuple):
    """The variance of question scores in a pilot study, split into its components.

    Attributes:
        share: For a share, its distance from the nearer of 0 and 1. It is None for any other mean.
        variance: The total variance of the question scores.
        wording: The variance of the wordings' effects.
        entity: The variance of the entities' effects.
        verdict: The variance that raters would add to a score if each pair had one verdict.
        verdicts: The number of verdicts that each pair had in the pilot.
    """

    share: float | None
    variance: float
    wording: float
    entity: float
    verdict: float
    verdicts: float

    def width(self, mix: Mix) -> float:
        """Predicts the full width of the 95% interval that a study of this `mix` would get.

        The variance follows from a model with crossed random effects of wording and entity, and the degrees of freedom
        are Satterthwaite's (1946).
        """
        n, sources = mix.questions, ((self.wording, mix.per_wording), (self.entity, mix.per_entity))
        own = max(self.wording + self.entity, self.variance + self.verdict * (1 / mix.verdicts - 1 / self.verdicts))
        shared = [(effect * (min(size, n) - 1), max(1, n / size)) for effect, size in sources if size > 1]
        total = own + sum(added for added, _ in shared)
        df_denominator = sum((own + added) ** 2 / (clusters - 1 + USUAL_DF) for added, clusters in shared)
        se, df = sqrt(total / n), min(n - 1, total**2 / df_denominator) if df_denominator else n - 1
        if self.share is None:
            return 2 * t_quantile(df) * se
        low, high = share_interval(Summary(self.share, se, n, n, mix.effective_size, df, crossed=bool(shared)))
        return high - low

    def enough(self, mix: Mix, width: float) -> Mix:
        """Returns `mix` with the fewest questions for which the predicted interval is no wider than `width`."""
        sizes = range(_MOST_QUESTIONS)
        fewest = bisect_left(sizes, True, lo=2, key=lambda n: self.width(mix._replace(questions=n)) <= width)
        return mix._replace(questions=fewest)

    def cheapest(self, mix: Mix, width: float, verdicts: Iterable[float], overhead: float) -> Mix:
        """Returns the cheapest mix whose predicted interval is no wider than `width`.

        Among mixes that cost about the same, the one with the fewest wordings wins.

        Args:
            mix: The study as planned. The result has no more questions to a wording than this has.
            width: The full width of the interval that is wanted.
            verdicts: The numbers of verdicts on each pair to choose among.
            overhead: The cost of a question's answers and translations, in units of one verdict's cost.
        """
        per_wording = [mix.per_wording, *(size for size in _PER_WORDING if size < mix.per_wording)]
        tried = [mix._replace(per_wording=size, verdicts=count) for count in verdicts for size in per_wording]
        costs = {each: cost(each, overhead) for each in (self.enough(each, width) for each in tried)}
        cheap = [each for each in costs if costs[each] <= _WORTH_WRITING * min(costs.values())]
        return min(cheap, key=lambda each: (-each.per_wording, costs[each]))


def cost(mix: Mix, overhead: float) -> float:
    """Returns the cost of a `mix` in units of one verdict, if a question's answers and translations cost `overhead`."""
    return mix.questions * (overhead + mix.verdicts)


def pilot_of(
    scores: np.ndarray, clusters: np.ndarray | None, *, is_share: bool, verdict: float = 0, verdicts: float = 1
) -> Pilot:
    """Estimates a pilot's variance components, by the method of moments.

    Args:
        scores: Two or more question scores, none of them missing, shape (n,).
        clusters: Codes of wording and entity, shape (n, 2), or None if the questions are independent.
        is_share: Whether the scores' mean is a share.
        verdict: The variance that raters would add to a score if each pair had one verdict.
        verdicts: The number of verdicts that each pair had.
    """
    centre, variance = float(scores.mean()), float(scores.var(ddof=1))
    wording, entity = (0.0, 0.0) if clusters is None else _effects(scores, clusters).tolist()
    return Pilot(min(centre, 1 - centre) if is_share else None, variance, wording, entity, verdict, verdicts)


def mix_of(questions: int, clusters: np.ndarray | None, verdicts: float = 1) -> Mix:
    """Describes a study of this many `questions`, with this many `verdicts` on each pair.

    `clusters` holds codes of wording and entity, shape (questions, 2), or is None if the questions are independent.
    """
    columns = (None, None) if clusters is None else map(grouping_codes, clusters.T)
    per_wording, per_entity = (1.0 if codes is None else _cluster_size(codes) for codes in columns)
    return Mix(questions, per_wording, per_entity, verdicts)


def _effects(scores: np.ndarray, clusters: np.ndarray) -> np.ndarray:
    """Estimates the variances of the wording and the entity effects, from `scores` (n,) and `clusters` (n, 2).

    Each is the covariance of two questions that share a wording or an entity, shrunk towards the usual correlation.
    """
    n, variance = len(scores), scores.var(ddof=1)
    pairs, products = np.zeros((2, 2))
    for column, codes in enumerate(map(grouping_codes, clusters.T)):
        if codes is not None:
            pairs[column] = n * (_cluster_size(codes) - 1) / 2
            products[column] = (n**2 * one_way_variance((scores - scores.mean()) / n, codes) - n * variance) / 2
    # Centring the scores takes from each product what the other column adds to the variance of their mean.
    products += pairs * 2 * products[::-1] / n**2
    # A small pilot has few questions that share a wording or an entity, so it leans on the usual correlations.
    usual = np.array(USUAL_CORRELATIONS) * variance
    return np.clip((products + _USUAL_PAIRS * usual) / (pairs + _USUAL_PAIRS), 0, variance)


def _cluster_size(codes: np.ndarray) -> float:
    """Returns the size of a question's cluster, averaged over the questions, from cluster `codes` (n,)."""
    return float(np.bincount(codes)[codes].mean())
