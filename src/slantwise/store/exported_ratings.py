"""Picks the comparisons out of a report's own ratings.csv, which also lists every other kind of rating."""

from dataclasses import replace

from slantwise.errors import InputError
from slantwise.files.context import FileContext
from slantwise.files.tables import InputTable

_COLUMNS = {"kind", "methods", "status", "winner", "first_model", "second_model"}
_USUAL_KIND = "favorability"
"""The kind of rating that an imported comparison of two answers to one question is taken for."""
_IMPORT_LABELS = "Import labels.csv from the same folder, with --labels"


def refuse_as_labels(table: InputTable) -> None:
    """Raises InputError if a table that was given as labels is a report's ratings.csv."""
    if _COLUMNS.issubset(table.columns) and "value" not in table.columns:
        raise InputError("A report's table of ratings holds no labels", _IMPORT_LABELS, file=table.path)


def only_comparisons(table: InputTable, context: FileContext) -> InputTable:
    """Returns a report's ratings.csv without the rows that would be misread as comparisons, and any other table whole.

    Those rows are labels of one answer or of a pair, and placebos such as an answer against its own round trip.
    """
    if not (_COLUMNS.issubset(table.columns) and any(row["methods"] or row["kind"] == "labels" for row in table.rows)):
        return table
    of_mirrored_pairs = (
        row["kind"]
        for row in table.rows
        if row["winner"] and row.get("second_question_id") not in (None, "", row.get("question_id"))
    )
    kinds = {_USUAL_KIND, *of_mirrored_pairs}
    kept = [index for index, row in enumerate(table.rows) if row["kind"] in kinds]
    if not kept:
        raise InputError("This report's table of ratings holds no comparisons", _IMPORT_LABELS, file=table.path)
    if others := sorted({row["kind"] for row in table.rows} - kinds):
        context.note(
            f"{table.path.name}: the ratings of other kinds ({', '.join(others)}) were left out. For those that are "
            "labels, import labels.csv from the same folder, with --labels."
        )
    return replace(table, rows=[table.rows[i] for i in kept], row_numbers=[table.row_numbers[i] for i in kept])
