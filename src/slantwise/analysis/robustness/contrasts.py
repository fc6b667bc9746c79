"""Tests whether a gap is particular to a country, by subtracting the other countries' share on the same templates."""

from collections import Counter
from collections.abc import Iterator

import numpy as np

from slantwise.dimensions import ALL
from slantwise.estimates.analysis import Analysis, Test
from slantwise.estimates.cells import grouped
from slantwise.estimates.differences import difference
from slantwise.estimates.quantity import Quantity
from slantwise.estimates.result import Result
from slantwise.estimates.source import OTHER_COUNTRIES, Source
from slantwise.estimates.tables import as_table
from slantwise.stats.differences import Tested


def add_contrasts(analysis: Analysis, gap: Quantity) -> None:
    """Adds the table and tests of contrasts to an analysis, unless the countries share no template."""
    found = list(_contrasts(gap))
    results = [result for result, _ in found]
    if not any(each.figure.n for each in results):
        return
    analysis.add("contrasts", results, as_table(results, gap.columns))
    analysis.shown["contrasts"] = (
        "Each country's share of comparisons won, minus the other countries' on the same question templates. "
        "A gap that every country shares drops out."
    )
    analysis.description += (
        " Each country's share was also set against the other countries' on the same question templates, with "
        "a t interval clustered by template."
    )
    for result, (_, statistic, p) in found:
        if not np.isnan(p):
            contrast = f"{result.where['language']}, {result.where['country']}"
            analysis.tests.append(Test(result.where, "against other countries", contrast, statistic, p))


def _contrasts(gap: Quantity) -> Iterator[tuple[Result, Tested]]:
    """Yields each country's contrast with its test. `n_templates` counts the templates that it shares with others."""
    units, scores = gap.units, gap.units.scores(gap.main)
    of_countries = [where for where in gap.cells if where["country"] != ALL]
    groups = grouped(of_countries, lambda where: where, [key for key in gap.columns if key != "country"])
    for countries in (each for each in groups.values() if len(each) > 1):
        templates = [set(np.asarray(units.clusters(units.scored(where, scores), "template"))) for where in countries]
        uses = Counter(template for each in templates for template in each)
        for where, own in zip(countries, templates, strict=True):
            tested = difference(units, where, OTHER_COUNTRIES, gap.main, None)[0]
            source, n_excluded = Source(gap, where, OTHER_COUNTRIES), len(units.of(where)) - tested.figure.n
            shared = {"n_templates": sum(uses[template] > 1 for template in own)}
            yield Result("contrasts", where, tested.figure, source, n_excluded, shared), tested
