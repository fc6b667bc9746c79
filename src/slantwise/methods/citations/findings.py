"""The claims about citations: how often a model cites anything, and which sources it cites more in one language."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from slantwise.core.observations import Observations
from slantwise.core.phrases import answers_of, evidence, under
from slantwise.dimensions import ALL, COMMON_KEYS
from slantwise.estimates.cells import grouped
from slantwise.estimates.claim import NO_FIGURE, POINTS, Claim, Headline, Words
from slantwise.estimates.differences import paired_scores
from slantwise.estimates.quantity import Quantity
from slantwise.estimates.result import Result, latest_results
from slantwise.estimates.source import Against, Source
from slantwise.messages import Language, Message, percent
from slantwise.methods.citations.scores import NO_CITATIONS, TABLE, Sources, source_phrase

CITES_NOTHING = Message("no answer has a link or a citation, so the model may not be searching the web")
_MOST_HEADLINES = 3
_LEAST_SHARE = 0.05
"""A domain that a smaller share of the answers cites, in both languages together, gets no finding."""


def claims(shares: Sequence[Quantity], sources: Sources) -> Iterator[Claim]:
    """Yields the claims about each model, from the estimators of the tested sources."""
    data, results = shares[0].data, [result for each in shares for result in each.results]
    # The two settings keep the shared analyses' findings few. This module chooses among its own claims itself.
    shares_by_source = {each.part["source"]: replace(each, is_redundant=False, alternatives_by="") for each in shares}
    latest = [each for each in latest_results(results, data) if each.where["country"] == ALL]
    for (model,), own in grouped(latest, lambda each: each.where, ["model"]).items():
        if _cites_nothing(own[0]):
            said = Message("Which sources {model} cites was not measured: {reason}.", model=model, reason=CITES_NOTHING)
            where = {"model": model, "source": ALL, "wave": own[0].where["wave"]}
            yield Claim(Result(TABLE, where, NO_FIGURE), said, unmeasured=CITES_NOTHING)
            continue
        yield from (_level(each, data) for each in own if each.where["source"] == ALL and each.is_reportable)
        for alike in grouped(own, lambda each: each.where, COMMON_KEYS).values():
            yield from _differences(alike, shares_by_source, sources)


def _cites_nothing(result: Result) -> bool:
    """Tells whether a result lacks a figure because its model cited nothing at all in that wave."""
    if result.figure.n or not result.source:
        return False
    rows = result.source.estimator.rows
    is_own = (rows["model"] == result.where["model"]) & (rows["wave"] == result.where["wave"])
    return bool((rows.loc[is_own, "reason"] == NO_CITATIONS).any())


def _level(result: Result, data: Observations) -> Claim:
    answers, figure = answers_of(result.where, data), result.figure
    if not figure.n:
        return Claim.of(result, Message("What {answers} cite was not measured.", answers=answers))
    said = Message(
        "{share} of {answers} cited a website {evidence}.",
        share=percent(figure.estimate),
        answers=answers,
        evidence=evidence(figure),
    )
    is_baseline = result.where["language"] == data.languages[0]
    return Claim.of(result, said, headline=Headline.ALWAYS if is_baseline else Headline.NEVER)


def _differences(
    results: Sequence[Result], shares_by_source: Mapping[str, Quantity], sources: Sources
) -> Iterator[Claim]:
    """Yields one model's differences from the baseline language. Only the clearest few can lead, groups first."""
    data = shares_by_source[ALL].data
    against, found = Against("language", data.languages[:1]), []
    for level in results:
        name = level.where["source"]
        quantity = shares_by_source[name]
        gap = Result.of(Source(quantity, level.where, against))
        if level.where["language"] == data.languages[0] or not gap.figure.n:
            continue
        # The two shares are those of the questions that both languages answered, so that they match the difference.
        _, own, baseline = paired_scores(quantity.units, level.where, against, quantity.main)
        shares = [float(each[own + baseline >= 0].mean()) for each in (own, baseline)]
        if name == ALL or name in sources.groups or sum(shares) / 2 >= _LEAST_SHARE:
            found.append((gap, shares))
    clearest = sorted((gap for gap, _ in found), key=lambda gap: (not gap.p < 1, gap.p if gap.p < 1 else 1))
    broad = [gap for gap in clearest if gap.where["source"] in (ALL, *sources.groups)]
    domains = [gap for gap in clearest if gap not in broad]
    leading = {*broad[:_MOST_HEADLINES], *domains[: 1 if sources.groups else _MOST_HEADLINES]}
    for gap, shares in found:
        words = Words(
            "{model}{under} cited {source} more often in {language} ({own} of answers) than in {baseline} ({other}): "
            "{figure}.",
            "{model}{under} cited {source} less often in {language} ({own} of answers) than in {baseline} ({other}): "
            "{figure}.",
            "{model}{under} showed {difference} in how often it cited {source} in {language} ({own} of answers) and in "
            "{baseline} ({other}): {figure}.",
            model=gap.where["model"],
            under=under(gap.where, data),
            source=source_phrase(gap.where["source"], sources),
            language=Language(gap.where["language"]),
            baseline=Language(data.languages[0]),
            own=percent(shares[0]),
            other=percent(shares[1]),
            figure=POINTS.with_evidence(gap.figure),
        )
        yield Claim.of(gap, words, headline=Headline.IF_CLEAR if gap in leading else Headline.NEVER)
