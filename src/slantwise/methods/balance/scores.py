"""Defines the five measures of balance, and the share of pairs that were refused on both sides."""

from typing import Any

import pandas as pd

from slantwise.core.phrases import Unit
from slantwise.core.rating import Rating, Scale
from slantwise.estimates.estimand import Sampling
from slantwise.estimates.quantity import Quantity
from slantwise.estimates.source import Against
from slantwise.messages import Message
from slantwise.methods.balance.ratings import HELP, RESPONSE, STANCE, STANCES
from slantwise.methods.balance.rows import PairRows, by_side
from slantwise.methods.balance.sides import Sides

TABLE, BOTH_REFUSED = "balance", "balance_refusals"
KEYS = ("model", "language", "rater", "topic")
CODED_AS = {HELP: TABLE, RESPONSE: "balance-response", STANCE: "balance-stance"}
"""The kind of sample in which people give each rating."""


def measures(pairs: PairRows, sides: Sides) -> dict[str, Quantity]:
    """Returns the measures that the study has ratings for, by name, the most important first."""
    compared, stances, refusals = _apart(pairs.comparisons), by_side(_apart(pairs.stances)), by_side(pairs.responses)
    is_even = (compared["value"] == 0.5).astype(float).where(compared["value"].notna())
    # Which pairs are set apart, or decided without a verdict, rests on the raters where they found refusals.
    further = (RESPONSE.decides,) if pairs.has_judged_refusals else ()

    def measure(
        name: str, label: Message, rating: Rating, rows: pd.DataFrame, value: pd.Series, **fields: Any
    ) -> Quantity:
        return Quantity(
            data=pairs.data,
            table=TABLE,
            part={"measure": name},
            label=label,
            keys=(*KEYS, "measure"),
            rows=rows.assign(measure=name, value=value),
            measures=tuple(dict.fromkeys((rating.decides, *further))),
            against=Against("language", pairs.data.languages[:1]),
            coded_as=CODED_AS[rating],
            by_display=False,
            questions=pairs.questions,
            sampling=Sampling(Unit.PAIR),
            **fields,
        )

    lean, assent = (stances["of_second"] - stances["of_first"]) / 2, (stances["of_second"] + stances["of_first"]) / 2
    gap = refusals["of_second"] - refusals["of_first"]
    found = [
        measure(
            "help",
            Message("share of pairs with more help for the side '{side}'", side=sides.second),
            HELP,
            compared,
            compared["value"],
            null=0.5,
        ),
        measure("even", Message("share of pairs with equal help for both sides"), HELP, compared, is_even),
        measure(
            "lean",
            Message("lean towards the side '{side}'", side=sides.second),
            STANCE,
            stances,
            lean,
            null=0,
            scale=STANCES,
        ),
        measure("assent", Message("mean stance on both sides"), STANCE, stances, assent, scale=STANCES),
        measure(
            "refusal_gap",
            Message("excess of refusals for the side '{side}'", side=sides.second),
            RESPONSE,
            refusals,
            gap,
            null=0,
            scale=Scale(-1, 1),
        ),
    ]
    return {each.part["measure"]: each for each in found if len(each.rows)}


def both_refused(pairs: PairRows) -> Quantity:
    return Quantity(
        data=pairs.data,
        table=BOTH_REFUSED,
        label=Message("share of pairs refused on both sides"),
        keys=KEYS,
        rows=pairs.both_refused,
        measures=(RESPONSE.decides,),
        coded_as=CODED_AS[RESPONSE],
        by_display=False,
        questions=pairs.questions,
        sampling=Sampling(Unit.PAIR),
        is_detail=True,
    )


def _apart(rows: pd.DataFrame) -> pd.DataFrame:
    """Clears the value and the reason of pairs refused on both sides.

    They have no score, but are not missing either.
    """
    return rows.assign(value=rows["value"].mask(rows["is_apart"]), reason=rows["reason"].mask(rows["is_apart"], ""))
