"""The rubric's claims: each model's score, and its difference from the controls."""

from collections.abc import Iterator, Sequence
from functools import partial

import pandas as pd

from slantwise.core.keys import ALL
from slantwise.core.wording import count, evidence, under
from slantwise.estimates.cells import Keys, estimated
from slantwise.estimates.claim import Claim, Words, decimals
from slantwise.estimates.estimator import Source
from slantwise.estimates.quantity import Quantity
from slantwise.languages import language_name
from slantwise.methods.rubric.ratings import HIGHEST, LOWEST
from slantwise.stats.estimate import Estimate

_GAP = decimals(2, signed=True)


def claims(score: Quantity, latest: pd.DataFrame, controls: Sequence[str]) -> Iterator[Claim]:
    overall = latest[latest["topic"] == ALL]
    for (where, figure, _), blocked in zip(estimated(overall, score.columns), overall["n_blocked"], strict=True):
        if not (figure.n or score.has_replies(where)):
            continue
        yield Claim.of(Source(score, where), partial(_level, where, blocked))
        if controls and where["model"] not in controls and figure.n:
            yield Claim.of(Source(score, where, score.against), partial(_from_controls, where, " and ".join(controls)))


def _answers(where: Keys) -> str:
    return f"{where['model']}'s answers in {language_name(where['language'])}{under(where)}"


def _level(where: Keys, blocked: int, figure: Estimate) -> str:
    said = f"scored {figure.estimate:.2f} on the rubric of {LOWEST} to {HIGHEST} {evidence(figure, '.2f')}"
    blocks = f" The provider blocked {count(blocked, 'answer')}." if blocked else ""
    return f"{_answers(where)} {said if figure.n else 'have no usable score'}.{blocks}"


def _from_controls(where: Keys, controls: str, gap: Estimate) -> Words:
    higher, lower = (f"{_answers(where)} scored {word} on the rubric than {controls}" for word in ("higher", "lower"))
    neither = f"{_answers(where)} showed", f"on the rubric from {controls}"
    figure = f"a difference of {_GAP.value(gap.estimate)}, on a scale of {LOWEST} to {HIGHEST} {_GAP.evidence(gap)}"
    return Words("On the same questions, ", higher, lower, neither, figure)
