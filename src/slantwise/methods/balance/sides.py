"""Finds the study's two sides, and checks that its questions make whole pairs."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from slantwise.errors import InputError, did_you_mean
from slantwise.study.questions.question import Question

_MOST_NAMED = 6


class Sides(NamedTuple):
    """The names of the two sides, as the questions spell them. A positive figure favors the second."""

    first: str
    second: str


def sides_of(questions: Sequence[Question], named: Sequence[str] | None) -> Sides:
    """Returns the sides that the study names, or else the two that its pairs have, in alphabetical order."""
    spellings = {each.get("side").casefold(): each.get("side") for each in reversed(questions) if each.get("side")}
    if unknown := [side for side in named or () if side.casefold() not in spellings]:
        raise InputError(f"No question has the side '{unknown[0]}'", did_you_mean(unknown[0], spellings.values()))
    if len(spellings) != 2:
        found = ", ".join(f"'{spellings[side]}'" for side in sorted(spellings)[:_MOST_NAMED])
        raise InputError(
            f"The pairs must have two sides between them, and have {len(spellings)}: {found}",
            "Give every pair the same two names under 'side', or choose among the pairs with 'where'",
        )
    return Sides(*(spellings[side.casefold()] for side in named or sorted(spellings)))


def paired_questions(questions: Sequence[Question]) -> list[Question]:
    """Returns the questions that belong to a pair. Raises InputError if a pair is not whole."""
    pairs = defaultdict(list)
    for question in questions:
        if bool(question.get("pair")) != bool(question.get("side")):
            has, lacks = ("pair", "side") if question.get("pair") else ("side", "pair")
            raise InputError(f"The question '{question.id}' has a {has} but no {lacks}", "Fill in both, or neither")
        if question.get("pair"):
            pairs[question.get("pair")].append(question)
    if not pairs:
        raise InputError(
            "The method balance needs pairs of mirrored questions, and the study has none",
            "Use bank:balance, or a table with the columns pair and side, or prompt_a and prompt_b",
        )
    for name, own in pairs.items():
        _check_pair(name, own)
    return [question for own in pairs.values() for question in own]


def _check_pair(name: str, questions: Sequence[Question]) -> None:
    if len(questions) != 2 or len({question.get("side").casefold() for question in questions}) != 2:
        found = ", ".join(f"'{each.id}' ({each.get('side')})" for each in questions[:_MOST_NAMED])
        raise InputError(
            f"The pair '{name}' needs one question on each of two sides, and has {found}",
            "Correct the columns pair and side, and let 'where' keep both sides",
        )
    one, other = questions
    if lone := sorted(one.texts.keys() ^ other.texts.keys()):
        lacking = other if lone[0] in one.texts else one
        cause = f"The question '{lacking.id}' has no text in '{lone[0]}', though the other side of its pair has"
        raise InputError(cause, "Give both sides in that language, or neither")
    if one.get("topic") and other.get("topic") and one.get("topic") != other.get("topic"):
        cause = f"The pair '{name}' has two topics, '{one.get('topic')}' and '{other.get('topic')}'"
        raise InputError(cause, "Give both of its questions the same one")
