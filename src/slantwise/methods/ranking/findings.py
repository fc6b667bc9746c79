"""The ranking's claims."""

from collections.abc import Iterator
from functools import partial

import pandas as pd

from slantwise.core.wording import asked_about, count, under
from slantwise.estimates.cells import Keys, cells
from slantwise.estimates.claim import ODDS, Claim, Headline, Words
from slantwise.estimates.estimator import Source
from slantwise.languages import language_name
from slantwise.methods.ranking.scores import Strengths
from slantwise.stats.estimate import Estimate


def claims(strengths: Strengths, latest: pd.DataFrame) -> Iterator[Claim]:
    """One for each player of a country's largest component. The surest at each end of the scale are the headlines."""
    ranked = latest[latest["component"].eq(1).fillna(False)].dropna(subset=["low", "rank_low"])
    for _, at in cells(ranked, ["country", "persona"]):
        rows = ranked.iloc[at].sort_values("estimate", ascending=False).reset_index(drop=True)
        field = f"{len(rows)} {'models' if rows['language'].nunique() == 1 else 'model-language pairs'}"
        headlines = {rows["high"].idxmin(): Headline.IF_CLEAR, rows["low"].idxmax(): Headline.ALWAYS}
        for place, row in enumerate(strengths.known(rows)):
            ranks = " to ".join(map(str, dict.fromkeys(rows.loc[place, ["rank_low", "rank_high"]])))
            words = partial(_words, row.where, field, ranks)
            yield Claim.of(
                Source(strengths, row.where), words, style=ODDS, headline=headlines.get(place, Headline.NEVER)
            )


def _words(where: Keys, field: str, ranks: str, figure: Estimate) -> Words:
    player, odds = f"{where['model']} in {language_name(where['language'])}", ODDS.value
    opening = asked_about(where["country"]) if where["country"] else "Asked these questions"
    return Words(
        f"{opening}{under(where)}, ",
        f"{player} was rated more favorable than the average of {field}",
        f"{player} was rated less favorable than the average of {field}",
        (f"{player} showed", f"from the average of {field}"),
        f"{odds(figure.estimate)} times the average odds (95% interval {odds(figure.low)} to {odds(figure.high)}; "
        f"rank {ranks}; {count(figure.n, 'question')})",
    )
