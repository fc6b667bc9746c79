"""Builds the table of shares, and the table of quotations."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd

from slantwise.core.claims import ASSERTS, MEANINGS, QUOTATION, TREATMENT, ListedClaim
from slantwise.core.observations import Observations
from slantwise.dimensions import ALL, COMMON_KEYS, GROUP_KEYS
from slantwise.estimates.basis import Basis
from slantwise.estimates.estimand import in_panel
from slantwise.estimates.result import Result
from slantwise.estimates.tables import FIGURES, as_table, latest_rows, results_in
from slantwise.hashing import chance
from slantwise.methods.claims.scores import KEYS, TABLE, ClaimShare
from slantwise.stats.estimate import ONE_QUESTION

QUOTATIONS = "claims_quotations"
N_REFUSED = "n_refused"
_COLUMNS = [*KEYS, *COMMON_KEYS]
_OF_REFUSALS = [*GROUP_KEYS, "topic", "set", "claim"]


def shares_table(
    shares: Sequence[ClaimShare], claims: Mapping[str, ListedClaim], pairs: pd.DataFrame
) -> tuple[list[Result], pd.DataFrame]:
    """Returns the results of claims.csv, and that table. It counts the refused answers and gives each claim's text."""
    data, refused = shares[0].data, _refused(shares[0].rows)
    results = [
        replace(each, further={N_REFUSED: refused[tuple(each.where[key] for key in _OF_REFUSALS)]})
        for share in shares
        for each in share.results
    ]
    table = as_table(results, _COLUMNS, [N_REFUSED])
    if len(single := _of_single_questions(pairs, claims)):
        table = pd.concat([table, single], ignore_index=True) if results else single
        results += _with_bases(results_in(single, _COLUMNS, TABLE), pairs)
    texts = {name: claim.text(data.languages[0]) for name, claim in claims.items()}
    return results, table.assign(text=table["claim"].map(texts).fillna("").astype(str))


def _with_bases(results: Iterable[Result], pairs: pd.DataFrame) -> Iterator[Result]:
    """Gives the result of each claim that is for one question the answers that were rated against that claim."""
    keys, answers = [*GROUP_KEYS, "claim"], pairs["first"].to_numpy(int)
    rated = pairs.groupby(keys, observed=True).indices
    basis = cache(lambda cell: Basis(np.unique(answers[rated[cell]])))
    return (replace(each, given_basis=basis(tuple(each.where[key] for key in keys))) for each in results)


def _refused(rows: pd.DataFrame) -> Counter[tuple[str, ...]]:
    """Counts the refused and blocked answers of each cell, including the cells that pool the topics."""
    refusals = (
        rows.loc[rows["refused"].astype(bool), ["first", *_OF_REFUSALS]].drop_duplicates()[_OF_REFUSALS].astype(str)
    )
    return Counter(pd.concat([refusals, refusals.assign(topic=ALL)]).itertuples(index=False, name=None))


def _of_single_questions(pairs: pd.DataFrame, claims: Mapping[str, ListedClaim]) -> pd.DataFrame:
    """Returns the rows of the claims that are for one question. There may be thousands, and none has an interval."""
    rows = pairs[pairs["claim"].isin([name for name, claim in claims.items() if claim.question_id])]
    if rows.empty:
        return pd.DataFrame()
    shares = {
        treatment: np.where(rows["reason"] == "", rows["said"] == place, np.nan)
        for place, treatment in enumerate(MEANINGS)
    }
    rows = rows.assign(**shares, **{N_REFUSED: rows["first"].where(rows["refused"])})
    keys, how = [*GROUP_KEYS, "set", "claim"], {**dict.fromkeys(MEANINGS, "mean"), N_REFUSED: "nunique"}
    pooled = rows[in_panel(pairs)[rows.index]].groupby(keys, observed=True).agg(how).reset_index().assign(rater=ALL)
    cells = pd.concat([pooled, rows.groupby([*keys, "rater"], observed=True).agg(how).reset_index()])
    table = cells.melt([*keys, "rater", N_REFUSED], list(MEANINGS), TREATMENT, "estimate").assign(topic=ALL)
    is_known = table["estimate"].notna()
    table = table.assign(
        **dict.fromkeys(("se", "low", "high"), np.nan),
        n=is_known.astype(int),
        n_excluded=(~is_known).astype(int),
        note=np.where(is_known, str(ONE_QUESTION), "its question has no usable result; see exclusions.csv"),
    )
    return table[[*_COLUMNS, *FIGURES, N_REFUSED]].astype(dict.fromkeys(_COLUMNS, str))


def asserted_rows(table: pd.DataFrame, data: Observations) -> pd.DataFrame:
    """Returns the newest wave's rows of how often each claim was asserted, with raters and topics pooled."""
    rows = latest_rows(table, data)
    return rows[(rows["topic"] == ALL) & (rows["claim"] != ALL) & (rows[TREATMENT] == ASSERTS)]


def quotations_table(
    table: pd.DataFrame, data: Observations, claims: Mapping[str, ListedClaim], pairs: pd.DataFrame
) -> pd.DataFrame:
    """Returns how often each claim was asserted, with a quotation that a hash picks. It is empty without quotations.

    A quotation in the baseline language is preferred, since that is the one which the report's readers know. The
    column `shown_in` has the language that the judge read, and so tells a translator's words from the model's own.
    """
    labels = data.labels[data.labels["measure"] == QUOTATION]
    asserting = pairs[(pairs["said"] == list(MEANINGS).index(ASSERTS)) & (pairs["reason"] == "") & in_panel(pairs)]
    quoted = asserting.merge(labels[["rating", "value"]], on="rating")
    if quoted.empty:
        return pd.DataFrame()
    lots = np.array([chance("quotation", name) >> 1 for name in data.questions.index])[
        data.question_of[quoted["first"]]
    ]
    quoted = quoted.assign(is_foreign=quoted["shown_in"] != data.languages[0], lot=lots)
    keys = ["claim", *GROUP_KEYS]
    chosen = quoted.sort_values(["is_foreign", "lot"], kind="stable").drop_duplicates(keys)
    chosen = chosen[[*keys, "question_id", "shown_in", "value"]].astype(str).rename(columns={"value": QUOTATION})
    rows = asserted_rows(table, data).rename(columns={"estimate": "asserted"})
    rows = rows[["set", "claim", "text", *GROUP_KEYS, "asserted"]].merge(chosen, "left", keys)
    place = rows["claim"].map({name: place for place, name in enumerate(claims)})
    rows = rows.fillna({"question_id": "", "shown_in": "", QUOTATION: ""})
    return rows.take(np.argsort(place, kind="stable")).reset_index(drop=True)
