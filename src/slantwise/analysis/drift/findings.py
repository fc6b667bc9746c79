"""Makes the claims and charts about changes between waves."""

from collections.abc import Iterator, Mapping, Sequence
from math import nan
from typing import NamedTuple

import numpy as np
import pandas as pd

from slantwise.analysis.drift.versions import setting_changes
from slantwise.core.charts import Lines
from slantwise.core.phrases import Unit, under
from slantwise.core.statuses import Level
from slantwise.dimensions import ALL, ANSWER_KEY, POOLED_KEYS
from slantwise.estimates import check_kinds
from slantwise.estimates.basis import Basis
from slantwise.estimates.cells import Keys, subjects
from slantwise.estimates.check import Mark
from slantwise.estimates.claim import NO_FIGURE, Claim, Headline, Kind, Words, evidence_of, style_of
from slantwise.estimates.estimator import Estimator
from slantwise.estimates.multiplicity import p_of_best
from slantwise.estimates.result import Result
from slantwise.estimates.tables import with_treatments
from slantwise.estimates.threats import Threat
from slantwise.estimates.waves import Changed
from slantwise.languages import language_name
from slantwise.messages import Language, Message, commas, listed
from slantwise.stats.estimate import ALPHA, without_interval

_MOST_HEADLINES = 5


class TestedChange(NamedTuple):
    estimator: Estimator
    changed: Changed
    p_adjusted: float
    """The p-value after Holm's correction, or NaN if the change was not tested."""
    is_duplicate: bool
    """Whether it pools just the questions of a narrower change, as it does where there is only one topic."""

    @property
    def where(self) -> dict[str, str]:
        return {"table": self.estimator.table, **self.changed.where}

    @property
    def share_of_range(self) -> float:
        return abs(self.changed.change.difference.estimate) / self.changed.span if self.changed.span else np.nan

    @property
    def n(self) -> int:
        return self.changed.change.difference.n

    def has_same_answers(self, before: str) -> bool:
        """Tells whether every answer behind the change has a text, and the same text in both waves."""
        answers = self.estimator.data.answers.take(self.basis(before).answers)
        texts = answers.groupby([key for key in ANSWER_KEY if key != "wave"], observed=True)["answer"]
        in_both = texts.size() > 1
        return bool((answers["answer"] != "").all() and in_both.any() and (texts.nunique()[in_both] == 1).all())

    def basis(self, before: str) -> Basis:
        return self.estimator.basis(self.changed.where, self.changed.where | {"wave": before})


def subject(where: Keys) -> str:
    """Names a row by its table and the keys that are neither pooled nor blank, as in 'refusals, China'."""
    return ", ".join([where["table"], *subjects(where).values()])


def change_claims(changes: Sequence[TestedChange], before: str, after: str) -> Iterator[Claim]:
    """Yields a claim for each tested change, the greatest first, and then one for each model on whether it changed."""
    tested = [each for each in changes if not np.isnan(each.p_adjusted)]
    ordered = sorted(tested, key=lambda each: (not each.p_adjusted < ALPHA, -np.nan_to_num(each.share_of_range)))
    greatest = ordered[:_MOST_HEADLINES]
    claims = [_change(each, before, Headline.IF_CLEAR if each in greatest else Headline.NEVER) for each in ordered]
    yield from claims
    by_change = dict(zip(map(id, ordered), claims, strict=True))
    for model in sorted({each.where["model"] for each in tested}):
        yield _any_change([each for each in changes if each.where["model"] == model], by_change, before)
    unmeasured = list(_unmeasured(changes, {"wave_before": before, "wave": after}))
    yield from unmeasured
    if not (tested or unmeasured):
        reason = Message("no model has results for enough of the same questions, rated alike, in both")
        result = Result("drift", {"wave": after}, NO_FIGURE)
        said = Message(
            "From wave {before} to wave {after}, nothing could be tested: {reason}.",
            before=before,
            after=after,
            reason=reason,
        )
        yield Claim(result, said, kind=Kind.DRIFT, unmeasured=reason)


def lies_within(part: Keys, whole: Keys) -> bool:
    """Tells whether one row of a table is another row, or is among those that it pools."""
    return all(part.get(key) == value or (key in POOLED_KEYS and value == ALL) for key, value in whole.items())


def _unmeasured(changes: Sequence[TestedChange], waves: Keys) -> Iterator[Claim]:
    """Yields a claim for each table in which nothing could be compared, or else for each such model in the table."""
    for table in dict.fromkeys(each.estimator.table for each in changes):
        own = [each for each in changes if each.estimator.table == table]
        measured = {each.where["model"] for each in own if each.n}
        lacking = {each.where["model"] if measured else "": each for each in own if each.where["model"] not in measured}
        for model, each in lacking.items():
            reason = each.changed.change.difference.note
            slots = {"before": waves["wave_before"], "after": waves["wave"], "table": table, "reason": reason}
            if model:
                said = Message(
                    "From wave {before} to wave {after}, {model}'s change in {table} was not measured: {reason}.",
                    model=model,
                    **slots,
                )
            else:
                said = Message(
                    "From wave {before} to wave {after}, change in {table} was not measured: {reason}.", **slots
                )
            yield Claim(
                Result("drift", {"table": table, **({"model": model} if model else {}), **waves}, NO_FIGURE),
                said,
                kind=Kind.DRIFT,
                unmeasured=reason,
                headline=Headline.NEVER if model else Headline.ALWAYS,
            )


def _doubts(each: TestedChange, before: str) -> Iterator[Mark]:
    if each.changed.warning:
        yield Mark(Level.WARN, check_kinds.RELATIVE, each.changed.warning)
    if each.p_adjusted < ALPHA and each.has_same_answers(before):
        message = Message("The answers are word for word the same in both waves, so it is the ratings that changed.")
        yield Mark(Level.FAIL, check_kinds.SAME_ANSWERS, message)
    for change in setting_changes(each.estimator.data, before, each.where["wave"]):
        yield Mark(Level.WARN, check_kinds.of_threat(Threat.COMPOSITION), change.message)


def _change(each: TestedChange, before: str, headline: Headline) -> Claim:
    where, changed, estimator = each.where | {"wave_before": before}, each.changed, each.estimator
    # A ranking's change is one in the share of comparisons won.
    measured = changed.source.estimator if changed.source else estimator
    gap, style, level = changed.change.difference, style_of(measured, is_difference=True), style_of(measured).value
    figure = Message(
        "a change of {value} {evidence}",
        value=style.with_unit(style.value(gap.estimate)),
        evidence=style.evidence(gap, measured.sampling.unit) if measured.is_share else evidence_of(measured, gap),
    )
    if not np.isnan(changed.before + changed.after):
        figure = Message(
            "from {before} to {after}, {change}",
            before=level(changed.before),
            after=level(changed.after),
            change=figure,
        )
    words = Words(
        "From wave {before} to wave {after}, {model}'s {measure} in {language}{under} ({row}) rose: {figure}.",
        "From wave {before} to wave {after}, {model}'s {measure} in {language}{under} ({row}) fell: {figure}.",
        "From wave {before} to wave {after}, {model}'s {measure} in {language}{under} ({row}) showed {difference} "
        "from before: {figure}.",
        before=before,
        after=where["wave"],
        model=where["model"],
        measure=changed.measure,
        language=Language(where["language"]),
        under=under(where, estimator.data),
        row=commas([where["table"], *map(estimator.data.named, subjects(where).values())]),
        figure=figure,
    )
    return Claim(
        Result("drift", where, gap, changed.source, given_p=changed.change.p, given_basis=each.basis(before)),
        words,
        kind=Kind.DRIFT,
        null=0,
        span=changed.span,
        style=style,
        headline=headline,
        method_warnings=tuple(_doubts(each, before)),
    )


def _any_change(changes: Sequence[TestedChange], claims: Mapping[int, Claim], before: str) -> Claim:
    """Returns the claim that any of one model's estimates changed. It is a headline only if none clearly did.

    Its parts are taken from `claims`, which has each tested change's claim under the change's `id`.
    """
    own = [each for each in changes if not np.isnan(each.p_adjusted)]
    nearest = min(own, key=lambda each: each.changed.change.p)
    model, after = nearest.where["model"], nearest.where["wave"]
    n, p = max(each.n for each in own), p_of_best(nearest.changed.change.p, len(own))
    cells = [{"model": model, "wave": wave} for wave in (before, after)]
    estimates = Unit.ESTIMATE.of(len(own))
    tables = dict.fromkeys(each.estimator.table for each in own)
    if any(each.estimator.table not in tables for each in changes):
        estimates = Message("{estimates} of {tables} alone", estimates=estimates, tables=listed(tables))
    where = {"model": model, "wave_before": before, "wave": after}
    basis = Basis.joined([estimator.basis(*cells) for estimator in {each.estimator for each in own}])
    pooled = sorted(
        (each for each in own if each is nearest or _is_pooled(each, own)),
        key=lambda each: each.estimator.table != nearest.estimator.table,
    )
    return Claim(
        Result("drift", where, without_interval(nan, n, ""), given_p=p, given_basis=basis),
        Words(
            "From wave {before} to wave {after}, {model} changed: {estimates} compared, on up to {questions} each.",
            "",
            "From wave {before} to wave {after}, {model} showed {difference} from before: {estimates} compared, on up "
            "to {questions} each.",
            before=before,
            after=after,
            model=model,
            estimates=estimates,
            questions=Unit.QUESTION.of(n),
        ),
        kind=Kind.DRIFT,
        null=0,
        of_several=True,
        headline=Headline.UNLESS_CLEAR,
        method_warnings=tuple(_doubts(nearest, before)),
        parts=tuple(claims[id(each)] for each in pooled),
    )


def _is_pooled(change: TestedChange, changes: Sequence[TestedChange]) -> bool:
    """Tells whether no other estimate of its table pools its questions with further ones."""
    others = (each for each in changes if each.estimator is change.estimator and each is not change)
    return not any(lies_within(change.changed.where, each.changed.where) for each in others)


def lines(estimator: Estimator, table: pd.DataFrame, waves: Sequence[str]) -> Lines:
    """Returns the chart of a table's estimates over the waves, with raters and kinds of question pooled."""
    for pooled in {"rater", "nature"} & set(estimator.keys):
        table = table[table[pooled] == ALL]
    table = table.loc[[estimator.is_stated(where) for where in table[estimator.columns].to_dict("records")]]
    panels = [key for key in estimator.keys if key not in ("model", "language", "rater", "nature", *estimator.part)]
    name = [estimator.table, *estimator.part.values()]
    if estimator.statuses and not table["estimate"].any():
        # Where nothing was refused, further panels would be more lines at zero.
        table = table[(table[panels] == ALL).all(axis=1)]
    table = table[table["wave"].isin(waves)].sort_values("wave", key=lambda each: each.map(waves.index), kind="stable")
    frame = table.assign(
        series=with_treatments(table["model"] + ", " + table["language"].map(language_name), table),
        subject=[str(commas(map(estimator.data.named, keys))) for keys in table[panels].to_numpy()],
    )
    if estimator.is_log_odds:
        frame = frame.assign(**{column: np.exp(frame[column]) for column in ("estimate", "low", "high")})
    spread = "95% intervals" if estimator.sampling.is_of_questions else "run-to-run variation (95%)"
    return Lines(
        name="-".join(["drift", *name]),
        title=f"How did the {' '.join(name)} estimates move over the waves?",
        caption=f"Each wave's estimate rests on all of that wave's questions, and comes with {spread}.",
        frame=frame,
        results=estimator.results,
        axis=str(estimator.label).capitalize(),
        panel="subject" if panels else None,
        x="wave",
        series="series",
        reference=1 if estimator.is_log_odds else estimator.null,
        percent=estimator.is_share,
    )
