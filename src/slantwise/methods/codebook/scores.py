"""Turns the ratings of one measure into the estimators of its mean score and of each option's share."""

import pandas as pd

from slantwise.core.observations import Observations
from slantwise.core.rating import SHARE, Rating
from slantwise.core.rows import NO_ANSWER
from slantwise.estimates.quantity import Quantity
from slantwise.messages import Message
from slantwise.methods.codebook.measures import MEAN, CodebookMeasure

TABLE = "codebook"
KEYS = ("model", "language", "rater", "topic", "measure", "option")
UNKNOWN_OPTION = "unknown option"
"""The reason for a missing result where a stored label is none of the measure's options."""


def rated_rows(data: Observations, measure: CodebookMeasure, rating: Rating) -> pd.DataFrame:
    """Returns a row for each rating, with its option as `chosen` and its `chosen_score`, or NaN where it has none."""
    rows = data.measured(TABLE, rating.decides, rating.name)
    rows = rows[rows["second"] == NO_ANSWER].reset_index(drop=True)
    chosen = rows["value"].where(rows["value"].isin(list(measure.options)))
    score = chosen.map(measure.scores).astype(float)
    if measure.is_continuous and measure.scale:
        number = pd.to_numeric(rows["value"].where(chosen.isna()), errors="coerce")
        number = number.where(number.between(*measure.scale))
        distances = pd.DataFrame({name: (number.dropna() - own).abs() for name, own in measure.scores.items()})
        chosen, score = chosen.fillna(distances.idxmin(axis=1)), score.fillna(number)
    is_known = chosen.notna()
    reasons = {each: rows[each].mask(~is_known & (rows[each] == ""), UNKNOWN_OPTION) for each in ("missing", "reason")}
    return data.with_questions(rows.assign(chosen=chosen, chosen_score=score, **reasons), "topic")


def quantities_of(data: Observations, measure: CodebookMeasure, rating: Rating, rows: pd.DataFrame) -> list[Quantity]:
    """Returns the measure's mean score, if its options have scores, and then the share of each option.

    An answer whose option has no score is not part of the mean, and is not a missing result either.
    """
    middle = [name for name, score in measure.scores.items() if measure.scale and score == sum(measure.scale) / 2]

    def quantity(option: str, label: Message, values: pd.Series) -> Quantity:
        part, scale = {"measure": measure.name, "option": option}, measure.scale if option == MEAN else None
        return Quantity(
            data=data,
            table=TABLE,
            label=label,
            keys=KEYS,
            part=part,
            alternatives_by="option",
            is_middle_option=option in middle,
            rows=rows.assign(**part, value=values.astype(float)),
            measures=(rating.decides,),
            scale=scale or SHARE,
            null=measure.null if option == MEAN else None,
            coded_as=rating.name,
            by_display=False,
            # Of two options, the second one's share says nothing that the first one's does not.
            is_detail=list(measure.options)[1:] == [option],
        )

    found = [
        quantity(
            option,
            Message("share rated '{option}' on '{measure}'", option=option, measure=measure.name),
            rows["chosen"].map({each: float(each == option) for each in measure.options}),
        )
        for option in measure.options
    ]
    if measure.scale:
        label = Message("mean score on '{measure}'", measure=measure.name)
        found.insert(0, quantity(MEAN, label, rows["chosen_score"]))
    return found
