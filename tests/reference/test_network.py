"""The classifier: ties, zero counts, underflow, memory and whole tables."""

import math
import tracemalloc

import numpy as np
import pytest

import bnc_ref
from bnc_ref import search
from test_properties import close, exact_theta, for_all, problems


@pytest.mark.parametrize(("pseudocount", "predicted"), [(0.9e-9, 0), (1.1e-9, 1)])
def test_a_class_within_1e_9_of_the_best_is_tied(pseudocount, predicted):
    """P(c) P(x=0 | c) is in proportion 1 - a for class 0, and 1 for class 1."""
    rows, options = [[0, 0], [0, 1], [1, 1]], {"pseudocount": pseudocount, "cardinalities": [3, 2]}
    assert bnc_ref.fit(((1,), ()), rows, **options).predict([[0]]).tolist() == [predicted]
    learned = bnc_ref.learn(rows * 2, folds=[0, 0, 0, 1, 1, 1], allowed=lambda _: False, **options)
    assert learned.confusion[predicted, 0] == 2


def test_a_class_exactly_at_the_tolerance_is_tied():
    assert bnc_ref._argmax(np.array([[-5, -6], [0, 0]]), 5).tolist() == [0, 1]


def test_parameters_are_by_maximum_likelihood_unless_given_a_pseudocount():
    rows = [[0, 0], [0, 0], [1, 0], [1, 1]]
    for network in (bnc_ref.fit(((1,), ()), rows), bnc_ref.learn_tan(rows)):
        assert network.theta(0, [[0, 0], [1, 0]]) == close([2 / 3, 0])


def test_classes_with_equally_many_zero_factors_share_the_posterior():
    network = bnc_ref.fit(search.naive_bayes(3), [[0, 0, 0], [1, 1, 1]])
    assert network.predict_proba([[0, 1]]).tolist() == [[0.5, 0.5]]


def test_2000_features_do_not_underflow():
    rows = np.random.default_rng(0).integers(0, 2, (40, 2001))
    posterior = bnc_ref.fit(search.naive_bayes(2001), rows).predict_proba(rows[:, :-1])
    assert posterior.sum(axis=1) == close(1)
    assert (posterior.argmax(axis=1) == rows[:, -1]).all()


def test_an_unlikely_row_does_not_underflow_beside_a_likely_one():
    """Each class gives the second row a likelihood of 1e-396."""
    rows = [[0, 0, 0, 0, 0], [0, 0, 0, 0, 1]]
    network = bnc_ref.fit(search.naive_bayes(5), rows, cardinalities=[2] * 5, pseudocount=1e-99)
    assert network.predict_proba([[0] * 4, [1] * 4]) == close(0.5)


def test_memory_does_not_grow_with_the_product_of_cardinalities():
    rows = np.random.default_rng(0).integers(0, 20, (30, 17))
    rows[0, :3] = 10**9 - 1
    graph = (*[()] * 15, (*range(15), 16), tuple(range(15)))
    tracemalloc.start()
    predicted = bnc_ref.fit(graph, rows).predict(rows[:, :-1])
    learned = bnc_ref.learn(rows, start=graph, measure="acc", folds=30)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (predicted == rows[:, -1]).all()
    assert (learned.confusion == bnc_ref.cv_confusion(learned.graph, rows, 30)).all()
    assert peak < 20 * 2**20


def test_a_thousand_classes_work():
    rows = [[k % 2, 999 - k % 2] for k in range(8)]
    assert bnc_ref.learn(rows, measure="acc", start="empty").confusion[998:, 998:].trace() == 8


@for_all(problems())
def test_a_table_holds_theta_of_every_state_of_the_family(problem):
    graph, rows, _, options = problem
    network, r = bnc_ref.fit(graph, rows, **options), options["cardinalities"]
    for node, parents in enumerate(graph):
        table, family = network.table(node), (*parents, node)
        assert table.shape == tuple(r[i] for i in family)
        for state, p in np.ndenumerate(table):
            row = dict(zip(family, state, strict=True))
            assert p == close(float(exact_theta(graph, rows, node, row, **options)))


def test_cll_keeps_a_posterior_that_is_too_small_for_a_float():
    rows = [[0, 0, 0, 0, 0], [1, 1, 1, 1, 1]]
    network = bnc_ref.fit(search.naive_bayes(5), rows, pseudocount=1e-99)
    assert bnc_ref.cll(network, [[0, 0, 0, 0, 1]]) == close(-396 * math.log(10), 1e-9)
