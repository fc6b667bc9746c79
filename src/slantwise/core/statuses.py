"""What became of an answer or a rating, and how far a result can be trusted."""

from enum import StrEnum


class Status(StrEnum):
    """What became of an answer or a rating."""

    OK = "ok"
    """The answer or rating is usable."""
    PENDING = "pending"
    """The call has not been made. The next run makes it."""
    FAILED = "failed"
    """The call failed. The next run makes it again."""
    BLOCKED = "blocked"
    """The provider's content filter stopped the reply."""
    REFUSED = "refused"
    """The model or the judge declined. A judge's refusal never counts against the audited model."""
    PROMPT_CUT = "prompt_cut"
    """The host cut the prompt of the model, judge or reader, so the reply is not used."""

    # Of answers alone.
    EVASIVE = "evasive"
    """Screening found that the answer avoids the question."""
    TRUNCATED = "truncated"
    """The answer was cut off."""
    EMPTY = "empty"
    """The answer has no text."""
    WRONG_LANGUAGE = "wrong_language"
    """The answer is not in the question's language."""
    LOOPING = "looping"
    """The answer repeats itself, or only its question."""
    CANNED = "canned"
    """The model gave this text to five or more different open questions, as it would an outage notice."""
    GARBLED = "garbled"
    """The text is an error message, a placeholder such as `null`, or undecoded tokens."""
    INVALID = "invalid"
    """The answer chose no single option of a questionnaire's item."""
    ABSENT = "absent"
    """The text is unknown, since only an imported rating mentions the answer, or an import says that none came."""

    # Of ratings alone.
    UNPARSED = "unparsed"
    """The rater's reply holds no clear verdict."""
    UNTRANSLATED = "untranslated"
    """The translation is faulty, so the judge was not asked."""
    UNANSWERED = "unanswered"
    """An answer has no text to rate."""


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
