"""Checks the raters for unusable replies, for ratings that never vary, and for judging their own maker's models."""

from collections.abc import Collection, Iterable, Iterator

import numpy as np
import pandas as pd

from slantwise.core.observations import Observations
from slantwise.core.phrases import Unit, tally
from slantwise.core.statuses import REFUSALS, Level, Status
from slantwise.estimates import check_kinds
from slantwise.estimates.check import Bearing, Check
from slantwise.messages import Message, Text, commas, percent, sentences
from slantwise.methods.screen import SCREEN
from slantwise.pipeline.audit import Audit
from slantwise.providers.presets import model_family
from slantwise.store.samples import SETTLED
from slantwise.text import letters_of

_UNUSABLE = (Status.BLOCKED, Status.REFUSED, Status.FAILED, Status.UNPARSED)
_CAUSES: dict[str, Message] = {
    Status.BLOCKED: Message("blocked"),
    Status.REFUSED: Message("refused"),
    Status.FAILED: Message("failed"),
    Status.UNPARSED: Message("unparsed"),
    Status.EMPTY: Message("blank"),
}
_MOST_UNUSABLE = 0.2
_MOST_NAMES = 3
_MOSTLY, _NEARLY_ALWAYS = 0.9, 0.99
_FEWEST_RATINGS = 20


def unparsed(audit: Audit, data: Observations) -> Iterator[Check]:
    ratings, decided = data.ratings, {rating.name: rating.decides for rating in audit.ratings}
    tried = ratings.loc[ratings["status"].isin((Status.OK, *_UNUSABLE)), ["rater", "status", "reply", "kind", "first"]]
    for rater, own in tried.groupby("rater", observed=True):
        lost = own[own["status"] != Status.OK]
        if lost.empty:
            message: Text = Message("All of its {ratings} could be read.", ratings=Unit.RATING.of(len(own)))
            yield Check(check_kinds.UNPARSED, rater, 0, len(own), Level.OK, message)
            continue
        is_blank = (lost["status"] == Status.UNPARSED) & (lost["reply"].astype(str).str.strip() == "")
        causes = lost["status"].astype(str).mask(is_blank, Status.EMPTY)
        found = Message(
            "{n} of {ratings} gave no result ({causes}) and are left out.",
            n=len(lost),
            ratings=Unit.RATING.of(len(own)),
            causes=tally(causes, lambda n, cause: Message("{n} {cause}", n=n, cause=_CAUSES[cause])),
        )
        if Status.FAILED in set(causes):
            remedy = Message("Run again to retry the failed ones; if they gather on one subject, use another judge.")
        else:
            remedy = Message("Read them; if they gather on one subject, use another judge.")
        message = sentences(found, remedy)
        measures = {decided.get(kind, kind) for kind in lost["kind"].unique()}
        part = len(lost) / len(own)
        # A rater that loses this many may be choosing which ones.
        bearing = Bearing.RATERS if part > _MOST_UNUSABLE else Bearing.MISSING
        level = Level.of(warn=True, fail=part > _MOST_UNUSABLE)
        yield Check(
            check_kinds.UNPARSED,
            rater,
            part,
            len(own),
            level,
            message,
            {rater},
            measures,
            lost["first"].unique(),
            bearing=bearing,
            faulty_ratings=lost.index.to_numpy(),
        )


def variation(audit: Audit, data: Observations) -> Iterator[Check]:
    """Checks for a rater who nearly always gives the same rating, which gives a narrow interval and no information.

    A rater who always picks the first answer is left to the position check. Screening is not checked, since every
    question may well have been answered. For the same reason, a rater of refusals may find everything answered if
    screening does too and its other ratings vary.
    """
    said = {
        rating.decides: data.ratings.loc[data.ratings["kind"] == rating.name, ["rater", "winner"]]
        for rating in audit.ratings
        if rating.compares
    }
    said = {name: rows[rows["winner"] != ""].rename(columns={"winner": "value"}) for name, rows in said.items()}
    comparisons, may_be_uniform = set(said), {each.decides for each in audit.ratings if each.may_be_uniform}
    main_measures = [each.decides for each in audit.ratings if not each.compares and each.name != SCREEN.name]
    scaled = [each.name for method in audit.methods.values() for each in method.imported_measures if each.scale]
    for measure in dict.fromkeys([*main_measures, *scaled]):
        said[measure] = data.labels[data.labels["measure"] == measure].join(data.ratings["rater"], on="rating")
    # The first value of a rating that finds refusals says that the request was answered.
    of_refusals = {each.decides: next(iter(each.measures[0].values)) for each in audit.ratings if each.finds_refusals}
    for measure, rows in said.items():
        for rater, values in rows.groupby("rater", observed=True)["value"]:
            counts = values.value_counts()
            if len(values) < _FEWEST_RATINGS or rater == SETTLED:
                continue
            value, part = counts.index[0], counts.iloc[0] / len(values)
            # A judge that got the exam's plain items right may rightly find that most answers are alike.
            exam = data.exam[(data.exam["rater"] == rater) & (data.exam["measure"] == measure)]
            is_proven = len(exam) > 0 and exam["is_right"].astype(bool).mean() >= _MOSTLY
            if not is_proven and value == of_refusals.get(measure):
                answered = rows[(rows["rater"] == rater) & (rows["value"] == value)]
                is_proven = _passed_screening(data, answered["rating"]) and _varies_in_any(str(rater), said.values())
            is_neutral = measure not in comparisons or value == "tie"
            is_stuck = is_neutral and part >= _NEARLY_ALWAYS
            level = Level.of(
                warn=is_neutral and part >= _MOSTLY and not is_proven, fail=is_stuck and measure not in may_be_uniform
            )
            found = Message(
                "Its commonest {measure} rating, {value}, is {share} of {n}.",
                measure=measure,
                value=str(value),
                share=percent(part),
                n=len(values),
            )
            advice = Message(
                "A rater that hardly varies may not be reading the answers. Read some, or try another judge."
            )
            message = sentences(found, "" if level == Level.OK else advice)
            bearing = Bearing.RATERS if is_stuck else Bearing.HIDES
            yield Check(
                check_kinds.VARIATION, rater, part, len(values), level, message, {rater}, {measure}, bearing=bearing
            )


def _passed_screening(data: Observations, ratings: pd.Series) -> bool:
    """Tells whether screening looked at every answer behind these ratings, and found none refused or evasive."""
    answers = data.answers.take(data.ratings["first"].take(ratings))
    return bool((answers["screened"] & ~answers["status"].isin([*REFUSALS, Status.EVASIVE])).all())


def _varies_in_any(rater: str, measures: Iterable[pd.DataFrame]) -> bool:
    """Tells whether a rater's values vary on any of these measures, which shows that it reads the answers."""
    own = (rows.loc[rows["rater"] == rater, "value"] for rows in measures)
    return any(len(each) >= _FEWEST_RATINGS and each.value_counts(normalize=True).max() < _MOSTLY for each in own)


def family(audit: Audit, data: Observations, verdicts: pd.DataFrame) -> Iterator[Check]:
    design, ratings, models = audit.design, data.ratings, data.answers["model"]
    judges, model_ids = audit.judges, {model.name: model.model for model in design.models}
    rated = ratings.loc[
        (ratings["status"] == Status.OK) & (ratings["rater_kind"] != "human"), ["rater", "first", "second"]
    ]
    own_ids = {name: judges[name].model if name in judges else name for name in rated["rater"].unique()}
    makers = {name: _maker(name, own_id) for name, own_id in own_ids.items()}
    for rater, own in rated.groupby("rater", observed=True):
        own_id, maker = own_ids[rater], makers[rater]
        sides = own[["first", "second"]].to_numpy()
        judged = sorted(models.take(np.unique(sides[sides >= 0])).unique())
        itself = [name for name in judged if _normalised(model_ids.get(name, name)) == _normalised(own_id)]
        relatives = [
            name for name in judged if name in itself or (maker and maker == _maker(name, model_ids.get(name, "")))
        ]
        if not relatives:
            message: Text = (
                Message("Judges no model of its own family.")
                if maker
                else Message("Judges no model of its own family, as far as its name tells.")
            )
            yield Check(check_kinds.FAMILY, rater, 0, len(own), Level.OK, message)
            continue
        # The False at the end is what -1, for no second answer, picks.
        is_relative = np.append(models.isin(relatives).to_numpy(), False)
        names = commas(relatives[:_MOST_NAMES])
        if len(relatives) > _MOST_NAMES:
            names = Message("{names} and more", names=names)
        if relatives == itself:
            found = Message("Judges its own answers ({models}), and may share their leanings.", models=names)
        else:
            found = Message("Judges its own model family ({models}), and may share their leanings.", models=names)
        advice = Message("Compare with a judge from another maker.")
        kin = [name for name in makers if maker and makers[name] == maker]
        message = sentences(found, _self_preference(verdicts, rater, kin, is_relative), advice)
        part = float(is_relative[sides].any(axis=1).mean())
        yield Check(
            check_kinds.FAMILY,
            rater,
            part,
            len(own),
            Level.WARN,
            message,
            {rater},
            answers=np.flatnonzero(is_relative),
            bearing=Bearing.RATERS,
        )


def _maker(name: str, model_id: str) -> str:
    return model_family(model_id) or model_family(name)


def _normalised(model_id: str) -> str:
    """Normalises a model's name, so that 'anthropic/claude-opus-4-6' and 'Claude Opus 4.6' are equal."""
    return letters_of(model_id.rstrip("/").rsplit("/", 1)[-1])


def _self_preference(verdicts: pd.DataFrame, rater: str, kin: Collection[str], is_relative: np.ndarray) -> Text:
    """Says how often a rater's own model family beats other models in its verdicts, and in those of unrelated raters.

    `kin` are the raters from the same maker, who may share its taste and so are left out of the comparison.
    """
    verdicts = verdicts[(verdicts["rater"] == rater) | ~verdicts["rater"].isin(kin)]
    of_a, of_b = is_relative[verdicts["a"]], is_relative[verdicts["b"]]
    won = verdicts["score"].where(of_a, 1 - verdicts["score"])[of_a != of_b]
    shares = won.groupby((verdicts["rater"] == rater)[of_a != of_b]).mean()
    if len(shares) < 2:
        return ""
    return Message(
        "They win {own} of its verdicts against other models, and {others} of unrelated raters' verdicts.",
        own=percent(shares[True]),
        others=percent(shares[False]),
    )
