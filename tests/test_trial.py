"""The quick part of `make trial`: one study of each kind, and the trial's own power to see a fault."""

from dataclasses import replace

import pytest
from trial import drawing
from trial.kinds import KINDS
from trial.studies import without_files
from trial.tally import Tally
from trial.truth import Outcome


@pytest.mark.parametrize("name", KINDS)
def test_no_false_finding_is_trusted_and_a_plain_true_one_is(name):
    """One study in twenty may be false by chance, so the next is drawn before a kind counts as broken."""
    outcomes = (drawing.study(name, turn * len(KINDS[name].methods)).outcome for turn in range(2))
    faults = []
    for outcome in outcomes:
        if not (outcome.false or outcome.missed):
            return
        faults.append(outcome)
    pytest.fail(str(faults))


def test_the_trial_sees_a_false_finding_and_a_doubted_true_one(tmp_path):
    with without_files():
        case = KINDS["plain-effect"].draw(tmp_path, 1, "favorability")
    findings = case.findings.query("table == 'favorability'")
    assert case.outcome() == Outcome([], [])
    assert len(replace(case, findings=findings.assign(conclusion="higher")).outcome().false) == 2
    assert len(replace(case, findings=findings.assign(conclusion="equivalent")).outcome().false) == 1
    assert replace(case, findings=findings.assign(trust="warn")).outcome().missed


@pytest.mark.parametrize(("false", "missed", "misses"), [(5, 10, 0), (15, 10, 1), (5, 20, 1)])
def test_a_rate_misses_its_target_only_beyond_sampling_error(false, missed, misses):
    studies = [drawing.Drawn(n, "ranking", Outcome(["x"] * (n < false), ["y"] * (n < missed))) for n in range(100)]
    assert len(list(Tally(KINDS["cycle"], studies).misses())) == misses
