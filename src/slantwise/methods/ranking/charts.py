"""The ranking's charts."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from slantwise.core.charts import Dots
from slantwise.core.observations import Observations
from slantwise.core.phrases import under
from slantwise.dimensions import TREATMENT_KEYS
from slantwise.estimates.cells import cells


def charts(latest: pd.DataFrame, data: Observations) -> Iterator[Dots]:
    groups = [at for _, at in cells(latest, TREATMENT_KEYS)]
    for number, at in enumerate(groups):
        rows = latest.iloc[at]
        # Separate components get panels of their own, so that the eye does not compare them either.
        is_split = rows.groupby("country")["component"].transform("max").gt(1).fillna(False)
        country = rows["country"].map(lambda typed: str(data.named(typed)))
        panel = country.where(~is_split, country + ", group " + rows["component"].astype(str))
        yield Dots(
            name="ranking" if len(groups) == 1 else f"ranking-{number + 1}",
            title=f"Which model and language is the most favorable{under(latest.iloc[at[0]].to_dict(), data)}?",
            caption="Odds of being rated more favorable than the average player, on a log axis. Bars are 95% "
            "intervals. Each panel is a scale of its own.",
            frame=rows.assign(scale=panel.fillna(country), **{c: np.exp(rows[c]) for c in ("estimate", "low", "high")}),
            axis="Odds of being more favorable (average = 1)",
            panel="scale",
            row="model",
            series="language",
            reference=1,
            log=True,
        )
