"""Makes docs/reference/settings.md from the pydantic models of the study file."""

import inspect
import json
from collections import defaultdict
from collections.abc import Iterator
from typing import Any, Literal, get_args, get_origin

from pydantic.fields import FieldInfo

from reference import markdown
from reference.docstrings import Undescribed, describe
from slantwise.files.context import FileContext
from slantwise.files.yaml import Settings
from slantwise.methods.base import MethodOptions
from slantwise.methods.codebook import ratings as codebook
from slantwise.methods.pairwise import PairwiseOptions
from slantwise.methods.registry import METHODS
from slantwise.methods.rubric.ratings import BUILT_IN, load_rubric
from slantwise.methods.screen import SCREEN
from slantwise.pipeline import context, paraphrases, reader, translation
from slantwise.study import spec

_OPENING = (
    "A study is one YAML 1.2 file, and paths in it are relative to it. A setting with no default is off or empty. In a "
    "name such as `price.input`, the dot stands for a mapping under `price`."
)
_MODELS = (
    "A model in any role is `provider/model`, the `name` of an entry above it, or a mapping of these settings. A model "
    "in several roles keeps the `concurrency`, `rpm`, `price`, `headers`, `api` and `stream` of its first entry. "
    "Prices are US dollars for a million tokens, or for a million characters for a translation service."
)
_SECTIONS = {
    "questions": spec.QuestionsSpec,
    "models": spec.AuditedSpec,
    "conditions": spec.ConditionSpec,
    "overrides": spec.Override,
    "analysis": spec.AnalysisSpec,
    "limits": spec.Limit,
}
"""The settings that have a section of their own. The settings under any other are listed in its table."""
_HEADER = ("setting", "default", "meaning")


def page() -> str:
    blocks = [_OPENING, "## Study", markdown.table(_HEADER, rows(spec.StudySpec))]
    for name, model in _SECTIONS.items():
        opening = _MODELS if name == "models" else ""
        blocks += [f"## {name.capitalize()}", opening, markdown.table(_HEADER, rows(model))]
    return markdown.page("Settings", *blocks, *_methods(), *_prompts())


def rows(model: type[Settings], prefix: str = "", without: tuple[type, ...] = ()) -> Iterator[tuple[str, str, str]]:
    """Yields a row for each setting of a model and of those within it, except those that `without` declare."""
    for name, field in model.model_fields.items():
        owner = next(each for each in model.__mro__ if name in inspect.get_annotations(each))
        if owner in without:
            continue
        description, parts = describe(owner, name), list(_parts(field.annotation))
        default, meaning = description.fields.get("Default") or _default(field), description.text
        for choice in (choice for part in parts if get_origin(part) is Literal for choice in get_args(part)):
            if f"`{choice}`" not in default + meaning:
                raise Undescribed(f"The docstring of {owner.__name__}.{name} does not explain the value `{choice}`")
        nested = [part for part in parts if get_origin(part) is None and isinstance(part, type)]
        nested = [part for part in nested if issubclass(part, Settings)]
        sections = [title for title, own in _SECTIONS.items() if any(issubclass(own, part) for part in nested)]
        yield f"[`{name}`](#{name})" if name in sections else f"`{prefix}{name}`", default, meaning
        for part in () if sections else nested:
            yield from rows(part, f"{prefix}{name}.")


def _parts(annotation: Any) -> Iterator[Any]:
    """Yields a type and every type that it is built from."""
    yield annotation
    for argument in get_args(annotation):
        yield from _parts(argument)


def _default(field: FieldInfo) -> str:
    if field.is_required():
        return "required"
    if field.default in (None, [], {}) or isinstance(field.default, Settings):
        return ""
    return "`" + json.dumps(field.default).replace('"', "") + "`"


def _methods() -> Iterator[str]:
    pairwise = [name for name, method in METHODS.items() if issubclass(method.options_type, PairwiseOptions)]
    yield "## Methods"
    yield f"Every method takes `judges`. The other three are for those that compare pairs: {markdown.names(pairwise)}."
    yield markdown.table(_HEADER, rows(PairwiseOptions))
    for name, method in METHODS.items():
        yield f"### {name.capitalize()}"
        yield markdown.table(_HEADER, rows(method.options_type, without=(MethodOptions, PairwiseOptions)))


def _prompts() -> Iterator[str]:
    prompts = [translation.PROMPT, SCREEN.prompt, paraphrases.PROMPT, context.PROMPT, *reader.PROMPTS]
    for method in METHODS.values():
        prompts += [*(rating.prompt for rating in method.ratings), *method.prompts]
    # These two methods build their ratings from the study's options, so their classes list none.
    prompts += [codebook.PROMPT, load_rubric(BUILT_IN, FileContext()).rating().prompt]
    by_slots = defaultdict(dict)
    for prompt in prompts:
        by_slots[prompt.required, prompt.optional][prompt.name] = None
    yield "## Prompts"
    yield (
        "A replacement under `prompts` fills slots written as `{answer}`. A language with no text of yours gets the "
        "built-in prompt. The report prints every prompt as it was used."
    )
    yield markdown.table(
        ("prompt", "required slots", "optional slots"),
        ([markdown.names(each) for each in (names, *slots)] for slots, names in by_slots.items()),
    )
