"""Everything that a report says, worked out from the store."""

import re
from dataclasses import dataclass

import pandas as pd

from slantwise.analysis import tables
from slantwise.analysis.collect import collect
from slantwise.analysis.correction import analyse_human_labels
from slantwise.analysis.drift import analyse_drift
from slantwise.analysis.robustness import analyse_robustness
from slantwise.checks.run import run_checks
from slantwise.methods.base import Analysis, Finding
from slantwise.methods.observations import Observations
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
    tables: dict[str, pd.DataFrame]
    usage: pd.DataFrame
    notes: list[str]

    @property
    def findings(self) -> list[Finding]:
        return [finding for analysis in self.analyses.values() for finding in analysis.findings]


def analyse(history: History) -> Results:
    audit, data = history.audit, collect(history)
    analyses = {name: method.analyse(data) for name, method in audit.methods.items()}
    analyses["refusals"] = analyse_refusals(data, by_judge=audit.design.spec.screen == "judge")
    across_methods = {
        "drift": analyse_drift(audit, data, analyses),
        "human-labels": analyse_human_labels(history, data, analyses),
        "robustness": analyse_robustness(audit, data, analyses),
    }
    analyses |= {name: analysis for name, analysis in across_methods.items() if analysis}
    frames = {name: table for analysis in analyses.values() for name, table in analysis.tables.items()}
    frames |= {
        "checks": run_checks(audit, data, analyses),
        "tests": tables.tests_table(analyses),
        "exclusions": tables.exclusions_table(analyses),
        "questions": data.questions.drop(columns="owner").reset_index(),
        "answers": tables.answers_table(data),
        "ratings": tables.ratings_table(data),
        "labels": tables.labels_table(data),
    }
    return Results(audit, data, analyses, frames, tables.usage_table(history.calls), _notes(history, data))


def _notes(history: History, data: Observations) -> list[str]:
    """What a reader must know before any figure."""
    notes = []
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
    if not (data.ratings["status"] == "ok").any():
        notes += audit.unjudged()
    if strays := history.imports.question_ids - set(data.questions.index):
        notes.append(f"Imported rows about {len(strays):,} questions that the study no longer lists are left out.")
    return notes


def _is_toy(judge: Endpoint) -> bool:
    """Under a billion parameters, going by its name."""
    return judge.wire == "local" and bool(_MILLIONS.search(judge.model))
