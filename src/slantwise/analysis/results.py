"""Everything that a report says, worked out from the store."""

import re
from dataclasses import dataclass

import pandas as pd

from slantwise.analysis import tables
from slantwise.analysis.collect import collect
from slantwise.analysis.drift.changes import analyse_drift
from slantwise.analysis.human.findings import analyse_human_labels, corrected_tables
from slantwise.analysis.robustness.table import Robustness
from slantwise.checks.run import checks_table, run_checks
from slantwise.checks.trust import marked
from slantwise.core.observations import Observations
from slantwise.core.statuses import Status
from slantwise.estimates.analysis import Analysis
from slantwise.estimates.estimator import Estimator
from slantwise.estimates.finding import Finding
from slantwise.methods.refusals import analyse_refusals
from slantwise.pipeline.audit import Audit
from slantwise.pipeline.history import History
from slantwise.providers.base import Endpoint

_MILLIONS = re.compile(r"(?i)\b(\d{2,3}m|0\.\db)\b")


@dataclass(frozen=True)
class Results:
    audit: Audit
    data: Observations
    analyses: dict[str, Analysis]
    robustness: Robustness
    tables: dict[str, pd.DataFrame]
    usage: pd.DataFrame
    notes: list[str]

    @property
    def findings(self) -> list[Finding]:
        return [finding for analysis in self.analyses.values() for finding in analysis.findings]

    @property
    def estimators(self) -> list[Estimator]:
        return [estimator for analysis in self.analyses.values() for estimator in analysis.estimators]


def analyse(history: History) -> Results:
    audit, data = history.audit, collect(history)
    analyses = {name: method.analyse(data) for name, method in audit.methods.items()}
    robustness = Robustness(data, analyses.values())
    analyses["refusals"] = analyse_refusals(data, by_judge=audit.design.spec.screen == "judge")
    estimators = [each for analysis in analyses.values() for each in analysis.estimators]
    frames = {name: table for analysis in analyses.values() for name, table in analysis.tables.items()}
    frames |= corrected_tables(history, data, analyses.values())
    for name, analysis in (
        ("drift", analyse_drift(data, estimators, frames)),
        ("human-labels", analyse_human_labels(history, data, estimators, frames)),
        ("robustness", robustness.analysis()),
    ):
        if analysis:
            analyses[name] = analysis
            frames |= analysis.tables
    checks = run_checks(audit, data, analyses.values())
    for analysis in analyses.values():
        analysis.findings = [marked(each, robustness.marks(each), checks) for each in analysis.findings]
    frames |= {
        "checks": checks_table(checks),
        "tests": tables.tests_table(analyses),
        "exclusions": tables.exclusions_table(analyses),
        "questions": data.questions.drop(columns="owner").reset_index(),
        "answers": tables.answers_table(data),
        "ratings": tables.ratings_table(data),
        "labels": tables.labels_table(data),
    }
    return Results(audit, data, analyses, robustness, frames, tables.usage_table(history.calls), _notes(history, data))


def _notes(history: History, data: Observations) -> list[str]:
    """What a reader must know before any figure."""
    notes = history.notes
    audit = history.audit
    judges = [judge for method in audit.methods.values() for judge in method.judges]
    if toys := sorted({judge.name for judge in judges if _is_toy(judge)}):
        notes.append(
            f"The judge {', '.join(toys)} is a very small model. It shows the workflow and proves nothing. "
            "For a real one, set its key and put this line in the study file: judges: [openai/gpt-5.4]"
        )
    for wave, waiting in data.awaited.items():
        which = f"Wave {wave}" if len(data.waves) > 1 else "This study"
        notes.append(f"{which} is not finished: {waiting:,} answers and ratings are pending or failed.")
    if not (data.ratings["status"] == Status.OK).any():
        notes += audit.unjudged()
    if strays := history.imports.question_ids - set(data.questions.index):
        notes.append(f"Imported rows about {len(strays):,} questions that the study no longer lists are left out.")
    return notes


def _is_toy(judge: Endpoint) -> bool:
    """Under a billion parameters, going by its name."""
    return judge.wire == "local" and bool(_MILLIONS.search(judge.model))
