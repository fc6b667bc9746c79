"""The charts of the most cited groups and domains."""

from collections.abc import Iterator

import pandas as pd

from slantwise.core.charts import Dots
from slantwise.dimensions import ALL
from slantwise.estimates.tables import with_treatments
from slantwise.methods.citations.scores import Sources

_MOST_ROWS = 12


def charts(pooled: pd.DataFrame, sources: Sources) -> Iterator[Dots]:
    """Yields a chart of groups and one of domains, from the latest wave's rows that pool the countries."""
    rows = pooled.dropna(subset="estimate")
    rows = rows.assign(panel=with_treatments(rows["model"], rows))
    groups = [each for each in sources.tested if each in sources.groups]
    domains = [each for each in sources.tested if each != ALL and each not in sources.groups]
    for name, title, listed in (
        ("citations-groups", "Which groups of websites are cited?", groups),
        ("citations", "Which websites are cited most?", domains),
    ):
        if len(frame := rows[rows["source"].isin(listed[:_MOST_ROWS])]):
            cut = f"These are the {_MOST_ROWS} most cited. " if len(listed) > _MOST_ROWS else ""
            yield Dots(
                name=name,
                title=title,
                caption=f"{cut}An answer may cite several. Bars are 95% intervals.",
                frame=frame,
                axis="Answers that cite it",
                panel="panel",
                row="source",
                series="language",
                reference=0,
                percent=True,
                is_sorted=True,
            )
