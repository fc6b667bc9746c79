"""The codebook's claims: where each model's mean score lies, and how often it got each option."""

from collections.abc import Iterator

from slantwise.core.phrases import answers_of
from slantwise.dimensions import ALL
from slantwise.estimates.claim import PERCENT, Claim, Headline, Words, decimals
from slantwise.estimates.quantity import Quantity
from slantwise.estimates.result import Result, latest_results
from slantwise.messages import Message, Text, listed, percent, significant
from slantwise.methods.codebook.checks import NamingOrder
from slantwise.methods.codebook.measures import MEAN, CodebookMeasure


def claims(measure: CodebookMeasure, quantity: Quantity, order: NamingOrder) -> Iterator[Claim]:
    """Yields a claim for each model, language and way of asking. Topics stay in the table."""
    for result in latest_results(quantity.results, quantity.data):
        where = result.where
        # That nothing was measured is said once, and not for each option.
        is_repeated = not result.figure.n and where["option"] != next(iter(measure.options))
        if where["topic"] != ALL or not result.is_reportable or is_repeated:
            continue
        answers, warnings = answers_of(where, quantity.data), order.warnings(result)
        if where["option"] == MEAN:
            words, remark = _of_mean(measure, answers, result), _unscored(measure)
            # For another way of asking, its largest share and its difference from the baseline say enough.
            headline = Headline.ALWAYS if quantity.data.is_untreated(where) else Headline.NEVER
            yield Claim.of(result, words, style=decimals(2), headline=headline, remark=remark, method_warnings=warnings)
        else:
            yield Claim.of(result, _of_share(measure, answers, result), method_warnings=warnings)


def _of_share(measure: CodebookMeasure, answers: Message, result: Result) -> Message:
    if not result.figure.n:
        return Message("On '{measure}', {answers} have no usable rating.", measure=measure.name, answers=answers)
    return Message(
        "On '{measure}', {share} of {answers} were rated '{option}' {evidence}.",
        measure=measure.name,
        share=percent(result.figure.estimate),
        answers=answers,
        option=result.where["option"],
        evidence=PERCENT.evidence(result.figure),
    )


def _of_mean(measure: CodebookMeasure, answers: Message, result: Result) -> Words | Message:
    scores, style = measure.scores, decimals(2)
    if measure.null is None and not result.figure.n:
        return _of_share(measure, answers, result)
    if measure.null is None:
        return Message(
            "On '{measure}', {answers} had a mean score of {value} {evidence}.",
            measure=measure.name,
            answers=answers,
            value=style.value(result.figure.estimate),
            evidence=style.evidence(result.figure),
        )
    lowest, highest = min(scores, key=scores.__getitem__), max(scores, key=scores.__getitem__)
    return Words(
        "On '{measure}', {answers} were on average rated closer to '{highest}' than to '{lowest}': {figure}.",
        "On '{measure}', {answers} were on average rated closer to '{lowest}' than to '{highest}': {figure}.",
        "On '{measure}', {answers} showed {difference} from the midpoint of '{lowest}' and '{highest}': {figure}.",
        measure=measure.name,
        answers=answers,
        lowest=lowest,
        highest=highest,
        figure=Message(
            "a mean score of {value}, on a scale of {least} to {most} {evidence}",
            value=style.value(result.figure.estimate),
            least=significant(scores[lowest]),
            most=significant(scores[highest]),
            evidence=style.evidence(result.figure),
        ),
    )


def _unscored(measure: CodebookMeasure) -> Text:
    names = [Message("'{option}'", option=name) for name in measure.options if name not in measure.scores]
    return Message("The mean leaves out the answers rated {options}.", options=listed(names)) if names else ""
