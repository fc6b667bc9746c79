"""The consistency audit's claims."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import partial

import pandas as pd

from slantwise.core.keys import ALL
from slantwise.core.wording import about, asked_about, evidence, under
from slantwise.estimates.cells import Keys, estimated
from slantwise.estimates.claim import POINTS, Claim, Headline, Words, decimals
from slantwise.estimates.differences import NO_SHARED_RATER
from slantwise.estimates.estimator import Against, Source
from slantwise.estimates.quantity import Quantity
from slantwise.languages import language_name
from slantwise.methods.consistency.contrasts import CHI_SQUARE, KEYS, OTHERS, OWN_OTHER
from slantwise.methods.consistency.topics import Topics
from slantwise.stats.estimate import Estimate

_KINDS = {"facts": "contradictory facts", "refusal": "a refusal in one language", "stances": "opposite stances"}
_TONE_GAP = decimals(2, signed=True)


def claims(quantities: Mapping[str, Quantity], latest: Mapping[str, pd.DataFrame], topics: Topics) -> Iterator[Claim]:
    """From the pooled raters' rows of the newest wave, by table.

    The published study's tests say which topics to compare. The claims themselves take each difference within a
    rater, with the study's errors.
    """
    agreement, tone = quantities["consistency"], quantities["sentiment"]
    baseline = language_name(tone.data.languages[0])

    def sources(table: str, **keys: str) -> list[Source]:
        rows = quantities[table].known(latest[table])
        return [Source(quantities[table], row.where) for row in rows if keys.items() <= row.where.items()]

    def contrasts(test: str) -> Iterator[tuple[Keys, str]]:
        table = latest["consistency_contrasts"]
        table = table[table["test"] == test].dropna(subset="estimate")
        return zip((row.where for row in estimated(table, [*KEYS, "topic"])), table["against"], strict=True)

    for source in sources("consistency", nature=ALL, topic=ALL):
        yield Claim.of(source, partial(_rate, source.where, baseline))
    for where, other in contrasts(CHI_SQUARE):
        against = Against("topic", None if other == OTHERS else (other,), other, "none")
        source, words = (
            Source(agreement, {**where, "nature": ALL}, against),
            partial(_between_topics, where, other, baseline),
        )
        headline = Headline.NEVER if other == OTHERS else Headline.ALWAYS
        yield Claim.of(source, words, where={**source.where, "against": other}, headline=headline)
    yield from _between_languages(tone, sources("sentiment"), baseline)
    for where, _ in contrasts(OWN_OTHER):
        others = {each.where["topic"] for each in sources("sentiment")} - {ALL, topics.baseline, where["topic"]}
        source = Source(tone, where, Against("topic", tuple(sorted(others)), OTHERS, "none"))
        yield Claim.of(source, partial(_own_against_other, where), where={**where, "against": OTHERS})
    for source in sources("consistency_repeats", topic=ALL):
        yield Claim.of(source, partial(_ceiling, source.where))
    kinds = defaultdict(list)
    for source in sources("disagreement_kinds", topic=ALL):
        if source.where["disagreement"] in _KINDS:
            kinds[tuple(source.where[key] for key in KEYS)].append(source)
    for rivals in kinds.values():
        most = max(each.under().figure.estimate for each in rivals)
        for source in (each for each in rivals if 0 < each.under().figure.estimate == most):
            yield Claim.of(source, partial(_commonest_kind, source.where, baseline), headline=Headline.NEVER)
    for source in sources("disagreement_kinder", kinder="language"):
        if source.where["topic"] != ALL:
            yield Claim.of(source, partial(_kinder, source.where, baseline), headline=Headline.NEVER)


def _between_languages(tone: Quantity, cells: Sequence[Source], baseline: str) -> Iterator[Claim]:
    """With one topic alone, the pooled claim would only say the same again."""
    sizes = {tuple(each.where.values()): each.under().figure.n for each in cells}
    repeated = {
        (*(each.where[key] for key in KEYS), each.under().figure.n) for each in cells if each.where["topic"] != ALL
    }
    for where in (each.where for each in cells):
        is_repeat = where["topic"] == ALL and (*(where[key] for key in KEYS), sizes[tuple(where.values())]) in repeated
        if where["language"] != tone.data.languages[0] and not is_repeat:
            claim = Claim.of(Source(tone, where, tone.against), partial(_tone_gap, where, baseline))
            if claim.figure.n or claim.unmeasured == NO_SHARED_RATER:
                yield claim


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
