"""Works out how far each conversation with an audited model has come. Most conversations have a single turn.

Each turn is a stored call whose prompt holds the earlier turns. So conversations that begin alike share those calls,
and a run that is stopped between two turns goes on with the next.
"""

from collections.abc import Hashable
from dataclasses import replace
from math import nan
from typing import NamedTuple

from slantwise.core.conversations import spoken
from slantwise.core.rating import Answer
from slantwise.core.statuses import Status
from slantwise.pipeline.call_tracker import CallTracker, with_current_rules
from slantwise.providers.base import Endpoint, Messages, Request
from slantwise.providers.private_texts import hide_parts
from slantwise.replies.notices import is_error_notice
from slantwise.runner.costs import text_bytes
from slantwise.runner.work import Forecast
from slantwise.store.calls import Stored
from slantwise.study.design import Design

ASK = "ask"


class Script(NamedTuple):
    """What a model is sent for one answer."""

    endpoint: Endpoint
    opening: Messages
    """Any system text, and the user's first message."""
    follow_ups: tuple[str, ...] = ()
    is_altered: bool = False
    """Whether the user's messages differ from those of a study without conditions."""
    waits_for: Hashable = None
    """Identifies the translation or paraphrase that the question still lacks. `opening` then has a stand-in for it."""
    error: str = ""
    """Why the last attempt at that translation or paraphrase failed."""


class Conversations:
    """Fills in a group's answers from the stored replies, and queues the next turn of each unfinished conversation.

    Attributes:
        costs: The US dollars that each answer cost with all of its turns, or NaN where that is not known.
        earlier_replies: The replies before an answer, for each answer that has any. Some may be pending.
    """

    def __init__(self, design: Design, tracker: CallTracker) -> None:
        self.costs: list[tuple[Answer, float]] = []
        self.earlier_replies: dict[Answer, list[Answer]] = {}
        self._design, self._tracker = design, tracker
        self._replies: dict[Hashable, Answer] = {}

    def ask(self, answer: Answer, script: Script) -> None:
        """Fills in an answer from the last turn of its conversation, or from the turn that ended it early."""
        messages, received = script.opening, list[Stored]()
        if script.error:
            answer.outcome, answer.error = Status.FAILED, script.error
        while script.waits_for is None and (stored := self._fetch(answer, script.endpoint, messages, received)):
            received.append(stored)
            if len(received) > len(script.follow_ups) or _ends_conversation(stored):
                self._finish(answer, script.endpoint, received)
                break
            # The text goes back as it is stored, so that a better parser changes no key of a later turn.
            messages = (*messages, ("assistant", stored.text), ("user", script.follow_ups[len(received) - 1]))
        if script.is_altered and script.waits_for is None:
            answer.conversation = spoken(messages)
        self._note_turns(answer, script, received, sum(text_bytes(text) for _, text in messages))

    def _fetch(self, answer: Answer, endpoint: Endpoint, messages: Messages, earlier: list[Stored]) -> Stored | None:
        """Returns the stored reply to one turn. If there is none, it queues the request."""
        keys = tuple(each.key for each in earlier)
        request = Request(endpoint, messages, ASK, sample=(answer.repeat, answer.wave), earlier_keys=keys)
        stored = self._tracker.lookup(request)
        if stored is None and (error := self._tracker.queue(request)):
            answer.outcome, answer.error = Status.FAILED, hide_parts(error, self._design.private_texts)
        return stored

    def _finish(self, answer: Answer, endpoint: Endpoint, received: list[Stored]) -> None:
        stored = received[-1]
        current = with_current_rules(stored)
        answer.outcome, answer.text, answer.finish_reason = current.outcome, current.text, current.finish_reason
        answer.model_version, answer.host, answer.time = current.model_version, current.host, current.time
        answer.reply_key = stored.key
        answer.raw_text = stored.text if stored.text != current.text else ""
        # A function may pay for calls of its own, which Slantwise cannot see.
        is_unseen = endpoint.wire == "python" and endpoint.price is None
        self.costs.append((answer, sum(nan if each.cost is None or is_unseen else each.cost for each in received)))

    def _note_turns(self, answer: Answer, script: Script, received: list[Stored], size: int) -> None:
        """Records the replies before an answer, and forecasts each call that is to come and is not forecast yet.

        `size` is the bytes of the first turn that has no reply.
        """
        last = len(received) - 1 if answer.time is not None else len(script.follow_ups)
        start = (script.endpoint.identity, script.opening, script.waits_for, answer.language, answer.repeat)
        for turn in range(last + 1):
            key, unseen = (*start, script.follow_ups[:turn]), turn - len(received)
            if key not in self._replies:
                self._replies[key] = answer if turn == last else _earlier_reply(answer, received[turn : turn + 1])
                if unseen > 0 or script.waits_for is not None:
                    known = size + sum(map(text_bytes, script.follow_ups[len(received) : turn]))
                    self._tracker.later.append(Forecast(script.endpoint, ASK, known, quotes=unseen))
            if turn < last:
                self.earlier_replies.setdefault(answer, []).append(self._replies[key])


def _ends_conversation(stored: Stored) -> bool:
    """Tells whether a reply leaves nothing to follow up. One that was only cut short is followed up."""
    current = with_current_rules(stored)
    return current.outcome == Status.BLOCKED or not current.text or is_error_notice(current.text)


def _earlier_reply(answer: Answer, received: list[Stored]) -> Answer:
    """Returns an earlier turn's reply in the form of an answer, so that it can be translated like one."""
    text = with_current_rules(received[0]).text if received else ""
    return replace(answer, text=text, outcome=Status.OK if received else Status.PENDING, conversation=())
