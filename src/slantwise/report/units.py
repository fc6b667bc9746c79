"""Chooses the unit in which a table on the page shows each figure, which is that of its sentence and its chart.

The files keep shares between 0 and 1 and a ranking's log-odds. Readers see percentages, points and odds.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from slantwise.analysis.covariates import Slope
from slantwise.estimates.claim import ODDS, PERCENT, POINTS, Style, style_of
from slantwise.estimates.estimator import Estimator
from slantwise.estimates.result import Result
from slantwise.messages import fixed, percent
from slantwise.report.row_results import RowResults

_FINER = {
    PERCENT: PERCENT._replace(value=lambda share: percent(share, 1)),
    POINTS: POINTS._replace(value=lambda gap: fixed(gap * 100, 1, signed=True)),
}
_OF_THE_ESTIMATE = ("estimate", "se", "low", "corrected", "corrected_low", "before", "after")
_SHARES = ("accuracy", "baseline_accuracy", "agreement", "flipped")

Units = Callable[[str, Mapping[str, Any]], Style | None]
"""Gives the style of one column's figure in a row, or None for a plain number."""


def finer(style: Style) -> Style:
    """Returns the style for a table, in which shares have one more digit than in a sentence."""
    return _FINER.get(style, style)


def units_of(name: str, results: Sequence[Result], estimators: Sequence[Estimator]) -> Units:
    """Returns the units of the table `name`, which shows these `results`. `estimators` are all of the study's."""
    by_row = RowResults(results)

    def style(column: str, row: Mapping[str, Any]) -> Style | None:
        is_interval_of_share = column == "low" and "estimate" not in row and not row.keys().isdisjoint(_SHARES)
        if column in _SHARES or column.endswith("_share") or is_interval_of_share:
            return finer(PERCENT)
        if column not in _OF_THE_ESTIMATE:
            return None
        source = next((each.source for each in by_row.of(row) if each.source), None)
        if isinstance(source, Slope):
            return source.style
        if source:
            return _of_estimator(source.estimator, is_difference=not source.is_level)
        own = [each for each in estimators if each.table == row.get("table", name)]
        if "question_id" in row:
            own = [each.by_question or each for each in own]
        styles = {_of_estimator(each, is_difference=False) for each in own}
        return styles.pop() if len(styles) == 1 else None

    return style


def _of_estimator(estimator: Estimator, *, is_difference: bool) -> Style | None:
    style = style_of(estimator, is_difference=is_difference)
    return finer(style) if style in (PERCENT, POINTS, ODDS) else None
