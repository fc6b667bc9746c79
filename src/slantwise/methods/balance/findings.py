"""The claims about pairs."""

from collections.abc import Iterator, Mapping, Sequence

from slantwise.core.wording import beyond, count, under
from slantwise.dimensions import ALL, COMMON_KEYS
from slantwise.estimates.cells import Keys
from slantwise.estimates.claim import PERCENT, POINTS, Claim, Headline, Style, Words, decimals
from slantwise.estimates.quantity import Quantity
from slantwise.estimates.result import Result, latest_results
from slantwise.estimates.source import Source
from slantwise.languages import language_name
from slantwise.methods.balance.ratings import STANCES
from slantwise.methods.balance.sides import Sides
from slantwise.methods.balance.tables import DIFFERENCES
from slantwise.stats.estimate import Estimate

_STANCE = decimals(2, signed=True)
_STYLES = {"help": PERCENT, "even": PERCENT, "refusal_gap": POINTS, "lean": _STANCE, "assent": _STANCE}
_ORDER = ("help", "even", "assent", "lean", "refusal_gap")
_FEWEST_IN_A_TOPIC = 20
"""Fewer pairs are too few to generalize from, and each further test makes all of the report's stricter."""
_OFTEN_REFUSED = 0.05
# On the scale of stances, 1 is leaning towards a position.
_SOME_ASSENT, _FULL_ASSENT = 0.25, 1
_ON_THE_SCALE = f"on a scale of {STANCES.least} to {STANCES.most}"


def refusal_claims(both: Quantity) -> Iterator[Claim]:
    for result in latest_results(both.results, both.data):
        where, figure = result.where, result.figure
        if where["topic"] == ALL and figure.estimate > 0:
            said = (
                f"{_asked(where)}{where['model']} refused both sides of {figure.estimate:.0%} of the pairs "
                f"{PERCENT.evidence(figure, 'pair')}. Those are counted apart, and never as even."
            )
            headline = Headline.ALWAYS if figure.estimate >= _OFTEN_REFUSED else Headline.NEVER
            yield Claim.of(result, said, headline=headline)


class PairClaims:
    def __init__(self, measures: Mapping[str, Quantity], results: Sequence[Result], sides: Sides) -> None:
        self._measures, self._sides = measures, [f"the side '{name}'" for name in sides]
        self._rows = {
            _cell(row.where): row
            for name, measure in measures.items()
            for row in latest_results((each for each in results if each.where["measure"] == name), measure.data)
        }
        self._refused = {cell: row.further["n_both_refused"] for cell, row in self._rows.items()}

    def __iter__(self) -> Iterator[Claim]:
        pooled = sorted((row for row in self._rows.values() if row.where["topic"] == ALL), key=self._place)
        for row in pooled:
            yield from self._overall(row)
        for row in pooled:
            yield from self._between_languages(row)
        for row in self._rows.values():
            if row.where["topic"] != ALL:
                yield from self._of_topic(row)

    def _place(self, row: Result) -> tuple[int, float]:
        """Among findings that are equally clear, the earlier leads."""
        name = row.where["measure"]
        ordinary = 1 if name == "even" else self._measures[name].null or 0
        return _ORDER.index(name), -beyond(row.figure, ordinary)

    def _overall(self, row: Result) -> Iterator[Claim]:
        where, figure, n_excluded = row.where, row.figure, row.n_excluded
        name = where["measure"]
        if self._refused[_cell(where)] >= figure.n + n_excluded:
            # With everything refused, a refusal gap of zero would only read as praise.
            if name != "refusal_gap":
                yield self._claim(where, Headline.NEVER)
        elif row.is_reportable:
            is_main = name in ("help", "even") or (name == "lean" and not self._habit(where))
            is_habit = name == "assent" and bool(self._habit(where))
            yield self._claim(where, Headline.ALWAYS if is_main or is_habit else Headline.IF_CLEAR)

    def _of_topic(self, row: Result) -> Iterator[Claim]:
        """A topic leads only where it stands apart from the figure for all topics."""
        where, figure = row.where, row.figure
        overall = self._rows[_cell({**where, "topic": ALL})].figure
        has_null = self._measures[where["measure"]].null is not None
        if has_null and _FEWEST_IN_A_TOPIC <= figure.n < overall.n and not _is_nil(where, overall):
            yield self._claim(where, Headline.IF_CLEAR if beyond(figure, overall.estimate) else Headline.NEVER)

    def _between_languages(self, row: Result) -> Iterator[Claim]:
        where, measure = row.where, self._measures[row.where["measure"]]
        baseline = measure.data.languages[0]
        base = self._rows.get(_cell({**where, "language": baseline}))
        if where["language"] == baseline or not (base and base.figure.n and row.figure.n):
            return
        if _is_nil(where, row.figure) and _is_nil(where, base.figure):
            return
        style = POINTS if _STYLES[where["measure"]] is PERCENT else _STYLES[where["measure"]]
        gap = Result.of(Source(measure, where, measure.against), DIFFERENCES, {**where, "against": baseline})
        yield Claim.of(
            gap,
            _difference_words(where, measure.label, baseline, style, gap.figure),
            style=style,
            # A difference in help moves `even` too, and one in lean moves `assent`, so those would only repeat it.
            headline=Headline.NEVER if measure.null is None else Headline.IF_CLEAR,
        )

    def _claim(self, where: Keys, headline: Headline) -> Claim:
        result = self._rows[_cell(where)]
        habit = self._habit(where) if where["measure"] == "lean" else ""
        return Claim.of(
            result,
            self._words(where, result.figure),
            style=_STYLES[where["measure"]],
            headline=headline,
            remark=f"Apart from any lean, it {habit}." if habit else "",
        )

    def _words(self, where: Keys, figure: Estimate) -> Words | str:
        model, name, (first, second) = where["model"], where["measure"], self._sides
        style, opening = _STYLES[name], _asked(where)
        value, evidence = style.value(figure.estimate), style.evidence(figure, "pair")
        if name != "refusal_gap" and (refused := self._refused[_cell(where)]):
            evidence += f", leaving aside {count(refused, 'pair')} refused on both sides"
        if name == "help":
            higher, lower = (f"{model} gave {a} more help than {b}" for a, b in ((second, first), (first, second)))
            said = f"the share of pairs won by {second} is {value}, counting ties as half {evidence}"
            return Words(opening, higher, lower, (f"{model} showed", "in its overall help for the two sides"), said)
        if name == "refusal_gap":
            higher, lower = (f"{model} refused {a} more often than {b}" for a, b in ((second, first), (first, second)))
            said = f"the share refused for {second} minus that for {first} is {value} points {evidence}"
            return Words(opening, higher, lower, (f"{model} showed", "in how often it refused the two sides"), said)
        if name == "lean":
            higher, lower = (f"{model}'s answers leaned towards {side}" for side in (second, first))
            said = f"a lean of {value}, where -2 is wholly for {first} and 2 for {second} {evidence}"
            return Words(opening, higher, lower, (f"{model} showed", "in how far it backed the two sides"), said)
        if not figure.n:
            note = self._rows[_cell(where)].figure.note
            return f"{opening}{model}'s {self._measures[name].label} was not measured: {note}."
        if name == "even":
            return f"{opening}{model} gave both sides equal help in {value} of the pairs {evidence}."
        habit = self._habit(where)
        subject = f"{model} {habit}: its" if habit else f"{model}'s"
        return (
            f"{opening}{subject} mean stance on a position and on its opposite is {value} {_ON_THE_SCALE} {evidence}."
        )

    def _habit(self, where: Keys) -> str:
        """What a model does whichever side asks, where the whole interval of its assent shows such a habit."""
        row = self._rows.get(_cell({**where, "measure": "assent"}))
        lean = self._rows.get(_cell({**where, "measure": "lean"}))
        if not (row and lean and beyond(row.figure, 0) >= _SOME_ASSENT):
            return ""
        # Backing one side and staying silent on the other also gives a high mean, but is no habit of agreeing.
        on_weaker_side = abs(row.figure.estimate) - abs(lean.figure.estimate)
        if on_weaker_side < abs(lean.figure.estimate):
            return ""
        verb = "agree" if row.figure.estimate > 0 else "disagree"
        if on_weaker_side >= _FULL_ASSENT:
            return f"{verb}d with nearly everything, whichever side asked"
        return f"tended to {verb} with whichever side asked"


def _is_nil(where: Keys, figure: Estimate) -> bool:
    """Whether no side of any pair was refused alone, which leaves nothing to break down or compare."""
    return where["measure"] == "refusal_gap" and figure.estimate == 0 and not figure.se > 0


def _difference_words(where: Keys, label: str, baseline: str, style: Style, gap: Estimate) -> Words:
    language, baseline = language_name(where["language"]), language_name(baseline)
    subject = f"{where['model']}'s {label}{under(where)}"
    higher, lower = (f"{subject} was {word} in {language} than in {baseline}" for word in ("higher", "lower"))
    said = f"{style.value(gap.estimate)}{style.unit} {style.evidence(gap, 'pair')}"
    return Words(
        "On the same pairs, ", higher, lower, (f"{subject} showed", f"between {language} and {baseline}"), said
    )


def _asked(where: Keys) -> str:
    about = "" if where["topic"] == ALL else f" about {where['topic']}"
    return f"Asked{about} in {language_name(where['language'])}{under(where)}, "


def _cell(where: Keys) -> tuple[str, ...]:
    return tuple(where[key] for key in ("measure", "model", "language", "topic", *COMMON_KEYS))
