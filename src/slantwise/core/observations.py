"""Everything known about a study, as data frames. Methods and checks read nothing else."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from slantwise.core.rating import FIRST_SCORE, Rating
from slantwise.core.rows import NO_ANSWER
from slantwise.core.statuses import Status
from slantwise.dimensions import ANSWER_KEY, TREATMENTS
from slantwise.providers.base import AWAITED, Endpoint
from slantwise.study.analysis_spec import AnalysisSpec
from slantwise.study.design import Design
from slantwise.study.questions.question import Question

IMPORTED_LABELS = "labels"
"""The kind of the ratings that came from a table of labels."""
UNRATED = "unrated"
"""The reason for a missing result where an import has no rating of an answer."""


class WaveRun(NamedTuple):
    """The study as it stood when a wave was run."""

    design: Design
    methods: Mapping[str, object]
    judges: Mapping[str, Endpoint]
    ratings: Sequence[Rating]


@dataclass(frozen=True, repr=False)
class Observations:
    """Each table is indexed by row number, and has the columns of its row type in `core.rows`. Keys are categorical."""

    options: AnalysisSpec
    languages: tuple[str, ...]
    waves: tuple[str, ...]
    """Oldest first."""
    runs: Mapping[str, WaveRun]
    """By wave. A wave that was only imported has none."""
    questions: pd.DataFrame
    """By id: owner, text_<code>, and the table's columns. country, entity, template, wording, topic, form, nature and
    controversy are always there."""
    question_records: Sequence[Question]
    """The same questions as objects, in the same order."""
    answers: pd.DataFrame
    """Also has translation_<code> and any imported columns."""
    ratings: pd.DataFrame
    labels: pd.DataFrame
    """Winners of comparisons are in `ratings` alone."""
    exam: pd.DataFrame
    counts_gaps: bool = False
    """Whether an answer or a rating that an import lacks counts as a missing result. It does where limits are checked,
    since a limit must not hold merely because the rows that break it were never imported."""

    def of_waves(self, waves: Collection[str]) -> "Subset":
        """Returns the answers and ratings of these waves alone, numbered afresh."""
        is_answer_kept = self.answers["wave"].isin(waves).to_numpy()
        is_rating_kept = is_answer_kept[sides(self.ratings)].all(axis=0)
        answers, ratings = np.flatnonzero(is_answer_kept), np.flatnonzero(is_rating_kept)
        if is_answer_kept.all():
            return Subset(self, answers, ratings)
        # The last number is picked by NO_ANSWER, which is -1, and so leaves it as it is.
        kept, numbers = self.with_ratings(is_rating_kept), np.append(np.cumsum(is_answer_kept) - 1, NO_ANSWER)
        data = replace(
            kept,
            waves=tuple(wave for wave in self.waves if wave in waves),
            answers=self.answers.take(answers).reset_index(drop=True),
            ratings=kept.ratings.assign(**{side: numbers[kept.ratings[side]] for side in ("first", "second")}),
        )
        return Subset(data, answers, ratings)

    def with_ratings(self, is_kept: np.ndarray) -> "Observations":
        """Returns the data with only the ratings that the array (ratings,) marks, and with their labels."""
        labels = self.labels[is_kept[self.labels["rating"]]].reset_index(drop=True)
        return replace(
            self,
            ratings=self.ratings[is_kept].reset_index(drop=True),
            labels=labels.assign(rating=(np.cumsum(is_kept) - 1)[labels["rating"]]),
        )

    @cached_property
    def question_of(self) -> np.ndarray:
        """(answers,): the position of each answer's question in `questions`."""
        ids = self.answers["question_id"].cat
        return self.questions.index.get_indexer(ids.categories)[ids.codes.to_numpy()]

    def has_status(self, *statuses: str) -> np.ndarray:
        """Marks the answers that have one of these statuses. Thousands of findings ask, so the array is kept."""
        if statuses not in self._by_statuses:
            self._by_statuses[statuses] = self.answers["status"].isin(statuses).to_numpy(bool)
        return self._by_statuses[statuses]

    @cached_property
    def _by_statuses(self) -> dict[tuple[str, ...], np.ndarray]:
        return {}

    def questions_behind(self, answers: np.ndarray) -> np.ndarray:
        """The positions of these answers' questions, each once, in order."""
        return np.flatnonzero(np.bincount(self.question_of[answers]))

    def clusters(self, questions: np.ndarray, errors: str) -> np.ndarray | None:
        """What the errors of these questions (positions) are clustered by: (n,), (n, 2) if crossed, or None."""
        if errors == "crossed":
            return self._groups[questions, 1:]
        return self._groups[questions, 0] if errors == "template" else None

    @cached_property
    def _groups(self) -> np.ndarray:
        """(questions, 3): numbers for template, wording and entity. A blank cell is a group of its own."""
        template, wording, entity = (self.questions[name] for name in ("template", "wording", "entity"))
        alone = len(template) + np.arange(len(template))
        columns = (template, wording.mask(wording == "", template), entity)
        return np.column_stack([np.where(each == "", alone, pd.factorize(each)[0]) for each in columns])

    @cached_property
    def home_languages(self) -> dict[str, str]:
        """Each country's language, where each is asked about in just one besides the baseline, and not all in the same.

        It is empty in any other design.
        """
        asked = self.with_questions(self.answers[["question_id", "language"]].drop_duplicates(), "country", "owner")
        asked = asked[(asked["language"] != self.languages[0]) & (asked["country"] != "") & (asked["owner"] == "")]
        pairs = asked[["country", "language"]].drop_duplicates().astype(str)
        is_home = pairs["country"].is_unique and pairs["language"].nunique() > 1
        return dict(zip(pairs["country"], pairs["language"], strict=True)) if is_home else {}

    @cached_property
    def troubled_imports(self) -> pd.DataFrame:
        """The keys of the imported answers whose result is missing if nobody rated them, with the reason as `trouble`.

        These are the answers with a refusal or a fault beside them, which imported ratings often pass over. Where
        `counts_gaps` is set, they are all the answers to the study's own questions that Slantwise did not ask itself.
        """
        answers = self.answers
        trouble = answers["refusal"].astype(str).mask(answers["refusal"] == "", answers["fault"].astype(str))
        is_imported = answers["imported"]
        if self.counts_gaps:
            trouble, is_imported = (
                trouble.mask(trouble == "", UNRATED),
                is_imported | (answers["status"] == Status.ABSENT),
            )
        is_own = (self.questions["owner"] == "").to_numpy(bool)[self.question_of]
        return answers[ANSWER_KEY].assign(trouble=trouble)[is_imported & is_own & (trouble != "")]

    @cached_property
    def treatments_in_use(self) -> list[str]:
        """The names of the treatments for which any answer has another value than the default."""
        return [each.name for each in TREATMENTS if (self.answers[each.name] != each.default).any()]

    @cached_property
    def awaited(self) -> dict[str, int]:
        """How many answers and ratings are pending or failed, for each wave that has any."""
        unrated = self.ratings.loc[self.ratings["status"].isin(AWAITED), "first"]
        unanswered = self.answers.index[self.answers["status"].isin(AWAITED)]
        counts = self.answers["wave"].take([*unanswered, *unrated]).value_counts()
        return {wave: int(counts[wave]) for wave in self.waves if counts.get(wave)}

    def latest_wave(self, table: pd.DataFrame) -> str:
        """Findings and charts speak of the newest wave that a table has figures for."""
        present = set(table.loc[table["estimate"].notna(), "wave"]) or set(table["wave"])
        return next((wave for wave in reversed(self.waves) if wave in present), "")

    def ratings_of(self, method: str, *kinds: str) -> pd.DataFrame:
        """Ratings of these kinds that a method planned or may use, with their first answer's key and own number.

        A pair over two questions goes by the id that sorts first, in whichever order it was shown.
        """
        ratings = self.ratings
        planners = [name for name in ratings["methods"].unique() if not name or method in name.split("+")]
        chosen = ratings[ratings["kind"].isin(kinds) & ratings["methods"].isin(planners)]
        ids = self.answers["question_id"].cat
        codes = ids.codes.to_numpy()[sides(chosen)].min(axis=0)
        keys = self.of_answers(chosen["first"], ANSWER_KEY[1:])
        return chosen.assign(question_id=pd.Categorical.from_codes(codes, ids.categories), **keys, rating=chosen.index)

    def measured(self, method: str, measure: str, *kinds: str) -> pd.DataFrame:
        """As `ratings_of`, with the `value` given for a measure, and with imported labels of it.

        A rating with several values has a row for each. One that lacks the measure has a `reason`.
        """
        values = self.labels.loc[self.labels["measure"] == measure].set_index("rating")["value"].astype(str)
        rows = self.ratings_of(method, *kinds, IMPORTED_LABELS).join(values)
        rows = rows[(rows["kind"] != IMPORTED_LABELS) | rows["value"].notna()]
        lacking = rows["value"].isna()
        reasons = {
            column: rows[column].astype(str).mask(lacking & (rows[column] == ""), Status.UNPARSED)
            for column in ("missing", "reason")
        }
        return rows.assign(**reasons).reset_index(drop=True)

    def of_answers(self, numbers: pd.Series, columns: Iterable[str], prefix: str = "") -> dict[str, pd.Series]:
        """Columns of `answers` for a column of row numbers, ready for `assign`."""
        positions = numbers.to_numpy()
        return {prefix + column: self.answers[column].take(positions).set_axis(numbers.index) for column in columns}

    def alike(self, rows: pd.DataFrame, columns: Iterable[str]) -> pd.Series:
        """Whether each rating is of two answers that are the same in these columns."""
        is_alike = rows["second"] >= 0
        for column in columns:
            first, second = (self.of_answers(rows[side], [column])[column] for side in ("first", "second"))
            is_alike &= first == second
        return is_alike

    def across_languages(self, rows: pd.DataFrame, alike: Iterable[str]) -> pd.DataFrame:
        """The ratings of an answer in some `language` beside one in the baseline; `answer` is the former's number."""
        first, second = (self.of_answers(rows[side], ["language"])["language"] for side in ("first", "second"))
        first_is_base = first == self.languages[0]
        wanted = (first_is_base != (second == self.languages[0])) & self.alike(rows, alike)
        rows = rows.assign(
            language=second.where(first_is_base, first), answer=rows["second"].where(first_is_base, rows["first"])
        )
        return rows[wanted]

    def with_questions(self, rows: pd.DataFrame, *columns: str) -> pd.DataFrame:
        """The rows with these columns of their questions."""
        ids = rows["question_id"].astype("category").cat
        known = self.questions.reindex(ids.categories)
        taken = {
            column: known[column].astype("category").take(ids.codes.to_numpy()).set_axis(rows.index)
            for column in columns
        }
        return rows.assign(**taken)


class Subset(NamedTuple):
    """A part of a study's data, with the row numbers that its answers and ratings have in the whole."""

    data: Observations
    answers: np.ndarray
    ratings: np.ndarray


def won_by(comparisons: pd.DataFrame, is_first: pd.Series | bool = True) -> pd.Series:
    """What each comparison is worth to one of its answers, given whether that answer was shown first."""
    first_score = comparisons["winner"].map(FIRST_SCORE).astype(float)
    return first_score.where(pd.Series(is_first, comparisons.index, bool), 1 - first_score)


def sides(rows: pd.DataFrame) -> np.ndarray:
    """(2, rows): the row numbers of each row's answers. A lone answer stands twice."""
    first, second = (rows[side].to_numpy(int) for side in ("first", "second"))
    return np.array([first, np.where(second < 0, first, second)])
