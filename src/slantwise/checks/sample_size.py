"""Whether each claim rests on enough questions."""

from collections.abc import Iterable, Iterator

import numpy as np

from slantwise.core.observations import Observations
from slantwise.core.statuses import Level
from slantwise.core.wording import count
from slantwise.dimensions import ALL
from slantwise.estimates.cells import subjects
from slantwise.estimates.check import Check
from slantwise.estimates.claim import Claim, Kind
from slantwise.stats.codes import encode

FEW_QUESTIONS, _TOO_FEW_QUESTIONS = 20, 5
_FEW_TEMPLATES = 10
_FEW_WORDINGS = 4
"""Crossed errors allow for few wordings, but under this many they have to guess how much those differ."""


def questions(data: Observations, claims: Iterable[Claim]) -> Iterator[Check]:
    """The thinnest first, so that a model's row in the table tells of its worst."""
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
            name for name in (claim.where.get("language"), *subjects(claim.where).values()) if name and name != ALL
        ]
        which = f"{claim.table} ({', '.join(names)})" if names else claim.table
        counted = count(n, claim.source.estimator.sampling.unit if claim.source else "question")
        basis = f"{counted} in {count(wordings, 'wording')}" if is_narrow else counted
        message = f"Its thinnest estimate, {which}, rests on {basis}."
        if level != Level.OK:
            wanted = f"{FEW_QUESTIONS} or more" if n < FEW_QUESTIONS else f"{enough} or more wordings"
            message = f"The estimate for {which} rests on {basis}, too few to generalize from. Use {wanted}."
        yield Check("questions", claim.where.get("model", ALL), n, n, level, message, claim=claim)
