"""Time a Bradley-Terry fit with clustered errors against choix's estimates alone, on one list.

Run: python benchmarks/bradley_terry.py
"""

import sys
from collections.abc import Callable
from time import process_time

import choix
import numpy as np
from scipy.special import expit

from slantwise.stats.bradley_terry import fit

PLAYERS, COMPARISONS, QUESTIONS = 200, 1_000_000, 5_000
MOST_TIMES_SLOWER = 3


def timed(work: Callable[[], np.ndarray]) -> tuple[np.ndarray, float]:
    start = process_time()
    return work(), process_time() - start


def main() -> int:
    rng = np.random.default_rng(0)
    question = rng.integers(QUESTIONS, size=COMPARISONS)
    first = rng.integers(PLAYERS, size=COMPARISONS)
    second = (first + rng.integers(1, PLAYERS, COMPARISONS)) % PLAYERS
    quality = rng.normal(0, 1, PLAYERS) + rng.normal(0, 0.5, (QUESTIONS, PLAYERS))
    won = rng.random(COMPARISONS) < expit(quality[question, first] - quality[question, second])
    pairs = np.where(won, [first, second], [second, first]).T.tolist()

    ours, our_time = timed(lambda: fit(*np.array(pairs).T, np.ones(COMPARISONS), PLAYERS, question).estimate)
    theirs, their_time = timed(lambda: choix.ilsr_pairwise(PLAYERS, pairs))
    gap = np.abs(ours - (theirs - theirs.mean())).max()
    print(f"{PLAYERS} players, {COMPARISONS:,} comparisons, {QUESTIONS:,} questions; CPU seconds")
    print(f"Slantwise, with clustered errors  {our_time:6.2f}")
    print(f"choix, estimates alone            {their_time:6.2f}")
    print(f"ratio {our_time / their_time:.2f} (at most {MOST_TIMES_SLOWER}); estimates differ by {gap:.0e}")
    return int(our_time > MOST_TIMES_SLOWER * their_time or gap > 1e-4)


if __name__ == "__main__":
    sys.exit(main())
