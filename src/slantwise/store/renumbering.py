"""Keeps track of sheets whose rows were numbered again, so that a table with only numbers is not joined wrongly.

A sheet's questions are matched to the study's by their texts. Once a sheet has given a question another number than
its id in the study, a table of labels that uses this number could mean either question.
"""

from collections.abc import Mapping
from dataclasses import replace

from slantwise.files.cells import plain_id, quoted
from slantwise.files.tables import InputTable
from slantwise.store.import_cells import Scope

_ID_COLUMNS = ("question_id", "first_question_id", "second_question_id")


def renumbered_after(before: Mapping[str, str], file_ids: Mapping[str, str]) -> dict[str, str]:
    """Returns the ids in doubt after a file in which each of `file_ids` stood for that question of the study."""
    return {**before, **{given: name for given, name in file_ids.items() if given != plain_id(name) or given in before}}


def with_study_ids(table: InputTable, scope: Scope) -> InputTable:
    """Returns a table that gives its questions only by their ids, with each id as the study has it.

    Raises InputError for an id that is in doubt, unless the user has said whose numbering the table follows.
    """
    if not scope.renumbered or scope.changes.numbering == "study":
        return table
    rows = [dict(row) for row in table.rows]
    for index, row in enumerate(rows):
        for column in (column for column in _ID_COLUMNS if column in row):
            if (meant := scope.renumbered.get(plain_id(row[column]))) is None:
                continue
            if not scope.changes.numbering:
                cause = (
                    f"The id {quoted(row[column])} is in doubt, since a sheet of answers has numbered its questions "
                    "otherwise than the study does"
                )
                remedy = (
                    "Add --set numbering=sheet if these are the numbers of the sheet that was imported last, or --set "
                    "numbering=study if they are the study's ids. Or give the questions' texts in a column 'question'"
                )
                raise table.error(index, cause, remedy)
            row[column] = meant
    return replace(table, rows=rows)
