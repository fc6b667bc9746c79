"""Defines the context that passes a study's languages to the file readers, and collects their notes and errors."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from slantwise.errors import InputError, with_frames_named


@dataclass
class FileContext:
    """The state that is shared while the files of one study or import are read."""

    languages: Sequence[str] = ()
    """The study's languages, which narrow down the encodings that a file may have."""
    notes: list[str] = field(default_factory=list)
    """Sentences for the user on how files were read."""
    deferred_errors: list[InputError] | None = None
    """The errors that `raise_or_defer` has collected. If this is None, it raises them at once instead."""

    def note(self, sentence: str) -> None:
        """Adds a sentence for the user to `notes`, unless it is there already."""
        if (sentence := with_frames_named(sentence)) not in self.notes:
            self.notes.append(sentence)

    def raise_or_defer(self, error: InputError) -> None:
        """Raises an error about a file that may have been misread, or collects it if errors are being deferred.

        This is for faults that an earlier release accepted. Stored waves may hold such files, and must still open.
        """
        if self.deferred_errors is None:
            raise error
        self.deferred_errors.append(error)
        self.note(str(error))
