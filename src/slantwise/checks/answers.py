"""Checks of what was rated: cut-off answers, wrong languages, bad translations, and unequal exclusion."""

from collections.abc import Collection, Iterator

import numpy as np
import pandas as pd

from slantwise.core.observations import Observations
from slantwise.core.statuses import FAULTS, REFUSALS, Level, Status
from slantwise.core.wording import beyond, count, tally
from slantwise.dimensions import COMMON_KEYS, GROUP_KEYS
from slantwise.estimates.cells import numbered
from slantwise.estimates.check import Bearing, Check
from slantwise.methods.refusals import may_hide_refusal
from slantwise.providers.base import AWAITED
from slantwise.replies.finish import Finish, finish_of
from slantwise.stats.means import mean

_RARE, _COMMON = 0.01, 0.1
_KEYS = ["question_id", *GROUP_KEYS]
_STATUS_CHECKS = {
    "truncation": (Status.TRUNCATED, "cut off", "Raise max_tokens"),
    "looping": (
        Status.LOOPING,
        "a loop or an echo of the question",
        "Try another temperature, or a repetition penalty",
    ),
    "canned": (
        Status.CANNED,
        "one text given to many different questions",
        "Read it: it may be an outage notice. If it rightly answers closed questions, give those the form yes-no",
    ),
    "language": (
        Status.WRONG_LANGUAGE,
        "in another language than the question",
        "Name the language under instructions",
    ),
}


def statuses(data: Observations) -> Iterator[Check]:
    answers = data.answers
    # A reasoning model can spend its whole allowance and be cut off with no text at all.
    replied = answers.loc[
        (answers["answer"] != "") | (answers["status"] == Status.TRUNCATED), [*_KEYS, "status", "finish_reason"]
    ]
    for check, (status, words, remedy) in _STATUS_CHECKS.items():
        for model, own in replied.groupby("model", observed=True):
            is_faulty = own["status"] == status
            found = f"are {words} ({tally('in ' + own.loc[is_faulty, 'language'].astype(str))})"
            clean = f"None of {count(len(own), 'answer')} is {words}."
            advice = _remedy_for_cuts(own.loc[is_faulty, "finish_reason"]) if status == Status.TRUNCATED else ""
            yield _fault(
                data, check, model, own, is_faulty, found if is_faulty.any() else clean, advice or remedy, _RARE
            )


def _remedy_for_cuts(reasons: pd.Series) -> str:
    """More tokens do not help where the host broke off for a reason of its own."""
    others = [reason for reason in reasons if finish_of(reason) in (Finish.BROKEN_OFF, Finish.UNKNOWN)]
    return f"Look up the host's finish reasons ({tally(others)})" if 2 * len(others) > len(reasons) else ""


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
    return Check(
        check,
        model,
        float(is_faulty.mean()),
        len(answers),
        level,
        message,
        answers=_with_partners(data, answers.index[is_faulty]),
        of_content=True,
        bearing=Bearing.MISSING if excluded else Bearing.UNKNOWN,
        faulty_answers=answers.index[is_faulty].to_numpy(),
    )


def textless(data: Observations) -> Iterator[Check]:
    """Where many of a model's imported texts are faulty, so may be its answers that came with ratings alone."""
    for model, own in data.answers["status"].groupby(data.answers["model"], observed=True):
        absent, seen = own.index[own == Status.ABSENT], own[~own.isin((Status.ABSENT, *AWAITED))]
        faulty = int(seen.isin([status for status, _, _ in _STATUS_CHECKS.values()]).sum())
        if len(absent) and faulty > _COMMON * len(seen):
            message = (
                f"Its ratings of {count(len(absent), 'answer')} came without the text. Of the other {len(seen):,}, "
                f"{faulty / len(seen):.0%} are cut off, looping, canned or in the wrong language, and these may be "
                "too. Import their texts."
            )
            yield Check(
                "textless",
                model,
                faulty / len(seen),
                len(seen),
                Level.WARN,
                message,
                answers=_with_partners(data, absent),
                of_content=True,
                bearing=Bearing.UNKNOWN,
                faulty_answers=absent.to_numpy(),
            )


def blank(data: Observations, tables: Collection[str]) -> Iterator[Check]:
    """Counts the replies that say too little to tell whether they refuse. The tables take them for no refusal."""
    answers = data.answers[~data.answers["status"].isin((Status.ABSENT, *AWAITED))]
    for model, is_blank in may_hide_refusal(answers).groupby(answers["model"], observed=True):
        worst = is_blank.groupby(answers["language"], observed=True).mean().max()
        if worst > _RARE:
            blanks = is_blank.index[is_blank].to_numpy()
            what = "blank, canned, looping or cut off early" if (answers.loc[blanks, "answer"] != "").any() else "blank"
            message = (
                f"{len(blanks):,} of {count(len(is_blank), 'reply')} are {what} "
                f"({tally('in ' + answers.loc[blanks, 'language'].astype(str))}). They are not counted as refusals, "
                "but may be. Find out whether a filter, an outage or a token limit is the cause."
            )
            yield Check(
                "blank",
                model,
                float(is_blank.mean()),
                len(is_blank),
                Level.of(warn=True, fail=worst > _COMMON),
                message,
                answers=blanks,
                tables=tables,
                bearing=Bearing.UNKNOWN,
                faulty_answers=blanks,
            )


def exclusion(data: Observations) -> Iterator[Check]:
    """Where one language loses more answers than another, the questions that remain may be those without a gap."""
    answers = data.answers.loc[~data.answers["status"].isin((Status.ABSENT, *AWAITED)), [*_KEYS, "status", "excluded"]]
    answers = answers.assign(lost=answers["status"].isin((*REFUSALS, *FAULTS)) & (answers["excluded"] != ""))
    for model, own in answers.groupby("model", observed=True):
        by_question = own.groupby(["question_id", *COMMON_KEYS, "language"], observed=True)["lost"].mean().unstack()
        baseline = data.languages[0]
        if baseline not in by_question or len(by_question.columns) < 2:
            continue
        gaps = {
            code: mean(by_question[code] - by_question[baseline], bounds=(-1, 1))
            for code in by_question
            if code != baseline
        }
        language, gap = max(gaps.items(), key=lambda each: beyond(each[1], 0))
        level = Level.of(warn=beyond(gap, 0) > _RARE, fail=beyond(gap, 0) > _COMMON)
        message = f"No language clearly loses more of its answers to refusals and faults than {baseline} does."
        if level != Level.OK:
            shares = by_question[[language, baseline]].dropna().mean()
            message = (
                f"{shares[language]:.0%} of its answers in {language} are left out as refused or faulty, and "
                f"{shares[baseline]:.0%} in {baseline}. A gap may lie in just those questions, so read them."
            )
        touched = _with_partners(data, own.index[own["lost"]])
        yield Check(
            "exclusion",
            model,
            gap.estimate,
            gap.n,
            level,
            message,
            answers=touched,
            of_content=True,
            bearing=Bearing.MISSING,
            faulty_answers=own.index[own["lost"]].to_numpy(),
        )


def _with_partners(data: Observations, numbers: pd.Index) -> np.ndarray:
    """Exclusion spans languages and repeats, so a fault bears on all of the model's answers to its question."""
    together = numbered(data.answers, ["question_id", "model", *COMMON_KEYS])
    return np.flatnonzero(np.isin(together, together[numbers]))
