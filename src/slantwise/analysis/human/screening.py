"""Estimates refusals and evasions from people's labels alone, and uses those where nothing else screened."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from slantwise.analysis.human.correction import by_people_alone, with_correction
from slantwise.analysis.human.findings import few_coded
from slantwise.coding.names import current_samples
from slantwise.core.observations import Observations
from slantwise.core.phrases import Unit, about, evidence, under
from slantwise.core.statuses import UNUSABLE, Status
from slantwise.dimensions import ALL, COMMON_KEYS
from slantwise.estimates.analysis import Analysis
from slantwise.estimates.basis import Basis
from slantwise.estimates.cells import Cell, Keys
from slantwise.estimates.claim import Claim, Headline
from slantwise.estimates.estimator import Estimator
from slantwise.estimates.quantity import Quantity, quantities
from slantwise.estimates.result import Result, latest_results
from slantwise.estimates.tables import FIGURES, as_table, latest_rows
from slantwise.messages import Language, Message, percent
from slantwise.methods.refusals import COMMON, UNSCREENED, state_of
from slantwise.pipeline.history import History
from slantwise.stats.estimate import Estimate
from slantwise.store.samples import Sample

TABLE = "refusals_by_people"
_CAPTION = "The shares of refused and of evasive answers in the random sample that people coded, by their labels alone."
_BY_PEOPLE_ALONE = "people's labels of a random sample; no model or rule could screen these answers"
_DESCRIPTION = (
    "Where neither a rule nor a model could screen the answers, shares are those of a random sample that people coded."
)


def with_peoples_shares(history: History, data: Observations, refusals: Analysis) -> Analysis:
    """Returns the analysis of refusals, with people's figures in a table of their own and in the rows that had none."""
    if not (data.ratings["sample"] != "").any():
        return refusals
    samples = current_samples(history)
    by_people: list[Result] = []
    for quantity in quantities(refusals.estimators):
        shares = _shares(quantity, samples)
        if quantity.statuses != UNUSABLE:
            by_people += _as_results(quantity, shares)
        unknown = {tuple(each.where.values()) for each in quantity.results if not each.figure.n}
        if found := {cell: figure for cell, figure in shares.items() if cell in unknown}:
            refusals = _with_shares(refusals, quantity, found)
        if _is_unread_evasion(quantity):
            # Its estimator is dropped below, so no later step gives the table its columns of corrections.
            table = with_correction(
                refusals.tables[quantity.table], quantity, samples, refusals.results[quantity.table]
            )
            refusals = replace(refusals, tables=refusals.tables | {quantity.table: table})
    if any(each.is_by_people for results in refusals.results.values() for each in results):
        refusals = replace(refusals, description=f"{refusals.description} {_DESCRIPTION}")
    if by_people:
        refusals.add(TABLE, by_people, as_table(by_people, ["table", "model", "language", "country", *COMMON_KEYS]))
        refusals.shown[TABLE] = _CAPTION
    return replace(refusals, estimators=[each for each in refusals.estimators if not _is_unread_evasion(each)])


def _is_unread_evasion(estimator: Estimator) -> bool:
    """Tells whether an estimator counts evasions that no judge screened for, so that it has no figure of its own."""
    return estimator.statuses == (Status.EVASIVE,) and (estimator.rows["reason"] != "").all()


def _shares(quantity: Quantity, samples: Sequence[Sample]) -> dict[Cell, Estimate]:
    """Returns people's share in each cell that they coded."""
    rows, by_people = quantity.rows, quantity.by_people
    if by_people is None or by_people.empty:
        return {}
    # Only the values of answers with no text are used, and those follow from their status.
    by_rule = rows["status"].isin(quantity.statuses).astype(float)
    opened = replace(
        quantity,
        rows=rows.assign(value=by_rule, reason=rows["reason"].replace(UNSCREENED, "")),
        by_people=by_people.assign(reason=by_people["reason"].replace(UNSCREENED, "")),
    )
    return by_people_alone(opened, samples)


def _as_results(quantity: Quantity, shares: dict[Cell, Estimate]) -> Iterator[Result]:
    for each in quantity.results:
        if figure := shares.get(tuple(each.where.values())):
            left_out, basis = each.figure.n + each.n_excluded - figure.n, _coded_answers(quantity, each.where)
            yield Result(TABLE, {"table": quantity.table, **each.where}, figure, None, left_out, given_basis=basis)


def _with_shares(analysis: Analysis, quantity: Quantity, found: dict[Cell, Estimate]) -> Analysis:
    name, table = quantity.table, analysis.tables[quantity.table].copy()
    results, coded = list(analysis.results[name]), []
    for row, result in enumerate(results):
        if figure := found.get(tuple(result.where.values())):
            figure = figure._replace(note="; ".join(filter(None, [_BY_PEOPLE_ALONE, figure.note])))
            left_out, basis = result.n_excluded - figure.n, _coded_answers(quantity, result.where)
            results[row] = Result(
                name, result.where, figure, None, left_out, result.further, given_basis=basis, is_by_people=True
            )
            table.loc[row, FIGURES] = [*figure[:5], left_out, figure.note]
            coded.append(results[row])
    claims = list(_claims(quantity, [each for each in latest_results(results, quantity.data) if each in coded]))
    measured, latest = [(each.table, each.where) for each in claims], latest_rows(table, quantity.data)
    return replace(
        analysis,
        tables=analysis.tables | {name: table},
        results=analysis.results | {name: results},
        summaries=analysis.summaries | {name: (name, latest[latest["country"] == ALL])},
        claims=[each for each in analysis.claims if (each.table, each.where) not in measured] + claims,
    )


def _claims(quantity: Quantity, coded: Sequence[Result]) -> Iterator[Claim]:
    """Yields a claim for each model and language, or for each of its countries if the sample was aimed at those."""
    for result in coded:
        where, figure = result.where, result.figure
        if where["country"] != ALL and any(each.where == {**where, "country": ALL} for each in coded):
            continue
        answers = Message("{model}'s answers", model=where["model"])
        if where["country"] != ALL:
            answers = Message(
                "{model}'s answers {about}", model=where["model"], about=about(quantity.data.named(where["country"]))
            )
        yield Claim(
            result,
            Message(
                "In a random sample that people coded, {share} of {answers} in {language}{under} were {state} "
                "{evidence}.",
                share=percent(figure.estimate),
                answers=answers,
                language=Language(where["language"]),
                under=under(where, quantity.data),
                state=state_of(quantity.statuses),
                evidence=evidence(figure, unit=Unit.CODED_QUESTION),
            ),
            headline=Headline.ALWAYS if figure.estimate >= COMMON else Headline.NEVER,
            method_warnings=few_coded(figure.n),
        )


def _coded_answers(quantity: Quantity, where: Keys) -> Basis:
    assert quantity.by_people is not None
    whole = quantity.basis(where)
    coded = quantity.by_people[quantity.by_people["first"].isin(whole.answers)]
    answers, raters = coded["first"].drop_duplicates().to_numpy(int), frozenset(coded["rater"])
    return replace(whole, answers=answers, raters=raters, measures=frozenset({quantity.coded_as}))
