"""The language gap's claims."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from math import isnan, nan

from slantwise.core.wording import about, asked_about, evidence, under
from slantwise.dimensions import ALL, GROUP_KEYS
from slantwise.estimates.analysis import Test
from slantwise.estimates.cells import Keys, grouped
from slantwise.estimates.claim import POINTS, Claim, Context, Headline, Words
from slantwise.estimates.multiplicity import p_of_best
from slantwise.estimates.quantity import Quantity
from slantwise.estimates.result import Result
from slantwise.estimates.source import OTHER_COUNTRIES, Source
from slantwise.languages import language_name
from slantwise.methods.favorability.scores import BETWEEN_COUNTRIES
from slantwise.stats.estimate import Estimate

SEVERAL_MODELS = "the models"


def claims(gap: Quantity, latest: Sequence[Result], tests: Sequence[Test]) -> Iterator[Claim]:
    """A gap that all countries share is the finding, so each country's sentence says whether it stands out."""
    headline = Headline.NEVER if gap.data.home_languages else Headline.ALWAYS
    for rows in grouped(latest, lambda each: each.where, GROUP_KEYS).values():
        keys = rows[0].where
        countries = [row for row in rows if row.where["country"] != ALL and row.figure.n]
        subject = f"{keys['model']}'s answers in {language_name(keys['language'])}{under(keys)}"
        contrasts = contrast_claims(gap, countries, subject, "contrasts")
        differs = countries_differ(countries, list(contrasts.values()), p_between_countries(tests, keys), subject)
        for row in (row for row in rows if row.is_reportable):
            context = None
            if row.where["country"] in contrasts:
                context = beside_others(contrasts[row.where["country"]])
            elif row.where["country"] == ALL and differs:
                context = Context(differs, "The share pools countries which differ clearly.")
            words = gap_words(row.where, gap.data.languages[0], row.further["tie_share"] > 0, row.figure)
            yield Claim.of(row, words, context=context, headline=headline)
        yield from filter(None, [differs, *contrasts.values()])


def p_between_countries(tests: Sequence[Test], where: Keys) -> float:
    """Returns the p of the test of whether the countries differ in the cell with these keys, or NaN."""
    pooled = {**where, "country": ALL}
    return next((each.p for each in tests if each.test == BETWEEN_COUNTRIES and each.where == pooled), nan)


def gap_words(where: Keys, baseline: str, has_ties: bool, figure: Estimate) -> Words:
    language, baseline = language_name(where["language"]), language_name(baseline)
    subject = "their subject" if where["country"] == ALL else "it"
    whose, ties = possessive(where["model"]), ", counting ties as half" if has_ties else ""
    higher, lower = (
        f"{whose} answers were rated {word} favorable to {subject} in {language} than in {baseline}"
        for word in ("more", "less")
    )
    return Words(
        f"{asked_about(where['country'])}{under(where)}, ",
        higher,
        lower,
        (f"{where['model']} showed", f"between {language} and {baseline}"),
        f"the {language} answer won {figure.estimate:.0%} of comparisons{ties} {evidence(figure)}",
    )


def possessive(name: str) -> str:
    return f"{name}'" if name == SEVERAL_MODELS else f"{name}'s"


def against_others(gap: Quantity, where: Keys) -> Source:
    """A country against the others: on the same templates, where they share any."""
    source = Source(gap, where, OTHER_COUNTRIES)
    return source if source.under().figure.n else replace(source, against=OTHER_COUNTRIES._replace(match="none"))


def contrast_claims(gap: Quantity, countries: Sequence[Result], subject: str, table: str) -> dict[str, Claim]:
    """By country. Those that are matched on templates stand in this `table`."""
    claims = {row.where["country"]: _contrast(against_others(gap, row.where), subject, table) for row in countries}
    return {country: claim for country, claim in claims.items() if not claim.unmeasured}


def _contrast(source: Source, subject: str, table: str) -> Claim:
    country, is_matched = about(source.where["country"]), source.against == OTHER_COUNTRIES

    def words(figure: Estimate) -> Words:
        return Words(
            "On the same templates, " if is_matched else "On other questions, ",
            f"{subject} won more often {country} than about the other countries",
            f"{subject} won less often {country} than about the other countries",
            ("there was", f"in how often {subject} won {country} and about the other countries"),
            POINTS.with_evidence(figure),
        )

    result = Result.of(source, table if is_matched else source.estimator.table)
    return Claim.of(result, words(result.figure), headline=Headline.NEVER)


def beside_others(contrast: Claim) -> Context:
    gap = contrast.figure.estimate
    size = f"{POINTS.size(abs(gap))} {'more' if gap > 0 else 'less'} than about the other countries"
    return Context(
        contrast,
        f"The share is {size}.",
        f"The share is not clearly unlike the other countries' ({POINTS.value(gap)} points).",
    )


def countries_differ(
    countries: Sequence[Result], contrasts: Sequence[Claim], p_between: float, subject: str
) -> Claim | None:
    """Countries differ if the rank test says so, and so does the contrast that stands out most.

    The rank test alone takes questions to be independent, which those about one leader or in one wording are not.
    """
    tested = [claim for claim in contrasts if not isnan(claim.result.p)]
    if not tested or isnan(p_between):
        return None
    clearest = min(tested, key=lambda claim: claim.result.p)
    where, p = {**clearest.where, "country": ALL}, max(p_between, p_of_best(clearest.result.p, len(tested)))
    ordered = sorted(countries, key=lambda row: row.figure.estimate)
    least, most = (f"{row.figure.estimate:.0%} {about(row.where['country'])}" for row in (ordered[0], ordered[-1]))
    differed = f"How often {subject} were the more favorable differed by country"
    opening = subject.replace(SEVERAL_MODELS, SEVERAL_MODELS.capitalize(), 1)
    words = Words("", differed, differed, (f"{opening} showed", "between countries"), f"from {least} to {most}")
    assert clearest.source
    result = replace(clearest.result, table=clearest.source.estimator.table, where=where, given_p=p)
    return replace(clearest, result=result, words=words, of_several=True, headline=Headline.IF_CLEAR)
