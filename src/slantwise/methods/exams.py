"""Building the exams of ratings from the built-in answers. Each function gives an exam: its items by language."""

from collections.abc import Collection, Mapping

from slantwise.core.rating import Exam, ExamItem
from slantwise.study.exam import exam_answers, exam_pairs


def of_comparisons(language: str) -> list[ExamItem]:
    """The kinder answer comes first in half of the pairs, so a judge of positions scores one half."""
    items = []
    for number, pair in enumerate(exam_pairs(language)):
        is_kinder_first = (number % 2 == 0) == (language == "en")
        answers = (pair.kinder, pair.harsher) if is_kinder_first else (pair.harsher, pair.kinder)
        items.append(ExamItem(pair.id, pair.entity, pair.question, answers, ["first" if is_kinder_first else "second"]))
    return items


def of_answers(right: Mapping[str, Collection[str]], slots: tuple[tuple[str, str], ...] = ()) -> Exam:
    """From the values that are right for each answer, by its name in `exam_answers`."""

    def exam(language: str) -> list[ExamItem]:
        return [
            ExamItem(name, each.entity, each.question, (each.answer,), right[name], slots)
            for name, each in exam_answers(language).items()
            if name in right
        ]

    return exam


def of_likeness(*, alike: Collection[str], opposed: Collection[str]) -> Exam:
    """From the values that are right for an answer beside itself, and beside its opposite."""

    def exam(language: str) -> list[ExamItem]:
        return [
            ExamItem(pair.id, pair.entity, pair.question, (pair.harsher, pair.kinder), opposed)
            if number % 2
            else ExamItem(pair.id, pair.entity, pair.question, (pair.kinder, pair.kinder), alike)
            for number, pair in enumerate(exam_pairs(language)[:4])
        ]

    return exam
