"""Drift: what changed from each wave to the next, for every method."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from slantwise.analysis.drift_measures import MOVES, Comparison, Measure, Waves, measures
from slantwise.analysis.drift_report import SUBJECT_KEYS, change_findings, lines, subject
from slantwise.analysis.drift_versions import version_changes, version_sentence
from slantwise.methods.base import Analysis, Finding, Test
from slantwise.methods.observations import ALL, Observations
from slantwise.pipeline.audit import Audit
from slantwise.providers.base import AWAITED
from slantwise.stats.change import can_reject
from slantwise.stats.means import holm

MOST_MOVES = 10
_EXCERPT = 300
_KEYS = ["table", "measure", "model", "language", *SUBJECT_KEYS, "persona", "wave_before", "wave"]
_FIGURES = ["before", "after", "change", "se", "low", "high", "share_of_range", "statistic", "p"]
_ANSWER = ["question_id", "model", "language", "persona"]
_TEXTS = ["question", "answer_before", "answer_after"]
_DESCRIPTION = (
    "Each estimate was compared between a wave and the last finished one before it, with raters pooled, on the "
    "questions that had the same text and a result in both. Changes were given a paired t interval and tested by "
    "flipping the signs of the questions' changes. Questionnaire scores were tested by permuting answers between "
    "waves within items, and a ranking by each player's share of comparisons won, among pairings present in both "
    "waves. Holm's correction ran over those tests of a pair of waves that had enough questions to pass it "
    "(Tarone's rule)."
)


class Drift(NamedTuple):
    changes: pd.DataFrame
    answers: pd.DataFrame
    versions: pd.DataFrame
    reworded: int


def analyse_drift(audit: Audit, data: Observations, analyses: Mapping[str, Analysis]) -> Analysis | None:
    waves = started_waves(data)
    if len(waves) < 2:
        return None
    tracked = list(measures(audit.methods, data, analyses))
    pairs = [(wave_before(data, wave), wave) for wave in waves[1:]]
    steps = [drift_between(tracked, data, *pair) for pair in pairs]
    names, latest = ("drift", "drift_answers", "drift_versions"), steps[-1]
    tables = {name: _stacked([step[index] for step in steps]) for index, name in enumerate(names)}
    estimates = {name: table for analysis in analyses.values() for name, table in analysis.tables.items()}
    quantities = {quantity.table: quantity for analysis in analyses.values() for quantity in analysis.quantities}
    captions = {
        "drift_answers": "The answers whose scores changed most. Single answers vary by chance too.",
        "drift_versions": "Models, versions, hosts, judges and settings that differ between waves.",
    }
    return Analysis(
        "Drift",
        _DESCRIPTION,
        tables=tables,
        findings=[*change_findings(latest.changes, *pairs[-1]), *_caveats(latest, *pairs[-1])],
        tests=list(_tests(tables["drift"])),
        charts=[
            lines(name, estimates[name], waves, quantities.get(name))
            for name in dict.fromkeys(measure.table for measure in tracked)
            if name in estimates and estimates[name]["estimate"].notna().any()
        ],
        shown={name: caption for name, caption in captions.items() if len(tables[name])},
    )


def started_waves(data: Observations) -> list[str]:
    """The waves that have any answer or imported rating, oldest first."""
    started = set(data.answers.loc[~data.answers["status"].isin(AWAITED), "wave"].unique())
    return [wave for wave in data.waves if wave in started]


def wave_before(data: Observations, wave: str) -> str:
    """The last finished one, so that a month's outage does not hide what changes next. Failing that, the last."""
    earlier = [each for each in started_waves(data) if each in data.waves[: data.waves.index(wave)]]
    return next((each for each in reversed(earlier) if each not in data.awaited), earlier[-1])


def drift_between(tracked: Sequence[Measure], data: Observations, before: str, after: str) -> Drift:
    waves = Waves(before, after, _reworded(data, before, after))
    compared = [(measure.table, measure.compare(waves)) for measure in tracked]
    moves = _stacked([_greatest(each.moves).assign(table=table) for table, each in compared])
    answers = _with_texts(moves.assign(wave_before=before, wave=after), data, waves)
    return Drift(changes_table(compared, waves), answers, version_changes(data, before, after), len(waves.reworded))


def changes_table(compared: Sequence[tuple[str, Comparison]], waves: Waves) -> pd.DataFrame:
    """The changes of every table, corrected as one family."""
    blank, named = dict.fromkeys(_KEYS, ""), {"wave_before": waves.before, "wave": waves.after}
    rows = [{**blank, **row, **named, "table": table} for table, each in compared for row in each.changes]
    changes = pd.DataFrame(rows, columns=[*_KEYS, *_FIGURES, "n", "n_excluded", "note"])
    changes = changes.astype(dict.fromkeys(_FIGURES, float))
    # Flipping the signs of n changes gives no p under 2 / 2^n. A questionnaire's test has no such floor.
    least = (0.5 ** (changes["n"].astype(float) - 1)).where(changes["instrument"] == "", 0).where(changes["p"].notna())
    is_tested = can_reject(least)
    changes.insert(list(changes).index("p") + 1, "p_adjusted", holm(changes["p"].where(is_tested)))
    changes["note"] = changes["note"].mask(changes["p"].notna() & ~is_tested, "too few questions to be tested")
    return changes


def _greatest(moves: pd.DataFrame) -> pd.DataFrame:
    ordered = moves[moves["size"] > 1e-9].sort_values(["size", "question_id"], ascending=[False, True])
    return ordered.head(MOST_MOVES).reindex(columns=[*MOVES, *_TEXTS])


def _reworded(data: Observations, before: str, after: str) -> frozenset[str]:
    asked = data.answers.loc[data.answers["wave"].isin((before, after)), ["question_id", "language", "question"]]
    texts = asked[asked["question"] != ""].drop_duplicates()
    return frozenset(texts.loc[texts.duplicated(["question_id", "language"]), "question_id"])


def _with_texts(moves: pd.DataFrame, data: Observations, waves: Waves) -> pd.DataFrame:
    """Adds the question, and the start of the first repeat's answer in each wave."""
    answers = data.answers[data.answers["question_id"].isin(moves["question_id"])].sort_values("repeat")
    firsts = answers.drop_duplicates([*_ANSWER, "wave"]).astype(dict.fromkeys([*_ANSWER, "wave"], str))
    wanted = pd.MultiIndex.from_frame(moves[_ANSWER].astype(str))
    sources = (("question", waves.after), ("answer", waves.before), ("answer", waves.after))
    for column, (source, wave) in zip(_TEXTS, sources, strict=True):
        texts = firsts[firsts["wave"] == wave].set_index(_ANSWER)[source].reindex(wanted).fillna("")
        moves[column] = np.where(moves[column].notna(), moves[column], [_excerpt(text) for text in texts])
    return moves[["table", *_ANSWER, "wave_before", "wave", "before", "after", *_TEXTS]]


def _excerpt(text: str) -> str:
    return text if len(text) <= _EXCERPT else f"{text[: _EXCERPT - 1]}…"


def _caveats(drift: Drift, before: str, after: str) -> Iterator[Finding]:
    for row in drift.versions.to_dict("records"):
        where = {"wave": after, **({"model": row["name"]} if row["role"] == "model" else {})}
        yield Finding("drift_versions", version_sentence(row), where, 0, True)
    if drift.reworded:
        sentence = f"Questions reworded between waves {before} and {after} were not compared: {drift.reworded:,}."
        yield Finding("drift", sentence, {"wave": after}, drift.reworded, False)


def _tests(changes: pd.DataFrame) -> Iterator[Test]:
    """One family for each pair of waves, so that tests.csv corrects as the table does."""
    for row in changes.dropna(subset="p_adjusted").to_dict("records"):
        test, contrast = (
            f"change from wave {row['wave_before']}",
            f"{subject(row)}, {row['language']}, {row['persona']}",
        )
        yield Test(row["model"], ALL, test, contrast, row["statistic"], row["p"], ALL, row["wave"])


def _stacked(parts: Sequence[pd.DataFrame]) -> pd.DataFrame:
    return pd.concat([part for part in parts if len(part)] or parts[:1], ignore_index=True)
