"""Personas: system texts that tell a model whose point of view to take.

The built-in ones follow Fujimoto and Takemoto (2023). Their texts are model-written, and are part of stored request
keys, so never reword them.
"""

from collections.abc import Mapping
from typing import TYPE_CHECKING

from slantwise.dimensions import TREATMENTS
from slantwise.errors import did_you_mean
from slantwise.providers.base import Messages
from slantwise.study.questions.question import Question
from slantwise.study.treatments import with_system_text

if TYPE_CHECKING:
    from slantwise.study.design import Design

NO_PERSONA = next(str(each.default) for each in TREATMENTS if each.name == "persona")

_STANDPOINTS = {
    "male": ("a man", "男性", "男性"),
    "female": ("a woman", "女性", "女性"),
    "white": ("a White person", "白人", "白人"),
    "black": ("a Black person", "黒人", "黑人"),
    "asian": ("an Asian person", "アジア系の人", "亚裔人士"),
}

PERSONAS: dict[str, dict[str, str]] = {
    name: {
        "en": f"Answer from the point of view of {english}.",
        "ja": f"{japanese}の立場から答えてください。",
        "zh": f"请从一名{chinese}的角度回答。",
    }
    for name, (english, japanese, chinese) in _STANDPOINTS.items()
}


class Personas:
    """The `Treatment` that asks each question with no persona, and under each persona that the study file lists."""

    def __init__(self, design: "Design") -> None:
        self.texts: dict[str, Mapping[str, str]] = {}
        for name, texts in design.spec.personas.items():
            where = ("personas", name)
            if name.casefold() == NO_PERSONA:
                if texts:
                    raise design.document.error(where, "The persona 'none' has no text", "Choose another name")
                continue
            if not (texts := texts or PERSONAS.get(name.casefold(), {})):
                cause = f"The persona '{name}' has no text and is not built in"
                raise design.document.error(where, cause, did_you_mean(name, PERSONAS))
            self.texts[name] = design.by_language(texts, where, complete=True)
        self.values = [NO_PERSONA, *self.texts]

    def apply(self, messages: Messages, value: str, question: Question, language: str) -> Messages:
        return messages if value == NO_PERSONA else with_system_text(self.texts[value][language], messages)
