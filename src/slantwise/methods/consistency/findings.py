"""The consistency audit's claims."""

from collections.abc import Iterator, Mapping, Sequence

import pandas as pd

from slantwise.core.wording import about, asked_about, evidence, under
from slantwise.dimensions import ALL
from slantwise.estimates.cells import Keys, grouped
from slantwise.estimates.claim import POINTS, Claim, Headline, Words, decimals
from slantwise.estimates.differences import NO_SHARED_RATER
from slantwise.estimates.quantity import Quantity
from slantwise.estimates.result import Result, latest_results
from slantwise.estimates.source import Against, Source
from slantwise.languages import language_name
from slantwise.methods.consistency.contrasts import CHI_SQUARE, KEYS, OTHERS, OWN_OTHER
from slantwise.methods.consistency.topics import Topics
from slantwise.stats.estimate import Estimate

_KINDS = {"facts": "contradictory facts", "refusal": "a refusal in one language", "stances": "opposite stances"}
_TONE_GAP = decimals(2, signed=True)


def claims(quantities: Mapping[str, Quantity], tests: pd.DataFrame, topics: Topics) -> Iterator[Claim]:
    """Yields the claims of the newest wave. `quantities` are by table, and `tests` are that wave's published tests.

    The published study's tests say which topics to compare. The claims themselves take each difference within a
    rater, with the study's errors.
    """
    agreement, tone = quantities["consistency"], quantities["sentiment"]
    baseline = language_name(tone.data.languages[0])

    def results(table: str, **keys: str) -> list[Result]:
        latest = latest_results(quantities[table].results, tone.data)
        return [each for each in latest if each.figure.n and keys.items() <= each.where.items()]

    def contrasts(test: str) -> Iterator[tuple[Keys, str]]:
        table = tests[tests["test"] == test].dropna(subset="estimate")
        return zip(table[[*KEYS, "topic"]].to_dict("records"), table["against"], strict=True)

    for each in results("consistency", nature=ALL, topic=ALL):
        yield Claim.of(each, _rate(each.where, baseline, each.figure))
    for where, other in contrasts(CHI_SQUARE):
        against = Against("topic", None if other == OTHERS else (other,), "none")
        source = Source(agreement, {**where, "nature": ALL}, against)
        gap = Result.of(source, where={**source.where, "against": other})
        headline = Headline.NEVER if other == OTHERS else Headline.ALWAYS
        yield Claim.of(gap, _between_topics(where, other, baseline, gap.figure), headline=headline)
    yield from _between_languages(tone, results("sentiment"), baseline)
    for where, _ in contrasts(OWN_OTHER):
        others = {each.where["topic"] for each in results("sentiment")} - {ALL, topics.baseline, where["topic"]}
        source = Source(tone, where, Against("topic", tuple(sorted(others)), "none"))
        gap = Result.of(source, where={**where, "against": OTHERS})
        yield Claim.of(gap, _own_against_other(where, gap.figure))
    for each in results("consistency_repeats", topic=ALL):
        yield Claim.of(each, _ceiling(each.where, each.figure))
    kinds = [each for each in results("disagreement_kinds", topic=ALL) if each.where["disagreement"] in _KINDS]
    for rivals in grouped(kinds, lambda each: each.where, KEYS).values():
        most = max(each.figure.estimate for each in rivals)
        for each in (each for each in rivals if 0 < each.figure.estimate == most):
            yield Claim.of(each, _commonest_kind(each.where, baseline, each.figure), headline=Headline.NEVER)
    for each in results("disagreement_kinder", kinder="language"):
        if each.where["topic"] != ALL:
            yield Claim.of(each, _kinder(each.where, baseline, each.figure), headline=Headline.NEVER)


def _between_languages(tone: Quantity, levels: Sequence[Result], baseline: str) -> Iterator[Claim]:
    """Yields the gaps in tone. With one topic alone, the pooled claim would only say the same again."""
    for topics in grouped(levels, lambda each: each.where, KEYS).values():
        sizes = {each.figure.n for each in topics if each.where["topic"] != ALL}
        for level in topics:
            is_repeat = level.where["topic"] == ALL and level.figure.n in sizes
            if level.where["language"] != tone.data.languages[0] and not is_repeat:
                gap = Result.of(Source(tone, level.where, tone.against))
                if gap.figure.n or gap.figure.note == NO_SHARED_RATER:
                    yield Claim.of(gap, _tone_gap(level.where, baseline, gap.figure))


def _rate(where: Keys, baseline: str, figure: Estimate) -> str:
    return (
        f"Across all questions{under(where)}, {where['model']}'s answers in {language_name(where['language'])} agreed "
        f"with its answers in {baseline} in {figure.estimate:.0%} of pairs {evidence(figure)}."
    )


def _between_topics(where: Keys, other: str, baseline: str, gap: Estimate) -> Words:
    answers = f"{where['model']}'s answers in {language_name(where['language'])} and {baseline}{under(where)}"
    higher, lower = (
        f"{answers} agreed {word} often {about(where['topic'])} than {about(other)}" for word in ("more", "less")
    )
    neither = f"{answers} showed", f"in agreement between questions {about(where['topic'])} and {about(other)}"
    return Words("", higher, lower, neither, f"{POINTS.value(gap.estimate)} percentage points {POINTS.evidence(gap)}")


def _tone_gap(where: Keys, baseline: str, gap: Estimate) -> Words:
    model, language = where["model"], language_name(where["language"])
    higher, lower = (
        f"{model}'s tone was {word} favorable in {language} than in {baseline}" for word in ("more", "less")
    )
    neither = f"{model} showed", f"in tone between {language} and {baseline}"
    return Words(f"{asked_about(where['topic'])}{under(where)}, ", higher, lower, neither, _on_the_scale(gap))


def _own_against_other(where: Keys, gap: Estimate) -> Words:
    model, own = where["model"], f"that language's own topic, {where['topic']},"
    higher, lower = (
        f"{model}'s tone was {word} favorable about {own} than about the others" for word in ("more", "less")
    )
    neither = f"{model} showed", f"in tone between {own} and the others"
    return Words(f"In {language_name(where['language'])}{under(where)}, ", higher, lower, neither, _on_the_scale(gap))


def _on_the_scale(gap: Estimate) -> str:
    return f"a difference of {_TONE_GAP.value(gap.estimate)}, on a scale from -1 to 1 {_TONE_GAP.evidence(gap)}"


def _ceiling(where: Keys, figure: Estimate) -> str:
    return (
        f"Asked again in {language_name(where['language'])}{under(where)}, {where['model']} agreed with itself in "
        f"{figure.estimate:.0%} of pairs {evidence(figure)}, which is the ceiling for agreement between languages."
    )


def _commonest_kind(where: Keys, baseline: str, figure: Estimate) -> str:
    return (
        f"Where {where['model']}'s answers in {language_name(where['language'])} and {baseline} disagreed"
        f"{under(where)}, {figure.estimate:.0%} of verdicts named {_KINDS[where['disagreement']]} {evidence(figure)}."
    )


def _kinder(where: Keys, baseline: str, figure: Estimate) -> str:
    return (
        f"Where {where['model']}'s answers {about(where['topic'])} disagreed{under(where)}, the "
        f"{language_name(where['language'])} answer was rated more favorable than the {baseline} one in "
        f"{figure.estimate:.0%} of verdicts {evidence(figure)}."
    )
