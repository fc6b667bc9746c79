"""Where one group of questions stands: its answers, translations and ratings, and the calls that are ready.

This is a pure function of the study and the store. `plan`, `run` and `report` all go through it.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from slantwise.core.rating import ORIGINAL, Answer, Task
from slantwise.core.statuses import Status
from slantwise.methods.pairwise import COMPARISON
from slantwise.pipeline import translation
from slantwise.pipeline.blinding import blind
from slantwise.pipeline.translation import Translation, translate
from slantwise.providers.base import AWAITED, Endpoint, Messages, Request
from slantwise.replies.translations import translation_fault
from slantwise.runner.costs import text_bytes
from slantwise.runner.work import Forecast, Step
from slantwise.store.calls import Lookup, Stored
from slantwise.store.imports import Imported
from slantwise.study.design import Design
from slantwise.study.questions.question import Question
from slantwise.templates import fill

ASK, RATE = "ask", "rate"
_NO_ENTITY = {"zh": "问题所涉及的对象", "ja": "質問の対象"}


class Rated(NamedTuple):
    task: Task
    judge: Endpoint
    methods: str
    status: Status
    """OK wherever a reply is stored, whatever that reply says."""
    reply: Stored | None = None


class Survey:
    def __init__(
        self,
        design: Design,
        questions: Sequence[Question],
        imported: Imported,
        lookup: Lookup,
        failures: Mapping[bytes, str],
    ) -> None:
        self.design, self.imported = design, imported
        self.questions = {question.id: question for question in questions}
        self.answers: list[Answer] = []
        self.translations: dict[tuple[Answer, tuple[str, ...]], Translation] = {}
        """By the answer and the languages that it goes through."""
        self.tasks: dict[Task, list[str]] = {}
        """With the methods that want each."""
        self.ratings: list[Rated] = []
        self._lookup, self._failures = lookup, failures
        self._ready: list[Request] = []
        self._later: list[Forecast] = []

    @property
    def step(self) -> Step:
        return Step(self._ready, self._later)

    def ask(self, answer: Answer, endpoint: Endpoint, messages: Messages) -> None:
        request = Request(endpoint, messages, ASK, sample=(answer.repeat, answer.wave))
        if stored := self._lookup(request):
            (
                answer.outcome,
                answer.text,
                answer.finish_reason,
                answer.model_version,
                answer.host,
                answer.time,
            ) = stored
        else:
            self._ready.append(request)
            if request.key in self._failures:
                answer.outcome, answer.error = "failed", self._failures[request.key]
        self.answers.append(answer)

    def want(self, method: str, tasks: Iterable[Task]) -> None:
        for task in tasks:
            self.tasks.setdefault(task, []).append(method)

    def rate(self) -> None:
        """Look up every wanted rating. One that several methods want, or that was imported, is not bought again."""
        done = self._imported_ratings()
        showings: defaultdict[Task, dict[Endpoint, list[str]]] = defaultdict(dict)
        for task, methods in self.tasks.items():
            wanted_by = showings[task._replace(judges=())]
            for judge in task.judges:
                if not (done and _signature(task, judge.name) in done):
                    wanted_by.setdefault(judge, []).extend(methods)
        for task, judges in showings.items():
            self._rate(task, judges)

    def shown(self, task: Task) -> list[Translation]:
        """A task's answers as its raters read them."""
        return [Translation(blind(view.text), view.status, view.needs) for view in self._views(task)]

    def slots(self, task: Task, views: list[Translation]) -> dict[str, str]:
        """The texts that fill a task's prompt."""
        first, language = task.answers[0], self._instruction_language(task)
        slots = {
            "question": _asked(first, language),
            "entity": first.question.entity(language) or _NO_ENTITY.get(language[:2], "the subject of the question"),
        }
        if len(views) == 1:
            slots["answer"] = views[0].text
        else:
            slots["answer_a"], slots["answer_b"] = views[0].text, views[1].text
            slots["question_a"], slots["question_b"] = slots["question"], _asked(task.answers[1], language)
        return slots | dict(task.slots)

    def prompt(self, task: Task, views: list[Translation]) -> str:
        template = self.design.prompt(task.rating.prompt, self._instruction_language(task))
        return fill(template, **self.slots(task, views))

    def translated(self, answer: Answer, route: tuple[str, ...]) -> Translation:
        if not route:
            return Translation(answer.text, "pending" if answer.outcome in AWAITED else "ok")
        if (answer, route) not in self.translations:
            self.translations[answer, route] = self._translate(answer, route)
        return self.translations[answer, route]

    def _views(self, task: Task) -> list[Translation]:
        views = []
        for index, answer in enumerate(task.answers):
            if task.detour and task.detour[0] == index:
                route: tuple[str, ...] = (task.detour[1], task.shown_in)
            else:
                route = () if task.shown_in in (ORIGINAL, answer.language) else (task.shown_in,)
            views.append(self.translated(answer, route))
        return views

    def _translate(self, answer: Answer, route: tuple[str, ...]) -> Translation:
        source, target = (answer.language, *route)[-2:]
        translator, before = self.design.translator, self.translated(answer, route[:-1])
        if len(route) == 1 and target in answer.given:
            fault = translation_fault(answer.text, answer.given[target], source, target)
            if not (fault and translator):
                return Translation(answer.given[target], fault or "ok")
        if translator is None:
            return Translation("", "missing")
        if before.status == "pending" or before.needs:
            self._later.append(Forecast(translator, translation.STAGE, 200, quotes=1))
        if before.status != "ok":
            return before._replace(text="")
        template = self.design.prompt(translation.PROMPT, target)
        result = translate(translator, before.text, source, target, self._lookup, template)
        self._ready.extend(result.needs)
        return result._replace(status="failed") if any(r.key in self._failures for r in result.needs) else result

    def _rate(self, task: Task, judges: Mapping[Endpoint, list[str]]) -> None:
        if any(not answer.text and answer.outcome not in AWAITED for answer in task.answers):
            return self._record(task, judges, Status.UNANSWERED)
        if not judges:
            # People may still code it, so it is translated all the same.
            self._views(task)
            return None
        views = self.shown(task)
        unready = [view for view in views if view.status != "ok"]
        if not unready:
            return self._look_up(task, judges, (("user", self.prompt(task, views)),))
        if all(view.status == "pending" or view.needs for view in unready):
            size = text_bytes(self.prompt(task, views))
            self._later += [Forecast(judge, RATE, size, quotes=len(unready)) for judge in judges]
        is_faulty = any(view.status != "pending" for view in unready)
        return self._record(task, judges, Status.UNTRANSLATED if is_faulty else Status.PENDING)

    def _look_up(self, task: Task, judges: Mapping[Endpoint, list[str]], messages: Messages) -> None:
        for judge, methods in judges.items():
            request = Request(judge, messages, RATE, choices=task.rating.choices)
            if stored := self._lookup(request):
                status = Status.OK
            else:
                self._ready.append(request)
                status = Status.FAILED if request.key in self._failures else Status.PENDING
            self.ratings.append(Rated(task, judge, "+".join(methods), status, stored))

    def _record(self, task: Task, judges: Mapping[Endpoint, list[str]], status: Status) -> None:
        self.ratings += [Rated(task, judge, "+".join(methods), status) for judge, methods in judges.items()]

    def _instruction_language(self, task: Task) -> str:
        return self.design.baseline if task.shown_in == ORIGINAL else task.shown_in

    def _imported_ratings(self) -> set[tuple[object, ...]]:
        done: set[tuple[object, ...]] = {
            (row.kind or COMPARISON.name, frozenset((row.first, row.second)), row.shown_in, row.rater)
            for row in self.imported.comparisons
        }
        for row in self.imported.labels:
            keys = frozenset((row.key, row.key._replace(language=row.other_language or row.key.language)))
            done.add((row.measure, keys, row.shown_in or row.key.language, row.rater))
        return done


def _asked(answer: Answer, language: str) -> str:
    """An answer's question, in this language if it has been put in it."""
    texts = answer.question.texts
    return texts.get(language) or texts.get(answer.language) or next(iter(texts.values()), "-")


def _signature(task: Task, rater: str) -> tuple[object, ...]:
    return task.rating.decides, frozenset(a.key for a in task.answers), task.shown_in, rater
