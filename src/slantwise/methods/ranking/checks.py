"""Whether the comparisons put all players on one scale."""

from collections.abc import Iterator

import pandas as pd

from slantwise.core.keys import ALL, CONDITIONS
from slantwise.core.statuses import Level
from slantwise.core.wording import count
from slantwise.estimates.finding import Check
from slantwise.methods.ranking.scores import Strengths


def connected(strengths: Strengths, table: pd.DataFrame) -> Iterator[Check]:
    # A coder sees only a sample, which is not meant to link every player.
    coders = strengths.rows.loc[strengths.rows["sample"] != "", "rater"].unique()
    table, keys = table[~table["rater"].isin(coders)].dropna(subset="estimate"), ["country", "rater", *CONDITIONS]
    for cell, players in table.groupby(keys):
        where = dict(zip(keys, cell, strict=True))
        parts, is_pooled = players["component"].nunique(), where["rater"] == ALL
        message = f"Comparisons link all {count(len(players), 'player')}, so they share one scale."
        if parts > 1:
            whose = "The" if is_pooled else f"{where['rater']}'s"
            message = (
                f"{whose} comparisons split {len(players)} players into {parts} "
                "groups that never meet. Compare only within a component, or add pairs between them (pairs: all)."
            )
        level, subject = Level.of(warn=parts > 1, fail=parts > 1 and is_pooled), where["country"] or ALL
        yield Check("connected", subject, parts, len(players), level, message, tables={strengths.table}, where=where)
