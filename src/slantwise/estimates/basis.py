"""Records which answers and raters a figure rests on, so that checks and links can find them."""

from collections.abc import Sequence
from dataclasses import dataclass, field, fields
from functools import reduce
from operator import or_

import numpy as np


@dataclass(frozen=True, eq=False)
class Basis:
    """The data behind a figure.

    Attributes:
        answers: Row numbers in `Observations.answers`, including the answers that were left out.
        models: The models that gave those answers.
        raters: The raters whose ratings the figure uses.
        measures: What those raters decided.
        statuses: The statuses that the figure counts, such as refusals. It is empty for other figures.
        uses_content: Whether the figure depends on what the answers say, and not only on their statuses.
    """

    answers: np.ndarray = field(default_factory=lambda: np.zeros(0, int))
    models: frozenset[str] = frozenset()
    raters: frozenset[str] = frozenset()
    measures: frozenset[str] = frozenset()
    statuses: frozenset[str] = frozenset()
    uses_content: bool = True

    @classmethod
    def joined(cls, parts: Sequence["Basis"]) -> "Basis":
        """Returns the basis of a figure that is made from several. Every field is the union of the parts' fields."""
        unions = {
            each.name: reduce(_union if each.type is np.ndarray else or_, (getattr(p, each.name) for p in parts))
            for each in fields(cls)
        }
        return cls(**unions)


def _union(one: np.ndarray, other: np.ndarray) -> np.ndarray:
    """Returns the row numbers that are in either array, in order. Counting them is faster than `numpy.union1d`."""
    return np.flatnonzero(np.bincount(np.concatenate([one, other])) > 0)
