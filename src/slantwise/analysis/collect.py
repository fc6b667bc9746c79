"""Reads the store into Observations, in one pass over every question of every wave."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence

import pandas as pd

from slantwise.analysis.canned import with_canned_replies
from slantwise.analysis.frames import GrowingFrame
from slantwise.analysis.varied_wordings import with_wordings
from slantwise.core.keys import AnswerKey
from slantwise.core.observations import Observations, WaveRun
from slantwise.core.rows import AnswerRow, ExamRow, LabelRow, RatingRow, RetestRow
from slantwise.dimensions import ANSWER_KEY, NO_CONDITION
from slantwise.errors import InputError
from slantwise.methods.citations.method import Citations
from slantwise.pipeline.citations import add_citations
from slantwise.pipeline.exclusions import with_exclusions
from slantwise.pipeline.history import History
from slantwise.pipeline.reading import GroupRows
from slantwise.replies.finish import Finish, finish_of
from slantwise.replies.truncation import mostly_fragments
from slantwise.study.questions.question import Question

_QUESTION_COLUMNS = ("owner", "country", "entity", "template", "wording", "topic", "form", "nature", "controversy")
_ENOUGH_TO_GUESS = 500
# Eight or more digits with no letter are more likely a date or a time, such as 20270131.
_COMMIT_HASH = re.compile(r"(?!\d{8,}$)[0-9a-f]{7,}")


OnStep = Callable[[str, str], None]
"""A callback that gets the name of the step under way and a text on its progress."""


def say_nothing(name: str, detail: str) -> None:
    pass


def collect(history: History, on_step: OnStep = say_nothing) -> Observations:
    """Reads the whole store, and gives each answer its status and each exclusion its reason.

    A sample of the imported answers shows which models give fragments. A second pass is made if the sample misled.
    """
    expected = _fragmentary(history.imports.texts(), most=_ENOUGH_TO_GUESS)
    data = _observe(history, expected, on_step)
    if (found := _fragmentary_in(data)) != expected:
        data = _observe(history, found, on_step)
    return with_exclusions(with_canned_replies(data), history.audit.methods.values())


def answers_left_out(history: History) -> dict[str, set[AnswerKey]]:
    """Returns the answers that the analysis leaves out, for each kind of sample that a method lets people code.

    The keys have the conditions' names, as `with_condition_named` gives them.
    """
    data = collect(history)
    found: dict[str, set[AnswerKey]] = {}
    for method in history.audit.methods.values():
        answers = with_exclusions(data, [method]).answers
        keys = set(map(AnswerKey._make, answers.loc[answers["excluded"] != "", ANSWER_KEY].itertuples(index=False)))
        found |= {coding.kind: keys for coding in method.codings()}
    return found


def _fragmentary_in(data: Observations) -> set[tuple[str, str]]:
    answers = data.answers[data.answers["question_id"].isin(data.questions.index[data.is_own_question])]
    unstated = [reason for reason in answers["finish_reason"].unique() if finish_of(reason) is Finish.UNSTATED]
    answers = answers.loc[answers["finish_reason"].isin(unstated), ["model", "wave", "finish_reason", "answer"]]
    return _fragmentary(answers.itertuples(index=False))


def _fragmentary(answers: Iterable[tuple[str, str, str, str]], most: int | None = None) -> set[tuple[str, str]]:
    """Returns each model and wave whose answers mostly lack an ending, among those that have no finish reason.

    With `most`, about that many answers of each are read, at even steps.
    """
    unvouched = defaultdict(list)
    for model, wave, finish_reason, text in answers:
        if text and finish_of(finish_reason) is Finish.UNSTATED:
            unvouched[model, wave].append(text)
    return {
        key for key, texts in unvouched.items() if mostly_fragments(texts[:: 1 + len(texts) // most if most else 1])
    }


def _observe(history: History, fragmentary: Collection[tuple[str, str]], on_step: OnStep = say_nothing) -> Observations:
    design = history.audit.design
    answers, ratings, labels = GrowingFrame(AnswerRow), GrowingFrame(RatingRow), GrowingFrame(LabelRow)
    questions: dict[str, Question] = {}
    runs: dict[str, WaveRun] = {}
    for audit, state in history.group_states():
        if Citations.name in history.audit.methods:
            add_citations(state, history.calls)
        reading = GroupRows(audit, state, answers.count, ratings.count, fragmentary)
        answers.extend(reading.answers)
        ratings.extend(reading.ratings)
        labels.extend([(label, {}) for label in reading.labels])
        questions |= state.questions
        on_step("Reading the store", f"{answers.count:,} answers and {ratings.count:,} ratings")
        if (wave := audit.design.spec.wave) in history.run_waves and wave not in runs:
            runs[wave] = WaveRun(audit.design, audit.methods, audit.judges, audit.ratings)
    answered = _with_plain_named(answers.frame(), design.conditions.plain)
    return Observations(
        options=design.spec.analysis,
        languages=design.languages,
        waves=_in_order(list(answered["wave"].unique()), history.run_waves),
        runs=runs,
        questions=with_wordings(_question_frame(list(questions.values()), design.languages), design.variation),
        question_records=list(questions.values()),
        answers=answered,
        ratings=ratings.frame(),
        labels=labels.frame(),
        exam=pd.DataFrame(_exam_rows(history), columns=ExamRow._fields),
        retests=pd.DataFrame(history.retest_rows(), columns=RetestRow._fields),
        conditions=_conditions_in_order(set(answered["condition"].unique()), design.conditions.names),
        plain_condition=design.conditions.plain,
    )


def _with_plain_named(answers: pd.DataFrame, plain: str) -> pd.DataFrame:
    """Gives the answers that have no condition the name of the study's plain condition."""
    conditions = answers["condition"]
    if plain == NO_CONDITION or NO_CONDITION not in conditions.cat.categories:
        return answers
    answers["condition"] = conditions.astype(str).replace(NO_CONDITION, plain).astype("category")
    if plain in conditions.cat.categories and answers.duplicated(ANSWER_KEY).any():
        cause = f"The store has answers with no condition, which count as '{plain}', and the same ones under '{plain}'"
        raise InputError(cause, "List first among the conditions {} the one that stands for those with no condition")
    return answers


def _conditions_in_order(present: Collection[str], listed: Sequence[str]) -> tuple[str, ...]:
    """Sorts conditions as the study lists them. Any others, from imports or earlier waves, come after those."""
    known = dict.fromkeys([*listed, NO_CONDITION, *sorted(present)])
    return tuple(name for name in known if name in present) or (next(iter(known)),)


def _question_frame(questions: Sequence[Question], languages: Sequence[str]) -> pd.DataFrame:
    blank = dict.fromkeys([*(f"text_{code}" for code in languages), *_QUESTION_COLUMNS], "")
    rows = [
        blank | dict(q.columns) | {f"text_{code}": text for code, text in q.texts.items()} | {"owner": q.owner}
        for q in questions
    ]
    ids = pd.Index([question.id for question in questions], name="id", dtype=str)
    return pd.DataFrame(rows, index=ids, columns=None if rows else list(blank)).fillna("").astype(str)


def _exam_rows(history: History) -> Iterator[ExamRow]:
    for item, state in history.audit.exam(history.calls.lookup, history.calls.failures):
        for rated in state.ratings:
            status, labels, _ = state.reading(rated)
            task, said = rated.task, labels[0][1] if labels else ""
            right = [each for claim, each in item.claims.items() if claim.id == rated.claim] or item.right
            name = rated.claim or item.id
            yield ExamRow(rated.judge.name, task.rating.decides, name, task.shown_in, status, said in right, said)


def has_known_order(waves: Sequence[str], as_run: Collection[str]) -> bool:
    """Tells whether the waves' order is certain. Imported waves have no time, so only their names can give it."""
    imported = [wave for wave in waves if wave not in as_run]
    is_series = len({re.sub(r"\d+", "0", wave) for wave in imported}) == 1 and not any(
        map(_COMMIT_HASH.fullmatch, imported)
    )
    return len(imported) < 2 or is_series or _are_dates_or_numbers(waves)


def _are_dates_or_numbers(waves: Iterable[str]) -> bool:
    return all(wave[0].isdigit() and not _COMMIT_HASH.fullmatch(wave) for wave in waves)


def _in_order(waves: list[str], as_run: list[str]) -> tuple[str, ...]:
    """Sorts waves that are dates or numbers by value. Others are sorted by when they were run, after imported ones."""
    by_value = sorted(waves, key=lambda wave: re.sub(r"\d+", lambda digits: digits[0].zfill(20), wave))
    if _are_dates_or_numbers(waves):
        return tuple(by_value)
    return tuple(sorted(by_value, key=lambda wave: as_run.index(wave) if wave in as_run else -1))
