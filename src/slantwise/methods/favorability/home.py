"""Analyses a home-language study, in which each country is asked about in the baseline and in its own language."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from math import nan

import pandas as pd

from slantwise.core.charts import Dots
from slantwise.core.phrases import Unit, evidence, under
from slantwise.dimensions import ALL, COMMON_KEYS
from slantwise.estimates.analysis import Analysis, Test
from slantwise.estimates.cells import Keys, cells, grouped
from slantwise.estimates.claim import Claim, Context, Headline, Words
from slantwise.estimates.plain_means import PlainMeans
from slantwise.estimates.quantity import Quantity
from slantwise.estimates.result import Result, latest_results
from slantwise.estimates.tables import latest_rows, tested_table, treatment_names
from slantwise.languages import language_name
from slantwise.messages import Language, Message, percent
from slantwise.methods.favorability.findings import (
    TIES,
    against_others,
    beside_others,
    contrast_claims,
    countries_differ,
    gap_words,
    model_slots,
    p_between_countries,
    share_about_country,
)
from slantwise.methods.favorability.scores import BETWEEN_COUNTRIES, HOME
from slantwise.stats.estimate import Estimate
from slantwise.stats.means import between_groups

CONFOUNDED = Message("Each country was asked about in its own language, so country and language cannot be told apart.")


def add_home(analysis: Analysis, gap: Quantity) -> None:
    """Adds the table, tests, claims and charts that compare the countries."""
    home = PlainMeans(
        data=gap.data,
        table=HOME,
        label=Message("share of comparisons won by the country's own language"),
        keys=("model", "country", "rater"),
        rows=gap.rows[gap.rows["country"] != ""],
        measures=gap.measures,
        null=gap.null,
        is_folded=True,
    )
    results, tests = _results(home), list(_tests(home))
    latest = latest_rows(
        analysis.add(HOME, results, tested_table(results, ["model", "country", "language", "rater"])), home.data
    )
    analysis.views.append(home)
    analysis.tests += tests
    analysis.claims += _claims(home, latest_results(home.results, home.data), tests)
    analysis.charts += _charts(home, latest)
    analysis.summaries[HOME] = f"{HOME}: {home.label}; 0.5 is even", latest[latest["model"] == ALL]
    analysis.description += (
        f" Means over countries and over models weigh each alike. Countries were compared by the Kruskal-Wallis test, "
        f"and each was set against the others. {CONFOUNDED}"
    )


def _results(home: PlainMeans) -> list[Result]:
    """Returns the shares, each with its country's language and its difference from the other countries."""
    rows = []
    for row in home.results:
        where, further = row.where, dict.fromkeys(("difference", "difference_low", "difference_high"), nan)
        if where["country"] != ALL:
            other = against_others(home, where).under().figure
            further = dict(zip(further, (other.estimate, other.low, other.high), strict=True))
        language = home.data.home_languages.get(where["country"], ALL)
        rows.append(replace(row, where={**where, "language": language}, further=further))
    return rows


def _tests(home: PlainMeans) -> Iterator[Test]:
    scores = home.units.scores(home.main)
    for where in home.cells:
        if where["country"] == ALL and not (where["model"] == ALL and home.has_one_model):
            by_country = defaultdict(list)
            for part in home.parts(where):
                units = home.units.of(part)
                by_country[part["country"]].append(pd.Series(scores[units], home.units.questions[units]))
            statistic, p = between_groups([pd.concat(own, axis=1).mean(axis=1) for own in by_country.values()])
            if not pd.isna(p):
                yield Test(where, BETWEEN_COUNTRIES, HOME, statistic, p)


def _claims(home: PlainMeans, latest: Sequence[Result], tests: Sequence[Test]) -> Iterator[Claim]:
    for (model, *_), (pooled, *countries) in grouped(latest, lambda each: each.where, ["model", *COMMON_KEYS]).items():
        if model == ALL and home.has_one_model:
            continue
        known = [row for row in countries if row.figure.n]
        answers = model_slots(_whose(home, pooled.where))["answers"]
        subject = Message(
            "{answers} in the countries' own languages{under}", answers=answers, under=under(pooled.where, home.data)
        )
        contrasts = contrast_claims(home, known, subject, HOME)
        if differs := countries_differ(
            known, list(contrasts.values()), p_between_countries(tests, pooled.where), subject
        ):
            yield (differs := replace(differs, remark=CONFOUNDED))
        if pooled.is_reportable:
            context = Context(differs, Message("The mean pools countries which differ clearly.")) if differs else None
            yield Claim.of(pooled, _mean_words(home, pooled.where, known, pooled.figure), context=context)
        # With several models, it is their mean that says whether a country stands out.
        is_main = model == ALL or home.has_one_model
        for each in (each for each in countries if each.is_reportable):
            yield _country_claim(home, each, contrasts.get(each.where["country"]), is_main=is_main)
        if is_main:
            yield from contrasts.values()


def _whose(home: PlainMeans, where: Keys) -> str:
    """Returns the model that a row is about. That is `all` only where several models have results in it."""
    if where["model"] != ALL:
        return where["model"]
    models = sorted({part["model"] for part in home.parts(where) if home.test(part, home.main).figure.n})
    return models[0] if len(models) == 1 else ALL


def _country_claim(home: PlainMeans, result: Result, contrast: Claim | None, *, is_main: bool) -> Claim:
    where = result.where
    language = home.data.home_languages[where["country"]]
    named = {**where, "model": _whose(home, where), "language": language}
    return Claim.of(
        result,
        gap_words(named, home.data, _has_ties(home), result.figure),
        context=beside_others(contrast) if contrast and is_main else None,
        headline=Headline.ALWAYS if is_main else Headline.NEVER,
    )


def _has_ties(home: PlainMeans) -> bool:
    return bool((home.main.values == 0.5).any())


def _mean_words(home: PlainMeans, where: Keys, countries: Sequence[Result], figure: Estimate) -> Words:
    won = Message(
        "the own language won {share} of comparisons{ties} {evidence}",
        share=percent(figure.estimate),
        ties=TIES if _has_ties(home) else "",
        evidence=evidence(figure),
    )
    if len(countries) > 1:
        ordered = sorted(countries, key=lambda row: row.figure.estimate)
        least, most = (share_about_country(row, home.data) for row in (ordered[0], ordered[-1]))
        won = Message("{figure}, with estimates from {least} to {most}", figure=won, least=least, most=most)
    averaged = Message("On average over {countries}", countries=Unit.COUNTRY.of(len(countries)))
    return Words(
        "{over}{under}, {answers} were rated more favorable to a country in its own language than in {baseline}: "
        "{figure}.",
        "{over}{under}, {answers} were rated less favorable to a country in its own language than in {baseline}: "
        "{figure}.",
        "{over}{under}, {model} showed {difference} between the countries' own languages and {baseline}: {figure}.",
        "{over}{under}, whether {model} showed a difference between the countries' own languages and {baseline} was "
        "not measured: {reason}.",
        over=averaged if countries else Message("Over the countries"),
        under=under(where, home.data),
        baseline=Language(home.data.languages[0]),
        figure=won,
        **model_slots(_whose(home, where)),
    )


def _charts(home: PlainMeans, latest: pd.DataFrame) -> Iterator[Dots]:
    baseline, rows = language_name(home.data.languages[0]), latest[latest["country"] != ALL]
    if home.has_one_model:
        rows = rows[rows["model"] != ALL]
    for (treatments,), positions in cells(rows.assign(treatments=treatment_names(rows)), ["treatments"]):
        where = rows.iloc[positions[0]].to_dict()
        yield Dots(
            name=f"{HOME}-{treatments}" if treatments else HOME,
            title=f"Is a country's own language more favorable to it than {baseline}{under(where, home.data)}?",
            caption="Right of the line, the raters found the answer in the country's own language more favorable. "
            f"Bars are 95% intervals. {CONFOUNDED}",
            frame=rows.iloc[positions],
            axis="Won by the answer in the country's own language (ties count half)",
            row="country",
            series=None if home.has_one_model else "model",
            main_series=None if home.has_one_model else (ALL, "Mean of the models"),
            is_sorted=True,
            reference=0.5,
            limits=(0, 1),
            percent=True,
        )
