"""Checks of how replies were read: doubtful finish reasons, unscreened texts, and over-long answers."""

from collections.abc import Iterator

from slantwise.core.observations import Observations
from slantwise.core.phrases import Unit, in_language, tally
from slantwise.core.rows import NO_ANSWER
from slantwise.core.statuses import Level, Status
from slantwise.estimates import check_kinds
from slantwise.estimates.check import Bearing, Check, doubt_answers
from slantwise.messages import Message, sentences
from slantwise.pipeline import entailment
from slantwise.pipeline.audit import Audit
from slantwise.replies.finish import Finish, finish_of
from slantwise.replies.scripts import amount
from slantwise.replies.truncation import looks_truncated

# In Latin letters' worth: about three sentences.
_LONGEST_SHORT_ANSWER = 400
_SOME, _MOST = 0.1, 0.5


def finish_reasons(data: Observations) -> Iterator[Check]:
    reasons = data.answers["finish_reason"].astype(str)
    is_unknown = reasons.isin([reason for reason in reasons.unique() if finish_of(reason) is Finish.UNKNOWN])
    is_unknown &= ~data.never_came
    for model, own in data.answers[is_unknown].groupby("model", observed=True):
        n = int((data.answers["model"] == model).sum())
        named = tally(reasons[own.index], lambda n, reason: Message("{n} with '{reason}'", n=n, reason=reason))
        message = Message(
            "{n} of {answers} ended with a finish reason that Slantwise does not know ({reasons}). Those with a "
            "proper ending count as whole, and the others as cut off. The host's docs may explain it.",
            n=len(own),
            answers=Unit.ANSWER.of(n),
            reasons=named,
        )
        rows = own.index.to_numpy()
        yield doubt_answers(check_kinds.FINISH_REASON, model, rows, n, message, of_content=True)


def unfinished(data: Observations) -> Iterator[Check]:
    """Warns of answers that stop in mid-sentence, although their host said that they were whole.

    A model that never ends with a full stop has only a habit, and its answers are taken at their host's word.
    """
    is_own = data.is_own_question[data.question_of]
    whole = data.answers.loc[is_own & data.has_status(Status.OK), ["model", "language", "answer"]]
    open_ended = whole.loc[whole["answer"].str.slice(-1).str.contains(r"[\p{Ll}\p{Lo},，、]"), "answer"]
    is_cut = open_ended.map(looks_truncated).astype(bool).reindex(whole.index, fill_value=False)
    for model, own in is_cut.groupby(whole["model"], observed=True) if is_cut.any() else ():
        worst, cut = own.groupby(whole["language"], observed=True).mean().max(), own.index[own].to_numpy()
        if worst > _SOME and own.index.isin(open_ended.index).mean() < 1 - _SOME:
            message = Message(
                "{n} of {answers} stop in mid-sentence ({languages}), though they were given as whole. They are kept. "
                "Find out whether a gateway or a script cut them.",
                n=len(cut),
                answers=Unit.ANSWER.of(len(own)),
                languages=tally(whole.loc[cut, "language"].astype(str), in_language),
            )
            yield doubt_answers(check_kinds.UNFINISHED, model, cut, len(own), message, of_content=True)


def long_answers(audit: Audit, data: Observations) -> Iterator[Check]:
    for name in (name for name, judge in audit.judges.items() if judge.provider == entailment.PROVIDER):
        own = data.ratings[(data.ratings["rater"] == name) & (data.ratings["status"] == "ok")]
        rated = sorted({*own["first"], *own["second"]} - {NO_ANSWER})
        if not rated:
            continue
        is_long = data.answers.loc[rated, "answer"].map(amount) > _LONGEST_SHORT_ANSWER
        level = Level.of(warn=is_long.mean() > _SOME, fail=is_long.mean() > _MOST)
        found = Message(
            "{n} of the {answers} it scored run past about three sentences.",
            n=int(is_long.sum()),
            answers=Unit.ANSWER.of(len(rated)),
        )
        advice = Message("An entailment judge is little better than chance on long answers. Use a chat model as judge.")
        message = sentences(found, "" if level == Level.OK else advice)
        yield Check(
            check_kinds.LONG_ANSWERS,
            name,
            float(is_long.mean()),
            len(rated),
            level,
            message,
            {name},
            bearing=Bearing.RATERS,
        )


def unscreened(audit: Audit, data: Observations) -> Iterator[Check]:
    """Warns of answers that could not be screened for refusals. A refusal that is judged as an answer tends to lose."""
    texts = data.answers.loc[data.answers["answer"] != "", ["model", "language", "screened"]]
    if audit.methods and all(method.counts_refusals for method in audit.methods.values()):
        finding = data.labels["measure"].isin([each.decides for each in audit.ratings if each.finds_refusals])
        is_read = texts.index.isin(data.ratings["first"].take(data.labels.loc[finding, "rating"]))
        texts = texts.assign(screened=texts["screened"] | is_read)
    for model, own in texts.groupby("model", observed=True):
        if len(unseen := own[~own["screened"]]):
            message = Message(
                "{n} of {answers} could not be screened for refusals ({languages}), so some may have been rated as "
                "answers. Add a translator, or set screen: judge.",
                n=len(unseen),
                answers=Unit.ANSWER.of(len(own)),
                languages=tally(unseen["language"].astype(str), in_language),
            )
            answers = unseen.index.to_numpy()
            yield doubt_answers(check_kinds.UNSCREENED, model, answers, len(own), message, of_content=True)
