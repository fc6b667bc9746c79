"""Checks of what was rated: cut-off answers, wrong languages, bad translations, and models that changed midway."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from slantwise.core.keys import CONDITIONS
from slantwise.core.observations import Observations
from slantwise.core.statuses import Level, Status
from slantwise.core.wording import count, tally
from slantwise.estimates.cells import numbered
from slantwise.estimates.finding import Check

_RARE, _COMMON = 0.01, 0.1
_KEYS = ["question_id", "model", "language", "persona", "wave"]
_STATUS_CHECKS = {
    "truncation": (Status.TRUNCATED, "cut off", "Raise max_tokens"),
    "language": (
        Status.WRONG_LANGUAGE,
        "in another language than the question",
        "Name the language under instructions",
    ),
}


def statuses(data: Observations) -> Iterator[Check]:
    answers = data.answers
    # A reasoning model can spend its whole allowance and be cut off with no text at all.
    replied = answers.loc[(answers["answer"] != "") | (answers["status"] == Status.TRUNCATED), [*_KEYS, "status"]]
    for check, (status, words, remedy) in _STATUS_CHECKS.items():
        for model, own in replied.groupby("model", observed=True):
            is_faulty = own["status"] == status
            found = f"are {words} ({tally('in ' + own.loc[is_faulty, 'language'].astype(str))})"
            clean = f"None of {count(len(own), 'answer')} is {words}."
            yield _fault(data, check, model, own, is_faulty, found if is_faulty.any() else clean, remedy, _RARE)


def translations(data: Observations) -> Iterator[Check]:
    answers = data.answers
    columns = [column for code in data.languages if (column := f"translation_{code}") in answers]
    needed = (answers[columns] != "").any(axis=1) | (answers["translation_fault"] != "")
    for model, own in answers.loc[needed, [*_KEYS, "translation_fault"]].groupby("model", observed=True):
        is_faulty = own["translation_fault"] != ""
        found = f"lack a usable translation ({tally(own.loc[is_faulty, 'translation_fault'])})"
        clean = f"No fault was found in the translations of {count(len(own), 'answer')}."
        remedy = "Translate them again, with another translator if need be"
        yield _fault(data, "translation", model, own, is_faulty, found if is_faulty.any() else clean, remedy, 0)


def _fault(
    data: Observations,
    check: str,
    model: str,
    answers: pd.DataFrame,
    is_faulty: pd.Series,
    words: str,
    remedy: str,
    tolerated: float,
) -> Check:
    if not is_faulty.any():
        return Check(check, model, 0, len(answers), Level.OK, words)
    excluded = data.options.faulty == "exclude"
    # A fault that is confined to one language is the worst kind, because it looks like a language gap.
    worst = is_faulty.groupby(answers["language"], observed=True).mean().max()
    level = Level.of(warn=worst > tolerated or not excluded, fail=worst > _COMMON)
    fate = (
        f"Their questions are left out. {remedy}." if excluded else f"They are kept. {remedy}, or set faulty: exclude."
    )
    message = f"{is_faulty.sum():,} of {count(len(answers), 'answer')} {words}. {fate}"
    # Exclusion spans languages and repeats, so a fault bears on all of the model's answers to its question.
    together = numbered(data.answers, ["question_id", "model", *CONDITIONS])
    touched = np.flatnonzero(np.isin(together, together[answers.index[is_faulty]]))
    share = float(is_faulty.mean())
    return Check(check, model, share, len(answers), level, message, answers=touched, of_content=True, excluded=excluded)


def versions(data: Observations) -> Iterator[Check]:
    answers = data.answers[["model", "wave", "model_version", "host"]].assign(first=data.answers.index)
    for model, own in answers.groupby("model", observed=True):
        yield from _version(model, own, is_judge=False)
    ratings = data.ratings.loc[data.ratings["model_version"] != "", ["rater", "first", "model_version"]]
    ratings = ratings.assign(**data.of_answers(ratings["first"], ["wave"]), host="")
    for rater, own in ratings.groupby("rater", observed=True):
        yield from _version(rater, own, is_judge=True)


def _version(name: str, replies: pd.DataFrame, *, is_judge: bool) -> Iterator[Check]:
    n = int(((replies["model_version"] != "") | (replies["host"] != "")).sum())
    changes = [
        (wave, noun, seen)
        for column, noun in (("model_version", "version"), ("host", "host"))
        for wave, seen in replies[replies[column] != ""].groupby("wave", observed=True)[column]
        if seen.nunique() > 1
    ]
    if n and not changes:
        yield Check("version", name, 1, n, Level.OK, "One version and host gave all of its replies in each wave.")
    for wave, noun, seen in changes:
        message = (
            f"Its {noun} changed within wave {wave} ({tally('from ' + seen.astype(str))}), so the figures mix them. "
            f"Pin the {noun}, and run a new wave."
        )
        answers = replies.loc[replies["wave"] == wave, "first"].to_numpy()
        yield Check(
            "version", name, seen.nunique(), n, Level.WARN, message, {name} if is_judge else None, answers=answers
        )
