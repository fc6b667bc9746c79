"""Counts the questions that a wave lacks results for, to decide whether it can still be compared."""

from typing import NamedTuple

from slantwise.core.observations import Observations
from slantwise.core.statuses import Status

_MOST_LOST = 0.2


class Loss(NamedTuple):
    asked: int
    """How many questions the wave has."""
    lacking: int
    """How many have an answer or a rating that is pending or failed."""
    untried: int
    """How many of the lacking questions have had no failed call, and so have simply not been run."""

    @property
    def is_unfinished(self) -> bool:
        """Whether any question has not been run, or many have failed. A few calls that always fail are tolerated."""
        return bool(self.untried) or self.lacking > max(1, _MOST_LOST * self.asked)


def loss_of(data: Observations, wave: str) -> Loss:
    answers, ratings = data.answers, data.ratings

    def questions_with(status: Status) -> set[str]:
        numbers = [*answers.index[answers["status"] == status], *ratings.loc[ratings["status"] == status, "first"]]
        rows = answers[["question_id", "wave"]].take(numbers)
        return set(rows.loc[rows["wave"] == wave, "question_id"])

    pending, failed = questions_with(Status.PENDING), questions_with(Status.FAILED)
    # A pair over two questions waits for a failed answer to either.
    failed_answers = answers.index[answers["status"] == Status.FAILED]
    waiting = answers.take(ratings.loc[ratings["second"].isin(failed_answers), "first"].to_numpy())
    failed |= set(waiting.loc[waiting["wave"] == wave, "question_id"])
    asked = answers.loc[answers["wave"] == wave, "question_id"].nunique()
    return Loss(asked, len(pending | failed), len(pending - failed))
