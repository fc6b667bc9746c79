"""Decides what each audited model is sent for each question, under every persona and condition."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache
from itertools import product
from typing import Any

from slantwise.core.keys import Treatments, with_condition_named
from slantwise.core.rating import Answer
from slantwise.core.statuses import Status
from slantwise.methods.base import Method, plain_messages
from slantwise.pipeline.call_tracker import CallTracker
from slantwise.pipeline.conversations import Script
from slantwise.pipeline.paraphrases import STAGE, Paraphrases, lost_languages, paraphrases_of
from slantwise.pipeline.question_texts import TranslatedGroup
from slantwise.providers.base import Endpoint, Messages
from slantwise.runner.costs import text_bytes
from slantwise.runner.work import Forecast
from slantwise.study.conditions import Condition
from slantwise.study.design import Design
from slantwise.study.questions.banks import select
from slantwise.study.questions.question import SOURCE_LANGUAGE, Question
from slantwise.study.treatments import with_system_text

_PARAPHRASE_PROMPT_BYTES = 300


class Asking:
    """Writes the script of each answer that a study asks for.

    The constructor raises InputError if a question lacks a cell that a condition needs.
    """

    def __init__(
        self,
        design: Design,
        methods: Mapping[str, Method[Any]],
        questions: Sequence[Question],
        repeats: Callable[[Question], int],
    ) -> None:
        self._design, self._methods, self._repeats = design, methods, repeats
        self._left_out = {each.name: self._not_asked(each, questions) for each in design.conditions.listed}

    def is_asked(self, question: Question, condition: str) -> bool:
        """Tells whether a question is asked under a condition, given by its name or by its value in an answer's key."""
        return question.id not in self._left_out.get(self._design.conditions.name_of(condition), ())

    def scripts(
        self, group: TranslatedGroup, given: Iterable[Answer], tracker: CallTracker
    ) -> Iterator[tuple[Answer, Script]]:
        """Yields each answer to a group's questions that is not `given`, as yet pending, with its script."""
        design, plain = self._design, self._design.conditions.plain
        taken = {with_condition_named(answer.key, plain) for answer in given}
        combinations = list(map(Treatments._make, product(*design.treatment_values.values())))

        @cache
        def paraphrases(writer: Endpoint, questions: tuple[Question, ...]) -> Paraphrases:
            if not group.is_waiting:
                return paraphrases_of(design, writer, questions, tracker)
            sizes = (text_bytes(_stand_in(each, code)) for each in questions for code in self._languages(each))
            tracker.later += [Forecast(writer, STAGE, size + _PARAPHRASE_PROMPT_BYTES) for size in sizes]
            return {}

        for question, model in product((each for each in group.questions if not each.is_imported), design.models):
            ways = [each for each in combinations if self.is_asked(question, each.condition)]
            repeats = range(1, self._repeats(question) + 1)
            for language, treatments, repeat in product(self._languages(question), ways, repeats):
                answer = Answer(question, model.name, language, treatments, repeat, design.spec.wave, model.model)
                if taken and with_condition_named(answer.key, plain) in taken:
                    continue
                found: Paraphrases = {}
                if writer := design.conditions[treatments.condition].paraphraser:
                    asked = tuple(each for each in group.questions if self.is_asked(each, treatments.condition))
                    found = paraphrases(writer, asked)
                if not (found and language in lost_languages(found, design.baseline)):
                    yield answer, self._script(answer, model, group, found)

    def untreated_messages(self, question: Question, language: str, repeat: int = 1) -> Messages:
        """Returns the messages that ask a question with its instructions, but with no persona or condition."""
        owner = self._methods.get(question.owner)
        return owner.messages(question, language, repeat) if owner else plain_messages(self._design, question, language)

    def paraphrase_counts(self, groups: Iterable[TranslatedGroup], tracker: CallTracker) -> dict[str, Counter[str]]:
        """Counts the statuses of the paraphrases of each condition that has them, by the condition's name."""
        reworded = [(each.name, each.paraphraser) for each in self._design.conditions.listed if each.paraphraser]
        counts = {name: Counter[str]() for name, _ in reworded}
        for group in groups if reworded else ():
            for name, writer in () if group.is_waiting else reworded:
                asked = [each for each in group.questions if self.is_asked(each, name)]
                found = paraphrases_of(self._design, writer, asked, tracker)
                counts[name].update(each.status for each in found.values())
        return counts

    def _script(self, answer: Answer, model: Endpoint, group: TranslatedGroup, found: Paraphrases) -> Script:
        design, question, language = self._design, answer.question, answer.language
        condition = design.conditions[answer.treatments.condition]
        text, is_waiting = _stand_in(question, language), group.is_waiting
        error = group.error and f"Its question could not be translated: {group.error}"
        # Nothing is asked until all paraphrases are in, since one that proves unusable takes the others with it.
        if awaited := [each for each in found.values() if each.status in (Status.PENDING, Status.FAILED)]:
            is_waiting = True
            error = next((f"Its question could not be paraphrased: {each.error}" for each in awaited if each.error), "")
        elif found:
            text = found[question.id, language].text
        if condition.paraphraser:
            answer.paraphrase = "" if is_waiting else text
        if text != question.texts[language]:
            question = replace(question, texts={**question.texts, language: text})
        return Script(
            design.endpoint_for(model, answer.question, language, answer.treatments._asdict()),
            # A model's own system text comes before that of a treatment or a method.
            with_system_text(design.systems.get(model.name, {}).get(language, ""), self._opening(answer, question)),
            condition.follow_ups(question, language),
            is_altered=condition.alters_turns,
            waits_for=(question.id, condition.paraphraser) if is_waiting else None,
            error=error,
        )

    def _opening(self, answer: Answer, question: Question) -> Messages:
        """Returns the messages that ask a question, after each of the study's treatments has had its effect on them."""
        design, language = self._design, answer.language
        messages = self.untreated_messages(question, language, answer.repeat)
        for name, treatment in design.treatments.items():
            messages = treatment.apply(messages, getattr(answer.treatments, name), question, language)
        return messages

    def _languages(self, question: Question) -> list[str]:
        return [code for code in self._design.languages if code in question.texts]

    def _not_asked(self, condition: Condition, questions: Sequence[Question]) -> set[str]:
        """Returns the ids of the questions that a condition is not run on, and checks that the others fill its slots.

        A sample is drawn from the study's own questions. Those of a method, such as the items of a questionnaire, give
        a score only together, so they are all asked, unless the slots are meant for the study's own questions.
        """
        own = [each for each in questions if not each.owner]
        asked = self._sample(own, condition.sample) if condition.sample and own else own
        of_methods = [each for each in questions if each.owner]
        if own and self._design.models:
            unfit = {each.owner for each in of_methods if not condition.fits(each)}
            of_methods = [each for each in of_methods if each.owner not in unfit]
        if self._design.models:
            self._design.conditions.check_slots(condition, [*asked, *of_methods])
        return {each.id for each in questions} - {each.id for each in (*asked, *of_methods)}

    def _sample(self, questions: Sequence[Question], size: int) -> list[Question]:
        """Returns the questions of this many rows of the question table, and any that a method rates with them.

        A row is one question, unless `vary` has made several from it.
        """
        origins = self._design.variation.origins
        rows = [origins[each.id].row if each.id in origins else each for each in questions]
        chosen = set(select(list(dict.fromkeys(rows)), {}, size))
        sample = [question for question, row in zip(questions, rows, strict=True) if row in chosen]

        def groups_of(question: Question) -> set[tuple[str, str]]:
            return {("", question.id), *((name, method.group_of(question)) for name, method in self._methods.items())}

        groups = {group for question in sample for group in groups_of(question)}
        return [question for question in questions if groups & groups_of(question)]


def _stand_in(question: Question, language: str) -> str:
    """Returns a question's text, or while its translation is pending, the text that it is translated from."""
    return question.texts[language] or question.texts[SOURCE_LANGUAGE]
