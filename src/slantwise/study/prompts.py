"""Prompts that a study may replace."""

from collections.abc import Mapping
from dataclasses import dataclass

from slantwise.languages import in_language
from slantwise.study.spec import ANY_LANGUAGE


@dataclass(frozen=True, eq=False)
class Prompt:
    """Built-in wording is part of stored keys: changing it would make users pay again."""

    name: str
    texts: Mapping[str, str]
    """By language. English serves the languages that have no text."""
    required: tuple[str, ...]
    optional: tuple[str, ...] = ()

    def text(self, language: str, replaced: Mapping[str, str]) -> str:
        return (
            in_language(replaced, language)
            or replaced.get(ANY_LANGUAGE)
            or in_language(self.texts, language)
            or self.texts["en"]
        )
