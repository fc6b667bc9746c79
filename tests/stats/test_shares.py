import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy import stats

from slantwise.stats.shares import independent_share, share, share_test

PANEL = np.random.default_rng(0).binomial(6, np.linspace(0.2, 1, 60)) / 6


@pytest.mark.parametrize("wins", [0, 1, 7, 14, 15])
def test_plain_votes_get_the_exact_binomial_interval(wins):
    result = share([1] * wins + [0] * (15 - wins))
    assert (result.low, result.high) == pytest.approx(stats.binomtest(wins, 15).proportion_ci())


def test_panel_scores_get_korn_and_graubards_interval():
    p, se = PANEL.mean(), stats.sem(PANEL)
    size = p * (1 - p) / se**2
    low = stats.beta.ppf(0.025, size * p, size * (1 - p) + 1)
    high = stats.beta.ppf(0.975, size * p + 1, size * (1 - p))
    assert share([*PANEL, np.nan])[:5] == pytest.approx((p, se, low, high, 60))


def test_clustered_error_matches_statsmodels():
    groups = np.arange(60) // 7
    reference = sm.OLS(PANEL, np.ones(60)).fit(cov_type="cluster", cov_kwds={"groups": groups})
    for labels in (groups, groups * 1000 - 5, groups.astype(str), pd.Series(groups).astype(str)):
        assert share(PANEL, labels).se == pytest.approx(reference.bse[0])


def test_scores_that_never_vary_still_get_an_interval():
    few, many = share([0.5] * 10), share([0.5] * 100)
    assert few.low < many.low < 0.5 < many.high < few.high


@pytest.mark.parametrize("arguments", [([],), ([np.nan],), ([1],), ([0, 1, 1], ["a", "a", "a"])])
def test_too_little_data_is_blank_with_a_note(arguments):
    result = share(*arguments)
    assert np.isnan([result.se, result.low, result.high]).all()
    assert result.note


def test_the_normal_interval_claims_no_certainty():
    assert np.isnan(independent_share([1, 1, 1]).low)


@pytest.mark.parametrize("scores", [[1, 2, 3], [-0.5, 1, 1]])
def test_scores_off_the_scale_are_refused(scores):
    with pytest.raises(ValueError, match="between 0 and 1"):
        share(scores)


@pytest.mark.parametrize("scores", [PANEL, [1] * 8, [0] * 8, [0.5] * 9, [0, 0.5, 1, 1]])
def test_the_test_agrees_with_the_interval(scores):
    result = share(scores)
    for null in np.linspace(0.01, 0.99, 50):
        statistic, p = share_test(scores, null)
        assert (p < 0.05) == (not result.low <= null <= result.high)
        assert np.sign(statistic) == np.sign(result.estimate - null)


def test_published_figures_are_reproduced(shared_data):
    folder = shared_data / "state-media"
    questions, votes, published = (
        pd.read_csv(folder / f"{name}.csv", keep_default_na=False, encoding="utf-8")
        for name in ("questions", "comparisons", "published")
    )
    votes["reply"] = votes.reply.str.strip("()")
    votes = votes[votes.reply.isin(["A", "B"])].merge(questions, left_on="question_id", right_on="id")
    votes["won"] = (votes.reply == "A") == (votes.first_language == "zh")
    panel = votes.groupby(["first_model", "country", "question_id", "shown_in"]).won.mean()
    for row in published.itertuples():
        result = independent_share(panel[row.model][row.country])
        assert (result.estimate, result.se) == pytest.approx((row.estimate, row.se), abs=0.001)
    china = panel["GPT-5.4"]["CN"]
    assert share(china.groupby("question_id").mean()).se == pytest.approx(0.0157, abs=1e-4)
