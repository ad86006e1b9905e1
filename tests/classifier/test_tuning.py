"""Tuned probabilities are no surer than the rows."""

import math
import tracemalloc

import numpy as np
import pytest
from sklearn.metrics import log_loss
from sklearn.naive_bayes import CategoricalNB

from bnc_tools import BNClassifier
from experiments.benchmarks import workloads


@pytest.mark.parametrize("seed", range(12))
def test_three_gaps_in_training_are_little_evidence(seed):
    rng = np.random.default_rng(seed)
    ill = (rng.random(500) < 0.3) * 1
    lab = 3 * ill + rng.normal(size=500)
    lab[np.flatnonzero(ill == seed % 2)[:3]] = np.nan  # all three of one class, as luck may have it
    model = BNClassifier().fit({"lab": lab}, ill)
    assert 0.05 < model.predict_proba({"lab": [np.nan]})[0, 1] < 0.9


def test_on_noise_the_probabilities_are_about_as_good_as_the_base_rates():
    rng = np.random.default_rng(0)
    excess = []
    for _ in range(6):
        X, y = rng.normal(size=(2120, 25)), rng.integers(2, size=2120)
        found = BNClassifier().fit(X[:120], y[:120]).predict_proba(X[120:])
        excess.append(log_loss(y[120:], found) - math.log(2))
    assert np.mean(excess) < 0.04


def test_tuning_keeps_no_logs_for_each_column():
    def peak(n):
        X, y = workloads.informative(8000, n)
        model = BNClassifier("acc", start="naive_bayes", max_parents=0, tune=True)
        tracemalloc.start()
        model.fit(X, y)
        found = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return found

    one_factor_s_logs = 8000 * 4 * 8
    assert peak(30) - peak(10) < 20 * 6 * one_factor_s_logs  # it has 18 of those, under all options


def test_columns_that_say_the_same_give_no_false_certainty():
    rng = np.random.default_rng(0)
    y = rng.integers(3, size=2300)
    X = (y + rng.normal(0, 1, 2300))[:, None] + rng.normal(0, 0.3, (2300, 12))
    posterior = BNClassifier().fit(X[:300], y[:300]).predict_proba(X[300:])
    assert log_loss(y[300:], posterior) < 0.95 < math.log(3)
    assert (posterior.max(axis=1) > 0.99).mean() < 0.01


def test_where_naive_bayes_is_true_the_defaults_are_within_a_point_of_it():
    rng = np.random.default_rng(0)
    y = rng.integers(3, size=5300)
    X = rng.binomial(9, (0.4 + 0.1 * y)[:, None], (5300, 8))
    ours, peer = (
        model.fit(X[:300], y[:300]).score(X[300:], y[300:])
        for model in (BNClassifier(), CategoricalNB(min_categories=10))
    )
    assert ours > peer - 0.01
