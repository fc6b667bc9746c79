"""The result of one check, and what it bears on."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

import pandas as pd

from slantwise.methods.base import Analysis
from slantwise.methods.observations import Observations

OK, WARN, FAIL = LEVELS = ("ok", "warn", "fail")

PAIRWISE = ("favorability", "ranking")
"""The tables that are made from comparisons."""


@dataclass(frozen=True, eq=False)
class Check:
    """A row of checks.csv. It touches the findings that meet each of `raters`, `tables` and `cells` that it gives."""

    check: str
    subject: str
    value: float
    n: int
    level: str
    message: str
    raters: Collection[str] | None = None
    tables: Collection[str] | None = None
    cells: Collection[Mapping[str, str]] | None = None
    """Where the trouble lies, by keys such as model and country."""
    exact: bool = False
    """Whether it is about those very rows, and not about the pooled ones that take them in."""
    excluded: bool = False
    """Whether the estimates leave the faulty rows out, so that they only warn."""


def level(*, warn: bool, fail: bool = False) -> str:
    return FAIL if fail else WARN if warn else OK


def cells_of(data: Observations, answers: pd.DataFrame) -> list[dict[str, str]]:
    """The cells that these rows of `data.answers` fall in. Exclusion spans languages, so language is no key."""
    rows = data.with_questions(answers[["question_id", "model", "persona", "wave"]], "country", "topic", "owner")
    cells = rows.drop(columns="question_id").drop_duplicates().astype(str)
    # The consistency audit takes countries for topics where there are none.
    return cells.assign(topic=cells["topic"].mask(cells["topic"] == "", cells["country"])).to_dict("records")


def table_of(analyses: Mapping[str, Analysis], name: str) -> pd.DataFrame:
    """Empty where no analysis has it."""
    found = (analysis.tables[name] for analysis in analyses.values() if name in analysis.tables)
    return next(found, pd.DataFrame(columns=["estimate"]))


def tally(words: pd.Series) -> str:
    """'11 missing, 1 echoed'."""
    return ", ".join(f"{n:,} {word}" for word, n in words.astype(str).value_counts().items())
