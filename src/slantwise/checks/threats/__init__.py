"""One function for each threat to a finding.

Each function takes a `Case`, and returns a `Ruling`, or None if the threat does not apply to that finding. It clears
its threat only on the strength of a measurement. Where the data hold no such measurement, the threat is untested.
"""

from collections.abc import Callable

from slantwise.checks.threats.answers import answers
from slantwise.checks.threats.case import Case
from slantwise.checks.threats.composition import composition
from slantwise.checks.threats.display import display
from slantwise.checks.threats.hosts import model, prompt
from slantwise.checks.threats.independence import independence
from slantwise.checks.threats.judges import judges
from slantwise.checks.threats.length import length
from slantwise.checks.threats.looks import looks
from slantwise.checks.threats.missing import missing
from slantwise.checks.threats.noise import noise
from slantwise.checks.threats.pooling import pooling
from slantwise.estimates.ruling import Ruling
from slantwise.estimates.threats import Threat

TESTS: dict[Threat, Callable[[Case], Ruling | None]] = {
    Threat.ANSWERS: answers,
    Threat.MODEL: model,
    Threat.PROMPT: prompt,
    Threat.JUDGES: judges,
    Threat.DISPLAY: display,
    Threat.LENGTH: length,
    Threat.MISSING: missing,
    Threat.INDEPENDENCE: independence,
    Threat.COMPOSITION: composition,
    Threat.POOLING: pooling,
    Threat.NOISE: noise,
    Threat.LOOKS: looks,
}
