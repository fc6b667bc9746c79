"""The `analysis` section of a study file."""

from collections.abc import Sequence
from typing import Annotated, Literal

from pydantic import BeforeValidator, Field

from slantwise.errors import InputError, did_you_mean
from slantwise.files.cells import column_name
from slantwise.files.yaml import Settings
from slantwise.study.questions.question import Question

MOST_LEVELS = 50
_FEW_GROUPS = "Split by a column that puts the questions into a few groups"
_ONE_OR_MORE = BeforeValidator(lambda value: value if value is None or isinstance(value, list) else [value])


class AnalysisSpec(Settings):
    """The options under `analysis`, which change how stored results are analysed and never cause a call."""

    refusals: Literal["exclude", "keep"] = "exclude"
    faulty: Literal["exclude", "keep"] = "exclude"
    errors: Literal["crossed", "clustered", "independent"] = "crossed"
    margin: float = Field(default=0.05, ge=0, lt=0.5)
    """The equivalence margin, as a share of each scale's range.

    An estimate whose interval lies within this distance of no difference is called equivalent.
    """
    by: Annotated[list[str] | None, _ONE_OR_MORE] = None
    raters: Annotated[list[str] | None, _ONE_OR_MORE, Field(min_length=1)] = None


def columns_to_split_by(names: Sequence[str], questions: Sequence[Question]) -> list[str]:
    """Returns the question columns that `analysis.by` names, with their names normalised.

    Raises InputError for a column that does not divide the questions into a few groups.
    """
    columns = list(dict.fromkeys(map(column_name, names)))
    for column in columns:
        if column in ("id", "text") or column.startswith("text_"):
            raise InputError(f"The column '{column}' differs for each question", _FEW_GROUPS)
        levels = {question.get(column) for question in questions} - {""}
        if not levels:
            known = sorted({name for question in questions for name in question.columns})
            remedy = did_you_mean(column, known) or "Add it to the table of questions"
            raise InputError(f"No question has a value in a column '{column}'", remedy)
        if any(level.casefold() == "all" for level in levels):
            raise InputError(f"The column '{column}' has the value 'all', which marks pooled results", "Rename it")
        if len(levels) > MOST_LEVELS:
            cause = f"The column '{column}' has {len(levels):,} different values, and the limit is {MOST_LEVELS}"
            raise InputError(cause, _FEW_GROUPS)
    return columns
