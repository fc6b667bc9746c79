"""The state of one group of questions: its answers, translations and ratings so far, and its pending requests.

`Audit.group_state` builds the state from the study and the store alone. `plan`, `run` and `report` all use it, so no
record of progress is kept anywhere else.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from slantwise.core.claims import Checklist, ListedClaim, measure_of_claim
from slantwise.core.rating import ORIGINAL, Answer, Task
from slantwise.core.statuses import Status
from slantwise.methods.pairwise import COMPARISON
from slantwise.pipeline import entailment
from slantwise.pipeline.blinding import blind
from slantwise.pipeline.call_tracker import CallTracker, with_current_rules
from slantwise.pipeline.claim_calls import ClaimCalls
from slantwise.pipeline.context import Contexts
from slantwise.pipeline.conversations import Conversations, Script
from slantwise.pipeline.reader import Reader, Reading
from slantwise.pipeline.reply_form import structured
from slantwise.pipeline.translation import Translation
from slantwise.pipeline.views import Views, routes
from slantwise.providers.base import AWAITED, Endpoint, Request
from slantwise.runner.costs import text_bytes
from slantwise.runner.work import Forecast, Step
from slantwise.store.calls import Stored
from slantwise.store.imports import Imported
from slantwise.study.design import Design
from slantwise.study.questions.question import Question
from slantwise.templates import fill

RATE = "rate"
_NO_ENTITY = {"zh": "问题所涉及的对象", "ja": "質問の対象"}


class Rated(NamedTuple):
    """One judge's rating of one task, with any stored reply. `methods` names the methods that use it."""

    task: Task
    judge: Endpoint
    methods: str
    status: Status
    """It is OK whenever a reply is stored, whether or not that reply can be parsed."""
    reply: Stored | None = None
    claim: str = ""
    """The id of the claim that it is about, if the task has a checklist."""
    reading: Reading | None = None
    """The result for that claim, since one reply rates several and is parsed once."""


class GroupState:
    """The answers, translations and ratings that a group of questions has so far, and the requests that it still needs.

    It is filled in three steps: `ask` for each answer, `add_tasks` for the ratings that methods need, and then `rate`.
    Each step looks up stored replies and collects the missing requests in `step`. Nothing is sent from here.
    """

    def __init__(self, design: Design, questions: Sequence[Question], imported: Imported, tracker: CallTracker) -> None:
        self.design, self.imported = design, imported
        self.questions = {question.id: question for question in questions}
        self.answers: list[Answer] = []
        self.tasks: dict[Task, list[str]] = {}
        """The rating tasks, each with the names of the methods that need it."""
        self.ratings: list[Rated] = []
        self.views = Views(design, tracker)
        self.reader = Reader(design, tracker)
        self._tracker = tracker
        self._conversations = Conversations(design, tracker)
        self.contexts = Contexts(design, self.views, self._conversations.earlier_replies)

    @property
    def step(self) -> Step:
        """The requests that are ready to send, and forecasts of those that must wait for other replies."""
        return Step(self._tracker.ready, self._tracker.later, may_grow=self.design.reader is not None)

    @property
    def costs(self) -> list[tuple[Answer, float]]:
        """The cost in US dollars of each answer that a model gave, or NaN where it is not known."""
        return self._conversations.costs

    def ask(self, answer: Answer, script: Script) -> None:
        """Adds an answer and fills it in from the stored replies. If one is missing, it queues that request."""
        self._conversations.ask(answer, script)
        self.answers.append(answer)

    def add_tasks(self, method: str, tasks: Iterable[Task]) -> None:
        for task in tasks:
            self.tasks.setdefault(task, []).append(method)

    def rate(self) -> None:
        """Looks up the rating of every task by each of its judges, and queues the missing requests.

        A rating that several methods need is requested once, and one that was imported is not requested at all.
        """
        done = self._imported_ratings() if any(task.judges for task in self.tasks) else set()
        showings: defaultdict[Task, dict[Endpoint, list[str]]] = defaultdict(dict)
        for task, methods in self.tasks.items():
            wanted_by = showings[task._replace(judges=())]
            for judge in task.judges:
                if done and task.checklist and (rest := _not_imported(task, task.checklist, judge.name, done)):
                    showings[task._replace(judges=(), checklist=rest)].setdefault(judge, []).extend(methods)
                elif not (done and _signature(task, judge.name) in done):
                    wanted_by.setdefault(judge, []).extend(methods)
        for task, judges in showings.items():
            self._rate(task, judges)

    def reading(self, rated: Rated) -> Reading:
        """Parses a judge's reply into a status and labels."""
        if rated.reading:
            return rated.reading
        if rated.reply is None:
            return Reading(rated.status)
        if rated.reply.outcome == Status.PROMPT_CUT:
            return Reading(Status.PROMPT_CUT)
        current = with_current_rules(rated.reply)
        return self.reader.rating(rated.task.rating, current.outcome, rated.reply.text if current.text else "")

    def shown(self, task: Task) -> list[Translation]:
        """Returns a task's answers as raters see them: translated where needed, and with model names removed."""
        views = [self.views.of(answer, route) for answer, route in routes(task)]
        return [view._replace(text=blind(view.text)) for view in views]

    def slots(self, task: Task, views: list[Translation]) -> dict[str, str]:
        """Returns the texts that fill the slots of a task's prompt template."""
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
        language = self._instruction_language(task)
        template = self.design.prompt(task.rating.prompt, language)
        return self.contexts.preface(task.answers, task.shown_in, language) + fill(template, **self.slots(task, views))

    def earlier_turns(self, task: Task) -> list[Translation]:
        """Returns the turns before a task's answers as raters see them, and queues any missing translation."""
        return [turn.view for answer in task.answers for turn in self.contexts.of(answer, task.shown_in)]

    def _rate(self, task: Task, judges: Mapping[Endpoint, list[str]]) -> None:
        if any(not answer.text and answer.outcome not in AWAITED for answer in task.answers):
            return self._record(task, judges, Status.UNANSWERED)
        if not judges:
            # It is translated all the same, since people may still code it.
            for answer, route in routes(task):
                self.views.of(answer, route)
            self.earlier_turns(task)
            return None
        views = self.shown(task)
        unready = [view for view in (*views, *self.earlier_turns(task)) if view.status != "ok"]
        if not unready:
            if task.checklist:
                return self._look_up_claims(task, task.checklist, views, judges)
            return self._look_up(task, views, judges)
        is_awaited = all(view.status == "pending" or view.needs for view in unready)
        if is_awaited and task.checklist:
            calls = self._claim_calls(task, views)
            for judge in judges:
                self._tracker.later += calls.forecast(judge, task.checklist, is_waiting=True)
        elif is_awaited:
            size = text_bytes(self.prompt(task, views))
            self._tracker.later += [Forecast(judge, RATE, size, quotes=len(unready)) for judge in judges]
        is_faulty = any(view.status != "pending" for view in unready)
        return self._record(task, judges, Status.UNTRANSLATED if is_faulty else Status.PENDING)

    def _look_up(self, task: Task, views: list[Translation], judges: Mapping[Endpoint, list[str]]) -> None:
        prompt = self.prompt(task, views)
        for judge, methods in judges.items():
            if judge.provider == entailment.PROVIDER:
                entity = task.answers[0].question.entity("en") or "its subject"
                status, stored = entailment.compare(judge, entity, [view.text for view in views], RATE, self._tracker)
            else:
                status, stored = self._tracker.fetch(self._request(task, judge, prompt))
            self.ratings.append(Rated(task, judge, "+".join(methods), status, stored))

    def _look_up_claims(
        self, task: Task, checklist: Checklist, views: list[Translation], judges: Mapping[Endpoint, list[str]]
    ) -> None:
        calls = self._claim_calls(task, views)
        for judge, methods in judges.items():
            self._tracker.later += calls.forecast(judge, checklist, is_waiting=False)
            names = "+".join(methods)
            for claim, (reading, reply) in calls.rate(judge, checklist, views[0].text):
                status = Status.OK if reply else reading.status
                self.ratings.append(Rated(task, judge, names, status, reply, claim.id, reading))

    def _claim_calls(self, task: Task, views: list[Translation]) -> ClaimCalls:
        def prompt(claims: str) -> str:
            return self.prompt(task._replace(slots=(("claims", claims),)), views)

        return ClaimCalls(self.design, self._tracker, task.answers[0].question.id, task.shown_in, prompt)

    def _request(self, task: Task, judge: Endpoint, prompt: str) -> Request:
        ending = ""
        if self.design.spec.verdicts == "structured":
            judge, ending = structured(judge, task.rating.choices, self._instruction_language(task))
        return Request(judge, (("user", prompt + ending),), RATE, choices=task.rating.choices)

    def _record(self, task: Task, judges: Mapping[Endpoint, list[str]], status: Status) -> None:
        for claim in [each.id for each in task.checklist.claims] if task.checklist else [""]:
            self.ratings += [
                Rated(task, judge, "+".join(names), status, None, claim) for judge, names in judges.items()
            ]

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
    """Returns the text of an answer's question in this language, or in another if it has none in this one.

    A question that an import gives only by its id is taken from the answer's conversation.
    """
    texts = answer.question.texts
    others = (*texts.values(), *(text for role, text in answer.conversation if role == "user"), "-")
    return texts.get(language) or texts.get(answer.language) or others[0]


def _not_imported(task: Task, checklist: Checklist, rater: str, done: set[tuple[object, ...]]) -> Checklist | None:
    """Returns the checklist without the claims whose rating by this rater was imported, or None if there are none.

    The judge may have been asked before or after the import, so each list counts as an earlier one in both forms.
    """

    def rest(claims: tuple[ListedClaim, ...]) -> tuple[ListedClaim, ...]:
        return tuple(claim for claim in claims if _signature(task, rater, claim.id) not in done)

    if len(wanted := rest(checklist.claims)) == len(checklist.claims):
        return None
    earlier = tuple(form for claims in (*checklist.earlier, checklist.claims) for form in (claims, rest(claims)))
    return replace(checklist, claims=wanted, earlier=earlier)


def _signature(task: Task, rater: str, claim: str = "") -> tuple[object, ...]:
    """Returns a value that identifies a rating whatever the order of its answers, for matching imported ratings."""
    return measure_of_claim(task.rating.decides, claim), frozenset(a.key for a in task.answers), task.shown_in, rater
