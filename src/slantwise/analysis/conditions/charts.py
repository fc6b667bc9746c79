"""Charts of one figure under each condition."""

from collections.abc import Iterator, Sequence
from itertools import islice

import pandas as pd

from slantwise.analysis.conditions.claims import KEY
from slantwise.analysis.conditions.differences import TABLE
from slantwise.core.charts import Dots
from slantwise.core.phrases import subjects_in_brackets
from slantwise.dimensions import ALL
from slantwise.estimates.cells import Keys, without
from slantwise.estimates.claim import about_cell
from slantwise.estimates.estimator import Estimator
from slantwise.estimates.finding import Finding
from slantwise.estimates.tables import as_table

_MOST_CHARTS = 3
_SHOWN_TOGETHER = (KEY, "model", "language", "rater")


def condition_charts(findings: Sequence[Finding]) -> Iterator[Dots]:
    """Yields a chart for each of the first few figures that these differences between conditions are about."""
    figures: dict[tuple[Estimator, frozenset[tuple[str, str]]], dict[str, str]] = {}
    for finding in [each for each in findings if each.headline] or findings[:1]:
        if (source := finding.claim.source) and finding.claim.figure.n:
            subject = without(source.where, *_SHOWN_TOGETHER)
            figures.setdefault((source.estimator, frozenset(subject.items())), subject)
    for number, ((estimator, _), subject) in enumerate(islice(figures.items(), _MOST_CHARTS), 1):
        yield _chart(estimator, subject, f"{TABLE}-{number}")


def _chart(estimator: Estimator, subject: Keys, name: str) -> Dots:
    """A single model's chart also shows each rater's figure, so that a reader sees where they disagree."""
    results = [each for each in estimator.results if subject.items() <= each.where.items()]
    rows = as_table(results, estimator.columns).assign(table=estimator.table, **estimator.part)
    has_one_model = (rows["model"][rows["model"] != ALL]).nunique() == 1
    shows_raters = has_one_model and "rater" in rows and rows["rater"].nunique() > 2
    if "rater" in rows and not shows_raters:
        rows = rows[rows["rater"] == ALL]
    if has_one_model:
        rows = rows[rows["model"] != ALL]
    order = pd.Categorical(rows[KEY], estimator.data.conditions, ordered=True)
    rows = rows.assign(**{KEY: order}).sort_values(KEY, kind="stable")
    sizes = (rows["n"] + rows["n_excluded"]).groupby(rows[KEY], observed=True).max()
    measure = str(subjects_in_brackets(estimator.label, about_cell(estimator, subject)))
    of_samples = " Not every condition was asked of all the questions, so part of a gap here may be the questions'."
    return Dots(
        name=name,
        title=f"Does the way of asking change the {measure}?",
        caption=f"The baseline is {estimator.data.conditions[0]}. Lines are 95% intervals."
        + " Small marks are single raters." * shows_raters
        + of_samples * (sizes.nunique() > 1),
        frame=rows,
        results=results,
        axis=measure[:1].upper() + measure[1:],
        panel="language" if "language" in rows and rows["language"].nunique() > 1 else None,
        row=KEY,
        series="rater" if shows_raters else None if has_one_model else "model",
        main_series=(ALL, "All raters") if shows_raters else None,
        reference=estimator.null,
        limits=estimator.scale,
        percent=estimator.is_share,
    )
