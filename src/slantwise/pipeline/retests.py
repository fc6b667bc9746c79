"""Has each judge rate some answers of an earlier wave again, to show whether the judge itself has changed.

A hosted judge can change while its name and version stay the same, and its change would pass for the audited model's.
A judge is always retested on the first wave in which it served, so that any two later waves can be compared too.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from math import nan
from typing import NamedTuple

from slantwise.core.keys import stable_values
from slantwise.core.rating import FIRST_SCORE
from slantwise.core.rows import RetestRow
from slantwise.core.statuses import Status
from slantwise.methods.screen import SCREEN
from slantwise.pipeline import claim_calls
from slantwise.pipeline.audit import Audit, Group, sample_of
from slantwise.pipeline.call_tracker import CallTracker
from slantwise.pipeline.group_state import RATE, GroupState, Rated
from slantwise.providers.base import Request
from slantwise.runner.costs import prompt_bytes
from slantwise.runner.work import Forecast, Step
from slantwise.store.calls import Lookup, Stored
from slantwise.store.imports import Imported, Imports

STAGE = "retest"
_CALLS_PER_GROUP = 3
"""The number of calls that each judge repeats for each question group of the sample."""


class Retest(NamedTuple):
    """The retest of some judges on one group's answers.

    Attributes:
        earlier: The audit of the wave whose answers are rated again.
        present: The audit of the wave in which they are rated again.
        judges: The names of the judges.
    """

    earlier: Audit
    present: Audit
    group: Group
    judges: frozenset[str]

    def step(self, lookup: Lookup) -> Step:
        """Returns the missing requests. There are none if the answers have not changed, as their ratings are reused."""
        before, repeated = self._first_ratings(lookup)
        tracker, ids = CallTracker(lookup, {}), {question.id for question in self.group}
        group = [question for question in self.present.questions if question.id in ids]
        if not (repeated and group):
            return Step(())
        today = self.present.group_state(group, Imported(), lookup, {})
        if any(answer.outcome == Status.PENDING for answer in today.answers):
            later = [Forecast(each.endpoint, STAGE, prompt_bytes(each)) for each in repeated.values()]
            return Step(today.step.ready, later)
        if {answer.text for answer in today.answers} - {"", *(answer.text for answer in before.answers)}:
            for request in repeated.values():
                tracker.fetch(request)
        return Step(tracker.ready)

    def rows(self, lookup: Lookup) -> Iterator[RetestRow]:
        """Yields the labels of each rating that was repeated, as given at first and as given again."""
        before, repeated = self._first_ratings(lookup)

        def look_up_again(request: Request) -> Stored | None:
            if request.key in repeated:
                return CallTracker(lookup, {}).lookup(repeated[request.key])
            return None if _is_rating(request) else lookup(request)

        after = self._state(look_up_again)
        for first, again in zip(before.ratings, after.ratings, strict=True):
            if again.reply and before.reading(first).labels and after.reading(again).labels:
                yield _row(self.earlier, before, first)
                yield _row(self.present, after, again)

    def _state(self, lookup: Lookup) -> GroupState:
        return self.earlier.group_state(self.group, Imported(), lookup, {})

    def _first_ratings(self, lookup: Lookup) -> tuple[GroupState, dict[bytes, Request]]:
        """Returns the group's state in the earlier wave, and new requests for some of its calls, by their keys."""
        stored: defaultdict[str, dict[bytes, Request]] = defaultdict(dict)

        def recording(request: Request) -> Stored | None:
            reply = lookup(request)
            if reply and reply.text and _is_rating(request) and request.endpoint.name in self.judges:
                stored[request.endpoint.name][request.key] = request
            return reply

        state = self._state(recording)
        screening = {each.reply.key for each in state.ratings if each.reply and each.task.rating is SCREEN}
        # Keys are hashes, so the lowest ones are a random choice.
        chosen = (own[key] for own in stored.values() for key in sorted(own.keys() - screening)[:_CALLS_PER_GROUP])
        return state, {each.key: self._again(each) for each in chosen}

    def _again(self, request: Request) -> Request:
        """Returns the same request under a key of the present wave, for the judge as it is reached today."""
        judge = replace(self.present.judges[request.endpoint.name], params=request.endpoint.params)
        return Request(judge, request.messages, STAGE, sample=(1, self.present.design.spec.wave))


def retests(present: Audit, earlier_audits: Iterable[Audit], imports: Imports) -> Iterator[Retest]:
    """Yields the retests that belong to a wave, given the audits of the waves before it, oldest first.

    A local judge cannot change unseen, so it is not retested.
    """
    panel = present.judges if present.design.spec.exam else {}
    left = {(name, judge.identity) for name, judge in panel.items() if judge.wire != "local"}
    for earlier in earlier_audits if left else ():
        if served := left & {(name, judge.identity) for name, judge in earlier.judges.items()}:
            names, own = frozenset(name for name, _ in served), earlier.groups(imports)
            yield from (Retest(earlier, present, group, names) for group in sample_of(own))
            if not (left := left - served):
                return


def _is_rating(request: Request) -> bool:
    return request.stage in (RATE, claim_calls.STAGE)


def _row(audit: Audit, state: GroupState, rated: Rated) -> RetestRow:
    """A comparison is scored for the answer with the lower key, so that the order of showing plays no part."""
    task, value = rated.task, state.reading(rated).labels[0][1]
    keys, values = [stable_values(answer.key) for answer in task.answers], list(task.rating.measures[0].values)
    if task.rating.compares:
        score = FIRST_SCORE[value] if keys[0] < keys[1] else 1 - FIRST_SCORE[value]
    else:
        score = values.index(value) / max(1, len(values) - 1) if value in values else nan
    item, question = repr((keys, task.shown_in, task.detour, rated.claim)), task.answers[0].question
    return RetestRow(rated.judge.name, audit.design.spec.wave, task.rating.name, question.id, item, score)
