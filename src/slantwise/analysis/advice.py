"""What a pilot says about the size of study that is needed, and where a panel could cost less."""

from collections.abc import Iterator

import numpy as np

from slantwise.analysis.collect import collect
from slantwise.core.keys import ALL
from slantwise.estimates.cells import cells
from slantwise.estimates.quantity import Quantity
from slantwise.methods.pairwise import PairwiseMethod
from slantwise.pipeline.audit import Audit
from slantwise.pipeline.history import History
from slantwise.stats.means import mean_width, questions_for_mean
from slantwise.stats.shares import expected_width, questions_needed

DEFAULT_WIDTH = 0.1
_LEAST_PILOT = 5
# Reading a larger store takes too long to do unasked.
_LARGEST_PILOT_CALLS = 50_000
_PANEL_WORTH_ROTATING = 3


def panel_advice(audit: Audit) -> Iterator[str]:
    for method in audit.methods.values():
        size = len(method.judges)
        if isinstance(method, PairwiseMethod) and size >= _PANEL_WORTH_ROTATING and not method.options.judges_per_pair:
            yield (
                f"judges_per_pair: 2 under {method.name} would cut its judge calls by {1 - 2 / size:.0%}. On a "
                "published audit, 2 judges of 6 widened the intervals by 12%, and 1 of 6 by 27%."
            )


def width_advice(history: History, width: float | None) -> Iterator[str]:
    """`width` is the whole interval, as a share of the scale."""
    stored = sum(usage.calls for usage in history.calls.usage().values())
    if not (stored or history.imports.question_ids) or (width is None and stored > _LARGEST_PILOT_CALLS):
        if width is not None:
            yield "Interval widths need a pilot: run a sample of the questions first, or set a small budget."
        return
    data = collect(history)
    for method in history.audit.methods.values():
        for quantity in method.analyse(data).estimators:
            if isinstance(quantity, Quantity) and (advice := _for_quantity(quantity, width or DEFAULT_WIDTH)):
                yield advice


def _for_quantity(quantity: Quantity, width: float) -> str:
    """Speaks of the median among the cells by country or topic, since those are what a study reports."""
    scores = quantity.scores()
    for pooled in {"rater", "nature"} & set(quantity.keys):
        scores = scores[scores[pooled] == ALL]
    group = next((key for key in ("country", "topic") if key in quantity.keys), "")
    span = quantity.scale.span
    width_at, size_for = (expected_width, questions_needed) if quantity.is_share else (mean_width, questions_for_mean)
    by_group = scores[scores[group] != ALL] if group else scores[:0]
    for rows, unit in ((by_group, f" for each {group}"), (scores, "")):
        values = rows["score"].to_numpy(float)
        pilots = [(values[at][~np.isnan(values[at])], len(at)) for _, at in cells(rows, quantity.columns)]
        if pilots := [(pilot, planned) for pilot, planned in pilots if len(pilot) >= _LEAST_PILOT]:
            planned = np.median([planned for _, planned in pilots])
            expected = np.median([width_at(pilot, planned) for pilot, planned in pilots])
            needed = np.median([size_for(pilot, width * span) for pilot, _ in pilots])
            return (
                f"{quantity.table}: going by the results so far, {planned:,.0f} questions{unit} give a 95% interval "
                f"about {expected:.2f} wide. A width of {width * span:.2f} needs about {needed:,.0f}{unit}."
            )
    return ""
