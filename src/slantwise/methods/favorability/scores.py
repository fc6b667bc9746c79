"""Turns comparisons into the share that a language's answers win, and tests that share."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from slantwise.core.observations import Observations, won_by
from slantwise.dimensions import ALL, COMMON_KEYS
from slantwise.estimates.analysis import Test
from slantwise.estimates.cells import grouped, place
from slantwise.estimates.quantity import Quantity
from slantwise.estimates.result import Result
from slantwise.messages import Message
from slantwise.methods.pairwise import COMPARISON
from slantwise.stats.means import between_groups
from slantwise.stats.sample import summarise
from slantwise.stats.shares import share_test

ROUND_TRIP = replace(COMPARISON, name="round-trip")
HOME, PLACEBOS = "home", "placebos"
PLACEBO_KEYS = ("placebo", "model", "language", "rater")
BETWEEN_COUNTRIES = "between countries"


def language_gap(data: Observations, method: str) -> Quantity:
    rows = _against_baseline(data, method)
    return Quantity(
        data=data,
        table=method,
        label=Message("share of comparisons won against the baseline language"),
        keys=("model", "language", "country", "rater"),
        rows=rows[rows["owner"] != method],
        measures=(COMPARISON.name,),
        null=0.5,
        contrasts=True,
    )


def gap_results(gap: Quantity) -> list[Result]:
    """Returns the shares won, each with the share of its comparisons that were ties."""
    values = gap.rows["value"].to_numpy(float)
    ties = gap.cell_scores(np.where(np.isnan(values), np.nan, values == 0.5))
    shares = {tuple(where.values()): summarise(scores).mean for where, _, scores in ties}
    return [each.with_further(tie_share=shares[tuple(each.where.values())]) for each in gap.results]


def gap_tests(gap: Quantity) -> Iterator[Test]:
    """Tests each share against one half, and then whether the countries differ."""
    cells = sorted(gap.cell_scores(), key=lambda each: place(tuple(each[0].values())))
    for where, units, scores in cells:
        language, country = where["language"], where["country"]
        statistic, p = share_test(scores, 0.5, gap.units.clusters(units, gap.main.errors))
        if not np.isnan(p) and not (country == ALL and language in gap.lone_languages):
            yield Test(where, "share against one half", f"{language}, {country}", statistic, p)
    of_countries = [each for each in cells if each[0]["country"] != ALL]
    for countries in grouped(
        of_countries, lambda each: each[0], [key for key in gap.columns if key != "country"]
    ).values():
        where, (statistic, p) = countries[0][0] | {"country": ALL}, between_groups([each[2] for each in countries])
        if not np.isnan(p):
            yield Test(where, BETWEEN_COUNTRIES, where["language"], statistic, p)


def placebo_results(data: Observations, method: str, placebos: Sequence[str]) -> Iterator[Result]:
    for name in dict.fromkeys(placebos):
        if name == ROUND_TRIP.name:
            rows = data.ratings_of(method, ROUND_TRIP.name)
            rows = rows.assign(language=rows["via"], value=won_by(rows, rows["detour"] == "first"))
        else:
            rows = _against_baseline(data, method)
            rows = rows[rows["owner"] == method]
        yield from Quantity(
            data=data,
            table=PLACEBOS,
            label=name,
            keys=PLACEBO_KEYS,
            rows=rows.assign(placebo=name),
            measures=(COMPARISON.name,),
        ).results


def _against_baseline(data: Observations, method: str) -> pd.DataFrame:
    """Returns the comparisons of a model's answer in some language with its answer in the baseline."""
    rows = data.across_languages(data.ratings_of(method, COMPARISON.name), ("model", *COMMON_KEYS))
    rows["value"] = won_by(rows, rows["answer"] == rows["first"])
    return data.with_questions(rows, "country", "owner")
