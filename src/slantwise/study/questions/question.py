"""A question, in each language that it is asked in."""

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True, slots=True, eq=False)
class Question:
    id: str
    texts: Mapping[str, str]
    """By the study's language codes. A language that is left out is not asked."""
    columns: Mapping[str, str] = field(default_factory=dict)
    """The table's other cells that are not blank: country, entity, entity_<code>, topic, and so on."""
    owner: str = ""
    """The method that brought this question along; blank for the study's own."""

    def get(self, column: str) -> str:
        return self.columns.get(column, "")

    def entity(self, language: str) -> str:
        """Whom the question is about, as a rater reading that language is told."""
        return self.get(f"entity_{language}") or self.get("entity") or self.get("country")
