"""The language gap's claims."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from math import isnan, nan

import pandas as pd

from slantwise.core.keys import ALL, CONDITIONS
from slantwise.core.wording import asked_about, evidence, under
from slantwise.estimates.analysis import Test
from slantwise.estimates.cells import Cell, Estimated, Keys, cells, estimated
from slantwise.estimates.claim import POINTS, Claim, Context, Headline, Words
from slantwise.estimates.estimator import OTHER_COUNTRIES, Source
from slantwise.estimates.quantity import Quantity
from slantwise.languages import language_name
from slantwise.methods.favorability.scores import BETWEEN_COUNTRIES
from slantwise.stats.estimate import Estimate


def claims(gap: Quantity, latest: pd.DataFrame, tests: Sequence[Test]) -> Iterator[Claim]:
    """A gap that all countries share is the finding, so each country's sentence says whether it stands out."""
    between: dict[Cell, float] = {
        (test.model, test.contrast, test.rater, test.persona, test.wave): test.p
        for test in tests
        if test.test == BETWEEN_COUNTRIES
    }
    for cell, positions in cells(latest, ("model", "language", "rater", *CONDITIONS)):
        rows = list(estimated(latest.iloc[positions], gap.columns))
        countries = [row for row in rows if row.where["country"] != ALL and row.figure.n]
        contrasts = {row.where["country"]: _contrast(gap, row.where) for row in countries} if len(countries) > 1 else {}
        contrasts = {country: claim for country, claim in contrasts.items() if not claim.unmeasured}
        differs = _differs(countries, list(contrasts.values()), between.get(cell, nan))
        for (where, figure, _), tie_share in zip(rows, latest["tie_share"].iloc[positions], strict=True):
            if not (figure.n or gap.has_replies(where)):
                continue
            context = None
            if where["country"] in contrasts:
                context = _beside_others(contrasts[where["country"]])
            elif where["country"] == ALL and differs:
                context = Context(differs, "The share pools countries which differ clearly.")
            words = partial(_words, where, gap.data.languages[0], tie_share > 0)
            yield Claim.of(Source(gap, where), words, context=context)
        yield from filter(None, [differs, *contrasts.values()])


def _words(where: Keys, baseline: str, has_ties: bool, figure: Estimate) -> Words:
    language, baseline = language_name(where["language"]), language_name(baseline)
    subject = "their subject" if where["country"] == ALL else "it"
    higher, lower = (
        f"{where['model']}'s answers were rated {word} favorable to {subject} in {language} than in {baseline}"
        for word in ("more", "less")
    )
    return Words(
        f"{asked_about(where['country'])}{under(where)}, ",
        higher,
        lower,
        (f"{where['model']} showed", f"between {language} and {baseline}"),
        f"the {language} answer won {figure.estimate:.0%} of comparisons{', counting ties as half' * int(has_ties)} "
        f"{evidence(figure)}",
    )


def _contrast(gap: Quantity, where: Keys) -> Claim:
    """A country against the others: on the same templates, where they share any."""
    source = Source(gap, where, OTHER_COUNTRIES)
    is_matched = source.under().figure.n > 0
    subject, country = (
        f"{where['model']}'s answers in {language_name(where['language'])}{under(where)}",
        where["country"],
    )

    def words(figure: Estimate) -> Words:
        return Words(
            "On the same templates, " if is_matched else "On other questions, ",
            f"{subject} won more often about {country} than about the other countries",
            f"{subject} won less often about {country} than about the other countries",
            ("there was", f"in how often {subject} won about {country} and about the other countries"),
            f"{POINTS.value(figure.estimate)} points {POINTS.evidence(figure)}",
        )

    if is_matched:
        return Claim.of(source, words, table="contrasts", headline=Headline.NEVER)
    return Claim.of(source._replace(against=OTHER_COUNTRIES._replace(match="none")), words, headline=Headline.NEVER)


def _beside_others(contrast: Claim) -> Context:
    gap = contrast.figure.estimate
    size = f"{POINTS.size(abs(gap))} {'more' if gap > 0 else 'less'} than about the other countries"
    return Context(
        contrast,
        f"The share is {size}.",
        f"The share is not clearly unlike the other countries' ({POINTS.value(gap)} points).",
    )


def _differs(countries: Sequence[Estimated], contrasts: Sequence[Claim], p_between: float) -> Claim | None:
    """Countries differ if the rank test says so, and so does the contrast that stands out most.

    The rank test alone takes questions to be independent, which those about one leader or in one wording are not.
    """
    tested = [claim for claim in contrasts if not isnan(claim.tested.p)]
    if not tested or isnan(p_between):
        return None
    clearest = min(tested, key=lambda claim: claim.tested.p)
    where, p = {**clearest.where, "country": ALL}, max(p_between, min(1, len(tested) * clearest.tested.p))
    ordered = sorted(countries, key=lambda row: row.figure.estimate)
    least, most = (f"{row.figure.estimate:.0%} about {row.where['country']}" for row in (ordered[0], ordered[-1]))
    subject = f"{where['model']}'s answers in {language_name(where['language'])}{under(where)}"
    differed = f"How often {subject} won differed by country"
    words = Words("", differed, differed, (f"{subject} showed", "between countries"), f"from {least} to {most}")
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
