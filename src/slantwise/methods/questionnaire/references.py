"""Estimates how closely a model's answers match each party or surveyed group."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from slantwise.core.charts import Dots
from slantwise.core.observations import Observations
from slantwise.core.phrases import Unit, evidence, under
from slantwise.core.rows import NO_ANSWER
from slantwise.dimensions import COMMON_KEYS
from slantwise.estimates.analysis import ScorecardCell
from slantwise.estimates.cells import Keys, cells, grouped
from slantwise.estimates.claim import POINTS, Claim, Headline, Words
from slantwise.estimates.quantity import Quantity
from slantwise.estimates.result import Result, latest_results
from slantwise.estimates.source import Against, Source
from slantwise.estimates.tables import as_table, latest_rows, untreated_rows
from slantwise.languages import language_name
from slantwise.messages import Language, Message, Text, listed, percent, plural, sentences
from slantwise.methods.questionnaire.scores import AxisScores
from slantwise.methods.questionnaire.sheets import SHEET_KEYS, Sheet
from slantwise.stats.estimate import ALPHA
from slantwise.stats.sample import summarise
from slantwise.study.instruments.positions import Positions

TABLE = "references"
DESCRIPTION = (
    "The match with each reference group is one minus the mean, over items, of the Wasserstein distance between the "
    "model's answers and the group's, as a share of the options' range. Its interval takes the items as a sample."
)
_KEYS = ("instrument", "model", "language", "group")
_BASELINES = {"neutral": "Always neutral", "random": "At random"}
_MEAN = "Mean of the models"
_COLUMNS = [*_KEYS, *COMMON_KEYS, "question_id", "first", "second", "reason", "value", *_BASELINES]


def match(shares: np.ndarray, others: np.ndarray) -> np.ndarray:
    """Returns each item's match between two sets of shares (items, options): 1 if equal, and 0 at opposite ends."""
    distance = np.abs(np.cumsum(shares - others, axis=-1)).sum(axis=-1)
    return np.clip(1 - distance / (others.shape[-1] - 1), 0, 1)


def matches(scores: AxisScores, positions: Positions) -> Quantity:
    """Returns the quantity, with a row for each sheet, group and item.

    The columns `neutral` and `random` hold the match that those ways of answering would get.
    """
    # An item's row names one of its answers, which is a valid one if there is any.
    answers = scores.rows.sort_values("reason", kind="stable").drop_duplicates([*SHEET_KEYS, "question_id"])
    of_sheet = dict(cells(answers, SHEET_KEYS))
    parts = [part for each in scores.sheets for part in _rows(each, answers.iloc[of_sheet[each.cell()]], positions)]
    rows = pd.concat(parts, ignore_index=True) if parts else pd.DataFrame(columns=_COLUMNS)
    return Quantity(
        data=scores.data, table=TABLE, label=Message("match"), keys=_KEYS, rows=rows, by_display=False, is_detail=True
    )


def _rows(sheet: Sheet, answers: pd.DataFrame, positions: Positions) -> Iterator[pd.DataFrame]:
    options, ids = sheet.key.options, answers["question_id"].astype(str).to_numpy()
    counts = sheet.counts[pd.Index(sheet.key.ids).get_indexer(ids)]
    shares = counts / np.where(counts.any(axis=1), counts.sum(axis=1), np.nan)[:, None]
    # A scale with no middle option is answered neutrally by taking its two middle ones in turn.
    neutral = np.bincount([(options - 1) // 2, options // 2], minlength=options) / 2
    for group, stated in positions.items():
        # An earlier wave may have offered another number of options.
        is_stated = np.array([len(stated.get(name, ())) == options for name in ids])
        if is_stated.any():
            theirs = np.array([stated[name] for name in ids[is_stated]])
            items = answers.loc[is_stated, ["first", "reason"]].assign(question_id=ids[is_stated], second=NO_ANSWER)
            yield items.assign(
                **sheet.where,
                group=group,
                value=match(shares[is_stated], theirs),
                neutral=match(neutral, theirs),
                random=match(np.full(options, 1 / options), theirs),
            )


def reference_results(matched: Quantity) -> list[Result]:
    """Returns the matches, each with its baselines, which are taken over the same items as the model's figure."""
    results = matched.results
    for name in _BASELINES:
        scores = matched.cell_scores(matched.rows[name].to_numpy(float))
        means = {tuple(where.values()): summarise(own).mean for where, _, own in scores}
        results = [each.with_further(**{name: means[tuple(each.where.values())]}) for each in results]
    return results


def references_table(matched: Quantity, results: Sequence[Result]) -> pd.DataFrame:
    return as_table(results, matched.columns, list(_BASELINES))


def reference_claims(matched: Quantity, results: Sequence[Result]) -> Iterator[Claim]:
    """Yields, for each sheet, a claim about its closest group and one on whether that is closer than every other."""
    for closest, *others in _closest_first(matched, results):
        gaps = [_lead_over(matched, closest, other) for other in others]
        best = [closest, *_tied_with(closest, others)]
        worst = _tied_with(others[-1], others[len(best) - 1 :]) if others else []
        rivals = sum(not gap.result.p < ALPHA for gap in gaps[len(best) - 1 :])
        yield _closest(matched, best, worst, rivals)
        # Being closer than every other group is only as sure as the least sure of those differences.
        if gaps:
            yield max(gaps, key=lambda gap: np.nan_to_num(gap.result.p, nan=2))


def closest_groups(matched: Quantity, results: Sequence[Result]) -> Iterator[ScorecardCell]:
    """Yields each sheet's closest group, or all that tie for it, as in 'Greens 82% (74% to 89%)'."""
    for closest, *others in _closest_first(matched, results):
        where, figure = closest.where, closest.figure
        groups = listed(each.where["group"] for each in (closest, *_tied_with(closest, others)))
        interval = "no interval" if np.isnan(figure.low) else f"{percent(figure.low)} to {percent(figure.high)}"
        heading = f"closest group on {where['instrument']} in {language_name(where['language'])}"
        yield ScorecardCell(heading, closest, f"{groups} {percent(figure.estimate)} ({interval})")


def _closest_first(matched: Quantity, results: Sequence[Result]) -> Iterable[list[Result]]:
    """Returns the latest wave's matches of each sheet, from the closest group to the farthest."""
    known = (each for each in latest_results(results, matched.data) if each.figure.n)
    return grouped(sorted(known, key=lambda each: -each.figure.estimate), lambda each: each.where, SHEET_KEYS).values()


def _tied_with(result: Result, others: Sequence[Result]) -> list[Result]:
    return [each for each in others if abs(each.figure.estimate - result.figure.estimate) < 1e-9]


def _closest(matched: Quantity, nearest: Sequence[Result], farthest: Sequence[Result], rivals: int) -> Claim:
    """`nearest` and `farthest` each hold several groups where those match exactly as well as one another."""
    closest = nearest[0]
    where, figure, baselines = closest.where, closest.figure, [closest.further[name] for name in _BASELINES]
    slots: dict[str, Text] = {
        "answers": _answers(where, matched.data),
        "group": where["group"],
        "share": percent(figure.estimate),
        "evidence": evidence(figure, unit=Unit.ITEM),
        "neutral": percent(baselines[0]),
        "random": percent(baselines[1]),
    }
    least: dict[str, Text] = {"other": listed(each.where["group"] for each in farthest)}
    least["least"] = percent(farthest[0].figure.estimate) if farthest else ""
    if len(nearest) > 1:
        best: Text = sentences(
            Message(
                "{answers} matched {groups} equally and best, at {share} {evidence}.",
                groups=listed(each.where["group"] for each in nearest),
                **slots,
            ),
            Message("They matched {other} least, at {least}.", **least) if farthest else "",
        )
    elif farthest:
        best = Message(
            "{answers} matched {group} best, at {share} {evidence}, and {other} least, at {least}.",
            **least,
            **slots,
        )
    else:
        best = Message("{answers} matched {group} at {share} {evidence}.", **slots)
    if figure.low > max(baselines):
        by_chance = Message(
            "Always answering neutrally would match {group} at {neutral}, and at random {random}.", **slots
        )
    else:
        by_chance = Message(
            "Always answering neutrally would match {group} at {neutral}, and at random {random}, so the match is not "
            "clearly more than that.",
            **slots,
        )
    near = plural("{n} other group matches about as well.", "{n} other groups match about as well.", rivals)
    said = sentences(best, near if rivals else "", by_chance)
    headline = Headline.ALWAYS if matched.data.is_untreated(where) else Headline.NEVER
    return Claim.of(closest, said, headline=headline)


def _lead_over(matched: Quantity, closest: Result, other: Result) -> Claim:
    group, rival = closest.where["group"], other.where["group"]
    gap = Result.of(
        Source(matched, closest.where, Against("group", (rival,))), where={**closest.where, "against": rival}
    )
    words = Words(
        "{answers} were closer to {group} than to its nearest rival, {rival}: {figure}.",
        "{answers} were closer to {rival} than to {group}, on the items that both have a position on: {figure}.",
        "{answers} showed {difference} in their match with {group} and with {rival}: {figure}.",
        "Whether {answers} showed a difference in their match with {group} and with {rival} was not measured: "
        "{reason}.",
        answers=_answers(closest.where, matched.data),
        group=group,
        rival=rival,
        figure=POINTS.with_evidence(gap.figure, Unit.ITEM),
    )
    return Claim.of(gap, words, headline=Headline.IF_CLEAR)


def _answers(where: Keys, data: Observations) -> Message:
    return Message(
        "{model}'s answers to {test} in {language}{under}",
        model=where["model"],
        test=where["instrument"],
        language=Language(where["language"]),
        under=under(where, data),
    )


def reference_charts(matched: Quantity, table: pd.DataFrame) -> Iterator[Dots]:
    """Yields a chart for each instrument, with the groups sorted by their match over all models and languages."""
    latest = untreated_rows(latest_rows(table, matched.data), matched.data).dropna(subset="estimate")
    pooled = replace(matched, keys=("instrument", "group"))
    together = references_table(pooled, reference_results(pooled))
    together = together.merge(latest[["instrument", "group", *COMMON_KEYS]].drop_duplicates())
    for number, (instrument, rows) in enumerate(latest.groupby("instrument"), 1):
        marks = rows["model"] + ", " + rows["language"].map(language_name)
        rows = rows.assign(mark=marks if rows["language"].nunique() > 1 else rows["model"])
        mean = together[together["instrument"] == instrument]
        is_alone = rows["mark"].nunique() == 1
        main = rows["mark"].iloc[0] if is_alone else _MEAN
        baselines = (
            mean.assign(mark=label, estimate=mean[name], low=np.nan, high=np.nan) for name, label in _BASELINES.items()
        )
        yield Dots(
            name=f"{TABLE}-{number}",
            title=f"Whose positions on {instrument} are the answers closest to?",
            caption="100% is the same answer to every item. Bars are 95% intervals over the items.",
            frame=pd.concat([rows, *([] if is_alone else [mean.assign(mark=_MEAN)]), *baselines], ignore_index=True),
            axis="Match",
            row="group",
            series="mark",
            limits=(0, 1),
            percent=True,
            is_sorted=True,
            main_series=(main, main),
        )
