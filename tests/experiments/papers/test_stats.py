"""Demsar's tests, on cases that are worked out in full."""

import math

import numpy as np
import pytest

from experiments.papers import stats


def test_the_statistics_on_a_case_worked_by_hand():
    losses = np.array([[1, 2, 3]] * 6 + [[1, 1 + 1e-14, 3]] * 2) * np.arange(1, 9)[:, None]
    assert stats.mean_ranks(losses).tolist() == [1.125, 1.875, 3]
    assert stats.critical_difference(8, 3) == pytest.approx(2.343 * (12 / 48) ** 0.5, abs=1e-3)
    assert stats.nemenyi(losses) == [(0, 2)]
    assert stats.wilcoxon(losses[:, 0], losses[:, 1]) == (6, 0, 2 / 2**6)
    assert stats.friedman_p(losses) == pytest.approx(np.exp(-14.25 / 0.9375 / 2))
    assert (stats.friedman_p(np.ones((4, 3))), stats.wilcoxon([1], [1])) == (1, (0, 0, 1))


def test_wilcoxon_splits_the_ranks_of_ties_and_leaves_an_odd_one_out():
    """Eight ties take the ranks 1 to 8, and the one loss has the rank 12 of 17."""
    lead = np.array([1, 2, 3, -4, 5, 6, 7, 8, 9] + [0] * 8)
    smaller_sum = 36 / 2 + 12
    variance = 17 * 18 * 35 / 24 - (8**3 - 8) / 48
    p = math.erfc((17 * 18 / 4 - smaller_sum) / math.sqrt(2 * variance))
    assert stats.wilcoxon(0 * lead, lead) == (8, 1, pytest.approx(p))
    assert stats.wilcoxon(np.zeros(18), [*lead, 0]) == (8, 1, pytest.approx(p))
