"""The classifier: ties, zero counts, underflow and memory."""

import math
import tracemalloc

import numpy as np

import bnc_ref
from bnc_ref import search
from test_properties import close


def test_a_class_exactly_at_the_tolerance_is_tied():
    assert bnc_ref._argmax(np.array([[-5, -6], [0, 0]]), 5).tolist() == [0, 1]


def test_classes_with_equally_many_zero_factors_share_the_posterior():
    network = bnc_ref.fit(search.naive_bayes(3), [[0, 0, 0], [1, 1, 1]])
    assert network.predict_proba([[0, 1]]).tolist() == [[0.5, 0.5]]


def test_2000_features_do_not_underflow():
    rows = np.random.default_rng(0).integers(0, 2, (40, 2001))
    posterior = bnc_ref.fit(search.naive_bayes(2001), rows).predict_proba(rows[:, :-1])
    assert posterior.sum(axis=1) == close(1)
    assert (posterior.argmax(axis=1) == rows[:, -1]).all()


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


def test_cll_keeps_a_posterior_that_is_too_small_for_a_float():
    rows = [[0, 0, 0, 0, 0], [1, 1, 1, 1, 1]]
    network = bnc_ref.fit(search.naive_bayes(5), rows, pseudocount=1e-99)
    assert bnc_ref.cll(network, [[0, 0, 0, 0, 1]]) == close(-396 * math.log(10), 1e-9)
