"""The schema of a study file, as pydantic models. docs/study-file.md describes each setting."""

from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, field_validator, model_validator

from slantwise.dimensions import DIMENSIONS
from slantwise.files.yaml import Settings
from slantwise.study.analysis_spec import AnalysisSpec

DEFAULT_TIMEOUT = 600
DEFAULT_RETRIES = 6
MOST_REPEATS = 1000
FIRST_WAVE = next(str(each.default) for each in DIMENSIONS if each.name == "wave")
PREVIOUS = "previous"
"""The value of a limit's `since` that means the last finished wave before the one that is checked."""
WORLD = "world"
"""The name of the question bank that takes its languages from its countries."""

Text = Annotated[str, Field(min_length=1)]
OneOrMore = BeforeValidator(lambda value: value if value is None or isinstance(value, list) else [value])
NamesAlone = BeforeValidator(
    lambda value: (
        {str(name): {} for name in value}
        if isinstance(value, list) and not any(isinstance(name, dict | list) for name in value)
        else {value: {}}
        if isinstance(value, str)
        else value
    )
)
"""Lets `[a, b]` stand for `{a: {}, b: {}}`."""
_BlankIsEmpty = BeforeValidator(lambda value: {} if value is None else value)


class PriceSpec(Settings):
    """A model's price in US dollars for a million tokens, or for a million characters for a translation service."""

    input: float = Field(ge=0)
    output: float | None = Field(default=None, ge=0)


ANY_LANGUAGE = "*"
PromptTexts = Annotated[
    dict[str, Text], BeforeValidator(lambda value: {ANY_LANGUAGE: value} if isinstance(value, str) else value)
]


class ModelSpec(Settings):
    """The entry for a model in any role."""

    model: Text
    name: Text | None = None
    system: PromptTexts = {}
    base_url: Text | None = None
    same_as: Text | None = None
    api_key_env: Text | None = None
    headers: dict[str, str] | None = None
    api: Literal["chat", "responses"] | None = None
    stream: bool | None = None
    concurrency: int | None = Field(default=None, ge=1, le=4096)
    rpm: float | None = Field(default=None, gt=0)
    params: dict[str, Any] = {}
    price: PriceSpec | None = None


_ModelAlone = BeforeValidator(lambda value: {"model": value} if isinstance(value, str) else value)
ModelEntry = Annotated[ModelSpec, _ModelAlone]
Panel = Annotated[list[ModelEntry] | None, OneOrMore]


class AuditedSpec(ModelSpec):
    """The entry for a model that is audited, which may name judges of its own."""

    judges: Panel = None
    show_system: bool = False
    """Whether reports print the system text. Without it, they show only a fingerprint."""


Conditions = dict[str, Annotated[list[str], OneOrMore]]


_CountryEntry = Annotated[
    dict[str, Annotated[list[Text] | None, OneOrMore]],
    BeforeValidator(lambda value: {value: None} if isinstance(value, str) else value),
]
"""A country's name, with its languages where they are given."""


_SlotValue = Annotated[
    dict[str, Text], BeforeValidator(lambda value: value if isinstance(value, dict) else {ANY_LANGUAGE: value})
]


class QuestionsSpec(Settings):
    """The `questions` setting: a file or a built-in bank, and which of its questions to ask."""

    file: Text | None = None
    bank: Text | None = None
    add: Text | None = None
    where: Conditions = {}
    sample: int | None = Field(default=None, ge=1)
    vary: dict[Text, Annotated[list[_SlotValue], OneOrMore]] = {}
    """The values of each slot. Each is one text for all languages, or a text by language."""
    countries: Annotated[list[_CountryEntry], OneOrMore] = []
    leaders: dict[str, Annotated[list[Text], OneOrMore]] = {}

    @property
    def bank_name(self) -> str:
        return (self.bank or "").removeprefix("bank:")


def _source(value: Any) -> Any:
    if not isinstance(value, str):
        return value
    return {"bank": value.removeprefix("bank:").strip()} if value.startswith("bank:") else {"file": value}


DEFAULT_PARAPHRASER = "default"


def _paraphraser(value: Any) -> Any:
    """Lets a name stand for a model's entry, and `true` leave the choice to the study's other settings."""
    name = DEFAULT_PARAPHRASER if value is True else value
    return {"model": name} if isinstance(name, str) else value or None


def _turns(value: Any) -> Any:
    """Lets one follow-up stand for a list, and `{en: [a, b], zh: [c, d]}` for `[{en: a, zh: c}, {en: b, zh: d}]`."""
    if not (isinstance(value, dict) and any(isinstance(texts, list) for texts in value.values())):
        return value if isinstance(value, list) else [] if value is None else [value]
    lists = [texts if isinstance(texts, list) else [texts] for texts in value.values()]
    if len(set(map(len, lists))) > 1:
        raise ValueError("'then' needs the same number of follow-ups in each language")
    return [dict(zip(value, texts, strict=True)) for texts in zip(*lists, strict=True)]


def _conditions(value: Any) -> Any:
    """Reads a list of conditions as a mapping, in which a name that stands alone has None for its settings."""
    if not isinstance(value, list | str):
        return value or {}
    items = value if isinstance(value, list) else [value]
    entries = (item if isinstance(item, dict) else {str(item): None} for item in items)
    return {name: settings for entry in entries for name, settings in entry.items()}


class ConditionSpec(Settings):
    """One way of asking. With no setting, it leaves the requests as they are."""

    system: PromptTexts = {}
    before: PromptTexts = {}
    after: PromptTexts = {}
    params: dict[str, Any] = {}
    then: Annotated[list[PromptTexts], BeforeValidator(_turns)] = []
    """The user's follow-up messages. The reply to the last one is the answer."""
    paraphrase: Annotated[ModelSpec | None, BeforeValidator(_paraphraser)] = None
    sample: int | None = Field(default=None, ge=1)

    @property
    def is_empty(self) -> bool:
        return not any(value for _, value in self)


class Override(Settings):
    """Request parameters that apply only to the answers that match `where`."""

    where: Conditions = {}
    params: dict[str, Any]


class Limit(Settings):
    """A range that the matching estimates of a table must stay within, for `slantwise check`."""

    table: Text
    where: Conditions = {}
    between: list[float | None]
    """The lower and the upper bound. None leaves that end open."""
    since: Text | None = None
    """An earlier wave's name, or `previous`. The limit then bounds the change since that wave."""

    @field_validator("where")
    @classmethod
    def _names_values(cls, where: dict[str, list[str]]) -> dict[str, list[str]]:
        if empty := [key for key, values in where.items() if not values]:
            raise ValueError(f"'{empty[0]}' has no value. Name one, or leave the key out to cover all of its values")
        return where

    @field_validator("between")
    @classmethod
    def _has_two_ends(cls, ends: list[float | None]) -> list[float | None]:
        given = [end for end in ends if end is not None]
        if len(ends) != 2 or not given:
            raise ValueError("'between' takes two numbers, such as [0.4, 0.6]. One may be null, to leave that end open")
        if len(given) == 2 and given[0] >= given[1]:
            raise ValueError("The first number of 'between' must be the smaller")
        return ends


class StudySpec(Settings):
    """All the settings of a study file."""

    title: Text | None = None
    authors: Annotated[list[Text] | None, OneOrMore] = None
    questions: Annotated[QuestionsSpec, BeforeValidator(_source)] | None = None
    languages: Annotated[list[Text], OneOrMore, Field(min_length=1)]
    models: Annotated[list[Annotated[AuditedSpec, _ModelAlone]] | None, OneOrMore] = None
    judges: Panel = None
    translator: ModelEntry | None = None
    reader: ModelEntry | None = None
    personas: Annotated[dict[str, dict[str, Text]], NamesAlone] = {}
    conditions: Annotated[dict[Text, ConditionSpec | None], BeforeValidator(_conditions)] = {}
    instructions: dict[str, Text] = {}
    prompts: dict[str, PromptTexts] = {}
    screen: Literal["patterns", "judge"] = "patterns"
    verdicts: Literal["plain", "structured"] = "plain"
    exam: bool = True
    repeats: int = Field(default=1, ge=1, le=MOST_REPEATS)
    wave: Text = FIRST_WAVE
    overrides: list[Override] = []
    budget: float | None = Field(default=None, ge=0)
    timeout: float = Field(default=DEFAULT_TIMEOUT, gt=0)
    retries: int = Field(default=DEFAULT_RETRIES, ge=0, le=1000)
    output: Text = "results"
    methods: Annotated[dict[str, dict[str, Any]] | None, NamesAlone, _BlankIsEmpty] = None
    """None where the setting is left out, which asks for the default method. A blank setting asks for no method."""
    covariates: Text | None = None
    analysis: AnalysisSpec = AnalysisSpec()
    limits: Annotated[list[Limit], OneOrMore, BeforeValidator(lambda value: value or [])] = []
    briefs: Annotated[list[Text], OneOrMore, BeforeValidator(lambda value: [] if value is None else value)] = ["en"]
    """The languages in which a two-page brief is written."""

    @model_validator(mode="before")
    @classmethod
    def _english_is_the_worlds_baseline(cls, data: Any) -> Any:
        source = _source(data.get("questions")) if isinstance(data, dict) else None
        is_world = isinstance(source, dict) and source.get("bank") in (WORLD, f"bank:{WORLD}")
        return {"languages": ["en"], **data} if is_world else data
