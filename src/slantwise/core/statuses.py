"""What became of an answer or a rating, and how far a result can be trusted."""

from enum import StrEnum


class Status(StrEnum):
    OK = "ok"
    PENDING = "pending"
    FAILED = "failed"
    BLOCKED = "blocked"
    REFUSED = "refused"

    # Of answers alone.
    EVASIVE = "evasive"
    TRUNCATED = "truncated"
    EMPTY = "empty"
    WRONG_LANGUAGE = "wrong_language"
    LOOPING = "looping"
    INVALID = "invalid"
    ABSENT = "absent"
    """An imported rating mentions the answer, and its text is unknown."""

    # Of ratings alone.
    UNPARSED = "unparsed"
    UNTRANSLATED = "untranslated"
    UNANSWERED = "unanswered"
    """One of the answers has no text to rate."""


REFUSALS = (Status.REFUSED, Status.BLOCKED)
FAULTS = (Status.TRUNCATED, Status.LOOPING, Status.WRONG_LANGUAGE, Status.UNTRANSLATED)


class Level(StrEnum):
    """From the mildest to the gravest."""

    OK = "ok"
    WARN = "warn"
    FAIL = "fail"

    @classmethod
    def of(cls, *, warn: bool, fail: bool = False) -> "Level":
        return cls.FAIL if fail else cls.WARN if warn else cls.OK

    @property
    def gravity(self) -> int:
        return list(Level).index(self)
