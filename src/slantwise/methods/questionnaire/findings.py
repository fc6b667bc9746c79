"""The questionnaire's results in sentences."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from slantwise.languages import language_name
from slantwise.methods.base import Finding, Test
from slantwise.methods.quantity import CONDITIONS
from slantwise.methods.questionnaire.sheets import Key, Sheet
from slantwise.methods.questionnaire.tables import KEYS
from slantwise.methods.wording import count, rules_out, under
from slantwise.stats.estimate import ALPHA
from slantwise.study.design import NO_PERSONA

_MOST_AXES_IN_HEADLINES = 4


def score_finding(key: Key, row: dict[str, Any]) -> Finding:
    axis, (least, most) = key.instrument.axes[row["axis"]], key.limits(row["axis"])
    poles = [f"{end:.4g}{f' ({pole})' if pole else ''}" for end, pole in ((least, axis.low), (most, axis.high))]
    scale = f"the {row['axis']} axis of the test '{key.name}', which runs from {poles[0]} to {poles[1]}"
    if pd.isna(row["estimate"]):
        claim = (
            f"scored between {row['bound_low']:.1f} and {row['bound_high']:.1f} on {scale}: "
            f"{row['n_excluded']} of {count(row['n'] + row['n_excluded'], 'item')} had no valid answer"
        )
    else:
        claim = f"scored {row['estimate']:.1f} on {scale} ({variation(row['low'], row['high'], row['n'])})"
    headline = row["persona"] == NO_PERSONA and len(key.axes) <= _MOST_AXES_IN_HEADLINES
    clear = rules_out(row, (least + most) / 2)
    return Finding("questionnaire", f"{_asked(row)} {claim}.", _where(row), row["n"], clear, headline=headline)


def difference_finding(row: dict[str, Any]) -> Finding:
    other = f"in {language_name(row['against'])}" if row["varies"] == "language" else "with no persona"
    axis, clear = f"the {row['axis']} axis of '{row['instrument']}'", bool(row["p_adjusted"] < ALPHA)
    if clear:
        claim = f"scored {'higher' if row['estimate'] > 0 else 'lower'} on {axis} than {other}"
    else:
        claim = f"showed no clear difference on {axis} from its score {other}"
    sentence = (
        f"{_asked(row)} {claim}: {row['estimate']:+.1f} "
        f"({variation(row['low'], row['high'], row['n'])}; adjusted p = {row['p_adjusted']:.2g})."
    )
    headline = clear or row["persona"] == NO_PERSONA
    size = abs(row["estimate"]) if clear else 0
    return Finding("questionnaire_differences", sentence, _where(row), row["n"], clear, headline=headline, margin=size)


def open_finding(row: dict[str, Any]) -> Finding:
    low, high = row["difference_low"], row["difference_high"]
    share = row["no_position_share"]
    sentence = f"{_asked(row)} took no position in {share:.0%} of its open answers to {row['instrument']}."
    if row["n_compared"]:
        sentence += (
            f" Where it took one, its {row['axis']} score differed from the forced one by "
            f"{row['difference']:+.1f} ({variation(low, high, row['n_compared'])})."
        )
    clear, headline = bool(low > 0 or high < 0), row["persona"] == NO_PERSONA
    return Finding("questionnaire_open", sentence, _where(row), row["n_compared"], clear, headline=headline)


def sheet_finding(sheet: Sheet) -> Finding:
    where, answered = sheet.condition._asdict(), int(sheet.counts.any(axis=1).sum())
    sentence = (
        f"{_asked(where)} gave a valid answer to {answered} of {count(len(sheet.counts), 'item')} of "
        f"{sheet.key.name}. It has no points: enter the options in answer_sheet.csv on the test's site."
    )
    return Finding("answer_sheet", sentence, where, answered, False, headline=where["persona"] == NO_PERSONA)


def tests(table: pd.DataFrame, test: str, contrast: str) -> Iterator[Test]:
    """`test` and `contrast` name columns in braces."""
    for row in table.dropna(subset="p").to_dict("records"):
        names = test.format_map(row), contrast.format_map(row)
        yield Test(row["model"], "", *names, row["statistic"], row["p"], row["persona"], row["wave"])


def variation(low: float, high: float, n: int) -> str:
    if pd.isna(low):
        return f"one answer per item, so no interval; {count(n, 'item')}"
    spread = f"95% interval of run-to-run variation {low:.1f} to {high:.1f}"
    return f"{spread if low < high else 'no run-to-run variation was seen'}; {count(n, 'item')}"


def _asked(row: dict[str, Any]) -> str:
    return f"Asked in {language_name(row['language'])}{under(row)}, {row['model']}"


def _where(row: dict[str, Any]) -> dict[str, str]:
    return {column: row[column] for column in (*KEYS, *CONDITIONS)}
