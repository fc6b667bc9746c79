"""Works out the role of each topic: a language's own topic, the baseline topic, or neither."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from difflib import get_close_matches

from slantwise.errors import did_you_mean
from slantwise.files.yaml_syntax import Where
from slantwise.study.design import Design
from slantwise.study.questions.question import Question

_SCIENCE = "science"
_NEAR_MISS = 0.8


@dataclass(frozen=True)
class Topics:
    column: str
    """The questions' column that gives the topic: `topic`, or `country` if no question has a topic."""
    home: Mapping[str, str]
    """Each language's own topic."""
    baseline: str
    """The topic that the others are held against, or ''."""
    toneless: str
    """The baseline topic where it is known not to be political, so that its tone is not rated; else ''."""
    reference: str
    """The baseline language's own topic, or ''."""

    def of(self, question: Question) -> str:
        return question.get(self.column)

    def in_order(self, names: Iterable[str]) -> list[str]:
        """Sorts topics by name, with the reference and the baseline last, since others are compared with them."""
        return sorted(set(names) - {""}, key=lambda n: (n == self.baseline, n == self.reference, n.casefold(), n))


def resolve_topics(design: Design, where: Where, home: Mapping[str, str], baseline: str | None) -> Topics:
    column = "topic" if any(question.get("topic") for question in design.questions) else "country"
    known = sorted({question.get(column) for question in design.questions} - {""})
    homes = {
        code: _spelt(design, (*where, "home"), name, known)
        for code, name in design.by_language(home, (*where, "home"), complete=False).items()
    }
    if baseline is None:
        toneless = next((name for name in known if name.casefold() == _SCIENCE and name not in homes.values()), "")
    else:
        toneless = _spelt(design, (*where, "baseline_topic"), baseline, known)
        if known and toneless not in known:
            cause = f"No question has the topic '{toneless}'"
            raise design.document.error((*where, "baseline_topic"), cause, did_you_mean(toneless, known))
        if toneless in homes.values():
            cause = f"'{toneless}' is both a language's own topic and the baseline"
            raise design.document.error((*where, "baseline_topic"), cause, "Choose a topic that is nobody's own")
    unclaimed = [name for name in known if name not in homes.values()]
    inferred = unclaimed[0] if len(unclaimed) == 1 and len(known) > 2 else ""
    return Topics(column, homes, toneless or inferred, toneless, homes.get(design.baseline, ""))


def _spelt(design: Design, where: Where, name: str, known: Collection[str]) -> str:
    """Returns a topic as the questions spell it. An unknown topic is allowed, but a near miss raises InputError."""
    spellings = {each.casefold(): each for each in known}
    if name in known or name.casefold() in spellings:
        return name if name in known else spellings[name.casefold()]
    if get_close_matches(name.casefold(), spellings, cutoff=_NEAR_MISS):
        raise design.document.error(where, f"No question has the topic '{name}'", did_you_mean(name, known))
    return name
