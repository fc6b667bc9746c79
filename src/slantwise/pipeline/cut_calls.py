"""Makes calls pending again whose prompts the host truncated, for use once its context window has been enlarged."""

from collections.abc import Iterable

from slantwise.providers.base import Request
from slantwise.providers.prompt_cuts import PROMPT_CUT
from slantwise.runner.work import Work
from slantwise.store.calls import Calls, Stored


def reopen_cut_calls(works: Iterable[Work], calls: Calls) -> int:
    """Makes pending again each call of these works whose prompt was cut, and returns how many there are."""
    keys = set()

    def noting_cuts(request: Request) -> Stored | None:
        stored = calls.lookup(request)
        if stored and stored.outcome == PROMPT_CUT:
            keys.add(request.key)
        return stored

    for work in works:
        work(noting_cuts)
    calls.set_aside(keys)
    return len(keys)
