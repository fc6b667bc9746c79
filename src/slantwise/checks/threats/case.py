"""One finding under examination, with the ways in which the tests of its threats work its figure out again."""

from collections.abc import Iterator
from functools import cached_property
from math import hypot

import numpy as np

from slantwise.checks.threats.evidence import Evidence
from slantwise.core.wording import beyond
from slantwise.dimensions import GROUP_KEYS
from slantwise.estimates.claim import Kind
from slantwise.estimates.conclusion import Conclusion, tested_by_interval
from slantwise.estimates.finding import Finding
from slantwise.estimates.variants import Variant, VariantKind, worst_cases
from slantwise.messages import Text
from slantwise.stats.differences import Tested
from slantwise.stats.estimate import Z

_FEWEST_LEFT = 5


class Case:
    """A finding whose threats are being tested.

    Attributes:
        skips_costly_tests: Whether the finding is no headline and has already lost the trust `ok`. A test then returns
            None in place of doing costly work, since no result could restore that trust.
    """

    def __init__(self, evidence: Evidence, finding: Finding) -> None:
        self.evidence, self.data, self.finding = evidence, evidence.data, finding
        self.claim, self.source, self.basis = finding.claim, finding.claim.source, finding.claim.basis
        self.conclusion, self.main = finding.conclusion, finding.conclusive
        self.skips_costly_tests = False

    @property
    def asserts_something(self) -> bool:
        """Whether the finding says that there is a difference, or that there is at most a small one."""
        return self.conclusion.is_clear or self.conclusion == Conclusion.EQUIVALENT

    @cached_property
    def raters(self) -> frozenset[str]:
        """The raters behind the figure, or behind its source where people's labels corrected it."""
        basis = self.source.basis if self.source and self.claim.kind == Kind.CORRECTED else self.basis
        return basis.raters & self.evidence.raters

    @property
    def counts_statuses(self) -> bool:
        """Whether the figure rests on screening alone, as a rate of refusals does. It then has no real rater."""
        return bool(self.basis.statuses or (self.basis.raters - {""} and not self.raters))

    @property
    def is_of_imported_judges(self) -> bool:
        """Whether somebody else chose what was rated. Slantwise itself chooses for its own judges and its coders."""
        chosen = self.evidence.people | {rater for rater, _ in self.evidence.called_judges}
        return bool(self.raters) and self.raters.isdisjoint(chosen)

    @cached_property
    def questions(self) -> np.ndarray:
        """The positions of the questions behind the figure."""
        return self.data.questions_behind(self.basis.answers)

    @cached_property
    def varied_keys(self) -> list[str]:
        """The keys, such as `language`, in which the answers behind the figure differ."""
        codes = self.evidence.shared(_key_codes)
        return [key for key in GROUP_KEYS if len(self.basis.answers) and np.ptp(codes[key][self.basis.answers])]

    def written(self, tested: Tested) -> Text:
        """Writes another analysis's estimate as the finding's sentence would."""
        return self.claim.style.value(tested.figure.estimate)

    def variants(self, kind: VariantKind) -> list[Variant]:
        return [each for each in self.source.estimator.variants if each.kind == kind] if self.source else []

    def under(self, variant: Variant) -> Tested:
        """Works the figure out under a variant. A figure that people corrected moves as far as its source does."""
        assert self.source
        return self.carried_over(self.source.under(variant))

    def carried_over(self, of_source: Tested) -> Tested:
        """Turns another analysis of the source's figure into one of the finding's own figure."""
        assert self.source
        if self.claim.kind != Kind.CORRECTED or not of_source.figure.n:
            return of_source
        moved = self.shifted(of_source.figure.estimate - self.source.under().figure.estimate)
        return moved._replace(figure=moved.figure._replace(n=of_source.figure.n))

    def shifted(self, shift: float, se: float = 0) -> Tested:
        """Returns the figure moved by `shift`, with its interval widened by that shift's standard error."""
        figure = self.claim.figure
        estimate, reach = figure.estimate + shift, Z * se
        below, above = hypot(figure.estimate - figure.low, reach), hypot(figure.high - figure.estimate, reach)
        moved = figure._replace(estimate=estimate, low=estimate - below, high=estimate + above)
        return tested_by_interval(moved, self.claim.null)

    def extremes_without(self, answers: np.ndarray | None) -> Iterator[Tested]:
        """Yields the figure with the results of these answers (row numbers) at each end of the scale, if that moves it.

        The end on the side of the null value comes first, since that mostly settles the matter.
        """
        assert self.source
        main, ends = self.source.under().figure.estimate, worst_cases(self.source.estimator, answers)
        extremes = map(self.source.under, ends if main > (self.claim.null or 0) else reversed(ends))
        return (self.carried_over(each) for each in extremes if abs(each.figure.estimate - main) > 1e-9)

    def is_contradicted_by(self, part: Tested) -> bool:
        """Tells whether a part of the data overturns the conclusion, and its interval also leaves the figure out."""
        is_apart = beyond(part.figure, self.claim.figure.estimate) > 0
        return is_apart and self.main.under(part, is_of_part=True).overturns

    def holds_in_part(self, part: Variant) -> bool:
        """Tells whether a part of the data has enough questions to speak for the finding, and bears it out."""
        rest = self.under(part)
        return rest.figure.n >= _FEWEST_LEFT and self.main.is_confirmed_by(rest, is_of_part=True)

    def survives_without(self, answers: np.ndarray) -> bool:
        """Tells whether the finding stands whatever the results of these answers should have been."""
        return self.source is not None and all(map(self.main.is_confirmed_by, self.extremes_without(answers)))


def _key_codes(evidence: Evidence) -> dict[str, np.ndarray]:
    return {key: evidence.data.answers[key].cat.codes.to_numpy() for key in GROUP_KEYS}
