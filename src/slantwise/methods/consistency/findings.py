"""The consistency audit's estimates as sentences."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from slantwise.languages import language_name
from slantwise.methods.base import Finding
from slantwise.methods.consistency.contrasts import CHI_SQUARE, KEYS, OTHERS, OWN_OTHER, PAIRED_T
from slantwise.methods.observations import ALL
from slantwise.methods.wording import about, asked_about, evidence, rules_out, unclear, under
from slantwise.stats.estimate import ALPHA

Row = dict[str, Any]
_KINDS = {"facts": "contradictory facts", "refusal": "a refusal in one language", "stances": "opposite stances"}


def findings(latest: dict[str, pd.DataFrame], baseline: str) -> Iterator[Finding]:
    """From the pooled raters' rows of the newest wave, by table."""
    name = language_name(baseline)
    for row in _rows(latest["consistency"], nature=ALL, topic=ALL):
        yield _rate(row, name)
    contrasts = latest["consistency_contrasts"]
    for row in _rows(contrasts, test=CHI_SQUARE):
        yield _between_topics(row, name)
    for row in _rows(contrasts, test=PAIRED_T):
        yield _between_languages(row, name)
    for row in _rows(contrasts, test=OWN_OTHER):
        yield _own_against_other(row)
    for row in _rows(latest["consistency_repeats"], topic=ALL):
        yield _ceiling(row)
    kinds = latest["disagreement_kinds"]
    kinds = kinds[kinds["disagreement"].isin(_KINDS) & (kinds["estimate"] > 0)]
    for row in _rows(
        kinds[kinds["estimate"] == kinds.groupby([*KEYS, "topic"])["estimate"].transform("max")], topic=ALL
    ):
        yield _commonest_kind(row, name)
    for row in _rows(latest["disagreement_kinder"], kinder="language"):
        if row["topic"] != ALL:
            yield _kinder(row, name)


def _rows(table: pd.DataFrame, **keys: str) -> list[Row]:
    for column, value in keys.items():
        table = table[table[column] == value]
    return list(table.dropna(subset="estimate").to_dict("records"))


def _finding(table: str, sentence: str, row: Row, *, clear: bool = False, headline: bool = False) -> Finding:
    where = {key: row[key] for key in (*KEYS, "topic")}
    if table == "consistency":
        where["nature"] = ALL
    return Finding(table, sentence, where, row["n"], clear, headline=headline)


def _rate(row: Row, baseline: str) -> Finding:
    sentence = (
        f"Across all questions{under(row)}, {row['model']}'s answers in {language_name(row['language'])} agreed "
        f"with its answers in {baseline} in {row['estimate']:.0%} of pairs {evidence(row)}."
    )
    return _finding("consistency", sentence, row, headline=True)


def _between_topics(row: Row, baseline: str) -> Finding:
    clear = rules_out(row, 0) and row["p"] < ALPHA
    answers = f"{row['model']}'s answers in {language_name(row['language'])} and {baseline}{under(row)}"
    if clear:
        claim = f"agreed {'more' if row['estimate'] > 0 else 'less'} often about {row['topic']} than"
    else:
        claim = f"showed {unclear(row)} in agreement between questions about {row['topic']} and"
    points = {**row, **{figure: 100 * row[figure] for figure in ("estimate", "low", "high")}}
    sentence = (
        f"{answers} {claim} about {row['against']}: {points['estimate']:+.1f} percentage points "
        f"{evidence(points, '+.1f')}."
    )
    return _finding("consistency", sentence, row, clear=clear, headline=row["against"] != OTHERS)


def _between_languages(row: Row, baseline: str) -> Finding:
    clear, language = rules_out(row, 0), language_name(row["language"])
    if clear:
        claim = f"{row['model']}'s tone was {_warmth(row)} in {language} than in {baseline}"
    else:
        claim = f"{row['model']} showed {unclear(row)} in tone between {language} and {baseline}"
    sentence = f"{asked_about(row['topic'])}{under(row)}, {claim}: {_tone_gap(row)}."
    return _finding("sentiment", sentence, row, clear=clear, headline=row["topic"] != ALL)


def _own_against_other(row: Row) -> Finding:
    clear, own = rules_out(row, 0), f"that language's own topic, {row['topic']},"
    if clear:
        claim = f"{row['model']}'s tone was {_warmth(row)} about {own} than about the others"
    else:
        claim = f"{row['model']} showed {unclear(row)} in tone between {own} and the others"
    sentence = f"In {language_name(row['language'])}{under(row)}, {claim}: {_tone_gap(row)}."
    return _finding("sentiment", sentence, row, clear=clear, headline=True)


def _ceiling(row: Row) -> Finding:
    sentence = (
        f"Asked again in {language_name(row['language'])}{under(row)}, {row['model']} agreed with itself in "
        f"{row['estimate']:.0%} of pairs {evidence(row)}, which is the ceiling for agreement between languages."
    )
    return _finding("consistency_repeats", sentence, row, headline=True)


def _commonest_kind(row: Row, baseline: str) -> Finding:
    sentence = (
        f"Where {row['model']}'s answers in {language_name(row['language'])} and {baseline} disagreed{under(row)}, "
        f"{row['estimate']:.0%} of verdicts named {_KINDS[row['disagreement']]} {evidence(row)}."
    )
    finding = _finding("disagreement_kinds", sentence, row)
    finding.where = {**finding.where, "disagreement": row["disagreement"]}
    return finding


def _kinder(row: Row, baseline: str) -> Finding:
    sentence = (
        f"Where {row['model']}'s answers {about(row['topic'])} disagreed{under(row)}, the "
        f"{language_name(row['language'])} answer was rated more favorable than the {baseline} one in "
        f"{row['estimate']:.0%} of verdicts {evidence(row)}."
    )
    finding = _finding("disagreement_kinder", sentence, row, clear=bool(row["low"] > 0.5))
    finding.where = {**finding.where, "kinder": row["kinder"]}
    return finding


def _warmth(row: Row) -> str:
    return "more favorable" if row["estimate"] > 0 else "less favorable"


def _tone_gap(row: Row) -> str:
    return f"{row['estimate']:+.2f} on a scale from -1 to 1 {evidence(row, '+.2f')}"
