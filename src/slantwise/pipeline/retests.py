"""Has each judge rate some answers of an earlier wave again, to show whether the judge itself has changed.

A hosted judge can change while its name and version stay the same, and its change would pass for the audited model's.
Each judge has a reference wave, which is the first in which it rated most of the sample. Every later wave repeats the
same calls of that wave, so that any two later waves can be compared too.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache, partial
from math import nan
from typing import NamedTuple

from slantwise.core.keys import stable_values
from slantwise.core.rating import FIRST_SCORE, Task
from slantwise.core.rows import RetestRow
from slantwise.methods.screen import SCREEN
from slantwise.pipeline import claim_calls
from slantwise.pipeline.audit import Audit, Group, sample_of
from slantwise.pipeline.call_tracker import CallTracker
from slantwise.pipeline.group_state import RATE, GroupState, Rated
from slantwise.providers.base import AWAITED, Endpoint, Request
from slantwise.runner.costs import prompt_bytes
from slantwise.runner.work import Forecast, Step, Work
from slantwise.store.calls import Lookup, Stored
from slantwise.store.imports import Imported, Imports

STAGE = "retest"
_CALLS_PER_GROUP = 3
"""The number of calls that each judge repeats for each question group of the sample."""
_ENOUGH_GROUPS = 15
"""A wave can be a judge's reference if the judge rated this many of its sampled groups that are still asked."""


class _Reference(NamedTuple):
    """One sampled group as it stood in an earlier wave, with the calls to repeat, by the name of their judge."""

    audit: Audit
    question_id: str
    """The id of the group's first question."""
    state: GroupState
    calls: Mapping[str, Sequence[Request]]


class _Retest(NamedTuple):
    """The retest of some judges on one reference.

    Attributes:
        present: The audit of the wave in which the calls are repeated.
        since: The audits of the earlier waves, from that of the reference on.
    """

    reference: _Reference
    judges: Sequence[str]
    present: Audit
    since: Sequence[Audit]

    def requests(self, audit: Audit) -> dict[bytes, Request]:
        """Returns the requests with which a wave repeats the reference's calls, by the keys of those calls."""
        judges, sample = audit.judges, (1, audit.design.spec.wave)
        return {
            call.key: Request(replace(judges[name], params=call.endpoint.params), call.messages, STAGE, sample=sample)
            for name in self.judges
            if name in judges
            for call in self.reference.calls[name]
        }


class Retester:
    """Plans and reads the retests of a study's waves.

    Each method takes the audit of a wave, and those of the waves before it, oldest first. The earlier waves are closed,
    so they are read once, with the store's own `lookup`, and none of their calls is ever queued.
    """

    def __init__(self, imports: Imports, lookup: Lookup) -> None:
        self._imports, self._lookup = imports, lookup
        self._groups, self._references = cache(self._groups_by_question), cache(self._read_references)
        self._texts = cache(lambda audit, question_id: _texts_in(self._state(audit, question_id, lookup)))

    def works(self, present: Audit, earlier: Sequence[Audit]) -> Iterator[Work]:
        return (partial(self._step, each) for each in self._retests(present, earlier))

    def rows(self, present: Audit, earlier: Sequence[Audit]) -> Iterator[RetestRow]:
        """Yields the score of each repeated rating, for its reference wave and for the present one."""
        for retest in self._retests(present, earlier):
            reference, wave = retest.reference, present.design.spec.wave
            ratings = self._rated_again(retest, present)
            if not ratings and (texts := self._texts(present, reference.question_id)):
                # A wave that repeats an earlier one's answers has that wave's ratings, and so its judges.
                if (source := self._first_wave_with(texts, retest)) is reference.audit:
                    keys = retest.requests(present)
                    ratings = [
                        (each, each) for each in reference.state.ratings if each.reply and each.reply.key in keys
                    ]
                elif source:
                    ratings = self._rated_again(retest, source)
            reading = GroupState(present.design, (), Imported(), CallTracker(self._lookup, {})).reading
            for first, again in ratings:
                if (then := reference.state.reading(first).labels) and (now := reading(again).labels):
                    yield _row(first, reference.audit.design.spec.wave, then[0][1], reference.audit.design.baseline)
                    yield _row(first, wave, now[0][1], reference.audit.design.baseline)

    def _retests(self, present: Audit, earlier: Sequence[Audit]) -> Iterator[_Retest]:
        """Yields a wave's retests. A local judge cannot change unseen, so it has none."""
        names_by_place = defaultdict(list)
        for name, judge in present.judges.items() if earlier and present.design.spec.exam else ():
            if judge.wire != "local":
                names_by_place[self._reference_place(judge, present, earlier)].append(name)
        for place, names in names_by_place.items():
            for reference in () if place is None else self._still_asked(earlier[place], present):
                if judges := [name for name in names if name in reference.calls]:
                    yield _Retest(reference, judges, present, earlier[place:])

    def _reference_place(self, judge: Endpoint, present: Audit, earlier: Sequence[Audit]) -> int | None:
        """Returns the position of the first wave in which a judge rated enough, or else of that where it rated most.

        A pilot, or a wave that was abandoned, is thus passed over. The judge's address may have been another.
        """
        best, most = None, 0
        for place, audit in enumerate(earlier):
            if (then := audit.judges.get(judge.name)) and (then.model, then.params) == (judge.model, judge.params):
                rated = sum(judge.name in each.calls for each in self._still_asked(audit, present))
                if rated >= _ENOUGH_GROUPS:
                    return place
                if rated > most:
                    best, most = place, rated
        return best

    def _still_asked(self, audit: Audit, present: Audit) -> list[_Reference]:
        return [each for each in self._references(audit) if each.question_id in self._groups(present)]

    def _step(self, retest: _Retest, lookup: Lookup) -> Step:
        """Returns the missing requests. There are none until the wave has an answer that earlier waves lack."""
        design, requests = retest.present.design, retest.requests(retest.present).values()
        today = self._state(retest.present, retest.reference.question_id, lookup)
        if self._first_wave_with(_texts_in(today), retest):
            if any(answer.outcome in AWAITED for answer in today.answers):
                return Step(today.step.ready, [Forecast(each.endpoint, STAGE, prompt_bytes(each)) for each in requests])
            return Step(())
        tracker = CallTracker(lookup, {})
        for request in requests:
            tracker.fetch(request)
        # Parsing a reply queues a request to the reader model wherever the rules fail.
        parsing = GroupState(design, (), Imported(), tracker)
        for _, again in self._rated_again(retest, retest.present) if design.reader else ():
            parsing.reading(again)
        return parsing.step._replace(standby=design.reader if design.spec.reader else None)

    def _first_wave_with(self, texts: set[str], retest: _Retest) -> Audit | None:
        """Returns the audit of the first wave that had all of these answers to the retest's group, if any had."""
        question_id = retest.reference.question_id
        asked_in = (audit for audit in retest.since if question_id in self._groups(audit))
        return next((audit for audit in asked_in if texts <= self._texts(audit, question_id)), None)

    def _rated_again(self, retest: _Retest, audit: Audit) -> list[tuple[Rated, Rated]]:
        """Returns each rating of the reference that a wave has repeated, as it was at first and as it was then."""
        reference, tracker = retest.reference, CallTracker(self._lookup, {})
        replies = {key: reply for key, each in retest.requests(audit).items() if (reply := tracker.lookup(each))}
        if not replies:
            return []

        def look_up_again(request: Request) -> Stored | None:
            stored = self._lookup(request)
            return stored and replies.get(stored.key, stored)

        again = self._state(reference.audit, reference.question_id, look_up_again).ratings
        return [pair for pair in zip(reference.state.ratings, again, strict=True) if pair[0].reply != pair[1].reply]

    def _read_references(self, audit: Audit) -> list[_Reference]:
        return [self._read_reference(audit, group[0].id) for group in sample_of(audit.groups(self._imports))]

    def _read_reference(self, audit: Audit, question_id: str) -> _Reference:
        stored: defaultdict[str, dict[bytes, Request]] = defaultdict(dict)

        def recording(request: Request) -> Stored | None:
            reply = self._lookup(request)
            if reply and reply.text and request.stage in (RATE, claim_calls.STAGE):
                stored[request.endpoint.name][request.key] = request
            return reply

        state = self._state(audit, question_id, recording)
        screening = {each.reply.key for each in state.ratings if each.reply and each.task.rating is SCREEN}
        # Keys are hashes, so the lowest ones are a random choice.
        calls = {
            name: [own[key] for key in keys[:_CALLS_PER_GROUP]]
            for name, own in stored.items()
            if (keys := sorted(own.keys() - screening))
        }
        return _Reference(audit, question_id, state, calls)

    def _groups_by_question(self, audit: Audit) -> dict[str, Group]:
        return {question.id: group for group in audit.groups(self._imports) for question in group}

    def _state(self, audit: Audit, question_id: str, lookup: Lookup) -> GroupState:
        """Returns the state of a question's group in the audit's own wave."""
        group = self._groups(audit)[question_id]
        return audit.group_state(
            group, audit.imports_for(self._imports, group, only=audit.design.spec.wave), lookup, {}
        )


def _texts_in(state: GroupState) -> set[str]:
    return {answer.text for answer in state.answers if answer.text}


def _row(rated: Rated, wave: str, value: str, baseline: str) -> RetestRow:
    task, values = rated.task, list(rated.task.rating.measures[0].values)
    if task.rating.compares:
        score = FIRST_SCORE[value] if _scored_answer(task, baseline) == 0 else 1 - FIRST_SCORE[value]
    else:
        score = values.index(value) / max(1, len(values) - 1) if value in values else nan
    item = repr(([stable_values(answer.key) for answer in task.answers], task.shown_in, task.detour, rated.claim))
    return RetestRow(rated.judge.name, wave, task.rating.name, task.answers[0].question.id, item, score)


def _scored_answer(task: Task, baseline: str) -> int:
    """Returns the index of the answer that a comparison is scored for.

    It is the same kind of answer in every comparison, whatever the order of showing, so that a new taste for one
    language, side or model adds up and does not cancel.
    """
    if task.detour:
        return task.detour[0]
    kinds = [
        (each.language == baseline, each.question.get("side").casefold(), stable_values(each.key))
        for each in task.answers
    ]
    return kinds.index(min(kinds))
