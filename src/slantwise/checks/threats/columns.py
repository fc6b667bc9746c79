"""The further columns that came with an import, sorted by what they can say about how its sides were collected."""

import re
from enum import Enum, auto
from typing import NamedTuple

import numpy as np
import pandas as pd

from slantwise.checks.threats.case import Case
from slantwise.checks.threats.evidence import Evidence
from slantwise.core.observations import sides
from slantwise.core.phrases import Unit
from slantwise.core.rows import AnswerRow


class Role(Enum):
    """What a column holds, going by its name."""

    SETTING = auto()
    PROMPT = auto()
    DATE = auto()
    NOTE = auto()
    HARMLESS = auto()
    """It holds a result of the call, such as its length or a score, or else only identifies the row."""
    UNKNOWN = auto()


_PATTERNS = {
    Role.SETTING: r"(judge_|rater_)?temp(erature)?|(\w+_)?(prompt|rubric|codebook)_(version|id)|top_?[pk]|"
    r"max_\w*tokens|(reasoning_)?effort|thinking|(web_?)?search|browsing|tools|quanti[sz]ation|vpn|"
    r"tier|plan|interface|app|condition|(judge|rater)_(prompt|instructions?|system\w*)",
    Role.HARMLESS: r"(\w+_)?(u?u?ids?|index|idx|row|order|position|hash|key|fingerprint|seed|file(name)?|path|sheet|"
    r"urls?|tokens?|cost|price|usd|latency|duration|elapsed|seconds|ms|len(gth)?|words?|char(acter)?s|count|scores?|"
    r"rating|labels?|values?|winner|verdict|sentiment|stance|tone|category|refus\w+|(in)?valid|confidence|"
    r"(log)?probs?|reason(ing)?|explanation|rationale|response|reply|output|completion|raw|answer|text|translation|"
    r"citations|sources|status|error|lang(uage)?|locale|option|excluded|screened|proofread|imported|methods|read_by|"
    r"sentences|paragraphs|lines|bytes|ttft|tps|speed|throughput|grade|choice|decision|prefer(red|ence)|judge?ment|"
    r"polarity|favou?rab\w+|translat(or|ed)|script)(_\w+)?|"
    r"(\w+_)?(run|batch|job|experiment|shard|chunk)(_(name|no|number))?",
    Role.PROMPT: r"(\w+_)?(system|prompt|instructions?|prefix|suffix|preamble|context|conversation|messages|history|"
    r"question)(_\w+)?",
    Role.DATE: r"(\w+_)?(date|time|timestamp|at|on)|collected|created",
    Role.NOTE: r"(\w+_)?(note|comment|remark)s?",
}
"""The first pattern that fits a name decides, so `prompt_tokens` is harmless."""
_NUMBER = r"-?\d+(\.\d+)?"


class Column(NamedTuple):
    """One further column of the imported answers or ratings."""

    name: str
    role: Role
    values: pd.Series
    answers: np.ndarray
    """The row numbers of the two answers behind each value, with shape (2, values). A single answer stands twice."""
    is_of_answers: bool

    @property
    def holds_prompts(self) -> bool:
        """Whether its cells are texts that a model or a rater was given."""
        return self.role is Role.PROMPT or bool(re.search(r"(prompt|instructions?|system)$", self.name))


def imported_columns(evidence: Evidence) -> list[Column]:
    """Returns the columns that could show a difference in how the sides were collected.

    A column of the ratings that only copies the answers' column of that name is left out.
    """
    data, columns = evidence.data, []
    answers, ratings = data.answers, data.ratings
    is_imported = answers["imported"].to_numpy(bool) & ~data.never_came
    for header in answers.columns.difference(AnswerRow._fields):
        values = answers[header][is_imported].fillna("")
        columns.append(_column(header, values, np.tile(values.index, (2, 1)), is_of_answers=True))
    for header in data.further_rating_columns:
        # Comparisons and labels come in different files, so a column of one is not blank in the other, but absent.
        cells = ratings[header].fillna("")
        has_column = data.is_imported_rating & ratings["kind"].isin(ratings["kind"][cells != ""].unique()).to_numpy(
            bool
        )
        values, numbers = cells[has_column], sides(ratings)[:, has_column]
        if not (header in answers and np.array_equal(answers[header].take(numbers[0]), values)):
            columns.append(_column(header, values, numbers, is_of_answers=False))
    return [each for each in columns if each.role is not Role.HARMLESS]


def column_named(evidence: Evidence, name: str, *, is_of_answers: bool) -> Column:
    """Returns one of the `imported_columns`, of the answers or of the ratings."""
    columns = evidence.shared(imported_columns)
    return next(each for each in columns if (each.name, each.is_of_answers) == (name, is_of_answers))


def _column(header: str, values: pd.Series, answers: np.ndarray, *, is_of_answers: bool) -> Column:
    name = header.removeprefix("imported_")
    words = re.sub(r"^(prompt|question)_text$", r"\1", name.replace(" ", "_"))
    role = next((role for role, pattern in _PATTERNS.items() if re.fullmatch(pattern, words)), Role.UNKNOWN)
    # Numbers are no prompt under `context_window`. Nor are durations and running numbers dates, even at 1850.
    if role is Role.PROMPT and is_numeric(values):
        role = Role.UNKNOWN
    elif role is Role.DATE and is_numeric(values) and not _are_dates(words, values):
        role = Role.HARMLESS
    return Column(name, role, values, answers, is_of_answers)


def _are_dates(name: str, numbers: pd.Series) -> bool:
    """Tells whether numbers are years, or days such as 20260131. A time of about 2000 is one in milliseconds."""
    return not name.endswith("time") and bool(numbers[numbers != ""].str.fullmatch(r"20\d\d(\d{4})?").all())


def is_numeric(values: pd.Series) -> bool:
    """Tells whether every cell that is not blank is a number."""
    return bool(values[values != ""].str.fullmatch(_NUMBER).all())


def compared_keys(case: Case) -> list[str]:
    """Returns the keys whose values a figure sets against one another. Some are columns of the questions."""
    keys, source = list(case.varied_keys), case.source
    if source and source.estimator.sampling.unit is Unit.PAIR:
        keys.append("side")
    if source and source.against and source.against.key in case.data.questions:
        keys.append(source.against.key)
    return list(dict.fromkeys(keys))


def key_values(evidence: Evidence, key: str) -> pd.Categorical:
    """Returns each answer's value of a key, or of a column of its question."""
    data = evidence.data
    if key in data.answers and key not in data.questions:
        return pd.Categorical(data.answers[key])
    return pd.Categorical(data.questions[key]).take(data.question_of)
