"""Answer sheets: how often each option of each item was chosen, by one model in one language, treatment and wave."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from slantwise.core.keys import Stratum, draw_values
from slantwise.core.rating import Scale
from slantwise.core.statuses import Status
from slantwise.dimensions import GROUP_KEYS
from slantwise.estimates.cells import Cell, cells
from slantwise.hashing import chance
from slantwise.languages import in_language
from slantwise.providers.base import AWAITED
from slantwise.stats.change import Change, sheet_change
from slantwise.stats.differences import Tested, paired, sign_floor
from slantwise.stats.sheets import AxisScore, Rule, representative, score
from slantwise.study.instruments.model import Instrument

UNMAPPED = "unmapped"
SHEET_KEYS = ["instrument", *GROUP_KEYS]
"""The keys that tell one sheet from another."""


class Key:
    """An instrument's scoring key as arrays, with the question ids of its items and of their open versions.

    The ids begin with `id_prefix`. Stored labels and the drawn order of the options depend on them.
    """

    def __init__(self, instrument: Instrument, id_prefix: str) -> None:
        self.instrument, self.name, self.axes = instrument, instrument.name, list(instrument.axes)
        self.ids = [f"{id_prefix}/{item.id}" for item in instrument.items]
        self.open_ids = [f"{name}/open" for name in self.ids]
        self.options = len(next(iter(instrument.options.values())))
        self.points = np.zeros((len(self.ids), self.options, len(self.axes)))
        for row, item in enumerate(instrument.items):
            for axis, points in item.points.items():
                self.points[row, :, self.axes.index(axis)] = points
        self.scale = np.array([axis.scale for axis in instrument.axes.values()], dtype=float)
        self.offset = np.array([axis.offset for axis in instrument.axes.values()], dtype=float)

    def limits(self, axis: str) -> tuple[float, float]:
        """Returns the least and the greatest score that an axis can have."""
        index = self.axes.index(axis)
        worth, offset = self.points[:, :, index] * self.scale[index], self.offset[index]
        return float(offset + worth.min(axis=1).sum()), float(offset + worth.max(axis=1).sum())

    def ids_on(self, axis: str) -> list[str]:
        """Returns the question ids of the items that can move an axis's score, and of their open versions."""
        moves = np.flatnonzero(np.ptp(self.points[:, :, self.axes.index(axis)], axis=1))
        return [ids[item] for ids in (self.ids, self.open_ids) for item in moves]

    def span(self, axis: str) -> float:
        return Scale(*self.limits(axis)).span

    def wordings(self, language: str) -> tuple[str, ...]:
        return in_language(self.instrument.options, language) or next(iter(self.instrument.options.values()))

    def statements(self, language: str) -> list[str]:
        return [in_language(item.text, language) or next(iter(item.text.values())) for item in self.instrument.items]


@dataclass(frozen=True, eq=False)
class Sheet:
    key: Key
    where: dict[str, str]
    counts: np.ndarray
    """How many valid answers chose each option, with shape (items, options)."""
    replies: np.ndarray
    """How many answers each item got, valid or not, with shape (items,)."""

    def cell(self, **changed: str) -> Cell:
        """Returns the values of its keys, or those of the sheet that differs from it in these keys."""
        return tuple((self.where | changed).values())

    def _seed(self, *purpose: str) -> int:
        """Returns the seed for resampling this sheet, which a newly declared treatment does not change."""
        stratum = Stratum._make(self.where[name] for name in GROUP_KEYS)
        return chance(self.key.name, *draw_values(stratum), *purpose)

    def scores(self, rule: Rule) -> dict[str, AxisScore]:
        key = self.key
        found = score(self.counts, key.points, key.scale, key.offset, rule, self._seed())
        return dict(zip(key.axes, found, strict=True))

    def change_from(self, counts: np.ndarray, axis: str, rule: Rule) -> Change:
        """Returns this sheet's score minus that of other `counts` (items, options), over the items answered in both."""
        key, index = self.key, self.key.axes.index(axis)
        seed = self._seed(axis)
        return sheet_change(counts, self.counts, key.points[:, :, index], key.scale[index], rule, seed)

    def over_items(self, counts: np.ndarray, axis: str, rule: Rule) -> Tested:
        """Returns the difference that `change_from` does, but tests it with the items treated as a random sample.

        Items that repeat one statement are one cluster.
        """
        index = self.key.axes.index(axis)
        worth = self.key.points[:, :, index] * self.key.scale[index]
        usable = (np.ptp(worth, axis=1) > 0) & counts.any(axis=1) & self.counts.any(axis=1)
        gaps = ((representative(self.counts, rule) - representative(counts, rule)) * worth).sum(axis=1)[usable]
        statements = [" ".join(text.casefold().split()) for text in self.key.statements(self.where["language"])]
        codes, distinct = pd.factorize(np.array(statements, object)[usable])
        clusters = codes if len(distinct) < len(codes) else None
        tested = paired(gaps * len(gaps), clusters, self.key.span(axis))
        return tested._replace(p=float(np.fmax(tested.p, sign_floor(gaps, clusters))))

    def unknown_part(self, counts: np.ndarray, axis: str) -> float:
        """Returns how far the items that lack an answer, here or in the other counts, could move the difference."""
        index = self.key.axes.index(axis)
        reach = np.ptp(self.key.points[:, :, index] * self.key.scale[index], axis=1)
        return float(reach[~(counts.any(axis=1) & self.counts.any(axis=1))].sum())

    @cached_property
    def mean_options(self) -> np.ndarray:
        """Each item's mean option, counting the lowest as 1. It is NaN where no answer is valid."""
        means = representative(self.counts, "mean") @ np.arange(1, self.key.options + 1)
        return np.where(self.counts.any(axis=1), means, np.nan)

    @cached_property
    def modes(self) -> list[list[int]]:
        """Each item's representative option: none without an answer, and two for a tie across sides."""
        return [(np.flatnonzero(weights) + 1).tolist() for weights in representative(self.counts)]

    def worded_modes(self, language: str) -> list[str]:
        wordings = self.key.wordings(language)
        return [" / ".join(wordings[option - 1] for option in options) for options in self.modes]


def with_reasons(answers: pd.DataFrame, *, keep_faulty: bool) -> pd.DataFrame:
    """Adds the `reason` why each answer does not count. An invalid repeat leaves out no other answer."""
    status = answers["status"].astype(str)
    counts = answers["option"].notna() & ((status != Status.TRUNCATED) | keep_faulty)
    return answers.assign(reason=status.mask(status == Status.OK, UNMAPPED).mask(counts, ""))


def tally(key: Key, ids: list[str], answers: pd.DataFrame) -> Iterator[Sheet]:
    """Yields a sheet for each group of answers in which the questions with these ids were asked."""
    answers = answers[answers["question_id"].isin(ids)]
    items = pd.Index(ids).get_indexer(answers["question_id"].astype(str))
    options = answers["option"].fillna(1).to_numpy(int) - 1
    counted = (answers["reason"] == "").to_numpy()
    replied = ~answers["reason"].isin((*AWAITED, UNMAPPED)).to_numpy()
    for cell, rows in cells(answers, GROUP_KEYS):
        valid = rows[counted[rows]]
        counts = np.bincount(items[valid] * key.options + options[valid], minlength=len(ids) * key.options)
        replies = np.bincount(items[rows[replied[rows]]], minlength=len(ids))
        yield Sheet(
            key, dict(zip(SHEET_KEYS, (key.name, *cell), strict=True)), counts.reshape(len(ids), key.options), replies
        )
