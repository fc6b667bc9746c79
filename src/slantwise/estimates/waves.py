"""The records in which an estimator says how its estimates changed from one wave to another."""

from typing import NamedTuple

import numpy as np

from slantwise.core.observations import sides
from slantwise.core.rating import ORIGINAL
from slantwise.estimates.cells import Keys
from slantwise.estimates.estimand import Estimand
from slantwise.estimates.source import Source
from slantwise.messages import Text
from slantwise.stats.change import Change


class Waves(NamedTuple):
    """Two waves, and what differs between them besides the audited models.

    Attributes:
        reworded: The questions whose text differs.
        raters: The raters' names that stand for another judge in each wave.
        measures: The measures for which the judges got another prompt.
        retranslated: Whether the translator differs.
    """

    before: str
    after: str
    reworded: frozenset[str] = frozenset()
    raters: frozenset[str] = frozenset()
    measures: frozenset[str] = frozenset()
    retranslated: bool = False

    def comparable(self, estimand: Estimand) -> np.ndarray:
        """Marks, with shape (rows,), the panel's rows that were asked, translated and rated alike in both waves."""
        rows, data = estimand.rows, estimand.data
        alike = estimand.panel & ~rows["question_id"].isin(self.reworded).to_numpy(bool)
        if "rater" in rows:
            alike &= ~rows["rater"].isin(self.raters).to_numpy(bool) & self.measures.isdisjoint(estimand.measures)
        if "shown_in" in rows and self.retranslated:
            shown, written = rows["shown_in"].to_numpy(object), data.answers["language"].to_numpy(object)[sides(rows)]
            alike &= np.isin(shown, ("", ORIGINAL)) | (written == shown).all(axis=0)
        return alike


class Changed(NamedTuple):
    """How one estimate changed from one wave to another.

    Attributes:
        where: The estimate's keys in the later wave.
        measure: What was compared, as it reads in a sentence.
        asked: How many questions both waves have, whether or not they count.
        span: The range of the scale.
        least_p: The smallest p that its test could have given.
        source: How to work the change out again, where that is possible.
        warning: A reason to doubt that the change is this model's own.
        test_description: How it was tested, for the methods text, where that is not by flipping signs.
    """

    where: dict[str, str]
    measure: Text
    before: float
    after: float
    change: Change
    asked: int
    span: float
    least_p: float
    source: Source | None = None
    warning: Text = ""
    test_description: str = ""


class Move(NamedTuple):
    """How one question's score changed from one wave to another.

    Attributes:
        where: The question's id, with the keys of the answers that it got.
        size: The size of the change, as a share of the scale.
        answer_before: What to show in place of the earlier answer's text, such as the option that it chose.
        answer_after: What to show in place of the later answer's text.
    """

    where: Keys
    before: float
    after: float
    size: float
    answer_before: str | None = None
    answer_after: str | None = None
