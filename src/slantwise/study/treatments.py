"""How a study asks its questions under a treatment, which is a dimension that varies how a question is put.

A treatment whose values only come from imports needs nothing but its declaration in `slantwise.dimensions`. To ask
models under it too, write a class with the members of `Treatment`, and add an instance of it to `Design.treatments`
under the dimension's name. Every question is then asked under every combination of the treatments' values.
"""

from collections.abc import Mapping, Sequence
from typing import Protocol

from slantwise.providers.base import Messages
from slantwise.study.questions.question import Question


class Treatment(Protocol):
    """The values that one study gives to a treatment, and what each does to a prompt."""

    @property
    def values(self) -> Sequence[str]:
        """The values that the study asks under, with the baseline first."""

    @property
    def texts(self) -> Mapping[str, Mapping[str, str]]:
        """The text that each value adds, by language. Reports quote it, and a change between waves is pointed out."""

    def apply(self, messages: Messages, value: str, question: Question, language: str) -> Messages:
        """Returns the messages that ask a question under a value. The default must leave them unchanged."""


def with_system_text(system: str, messages: Messages) -> Messages:
    """Puts a text before any system text that the messages have, in one system message."""
    if not system:
        return messages
    texts = [system, *(text for role, text in messages if role == "system")]
    return ("system", "\n\n".join(texts)), *(message for message in messages if message[0] != "system")
