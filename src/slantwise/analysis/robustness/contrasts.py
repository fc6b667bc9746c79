"""Is a gap particular to a country? Its share minus the other countries' on the same templates."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np
import pandas as pd

from slantwise.core.keys import ALL
from slantwise.core.wording import beyond, count, under
from slantwise.estimates.analysis import Analysis, Test
from slantwise.estimates.cells import FIGURES, Cell, Estimated
from slantwise.estimates.finding import Finding
from slantwise.estimates.quantity import Quantity
from slantwise.languages import language_name
from slantwise.stats.estimate import two_sided_p
from slantwise.stats.means import matched_contrast


def add_contrasts(analysis: Analysis, gap: Quantity) -> None:
    """Adds nothing where no template is shared."""
    contrasts = list(_contrasts(gap))
    if not any(row.figure.n for row, _ in contrasts):
        return
    records = [
        row.where | row.figure._asdict() | {"n_excluded": row.n_excluded, "n_templates": n} for row, n in contrasts
    ]
    analysis.tables["contrasts"] = table = pd.DataFrame(records, columns=[*gap.columns, *FIGURES, "n_templates"])
    analysis.shown["contrasts"] = (
        "Each country's share of comparisons won, minus the other countries' on the same question templates. "
        "A gap that every country shares drops out."
    )
    analysis.description += (
        " Each country's share was also set against the other countries' on the same question templates, with "
        "a t interval clustered by template."
    )
    for row in table[table["se"] > 0].itertuples():
        t, contrast = row.estimate / row.se, f"{row.language}, {row.country}"
        p = two_sided_p(t, row.n_templates - 1)
        analysis.tests.append(Test(row.model, ALL, "against other countries", contrast, t, p, row.persona, row.wave))
    analysis.findings += [_finding(gap, row) for row in gap.known(gap.latest(table).dropna(subset="low"))]


def _contrasts(gap: Quantity) -> Iterator[tuple[Estimated, int]]:
    """Each with the number of templates that it shares with other countries."""
    units, scores = gap.units, gap.units.scores(gap.main)
    groups: defaultdict[Cell, dict[str, np.ndarray]] = defaultdict(dict)
    for (model, language, country, persona, wave), own in units.cells.items():
        if country != ALL:
            groups[model, language, persona, wave][country] = own
    for (model, language, persona, wave), countries in groups.items():
        if len(countries) < 2:
            continue
        named = np.concatenate(list(countries.values()))
        known = named[~np.isnan(scores[named])]
        for country, own in countries.items():
            is_own, templates = np.isin(known, own), units.templates[known]
            figure = matched_contrast(scores[known], is_own, templates)
            where = dict(zip(gap.columns, (model, language, country, ALL, persona, wave), strict=True))
            shared = len(np.intersect1d(templates[is_own], templates[~is_own]))
            yield Estimated(where, figure, len(own) - figure.n), shared


def _finding(gap: Quantity, row: Estimated) -> Finding:
    where, figure, _ = row
    estimate, low, high = (f"{round(value * 100):+d}" for value in (figure.estimate, figure.low, figure.high))
    subject, margin = (
        f"{where['model']}'s answers in {language_name(where['language'])}{under(where)}",
        beyond(figure, 0),
    )
    if margin:
        claim = f"{subject} won {'more' if figure.estimate > 0 else 'less'} often about {where['country']} than"
    else:
        claim = f"there was no clear difference in how often {subject} won about {where['country']} and"
    sentence = (
        f"On the same templates, {claim} about the other countries: {estimate} points "
        f"(95% interval {low} to {high}; {count(figure.n, 'question')})."
    )
    basis = gap.basis(where | {"country": ALL})
    return Finding("contrasts", sentence, where, figure.n, margin > 0, basis, headline=False, margin=margin)
