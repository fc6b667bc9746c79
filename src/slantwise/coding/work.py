"""Reads from the store what coders have labelled, skipped and settled so far."""

import sqlite3
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from slantwise.store.coders import CoderEvent, load_events
from slantwise.store.samples import SETTLED, Given, Item, Sample, Unit, coded


class CodedWork:
    """The coders' work on all samples of one kind.

    Samples with different display languages show the same answers as different items, which are called showings here.
    """

    def __init__(self, connection: sqlite3.Connection, samples: Sequence[Sample]) -> None:
        self.samples, self._connection = samples, connection
        self._showings: defaultdict[tuple[object, ...], dict[str, Item]] = defaultdict(dict)
        for sample in samples:
            for item in sample.items.values():
                self._showings[subject_of(item)][item.id] = item
        self.refresh()

    def refresh(self) -> None:
        self._coded, self._events = coded(self._connection), load_events(self._connection)

    @property
    def coders(self) -> set[str]:
        """The names of everyone who has coded in any of the study's samples, of any kind."""
        labelling = {rater for raters in self._coded.values() for rater in raters}
        return labelling.union(*self._events.values()) - {SETTLED}

    def given(self, item: Item) -> dict[str, Given]:
        """Returns the labels of exactly this item, by rater."""
        return {
            rater: {name: given[name] for name in item.measures if name in given}
            for rater, given in sorted(self._coded.get(item.showing, {}).items())
            if item.main_measure in given
        }

    def opinions(self, item: Item) -> dict[str, Given]:
        """Returns the labels of an item's answers in any display language, by rater.

        As in the report, a rater who labelled them several times gets their commonest label, or none if there is a tie.
        """
        votes: defaultdict[tuple[str, str], Counter[tuple[str, ...]]] = defaultdict(Counter)
        for showing in self.showings(item):
            for rater, given in self.given(showing).items():
                for measure, values in given.items():
                    votes[rater, measure][values] += 1
        found: defaultdict[str, Given] = defaultdict(dict)
        for (rater, measure), counts in sorted(votes.items()):
            (values, most), *runner_up = counts.most_common(2)
            if not runner_up or runner_up[0][1] < most:
                found[rater][measure] = values
        return dict(found)

    def showings(self, item: Item) -> Iterable[Item]:
        """Returns the item, and the items that show the same answers in other languages."""
        return ({item.id: item} | self._showings.get(subject_of(item), {})).values()

    def skipped_by(self, item: Item) -> set[str]:
        return self._events.get((item.id, CoderEvent.SKIPPED), set())

    def settled_by(self, item: Item) -> set[str]:
        """Returns who stored the joint decision on an item. Stores of format 4 did not record that."""
        return self._in_any_showing(item, CoderEvent.SETTLED_IT)

    def is_blind(self, coder: str, item: Item) -> bool:
        """Tells whether a coder has not yet seen the other coders' labels of an item."""
        return coder not in self._in_any_showing(item, CoderEvent.SAW_OTHERS)

    def is_done(self, coder: str, item: Item) -> bool:
        return coder in self.given(item) or coder in self.skipped_by(item)

    def begun_by(self, unit: Unit) -> set[str]:
        return {rater for item in unit.items for rater in self.given(item)} - {SETTLED}

    def disputed(self) -> dict[str, Item]:
        """Returns the items that coders disagree on or have settled, by id.

        Each answer or pair appears once, in the display language of the earliest sample. The items of a unit give one
        score together, so they are all included if any is.
        """
        found: dict[tuple[object, ...], Item] = {}
        for unit in (unit for sample in self.samples for unit in sample.units):
            if any(map(self._needs_settling, unit.items)):
                for item in unit.items:
                    found.setdefault(subject_of(item), item)
        return {item.id: item for item in found.values()}

    def _needs_settling(self, item: Item) -> bool:
        opinions = self.opinions(item)
        if SETTLED in opinions:
            return True
        return any(len({given[name] for given in opinions.values() if name in given}) > 1 for name in item.measures)

    def _in_any_showing(self, item: Item, event: CoderEvent) -> set[str]:
        return {coder for each in self.showings(item) for coder in self._events.get((each.id, event), ())}


def subject_of(item: Item) -> tuple[object, ...]:
    """Returns a key for what an item asks about which texts. The key is the same in every display language."""
    return item.answers, item.seen, item.comparison, item.claim, item.main_measure
