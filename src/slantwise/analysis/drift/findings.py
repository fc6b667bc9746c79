"""Drift in sentences and charts."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from slantwise.core.charts import Lines
from slantwise.core.keys import ALL
from slantwise.core.wording import count, under
from slantwise.estimates.basis import Basis
from slantwise.estimates.cells import Keys, subjects
from slantwise.estimates.estimator import Changed, Estimator
from slantwise.estimates.finding import Finding
from slantwise.languages import language_name
from slantwise.stats.estimate import ALPHA
from slantwise.study.design import NO_PERSONA

_MOST_HEADLINES = 5


class TestedChange(NamedTuple):
    estimator: Estimator
    changed: Changed
    p_adjusted: float
    """NaN where it was not tested."""

    @property
    def where(self) -> dict[str, str]:
        return {"table": self.estimator.table, **self.changed.where}

    @property
    def share_of_range(self) -> float:
        return abs(self.changed.change.difference.estimate) / self.changed.span if self.changed.span else np.nan

    def basis(self, before: str) -> Basis:
        return self.estimator.basis(self.changed.where, self.changed.where | {"wave": before})


def subject(where: Keys) -> str:
    """'refusals, China': the table, and the keys that are neither pooled nor blank."""
    return ", ".join([where["table"], *subjects(where).values()])


def change_findings(changes: Sequence[TestedChange], before: str, after: str) -> Iterator[Finding]:
    """The clear changes of one pair of waves, greatest first; and for each other model, that there was none."""
    tested = [each for each in changes if not np.isnan(each.p_adjusted)]
    when = f"From wave {before} to wave {after}"
    clear = sorted((each for each in tested if each.p_adjusted < ALPHA), key=lambda each: -each.share_of_range)
    for place, each in enumerate(clear):
        where, figure = each.where | {"wave_before": before}, each.changed.change.difference
        sentence = (
            f"{when}, {where['model']}'s {each.changed.measure} in {language_name(where['language'])}{under(where)} "
            f"({subject(where)}) {'rose' if figure.estimate > 0 else 'fell'}, a change of "
            f"{figure.estimate:+.{each.estimator.decimals}f} {each.estimator.evidence(figure)}, with an adjusted p "
            f"of {each.p_adjusted:.2g}."
        )
        leads = place < _MOST_HEADLINES
        yield Finding("drift", sentence, where, figure.n, True, each.basis(before), leads, each.share_of_range)
    for model in sorted({each.where["model"] for each in tested} - {each.where["model"] for each in clear}):
        own = [each for each in tested if each.where["model"] == model]
        n = max(each.changed.change.difference.n for each in own)
        sentence = (
            f"{when}, {model} showed no clear change in any of {count(len(own), 'estimate')} "
            f"(least adjusted p {min(each.p_adjusted for each in own):.2g}; up to {count(n, 'question')} each)."
        )
        cells = [{"model": model, "wave": wave} for wave in (before, after)]
        basis = Basis.joined(estimator.basis(*cells) for estimator in {each.estimator for each in own})
        yield Finding("drift", sentence, cells[1], n, False, basis)
    if not tested:
        sentence = f"{when}, nothing could be tested: no model has results for enough of the same questions in both."
        yield Finding("drift", sentence, {"wave": after}, 0, False)


def lines(estimator: Estimator, table: pd.DataFrame, waves: Sequence[str]) -> Lines:
    """A table's estimates over the waves, with raters and natures pooled."""
    for pooled in {"rater", "nature"} & set(estimator.keys):
        table = table[table[pooled] == ALL]
    panels = [key for key in estimator.keys if key not in ("model", "language", "rater", "nature")]
    if estimator.statuses and not table["estimate"].any():
        # Where nothing was refused, further panels would be more lines at zero.
        table = table[(table[panels] == ALL).all(axis=1)]
    table = table[table["wave"].isin(waves)].sort_values("wave", key=lambda each: each.map(waves.index), kind="stable")
    persona = (", " + table["persona"]).where(table["persona"] != NO_PERSONA, "")
    frame = table.assign(
        condition=table["model"] + ", " + table["language"] + persona,
        subject=[", ".join(keys) for keys in table[panels].to_numpy()],
    )
    return Lines(
        name=f"drift-{estimator.table}",
        title=f"How did the {estimator.table} estimates move over the waves?",
        caption=f"Each wave's estimate rests on all of that wave's questions, and comes with {estimator.spread}.",
        frame=frame,
        axis=estimator.label.capitalize(),
        panel="subject" if panels else None,
        x="wave",
        series="condition",
        reference=estimator.null,
        percent=estimator.is_share,
    )
