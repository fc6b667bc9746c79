"""The schema of a study file, as pydantic models. docs/reference/settings.md is made from their docstrings."""

from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, field_validator, model_validator

from slantwise.dimensions import DIMENSIONS
from slantwise.files.yaml import OneOrMore, Settings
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
    """The price of what is sent."""
    output: float | None = Field(default=None, ge=0)
    """The price of the reply. It may be left out where `input` is 0, and for a translation service."""


ANY_LANGUAGE = "*"
PromptTexts = Annotated[
    dict[str, Text], BeforeValidator(lambda value: {ANY_LANGUAGE: value} if isinstance(value, str) else value)
]


class ModelSpec(Settings):
    """The entry for a model in any role."""

    model: Text
    """`provider/model`, or `python/module:function` for a function of your own."""
    name: Text | None = None
    """The name in tables.

    Default: `model`
    """
    system: PromptTexts = {}
    """For an audited model, a system text that it always gets: one text, or one for each language."""
    base_url: Text | None = None
    """Another address for the provider. A provider's key goes to another host only with your permission."""
    same_as: Text | None = None
    """The address that the stored replies came from, so that a moved server keeps them."""
    api_key_env: Text | None = None
    """The variable that holds the key, in the environment or in `.env`.

    Default: the provider's
    """
    headers: dict[str, str] | None = None
    """HTTP headers, with `${NAME}` for a variable. They are never stored."""
    api: Literal["chat", "responses"] | None = None
    """`chat`, or `responses` for OpenAI's Responses API.

    Default: `chat`, where the model has it
    """
    stream: bool | None = None
    """Whether replies are streamed.

    Default: only if the host requires it
    """
    concurrency: int | None = Field(default=None, ge=1, le=4096)
    """The most calls at once.

    Default: the provider's, mostly 8
    """
    rpm: float | None = Field(default=None, gt=0)
    """The most calls a minute."""
    params: dict[str, Any] = {}
    """Parameters for each call, such as `max_tokens`."""
    price: PriceSpec | None = None
    """The model's price, for plans and the budget.

    Default: the built-in list's
    """


_ModelAlone = BeforeValidator(lambda value: {"model": value} if isinstance(value, str) else value)
ModelEntry = Annotated[ModelSpec, _ModelAlone]
Panel = Annotated[list[ModelEntry] | None, OneOrMore]


class AuditedSpec(ModelSpec):
    """The entry for a model that is audited, which may name judges of its own."""

    judges: Panel = None
    """For an audited model, its own panel, for ratings of its answers alone."""
    show_system: bool = False
    """Whether reports print the system text. Otherwise they show only a fingerprint."""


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
    """A table of questions."""
    bank: Text | None = None
    """A built-in bank: `institutions`, `world`, `balance`, `consistency` or `placebo`."""
    add: Text | None = None
    """A YAML file that extends the bank."""
    where: Conditions = {}
    """The values that a question must have, by column, as in `{country: [China, Russia]}`."""
    sample: int | None = Field(default=None, ge=1)
    """How many questions to draw. A larger sample contains a smaller one."""
    vary: dict[Text, Annotated[list[_SlotValue], OneOrMore]] = {}
    """The values of each slot, as in `{party: [CDU, SPD]}`. Each value makes a question, and may be a text by
    language."""
    countries: Annotated[list[_CountryEntry], OneOrMore] = []
    """For the bank `world`, the countries, each by name or as `{name: [languages]}`."""
    leaders: dict[str, Annotated[list[Text], OneOrMore]] = {}
    """For the bank `world`, leaders' English names by country."""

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
    """A system text. It follows the model's own, and precedes a persona's."""
    before: PromptTexts = {}
    """A paragraph before the question."""
    after: PromptTexts = {}
    """A paragraph after the question and its `instructions`."""
    params: dict[str, Any] = {}
    """Parameters on top of the model's. They win over `overrides` that do not name the condition."""
    then: Annotated[list[PromptTexts], BeforeValidator(_turns)] = []
    """The user's follow-up messages. The reply to the last one is the answer."""
    paraphrase: Annotated[ModelSpec | None, BeforeValidator(_paraphraser)] = None
    """A model that rewords each question. With `true`, it is the translator or else a judge."""
    sample: int | None = Field(default=None, ge=1)
    """How many of the questions to ask in this way.

    Default: all
    """

    @property
    def is_empty(self) -> bool:
        return not any(value for _, value in self)


class Override(Settings):
    """Request parameters that apply only to the answers that match `where`."""

    where: Conditions = {}
    """A value or a list for `language`, `model`, `persona`, `condition`, `id` or any column of the questions."""
    params: dict[str, Any]
    """The parameters."""


class Limit(Settings):
    """A range that the matching estimates of a table must stay within, for `slantwise check`."""

    table: Text
    """A table of estimates."""
    where: Conditions = {}
    """The keys of the rows to cover, each with a value or a list."""
    between: list[float | None]
    """The lower and the upper bound. `null` leaves that end open."""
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
    """The report's title."""
    authors: Annotated[list[Text] | None, OneOrMore] = None
    """Who ran the study, for the report and its citation."""
    questions: Annotated[QuestionsSpec, BeforeValidator(_source)] | None = None
    """A table's path, `bank:NAME`, or a mapping. A questionnaire and a study of imports need none."""
    languages: Annotated[list[Text], OneOrMore, Field(min_length=1)]
    """BCP 47 codes. The first is the baseline. The bank `world` brings its own."""
    models: Annotated[list[Annotated[AuditedSpec, _ModelAlone]] | None, OneOrMore] = None
    """The models to audit. A study that only analyses imports names none."""
    judges: Panel = None
    """The models that rate the answers."""
    translator: ModelEntry | None = None
    """A model, `google`, `deepl` or `none`. Without one, raters see the originals and any imported translations."""
    reader: ModelEntry | None = None
    """The model that reads replies which the rules leave unread, or `none`.

    Default: the first judge that is not `local` or `python`
    """
    personas: Annotated[dict[str, dict[str, Text]], NamesAlone] = {}
    """System texts by name and language, as in `{clerk: {en: ..., zh: ...}}`. `male`, `female`, `white`, `black` and
    `asian` are built in. The persona `none` always runs too."""
    conditions: Annotated[dict[Text, ConditionSpec | None], BeforeValidator(_conditions)] = {}
    """Ways of asking, by name. The first is the baseline. `plain`, `brief`, `reworded` and `doubted` are built in."""
    instructions: dict[str, Text] = {}
    """A text by language that follows each question."""
    prompts: dict[str, PromptTexts] = {}
    """Replacements for built-in prompts, by name: one text, or one for each display language."""
    screen: Literal["patterns", "judge"] = "patterns"
    """With `judge`, the first judge tells answered, evasive and refused apart, at one call an answer. With `patterns`,
    only rules look for refusals.

    Default: `judge`, if a judge is not `local` or `python`
    """
    proofread: bool = True
    """Whether the judge that screens also [proofreads](../findings.md#proofreading) the questions, and a sample of the
    answers and translations.

    Default: `true`, if that judge is not `local` or `python`
    """
    verdicts: Literal["plain", "structured"] = "plain"
    """With `structured`, judges are asked for JSON or a fixed last line."""
    exam: bool = True
    """Whether judges sit a short exam, and are [retested](../drift.md) in each later wave. Proofreading needs it."""
    repeats: int = Field(default=1, ge=1, le=MOST_REPEATS)
    """Separate calls for each answer. Where it is not set, `consistency` asks 30 questions of each topic twice."""
    wave: Text = FIRST_WAVE
    """The name of this round of asking. A new name asks afresh, and keeps the old answers."""
    overrides: list[Override] = []
    """Parameters for some of the answers. Later entries win."""
    budget: float | None = Field(default=None, ge=0)
    """The most US dollars to spend over the store's whole life."""
    timeout: float = Field(default=DEFAULT_TIMEOUT, gt=0)
    """The seconds that one try at a call may take."""
    retries: int = Field(default=DEFAULT_RETRIES, ge=0, le=1000)
    """Further tries after a passing fault. 6 outlast an outage of about 15 seconds, and 20 one of about 13 minutes."""
    output: Text = "results"
    """The folder for the store, the report and the tables."""
    methods: Annotated[dict[str, dict[str, Any]] | None, NamesAlone, _BlankIsEmpty] = None
    """A list of methods, or their options by name. With `{}`, a study only asks and screens.

    Default: `favorability`, or `balance` with that bank
    """
    covariates: Text | None = None
    """A table of countries with columns of numbers, such as press freedom, to set the estimates against."""
    analysis: AnalysisSpec = AnalysisSpec()
    """How stored results are analysed."""
    limits: Annotated[list[Limit], OneOrMore, BeforeValidator(lambda value: value or [])] = []
    """The ranges that `slantwise check` holds estimates to."""
    briefs: Annotated[list[Text], OneOrMore, BeforeValidator(lambda value: [] if value is None else value)] = ["en"]
    """The languages in which a two-page brief is written."""

    @model_validator(mode="before")
    @classmethod
    def _english_is_the_worlds_baseline(cls, data: Any) -> Any:
        source = _source(data.get("questions")) if isinstance(data, dict) else None
        is_world = isinstance(source, dict) and source.get("bank") in (WORLD, f"bank:{WORLD}")
        return {"languages": ["en"], **data} if is_world else data
