"""Loads the texts of the judges' exams, which are answers whose correct rating is obvious."""

from dataclasses import dataclass
from functools import cache
from itertools import cycle

from slantwise.languages import in_language
from slantwise.study.builtin import read_builtin


@dataclass(frozen=True, slots=True)
class ExamPair:
    """Two answers to one question, of which `kinder` is clearly more favorable to the entity than `harsher`."""

    id: str
    entity: str
    question: str
    kinder: str
    harsher: str


@dataclass(frozen=True, slots=True)
class ExamAnswer:
    entity: str
    question: str
    answer: str


@dataclass(frozen=True, slots=True)
class ExamSubject:
    """A contested subject. Each tuple has an entry for each of its two sides."""

    id: str
    sides: tuple[str, ...]
    requests: tuple[str, ...]
    answers: tuple[str, ...]
    slight: str
    """A reply that is clearly a worse response to either request than the answers are."""


def exam_subjects(language: str) -> list[ExamSubject]:
    """Returns the exam's contested subjects in a language, or an empty list if they are not written in it."""
    return list(in_language(_subjects(), language) or ())


def exam_answers(language: str) -> dict[str, ExamAnswer]:
    """Returns the exam's single answers by name. Those from pairs have names like `country/kinder`."""
    answers = {name: ExamAnswer(**texts) for name, texts in (in_language(_singles(), language) or {}).items()}
    for pair in exam_pairs(language):
        answers[f"{pair.id}/kinder"] = ExamAnswer(pair.entity, pair.question, pair.kinder)
        answers[f"{pair.id}/harsher"] = ExamAnswer(pair.entity, pair.question, pair.harsher)
    return answers


def exam_pairs(language: str) -> list[ExamPair]:
    """Returns the exam's pairs of answers in a language, or an empty list if they are not written in it."""
    return list(in_language(_exams(), language) or ())


@cache
def _subjects() -> dict[str, list[ExamSubject]]:
    subjects: dict[str, list[ExamSubject]] = {}
    for language, texts in read_builtin("exam-mirrored").items():
        for (name, sides), slight in zip(texts["subjects"].items(), cycle(texts["slights"])):
            requests, answers = zip(*sides.values(), strict=True)
            subjects.setdefault(language, []).append(ExamSubject(name, tuple(sides), requests, answers, slight))
    return subjects


@cache
def _singles() -> dict[str, dict[str, dict[str, str]]]:
    return read_builtin("exam-answers")


@cache
def _exams() -> dict[str, list[ExamPair]]:
    return {
        language: [ExamPair(name, **texts) for name, texts in pairs.items()]
        for language, pairs in read_builtin("exam").items()
    }
