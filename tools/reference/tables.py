"""Makes docs/reference/tables.md from the declarations of the tables and of the values in them."""

from collections.abc import Iterable

from reference import markdown
from reference.docstrings import members
from slantwise.analysis.limits.table import LimitVerdict
from slantwise.core import declared_tables as declared
from slantwise.core.statuses import Status
from slantwise.dimensions import POOLED_KEYS
from slantwise.estimates.conclusion import Conclusion


def page() -> str:
    tables_in = (
        (each.name, _columns(each.needs), _columns(each.may_have), each.remarks) for each in declared.INPUT_TABLES
    )
    shared = ((_columns(columns), meaning) for columns, meaning in declared.SHARED_COLUMNS.items())
    return markdown.page(
        "Tables",
        "In a column's name, `*` stands for any text, such as a language's code.",
        "## Tables in",
        markdown.table(("table", "needs", "may have", "remarks"), tables_in),
        "## Tables out",
        "`run` and `report` write each table that applies to `results/tables`, as CSV and Parquet. A row with `all` in "
        f"a key ({markdown.names(POOLED_KEYS)}) pools the rows under it, so drop it before you average a column.",
        markdown.table(("shared columns", "meaning"), shared),
        "### Of the methods",
        _listed(declared.METHOD_TABLES),
        "### Of any method",
        "A table with the key `table` also has the keys of the table that it names.",
        _listed(declared.SHARED_ESTIMATES),
        "### Records",
        _listed(declared.RECORDS),
        "## Statuses",
        markdown.table(("status", "meaning"), members(Status)),
        "## Conclusions",
        markdown.table(("conclusion", "meaning"), members(Conclusion)),
        "## Verdicts on limits",
        markdown.table(("verdict", "meaning"), members(LimitVerdict)),
    )


def _columns(columns: str) -> str:
    return f"`{columns}`" if columns.strip("*") else ""


def _listed(tables: Iterable[declared.OutputTable]) -> str:
    rows = ((f"`{each.name}`", _columns(each.keys), each.holds, _columns(each.further)) for each in tables)
    return markdown.table(("table", "keys", "holds", "further columns"), rows)
