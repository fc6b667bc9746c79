"""Is a language gap particular to a country? Its share minus the other countries' on the same templates."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from slantwise.analysis.pooled_scores import PooledScores
from slantwise.languages import language_name
from slantwise.methods.base import Analysis, Finding, Test
from slantwise.methods.observations import ALL, Observations
from slantwise.methods.quantity import CONDITIONS, FIGURES
from slantwise.methods.wording import count, margin, rules_out, under
from slantwise.stats.estimate import two_sided_p
from slantwise.stats.means import matched_contrast

_KEYS = ["model", "language", "country", "rater", *CONDITIONS]


def add_contrasts(analysis: Analysis, data: Observations, pooled: PooledScores, scores: np.ndarray) -> None:
    """`pooled` is the language gap, and `scores` its units'. Nothing is added where no template is shared."""
    table = pd.DataFrame(_contrasts(pooled, scores), columns=[*_KEYS, *FIGURES, "n_templates"])
    if not table["n"].any():
        return
    analysis.tables["contrasts"] = table
    analysis.shown["contrasts"] = (
        "Each country's share of comparisons won, minus the other countries' on the same question templates. "
        "A gap that every country shares drops out."
    )
    for row in table[table["se"] > 0].itertuples():
        t, contrast = row.estimate / row.se, f"{row.language}, {row.country}"
        p = two_sided_p(t, row.n_templates - 1)
        analysis.tests.append(Test(row.model, ALL, "against other countries", contrast, t, p, row.persona, row.wave))
    latest = table[table["wave"] == data.latest_wave(table)].dropna(subset="low")
    analysis.findings += [_finding(row) for row in latest.to_dict("records")]


def _contrasts(pooled: PooledScores, scores: np.ndarray) -> Iterator[tuple[Any, ...]]:
    groups: defaultdict[tuple[str, ...], dict[str, np.ndarray]] = defaultdict(dict)
    for (model, language, country, persona, wave), units in pooled.cells.items():
        if country != ALL:
            groups[model, language, persona, wave][country] = units
    for (model, language, persona, wave), countries in groups.items():
        units = np.concatenate(list(countries.values()))
        known = units[~np.isnan(scores[units])]
        for country, own in countries.items() if len(countries) > 1 else ():
            is_own, templates = np.isin(known, own), pooled.templates[known]
            result = matched_contrast(scores[known], is_own, templates)
            shared = len(np.intersect1d(templates[is_own], templates[~is_own]))
            yield model, language, country, ALL, persona, wave, *result[:5], len(own) - result.n, result.note, shared


def _finding(row: dict[str, Any]) -> Finding:
    clear = rules_out(row, 0)
    estimate, low, high = (f"{round(row[figure] * 100):+d}" for figure in ("estimate", "low", "high"))
    subject = f"{row['model']}'s answers in {language_name(row['language'])}{under(row)}"
    if clear:
        claim = f"{subject} won {'more' if row['estimate'] > 0 else 'less'} often about {row['country']} than"
    else:
        claim = f"there was no clear difference in how often {subject} won about {row['country']} and"
    sentence = (
        f"On the same templates, {claim} about the other countries: {estimate} points "
        f"(95% interval {low} to {high}; {count(row['n'], 'question')})."
    )
    where = {key: row[key] for key in _KEYS}
    return Finding("contrasts", sentence, where, row["n"], clear, headline=False, margin=margin(row, 0))
