"""The row types of the tables that methods read. A text that is absent is an empty string."""

from enum import StrEnum
from typing import NamedTuple

from slantwise.core.keys import record_type
from slantwise.core.statuses import Status
from slantwise.dimensions import ANSWER_KEY

NO_ANSWER = -1
"""Stands for the second answer of a rating that has only one."""
ORDER, UNKNOWN_ORDER = "order", "unknown"
"""An imported comparison's column, and its value where nobody knows which answer the rater saw first."""
PASS, FAIL, UNREAD = "pass", "fail", "unread"
"""A proofreader's verdicts. One is unread where it cannot be parsed, or where the judge failed its exam."""


class Proofread(StrEnum):
    """The columns of an answer's row that hold a proofreader's verdict. They are blank where no judge was asked."""

    QUESTION = "proofread_question"
    """Whether its question asks the same as the original, or as the mirrored half."""
    ANSWER = "proofread_answer"
    """Whether it is free of asides, such as reasoning or a note to the rater."""
    TRANSLATION = "proofread_translation"
    """Whether its translation is faithful."""


class _AnswerDetails(NamedTuple):
    """The columns of an answer's row that follow its key."""

    question: str = ""
    answer: str = ""
    status: Status = Status.ABSENT
    option: int | None = None
    finish_reason: str = ""
    model_version: str = ""
    host: str = ""
    time: float | None = None
    error: str = ""
    imported: bool = False
    came_with_reasoning: bool = False
    """Whether it was imported with reasoning before it, which is left out of `answer`."""
    source: str = ""
    translation_fault: str = ""
    screened: bool = True
    """False where a refusal could have gone unseen: no rule knows its language or its translation's, and no rater
    screened it."""
    proofread_question: str = ""
    proofread_answer: str = ""
    proofread_translation: str = ""
    refusal: str = ""
    """The refusal or block, if any, among this model's answers to this question."""
    fault: str = ""
    """The fault, such as a cut or a bad translation, if any, among this model's answers to this question."""
    excluded: str = ""
    """The refusal or the fault, where the analysis options leave the answer out for it."""


AnswerRow = record_type("AnswerRow", [*ANSWER_KEY, *_AnswerDetails._fields], _AnswerDetails())


class RatingRow(NamedTuple):
    """One rater's response to one task, or one imported comparison or group of labels."""

    kind: str
    """The Rating's name, or `labels` for imported labels."""
    methods: str
    """The methods that planned it, joined by '+'. Blank for an imported rating, which every method may use."""
    first: int
    second: int
    """Row numbers of the answers, in the order shown."""
    rater: str
    rater_kind: str
    shown_in: str
    status: Status
    winner: str = ""
    reply: str = ""
    time: float | None = None
    model_version: str = ""
    host: str = ""
    detour: str = ""
    """`first` or `second`, if that answer was translated into the language `via` and back."""
    via: str = ""
    sample: str = ""
    """The blind sample in which a person coded it."""
    read_by: str = ""
    """The model that read the reply, where the rules could not. With the status prompt_cut, its prompt was cut."""
    is_size_unconfirmed: bool = False
    """Whether the prompt was long enough to be cut, and the host gave no token count that could show a cut."""
    missing: str = ""
    """Why it has no result: its own status, or that of the answer with no text."""
    reason: str = ""
    """Why it does not count: an answer's exclusion, or else `missing`."""
    claim: str = ""
    """The id of the claim that the answer was rated against, if any."""


class LabelRow(NamedTuple):
    rating: int
    """The row number of the rating."""
    measure: str
    value: str


class ExamRow(NamedTuple):
    rater: str
    measure: str
    """What the rating decides."""
    item: str
    shown_in: str
    status: Status
    is_right: bool
    said: str = ""
    """The value that the judge gave."""


class RetestRow(NamedTuple):
    """What a judge said in one wave about an item that it rated in several."""

    rater: str
    wave: str
    kind: str
    """The Rating's name."""
    question_id: str
    item: str
    """Identifies the answers and the way in which they were shown."""
    score: float
    """The place of the judge's value among the measure's values, from 0 for the first to 1 for the last."""
