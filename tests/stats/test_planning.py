import numpy as np
import pytest

from slantwise.stats.means import mean
from slantwise.stats.planning import Mix, Pilot, cost, mix_of, pilot_of
from slantwise.stats.shares import share

PANEL = np.random.default_rng(0).binomial(6, np.linspace(0.2, 1, 60)) / 6


@pytest.mark.parametrize("estimator", [share, mean])
def test_a_pilot_predicts_a_larger_sample(estimator):
    pilot, larger = pilot_of(PANEL, None, is_share=estimator is share), estimator(np.tile(PANEL, 10))
    assert pilot.width(mix_of(600, None)) == pytest.approx(larger.high - larger.low, rel=0.02)


@pytest.mark.parametrize("scores", [PANEL, np.ones(5), np.full(5, 0.5)])
@pytest.mark.parametrize("mix", [Mix(0, 1, 1, 1), Mix(0, 6, 4, 1)])
def test_enough_is_the_fewest_questions(scores, mix):
    pilot = pilot_of(scores, np.column_stack([np.arange(len(scores))] * 2), is_share=True)
    needed = pilot.enough(mix, 0.05)
    assert pilot.width(needed) <= 0.05 < pilot.width(needed._replace(questions=needed.questions - 1))


def test_a_pilot_predicts_other_wordings_entities_and_verdicts(rng):
    def study(wordings, entities, verdicts):
        clusters = np.indices((wordings, entities)).reshape(2, -1).T
        effects = rng.normal(0, 0.6, wordings)[clusters[:, 0]] + rng.normal(0, 0.25, entities)[clusters[:, 1]]
        return effects + rng.normal(0, np.sqrt(0.5 + 4 / verdicts), len(clusters)), clusters

    pilots = [pilot_of(*study(20, 12, 8), is_share=False, verdict=4, verdicts=8) for _ in range(40)]
    for wordings, entities, verdicts in ((20, 12, 8), (60, 12, 2), (12, 40, 4)):
        results = [mean(*study(wordings, entities, verdicts)) for _ in range(60)]
        mix = Mix(wordings * entities, entities, wordings, verdicts)
        assert mix == mix_of(mix.questions, study(wordings, entities, verdicts)[1], verdicts)
        predicted = np.mean([pilot.width(mix) for pilot in pilots])
        assert predicted == pytest.approx(np.mean([each.high - each.low for each in results]), rel=0.1)


def test_the_cheapest_mix_follows_the_variances_and_the_prices():
    def cheapest(wording, overhead):
        # Questions differ with a variance of 1, and so do one question's verdicts.
        return Pilot(None, 1 + 1 / 12, wording, 0, 1, 12).cheapest(Mix(100, 8, 1, 12), 0.2, range(1, 13), overhead)

    # Two-stage sampling is cheapest at the root of the cost ratio times the variance ratio (Cochran 1977).
    assert [cheapest(0, overhead).verdicts for overhead in (4, 36)] == [2, 6]
    assert [cheapest(wording, 4).per_wording for wording in (0, 0.3)] == [8, 1]
    assert cost(cheapest(0.3, 4), 4) == pytest.approx(1.5 * (2 * 1.96 / 0.2) ** 2 * 6, rel=0.01)


def test_a_pilot_whose_scores_are_all_alike_foresees_its_own_interval():
    clusters, scores = np.indices((6, 8)).reshape(2, -1).T, np.ones(48)
    figure = share(scores, clusters)
    foreseen = pilot_of(scores, clusters, is_share=True).width(mix_of(48, clusters))
    assert foreseen == pytest.approx(figure.high - figure.low, rel=0.15)
