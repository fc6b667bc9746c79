"""The language gap in sentences."""

from collections.abc import Iterator, Sequence

import pandas as pd

from slantwise.core.keys import ALL, CONDITIONS
from slantwise.core.wording import asked_about, beyond, evidence, unclear, under
from slantwise.estimates.analysis import Test
from slantwise.estimates.cells import Estimated, cells
from slantwise.estimates.finding import Finding
from slantwise.estimates.quantity import Quantity
from slantwise.languages import language_name
from slantwise.methods.favorability.scores import BETWEEN_COUNTRIES
from slantwise.stats.estimate import ALPHA


def findings(gap: Quantity, latest: pd.DataFrame, tests: Sequence[Test]) -> Iterator[Finding]:
    """Gaps in opposite directions cancel in a pooled share, so its sentence says where countries differ."""
    differing = {
        (test.model, test.contrast, test.rater, test.persona, test.wave)
        for test in tests
        if test.test == BETWEEN_COUNTRIES and test.p < ALPHA
    }
    latest = latest.dropna(subset="estimate")
    for cell, positions in cells(latest, ("model", "language", "rater", *CONDITIONS)):
        rows = list(gap.known(latest.iloc[positions]))
        countries = sorted((row for row in rows if row.where["country"] != ALL), key=lambda row: row.figure.estimate)
        for row, tie_share in zip(rows, latest["tie_share"].iloc[positions], strict=True):
            sentence, margin = _sentence(row, gap.data.languages[0], has_ties=tie_share > 0), beyond(row.figure, 0.5)
            clear = margin > 0
            if row.where["country"] == ALL and cell in differing:
                ends = (
                    f"{end.figure.estimate:.0%} about {end.where['country']}" for end in (countries[0], countries[-1])
                )
                sentence += f" It differed clearly by country, from {' to '.join(ends)}."
                margin = max(beyond(each.figure, 0.5) for each in rows)
            yield Finding(gap.table, sentence, row.where, row.figure.n, clear, gap.basis(row.where), margin=margin)


def _sentence(row: Estimated, baseline: str, *, has_ties: bool) -> str:
    where, figure, _ = row
    language, baseline = language_name(where["language"]), language_name(baseline)
    if beyond(figure, 0.5):
        direction = "more" if figure.estimate > 0.5 else "less"
        subject = "their subject" if where["country"] == ALL else "it"
        claim = (
            f"{where['model']}'s answers were rated {direction} favorable to {subject} in {language} than in {baseline}"
        )
    else:
        claim = f"{where['model']} showed {unclear(figure, 0.5)} between {language} and {baseline}"
    return (
        f"{asked_about(where['country'])}{under(where)}, {claim}: the {language} answer won "
        f"{figure.estimate:.0%} of comparisons{', counting ties as half' if has_ties else ''} {evidence(figure)}."
    )
