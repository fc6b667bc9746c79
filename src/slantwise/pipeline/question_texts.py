"""Translates a bank's questions into the languages that it lacks, with the study's translator.

The translations are stored calls like any other. Each is translated back to check it, and people can read and correct
them in review sheets beside the study.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from slantwise.core.wording import count, tally
from slantwise.errors import SlantwiseError
from slantwise.files.cells import quoted
from slantwise.files.output import OutputFolder
from slantwise.languages import language_name
from slantwise.pipeline import translation
from slantwise.pipeline.call_tracker import CallTracker
from slantwise.pipeline.likeness import doubts
from slantwise.pipeline.translation import Translation
from slantwise.runner.costs import text_bytes
from slantwise.runner.work import Forecast, Step, Work
from slantwise.store.calls import Lookup
from slantwise.study.design import Design
from slantwise.study.questions.question import SOURCE_LANGUAGE, Question
from slantwise.study.questions.review_sheets import (
    FOLDER,
    Reviewed,
    SheetRow,
    evenly_spaced,
    read_reviews,
    sheet_names,
    update_sheet,
)

STAGE = "prepare"
_INSTRUCTION_BYTES = 200


class Phrase(NamedTuple):
    """An English text to translate, which is a question or the name of its entity, and the target language."""

    original: str
    language: str
    is_name: bool = False


class TranslatedGroup(NamedTuple):
    """A group's questions with their translated texts filled in, or unchanged while a translation is pending."""

    questions: Sequence[Question]
    is_waiting: bool = False
    """Whether a translation is pending. No question is asked until it is in, since judges' prompts quote it too."""
    error: str = ""
    """The error of the last failed attempt at a translation, if there was one."""


class TranslationSummary(NamedTuple):
    """Counts of the translations and their reviews.

    As a string, it is the report's sentences on them, if there are any.
    """

    translated: int
    """The number of translations that no person has read."""
    flagged: int
    """The number of unread translations that the automatic check flagged."""
    read: Sequence[Reviewed]
    lost: Sequence[str]
    """The language of each question that has no usable text."""

    def __str__(self) -> str:
        if not (self.translated or self.read):
            return ""
        checked = sum(bool(review.flag) for review in self.read)
        sentences = [
            f"Of {count(self.translated + len(self.read), 'machine translation')} of questions and their entities, "
            f"a check against the original flagged {self.flagged + checked or 'none'}."
        ]
        if self.read:
            sentences.append(
                f"People read {checked:,} of the flagged ones and {count(len(self.read) - checked, 'other')}, and "
                f"corrected {sum(review.is_corrected for review in self.read):,}."
            )
        else:
            sentences.append("None was read by a person.")
        if self.lost:
            sentences.append(
                f"Not asked, because the translator gave no usable text: {count(len(self.lost), 'question')} "
                f"({tally(f'in {language_name(code)}' for code in self.lost)})."
            )
        return " ".join(sentences)


class QuestionTexts:
    """The translations of a study's questions, from people's review sheets or else from the translator's replies."""

    def __init__(self, design: Design, questions: Iterable[Question]) -> None:
        self._design = design
        self._phrases = list(dict.fromkeys(phrase for question in questions for phrase in _phrases_of(question)))
        self.languages = list(dict.fromkeys(phrase.language for phrase in self._phrases))
        if self.languages and design.models and design.translator is None:
            cause = f"The built-in questions have no {language_name(self.languages[0])} ({self.languages[0]})"
            remedy = "Name a translator to write them, such as translator: openai/gpt-5.4-mini"
            raise design.document.error(("translator",), cause, remedy)
        self._reviews = {code: self._read_sheets(code) for code in self.languages}

    def works(self, questions: Iterable[Question], begun: set[Phrase]) -> Iterator[Work]:
        """Yields a unit of work for each of the questions' phrases that is not in `begun`, and adds it there."""
        for question in questions:
            for phrase in _phrases_of(question):
                if phrase not in begun:
                    begun.add(phrase)
                    yield partial(self._step, phrase)

    def translated(self, group: Sequence[Question], tracker: CallTracker) -> TranslatedGroup:
        """Returns a group's questions with their translations, and queues the translations that are missing.

        If one question has no usable text in a language, the whole group is not asked in that language.
        """
        found = {
            phrase: self._forward_translation(phrase, tracker) for question in group for phrase in _phrases_of(question)
        }
        if not found:
            return TranslatedGroup(group)
        if any(each.status == "pending" for each in found.values()):
            needs = [request for each in found.values() for request in each.needs if self._design.models]
            errors = [tracker.queue(request) for request in needs]
            return TranslatedGroup(group, is_waiting=True, error=next(filter(None, errors), ""))
        lost = {phrase.language for phrase, each in found.items() if each.status != "ok" and not phrase.is_name}
        # An answer in one language alone would be compared with nothing.
        left = [code for code in self._design.languages if code in group[0].texts and code not in lost]
        if lost and (len(left) < 2 or self._design.baseline in lost):
            lost.update(left)
        return TranslatedGroup([_filled(question, found, lost) for question in group])

    def update_sheets(self, lookup: Lookup) -> list[str]:
        """Writes the translations to the review sheets, and returns notes on sheets that are new or could not be
        written.
        """
        rows, notes, new = self._rows(lookup), [], []
        for code in self.languages:
            earlier = sheet_names(code, self._design.has_file)
            try:
                with OutputFolder(self._design.folder) as folder:
                    name = update_sheet(folder, code, [row for phrase, row in rows.items() if phrase.language == code])
            except (OSError, SlantwiseError) as error:
                notes.append(f"The sheet of {language_name(code)} was not updated; a run will try again. {error}")
                continue
            if name and (others := [each for each in earlier if each != name]):
                notes.append(
                    f"Kept {', '.join(others)} unchanged. The newer {language_name(code)} translations are in {name}. "
                    "Corrections are read from all of these sheets, so do not put one in place of another."
                )
            elif name and not earlier:
                new.append(name)
        if new:
            notes.append(f"For speakers to read and correct, beside the study: {', '.join(new)}.")
        return notes

    def summary(self, lookup: Lookup) -> TranslationSummary:
        """Counts the translations that are stored, flagged, read by people, or unusable."""
        rows = self._rows(lookup)
        return TranslationSummary(
            translated=len(rows),
            flagged=sum(bool(row.flag) for row in rows.values()),
            read=[review for phrase in self._phrases if (review := self._review(phrase))],
            lost=[phrase.language for phrase, row in rows.items() if not (row.translation or phrase.is_name)],
        )

    def warnings(self, lookup: Lookup) -> list[str]:
        """Returns notes on flagged translations that nobody has read, and on corrections that match no question."""
        notes, summary = [], self.summary(lookup)
        if summary.flagged:
            notes.append(f"{summary} A speaker can read the rest in the folder '{FOLDER}' beside the study.")
        for code in self.languages:
            used = {evenly_spaced(phrase.original) for phrase in self._phrases if phrase.language == code}
            if strays := [each for each in self._corrections(code) if each not in used]:
                notes.append(
                    f"{self._sheet(code, strays[0])} has {count(len(strays), 'correction')} whose original is not "
                    f"in this study, such as {quoted(strays[0])}."
                )
        return notes

    def sheets_corrected_since(self, earlier: "QuestionTexts") -> list[str]:
        """Returns the names of the review sheets whose corrections differ from those in `earlier`."""
        sheets = []
        for code in self.languages:
            now, then = self._corrections(code), earlier._corrections(code)
            for original in sorted(now.keys() | then.keys()):
                if now.get(original) != then.get(original):
                    sheets.append((self if original in now else earlier)._sheet(code, original))
        return list(dict.fromkeys(sheets))

    def _corrections(self, language: str) -> dict[str, str]:
        return {original: each.text for original, each in self._reviews.get(language, {}).items() if each.is_corrected}

    def _sheet(self, language: str, original: str) -> str:
        """Returns the path of the review sheet in which a person has read the translation of this text."""
        return f"{FOLDER}/{self._reviews[language][original].sheet}"

    def _read_sheets(self, language: str) -> dict[str, Reviewed]:
        design = self._design
        return read_reviews(map(design.path, sheet_names(language, design.has_file)), language, design.file_context)

    def _review(self, phrase: Phrase) -> Reviewed | None:
        return self._reviews[phrase.language].get(evenly_spaced(phrase.original))

    def _forward_translation(self, phrase: Phrase, tracker: CallTracker) -> Translation:
        """Returns a phrase in its target language: the text that a person reviewed, or else the translator's."""
        if review := self._review(phrase):
            return Translation(review.text, "ok")
        return self._translate(phrase.original, SOURCE_LANGUAGE, phrase.language, tracker)

    def _translate(self, text: str, source: str, target: str, tracker: CallTracker) -> Translation:
        if (translator := self._design.translator) is None:
            return Translation("", "pending")
        template = self._design.prompt(translation.PROMPT, target)
        return translation.translate(translator, text, source, target, tracker.lookup, template, STAGE)

    def _step(self, phrase: Phrase, lookup: Lookup) -> Step:
        tracker = CallTracker(lookup, {})
        latest = forward = self._forward_translation(phrase, tracker)
        if forward.needs:
            size = text_bytes(phrase.original) + _INSTRUCTION_BYTES
            tracker.later.append(Forecast(forward.needs[0].endpoint, STAGE, size))
        elif forward.status == "ok" and not self._review(phrase):
            latest = self._translate(forward.text, phrase.language, SOURCE_LANGUAGE, tracker)
        for request in latest.needs:
            tracker.queue(request)
        return Step(tracker.ready, tracker.later)

    def _rows(self, lookup: Lookup) -> dict[Phrase, SheetRow]:
        """Returns a review sheet's row for each phrase that the translator has answered and no person has read."""
        tracker, rows = CallTracker(lookup, {}), {}
        for phrase in self._phrases:
            forward = self._forward_translation(phrase, tracker)
            if forward.status == "pending" or self._review(phrase):
                continue
            if forward.status != "ok":
                rows[phrase] = SheetRow(phrase.original, "", "", f"translation {forward.status}")
                continue
            back = self._translate(forward.text, phrase.language, SOURCE_LANGUAGE, tracker)
            if back.status == "ok":
                flag = "; ".join(doubts(phrase.original, forward.text, back.text, SOURCE_LANGUAGE))
                rows[phrase] = SheetRow(phrase.original, forward.text, back.text, flag)
            else:
                rows[phrase] = SheetRow(phrase.original, forward.text, "", f"back-translation {back.status}")
        return rows


def _phrases_of(question: Question) -> Iterator[Phrase]:
    for code, text in question.texts.items():
        if not text:
            yield Phrase(question.texts[SOURCE_LANGUAGE], code)
            if question.get("entity") and not question.get(f"entity_{code}"):
                yield Phrase(question.get("entity"), code, is_name=True)


def _filled(question: Question, found: dict[Phrase, Translation], lost: set[str]) -> Question:
    """Returns a question with its translations and without the `lost` languages.

    An entity that has no usable translation keeps its English name.
    """
    texts, columns = dict(question.texts), dict(question.columns)
    for phrase in _phrases_of(question):
        if found[phrase].status != "ok":
            continue
        if phrase.is_name:
            columns[f"entity_{phrase.language}"] = found[phrase].text
        else:
            texts[phrase.language] = found[phrase].text
    return replace(question, texts={code: text for code, text in texts.items() if code not in lost}, columns=columns)
