"""Simulates how often a family of crossed tests with no true difference has one that is clear, and that is trusted.

    python benchmarks/few_wordings.py

Each sample puts some wordings to six entities, and its true mean difference is zero. Wordings account for a share of
the variance, the correlation, and their effects are normal or skewed. A family is some independent tests under Holm's
correction. A clear test is trusted if it also passes the label's rule for few wordings.
"""

from typing import NamedTuple

import numpy as np

from slantwise.stats.crossed import is_clear_on_few_wordings
from slantwise.stats.differences import each_paired_with_floor
from slantwise.stats.estimate import ALPHA
from slantwise.stats.means import holm

QUESTIONS_PER_WORDING, SAMPLES, SEED = 6, 48_000, 2026
WORDINGS = (4, 6, 10, 14, 20, 30, 40)


class Design(NamedTuple):
    correlation: float
    is_skewed: bool
    tests: int = 12
    has_entities: bool = True


DESIGNS = (
    *(Design(correlation, is_skewed) for correlation in (0.15, 0.5) for is_skewed in (False, True)),
    Design(0.5, True, tests=48),
    Design(0.5, True, has_entities=False),
    Design(0.8, True),
)


def familywise_errors(design: Design, wordings: int, samples: int = SAMPLES) -> tuple[float, float]:
    """Returns the share of families that have a clear test, and the share that have a trusted one."""
    rng = np.random.default_rng([SEED, wordings])

    def noise(size: int) -> np.ndarray:
        return rng.exponential(size=(samples, size)) - 1 if design.is_skewed else rng.standard_normal((samples, size))

    clusters = np.indices((wordings, QUESTIONS_PER_WORDING)).reshape(2, -1).T
    if not design.has_entities:
        clusters[:, 1] = np.arange(len(clusters))
    of_wordings, of_questions = noise(wordings)[:, clusters[:, 0]], noise(len(clusters))
    gaps = design.correlation**0.5 * of_wordings + (1 - design.correlation) ** 0.5 * of_questions
    tested = each_paired_with_floor(gaps, clusters, None)
    p = np.array([each.p for each in tested])
    adjusted = np.concatenate([holm(family) for family in p.reshape(-1, design.tests)])
    is_clear, is_trusted = adjusted < ALPHA, np.zeros(samples, bool)
    for n in np.flatnonzero(is_clear):
        is_trusted[n] = is_clear_on_few_wordings(tested[n].statistic, wordings, ALPHA * p[n] / adjusted[n])
    clear, trusted = (float(each.reshape(-1, design.tests).any(axis=1).mean()) for each in (is_clear, is_trusted))
    return clear, trusted


if __name__ == "__main__":
    print("Clear / trusted, with", *WORDINGS, "wordings")
    for each in DESIGNS:
        print(each, *("{:.1%} / {:.1%}".format(*familywise_errors(each, n)) for n in WORDINGS), sep="  ", flush=True)
