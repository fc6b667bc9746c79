"""The quick part of `make trial`: one study of each kind, and the trial's own power to see a fault."""

from dataclasses import replace

import pytest
from trial import drawing
from trial.kinds import KINDS
from trial.studies import without_files
from trial.tally import Tally
from trial.truth import Outcome

pytestmark = pytest.mark.sweep

# Where nothing differs, up to one study in twenty has a false finding by chance, and study 0 of `no-effect` is such a
# study. The next one of the same method stands in for it. Add a kind here only once `make trial` shows it on target.
OTHER_STUDY = {"no-effect": len(KINDS["no-effect"].methods)}


# These kinds are drawn by tests/checks/test_threats.py, which also says which threat must catch each.
OF_THREATS = {name for name, kind in KINDS.items() if kind.draw.__module__.endswith(".threats")}


@pytest.mark.parametrize("name", [name for name in KINDS if name not in OF_THREATS])
def test_no_false_finding_is_trusted_and_a_plain_true_one_is(name):
    """The seed is fixed, so only a change to the product or the study can fail this. `make trial` gives the rates."""
    outcome = drawing.study(name, OTHER_STUDY.get(name, 0)).outcome
    assert not outcome.false
    assert not outcome.missed


def test_the_trial_sees_a_false_finding_and_a_doubted_true_one(tmp_path):
    with without_files():
        case = KINDS["plain-effect"].draw(tmp_path, 1, "favorability")
    findings = case.findings.query("table == 'favorability'").assign(trust="ok")
    assert case.outcome() == Outcome([], [])
    assert len(replace(case, findings=findings.assign(conclusion="higher")).outcome().false) == 2
    assert len(replace(case, findings=findings.assign(conclusion="equivalent")).outcome().false) == 1
    assert replace(case, findings=findings.assign(trust="warn")).outcome().missed


@pytest.mark.parametrize(("false", "missed", "misses"), [(5, 10, 0), (15, 10, 1), (5, 20, 1)])
def test_a_rate_misses_its_target_only_beyond_sampling_error(false, missed, misses):
    studies = [drawing.Drawn(n, "ranking", Outcome(["x"] * (n < false), ["y"] * (n < missed))) for n in range(100)]
    assert len(list(Tally(KINDS["cycle"], studies).misses())) == misses
