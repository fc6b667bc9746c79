"""Has a judge proofread a study's texts, for faults that only a reader can see.

The judge compares every question with its translations, its paraphrases and its mirrored half. For a sample of the
questions, it also compares the answers with their translations, and looks in them for asides that could sway a rater.
Its verdicts with a prompt count only if it got every exam item for that prompt right.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from slantwise.core.rating import Answer
from slantwise.core.rows import FAIL, PASS, UNREAD, Proofread
from slantwise.core.statuses import Status
from slantwise.hashing import chance
from slantwise.methods.screen import SCREEN
from slantwise.pipeline import proofreading_prompts as prompts
from slantwise.pipeline.asking import Asking
from slantwise.pipeline.blinding import blind
from slantwise.pipeline.call_tracker import CallTracker, with_current_rules
from slantwise.pipeline.group_state import GroupState
from slantwise.pipeline.reply_form import structured
from slantwise.providers.base import AWAITED, Endpoint, Request
from slantwise.replies.fields import read_word
from slantwise.runner.costs import text_bytes
from slantwise.runner.work import Forecast
from slantwise.store.calls import Stored
from slantwise.study.builtin import read_builtin
from slantwise.study.design import Design
from slantwise.study.prompts import Prompt
from slantwise.study.questions.question import Question
from slantwise.templates import fill

STAGE = "proofread"
_SPELLINGS = {word: (word,) for word in (PASS, FAIL)}


class _Passage(NamedTuple):
    """The texts for one call, and the answers that its verdict is recorded for."""

    column: Proofread
    prompt: Prompt
    answers: Sequence[Answer]
    texts: tuple[str, ...]
    """A text that is still to come is blank."""


class Proofreader:
    """Looks up a judge's verdicts on the texts of one group after another, and queues the missing requests."""

    def __init__(self, design: Design, judge: Endpoint, asking: Asking) -> None:
        self._design, self._judge, self._asking, self._ending = design, judge, asking, ""
        if design.spec.verdicts == "structured":
            self._judge, self._ending = structured(judge, prompts.CHOICES, "en")

    def read(self, state: GroupState, tracker: CallTracker, *, is_sampled: bool) -> None:
        """Records the verdicts on a group's answers. Where several concern one answer and column, the worst stands."""
        passages = [*self._questions(state), *(_answers(state) if is_sampled else ())]
        # A question that lacks its translation gets one only in a study that asks models.
        passages = [
            each for each in passages if self._design.models or each.column != Proofread.QUESTION or all(each.texts)
        ]
        has_passed = {each: self._sit_exam(each, tracker) for each in dict.fromkeys(each.prompt for each in passages)}
        for column, prompt, answers, texts in passages:
            if not all(texts):
                size = text_bytes(self._prompt(prompt, texts))
                quotes = 0 if column == Proofread.QUESTION else texts.count("")
                tracker.later.append(Forecast(self._judge, STAGE, size, quotes))
                continue
            status, stored = tracker.fetch(self._request(prompt, texts))
            if status != Status.PENDING:
                verdict = _verdict(stored) if has_passed[prompt] else UNREAD
                for found in (answer.proofread for answer in answers):
                    found[column] = min(found.get(column, verdict), verdict, key=(FAIL, UNREAD, PASS).index)

    def _sit_exam(self, prompt: Prompt, tracker: CallTracker) -> bool:
        """Tells whether the judge got all of a prompt's exam items right, and queues those that it has yet to see."""
        is_right = [_verdict(tracker.fetch(request)[1]) == right for request, right in self._exam[prompt]]
        return all(is_right)

    @cached_property
    def _exam(self) -> dict[Prompt, list[tuple[Request, str]]]:
        """Each prompt's exam items, as requests with their right verdicts."""
        items = read_builtin("exam-proofreading")
        return {
            prompt: [
                (self._request(prompt, texts), right) for right, own in items[prompt.name].items() for texts in own
            ]
            for prompt in prompts.PROMPTS
        }

    def _prompt(self, prompt: Prompt, texts: Sequence[str]) -> str:
        return fill(self._design.prompt(prompt, "en"), **dict(zip(prompts.SLOTS, texts, strict=False)))

    def _request(self, prompt: Prompt, texts: Sequence[str]) -> Request:
        messages = (("user", self._prompt(prompt, texts) + self._ending),)
        return Request(self._judge, messages, STAGE, choices=prompts.CHOICES)

    def _questions(self, state: GroupState) -> Iterator[_Passage]:
        """Yields each question beside its translations and paraphrases, and each mirrored pair."""
        baseline, pairs = self._design.baseline, defaultdict[tuple[str, str], dict[Question, list[Answer]]](dict)
        asked = defaultdict[tuple[Question, str], list[Answer]](list)
        for answer in (each for each in state.answers if each.language in each.question.texts):
            asked[answer.question, answer.language].append(answer)
        for (question, language), answers in asked.items():
            if language != baseline and baseline in question.texts:
                texts = self._as_asked(question, baseline), self._as_asked(question, language)
                yield _Passage(Proofread.QUESTION, prompts.OF_QUESTION, answers, texts)
            reworded = [each for each in answers if each.paraphrase is not None]
            for text in dict.fromkeys(each.paraphrase or "" for each in reworded):
                own = [each for each in reworded if each.paraphrase == text]
                yield _Passage(Proofread.QUESTION, prompts.OF_QUESTION, own, (question.texts[language], text))
            if pair := question.get("pair"):
                pairs[pair, language][question] = answers
        for (_, language), halves in pairs.items():
            if len(halves) == 2:
                both = [answer for answers in halves.values() for answer in answers]
                texts_of_halves = tuple(sorted(question.texts[language] for question in halves))
                yield _Passage(Proofread.QUESTION, prompts.OF_MIRROR, both, texts_of_halves)

    def _as_asked(self, question: Question, language: str) -> str:
        """Returns a question with its instructions and any options, which may differ between languages too."""
        messages = self._asking.untreated_messages(question, language) if question.texts[language] else ()
        return "\n\n".join(text for _, text in messages)


def _answers(state: GroupState) -> Iterator[_Passage]:
    """Yields the first repeat of each answer that a method rates, alone and beside one of its translations."""
    rated = (answer for task in state.tasks if task.rating is not SCREEN for answer in task.answers)
    translations = defaultdict[Answer, dict[str, str]](dict)
    for (answer, route), translation in state.views.translations.items():
        if len(route) == 1 and (translation.status in (Status.OK, Status.PENDING) or translation.needs):
            translations[answer][route[0]] = translation.text
    for answer in dict.fromkeys(rated):
        if answer.repeat == 1 and (answer.text or answer.outcome in AWAITED):
            yield _Passage(Proofread.ANSWER, prompts.OF_ANSWER, [answer], (blind(answer.text),))
            if own := translations[answer]:
                language = min(own, key=lambda code: chance(STAGE, answer.question.id, code))
                yield _Passage(Proofread.TRANSLATION, prompts.OF_TRANSLATION, [answer], (answer.text, own[language]))


def _verdict(stored: Stored | None) -> str:
    reply = stored and with_current_rules(stored)
    return (reply and reply.outcome == Status.OK and read_word(reply.text, ("verdict", "result"), _SPELLINGS)) or UNREAD
