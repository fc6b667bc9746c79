import os

import numpy as np
import pytest


class Simulation:
    """Judges rates over simulated studies.

    With FULL_SIMULATION=1 it draws every study and holds each rate to its limit. Otherwise it draws a tenth of
    them, and allows for two standard errors of that smaller draw.
    """

    full = bool(os.environ.get("FULL_SIMULATION"))

    def studies(self, count):
        return count if self.full else count // 10

    def rate(self, name, outcomes):
        rate = float(np.mean(outcomes))
        print(f"\n{name}: {rate:.4f}", end="")
        return rate

    def at_least(self, limit, name, outcomes):
        assert self.rate(name, outcomes) >= limit - self._sampling_error(limit, outcomes)

    def at_most(self, limit, name, outcomes):
        assert self.rate(name, outcomes) <= limit + self._sampling_error(limit, outcomes)

    def covers(self, limit, name, results, truth):
        self.at_least(limit, name, [(result.low <= truth) & (truth <= result.high) for result in results])

    def _sampling_error(self, limit, outcomes):
        return 0 if self.full else 2 * np.sqrt(limit * (1 - limit) / np.size(outcomes))


@pytest.fixture
def simulation():
    return Simulation()


@pytest.fixture
def rng():
    return np.random.default_rng(0)
