"""The classifier: ties, zero counts, underflow and memory."""

import math
import tracemalloc

import numpy as np
import pytest

import bnc_ref
from bnc_ref import search
from test_properties import close


def test_a_class_exactly_at_the_tolerance_is_tied():
    assert bnc_ref._argmax(np.array([[-5, -6], [0, 0]]), 5).tolist() == [0, 1]


def test_classes_with_equally_many_zero_factors_share_the_posterior():
    network = bnc_ref.fit(search.naive_bayes(3), [[0, 0, 0], [1, 1, 1]])
    assert network.predict_proba([[0, 1]]).tolist() == [[0.5, 0.5]]


def test_a_class_without_rows_is_ruled_out_where_none_of_its_factors_is_0():
    """The class's parents were never seen together, so each class has a factor of 1/3."""
    network = bnc_ref.fit(((), (), (0, 1)), [[0, 0, 1], [1, 1, 2]])
    assert network.predict_proba([[0, 1]]).tolist() == [[0, 0.5, 0.5]]


def test_a_class_without_rows_loses_to_one_whose_every_factor_is_0_in_the_widest_search():
    rows = [[0] * 499 + [1], [1] * 499 + [2]]
    graph = search.naive_bayes(500)
    expected = [[0, 0, 0], [0, 0, 1], [0, 1, 0]]
    assert bnc_ref.Scorer(rows, [0, 1]).confusions([graph]).tolist() == [expected]
    assert bnc_ref.cv_confusion(graph, rows, [0, 1]).tolist() == expected


def test_tan_never_predicts_a_class_without_rows():
    network = bnc_ref.learn_tan([[0, 0, 0, 0, 1]] * 6 + [[1, 1, 1, 1, 2]] * 6)
    every_row = np.indices([2] * 4).reshape(4, -1).T
    assert not network.predict_proba(every_row)[:, 0].any()


def test_a_second_prediction_does_not_go_through_the_stored_states_again(monkeypatch):
    rows = np.random.default_rng(0).integers(0, 10, (5000, 4))
    network = bnc_ref.fit(((3,), (0, 3), (0, 1, 3), ()), rows)
    first = network.predict_proba(rows[:1, :-1])
    grouped = []
    group = bnc_ref._group
    monkeypatch.setattr(bnc_ref, "_group", lambda own: grouped.append(len(own)) or group(own))
    assert (network.predict_proba(rows[:1, :-1]) == first).all()
    assert set(grouped) == {1}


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


@pytest.mark.parametrize("r", [2**21 - 1, 2**21, 2**21 + 1, 2_642_245, 2_642_246, 10**9])
def test_families_are_counted_and_sorted_on_both_sides_of_63_and_64_bits(r):
    rows = [[r - 1, r - 1, r - 1, 1], [0, 0, 1, 0], [r - 1, r - 1, r - 2, 1], [r - 1] * 3 + [0]]
    network = bnc_ref.fit(((), (), (0, 1), ()), rows)
    assert network.states[2].tolist() == [[0, 0, 1], [r - 1, r - 1, r - 2], [r - 1] * 3]
    assert network.theta(2, [row[:3] for row in rows]) == close([2 / 3, 1, 1 / 3, 2 / 3])


def test_a_thousand_classes_work():
    rows = [[k % 2, 999 - k % 2] for k in range(8)]
    assert bnc_ref.learn(rows, measure="acc", start="empty").confusion[998:, 998:].trace() == 8


def test_cll_keeps_a_posterior_that_is_too_small_for_a_float():
    rows = [[0, 0, 0, 0, 0], [1, 1, 1, 1, 1]]
    network = bnc_ref.fit(search.naive_bayes(5), rows, pseudocount=1e-99)
    assert bnc_ref.cll(network, [[0, 0, 0, 0, 1]]) == close(-396 * math.log(10), 1e-9)
