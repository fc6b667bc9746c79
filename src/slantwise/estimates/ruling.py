"""What a study's data establish about one threat to one finding."""

from enum import StrEnum
from typing import NamedTuple

import numpy as np

from slantwise.estimates.check import Mark
from slantwise.messages import Text

_NO_ANSWERS = np.zeros(0, int)


class State(StrEnum):
    """How a threat stands. Only the first two allow the trust `ok`."""

    RULED_OUT = "ruled out"
    """A measurement shows that the threat is absent."""
    BOUNDED = "bounded"
    """The threat may be present, but it is too small to change the conclusion or to move the figure."""
    UNTESTED = "untested"
    """The study has no data that could show whether the threat matters."""
    IN_DOUBT = "in doubt"
    """A measurement shows that the threat could change the conclusion or move the figure."""

    @property
    def is_cleared(self) -> bool:
        return self in (State.RULED_OUT, State.BOUNDED)


class Ruling(NamedTuple):
    """A threat's state, with the reason for it.

    Attributes:
        reason: One or two short sentences. For an untested threat, they say what would test it.
        marks: The faults that put the threat in doubt, the gravest first.
        suspects: For a difference: the row numbers of the answers whose fault also bears on their own side's level.
    """

    state: State
    reason: Text
    marks: tuple[Mark, ...] = ()
    suspects: np.ndarray = _NO_ANSWERS


def ruled_out(reason: Text) -> Ruling:
    return Ruling(State.RULED_OUT, reason)


def bounded(reason: Text) -> Ruling:
    return Ruling(State.BOUNDED, reason)


def untested(reason: Text) -> Ruling:
    return Ruling(State.UNTESTED, reason)


def in_doubt(reason: Text, suspects: np.ndarray = _NO_ANSWERS) -> Ruling:
    return Ruling(State.IN_DOUBT, reason, suspects=suspects)
