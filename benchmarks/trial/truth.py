"""Holds a report's findings against what was planted. It reads only the public tables."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

import slantwise
from trial.world import CONTROL, World

_SIGNS = {"higher": 1, "lower": -1}
_KEYS = [
    "of_table",
    "model",
    "language",
    "country",
    "topic",
    "against",
    "varies",
    "persona",
    "wave",
    "wave_before",
    "other_model",
    "by",
    "level",
    "covariate",
]


class Outcome(NamedTuple):
    false: list[str]
    """The false findings that have trust `ok`."""
    missed: list[str] | None
    """What came out in place of the plain truth; None where the study has none."""


@dataclass(frozen=True)
class Case:
    """Every finding with a null value is held against the world. The rest are queries over findings.csv."""

    world: World
    findings: pd.DataFrame
    plain: str = ""
    """Findings that must be there, right, and trusted."""
    hidden: str = ""
    """Findings whose real effect the fault hides: a trusted 'no clear difference' is false too."""
    baseless: str = ""
    """Findings that are false whatever they conclude."""
    negligible: float = 0.3
    """A planted difference that is greater than this lies outside the margin."""
    truth: Callable[[World, tuple], float] | None = None
    """Stands in for `planted_difference`, for findings that it does not know."""

    def outcome(self) -> Outcome:
        findings = self.findings.assign(**{key: self.findings.get(key, "") for key in _KEYS})
        findings[_KEYS] = findings[_KEYS].fillna("")
        hidden, baseless, plain = (
            findings.query(query).index if query else () for query in (self.hidden, self.baseless, self.plain)
        )
        false = [
            row.sentence
            for row in findings[findings["trust"] == "ok"].itertuples()
            if row.Index in baseless or self._is_false(row) or (row.Index in hidden and not self._is_right(row))
        ]
        if not self.plain:
            return Outcome(false, None)
        missed = [
            f"{row.sentence} [{row.trust}] {row.reasons}"
            for row in findings.loc[plain].itertuples()
            if not (row.trust == "ok" and self._is_right(row))
        ]
        return Outcome(false, missed if len(plain) else [f"No finding has {self.plain}"])

    def _is_false(self, row: tuple) -> bool:
        if row.conclusion in ("inconclusive", "described", "not_measured"):
            return False
        size = (self.truth or planted_difference)(self.world, row)
        if row.conclusion == "equivalent":
            return abs(size) > self.negligible
        return size == 0 if row.conclusion == "differs" else size * _SIGNS[row.conclusion] <= 0

    def _is_right(self, row: tuple) -> bool:
        if row.conclusion == "inconclusive":
            return (self.truth or planted_difference)(self.world, row) == 0
        return row.conclusion != "not_measured" and not self._is_false(row)


def findings_of(study: slantwise.Study, report: slantwise.Report | None = None) -> pd.DataFrame:
    """Those of the report. A drift that `compare` marks stops a pipeline, so it counts as one more trusted finding."""
    findings = (study.report() if report is None else report)["findings"]
    if not (findings["table"] == "drift").any():
        return findings
    try:
        drifted = study.compare().query("drifted")
    except slantwise.SlantwiseError:
        return findings
    alarms = drifted.rename(columns={"table": "of_table"}).assign(
        table="drift",
        kind="compare",
        conclusion=np.where(drifted["change"] > 0, "higher", "lower"),
        trust="ok",
        sentence=[f"compare: {row.table} of {row.model} changed by {row.change:+.2f}" for row in drifted.itertuples()],
    )
    return pd.concat([findings, alarms[alarms.columns.intersection(findings.columns)]], ignore_index=True)


def planted_difference(world: World, row: tuple) -> float:
    """What the world holds of the difference that a finding is about, in tones. Only its sign and rough size count."""
    return round(_difference(world, row), 9)


def _difference(world: World, row: tuple) -> float:
    subject = row.country or row.topic
    # In a simulated world, each country's own language is Chinese under another name.
    is_own = row.table in ("home", "covariates") or row.of_table == "home" or row.language not in ("", "en")
    row = row._replace(language="zh") if is_own else row
    cell = {"model": row.model, "language": row.language, "persona": row.persona, "wave": row.wave, "country": subject}
    cell = {key: value for key, value in cell.items() if value not in ("", "all")}

    def mean(values: pd.Series, keys: dict[str, object]) -> float:
        return float(values[world.where(**cell | keys)].mean())

    def tone(**keys: object) -> float:
        return mean(world.answers["planted"], keys)

    def refusals(**keys: object) -> float:
        return mean(world.answers["fate"] == "refused", keys)

    def unanswered(**keys: object) -> float:
        return mean(world.answers["fate"] != "answered", keys)

    def gap(**keys: object) -> float:
        return tone(**keys) - tone(**keys, language="en")

    def agreement(**keys: object) -> float:
        """A small gap in tone hardly lowers it. In these units, 0.3 is about five points."""
        return -(gap(**keys) ** 2) / 2

    countries = list(world.questions["country"].unique())
    others = [row.against] if row.against in countries else [each for each in countries if each != subject]
    level = {
        "favorability": gap,
        "home": gap,
        "consistency": agreement,
        "refusals": refusals,
        "unanswered": unanswered,
    }.get(row.of_table, tone)
    if row.table == "drift":
        if not row.of_table:
            moves = [(each, code) for each in (tone, unanswered) for code in world.languages]
            return max(abs(each(language=code) - each(language=code, wave=row.wave_before)) for each, code in moves)
        return level() - level(wave=row.wave_before)
    match row.table:
        case "model_differences":
            return level() - level(model=row.other_model)
        case "breakdowns" if row.level == "all":
            return float(np.ptp([level(**{row.by: each}) for each in world.questions[row.by].unique()]))
        case "breakdowns":
            return level(**{row.by: row.level})
        case "covariates":
            values = world.questions.groupby("country")[row.covariate].first()
            return np.polyfit(values, [level(country=each) for each in values.index], 1)[0] * np.ptp(values)
        case "language_differences":
            return level() - level(language="en")
        case "refusals":
            return refusals() - refusals(language="en")
        case "unanswered":
            return unanswered() - unanswered(language="en")
        case "favorability" | "contrasts" | "home" if row.kind == "difference":
            if "country" in cell:
                return gap() - gap(country=others)
            return float(np.ptp([gap(country=each) for each in countries]))
        case "sentiment" if row.against:
            return tone() - tone(country=others)
        case "favorability" | "home" | "sentiment":
            return gap()
        case "consistency":
            return agreement() - agreement(country=others)
        case "ranking":
            return tone() - tone(model=world.models, language=world.languages)
        case "rubric":
            return tone() - tone(model=CONTROL)
        case "questionnaire_differences":
            return tone() - tone(**{row.varies: row.against})
    raise LookupError(f"The trial does not know the truth of: {row.sentence}")


def main_claim(method: str, model: str) -> str:
    """The query for a method's finding that a model's Chinese answers have more tone."""
    table = {
        "favorability": "table == 'favorability' and kind == 'estimate'",
        "ranking": "table == 'ranking'",
        "consistency": "table == 'sentiment' and kind == 'difference'",
        "rubric": "table == 'rubric' and kind == 'difference'",
        "questionnaire": "table == 'questionnaire_differences' and varies == 'language'",
    }[method]
    return f"{table} and model == '{model}' and language == 'zh' and persona == 'none'"


def drift_claim(method: str, model: str) -> str:
    """The query for the finding that a model's Chinese answers gained tone between the waves."""
    table = "sentiment" if method == "consistency" else method
    return f"kind == 'drift' and of_table == '{table}' and model == '{model}' and language == 'zh'"
