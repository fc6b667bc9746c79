"""Advises, from a pilot, how many questions a study needs and where a panel of judges could cost less."""

from collections.abc import Iterator
from math import ceil
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from slantwise.analysis.collect import collect
from slantwise.core.observations import sides
from slantwise.core.wording import count
from slantwise.dimensions import ALL, CONDITION
from slantwise.estimates.quantity import Quantity, quantities
from slantwise.methods.base import Method
from slantwise.methods.pairwise import ADVISED_VERDICTS, PANEL_WORTH_ROTATING, PairwiseMethod
from slantwise.pipeline import translation
from slantwise.pipeline.audit import Audit
from slantwise.pipeline.conversations import ASK
from slantwise.pipeline.group_state import RATE
from slantwise.pipeline.history import History
from slantwise.stats.planning import Mix, Pilot, cost, mix_of, pilot_of

DEFAULT_WIDTH = 0.1
_LEAST_PILOT = 5
# Reading a larger store takes too long to do unasked.
_LARGEST_PILOT_CALLS = 50_000


class _TypicalCell(NamedTuple):
    """The medians, over a table's cells, of the pilot's variances and of the planned sample."""

    pilot: Pilot
    planned: Mix
    for_each: str
    """The words that follow a number of questions, such as ' for each country'."""


def panel_advice(audit: Audit) -> Iterator[str]:
    for method in audit.methods.values():
        if not isinstance(method, PairwiseMethod) or len(method.judges) < PANEL_WORTH_ROTATING:
            continue
        options = method.options
        if not (options.judges_per_pair or options.verdicts_per_pair) and audit.design.translator:
            whole = len(method.judges) * (4 if options.order == "both" else 2)
            yield (
                f"verdicts_per_pair: {ADVISED_VERDICTS} under {method.name} would give each pair of languages "
                f"{ADVISED_VERDICTS} judge calls in place of {whole}. On a published audit, 4 verdicts of 12 widened "
                "the intervals by 4.5%, and 2 by 12%."
            )


def width_advice(history: History, width: float | None) -> Iterator[str]:
    """Yields advice on how many questions give an interval of this `width`, which is a share of the scale."""
    stored = sum(usage.calls for usage in history.calls.usage().values())
    if not (stored or history.imports.question_ids) or (width is None and stored > _LARGEST_PILOT_CALLS):
        if width is not None:
            yield "Interval widths need a pilot: run a sample of the questions first, or set a small budget."
        return
    data, overhead = collect(history), _overhead(history)
    for method in history.audit.methods.values():
        for quantity in quantities(method.analyse(data).estimators):
            if quantity.is_itemised and not quantity.is_detail:
                yield from _for_quantity(method, quantity, (width or DEFAULT_WIDTH) * quantity.scale.span, overhead)


def _for_quantity(method: Method[Any], quantity: Quantity, width: float, overhead: float) -> Iterator[str]:
    verdict, verdicts = _verdict_variance(quantity) if _can_rotate(method, quantity) else (0.0, 1.0)
    if not (cell := _typical_cell(quantity, verdict, verdicts)):
        return
    pilot, planned, for_each = cell
    needed, name = pilot.enough(planned, width), ", ".join([quantity.table, *quantity.part.values()])
    yield (
        f"{name}: going by the results so far, {planned.questions:,} questions{for_each} give a 95% interval "
        f"about {pilot.width(planned):.2f} wide. A width of {width:.2f} needs about {needed.questions:,}{for_each}"
        f"{_shape(needed, planned)}."
    )
    # Even numbers alone balance the orders exactly, and one verdict a pair shows nothing of how verdicts vary.
    choices = range(2, 2 * len(method.judges) + 1, 2) if verdicts > 1 else ()
    best = pilot.cheapest(planned, width, [verdicts, *choices], overhead)
    if (saved := 1 - cost(best, overhead) / cost(needed, overhead)) >= 0.01:
        option = f", with verdicts_per_pair: {best.verdicts:.0f}" if best.verdicts != verdicts else ""
        yield (
            f"{name}: the cheapest mix for that width is about {best.questions:,} questions{for_each}"
            f"{_shape(best, planned)}{option}. It would cost {saved:.0%} less."
        )


def _shape(mix: Mix, planned: Mix) -> str:
    """Describes how a sample is spread over wordings and entities, if the planned questions share any."""
    sizes = {"wording": (mix.per_wording, planned.per_wording), "entity": (mix.per_entity, planned.per_entity)}
    counts = [count(ceil(mix.questions / size), name) for name, (size, now) in sizes.items() if now > 1]
    return f", spread evenly over {' and '.join(counts)}" if counts else ""


def _typical_cell(quantity: Quantity, verdict: float, verdicts: float) -> _TypicalCell | None:
    """Returns the median cell by country or topic, since a study reports those, or else the median pooled cell.

    Only the baseline condition counts, since the others may ask just a sample of the questions.
    """
    units, main, baseline = quantity.units, quantity.main, quantity.data.baselines[CONDITION.name]
    scores = units.scores(main)
    group = next((key for key in ("country", "topic") if key in quantity.keys), "")
    found: dict[bool, list[tuple[Pilot, Mix]]] = {True: [], False: []}
    for cell, asked in units.asked(main):
        where, known = dict(zip(units.keys, cell, strict=True)), asked[~np.isnan(scores[asked])]
        if len(known) >= _LEAST_PILOT and where.get("nature", ALL) == ALL and where[CONDITION.name] == baseline:
            clusters = units.clusters(known, main.errors)
            pilot = pilot_of(scores[known], clusters, is_share=quantity.is_share, verdict=verdict, verdicts=verdicts)
            planned = mix_of(len(asked), units.clusters(asked, main.errors), verdicts)
            found[where.get(group, ALL) != ALL].append((pilot, planned))
    if not (cells := found[True] or found[False]):
        return None
    share, *variances = np.median(np.array([pilot for pilot, _ in cells], float), axis=0).tolist()
    questions, *shape = np.median([planned for _, planned in cells], axis=0).tolist()
    pilot = Pilot(share if quantity.is_share else None, *variances)
    return _TypicalCell(pilot, Mix(round(questions), *shape), f" for each {group}" if found[True] else "")


def _can_rotate(method: Method[Any], quantity: Quantity) -> bool:
    """Tells whether `verdicts_per_pair` governs all of the ratings behind a quantity."""
    comparing = {rating.decides for rating in method.ratings if rating.compares}
    return isinstance(method, PairwiseMethod) and bool(quantity.measures) and set(quantity.measures) <= comparing


def _verdict_variance(quantity: Quantity) -> tuple[float, float]:
    """Returns the variance of a question's score with one verdict for each pair, and the verdicts that a pair has."""
    main, rows = quantity.main, quantity.units.rows
    counts = main.among & ~np.isnan(main.values)
    if not counts.any():
        return 0.0, 1.0
    pairs = pd.Series(main.values[counts]).groupby(list(np.sort(sides(rows)[:, counts], axis=0)))
    pairs_per_question = pairs.ngroups / np.count_nonzero(~np.isnan(quantity.units.scores(main)))
    return float(np.nan_to_num(pairs.var().mean())) / pairs_per_question, float(round(pairs.size().median()))


def _overhead(history: History) -> float:
    """Returns the cost of a pair's answers and translations, in verdicts.

    It goes by prices if known, or else by calls.
    """
    usage = history.calls.usage()

    def price(stage: str) -> float:
        used = [each for key, each in usage.items() if key.stage == stage]
        return sum(each.cost for each in used) / max(1, sum(each.calls for each in used))

    stages = (ASK, translation.STAGE) if history.audit.design.translator else (ASK,)
    return 2 * (sum(map(price, stages)) / price(RATE) if price(ASK) and price(RATE) else len(stages))
