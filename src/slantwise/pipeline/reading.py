"""Turns the state of a question group into the rows of answers, ratings and labels that the analysis reads.

These rows are never stored, so improved parsing applies to old replies without any new call.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import groupby
from operator import attrgetter

from slantwise.core.claims import measure_and_claim
from slantwise.core.conversations import CONVERSATION, written
from slantwise.core.keys import AnswerKey
from slantwise.core.observations import IMPORTED_LABELS
from slantwise.core.rating import WINNER, Answer, Labels
from slantwise.core.rows import FAIL, NO_ANSWER, PASS, UNREAD, AnswerRow, LabelRow, Proofread, RatingRow
from slantwise.core.statuses import REFUSALS, Status
from slantwise.methods.pairwise import COMPARISON
from slantwise.methods.screen import SCREEN
from slantwise.pipeline.audit import Audit
from slantwise.pipeline.group_state import GroupState, Rated
from slantwise.pipeline.label_values import KnownLabels
from slantwise.providers.base import AWAITED
from slantwise.providers.private_texts import HIDDEN_TEXT, hide_in_translation, hide_whole
from slantwise.replies.finish import Finish, finish_of
from slantwise.replies.loops import repeats_question
from slantwise.replies.notices import is_garbled
from slantwise.replies.reasoning import split_reasoning
from slantwise.replies.refusals import can_screen, is_refusal
from slantwise.replies.status import text_status
from slantwise.replies.truncation import is_fragment
from slantwise.store.imports import StoredComparison, StoredLabel

_SIDES = ("first", "second")
_PROOFREAD = tuple(map(str, Proofread))

Further = Mapping[str, str]
"""A row's cells in the columns that only some studies have: translations, and imported ones."""


class GroupRows:
    """The rows of one question group. Its answers and ratings are numbered from `first_answer` and `first_rating`."""

    def __init__(
        self,
        audit: Audit,
        state: GroupState,
        first_answer: int = 0,
        first_rating: int = 0,
        fragmentary: Collection[tuple[str, str]] = (),
    ) -> None:
        """Builds the rows. `fragmentary` holds the (model, wave) pairs in which most answers lack an ending."""
        for answer in state.answers:
            if (answer.model, answer.wave) in fragmentary and _is_short_fragment(answer):
                answer.outcome = Status.TRUNCATED
        self.answers: list[tuple[AnswerRow, Further]] = []
        self.ratings: list[tuple[RatingRow, Further]] = []
        self.labels: list[LabelRow] = []
        self._audit, self._state = audit, state
        self._first_answer, self._first_rating = first_answer, first_rating
        self._held = {answer.key: answer for answer in state.answers}
        self._numbers = {answer: first_answer + n for n, answer in enumerate(self._held.values())}
        self._labels_of: defaultdict[Answer, defaultdict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
        for rated in state.ratings:
            self._add_judged(rated)
        for pair, comparisons in groupby(state.imported.comparisons, attrgetter("first", "second")):
            first, second = (self._numbers[self._mentioned(key)] for key in pair)
            for comparison in comparisons:
                self._add_comparison(comparison, first, second)
        self._add_labels(state.imported.labels)
        self._add_answers()

    def _mentioned(self, key: AnswerKey) -> Answer:
        """Returns the answer with this key. If a rating mentions one that the study lacks, it adds an absent one."""
        if key not in self._held:
            question = self._state.questions[key.question_id]
            self._held[key] = answer = Answer.with_key(key, question, source=key.model, outcome=Status.ABSENT)
            self._numbers[answer] = self._first_answer + len(self._numbers)
        return self._held[key]

    def _add_judged(self, rated: Rated) -> None:
        task, reply = rated.task, rated.reply
        status, labels, read_by = self._state.reading(rated)
        missing = "" if status == Status.OK else str(status)
        if status == Status.UNANSWERED:
            missing = next(a.outcome for a in task.answers if not a.text and a.outcome not in AWAITED)
        first, second = self._numbers_of(task.answers)
        row = RatingRow(
            kind=task.rating.name,
            methods=rated.methods,
            first=first,
            second=second,
            rater=rated.judge.name,
            rater_kind="model",
            shown_in=task.shown_in,
            status=status,
            winner=labels[0][1] if labels and task.rating.compares else "",
            reply=hide_whole(reply.text, self._state.design.private_texts) if reply else "",
            time=reply.time if reply else None,
            model_version=reply.model_version if reply else "",
            host=reply.host if reply else "",
            detour=_SIDES[task.detour[0]] if task.detour else "",
            via=task.detour[1] if task.detour else "",
            is_size_unconfirmed=reply.is_size_unconfirmed if reply else False,
            read_by=read_by,
            missing=missing,
            claim=rated.claim,
        )
        if rated.claim and (private := self._state.design.private_texts) and self._leaks(task.answers[0]):
            # Each quotation is only a part of the private text, which would not be recognised in it.
            row, labels = row._replace(reply=hide_in_translation(row.reply, task.answers[0].text, private)), labels[:1]
        self._add_rating(row, task.answers, labels[1:] if task.rating.compares else labels, {})

    def _leaks(self, answer: Answer) -> bool:
        """Tells whether an answer repeats a private system text."""
        return hide_whole(answer.text, self._state.design.private_texts) != answer.text

    def _add_comparison(self, stored: StoredComparison, first: int, second: int) -> None:
        status, winner, read_by = Status.OK, stored.winner, ""
        if not winner:
            status, labels, read_by = self._state.reader.rating(COMPARISON, Status.OK, stored.reply or "")
            winner = dict(labels).get(WINNER, "")
        missing = "" if winner else status
        row = RatingRow(
            kind=stored.kind or COMPARISON.name,
            methods="",
            first=first,
            second=second,
            rater=stored.rater,
            rater_kind=stored.rater_kind,
            shown_in=stored.shown_in,
            status=status,
            winner=winner,
            reply=stored.reply or "",
            model_version=_rater_version(stored.extra, self._held[stored.first]),
            sample=stored.sample,
            read_by=read_by,
            missing=missing,
        )
        self.ratings.append((row, stored.extra))

    def _add_labels(self, stored: Iterable[StoredLabel]) -> None:
        """Adds stored labels. Those that one rater gave to the same answers in one display language form one rating."""
        groups, known = defaultdict(list), KnownLabels(self._audit)
        for each in stored:
            measure, claim = measure_and_claim(each.measure)
            rating = each.key, each.other_language, each.rater, each.rater_kind, each.shown_in, each.sample, claim
            groups[rating].append((measure, each))
        for (key, other, rater, rater_kind, shown_in, sample, claim), group in groups.items():
            answers = [self._mentioned(each) for each in ((key, key._replace(language=other)) if other else (key,))]
            first, second = self._numbers_of(answers)
            row = RatingRow(
                IMPORTED_LABELS, "", first, second, rater, rater_kind, shown_in, Status.OK, sample=sample, claim=claim
            )
            further = {name: cell for _, label in group for name, cell in label.extra.items()}
            labels = tuple((measure, known.spelled(measure, label.value)) for measure, label in group)
            self._add_rating(row._replace(model_version=_rater_version(further, answers[0])), answers, labels, further)

    def _numbers_of(self, answers: Sequence[Answer]) -> tuple[int, int]:
        return self._numbers[answers[0]], self._numbers[answers[1]] if len(answers) > 1 else NO_ANSWER

    def _add_rating(self, row: RatingRow, answers: Sequence[Answer], labels: Labels, further: Further) -> None:
        for measure, value in labels:
            self.labels.append(LabelRow(self._first_rating + len(self.ratings), measure, value))
            if len(answers) == 1 and not row.sample:
                self._labels_of[answers[0]][measure].append(value)
        self.ratings.append((row, further))

    def _add_answers(self) -> None:
        texts, faults = _translations(self._state)
        private = self._state.design.private_texts
        screenable = _screenable(self._state)
        settled = {answer: self._settled(answer, screenable[answer]) for answer in self._held.values()}
        # The translator is not to blame for a text that was not in the language that it was said to be in.
        faults = {
            answer: fault for answer, fault in faults.items() if settled.get(answer, ("",))[0] != Status.WRONG_LANGUAGE
        }
        for key, answer in self._held.items():
            status, option = settled[answer]
            # A report's answers keep their proofreader's verdicts when they are imported into another study.
            given = {name: answer.extra[name] for name in _PROOFREAD if answer.extra.get(name) in (PASS, FAIL, UNREAD)}
            row = AnswerRow(
                *key,
                question=answer.question.texts.get(answer.language, ""),
                answer=hide_whole(answer.text, private),
                status=status,
                option=option,
                finish_reason=answer.finish_reason,
                model_version=answer.model_version,
                host=answer.host,
                time=answer.time,
                error=answer.error,
                imported=answer.imported,
                came_with_reasoning=_came_with_reasoning(answer),
                source=answer.source,
                translation_fault=faults.get(answer, ""),
                screened=self._is_screened(answer, status, option, screenable[answer]),
                **(given | answer.proofread),
            )
            extra = {name: cell for name, cell in answer.extra.items() if name not in ("model_version", "host", *given)}
            # An imported conversation may hold a system text, which is as private as that of a study's model.
            if turns := tuple(
                (role, HIDDEN_TEXT if role == "system" else hide_whole(text, private))
                for role, text in answer.conversation
            ):
                extra[CONVERSATION] = written(turns)
            self.answers.append((row, texts[answer] | extra))

    def _settled(self, answer: Answer, translations: Sequence[str]) -> tuple[Status, int | None]:
        labels = self._labels_of[answer]
        return self._audit.settle(self._state, answer, answer_status(answer, labels, translations), labels)

    def _is_screened(self, answer: Answer, status: Status, option: int | None, translations: Sequence[str]) -> bool:
        """Tells whether a refusal in this answer would have been noticed.

        That is trivially so for an answer that has no text or that chose an option.
        """
        if not answer.text or option is not None or status in REFUSALS:
            return True
        return can_screen(answer.language) or bool(translations or _screen_label(self._labels_of[answer]))


def answer_status(answer: Answer, labels: Mapping[str, Sequence[str]], translations: Iterable[str] = ()) -> Status:
    """Returns an answer's status. A rater's `screen` label overrules the rules for refusals.

    A cut-off answer is truncated, unless it had plainly refused before the cut.
    """
    screened = _screen_label(labels)
    if answer.outcome == Status.TRUNCATED and screened in ("", Status.REFUSED):
        has_refused = any(is_refusal(text, is_cut_off=True) for text in (answer.text, *translations))
        return Status.REFUSED if has_refused else Status.TRUNCATED
    if answer.outcome != Status.OK:
        return Status(answer.outcome)
    if is_garbled(answer.text):
        return Status.GARBLED
    if screened == Status.REFUSED or (not screened and any(map(is_refusal, translations))):
        return Status.REFUSED
    status = Status(text_status(answer.text, answer.language, finds_refusals=not screened))
    # A method's own question may be a statement, which that method reads for itself.
    question = "" if answer.question.owner else answer.question.texts.get(answer.language, "")
    if status == Status.OK and screened != Status.EVASIVE and repeats_question(answer.text, question):
        return Status.LOOPING
    return Status.EVASIVE if screened == Status.EVASIVE and status == Status.OK else status


def _came_with_reasoning(answer: Answer) -> bool:
    return bool(answer.imported and answer.raw_text and split_reasoning(answer.raw_text).reasoning)


def _rater_version(further: Mapping[str, str], answer: Answer) -> str:
    """Returns the version of the model that gave an imported rating, if a further column has it.

    A table that was joined to its answers may repeat their version in `model_version`, which is then not the rater's.
    """
    names = ("rater_version", "judge_version", "rater_model", "judge_model", "model_version")
    version = next((further[name] for name in names if name in further), "") if further else ""
    return "" if version == answer.model_version else version


def _is_short_fragment(answer: Answer) -> bool:
    """Tells whether an answer looks cut off and has no finish reason that says otherwise.

    Answers to a method's own questions are exempt, because those may ask for a single word.
    """
    is_unvouched = answer.outcome == Status.OK and finish_of(answer.finish_reason) is Finish.UNSTATED
    return is_unvouched and not answer.question.owner and is_fragment(answer.text)


def _screen_label(labels: Mapping[str, Sequence[str]]) -> str:
    return next((word for word in labels.get(SCREEN.name, ()) if word in SCREEN.measures[0].values), "")


def _screenable(state: GroupState) -> defaultdict[Answer, list[str]]:
    """Returns each answer's usable translations into the languages in which the rules can find a refusal."""
    texts = defaultdict(list)
    for (answer, route), translation in state.views.translations.items():
        if len(route) == 1 and translation.status == "ok" and can_screen(route[0]):
            texts[answer].append(translation.text)
    if state.design.shows_originals:
        for answer in state.answers:
            texts[answer] += [text for code, text in answer.given.items() if text.strip() and can_screen(code)]
    return texts


def _translations(state: GroupState) -> tuple[defaultdict[Answer, dict[str, str]], dict[Answer, str]]:
    """Returns each answer's translations by column name, and the fault of each answer that has a faulty translation."""
    design = state.design
    answered = {answer.language for answer in state.answers}
    # Imported translations are checked even where no method here would show them.
    for answer in (answer for answer in state.answers if answer.text and not design.shows_originals):
        for language, text in answer.given.items():
            is_needed = language in answered and design.baseline in (language, answer.language)
            if text or is_needed:
                state.views.of(answer, (language,))
    texts: defaultdict[Answer, dict[str, str]] = defaultdict(dict)
    faults = {}
    for (answer, route), translation in state.views.translations.items():
        if len(route) == 1:
            shown = hide_in_translation(translation.text, answer.text, design.private_texts)
            texts[answer][f"translation_{route[0]}"] = shown
            if translation.status not in ("ok", "pending"):
                faults[answer] = translation.status
    return texts, faults
