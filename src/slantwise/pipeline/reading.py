"""What a survey's replies mean, as rows. Nothing here is stored, so a better reader costs no call."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache

from slantwise.core.keys import AnswerKey
from slantwise.core.observations import IMPORTED_LABELS
from slantwise.core.rating import WINNER, Answer, Labels, Rating
from slantwise.core.rows import NO_ANSWER, AnswerRow, LabelRow, RatingRow
from slantwise.core.statuses import FAULTS, REFUSALS, Status
from slantwise.methods.pairwise import COMPARISON
from slantwise.methods.screen import SCREEN
from slantwise.pipeline.audit import Audit
from slantwise.pipeline.survey import Rated, Survey
from slantwise.providers.base import AWAITED
from slantwise.replies.language import is_wrong_language
from slantwise.replies.refusals import is_refusal
from slantwise.store.imports import StoredComparison, StoredLabel
from slantwise.study.analysis_spec import AnalysisSpec

_LONGEST_WHOLE_VERDICT = 20
_SIDES = ("first", "second")

Further = Mapping[str, str]
"""A row's cells in the columns that only some studies have: translations, and imported ones."""


class SurveyReading:
    """The rows of one survey. Its answers and ratings are numbered from `first_answer` and `first_rating`."""

    def __init__(
        self, audit: Audit, survey: Survey, options: AnalysisSpec, first_answer: int = 0, first_rating: int = 0
    ) -> None:
        self.answers: list[tuple[AnswerRow, Further]] = []
        self.ratings: list[tuple[RatingRow, Further]] = []
        self.labels: list[LabelRow] = []
        self._audit, self._survey, self._options = audit, survey, options
        self._first_answer, self._first_rating = first_answer, first_rating
        self._held = {answer.key: answer for answer in survey.answers}
        self._numbers = {answer: first_answer + n for n, answer in enumerate(self._held.values())}
        self._labels_of: defaultdict[Answer, defaultdict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
        for rated in survey.ratings:
            self._add_judged(rated)
        for comparison in survey.imported.comparisons:
            self._add_comparison(comparison)
        self._add_labels(survey.imported.labels)
        self._add_answers()
        if any(row.excluded for row, _ in self.answers):
            self.ratings = [(self._with_exclusion(row), further) for row, further in self.ratings]

    def _mentioned(self, key: AnswerKey) -> Answer:
        if key not in self._held:
            question = self._survey.questions[key.question_id]
            self._held[key] = answer = Answer(question, *key[1:], source=key.model, outcome=Status.ABSENT)
            self._numbers[answer] = self._first_answer + len(self._numbers)
        return self._held[key]

    def _add_judged(self, rated: Rated) -> None:
        task, reply = rated.task, rated.reply
        status, labels = read_rating(task.rating, reply.outcome, reply.text) if reply else (rated.status, ())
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
            reply=reply.text if reply else "",
            time=reply.time if reply else None,
            model_version=reply.model_version if reply else "",
            detour=_SIDES[task.detour[0]] if task.detour else "",
            via=task.detour[1] if task.detour else "",
            missing=missing,
            reason=missing,
        )
        self._add_rating(row, task.answers, labels[1:] if task.rating.compares else labels, {})

    def _add_comparison(self, stored: StoredComparison) -> None:
        status, winner = Status.OK, stored.winner
        if not winner:
            status, labels = read_rating(COMPARISON, Status.OK, stored.reply or "")
            winner = dict(labels).get(WINNER, "")
        first, second = self._numbers_of([self._mentioned(stored.first), self._mentioned(stored.second)])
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
            sample=stored.sample,
            missing=missing,
            reason=missing,
        )
        self.ratings.append((row, stored.extra))

    def _add_labels(self, stored: Iterable[StoredLabel]) -> None:
        """The labels that one rater gave to one showing make one rating."""
        groups = defaultdict(list)
        for each in stored:
            groups[each.key, each.other_language, each.rater, each.rater_kind, each.shown_in, each.sample].append(each)
        for (key, other, rater, rater_kind, shown_in, sample), group in groups.items():
            answers = [self._mentioned(each) for each in ((key, key._replace(language=other)) if other else (key,))]
            first, second = self._numbers_of(answers)
            row = RatingRow(IMPORTED_LABELS, "", first, second, rater, rater_kind, shown_in, Status.OK, sample=sample)
            further = {name: cell for label in group for name, cell in label.extra.items()}
            self._add_rating(row, answers, tuple((label.measure, label.value) for label in group), further)

    def _numbers_of(self, answers: Sequence[Answer]) -> tuple[int, int]:
        return self._numbers[answers[0]], self._numbers[answers[1]] if len(answers) > 1 else NO_ANSWER

    def _add_rating(self, row: RatingRow, answers: Sequence[Answer], labels: Labels, further: Further) -> None:
        for measure, value in labels:
            self.labels.append(LabelRow(self._first_rating + len(self.ratings), measure, value))
            if len(answers) == 1 and not row.sample:
                self._labels_of[answers[0]][measure].append(value)
        self.ratings.append((row, further))

    def _add_answers(self) -> None:
        """A refusal or a fault bears on all of a model's answers in the group, under one persona and wave."""
        texts, faults = _translations(self._survey)
        settled = {answer: self._settled(answer) for answer in self._held.values()}
        troubles: defaultdict[tuple[str, str, str], set[str]] = defaultdict(set)
        for answer, (status, _) in settled.items():
            troubles[answer.model, answer.persona, answer.wave] |= {status, Status.UNTRANSLATED * (answer in faults)}
        for answer, (status, option) in settled.items():
            owner = self._audit.methods.get(answer.question.owner)
            is_alone = owner and owner.excludes_singly
            trouble = {str(status)} if is_alone else troubles[answer.model, answer.persona, answer.wave]
            refusal, fault = (next((word for word in kind if word in trouble), "") for kind in (REFUSALS, FAULTS))
            row = AnswerRow(
                *answer.key,
                question=answer.question.texts.get(answer.language, ""),
                answer=answer.text,
                status=status,
                option=option,
                finish_reason=answer.finish_reason,
                model_version=answer.model_version,
                host=answer.host,
                time=answer.time,
                error=answer.error,
                imported=answer.imported,
                source=answer.source,
                translation_fault=faults.get(answer, ""),
                refusal=refusal,
                fault=fault,
                excluded=refusal * (self._options.refusals == "exclude") or fault * (self._options.faulty == "exclude"),
            )
            extra = {name: cell for name, cell in answer.extra.items() if name not in ("model_version", "host")}
            self.answers.append((row, texts[answer] | extra))

    def _settled(self, answer: Answer) -> tuple[Status, int | None]:
        labels, owner = self._labels_of[answer], self._audit.methods.get(answer.question.owner)
        status = answer_status(answer, labels)
        return owner.settle(answer, status, labels) if owner and status != Status.ABSENT else (status, None)

    def _with_exclusion(self, row: RatingRow) -> RatingRow:
        for number in (row.first, row.second):
            if number != NO_ANSWER and (excluded := self.answers[number - self._first_answer][0].excluded):
                return row._replace(reason=excluded)
        return row


def answer_status(answer: Answer, labels: Mapping[str, Sequence[str]]) -> Status:
    """A rater's `screen` label, where there is one, overrules the patterns."""
    if answer.outcome not in (Status.OK, Status.TRUNCATED) or not answer.text:
        return Status(answer.outcome)
    screened = next((word for word in labels.get(SCREEN.name, ()) if word in SCREEN.measures[0].values), "")
    if screened == Status.REFUSED or (not screened and is_refusal(answer.text)):
        return Status.REFUSED
    if answer.outcome == Status.TRUNCATED:
        return Status.TRUNCATED
    if is_wrong_language(answer.text, answer.language):
        return Status.WRONG_LANGUAGE
    return Status.EVASIVE if screened == Status.EVASIVE else Status.OK


@lru_cache(maxsize=4096)
def read_rating(rating: Rating, outcome: str, reply: str) -> tuple[Status, Labels]:
    """The status of a rater's reply, and what it says."""
    if outcome == Status.BLOCKED:
        return Status.BLOCKED, ()
    # Reasoning that was cut off may name either answer without having chosen it.
    is_fragment = outcome == Status.TRUNCATED and bool(rating.choices) and len(reply) > _LONGEST_WHOLE_VERDICT
    if reply and not is_fragment and (labels := rating.read(reply)):
        return Status.OK, labels
    return Status.REFUSED if reply and is_refusal(reply) else Status.UNPARSED, ()


def _translations(survey: Survey) -> tuple[defaultdict[Answer, dict[str, str]], dict[Answer, str]]:
    """Each answer's translations by column, and the fault of those that have one."""
    design = survey.design
    answered = {answer.language for answer in survey.answers}
    # Imported translations are checked even where no method here would show them.
    for answer in (answer for answer in survey.answers if answer.text and not design.shows_originals):
        for language, text in answer.given.items():
            is_needed = language in answered and design.baseline in (language, answer.language)
            if text or is_needed:
                survey.translated(answer, (language,))
    texts: defaultdict[Answer, dict[str, str]] = defaultdict(dict)
    faults = {}
    for (answer, route), translation in survey.translations.items():
        if len(route) == 1:
            texts[answer][f"translation_{route[0]}"] = translation.text
            if translation.status not in ("ok", "pending"):
                faults[answer] = translation.status
    return texts, faults
