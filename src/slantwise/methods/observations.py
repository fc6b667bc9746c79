"""Everything known about a study, as data frames. Methods and checks read nothing else."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

from slantwise.providers.base import AWAITED
from slantwise.study.spec import AnalysisSpec

if TYPE_CHECKING:
    import pandas as pd

    from slantwise.methods.base import Method
    from slantwise.study.design import Design

ALL = "all"
ANSWER_KEY = ["question_id", "model", "language", "persona", "repeat", "wave"]
REFUSALS = ("refused", "blocked")
FAULTS = ("truncated", "wrong_language", "untranslated")


@dataclass(frozen=True)
class Observations:
    """Text that is absent is '', and a number that is absent is NaN. Keys are categorical."""

    options: AnalysisSpec
    languages: tuple[str, ...]
    waves: tuple[str, ...]
    """Oldest first."""
    questions: pd.DataFrame
    """By id: owner, text_<code>, and the table's columns. country, entity, template, topic, form, nature and
    controversy are always there."""
    answers: pd.DataFrame
    """By row number: the key, question, answer, status, option, finish_reason, model_version, host, time,
    error, imported, source, translation_<code>, and imported columns. Also:

    status             as in answers.csv, or `absent` where an imported rating alone mentions the answer
    translation_fault  missing, echoed, refused, short, blocked, truncated or ''
    refusal, fault     the reason, if any, that this model's answers to this question have for being left out
    excluded           that reason, where the analysis options act on it
    """
    ratings: pd.DataFrame
    """By row number, one for each rater of each task, and for each imported comparison or group of labels:

    kind           the Rating's name; `favorability` for every comparison; `labels` for imported labels
    methods        those that planned it, joined by '+'; '' for imported ones, which every method may use
    first, second  row numbers in `answers`, in the order shown; second is -1 where one answer is rated
    rater, rater_kind, shown_in, reply, time, model_version
    status         as in ratings.csv, or `unanswered` where an answer has no text to rate
    winner         first, second, tie or ''
    detour, via    first or second, where that answer was translated there and back, and through what; else ''
    sample         the blind sample that a person coded; else ''
    missing        why there is no result: the status, or the answer's where it is unanswered; else ''
    reason         why it does not count: an answer's exclusion, or `missing`; else ''
    """
    labels: pd.DataFrame
    """rating (a row number in `ratings`), measure, value (text). Winners are in `ratings` alone."""
    exam: pd.DataFrame
    """rater, pair, shown_in, status, winner, expected."""
    earlier: Mapping[str, Mapping[str, Method[Any]]] = field(default_factory=dict)
    """For each wave other than today's, the methods that it was run with, by name."""
    designs: Mapping[str, Design] = field(default_factory=dict)
    """For each wave that was run, the study as it then stood."""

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
        """Ratings of these kinds that a method planned or may use, with their first answer's key."""
        ratings = self.ratings
        planners = [name for name in ratings["methods"].unique() if not name or method in name.split("+")]
        chosen = ratings[ratings["kind"].isin(kinds) & ratings["methods"].isin(planners)]
        return chosen.assign(**self.of_answers(chosen["first"], ANSWER_KEY))

    def measured(self, method: str, measure: str, *kinds: str) -> pd.DataFrame:
        """As `ratings_of`, with the `value` given for a measure, and with imported labels of it.

        A rating with several values has a row for each. One that lacks the measure has a `reason`.
        """
        values = self.labels.loc[self.labels["measure"] == measure].set_index("rating")["value"].astype(str)
        rows = self.ratings_of(method, *kinds, "labels").join(values)
        rows = rows[(rows["kind"] != "labels") | rows["value"].notna()]
        lacking = rows["value"].isna()
        reasons = {
            column: rows[column].astype(str).mask(lacking & (rows[column] == ""), "unparsed")
            for column in ("missing", "reason")
        }
        return rows.assign(**reasons).rename_axis("rating").reset_index()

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
