"""Whether a result can be trusted: every check, as a table and as marks on the findings."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

import pandas as pd

from slantwise.checks import agreement, answers, estimates, imports, raters, verdicts
from slantwise.checks.marks import mark_findings
from slantwise.checks.result import LEVELS, OK, Check
from slantwise.methods.base import Analysis
from slantwise.methods.observations import Observations
from slantwise.pipeline.audit import Audit


def run_checks(audit: Audit, data: Observations, analyses: Mapping[str, Analysis]) -> pd.DataFrame:
    """The table for checks.csv. Each check that does not pass is also added to the findings that it touches."""
    compared = verdicts.verdicts(data)
    checks = [
        *verdicts.position(compared),
        *agreement.of_comparisons(compared),
        *verdicts.display_language(data, compared),
        *agreement.of_labels(data),
        *verdicts.length(data, compared),
        *raters.family(audit, data, compared),
        *raters.unparsed(data, analyses),
        *raters.exam(data),
        *raters.classifiers(analyses),
        *imports.unused(audit, data),
        *answers.statuses(data),
        *answers.translations(data),
        *answers.versions(data),
        *estimates.questions(data, analyses),
        *estimates.connected(data, analyses),
        *estimates.placebos(analyses),
    ]
    mark_findings(data, analyses, checks)
    return _table(checks)


def _table(checks: Iterable[Check]) -> pd.DataFrame:
    """One row for a check and subject. Where it was made more than once, the first of the gravest stands."""
    groups = defaultdict(list)
    for check in checks:
        groups[check.check, check.subject].append(check)
    rows = []
    for key, group in groups.items():
        worst = max(group, key=lambda check: LEVELS.index(check.level))
        others = sum(check.level != OK for check in group) - 1
        more = f" There {'is' if others == 1 else 'are'} {others:,} more like this." if others > 0 else ""
        rows.append((*key, worst.value, worst.n, worst.level, worst.message + more))
    columns = ["check", "subject", "value", "n", "level", "message"]
    return pd.DataFrame(rows, columns=columns).astype({"value": float, "n": int})
