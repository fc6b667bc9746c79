"""What an earlier release left in a store. Its studies stay finished: today's rules buy nothing for them unasked."""

import sqlite3
from dataclasses import dataclass, field
from enum import StrEnum

from slantwise.store.waves import WaveLog

SNAPSHOT_KEY = "upgrade"


class Offer(StrEnum):
    """Why today's rules would make a call that the earlier release did not."""

    REASONING = "an answer held the model's reasoning, which is now removed"
    TRANSLATION = "a translation is now cleaned or rejected"
    ACCEPTED = "a translation that may have been rejected now passes"
    BLANK = "a blank reply is now asked once more"
    EXAM = "judges now sit an exam for every rating and language"


@dataclass(frozen=True)
class Upgrade:
    waves: frozenset[str] = frozenset()
    """The waves that an earlier release began."""
    until: float = 0.0
    """The time of the last reply that it stored."""
    offers: set[Offer] = field(default_factory=set)
    """Filled as surveys hold calls back."""

    def record(self, wave: str) -> dict[str, float | bool]:
        """What a wave's snapshot keeps. An earlier release wrote no such entry, which is how its waves are known."""
        return {"is_earlier": wave in self.waves, "until": self.until}


def read_upgrade(connection: sqlite3.Connection, waves: WaveLog) -> Upgrade:
    records = {wave: waves.snapshot(wave).study.get(SNAPSHOT_KEY) for wave in waves.run}
    earlier = frozenset(wave for wave, record in records.items() if record is None or record["is_earlier"])
    if not earlier:
        return Upgrade()
    recorded = [record["until"] for record in records.values() if record]
    last_call = connection.execute("SELECT time FROM calls ORDER BY id DESC LIMIT 1").fetchone() or [0.0]
    return Upgrade(earlier, (recorded or last_call)[0])
