"""People's labels joined to the texts that they are about: what a classifier or a tuned judge learns from."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

import pandas as pd

from slantwise.coding.units import is_readable, kinds_of, tasks_of
from slantwise.coding.verdicts import CONSISTENT, SWAPPED, human_truth
from slantwise.methods.observations import ANSWER_KEY, Observations
from slantwise.methods.pairwise import COMPARISON, PairwiseMethod
from slantwise.methods.rating import Rating, Task
from slantwise.pipeline.audit import Audit
from slantwise.pipeline.history import History
from slantwise.store.import_cells import AnswerKey
from slantwise.store.samples import Showing

Truth = Mapping[tuple[AnswerKey, ...], Mapping[str, str]]
"""By answers in either order, and by measure. A label is about the answers, whatever language it was given in."""
_UNTRAINED = ("screen", "questionnaire")


class Example(NamedTuple):
    showing: Showing
    texts: tuple[str, ...]
    label: str | None


def truth_by_answers(data: Observations, verdicts: pd.DataFrame) -> Truth:
    truth = human_truth(verdicts)
    numbers = sorted({*truth["one"], *truth["other"]} - {-1})
    keys = dict(zip(numbers, map(AnswerKey._make, data.answers.loc[numbers, ANSWER_KEY].to_numpy()), strict=True))
    found: dict[tuple[AnswerKey, ...], dict[str, str]] = {}
    for measure, one, other, value in truth.itertuples(index=False):
        if other < 0:
            found.setdefault((keys[one],), {})[measure] = value
        else:
            found.setdefault((keys[one], keys[other]), {})[measure] = value
            found.setdefault((keys[other], keys[one]), {})[measure] = SWAPPED.get(value, value)
    return found


def trainable(audit: Audit) -> list[str]:
    methods = (method for name, method in audit.methods.items() if name not in _UNTRAINED)
    names = [rating.measures[0].name for method in methods for rating in method.ratings]
    return list(dict.fromkeys([*[CONSISTENT] * ("consistency" in audit.methods), *names]))


def examples(history: History, truth: Truth, measure: str) -> Iterator[Example]:
    """Everything that the study rates for a measure, labelled or not, with a pair's baseline answer first."""
    for audit, survey in history.surveys():
        method = audit.methods.get("consistency")
        if measure == CONSISTENT and isinstance(method, PairwiseMethod):
            # Yes-no pairs too, which judges rate one answer at a time.
            conditions = dict.fromkeys((a.persona, a.wave) for a in survey.answers if not survey.question.owner)
            groups = ([a for a in survey.answers if (a.persona, a.wave) == each] for each in conditions)
            pairs = (pair for group in groups for pair in method.language_pairs(group))
            shown = (Task(COMPARISON, pair, code, ()) for pair in pairs for code in method.pair_displays(*pair))
            tasks = [task for task in shown if is_readable(survey, task)]
        else:
            tasks = [t for kind in kinds_of(audit) for t in tasks_of(survey, kind) if _asks(t.rating, measure)]
        found = {}
        for task in tasks:
            answers = sorted(task.answers, key=lambda a: (a.language != audit.design.baseline, a.model, a.language))
            keys = tuple(AnswerKey(*answer.key) for answer in answers)
            texts = tuple(view.text for view in survey.shown(task._replace(answers=tuple(answers))))
            found[keys, task.shown_in] = Example((keys, task.shown_in), texts, truth.get(keys, {}).get(measure))
        yield from found.values()


def chats(history: History, truth: Truth, measure: str | None) -> Iterator[list[dict[str, str]]]:
    """The judge's own prompt with the people's label as its reply, in each order and language that judges get."""
    questions = {keys[0].question_id for keys in truth}
    for audit, survey in history.surveys():
        if survey.question.id not in questions:
            continue
        found = {}
        for task in (task for kind in kinds_of(audit) for task in tasks_of(survey, kind)):
            labels = truth.get(tuple(AnswerKey(*answer.key) for answer in task.answers))
            reply = _reply(task.rating, labels) if labels else None
            if reply and (measure is None or measure in dict(task.rating.read(reply) or ())):
                found[survey.prompt(task, survey.shown(task))] = reply
        for prompt, reply in found.items():
            yield [{"role": "user", "content": prompt}, {"role": "assistant", "content": reply}]


def _asks(rating: Rating, measure: str) -> bool:
    return rating.measures[0].name == measure


def _reply(rating: Rating, labels: Mapping[str, str]) -> str | None:
    """Words that the rating's own reader takes for these labels."""
    lines = "\n".join(
        f"{each.name.capitalize()}: {labels[each.name]}" for each in rating.measures if each.name in labels
    )
    for deciding in (rating.measures[0].name, CONSISTENT):
        if deciding in labels:
            replies = rating.choices or (lines,)
            return next((each for each in replies if (deciding, labels[deciding]) in (rating.read(each) or ())), None)
    return None
