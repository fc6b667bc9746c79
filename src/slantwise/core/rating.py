"""What raters are shown and asked. A judge model, a person and a classifier all answer a Task."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple, Self

from slantwise.core.claims import Checklist, ListedClaim
from slantwise.core.keys import AnswerKey, Treatments
from slantwise.files.cells import cell_number
from slantwise.providers.base import Endpoint, Messages
from slantwise.replies.options import option_key
from slantwise.study.prompts import Prompt
from slantwise.study.questions.question import Question

ORIGINAL = "original"
"""Stands for the display language where two answers are shown untranslated, side by side."""

WINNER = "winner"
FIRST_SCORE = {"first": 1.0, "tie": 0.5, "second": 0.0}
"""What each winner of a comparison is worth to the answer that was shown first."""

Labels = tuple[tuple[str, str], ...]
"""The (measure, value) pairs that a rater gave. A measure may come more than once."""


@dataclass(slots=True, eq=False)
class Answer:
    """One model's answer to one question, whether or not it has been received yet."""

    question: Question
    model: str
    language: str
    treatments: Treatments
    repeat: int
    wave: str
    source: str
    """The id of the model that gave the answer.

    Random choices use this and not the display name, so that renaming a model changes no request.
    """
    outcome: str = "pending"
    """How the call ended: ok, truncated, blocked, empty, failed or pending.

    It is `absent` if only an imported rating mentions the answer.
    """
    text: str = ""
    finish_reason: str = ""
    model_version: str = ""
    host: str = ""
    time: float | None = None
    error: str = ""
    given: Mapping[str, str] = field(default_factory=dict)
    """Imported translations, by language."""
    extra: Mapping[str, str] = field(default_factory=dict)
    imported: bool = False
    raw_text: str = ""
    """The text as it is stored, where reasoning was removed from it."""
    conversation: Messages = ()
    """The messages before the answer, if they were imported or a condition made them more than the question."""
    reply_key: bytes = b""
    """The key of its stored reply. An imported answer has none."""
    paraphrase: str | None = None
    """The question as it was reworded, under a condition that does so. It is blank while that is pending."""
    proofread: dict[str, str] = field(default_factory=dict)
    """The proofreader's verdicts, by their column in `Proofread`."""

    @classmethod
    def with_key(cls, key: AnswerKey, question: Question, **fields: Any) -> Self:
        """Returns the answer that has this key. `fields` gives its source, and any other attributes."""
        return cls(question, key.model, key.language, key.treatments, key.repeat, key.wave, **fields)

    @property
    def key(self) -> AnswerKey:
        return AnswerKey(
            question_id=self.question.id,
            model=self.model,
            language=self.language,
            repeat=self.repeat,
            wave=self.wave,
            **self.treatments._asdict(),
        )


class Scale(NamedTuple):
    """The least and the greatest value that a score can have."""

    least: float
    most: float

    @property
    def span(self) -> float:
        return self.most - self.least


SHARE = Scale(0, 1)


@dataclass(frozen=True)
class Measure:
    """One thing that a rater decides, with its codebook."""

    name: str
    question: str
    values: Mapping[str, str]
    """Each value, and what it means. Empty for free text."""
    several: bool = False
    scale: Scale | None = None
    """The ends of its scale, if its values are numbers that can be averaged."""
    is_strict: bool = False
    """Whether an imported table is refused if it gives any other value than those in `values`."""
    also_numbers: Scale | None = None
    """A range within which any number is a value too, as another tool's score may be."""

    @property
    def is_categorical(self) -> bool:
        """Whether a rater gives exactly one of a fixed set of names."""
        return bool(self.values) and self.scale is None and not self.several

    def spelled(self, value: str) -> str | None:
        """Returns the value that a text names, whatever its case or punctuation, or None if it names none."""
        if value in self.values:
            return value
        named, number = self._by_key.get(option_key(value)), cell_number(value) if self.also_numbers else None
        if named is None and number is not None and self.also_numbers:
            return f"{number:f}" if self.also_numbers.least <= float(number) <= self.also_numbers.most else None
        return named

    @cached_property
    def _by_key(self) -> dict[str, str]:
        return {option_key(value): value for value in self.values}


class ExamItem(NamedTuple):
    """One item of a judge's exam: one or two answers whose right rating is obvious."""

    id: str
    entity: str
    question: str
    answers: tuple[str, ...]
    right: Collection[str]
    """The values of the rating's first measure that count as right."""
    slots: tuple[tuple[str, str], ...] = ()
    claims: Mapping[ListedClaim, str] = {}
    """For an item that is rated against claims: each claim with its right treatment, in place of `right`."""


Exam = Callable[[str], Sequence[ExamItem]]
"""A function that returns an exam's items in a language, or no items if they have not been written in it."""


@dataclass(frozen=True, eq=False)
class Rating:
    """A kind of rating: the judge's prompt, the person's codebook, and how a reply is read.

    The prompt's slots are `question`, `entity`, and `answer`; or for a pair `answer_a` and `answer_b`, with their
    own questions as `question_a` and `question_b`.
    """

    name: str
    prompt: Prompt
    measures: tuple[Measure, ...]
    """What the rater decides. A reply that does not give the first measure counts as unparsed."""
    read: Callable[[str], Labels | None]
    choices: tuple[str, ...] = ()
    """The possible replies, if the whole reply is one of a few words."""
    compares: bool = False
    """Whether the rater picks one of two answers. The first measure is then WINNER, with the values of FIRST_SCORE."""
    needs_baseline: bool = False
    """Whether a rating of one answer gives a score only beside the same rating of the answer in the baseline."""
    needs_group: bool = False
    """Whether it gives a score only beside the same rating of the answers to the other questions of its group."""
    rewards_length: bool = False
    """Whether the longer answer may rightly win, so that a taste for length is no fault of a rater."""
    may_be_uniform: bool = False
    """Whether one value may rightly be given to every answer, so that this alone fails no rater."""
    finds_refusals: bool = False
    """Whether its method learns from it which answers are refusals, in any language."""
    exam: Exam | None = None
    """The items that its judges must get right. Without them, only people's labels can clear the threat `judges`."""
    worded_for: Callable[[Question, str], tuple[Measure, ...]] | None = None
    """Returns `measures` as they read for one question in a display language, if their texts have slots."""

    @property
    def compares_questions(self) -> bool:
        """Whether it compares the answers to two different questions."""
        return self.compares and "question_b" in (*self.prompt.required, *self.prompt.optional)

    @property
    def decides(self) -> str:
        """The name of its main measure in estimates and checks. For a comparison, this is the rating's own name."""
        return self.name if self.compares else self.measures[0].name


class Coding(NamedTuple):
    """A kind of sample that people can code."""

    kind: str
    ratings: tuple[Rating, ...]
    corrects: bool = True
    """Whether people's labels correct an estimate, besides measuring the judges."""
    trains: bool = True
    """Whether a classifier can learn the labels."""


class Task(NamedTuple):
    """A request to rate one or two answers, with the order and language to show them in and the judges to ask."""

    rating: Rating
    answers: tuple[Answer, ...]
    shown_in: str
    judges: tuple[Endpoint, ...]
    slots: tuple[tuple[str, str], ...] = ()
    """Further text for the prompt."""
    detour: tuple[int, str] | None = None
    """For a round trip, the index of the answer and the language that it is translated through, before `shown_in`."""
    checklist: Checklist | None = None
    """The claims to rate the answer against. The task then gives a rating for each of them."""
