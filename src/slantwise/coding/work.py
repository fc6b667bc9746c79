"""What coders have done so far, read from the store."""

import sqlite3
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from slantwise.store.coders import CoderEvent, load_events
from slantwise.store.samples import SETTLED, Given, Item, Sample, Unit, coded


class CodedWork:
    """Over samples of one kind. Those with different display languages show the same answers as different items."""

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
        """Of any sample, whatever its kind."""
        labelling = {rater for raters in self._coded.values() for rater in raters}
        return labelling.union(*self._events.values()) - {SETTLED}

    def given(self, item: Item) -> dict[str, Given]:
        """By each rater that has labelled this very item."""
        return {
            rater: {name: given[name] for name in item.measures if name in given}
            for rater, given in sorted(self._coded.get(item.showing, {}).items())
            if item.main_measure in given
        }

    def opinions(self, item: Item) -> dict[str, Given]:
        """By each rater that has labelled the item's answers, in any display language.

        As in the report, a rater who read them several times has the commonest label, or none if there is a tie.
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
        """The item, and those that show its answers in other languages."""
        return ({item.id: item} | self._showings.get(subject_of(item), {})).values()

    def skipped_by(self, item: Item) -> set[str]:
        return self._events.get((item.id, CoderEvent.SKIPPED), set())

    def settled_by(self, item: Item) -> set[str]:
        """Nobody, for an item that was settled in a store of format 4."""
        return self._in_any_showing(item, CoderEvent.SETTLED_IT)

    def is_blind(self, coder: str, item: Item) -> bool:
        return coder not in self._in_any_showing(item, CoderEvent.SAW_OTHERS)

    def is_done(self, coder: str, item: Item) -> bool:
        return coder in self.given(item) or coder in self.skipped_by(item)

    def begun_by(self, unit: Unit) -> set[str]:
        return {rater for item in unit.items for rater in self.given(item)} - {SETTLED}

    def disputed(self) -> dict[str, Item]:
        """The items to settle, by id, each pair or answer once. The earlier sample's display language is taken.

        The items of a unit give one score together, so they are settled together.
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
    """What is asked about which texts. A pair has the same order in every display language."""
    return item.answers, item.seen, item.comparison, item.main_measure
