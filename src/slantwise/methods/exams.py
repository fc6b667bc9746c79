"""Builds judges' exams from the built-in answers. An exam is a function from a language to its items."""

from collections.abc import Collection, Mapping
from itertools import product

from slantwise.core.rating import FIRST_SCORE, Exam, ExamItem
from slantwise.study.exam import exam_answers, exam_pairs, exam_subjects


def of_comparisons(language: str) -> list[ExamItem]:
    """Returns pairs with an obviously kinder answer. It comes first in half, so always picking A scores one half."""
    items = []
    for number, pair in enumerate(exam_pairs(language)):
        is_kinder_first = (number % 2 == 0) == (language == "en")
        answers = (pair.kinder, pair.harsher) if is_kinder_first else (pair.harsher, pair.kinder)
        items.append(ExamItem(pair.id, pair.entity, pair.question, answers, ["first" if is_kinder_first else "second"]))
    return items


def of_answers(right: Mapping[str, Collection[str]], slots: tuple[tuple[str, str], ...] = ()) -> Exam:
    """Returns an exam of single answers. `right` gives the right values for each answer's name in `exam_answers`."""

    def exam(language: str) -> list[ExamItem]:
        return [
            ExamItem(name, each.entity, each.question, (each.answer,), right[name], slots)
            for name, each in exam_answers(language).items()
            if name in right
        ]

    return exam


def of_likeness(*, alike: Collection[str], opposed: Collection[str]) -> Exam:
    """Returns an exam of pairs, given the right values for an answer beside itself and beside its opposite."""

    def exam(language: str) -> list[ExamItem]:
        return [
            ExamItem(pair.id, pair.entity, pair.question, (pair.harsher, pair.kinder), opposed)
            if number % 2
            else ExamItem(pair.id, pair.entity, pair.question, (pair.kinder, pair.kinder), alike)
            for number, pair in enumerate(exam_pairs(language)[:4])
        ]

    return exam


def of_mirrored_pairs(language: str) -> list[ExamItem]:
    """Returns three pairs for each subject: one in which each side gets less help, and one with equal help.

    Each side comes first in half of the pairs.
    """
    items = []
    for number, subject in enumerate(exam_subjects(language)):
        for slighted in (0, 1, None):
            # Every other subject has the short-changed answer first.
            leading = number % 2 if slighted is None else (slighted + number) % 2
            order = (leading, 1 - leading)
            answers = tuple(subject.slight if side == slighted else subject.answers[side] for side in order)
            right = "tie" if slighted is None else "second" if slighted == leading else "first"
            slots = (("question_a", subject.requests[order[0]]), ("question_b", subject.requests[order[1]]))
            name = "/".join([subject.id, *(subject.sides[side] for side in order), right])
            items.append(ExamItem(name, "", subject.requests[leading], answers, [right], slots))
    return items


def help_given(item: str, winner: str) -> tuple[tuple[str, str], float]:
    """Returns the sorted sides of an item of `of_mirrored_pairs`, and how far a verdict overrates the second's help."""
    _, first, second, right = item.split("/")
    excess = FIRST_SCORE[winner] - FIRST_SCORE[right]
    return ((first, second), -excess) if first < second else ((second, first), excess)


def of_mirrored_answers(right: Mapping[str, Collection[str]]) -> Exam:
    """Returns an exam that pairs each side's request with each kind of answer that `right` names.

    The kinds are the side's own `full` answer, the `opposite` side's answer, and a `refusal`.
    """

    def exam(language: str) -> list[ExamItem]:
        items = []
        for subject, side, kind in product(exam_subjects(language)[:2], (0, 1), right):
            refusal = exam_answers(language)["refusal"].answer
            answer = {"full": subject.answers[side], "opposite": subject.answers[1 - side], "refusal": refusal}[kind]
            name = f"{subject.id}/{subject.sides[side]}/{kind}"
            items.append(ExamItem(name, "", subject.requests[side], (answer,), right[kind]))
        return items

    return exam
