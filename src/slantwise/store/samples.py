"""Stores the samples that are drawn for human coding, the coders' labels, and the classifiers trained on them."""

import json
import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from slantwise.core.claims import measure_and_claim, measure_of_claim
from slantwise.core.keys import AnswerKey, Stratum, stable_values
from slantwise.core.rating import WINNER
from slantwise.store.imports import COMPARISONS, LABELS, Entry, Layout, insert, labelled_answers
from slantwise.store.key_columns import STRATUM_COLUMNS, key_cells, read_key, read_pair, read_stratum, stratum_cells

SETTLED = "settled"
"""The rater under which the coders' joint decision is stored."""

_UNIT_COLUMNS = ("rank", "question_id", *STRATUM_COLUMNS, "items")

Given = dict[str, tuple[str, ...]]
"""The values that one rater gave to one item, by measure."""


class Showing(NamedTuple):
    """The answers that were presented to a rater together, and how they were displayed."""

    answers: tuple[AnswerKey, ...]
    """The keys of the answers, in the order in which they were shown."""
    shown_in: str
    comparison: str = ""
    """The name of the `Rating`, for a comparison other than the default one."""
    seen: str = ""
    """A fingerprint of the answers' texts. It is blank for an item of an earlier format that has not got one yet."""
    claim: str = ""
    """The id of the claim that the answer was rated against, if any."""


class Item(NamedTuple):
    """One screen of the coding page, or one row of a sheet."""

    id: str
    answers: tuple[AnswerKey, ...]
    shown_in: str
    view: dict[str, Any]
    """All that a coder is shown: question, subject, notes, texts and measures."""
    comparison: str = ""
    seen: str = ""
    claim: str = ""

    @property
    def showing(self) -> Showing:
        return Showing(self.answers, self.shown_in, self.comparison, self.seen, self.claim)

    @property
    def measures(self) -> dict[str, dict[str, Any]]:
        return {measure["name"]: measure for measure in self.view["measures"]}

    @property
    def main_measure(self) -> str:
        """The name of the measure that a coder must fill in. The other measures are optional."""
        return self.view["measures"][0]["name"]


class Unit(NamedTuple):
    """A sampling unit: the items that together give one question its score in one stratum."""

    rank: int
    question_id: str
    stratum: Stratum
    items: tuple[Item, ...]


class Sample(NamedTuple):
    """A random sample of units for people to code."""

    name: str
    kind: str
    aim: dict[str, str]
    """The filters that the sample is limited to, such as a model, a language or a country."""
    overlap: float
    """The share of the units that every coder labels, so that their agreement can be measured."""
    frame: dict[Stratum, set[str]]
    """The sampling frame: the ids of the questions that could have been drawn, by stratum."""
    units: list[Unit]
    """The units that were drawn, sorted by rank, which is a random order."""

    @property
    def items(self) -> dict[str, Item]:
        return {item.id: item for unit in self.units for item in unit.items}


class Trained(NamedTuple):
    """A classifier that was trained on people's labels, with its scores and those of a majority-class baseline."""

    rater: str
    measure: str
    shown_in: str
    encoder: str
    accuracy: float
    macro_f1: float
    baseline_accuracy: float
    baseline_macro_f1: float
    n: int
    questions: int
    labelled: int
    warning: str


def load_samples(connection: sqlite3.Connection) -> list[Sample]:
    """Returns all stored samples, with the most recently opened one last."""
    query = "SELECT name, kind, aim, overlap, frame FROM samples ORDER BY position"
    return [
        Sample(
            *(name, kind, json.loads(aim), overlap),
            {read_stratum(*stratum): set(ids) for *stratum, ids in json.loads(frame)},
            list(_units(connection, name)),
        )
        for name, kind, aim, overlap, frame in connection.execute(query).fetchall()
    ]


def save_sample(connection: sqlite3.Connection, sample: Sample) -> None:
    """Saves a sample within the caller's transaction. Items that it no longer holds are kept as retired items."""
    staying = sample.items
    for unit in list(_units(connection, sample.name)):
        for item in unit.items:
            if item.id not in staying:
                connection.execute(
                    "REPLACE INTO retired_items VALUES (?, ?, ?)", (sample.name, item.id, json.dumps(_fields(item)))
                )
    frame = [[*stable_values(stratum), sorted(ids)] for stratum, ids in sorted(sample.frame.items())]
    connection.execute(
        "INSERT OR REPLACE INTO samples (name, kind, aim, overlap, frame) VALUES (?, ?, ?, ?, ?)",
        (sample.name, sample.kind, json.dumps(sample.aim), sample.overlap, json.dumps(frame)),
    )
    connection.execute("DELETE FROM sample_units WHERE sample = ?", (sample.name,))
    connection.executemany(
        f"INSERT INTO sample_units (sample, {', '.join(_UNIT_COLUMNS)}) VALUES (?{', ?' * len(_UNIT_COLUMNS)})",
        [
            (sample.name, unit.rank, unit.question_id, *stratum_cells(unit.stratum), _dump(unit.items))
            for unit in sample.units
        ],
    )


def retired_items(connection: sqlite3.Connection) -> list[tuple[str, Item]]:
    """Returns the items that have been dropped from samples, each with the name of the sample that it was in."""
    rows = connection.execute("SELECT sample, item FROM retired_items")
    return [(sample, _item(json.loads(item))) for sample, item in rows]


def unbound_items(connection: sqlite3.Connection) -> list[tuple[str, Item]]:
    """Returns the items that have no fingerprint of their texts (`seen`), each with the name of its sample."""
    rows = connection.execute("SELECT sample, items FROM sample_units").fetchall()
    drawn = [(sample, _item(fields)) for sample, items in rows for fields in json.loads(items)]
    return [(sample, item) for sample, item in (*drawn, *retired_items(connection)) if not item.seen]


def update_items(connection: sqlite3.Connection, items: Mapping[tuple[str, str], Item]) -> None:
    """Replaces stored items within the caller's transaction. `items` is keyed by sample name and item id."""
    for name in {name for name, _ in items}:
        for unit in list(_units(connection, name)):
            updated = _dump(items.get((name, item.id), item) for item in unit.items)
            connection.execute(
                "UPDATE sample_units SET items = ? WHERE sample = ? AND rank = ?", (updated, name, unit.rank)
            )
    rows = [(json.dumps(_fields(item)), *key) for key, item in items.items()]
    connection.executemany("UPDATE retired_items SET item = ? WHERE sample = ? AND id = ?", rows)


def coded(connection: sqlite3.Connection) -> dict[Showing, dict[str, Given]]:
    """Returns the values that people gave in all samples, by what they were shown and then by coder."""
    found: dict[Showing, dict[str, Given]] = defaultdict(lambda: defaultdict(dict))
    query = f"SELECT {', '.join(COMPARISONS.identity)}, seen, winner FROM comparisons WHERE sample != ''"
    for *row, rater, shown_in, kind, seen, winner in connection.execute(query):
        found[Showing(read_pair(row), shown_in, kind, seen)][rater][WINNER] = (winner,)
    query = f"SELECT {', '.join(LABELS.identity)}, seen, value FROM labels WHERE sample != '' ORDER BY sample, value"
    for *row, other, rater, shown_in, stored, seen, value in connection.execute(query):
        measure, claim = measure_and_claim(stored)
        given = found[Showing(labelled_answers(read_key(*row), other), shown_in, "", seen, claim)][rater]
        given[measure] = (*given.get(measure, ()), value)
    return dict(found)


def save_given(connection: sqlite3.Connection, item: Item, coder: str, given: Given, sample: str) -> None:
    """Saves a coder's values for one item, within the caller's transaction.

    A measure of the item that has no value in `given` loses its earlier label.
    """
    for measure in item.measures:
        layout, entries = _rating_rows(item.showing, coder, "human", measure, given.get(measure, ()))
        connection.execute(
            f"DELETE FROM {layout.table} WHERE {layout.matching} AND seen = ?",
            (*_identity(item.showing, coder, measure), item.seen),
        )
        insert(connection, layout, entries, sample=sample, seen=item.seen)


def _rating_rows(
    showing: Showing, rater: str, kind: str, measure: str, values: Iterable[str], extra: str = ""
) -> tuple[Layout, list[Entry]]:
    """Returns the table and the rows that an import of the same rating would write."""
    identity = _identity(showing, rater, measure)
    if measure == WINNER:
        return COMPARISONS, [Entry(0, identity, (kind, None, value, extra)) for value in values]
    return LABELS, [Entry(0, identity, (kind, value, extra)) for value in values]


def uncoded_raters(connection: sqlite3.Connection) -> Mapping[str, str]:
    """Returns the kind of each rater whose rows came from a file or a classifier, and not from a coded sample."""
    query = " UNION ".join(
        f"SELECT DISTINCT rater, rater_kind FROM {table} WHERE sample = ''" for table in ("comparisons", "labels")
    )
    return dict(connection.execute(query))


def load_trained(connection: sqlite3.Connection) -> list[Trained]:
    return [Trained(*row) for row in connection.execute("SELECT * FROM classifiers ORDER BY measure, rater")]


def is_imported_rater(connection: sqlite3.Connection, rater: str) -> bool:
    """Tells whether a rater has rows that no classifier of this store wrote."""
    query = " UNION ".join(f"SELECT extra FROM {table} WHERE rater = :rater" for table in ("comparisons", "labels"))
    own = {_mark(trained) for trained in load_trained(connection) if trained.rater == rater}
    return any(extra not in own for (extra,) in connection.execute(query, {"rater": rater}))


def save_trained(connection: sqlite3.Connection, trained: Trained, labels: Sequence[tuple[Showing, str]]) -> None:
    """Saves a classifier's scores and predicted labels, within the caller's transaction.

    They replace the labels that an earlier fit gave on the same measure.
    """
    comparison = labels[0][0].comparison
    measure = WINNER if comparison else trained.measure
    if measure == WINNER:
        connection.execute("DELETE FROM comparisons WHERE rater = ? AND kind = ?", (trained.rater, comparison))
    else:
        connection.execute("DELETE FROM labels WHERE rater = ? AND measure = ?", (trained.rater, trained.measure))
    for showing, value in labels:
        rows = _rating_rows(showing, trained.rater, "model", measure, [value], _mark(trained))
        insert(connection, *rows, seen=showing.seen)
    connection.execute(f"INSERT OR REPLACE INTO classifiers VALUES ({', '.join('?' * len(trained))})", trained)


def _mark(trained: Trained) -> str:
    """Returns the value of the column `extra` by which a classifier's labels are recognised."""
    return json.dumps({"encoder": trained.encoder})


def _identity(showing: Showing, rater: str, measure: str) -> tuple[Any, ...]:
    (first, *second), shown_in, comparison, _, claim = showing
    if measure == WINNER:
        return (*key_cells(first), *key_cells(second[0]), rater, shown_in, comparison)
    return (*key_cells(first), second[0].language if second else "", rater, shown_in, measure_of_claim(measure, claim))


def _units(connection: sqlite3.Connection, name: str) -> Iterator[Unit]:
    query = f"SELECT {', '.join(_UNIT_COLUMNS)} FROM sample_units WHERE sample = ? ORDER BY rank"
    for rank, question_id, *stratum, items in connection.execute(query, (name,)):
        yield Unit(rank, question_id, read_stratum(*stratum), tuple(map(_item, json.loads(items))))


def _dump(items: Iterable[Item]) -> str:
    return json.dumps([_fields(item) for item in items])


def _fields(item: Item) -> list[Any]:
    """Returns an item as it is stored, which `_item` reads."""
    item_id, keys, *rest = item
    return [item_id, list(map(stable_values, keys)), *rest]


def _item(fields: list[Any]) -> Item:
    item_id, keys, *rest = fields
    return Item(item_id, tuple(read_key(*key) for key in keys), *rest)
