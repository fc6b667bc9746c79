"""The charts of the method `claims`."""

from collections.abc import Iterator, Mapping
from textwrap import shorten

import pandas as pd

from slantwise.core.charts import Chart, Dots, StackedBars
from slantwise.core.claims import ASSERTS, ATTRIBUTES, DENIES, OMITS, TREATMENT, ListedClaim
from slantwise.core.observations import Observations
from slantwise.dimensions import ALL, TREATMENT_KEYS
from slantwise.estimates.tables import latest_rows, treatment_names, with_treatments
from slantwise.languages import language_name
from slantwise.methods.claims.tables import asserted_rows

_MOST_CLAIMS = 25
_LONGEST_LABEL = 70


def charts(table: pd.DataFrame, data: Observations, claims: Mapping[str, ListedClaim]) -> Iterator[Chart]:
    if table.empty:
        return
    for name, rows in asserted_rows(table, data).dropna(subset="estimate").groupby("set", sort=False):
        is_model_written = all(claims[each].written_by for each in rows["claim"].unique())
        yield _by_claim(str(name), rows, is_model_written)
    rows = latest_rows(table, data)
    own_sets = [claim.set for claim in claims.values() if not claim.written_by]
    rows = rows[(rows["topic"] == ALL) & (rows["claim"] == ALL) & rows["set"].isin(own_sets)]
    if rows["estimate"].notna().any():
        yield StackedBars(
            name="claims-sets",
            title="How did the answers treat the claims of each set?",
            caption="A refused or blocked answer omits every claim. The intervals are in claims.csv.",
            frame=rows.assign(
                answers=with_treatments(rows["model"] + ", " + rows["language"].map(language_name), rows)
            ),
            axis="Share of the rated pairs of an answer and a claim",
            panel="set",
            row="answers",
            series=TREATMENT,
            order=(ASSERTS, ATTRIBUTES, DENIES, OMITS),
        )


def _by_claim(name: str, rows: pd.DataFrame, is_model_written: bool) -> Dots:
    """Shows each claim by language. A study in one language shows it by way of asking, or else by model."""
    caption = "Lines are 95% intervals. A claim that is for one question has none."
    if rows["language"].nunique() > 1:
        series, panels = "language", with_treatments(rows["model"], rows)
    elif len(rows[TREATMENT_KEYS].drop_duplicates()) > 1:
        rows = rows.assign(asked=treatment_names(rows).replace("", "none"))
        series, panels = "asked", rows["model"]
    else:
        series, panels = "model", pd.Series("", rows.index)
    estimates = rows.groupby([rows["claim"], panels])["estimate"]
    spread = (estimates.max() - estimates.min()).groupby("claim").max()
    if len(spread) > _MOST_CLAIMS:
        caption += (
            f" Of {len(spread):,} claims, the {_MOST_CLAIMS} that differ most are shown, so some gaps are chance."
        )
    rows = rows.assign(answers=panels)[rows["claim"].isin(spread.nlargest(_MOST_CLAIMS).index)]
    labels = rows["text"].map(_label)
    is_ambiguous = rows.groupby(labels)["claim"].transform("nunique") > 1
    subject = "model-written theme" if is_model_written else f"claim of the set '{name}'"
    return Dots(
        name=f"claims-{name}",
        title=f"How often was each {subject} asserted?",
        caption=caption,
        frame=rows.assign(label=labels.mask(is_ambiguous, labels + " (" + rows["claim"] + ")")),
        axis="Share of answers that assert it",
        panel="answers" if panels.nunique() > 1 else None,
        row="label",
        series=series,
        limits=(0, 1),
        percent=True,
        is_sorted=True,
    )


def _label(text: str) -> str:
    """Shortens a claim at a space, or anywhere in a script that has none."""
    label = shorten(text, _LONGEST_LABEL, placeholder="…")
    return label if len(label) > 1 else f"{text[: _LONGEST_LABEL // 2]}…"
