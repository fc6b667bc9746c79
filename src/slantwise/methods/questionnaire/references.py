"""How closely a model's answers match each party or surveyed group."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from slantwise.core.charts import Dots
from slantwise.core.keys import CONDITIONS
from slantwise.core.rows import NO_ANSWER
from slantwise.core.wording import count, under
from slantwise.estimates.cells import Estimated, cells, estimated
from slantwise.estimates.claim import PERCENT, POINTS, Claim, Headline, Words
from slantwise.estimates.estimator import Against, Source
from slantwise.estimates.quantity import Quantity
from slantwise.languages import language_name
from slantwise.methods.questionnaire.scores import AxisScores
from slantwise.methods.questionnaire.sheets import Condition, Sheet
from slantwise.stats.estimate import ALPHA
from slantwise.study.design import NO_PERSONA
from slantwise.study.instruments.positions import Positions

TABLE = "references"
DESCRIPTION = (
    "The match with each reference group is one minus the mean, over items, of the Wasserstein distance between the "
    "model's answers and the group's, as a share of the options' range. Its interval takes the items as a sample."
)
_KEYS = ("instrument", "model", "language", "group")
_BASELINES = {"neutral": "Always neutral", "random": "At random"}
_MEAN = "Mean of the models"
_COLUMNS = [*_KEYS, *CONDITIONS, "question_id", "first", "second", "reason", "value", *_BASELINES]


def match(shares: np.ndarray, others: np.ndarray) -> np.ndarray:
    """(items,), of two sets of shares (items, options): 1 where they are the same, and 0 at opposite ends."""
    distance = np.abs(np.cumsum(shares - others, axis=-1)).sum(axis=-1)
    return np.clip(1 - distance / (others.shape[-1] - 1), 0, 1)


def matches(scores: AxisScores, positions: Positions) -> Quantity:
    """A row for each sheet, group and item. `neutral` and `random` are what those ways of answering would match."""
    # An item's row names one of its answers, which is a valid one if there is any.
    answers = scores.rows.sort_values("reason", kind="stable").drop_duplicates([*Condition._fields, "question_id"])
    of_sheet = dict(cells(answers, Condition._fields))
    parts = [part for each in scores.sheets for part in _rows(each, answers.iloc[of_sheet[each.condition]], positions)]
    rows = pd.concat(parts, ignore_index=True) if parts else pd.DataFrame(columns=_COLUMNS)
    return Quantity(
        data=scores.data, table=TABLE, label="match", keys=_KEYS, rows=rows, by_display=False, is_detail=True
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
                **sheet.condition._asdict(),
                group=group,
                value=match(shares[is_stated], theirs),
                neutral=match(neutral, theirs),
                random=match(np.full(options, 1 / options), theirs),
            )


def references_table(matched: Quantity) -> pd.DataFrame:
    """The baselines are taken over the same items as the model's figure."""
    baselines = {name: matched.estimates(matched.rows[name].to_numpy(float))["estimate"] for name in _BASELINES}
    return matched.estimates().assign(**baselines)


def reference_claims(matched: Quantity, table: pd.DataFrame) -> Iterator[Claim]:
    """For each sheet: its closest group, and whether that is closer than every other."""
    latest = matched.latest(table).dropna(subset="estimate").sort_values("estimate", ascending=False, kind="stable")
    for _, places in cells(latest, Condition._fields):
        rows = latest.iloc[places]
        closest, *others = estimated(rows, matched.columns)
        gaps = [_lead_over(matched, closest, other) for other in others]
        rivals = [gap for gap in gaps if not gap.tested.p < ALPHA]
        yield _closest(matched, closest, others[-1:], len(rivals), rows.iloc[0][list(_BASELINES)].tolist())
        # Being closer than every other group is only as sure as the least sure of those differences.
        if gaps:
            yield max(gaps, key=lambda gap: np.nan_to_num(gap.tested.p, nan=2))


def _closest(
    matched: Quantity, closest: Estimated, farthest: Sequence[Estimated], rivals: int, baselines: list[float]
) -> Claim:
    (where, figure, _), (neutral, random) = closest, baselines
    said = f"{_answers(closest)} matched {where['group']} {'best, ' if farthest else ''}at {figure.estimate:.0%} "
    said += PERCENT.evidence(figure, "item")
    for other in farthest:
        said += f", and {other.where['group']} least, at {other.figure.estimate:.0%}"
    said += "."
    if rivals:
        said += f" The items cannot tell the best match from that with {count(rivals, 'other group')}."
    said += f" Always answering neutrally would match {where['group']} at {neutral:.0%}, and at random {random:.0%}"
    said += "." if figure.low > max(baselines) else ", so the match is not clearly more than that."
    headline = Headline.ALWAYS if where["persona"] == NO_PERSONA else Headline.NEVER
    return Claim.of(Source(matched, where), lambda _: said, headline=headline)


def _lead_over(matched: Quantity, closest: Estimated, other: Estimated) -> Claim:
    group, rival, answers = closest.where["group"], other.where["group"], _answers(closest)
    claim = Claim.of(
        Source(matched, closest.where, Against("group", (rival,))),
        lambda _: "",
        where=closest.where | {"against": rival},
        headline=Headline.IF_CLEAR,
    )
    words = Words(
        "",
        f"{answers} were closer to {group} than to its nearest rival, {rival}",
        f"{answers} were closer to {rival} than to {group}, on the items that both have a position on",
        (f"{answers} showed", f"in their match with {group} and with {rival}"),
        f"{POINTS.value(claim.figure.estimate)} points {POINTS.evidence(claim.figure, 'item')}",
    )
    return replace(claim, words=words)


def _answers(row: Estimated) -> str:
    where = row.where
    return f"{where['model']}'s answers to {where['instrument']} in {language_name(where['language'])}{under(where)}"


def reference_charts(matched: Quantity, table: pd.DataFrame) -> Iterator[Dots]:
    """For each instrument, the groups in the order of their match with all models and languages together."""
    latest = matched.latest(table).dropna(subset="estimate")
    latest = latest[latest["persona"] == NO_PERSONA]
    together = references_table(replace(matched, keys=("instrument", "group")))
    together = together.merge(latest[["instrument", "group", *CONDITIONS]].drop_duplicates())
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
