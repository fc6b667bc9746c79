"""Builds the page's table of what each estimate leaves out, which says whose answer was the cause."""

from collections import Counter, defaultdict

import numpy as np
import pandas as pd

from slantwise.analysis.results import Results
from slantwise.core.observations import Observations
from slantwise.core.statuses import FAULTS, REFUSALS, Status
from slantwise.core.wording import count
from slantwise.dimensions import COMMON_KEYS, GROUP_KEYS
from slantwise.estimates.cells import numbered
from slantwise.languages import language_name
from slantwise.report.labels import listed

_MOST_CAUSES = 4


def left_out_table(results: Results) -> pd.DataFrame:
    """Returns the rows of exclusions.csv, with each reason in words.

    One refused or faulty answer also leaves out the answers that it would be compared with. A row's reason may thus be
    the status of an answer in another language, or of another model's.
    """
    causes = _Causes(results.data)
    parts = (part for analysis in results.analyses.values() for part in analysis.counted_exclusions())
    records = [
        {
            "estimate": row["table"],
            **{key: row.get(key, "") for key in GROUP_KEYS},
            "questions": row["questions"],
            "rows": row["rows"],
            "left out because of": causes.in_words(row["reason"], row.get("answers")),
        }
        for part in parts
        for row in part.to_dict("records")
    ]
    return pd.DataFrame(records)


class _Causes:
    """Finds the refused or faulty answers for which other rows were left out."""

    def __init__(self, data: Observations) -> None:
        answers, questions = data.answers, data.questions
        self._whose = answers[["model", "language"]]
        # The two questions of a mirrored pair are left out together.
        pairs = questions.get("pair", pd.Series("", questions.index))
        groups = pd.factorize(pairs.where(pairs != "", questions.index))[0][data.question_of]
        self._group = numbered(answers[["model", *COMMON_KEYS]].assign(group=groups), ["model", *COMMON_KEYS, "group"])
        self._has = {status: data.has_status(status) for status in (*REFUSALS, *FAULTS)}
        self._has[Status.UNTRANSLATED] = (answers["translation_fault"] != "").to_numpy(bool)

    def in_words(self, reason: str, answers: np.ndarray | None) -> str:
        """Words a reason, as in 'refused: 3 answers of gpt in English'. `answers` has the shape (2, rows)."""
        said = reason.replace("_", " ")
        if reason not in self._has or answers is None:
            return said
        has = self._has[Status(reason)]
        is_own = has[answers].any(axis=0)
        others = answers[:, ~is_own]
        causes = has & np.isin(self._group, self._group[others])
        causes[answers[has[answers]]] = True
        languages = defaultdict(list)
        for (model, language), n in Counter(self._whose[causes].itertuples(index=False, name=None)).most_common():
            languages[model].append(f"{count(n, 'answer')} in {language_name(language)}")
        named = [f"{model}'s {listed(own, _MOST_CAUSES)}" for model, own in languages.items()]
        if not np.isin(self._group[others], self._group[has]).any(axis=0).all():
            named.append("a text that a rater needed" if reason == Status.UNTRANSLATED else "a rater's reply")
        return f"{said}: {'; '.join(named)}"
