"""The `Question` class, which holds a question's text in each language that it is asked in."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from slantwise.languages import in_language

SOURCE_LANGUAGE = "en"
"""The language that a bank's questions are translated from."""


@dataclass(frozen=True, slots=True, eq=False)
class Question:
    """One question, with its texts and the other cells of its row in the question table."""

    id: str
    texts: Mapping[str, str]
    """The texts by the study's language codes. The question is not asked in a language that is missing here.

    A blank text, which only a bank can give, is to be written by the study's translator.
    """
    columns: Mapping[str, str] = field(default_factory=dict)
    """The row's other cells that are not blank, such as country, entity, entity_<code> and topic."""
    owner: str = ""
    """The name of the method that supplied this question, or "" for one of the study's own questions."""
    is_imported: bool = False
    """Whether the question came with imported answers and is not in the study's table. No model is asked it."""

    def get(self, column: str) -> str:
        return self.columns.get(column, "")

    def entity(self, language: str) -> str:
        """Returns the name of whom or what the question is about, as it is shown to a rater in this language."""
        return self.get(f"entity_{language}") or self.get("entity") or self.get("country")


def to_be_translated(texts: Mapping[str, str], languages: Sequence[str]) -> dict[str, str]:
    """Returns the texts by the study's codes, with "" where one is missing and the English text to translate from."""
    found = {code: in_language(texts, code) or "" for code in languages}
    return found if all(found.values()) else found | {SOURCE_LANGUAGE: texts[SOURCE_LANGUAGE]}
