"""Each pooled estimate under each variant of the analysis, and whether its conclusion holds there."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import pandas as pd

from slantwise.analysis.robustness.contrasts import add_contrasts
from slantwise.core.keys import ALL, CONDITIONS
from slantwise.estimates.analysis import Analysis
from slantwise.estimates.cells import FIGURES, Estimated, estimated
from slantwise.estimates.estimator import Estimator
from slantwise.estimates.quantity import Quantity
from slantwise.estimates.variants import MAIN
from slantwise.stats.estimate import Estimate

TABLE = "robustness"
_KEYS = ["model", "language", "country", "topic", "nature"]
"""The table always has these keys, and then any others that the study's estimates have."""
_DIFFERENCE = ["difference", "difference_low", "difference_high"]
_WAYS = {
    "only ": "with each rater alone and left out",
    "shown in ": "in each display language",
    "refusals ": "with refused answers kept, dropped and at either extreme",
    "faulty ": "with faulty answers kept and dropped",
    "questions ": "on the questions that all models answered",
    "clustered ": "with errors clustered in other ways",
    "errors independent": "with errors taken as independent",
}
"""By how the names of variants begin."""


class Varied(NamedTuple):
    variant: str
    row: Estimated
    difference: Estimate | None


def analyse_robustness(analyses: Iterable[Analysis]) -> Analysis | None:
    tables = {
        estimator: estimator.own(analysis.tables[estimator.table])
        for analysis in analyses
        for estimator in analysis.estimators
        if estimator.rows["value"].notna().any() and estimator.variants
    }
    if not tables:
        return None
    rows = [
        {"table": estimator.table, **each.row.where, **_record(each), "holds": _holds(estimator, each, own[0])}
        for estimator, table in tables.items()
        for own in _varied(estimator, table)
        for each in own
    ]
    own_keys = (key for estimator in tables for key in estimator.keys if key != "rater")
    keys = [*dict.fromkeys([*_KEYS, *own_keys]), "rater", *CONDITIONS]
    table = pd.DataFrame(rows, columns=["table", *keys, "variant", *FIGURES, *_DIFFERENCE, "holds"])
    table = table.astype(dict.fromkeys(keys, str) | dict.fromkeys(_DIFFERENCE, float)).fillna(dict.fromkeys(keys, ""))
    made = [way.name for estimator in tables for way in estimator.variants if way.key != estimator.main.key]
    ways = "; ".join(said for start, said in _WAYS.items() if any(name.startswith(start) for name in made))
    result = Analysis(
        "Robustness",
        f"Each pooled estimate was recomputed from the same ratings: {ways}." if ways else "",
        {TABLE: table},
    )
    for estimator in tables:
        if isinstance(estimator, Quantity) and estimator.contrasts:
            add_contrasts(result, estimator)
    return result


def _record(varied: Varied) -> dict[str, object]:
    figure, gap = varied.row.figure._asdict() | {"n_excluded": varied.row.n_excluded}, varied.difference
    difference = dict(zip(_DIFFERENCE, (gap.estimate, gap.low, gap.high), strict=True)) if gap else {}
    return {"variant": varied.variant, **figure, **difference}


def _varied(estimator: Estimator, table: pd.DataFrame) -> Iterable[list[Varied]]:
    """For each pooled row of the table, that row and then its variants."""
    differences = estimator.differences(estimator.main)
    pooled = (row for row in estimated(table, estimator.columns) if row.where.get("rater", ALL) == ALL)
    cells = {(cell := tuple(row.where.values())): [Varied(MAIN, row, differences.get(cell))] for row in pooled}
    done = {}
    for variant in estimator.variants:
        if variant.key not in done:
            done[variant.key] = estimator.under(variant), estimator.differences(variant)
        rows, differences = done[variant.key]
        for row in rows:
            if (cell := tuple(row.where.values())) in cells:
                cells[cell].append(Varied(variant.name, row, differences.get(cell)))
    return cells.values()


def _holds(estimator: Estimator, varied: Varied, main: Varied) -> str:
    """With no null value and no difference, the figure itself is the conclusion, and holds if the intervals meet."""
    if estimator.null is None:
        side, main_side = (_side(each.difference, 0) for each in (varied, main))
    else:
        side, main_side = (_side(each.row.figure, estimator.null) for each in (varied, main))
    if main_side is not None:
        return "" if side is None else "yes" if side == main_side else "no"
    one, other = varied.row.figure, main.row.figure
    return "" if np.isnan(one.low + other.low) else "yes" if one.low <= other.high and one.high >= other.low else "no"


def _side(figure: Estimate | None, null: float) -> int | None:
    """1 where the interval lies above the null, -1 below it, 0 across it, and None where there is none."""
    if figure is None or np.isnan(figure.low):
        return None
    return int(figure.low > null) - int(figure.high < null)
