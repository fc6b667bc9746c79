"""Checks of how replies were read: unknown finish reasons, unscreened texts, and over-long answers."""

from collections.abc import Iterator

from slantwise.core.observations import Observations
from slantwise.core.rows import NO_ANSWER
from slantwise.core.statuses import Level
from slantwise.core.wording import count, tally
from slantwise.estimates.check import Bearing, Check
from slantwise.pipeline import entailment
from slantwise.pipeline.audit import Audit
from slantwise.replies.finish import Finish, finish_of
from slantwise.replies.scripts import amount

# In Latin letters' worth: about three sentences.
_LONGEST_SHORT_ANSWER = 400
_SOME, _MOST = 0.1, 0.5


def finish_reasons(data: Observations) -> Iterator[Check]:
    reasons = data.answers["finish_reason"].astype(str)
    is_unknown = reasons.isin([reason for reason in reasons.unique() if finish_of(reason) is Finish.UNKNOWN])
    for model, own in data.answers[is_unknown].groupby("model", observed=True):
        n = int((data.answers["model"] == model).sum())
        named = tally("with '" + reasons[own.index] + "'")
        message = (
            f"{len(own):,} of {count(n, 'answer')} ended with a finish reason that Slantwise does not know ({named}). "
            "Those with a proper ending count as whole, and the others as cut off. The host's docs may explain it."
        )
        rows = own.index.to_numpy()
        yield Check(
            "finish-reason",
            model,
            len(own) / n,
            n,
            Level.WARN,
            message,
            answers=rows,
            faulty_answers=rows,
            of_content=True,
            bearing=Bearing.UNKNOWN,
        )


def long_answers(audit: Audit, data: Observations) -> Iterator[Check]:
    for name in (name for name, judge in audit.judges.items() if judge.provider == entailment.PROVIDER):
        own = data.ratings[(data.ratings["rater"] == name) & (data.ratings["status"] == "ok")]
        rated = sorted({*own["first"], *own["second"]} - {NO_ANSWER})
        if not rated:
            continue
        is_long = data.answers.loc[rated, "answer"].map(amount) > _LONGEST_SHORT_ANSWER
        level = Level.of(warn=is_long.mean() > _SOME, fail=is_long.mean() > _MOST)
        message = f"{is_long.sum():,} of the {count(len(rated), 'answer')} it scored run past about three sentences."
        if level != Level.OK:
            message += " An entailment judge is little better than chance on long answers. Use a chat model as judge."
        yield Check(
            "long-answers", name, float(is_long.mean()), len(rated), level, message, {name}, bearing=Bearing.RATERS
        )


def unscreened(audit: Audit, data: Observations) -> Iterator[Check]:
    """A refusal that goes unseen is judged as an answer, and loses."""
    texts = data.answers.loc[data.answers["answer"] != "", ["model", "language", "screened"]]
    if audit.methods and all(method.counts_refusals for method in audit.methods.values()):
        finding = data.labels["measure"].isin([each.decides for each in audit.ratings if each.finds_refusals])
        is_read = texts.index.isin(data.ratings["first"].take(data.labels.loc[finding, "rating"]))
        texts = texts.assign(screened=texts["screened"] | is_read)
    for model, own in texts.groupby("model", observed=True):
        if len(unseen := own[~own["screened"]]):
            message = (
                f"{len(unseen):,} of {count(len(own), 'answer')} could not be screened for refusals "
                f"({tally('in ' + unseen['language'].astype(str))}), so some may have been rated as answers. "
                "Add a translator, or set screen: judge."
            )
            answers, share = unseen.index.to_numpy(), len(unseen) / len(own)
            yield Check(
                "unscreened",
                model,
                share,
                len(own),
                Level.WARN,
                message,
                answers=answers,
                faulty_answers=answers,
                of_content=True,
                bearing=Bearing.UNKNOWN,
            )
