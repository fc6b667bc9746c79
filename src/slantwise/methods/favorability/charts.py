"""The language gap's charts."""

from collections.abc import Iterator

import pandas as pd

from slantwise.core.charts import Dots
from slantwise.estimates.cells import cells
from slantwise.languages import language_name


def charts(latest: pd.DataFrame, baseline: str) -> Iterator[Dots]:
    for (language,), positions in cells(latest, ["language"]):
        name = language_name(language)
        yield Dots(
            name=f"favorability-{language}",
            title=f"Is the {name} answer more favorable than the {language_name(baseline)} one?",
            caption=f"Right of the line, the raters found the answer in {name} more favorable to its subject. "
            "Bars are 95% intervals.",
            frame=latest.iloc[positions],
            axis=f"Won by the {name} answer (ties count half)",
            panel="country",
            row="model",
            series="persona" if latest["persona"].nunique() > 1 else None,
            reference=0.5,
            limits=(0, 1),
            percent=True,
        )
