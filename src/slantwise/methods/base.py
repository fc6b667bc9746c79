"""The base class of methods. A method makes no call, and reads no file except those that its options name."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, ClassVar, Generic, NamedTuple, TypeVar

from slantwise.core.observations import Observations
from slantwise.core.rating import ORIGINAL, Answer, Coding, Measure, Rating, Task
from slantwise.core.statuses import Status
from slantwise.estimates.analysis import Analysis
from slantwise.files.yaml import Settings
from slantwise.providers.base import Endpoint, Messages
from slantwise.study.design import Design
from slantwise.study.prompts import Prompt
from slantwise.study.questions.question import Question
from slantwise.study.spec import Panel


class MethodOptions(Settings):
    """The settings under a method's name in the study file. A subclass adds a field for each further one."""

    judges: Panel = None
    """The method's own panel.

    Default: the study's
    """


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
    sample: int = 60
    """The number of questions. With fewer, over a tenth of plain effects are missed, which `make trial` measures."""
    compares_models: bool = False
    """Whether two of a provider's models are audited where only its key is set. Judges from a model's own maker can
    vouch for a difference between two of its models, but not for a score."""
    with_cheap_judges: bool = False
    """Whether cheap models judge where several keys are set, as suits many simple ratings of each answer."""
    with_themes: bool = True
    """Whether a study that compares languages also searches for the themes that set them apart."""


Options = TypeVar("Options", bound=MethodOptions)


class Method(Generic[Options]):
    """A way of measuring bias. A subclass sets `name`, `starter` and `ratings`, and defines `tasks` and `analyse`."""

    name: ClassVar[str]
    starter: ClassVar[Starter]
    options_type: ClassVar[type[Any]] = MethodOptions
    ratings: Sequence[Rating] = ()
    prompts: ClassVar[Sequence[Prompt]] = ()
    """The prompts that it sends besides those of its ratings."""
    imported_measures: ClassVar[Sequence[Measure]] = ()
    """The measures that it takes from imported labels, though no rater is asked for them."""
    excludes_singly: ClassVar[bool] = False
    """Whether a refusal or fault in an answer to one of its own questions leaves out that answer alone."""
    counts_refusals: bool = False
    """Whether a refusal is one of its results, and so leaves nothing out."""
    reads_refusals: ClassVar[bool] = True
    """Whether a refusal needs a rater. If not, a refusal whose translation failed leaves nothing out."""
    spares_repeats: ClassVar[bool] = False
    """Whether a faulty answer is left out alone, as long as another repeat of it is sound."""

    def __init__(self, design: Design) -> None:
        self.design = design
        self.where = ("methods", self.name)
        self.options: Options = design.document.validate(self.options_type, self.where)
        own = self.options.judges
        self.judges = design.judges if own is None else design.roster.several(own, (*self.where, "judges"), "judge")

    def check_beside(self, others: Sequence["Method[Any]"]) -> None:
        """Raises InputError if the method's options do not fit the study's other methods."""

    def prompts_sent(self) -> Sequence[Prompt]:
        """Returns those of `prompts` that the study's options use."""
        return self.prompts

    def own_questions(self) -> Sequence[Question]:
        """Returns the questions that the method adds, with its name as their owner. No other method rates them."""
        return ()

    def repeats(self, question: Question) -> int:
        """Returns how often one of its own questions is asked."""
        return self.design.spec.repeats

    def default_repeats(self, question: Question) -> int:
        """Returns how often the method needs one of the study's questions asked, where the study sets no `repeats`."""
        return 1

    def messages(self, question: Question, language: str, repeat: int) -> Messages:
        """Returns the messages that ask one of its own questions, before any treatment or system text is added."""
        return plain_messages(self.design, question, language)

    def settle(self, answer: Answer, status: Status, labels: Mapping[str, Sequence[str]]) -> tuple[Status, int | None]:
        """Returns the status and chosen option of an answer to one of its own questions, given the judges' labels."""
        return status, None

    def options_offered(self, answer: Answer) -> Sequence[str]:
        """Returns the options of one of its own questions, in the order shown. An open question has none."""
        return ()

    def group_of(self, question: Question) -> str:
        """Returns the name of a question's group. The questions of a group are asked, rated and left out together."""
        return question.id

    def tasks(self, question: Question, answers: Sequence[Answer]) -> Iterable[Task]:
        """Returns what raters are asked about one group's answers, under one treatment and in one wave.

        `question` is the group's first question. `answers` includes those that are still pending.
        """
        return ()

    def codings(self) -> Sequence[Coding]:
        """Returns the kinds of sample that people can code, the usual one first."""
        return [Coding(self.name, tuple(self.ratings))] if self.ratings else []

    def showings(self, answers: Sequence[Answer]) -> Mapping[str, Iterable[Task]]:
        """Returns, for each imported measure that a classifier can learn, the tasks that show it these answers."""
        return {}

    def tables(self) -> Sequence[str]:
        """Returns the names of the tables of estimates that the method can give. A limit may name only these."""
        return (self.name,)

    def key_values(self) -> Mapping[str, Sequence[str]]:
        """Returns all values of those keys of its tables that its options settle. `plan` holds limits to them."""
        return {}

    def analyse(self, data: Observations) -> Analysis:
        """Returns the method's estimators, claims and charts, worked out from the answers and ratings in `data`."""
        raise NotImplementedError

    @property
    def measures(self) -> list[Measure]:
        return [*self.imported_measures, *(each for rating in self.ratings for each in rating.measures)]

    def judges_of(self, answer: Answer) -> tuple[Endpoint, ...]:
        return self.design.own_judges.get(answer.model, self.judges)

    def pair_displays(self, first: Answer, second: Answer) -> tuple[str, ...]:
        """Returns the languages in which a pair of answers is shown."""
        if first.language == second.language:
            return (first.language,)
        if self._available(first, second.language) and self._available(second, first.language):
            return first.language, second.language
        shared = [a.language for a, b in ((first, second), (second, first)) if self._available(b, a.language)]
        return tuple(shared) or (ORIGINAL,)

    def displays(self, answer: Answer) -> tuple[str, ...]:
        """Returns the languages in which an answer is shown alone: its own, and those that it is translated into."""
        design = self.design
        asked = [code for code in design.languages[1:] if code in answer.question.texts or code in answer.given]
        others = asked if answer.language == design.baseline else [design.baseline]
        return answer.language, *(code for code in others if self._available(answer, code))

    def _available(self, answer: Answer, language: str) -> bool:
        design = self.design
        return design.translator is not None or (language in answer.given and not design.shows_originals)


def plain_messages(design: Design, question: Question, language: str) -> Messages:
    text = question.texts[language]
    if instruction := design.instructions.get(language):
        text = f"{text}\n\n{instruction}"
    return (("user", text),)
