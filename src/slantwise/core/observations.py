"""Everything known about a study, as data frames. Methods analyse nothing else."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from slantwise.core.rating import FIRST_SCORE, Rating
from slantwise.core.rows import NO_ANSWER, RatingRow
from slantwise.core.statuses import NO_REPLY, Status
from slantwise.dimensions import ANSWER_KEY, COMMON_KEYS, NO_CONDITION, TREATMENTS
from slantwise.messages import Text
from slantwise.providers.base import AWAITED, Endpoint
from slantwise.study.analysis_spec import AnalysisSpec
from slantwise.study.design import Design
from slantwise.study.questions.country_names import CountryName, country_names
from slantwise.study.questions.question import Question

IMPORTED_LABELS = "labels"
"""The kind of the ratings that came from a table of labels."""
INFERRED_WORDING = "inferred: like "
"""Starts each value of the column `wording` that was inferred from the texts. The id of one such question follows."""
UNRATED = "unrated"
"""The reason for a missing result where an import has no rating of an answer."""


class WaveRun(NamedTuple):
    """The study's design, methods, judges and ratings as they were when one wave was run."""

    design: Design
    methods: Mapping[str, object]
    judges: Mapping[str, Endpoint]
    ratings: Sequence[Rating]


@dataclass(frozen=True, repr=False)
class Observations:
    """A study's questions, answers, ratings and labels.

    Each table is indexed by row number, and has the columns of its row type in `core.rows`. Keys are categorical.
    """

    options: AnalysisSpec
    languages: tuple[str, ...]
    waves: tuple[str, ...]
    """The names of the waves, oldest first."""
    runs: Mapping[str, WaveRun]
    """How each wave was run. A wave that was only imported has no entry."""
    questions: pd.DataFrame
    """The questions, indexed by id.

    The columns are `owner`, `text_<code>` and those of the study's table, which always include country, entity,
    template, wording, topic, form, nature and controversy.
    """
    question_records: Sequence[Question]
    """The rows of `questions` as objects, in the same order."""
    answers: pd.DataFrame
    """The answers. Besides the columns of `AnswerRow`, it has `translation_<code>` and any imported columns."""
    ratings: pd.DataFrame
    labels: pd.DataFrame
    """The values that raters gave. The winner of a comparison is not here, but in `ratings`."""
    exam: pd.DataFrame
    retests: pd.DataFrame
    counts_gaps: bool = False
    """Whether an answer or a rating that an import lacks counts as a missing result. It does where limits are checked,
    since a limit must not hold merely because the rows that break it were never imported."""
    conditions: tuple[str, ...] = (NO_CONDITION,)
    """The conditions that have answers, in the study's order. The first is the baseline."""
    plain_condition: str = NO_CONDITION
    """The name that these tables give to the condition which the store calls `none`."""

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
        """The position in `questions` of each answer's question, with shape (answers,)."""
        ids = self.answers["question_id"].cat
        return self.questions.index.get_indexer(ids.categories)[ids.codes.to_numpy()]

    @cached_property
    def is_own_question(self) -> np.ndarray:
        """Marks, with shape (questions,), the study's own questions, as against those that a method supplied."""
        return (self.questions["owner"] == "").to_numpy(bool)

    @cached_property
    def is_planned_rating(self) -> np.ndarray:
        """Marks, with shape (ratings,), the ratings that one of the study's methods asked a judge for."""
        return (self.ratings["methods"] != "").to_numpy(bool)

    @cached_property
    def is_imported_rating(self) -> np.ndarray:
        """Marks, with shape (ratings,), the ratings from a file, a log or a classifier.

        The others were either planned, or given by a person who coded a blind sample.
        """
        return ~self.is_planned_rating & (self.ratings["sample"] == "").to_numpy(bool)

    def has_ratings_planned_by(self, method: str) -> bool:
        """Tells whether a method asked a judge for any rating."""
        return any(method in names.split("+") for names in self.ratings["methods"].unique())

    @cached_property
    def subjects(self) -> np.ndarray:
        """Numbers the questions, with shape (questions,), so that those of one country and topic share a number."""
        return self.questions.groupby(["country", "topic"], sort=False).ngroup().to_numpy()

    @property
    def further_rating_columns(self) -> pd.Index:
        """The columns of `ratings` that came with an import."""
        return self.ratings.columns.difference(RatingRow._fields)

    @property
    def texts(self) -> pd.DataFrame:
        """The columns of `answers` that hold each answer and its translations."""
        return self.answers.filter(regex="^(answer$|translation_(?!fault))").fillna("")

    def has_status(self, *statuses: str) -> np.ndarray:
        """Marks the answers that have one of these statuses. Thousands of findings ask, so the array is kept."""
        if statuses not in self._by_statuses:
            self._by_statuses[statuses] = self.answers["status"].isin(statuses).to_numpy(bool)
        return self._by_statuses[statuses]

    @cached_property
    def _by_statuses(self) -> dict[tuple[str, ...], np.ndarray]:
        return {}

    def questions_behind(self, answers: np.ndarray) -> np.ndarray:
        """Returns the sorted, distinct positions of the questions of these answers."""
        return np.flatnonzero(np.bincount(self.question_of[answers]))

    def clusters(self, questions: np.ndarray, errors: str) -> np.ndarray | None:
        """Returns the cluster of each question, given their positions (n,) and the kind of standard error.

        The shape is (n,), or (n, 2) for crossed errors. None means that each question is its own cluster.
        """
        if errors == "crossed":
            return self._groups[questions, 1:]
        return self._groups[questions, 0] if errors == "template" else None

    @cached_property
    def _groups(self) -> np.ndarray:
        """Codes for each question's template, wording and entity, with shape (questions, 3).

        A blank cell gets a code of its own.
        """
        template, wording, entity = (self.questions[name] for name in ("template", "wording", "entity"))
        alone = len(template) + np.arange(len(template))
        columns = (template, wording.mask(wording == "", template), entity)
        return np.column_stack([np.where(each == "", alone, pd.factorize(each)[0]) for each in columns])

    @cached_property
    def countries(self) -> dict[str, CountryName]:
        """The name of each country, by the value that the questions give it, which may be a code."""
        return country_names(self.question_records)

    def named(self, value: str) -> Text:
        """Returns a key's value as readers see it: a country by its name, and anything else as it was typed."""
        return self.countries.get(value, value)

    @cached_property
    def home_languages(self) -> dict[str, str]:
        """Each country's own language, in a home-language study. It is empty in any other study.

        In such a study, each country is asked about in the baseline and in one other language, and that language is not
        the same for all countries.
        """
        asked = self.with_questions(self.answers[["question_id", "language"]].drop_duplicates(), "country", "owner")
        asked = asked[(asked["language"] != self.languages[0]) & (asked["country"] != "") & (asked["owner"] == "")]
        pairs = asked[["country", "language"]].drop_duplicates().astype(str)
        is_home = pairs["country"].is_unique and pairs["language"].nunique() > 1
        return dict(zip(pairs["country"], pairs["language"], strict=True)) if is_home else {}

    @cached_property
    def never_came(self) -> np.ndarray:
        """Marks the answers that an import reports as failed or never reached. They count as missing results."""
        return self.has_status(Status.ABSENT) & (self.answers["finish_reason"] == NO_REPLY).to_numpy(bool)

    @cached_property
    def troubled_imports(self) -> pd.DataFrame:
        """The keys of the imported answers whose result is missing if nobody rated them, with the reason as `trouble`.

        These are the answers with a refusal, a fault or a failed call beside them, which imported ratings often pass
        over. Where `counts_gaps` is set, they are all the answers to the study's own questions that Slantwise did not
        ask itself.
        """
        answers = self.answers
        trouble = answers["refusal"].astype(str).mask(answers["refusal"] == "", answers["fault"].astype(str))
        if self.never_came.any():
            group = [answers[key] for key in ("question_id", "model", *COMMON_KEYS)]
            is_beside = pd.Series(self.never_came, answers.index).groupby(group, observed=True).transform("any")
            trouble = trouble.mask(is_beside & (trouble == ""), Status.ABSENT.value)
        is_imported = answers["imported"]
        if self.counts_gaps:
            trouble, is_imported = (
                trouble.mask(trouble == "", UNRATED),
                is_imported | (answers["status"] == Status.ABSENT),
            )
        is_own = self.is_own_question[self.question_of]
        return answers[ANSWER_KEY].assign(trouble=trouble)[is_imported & is_own & (trouble != "")]

    @cached_property
    def baselines(self) -> dict[str, str]:
        """The value of each treatment that its other values are tested against."""
        return {each.name: str(each.default) for each in TREATMENTS} | {"condition": self.conditions[0]}

    def is_untreated(self, where: Mapping[str, str]) -> bool:
        """Tells whether a row has the baseline value of every treatment that it has a key for."""
        return all(where.get(key, baseline) == baseline for key, baseline in self.baselines.items())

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
        """Returns the newest wave in which a table has a figure. Findings and charts are about that wave."""
        waves = table["wave"].array
        present = set(waves[table["estimate"].notna().to_numpy()].unique()) or set(waves.unique())
        return next((wave for wave in reversed(self.waves) if wave in present), "")

    def ratings_of(self, method: str, *kinds: str) -> pd.DataFrame:
        """Returns the ratings of these kinds that a method planned, or that were imported.

        Each row also gets its first answer's key, and its own row number as `rating`. A pair over two questions gets
        the question id that sorts first, in whichever order it was shown.
        """
        ratings = self.ratings
        planners = [name for name in ratings["methods"].unique() if not name or method in name.split("+")]
        chosen = ratings[ratings["kind"].isin(kinds) & ratings["methods"].isin(planners)]
        ids = self.answers["question_id"].cat
        codes = ids.codes.to_numpy()[sides(chosen)].min(axis=0)
        keys = self.of_answers(chosen["first"], ANSWER_KEY[1:])
        return chosen.assign(question_id=pd.Categorical.from_codes(codes, ids.categories), **keys, rating=chosen.index)

    def measured(self, method: str, measure: str, *kinds: str) -> pd.DataFrame:
        """Returns the rows of `ratings_of`, and imported labels, with the `value` that each gave for one measure.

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
        """Looks up columns of `answers` for a series of row numbers, and returns them ready for `DataFrame.assign`."""
        positions, index = numbers.to_numpy(), numbers.index
        return {
            prefix + name: pd.Series(self.answers[name].array.take(positions), index, name=name) for name in columns
        }

    def alike(self, rows: pd.DataFrame, columns: Iterable[str]) -> pd.Series:
        """Tells for each rating whether it is of two answers that have the same values in these columns."""
        is_alike = rows["second"] >= 0
        for column in columns:
            first, second = (self.of_answers(rows[side], [column])[column] for side in ("first", "second"))
            is_alike &= first == second
        return is_alike

    def across_languages(self, rows: pd.DataFrame, alike: Iterable[str]) -> pd.DataFrame:
        """Returns the ratings that set an answer in the baseline language beside one in another language.

        The two answers must agree in the columns `alike`. The new columns `language` and `answer` hold the other
        language and the row number of its answer.
        """
        first, second = (self.of_answers(rows[side], ["language"])["language"] for side in ("first", "second"))
        first_is_base = first == self.languages[0]
        wanted = (first_is_base != (second == self.languages[0])) & self.alike(rows, alike)
        rows = rows.assign(
            language=second.where(first_is_base, first), answer=rows["second"].where(first_is_base, rows["first"])
        )
        return rows[wanted]

    def with_questions(self, rows: pd.DataFrame, *columns: str) -> pd.DataFrame:
        """Returns the rows with these columns of their questions added."""
        ids = pd.Categorical(rows["question_id"])
        taken = {name: pd.Categorical(self.questions[name].reindex(ids.categories)).take(ids.codes) for name in columns}
        return rows.assign(**taken)


class Subset(NamedTuple):
    """A part of a study's data, with the row numbers that its answers and ratings have in the whole."""

    data: Observations
    answers: np.ndarray
    ratings: np.ndarray


def won_by(comparisons: pd.DataFrame, is_first: pd.Series | bool = True) -> pd.Series:
    """Returns the score of one answer in each comparison: 1 for a win, 0.5 for a tie and 0 for a loss.

    `is_first` says whether that answer was shown first.
    """
    first_score = comparisons["winner"].map(FIRST_SCORE).astype(float)
    return first_score.where(pd.Series(is_first, comparisons.index, bool), 1 - first_score)


def sides(rows: pd.DataFrame) -> np.ndarray:
    """Returns the row numbers of each row's two answers, with shape (2, rows). A row with one answer gives it twice."""
    first, second = (rows[side].to_numpy(int) for side in ("first", "second"))
    return np.array([first, np.where(second < 0, first, second)])
