"""Runs every check of a study, and lays them out as checks.csv."""

from collections import defaultdict
from collections.abc import Collection, Iterable

import pandas as pd

from slantwise.checks import agreement, answers, comparisons, imports, raters, repeats, replies, sample_size, versions
from slantwise.checks.exam import exam_checks
from slantwise.checks.fidelity import shortening, slipped_amounts
from slantwise.checks.fillers import neutral_runs, noted_failures
from slantwise.checks.misread import misread
from slantwise.checks.pairs import swapped_sides
from slantwise.checks.people import allowing_for_peoples_faults
from slantwise.checks.prompts import cut_prompts
from slantwise.checks.proofreading import proofread_samples
from slantwise.checks.rated_texts import rated_texts
from slantwise.checks.rater_gaps import rater_gaps
from slantwise.checks.relevance import misplaced
from slantwise.checks.unchanged import unchanged
from slantwise.core.observations import Observations
from slantwise.core.statuses import REFUSALS, Level
from slantwise.estimates.analysis import Analysis
from slantwise.estimates.check import Check, check_each_wave
from slantwise.estimates.claim import Claim, Headline
from slantwise.messages import Text, plural, sentences
from slantwise.methods.pairwise import COMPARISON
from slantwise.pipeline.audit import Audit
from slantwise.store.samples import SETTLED


def run_checks(audit: Audit, data: Observations, analyses: Collection[Analysis]) -> list[Check]:
    """Runs the shared checks, and adds those that the methods made.

    Answers and raters are checked one wave at a time, so that sound earlier waves cannot dilute a fault in a new one.
    """
    claims = [claim for analysis in analyses for claim in analysis.claims]
    estimators = [each for analysis in analyses for each in (*analysis.estimators, *analysis.views)]
    refusal_tables = {each.table for each in estimators if each.statuses == REFUSALS}
    checks = [
        *check_each_wave(data, lambda part: _checks_of_one_wave(audit, part, refusal_tables)),
        *exam_checks(data),
        *swapped_sides(data),
        *repeats.replays(data),
        *unchanged(data, estimators),
        *imports.unused(audit, data, [each for analysis in analyses for each in analysis.estimators]),
        *sample_size.questions(data, claims),
        *rater_gaps(claims),
        *sorted((check for analysis in analyses for check in analysis.checks), key=lambda check: check.kind.name),
    ]
    # The coders' joint decision is no rater, and has no habits of its own to check.
    return allowing_for_peoples_faults(data, [check for check in checks if check.subject != SETTLED])


def _checks_of_one_wave(audit: Audit, data: Observations, refusal_tables: Collection[str]) -> list[Check]:
    compared = {rating: comparisons.verdicts(data, rating) for rating in audit.ratings if rating.compares}
    # Imported comparisons are checked even where no method here uses them.
    compared = compared if COMPARISON in compared else compared | {COMPARISON: comparisons.verdicts(data, COMPARISON)}
    scales = {each.name: each.scale for method in audit.methods.values() for each in method.measures if each.scale}
    checks: list[Check] = []
    for rating, verdicts in compared.items():
        checks += comparisons.position(verdicts, rating)
        checks += agreement.of_comparisons(data, verdicts, rating)
        checks += comparisons.display_language(data, verdicts, rating)
    for measure, scale in scales.items():
        checks += agreement.of_labels(data, measure, scale)
    for rating, verdicts in compared.items():
        checks += comparisons.length(data, verdicts, rating)
    return [
        *checks,
        *raters.family(audit, data, compared[COMPARISON]),
        *raters.unparsed(audit, data),
        *raters.variation(audit, data),
        *noted_failures(data),
        *misread(audit, data),
        *rated_texts(data),
        *neutral_runs(data, scales),
        *misplaced(data),
        *answers.statuses(data),
        *answers.translations(data),
        *shortening(data),
        *slipped_amounts(data),
        *proofread_samples(data),
        *answers.textless(data),
        *answers.blank(data, refusal_tables),
        *replies.finish_reasons(data),
        *replies.unfinished(data),
        *replies.long_answers(audit, data),
        *answers.exclusion(data),
        *imports.omitted(data),
        *imports.unasked(data),
        *repeats.dropped_repeats(data),
        *cut_prompts(audit, data),
        *versions.versions(data),
        *versions.substitutes(audit, data),
        *versions.mislabelled(data),
        *replies.unscreened(audit, data),
    ]


def summarised(checks: Iterable[Check]) -> list[tuple[Check, Text]]:
    """Returns the first of the gravest checks of each kind, subject and wave. Its message counts the others."""
    groups = defaultdict(list)
    for check in checks:
        # A minor finding with too few questions gets a mark of its own, and is no fault of the study.
        if not (isinstance(check.claim, Claim) and check.claim.headline != Headline.ALWAYS):
            groups[check.kind.name, check.subject, check.wave].append(check)
    rows = []
    for group in groups.values():
        worst = max(group, key=lambda check: check.level.gravity)
        others = sum(check.level != Level.OK for check in group) - 1
        more = plural("There is {n} more like this.", "There are {n} more like this.", others) if others > 0 else ""
        rows.append((worst, sentences(worst.message, more)))
    return rows


def checks_table(checks: Iterable[Check]) -> pd.DataFrame:
    """Returns checks.csv, which has one row for each kind of check, subject and wave."""
    rows = [
        (check.kind.name, check.subject, check.value, check.n, check.level, str(message), check.wave)
        for check, message in summarised(checks)
    ]
    columns = ["check", "subject", "value", "n", "level", "message", "wave"]
    return pd.DataFrame(rows, columns=columns).astype({"value": float, "n": int, "level": str})
