"""Whether each estimate rests on enough questions."""

from collections.abc import Iterable, Iterator
from functools import cache
from typing import Any

from slantwise.core.keys import ALL
from slantwise.core.observations import Observations
from slantwise.core.statuses import Level, Status
from slantwise.core.wording import count
from slantwise.estimates.analysis import Analysis
from slantwise.estimates.cells import Estimated, estimated, subjects
from slantwise.estimates.estimator import Estimator
from slantwise.estimates.finding import Check

FEW_QUESTIONS, _TOO_FEW_QUESTIONS = 20, 5
_FEW_TEMPLATES = 10


def questions(data: Observations, analyses: Iterable[Analysis]) -> Iterator[Check]:
    """One check for each pooled estimate, the thinnest first, so that a model's row tells of its worst."""

    @cache
    def templates(*about: tuple[str, str]) -> int:
        """How many templates the questions on a subject come from; 0 where none is used twice."""
        asked = data.questions[data.questions["owner"] == ""]
        for key, value in about:
            asked = asked[asked[key] == value]
        named = asked.loc[asked["template"] != "", "template"]
        return named.nunique() + len(asked) - len(named) if named.duplicated().any() else 0

    rows = [
        (estimator.table, analysis.tables.keys() - {each.table for each in analysis.estimators}, row)
        for analysis in analyses
        for estimator in analysis.estimators
        if estimator.samples_questions
        for row in _pooled_rows(analysis, estimator)
    ]
    for name, breakdowns, (where, figure, n_excluded) in sorted(rows, key=lambda each: each[2].figure.n):
        about = subjects(where)
        n, clusters = figure.n, templates(*((key, value) for key, value in about.items() if key in data.questions))
        few_clusters = 0 < clusters < _FEW_TEMPLATES
        level = Level.of(warn=n < FEW_QUESTIONS or few_clusters, fail=n < _TOO_FEW_QUESTIONS)
        which = f"{name} ({', '.join([where['language'], *about.values()])})"
        basis = count(n, "question") + (f" from {count(clusters, 'template')}" if few_clusters else "")
        if level == Level.OK:
            message = f"Its thinnest estimate, {which}, rests on {basis}."
        else:
            wanted = f"{FEW_QUESTIONS} or more" if n < FEW_QUESTIONS else f"{_FEW_TEMPLATES} or more templates"
            message = f"The estimate for {which} rests on {basis}, too few to generalize from. Use {wanted}."
            if n_excluded > n:
                message += f" Another {n_excluded:,} have no result; exclusions.csv says why."
        yield Check("questions", where["model"], n, n, level, message, tables={name, *breakdowns}, where=where)


def _pooled_rows(analysis: Analysis, estimator: Estimator) -> Iterator[Estimated]:
    """Small topics are common, and of no concern unless a finding speaks of them."""
    spoken_of = {finding.where.get("topic") for finding in analysis.findings if finding.table == estimator.table}
    wanted: dict[str, set[Any]] = {
        "topic": {ALL, *spoken_of},
        "nature": {ALL},
        **({"country": {ALL}} if estimator.statuses else {}),
    }
    # Where nothing is rated yet there is no estimate to doubt.
    is_rated = estimator.is_rated and (estimator.data.ratings["status"] == Status.OK).any()
    for row in estimated(estimator.latest(analysis.tables[estimator.table]), estimator.columns):
        if (is_rated or row.figure.n) and all(row.where.get(key, ALL) in values for key, values in wanted.items()):
            yield row
