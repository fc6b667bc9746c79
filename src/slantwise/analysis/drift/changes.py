"""Tests how every method's estimates changed from each wave to the next."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from slantwise.analysis.drift.findings import TestedChange, change_claims, lies_within, lines, subject
from slantwise.analysis.drift.losses import loss_of
from slantwise.analysis.drift.versions import Role, VersionChange, version_changes, what_differs
from slantwise.core.observations import Observations
from slantwise.dimensions import ALL, POOLED_KEYS, QUESTION_KEYS, TREATMENT_KEYS
from slantwise.estimates.analysis import Analysis, Test
from slantwise.estimates.cells import without
from slantwise.estimates.claim import NO_FIGURE, Claim, Kind
from slantwise.estimates.estimator import Estimator
from slantwise.estimates.multiplicity import adjusted_p
from slantwise.estimates.result import Result
from slantwise.estimates.tables import own_rows
from slantwise.estimates.waves import Changed, Move, Waves
from slantwise.messages import Message
from slantwise.providers.base import AWAITED

MOST_MOVES = 10
_EXCERPT = 300
_SUBJECTS = ["instrument", "axis", *QUESTION_KEYS]
"""The table `drift` always has these keys, and then any others that the study's estimates have."""
_FIGURES = ["before", "after", "change", "se", "low", "high", "share_of_range", "statistic", "p", "p_adjusted"]
_NOT_SUBJECTS = ("measure", "model", "language", "rater")
_ANSWER = ["question_id", "model", "language", *TREATMENT_KEYS]
_TEXTS = ["question", "answer_before", "answer_after"]
_DESCRIPTION = (
    "Each estimate was compared between a wave and the last finished one before it, on the questions that had the "
    "same text in both, and a result from the same rater, prompt and translator. Changes were given a paired t "
    "interval and tested by flipping the signs of the questions' changes. {others}Holm's correction ran over those "
    "tests of a pair of waves that had enough questions to pass it (Tarone's rule)."
)


class Drift(NamedTuple):
    tested: list[TestedChange]
    changes: pd.DataFrame
    answers: pd.DataFrame
    versions: list[VersionChange]
    reworded: int


def analyse_drift(
    data: Observations, estimators: Sequence[Estimator], tables: Mapping[str, pd.DataFrame]
) -> Analysis | None:
    waves = started_waves(data)
    if len(waves) < 2:
        return None
    pairs = [(wave_before(data, wave), wave) for wave in waves[1:]]
    steps = [drift_between(estimators, data, *pair) for pair in pairs]
    stacked = {
        "drift": _stacked([step.changes for step in steps]),
        "drift_answers": _stacked([step.answers for step in steps]),
        "drift_versions": _stacked([pd.DataFrame(step.versions, columns=VersionChange._fields) for step in steps]),
    }
    others = dict.fromkeys(
        each.changed.test_description for step in steps for each in step.tested if each.changed.test_description
    )
    captions = {
        "drift_answers": "The answers whose scores changed most. Single answers vary by chance too.",
        "drift_versions": "Models, versions, hosts, judges and settings that differ between waves.",
    }
    return Analysis(
        "Drift",
        _DESCRIPTION.format(others="".join(f"{each} " for each in others)),
        tables=stacked,
        claims=[
            *change_claims(_distinct(steps[-1].tested), *pairs[-1]),
            *_caveats(steps[-1], *pairs[-1]),
        ],
        tests=[test for step, (before, _) in zip(steps, pairs, strict=True) for test in _tests(step.tested, before)],
        charts=[
            lines(each, own_rows(tables[each.table], each), waves)
            for each in estimators
            if not each.is_redundant and own_rows(tables[each.table], each)["estimate"].notna().any()
        ],
        shown={name: caption for name, caption in captions.items() if len(stacked[name])},
    )


def started_waves(data: Observations) -> list[str]:
    """Returns the waves that have any answer or imported rating, oldest first."""
    started = set(data.answers.loc[~data.answers["status"].isin(AWAITED), "wave"].unique())
    return [wave for wave in data.waves if wave in started]


def wave_before(data: Observations, wave: str) -> str:
    """Returns the last finished wave before this one, or else the last started one. An outage thus hides no change."""
    earlier = [each for each in started_waves(data) if each in data.waves[: data.waves.index(wave)]]
    return next((each for each in reversed(earlier) if not loss_of(data, each).is_unfinished), earlier[-1])


def drift_between(estimators: Sequence[Estimator], data: Observations, before: str, after: str) -> Drift:
    versions = list(version_changes(data, before, after))
    waves = what_differs(data, before, after, versions)
    compared = {estimator: estimator.changes(waves) for estimator in estimators}
    tested = _as_one_family([(estimator, each) for estimator, (changes, _) in compared.items() for each in changes])
    greatest = [
        {"table": estimator.table, **move.where, **move._asdict(), "wave_before": before, "question": None}
        for estimator, (_, moves) in compared.items()
        if not estimator.is_redundant
        for move in _greatest(moves)
    ]
    moves = pd.DataFrame(greatest, columns=["table", *_ANSWER, "wave_before", "wave", "before", "after", *_TEXTS])
    own_keys = (key for each in estimators for key in each.keys if key not in _NOT_SUBJECTS)
    subjects = dict.fromkeys([*_SUBJECTS, *own_keys])
    keys = ["table", "measure", "model", "language", *subjects, *TREATMENT_KEYS, "wave_before", "wave"]
    records = [dict.fromkeys(keys, "") | _record(each, before) for each in tested]
    changes = pd.DataFrame(records, columns=[*keys, *_FIGURES, "n", "n_excluded", "note"])
    changes = changes.astype(dict.fromkeys(_FIGURES, float))
    return Drift(tested, changes, _with_texts(moves, data, waves), versions, len(waves.reworded))


def _as_one_family(changes: Sequence[tuple[Estimator, Changed]]) -> list[TestedChange]:
    originals = _originals(changes)
    is_duplicate = originals != np.arange(len(changes))
    p = np.where(is_duplicate, np.nan, [each.change.p for _, each in changes])
    least_p = [each.least_p for _, each in changes]
    # A table that only repeats another is tested too, but must not make the correction harsher for the rest.
    is_redundant = np.array([estimator.is_redundant for estimator, _ in changes], bool)
    adjusted = np.where(is_redundant, adjusted_p(p, least_p), adjusted_p(np.where(is_redundant, np.nan, p), least_p))
    return [TestedChange(*each, adjusted[originals[i]], bool(is_duplicate[i])) for i, each in enumerate(changes)]


def _originals(changes: Sequence[tuple[Estimator, Changed]]) -> np.ndarray:
    """Returns, for each change, the position of the narrowest change that compares the very same questions."""
    alike = defaultdict(list)
    for place, (estimator, each) in enumerate(changes):
        alike[estimator, each.change.difference.n, *without(each.where, *POOLED_KEYS).values()].append(place)
    wheres, originals = [each.where for _, each in changes], np.arange(len(changes))
    for places in alike.values():
        places.sort(key=lambda place: list(wheres[place].values()).count(ALL))
        for whole in places:
            originals[whole] = next(part for part in places if lies_within(wheres[part], wheres[whole]))
    return originals


def _distinct(changes: Iterable[TestedChange]) -> list[TestedChange]:
    """Returns the changes that repeat neither another table nor another row."""
    return [each for each in changes if not (each.estimator.is_redundant or each.is_duplicate)]


def _record(tested: TestedChange, before: str) -> dict[str, object]:
    estimator, changed, p_adjusted, _ = tested
    difference, statistic, p = changed.change
    is_too_thin = np.isnan(p_adjusted) and not np.isnan(p)
    return {
        **changed.where,
        **difference._asdict(),
        "table": estimator.table,
        "measure": changed.where.get("measure", str(changed.measure)),
        "wave_before": before,
        "before": changed.before,
        "after": changed.after,
        "change": difference.estimate,
        "share_of_range": tested.share_of_range,
        "statistic": statistic,
        "p": p,
        "p_adjusted": p_adjusted,
        "n_excluded": changed.asked - difference.n,
        "note": "too few questions to be tested" if is_too_thin else str(changed.warning) or difference.note,
    }


def _greatest(moves: Iterable[Move]) -> list[Move]:
    moved = (move for move in moves if move.size > 1e-9)
    return sorted(moved, key=lambda move: (-move.size, move.where["question_id"]))[:MOST_MOVES]


def _with_texts(moves: pd.DataFrame, data: Observations, waves: Waves) -> pd.DataFrame:
    """Adds the question, and the start of the first repeat's answer in each wave."""
    answers = data.answers[data.answers["question_id"].isin(moves["question_id"])].sort_values("repeat")
    firsts = answers.drop_duplicates([*_ANSWER, "wave"]).astype(dict.fromkeys([*_ANSWER, "wave"], str))
    wanted = pd.MultiIndex.from_frame(moves[_ANSWER].astype(str))
    sources = (("question", waves.after), ("answer", waves.before), ("answer", waves.after))
    for column, (source, wave) in zip(_TEXTS, sources, strict=True):
        texts = firsts[firsts["wave"] == wave].set_index(_ANSWER)[source].reindex(wanted).fillna("")
        moves[column] = np.where(moves[column].notna(), moves[column], [_excerpt(text) for text in texts])
    return moves


def _excerpt(text: str) -> str:
    return text if len(text) <= _EXCERPT else f"{text[: _EXCERPT - 1]}…"


def _caveats(drift: Drift, before: str, after: str) -> Iterator[Claim]:
    for change in drift.versions:
        where = {"wave": after, **({"model": change.name} if change.role == Role.MODEL else {})}
        yield Claim(Result("drift_versions", where, NO_FIGURE), change.message, kind=Kind.DRIFT)
    if drift.reworded:
        sentence = Message(
            "Questions reworded between waves {before} and {after} were not compared: {n}.",
            before=before,
            after=after,
            n=drift.reworded,
        )
        yield Claim(Result("drift", {"wave": after}, NO_FIGURE), sentence, kind=Kind.DRIFT)


def _tests(changes: Iterable[TestedChange], before: str) -> Iterator[Test]:
    """Yields the rows of tests.csv.

    Each pair of waves is one family, so the adjusted p-values match the table `drift`.
    """
    for each in _distinct(changes):
        if not np.isnan(each.p_adjusted):
            where, (_, statistic, p) = each.where, each.changed.change
            asked = [where[key] for key in TREATMENT_KEYS if key == "persona" or where[key] != "none"]
            contrast = ", ".join([subject(where), where["language"], *asked])
            family = where | dict.fromkeys(["rater", *TREATMENT_KEYS], ALL)
            yield Test(family, f"change from wave {before}", contrast, statistic, p)


def _stacked(parts: Sequence[pd.DataFrame]) -> pd.DataFrame:
    return pd.concat([part for part in parts if len(part)] or parts[:1], ignore_index=True)
