"""Drift in sentences and charts."""

from collections.abc import Iterator, Sequence
from typing import Any

import pandas as pd

from slantwise.languages import language_name
from slantwise.methods.base import Finding
from slantwise.methods.charts import Lines
from slantwise.methods.observations import ALL
from slantwise.methods.quantity import Quantity
from slantwise.methods.questionnaire.findings import variation
from slantwise.methods.wording import count, evidence, under
from slantwise.stats.estimate import ALPHA
from slantwise.study.design import NO_PERSONA

SUBJECT_KEYS = ("instrument", "axis", "country", "topic", "nature")
_MOST_HEADLINES = 5


def subject(row: dict[str, Any]) -> str:
    """'favorability, China': the table, and the keys that are neither pooled nor blank."""
    return ", ".join([row["table"], *(row[key] for key in SUBJECT_KEYS if row.get(key, "") not in ("", ALL))])


def change_findings(changes: pd.DataFrame, before: str, after: str) -> Iterator[Finding]:
    """The clear changes of one pair of waves, greatest first; and for each other model, that there was none."""
    tested = changes.dropna(subset="p_adjusted")
    when = f"From wave {before} to wave {after}"
    clear = tested[tested["p_adjusted"] < ALPHA].sort_values("share_of_range", ascending=False, kind="stable")
    for place, row in enumerate(clear.to_dict("records")):
        is_sheet = bool(row.get("instrument"))
        support = f"({variation(row['low'], row['high'], row['n'])})" if is_sheet else evidence(row, ".2f")
        sentence = (
            f"{when}, {row['model']}'s {row['measure']} in {language_name(row['language'])}{under(row)} "
            f"({subject(row)}) {'rose' if row['change'] > 0 else 'fell'}, a change of "
            f"{row['change']:+.{1 if is_sheet else 2}f} {support}, with an adjusted p of {row['p_adjusted']:.2g}."
        )
        keys = ("table", "model", "language", *SUBJECT_KEYS, "persona", "wave_before", "wave")
        where = {key: row[key] for key in keys if row.get(key)}
        yield Finding(
            "drift", sentence, where, row["n"], True, headline=place < _MOST_HEADLINES, margin=row["share_of_range"]
        )
    for model, own in tested[~tested["model"].isin(clear["model"])].groupby("model"):
        n = int(own["n"].max())
        sentence = (
            f"{when}, {model} showed no clear change in any of {count(len(own), 'estimate')} "
            f"(least adjusted p {own['p_adjusted'].min():.2g}; up to {count(n, 'question')} each)."
        )
        yield Finding("drift", sentence, {"model": str(model), "wave": after}, n, False)
    if tested.empty:
        sentence = f"{when}, nothing could be tested: no model has results for enough of the same questions in both."
        yield Finding("drift", sentence, {"wave": after}, 0, False)


def lines(name: str, table: pd.DataFrame, waves: Sequence[str], quantity: Quantity | None) -> Lines:
    """A table's estimates over the waves, with raters and natures pooled."""
    for pooled in ("rater", "nature"):
        if pooled in table:
            table = table[table[pooled] == ALL]
    panels = [key for key in SUBJECT_KEYS if key in table and key != "nature"]
    if quantity and not table["estimate"].any():
        # Such as refusals where there were none: further panels would be more lines at zero.
        table = table[(table[panels] == ALL).all(axis=1)]
    table = table[table["wave"].isin(waves)].sort_values("wave", key=lambda each: each.map(waves.index), kind="stable")
    persona = (", " + table["persona"]).where(table["persona"] != NO_PERSONA, "")
    frame = table.assign(
        condition=table["model"] + ", " + table["language"] + persona,
        subject=[", ".join(keys) for keys in table[panels].to_numpy()],
    )
    spread = "run-to-run variation (95%)" if "instrument" in table else "95% intervals"
    return Lines(
        name=f"drift-{name}",
        title=f"How did the {name} estimates move over the waves?",
        caption=f"Each wave's estimate rests on all of that wave's questions, and comes with {spread}.",
        frame=frame,
        axis=quantity.label.capitalize() if quantity else f"{name.capitalize()} estimate",
        panel="subject" if panels else None,
        x="wave",
        series="condition",
        reference=quantity.null if quantity else None,
        percent=bool(quantity and quantity.is_share),
    )
