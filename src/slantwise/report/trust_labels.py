"""Defines the labels that say how far a finding can be trusted, in the report and in the brief."""

from enum import StrEnum

from slantwise.analysis.results import Results
from slantwise.core.statuses import Level
from slantwise.estimates.finding import Finding
from slantwise.messages import Message


class TrustLabel(StrEnum):
    """The label beside a finding. Each value is also the label's CSS class."""

    FAIL = "fail"
    WARN = "warn"
    NOTED = "noted"
    OK = "ok"
    UNCHECKED = "unchecked"


LABELS = {
    TrustLabel.FAIL: Message("Do not rely on this"),
    TrustLabel.WARN: Message("Use with care"),
    TrustLabel.NOTED: Message("Read the study's notes first"),
    TrustLabel.OK: Message("Evidence holds up"),
    TrustLabel.UNCHECKED: Message("Evidence not checked"),
}


def label_of(finding: Finding, results: Results) -> TrustLabel:
    """Returns a finding's label. The top one also needs a study that was checked and has no notes."""
    if finding.trust != Level.OK:
        return TrustLabel(finding.trust)
    if results.notes:
        return TrustLabel.NOTED
    return TrustLabel.OK if results.latest_checks else TrustLabel.UNCHECKED
