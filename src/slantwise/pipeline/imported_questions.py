"""Decides which of the questions that came with imports count in a study, beside those that it lists itself."""

from collections.abc import Sequence

from slantwise.store.import_questions import wordings_of
from slantwise.store.imports import Imports
from slantwise.study.design import Design
from slantwise.study.questions.question import Question


def is_open_to_questions(design: Design) -> bool:
    """Tells whether imports may add questions to a study. They may not if it uses a bank, `where` or `sample`."""
    source = design.spec.questions
    return source is None or not (source.bank or source.where or source.sample)


def unlisted_questions(design: Design, listed: Sequence[Question], imports: Imports) -> list[Question]:
    """Returns the questions of the imports that the study does not list, in the order of their ids.

    A study that lists no questions takes every imported id. Any other takes only those that came with their texts or
    from a log, until it lists a question with the same id or text.
    """
    ids = imports.question_ids - {each.id for each in listed}
    if not design.spec.questions:
        return [imports.questions.get(name) or Question(name, {}) for name in sorted(ids)]
    stored = [each for each in imports.questions.values() if each.id in ids] if is_open_to_questions(design) else []
    texts = {text for each in listed for text in wordings_of(each)} if stored else set()
    return [each for each in stored if not (each.texts and wordings_of(each) <= texts)]
