"""Whether every imported rating has a method that can use it."""

from collections.abc import Iterator

from slantwise.checks.result import WARN, Check
from slantwise.methods.observations import Observations
from slantwise.methods.pairwise import COMPARISON
from slantwise.methods.quantity import CONDITIONS
from slantwise.methods.screen import SCREEN
from slantwise.methods.wording import count
from slantwise.pipeline.audit import Audit


def unused(audit: Audit, data: Observations) -> Iterator[Check]:
    rows = data.ratings.loc[(data.ratings["methods"] == "") & (data.ratings["sample"] == "")]
    methods = audit.methods.values()
    ratings = [SCREEN, *(rating for method in methods for rating in method.ratings)]
    measures = {each.name for rating in ratings for each in rating.measures}
    measures.update(name for method in methods for name in method.imported_measures)

    is_gap = rows.index.isin(data.across_languages(rows, ("model", *CONDITIONS)).index)
    is_match = data.alike(rows, CONDITIONS) & ~data.alike(rows, ("model", "language")) & ("ranking" in audit.methods)
    has_measure = rows.index.isin(data.labels.loc[data.labels["measure"].isin(measures), "rating"])
    is_used = (has_measure & ((rows["second"] < 0) | is_gap)).where(
        rows["kind"] != COMPARISON.name, (is_match | is_gap) & (COMPARISON in ratings)
    )
    for rater, own in is_used.groupby(rows["rater"], observed=True):
        if lost := int((~own).sum()):
            message = (
                f"{lost:,} of its {count(len(own), 'imported rating')} are in no estimate. Add the method that "
                "takes their measure; a pair needs one persona and wave, and but for ranking one model, with one "
                "answer in the baseline language."
            )
            yield Check("unused", rater, lost, len(own), WARN, message, tables=())
