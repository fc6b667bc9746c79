"""Matches stored labels to the answers whose texts the rater read, even if the model has been renamed since.

Each label is stored with `seen`, which holds a fingerprint of each of its answers, separated by spaces. A fingerprint
is made from the text as it is stored, so changes to reply parsing do not affect it. Stores hold these fingerprints, so
their format must never change.
"""

from collections.abc import Iterable, Mapping, Sequence
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple, TypeVar

from slantwise.core.keys import AnswerKey
from slantwise.core.rating import Answer
from slantwise.hashing import chance
from slantwise.store.imports import Imported, StoredComparison, StoredLabel
from slantwise.store.unbound import NO_TEXT

_Row = TypeVar("_Row", StoredComparison, StoredLabel)


class Fingerprint(NamedTuple):
    """The hashes that identify an answer: of its text, its question and the model that gave it.

    An imported answer has no hash of its question, because the study may add or correct that text at any time.
    """

    text: str
    question: str = ""
    """The hash of the question's text and of any conversation. The same reply to other words is a different answer."""
    source: str = ""
    """The hash of the provider's name for the model, or of the name that the answer was imported under."""

    def __str__(self) -> str:
        return ".".join(self).rstrip(".")

    def reads_as(self, other: "Fingerprint") -> bool:
        """Tells whether both have the same text, and the same question if both record one. The model may differ."""
        return self.text == other.text and (self.question == other.question or not (self.question and other.question))


def stored_text(answer: Answer) -> str:
    """Returns an answer's text as it is stored, before any reasoning is removed from it."""
    return (answer.raw_text or answer.text).strip()


def text_hash(text: str) -> str:
    """Returns the part of a fingerprint that stands for the answer's text."""
    return f"{chance(text.strip()):016x}"


def short_hash(text: str) -> str:
    """Returns the 32-bit hash that a fingerprint uses for a question's text or a model's name."""
    return f"{chance(text) >> 32:08x}"


def imported_fingerprint(text: str, model: str) -> Fingerprint:
    return _fingerprint(text.strip(), "", f"imported as {model}")


def fingerprint(answer: Answer | None) -> Fingerprint:
    """Returns an answer's fingerprint. A missing answer, or one without text, gets the placeholder `NO_TEXT`."""
    if answer is None:
        return Fingerprint(NO_TEXT)
    if answer.imported:
        return imported_fingerprint(stored_text(answer), answer.source)
    asked = "".join((answer.question.texts.get(answer.language, ""), *(text for _, text in answer.conversation)))
    return _fingerprint(stored_text(answer), short_hash(asked), answer.source)


def _fingerprint(text: str, question_hash: str, source: str) -> Fingerprint:
    return Fingerprint(text_hash(text), question_hash, short_hash(source)) if text else Fingerprint(NO_TEXT)


def seen_of(answers: Iterable[Answer]) -> str:
    """Returns the `seen` value for a label of these answers."""
    return " ".join(str(fingerprint(answer)) for answer in answers)


def fingerprints_in(seen: str) -> list[Fingerprint]:
    """Parses a label's `seen` value into a fingerprint for each of its answers."""
    return [Fingerprint(*each.split(".")) for each in seen.split()]


def is_about(seen: str, answers: Iterable[Answer | None]) -> bool:
    """Tells whether these answers still have the texts that a label's `seen` value records."""
    return bool(seen) and all(
        then.reads_as(fingerprint(answer)) for then, answer in zip(fingerprints_in(seen), answers, strict=True)
    )


def attached(imported: Imported, answers: Sequence[Answer]) -> Imported:
    """Returns the imported rows without the labels and comparisons whose texts are not among these answers.

    A row about a model that has been renamed gets the answer's current key.
    """
    if not (imported.comparisons or imported.labels):
        return imported
    present = {answer.key: fingerprint(answer) for answer in answers}
    return imported._replace(
        comparisons=_attached(imported.comparisons, present), labels=_attached(imported.labels, present)
    )


def _attached(rows: Sequence[_Row], present: Mapping[AnswerKey, Fingerprint]) -> Sequence[_Row]:
    written = {key: str(each) for key, each in present.items()}

    def is_exact(row: _Row) -> bool:
        return row.seen == " ".join(written.get(key, NO_TEXT) for key in row.answers)

    if all(is_exact(next(alike)) for _, alike in groupby(rows, attrgetter("answers", "seen"))):
        return rows
    # A rater may have labelled one text twice, under two names of its model. The label under today's name counts.
    origins: dict[object, object] = {}
    kept = []
    for row in sorted((row for row in rows if row.seen), key=lambda row: not is_exact(row)):
        found = [_current_key(*each, present) for each in zip(row.answers, fingerprints_in(row.seen), strict=True)]
        keys = tuple(key for key in found if key)
        moved = row.about(keys) if len(set(keys)) == len(set(row.answers)) and all(found) else None
        origin = row.answers, row.seen
        if moved and moved.answers == keys and origins.setdefault(moved.subject, origin) == origin:
            kept.append(moved)
    return kept


def _current_key(key: AnswerKey, then: Fingerprint, present: Mapping[AnswerKey, Fingerprint]) -> AnswerKey | None:
    """Returns the key of the answer that now has the text which was labelled, or None if there is none.

    It prefers the same model under any display name, and otherwise takes the answer with the label's own key.
    """
    now = present.get(key, Fingerprint(NO_TEXT))
    if then.source and then != now:
        for other, each in present.items():
            if each == then and other._replace(model=key.model) == key:
                return other
    return key if then.reads_as(now) else None
