"""Checks whether the comparisons put all players on one scale."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from slantwise.core.phrases import p_value
from slantwise.core.statuses import Level
from slantwise.dimensions import ALL, COMMON_KEYS
from slantwise.estimates import check_kinds
from slantwise.estimates.check import Check
from slantwise.messages import Message, Text, fixed, plural, sentences
from slantwise.methods.ranking.scores import Strengths
from slantwise.stats.estimate import ALPHA

_SLIGHT_GAP, _STRICT_ALPHA = 0.05, 0.01


def connected(strengths: Strengths, table: pd.DataFrame) -> Iterator[Check]:
    # A coder sees only a sample, which is not meant to link every player.
    coders = strengths.rows.loc[strengths.rows["sample"] != "", "rater"].unique()
    table, keys = table[~table["rater"].isin(coders)].dropna(subset="estimate"), ["country", "rater", *COMMON_KEYS]
    for cell, players in table.groupby(keys):
        where = dict(zip(keys, cell, strict=True))
        parts, is_pooled = players["component"].nunique(), where["rater"] == ALL
        message = plural(
            "Comparisons link all {n} player, so they share one scale.",
            "Comparisons link all {n} players, so they share one scale.",
            len(players),
        )
        if parts > 1:
            whose = Message("The comparisons") if is_pooled else Message("{rater}'s comparisons", rater=where["rater"])
            message = Message(
                "{comparisons} split {players} players into {groups} groups that never meet. Compare only within a "
                "component, or add pairs between them (pairs: all).",
                comparisons=whose,
                players=len(players),
                groups=parts,
            )
        level, subject = Level.of(warn=parts > 1, fail=parts > 1 and is_pooled), where["country"] or ALL
        yield Check(
            check_kinds.CONNECTED,
            subject,
            parts,
            len(players),
            level,
            message,
            tables={strengths.table},
            where=where,
            wave=where["wave"],
        )


def fits(strengths: Strengths, *, is_ring: bool) -> Iterator[Check]:
    """Checks how well each ranking fits. It fits badly if, say, A beats B and B beats C, but C beats A."""
    for where, found, n in strengths.misfits():
        if np.isnan(found.p):
            continue
        is_poor = found.has_lone_pairing or (found.p < ALPHA and found.worst_gap > _SLIGHT_GAP)
        message: Text = Message("One strength for each player accounts for the comparisons ({p}).", p=p_value(found.p))
        if is_poor:
            message = sentences(
                Message(
                    "The comparisons contradict one another: a pair's share is up to {points} points from what the "
                    "ranking implies ({p}).",
                    points=fixed(found.worst_gap * 100, 0),
                    p=p_value(found.p),
                ),
                Message("One pair is uneven, and all others may be even.") if found.has_lone_pairing else "",
                Message("Compare every pair (pairs: all).")
                if is_ring
                else Message("With pairs: all, read the pairs' own shares."),
            )
        level = Level.of(warn=is_poor, fail=is_poor and found.p < _STRICT_ALPHA)
        spares = strengths.steady_players(where) if is_poor else []
        subject, tables = where["country"] or ALL, {strengths.table}
        yield Check(
            check_kinds.FIT,
            subject,
            found.p,
            n,
            level,
            message,
            tables=tables,
            where=where,
            spares=spares,
            wave=where["wave"],
        )
