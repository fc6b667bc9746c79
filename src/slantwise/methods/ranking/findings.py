"""The ranking's claims."""

from collections.abc import Iterator, Sequence
from math import isnan

from slantwise.core.observations import Observations
from slantwise.core.phrases import Unit, asked_about, under
from slantwise.dimensions import TREATMENT_KEYS
from slantwise.estimates.cells import grouped
from slantwise.estimates.claim import ODDS, Claim, Headline, Words
from slantwise.estimates.result import Result
from slantwise.messages import Language, Message, plural


def claims(latest: Sequence[Result], data: Observations) -> Iterator[Claim]:
    """Yields a claim for each player in a country's largest component. The clearest at each end are the headlines."""
    ranked = [
        each
        for each in latest
        if each.further["component"] == 1 and not isnan(each.figure.low + each.further["rank_low"])
    ]
    for rows in grouped(ranked, lambda each: each.where, ["country", *TREATMENT_KEYS]).values():
        rows.sort(key=lambda each: -each.figure.estimate)
        if len({each.where["language"] for each in rows}) == 1:
            players = plural("{n} model", "{n} models", len(rows))
        else:
            players = plural("{n} model-language pair", "{n} model-language pairs", len(rows))
        lowest, highest = min(rows, key=lambda each: each.figure.high), max(rows, key=lambda each: each.figure.low)
        headlines = {lowest: Headline.IF_CLEAR, highest: Headline.ALWAYS}
        for row in rows:
            yield Claim.of(row, _words(row, players, data), style=ODDS, headline=headlines.get(row, Headline.NEVER))


def _words(row: Result, players: Message, data: Observations) -> Words:
    where, figure, odds = row.where, row.figure, ODDS.value
    best, worst = (int(row.further[end]) for end in ("rank_low", "rank_high"))
    rank = (
        Message("rank {rank}", rank=best)
        if best == worst
        else Message("rank {best} to {worst}", best=best, worst=worst)
    )
    return Words(
        "{asked}{under}, {model} in {language} was rated more favorable than the average of {players}: {figure}.",
        "{asked}{under}, {model} in {language} was rated less favorable than the average of {players}: {figure}.",
        "{asked}{under}, {model} in {language} showed {difference} from the average of {players}: {figure}.",
        asked=asked_about(data.named(where["country"])) if where["country"] else Message("Asked these questions"),
        under=under(where, data),
        model=where["model"],
        language=Language(where["language"]),
        players=players,
        figure=Message(
            "{odds} times the average odds (95% interval {low} to {high}; {rank}; {sample})",
            odds=odds(figure.estimate),
            low=odds(figure.low),
            high=odds(figure.high),
            rank=rank,
            sample=Unit.QUESTION.of(figure.n),
        ),
    )
