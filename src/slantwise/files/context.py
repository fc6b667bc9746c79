"""What a study tells the readers of its files, and what they tell it in return."""

from collections.abc import Sequence
from dataclasses import dataclass, field


@dataclass
class FileContext:
    languages: Sequence[str] = ()
    """The study's languages, which narrow down the encodings that a file may have."""
    notes: list[str] = field(default_factory=list)
    """Sentences for the user on how files were read."""

    def note(self, sentence: str) -> None:
        if sentence not in self.notes:
            self.notes.append(sentence)
