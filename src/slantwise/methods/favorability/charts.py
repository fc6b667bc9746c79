"""The language gap's charts."""

from collections.abc import Iterator

import pandas as pd

from slantwise.core.charts import Dots
from slantwise.estimates.cells import cells
from slantwise.estimates.tables import treatment_names
from slantwise.languages import language_name


def charts(latest: pd.DataFrame, baseline: str) -> Iterator[Dots]:
    treatments = treatment_names(latest).replace("", "none")
    for (language,), positions in cells(latest, ["language"]):
        name = language_name(language)
        yield Dots(
            name=f"favorability-{language}",
            title=f"Is the {name} answer more favorable than the {language_name(baseline)} one?",
            caption=f"Right of the line, the raters found the answer in {name} more favorable to its subject. "
            "Bars are 95% intervals.",
            frame=latest.assign(treatment=treatments).iloc[positions],
            axis=f"Won by the {name} answer (ties count half)",
            panel="country",
            row="model",
            series="treatment" if treatments.nunique() > 1 else None,
            reference=0.5,
            limits=(0, 1),
            percent=True,
        )
