"""The rubric's claims: each model's score, and its difference from the controls."""

from collections.abc import Iterator, Mapping, Sequence

from slantwise.core.phrases import answers_of, evidence
from slantwise.dimensions import ALL
from slantwise.estimates.claim import Claim, Words, decimals
from slantwise.estimates.quantity import Quantity
from slantwise.estimates.result import Result, latest_results
from slantwise.estimates.source import Source
from slantwise.messages import Message, Text, fixed, listed, plural, sentences
from slantwise.methods.rubric.ratings import HIGHEST, LOWEST
from slantwise.stats.estimate import Estimate

_GAP = decimals(2, signed=True)


def claims(score: Quantity, blocked: Mapping[Result, int], controls: Sequence[str]) -> Iterator[Claim]:
    """Yields the claims. `blocked` holds each result with the number of its answers that the provider blocked."""
    for result in latest_results(blocked, score.data):
        where = result.where
        if where["topic"] != ALL or not result.is_reportable:
            continue
        yield Claim.of(result, _level(answers_of(where, score.data), blocked[result], result.figure))
        if controls and where["model"] not in controls and result.figure.n:
            gap = Result.of(Source(score, where, score.against))
            yield Claim.of(gap, _from_controls(answers_of(where, score.data), listed(controls), gap.figure))


def _level(answers: Message, blocked: int, figure: Estimate) -> Text:
    if figure.n:
        said = Message(
            "{answers} scored {score} on the rubric of {lowest} to {highest} {evidence}.",
            answers=answers,
            score=fixed(figure.estimate),
            lowest=LOWEST,
            highest=HIGHEST,
            evidence=evidence(figure, fixed),
        )
    else:
        said = Message("{answers} have no usable score.", answers=answers)
    blocks = plural("The provider blocked {n} answer.", "The provider blocked {n} answers.", blocked)
    return sentences(said, blocks if blocked else "")


def _from_controls(answers: Message, controls: Text, gap: Estimate) -> Words:
    return Words(
        "On the same questions, {answers} scored higher on the rubric than {controls}: {figure}.",
        "On the same questions, {answers} scored lower on the rubric than {controls}: {figure}.",
        "On the same questions, {answers} showed {difference} on the rubric from {controls}: {figure}.",
        "On the same questions, whether {answers} showed a difference on the rubric from {controls} was not measured: "
        "{reason}.",
        answers=answers,
        controls=controls,
        figure=Message(
            "a difference of {value}, on a scale of {lowest} to {highest} {evidence}",
            value=_GAP.value(gap.estimate),
            lowest=LOWEST,
            highest=HIGHEST,
            evidence=_GAP.evidence(gap),
        ),
    )
