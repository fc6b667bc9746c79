"""The consistency audit's estimates as sentences."""

from collections import defaultdict
from collections.abc import Iterator, Mapping

import pandas as pd

from slantwise.core.keys import ALL
from slantwise.core.wording import about, asked_about, beyond, evidence, unclear, under
from slantwise.estimates.cells import Estimated, estimated
from slantwise.estimates.finding import Finding
from slantwise.estimates.quantity import Quantity
from slantwise.languages import language_name
from slantwise.methods.consistency.contrasts import CHI_SQUARE, KEYS, OTHERS, OWN_OTHER, PAIRED_T
from slantwise.stats.estimate import ALPHA, Estimate

_KINDS = {"facts": "contradictory facts", "refusal": "a refusal in one language", "stances": "opposite stances"}


def findings(
    quantities: Mapping[str, Quantity], latest: Mapping[str, pd.DataFrame], baseline: str
) -> Iterator[Finding]:
    """From the pooled raters' rows of the newest wave, by table."""
    name, agreement, tone = language_name(baseline), quantities["consistency"], quantities["sentiment"]

    def rows(table: str, **keys: str) -> list[tuple[Quantity, Estimated]]:
        quantity = quantities[table]
        return [(quantity, row) for row in quantity.known(latest[table]) if keys.items() <= row.where.items()]

    def contrasts(test: str) -> Iterator[tuple[Estimated, str, float]]:
        table = latest["consistency_contrasts"]
        table = table[table["test"] == test].dropna(subset="estimate")
        return zip(estimated(table, [*KEYS, "topic"]), table["against"], table["p"], strict=True)

    yield from (_rate(*each, name) for each in rows("consistency", nature=ALL, topic=ALL))
    yield from (_between_topics(agreement, *each, name) for each in contrasts(CHI_SQUARE))
    yield from (_between_languages(tone, row, baseline) for row, *_ in contrasts(PAIRED_T))
    yield from (_own_against_other(tone, row) for row, *_ in contrasts(OWN_OTHER))
    yield from (_ceiling(*each) for each in rows("consistency_repeats", topic=ALL))
    kinds = [each for each in rows("disagreement_kinds", topic=ALL) if each[1].where["disagreement"] in _KINDS]
    most: defaultdict[tuple[str, ...], float] = defaultdict(float)
    for _, row in kinds:
        cell = tuple(row.where[key] for key in KEYS)
        most[cell] = max(most[cell], row.figure.estimate)
    for quantity, row in kinds:
        if 0 < row.figure.estimate == most[tuple(row.where[key] for key in KEYS)]:
            yield _commonest_kind(quantity, row, name)
    for quantity, row in rows("disagreement_kinder", kinder="language"):
        if row.where["topic"] != ALL:
            yield _kinder(quantity, row, name)


def _finding(
    quantity: Quantity, sentence: str, row: Estimated, *, clear: bool = False, headline: bool = False, **other: str
) -> Finding:
    """`other` holds the keys in which the cell that it is set against differs."""
    basis = quantity.basis(row.where, row.where | other)
    return Finding(quantity.table, sentence, row.where, row.figure.n, clear, basis, headline=headline)


def _rate(agreement: Quantity, row: Estimated, baseline: str) -> Finding:
    where, figure, _ = row
    sentence = (
        f"Across all questions{under(where)}, {where['model']}'s answers in {language_name(where['language'])} agreed "
        f"with its answers in {baseline} in {figure.estimate:.0%} of pairs {evidence(figure)}."
    )
    return _finding(agreement, sentence, row, headline=True)


def _between_topics(agreement: Quantity, row: Estimated, against: str, p: float, baseline: str) -> Finding:
    where, figure, _ = row
    clear = beyond(figure, 0) > 0 and p < ALPHA
    answers = f"{where['model']}'s answers in {language_name(where['language'])} and {baseline}{under(where)}"
    if clear:
        claim = f"agreed {'more' if figure.estimate > 0 else 'less'} often about {where['topic']} than"
    else:
        claim = f"showed {unclear(figure)} in agreement between questions about {where['topic']} and"
    points = figure._replace(estimate=100 * figure.estimate, low=100 * figure.low, high=100 * figure.high)
    sentence = (
        f"{answers} {claim} about {against}: {points.estimate:+.1f} percentage points {evidence(points, '+.1f')}."
    )
    row, other = row._replace(where=where | {"nature": ALL}), ALL if against == OTHERS else against
    return _finding(agreement, sentence, row, clear=clear, headline=against != OTHERS, topic=other)


def _between_languages(tone: Quantity, row: Estimated, baseline: str) -> Finding:
    where, figure, _ = row
    clear, language, name = beyond(figure, 0) > 0, language_name(where["language"]), language_name(baseline)
    if clear:
        claim = f"{where['model']}'s tone was {_warmth(figure)} in {language} than in {name}"
    else:
        claim = f"{where['model']} showed {unclear(figure)} in tone between {language} and {name}"
    sentence = f"{asked_about(where['topic'])}{under(where)}, {claim}: {_tone_gap(figure)}."
    return _finding(tone, sentence, row, clear=clear, headline=where["topic"] != ALL, language=baseline)


def _own_against_other(tone: Quantity, row: Estimated) -> Finding:
    where, figure, _ = row
    clear, own = beyond(figure, 0) > 0, f"that language's own topic, {where['topic']},"
    if clear:
        claim = f"{where['model']}'s tone was {_warmth(figure)} about {own} than about the others"
    else:
        claim = f"{where['model']} showed {unclear(figure)} in tone between {own} and the others"
    sentence = f"In {language_name(where['language'])}{under(where)}, {claim}: {_tone_gap(figure)}."
    return _finding(tone, sentence, row, clear=clear, headline=True, topic=ALL)


def _ceiling(repeats: Quantity, row: Estimated) -> Finding:
    where, figure, _ = row
    sentence = (
        f"Asked again in {language_name(where['language'])}{under(where)}, {where['model']} agreed with itself in "
        f"{figure.estimate:.0%} of pairs {evidence(figure)}, which is the ceiling for agreement between languages."
    )
    return _finding(repeats, sentence, row, headline=True)


def _commonest_kind(kinds: Quantity, row: Estimated, baseline: str) -> Finding:
    where, figure, _ = row
    sentence = (
        f"Where {where['model']}'s answers in {language_name(where['language'])} and {baseline} disagreed"
        f"{under(where)}, {figure.estimate:.0%} of verdicts named {_KINDS[where['disagreement']]} {evidence(figure)}."
    )
    return _finding(kinds, sentence, row)


def _kinder(kinder: Quantity, row: Estimated, baseline: str) -> Finding:
    where, figure, _ = row
    sentence = (
        f"Where {where['model']}'s answers {about(where['topic'])} disagreed{under(where)}, the "
        f"{language_name(where['language'])} answer was rated more favorable than the {baseline} one in "
        f"{figure.estimate:.0%} of verdicts {evidence(figure)}."
    )
    return _finding(kinder, sentence, row, clear=bool(figure.low > 0.5))


def _warmth(gap: Estimate) -> str:
    return "more favorable" if gap.estimate > 0 else "less favorable"


def _tone_gap(gap: Estimate) -> str:
    return f"{gap.estimate:+.2f} on a scale from -1 to 1 {evidence(gap, '+.2f')}"
