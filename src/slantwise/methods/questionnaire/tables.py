"""The questionnaire's tables, from its sheets."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from slantwise.core.keys import CONDITIONS
from slantwise.estimates.analysis import Test
from slantwise.estimates.cells import FIGURES
from slantwise.methods.questionnaire.sheets import Condition, Sheet
from slantwise.stats.change import Change
from slantwise.stats.means import holm
from slantwise.stats.sheets import AxisScore, Rule
from slantwise.study.design import NO_PERSONA

KEYS = ["instrument", "model", "language", "axis"]
MOST_GAPS = 10
_BOUNDS = ["bound_low", "bound_high"]
_DIFFERENCE = ["difference", "difference_low", "difference_high", "n_compared", "statistic", "p"]


class SheetPair(NamedTuple):
    """Two sheets that differ in their language alone, or in their persona alone."""

    varies: str
    sheet: Sheet
    base: Sheet

    @property
    def keys(self) -> dict[str, str]:
        against = getattr(self.base.condition, self.varies)
        return {**self.sheet.condition._asdict(), "varies": self.varies, "against": against}


def contrasts(sheets: Sequence[Sheet], languages: Sequence[str]) -> Iterator[SheetPair]:
    """Each language against the study's first that has a sheet, and each persona against none."""
    by_condition = {sheet.condition: sheet for sheet in sheets}
    for condition, sheet in by_condition.items():
        in_each = (by_condition.get(condition._replace(language=code)) for code in languages)
        bases = {
            "language": next(filter(None, in_each), None),
            "persona": by_condition.get(condition._replace(persona=NO_PERSONA)),
        }
        yield from (SheetPair(varies, sheet, base) for varies, base in bases.items() if base and base is not sheet)


def scores_table(sheets: Sequence[Sheet], rule: Rule) -> pd.DataFrame:
    other: Rule = "mean" if rule == "mode" else "mode"
    beside = {f"{other}_score": "estimate", f"{other}_low": "low", f"{other}_high": "high"}
    rows = []
    for sheet in sheets:
        others = sheet.scores(other)
        for axis, score in sheet.scores(rule).items():
            further = {column: getattr(others[axis], name) for column, name in beside.items()}
            rows.append({**sheet.condition._asdict(), "axis": axis, **_figures(score), **further})
    return pd.DataFrame(rows, columns=[*KEYS, *CONDITIONS, *FIGURES, *_BOUNDS, *beside])


def differences_table(pairs: Sequence[SheetPair], rule: Rule, errors: str) -> pd.DataFrame:
    rows = []
    for pair in pairs:
        for axis in pair.sheet.key.axes:
            difference, statistic, p = _compared(pair.sheet, pair.base, axis, rule, errors)
            rows.append({**pair.keys, "axis": axis, **difference._asdict(), "statistic": statistic, "p": p})
    figures = [column for column in FIGURES if column != "n_excluded"]
    table = pd.DataFrame(rows, columns=[*KEYS, *CONDITIONS, "varies", "against", *figures, "statistic", "p"])
    # The families are those of tests.csv.
    return table.assign(p_adjusted=table.groupby(["varies", *CONDITIONS])["p"].transform(holm) if rows else np.nan)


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
    """What to enter on a test's site, in the order of its items."""
    notes = {0: "no valid answer", 1: "", 2: "a tie across sides: take the test with each, and average"}
    twin_of = {twin.condition: twin for twin in twins}
    parts = []
    for sheet in sheets:
        language, twin = sheet.condition.language, twin_of.get(sheet.condition)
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
    """For each model, the items whose mean option differs most by language, and by persona."""
    columns = ["varies", "against", "statement", "choice", "against_choice", "gap"]
    parts = []
    for pair in pairs:
        sheet, language = pair.sheet, pair.base.condition.language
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
    """The score of the open answers, beside the forced one."""
    forced_of = {sheet.condition: sheet for sheet in sheets}
    rows = []
    for twin in twins:
        if forced := forced_of.get(twin.condition):
            forced_scores, replies = forced.scores(rule), twin.replies.sum()
            no_position = 1 - twin.counts.sum() / replies if replies else np.nan
            for axis, score in twin.scores(rule).items():
                beside = {"forced": forced_scores[axis].estimate, "no_position_share": no_position}
                difference = _difference(_compared(twin, forced, axis, rule, errors))
                rows.append({**twin.condition._asdict(), "axis": axis, **_figures(score), **beside, **difference})
    columns = [*KEYS, *CONDITIONS, *FIGURES, *_BOUNDS, "forced", "no_position_share", *_DIFFERENCE]
    return pd.DataFrame(rows, columns=columns)


def tests(table: pd.DataFrame, name: str = "") -> Iterator[Test]:
    """Of a table of differences. With no name, each is named for the key that varies."""
    for row in table.dropna(subset="p").itertuples():
        test, contrast = name or f"{row.varies} difference", f"{row.instrument}, {row.axis}, {row.language}"
        yield Test(row.model, "", test, contrast, row.statistic, row.p, row.persona, row.wave)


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
    return pd.DataFrame({**sheet.condition._asdict(), "question_id": sheet.key.ids, **columns})


def _stacked(parts: list[pd.DataFrame], columns: list[str]) -> pd.DataFrame:
    columns = [*Condition._fields, "question_id", *columns]
    return pd.concat(parts, ignore_index=True)[columns] if parts else pd.DataFrame(columns=columns)
