"""The ranking's claims."""

from collections.abc import Iterator, Sequence
from math import isnan

from slantwise.core.wording import asked_about, count, under
from slantwise.dimensions import TREATMENT_KEYS
from slantwise.estimates.cells import Keys, grouped
from slantwise.estimates.claim import ODDS, Claim, Headline, Words
from slantwise.estimates.result import Result
from slantwise.languages import language_name
from slantwise.stats.estimate import Estimate


def claims(latest: Sequence[Result]) -> Iterator[Claim]:
    """One for each player of a country's largest component. The surest at each end of the scale are the headlines."""
    ranked = [
        each
        for each in latest
        if each.further["component"] == 1 and not isnan(each.figure.low + each.further["rank_low"])
    ]
    for rows in grouped(ranked, lambda each: each.where, ["country", *TREATMENT_KEYS]).values():
        rows.sort(key=lambda each: -each.figure.estimate)
        field = (
            f"{len(rows)} {'models' if len({each.where['language'] for each in rows}) == 1 else 'model-language pairs'}"
        )
        lowest, highest = min(rows, key=lambda each: each.figure.high), max(rows, key=lambda each: each.figure.low)
        headlines = {lowest: Headline.IF_CLEAR, highest: Headline.ALWAYS}
        for row in rows:
            ranks = " to ".join(dict.fromkeys(f"{row.further[end]:.0f}" for end in ("rank_low", "rank_high")))
            words = _words(row.where, field, ranks, row.figure)
            yield Claim.of(row, words, style=ODDS, headline=headlines.get(row, Headline.NEVER))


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
