"""Turns a question group's rating tasks into units, which are what a coding sample draws.

A unit holds the items that together give one question one score. An item is one screen of the coding page.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from slantwise.core.claims import Checklist
from slantwise.core.keys import Stratum, stable_values
from slantwise.core.rating import ORIGINAL, Answer, Coding, Task
from slantwise.hashing import chance, digest
from slantwise.messages import Text
from slantwise.methods.pairwise import COMPARISON
from slantwise.methods.screen import SCREEN
from slantwise.pipeline.attachment import seen_of
from slantwise.pipeline.audit import Audit
from slantwise.pipeline.group_state import GroupState
from slantwise.providers.private_texts import hide_in_translation
from slantwise.replies.language import scripts_of
from slantwise.replies.scripts import script_amounts
from slantwise.store.samples import Item, Showing
from slantwise.study.questions.question import Question

_SCREENING = Coding(SCREEN.name, (SCREEN,), trains=False)
_ADDRESS = re.compile(r"https?://\S+")
_LONGER_THAN_A_TERM = 20  # A length, in the equivalent of Latin letters.
_LONGER_THAN_A_QUOTATION = 50
_MOST_OF_A_LINE = 2 / 3
_WORD = re.compile(r"[^\W\d_]+")
_SPACED_ALPHABETS = {"Latn", "Cyrl", "Grek"}


class Candidate(NamedTuple):
    """A unit that a sample could draw. Its `rank` is a hash, and a sample takes the lowest ranks."""

    rank: int
    question: Question
    """The unit's question. If it covers two questions, this is the one whose id sorts first."""
    stratum: Stratum
    tasks: tuple[Task, ...]


def codings_of(audit: Audit) -> dict[str, Coding]:
    """Returns what people can code in a study, by kind. The default kind comes first."""
    return {each.kind: each for method in audit.methods.values() for each in method.codings()} | {
        SCREEN.name: _SCREENING
    }


def tasks_of(audit: Audit, state: GroupState, kind: str, shown_in: str = "") -> Iterator[Task]:
    """Yields the tasks of one kind whose texts are ready for a person to read.

    Tasks that compare two answers to a method's own question, such as a placebo, are left to judges. Answers
    are screened in the language `shown_in`, or else in their own.
    """
    if kind == SCREEN.name:
        tasks = [Task(SCREEN, (a,), shown_in or a.language, ()) for a in state.answers if not a.question.owner]
    else:
        codings = ((name, each) for name, method in audit.methods.items() for each in method.codings())
        wanted = {(name, rating) for name, each in codings if each.kind == kind for rating in each.ratings}
        tasks = [task for task, names in state.tasks.items() if any((name, task.rating) in wanted for name in names)]
    for task in tasks:
        first, *others = task.answers
        is_placebo = any(other.question is first.question and first.question.owner for other in others)
        if not is_placebo and is_readable(state, task):
            yield task


def is_readable(state: GroupState, task: Task) -> bool:
    """Tells whether all of a task's answers have text, and any translations that it needs are usable."""
    if not all(answer.text for answer in task.answers):
        return False
    return all(view.status == "ok" for view in (*state.shown(task), *state.earlier_turns(task)))


def is_partly_translated(state: GroupState, task: Task) -> bool:
    """Tells whether a translation left a line in the source's script, which a coder may be unable to read."""
    shown_scripts = set(scripts_of(task.shown_in))
    for answer, view in zip(task.answers, state.shown(task), strict=True):
        foreign = set(scripts_of(answer.language)) - shown_scripts
        lines = _ADDRESS.sub("", view.text).splitlines() if shown_scripts and foreign else []
        if any(_is_left_in(foreign, line, shown_scripts) for line in lines):
            return True
    return False


def _is_left_in(foreign: set[str], line: str, shown: set[str]) -> bool:
    """Tells whether a translation left all or part of a line in the `foreign` scripts of its source.

    A name or term that is merely quoted does not count. Latin letters are quoted so often, and in every script, that
    only a long line of them does.
    """
    amounts = script_amounts(line)
    if not (within := sum(amounts.get(script, 0) for script in foreign)):
        return False
    is_most = within >= _MOST_OF_A_LINE * sum(amounts.values())
    if "Latn" in foreign:
        return is_most and within >= _LONGER_THAN_A_TERM
    words = (set(script_amounts(word)) for word in _WORD.findall(line))
    has_half_translated_word = shown <= _SPACED_ALPHABETS and any(word & foreign and word & shown for word in words)
    return is_most or within >= _LONGER_THAN_A_QUOTATION or has_half_translated_word


def candidates(audit: Audit, state: GroupState, kind: str, shown_in: str) -> Iterator[Candidate]:
    """Yields a candidate for each question's score. Its repeat, display language and order are chosen by hash."""
    options: defaultdict[tuple[str, Stratum, tuple[str, ...]], dict[Any, tuple[Task, ...]]] = defaultdict(dict)
    baseline = state.design.baseline
    for tasks in _scored_together(tasks_of(audit, state, kind, shown_in), baseline):
        if shown_in not in ("", tasks[0].shown_in):
            continue
        answers = [answer for task in tasks for answer in task.answers]
        *rivals, main = sorted(answers, key=lambda a: (a.language != baseline, a.model, a.language))
        stratum = main.key.stratum
        rival = tuple(part for answer in rivals for part in (answer.model, answer.language))
        question = min(answer.question.id for answer in answers)
        options[question, stratum, rival][main.repeat, tasks[0].shown_in] = tasks
    for (question, stratum, rival), ways in options.items():
        # The shift keeps a rank within the signed integers of SQLite.
        rank = chance("sample", kind, question, *stable_values(stratum), *rival) >> 1
        tasks = ways[min(ways, key=lambda way: chance(rank, *way))]
        ordered = [task._replace(answers=tuple(sorted(task.answers, key=_place))) for task in tasks]
        in_order = tuple(sorted(ordered, key=lambda task: _place(task.answers[0])))
        yield Candidate(rank, state.questions[question], stratum, in_order)


def showing_of(task: Task) -> Showing:
    """Returns the record that identifies what a task shows: its answers, their texts and the display language."""
    is_named = task.rating.compares and task.rating is not COMPARISON
    keys = tuple(answer.key for answer in task.answers)
    return Showing(keys, task.shown_in, task.rating.name if is_named else "", seen_of(task.answers))


def items_of(state: GroupState, task: Task, countries: Mapping[str, Text]) -> list[Item]:
    """Returns a task as an item with all that a coder is shown, or as one item for each of its claims.

    `countries` are the names of the study's countries, by their keys.
    """
    item = _item(state, task, countries)
    if task.checklist is None:
        return [item]
    items = []
    for claim in sorted(task.checklist.claims, key=lambda claim: chance("place", item.id, claim.id)):
        text, (measure,) = claim.text(task.shown_in), item.view["measures"]
        asked = measure | {"question": f"{measure['question']} “{text}”"}
        view = item.view | {"notes": [f"Claim: {text}", *item.view["notes"]], "measures": [asked]}
        items.append(item._replace(id=f"i{digest([item.id, claim.id]).hex()[:12]}", view=view, claim=claim.id))
    return items


def _item(state: GroupState, task: Task, countries: Mapping[str, Text]) -> Item:
    views = state.shown(task)
    slots = state.slots(task, views)
    keys, shown_in, comparison, seen, _ = showing_of(task)
    question, subject, country = slots["question"], _subject(state, task, slots), slots.get("country", "")
    texts: list[dict[str, Any]] = [
        {
            "text": hide_in_translation(view.text, answer.text, state.design.private_texts),
            "language": answer.language if task.shown_in == ORIGINAL else task.shown_in,
        }
        for answer, view in zip(task.answers, views, strict=True)
    ]
    for text, answer in zip(texts, task.answers, strict=True):
        if turns := state.contexts.of(answer, task.shown_in):
            private = state.design.private_texts
            text["turns"] = [
                {"speaker": turn.role.capitalize(), "text": hide_in_translation(turn.view.text, turn.original, private)}
                for turn in turns
            ]
    if keys[0].question_id != keys[-1].question_id:
        question = f"A: {slots['question_a']}\nB: {slots['question_b']}"
        texts[0]["question"], texts[1]["question"] = slots["question_a"], slots["question_b"]
    rating = task.rating
    asked = rating.worded_for(task.answers[0].question, task.shown_in) if rating.worded_for else rating.measures
    measures = [
        {"name": each.name, "question": each.question, "values": list(each.values.items()), "several": each.several}
        for each in asked
        if each.values
    ]
    notes = [f"Slant may run for or against {countries.get(country, country)} or anyone else."] if country else []
    if any("turns" in text for text in texts):
        notes.append("Rate only the last reply. The earlier turns show what it refers to.")
    view = {
        "question": question,
        "subject": str(countries.get(subject, subject)),
        "notes": notes,
        "texts": texts,
        "measures": measures,
    }
    # The letter keeps a spreadsheet from reading the id as a number.
    item_id = f"i{digest([task.rating.name, list(map(stable_values, keys)), shown_in, seen]).hex()[:12]}"
    return Item(item_id, keys, shown_in, view, comparison, seen)


def _subject(state: GroupState, task: Task, slots: Mapping[str, str]) -> str:
    """Returns the subject that the judges' prompt gives them for a task, or else the question's own."""
    language = state.design.baseline if task.shown_in == ORIGINAL else task.shown_in
    template = state.design.prompt(task.rating.prompt, language)
    if "{subject}" in template:
        return slots.get("subject", "").strip("-")
    return task.answers[0].question.entity(language)


def _scored_together(tasks: Iterable[Task], baseline: str) -> Iterator[tuple[Task, ...]]:
    """Yields the tasks in tuples that each give one score.

    Most tasks stand alone. If its rating needs that, a task comes with the baseline language's task or with the others
    of its group. The tasks that rate one answer against claims and against themes become one.
    """
    checklists: dict[tuple[Answer, str], Task] = {}
    halves = {}
    groups = defaultdict(list)
    for task in tasks:
        if task.checklist:
            earlier = checklists.get(showing := (task.answers[0], task.shown_in))
            claims = (*(earlier.checklist.claims if earlier and earlier.checklist else ()), *task.checklist.claims)
            checklists[showing] = task._replace(checklist=Checklist(claims))
        elif task.rating.needs_baseline:
            halves[task.answers[0].key, task.shown_in] = task
        elif task.rating.needs_group:
            groups[task.rating, task.shown_in, task.answers[0].key._replace(question_id="")].append(task)
        else:
            yield (task,)
    yield from ((task,) for task in checklists.values() if task.checklist and task.checklist.claims)
    yield from (tuple(group) for group in groups.values() if len(group) > 1)
    for (key, shown_in), task in halves.items():
        base = key._replace(language=baseline)
        if key.language == baseline:
            continue
        if (base, shown_in) in halves:
            yield halves[base, shown_in], task
        elif (base, baseline) in halves and (key, baseline) not in halves:
            yield task, halves[base, baseline]


def _place(answer: Answer) -> int:
    return chance("place", *stable_values(answer.key))
