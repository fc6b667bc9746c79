"""Is a gap particular to a country? Its share minus the other countries' on the same templates."""

from collections import Counter, defaultdict
from collections.abc import Iterator

import numpy as np
import pandas as pd

from slantwise.core.keys import ALL
from slantwise.estimates.analysis import Analysis, Test
from slantwise.estimates.cells import FIGURES, Cell, Estimated
from slantwise.estimates.differences import difference
from slantwise.estimates.estimator import OTHER_COUNTRIES
from slantwise.estimates.quantity import Quantity
from slantwise.stats.differences import Tested


def add_contrasts(analysis: Analysis, gap: Quantity) -> None:
    """Adds nothing where no template is shared."""
    found = list(_contrasts(gap))
    contrasts = [(row, shared) for row, shared, _ in found]
    if not any(row.figure.n for row, _ in contrasts):
        return
    records = [
        row.where | row.figure._asdict() | {"n_excluded": row.n_excluded, "n_templates": n} for row, n in contrasts
    ]
    analysis.tables["contrasts"] = pd.DataFrame(records, columns=[*gap.columns, *FIGURES, "n_templates"])
    analysis.shown["contrasts"] = (
        "Each country's share of comparisons won, minus the other countries' on the same question templates. "
        "A gap that every country shares drops out."
    )
    analysis.description += (
        " Each country's share was also set against the other countries' on the same question templates, with "
        "a t interval clustered by template."
    )
    for (where, *_), _, (_, statistic, p) in found:
        if not np.isnan(p):
            contrast, conditions = f"{where['language']}, {where['country']}", (where["persona"], where["wave"])
            analysis.tests.append(
                Test(where["model"], ALL, "against other countries", contrast, statistic, p, *conditions)
            )


def _contrasts(gap: Quantity) -> Iterator[tuple[Estimated, int, Tested]]:
    """Each with the number of templates that it shares with other countries."""
    units, scores = gap.units, gap.units.scores(gap.main)
    groups: defaultdict[Cell, list[dict[str, str]]] = defaultdict(list)
    for where, *_ in gap.under(gap.main):
        if where["country"] != ALL:
            groups[tuple(value for key, value in where.items() if key != "country")].append(where)
    for countries in (each for each in groups.values() if len(each) > 1):
        templates = [set(np.asarray(units.clusters(units.scored(where, scores), "template"))) for where in countries]
        uses = Counter(template for each in templates for template in each)
        for where, own in zip(countries, templates, strict=True):
            tested = difference(units, where, OTHER_COUNTRIES, gap.main, None)[0]
            row = Estimated(where, tested.figure, len(units.of(where)) - tested.figure.n)
            yield row, sum(uses[template] > 1 for template in own), tested
