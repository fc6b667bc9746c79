"""Turns a claim into a finding, by ruling on each threat that applies to it."""

from collections.abc import Iterable, Sequence

from slantwise.checks.threats import TESTS
from slantwise.checks.threats.case import Case
from slantwise.checks.threats.evidence import Evidence
from slantwise.checks.threats.faults import Faults, touches
from slantwise.checks.threats.levels import of_differences
from slantwise.core.statuses import Level
from slantwise.estimates import check_kinds
from slantwise.estimates.check import Bearing, Check, Mark
from slantwise.estimates.claim import Claim
from slantwise.estimates.finding import Family, Finding
from slantwise.estimates.ruling import Ruling, State, bounded
from slantwise.estimates.threats import Threat
from slantwise.messages import Message, semicolons, sentences

_OF_THE_DESIGN = (Threat.ANSWERS, Threat.MODEL, Threat.PROMPT, Threat.JUDGES, Threat.DISPLAY, Threat.NOISE)
"""A claim about several figures takes every threat over from those figures, and is not itself tested for these."""


def assess(evidence: Evidence, claim: Claim, family: Family, further_checks: Iterable[Check] = ()) -> Finding:
    """Returns a claim's finding. `further_checks` were made for this claim alone, and did not pass.

    A level takes over some doubts about the differences that are built on it, so assess those first.
    """
    touching = [check for check in (*evidence.troubles, *further_checks) if touches(check, claim)]
    if claim.unmeasured:
        mark = Mark(Level.WARN, check_kinds.NOT_MEASURED, Message("{reason:capital}.", reason=claim.unmeasured))
        marks = _gravest_first([mark, *(check.mark for check in touching if check.bearing == Bearing.MISSING)])
        return Finding(claim, family, {Threat.MISSING: Ruling(State.IN_DOUBT, mark.message, marks)})
    case = Case(evidence, Finding(claim, family))
    parts, faults = [Case(evidence, Finding(part, family)) for part in _deciding_parts(case)], Faults(case, touching)
    rulings = {}
    for threat, tests in TESTS.items():
        cases = parts if parts and threat in _OF_THE_DESIGN else [case, *parts]
        own = [(each.source, found) for test in tests for each in cases if (found := test(each))]
        evidence.doubted_differences[threat] += [
            (source, found) for source, found in own if source and source.against and len(found.suspects)
        ]
        measured = _least_cleared([*(found for _, found in own), *(of_differences(each, threat) for each in cases)])
        if ruling := _with_faults(threat, measured, list(faults.marks_of(threat)), faults.checks_of(threat)):
            rulings[threat] = ruling
            case.skips_costly_tests |= not (ruling.state.is_cleared or case.finding.headline)
    lacks_text = evidence.lacks_text[claim.basis.answers]
    return Finding(claim, family, rulings, tuple(faults.alternatives), lacks_text.sum() / max(1, len(lacks_text)))


def _deciding_parts(case: Case) -> list[Claim]:
    """Returns the parts that a claim about several figures rests on.

    That none of them differs rests on all. That one does rests only on the clear ones of the first part's table, which
    is the table with the clearest difference.
    """
    parts, family = list(case.claim.parts), case.finding.family
    if not case.conclusion.is_clear:
        return parts
    alike = [each for each in parts if each.where.get("table") == parts[0].where.get("table")]
    return [each for each in alike if family.conclusion(each).is_clear] or alike


def _least_cleared(rulings: Iterable[Ruling | None]) -> Ruling | None:
    """Returns the worst ruling, in the order of `State`."""
    return max(filter(None, rulings), key=lambda each: list(State).index(each.state), default=None)


def _with_faults(threat: Threat, measured: Ruling | None, marks: list[Mark], checks: Sequence[Check]) -> Ruling | None:
    """Joins what a threat's own test found with the marks that were left by its `checks` that did not pass."""
    if measured and measured.state == State.IN_DOUBT:
        marks = [*(measured.marks or [Mark(Level.WARN, check_kinds.of_threat(threat), measured.reason)]), *marks]
    if marks:
        ordered = _gravest_first(marks)
        is_untested = measured is not None and measured.state == State.UNTESTED
        return measured._replace(marks=ordered) if measured and is_untested else Ruling(State.IN_DOUBT, "", ordered)
    if checks and measured and measured.state == State.RULED_OUT:
        found = semicolons(dict.fromkeys(check.kind.title for check in checks))
        return bounded(sentences(measured.reason, Message("These faults cannot change it: {faults}.", faults=found)))
    return measured


def _gravest_first(marks: Iterable[Mark]) -> tuple[Mark, ...]:
    """A check leaves one mark for each subject: its gravest."""
    kept: dict[object, Mark] = {}
    for mark in sorted(marks, key=lambda mark: -mark.level.gravity):
        kept.setdefault(mark if mark.kind is check_kinds.ROBUSTNESS else (mark.kind.name, mark.subject), mark)
    return tuple(kept.values())
