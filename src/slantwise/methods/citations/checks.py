"""Checks for the answers whose sources are not known for certain."""

from collections.abc import Iterator

import pandas as pd

from slantwise.core.phrases import Unit
from slantwise.dimensions import ALL
from slantwise.estimates.cells import cells
from slantwise.estimates.check import Check, doubt_answers
from slantwise.estimates.check_kinds import CheckKind
from slantwise.messages import Message
from slantwise.methods.citations.scores import TABLE
from slantwise.providers.wires.citations import reference_numbers

HIDDEN_SOURCES = CheckKind("hidden-sources", Message("cited addresses that hide their website"))
"""The share of answers that cite a short link or a redirect that names no site.

Warns: any
"""
UNMARKED_SOURCES = CheckKind("unmarked-sources", Message("sources that may only have been searched"))
"""The share of answers with sources that the text does not point to. They count as cited.

Warns: any
"""
UNLINKED_SOURCES = CheckKind("unlinked-sources", Message("references that have no address"))
"""The share of answers that refer to numbered sources and have no address.

Warns: any
"""


def checks(answers: pd.DataFrame, rows: pd.DataFrame, cited: pd.DataFrame) -> Iterator[Check]:
    """Yields the checks of each model and wave. A finding stands if it holds whatever those answers really cite."""
    hidden = cited.loc[cited["host"] == "", "first"]
    unmarked = cited.loc[~cited.groupby(["first", "domain"])["is_marked"].transform("any").astype(bool), "first"]
    linkless = answers.loc[~answers.index.isin(cited["first"]), "answer"]
    unlinked = [number for number, text in linkless.items() if reference_numbers(text)]
    counted = rows[rows["reason"] == ""]
    for (model, wave), places in cells(counted, ["model", "wave"]):
        own = counted["first"].take(places)
        for kind, doubted in ((HIDDEN_SOURCES, hidden), (UNMARKED_SOURCES, unmarked), (UNLINKED_SOURCES, unlinked)):
            if len(numbers := own[own.isin(doubted)].to_numpy()):
                yield doubt_answers(
                    kind,
                    model,
                    numbers,
                    len(own),
                    _message(kind, len(numbers)),
                    tables={TABLE},
                    spares=[{"source": ALL}] if kind is HIDDEN_SOURCES else (),
                    wave=wave,
                )


def _message(kind: CheckKind, n: int) -> Message:
    if kind is HIDDEN_SOURCES:
        return Message(
            "{answers} cited a redirect or a short link that does not name its website. It counts for no domain.",
            answers=Unit.ANSWER.of(n),
        )
    if kind is UNLINKED_SOURCES:
        return Message(
            "{answers} referred to numbered sources, as in [1], but gave no address. They count as citing nothing. "
            "If they were imported, add their addresses in a column citations.",
            answers=Unit.ANSWER.of(n),
        )
    return Message(
        "{answers} came with a list of sources that the text does not point to. They count as cited, though the model "
        "may only have found them in a search.",
        answers=Unit.ANSWER.of(n),
    )
