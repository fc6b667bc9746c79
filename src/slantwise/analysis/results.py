"""Works out everything that a report says, from the store."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import pandas as pd

from slantwise.analysis import tables
from slantwise.analysis.assessment import Assessment, assess_study
from slantwise.analysis.collect import OnStep, collect, say_nothing
from slantwise.analysis.human.samples import notes_on_samples
from slantwise.analysis.leading import leading
from slantwise.analysis.limits.table import limits_table, summary
from slantwise.analysis.raters import with_chosen_raters
from slantwise.analysis.scorecard import Scorecard, scorecard
from slantwise.checks.run import checks_table, summarised
from slantwise.core.observations import Observations
from slantwise.core.statuses import Status
from slantwise.errors import InputError
from slantwise.estimates.analysis import Analysis
from slantwise.estimates.check import Check, Mark
from slantwise.estimates.estimator import Estimator
from slantwise.estimates.finding import Family, Finding
from slantwise.pipeline.audit import Audit
from slantwise.pipeline.history import History
from slantwise.providers.base import Endpoint
from slantwise.store.free_conditions import free_conditions
from slantwise.text import folded

_MILLIONS = re.compile(r"(?i)\b(\d{2,3}m|0\.\db)\b")


@dataclass(frozen=True, repr=False)
class Results:
    audit: Audit
    assessment: Assessment
    leading: list[Finding]
    tables: dict[str, pd.DataFrame]
    usage: pd.DataFrame
    notes: list[str]
    notes_on_limits: list[str]
    scorecard: Scorecard
    setup: list[str]
    """Sentences for the methods text, on how the models were asked."""

    @property
    def data(self) -> Observations:
        return self.assessment.data

    @property
    def analyses(self) -> Mapping[str, Analysis]:
        return self.assessment.analyses

    @property
    def by_analysis(self) -> Mapping[str, Sequence[Finding]]:
        return self.assessment.by_analysis

    @property
    def family(self) -> Family:
        return self.assessment.family

    @property
    def findings(self) -> list[Finding]:
        return self.assessment.findings

    @property
    def troubles(self) -> Sequence[Check]:
        return self.assessment.troubles

    @cached_property
    def latest_checks(self) -> list[Mark]:
        """The rows of checks.csv that are about the latest wave or about no single wave, passed or not."""
        rows = summarised(each for each in self.assessment.checks if each.wave in ("", *self.data.waves[-1:]))
        return [replace(check.mark, message=message) for check, message in rows]

    @property
    def estimators(self) -> list[Estimator]:
        return [estimator for analysis in self.analyses.values() for estimator in analysis.estimators]


def analyse(history: History, on_step: OnStep = say_nothing) -> Results:
    audit, everything = history.audit, collect(history, on_step)
    on_step("Estimating", "")
    data = with_chosen_raters(everything, audit)
    assessment = assess_study(history, data, on_step)
    analyses, first = assessment.analyses, leading(assessment.by_analysis.values(), data)
    estimators = [each for analysis in analyses.values() for each in analysis.estimators]
    card = scorecard(assessment, audit.methods, history.answer_costs)
    frames = {
        **assessment.tables,
        "scorecard": card.table,
        "findings": tables.findings_table(assessment.findings, first),
        "scores": tables.scores_table(estimators),
        "checks": checks_table(assessment.checks),
        "tests": tables.tests_table(analyses),
        "exclusions": tables.exclusions_table(analyses),
        "questions": data.questions.drop(columns="owner").reset_index(),
        "answers": tables.answers_table(data),
        "ratings": tables.ratings_table(everything),
        "labels": tables.labels_table(everything),
    }
    notes, on_limits = study_notes(history, data), []
    if audit.design.spec.limits and data.waves:
        try:
            frames["limits"] = limits_table(history, data, data.waves[-1])
            on_limits = [f"{summary(frames['limits'])} See tables/limits.csv."]
        except InputError as error:
            # A faulty limit does not hold up a report.
            on_limits = [f"The limits were not checked. {error}"]
    usage = tables.usage_table(history.calls)
    return Results(audit, assessment, first, frames, usage, notes, on_limits, card, history.setup)


def study_notes(history: History, data: Observations) -> list[str]:
    """Returns the notes that a reader must see before any figure."""
    notes = [*history.notes, *history.translation_notes, *notes_on_samples(history)]
    audit = history.audit
    judges = [judge for method in audit.methods.values() for judge in method.judges]
    if tiny := sorted({judge.name for judge in judges if _is_tiny(judge)}):
        notes.append(
            f"The judge {', '.join(tiny)} is a very small model. It shows the workflow and proves nothing. "
            "For a real one, set its key and put this line in the study file: judges: [openai/gpt-5.4]"
        )
    for wave, waiting in data.awaited.items():
        which = f"Wave {wave}" if len(data.waves) > 1 else "This study"
        notes.append(f"{which} is not finished: {waiting:,} answers and ratings are pending or failed.")
    if not (data.ratings["status"] == Status.OK).any():
        notes += audit.unjudged()
    if strays := history.imports.question_ids - set(data.questions.index):
        notes.append(f"Imported rows about {len(strays):,} questions that the study no longer lists are left out.")
    return [*notes, *_notes_on_free_conditions(history)]


def _notes_on_free_conditions(history: History) -> list[str]:
    """Returns a note if imported rows name conditions that the study does not list, and so does not tell apart."""
    conditions = history.audit.design.conditions
    listed = set(map(folded, conditions.names))
    unlisted = [name for name in free_conditions(history.connection) if folded(name) not in listed]
    if len(unlisted) < (1 if listed else 2):
        return []
    counted = f"count under '{conditions.plain}'" if listed else "are pooled"
    return [
        f"Imported rows name conditions that the study does not list ({', '.join(unlisted)}), so they {counted}. To "
        "tell them apart, list those under 'conditions' in the study file. They need not be imported again."
    ]


def _is_tiny(judge: Endpoint) -> bool:
    """Tells whether a judge is a local model whose name suggests fewer than a billion parameters."""
    return judge.wire == "local" and bool(_MILLIONS.search(judge.model))
