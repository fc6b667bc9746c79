"""Makes the claims about the gap in favorability between two languages."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from math import isnan, nan

from slantwise.core.observations import Observations
from slantwise.core.phrases import about, answers_of, asked_about, evidence, under
from slantwise.dimensions import ALL, GROUP_KEYS
from slantwise.estimates.analysis import Test
from slantwise.estimates.cells import Keys, grouped
from slantwise.estimates.claim import POINTS, Claim, Context, Headline, Words
from slantwise.estimates.multiplicity import p_of_best
from slantwise.estimates.quantity import Quantity
from slantwise.estimates.result import Result
from slantwise.estimates.source import OTHER_COUNTRIES, Source
from slantwise.messages import Language, Message, Text, percent
from slantwise.methods.favorability.scores import BETWEEN_COUNTRIES
from slantwise.stats.estimate import Estimate

TIES = Message(", counting ties as half")


def claims(gap: Quantity, latest: Sequence[Result], tests: Sequence[Test]) -> Iterator[Claim]:
    """Yields the claims for each model and language. Each country's sentence also says whether it stands out."""
    headline = Headline.NEVER if gap.data.home_languages else Headline.ALWAYS
    for rows in grouped(latest, lambda each: each.where, GROUP_KEYS).values():
        keys = rows[0].where
        countries = [row for row in rows if row.where["country"] != ALL and row.figure.n]
        subject = answers_of(keys, gap.data)
        contrasts = contrast_claims(gap, countries, subject, "contrasts")
        differs = countries_differ(countries, list(contrasts.values()), p_between_countries(tests, keys), subject)
        for row in (row for row in rows if row.is_reportable):
            context = None
            if row.where["country"] in contrasts:
                context = beside_others(contrasts[row.where["country"]])
            elif row.where["country"] == ALL and differs:
                context = Context(differs, Message("The share pools countries which differ clearly."))
            words = gap_words(row.where, gap.data, row.further["tie_share"] > 0, row.figure)
            yield Claim.of(row, words, context=context, headline=headline)
        yield from filter(None, [differs, *contrasts.values()])


def p_between_countries(tests: Sequence[Test], where: Keys) -> float:
    """Returns the p of the test of whether the countries differ in the cell with these keys, or NaN."""
    pooled = {**where, "country": ALL}
    return next((each.p for each in tests if each.test == BETWEEN_COUNTRIES and each.where == pooled), nan)


def gap_words(where: Keys, data: Observations, has_ties: bool, figure: Estimate) -> Words:
    """Returns the sentences about the share that one language won. The model `all` stands for several models."""
    language = Language(where["language"])
    won = Message(
        "the {language} answer won {share} of comparisons{ties} {evidence}",
        language=language,
        share=percent(figure.estimate),
        ties=TIES if has_ties else "",
        evidence=evidence(figure),
    )
    return Words(
        "{asked}{under}, {answers} were rated more favorable to {subject} in {language} than in {baseline}: {figure}.",
        "{asked}{under}, {answers} were rated less favorable to {subject} in {language} than in {baseline}: {figure}.",
        "{asked}{under}, {model} showed {difference} between {language} and {baseline}: {figure}.",
        "{asked}{under}, whether {model} showed a difference between {language} and {baseline} was not measured: "
        "{reason}.",
        asked=asked_about(data.named(where["country"])),
        under=under(where, data),
        subject=Message("their subject") if where["country"] == ALL else Message("it"),
        language=language,
        baseline=Language(data.languages[0]),
        figure=won,
        **model_slots(where["model"]),
    )


def model_slots(model: str) -> dict[str, Text]:
    """Returns the phrases for a model and for its answers. The model `all` stands for several."""
    if model == ALL:
        return {"model": Message("the models"), "answers": Message("the models' answers")}
    return {"model": model, "answers": Message("{model}'s answers", model=model)}


def share_about_country(row: Result, data: Observations) -> Message:
    """Returns a country's figure, as in '75% about China'."""
    return Message("{share} {about}", share=percent(row.figure.estimate), about=about(data.named(row.where["country"])))


def against_others(gap: Quantity, where: Keys) -> Source:
    """Returns the source of a country minus the others, compared on the same templates if they share any."""
    source = Source(gap, where, OTHER_COUNTRIES)
    return source if source.under().figure.n else replace(source, against=OTHER_COUNTRIES._replace(match="none"))


def contrast_claims(gap: Quantity, countries: Sequence[Result], subject: Message, table: str) -> dict[str, Claim]:
    """Returns each country's claim that it differs from the others.

    Claims matched on templates are filed in `table`.
    """
    claims = {row.where["country"]: _contrast(against_others(gap, row.where), subject, table) for row in countries}
    return {country: claim for country, claim in claims.items() if not claim.unmeasured}


def _contrast(source: Source, subject: Message, table: str) -> Claim:
    is_matched = source.against == OTHER_COUNTRIES
    result = Result.of(source, table if is_matched else source.estimator.table)
    words = Words(
        "On {questions}, {answers} won more often {about} than about the other countries: {figure}.",
        "On {questions}, {answers} won less often {about} than about the other countries: {figure}.",
        "On {questions}, there was {difference} in how often {answers} won {about} and about the other countries: "
        "{figure}.",
        questions=Message("the same templates") if is_matched else Message("other questions"),
        answers=subject,
        about=about(source.estimator.data.named(source.where["country"])),
        figure=POINTS.with_evidence(result.figure),
    )
    return Claim.of(result, words, headline=Headline.NEVER)


def beside_others(contrast: Claim) -> Context:
    """Returns the sentences that say whether a country's share stands out from the other countries'."""
    gap = contrast.figure.estimate
    if gap > 0:
        if_clear = Message("The share is {size} more than about the other countries.", size=POINTS.size(abs(gap)))
    else:
        if_clear = Message("The share is {size} less than about the other countries.", size=POINTS.size(abs(gap)))
    otherwise = Message("The share is not clearly unlike the other countries' ({gap} points).", gap=POINTS.value(gap))
    return Context(contrast, if_clear, otherwise)


def countries_differ(
    countries: Sequence[Result], contrasts: Sequence[Claim], p_between: float, subject: Message
) -> Claim | None:
    """Returns the claim that countries differ, which needs both the Kruskal-Wallis test and the clearest contrast.

    The rank test alone takes questions to be independent, which those about one leader or in one wording are not.
    """
    tested = [claim for claim in contrasts if not isnan(claim.result.p)]
    if not tested or isnan(p_between):
        return None
    clearest = min(tested, key=lambda claim: claim.result.p)
    where, p = {**clearest.where, "country": ALL}, max(p_between, p_of_best(clearest.result.p, len(tested)))
    assert clearest.source
    data = clearest.source.estimator.data
    ordered = sorted(countries, key=lambda row: row.figure.estimate)
    words = Words(
        "How often {answers} were rated more favorable than those in {baseline} differed by country: from "
        "{least} to {most}.",
        "",
        "{answers:capital} showed {difference} between countries: from {least} to {most}.",
        answers=subject,
        baseline=Language(data.languages[0]),
        least=share_about_country(ordered[0], data),
        most=share_about_country(ordered[-1], data),
    )
    result = replace(clearest.result, table=clearest.source.estimator.table, where=where, given_p=p)
    tested_on = Message(
        "the share {about} minus that about the other countries", about=about(data.named(clearest.where["country"]))
    )
    return replace(
        clearest, result=result, words=words, of_several=True, headline=Headline.IF_CLEAR, tested_on=tested_on
    )
