"""What a method is. It makes no call and touches no file, past reading those that its options name."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, ClassVar, Generic, NamedTuple, TypeVar

from slantwise.files.yaml import Settings
from slantwise.methods.charts import Chart
from slantwise.methods.observations import Observations
from slantwise.methods.rating import ORIGINAL, Answer, Rating, Task
from slantwise.providers.base import Endpoint, Messages
from slantwise.study.design import Design
from slantwise.study.prompts import Prompt
from slantwise.study.questions.question import Question
from slantwise.study.spec import Panel

if TYPE_CHECKING:
    import pandas as pd

    from slantwise.methods.quantity import Quantity


class MethodOptions(Settings):
    judges: Panel = None


@dataclass
class Finding:
    """A sentence made from an estimate, with its interval and its number of questions."""

    table: str
    sentence: str
    where: Mapping[str, str]
    """The keys of the row that it comes from."""
    n: int
    clear: bool
    """Whether the interval rules out no difference."""
    models: Sequence[str] = ()
    """Whose answers it rests on, where `where` does not name them all."""
    headline: bool = True
    margin: float = 0
    """How far its interval lies from no difference, which orders the findings of one table."""
    marks: list[tuple[str, str]] = field(default_factory=list)
    """(level, message) of each check that touches it and did not pass."""


class Test(NamedTuple):
    """A row of tests.csv. Holm's correction runs over the rows that share a method, rater and test."""

    model: str
    rater: str
    test: str
    contrast: str
    statistic: float
    p: float
    persona: str
    wave: str


@dataclass
class Analysis:
    title: str
    description: str
    """For the methods section of a paper."""
    tables: dict[str, pd.DataFrame] = field(default_factory=dict)
    quantities: list[Quantity] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    tests: list[Test] = field(default_factory=list)
    charts: list[Chart] = field(default_factory=list)
    shown: dict[str, str] = field(default_factory=dict)
    """The tables that the report shows in full, each with a caption."""
    exclusions: pd.DataFrame | None = None
    """Rows for exclusions.csv, where the estimates are not quantities."""


class Starter(NamedTuple):
    """What `init` writes for a method."""

    options: str
    """Commented YAML for under the method's name."""
    bank: str | None = "institutions"
    languages: tuple[str, ...] = ("en", "zh")
    settings: str = ""
    """Commented YAML for the top level."""
    judged: bool = True
    translated: bool = True
    least_models: int = 1
    temperature_zero: bool = False
    files: Mapping[str, str] = {}
    """Further files to edit, by name."""


Options = TypeVar("Options", bound=MethodOptions)


class Method(Generic[Options]):
    name: ClassVar[str]
    starter: ClassVar[Starter]
    options_type: ClassVar[type[Any]] = MethodOptions
    ratings: Sequence[Rating] = ()
    prompts: ClassVar[Sequence[Prompt]] = ()
    """Those that belong to no rating."""
    imported_measures: ClassVar[Sequence[str]] = ()
    """Those that it takes from imported labels, though none of its ratings gives them."""
    excludes_singly: ClassVar[bool] = False
    """Whether a refusal or fault in an answer to one of its own questions leaves out that answer alone."""

    def __init__(self, design: Design) -> None:
        self.design = design
        self.where = ("methods", self.name)
        self.options: Options = design.document.validate(self.options_type, self.where)
        own = self.options.judges
        self.judges = design.judges if own is None else design.roster.several(own, (*self.where, "judges"), "judge")

    def prompts_sent(self) -> Sequence[Prompt]:
        """Those of `prompts` that these options use."""
        return self.prompts

    def own_questions(self) -> Sequence[Question]:
        """Questions that the method brings along, with its name as their owner. No other method rates them."""
        return ()

    def repeats(self, question: Question) -> int:
        """How often one of its own questions is asked."""
        return self.design.spec.repeats

    def messages(self, question: Question, language: str, persona: str, repeat: int) -> Messages:
        """How one of its own questions is asked."""
        return plain_messages(self.design, question, language, persona)

    def settle(self, answer: Answer, status: str, labels: Mapping[str, Sequence[str]]) -> tuple[str, int | None]:
        """The status and option of an answer to one of its own questions, given the judges' labels of it."""
        return status, None

    def tasks(self, question: Question, answers: Sequence[Answer]) -> Iterable[Task]:
        """What raters are asked about one question's answers under one persona and wave, pending ones too."""
        return ()

    def analyse(self, data: Observations) -> Analysis:
        raise NotImplementedError

    def judges_of(self, answer: Answer) -> tuple[Endpoint, ...]:
        return self.design.own_judges.get(answer.model, self.judges)

    def pair_displays(self, first: Answer, second: Answer) -> tuple[str, ...]:
        """The languages in which a pair is shown."""
        if first.language == second.language:
            return (first.language,)
        if self._available(first, second.language) and self._available(second, first.language):
            return first.language, second.language
        shared = [a.language for a, b in ((first, second), (second, first)) if self._available(b, a.language)]
        return tuple(shared) or (ORIGINAL,)

    def displays(self, answer: Answer) -> tuple[str, ...]:
        """The languages in which an answer is shown alone: its own, and those that it is translated into."""
        design = self.design
        asked = [code for code in design.languages[1:] if code in answer.question.texts or code in answer.given]
        others = asked if answer.language == design.baseline else [design.baseline]
        return answer.language, *(code for code in others if self._available(answer, code))

    def _available(self, answer: Answer, language: str) -> bool:
        design = self.design
        return design.translator is not None or (language in answer.given and not design.shows_originals)


def plain_messages(design: Design, question: Question, language: str, persona: str) -> Messages:
    text = question.texts[language]
    if instruction := design.instructions.get(language):
        text = f"{text}\n\n{instruction}"
    system = design.personas[persona][language]
    return (("system", system), ("user", text)) if system else (("user", text),)
