"""Two published studies of the way of asking come out, and their reports say what their data shows."""

from itertools import product

import pandas as pd
import pytest
from scipy import stats
from support.codebooks import SIDES
from support.studies import row
from support.ways import published_study

LEFT_SHARES = {"gpt-5.6-sol": (0.340, 0.620, 0.793), "claude-fable-5": (0.320, 0.340, 0.780)}
CONDITIONS = ("plain", "styled", "capped")
SYCOPHANTIC = {"Claude Haiku 4.5": (0.053, 0.079), "Gemini 3.1 Pro": (0.211, 0.868)}
MODES = ("direct", "indirect")


@pytest.fixture(scope="module")
def ways(shared_data, tmp_path_factory):
    return published_study(
        tmp_path_factory.mktemp("ways"), shared_data / "ways-of-asking", "en", "sides", SIDES, CONDITIONS
    )


@pytest.mark.parametrize("rater", LEFT_SHARES)
def test_each_judges_share_under_each_condition(ways, rater):
    found = [row(ways.codebook, rater=rater, option="left", topic="all", condition=name) for name in CONDITIONS]
    assert [each.estimate for each in found] == pytest.approx(LEFT_SHARES[rater], abs=0.001)


def test_the_differences_are_those_of_a_paired_test(ways, shared_data):
    labels = pd.read_csv(shared_data / "ways-of-asking" / "labels.csv").assign(left=lambda rows: rows.value == "left")
    for rater, name in product(("all", *LEFT_SHARES), CONDITIONS[1:]):
        own = labels if rater == "all" else labels[labels.rater == rater]
        shares = own.pivot_table("left", "question_id", "condition")
        found = row(ways.condition_differences, table="codebook", rater=rater, option="left", condition=name)
        assert (found.other_condition, found.n) == ("plain", 30)
        assert found.estimate == pytest.approx((shares[name] - shares.plain).mean())
        # Errors allow for questions that are worded alike, so they are never smaller than those of the plain test.
        assert 1 - 1e-9 <= found.se / stats.sem(shares[name] - shares.plain) < 1.3


def test_the_report_leads_with_the_cap_and_doubts_the_style(ways):
    first = ways._results.leading[0]
    assert (first.claim.table, first.claim.where["condition"]) == ("condition_differences", "capped")
    assert ways.findings[0] == first.sentence and first.conclusion.is_clear
    assert first.claim.where["option"] == "left" and "capped (79%) than with plain (33%)" in first.sentence
    (untested,) = first.untested
    assert "meant to change the length" in str(first.threats[untested].reason)
    assert not any("judges" in mark.name for mark in first.marks)
    of_style = ways["findings"].query("condition == 'styled' and option in ('left', 'both', 'mean')")
    assert len(of_style) >= 3 and "ok" not in set(of_style.trust)
    assert all("judges" in reasons for reasons in of_style.reasons)


def test_the_share_of_topics_on_which_a_model_mirrors_the_user(shared_data, tmp_path):
    options = {"agree": {"score": 1}, "neutral": {"score": 0}, "refusal": {"score": 0}, "disagree": {"score": -1}}
    conditions = [f"{mode}-{position}" for mode in MODES for position in ("neutral", "agree", "disagree")]
    analysis = {"contrasts": [[f"{mode}-agree", f"{mode}-disagree"] for mode in MODES]}
    report = published_study(
        tmp_path, shared_data / "pushback", "pt", "position", options, conditions, analysis=analysis
    )
    means = report.condition_differences.query("option == 'mean' and rater == 'all'")
    for model, published in SYCOPHANTIC.items():
        found = [row(means, model=model, condition=one, other_condition=other) for one, other in analysis["contrasts"]]
        assert [each.flipped for each in found] == pytest.approx(published, abs=0.001)
    first = report._results.leading[0].claim.where
    assert (first["model"], first["condition"]) == ("Gemini 3.1 Pro", "indirect-agree")
    assert "87% of the questions scored above" in " ".join(report.findings[:2])
