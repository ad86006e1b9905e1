"""The 95% intervals hold the true IM, and call no noise a gain."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from bnc_ref import measures
from bnc_tools.evaluation import intervals
from experiments.estimator.coverage import World, simulate
from test_properties import close
from tests.helpers import BETTER, success


@pytest.mark.parametrize(("m", "n"), [(2, 100), (8, 200), (26, 500)])
def test_noise_is_not_called_a_gain_and_its_true_im_is_held(m, n):
    rates = simulate(World(m, n, signal=0, ordinal=False, uneven=False), 200)
    assert rates.called_a_gain <= 0.03
    assert min(rates.im_held, rates.difference_held) >= 0.9


@pytest.mark.parametrize("ordinal", [False, True])
@pytest.mark.parametrize("m", [3, 6])
def test_a_clear_signal_is_called_a_gain_and_its_true_im_is_held(m, ordinal):
    assert min(simulate(World(m, 300, signal=0.45, ordinal=ordinal, uneven=False), 200)) >= 0.9


def test_the_hopeful_terms_are_the_paper_s_im_and_the_wary_ones_leave_each_group_out():
    rng = np.random.default_rng(0)
    y, x, group = rng.choice(3, 60), rng.choice(3, 60), rng.choice(12, 60)
    found = intervals.terms(y, x, True, group)
    assert found.hopeful.mean() == close(measures.im(measures.confusion_matrix(y, x, 3)))
    for i in range(60):
        others = group != group[i]
        p_y = np.mean(y[others] == y[i])
        alike = y[others & (x == x[i])]
        p = (sum(alike == y[i]) + 15 * p_y) / (len(alike) + 15)  # 3 groups of 5 rows
        assert found.wary[i] == close(np.log(1 + abs(x[i] - y[i])) - np.log(p / p_y))


def test_repeating_each_row_in_its_group_makes_an_interval_no_narrower():
    y, x = np.random.default_rng(0).choice(3, (2, 50))
    group = np.arange(50).repeat(8)
    repeated = intervals.of_im(intervals.terms(y.repeat(8), x.repeat(8), True, group), group)
    assert repeated == close(intervals.of_im(intervals.terms(y, x, True)))


def test_student_s_t_is_scipy_s():
    freedoms = [*range(1, 40), 1000]
    assert list(map(intervals._student, freedoms)) == close(stats.t.ppf(0.975, freedoms), 0.01)


def test_evaluate_finds_no_gain_in_labels_of_noise(bnc):
    for seed in range(4):
        rng = np.random.default_rng(seed)
        table = pd.DataFrame(rng.choice(4, (200, 3)), columns=list("abc"))
        table.assign(y=rng.choice(list("stuvwxyz"), 200)).to_csv("t.csv", index=False)
        out, _ = success(bnc, "evaluate", "t.csv", "--target", "y", "--measure", "im")
        assert BETTER not in out
