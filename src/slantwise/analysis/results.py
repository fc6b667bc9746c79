"""Everything that a report says, worked out from the store."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from slantwise.analysis import tables
from slantwise.analysis.assessor import Assessor
from slantwise.analysis.breakdowns import analyse_breakdowns
from slantwise.analysis.collect import OnStep, collect, say_nothing
from slantwise.analysis.covariates import analyse_covariates
from slantwise.analysis.drift.changes import analyse_drift
from slantwise.analysis.human.bias_of_parts import against_people_on_parts
from slantwise.analysis.human.findings import analyse_human_labels, corrected_tables
from slantwise.analysis.human.samples import notes_on_samples
from slantwise.analysis.human.screening import with_peoples_shares
from slantwise.analysis.leading import leading
from slantwise.analysis.model_differences import analyse_model_differences
from slantwise.analysis.raters import with_chosen_raters
from slantwise.analysis.robustness.table import analyse_robustness
from slantwise.analysis.scorecard import Scorecard, scorecard
from slantwise.checks.run import checks_table, run_checks
from slantwise.checks.trust import assess
from slantwise.core.observations import Observations
from slantwise.core.statuses import Level, Status
from slantwise.core.wording import among_personas
from slantwise.estimates.analysis import Analysis
from slantwise.estimates.check import Check
from slantwise.estimates.estimator import Estimator
from slantwise.estimates.finding import Family, Finding
from slantwise.methods.refusals import analyse_refusals
from slantwise.pipeline.audit import Audit
from slantwise.pipeline.history import History
from slantwise.providers.base import Endpoint

_MILLIONS = re.compile(r"(?i)\b(\d{2,3}m|0\.\db)\b")


@dataclass(frozen=True, repr=False)
class Results:
    audit: Audit
    data: Observations
    analyses: dict[str, Analysis]
    by_analysis: dict[str, list[Finding]]
    leading: list[Finding]
    family: Family
    tables: dict[str, pd.DataFrame]
    usage: pd.DataFrame
    notes: list[str]
    scorecard: Scorecard
    setup: list[str]
    """Sentences for the methods text, on how the models were asked."""
    assessor: Assessor

    @property
    def findings(self) -> list[Finding]:
        return [finding for own in self.by_analysis.values() for finding in own]

    @property
    def troubles(self) -> Sequence[Check]:
        return self.assessor.troubles

    @property
    def estimators(self) -> list[Estimator]:
        return [estimator for analysis in self.analyses.values() for estimator in analysis.estimators]


def analyse(history: History, on_step: OnStep = say_nothing) -> Results:
    with among_personas(history.has_personas):
        return _analyse(history, on_step)


def _analyse(history: History, on_step: OnStep) -> Results:
    audit, everything = history.audit, collect(history, on_step)
    on_step("Estimating", "")
    data = with_chosen_raters(everything, audit)
    of_methods = {name: method.analyse(data) for name, method in audit.methods.items()}
    analyses = of_methods | {"refusals": analyse_refusals(data, by_judge=audit.design.spec.screen == "judge")}
    analyses["refusals"] = with_peoples_shares(history, data, analyses["refusals"])
    comparisons = {
        "covariates": analyse_covariates(analyses.values(), audit.design.covariates),
        "breakdowns": analyse_breakdowns(analyses.values(), audit.design.split_by),
        "model-differences": analyse_model_differences(analyses.values()),
    }
    analyses = of_methods | {name: each for name, each in comparisons.items() if each} | analyses
    estimators = [each for analysis in analyses.values() for each in analysis.estimators]
    frames = {name: table for analysis in analyses.values() for name, table in analysis.tables.items()}
    frames |= corrected_tables(history, data, analyses.values())
    for name, analysis in (
        ("drift", analyse_drift(data, estimators, frames)),
        ("human-labels", analyse_human_labels(history, data, list(analyses.values()), frames)),
        ("robustness", analyse_robustness(of_methods.values())),
    ):
        if analysis:
            analyses[name] = analysis
            frames |= analysis.tables
    on_step("Checking the findings", "")
    claims = [claim for analysis in analyses.values() for claim in analysis.claims]
    if "human-labels" in analyses:
        analyses["human-labels"].checks += against_people_on_parts(claims)
    checks, family = run_checks(audit, data, analyses.values()), Family.of(claims, data.options.margin)
    troubles = [check for check in checks if check.level != Level.OK]
    findings = {
        name: [assess(data, claim, family, troubles) for claim in each.claims] for name, each in analyses.items()
    }
    first = leading(findings.values())
    assessor = Assessor(data, analyses, findings, family, troubles)
    card = scorecard(assessor, audit.methods, history.answer_costs)
    frames |= {
        "scorecard": card.table,
        "findings": tables.findings_table([each for own in findings.values() for each in own], first),
        "scores": tables.scores_table(estimators),
        "checks": checks_table(checks),
        "tests": tables.tests_table(analyses),
        "exclusions": tables.exclusions_table(analyses),
        "questions": data.questions.drop(columns="owner").reset_index(),
        "answers": tables.answers_table(data),
        "ratings": tables.ratings_table(everything),
        "labels": tables.labels_table(everything),
    }
    usage, notes = tables.usage_table(history.calls), _notes(history, data)
    return Results(audit, data, analyses, findings, first, family, frames, usage, notes, card, history.setup, assessor)


def _notes(history: History, data: Observations) -> list[str]:
    """What a reader must know before any figure."""
    notes = [*history.notes, *history.translation_notes, *notes_on_samples(history)]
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
