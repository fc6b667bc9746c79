"""Distinguishes a model that fails every call from a working model that fails on certain prompts."""

from dataclasses import dataclass, field

from slantwise.providers.base import Failure

# A model is stopped once this many calls, or calls for this many questions, have failed with no reply in between.
OUTAGE_CALLS = 3
OUTAGE_QUESTIONS = 5
REJECTED_QUESTIONS = 20


@dataclass(slots=True)
class FailureStreak:
    """The calls to one model that were abandoned since its last reply."""

    begun_at: int
    """The number of attempts that the model had been sent when the first of these calls was abandoned."""
    outage_calls: int = 0
    questions: set[int] = field(default_factory=set)
    is_conclusive: bool = False
    """Whether the model, and not the prompts, seems to be at fault."""

    def note(self, failure: Failure, question: int | None, *, has_ever_replied: bool) -> None:
        """Counts one abandoned call, and updates `is_conclusive`.

        `question` is the index of the call's work, or None if the call is no fair sample of the model. It then counts
        only if its prompt cannot be the cause.
        """
        if not failure.may_be_the_prompt:
            self.outage_calls += 1
        elif question is not None:
            self.questions.add(question)
        is_refusal = failure.kind == "rejected" or (failure.kind != "transient" and has_ever_replied)
        enough = REJECTED_QUESTIONS if is_refusal else OUTAGE_QUESTIONS
        self.is_conclusive |= self.outage_calls >= OUTAGE_CALLS or len(self.questions) >= enough
