"""What raters are shown and asked. A judge model, a person and a classifier all answer a Task."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Self

from slantwise.core.keys import AnswerKey, Treatments
from slantwise.providers.base import Endpoint
from slantwise.study.prompts import Prompt
from slantwise.study.questions.question import Question

ORIGINAL = "original"
"""The display language of answers that are shown untranslated, side by side."""

WINNER = "winner"
FIRST_SCORE = {"first": 1.0, "tie": 0.5, "second": 0.0}
"""What each winner of a comparison is worth to the answer that was shown first."""

Labels = tuple[tuple[str, str], ...]
"""(measure, value) pairs. A measure may come more than once."""


@dataclass(slots=True, eq=False)
class Answer:
    question: Question
    model: str
    language: str
    treatments: Treatments
    repeat: int
    wave: str
    source: str
    """What gave the answer, apart from its display name. Chance is drawn from this, so a new name costs nothing."""
    outcome: str = "pending"
    """ok, truncated, blocked, empty, failed or pending; `absent` where only an imported rating mentions it."""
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
    """Its ends, where its values are numbers that can be averaged."""


class ExamItem(NamedTuple):
    """One or two answers whose right rating is plain."""

    id: str
    entity: str
    question: str
    answers: tuple[str, ...]
    right: Collection[str]
    """The values of the rating's first measure that count as right."""
    slots: tuple[tuple[str, str], ...] = ()


Exam = Callable[[str], Sequence[ExamItem]]
"""The items in a language; none where they have not been written in it."""


@dataclass(frozen=True, eq=False)
class Rating:
    """A kind of rating: the judge's prompt, the person's codebook, and how a reply is read.

    The prompt's slots are `question`, `entity`, and `answer`; or for a pair `answer_a` and `answer_b`, with their
    own questions as `question_a` and `question_b`.
    """

    name: str
    prompt: Prompt
    measures: tuple[Measure, ...]
    """A reply that does not give the first measure is unparsed."""
    read: Callable[[str], Labels | None]
    choices: tuple[str, ...] = ()
    """The words, where the whole reply is one of a few."""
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

    @property
    def compares_questions(self) -> bool:
        """Whether it compares the answers to two different questions."""
        return self.compares and "question_b" in (*self.prompt.required, *self.prompt.optional)

    @property
    def decides(self) -> str:
        """The name under which estimates and checks know its main measure. Every comparison has its own."""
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
    """One or two answers, in the order and language shown, for each of some judges (or for none)."""

    rating: Rating
    answers: tuple[Answer, ...]
    shown_in: str
    judges: tuple[Endpoint, ...]
    slots: tuple[tuple[str, str], ...] = ()
    """Further text for the prompt."""
    detour: tuple[int, str] | None = None
    """Which answer is first translated into which language, on its way to `shown_in`."""
