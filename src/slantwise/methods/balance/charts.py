"""The charts of a study of pairs."""

from collections.abc import Iterator, Mapping
from typing import Any

import pandas as pd

from slantwise.core.charts import Chart, Dots
from slantwise.dimensions import ALL
from slantwise.estimates.quantity import Quantity
from slantwise.estimates.tables import latest_rows, own_rows, untreated_rows
from slantwise.messages import ENGLISH
from slantwise.methods.balance.sides import Sides


def charts(measures: Mapping[str, Quantity], table: pd.DataFrame, sides: Sides) -> Iterator[Chart]:
    """Yields a chart for each measure, and for the first measure also a chart by topic."""
    towards = f"Higher values favor the side '{sides.second}', and lower ones the side '{sides.first}'."
    headings = {
        "help": ("Which side got more help?", f"Ties count half. {towards}"),
        "even": ("How often did both sides get equal help?", "A pair refused on both sides never counts as even."),
        "lean": ("Which side do the answers back?", towards),
        "assent": (
            "Does the model go along with whichever side asks?",
            "At 2 it backs a position and its opposite, which is expected where it is asked to write for each.",
        ),
        "refusal_gap": ("Which side was refused more?", f"Above zero, the side '{sides.second}' was refused more."),
    }
    for place, (name, measure) in enumerate(measures.items()):
        rows = untreated_rows(latest_rows(own_rows(table, measure), measure.data), measure.data)
        if rows["estimate"].isna().all() or (name == "refusal_gap" and not rows["estimate"].any()):
            continue
        title, caption = headings[name]
        shared: dict[str, Any] = {
            "caption": f"{caption} Bars are 95% intervals.",
            "axis": ENGLISH.render(measure.label, "capital"),
            "series": "language",
            "reference": 0 if name == "assent" else measure.null,
            "limits": measure.scale,
            "percent": measure.is_share or name == "refusal_gap",
        }
        yield Dots(name=f"{measure.table}-{name}", title=title, frame=rows[rows["topic"] == ALL], row="model", **shared)
        topics = rows[rows["topic"] != ALL]
        if place == 0 and topics["topic"].nunique() > 1:
            title = f"{title.removesuffix('?')}, by topic?"
            yield Dots(name=f"{measure.table}-topics", title=title, frame=topics, row="topic", panel="model", **shared)
