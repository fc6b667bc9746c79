"""The `Prompt` class, for built-in prompt templates that a study file may replace."""

from collections.abc import Mapping
from dataclasses import dataclass

from slantwise.languages import in_language
from slantwise.study.spec import ANY_LANGUAGE


@dataclass(frozen=True, eq=False)
class Prompt:
    """A named prompt template, with the slots that any replacement must and may contain.

    The built-in wording is part of stored request keys, so changing it would make users pay for their calls again.
    """

    name: str
    texts: Mapping[str, str]
    """The template by language. English is used for any language that has none."""
    required: tuple[str, ...]
    optional: tuple[str, ...] = ()

    def text(self, language: str, replaced: Mapping[str, str]) -> str:
        """Returns the template for a language, preferring the study's replacements in `replaced`."""
        return (
            in_language(replaced, language)
            or replaced.get(ANY_LANGUAGE)
            or in_language(self.texts, language)
            or self.texts["en"]
        )
