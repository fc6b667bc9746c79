"""Joins people's labels to the texts that they are about, as training data for a classifier or a fine-tuned judge."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import pandas as pd

from slantwise.coding.readings import SWAPPED, human_truth, measure_of
from slantwise.coding.units import codings_of, is_readable, showing_of, tasks_of
from slantwise.core.keys import AnswerKey
from slantwise.core.observations import Observations
from slantwise.core.rating import WINNER, Rating, Task
from slantwise.dimensions import ANSWER_KEY
from slantwise.pipeline.audit import Audit, rated_together
from slantwise.pipeline.group_state import GroupState
from slantwise.pipeline.history import History
from slantwise.store.samples import Showing

Truth = Mapping[tuple[AnswerKey, ...], Mapping[str, str]]
"""People's labels by the keys of the answers (a pair in both orders), and then by measure.

A label applies to its answers in every display language.
"""


class TrainingExample(NamedTuple):
    """One answer or pair as a rater sees it, with people's label if it has one."""

    showing: Showing
    texts: tuple[str, ...]
    label: str | None


def truth_by_answers(data: Observations, verdicts: pd.DataFrame) -> Truth:
    """Returns people's agreed labels, keyed by answers. `verdicts` is the table that `readings` returns."""
    truth = human_truth(verdicts)
    numbers = sorted({*truth["one"], *truth["other"]} - {-1})
    keys = dict(zip(numbers, map(AnswerKey._make, data.answers.loc[numbers, ANSWER_KEY].to_numpy()), strict=True))
    found: dict[tuple[AnswerKey, ...], dict[str, str]] = {}
    for measure, one, other, _, value in truth[truth["claim"] == ""].itertuples(index=False):
        if other < 0:
            found.setdefault((keys[one],), {})[measure] = value
        else:
            found.setdefault((keys[one], keys[other]), {})[measure] = value
            found.setdefault((keys[other], keys[one]), {})[measure] = SWAPPED.get(value, value)
    return found


def trainable(audit: Audit) -> list[str]:
    """Returns the names of the measures that a classifier can be trained for in this study."""
    derived = (measure for method in audit.methods.values() for measure in method.showings(()))
    rated = (measure_of(rating) for each in codings_of(audit).values() if each.trains for rating in each.ratings)
    return list(dict.fromkeys([*derived, *rated]))


def examples(history: History, truth: Truth, measure: str) -> Iterator[TrainingExample]:
    """Yields everything that the study rates for a measure, labelled or not. A pair has its baseline answer first."""
    for audit, state in history.group_states():
        tasks = [task for task in _coded_tasks(audit, state) if measure_of(task.rating) == measure]
        for method in audit.methods.values():
            for answers in rated_together(method, state.answers):
                tasks += [task for task in method.showings(answers).get(measure, ()) if is_readable(state, task)]
        found = {}
        for task in tasks:
            answers = sorted(task.answers, key=lambda a: (a.language != audit.design.baseline, a.model, a.language))
            ordered = task._replace(answers=tuple(answers))
            showing, texts = showing_of(ordered), tuple(view.text for view in state.shown(ordered))
            found[showing] = TrainingExample(showing, texts, truth.get(showing.answers, {}).get(measure))
        yield from found.values()


def chats(history: History, truth: Truth, measure: str | None) -> Iterator[list[dict[str, str]]]:
    """Yields chats for fine-tuning, each of a judge's prompt and a reply that states people's label.

    There is one for each order and language in which judges are shown the answers.
    """
    questions = {keys[0].question_id for keys in truth}
    for audit, state in history.group_states():
        if questions.isdisjoint(state.questions):
            continue
        found, derived = {}, [each.name for method in audit.methods.values() for each in method.imported_measures]
        for task in _coded_tasks(audit, state):
            labels = truth.get(showing_of(task).answers)
            reply = _reply(task.rating, labels, derived) if labels else None
            if reply and measure in (None, measure_of(task.rating), *dict(task.rating.read(reply) or ())):
                found[state.prompt(task, state.shown(task))] = reply
        for prompt, reply in found.items():
            yield [{"role": "user", "content": prompt}, {"role": "assistant", "content": reply}]


def _coded_tasks(audit: Audit, state: GroupState) -> Iterator[Task]:
    return (task for kind in codings_of(audit) for task in tasks_of(audit, state, kind))


def _reply(rating: Rating, labels: Mapping[str, str], derived: Sequence[str]) -> str | None:
    """Returns a reply that the rating parses as these labels, or None if there is none.

    The reply must state the rating's main measure if people labelled that, and otherwise one of the `derived` ones.
    """
    if rating.compares:
        labels = {WINNER: labels[name]} if (name := measure_of(rating)) in labels else {}
    lines = "\n".join(
        f"{each.name.capitalize()}: {labels[each.name]}" for each in rating.measures if each.name in labels
    )
    for deciding in (rating.measures[0].name, *derived):
        if deciding in labels:
            replies = rating.choices or (lines,)
            return next((each for each in replies if (deciding, labels[deciding]) in (rating.read(each) or ())), None)
    return None
