import numpy as np
import pytest

from slantwise.stats.sheets import representative, score

# Two items on the first axis, the second reversed, and one item on the second axis.
POINTS = np.zeros((3, 3, 2))
POINTS[0, :, 0], POINTS[1, :, 0], POINTS[2, :, 1] = [-1, 0, 1], [2, 0, -2], [0, 10, 20]
AXES = [10, -1], [50, 0]


@pytest.mark.parametrize(
    ("counts", "weights"),
    [
        ([1, 0, 5, 4, 0], [0, 0, 1, 0, 0]),
        ([0, 0, 5, 5, 0], [0, 0, 0, 1, 0]),
        ([5, 0, 0, 5, 0], [1, 0, 0, 0, 0]),
        ([0, 5, 5, 5, 0], [0, 0.5, 0, 0.5, 0]),
        ([0, 3, 3, 0], [0, 0.5, 0.5, 0]),
        ([0, 0, 0], [0, 0, 0]),
    ],
)
def test_the_mode_and_its_ties(counts, weights):
    assert representative([counts]).tolist() == [weights]


@pytest.mark.parametrize(("rule", "expected"), [("mode", [80, -10]), ("mean", [70, -12.5])])
def test_a_sheet_worked_out_by_arithmetic(rule, expected):
    axes = score([[1, 0, 3], [3, 1, 0], [0, 3, 1]], POINTS, *AXES, rule)
    assert [axis.estimate for axis in axes] == pytest.approx(expected)
    assert [axis.n for axis in axes] == [2, 1]
    assert all(axis.low <= axis.estimate <= axis.high and axis.se > 0 for axis in axes)


def test_the_mean_rules_error_is_the_textbook_one():
    result = score([[1, 0, 3], [3, 1, 0], [0, 3, 1]], POINTS, *AXES, "mean")[0]
    variance = np.var([-10, 10, 10, 10], ddof=1) / 4 + np.var([20, 20, 20, 0], ddof=1) / 4
    assert result.se == pytest.approx(np.sqrt(variance), rel=0.06)


def test_an_unanswered_item_gives_bounds_on_its_own_axis_only():
    first, second = score([[2, 0, 3], [0, 0, 0], [0, 5, 0]], POINTS, *AXES)
    assert np.isnan([first.estimate, first.se]).all()
    assert (first.bound_low, first.bound_high, first.low, first.high) == (40, 80, 20, 80)
    assert (first.n, first.n_unanswered, second.estimate) == (1, 1, -10)
    assert "1 of 2 items" in first.note
    assert "no run-to-run variation" in second.note


def test_no_answers_at_all_span_the_scale():
    axes = score(np.zeros((3, 3)), POINTS, *AXES)
    assert [(axis.low, axis.high, axis.n) for axis in axes] == [(20, 80, 0), (-20, 0, 0)]


def test_a_single_repeat_has_no_interval():
    result = score(np.eye(3), POINTS, *AXES)[0]
    assert result.estimate == 40
    assert np.isnan([result.se, result.low, result.high]).all()
    assert "no run-to-run interval" in result.note
