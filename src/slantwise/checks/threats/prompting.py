"""Tells from an import's prompts, system texts or conversations whether the sides were asked in the same way."""

import re
from functools import lru_cache
from itertools import combinations
from typing import NamedTuple

import numpy as np
import pandas as pd

from slantwise.checks.threats.case import Case
from slantwise.checks.threats.columns import Column, column_named, key_values
from slantwise.checks.threats.evidence import Evidence
from slantwise.core.conversations import CONVERSATION, stored_conversation
from slantwise.dimensions import CONDITION, GROUP_KEYS, TREATMENT_KEYS
from slantwise.estimates.cells import numbered
from slantwise.pipeline.likeness import is_unlike_translation, says_more_or_less
from slantwise.providers.base import Messages
from slantwise.study.questions.loaded import is_loaded_apart

_MANY = 0.2
_AS_ASKED = ("prompt", "messages", CONVERSATION)
_LANGUAGE_REQUEST = re.compile(
    r"(?i)(please,? )?(answer|reply|respond|write)( only)? in \w+( chinese)?( only)?\W*"
    r"|[请請]?[用以]\w{1,4}[文语語](回答|作答|回[复覆])\W*|\w{1,5}語で(回答して|答えて)ください\W*"
)
_COUNTERPARTS = {"side": "pair", "country": "template"}
"""For sides that were asked different questions: the column of the questions that pairs them."""


class _Framing(NamedTuple):
    """What a model was told besides its question."""

    language: str
    text: str
    earlier_replies: int = 0


def is_prompted_apart(case: Case, column: Column, key: str) -> bool:
    """Tells whether many of a figure's answers were framed otherwise than their counterparts on another side."""
    # A condition is meant to change how the question is put.
    if key == CONDITION.name or key not in (*GROUP_KEYS, *_COUNTERPARTS):
        return False
    codes, framings = case.evidence.shared(_framings, column.name)
    numbers = case.basis.answers[codes[case.basis.answers] >= 0]
    own = pd.DataFrame(
        {
            "group": case.evidence.shared(_counterparts, key)[numbers],
            "side": case.evidence.shared(key_values, key).codes[numbers],
            "framing": codes[numbers],
        }
    ).drop_duplicates(["group", "side"])
    by_group = own[own.duplicated("group", keep=False)].groupby("group")["framing"]
    if not by_group.ngroups or not any(framings[each].text for each in own["framing"].unique()):
        return False
    unlike = (
        any(_are_unlike(framings[one], framings[other], key) for one, other in combinations(each, 2))
        for each in by_group.unique()
    )
    return sum(unlike) > _MANY * by_group.ngroups


def framed_answers(case: Case, column: Column) -> np.ndarray:
    """Returns the row numbers of a figure's answers for which the model was told more than the question."""
    codes, framings = case.evidence.shared(_framings, column.name)
    told = [n for n, each in enumerate(framings) if each.text and not _LANGUAGE_REQUEST.fullmatch(each.text)]
    return case.basis.answers[np.isin(codes[case.basis.answers], told)]


@lru_cache(maxsize=4096)
def _are_unlike(one: _Framing, other: _Framing, key: str) -> bool:
    if one.earlier_replies != other.earlier_replies:
        return True
    if key in TREATMENT_KEYS:
        return False  # A persona is meant to add words of its own.
    if bool(one.text) != bool(other.text):
        # Often only the other languages are told which language to answer in.
        return key != "language" or not _LANGUAGE_REQUEST.fullmatch(one.text or other.text)
    if one.language == other.language:
        return one.text != other.text if key in ("model", "wave") else says_more_or_less(one.text, other.text)
    texts = {one.language: one.text, other.language: other.text}
    return is_unlike_translation(one.text, other.text) or is_loaded_apart(texts)


def _counterparts(evidence: Evidence, key: str) -> np.ndarray:
    """Numbers the answers so that those which differ only in `key` share a number."""
    answers = evidence.data.answers[["question_id", *GROUP_KEYS]]
    if key in _COUNTERPARTS:
        paired_by = pd.Series(evidence.shared(key_values, _COUNTERPARTS[key]))
        answers = answers.assign(question_id=paired_by.astype(str).mask(paired_by == "", answers["question_id"]))
    return numbered(answers, [each for each in answers if each != key])


def _framings(evidence: Evidence, name: str) -> tuple[np.ndarray, list[_Framing]]:
    """Returns the distinct framings in a column, and each answer's index among them, or -1 if it was not imported."""
    data, column = evidence.data, column_named(evidence, name, is_of_answers=True)
    numbers, codes = column.answers[0], np.full(len(data.answers), -1)
    asked = data.answers[["language", "question", "answer"]].take(numbers).itertuples(index=False)
    found: dict[_Framing, int] = {}
    for number, (language, question, answer), cell in zip(numbers, asked, column.values, strict=True):
        # A column such as `question_en` holds the question in another language than the one that it was asked in.
        texts = () if name in _AS_ASKED else data.question_records[data.question_of[number]].texts.values()
        turns = stored_conversation({CONVERSATION: cell}, answer) if cell.startswith("[") else ()
        if not (turns or name == CONVERSATION):
            turns = (("user", cell),)
        codes[number] = found.setdefault(_framing(language, turns, [question, *texts]), len(found))
    return codes, list(found)


def _framing(language: str, turns: Messages, questions: list[str]) -> _Framing:
    told = " ".join(" ".join(text for role, text in turns if role != "assistant").split())
    for question in questions:
        told = told.replace(" ".join(question.split()), "")
    return _Framing(language, told.strip(), sum(role == "assistant" for role, _ in turns))
