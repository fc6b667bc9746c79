"""What raters are shown and asked. A judge model, a person and a classifier all answer a Task."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from slantwise.providers.base import Endpoint
from slantwise.study.prompts import Prompt
from slantwise.study.questions.question import Question

ORIGINAL = "original"
"""The display language of answers that are shown untranslated, side by side."""

Labels = tuple[tuple[str, str], ...]
"""(measure, value) pairs. A measure may come more than once."""


@dataclass(slots=True, eq=False)
class Answer:
    question: Question
    model: str
    language: str
    persona: str
    repeat: int
    wave: str
    source: str
    """What gave the answer, apart from its display name. Chance is drawn from this, so a new name costs nothing."""
    outcome: str = "pending"
    """ok, truncated, blocked, empty, failed or pending; `absent` where an imported rating alone mentions it."""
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

    @property
    def key(self) -> tuple[str, str, str, str, int, str]:
        return self.question.id, self.model, self.language, self.persona, self.repeat, self.wave


@dataclass(frozen=True)
class Measure:
    """One thing that a rater decides, with its codebook."""

    name: str
    question: str
    values: Mapping[str, str]
    """Each value, and what it means. Empty for free text."""
    several: bool = False


@dataclass(frozen=True, eq=False)
class Rating:
    """A kind of rating: the judge's prompt, the person's codebook, and how a reply is read.

    The prompt's slots are `question`, `entity`, and `answer` or `answer_a` and `answer_b`.
    """

    name: str
    prompt: Prompt
    measures: tuple[Measure, ...]
    """The first is the one without which a reply is unparsed."""
    read: Callable[[str], Labels | None]
    choices: tuple[str, ...] = ()
    """Where the whole reply is one of a few words."""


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
