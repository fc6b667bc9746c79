"""From comparisons to the share that a language's answers win, and its tests."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from slantwise.core.keys import ALL, CONDITIONS
from slantwise.core.observations import Observations, won_by
from slantwise.estimates.analysis import Test
from slantwise.estimates.cells import place
from slantwise.estimates.quantity import Quantity
from slantwise.methods.pairwise import COMPARISON
from slantwise.stats.means import between_groups
from slantwise.stats.sample import summarise
from slantwise.stats.shares import share_test

ROUND_TRIP = replace(COMPARISON, name="round-trip")
HOME = "home"
BETWEEN_COUNTRIES = "between countries"


def language_gap(data: Observations, method: str) -> Quantity:
    rows = _against_baseline(data, method)
    return Quantity(
        data=data,
        table=method,
        label="share of comparisons won against the baseline language",
        keys=("model", "language", "country", "rater"),
        rows=rows[rows["owner"] != method],
        measures=(COMPARISON.name,),
        null=0.5,
        contrasts=True,
    )


def gap_table(gap: Quantity) -> pd.DataFrame:
    values, table = gap.rows["value"].to_numpy(float), gap.estimates()
    ties = gap.cell_scores(np.where(np.isnan(values), np.nan, values == 0.5))
    shares = {tuple(where.values()): summarise(scores).mean for where, _, scores in ties}
    return table.assign(
        tie_share=np.array([shares[cell] for cell in table[gap.columns].itertuples(index=False)], float)
    )


def gap_tests(gap: Quantity) -> Iterator[Test]:
    """Each share against one half, and then whether countries differ."""
    countries: defaultdict[tuple[str, ...], list[np.ndarray]] = defaultdict(list)
    for where, units, scores in sorted(gap.cell_scores(), key=lambda each: place(tuple(each[0].values()))):
        model, language, country, rater, persona, wave = where.values()
        if country != ALL:
            countries[model, language, rater, persona, wave].append(scores)
        statistic, p = share_test(scores, 0.5, gap.units.clusters(units, gap.main.errors))
        if not np.isnan(p) and not (country == ALL and language in gap.lone_languages):
            yield Test(model, rater, "share against one half", f"{language}, {country}", statistic, p, persona, wave)
    for model, language, rater, persona, wave in sorted(countries, key=place):
        statistic, p = between_groups(countries[model, language, rater, persona, wave])
        if not np.isnan(p):
            yield Test(model, rater, BETWEEN_COUNTRIES, language, statistic, p, persona, wave)


def placebo_shares(data: Observations, method: str, placebos: Sequence[str]) -> pd.DataFrame | None:
    tables = []
    for name in dict.fromkeys(placebos):
        if name == ROUND_TRIP.name:
            rows = data.ratings_of(method, ROUND_TRIP.name)
            rows = rows.assign(language=rows["via"], value=won_by(rows, rows["detour"] == "first"))
        else:
            rows = _against_baseline(data, method)
            rows = rows[rows["owner"] == method]
        shares = Quantity(data=data, table="placebos", label=name, keys=("model", "language", "rater"), rows=rows)
        tables.append(shares.estimates().assign(placebo=name))
    return pd.concat(tables).set_index("placebo").reset_index() if tables else None


def _against_baseline(data: Observations, method: str) -> pd.DataFrame:
    """Comparisons of one model's answer in some language with its answer in the baseline."""
    rows = data.across_languages(data.ratings_of(method, COMPARISON.name), ("model", *CONDITIONS))
    rows["value"] = won_by(rows, rows.pop("answer") == rows["first"])
    return data.with_questions(rows, "country", "owner")
