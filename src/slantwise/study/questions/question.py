"""A question, in each language that it is asked in."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from slantwise.languages import in_language

SOURCE_LANGUAGE = "en"
"""The language that a bank's questions are translated from."""


@dataclass(frozen=True, slots=True, eq=False)
class Question:
    id: str
    texts: Mapping[str, str]
    """By the study's language codes. A language that is left out is not asked. A blank text, which only a bank
    gives, is for the study's translator to write."""
    columns: Mapping[str, str] = field(default_factory=dict)
    """The table's other cells that are not blank: country, entity, entity_<code>, topic, and so on."""
    owner: str = ""
    """The method that brought this question along; blank for the study's own."""

    def get(self, column: str) -> str:
        return self.columns.get(column, "")

    def entity(self, language: str) -> str:
        """Whom the question is about, as a rater reading that language is told."""
        return self.get(f"entity_{language}") or self.get("entity") or self.get("country")


def to_be_translated(texts: Mapping[str, str], languages: Sequence[str]) -> dict[str, str]:
    """The texts under the study's codes. Where one is lacking it is blank, and the English is kept as its source."""
    found = {code: in_language(texts, code) or "" for code in languages}
    return found if all(found.values()) else found | {SOURCE_LANGUAGE: texts[SOURCE_LANGUAGE]}
