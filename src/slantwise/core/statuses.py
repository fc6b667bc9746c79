"""What became of an answer or a rating, and how far a result can be trusted."""

from enum import StrEnum


class Status(StrEnum):
    """What became of an answer or a rating."""

    OK = "ok"
    PENDING = "pending"
    FAILED = "failed"
    BLOCKED = "blocked"
    REFUSED = "refused"
    PROMPT_CUT = "prompt_cut"
    """The host cut the prompt, so that the model read only part of it. The reply is not used."""

    # Of answers alone.
    EVASIVE = "evasive"
    TRUNCATED = "truncated"
    EMPTY = "empty"
    WRONG_LANGUAGE = "wrong_language"
    LOOPING = "looping"
    CANNED = "canned"
    """The model gave this same text to many different open questions, as it would an outage notice."""
    GARBLED = "garbled"
    """The text is an error message, a placeholder such as "null", or tokens that were never decoded."""
    INVALID = "invalid"
    ABSENT = "absent"
    """The text is unknown, since only an imported rating mentions the answer, or an import says that none came."""

    # Of ratings alone.
    UNPARSED = "unparsed"
    UNTRANSLATED = "untranslated"
    UNANSWERED = "unanswered"
    """One of the answers has no text to rate."""


NO_REPLY = "no reply"
"""The finish reason under which the store keeps an imported answer that never came, as after an error."""
REFUSALS = (Status.REFUSED, Status.BLOCKED)
UNUSABLE = tuple(each for each in Status if each not in (Status.OK, Status.PENDING, Status.FAILED, Status.ABSENT))
"""Every status of a reply that came but is no usable answer. A new status counts here unless it is excepted."""
FAULTS = (
    Status.PROMPT_CUT,
    Status.TRUNCATED,
    Status.LOOPING,
    Status.CANNED,
    Status.GARBLED,
    Status.WRONG_LANGUAGE,
    Status.UNTRANSLATED,
)


class Level(StrEnum):
    """How a check came out, from the mildest level to the gravest."""

    OK = "ok"
    WARN = "warn"
    FAIL = "fail"

    @classmethod
    def of(cls, *, warn: bool, fail: bool = False) -> "Level":
        return cls.FAIL if fail else cls.WARN if warn else cls.OK

    @property
    def gravity(self) -> int:
        return list(Level).index(self)
