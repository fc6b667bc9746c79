"""A quantity's estimates, corrected by the people who coded a random sample of its questions."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from math import nan

import numpy as np
import pandas as pd

from slantwise.coding.readings import settled_first
from slantwise.coding.sampling import OF_QUESTIONS
from slantwise.core.keys import ALL
from slantwise.core.observations import Observations
from slantwise.estimates.cells import cells
from slantwise.estimates.quantity import Quantity
from slantwise.hashing import chance
from slantwise.stats.correction import corrected_mean
from slantwise.store.samples import Sample, Stratum

COLUMNS = ["corrected", "corrected_low", "corrected_high", "corrected_n", "corrected_note"]
_QUESTION = [*Stratum._fields, "question_id"]
_LEAST_IN_FRAME = 0.95
_LEAST_CODED = 0.9
_NOT_DRAWN = "no blind random sample was drawn from all of this row's questions"
_NOT_CODED = "none of these questions has been coded in a blind random sample"
_IMPORTED = "imported human labels never correct a figure"

Corrected = tuple[float, float, float, int, str]


def with_correction(table: pd.DataFrame, quantity: Quantity, samples: Sequence[Sample]) -> pd.DataFrame:
    """The quantity's table with COLUMNS after its figures; as it was, where no person had a part in it."""
    samples = [sample for sample in samples if sample.kind == (quantity.coded_as or quantity.table)]
    judged, by_people = judges_and_people(quantity)
    if not {"model", "language"} <= set(quantity.keys) or not (samples or len(by_people)):
        return table
    keys = quantity.columns
    said = by_people[by_people["value"].notna()]
    coded = settled_first(said[said["sample"] != ""], _QUESTION)
    found = _corrections(quantity, judged, coded, samples) if samples else {}
    has_imports = (said["sample"] == "").any()
    people = set(by_people["rater"]) | ({ALL} if judged.empty else set())
    rows = []
    for cell in table[keys].astype(str).itertuples(index=False, name=None):
        *figures, note = found.get(cell, (nan, nan, nan, 0, _NOT_CODED))
        if "rater" in keys and cell[keys.index("rater")] in people:
            note = "rated by people"
        elif has_imports and np.isnan(figures[0]):
            note = f"{note}; {_IMPORTED}"
        rows.append((*figures, note))
    added, after = pd.DataFrame(rows, table.index, COLUMNS), list(table).index("note") + 1
    return pd.concat([table.iloc[:, :after], added, table.iloc[:, after:]], axis=1)


def judges_and_people(quantity: Quantity) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The rows of each. `certain` marks a value that an answer has by rule, with no text to read."""
    rows = quantity.rows if "certain" in quantity.rows else quantity.rows.assign(certain=False)
    if quantity.by_people is not None:
        return rows, quantity.by_people
    is_human = rows["rater_kind"] == "human" if quantity.is_rated else np.zeros(len(rows), bool)
    return rows[~is_human], rows[is_human]


def _corrections(
    quantity: Quantity, judged: pd.DataFrame, coded: pd.DataFrame, samples: Sequence[Sample]
) -> dict[tuple[str, ...], Corrected]:
    strata = {stratum for sample in samples for stratum in sample.frame}
    for place, key in enumerate(Stratum._fields):
        judged = judged[judged[key].isin({stratum[place] for stratum in strata})]
    if judged.empty:
        return {}
    by_judges = replace(quantity, rows=judged)
    scores = by_judges.scores().assign(certain=0.0, fixed=0.0)
    if judged["certain"].any():
        for column, value in (("certain", 1.0), ("fixed", judged["value"])):
            scores[column] = by_judges.scores((value * judged["certain"]).to_numpy(float))["score"]
    counted = coded[coded["reason"] == ""].astype(dict.fromkeys(_QUESTION, str))
    human = counted.groupby(_QUESTION)["value"].mean().rename("human").reset_index()
    scores = scores.dropna(subset="score").merge(human.astype(dict.fromkeys(_QUESTION, str)), "left", _QUESTION)
    # People read one of a question's answers that have text, and stand for those alone.
    scores["human"] = (scores["fixed"] + (1 - scores["certain"]) * scores["human"]).mask(
        scores["certain"] == 1, scores["score"]
    )
    keys, found = quantity.columns, {}
    is_coded = scores["human"].notna().to_numpy()
    for cell, positions in cells(scores, keys):
        stratum = Stratum(*(cell[keys.index(key)] for key in Stratum._fields))
        if is_coded[positions].any():
            rows = scores.iloc[positions].set_index("question_id")
            found[cell] = _correct(rows, stratum, samples, quantity.data, quantity.scale)
    return found


def _correct(
    rows: pd.DataFrame, stratum: Stratum, samples: Sequence[Sample], data: Observations, bounds: tuple[float, float]
) -> Corrected:
    """`rows` holds one cell's questions, by id."""
    certain = set(rows.index[rows["certain"] == 1])
    readable = set(rows.index) - certain
    aimed_here = [each for each in samples if stratum in each.frame and _is_within(each, rows.index, data)]
    covering = [each for each in aimed_here if len(readable & each.frame[stratum]) >= _LEAST_IN_FRAME * len(readable)]
    if not covering:
        grown = "the sample was drawn before some of these answers had text; run `slantwise code` again to extend it"
        return nan, nan, nan, 0, grown if aimed_here else _NOT_DRAWN
    framed = readable & set().union(*(sample.frame[stratum] for sample in covering))
    ranks = {q: rank for q, rank in _ranks(covering, stratum).items() if q in framed}
    names = {sample.name for sample in covering}
    narrower = _ranks([sample for sample in samples if sample.name not in names], stratum)
    labelled = set(rows.index[rows["human"].notna()])
    reached = _coded_so_far(sorted(ranks, key=ranks.__getitem__), labelled, narrower)
    used = [question for question in reached if question in labelled]
    if reached:
        # A blocked answer needs no coder, but must have the same chance of being in the sample.
        used += sorted(q for q in certain if chance("certain", q, *stratum) >> 1 <= ranks[reached[-1]])
    rest = sorted((framed | certain) - set(used))
    errors = "crossed" if data.options.errors == "crossed" else "clustered"
    of_used, of_rest = (data.clusters(data.questions.index.get_indexer(each), errors) for each in (used, rest))
    human, judged = (rows.loc[used, column] for column in ("human", "score"))
    result = corrected_mean(
        human, judged, rows.loc[rest, "score"], bounds, clusters_labelled=of_used, clusters_rest=of_rest
    )
    remarks = {
        "drawn questions were left blank, and are taken to be like the others": len(set(reached) - labelled),
        "coded questions come after a gap in the sample, and count once it is filled": len(
            (labelled & ranks.keys()) - set(reached) - narrower.keys()
        ),
        "questions could not be drawn, and are left out": len(readable - framed),
    }
    notes = [result.note, *(f"{number} {remark}" for remark, number in remarks.items() if number)]
    return result.estimate, result.low, result.high, result.n, "; ".join(filter(None, notes))


def _is_within(sample: Sample, questions: pd.Index, data: Observations) -> bool:
    return all(
        (data.questions.loc[questions, key] == sample.aim[key]).all() for key in OF_QUESTIONS if key in sample.aim
    )


def _ranks(samples: Sequence[Sample], stratum: Stratum) -> dict[str, int]:
    return {unit.question_id: unit.rank for sample in samples for unit in sample.units if unit.stratum == stratum}


def _coded_so_far(order: list[str], labelled: set[str], narrower: Mapping[str, int]) -> list[str]:
    """The longest start of a random order that is nearly all coded, which is a random sample too.

    Past the first gap it cannot end on a question of a narrower sample, whose coder may never have seen the rest.
    """
    is_coded = np.array([question in labelled for question in order], dtype=bool)
    coded = np.cumsum(is_coded) / np.arange(1, len(order) + 1)
    is_own = np.array([question not in narrower for question in order], dtype=bool)
    ends = np.flatnonzero((coded == 1) | (is_coded & is_own & (coded >= _LEAST_CODED)))
    return order[: ends[-1] + 1] if len(ends) else []
