"""What an analysis says, and the checks that bear on it."""

from collections.abc import Collection
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from slantwise.core.statuses import Level
from slantwise.estimates.basis import Basis
from slantwise.estimates.cells import Keys


class Mark(NamedTuple):
    """A doubt about one finding."""

    level: Level
    message: str


@dataclass(frozen=True, eq=False)
class Finding:
    """A sentence made from an estimate, with its interval and its number of questions."""

    table: str
    sentence: str
    where: Keys
    """The keys of the row that it comes from."""
    n: int
    clear: bool
    """Whether the interval rules out no difference."""
    basis: Basis = field(default_factory=Basis)
    headline: bool = True
    margin: float = 0
    """How far its interval lies from no difference, which orders the findings of one table."""
    varied: bool = True
    """Whether the robustness table's rows with its keys are about it."""
    marks: tuple[Mark, ...] = ()


@dataclass(frozen=True, eq=False)
class Check:
    """A row of checks.csv. It touches the findings that meet each of the conditions that it gives."""

    check: str
    subject: str
    value: float
    n: int
    level: Level
    message: str
    raters: Collection[str] | None = None
    measures: Collection[str] | None = None
    answers: np.ndarray | None = None
    """Row numbers of the answers where the trouble lies."""
    tables: Collection[str] | None = None
    where: Keys | None = None
    """Keys that a finding must share, where it has them."""
    of_content: bool = False
    """Whether it is about what answers say, and so does not touch a count of refusals."""
    excluded: bool = False
    """Whether the estimates leave the faulty rows out, so that they only warn."""
