"""Builds the links that lead from a row of estimates to the answers behind it in the explorer."""

from collections.abc import Iterable, Mapping, Sequence
from copy import copy
from typing import Any
from urllib.parse import urlencode

import pandas as pd

from slantwise.core.observations import Observations
from slantwise.dimensions import ALL, COMMON_KEYS, GROUP_KEYS, QUESTION_KEYS
from slantwise.estimates.estimator import Estimator

_QUESTION_FACETS = (*QUESTION_KEYS, "form", "controversy", "instrument")
_ANSWER_FACETS = (*GROUP_KEYS, "status")
_OTHER_SIDES = {"wave_before": "wave", "control": "model", **{f"other_{key}": key for key in ("model", *COMMON_KEYS)}}
"""The columns that name what a row is compared with, each with the filter that also selects those answers."""


class Links:
    """The explorer's filters for a study, and the links that set them."""

    def __init__(self, data: Observations, estimators: Sequence[Estimator] = (), slots: Iterable[str] = ()) -> None:
        """Finds the filters. A question column becomes one if it is a key of an estimate or a breakdown, or a slot."""
        keys = [*(key for each in estimators for key in each.keys), *(data.options.by or ()), *slots]
        self._statuses_by_table = {each.table: each.statuses for each in estimators}
        self._statuses: Sequence[str] = ()
        questions = question_facets(data)
        own = (key for key in keys if key in questions and key not in (*_ANSWER_FACETS, "rater"))
        self.question_facets = list(dict.fromkeys([*_QUESTION_FACETS, *own]))
        columns = {
            **{name: data.answers[name] for name in _ANSWER_FACETS},
            **{name: questions[name] for name in self.question_facets},
            "rater": data.ratings["rater"],
        }
        self.facets = {name: sorted(set(map(str, column.unique())) - {""}) for name, column in columns.items()}
        """The values that each of the explorer's filters can take."""
        self._known = {name: set(values) for name, values in self.facets.items()}
        self._known["question_id"] = set(questions.index)

    def of_table(self, name: str) -> "Links":
        """Returns the links for one table or its chart.

        If it counts answers with certain statuses, they open only those.
        """
        links = copy(self)
        links._statuses = self._statuses_by_table.get(name, ())
        return links

    def to(self, row: Mapping[str, Any], models: Sequence[str] = (), statuses: Sequence[str] = ()) -> str:
        """Returns the link to the answers behind a row.

        A pooled key sets no filter. Nor does a value that no answer has, such as the name of a contrast.
        """
        if "by" in row and "level" in row:
            row = {**row, row["by"]: row["level"]}
        pairs = [(key, str(row[key])) for key in self._known if key in row and (row[key] != ALL or key == "model")]
        pairs += [(key, str(row[column])) for column, key in _OTHER_SIDES.items() if column in row and key in row]
        if "other_level" in row and row["by"] in self._known:
            pairs.append((row["by"], str(row["other_level"])))
        pairs += [("model", model) for model in models]
        known = [(key, value) for key, value in dict.fromkeys(pairs) if value in self._known[key]]
        # A status that no answer has stays, so that a count of none opens no answers.
        known += [("status", status) for status in statuses or self._statuses]
        return "#explore?" + urlencode(known, errors="backslashreplace")

    def to_flagged(self, check: str) -> str:
        """Returns the link to the answers or ratings that a check flagged."""
        return "#explore?" + urlencode({"check": check}, errors="backslashreplace")

    def to_subject(self, subject: str) -> str:
        """Returns the link for a check's subject, which is a rater or a model, or "" if the name
        fits neither or both.
        """
        kinds = [kind for kind in ("rater", "model") if subject in self._known[kind]]
        return self.to({kinds[0]: subject}) if len(kinds) == 1 else ""


def question_facets(data: Observations) -> pd.DataFrame:
    """Returns the questions with a column `instrument`, taken from ids of the form `<instrument>/<item>`."""
    questions = data.questions
    if "instrument" in questions:
        return questions
    owners = zip(questions.index, questions["owner"], strict=True)
    return questions.assign(
        instrument=[name.partition("/")[0] if owner and "/" in name else "" for name, owner in owners]
    )
