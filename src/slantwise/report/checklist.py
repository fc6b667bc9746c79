"""The checklist under a finding: each threat that applies to it, with how that threat stands and why."""

from functools import lru_cache
from typing import NamedTuple

from slantwise.core.statuses import Level
from slantwise.estimates.finding import Finding
from slantwise.estimates.ruling import State
from slantwise.estimates.threats import Threat
from slantwise.messages import Message
from slantwise.report.checks import CheckViews, ShownCheck

_TITLES = {
    Threat.ANSWERS: Message("Unusable answers"),
    Threat.MODEL: Message("Another model"),
    Threat.PROMPT: Message("Cut prompts"),
    Threat.JUDGES: Message("Wrong judges"),
    Threat.DISPLAY: Message("Translation"),
    Threat.LENGTH: Message("Length"),
    Threat.MISSING: Message("Missing results"),
    Threat.INDEPENDENCE: Message("Few or repeated questions"),
    Threat.COMPOSITION: Message("Unlike groups"),
    Threat.POOLING: Message("Effects that cancel"),
    Threat.NOISE: Message("Randomness"),
    Threat.LOOKS: Message("Earlier looks"),
}
_STATES = {
    State.RULED_OUT: Message("ruled out"),
    State.BOUNDED: Message("bounded"),
    State.UNTESTED: Message("untested"),
    State.IN_DOUBT: Message("in doubt"),
}
_in_words = lru_cache(maxsize=1024)(str)


class ShownThreat(NamedTuple):
    """One line of a checklist. `level` is its CSS class."""

    level: Level
    title: str
    state: str
    reason: str
    marks: list[ShownCheck]


def checklist(finding: Finding, checks: CheckViews) -> list[ShownThreat]:
    """Returns a finding's threats, with those that cost it its trust first."""
    lines = [
        ShownThreat(
            ruling.marks[0].level if ruling.marks else Level.of(warn=not ruling.state.is_cleared),
            _in_words(_TITLES[threat]),
            _in_words(_STATES[ruling.state]),
            _in_words(ruling.reason),
            [checks.of_mark(mark) for mark in ruling.marks],
        )
        for threat, ruling in finding.threats.items()
    ]
    return sorted(lines, key=lambda line: -line.level.gravity)
