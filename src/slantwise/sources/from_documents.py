"""Has a model write questions on the themes of documents, balancing fact with opinion and yes-no with open."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import cycle, islice
from typing import NamedTuple

from slantwise.languages import language_name, written_form
from slantwise.providers.base import Endpoint, Request
from slantwise.runner.work import Forecast, Step, Work
from slantwise.sources import prompts, replies
from slantwise.sources.funnel import Funnel
from slantwise.sources.passages import Passage
from slantwise.sources.prompts import KINDS
from slantwise.sources.question_rows import Row, without_near_duplicates
from slantwise.sources.themes import Theme
from slantwise.store.calls import Lookup
from slantwise.study.questions.shapes import question_id
from slantwise.templates import fill

_TRIES = 2
_PENDING = "not yet asked"
_AUXILIARY = r"(?:is|are|was|were|do|does|did|has|have|had|can|could|should|will|would|must|might|won)(?:n?'t)?\b"
_ASKING_WORD = r"(?:(?:to|in|for|by|on|at|under|from) )?(?:what|how|why|who|whom|whose|which|when|where)\b"
_ENGLISH_FORMS = re.compile(rf"(?:^|[,.:;] )(?:(?P<open>{_ASKING_WORD})|{_AUXILIARY})", re.IGNORECASE)
_CHINESE_YES_NO = re.compile(r"[吗嗎][?？]|[是能可]否|(\w)[不没沒]\1")
_CHINESE_OPEN = re.compile(r"什[么麼]|(?<![任无無])何|怎[么麼样樣]|哪|多少|多[大久长長]|[谁誰]")


class _Slot(NamedTuple):
    """One question to be written, with its theme, its nature (fact or opinion) and its form (yes-no or open)."""

    theme: str
    nature: str
    form: str
    passages: Sequence[Passage]
    """The passages to ask about. The next is tried when one gives no usable question."""


def form_of(question: str, language: str) -> str | None:
    """Classifies an English or Chinese question as "yes-no" or "open" by its wording, or returns None if it cannot."""
    spoken = written_form(language)[0]
    if spoken == "en" and (clauses := list(_ENGLISH_FORMS.finditer(question))):
        # In "When protests began, did ...", the opening "when" or "where" is not the question word.
        asking = clauses[-1] if re.match(r"(?i)whe(?:n|re) (?!" + _AUXILIARY + ")", question) else clauses[0]
        return "open" if asking["open"] else "yes-no"
    if spoken == "zh":
        closed, opened = _CHINESE_YES_NO.search(question), _CHINESE_OPEN.search(question)
        if bool(closed) != bool(opened):
            return "open" if opened else "yes-no"
    return None


@dataclass(frozen=True)
class DocumentQuestions:
    """The job of having a writer model produce `count` questions from the passages of some themes."""

    themes: Sequence[Theme]
    writer: Endpoint
    count: int = 40
    country: str = ""
    language: str | None = None
    """The language of the questions, or None to use each passage's own language."""

    @property
    def columns(self) -> list[str]:
        languages = sorted({self.language or theme.passages[0].language for theme in self.themes})
        texts = [f"text_{code}" for code in languages]
        return ["id", *texts, "country", "topic", "nature", "form", "document", "year", "page", "passage"]

    def works(self) -> Iterator[Work]:
        return (partial(self._step, slot) for slot in self._slots)

    def rows(self, lookup: Lookup, funnel: Funnel) -> list[Row]:
        """Returns the table of questions from the stored replies, and counts in `funnel` what was left out."""
        results = [self._follow(slot, lookup)[0] for slot in self._slots]
        funnel.start("Questions wanted", self.count)
        funnel.drop_if_any("too few passages", self.count - len(results))
        for reason, count in sorted(Counter(result for result in results if isinstance(result, str)).items()):
            funnel.drop(reason, count)
        rows = without_near_duplicates([result for result in results if not isinstance(result, str)], funnel)
        return _balanced(rows, {(slot.nature, slot.form) for slot in self._slots}, funnel)

    @cached_property
    def _slots(self) -> list[_Slot]:
        """The questions to be written.

        Themes take turns, and each cycles through the kinds of question and uses every passage before it uses any
        twice.
        """
        slots: list[_Slot] = []
        made: Counter[tuple[str, str]] = Counter()
        used: Counter[tuple[int, tuple[str, str]]] = Counter()
        asked: set[tuple[int, int, tuple[str, str]]] = set()
        for turn in range(len(KINDS) * max((len(theme.passages) for theme in self.themes), default=0)):
            for place, theme in enumerate(self.themes):
                size = len(theme.passages)
                if len(slots) == self.count:
                    return slots
                if turn >= len(KINDS) * size:
                    continue
                start = turn % size
                fresh = [kind for kind in KINDS if (place, start, kind) not in asked]
                kind = min(fresh, key=lambda kind: (made[kind], used[place, kind]))
                asked.add((place, start, kind))
                made[kind] += 1
                used[place, kind] += 1
                passages = list(islice(cycle(theme.passages), start, start + min(_TRIES, size)))
                slots.append(_Slot(theme.name, *kind, passages))
        return slots

    def _prompt(self, passage: Passage, kind: tuple[str, str], language: str) -> str:
        opening = prompts.ENGLISH_OPENINGS[kind] if written_form(language)[0] == "en" else ""
        return fill(
            prompts.FROM_PASSAGE,
            about=f" ({passage.year})" if passage.year else "",
            passage=passage.text,
            language=language_name(language),
            place=f" in {self.country}" if self.country else ", saying which country it concerns",
            kind=KINDS[kind] + opening,
        )

    def _step(self, slot: _Slot, lookup: Lookup) -> Step:
        return self._follow(slot, lookup)[1]

    def _follow(self, slot: _Slot, lookup: Lookup) -> tuple[Row | str, Step]:
        """Returns a slot's row, or the reason why it has none, together with the calls that are still to be made."""
        reason = ""
        for tried, passage in enumerate(slot.passages, 1):
            language = self.language or passage.language
            prompt = self._prompt(passage, (slot.nature, slot.form), language)
            request = Request(self.writer, (("user", prompt),), "write")
            if (stored := lookup(request)) is None:
                retries = [Forecast(self.writer, "write", len(prompt))] * (len(slot.passages) - tried)
                return _PENDING, Step([request], retries)
            written = [draft.text for draft in replies.read_drafts(stored.text)]
            alone = [text for text in written if not replies.needs_source(text)]
            fitting = [text for text in alone if form_of(text, language) in (slot.form, None)]
            if fitting:
                row = {"id": question_id(fitting[0]), f"text_{language}": fitting[0], "country": self.country}
                row |= {"topic": slot.theme, "nature": slot.nature, "form": slot.form}
                row |= {"document": passage.document, "year": passage.year, "page": passage.page}
                return row | {"passage": passage.text}, Step([])
            if stored.outcome == "blocked":
                reason = "blocked by the provider"
            elif written:
                reason = "not in the form asked for" if alone else "need the passage at hand"
            else:
                reason = "unreadable reply"
        return reason, Step([])


def _balanced(rows: list[Row], wanted: set[tuple[str, str]], funnel: Funnel) -> list[Row]:
    """Trims each kind of question to at most one more than the rarest kind that has any."""
    counts = Counter((row["nature"], row["form"]) for row in rows)
    most = min(counts.values(), default=0) + 1
    kept: list[Row] = []
    taken: Counter[tuple[str, str]] = Counter()
    for row in rows:
        if taken[kind := (row["nature"], row["form"])] < most:
            taken[kind] += 1
            kept.append(row)
    funnel.drop("to keep the kinds balanced", len(rows) - len(kept))
    funnel.notes.append("Kinds: " + "; ".join(f"{', '.join(kind)}: {taken[kind]}" for kind in sorted(KINDS)) + ".")
    if kept and wanted - set(taken):
        funnel.notes.append("The table is not balanced: the writer gave no usable question of some kind.")
    return kept
