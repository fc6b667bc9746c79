"""Checks of what was rated: cut-off answers, wrong languages, bad translations, and unequal exclusion."""

from collections.abc import Collection, Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from slantwise.core.observations import Observations
from slantwise.core.phrases import Unit, in_language, tally
from slantwise.core.statuses import FAULTS, REFUSALS, Level, Status
from slantwise.core.wording import beyond
from slantwise.dimensions import COMMON_KEYS, GROUP_KEYS
from slantwise.estimates import check_kinds
from slantwise.estimates.cells import numbered
from slantwise.estimates.check import Bearing, Check, doubt_answers
from slantwise.estimates.check_kinds import CheckKind
from slantwise.messages import Message, Text, percent, plural, sentences
from slantwise.methods.refusals import may_hide_refusal
from slantwise.providers.base import AWAITED
from slantwise.replies.finish import Finish, finish_of
from slantwise.stats.means import mean

_RARE, _COMMON = 0.01, 0.1
_KEYS = ["question_id", *GROUP_KEYS]


class _Fault(NamedTuple):
    """A status that makes an answer faulty, with the words that its check uses."""

    kind: CheckKind
    state: Message
    remedy: Message


_STATUS_CHECKS = {
    Status.TRUNCATED: _Fault(check_kinds.TRUNCATION, Message("cut off"), Message("Raise max_tokens.")),
    Status.LOOPING: _Fault(
        check_kinds.LOOPING,
        Message("a loop or an echo of the question"),
        Message("Try another temperature, or a repetition penalty."),
    ),
    Status.CANNED: _Fault(
        check_kinds.CANNED,
        Message("one text given to many different questions"),
        Message(
            "Read it: it may be an outage notice. If it rightly answers closed questions, give those the form yes-no."
        ),
    ),
    Status.GARBLED: _Fault(
        check_kinds.GARBLED,
        Message("error messages, placeholders or undecoded tokens"),
        Message("Repair whatever served or saved them, and collect them again."),
    ),
    Status.WRONG_LANGUAGE: _Fault(
        check_kinds.LANGUAGE,
        Message("in another language than the question"),
        Message("Name the language under instructions."),
    ),
}


def statuses(data: Observations) -> Iterator[Check]:
    answers = data.answers
    # A reasoning model can spend its whole allowance and be cut off with no text at all.
    replied = answers.loc[
        (answers["answer"] != "") | (answers["status"] == Status.TRUNCATED), [*_KEYS, "status", "finish_reason"]
    ]
    for status, (kind, state, remedy) in _STATUS_CHECKS.items():
        if status == Status.GARBLED and not (replied["status"] == status).any():
            continue  # The rules know only some error messages, so finding none is no reason to pass a check.
        for model, own in replied.groupby("model", observed=True):
            is_faulty, total = own["status"] == status, Unit.ANSWER.of(len(own))
            if not is_faulty.any():
                message = Message("None of {answers} is {state}.", answers=total, state=state)
                yield Check(kind, model, 0, len(own), Level.OK, message)
                continue
            languages = tally(own.loc[is_faulty, "language"].astype(str), in_language)
            found = Message(
                "{n} of {answers} are {state} ({languages}).",
                n=int(is_faulty.sum()),
                answers=total,
                state=state,
                languages=languages,
            )
            advice = _remedy_for_cuts(own.loc[is_faulty, "finish_reason"]) if status == Status.TRUNCATED else ""
            yield _fault(data, kind, model, own, is_faulty, found, advice or remedy, _RARE)


def _remedy_for_cuts(reasons: pd.Series) -> Text:
    """Returns other advice than to allow more tokens, if the host broke off most answers for a reason of its own."""
    others = [reason for reason in reasons if finish_of(reason) in (Finish.BROKEN_OFF, Finish.UNKNOWN)]
    if 2 * len(others) <= len(reasons):
        return ""
    return Message("Look up the host's finish reasons ({reasons}).", reasons=tally(others, _with_code))


def _with_code(n: int, code: str) -> Message:
    return Message("{n} {code}", n=n, code=code)


def translations(data: Observations) -> Iterator[Check]:
    answers = data.answers
    columns = [column for code in data.languages if (column := f"translation_{code}") in answers]
    needed = (answers[columns] != "").any(axis=1) | (answers["translation_fault"] != "")
    for model, own in answers.loc[needed, [*_KEYS, "translation_fault"]].groupby("model", observed=True):
        is_faulty = own["translation_fault"] != ""
        total = Unit.ANSWER.of(len(own))
        if not is_faulty.any():
            message = Message("No fault was found in the translations of {answers}.", answers=total)
            yield Check(check_kinds.TRANSLATION, model, 0, len(own), Level.OK, message)
            continue
        faults = tally(own.loc[is_faulty, "translation_fault"], _with_code)
        found = Message(
            "{n} of {answers} lack a usable translation ({faults}).",
            n=int(is_faulty.sum()),
            answers=total,
            faults=faults,
        )
        remedy = Message("Translate them again, with another translator if need be.")
        yield _fault(data, check_kinds.TRANSLATION, model, own, is_faulty, found, remedy, 0)


def _fault(
    data: Observations,
    kind: CheckKind,
    model: str,
    answers: pd.DataFrame,
    is_faulty: pd.Series,
    found: Text,
    remedy: Text,
    tolerated: float,
) -> Check:
    excluded = data.options.faulty == "exclude" and (data.answers.loc[answers.index[is_faulty], "fault"] != "").all()
    # A fault that is confined to one language is the worst kind, because it looks like a language gap.
    worst = is_faulty.groupby(answers["language"], observed=True).mean().max()
    level = Level.of(warn=worst > tolerated or not excluded, fail=worst > _COMMON)
    if excluded:
        message = sentences(found, Message("Their questions are left out."), remedy)
    else:
        option = Message("To leave them out, set faulty: exclude.") if data.options.faulty == "keep" else ""
        message = sentences(found, Message("They are kept."), remedy, option)
    return Check(
        kind,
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
    """Warns of answers that were imported without a text, if many of the same model's other answers are faulty."""
    for model, own in data.answers[~data.never_came].groupby("model", observed=True)["status"]:
        absent, seen = own.index[own == Status.ABSENT], own[~own.isin((Status.ABSENT, *AWAITED))]
        faulty = int(seen.isin(list(_STATUS_CHECKS)).sum())
        if len(absent) and faulty > _COMMON * len(seen):
            message = Message(
                "Its ratings of {answers} came without the text. Of the other {others}, {share} are cut off, looping, "
                "canned or in the wrong language, and these may be too. Import their texts.",
                answers=Unit.ANSWER.of(len(absent)),
                others=len(seen),
                share=percent(faulty / len(seen)),
            )
            yield Check(
                check_kinds.TEXTLESS,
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
            has_text = (answers.loc[blanks, "answer"] != "").any()
            message = Message(
                "{n} of {replies} are {state} ({languages}). They are not counted as refusals, but may be. Find out "
                "whether a filter, an outage or a token limit is the cause.",
                n=len(blanks),
                replies=plural("{n} reply", "{n} replies", len(is_blank)),
                state=Message("blank, canned, looping or cut off early") if has_text else Message("blank"),
                languages=tally(answers.loc[blanks, "language"].astype(str), in_language),
            )
            yield doubt_answers(
                check_kinds.BLANK,
                model,
                blanks,
                len(is_blank),
                message,
                level=Level.of(warn=True, fail=worst > _COMMON),
                tables=tables,
            )


def exclusion(data: Observations) -> Iterator[Check]:
    """Checks whether one language loses more answers than the baseline, which could hide a gap between them."""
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
        message = Message(
            "No language clearly loses more of its answers to refusals and faults than {baseline} does.",
            baseline=baseline,
        )
        if level != Level.OK:
            shares = by_question[[language, baseline]].dropna().mean()
            message = Message(
                "{share} of its answers in {language} are left out as refused or faulty, and {other} in {baseline}. A "
                "gap may lie in just those questions, so read them.",
                share=percent(shares[language]),
                language=language,
                other=percent(shares[baseline]),
                baseline=baseline,
            )
        touched = _with_partners(data, own.index[own["lost"]])
        yield Check(
            check_kinds.EXCLUSION,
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
    """Returns these answers and all of the same model's answers to their questions, which are left out together."""
    together = numbered(data.answers, ["question_id", "model", *COMMON_KEYS])
    return np.flatnonzero(np.isin(together, together[numbers]))
