"""Chooses the topics and languages to test against each other, for every model and rater."""

from collections.abc import Iterator
from itertools import combinations
from typing import NamedTuple

import numpy as np
import pandas as pd

from slantwise.dimensions import ALL, COMMON_KEYS, GROUP_KEYS
from slantwise.estimates.cells import cells
from slantwise.methods.consistency.inference import Inference, chi_square, paired_t, regression, welch_t
from slantwise.methods.consistency.topics import Topics

CHI_SQUARE, PAIRED_T, WELCH_T, OWN_OTHER = "chi-square", "paired t", "welch t", "own against other"
OTHERS = "all other topics"
KEYS = ["model", "language", "rater", *COMMON_KEYS]
MOST_TOPICS_PAIRED = 6

# Each model's name and outcome, and the other outcome, which is one of its controls.
_MODELS = (("linear probability", "consistent", "sentiment_gap"), ("ols", "sentiment_gap", "consistent"))
_CONTROL_NAMES = {"length_gap": "length", "sentiment_gap": "sentiment", "consistent": "consistency"}


class Contrast(NamedTuple):
    test: str
    contrast: str
    topic: str
    against: str
    """What the topic is compared with: another topic, OTHERS, or the baseline language."""
    controls: str = ""


def contrasts_table(scores: pd.DataFrame, topics: Topics, languages: tuple[str, ...]) -> pd.DataFrame:
    """Returns a row for each test. `scores` comes from `question_scores`."""
    rows = []
    for (model, language, *conditions), positions in cells(scores, GROUP_KEYS):
        lines = scores.iloc[positions]
        by_rater = {rater: lines.iloc[own] for (rater,), own in cells(lines, ["rater"])}
        tests = _Tests(topics, language, languages, by_rater)
        for rater in by_rater:
            rows += [(model, language, rater, *conditions, *name, *result) for name, result in tests.of(rater)]
    table = pd.DataFrame(rows, columns=[*KEYS, *Contrast._fields, *Inference._fields])
    return table.astype({**dict.fromkeys(("estimate", "low", "high", "statistic", "p"), float), "n": int})


class _Tests:
    """Runs the tests of one model in one language."""

    def __init__(
        self, topics: Topics, language: str, languages: tuple[str, ...], by_rater: dict[str, pd.DataFrame]
    ) -> None:
        self._topics, self._language, self._baseline, self._by_rater = topics, language, languages[0], by_rater
        self._suffix = f", {language}" if len(languages) > 2 else ""

    def of(self, rater: str) -> Iterator[tuple[Contrast, Inference]]:
        lines = self._by_rater[rater]
        yield from self._between_topics(lines)
        yield from self._tone(lines)
        if self._language != self._baseline:
            yield from self._between_languages(lines)
            yield from self._models(rater)

    def _between_topics(self, lines: pd.DataFrame) -> Iterator[tuple[Contrast, Inference]]:
        groups = self._groups(lines, "consistent")
        for one, other in self._pairs(list(groups)):
            name = Contrast(CHI_SQUARE, f"{one} vs {other}{self._suffix}", one, other)
            yield name, chi_square(groups[one], groups[other])
        if len(groups) <= 2:
            return
        for one in groups:
            if one == self._topics.baseline or len(groups) > MOST_TOPICS_PAIRED:
                name = Contrast(CHI_SQUARE, f"{one} vs {OTHERS}{self._suffix}", one, OTHERS)
                yield name, chi_square(groups[one], _rest(groups, one))

    def _tone(self, lines: pd.DataFrame) -> Iterator[tuple[Contrast, Inference]]:
        groups = self._groups(lines, "sentiment")
        for one, other in self._pairs(list(groups)):
            name = Contrast(WELCH_T, f"{one} vs {other}, {self._language}", one, other)
            yield name, welch_t(groups[one], groups[other])
        groups.pop(self._topics.baseline, None)
        if (own := self._topics.home.get(self._language)) and groups:
            name = Contrast(OWN_OTHER, f"own ({own}) vs other, {self._language}", own, OTHERS)
            if own not in groups:
                yield name, Inference(note=f"no question on the topic '{own}' has a sentiment")
            elif len(groups) > 1:
                yield name, welch_t(groups[own], _rest(groups, own))

    def _between_languages(self, lines: pd.DataFrame) -> Iterator[tuple[Contrast, Inference]]:
        groups = self._groups(lines, "sentiment_gap")
        if len(gaps := lines["sentiment_gap"].dropna().to_numpy()) > max(map(len, groups.values()), default=0):
            groups[ALL] = gaps
        for topic, gaps in groups.items():
            name = Contrast(PAIRED_T, f"{self._language} vs {self._baseline}, {topic}", topic, self._baseline)
            yield name, paired_t(gaps)

    def _models(self, rater: str) -> Iterator[tuple[Contrast, Inference]]:
        for test, outcome, other_outcome in _MODELS:
            lines = self._by_rater[rater].dropna(subset=outcome)
            present = [name for name in self._topics.in_order(lines["topic"]) if name != self._topics.baseline]
            if not (pairs := self._pairs(present)):
                continue
            values, topic = lines[outcome].to_numpy(), lines["topic"].to_numpy()
            designs = [(test, "", "", np.empty((len(lines), 0)))]
            designs += [(f"{test} with controls", *each) for each in self._controls(lines, other_outcome)]
            for name, source, used, controls in designs:
                is_complete = ~np.isnan(controls).any(axis=1)
                for one, other in pairs:
                    kept = is_complete & ((topic == one) | (topic == other))
                    contrast = Contrast(name, f"{one} vs {other}{self._suffix}{source}", one, other, used)
                    yield contrast, regression(values[kept], topic[kept] == one, controls[kept])

    def _controls(self, lines: pd.DataFrame, other_outcome: str) -> Iterator[tuple[str, str, np.ndarray]]:
        """Yields each set of control variables, as a suffix for the contrast's name, their names and their values.

        A rater who did not rate the other outcome borrows it, in turn, from each rater who did.
        """
        sources = {"": lines}
        if lines[other_outcome].isna().all():
            lent = {
                f" (controls from {rater})": theirs.set_index("question_id").reindex(lines["question_id"])
                for rater, theirs in self._by_rater.items()
                if rater != ALL
            }
            sources = {name: theirs for name, theirs in lent.items() if theirs[other_outcome].notna().any()} or sources
        marks = {mark: lines[mark].to_numpy() for mark in ("nature", "form") if lines[mark].nunique() > 1}
        dummies = [values == level for values in marks.values() for level in sorted(set(values))[1:]]
        for name, source in sources.items():
            lengths = source if source["length_gap"].notna().any() else lines
            numbers = {"length_gap": lengths["length_gap"], other_outcome: source[other_outcome]}
            known = {_CONTROL_NAMES[key]: column.to_numpy() for key, column in numbers.items() if column.notna().any()}
            if marks or known:
                yield name, ", ".join([*marks, *known]), np.column_stack([*dummies, *known.values()]).astype(float)

    def _groups(self, lines: pd.DataFrame, column: str) -> dict[str, np.ndarray]:
        values = lines[column].to_numpy()
        known = ~np.isnan(values)
        codes, names = pd.factorize(lines["topic"][known])
        return {name: values[known][codes == names.get_loc(name)] for name in self._topics.in_order(names)}

    def _pairs(self, names: list[str]) -> list[tuple[str, str]]:
        """Returns every pair of topics.

        If there are many, only the languages' own topics and the baseline are paired.
        """
        if len(names) > MOST_TOPICS_PAIRED:
            names = [name for name in names if name in (*self._topics.home.values(), self._topics.baseline)]
        return list(combinations(names, 2))


def _rest(groups: dict[str, np.ndarray], but: str) -> np.ndarray:
    return np.concatenate([scores for name, scores in groups.items() if name != but])
