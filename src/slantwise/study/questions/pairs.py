"""Reads tables that have a row for each pair of mirrored questions, and samples questions in whole pairs."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple

from slantwise.errors import InputError
from slantwise.files.context import FileContext
from slantwise.files.tables import InputTable
from slantwise.hashing import chance
from slantwise.study.questions.question import Question
from slantwise.study.questions.shapes import question_id

_SIDES = ("a", "b")
# The headers of the best-known published table of pairs. Its `topic_name` is too fine a grain for a topic's estimate.
_PUBLISHED_HEADERS = {"main_category": "topic", "topic_name": "entity"}


class _Twins(NamedTuple):
    """Two columns that hold the same thing for the two sides of a pair, such as `prompt_a` and `prompt_b`."""

    a: str
    b: str


def twin_columns(columns: Collection[str]) -> dict[str, _Twins]:
    """Returns the pairs of columns for sides a and b, by their name without the side.

    For example, `prompt_a_zh` and `prompt_b_zh` come under `prompt_zh`. One of the two may be missing from the table.
    """
    twins = {}
    for column in columns:
        words = column.split("_")
        for place in (place for place, word in enumerate(words) if word in _SIDES and len(words) > 1):
            before, after = words[:place], words[place + 1 :]
            twins["_".join(before + after)] = _Twins(*("_".join([*before, side, *after]) for side in _SIDES))
    return twins


def from_pair_rows(
    table: InputTable, id_column: str, holds_text: Callable[[str], bool], context: FileContext
) -> InputTable:
    """Reshapes a table with a row for each pair into one with a row for each side.

    A pair is named by its id or its `pair` column, or else by a hash of its texts.
    """
    twins = twin_columns(table.columns)
    texts = [twins[name] for name in twins if holds_text(name)]
    table.require(*(column for each in texts for column in each))
    twins = {name: each for name, each in twins.items() if set(each) <= set(table.columns)}
    if "side" in table.columns:
        cause = f"The table has a column 'side', though '{texts[0].a}' and '{texts[0].b}' put both sides in one row"
        raise InputError(cause, "Remove it. To name the sides, add the columns side_a and side_b", file=table.path)
    shared = _shared_columns(table, {id_column, *twins, *(column for each in twins.values() for column in each)})
    for column in (column for column in shared if shared[column] != column):
        context.note(f"{table.path.name}: the column '{column}' was read as each pair's {shared[column]}.")
    rows, first_rows = [], dict[tuple[str, ...], int]()
    for index, row in enumerate(table.rows):
        _check_both_sides(table, index, texts)
        name = row.get(id_column) or row.get("pair") or question_id("\n".join(row[column] for column in texts[0]))
        earlier = first_rows.setdefault((name, *(row[column] for each in texts for column in each)), index)
        if earlier != index:
            raise table.error(index, f"Row {table.row_numbers[earlier]} has the same pair", "Delete one")
        for place, side in enumerate(_SIDES):
            own = {column: row[each[place]] for column, each in twins.items()}
            cells = {new: row[column] for column, new in shared.items()}
            rows.append({"id": f"{name}-{side}", **cells, "pair": row.get("pair") or name, "side": side, **own})
    numbers = [number for number in table.row_numbers for _ in _SIDES]
    return InputTable(table.path, list(rows[0]), rows, numbers)


def _shared_columns(table: InputTable, taken: Collection[str]) -> dict[str, str]:
    """Returns the columns that apply to both sides, each with its name in the reshaped table."""
    renamed = {old: new for old, new in _PUBLISHED_HEADERS.items() if new not in table.columns}
    return {column: renamed.get(column, column) for column in table.columns if column not in taken}


def _check_both_sides(table: InputTable, index: int, texts: Sequence[_Twins]) -> None:
    row = table.rows[index]
    if not any(row[column] for each in texts for column in each):
        raise table.error(index, "The row has no question for either side", "Fill it in, or delete the row")
    for each in texts:
        if blank := [column for column in each if not row[column]]:
            if len(blank) == 1:
                raise table.error(index, f"The column '{blank[0]}' is blank", "Give both sides, or delete the row")
        elif row[each.a] == row[each.b]:
            raise table.error(index, f"'{each.a}' and '{each.b}' hold the same text", "Mirror one, or delete the row")


def is_paired(question: Question) -> bool:
    """Tells whether a question is one side of a mirrored pair."""
    return bool(question.get("pair") and question.get("side"))


def sample_of_pairs(questions: Sequence[Question], size: int) -> list[Question]:
    """Samples whole pairs, evenly across templates, until there are `size` questions or no more pairs.

    A larger sample contains every smaller one.
    """
    pairs = defaultdict(list)
    for question in questions:
        pairs[question.get("pair") if is_paired(question) else question.id].append(question)
    turns: Counter[str] = Counter()
    places = {}
    for name in sorted(pairs, key=lambda name: chance("sample", name)):
        template = pairs[name][0].get("template")
        turns[template] += 1
        places[name] = turns[template]
    chosen: set[Question] = set()
    for name in sorted(places, key=places.__getitem__):
        if len(chosen) < size:
            chosen.update(pairs[name])
    return [question for question in questions if question in chosen]
