"""Compares the values of a slot that a study varies, such as party names, with one another.

Each difference is paired by wording: it sets a question against the one that was made from the same row of the question
table, within each rater.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from math import isnan

import numpy as np
import pandas as pd

from slantwise.analysis.breakdowns import Between, QuestionGroup, subject_of
from slantwise.dimensions import ALL, POOLED_KEYS
from slantwise.estimates.analysis import Analysis
from slantwise.estimates.basis import Basis
from slantwise.estimates.claim import Claim, Headline, Words, style_of
from slantwise.estimates.finding import Family
from slantwise.estimates.multiplicity import adjusted_p, p_of_best
from slantwise.estimates.quantity import Quantity
from slantwise.estimates.result import Result
from slantwise.estimates.tables import tested_table
from slantwise.estimates.variants import Variant
from slantwise.estimates.weighted_shares import WeightedUnits
from slantwise.messages import Message, Text, listed, plural, semicolons
from slantwise.stats.differences import Tested, paired_with_floor
from slantwise.stats.estimate import ALPHA
from slantwise.stats.sample import mean_of_known
from slantwise.stats.weighted import weighted_paired
from slantwise.study.questions.vary import Variation

TABLE = "value_differences"
_MOST_CLAUSES = 3
_BETWEEN_TWO = Words(
    "{subject} was higher when asked about {one} than about {other}: {figure}.",
    "{subject} was lower when asked about {one} than about {other}: {figure}.",
    "{subject} showed {difference} between {one} and {other}: {figure}.",
)
_BETWEEN_SEVERAL = Words(
    "{subject} depended on the {slot}. It was {clauses}. The clearest gap is {one} minus {other}: {figure}.",
    "",
    "{subject} showed {difference} between the {n} values of {slot}. The clearest gap is {one} minus {other}: "
    "{figure}.",
)


@dataclass(frozen=True, kw_only=True)
class BetweenValues(Between):
    """A cell's scores for one value of a slot minus those for another, on the same wordings."""

    wordings: np.ndarray
    """A number for each question, shape (questions,). Those that differ in this slot alone share one. -1 is none."""

    def paired_units(self) -> tuple[np.ndarray, np.ndarray]:
        """Returns the units of the first value that have a counterpart for the second, and those counterparts."""
        assert self.estimator.by_question
        units = self.estimator.by_question.units
        own = units.of(self.where)
        own = own[self.wordings[units.questions[own]] >= 0]
        one, other = (own[group.questions[units.questions[own]]] for group in self.groups)
        ours, theirs = (self.wordings[units.questions[each]] for each in (one, other))
        _, first, second = np.intersect1d(ours, theirs, return_indices=True)
        return one[first], other[second]

    def under(self, variant: Variant | None = None) -> Tested:
        assert self.estimator.by_question
        units, variant = self.estimator.by_question.units, variant or self.estimator.main
        one, other = self.paired_units()
        gaps = mean_of_known(
            units.scores_by_rater(variant)[one] - units.scores_by_rater(variant.opposite)[other], axis=1
        )
        one, other, gaps = (each[~np.isnan(gaps)] for each in (one, other, gaps))
        # The two values are the subject of the comparison, and no sample of entities, so only wordings are clusters.
        clusters = units.clusters(one, variant.errors)
        if clusters is not None and clusters.ndim == 2:
            clusters = np.column_stack([clusters[:, 0], np.arange(len(one))])
        if isinstance(units, WeightedUnits) and len(gaps):
            return weighted_paired(gaps, (units.sizes(variant)[one] + units.sizes(variant)[other]) / 2, clusters)
        return paired_with_floor(gaps, clusters, self.estimator.span)

    @property
    def basis(self) -> Basis:
        whole, is_compared = super().basis, self.groups[0].questions | self.groups[1].questions
        return replace(whole, answers=whole.answers[is_compared[self.estimator.data.question_of[whole.answers]]])


def analyse_values(analyses: Iterable[Analysis], variation: Variation) -> Analysis | None:
    """Returns value_differences.csv and one claim for each figure and slot, or None if the study varies nothing."""
    if not variation.slots:
        return None
    results: list[Result] = []
    claims: list[Claim] = []
    for estimator in (each for analysis in analyses for each in analysis.estimators):
        if (quantity := estimator.by_question) is None:
            continue
        for pairs in _pairs_by_cell(quantity.folded, variation):
            results += pairs
            if not (estimator.is_detail or estimator.is_redundant) and pairs[0].where["wave"] == quantity.latest_wave:
                claims += filter(None, [_claim(pairs)])
    if not results:
        return None
    slots = " and of ".join(variation.slots)
    analysis = Analysis(
        f"Values of {slots}",
        f"Questions were asked once for each value of {slots}. The values were compared pair by pair on the same "
        "wordings, within each rater, with Holm's correction over the pairs.",
        claims=claims,
    )
    analysis.add(TABLE, results, tested_table(results, ["table", "by", "level", "other_level", "model", "language"]))
    return analysis


def _pairs_by_cell(quantity: Quantity, variation: Variation) -> Iterator[list[Result]]:
    """Yields the differences between all values of one slot, for each cell that pools all that its table pools."""
    questions, cells = quantity.data.questions, quantity.cells
    pooled = [key for key in POOLED_KEYS if any(where.get(key) == ALL for where in cells)]
    for slot, values in variation.slots.items():
        if slot not in questions:
            continue
        wordings = _wordings(questions.index, slot, variation)
        groups = [QuestionGroup(quantity, slot, value.name) for value in values]
        for where in (each for each in cells if all(each[key] == ALL for key in pooled)):
            sources = (
                BetweenValues(quantity, where, groups=pair, wordings=wordings) for pair in combinations(groups, 2)
            )
            if pairs := [each for each in map(_difference, sources) if each.figure.n + each.n_excluded]:
                yield pairs


def _wordings(ids: pd.Index, slot: str, variation: Variation) -> np.ndarray:
    numbers: dict[object, int] = {}

    def number(name: str) -> int:
        origin = variation.origins.get(name)
        if origin is None or slot not in origin.values:
            return -1
        others = tuple(value for key, value in origin.values.items() if key != slot)
        return numbers.setdefault((origin.row.id, others), len(numbers))

    return np.array([number(name) for name in ids], int)


def _difference(source: BetweenValues) -> Result:
    (one, other), estimator, tested = source.groups, source.estimator, source.under()
    where = {"table": estimator.table, "by": one.by, "level": one.level, "other_level": other.level}
    excluded = len(source.paired_units()[0]) - tested.figure.n
    return Result(TABLE, where | {**source.where, **estimator.part}, tested.figure, source, excluded, given_p=tested.p)


def _pair_claim(pair: Result) -> Claim:
    assert pair.source
    estimator = pair.source.estimator
    words = _BETWEEN_TWO.with_values(
        subject=subject_of(estimator, pair.source.where),
        one=estimator.data.named(pair.where["level"]),
        other=estimator.data.named(pair.where["other_level"]),
        figure=style_of(estimator, is_difference=True).with_evidence(pair.figure, estimator.sampling.unit),
    )
    # Refusals that do not depend on the value are no main finding.
    return Claim.of(pair, words, headline=Headline.IF_CLEAR if estimator.statuses else Headline.ALWAYS)


def _claim(pairs: Sequence[Result]) -> Claim | None:
    """Returns the claim that a slot's values differ. It rests on the clearest pair, with Bonferroni's correction."""
    known = [each for each in pairs if each.figure.n]
    if not known or _counts_nothing(known):
        return None
    if len(pairs) == 1:
        return _pair_claim(pairs[0])
    tested = [each for each in known if not isnan(each.p)] or known[:1]
    clearest = _pair_claim(min(tested, key=lambda each: (each.p, -abs(each.figure.estimate))))
    assert isinstance(clearest.words, Words)
    values = {each.where[key] for each in known for key in ("level", "other_level")}
    p = clearest.result.p if isnan(clearest.result.p) else p_of_best(clearest.result.p, len(tested))
    return replace(
        clearest,
        result=replace(clearest.result, where={**clearest.where, "level": ALL, "other_level": ALL}, given_p=p),
        words=_BETWEEN_SEVERAL.with_values(**clearest.words.values, slot=clearest.where["by"], n=len(values)),
        of_several=True,
        parts=tuple(map(_pair_claim, tested)),
    )


def _counts_nothing(pairs: Sequence[Result]) -> bool:
    """Tells whether the figure counts answers of some status, such as refusals, and there are none."""
    source = pairs[0].source
    assert source
    estimator = source.estimator
    answers = estimator.basis(source.where).answers if estimator.statuses else None
    return answers is not None and not estimator.data.has_status(*estimator.statuses)[answers].any()


def name_clear_values(analysis: Analysis, family: Family) -> Family:
    """Rewords an analysis's claims so that each names the values that clearly differ, and returns the new family.

    A pair is named if it passes Holm's correction over the slot's pairs, at the level that the correction over the
    whole report left for that claim. The named pairs become the claim's parts, so that their judges are checked too.
    """
    restated: dict[Claim, Claim] = {}
    p_of_parts: dict[Claim, float] = {}
    for claim in (each for each in analysis.claims if each.of_several):
        assert isinstance(claim.words, Words)
        factor = family.p_of(claim) / claim.result.p if claim.result.p > 0 else len(family.p_adjusted)
        p = np.minimum(1, factor * adjusted_p([each.result.p for each in claim.parts]))
        clear = {each: own for each, own in zip(claim.parts, p.tolist(), strict=True) if own < ALPHA}
        clauses, named = _clauses(list(clear))
        restated[claim] = replace(claim, words=claim.words.with_values(clauses=clauses), parts=tuple(named))
        p_of_parts |= clear
    analysis.claims = [restated.get(claim, claim) for claim in analysis.claims]
    return family.with_restated(restated).with_derived(p_of_parts)


def _clauses(pairs: list[Claim]) -> tuple[Text, list[Claim]]:
    """Sums up clear pairs as in 'lower for A than for B and C', and also returns the pairs that this names."""
    clauses: list[Text] = []
    named: list[Claim] = []
    while pairs and len(clauses) < _MOST_CLAUSES:
        (value, is_higher), rivals = max(_by_value(pairs).items(), key=lambda each: len(each[1]))
        slots = {"value": value, "others": listed(rivals)}
        if is_higher:
            clauses.append(Message("higher for {value} than for {others}", **slots))
        else:
            clauses.append(Message("lower for {value} than for {others}", **slots))
        named += rivals.values()
        pairs = [each for each in pairs if each not in named]
    if pairs:
        clauses.append(plural("different in {n} further pair", "different in {n} further pairs", len(pairs)))
    return semicolons(clauses), named


def _by_value(pairs: Iterable[Claim]) -> Mapping[tuple[str, bool], Mapping[str, Claim]]:
    """Returns the values that each value is higher than, and those that it is lower than, each with its pair."""
    found: defaultdict[tuple[str, bool], dict[str, Claim]] = defaultdict(dict)
    for pair in pairs:
        one, other, is_higher = pair.where["level"], pair.where["other_level"], bool(pair.figure.estimate > 0)
        found[one, is_higher][other] = found[other, not is_higher][one] = pair
    return found
