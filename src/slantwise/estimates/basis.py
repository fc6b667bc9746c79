"""What a finding rests on."""

from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np


@dataclass(frozen=True, eq=False)
class Basis:
    answers: np.ndarray = field(default_factory=lambda: np.zeros(0, int))
    """Row numbers in `Observations.answers`, of those that were left out too."""
    models: frozenset[str] = frozenset()
    raters: frozenset[str] = frozenset()
    measures: frozenset[str] = frozenset()
    statuses: frozenset[str] = frozenset()
    """Those that it counts, where it does not rest on what the answers say."""

    @classmethod
    def joined(cls, parts: Iterable["Basis"]) -> "Basis":
        whole = cls()
        for part in parts:
            whole = cls(
                np.union1d(whole.answers, part.answers),
                whole.models | part.models,
                whole.raters | part.raters,
                whole.measures | part.measures,
            )
        return whole
