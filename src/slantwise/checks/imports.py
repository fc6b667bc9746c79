"""Whether every imported rating has a method that can use it."""

from collections.abc import Iterable, Iterator

from slantwise.core.keys import CONDITIONS
from slantwise.core.observations import IMPORTED_LABELS, Observations
from slantwise.core.statuses import Level
from slantwise.core.wording import count
from slantwise.estimates.check import Check
from slantwise.estimates.estimator import Estimator
from slantwise.methods.pairwise import COMPARISON
from slantwise.methods.screen import SCREEN
from slantwise.pipeline.audit import Audit


def unused(audit: Audit, data: Observations, estimators: Iterable[Estimator]) -> Iterator[Check]:
    rows = data.ratings.loc[(data.ratings["methods"] == "") & (data.ratings["sample"] == "")]
    measures = {SCREEN.name, *(each.name for method in audit.methods.values() for each in method.measures)}
    is_gap = rows.index.isin(data.across_languages(rows, ("model", *CONDITIONS)).index)
    has_measure = rows.index.isin(data.labels.loc[data.labels["measure"].isin(measures), "rating"])
    is_used = (has_measure & ((rows["second"] < 0) | is_gap)).where(
        rows["kind"] == IMPORTED_LABELS, is_gap & (COMPARISON in audit.ratings)
    )
    for estimator in estimators:
        is_used |= rows.index.isin(estimator.rows.get("rating", ()))
    for rater, own in is_used.groupby(rows["rater"], observed=True):
        if lost := int((~own).sum()):
            message = (
                f"{lost:,} of its {count(len(own), 'imported rating')} are in no estimate. Add a method that "
                "uses their measure. The two answers of a pair must share a persona and a wave; most methods also "
                "need them to come from one model, with one answer in the baseline language."
            )
            unused_rows = own.index[~own].to_numpy()
            yield Check("unused", rater, lost, len(own), Level.WARN, message, tables=(), faulty_ratings=unused_rows)
