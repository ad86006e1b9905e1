"""The rows that a fit is judged by, and their held-out posteriors."""

import numpy as np

from bnc_ref import datasets
from bnc_tools import BNClassifier
from bnc_tools.classifier import factors
from bnc_tools.classifier.factors import Judge
from test_properties import close, exact_posterior, for_all, problems
from tests.helpers import as_coded


def test_a_long_table_is_judged_by_a_sample_of_each_class_that_no_order_of_rows_biases():
    y = np.repeat([0, 1, 2], [100_000, 19_970, 30])
    rows = factors.judged_rows(y, seed=0)
    assert len(rows) * 3 <= factors.MAX_JUDGED_CELLS
    assert np.ptp(np.bincount(y[rows]) / np.bincount(y)) < 0.04
    assert np.ptp(np.bincount(rows % 3)) < len(rows) / 50


def test_a_long_table_of_pairs_whose_signal_is_in_each_second_row():
    rng = np.random.default_rng(0)

    def visits(n):
        y = rng.integers(2, size=n // 2).repeat(2)
        is_second = np.arange(n) % 2
        tells = is_second * (rng.random(n) < 0.96)
        return np.where(tells, 2 + y, rng.integers(2, size=n))[:, None], y

    assert BNClassifier().fit(*visits(66_000)).score(*visits(10_000)) > 0.72


@for_all(problems())
def test_held_out_posteriors_are_those_of_the_other_folds(problem):
    graph, rows, _, options = problem
    options["pseudocount"] += 0.25
    data = np.array(rows)
    r = options["cardinalities"]
    held_out = Judge(as_coded(data, r), options["pseudocount"], seed=1)
    posterior, y = np.exp(held_out.plain_logs(graph).T), held_out.y
    folds = datasets.stratified_folds(data[:, -1], min(5, len(rows)), seed=1)
    for row, found, label in zip(range(len(rows)), posterior, y, strict=True):
        others = data[folds != folds[row]].tolist()
        exact = exact_posterior(graph, others, rows[row][:-1], **options)
        assert found == close([*map(float, exact)], 1e-6)  # the logs have 32 bits
        assert label == rows[row][-1]
