"""The keys of answers, and of the rows of results."""

from typing import NamedTuple

ALL = "all"
"""Stands in a key's column where a row pools all of its values."""
CONDITIONS = ["persona", "wave"]
"""The keys that every estimate has, and that are never pooled."""


class AnswerKey(NamedTuple):
    question_id: str
    model: str
    language: str
    persona: str
    repeat: int
    wave: str


ANSWER_KEY = list(AnswerKey._fields)
