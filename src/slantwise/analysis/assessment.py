"""Estimates, checks and findings for one set of observations: a whole study, or the waves that a limit is about."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property

import pandas as pd

from slantwise.analysis.alternatives import with_one_headline
from slantwise.analysis.assessed import Assessed, with_findings
from slantwise.analysis.breakdowns import analyse_breakdowns
from slantwise.analysis.claim_findings import with_largest_difference, word_claim_differences
from slantwise.analysis.collect import OnStep, say_nothing
from slantwise.analysis.conditions.charts import condition_charts
from slantwise.analysis.conditions.differences import analyse_conditions
from slantwise.analysis.conditions.findings import across_conditions, with_range_warning
from slantwise.analysis.covariates import analyse_covariates
from slantwise.analysis.differences import COMPARED, analyse_differences
from slantwise.analysis.drift.changes import analyse_drift
from slantwise.analysis.human.bias import JudgeErrors
from slantwise.analysis.human.bias_of_parts import against_people_on_parts
from slantwise.analysis.human.findings import analyse_human_labels, corrected_tables
from slantwise.analysis.human.screening import with_peoples_shares
from slantwise.analysis.leading import ranked
from slantwise.analysis.looks import earlier_looks
from slantwise.analysis.robustness.table import analyse_robustness
from slantwise.analysis.values import analyse_values, name_clear_values
from slantwise.checks import sample_size
from slantwise.checks.rater_gaps import rater_gaps
from slantwise.checks.reversal import reversed_scales
from slantwise.checks.run import run_checks
from slantwise.checks.threats.evidence import Evidence
from slantwise.checks.trust import assess
from slantwise.core.observations import Observations
from slantwise.core.statuses import Level
from slantwise.dimensions import ALL, CONDITION
from slantwise.estimates import check_kinds
from slantwise.estimates.analysis import Analysis
from slantwise.estimates.cells import Keys
from slantwise.estimates.check import Check
from slantwise.estimates.claim import Claim, Headline, Kind
from slantwise.estimates.estimator import Estimator
from slantwise.estimates.finding import Family, Finding
from slantwise.estimates.result import Result
from slantwise.methods.plugin_results import analyse_plugin
from slantwise.methods.refusals import analyse_refusals
from slantwise.methods.registry import METHODS
from slantwise.pipeline.audit import Audit
from slantwise.pipeline.exclusions import with_exclusions
from slantwise.pipeline.history import History

_CONDITIONS, _VALUES = "condition-differences", "value-differences"


@dataclass(frozen=True, repr=False)
class Assessment:
    """Holds the analyses and their findings, and can assess any row that no finding speaks of."""

    data: Observations
    analyses: Mapping[str, Analysis]
    by_analysis: Mapping[str, Sequence[Finding]]
    family: Family
    evidence: Evidence
    tables: Mapping[str, pd.DataFrame]
    """The tables of all the analyses, by name."""
    repeats: Mapping[str, Sequence[Claim]]
    """The claims that are not reported, since they only repeat a finding under another condition, by analysis."""
    _checked: dict[str, list[Finding]] = field(default_factory=dict)

    @property
    def checks(self) -> Sequence[Check]:
        return self.evidence.checks

    @property
    def troubles(self) -> list[Check]:
        """The checks that did not pass."""
        return self.evidence.troubles

    @cached_property
    def findings(self) -> list[Finding]:
        return [finding for own in self.by_analysis.values() for finding in own]

    @cached_property
    def estimators(self) -> list[Estimator]:
        return [each for analysis in self.analyses.values() for each in (*analysis.estimators, *analysis.views)]

    def results_of(self, table: str) -> Sequence[Result]:
        """Returns the rows of one of the tables of estimates."""
        return next(each.results_of(table) for each in self.analyses.values() if table in each.tables)

    def assessed(self, results: Iterable[Result]) -> list[Assessed]:
        """Checks every result, including those that no finding speaks of.

        A result also fails if the pooled finding that contains it has failed a check.
        """
        results = list(results)
        tables = {each.table for each in results}
        findings = [
            each
            for name, own in self.by_analysis.items()
            for each in (own if tables.isdisjoint(self.analyses[name].tables) else self.checked(name))
        ]
        return [self._assessed(each) for each in with_findings(results, findings)]

    def checked(self, analysis: str) -> Sequence[Finding]:
        """Returns an analysis's findings together with its repeats, which are checked when they are first needed."""
        if analysis not in self._checked:
            claims = self.repeats.get(analysis, ())
            of_repeats = (assess(self.evidence, claim, self.family, rater_gaps([claim])) for claim in claims)
            self._checked[analysis] = [*self.by_analysis[analysis], *of_repeats]
        return self._checked[analysis]

    def _assessed(self, found: Assessed) -> Assessed:
        result, marks = found.result, found.finding.marks if found.finding else ()
        # Results that are missing elsewhere in a pooled figure are no fault of this row, which has its own bounds.
        has_failed = any(each.level == Level.FAIL and each.kind is not check_kinds.MISSING_RESULTS for each in marks)
        if found.is_own or not result.figure.n or has_failed:
            return found
        if result.source is None:
            return found._replace(finding=self._failed_beside(result.table, result.where) or found.finding)
        claim = Claim.of(result, "", headline=Headline.NEVER)
        sizes = sample_size.questions(self.data, [claim]) if result.source.estimator.sampling.is_of_questions else ()
        too_thin = [check for check in sizes if check.level != Level.OK]
        return found._replace(finding=assess(self.evidence, claim, self.family, [*too_thin, *rater_gaps([claim])]))

    def _failed_beside(self, table: str, where: Keys) -> Finding | None:
        """Finds a failed estimate of the same method that takes in a row with no source."""

        def takes_in(claim: Claim) -> bool:
            row = {key: claim.where[key] for key in ("model", "language") if key in claim.where} | dict(where)
            return all(value in (ALL, "", row.get(key)) for key, value in claim.where.items())

        own = (each for name in self.analyses if table in self.analyses[name].tables for each in self.checked(name))
        failed = (each for each in own if each.trust == Level.FAIL and each.claim.kind == Kind.ESTIMATE)
        return next((each for each in failed if takes_in(each.claim)), None)


def analyse_methods(audit: Audit, data: Observations) -> dict[str, Analysis]:
    """Returns each method's analysis, made under that method's own exclusions, and the analysis of refusals."""
    methods = audit.methods
    analyses = {}
    for name, method in methods.items():
        own = with_exclusions(data, [method]) if len(methods) > 1 else data
        analyses[name] = method.analyse(own) if name in METHODS else analyse_plugin(method, own)
    return analyses | {"refusals": analyse_refusals(data, by_judge=audit.design.is_screened)}


def _is_stated(claim: Claim) -> bool:
    if (source := claim.source) is None:
        return True
    # A claim about several figures rests on the clearest of them, whichever that is.
    is_of_any = claim.of_several and claim.kind == Kind.DRIFT
    return not source.estimator.is_redundant and (is_of_any or source.estimator.is_stated(source.where))


def assess_study(history: History, data: Observations, on_step: OnStep = say_nothing) -> Assessment:
    """Runs the methods and the analyses that they share, then the checks, and gives each claim its finding."""
    audit = history.audit
    analyses = analyse_methods(audit, data)
    of_methods = {name: analysis for name, analysis in analyses.items() if name in audit.methods}
    analyses["refusals"] = with_peoples_shares(history, data, analyses["refusals"])
    comparisons = {
        _CONDITIONS: analyse_conditions(analyses.values(), data),
        _VALUES: analyse_values(analyses.values(), audit.design.variation),
        "covariates": analyse_covariates(analyses.values(), audit.design.covariates),
        "breakdowns": analyse_breakdowns(analyses.values(), audit.design.split_by, audit.design.variation.slots),
        **{
            f"{each.name}-differences": analyse_differences(analyses.values(), each)
            for each in COMPARED
            if each is not CONDITION
        },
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
    for analysis in (each for name, each in analyses.items() if name != "refusals"):
        analysis.claims = [each for each in analysis.claims if _is_stated(each)]
    word_claim_differences(each for each in comparisons.values() if each)
    claims = [claim for analysis in analyses.values() for claim in analysis.claims]
    if "human-labels" in analyses:
        analyses["human-labels"].checks += against_people_on_parts(claims)
    checks, family = run_checks(audit, data, analyses.values()), Family.of(claims, data.options.margin)
    checks += reversed_scales(claims, family)
    checks += [check for each in of_methods.values() for claim in claims for check in each.checks_of_claim(claim)]
    evidence = Evidence(audit, data, checks, JudgeErrors().own, earlier_looks(audit.design.output, data))
    if _VALUES in analyses:
        family = name_clear_values(analyses[_VALUES], family)
    reported, repeats, family, range_ends = across_conditions(analyses, family, data)
    finding_of = cache(lambda claim: assess(evidence, claim, family))
    # A level takes over some doubts about the differences that are built on it.
    for claim in (each for own in reported.values() for each in own if each.kind in (Kind.DIFFERENCE, Kind.DRIFT)):
        finding_of(claim)
    findings = {
        name: [with_range_warning(finding_of(claim), range_ends.get(claim, ()), finding_of) for claim in own]
        for name, own in reported.items()
    }
    findings = {name: with_one_headline(own) for name, own in findings.items()}
    if _CONDITIONS in analyses:
        findings = _with_conditions_first(findings, data)
        analyses[_CONDITIONS].charts += condition_charts(findings[_CONDITIONS])
    return Assessment(data, analyses, with_largest_difference(findings, data), family, evidence, frames, repeats)


def _with_conditions_first(findings: dict[str, list[Finding]], data: Observations) -> dict[str, list[Finding]]:
    """Moves the analyses that show a finding to depend on the way of asking to the front, so that they lead."""
    findings = findings | {_CONDITIONS: ranked(findings[_CONDITIONS], data)}
    names = dict.fromkeys([_CONDITIONS, *findings])
    first = [name for name in names if any(each.headline and each.claim.leads for each in findings[name])]
    return {name: findings[name] for name in (*first, *findings)}
