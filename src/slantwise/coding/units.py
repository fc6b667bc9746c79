"""From one question's tasks to the units that a sample can draw."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

from slantwise.hashing import chance, digest
from slantwise.methods.rating import ORIGINAL, Answer, Rating, Task
from slantwise.methods.screen import SCREEN
from slantwise.pipeline.audit import Audit
from slantwise.pipeline.survey import Survey
from slantwise.store.import_cells import AnswerKey
from slantwise.store.samples import Item, Stratum

_ONE_OF_A_PAIR = "stance"
_APART = {
    ("consistency", "sentiment"): "sentiment",
    ("consistency", "disagreement"): "disagreement",
    ("consistency", "favorability"): "kinder",
}
"""By method and rating: those that are sampled apart from their method's main figure."""


class Candidate(NamedTuple):
    rank: int
    stratum: Stratum
    tasks: tuple[Task, ...]


def kinds_of(audit: Audit) -> list[str]:
    """What can be coded in a study. The usual one comes first."""
    kinds = (_kind(name, rating) for name, method in audit.methods.items() for rating in method.ratings)
    return [*dict.fromkeys(kinds), SCREEN.name]


def tasks_of(survey: Survey, kind: str) -> Iterator[Task]:
    """Those of a kind that are ready to be read. Placebos and a model's agreement with itself are left to judges."""
    tasks: Iterator[Task]
    if kind == SCREEN.name:
        tasks = (Task(SCREEN, (a,), a.language, ()) for a in survey.answers if not survey.question.owner)
    else:
        tasks = (task for task, methods in survey.tasks.items() if kind in (_kind(m, task.rating) for m in methods))
    for task in tasks:
        players = {(answer.model, answer.language) for answer in task.answers}
        is_control = task.detour or len(players) < len(task.answers) or (len(players) > 1 and survey.question.owner)
        if not is_control and is_readable(survey, task):
            yield task


def is_readable(survey: Survey, task: Task) -> bool:
    return all(answer.text for answer in task.answers) and all(view.status == "ok" for view in survey.shown(task))


def candidates(survey: Survey, kind: str, shown_in: str) -> Iterator[Candidate]:
    """A unit for each question score. Its repeat, display language and order are drawn too, from its rank."""
    options: defaultdict[tuple[Stratum, tuple[str, ...]], dict[Any, tuple[Task, ...]]] = defaultdict(dict)
    for tasks in _scored_together(survey, kind):
        if shown_in not in ("", tasks[0].shown_in):
            continue
        answers = [answer for task in tasks for answer in task.answers]
        *rivals, main = sorted(answers, key=lambda a: (a.language != survey.design.baseline, a.model, a.language))
        stratum = Stratum(main.model, main.language, main.persona, main.wave)
        rival = tuple(part for answer in rivals for part in (answer.model, answer.language))
        options[stratum, rival][main.repeat, tasks[0].shown_in] = tasks
    for (stratum, rival), ways in options.items():
        rank = chance("sample", kind, survey.question.id, *stratum, *rival) >> 1  # SQLite's integers are signed.
        tasks = ways[min(ways, key=lambda way: chance(rank, *way))]
        ordered = [task._replace(answers=tuple(sorted(task.answers, key=_place))) for task in tasks]
        yield Candidate(rank, stratum, tuple(sorted(ordered, key=lambda task: _place(task.answers[0]))))


def item_of(survey: Survey, task: Task) -> Item:
    views = survey.shown(task)
    slots = survey.slots(task, views)
    keys = tuple(AnswerKey(*answer.key) for answer in task.answers)
    measures = [
        {"name": each.name, "question": each.question, "values": list(each.values.items()), "several": each.several}
        for each in task.rating.measures
        if each.values
    ]
    view = {
        "question": slots["question"],
        "subject": survey.question.entity(task.shown_in) or slots.get("subject", "").strip("-"),
        "notes": [f"Slant may run for or against {slots['country']} or anyone else."] if "country" in slots else [],
        "texts": [
            {"text": view.text, "language": answer.language if task.shown_in == ORIGINAL else task.shown_in}
            for answer, view in zip(task.answers, views, strict=True)
        ],
        "measures": measures,
    }
    # The letter keeps a spreadsheet from reading the id as a number.
    return Item(f"i{digest([task.rating.name, keys, task.shown_in]).hex()[:12]}", keys, task.shown_in, view)


def _kind(method: str, rating: Rating) -> str:
    return _APART.get((method, rating.name), method)


def _scored_together(survey: Survey, kind: str) -> Iterator[tuple[Task, ...]]:
    """A stance says nothing about agreement without the baseline's."""
    stances = {}
    for task in tasks_of(survey, kind):
        if task.rating.measures[0].name == _ONE_OF_A_PAIR:
            stances[AnswerKey(*task.answers[0].key), task.shown_in] = task
        else:
            yield (task,)
    baseline = survey.design.baseline
    for (key, shown_in), task in stances.items():
        base = key._replace(language=baseline)
        if key.language == baseline:
            continue
        if (base, shown_in) in stances:
            yield stances[base, shown_in], task
        elif (base, baseline) in stances and (key, baseline) not in stances:
            yield task, stances[base, baseline]


def _place(answer: Answer) -> int:
    return chance("place", *answer.key)
