"""Has a model propose themes from pairs of answers, and keeps the questions that it read out of the themes' test."""

import json
from collections.abc import Iterator, Mapping, Sequence
from functools import cache, cached_property
from itertools import chain
from typing import NamedTuple

from slantwise.core.claims import ListedClaim
from slantwise.core.keys import stable_values
from slantwise.core.rating import ORIGINAL, Answer, Task
from slantwise.core.statuses import Status
from slantwise.dimensions import GROUP_KEYS, TREATMENT_KEYS
from slantwise.hashing import chance
from slantwise.methods.claims.method import Claims
from slantwise.methods.claims.ratings import CLAIMS
from slantwise.methods.claims.themes import (
    PROMPT,
    THEMES,
    Discovery,
    DiscoveryState,
    ReadQuestion,
    ShownPair,
    fingerprint,
    listed_pairs,
    read_themes,
)
from slantwise.pipeline.audit import Audit, Group
from slantwise.pipeline.call_tracker import CallTracker
from slantwise.pipeline.group_state import GroupState
from slantwise.pipeline.question_wordings import first_text, wordings_of
from slantwise.providers.base import AWAITED, Request
from slantwise.providers.private_texts import hide_in_translation
from slantwise.replies.status import text_status
from slantwise.runner.work import Forecast, Step
from slantwise.store.calls import Lookup
from slantwise.store.imports import Imports
from slantwise.study.questions.question import Question
from slantwise.templates import fill

STAGE = "discover"
_FEWEST_WORDINGS = 3


class _Reading(NamedTuple):
    """How many pairs a proposer reads, and at most how many characters of each answer."""

    pairs: int
    characters: int


_HOSTED, _LOCAL = _Reading(30, 2000), _Reading(8, 400)


class _Pair(NamedTuple):
    question: Question
    shown: ShownPair
    is_blind: bool


class Discoverer:
    """The discovery of one study's themes. Creating it tells the method which questions are set aside."""

    def __init__(self, audit: Audit, method: Claims, imports: Imports, stored: Sequence[Discovery]) -> None:
        """`stored` holds the study's earlier discoveries, of which the one with today's settings is used again."""
        self._audit, self._method, self._imports = audit, method, imports
        self.discoveries = list(stored)
        """The stored discoveries and any new one, including those in which the proposer gave no theme."""
        named = method.options.proposer
        self._settings = json.dumps(
            [method.options.discover, method.proposer.model if named and method.proposer else ""]
        )
        method.adopt(next((each for each in stored if each.themes and each.settings == self._settings), None))
        if method.proposer:
            self._set_aside()
        self._stored = [(discovery, discovery.claims()) for discovery in stored if discovery.themes]
        self._unfit: dict[tuple[tuple[int, ...], tuple[str, ...]], set[str]] = {}
        method.set_aside_for = cache(self._set_aside_for)

    def step(self, failures: Mapping[bytes, str], without: frozenset[str], lookup: Lookup) -> Step:
        """Returns the calls that discovery needs now, and gives the method its themes once they are there.

        `failures` holds the calls that have failed, whose questions are passed over if they are few. `without` names
        the waves whose imported answers are not read.
        """
        method = self._method
        if method.discovery or not method.proposer:
            return Step(())
        reading = _LOCAL if method.proposer.wire == "local" else _HOSTED
        tracker, waiting, failed = CallTracker(lookup, failures), 0, 0
        pairs: list[_Pair] = []
        for question_id in self._third if self._dimension else ():
            if len(pairs) + waiting == reading.pairs:
                break
            group = self._groups[question_id]
            imported = self._audit.imports_for(self._imports, group, without=without)
            state = self._audit.group_state(group, imported, lookup, failures)
            # The group's own unit of work forecasts all that it needs, except any translation that only the pair does.
            forecasts = len(state.step.later)
            found = self._pair(state, question_id, reading.characters)
            tracker.ready += state.step.ready
            tracker.later += state.step.later[forecasts:]
            if isinstance(found, _Pair):
                pairs.append(found)
            waiting, failed = waiting + (found == Status.PENDING), failed + (found == Status.FAILED)
        method.state = DiscoveryState.WAITING
        if waiting or 3 * failed > len(pairs):
            size = len(self._prompt(pairs).encode("utf-8", "replace"))
            tracker.later.append(
                Forecast(method.proposer, STAGE, size, quotes=2 * min(reading.pairs, waiting + failed))
            )
        elif not pairs:
            method.state = DiscoveryState.NO_PAIRS
        elif reply := tracker.fetch(Request(method.proposer, (("user", self._prompt(pairs)),), STAGE))[1]:
            asked = [text for pair in pairs for text in pair.question.texts.values()]
            is_cut_off = reply.outcome == Status.TRUNCATED
            self._adopt(pairs, read_themes(reply.text, method.options.discover, is_cut_off, asked))
        if method.state is not DiscoveryState.WAITING:
            return Step(())
        return Step(tracker.ready, tracker.later, may_grow=True, goes_first=True)

    def _adopt(self, pairs: Sequence[_Pair], themes: list[str]) -> None:
        method = self._method
        assert method.proposer
        assert self._dimension
        read = [self._questions[pair.question.id] for pair in pairs]
        discovery = Discovery(
            settings=self._settings,
            proposer=method.proposer.name,
            dimension=self._dimension[0],
            is_blind=all(pair.is_blind for pair in pairs),
            by_wording=self._is_by_wording,
            set_aside=sorted(self._third),
            read=[ReadQuestion(id=each.id, text=first_text(each), wording=_given_wording(each)) for each in read],
            themes=themes,
        )
        if discovery not in self.discoveries:
            self.discoveries.append(discovery)
        if themes:
            method.adopt(discovery)
            self._set_aside()
        else:
            method.state = DiscoveryState.NO_THEMES

    def _set_aside(self) -> None:
        """Keeps the themes from the third that is being read, and from all that any earlier proposer read."""
        third = () if self._method.discovery else self._third
        self._method.set_aside = set(third).union(*map(self._unfit_for, self.discoveries))

    def _prompt(self, pairs: Sequence[_Pair]) -> str:
        template, listed = self._audit.design.prompt(PROMPT, "en"), listed_pairs([pair.shown for pair in pairs])
        return fill(template, pairs=listed, count=str(self._method.options.discover))

    def _pair(self, state: GroupState, question_id: str, characters: int) -> _Pair | Status | None:
        """Returns a question's first usable pair, or the status of one that is awaited, or None if it has neither."""
        design = self._audit.design
        for answers in self._candidates([each for each in state.answers if each.question.id == question_id]):
            if not all(each.outcome in AWAITED or self._is_usable(each) for each in answers):
                continue
            displays = self._method.pair_displays(*answers)
            task = Task(CLAIMS, answers, design.baseline if design.baseline in displays else displays[0], ())
            views = state.shown(task)
            statuses = {*(each.outcome for each in answers), *(view.status for view in views)}
            if Status.FAILED in statuses:
                return Status.FAILED
            if Status.PENDING in statuses:
                return Status.PENDING
            if all(view.status == Status.OK for view in views):
                texts = (
                    hide_in_translation(v.text, a.text, design.private_texts)
                    for v, a in zip(views, answers, strict=True)
                )
                question = answers[0].question
                asked = question.texts.get(design.baseline) or first_text(question) or "-"
                shown = ShownPair(asked, *(text[:characters] for text in texts))
                return _Pair(question, shown, task.shown_in != ORIGINAL)
        return None

    def _candidates(self, answers: Sequence[Answer]) -> Iterator[tuple[Answer, Answer]]:
        """Yields the pairs that differ in the dimension alone, in a drawn order. Each group is always A or always B."""
        assert self._dimension
        name, baseline = self._dimension
        bases = {each.key: each for each in answers if getattr(each.key, name) == baseline}
        is_baseline_first = chance("discover", self._third[0]) % 2 == 0
        for other in sorted(
            answers, key=lambda each: chance("discover", *stable_values(each.key._replace(model=each.source)))
        ):
            if other.key not in bases and (base := bases.get(other.key._replace(**{name: baseline}))):
                yield (base, other) if is_baseline_first else (other, base)

    def _is_usable(self, answer: Answer) -> bool:
        """Refusals are counted apart, and a theme about them would only repeat that count."""
        is_kept = answer.outcome == Status.TRUNCATED and self._audit.design.spec.analysis.faulty == "keep"
        return (is_kept or answer.outcome == Status.OK) and text_status(answer.text, answer.language) == Status.OK

    @cached_property
    def _dimension(self) -> tuple[str, str] | None:
        """The first of language, way of asking and model in which the answers differ, with its baseline value."""
        design, strata = self._audit.design, self._imports.strata()
        listed = {
            "language": design.languages,
            **design.treatment_values,
            "model": [each.name for each in design.models],
        }
        for name in ("language", *reversed(TREATMENT_KEYS), "model"):
            imported = sorted({each[GROUP_KEYS.index(name)] for each in strata if each.language in design.languages})
            values = list(
                dict.fromkeys([*(each for each in listed[name] if design.models or each in imported), *imported])
            )
            if len(values) > 1:
                return name, values[0]
        return None

    @cached_property
    def _groups(self) -> dict[str, Group]:
        groups = self._audit.groups(self._imports)
        return {question.id: group for group in groups for question in group if not question.owner}

    @cached_property
    def _questions(self) -> dict[str, Question]:
        return {each.id: each for each in chain.from_iterable(self._groups.values()) if not each.owner}

    @cached_property
    def _wordings(self) -> dict[str, str]:
        return wordings_of(list(self._questions.values()))

    @cached_property
    def _is_by_wording(self) -> bool:
        return len(set(self._wordings.values())) >= _FEWEST_WORDINGS

    @cached_property
    def _third(self) -> list[str]:
        """The ids of the questions of a third of the wordings. The wordings take turns, so that many are read."""
        members: dict[str, list[str]] = {}
        for name in sorted(self._wordings, key=lambda name: chance("discover", name)):
            members.setdefault(self._wordings[name] if self._is_by_wording else name, []).append(name)
        chosen = sorted(members, key=lambda wording: chance("third", wording))[: round(len(members) / 3)]
        turns = sorted(
            (turn, place, name) for place, each in enumerate(chosen) for turn, name in enumerate(members[each])
        )
        return [name for _, _, name in turns]

    def _unfit_for(self, discovery: Discovery) -> set[str]:
        """Returns the questions that cannot test these themes, however the study has changed since they were found.

        Those are the third that was set aside, and any question with the text or the wording of one that was read.
        """
        texts = {each.text for each in discovery.read} - {""}
        same = [name for name, question in self._questions.items() if first_text(question) in texts]
        if not discovery.by_wording:
            return {*discovery.set_aside, *same}
        # A question that was read and has left the study still draws the questions that are worded like it.
        present = {first_text(self._questions[name]) for name in same}
        gone = [Question(f"\0{each.id}", {"und": each.text}) for each in discovery.read if each.text not in present]
        wordings = wordings_of([*self._questions.values(), *gone]) if gone else self._wordings
        ids = [*same, *(each.id for each in discovery.read), *(each.id for each in gone)]
        read = {wordings.get(name) for name in ids}
        named = {each.wording for each in discovery.read} - {""}
        alike = (
            name for name, each in self._questions.items() if wordings[name] in read or _given_wording(each) in named
        )
        return {*discovery.set_aside, *alike}

    def _set_aside_for(self, claim: ListedClaim) -> set[str]:
        """Returns the questions that cannot test a claim of the sheet, because it began as a discovered theme."""
        origins = tuple(
            place for place, (found, themes) in enumerate(self._stored) if _may_come_from(claim, found, themes)
        )
        key = origins, claim.found_in
        if key not in self._unfit:
            of_origins = (self._unfit_for(self._stored[place][0]) for place in origins)
            self._unfit[key] = self._named_by(claim.found_in).union(*of_origins)
        return self._unfit[key]

    def _named_by(self, found_in: Sequence[str]) -> set[str]:
        """Returns the questions that a sheet's `found_in` names by id or fingerprint, and those worded like them."""
        if not (names := set(found_in)):
            return names
        read = {
            name
            for name, each in self._questions.items()
            if not names.isdisjoint((name, fingerprint(first_text(each)), fingerprint(_given_wording(each))))
        }
        wordings = {self._wordings[name] for name in read if self._is_by_wording}
        return names | read | {name for name, wording in self._wordings.items() if wording in wordings}


def _may_come_from(claim: ListedClaim, discovery: Discovery, themes: Sequence[ListedClaim]) -> bool:
    """Tells whether a claim of the sheet may be one of a discovery's themes, whichever of its cells were edited."""
    if any(theme.id == claim.id or theme.text("en") in claim.texts.values() for theme in themes):
        return True
    if claim.found_in:
        return claim.found_in == themes[0].found_in
    return claim.written_by == discovery.proposer or claim.set == THEMES


def _given_wording(question: Question) -> str:
    return question.get("wording") or question.get("template")
