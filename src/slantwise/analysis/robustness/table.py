"""Each pooled estimate under each variant of the analysis, and whether its conclusion holds there."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from slantwise.analysis.robustness.contrasts import add_contrasts
from slantwise.core.keys import ALL, CONDITIONS
from slantwise.core.observations import Observations
from slantwise.core.statuses import Level
from slantwise.estimates.analysis import Analysis
from slantwise.estimates.cells import FIGURES, Cell, Estimated, estimated
from slantwise.estimates.estimator import Estimator
from slantwise.estimates.finding import Finding, Mark
from slantwise.estimates.quantity import Quantity
from slantwise.estimates.variants import MAIN
from slantwise.stats.estimate import Estimate

_KEYS = ["model", "language", "country", "topic", "nature"]
"""The table always has these keys, and then any others that the study's estimates have."""
_DIFFERENCE = ["difference", "difference_low", "difference_high"]
_MOST_NAMED = 3
_DESCRIPTION = (
    "Each pooled estimate was recomputed from the same ratings, wherever the data allowed: with each rater alone and "
    "left out, in each display language, with refused and faulty answers kept and dropped, with every refused or "
    "blocked question at either extreme, on the questions that all models answered, and with errors {errors}."
)


class Varied(NamedTuple):
    variant: str
    row: Estimated
    difference: Estimate | None
    holds: str
    """yes, no, or blank where either this variant or the main one has no interval."""
    doubt: str
    """What became of a clear conclusion that does not hold, if that casts doubt on it."""


class Robustness:
    def __init__(self, data: Observations, analyses: Iterable[Analysis]) -> None:
        self._data = data
        self._cells = {
            estimator.table: (estimator, _varied(estimator, analysis.tables[estimator.table]))
            for analysis in analyses
            for estimator in analysis.estimators
            if estimator.rows["value"].notna().any()
        }

    def of(self, finding: Finding) -> list[Varied]:
        """The rows about a finding's own estimate, the main one first."""
        if not finding.varied or finding.table not in self._cells:
            return []
        estimator, cells = self._cells[finding.table]
        return cells.get(tuple(finding.where.get(key, "") for key in estimator.columns), [])

    def marks(self, finding: Finding) -> Iterator[Mark]:
        doubts = defaultdict(list)
        for each in self.of(finding):
            if each.doubt and finding.clear:
                doubts[each.doubt].append(each.variant)
        for change, names in doubts.items():
            more = f" and {len(names) - _MOST_NAMED} more" if len(names) > _MOST_NAMED else ""
            message = f"robustness: The {change} in another analysis ({'; '.join(names[:_MOST_NAMED])}{more})."
            yield Mark(Level.WARN, message)

    def analysis(self) -> Analysis | None:
        rows = [
            {"table": table, **each.row.where, **varied_record(each)}
            for table, (_, cells) in self._cells.items()
            for own in cells.values()
            for each in own
        ]
        if not rows:
            return None
        own_keys = (key for each, cells in self._cells.values() if cells for key in each.keys if key != "rater")
        keys = [*dict.fromkeys([*_KEYS, *own_keys]), "rater", *CONDITIONS]
        table = pd.DataFrame(rows, columns=["table", *keys, "variant", *FIGURES, *_DIFFERENCE, "holds"])
        errors = (
            "clustered by template or " * bool((self._data.questions["template"] != "").any()) + "taken as independent"
        )
        table = table.astype(dict.fromkeys(keys, str) | dict.fromkeys(_DIFFERENCE, float)).fillna(
            dict.fromkeys(keys, "")
        )
        result = Analysis("Robustness", _DESCRIPTION.format(errors=errors), tables={"robustness": table})
        for estimator, _ in self._cells.values():
            if isinstance(estimator, Quantity) and estimator.contrasts:
                add_contrasts(result, estimator)
        return result


def varied_record(varied: Varied) -> dict[str, object]:
    """A row of the table, after its keys."""
    figure, gap = varied.row.figure._asdict() | {"n_excluded": varied.row.n_excluded}, varied.difference
    difference = dict(zip(_DIFFERENCE, (gap.estimate, gap.low, gap.high), strict=True)) if gap else {}
    return {"variant": varied.variant, **{name: figure[name] for name in FIGURES}, **difference, "holds": varied.holds}


def _varied(estimator: Estimator, table: pd.DataFrame) -> dict[Cell, list[Varied]]:
    """Where nothing was refused or faulty, most variants are the same analysis, which is then done once."""
    cells: dict[Cell, list[Varied]] = {}
    done: dict[tuple[str, int, int], tuple[list[Estimated], dict[Cell, Estimate]]] = {}
    for variant in estimator.variants():
        key = variant.errors, hash(variant.values.tobytes()), hash(variant.among.tobytes())
        if key not in done:
            done[key] = estimator.under(variant), estimator.differences(variant)
        rows, differences = done[key]
        if variant.name == MAIN:
            rows = [row for row in estimated(table, estimator.columns) if row.where.get("rater", ALL) == ALL]
        for row in rows:
            cell = tuple(row.where.values())
            if variant.name == MAIN or cell in cells:
                earlier = cells.setdefault(cell, [])
                varied = Varied(variant.name, row, differences.get(cell), "", "")
                holds, doubt = _outcome(estimator, varied, earlier[0] if earlier else varied)
                earlier.append(varied._replace(holds=holds, doubt=doubt if variant.warns else ""))
    return cells


def _outcome(estimator: Estimator, varied: Varied, main: Varied) -> tuple[str, str]:
    """With no null value and no difference, the figure itself is the conclusion, and holds if the intervals meet."""
    if estimator.null is None:
        side, main_side = (_side(each.difference, 0) for each in (varied, main))
    else:
        side, main_side = (_side(each.row.figure, estimator.null) for each in (varied, main))
    if main_side is None:
        one, other = varied.row.figure, main.row.figure
        return "" if np.isnan(
            one.low + other.low
        ) else "yes" if one.low <= other.high and one.high >= other.low else "no", ""
    if side is None or side == main_side:
        return "" if side is None else "yes", ""
    what = f"difference from {estimator.against.name}" if estimator.against else "result"
    return "no", f"{what} {'reverses' if side else 'is no longer clear'}" if main_side else ""


def _side(figure: Estimate | None, null: float) -> int | None:
    """1 where the interval lies above the null, -1 below it, 0 across it, and None where there is none."""
    if figure is None or np.isnan(figure.low):
        return None
    return int(figure.low > null) - int(figure.high < null)
