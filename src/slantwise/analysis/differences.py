"""Tests the values of a dimension against one another, or against its baseline, in the estimates of every method.

Each difference is taken on the same questions and within each rater. Waves are compared in `drift` instead, and
conditions in `conditions`.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations

from slantwise.core.phrases import language_phrase, subjects_in_brackets, under, with_treatment
from slantwise.dimensions import ALL, CONDITION, DIMENSIONS, POOLED_KEYS, Comparison, Dimension
from slantwise.estimates.analysis import Analysis
from slantwise.estimates.cells import grouped, without
from slantwise.estimates.claim import Claim, Headline, Words, about_cell, style_of
from slantwise.estimates.differences import lacks_shared_rater
from slantwise.estimates.estimator import Estimator
from slantwise.estimates.quantity import quantities
from slantwise.estimates.result import Result
from slantwise.estimates.source import Against, Source
from slantwise.estimates.tables import tested_table
from slantwise.messages import Message, Value

COMPARED = [each for each in DIMENSIONS if each.comparison not in (Comparison.NONE, Comparison.WITH_PREVIOUS)]
"""The dimensions that get a table of differences."""
_BETWEEN_PAIRS = Words(
    "{place}{under}, the {measure} was higher for {one} than for {other}: {figure}.",
    "{place}{under}, the {measure} was lower for {one} than for {other}: {figure}.",
    "{place}{under}, there was {difference} between {one} and {other} in the {measure}: {figure}.",
    "{place}{under}, whether there was a difference between {one} and {other} in the {measure} was not measured: "
    "{reason}.",
)
_BETWEEN_LANGUAGES = Words(
    "For {model}{under}, the {measure} was higher in {one} than in {other}: {figure}.",
    "For {model}{under}, the {measure} was lower in {one} than in {other}: {figure}.",
    "For {model}{under}, there was {difference} between {one} and {other} in the {measure}: {figure}.",
    "For {model}{under}, whether there was a difference between {one} and {other} in the {measure} was not measured: "
    "{reason}.",
)
_BETWEEN_TREATMENTS = Words(
    "{place}{under}, for {model}, the {measure} was higher {one} than {other}: {figure}.",
    "{place}{under}, for {model}, the {measure} was lower {one} than {other}: {figure}.",
    "{place}{under}, for {model}, there was {difference} in the {measure} {one} and {other}: {figure}.",
    "{place}{under}, for {model}, whether there was a difference in the {measure} {one} and {other} was not measured: "
    "{reason}.",
)


def table_of(dimension: Dimension) -> str:
    return f"{dimension.name}_differences"


def analyse_differences(analyses: Iterable[Analysis], dimension: Dimension) -> Analysis | None:
    """Returns the table and the claims of one dimension's differences, or None if there is nothing to compare."""
    results: list[Result] = []
    claims: list[Claim] = []
    for analysis in analyses:
        for estimator in (*analysis.estimators, *analysis.views):
            is_tested_by_method = any(_tests_it(each.against, dimension) for each in quantities([estimator]))
            if is_tested_by_method and dimension.comparison is Comparison.WITH_FIRST:
                continue
            # A view sums up the cells of its table, so the findings speak of the view.
            gives_findings = estimator in (analysis.views or analysis.estimators) and not is_tested_by_method
            gives_findings &= not estimator.is_redundant
            for differences in _differences(estimator, dimension):
                results += differences
                if gives_findings and is_a_finding(differences[0], dimension):
                    claims += _claims(differences, dimension)
    if not results:
        return None
    plural = f"{dimension.title.capitalize()}s"
    analysis = Analysis(
        f"{plural} against {'one another' if dimension.comparison is Comparison.PAIRWISE else 'the baseline'}",
        f"{plural} were compared on the questions that both sides answered, within each rater that rated both.",
        claims=claims,
    )
    keys = ["table", "model", f"other_{dimension.name}", "language", "country", "rater"]
    analysis.add(table_of(dimension), results, tested_table(results, keys))
    return analysis


def turned(difference: Result) -> Result:
    """Returns a difference between two models, taken the other way round."""
    assert difference.source
    source, model, other = difference.source, difference.where["model"], difference.where["other_model"]
    swapped = Source(source.estimator, {**source.where, "model": other}, Against("model", (model,)))
    where = {**difference.where, "model": other, "other_model": model}
    return Result.of(swapped, difference.table, where, n_excluded=difference.n_excluded)


def _tests_it(against: Against | None, dimension: Dimension) -> bool:
    return against is not None and against.key == dimension.name and bool(against.values)


def _differences(estimator: Estimator, dimension: Dimension) -> Iterator[list[Result]]:
    """Yields the differences within each group of cells that differ in the dimension alone."""
    key, is_pairwise = dimension.name, dimension.comparison is Comparison.PAIRWISE
    if dimension.comparison is Comparison.WITH_DEFAULT:
        if key not in estimator.data.treatments_in_use:
            return
        # A ranking has a scale of its own under each treatment, so there the share of comparisons won is compared.
        estimator = estimator.by_question or estimator
    if key not in estimator.columns:
        return
    data = estimator.data
    baseline = data.languages[0] if dimension.comparison is Comparison.WITH_FIRST else data.baselines.get(key)
    levels = [each for each in estimator.under(estimator.main) if not (is_pairwise and each.where[key] == ALL)]
    for alike in grouped(levels, lambda each: each.where, [each for each in estimator.columns if each != key]).values():
        alike.sort(key=lambda each: each.where[key])
        pairs = (
            list(combinations(alike, 2))
            if is_pairwise
            else [(one, other) for other in alike if other.where[key] == baseline for one in alike if one is not other]
        )
        if pairs:
            yield [_difference(estimator, dimension, one, other.where[key]) for one, other in pairs]


def _difference(estimator: Estimator, dimension: Dimension, level: Result, other: str) -> Result:
    source = Source(estimator, level.where, Against(dimension.name, (other,)))
    where = {"table": estimator.table, **level.where, **estimator.part, f"other_{dimension.name}": other}
    figure = source.under().figure
    return Result(table_of(dimension), where, figure, source, max(0, level.figure.n + level.n_excluded - figure.n))


def is_a_finding(difference: Result, dimension: Dimension) -> bool:
    """Differences within one country or topic, under another treatment, or on a whole test stay in the table.

    Those under another condition are claimed, so that the baseline's finding can give its range over the conditions.
    """
    assert difference.source
    where, estimator = difference.source.where, difference.source.estimator
    if estimator.by_question is None or estimator.is_detail or where["wave"] != estimator.latest_wave:
        return False
    narrowed = [key for key in POOLED_KEYS if where.get(key, ALL) not in (ALL, "")]
    if dimension.comparison is not Comparison.PAIRWISE:
        # A table that pools nothing, as a ranking does not pool countries, has no wider row to leave the finding to.
        narrowed = [key for key in narrowed if any(cell[key] == ALL for cell in estimator.cells)]
    return not narrowed and estimator.data.is_untreated(without(where, dimension.name, CONDITION.name))


def _claims(differences: Sequence[Result], dimension: Dimension) -> Iterator[Claim]:
    """Only the clearest difference of a group can lead, so that many models do not crowd out the other findings."""
    yield from (_claim(each, dimension, Headline.NEVER) for each in differences if lacks_shared_rater(each.figure))
    known = [each for each in differences if each.figure.n and each.source and not each.source.compares_zeros]
    clearest = min(known, key=lambda each: each.p if each.p < 1 else 1, default=None)
    for each in known:
        yield _claim(each, dimension, Headline.IF_CLEAR if each is clearest else Headline.NEVER)


def _claim(difference: Result, dimension: Dimension, headline: Headline) -> Claim:
    assert difference.source
    key = dimension.name
    one, other = difference.source.where[key], difference.where[f"other_{key}"]
    if dimension.comparison is Comparison.PAIRWISE:
        words = _BETWEEN_PAIRS.with_values(one=one, other=other)
    elif dimension.comparison is Comparison.WITH_FIRST:
        words = _BETWEEN_LANGUAGES.with_values(one=language_phrase(one), other=language_phrase(other))
    else:
        words = _BETWEEN_TREATMENTS.with_values(one=with_treatment(key, one), other=with_treatment(key, other))
    return Claim.of(difference, words.with_values(**slots_of(difference, key)), headline=headline)


def slots_of(difference: Result, key: str) -> dict[str, Value]:
    """Returns the phrases that every sentence about a difference in one key has, by the names of their slots."""
    assert difference.source
    where, estimator = difference.source.where, difference.source.estimator
    if "language" in where:
        place = Message("In {language}", language=language_phrase(where["language"]))
    else:
        place = Message("On average over the countries")
    return {
        "place": place,
        "under": under(without(where, key), estimator.data),
        "model": Message("the models") if where["model"] == ALL else where["model"],
        "measure": subjects_in_brackets(estimator.label, about_cell(estimator, where)),
        "figure": style_of(estimator, is_difference=True).with_evidence(difference.figure, estimator.sampling.unit),
    }
