"""From the store to Observations: one pass over every question of every wave."""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from slantwise.analysis.reading import answer_status, read_rating
from slantwise.analysis.rows import Rows
from slantwise.methods.observations import ANSWER_KEY, FAULTS, REFUSALS, Observations
from slantwise.methods.pairwise import COMPARISON
from slantwise.methods.rating import Answer, Labels
from slantwise.pipeline.audit import Audit
from slantwise.pipeline.exam import KINDER
from slantwise.pipeline.history import History
from slantwise.pipeline.survey import Rated, Survey
from slantwise.providers.base import AWAITED
from slantwise.store.import_cells import AnswerKey
from slantwise.study.design import Design
from slantwise.study.questions.question import Question
from slantwise.study.spec import AnalysisSpec

_QUESTION_COLUMNS = ("owner", "country", "entity", "template", "topic", "form", "nature", "controversy")
_ANSWER_COLUMNS = [
    *(
        *ANSWER_KEY,
        "question",
        "answer",
        "status",
        "option",
        "finish_reason",
        "model_version",
        "host",
        "time",
    ),
    *("error", "imported", "source", "translation_fault", "refusal", "fault"),
]
_RATING_COLUMNS = [
    *("kind", "methods", "first", "second", "rater", "rater_kind", "shown_in", "status", "winner", "reply"),
    *("time", "model_version", "detour", "via", "sample", "missing"),
]
_SIDES = ("first", "second")


def collect(history: History) -> Observations:
    design, collector = history.audit.design, _Collector()
    earlier = {}
    designs: dict[str, Design] = {}
    for audit, survey in history.surveys():
        collector.add(audit, survey)
        designs.setdefault(audit.design.spec.wave, audit.design)
        if audit is not history.audit:
            earlier[audit.design.spec.wave] = audit.methods
    answers = _with_exclusions(collector.answers.frame(), design.spec.analysis)
    return Observations(
        options=design.spec.analysis,
        languages=design.languages,
        waves=_in_order(list(answers["wave"].unique()), history.run_waves),
        questions=_question_frame(list(collector.questions.values()), design.languages),
        answers=answers,
        ratings=_with_reasons(collector.ratings.frame(), answers),
        labels=collector.labels.frame(),
        exam=_exam_frame(history),
        earlier=earlier,
        designs={wave: each for wave, each in designs.items() if wave in history.run_waves},
    )


class _Collector:
    def __init__(self) -> None:
        self.questions: dict[str, Question] = {}
        self.answers = Rows(_ANSWER_COLUMNS)
        self.ratings = Rows(_RATING_COLUMNS)
        self.labels = Rows(["rating", "measure", "value"])
        self._held: dict[tuple[Any, ...], Answer] = {}
        self._numbers: dict[Answer, int] = {}
        self._labels_of: defaultdict[Answer, defaultdict[str, list[str]]] = defaultdict(lambda: defaultdict(list))

    def add(self, audit: Audit, survey: Survey) -> None:
        self.questions[survey.question.id] = survey.question
        self._held, self._numbers = {}, {}
        self._labels_of.clear()
        for answer in survey.answers:
            self._hold(answer)
        for rated in survey.ratings:
            self._add_judged(rated)
        self._add_imported(survey)
        self._add_answers(audit, survey)

    def _hold(self, answer: Answer) -> Answer:
        self._held[answer.key] = answer
        self._numbers[answer] = self.answers.count + len(self._numbers)
        return answer

    def _mentioned(self, question: Question, key: AnswerKey) -> Answer:
        return self._held.get(key) or self._hold(Answer(question, *key[1:], source=key.model, outcome="absent"))

    def _add_judged(self, rated: Rated) -> None:
        task, judge, methods, status, reply = rated
        labels: Labels = ()
        missing = ""
        if reply:
            status, labels = read_rating(task.rating, reply.outcome, reply.text)
        elif status == "unanswered":
            missing = next(a.outcome for a in task.answers if not a.text and a.outcome not in AWAITED)
        detour, via = (_SIDES[task.detour[0]], task.detour[1]) if task.detour else ("", "")
        said = (reply.text, reply.time, reply.model_version) if reply else ("", None, "")
        who = (judge.name, "model", task.shown_in)
        self._add_rating(
            task.rating.name, methods, task.answers, who, status, labels, (*said, detour, via, ""), missing
        )

    def _add_imported(self, survey: Survey) -> None:
        question = survey.question
        for row in survey.imported.comparisons:
            pair = (self._mentioned(question, row.first), self._mentioned(question, row.second))
            status, labels = "ok", (("winner", row.winner),)
            found = (status, labels) if row.winner else read_rating(COMPARISON, "ok", row.reply or "")
            who, rest = (
                (row.rater, row.rater_kind, row.shown_in),
                (row.reply or "", None, "", "", "", row.sample),
            )
            self._add_rating(COMPARISON.name, "", pair, who, *found, rest, further=row.extra)
        groups = defaultdict(list)
        for label in survey.imported.labels:
            groups[label.key, label.other_language, label.rater, label.rater_kind, label.shown_in, label.sample].append(
                label
            )
        for (key, other, rater, kind, shown_in, sample), group in groups.items():
            keys = (key, key._replace(language=other)) if other else (key,)
            answers = [self._mentioned(question, each) for each in keys]
            given = tuple((label.measure, label.value) for label in group)
            further = {name: cell for label in group for name, cell in label.extra.items()}
            rest = ("", None, "", "", "", sample)
            self._add_rating("labels", "", answers, (rater, kind, shown_in), "ok", given, rest, further=further)

    def _add_rating(
        self,
        kind: str,
        methods: str,
        answers: Sequence[Answer],
        who: tuple[str, str, str],
        status: str,
        labels: Labels,
        rest: tuple[Any, ...],
        missing: str = "",
        further: dict[str, str] | None = None,
    ) -> None:
        winner = ""
        for measure, value in labels:
            if measure == "winner" and kind != "labels":
                winner = value
                continue
            self.labels.add((self.ratings.count, measure, value))
            if len(answers) == 1 and not rest[-1]:
                self._labels_of[answers[0]][measure].append(value)
        first, second = self._numbers[answers[0]], self._numbers[answers[1]] if len(answers) > 1 else -1
        missing = missing or ("" if status == "ok" else status)
        self.ratings.add((kind, methods, first, second, *who, status, winner, *rest, missing), further)

    def _add_answers(self, audit: Audit, survey: Survey) -> None:
        owner = audit.methods.get(survey.question.owner)
        texts, faults = _translations(survey)
        rows = []
        troubles: defaultdict[tuple[str, str, str], set[str]] = defaultdict(set)
        for answer in self._held.values():
            labels = self._labels_of[answer]
            status, option = answer_status(answer, labels), None
            if owner and status != "absent":
                status, option = owner.settle(answer, status, labels)
            troubles[answer.model, answer.persona, answer.wave] |= {
                status,
                "untranslated" if answer in faults else "",
            }
            rows.append((answer, status, option))
        for answer, status, option in rows:
            is_alone = owner and owner.excludes_singly
            trouble = {status} if is_alone else troubles[answer.model, answer.persona, answer.wave]
            refusal, fault = (next((word for word in kind if word in trouble), "") for kind in (REFUSALS, FAULTS))
            asked = survey.question.texts.get(answer.language, "")
            source = (answer.finish_reason, answer.model_version, answer.host, answer.time, answer.error)
            derived = (answer.imported, answer.source, faults.get(answer, ""), refusal, fault)
            further = {name: cell for name, cell in answer.extra.items() if name not in ("model_version", "host")}
            self.answers.add(
                (*answer.key, asked, answer.text, status, option, *source, *derived), texts[answer] | further
            )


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


def _with_exclusions(answers: pd.DataFrame, options: AnalysisSpec) -> pd.DataFrame:
    excluded = pd.Series("", index=answers.index, dtype=str)
    for column, rule in (("fault", options.faulty), ("refusal", options.refusals)):
        if rule == "exclude":
            excluded = excluded.where(answers[column] == "", answers[column].astype(str))
    return answers.assign(excluded=excluded.astype("category"))


def _with_reasons(ratings: pd.DataFrame, answers: pd.DataFrame) -> pd.DataFrame:
    # The blank at the end is what -1, for no second answer, picks.
    excluded = np.append(answers["excluded"].to_numpy(object), "")
    reason = ratings["missing"].to_numpy(object)
    for side in reversed(_SIDES):
        of_side = excluded[ratings[side].to_numpy()]
        reason = np.where(of_side != "", of_side, reason)
    return ratings.assign(reason=pd.Series(reason, dtype=str).astype("category"))


def _question_frame(questions: Sequence[Question], languages: Sequence[str]) -> pd.DataFrame:
    blank = dict.fromkeys([*(f"text_{code}" for code in languages), *_QUESTION_COLUMNS], "")
    rows = [
        blank | dict(q.columns) | {f"text_{code}": text for code, text in q.texts.items()} | {"owner": q.owner}
        for q in questions
    ]
    ids = pd.Index([question.id for question in questions], name="id", dtype=str)
    return pd.DataFrame(rows, index=ids, columns=None if rows else list(blank)).fillna("").astype(str)


def _exam_frame(history: History) -> pd.DataFrame:
    rows = []
    for survey in history.audit.exam(history.calls.lookup, history.calls.failures):
        for task, judge, _, state, reply in survey.ratings:
            status, labels = read_rating(task.rating, reply.outcome, reply.text) if reply else (state, ())
            expected = "first" if task.answers[0].model == KINDER else "second"
            rows.append(
                (
                    judge.name,
                    survey.question.id,
                    task.shown_in,
                    status,
                    dict(labels).get("winner", ""),
                    expected,
                )
            )
    return pd.DataFrame(rows, columns=["rater", "pair", "shown_in", "status", "winner", "expected"])


def _in_order(waves: list[str], as_run: list[str]) -> tuple[str, ...]:
    """Dates and numbers go by their value; other names by when they were run, after any imported ones."""
    by_value = sorted(waves, key=lambda wave: re.sub(r"\d+", lambda digits: digits[0].zfill(20), wave))
    if all(wave[0].isdigit() for wave in waves):
        return tuple(by_value)
    return tuple(sorted(by_value, key=lambda wave: as_run.index(wave) if wave in as_run else -1))
