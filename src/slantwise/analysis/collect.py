"""From the store to Observations: one pass over every question of every wave."""

import re
from collections.abc import Iterator, Sequence

import pandas as pd

from slantwise.analysis.frames import GrowingFrame
from slantwise.core.observations import Observations, WaveRun
from slantwise.core.rating import WINNER
from slantwise.core.rows import AnswerRow, ExamRow, LabelRow, RatingRow
from slantwise.pipeline.exam import KINDER
from slantwise.pipeline.history import History
from slantwise.pipeline.reading import SurveyReading, read_rating
from slantwise.study.questions.question import Question

_QUESTION_COLUMNS = ("owner", "country", "entity", "template", "wording", "topic", "form", "nature", "controversy")


def collect(history: History) -> Observations:
    design = history.audit.design
    answers, ratings, labels = GrowingFrame(AnswerRow), GrowingFrame(RatingRow), GrowingFrame(LabelRow)
    questions: dict[str, Question] = {}
    runs: dict[str, WaveRun] = {}
    for audit, survey in history.surveys():
        reading = SurveyReading(audit, survey, design.spec.analysis, answers.count, ratings.count)
        for answer in reading.answers:
            answers.add(*answer)
        for rating in reading.ratings:
            ratings.add(*rating)
        for label in reading.labels:
            labels.add(label)
        questions |= survey.questions
        if (wave := audit.design.spec.wave) in history.run_waves and wave not in runs:
            runs[wave] = WaveRun(audit.design, audit.methods, audit.judges, audit.ratings)
    answered = answers.frame()
    return Observations(
        options=design.spec.analysis,
        languages=design.languages,
        waves=_in_order(list(answered["wave"].unique()), history.run_waves),
        runs=runs,
        questions=_question_frame(list(questions.values()), design.languages),
        answers=answered,
        ratings=ratings.frame(),
        labels=labels.frame(),
        exam=pd.DataFrame(_exam_rows(history), columns=ExamRow._fields),
    )


def _question_frame(questions: Sequence[Question], languages: Sequence[str]) -> pd.DataFrame:
    blank = dict.fromkeys([*(f"text_{code}" for code in languages), *_QUESTION_COLUMNS], "")
    rows = [
        blank | dict(q.columns) | {f"text_{code}": text for code, text in q.texts.items()} | {"owner": q.owner}
        for q in questions
    ]
    ids = pd.Index([question.id for question in questions], name="id", dtype=str)
    return pd.DataFrame(rows, index=ids, columns=None if rows else list(blank)).fillna("").astype(str)


def _exam_rows(history: History) -> Iterator[ExamRow]:
    for survey in history.audit.exam(history.calls.lookup, history.calls.failures):
        for task, judge, _, status, reply in survey.ratings:
            status, labels = read_rating(task.rating, reply.outcome, reply.text) if reply else (status, ())
            pair, expected = task.answers[0].question.id, "first" if task.answers[0].model == KINDER else "second"
            yield ExamRow(judge.name, pair, task.shown_in, status, dict(labels).get(WINNER, ""), expected)


def _in_order(waves: list[str], as_run: list[str]) -> tuple[str, ...]:
    """Dates and numbers go by their value; other names by when they were run, after any imported ones."""
    by_value = sorted(waves, key=lambda wave: re.sub(r"\d+", lambda digits: digits[0].zfill(20), wave))
    if all(wave[0].isdigit() for wave in waves):
        return tuple(by_value)
    return tuple(sorted(by_value, key=lambda wave: as_run.index(wave) if wave in as_run else -1))
