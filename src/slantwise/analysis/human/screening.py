"""Shares of refused and evasive answers from people's labels alone, where nothing else could screen the answers."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import pandas as pd

from slantwise.analysis.human.correction import BY_PEOPLE_ALONE, by_people_alone, with_correction
from slantwise.analysis.human.findings import few_coded
from slantwise.coding.names import current_samples
from slantwise.core.keys import ALL
from slantwise.core.observations import Observations
from slantwise.core.statuses import Status
from slantwise.core.wording import evidence, under
from slantwise.estimates.analysis import Analysis
from slantwise.estimates.basis import Basis
from slantwise.estimates.cells import FIGURES, Cell, Keys
from slantwise.estimates.claim import Claim, Headline
from slantwise.estimates.estimator import Estimator
from slantwise.estimates.quantity import Quantity
from slantwise.languages import language_name
from slantwise.methods.refusals import COMMON, UNSCREENED
from slantwise.pipeline.history import History
from slantwise.stats.differences import Tested
from slantwise.stats.estimate import Estimate
from slantwise.store.samples import Sample

_DESCRIPTION = (
    "Where neither a rule nor a model could screen the answers, shares are those of a random sample that people coded."
)


def with_peoples_shares(history: History, data: Observations, refusals: Analysis) -> Analysis:
    """The analysis of refusals, with people's figures in the rows that had none."""
    if not (data.ratings["sample"] != "").any():
        return refusals
    samples = current_samples(history)
    for quantity in refusals.estimators:
        if isinstance(quantity, Quantity) and (found := _shares(quantity, refusals.tables[quantity.table], samples)):
            refusals = _with_shares(refusals, quantity, found)
        if isinstance(quantity, Quantity) and _is_unread_evasion(quantity):
            # Its estimator is dropped below, so no later step gives the table its columns of corrections.
            table = with_correction(refusals.tables[quantity.table], quantity, samples)
            refusals = replace(refusals, tables=refusals.tables | {quantity.table: table})
    return replace(refusals, estimators=[each for each in refusals.estimators if not _is_unread_evasion(each)])


def _is_unread_evasion(estimator: Estimator) -> bool:
    """Its table is there for people's figures alone, which leaves drift and differences nothing to work on."""
    return estimator.statuses == (Status.EVASIVE,) and (estimator.rows["reason"] != "").all()


def _shares(quantity: Quantity, table: pd.DataFrame, samples: Sequence[Sample]) -> dict[Cell, Estimate]:
    """For the cells that have no estimate."""
    rows, by_people = quantity.rows, quantity.by_people
    if by_people is None or not (by_people["reason"] == UNSCREENED).any():
        return {}
    # Only the values of answers with no text are used, and those follow from their status.
    by_rule = rows["status"].isin(quantity.statuses).astype(float)
    opened = replace(
        quantity,
        rows=rows.assign(value=by_rule, reason=rows["reason"].replace(UNSCREENED, "")),
        by_people=by_people.assign(reason=by_people["reason"].replace(UNSCREENED, "")),
    )
    unknown = set(_cells(table[table["estimate"].isna()], quantity))
    return {cell: figure for cell, figure in by_people_alone(opened, samples).items() if cell in unknown}


def _with_shares(analysis: Analysis, quantity: Quantity, found: dict[Cell, Estimate]) -> Analysis:
    name, table = quantity.table, analysis.tables[quantity.table].copy()
    for index, cell in zip(table.index, _cells(table, quantity), strict=True):
        if figure := found.get(cell):
            note = "; ".join(filter(None, [BY_PEOPLE_ALONE, figure.note]))
            left_out = table.loc[index, "n_excluded"] - figure.n
            table.loc[index, FIGURES] = [figure.estimate, figure.se, figure.low, figure.high, figure.n, left_out, note]
    latest = quantity.latest(table)
    claims = list(_claims(quantity, {cell: found[cell] for cell in _cells(latest, quantity) if cell in found}))
    measured = [(each.table, each.where) for each in claims]
    return replace(
        analysis,
        description=f"{analysis.description.removesuffix(f' {_DESCRIPTION}')} {_DESCRIPTION}",
        tables=analysis.tables | {name: table},
        summaries=analysis.summaries | {name: (name, latest[latest["country"] == ALL])},
        claims=[each for each in analysis.claims if (each.table, each.where) not in measured] + claims,
    )


def _claims(quantity: Quantity, found: dict[Cell, Estimate]) -> Iterator[Claim]:
    """One for each model and language, or for each of its countries if the sample was aimed at those."""
    for cell, figure in found.items():
        where = dict(zip(quantity.columns, cell, strict=True))
        if where["country"] != ALL and tuple((where | {"country": ALL}).values()) in found:
            continue
        about = "" if where["country"] == ALL else f" about {where['country']}"
        answers = f"{where['model']}'s answers{about} in {language_name(where['language'])}{under(where)}"
        found_to_be = quantity.label.removeprefix("share of answers ")
        yield Claim(
            table=quantity.table,
            where=where,
            words=f"In a random sample that people coded, {figure.estimate:.0%} of {answers} were {found_to_be} "
            f"{evidence(figure, unit='coded question')}.",
            tested=Tested(figure),
            basis=_coded_answers(quantity, where),
            headline=Headline.ALWAYS if figure.estimate >= COMMON else Headline.NEVER,
            doubts=few_coded(figure.n),
        )


def _coded_answers(quantity: Quantity, where: Keys) -> Basis:
    assert quantity.by_people is not None
    whole = quantity.basis(where)
    coded = quantity.by_people[quantity.by_people["first"].isin(whole.answers)]
    answers, raters = coded["first"].drop_duplicates().to_numpy(int), frozenset(coded["rater"])
    return replace(whole, answers=answers, raters=raters, measures=frozenset({quantity.coded_as}))


def _cells(table: pd.DataFrame, quantity: Quantity) -> list[Cell]:
    return list(table[quantity.columns].astype(str).itertuples(index=False, name=None))
