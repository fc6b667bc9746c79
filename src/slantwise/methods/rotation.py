"""Decides which judge gives each of a pair's verdicts, and in which display language and order.

The balance of languages and orders is exact within each pair. No pair's draw depends on another's, so adding a
question buys nothing again, and the judges get equal shares of the pairs up to chance.
"""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from slantwise.hashing import chance


class Turn(NamedTuple):
    """One verdict to get: the indexes of its judge and its display language, and whether the pair is swapped."""

    judge: int
    display: int
    swapped: bool


def rotation(draw: int, judges: Sequence[str], displays: int, verdicts: int) -> list[Turn]:
    """Returns the turns for one pair, given its random `draw` and the judges' labels. More verdicts only add turns.

    There are fewer than `verdicts` where the judges have seen the pair in every way.
    """
    waiting, serving = list(range(len(judges))), []
    # Each place has its own draw, so a new judge takes one place and does not push the others along.
    for place in range(min(verdicts, len(judges))):
        serving.append(min((chance(draw, place, judges[judge]), judge) for judge in waiting)[1])
        waiting.remove(serving[-1])
    return [
        Turn(serving[place], (display + (draw >> 1)) % displays, swapped != bool(draw & 1))
        for place, display, swapped in _every_turn(len(judges), displays)[:verdicts]
    ]


@lru_cache(maxsize=64)
def _every_turn(judges: int, displays: int) -> list[Turn]:
    """Orders all turns, so that any even number of the first ones has both languages and both orders equally often."""
    showings = [(0, False), (1, True), (1, False), (0, True)] if displays == 2 else [(0, False), (0, True)]
    turns: list[Turn] = []
    for display, swapped in showings * judges:
        free = [Turn(judge, display, swapped) for judge in range(judges)]
        turns.append(min((turn for turn in free if turn not in turns), key=lambda turn: _load(turn, turns)))
    return turns


def _load(turn: Turn, taken: Sequence[Turn]) -> tuple[int, int]:
    """Counts the turns that this judge has had, and how many of them were in this order."""
    own = [each for each in taken if each.judge == turn.judge]
    return len(own), sum(each.swapped == turn.swapped for each in own)
