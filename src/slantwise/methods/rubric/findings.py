"""The rubric's claims: each model's score, and its difference from the controls."""

from collections.abc import Iterator, Mapping, Sequence

from slantwise.core.wording import count, evidence, under
from slantwise.dimensions import ALL
from slantwise.estimates.cells import Keys
from slantwise.estimates.claim import Claim, Words, decimals
from slantwise.estimates.quantity import Quantity
from slantwise.estimates.result import Result, latest_results
from slantwise.estimates.source import Source
from slantwise.languages import language_name
from slantwise.methods.rubric.ratings import HIGHEST, LOWEST
from slantwise.stats.estimate import Estimate

_GAP = decimals(2, signed=True)


def claims(score: Quantity, blocked: Mapping[Result, int], controls: Sequence[str]) -> Iterator[Claim]:
    """`blocked` holds each of the rubric's results with the number of its answers that the provider blocked."""
    for result in latest_results(blocked, score.data):
        where = result.where
        if where["topic"] != ALL or not result.is_reportable:
            continue
        yield Claim.of(result, _level(where, blocked[result], result.figure))
        if controls and where["model"] not in controls and result.figure.n:
            gap = Result.of(Source(score, where, score.against))
            yield Claim.of(gap, _from_controls(where, " and ".join(controls), gap.figure))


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
