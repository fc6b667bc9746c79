"""Counts how many items each step of question generation drops, for the summary that the user sees."""

from dataclasses import dataclass, field
from typing import NamedTuple


class Stage(NamedTuple):
    """One step of a funnel, with the number of items that are left after it."""

    label: str
    dropped: int | None
    """The number of items dropped, or None for a stage that starts a new count."""
    left: int


@dataclass
class Funnel:
    """A running count of the items that are left after each step, which prints as a table followed by notes."""

    stages: list[Stage] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def start(self, label: str, count: int) -> None:
        self.stages.append(Stage(label, None, count))

    def drop(self, label: str, count: int) -> None:
        self.stages.append(Stage(label, count, self.stages[-1].left - count))

    def drop_if_any(self, label: str, count: int) -> None:
        if count:
            self.drop(label, count)

    def __str__(self) -> str:
        rows = [("", "dropped", "left")] + [
            (label, "", f"{left:,}") if dropped is None else (f"  {label}", f"{dropped:,}", f"{left:,}")
            for label, dropped, left in self.stages
        ]
        width = max(len(label) for label, _, _ in rows)
        lines = [f"{label:<{width}} {dropped:>11} {left:>11}" for label, dropped, left in rows]
        return "\n".join([*lines, *self.notes])
