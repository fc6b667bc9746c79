"""Defines a finding: a claim with its conclusion and its marks. Its sentence and its trust label follow from those."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from math import isnan, nan
from typing import NamedTuple

from scipy import special

from slantwise.core.phrases import Unit, p_value
from slantwise.core.statuses import Level
from slantwise.core.wording import beyond
from slantwise.estimates import check_kinds
from slantwise.estimates.check import Mark
from slantwise.estimates.claim import Claim, Headline, Kind, Words
from slantwise.estimates.conclusion import Conclusion, Conclusive, conclude
from slantwise.estimates.multiplicity import adjusted_p
from slantwise.estimates.ruling import Ruling, State
from slantwise.estimates.threats import Threat
from slantwise.estimates.variants import Variant
from slantwise.messages import Message, Text, plural, sentences
from slantwise.stats.estimate import ALPHA, TAIL, Estimate, Z

_POWER = 0.8


class Family(NamedTuple):
    """The tests of a whole report. A claim's conclusion uses its p-value after Holm's correction over all of them."""

    p_adjusted: Mapping[Claim, float]
    margin: float
    derived: Mapping[Claim, float] = {}
    """The adjusted p-values of claims that are derived from its tests, and so do not count as further tests."""

    @classmethod
    def of(cls, claims: Iterable[Claim], margin: float) -> "Family":
        tested = [claim for claim in claims if claim.null is not None and not isnan(claim.result.p)]
        return cls(dict(zip(tested, adjusted_p([claim.result.p for claim in tested]).tolist(), strict=True)), margin)

    def with_restated(self, restated: Mapping[Claim, Claim]) -> "Family":
        """Returns the family in which each reworded claim, a value of `restated`, is the same test as its key."""
        return self.with_derived({new: self.p_of(old) for old, new in restated.items()})

    def with_derived(self, p_adjusted: Mapping[Claim, float]) -> "Family":
        """Returns the family with the adjusted p-values of claims that reword a test or are part of one."""
        return self._replace(derived={**self.derived, **p_adjusted})

    def p_of(self, claim: Claim) -> float:
        """Returns a claim's adjusted p-value, or NaN if it was not tested."""
        return self.p_adjusted.get(claim, self.derived.get(claim, nan))

    def conclusion(self, claim: Claim) -> Conclusion:
        p = self.p_of(claim)
        if claim.unmeasured:
            return Conclusion.NOT_MEASURED
        if claim.of_several:
            return Conclusion.DIFFERS if p < ALPHA else Conclusion.INCONCLUSIVE
        return conclude(claim.figure, claim.null, self.margin * claim.span, p)

    def detectable(self, claim: Claim) -> float:
        """Returns the size of difference that this claim's test would detect with a power of 80%."""
        se = (claim.figure.high - claim.figure.low) / (2 * Z)
        return se * float(special.ndtri(1 - TAIL / max(1, len(self.p_adjusted))) + special.ndtri(_POWER))


class Alternative(NamedTuple):
    """A finding's figure under a variant of the analysis that changes it."""

    variant: Variant
    figure: Estimate
    holds: bool | None
    """Whether the conclusion holds there. It is None if the variant cannot put it in doubt, or has too little data."""


@dataclass(frozen=True, eq=False)
class Finding:
    """A claim, with all that the checks found out about it."""

    claim: Claim
    family: Family = field(repr=False)
    threats: Mapping[Threat, Ruling] = field(default_factory=dict)
    """How each threat that applies to it stands. A minor finding that has lost its trust may lack the costly ones."""
    alternatives: tuple[Alternative, ...] = ()
    without_texts: float = 0
    """The share of the answers behind it whose texts were not imported, and so could not be checked."""
    gives_way: bool = False
    """Whether it is minor because another finding says much the same about the same ratings."""
    largest_difference: tuple[Claim, Text] | None = None
    """For a language gap: the claim or theme in which the answers differ most, and the sentence that names it."""
    range_warning: Text = ""
    """The sentence that says which ends of its range over conditions are in doubt, if it is not in doubt itself."""

    @cached_property
    def conclusion(self) -> Conclusion:
        return self.family.conclusion(self.claim)

    @property
    def conclusive(self) -> Conclusive:
        return Conclusive(self.conclusion, self.claim.figure, self.claim.null, self._margin)

    @property
    def bounds(self) -> tuple[float, float] | None:
        """The least and the greatest estimate that its missing results allow, where any is missing."""
        return None if self.claim.unmeasured else self.claim.result.bounds

    @property
    def p_adjusted(self) -> float:
        return self.family.p_of(self.claim)

    @cached_property
    def marks(self) -> tuple[Mark, ...]:
        """The faults that put it in doubt, the gravest first."""
        found = (mark for ruling in self.threats.values() for mark in ruling.marks)
        return tuple(sorted(found, key=lambda mark: -mark.level.gravity))

    @property
    def untested(self) -> list[Threat]:
        """The threats that the study's design could not test."""
        return [threat for threat, ruling in self.threats.items() if ruling.state == State.UNTESTED]

    @property
    def trust(self) -> Level:
        """It is `ok` only where every threat is ruled out or bounded. An untested threat never makes it fail."""
        return self.marks[0].level if self.marks else Level.of(warn=bool(self.untested))

    @property
    def headline(self) -> bool:
        return not self.gives_way and self.claim.headline in (
            Headline.ALWAYS,
            Headline.IF_CLEAR if self.conclusion.is_clear else Headline.UNLESS_CLEAR,
        )

    @cached_property
    def main_message(self) -> Text:
        """The sentence that states the conclusion, with `why_unclear` but without the other caveats."""
        words = self.claim.words
        said = self._for_conclusion(words) if isinstance(words, Words) else words
        if self.claim.kind == Kind.CORRECTED:
            said = Message("Corrected by people's labels, {statement:lower}", statement=said)
        return sentences(said, self.why_unclear)

    @property
    def why_unclear(self) -> Text:
        """Says why there is no clear difference although the interval or the unadjusted test shows one, or is blank."""
        claim = self.claim
        if self.conclusion != Conclusion.INCONCLUSIVE:
            return ""
        clears_null = not claim.of_several and beyond(claim.figure, claim.null or 0) > 0
        if claim.result.p < ALPHA:
            tests = len(self.family.p_adjusted)
            if not clears_null:
                return plural(
                    "Among the report's {n} test, its difference may be chance.",
                    "Among the report's {n} tests, its difference may be chance.",
                    tests,
                )
            return plural(
                "The interval alone suggests a difference, but among the report's {n} test, that may be chance.",
                "The interval alone suggests a difference, but among the report's {n} tests, that may be chance.",
                tests,
            )
        if clears_null and not isnan(claim.result.p):
            return Message(
                "The interval alone suggests a difference, but the stricter test does not rule out chance ({p}).",
                p=p_value(claim.result.p),
            )
        return ""

    @property
    def message(self) -> Text:
        """The sentence that states the conclusion, followed by its caveats."""
        return self.main_message if self.claim.unmeasured else sentences(self.main_message, *self._caveats())

    @cached_property
    def statement(self) -> str:
        """`main_message` in English."""
        return str(self.main_message)

    @cached_property
    def sentence(self) -> str:
        """`message` in English."""
        return str(self.message)

    @property
    def _margin(self) -> float:
        return self.family.margin * self.claim.span

    def _for_conclusion(self, words: Words) -> Message:
        claim = self.claim
        if self.conclusion == Conclusion.NOT_MEASURED:
            if words.unmeasured:
                return words.message(words.unmeasured, reason=claim.unmeasured)
            return Message(
                "A figure in {table} was not measured: {reason}.", table=claim.table, reason=claim.unmeasured
            )
        if self.conclusion.is_clear:
            return words.message(words.lower if self.conclusion == Conclusion.LOWER else words.higher)
        if self.conclusion == Conclusion.EQUIVALENT:
            difference = Message("at most a small difference (under {size})", size=claim.style.size(self._margin))
        elif isnan(claim.figure.low) and not claim.of_several and claim.figure.estimate != claim.null:
            difference = Message("an untestable difference")
        else:
            difference = Message("no clear difference")
        return words.message(words.neither, difference=difference)

    def _caveats(self) -> Iterator[Text]:
        claim = self.claim
        if claim.tested_on:
            unit = claim.source.estimator.sampling.unit if claim.source else Unit.QUESTION
            yield Message(
                "The test and its evidence are for the clearest difference, which is {difference}: {figure}.",
                difference=claim.tested_on,
                figure=claim.style.with_evidence(claim.figure, unit),
            )
        if self.conclusion == Conclusion.INCONCLUSIVE:
            yield from self._could_have_missed()
        is_doubted = any(mark.kind is check_kinds.MISSING_RESULTS for mark in self.marks)
        if self.bounds and not claim.of_several and (is_doubted or self.bounds[1] - self.bounds[0] > self._margin):
            least, most = map(claim.style.value, self.bounds)
            yield Message(
                "With the missing results at either extreme, the figure is {least} to {most}.", least=least, most=most
            )
        if claim.context:
            other, if_clear, otherwise = claim.context
            yield if_clear if self.family.conclusion(other).is_clear else otherwise
        yield claim.remark
        yield self.range_warning
        if self.largest_difference:
            yield self.largest_difference[1]
        if self.without_texts == 1:
            yield Message("The answers' texts were not imported, so they went unchecked.")
        elif self.without_texts > 0.5:
            yield Message("Most of the answers' texts were not imported, so those went unchecked.")

    def _could_have_missed(self) -> Iterator[Message]:
        claim = self.claim
        if not claim.of_several and (detectable := self.family.detectable(claim)) > 0:
            # A share is never further than half of its scale from even.
            most = claim.span / 2 if claim.null == claim.span / 2 else claim.span
            yield Message(
                "A difference smaller than {size} could have been missed.", size=claim.style.size(min(detectable, most))
            )
