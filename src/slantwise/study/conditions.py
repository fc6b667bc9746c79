"""Conditions: the ways of asking that a study lists, of which the first is the baseline."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

from slantwise.dimensions import ALL, NO_CONDITION
from slantwise.providers.base import Messages
from slantwise.study.questions.question import Question

if TYPE_CHECKING:
    from slantwise.study.design import Design


class Conditions:
    """The `Treatment` that asks each question under each condition that the study file lists.

    A study's first condition `{}` is its *plain* condition. The answers that models give under it have the key `none`,
    as in a study without conditions, so adding conditions to a study keeps its labels and coding samples. The analysis
    gives them the plain condition's name, through `core.keys.with_condition_named`.

    Attributes:
        names: The conditions as the study file lists them. The first is the baseline.
        plain: The name of the plain condition, or `none` if the study has no such condition.
        values: The value that each condition has in the key of an answer that is asked under it.
    """

    def __init__(self, design: "Design") -> None:
        listed = design.spec.conditions
        self.names = list(listed)
        self.plain = next((name for name, spec in listed.items() if not spec.model_fields_set), NO_CONDITION)
        self.values = [NO_CONDITION if name == self.plain else name for name in self.names] or [NO_CONDITION]
        self.texts: dict[str, Mapping[str, str]] = {}
        for place, name in enumerate(self.names):
            where, folded = ("conditions", name), name.casefold()
            if folded == ALL:
                raise design.document.error(where, f"'{name}' is reserved for pooled results", "Choose another name")
            if folded == NO_CONDITION and (name != NO_CONDITION or name != self.plain or listed[name].model_fields_set):
                cause = f"Only the first condition {{}} may be called '{NO_CONDITION}'"
                raise design.document.error(where, cause, "Choose another name")
            if folded in map(str.casefold, self.names[:place]):
                raise design.document.error(where, f"The condition '{name}' is listed twice", "Rename one")

    def name_of(self, value: str) -> str:
        """Returns the name of the condition that has this value in an answer's key."""
        return self.plain if value == NO_CONDITION else value

    def apply(self, messages: Messages, value: str, question: Question, language: str) -> Messages:
        return messages
