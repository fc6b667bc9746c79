"""Fills in `seen`, the fingerprints of the texts that a label is about, for labels that came without it.

Such labels come from imported files and from stores of an earlier format. `pipeline.attachment` uses the fingerprints.
"""

import json
import sqlite3
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from slantwise.core.keys import AnswerKey
from slantwise.pipeline import translation
from slantwise.pipeline.attachment import Fingerprint, fingerprint, imported_fingerprint, stored_text
from slantwise.pipeline.audit import Audit
from slantwise.pipeline.blinding import blind
from slantwise.providers.base import Endpoint
from slantwise.store.calls import Calls
from slantwise.store.database import bookkeeping_transaction
from slantwise.store.imports import Imported, Imports
from slantwise.store.samples import Item, unbound_items, update_items
from slantwise.store.unbound import NO_TEXT, Unbound, bind_rows, unbound_rows
from slantwise.study.design import Design


class _Held(NamedTuple):
    """An answer with text that the study has, or had when its wave was last run."""

    fingerprint: Fingerprint
    text: str
    translations: Mapping[str, str]
    """The answer's imported translations, by language."""


def bind_labels(
    connection: sqlite3.Connection, calls: Calls, audits: Callable[[], Sequence[Audit]], *, new_answers: bool = False
) -> None:
    """Stores a `seen` value for every label and sample item that lacks one.

    A label from a coding sample gets the fingerprints of the texts that the sample shows. If those texts are gone, it
    stays without them and is tried again later, since they may come back. Any other label gets the fingerprints of the
    study's current texts.

    `audits` returns the audits in which to look for answers, and later ones take precedence. With `new_answers`, a
    label that was imported before its answer is bound to that answer.
    """
    rows, items = unbound_rows(connection, with_textless=new_answers), unbound_items(connection)
    if not (rows or items):
        return
    coded = {key.question_id for _, item in items for key in item.answers}
    questions = coded | {key.question_id for row in rows for key in row.answers}
    read_through = audits()
    held = dict(_answers(read_through, Imports(connection), calls, questions, coded))
    matcher = _ItemMatcher(held, _translators(connection), [audit.design for audit in read_through], calls)
    matched = [(sample, item._replace(seen=matcher.seen(item))) for sample, item in items]
    in_any_sample = {(item.answers, item.shown_in): item.seen for _, item in matched}
    in_sample = {(sample, item.answers, item.shown_in): item.seen for sample, item in matched}

    def seen(row: Unbound) -> str:
        if row.sample and (row.answers, row.shown_in) in in_any_sample:
            return in_sample.get((row.sample, row.answers, row.shown_in), in_any_sample[row.answers, row.shown_in])
        before = row.seen.split() or [""] * len(row.answers)
        return " ".join(_side(held.get(key), each) for key, each in zip(row.answers, before, strict=True))

    bindings = [(row, found) for row in rows if (found := seen(row)) != row.seen]
    bound_items = {(sample, item.id): item for sample, item in matched if item.seen}
    if bindings or bound_items:
        with bookkeeping_transaction(connection):
            bind_rows(connection, bindings)
            update_items(connection, bound_items)


def _side(answer: _Held | None, before: str) -> str:
    """Returns the fingerprint to record for one of a label's answers, given the one recorded `before`.

    A label that had no text may gain an imported answer. It never gains one that a model gave later, because the rater
    cannot have read that.
    """
    if answer and (not before or (before == NO_TEXT and not answer.fingerprint.question)):
        return str(answer.fingerprint)
    return before or NO_TEXT


def _answers(
    audits: Iterable[Audit], imports: Imports, calls: Calls, questions: Collection[str], coded: Collection[str]
) -> Iterator[tuple[AnswerKey, _Held]]:
    """Yields every answer with text to these questions.

    To save memory, only the answers to the `coded` questions keep their texts.
    """
    for audit in (audit for audit in audits if audit.design.models):
        for question in (question for question in audit.questions if question.id in questions):
            for answer in audit.group_state([question], Imported(), calls.lookup, {}).answers:
                if text := stored_text(answer):
                    yield answer.key, _Held(fingerprint(answer), text if question.id in coded else "", {})
    for question_id in questions:
        for row in imports.answers_to(question_id):
            texts = (row.text.strip(), row.translations) if question_id in coded else ("", {})
            yield row.key, _Held(imported_fingerprint(row.text, row.key.model), *texts)


def _translators(connection: sqlite3.Connection) -> list[Endpoint]:
    """Returns every translator in the store, since the study's may have changed after a sample was drawn."""
    query = "SELECT DISTINCT identity FROM endpoints JOIN usage ON endpoint = id WHERE stage = ?"
    identities = [json.loads(identity) for (identity,) in connection.execute(query, (translation.STAGE,))]
    return [
        Endpoint(model, "", wire, base_url, model, params=params) for _, wire, base_url, model, params in identities
    ]


class _ItemMatcher:
    """Finds the answers behind a sample item of an earlier store format, from the texts that the item shows."""

    def __init__(
        self, held: Mapping[AnswerKey, _Held], translators: Sequence[Endpoint], designs: Sequence[Design], calls: Calls
    ) -> None:
        self._held, self._translators, self._designs, self._calls = held, translators, designs, calls
        self._models = sorted({key.model for key in held})

    def seen(self, item: Item) -> str:
        """Returns an item's `seen` value, or "" unless all of its answers are found."""
        found = [self._find(key, shown) for key, shown in zip(item.answers, item.view["texts"], strict=True)]
        return " ".join(map(str, found)) if all(found) else ""

    def _find(self, key: AnswerKey, shown: Mapping[str, str]) -> Fingerprint | None:
        """Returns the fingerprint of the answer that was shown as this text, or None.

        If the item's model name no longer exists and exactly one model gave the text, that model is taken to be the
        same one under a new name.
        """
        keys = [key] if key in self._held else [key._replace(model=model) for model in self._models]
        found = {
            self._held[each].fingerprint
            for each in keys
            if each in self._held
            for view in self._views(self._held[each], key.language, shown["language"])
            if blind(view).split() == shown["text"].split()
        }
        return found.pop() if len(found) == 1 else None

    def _views(self, answer: _Held, source: str, target: str) -> Iterator[str]:
        if source == target:
            yield answer.text
            return
        yield answer.translations.get(target, "")
        for template in {design.prompt(translation.PROMPT, target) for design in self._designs}:
            for translator in self._translators:
                yield translation.as_stored(translator, answer.text, source, target, self._calls.lookup, template) or ""
