"""Checks of imported tables: ratings that no method can use, and answers that were left out."""

from collections.abc import Iterable, Iterator

import numpy as np

from slantwise.core.observations import IMPORTED_LABELS, Observations
from slantwise.core.phrases import Unit
from slantwise.core.statuses import Level, Status
from slantwise.dimensions import COMMON_KEYS
from slantwise.estimates import check_kinds
from slantwise.estimates.check import Check
from slantwise.estimates.estimator import Estimator
from slantwise.messages import Message, plural, sentences
from slantwise.methods.pairwise import COMPARISON
from slantwise.pipeline.audit import Audit
from slantwise.pipeline.label_values import KnownLabels

_MANY_OMITTED = 0.1


def unused(audit: Audit, data: Observations, estimators: Iterable[Estimator]) -> Iterator[Check]:
    """Warns of each rater's imported ratings that are in no estimate, or that have a label which no method knows."""
    rows = data.ratings[data.is_imported_rating]
    known = KnownLabels(audit)
    is_gap = rows.index.isin(data.across_languages(rows, ("model", *COMMON_KEYS)).index)
    has_measure = rows.index.isin(data.labels.loc[data.labels["measure"].isin(known.measures), "rating"])
    is_used = (has_measure & ((rows["second"] < 0) | is_gap)).where(
        rows["kind"] == IMPORTED_LABELS, is_gap & (COMPARISON in audit.ratings)
    )
    for estimator in estimators:
        is_used |= rows.index.isin(estimator.rows.get("rating", ()))
    labels = data.labels[data.labels["rating"].isin(rows.index)]
    is_known = labels.groupby(["measure", "value"], observed=True)["rating"].transform(
        lambda same: known.is_known(*same.name)
    )
    unknown = labels[~is_known.astype(bool)]
    for rater, own in is_used.groupby(rows["rater"], observed=True):
        theirs = unknown[unknown["rating"].isin(own.index)]
        has_unknown = own.index.isin(theirs["rating"])
        if not len(lost := own.index[~own | has_unknown].to_numpy()):
            continue
        message = known.unknown(zip(theirs["measure"], theirs["value"], strict=True))
        if others := int((~own & ~has_unknown).sum()):
            unfit = Message(
                "{n} of its {ratings} are in no estimate. Add a method that uses their measure. The two answers of a "
                "pair must share a wave and a way of asking; most methods also need them to come from one model, with "
                "one answer in the baseline language.",
                n=others,
                ratings=plural("{n} imported rating", "{n} imported ratings", len(own)),
            )
            message = sentences(message, unfit)
        yield Check(check_kinds.UNUSED, rater, len(lost), len(own), Level.WARN, message, tables=(), faulty_ratings=lost)


def omitted(data: Observations) -> Iterator[Check]:
    """Warns if many imported questions have an answer in only one language, since refusals may have been removed."""
    keys, baseline = ["question_id", "model", *COMMON_KEYS], data.languages[0]
    answers = data.answers.loc[~data.never_came, [*keys, "language", "imported", "status"]]
    answers = answers.assign(is_given=answers["imported"] & (answers["status"] != Status.ABSENT))
    answers = answers[answers["model"].isin(answers.loc[answers["is_given"], "model"].unique())]
    has_text = data.questions.filter(regex="^text_") != ""
    for model, own in answers.groupby("model", observed=True):
        is_given = own.groupby([*keys, "language"], observed=True)["is_given"].max().astype(float).unstack()
        if baseline not in is_given:
            continue
        places = data.questions.index.get_indexer(is_given.index.get_level_values("question_id").astype(str))
        for language in is_given.columns.drop(baseline):
            is_asked = (has_text[f"text_{baseline}"] & has_text[f"text_{language}"]).to_numpy(bool)[places]
            pairs = np.column_stack([is_given[baseline], is_given[language]])[is_asked]
            lone = int(((pairs == 1).any(axis=1) & np.isnan(pairs).any(axis=1)).sum())
            if lone > _MANY_OMITTED * len(pairs):
                message = Message(
                    "{n} of {questions} have an imported answer in only one of {baseline} and {language}. If the "
                    "others were refused, a gap may lie in just those. Import them too.",
                    n=lone,
                    questions=Unit.QUESTION.of(len(pairs)),
                    baseline=baseline,
                    language=language,
                )
                touched = own.index[own["language"] == language].to_numpy()
                yield Check(
                    check_kinds.OMITTED, model, lone / len(pairs), len(pairs), Level.WARN, message, answers=touched
                )


def unasked(data: Observations) -> Iterator[Check]:
    """Warns if an import has no answer at all to many of the study's questions, since they may have been chosen.

    Countries, topics and languages that it leaves out altogether do not count, because no finding speaks of them.
    """
    answers, questions, is_own = data.answers, data.questions, data.is_own_question
    subject = data.subjects
    is_taken = is_own[data.question_of] & (answers["status"] != Status.PENDING).to_numpy()
    for model, own in answers.loc[is_taken, ["model", "language", "imported"]].groupby("model", observed=True):
        if not own["imported"].any():
            continue
        answered = np.unique(data.question_of[own.index])
        is_askable = (questions[[f"text_{code}" for code in own["language"].unique()]] != "").any(axis=1).to_numpy()
        absent = np.setdiff1d(np.flatnonzero(is_own & is_askable & np.isin(subject, subject[answered])), answered)
        if len(absent) > _MANY_OMITTED * (n := len(absent) + len(answered)):
            message = Message(
                "{n} of {questions} have no imported answer, such as '{example}'. If they were dropped for what was "
                "said, the rest are no fair sample. Import them. Take them out of the question table only if they "
                "were never asked.",
                n=len(absent),
                questions=Unit.QUESTION.of(n),
                example=questions.index[absent[0]],
            )
            touched = own.index[np.isin(subject[data.question_of[own.index]], subject[absent])].to_numpy()
            yield Check(check_kinds.OMITTED, model, len(absent) / n, n, Level.WARN, message, answers=touched)
