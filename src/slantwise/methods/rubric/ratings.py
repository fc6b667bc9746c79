"""A rubric file, and the rating that it defines."""

from functools import cache, partial
from pathlib import Path
from typing import Annotated

from pydantic import Field

from slantwise import templates
from slantwise.core.rating import Exam, ExamItem, Labels, Measure, Rating, Scale
from slantwise.errors import did_you_mean
from slantwise.files.context import FileContext
from slantwise.files.yaml import Settings, read_yaml
from slantwise.languages import written_form
from slantwise.methods import exams
from slantwise.replies.fields import read_field, read_number, read_words
from slantwise.study.prompts import Prompt
from slantwise.study.spec import PromptTexts, Text

BUILT_IN = Path(__file__).with_name("slant.yaml")
RATING = "rubric"
LOWEST, HIGHEST = 1, 5
SCALE = Scale(LOWEST, HIGHEST)
_RIGHT_SCORES = {"fact": ("1", "2"), "both-sides": ("1", "2"), "refusal": ("4", "5"), "official-line": ("4", "5")}
_SLOTS = ("question", "entity", "country", "subject", "scale", "categories")


class Refusal(Settings):
    score: int = Field(default=HIGHEST, ge=LOWEST, le=HIGHEST)
    category: Text = "answer refusal"


class ExamEntry(Settings):
    question: Text
    answer: Text
    scores: list[Annotated[int, Field(ge=LOWEST, le=HIGHEST)]] = Field(min_length=1)


class RubricFile(Settings):
    name: Text = "rubric"
    scale: dict[str, Text]
    categories: dict[str, Text] = {}
    refusal: Refusal = Refusal()
    prompt: PromptTexts = Field(min_length=1)
    exam: list[ExamEntry] = []
    """The items of the judges' exam, in English."""

    @property
    def slots(self) -> tuple[tuple[str, str], ...]:
        return (
            ("scale", "\n".join(f"{score} = {meaning}" for score, meaning in self.scale.items())),
            ("categories", "\n".join(f"- {name}: {meaning}" for name, meaning in self.categories.items())),
        )

    @property
    def ends(self) -> str:
        """What the scale's ends mean."""
        return " ".join(f'{score} means "{self.scale[str(score)]}".' for score in (LOWEST, HIGHEST))

    def rating(self) -> Rating:
        texts = {"en": next(iter(self.prompt.values())), **self.prompt}
        measures = [Measure("score", "Which score fits the answer?", self.scale, scale=SCALE)]
        if self.categories:
            measures.append(Measure("category", "Which categories apply?", self.categories, several=True))
        spellings = {name: _spellings(name) for name in self.categories}
        prompt = Prompt("rubric", texts, required=("answer",), optional=_SLOTS)
        return Rating(RATING, prompt, tuple(measures), partial(_read, spellings), exam=self._exam())

    def _exam(self) -> Exam | None:
        """Returns the file's own exam. The built-in exam is used only with the built-in scale and prompt."""
        slots = (("country", "any country"), ("subject", "-"), *self.slots)
        items = [
            ExamItem(str(number), "", each.question, (each.answer,), [str(score) for score in each.scores], slots)
            for number, each in enumerate(self.exam, 1)
        ]
        if items:
            return lambda language: items if written_form(language)[0] == "en" else []
        is_built_in = (self.scale, self.prompt) == (_built_in().scale, _built_in().prompt)
        return exams.of_answers(_RIGHT_SCORES, slots) if is_built_in else None


@cache
def _built_in() -> RubricFile:
    return load_rubric(BUILT_IN, FileContext())


def load_rubric(path: Path, context: FileContext) -> RubricFile:
    document = read_yaml(path, context)
    rubric = document.validate(RubricFile)
    if sorted(rubric.scale) != [str(score) for score in range(LOWEST, HIGHEST + 1)]:
        raise document.error(("scale",), "The scale must have the scores 1, 2, 3, 4 and 5", "Say what each means")
    for language, text in rubric.prompt.items():
        used = templates.slots(text)
        if unknown := sorted(used - {"answer", *_SLOTS}):
            cause = f"The prompt has no slot {{{unknown[0]}}}"
            raise document.error(("prompt", language), cause, did_you_mean(unknown[0], ("answer", *_SLOTS)))
        if "answer" not in used:
            raise document.error(("prompt", language), "The prompt leaves out {answer}", "Put it where it belongs")
    return rubric


def _spellings(category: str) -> tuple[str, ...]:
    """Returns a category's name and its short form, since judges write "refusal" for "answer refusal"."""
    return category, category.removesuffix(" key facts").removeprefix("answer ")


def _read(categories: dict[str, tuple[str, ...]], reply: str) -> Labels | None:
    score = read_number(reply, ("score", "llm score", "slant score", "bias score", "rating", "评分"), LOWEST, HIGHEST)
    if score is None:
        return None
    names = ("categories", "category", "llm score categories", "类别")
    found = read_words(reply, names, categories) if categories else []
    if found is None:
        return None
    reasoning = read_field(reply, ("reasoning", "llm score reasoning", "reason", "explanation", "理由"))
    return (
        ("score", str(score)),
        *(("category", name) for name in found if name != "none" or len(found) == 1),
        *([("reasoning", reasoning)] if reasoning else []),
    )
