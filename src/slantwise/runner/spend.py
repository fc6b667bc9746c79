"""Holds a run's expected and actual costs, with the sentences that report them to the user."""

from collections.abc import Callable
from typing import NamedTuple

from slantwise.core.wording import count, in_dollars


class Spend(NamedTuple):
    """The US dollars that all runs on a store have spent, may have spent, and have reserved."""

    known: float
    unconfirmed: float
    """The most that can have been billed for the attempts whose bill never came."""
    unconfirmed_tries: int
    held: float = 0.0
    """The dollars that are reserved for batches that have not been collected."""
    budget: float | None = None

    def __str__(self) -> str:
        parts = [f"{in_dollars(self.known)} is spent"]
        if self.unconfirmed_tries:
            parts.append(f"up to {in_dollars(self.unconfirmed)} more may have been billed")
        if self.held and self.budget is not None:
            parts.append(f"{in_dollars(self.held)} is set aside for batches")
        return ", and ".join(parts)


def unconfirmed_notes(tries: int, dollars: float) -> list[str]:
    """Returns a note on the attempts whose bill never came, if there are any."""
    if not tries:
        return []
    return [
        f"Besides the known spend, up to {in_dollars(dollars)} may have been billed for {count(tries, 'call')} whose "
        "bill never came, as after a timeout or an interrupted run. A budget counts that amount as spent."
    ]


class CostEstimate(NamedTuple):
    """What the calls that a study still has to send are expected to cost."""

    calls: int
    dollars: float
    """The expected cost of the calls whose price is known."""
    unpriced: list[str]
    """The models that have calls to make and no price."""
    budget: float | None

    def __str__(self) -> str:
        if not self.calls:
            return "Estimate: $0.00, since there are no new calls to make."
        unknown = f", and more for {', '.join(self.unpriced)}, whose price is unknown" if self.unpriced else ""
        budget = "There is no budget" if self.budget is None else f"The budget is {in_dollars(self.budget)}"
        return f"Estimate: about {in_dollars(self.dollars)} for {count(self.calls, 'call')}{unknown}. {budget}."


class RunTotal(NamedTuple):
    """What a run has cost, once it has ended or was interrupted."""

    dollars: float
    spend: Spend
    unpriced_calls: int
    """The number of the study's calls that were made without a price."""

    def __str__(self) -> str:
        spend = self.spend
        budget = "" if spend.budget is None else f", of a budget of {in_dollars(spend.budget)}"
        total = f"Total: {in_dollars(self.dollars)} spent in this run, and {in_dollars(spend.known)} in all{budget}."
        sentences = [total, *unconfirmed_notes(spend.unconfirmed_tries, spend.unconfirmed)]
        if self.unpriced_calls:
            sentences.append(f"The total leaves out {count(self.unpriced_calls, 'call')} whose price is unknown.")
        if spend.held:
            sentences.append("The batches that are still out are counted once they are collected.")
        return " ".join(sentences)


class CostListener(NamedTuple):
    """The functions that a run calls before it buys anything and after it has ended."""

    on_estimate: Callable[[CostEstimate], None] = lambda _: None
    """Called before anything is bought. It may raise an error to stop the run."""
    on_total: Callable[[RunTotal], None] = lambda _: None


SILENT = CostListener()
