"""Defines a check of the data, and the mark that a check can leave on a finding."""

from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import cached_property
from typing import Any

import numpy as np

from slantwise.core.observations import Observations
from slantwise.core.statuses import Level
from slantwise.estimates.cells import Keys
from slantwise.estimates.check_kinds import CheckKind
from slantwise.estimates.threats import Threat
from slantwise.messages import Message, Text


@dataclass(frozen=True)
class Mark:
    """A warning or a failure that is attached to one finding.

    Attributes:
        subject: The model, rater or other thing that was checked. It is blank for a doubt about the finding alone.
        check: The check that left the mark, if one did. The report links to that check's evidence.
    """

    level: Level
    kind: CheckKind
    message: Text
    subject: str = ""
    check: "Check | None" = field(default=None, compare=False, repr=False)

    @property
    def name(self) -> str:
        """The check and its subject, as checks.csv spells them."""
        return f"{self.kind.name}, {self.subject}" if self.subject else self.kind.name

    @property
    def named_message(self) -> Message:
        """The message after the check's name, as the column `reasons` of findings.csv gives it."""
        return Message("{check}: {message}", check=self.name, message=self.message)


class Bearing(StrEnum):
    """How a fault could change a conclusion. A check marks a finding only where it could."""

    ALWAYS = "always"
    """The fault marks every finding that it touches."""
    RATERS = "raters"
    """The conclusion must hold without the raters at fault."""
    EACH_RATER = "each rater"
    """No single rater's own estimate may contradict it."""
    BLURS = "blurs"
    """The fault only pulls estimates towards no difference, so it cannot make a clear one."""
    HIDES = "hides"
    """Like BLURS, except that an estimate with no null value is not put in doubt either."""
    MISSING = "missing"
    """Results are missing, and the conclusion must hold whatever they would have been."""
    UNKNOWN = "unknown"
    """Doubtful results are counted, and the conclusion must hold whatever they should have been."""
    SHIFT = "shift"
    """One claim's figure, or else each rating of the answers, is off by `shift`. The conclusion must hold once that
    is put right."""


@dataclass(frozen=True, eq=False)
class Check:
    """The result of checking one subject, such as a model or a rater, for one kind of fault.

    The fields from `raters` to `of_content` narrow down the findings that it touches. A finding must meet all of those
    that are given.
    """

    kind: CheckKind
    subject: str
    value: float
    n: int
    level: Level
    message: Text
    raters: Collection[str] | None = None
    measures: Collection[str] | None = None
    answers: np.ndarray | None = None
    """Row numbers of the answers where the trouble lies."""
    tables: Collection[str] | None = None
    where: Keys | None = None
    """Keys that a finding must share, where it has them."""
    spares: Collection[Keys] = ()
    """The keys of estimates that it does not touch, even if they meet the other conditions."""
    claim: object = None
    """The one claim that it is about."""
    of_content: bool = False
    """Whether it is about what answers say, and so does not touch a count of refusals."""
    bearing: Bearing = Bearing.ALWAYS
    shift: float = 0
    dilution: float = 0
    """The share of the raters' verdicts that the fault made random, which shrinks every effect by that share."""
    faulty_answers: np.ndarray | None = None
    faulty_ratings: np.ndarray | None = None
    """Row numbers of just the answers or ratings that its message counts, which the report links to."""
    cites_robustness: bool = False
    """Whether its message sends the reader to a robustness table."""
    wave: str = ""
    """The wave whose data it was made on. It is blank for a check that belongs to no single wave."""

    @property
    def mark(self) -> Mark:
        return Mark(self.level, self.kind, self.message, self.subject, self)

    @property
    def threat(self) -> Threat:
        """The threat that its fault is listed under. Faulty answers that are left out become missing results."""
        is_left_out = self.bearing == Bearing.MISSING and self.kind.threat != Threat.PROMPT
        return Threat.MISSING if is_left_out else self.kind.threat

    def is_about_any(self, answers: np.ndarray) -> bool:
        """Tells whether the check is about any of these answers. A check that names no answers is about all."""
        return self.answers is None or bool(self._is_troubled.take(answers, mode="clip").any())

    @cached_property
    def _is_troubled(self) -> np.ndarray:
        """Marks the check's answers by row number. The last value is False, and stands for all later rows."""
        return np.append(np.bincount(np.asarray(self.answers, int)) > 0, False)


def doubt_answers(kind: CheckKind, subject: str, answers: np.ndarray, n: int, message: Text, **fields: Any) -> Check:
    """Returns a warning that these answers, out of `n`, are counted but may be wrong. `fields` are those of `Check`."""
    check = Check(kind, subject, len(answers) / n, n, Level.WARN, message, answers=answers, faulty_answers=answers)
    return replace(check, bearing=Bearing.UNKNOWN, **fields)


def check_each_wave(data: Observations, make_checks: Callable[[Observations], Iterable[Check]]) -> Iterator[Check]:
    """Makes checks on the data of each wave alone, newest first, and ties each check to its wave's answers."""
    if len(data.waves) < 2:
        yield from (replace(check, wave="".join(data.waves)) for check in make_checks(data))
        return
    for wave in reversed(data.waves):
        part, answers, ratings = data.of_waves([wave])
        for check in make_checks(part):
            yield replace(
                check,
                wave=wave,
                message=Message("In wave {wave}: {message}", wave=wave, message=check.message),
                answers=answers if check.answers is None else answers[np.asarray(check.answers, int)],
                faulty_answers=None if check.faulty_answers is None else answers[check.faulty_answers],
                faulty_ratings=None if check.faulty_ratings is None else ratings[check.faulty_ratings],
            )
