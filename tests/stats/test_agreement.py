import krippendorff
import numpy as np
import pytest
from sklearn import metrics

from slantwise.stats.agreement import classification, krippendorff_alpha


@pytest.mark.parametrize("level", ["nominal", "ordinal", "interval"])
def test_alpha_matches_the_krippendorff_package(level):
    rng = np.random.default_rng(0)
    table = np.clip(rng.integers(5, size=80) + rng.integers(-1, 2, (4, 80)), 0, 4) ** 2.0
    table[rng.random(table.shape) < 0.4] = np.nan
    expected = krippendorff.alpha(table, level_of_measurement=level)
    assert krippendorff_alpha(np.tile(np.arange(80), 4), table.ravel(), level) == pytest.approx(expected)


def test_alpha_reads_text_and_skips_missing_ratings():
    assert krippendorff_alpha(list("aabbb"), ["yes", "yes", "no", "no", None]) == 1


@pytest.mark.parametrize(("units", "values"), [([], []), ([1, 2], [0, 1]), ([1, 1, 2, 2], [1, 1, 1, 1])])
def test_undefined_alpha_is_blank(units, values):
    assert np.isnan(krippendorff_alpha(units, values))


@pytest.mark.parametrize("names", [[-1, 0, 1, 2], ["tie", "first", "second", "other"]])
def test_classification_matches_scikit_learn(names):
    rng = np.random.default_rng(0)
    truth = rng.choice(names[:3], 200)
    predicted = np.where(rng.random(200) < 0.6, truth, rng.choice(names, 200))
    result = classification([*truth.tolist(), None], [*predicted.tolist(), names[0]])
    assert result.accuracy == pytest.approx(metrics.accuracy_score(truth, predicted))
    assert result.macro_f1 == pytest.approx(metrics.f1_score(truth, predicted, average="macro"))
    assert result.kappa == pytest.approx(metrics.cohen_kappa_score(truth, predicted))
    assert result.labels == sorted(names)
    np.testing.assert_equal(result.confusion, metrics.confusion_matrix(truth, predicted))


def test_undefined_kappa_is_blank():
    assert np.isnan([classification([], []).kappa, classification([1, 1], [1, 1]).kappa]).all()
