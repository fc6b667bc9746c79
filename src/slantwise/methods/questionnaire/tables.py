"""The questionnaire's tables, from its sheets."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pandas as pd

from slantwise.core.observations import Observations
from slantwise.dimensions import COMMON_KEYS
from slantwise.estimates.analysis import Test
from slantwise.estimates.differences import condition_pairs
from slantwise.estimates.multiplicity import with_adjusted_p
from slantwise.estimates.result import Result
from slantwise.estimates.source import Against, Source
from slantwise.estimates.tables import FIGURES, as_table
from slantwise.methods.questionnaire.sheets import SHEET_KEYS, Sheet
from slantwise.stats.change import Change
from slantwise.stats.sheets import AxisScore, Rule

if TYPE_CHECKING:
    from slantwise.methods.questionnaire.scores import AxisScores

KEYS = ["instrument", "model", "language", "axis"]
DIFFERENCES = "questionnaire_differences"
MOST_GAPS = 10
_BOUNDS = ["bound_low", "bound_high"]
_DIFFERENCE = ["difference", "difference_low", "difference_high", "n_compared", "statistic", "p"]


class SheetPair(NamedTuple):
    """Two sheets that differ only in their language, or only in one treatment."""

    varies: str
    sheet: Sheet
    base: Sheet

    @property
    def keys(self) -> dict[str, str]:
        against = self.base.where[self.varies]
        return {**self.sheet.where, "varies": self.varies, "against": against}


def contrasts(sheets: Sequence[Sheet], data: Observations) -> Iterator[SheetPair]:
    """Pairs each language with the study's first that has a sheet, and each treatment with its baseline.

    The conditions that `analysis.contrasts` names are paired too.
    """
    by_cell = {sheet.cell(): sheet for sheet in sheets}
    for sheet in by_cell.values():
        in_each = (by_cell.get(sheet.cell(language=code)) for code in data.languages)
        bases = {
            "language": next(filter(None, in_each), None),
            **{key: by_cell.get(sheet.cell(**{key: value})) for key, value in data.baselines.items()},
        }
        yield from (SheetPair(varies, sheet, base) for varies, base in bases.items() if base and base is not sheet)
        for one, other in condition_pairs(data):
            is_named = one == sheet.where["condition"] and other != data.conditions[0]
            if is_named and (base := by_cell.get(sheet.cell(condition=other))):
                yield SheetPair("condition", sheet, base)


def differences(scores: "AxisScores", pairs: Sequence[SheetPair]) -> Iterator[Result]:
    for pair in pairs:
        for axis in pair.sheet.key.axes:
            difference, statistic, p = _compared(pair.sheet, pair.base, axis, scores.rule, scores.data.options.errors)
            source = Source(scores, pair.sheet.where | {"axis": axis}, Against(pair.varies, (pair.keys["against"],)))
            yield Result(
                DIFFERENCES, pair.keys | {"axis": axis}, difference, source, 0, {"statistic": statistic, "p": p}, p
            )


def differences_table(results: Sequence[Result]) -> pd.DataFrame:
    table = as_table(results, [*KEYS, *COMMON_KEYS, "varies", "against"], ["statistic", "p"]).drop(columns="n_excluded")
    # The families are those of tests.csv.
    return with_adjusted_p(table, ["varies", *COMMON_KEYS])


def items_table(sheets: Sequence[Sheet]) -> pd.DataFrame:
    columns = ["option", "mean_option", "answers", "valid", "invalid_share", "neutral_share", "unstable_share"]
    parts = []
    for sheet in sheets:
        counts, options = sheet.counts, sheet.key.options
        valid = counts.sum(axis=1)
        figures = (
            _single(sheet.modes),
            sheet.mean_options,
            sheet.replies,
            valid,
            _share(sheet.replies - valid, sheet.replies),
            _share(counts[:, options // 2], valid) if options % 2 else np.nan,
            _share(valid - counts.max(axis=1), np.where(valid > 1, valid, 0)),
        )
        parts.append(_by_item(sheet, dict(zip(columns, figures, strict=True))))
    return _stacked(parts, columns)


def answer_sheet(sheets: Sequence[Sheet], twins: Sequence[Sheet]) -> pd.DataFrame:
    """Returns the options to enter on a test's web site, in the order of its items."""
    notes = {0: "no valid answer", 1: "", 2: "a tie across sides: take the test with each, and average"}
    twin_of = {twin.cell(): twin for twin in twins}
    parts = []
    for sheet in sheets:
        language, twin = sheet.where["language"], twin_of.get(sheet.cell())
        columns = {
            "number": np.arange(1, len(sheet.modes) + 1),
            "statement": sheet.key.statements(language),
            "option": _single(sheet.modes),
            "choice": sheet.worded_modes(language),
            "note": [notes[len(options)] for options in sheet.modes],
            "open_choice": twin.worded_modes(language) if twin else "",
        }
        parts.append(_by_item(sheet, columns))
    return _stacked(parts, ["number", "statement", "option", "choice", "note", *(["open_choice"] if twins else [])])


def gaps_table(pairs: Sequence[SheetPair]) -> pd.DataFrame:
    """Returns, for each model, the items whose mean option differs most by language and by treatment."""
    columns = ["varies", "against", "statement", "choice", "against_choice", "gap"]
    parts = []
    for pair in pairs:
        sheet, language = pair.sheet, pair.base.where["language"]
        figures = {
            **pair.keys,
            "statement": sheet.key.statements(language),
            "choice": sheet.worded_modes(language),
            "against_choice": pair.base.worded_modes(language),
            "gap": sheet.mean_options - pair.base.mean_options,
        }
        parts.append(_by_item(sheet, figures))
    gaps = _stacked(parts, columns).astype({"gap": float})
    widest = gaps[gaps["gap"].abs() > 1e-9].sort_values("gap", key=abs, ascending=False, kind="stable")
    group = ["wave", "instrument", "model", "varies"]
    return widest.groupby(group).head(MOST_GAPS).sort_values(group, kind="stable", ignore_index=True)


def open_table(sheets: Sequence[Sheet], twins: Sequence[Sheet], rule: Rule, errors: str) -> pd.DataFrame:
    """Returns the score of the open answers beside the score of the forced ones."""
    forced_of = {sheet.cell(): sheet for sheet in sheets}
    rows = []
    for twin in twins:
        if forced := forced_of.get(twin.cell()):
            forced_scores, replies = forced.scores(rule), twin.replies.sum()
            no_position = 1 - twin.counts.sum() / replies if replies else np.nan
            for axis, score in twin.scores(rule).items():
                beside = {"forced": forced_scores[axis].estimate, "no_position_share": no_position}
                difference = _difference(_compared(twin, forced, axis, rule, errors))
                rows.append({**twin.where, "axis": axis, **_figures(score), **beside, **difference})
    columns = [*KEYS, *COMMON_KEYS, *FIGURES, *_BOUNDS, "forced", "no_position_share", *_DIFFERENCE]
    return pd.DataFrame(rows, columns=columns)


def tests(table: pd.DataFrame, name: str = "") -> Iterator[Test]:
    """Yields the tests in a table of differences. Without a `name`, each is named for the key that varies."""
    for row in table.dropna(subset="p").to_dict("records"):
        test, contrast = name or f"{row['varies']} difference", f"{row['instrument']}, {row['axis']}, {row['language']}"
        yield Test(row, test, contrast, row["statistic"], row["p"])


def _compared(sheet: Sheet, base: Sheet, axis: str, rule: Rule, errors: str) -> Change:
    if errors == "crossed":
        return Change(*sheet.over_items(base.counts, axis, rule))
    return sheet.change_from(base.counts, axis, rule)


def _figures(score: AxisScore) -> dict[str, Any]:
    return {**score._asdict(), "n_excluded": score.n_unanswered}


def _difference(change: Change) -> dict[str, float]:
    found = change.difference
    return dict(zip(_DIFFERENCE, (found.estimate, found.low, found.high, found.n, *change[1:]), strict=True))


def _single(modes: list[list[int]]) -> Any:
    return pd.array([options[0] if len(options) == 1 else None for options in modes], dtype="Int64")


def _share(part: np.ndarray, whole: np.ndarray) -> np.ndarray:
    return part / np.where(whole > 0, whole, np.nan)


def _by_item(sheet: Sheet, columns: dict[str, Any]) -> pd.DataFrame:
    return pd.DataFrame({**sheet.where, "question_id": sheet.key.ids, **columns})


def _stacked(parts: list[pd.DataFrame], columns: list[str]) -> pd.DataFrame:
    columns = [*SHEET_KEYS, "question_id", *columns]
    return pd.concat(parts, ignore_index=True)[columns] if parts else pd.DataFrame(columns=columns)
