"""What the runner is given: units of work that say which of their calls are ready."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from slantwise.providers.base import Endpoint, Request
from slantwise.store.calls import Lookup


class Forecast(NamedTuple):
    """A call that cannot be written until an earlier reply is in."""

    endpoint: Endpoint
    stage: str
    size: int
    """The bytes of the prompt, as far as it is known."""
    quotes: int = 0
    """How many answers, still to come, the prompt will quote."""


class Step(NamedTuple):
    ready: Sequence[Request]
    later: Sequence[Forecast] = ()
    may_grow: bool = False
    """Whether a reply may make a call ready that cannot be forecast."""


Work = Callable[[Lookup], Step]
"""A pure function of the stored replies. It is called again once its ready calls have ended, if it named
later ones, may grow, or got an empty reply. It is finished when nothing is ready."""
