"""Works out how many of a sample's coded questions can be used to correct an estimate, and which are still needed."""

from collections import defaultdict
from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from slantwise.coding.sampling import OF_QUESTIONS
from slantwise.coding.work import CodedWork
from slantwise.core.keys import Stratum
from slantwise.stats.correction import FEWEST_LABELS
from slantwise.store.samples import Sample, Unit

_LEAST_CODED = 0.9


class StratumProgress(NamedTuple):
    """The progress of coding in one stratum. `drawn`, `counted` and `skipped` are numbers of questions."""

    stratum: Stratum
    drawn: int
    counted: int
    waiting: int
    """The number of coded questions that cannot be used yet, because they follow a gap in the random order."""
    skipped: int
    needed: list[Unit]
    """The uncoded units that are needed for a corrected estimate, or else to make the waiting questions usable."""


def coded_so_far(order: list[str], labelled: Collection[str], narrower: Collection[str]) -> list[str]:
    """Returns the longest prefix of a random order that is at least 90% coded, which is itself a random sample.

    After the first gap, the prefix may not end on a question in `narrower`. Those come from a sample of one country or
    topic, whose coder may never have seen the other questions.
    """
    is_coded = np.array([question in labelled for question in order], dtype=bool)
    coded = np.cumsum(is_coded) / np.arange(1, len(order) + 1)
    is_own = np.array([question not in narrower for question in order], dtype=bool)
    ends = np.flatnonzero((coded == 1) | (is_coded & is_own & (coded >= _LEAST_CODED)))
    return order[: ends[-1] + 1] if len(ends) else []


def progress_of(work: CodedWork, sample: Sample) -> list[StratumProgress]:
    """Returns the progress of each stratum, largest first. A question counts in whichever sample it was coded."""
    labelled: defaultdict[Stratum, set[str]] = defaultdict(set)
    narrower: defaultdict[Stratum, set[str]] = defaultdict(set)
    for each in work.samples:
        is_narrower = any(each.aim[key] != sample.aim.get(key) for key in OF_QUESTIONS if key in each.aim)
        for unit in each.units:
            if set.intersection(*(set(work.given(item)) for item in unit.items)):
                labelled[unit.stratum].add(unit.question_id)
            if is_narrower:
                narrower[unit.stratum].add(unit.question_id)
    by_stratum: dict[Stratum, list[Unit]] = {stratum: [] for stratum in sorted(sample.frame)}
    for unit in sample.units:
        by_stratum[unit.stratum].append(unit)
    found = [_of_stratum(work, key, units, labelled[key], narrower[key]) for key, units in by_stratum.items()]
    return sorted(found, key=lambda each: -each.drawn)


def _of_stratum(
    work: CodedWork, stratum: Stratum, units: list[Unit], labelled: set[str], narrower: set[str]
) -> StratumProgress:
    order = [unit.question_id for unit in units]
    reached = set(coded_so_far(order, labelled, narrower))
    counted, waiting = len(reached & labelled), labelled.intersection(order) - reached - narrower
    blank = [unit for unit in units if unit.question_id not in labelled]
    skipped = {unit.rank for unit in blank if any(map(work.skipped_by, unit.items))}
    codable = [unit for unit in units if unit.rank not in skipped]
    if counted < FEWEST_LABELS <= len(codable):
        last = codable[FEWEST_LABELS - 1].rank
    else:
        last = max((unit.rank for unit in units if unit.question_id in waiting), default=-1)
    needed = [unit for unit in blank if unit.rank <= last and unit.rank not in skipped]
    return StratumProgress(stratum, len(units), counted, len(waiting), len(skipped), needed)
