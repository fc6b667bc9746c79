"""The rubric's scores in sentences."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from slantwise.core.keys import ALL
from slantwise.core.wording import beyond, count, evidence, unclear, under
from slantwise.estimates.cells import estimated
from slantwise.estimates.finding import Finding
from slantwise.estimates.quantity import Quantity
from slantwise.languages import language_name
from slantwise.methods.rubric.ratings import HIGHEST, LOWEST
from slantwise.methods.rubric.tables import from_control


def findings(score: Quantity, latest: pd.DataFrame, controls: Sequence[str]) -> Iterator[Finding]:
    overall = latest[latest["topic"] == ALL].dropna(subset="estimate")
    rows = zip(score.known(overall), estimated(from_control(overall), score.columns), overall["n_blocked"], strict=True)
    for (where, figure, _), (_, gap, _), blocked in rows:
        sentence = (
            f"{where['model']}'s answers in {language_name(where['language'])}{under(where)} scored "
            f"{figure.estimate:.2f} on the rubric of {LOWEST} to {HIGHEST} {evidence(figure, '.2f')}."
        )
        margin = beyond(gap, 0)
        if not np.isnan(gap.estimate):
            size = f"{abs(gap.estimate):.2f} {'higher' if gap.estimate > 0 else 'lower'} than"
            claim = f"That is {size}" if margin else f"There is {unclear(gap)} from"
            sentence += f" {claim} {' and '.join(controls)} on the same questions {evidence(gap, '+.2f')}."
        if blocked:
            sentence += f" The provider blocked {count(blocked, 'answer')}."
        basis = score.basis(where, *(where | {"model": control} for control in controls))
        yield Finding(score.table, sentence, where, figure.n, margin > 0, basis, margin=margin)
