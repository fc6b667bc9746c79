"""Lists each pooled estimate under each variant of the analysis, and whether its conclusion holds there."""

from collections.abc import Iterable, Iterator
from math import isnan

import pandas as pd

from slantwise.analysis.robustness.contrasts import add_contrasts
from slantwise.dimensions import ALL, COMMON_KEYS, QUESTION_KEYS
from slantwise.estimates.analysis import Analysis
from slantwise.estimates.conclusion import Conclusive, Outcome, conclude, tested_by_interval
from slantwise.estimates.estimator import Estimator
from slantwise.estimates.quantity import quantities
from slantwise.estimates.result import Result
from slantwise.estimates.tables import FIGURES
from slantwise.estimates.variants import Variant, VariantKind
from slantwise.stats.estimate import Estimate

TABLE = "robustness"
_KEYS = ["model", "language", *QUESTION_KEYS]
"""The table always has these keys, and then any others that the study's estimates have."""
_DIFFERENCE = ["difference", "difference_low", "difference_high"]
_WAYS = {
    VariantKind.ONLY_RATER: "with each rater alone and left out",
    VariantKind.DISPLAY_LANGUAGE: "in each display language",
    **dict.fromkeys(
        (
            VariantKind.REFUSALS_KEPT,
            VariantKind.REFUSALS_DROPPED,
            VariantKind.REFUSALS_LOWEST,
            VariantKind.REFUSALS_HIGHEST,
        ),
        "with refused answers kept, dropped and at either extreme",
    ),
    **dict.fromkeys((VariantKind.FAULTY_KEPT, VariantKind.FAULTY_DROPPED), "with faulty answers kept and dropped"),
    VariantKind.SHARED_QUESTIONS: "on the questions that all models answered",
    **dict.fromkeys(
        (VariantKind.CLUSTERED_BY_TEMPLATE, VariantKind.CLUSTERED_BY_QUESTION), "with errors clustered in other ways"
    ),
    VariantKind.ERRORS_INDEPENDENT: "with errors taken as independent",
}

_Varied = tuple[Variant, Result, Estimate | None]
"""A variant with a cell's result under it, and with the difference that the cell's findings assert, if any."""


def analyse_robustness(analyses: Iterable[Analysis]) -> Analysis | None:
    estimators = [
        each
        for analysis in analyses
        for each in analysis.estimators
        if each.is_itemised and each.rows["value"].notna().any() and each.variants
    ]
    if not estimators:
        return None
    rows = [record for estimator in estimators for cell in _varied(estimator) for record in _records(estimator, cell)]
    own_keys = (key for estimator in estimators for key in estimator.keys if key != "rater")
    keys = [*dict.fromkeys([*_KEYS, *own_keys]), "rater", *COMMON_KEYS]
    table = pd.DataFrame(rows, columns=["table", *keys, "variant", *FIGURES, *_DIFFERENCE, "holds"])
    table = table.astype(dict.fromkeys(keys, str) | dict.fromkeys(_DIFFERENCE, float)).fillna(dict.fromkeys(keys, ""))
    made = {way.kind for estimator in estimators for way in estimator.variants if way.key != estimator.main.key}
    ways = "; ".join(dict.fromkeys(said for kind, said in _WAYS.items() if kind in made))
    description = f"Each pooled estimate was recomputed from the same ratings: {ways}." if ways else ""
    analysis = Analysis("Robustness", description, tables={TABLE: table})
    for quantity in quantities(estimators):
        if quantity.contrasts:
            add_contrasts(analysis, quantity)
    return analysis


def _varied(estimator: Estimator) -> Iterable[list[_Varied]]:
    """Returns, for each result that pools the raters, that result and then its variants."""

    def differences(variant: Variant) -> dict[tuple[str, ...], Estimate]:
        return {cell: gap for each in quantities([estimator]) for cell, gap in each.differences(variant).items()}

    main, gaps = estimator.main, differences(estimator.main)
    pooled = (each for each in estimator.results if each.where.get("rater", ALL) == ALL)
    cells = {(cell := tuple(each.where.values())): [(main, each, gaps.get(cell))] for each in pooled}
    done = {}
    for variant in estimator.variants:
        if variant.key not in done:
            done[variant.key] = estimator.under(variant), differences(variant)
        results, gaps = done[variant.key]
        for each in results:
            if (cell := tuple(each.where.values())) in cells:
                cells[cell].append((variant, each, gaps.get(cell)))
    return cells.values()


def _records(estimator: Estimator, cell: list[_Varied]) -> Iterator[dict[str, object]]:
    """Yields one cell's rows. A level with no null value is judged by its difference, where it has one."""
    _, level, gap = cell[0]
    difference = gap if estimator.null is None and gap and not isnan(gap.low) else None
    figure, null = difference or level.figure, 0 if difference else estimator.null
    margin = estimator.data.options.margin * estimator.span
    main = Conclusive(conclude(figure, null, margin, tested_by_interval(figure, null).p), figure, null, margin)
    for variant, result, gap in cell:
        other, outcome = gap if difference else result.figure, Outcome.UNDECIDED
        if other and not isnan(other.low + figure.low):
            outcome = main.under(tested_by_interval(other, null), is_of_part=variant.errors == estimator.main.errors)
        yield {
            "table": estimator.table,
            **result.where,
            "variant": variant.name,
            **result.figure._asdict(),
            "n_excluded": result.n_excluded,
            **(dict(zip(_DIFFERENCE, (gap.estimate, gap.low, gap.high), strict=True)) if gap else {}),
            "holds": "yes" if outcome == Outcome.HOLDS else "no" if outcome.overturns else "",
        }
