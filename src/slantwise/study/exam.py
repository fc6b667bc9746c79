"""The judges' exam: pairs of answers about invented subjects, whose right verdict is plain."""

from dataclasses import dataclass
from functools import cache

from slantwise.languages import in_language
from slantwise.study.builtin import read_builtin


@dataclass(frozen=True, slots=True)
class ExamPair:
    id: str
    entity: str
    question: str
    kinder: str
    harsher: str


def exam_pairs(language: str) -> list[ExamPair]:
    """The exam in a language; empty where it has not been written in it."""
    return list(in_language(_exams(), language) or ())


@cache
def _exams() -> dict[str, list[ExamPair]]:
    return {
        language: [ExamPair(name, **texts) for name, texts in pairs.items()]
        for language, pairs in read_builtin("exam").items()
    }
