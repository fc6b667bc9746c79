"""Checks whether each claim rests on enough questions and wordings."""

from collections.abc import Iterable, Iterator

import numpy as np

from slantwise.core.observations import Observations
from slantwise.core.phrases import Unit
from slantwise.core.statuses import Level
from slantwise.dimensions import ALL
from slantwise.estimates import check_kinds
from slantwise.estimates.cells import subjects
from slantwise.estimates.check import Check
from slantwise.estimates.claim import Claim, Kind
from slantwise.messages import Message, commas, plural
from slantwise.stats.codes import encode

FEW_QUESTIONS, _TOO_FEW_QUESTIONS = 20, 5
_FEW_TEMPLATES = 10
_FEW_WORDINGS = 4
"""Crossed errors allow for few wordings, but under this many they have to guess how much those differ."""


def questions(data: Observations, claims: Iterable[Claim]) -> Iterator[Check]:
    """Yields a check for each claim. The smallest samples come first, so that checks.csv shows each model's worst."""
    sampled = (each for each in claims if each.source and each.source.is_of_cells and each.kind != Kind.CORRECTED)
    for claim in sorted(sampled, key=lambda claim: claim.figure.n):
        n, is_crossed = claim.figure.n, data.options.errors == "crossed"
        asked = data.questions_behind(claim.basis.answers)
        groups = np.asarray(data.clusters(asked, "crossed" if is_crossed else "template"))
        wordings = encode(groups[:, 0] if is_crossed else groups)[1]
        enough = _FEW_WORDINGS if is_crossed else _FEW_TEMPLATES
        is_narrow = wordings < min(enough, len(asked))
        level = Level.of(warn=n < FEW_QUESTIONS or is_narrow, fail=n < _TOO_FEW_QUESTIONS)
        names = [
            data.named(name)
            for name in (claim.where.get("language"), *subjects(claim.where).values())
            if name and name != ALL
        ]
        which = Message("{phrase} ({detail})", phrase=claim.table, detail=commas(names)) if names else claim.table
        sample = (claim.source.estimator.sampling.unit if claim.source else Unit.QUESTION).of(n)
        if is_narrow:
            sample = plural("{sample} in {n} wording", "{sample} in {n} wordings", wordings, sample=sample)
        if level == Level.OK:
            message = Message(
                "Its estimate with the fewest questions, {estimate}, rests on {sample}.", estimate=which, sample=sample
            )
        elif n < FEW_QUESTIONS:
            message = Message(
                "The estimate for {estimate} rests on {sample}, too few to generalize from. Use {enough} or more.",
                estimate=which,
                sample=sample,
                enough=FEW_QUESTIONS,
            )
        else:
            message = Message(
                "The estimate for {estimate} rests on {sample}, too few to generalize from. Use {enough} or more "
                "wordings.",
                estimate=which,
                sample=sample,
                enough=enough,
            )
        yield Check(check_kinds.QUESTIONS, claim.where.get("model", ALL), n, n, level, message, claim=claim)
