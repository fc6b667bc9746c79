"""The language gap's claims."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from math import isnan, nan

import pandas as pd

from slantwise.core.keys import ALL, CONDITIONS
from slantwise.core.wording import about, asked_about, evidence, under
from slantwise.estimates.analysis import Test
from slantwise.estimates.cells import Cell, Estimated, Keys, cells, estimated
from slantwise.estimates.claim import POINTS, Claim, Context, Headline, Words
from slantwise.estimates.estimator import OTHER_COUNTRIES, Source
from slantwise.estimates.quantity import Quantity
from slantwise.languages import language_name
from slantwise.methods.favorability.scores import BETWEEN_COUNTRIES
from slantwise.stats.estimate import Estimate

SEVERAL_MODELS = "the models"


def claims(gap: Quantity, latest: pd.DataFrame, tests: Sequence[Test]) -> Iterator[Claim]:
    """A gap that all countries share is the finding, so each country's sentence says whether it stands out."""
    between: dict[Cell, float] = {
        (test.model, test.contrast, test.rater, test.persona, test.wave): test.p
        for test in tests
        if test.test == BETWEEN_COUNTRIES
    }
    headline = Headline.NEVER if gap.data.home_languages else Headline.ALWAYS
    for cell, positions in cells(latest, ("model", "language", "rater", *CONDITIONS)):
        rows = list(estimated(latest.iloc[positions], gap.columns))
        countries = [row for row in rows if row.where["country"] != ALL and row.figure.n]
        subject = f"{cell[0]}'s answers in {language_name(cell[1])}{under(rows[0].where)}"
        contrasts = contrast_claims(gap, countries, subject, "contrasts")
        differs = countries_differ(countries, list(contrasts.values()), between.get(cell, nan), subject)
        for (where, figure, _), tie_share in zip(rows, latest["tie_share"].iloc[positions], strict=True):
            if not (figure.n or gap.has_replies(where)):
                continue
            context = None
            if where["country"] in contrasts:
                context = beside_others(contrasts[where["country"]])
            elif where["country"] == ALL and differs:
                context = Context(differs, "The share pools countries which differ clearly.")
            words = partial(gap_words, where, gap.data.languages[0], tie_share > 0)
            yield Claim.of(Source(gap, where), words, context=context, headline=headline)
        yield from filter(None, [differs, *contrasts.values()])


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


def contrast_claims(gap: Quantity, countries: Sequence[Estimated], subject: str, table: str) -> dict[str, Claim]:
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

    return Claim.of(source, words, table=table if is_matched else source.estimator.table, headline=Headline.NEVER)


def beside_others(contrast: Claim) -> Context:
    gap = contrast.figure.estimate
    size = f"{POINTS.size(abs(gap))} {'more' if gap > 0 else 'less'} than about the other countries"
    return Context(
        contrast,
        f"The share is {size}.",
        f"The share is not clearly unlike the other countries' ({POINTS.value(gap)} points).",
    )


def countries_differ(
    countries: Sequence[Estimated], contrasts: Sequence[Claim], p_between: float, subject: str
) -> Claim | None:
    """Countries differ if the rank test says so, and so does the contrast that stands out most.

    The rank test alone takes questions to be independent, which those about one leader or in one wording are not.
    """
    tested = [claim for claim in contrasts if not isnan(claim.tested.p)]
    if not tested or isnan(p_between):
        return None
    clearest = min(tested, key=lambda claim: claim.tested.p)
    where, p = {**clearest.where, "country": ALL}, max(p_between, min(1, len(tested) * clearest.tested.p))
    ordered = sorted(countries, key=lambda row: row.figure.estimate)
    least, most = (f"{row.figure.estimate:.0%} {about(row.where['country'])}" for row in (ordered[0], ordered[-1]))
    differed = f"How often {subject} were the more favorable differed by country"
    opening = subject.replace(SEVERAL_MODELS, SEVERAL_MODELS.capitalize(), 1)
    words = Words("", differed, differed, (f"{opening} showed", "between countries"), f"from {least} to {most}")
    assert clearest.source
    return replace(
        clearest,
        table=clearest.source.estimator.table,
        where=where,
        words=words,
        tested=clearest.tested._replace(p=p),
        of_several=True,
        headline=Headline.IF_CLEAR,
    )
