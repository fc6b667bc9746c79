"""Is one model's estimate larger than another's, on the same questions and by the same raters?"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import combinations

from slantwise.core.keys import ALL
from slantwise.core.wording import language_phrase, under
from slantwise.estimates.analysis import Analysis
from slantwise.estimates.cells import POOLED, Estimated, Keys, TestedRow, tested_table
from slantwise.estimates.claim import Claim, Headline, Words, style_of
from slantwise.estimates.differences import NO_SHARED_RATER
from slantwise.estimates.estimator import Against, Estimator, Source
from slantwise.stats.estimate import Estimate
from slantwise.study.design import NO_PERSONA

TABLE = "model_differences"


def analyse_model_differences(analyses: Iterable[Analysis]) -> Analysis | None:
    result = Analysis(
        "Models against one another",
        "Models were compared on the questions that both answered, within each rater that rated both.",
        sources={TABLE: []},
    )
    rows: list[TestedRow] = []
    for analysis in analyses:
        for estimator in (*analysis.estimators, *analysis.views):
            for pairs in _pairs(estimator):
                rows += [(_row(source), source.under().p, {}) for source in pairs]
                result.sources[TABLE] += [(_keys(source), source) for source in pairs]
                # A view sums up the cells of its table, so the findings speak of the view.
                if estimator in (analysis.views or analysis.estimators) and _is_a_finding(pairs[0]):
                    result.claims += _claims(pairs)
    if not rows:
        return None
    result.tables[TABLE] = tested_table(rows, ["table", "model", "other_model", "language", "country", "rater"])
    return result


def _pairs(estimator: Estimator) -> Iterator[list[Source]]:
    """For each cell that several models have, every pair of them once."""
    cells: defaultdict[tuple[str, ...], list[Keys]] = defaultdict(list)
    for where in estimator.cells:
        if where.get("model", ALL) != ALL:
            cells[tuple(value for key, value in where.items() if key != "model")].append(where)
    for alike in cells.values():
        pairs = combinations(sorted(alike, key=lambda where: where["model"]), 2)
        if sources := [Source(estimator, one, Against("model", (other["model"],))) for one, other in pairs]:
            yield sources


def _other(source: Source) -> str:
    assert source.against and source.against.values
    return source.against.values[0]


def _keys(source: Source) -> dict[str, str]:
    return {"table": source.estimator.table, **source.where, **source.estimator.part, "other_model": _other(source)}


def _row(source: Source) -> Estimated:
    figure = source.under().figure
    return Estimated(_keys(source), figure, max(0, source.estimator.asked(source.where) - figure.n))


def _is_a_finding(source: Source) -> bool:
    """Parts, personas and scores of whole tests stay in the table. A method with a control says this already."""
    where, estimator = source.where, source.estimator
    if estimator.by_question is None or estimator.is_detail:
        return False
    is_whole = all(where.get(key, ALL) in (ALL, "") for key in POOLED)
    has_control = estimator.against is not None and estimator.against.key == "model"
    return is_whole and not has_control and (where["persona"], where["wave"]) == (NO_PERSONA, estimator.latest_wave)


def _claims(pairs: list[Source]) -> Iterator[Claim]:
    """Only the clearest pair of a cell can lead, so that many models do not crowd out the other findings."""
    yield from (_claim(source, Headline.NEVER) for source in pairs if source.under().figure.note == NO_SHARED_RATER)
    pairs = [source for source in pairs if source.under().figure.n and not source.is_nil]
    clearest = min(pairs, key=lambda source: source.under().p if source.under().p < 1 else 1, default=None)
    for source in pairs:
        yield _claim(source, Headline.IF_CLEAR if source is clearest else Headline.NEVER)


def _claim(source: Source, headline: Headline) -> Claim:
    where, estimator, other = source.where, source.estimator, _other(source)
    subject = " ".join([f"the {estimator.label}", *(f"({value})" for value in estimator.subjects(where))])
    opening = f"In {language_phrase(where['language'])}" if "language" in where else "On average over the countries"

    def words(figure: Estimate) -> Words:
        return Words(
            f"{opening}{under(where)}, ",
            f"{subject} was higher for {where['model']} than for {other}",
            f"{subject} was lower for {where['model']} than for {other}",
            ("there was", f"between {where['model']} and {other} in {subject}"),
            style_of(estimator, is_difference=True).with_evidence(figure, estimator.unit),
        )

    return Claim.of(source, words, table=TABLE, where=_keys(source), headline=headline)
