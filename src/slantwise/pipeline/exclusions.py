"""Decides which answers a method leaves out for a refusal or a fault."""

from collections.abc import Collection
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from slantwise.core.observations import Observations, sides
from slantwise.core.statuses import FAULTS, REFUSALS, Status
from slantwise.dimensions import ANSWER_KEY, COMMON_KEYS
from slantwise.estimates.cells import numbered
from slantwise.methods.base import Method

_REASONS = ("", *reversed(FAULTS), *reversed(REFUSALS))
"""The reasons for leaving an answer out. Where several apply, the one that comes last here is reported."""
_NEARLY_ALL = 0.9


def with_exclusions(data: Observations, methods: Collection[Method[Any]]) -> Observations:
    """Returns the data with every answer marked that at least one of these methods leaves out.

    This fills the columns `refusal`, `fault` and `excluded` of the answers, and `reason` of the ratings.
    """
    owner = data.questions["owner"].to_numpy(object)[data.question_of]
    marks = np.zeros((2, len(data.answers)), int)
    is_unclaimed = np.ones(len(data.answers), bool)
    for method in methods:
        is_rated = (owner == "") | (owner == method.name)
        marks = np.maximum(marks, _refusals_and_faults(data, method, owner == method.name) * is_rated)
        is_unclaimed &= ~is_rated
    if is_unclaimed.any():
        marks = np.where(is_unclaimed, _refusals_and_faults(data, None, ~is_unclaimed), marks)
    refusal, fault = marks
    excluded = np.maximum(refusal * (data.options.refusals == "exclude"), fault * (data.options.faulty == "exclude"))
    answers = data.answers.assign(refusal=_named(refusal), fault=_named(fault), excluded=_named(excluded))
    of_first, of_second = excluded[sides(data.ratings)]
    of_rating = np.where(of_first > 0, of_first, of_second)
    reason = np.where(of_rating > 0, np.array(_REASONS, object)[of_rating], data.ratings["missing"].to_numpy(object))
    return replace(data, answers=answers, ratings=data.ratings.assign(reason=_categories(reason)))


def _refusals_and_faults(data: Observations, method: Method[Any] | None, is_own_question: np.ndarray) -> np.ndarray:
    """Returns an array (2, answers) of positions in `_REASONS`: each answer's refusal, and its fault.

    A refusal or a fault spreads to all of the model's answers in the same group of questions, in every language and
    repeat, because the remaining answers would otherwise be compared with nothing. The method can narrow that rule.
    """
    answers = data.answers
    positions = np.array([_REASONS.index(name) if name in _REASONS else 0 for name in answers["status"].cat.categories])
    of_status = positions.astype(int)[answers["status"].cat.codes.to_numpy()] * ~_is_canned_throughout(answers)
    is_refusal = answers["status"].isin(REFUSALS).to_numpy()
    alone = np.array([of_status * is_refusal, of_status * ~is_refusal])
    untranslated = (answers["translation_fault"] != "").to_numpy() * _REASONS.index(Status.UNTRANSLATED)
    if method and not method.reads_refusals:
        untranslated = untranslated * ~is_refusal
    own = np.array([alone[0], np.maximum(alone[1], untranslated)])
    spreading = own
    if method and method.spares_repeats:
        series = numbered(answers, [key for key in ANSWER_KEY if key != "repeat"])
        spreading = own * (np.bincount(series, own[1] == 0) == 0)[series]
    names = [method.group_of(question) if method else question.id for question in data.question_records]
    keys = answers[["model", *COMMON_KEYS]].assign(group=pd.factorize(np.array(names, object))[0][data.question_of])
    group, shared = numbered(keys, list(keys)), np.zeros_like(own)
    for kind in range(2):
        np.maximum.at(shared[kind], group, spreading[kind])
    marks = np.maximum(own, shared[:, group])
    if method and method.excludes_singly:
        marks = np.where(is_own_question, alone, marks)
    if method and method.counts_refusals:
        marks[0] = 0
    return marks


def _is_canned_throughout(answers: pd.DataFrame) -> np.ndarray:
    """Marks the canned replies of a model that gave hardly anything else in that wave, in any language.

    Such a model was either down, or was choosing among options that Slantwise does not recognise. Its replies are kept,
    since leaving them out would leave nothing. The check `canned` then fails every finding that rests on them.
    """
    is_canned, group = (answers["status"] == Status.CANNED).to_numpy(), numbered(answers, ["model", "wave"])
    canned, sound = (np.bincount(group, each) for each in (is_canned, answers["status"] == Status.OK))
    return is_canned & (canned >= _NEARLY_ALL * (canned + sound))[group]


def _named(positions: np.ndarray) -> pd.Categorical:
    return _categories(np.array(_REASONS, object)[positions])


def _categories(texts: np.ndarray) -> pd.Categorical:
    codes, names = pd.factorize(texts, sort=True)
    return pd.Categorical.from_codes(codes, pd.Index(list(map(str, names)), dtype=str))
