"""What a study tells the readers of its files, and what they tell it in return."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from slantwise.errors import InputError


@dataclass
class FileContext:
    languages: Sequence[str] = ()
    """The study's languages, which narrow down the encodings that a file may have."""
    notes: list[str] = field(default_factory=list)
    """Sentences for the user on how files were read."""
    doubts: list[InputError] | None = None
    """Where this is a list, doubts are collected in it. Otherwise the first is raised."""

    def note(self, sentence: str) -> None:
        if sentence not in self.notes:
            self.notes.append(sentence)

    def doubt(self, error: InputError) -> None:
        """Reports a fault that a release let through. Stored waves may hold such files, and must still open."""
        if self.doubts is None:
            raise error
        self.doubts.append(error)
        self.note(str(error))
