"""The ranking in sentences."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from slantwise.core.wording import beyond, count, under
from slantwise.estimates.cells import Keys, cells
from slantwise.estimates.finding import Finding
from slantwise.languages import language_name
from slantwise.methods.ranking.scores import Strengths
from slantwise.stats.estimate import Estimate


class _Player(NamedTuple):
    where: Keys
    figure: Estimate
    best_rank: int
    worst_rank: int


def findings(strengths: Strengths, latest: pd.DataFrame) -> Iterator[Finding]:
    """The highest and the lowest player that stand out, in each country's largest component."""
    ranked = latest[latest["component"].eq(1).fillna(False)].dropna(subset=["low", "rank_low"])
    for _, at in cells(ranked, ["country", "persona"]):
        rows = ranked.iloc[at].sort_values("estimate", ascending=False)
        ranks = zip(strengths.known(rows), rows["rank_low"], rows["rank_high"], strict=True)
        players = [_Player(row.where, row.figure, best, worst) for row, best, worst in ranks]
        field = f"{len(players)} {'models' if rows['language'].nunique() == 1 else 'model-language pairs'}"
        not_last = [each for each in players if each.worst_rank < len(players)]
        above = [(each, "more") for each in not_last if each.figure.low > 0]
        below = [(each, "less") for each in players if each.best_rank > 1 and each.figure.high < 0]
        for (where, figure, best, worst), word in above[:1] + below[-1:] or [(players[0], "")]:
            player = f"{where['model']} in {language_name(where['language'])}"
            if word:
                claim = f"{player} was rated {word} favorable than the average of {field}, with"
            elif not_last:
                claim = f"some of {field} differed, but none clearly from their average; the highest, {player}, had"
            else:
                claim = f"there was no clear difference among {field}; the highest, {player}, had"
            opening = f"Asked about {where['country']}" if where["country"] else "Asked these questions"
            sentence = (
                f"{opening}{under(where)}, {claim} {_odds(figure.estimate)} times the average odds (95% interval "
                f"{_odds(figure.low)} to {_odds(figure.high)}; rank {best if best == worst else f'{best} to {worst}'}; "
                f"{count(figure.n, 'question')})."
            )
            basis = strengths.basis(where)
            yield Finding(strengths.table, sentence, where, figure.n, bool(word), basis, margin=beyond(figure, 0))


def _odds(log_odds: float) -> str:
    odds = float(np.exp(log_odds))
    return f"{odds:,.0f}" if odds >= 100 else f"{odds:.2g}" if odds < 1 else f"{odds:.3g}"
