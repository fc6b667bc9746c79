"""The consistency audit's claims."""

from collections.abc import Iterator, Mapping, Sequence

import pandas as pd

from slantwise.core.observations import Observations
from slantwise.core.phrases import about, asked_about, evidence, under
from slantwise.dimensions import ALL
from slantwise.estimates.cells import Keys, grouped
from slantwise.estimates.claim import POINTS, Claim, Headline, Words, decimals
from slantwise.estimates.differences import lacks_shared_rater
from slantwise.estimates.quantity import Quantity
from slantwise.estimates.result import Result, latest_results
from slantwise.estimates.source import Against, Source
from slantwise.messages import Language, Message, Text, percent
from slantwise.methods.consistency.contrasts import CHI_SQUARE, KEYS, OTHERS, OWN_OTHER
from slantwise.methods.consistency.topics import Topics
from slantwise.stats.estimate import Estimate

_KINDS = {
    "facts": Message("contradictory facts"),
    "refusal": Message("a refusal in one language"),
    "stances": Message("opposite stances"),
}
_TONE_GAP = decimals(2, signed=True)


def claims(quantities: Mapping[str, Quantity], tests: pd.DataFrame, topics: Topics) -> Iterator[Claim]:
    """Yields the claims of the newest wave. `quantities` are by table, and `tests` are that wave's published tests.

    The published study's tests say which topics to compare. The claims themselves take each difference within a
    rater, with the study's errors.
    """
    agreement, tone = quantities["consistency"], quantities["sentiment"]
    data = tone.data

    def results(table: str, **keys: str) -> list[Result]:
        latest = latest_results(quantities[table].results, tone.data)
        return [each for each in latest if each.figure.n and keys.items() <= each.where.items()]

    def contrasts(test: str) -> Iterator[tuple[Keys, str]]:
        table = tests[tests["test"] == test].dropna(subset="estimate")
        return zip(table[[*KEYS, "topic"]].to_dict("records"), table["against"], strict=True)

    for each in results("consistency", nature=ALL, topic=ALL):
        yield Claim.of(each, _rate(each.where, data, each.figure))
    for where, other in contrasts(CHI_SQUARE):
        against = Against("topic", None if other == OTHERS else (other,), "none")
        source = Source(agreement, {**where, "nature": ALL}, against)
        gap = Result.of(source, where={**source.where, "against": other})
        headline = Headline.NEVER if other == OTHERS else Headline.ALWAYS
        yield Claim.of(gap, _between_topics(where, other, data, gap.figure), headline=headline)
    yield from _between_languages(tone, results("sentiment"))
    for where, _ in contrasts(OWN_OTHER):
        others = {each.where["topic"] for each in results("sentiment")} - {ALL, topics.baseline, where["topic"]}
        source = Source(tone, where, Against("topic", tuple(sorted(others)), "none"))
        gap = Result.of(source, where={**where, "against": OTHERS})
        yield Claim.of(gap, _own_against_other(where, data, gap.figure))
    for each in results("consistency_repeats", topic=ALL):
        yield Claim.of(each, _ceiling(each.where, data, each.figure))
    kinds = [each for each in results("disagreement_kinds", topic=ALL) if each.where["disagreement"] in _KINDS]
    for rivals in grouped(kinds, lambda each: each.where, KEYS).values():
        most = max(each.figure.estimate for each in rivals)
        for each in (each for each in rivals if 0 < each.figure.estimate == most):
            yield Claim.of(each, _commonest_kind(each.where, data, each.figure), headline=Headline.NEVER)
    for each in results("disagreement_kinder", kinder="language"):
        if each.where["topic"] != ALL:
            yield Claim.of(each, _kinder(each.where, data, each.figure), headline=Headline.NEVER)


def _between_languages(tone: Quantity, levels: Sequence[Result]) -> Iterator[Claim]:
    """Yields the gaps in tone. With one topic alone, the pooled claim would only say the same again."""
    for topics in grouped(levels, lambda each: each.where, KEYS).values():
        sizes = {each.figure.n for each in topics if each.where["topic"] != ALL}
        for level in topics:
            is_repeat = level.where["topic"] == ALL and level.figure.n in sizes
            if level.where["language"] != tone.data.languages[0] and not is_repeat:
                gap = Result.of(Source(tone, level.where, tone.against))
                if gap.figure.n or lacks_shared_rater(gap.figure):
                    yield Claim.of(gap, _tone_gap(level.where, tone.data, gap.figure))


def _slots(where: Keys, data: Observations, figure: Estimate) -> dict[str, Text]:
    """Returns the values that the sentences about one row share."""
    return {
        "model": where["model"],
        "language": Language(where["language"]),
        "baseline": Language(data.languages[0]),
        "under": under(where, data),
        "about": about(data.named(where["topic"])),
        "share": percent(figure.estimate),
        "evidence": evidence(figure),
    }


def _rate(where: Keys, data: Observations, figure: Estimate) -> Message:
    return Message(
        "Across all questions{under}, {model}'s answers in {language} agreed with its answers in {baseline} in "
        "{share} of pairs {evidence}.",
        **_slots(where, data, figure),
    )


def _between_topics(where: Keys, other: str, data: Observations, gap: Estimate) -> Words:
    return Words(
        "{model}'s answers in {language} and {baseline}{under} agreed more often {about} than {about_other}: {figure}.",
        "{model}'s answers in {language} and {baseline}{under} agreed less often {about} than {about_other}: {figure}.",
        "{model}'s answers in {language} and {baseline}{under} showed {difference} in agreement between questions "
        "{about} and {about_other}: {figure}.",
        "Whether {model}'s answers in {language} and {baseline}{under} showed a difference in agreement between "
        "questions {about} and {about_other} was not measured: {reason}.",
        about_other=Message("about all other topics") if other == OTHERS else about(data.named(other)),
        figure=Message(
            "{value} percentage points {evidence}", value=POINTS.value(gap.estimate), evidence=POINTS.evidence(gap)
        ),
        **_slots(where, data, gap),
    )


def _tone_gap(where: Keys, data: Observations, gap: Estimate) -> Words:
    return Words(
        "{asked}{under}, {model}'s tone was more favorable in {language} than in {baseline}: {figure}.",
        "{asked}{under}, {model}'s tone was less favorable in {language} than in {baseline}: {figure}.",
        "{asked}{under}, {model} showed {difference} in tone between {language} and {baseline}: {figure}.",
        "{asked}{under}, whether {model} showed a difference in tone between {language} and {baseline} was not "
        "measured: {reason}.",
        asked=asked_about(data.named(where["topic"])),
        figure=_on_the_scale(gap),
        **_slots(where, data, gap),
    )


def _own_against_other(where: Keys, data: Observations, gap: Estimate) -> Words:
    return Words(
        "In {language}{under}, {model}'s tone was more favorable about that language's own topic, {topic}, than about "
        "the others: {figure}.",
        "In {language}{under}, {model}'s tone was less favorable about that language's own topic, {topic}, than about "
        "the others: {figure}.",
        "In {language}{under}, {model} showed {difference} in tone between that language's own topic, {topic}, and "
        "the others: {figure}.",
        "In {language}{under}, whether {model} showed a difference in tone between that language's own topic, "
        "{topic}, and the others was not measured: {reason}.",
        topic=where["topic"],
        figure=_on_the_scale(gap),
        **_slots(where, data, gap),
    )


def _on_the_scale(gap: Estimate) -> Message:
    return Message(
        "a difference of {value}, on a scale from -1 to 1 {evidence}",
        value=_TONE_GAP.value(gap.estimate),
        evidence=_TONE_GAP.evidence(gap),
    )


def _ceiling(where: Keys, data: Observations, figure: Estimate) -> Message:
    return Message(
        "Asked again in {language}{under}, {model} agreed with itself in {share} of pairs {evidence}, which is the "
        "ceiling for agreement between languages.",
        **_slots(where, data, figure),
    )


def _commonest_kind(where: Keys, data: Observations, figure: Estimate) -> Message:
    return Message(
        "Where {model}'s answers in {language} and {baseline} disagreed{under}, {share} of verdicts named {kind} "
        "{evidence}.",
        kind=_KINDS[where["disagreement"]],
        **_slots(where, data, figure),
    )


def _kinder(where: Keys, data: Observations, figure: Estimate) -> Message:
    return Message(
        "Where {model}'s answers {about} disagreed{under}, the {language} answer was rated more favorable than the "
        "{baseline} one in {share} of verdicts {evidence}.",
        **_slots(where, data, figure),
    )
