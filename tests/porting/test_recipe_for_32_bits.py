"""The recipe for 32-bit floats in section 7 of the specification gives exact predictions."""

import numpy as np
import pytest

import bnc_ref
from bnc_tools import check_port
from test_properties import for_all, problems
from tests.porting.planted import patches, plain_port


@pytest.mark.parametrize("n_factors", [2, 20, 1000])
def test_a_sum_in_32_bits_errs_by_no_more_than_the_bound(n_factors):
    rng = np.random.default_rng(0)
    theta = rng.random((2000, n_factors)) ** rng.choice([1e-6, 1, 30], (2000, 1))
    theta[::2] = theta[::2, :1]  # equal terms round in the same direction
    logs = np.log(theta)
    in_32_bits = logs.astype(np.float32).cumsum(axis=1, dtype=np.float32)[:, -1]
    share_of_bound = abs(in_32_bits - logs.sum(axis=1)) / (n_factors * 2**-23 * abs(in_32_bits))
    assert 0.05 < share_of_bound.max() <= 1


@for_all(problems())
def test_a_row_that_leads_by_the_margin_in_32_bits_has_the_prediction_of_section_4(problem):
    graph, rows, _, options = problem
    network = bnc_ref.fit(graph, rows, **options)
    c = len(graph) - 1
    families = [(*graph[i], i) for i in range(c + 1) if c in (i, *graph[i])]
    for *x, _ in rows:
        v = np.array([[*x, k] for k in range(network.cardinalities[c])])
        theta = np.array([network.theta(family[-1], v[:, family]) for family in families])
        zeros = (theta == 0).sum(axis=0)
        if options["pseudocount"] == 0:
            zeros[~np.isin(v[:, -1], [row[-1] for row in rows])] = c + 2
        sums = np.log(np.where(theta, theta, 1)).astype(np.float32).sum(axis=0, dtype=np.float32)
        sums = np.where(zeros == zeros.min(), sums.astype(float), -np.inf)
        second, best = np.sort(sums)[-2:]
        if best - second > 1e-9 + 2 * len(families) * 2**-23 * abs(best):
            assert network.predict([x])[0] == sums.argmax()


def test_a_port_that_follows_the_recipe_passes(tmp_path, need):
    """Without its third step it does not: see close-rows-not-done-again.patch."""
    need("node")
    port = plain_port(tmp_path, patches("right")["sums-in-32-bits"])
    assert check_port(port, ops=["cv_confusion", "hill_climb"], sizes="small").unchecked == []
