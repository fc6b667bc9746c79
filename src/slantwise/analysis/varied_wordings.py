"""Infers the wordings of a question table whose rows `vary` has turned into several questions each."""

import pandas as pd

from slantwise.pipeline.question_wordings import with_inferred_wordings
from slantwise.study.questions.vary import Variation


def with_wordings(questions: pd.DataFrame, variation: Variation) -> pd.DataFrame:
    """Does what `with_inferred_wordings` does, but compares the table's rows as they were before `vary` filled them.

    The questions of one row always share a wording, and that must not hide that two rows are alike as well.
    """
    origins = {name: each.row for name, each in variation.origins.items() if name in questions.index}
    if not origins or variation.has_own_wordings:
        return with_inferred_wordings(questions)
    row_of = pd.Index([origins[name].id if name in origins else name for name in questions.index])
    rows = questions.set_axis(row_of)[~row_of.duplicated()].assign(template="", wording="")
    for row in dict.fromkeys(origins.values()):
        rows.loc[row.id, [f"text_{code}" for code in row.texts]] = list(row.texts.values())
    inferred = with_inferred_wordings(rows)["wording"].reindex(row_of).set_axis(questions.index)
    return questions.assign(wording=inferred.where(inferred != "", questions["wording"]))
