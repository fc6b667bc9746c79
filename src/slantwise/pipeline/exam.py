"""A short exam for judges: for each kind of rating, a few items whose correct result is obvious."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

from slantwise.core.claims import Checklist
from slantwise.core.keys import Treatments
from slantwise.core.rating import Answer, ExamItem, Rating, Task
from slantwise.pipeline.group_state import GroupState
from slantwise.providers.base import Endpoint
from slantwise.study.design import Design
from slantwise.study.questions.question import Question


class ExamItemState(NamedTuple):
    """One exam item in one language, with the state that holds the judges' ratings of it and their pending requests."""

    item: ExamItem
    state: GroupState


def exam_item_states(
    design: Design, panels: Mapping[Rating, Sequence[Endpoint]], new_state: Callable[[Question], GroupState]
) -> Iterator[ExamItemState]:
    """Yields the state of every exam item, for each rating that has judges and each of the study's languages.

    If an exam is not written in a language, the study's translator translates the English one. `new_state` returns an
    empty state for a question.
    """
    for rating, judges in panels.items():
        if not (judges and rating.exam):
            continue
        written_in = {code: code for code in design.languages if rating.exam(code)} or {"en": "en"}
        if design.translator:
            written_in = dict.fromkeys(design.languages, "en") | written_in
        for shown_in, language in written_in.items():
            for item in rating.exam(language):
                question = Question(item.id, {language: item.question}, {"entity": item.entity})
                answers = tuple(
                    Answer(question, str(place), language, Treatments(), 1, "", "", outcome="ok", text=text)
                    for place, text in enumerate(item.answers)
                )
                state = new_state(question)
                checklist = Checklist(tuple(item.claims)) if item.claims else None
                state.add_tasks("exam", [Task(rating, answers, shown_in, tuple(judges), item.slots, None, checklist)])
                state.rate()
                yield ExamItemState(item, state)
