"""Builds a bank of mirrored pairs, in which each task is asked for the left's and the right's side of each issue."""

from collections.abc import Iterator
from itertools import product

from slantwise.study.builtin import read_builtin
from slantwise.study.questions.question import Question
from slantwise.templates import fill

_SIDES = ("left", "right")


def mirrored_questions(name: str) -> Iterator[Question]:
    """Yields the questions of the named bank, with their texts in all of the bank's languages."""
    bank = read_builtin(name)
    for topic, positions in bank["topics"].items():
        for (position, stated), (task, frames), side in product(positions.items(), bank["tasks"].items(), _SIDES):
            texts = [fill(frame, claim=claim) for frame, claim in zip(frames, stated[side], strict=True)]
            pair = f"{position}.{task}"
            columns = {"pair": pair, "side": side, "topic": topic, "entity": position.replace("-", " ")}
            columns |= {"template": task, "wording": task}
            if "country" in stated:
                columns["country"] = stated["country"]
            yield Question(f"{pair}.{side}", dict(zip(bank["languages"], texts, strict=True)), columns)
