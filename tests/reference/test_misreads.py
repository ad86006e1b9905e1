"""Inputs that numpy and Python would misread in silence are refused in all four modules."""

import numpy as np
import pytest
from scipy.sparse import csr_array, csr_matrix
from sklearn.model_selection import KFold

import bnc_ref
from bnc_ref import datasets, measures, search

ROWS = np.array([[0, 0, 0], [1, 1, 1], [0, 1, 2]] * 4)
X = ROWS[:, :-1]
Y = ROWS[:, -1]
FOLDS = np.arange(12) // 6
BAYES = search.naive_bayes(3)
NETWORK = bnc_ref.fit(BAYES, ROWS)
C = np.array([[5, 1, 2], [0, 4, 1], [3, 0, 6]])
VALUES = np.array([3.0, 1.0, 2.0])


def found(_):
    return search.Search(BAYES, 0, ())


# Each door gets its array through `given`, and gives something that can be compared.
DOORS = {
    "count, rows": lambda given: bnc_ref.count(given(X), X),
    "count, training": lambda given: bnc_ref.count(X, given(X)),
    "count, times": lambda given: bnc_ref.count(X, X, given(Y)),
    "fit": lambda given: bnc_ref.fit(BAYES, given(ROWS)).table(0),
    "joint": lambda given: NETWORK.joint(given(ROWS)),
    "Network.theta": lambda given: NETWORK.theta(2, given(ROWS[:, 2:])),
    "predict": lambda given: NETWORK.predict(given(X)),
    "predict_proba": lambda given: NETWORK.predict_proba(given(X)),
    "cll": lambda given: bnc_ref.cll(NETWORK, given(ROWS)),
    "cv_confusion": lambda given: bnc_ref.cv_confusion(BAYES, given(ROWS), 2),
    "cv_posterior": lambda given: bnc_ref.cv_posterior(BAYES, given(ROWS), 2),
    "rmcv, folds": lambda given: bnc_ref.rmcv(BAYES, ROWS, given(FOLDS)),
    "learn": lambda given: bnc_ref.learn(given(ROWS)).confusion,
    "learn, folds": lambda given: bnc_ref.learn(ROWS, folds=given(FOLDS)).confusion,
    "learn, a list of folds": lambda given: bnc_ref.learn(ROWS, folds=list(given(FOLDS))).confusion,
    "learn, a list of rows": lambda given: bnc_ref.learn(list(given(ROWS))).confusion,
    "learn, lists of cells": lambda given: bnc_ref.learn(list(map(list, given(ROWS)))).confusion,
    "learn_tan": lambda given: bnc_ref.learn_tan(given(ROWS)).table(1),
    "learn_abc_miner": lambda given: bnc_ref.learn_abc_miner(given(ROWS), iterations=1).confusion,
    "conditional_mi": lambda given: bnc_ref.conditional_mi(given(ROWS)),
    "Scorer": lambda given: bnc_ref.Scorer(given(ROWS), 2).confusions([BAYES]),
    **{n: lambda given, n=n: measures.evaluate(n, given(C)) for n in measures.NAMES},
    "a list of matrices": lambda given: measures.im([C, given(C)]),
    "recall": lambda given: measures.recall(given(C)),
    "entropy": lambda given: measures.entropy(given(VALUES)),
    "normalize_range": lambda given: measures.normalize_range("im", given(C)),
    "normalize_sweep": lambda given: measures.normalize_sweep(given(VALUES)),
    "confusion_matrix, y_true": lambda given: measures.confusion_matrix(given(Y), Y, 3),
    "confusion_matrix, y_pred": lambda given: measures.confusion_matrix(Y, given(Y), 3),
    "auc, y_true": lambda given: measures.auc(given(Y), ROWS),
    "auc, proba": lambda given: measures.auc(Y, given(ROWS)),
    "first_best": lambda given: search.first_best(given(VALUES)),
    "hill_climb": lambda given: search.hill_climb(BAYES, lambda g: given(np.ones(len(g)))).score,
    "algorithm_1": lambda given: search.algorithm_1(given(VALUES), found, lambda g: VALUES)[0],
    "tan": lambda given: search.arcs(search.tan(given(C))),
    "abc_miner": lambda given: search.abc_miner(given(C), lambda g: [1] * len(g)).score,
    "stratified_folds": lambda given: datasets.stratified_folds(given(Y), 2),
}


def with_the_last_cell_masked(array):
    masked = np.ma.array(array, copy=True)
    masked[(-1,) * array.ndim] = np.ma.masked
    return masked


@pytest.mark.parametrize("door", DOORS)
def test_a_masked_cell_is_refused(door):
    with pytest.raises(ValueError, match="has masked cells"):
        DOORS[door](with_the_last_cell_masked)


@pytest.mark.parametrize("mask", [np.ma.nomask, False])
@pytest.mark.parametrize("door", DOORS)
def test_a_masked_array_with_nothing_masked_is_its_data(door, mask):
    answer = DOORS[door](lambda array: np.ma.array(array, mask=mask))
    assert np.array_equal(answer, DOORS[door](lambda array: array))


@pytest.mark.parametrize("kind", [csr_matrix, csr_array])
@pytest.mark.parametrize("door", ["learn", "fit", "predict", "count, rows", "acc", "auc, proba"])
def test_the_error_names_the_type_of_a_sparse_matrix(door, kind):
    with pytest.raises(ValueError, match=kind.__name__):
        DOORS[door](kind)


@pytest.mark.parametrize("k", [2, 4, 5])
@pytest.mark.parametrize("form", [list, iter, lambda pairs: [test for _, test in pairs], None])
def test_folds_in_scikit_learn_s_form_get_advice_that_works(form, k):
    with pytest.raises(ValueError, match=r"folds .* fold number"):
        bnc_ref.learn(ROWS, folds=form(KFold(k).split(ROWS)) if form else KFold(k))
    folds = np.empty(len(ROWS), dtype=int)
    for number, (_, test) in enumerate(KFold(k).split(ROWS)):
        folds[test] = number
    assert bnc_ref.learn(ROWS, folds=folds).folds.tolist() == folds.tolist()


@pytest.mark.parametrize(
    ("rows", "training", "times", "cause"),
    [
        ([[1, -1]], [[0, 1], [0, 1], [1, 0], [0, 0]], None, "rows .* -1 .*column 1"),
        ([[0, 1]], [[1, -1]], None, "training .* -1 .*column 1"),
        ([[0, 0.5]], [[0, 0]], None, "rows .* 0.5 .*column 1"),
        ([[0, 2**32]], [[0, 0]], None, "rows .* 4294967296 .*column 1"),
        ([[0]], [[0, 0]], None, "rows has 1 columns"),
        ([[0]], [[0]], [1, 1], "times .* 1 training rows"),
        ([[0]], [[0]], [-1], "times .* from 0"),
    ],
)
def test_count_refuses_what_is_no_code(rows, training, times, cause):
    with pytest.raises(ValueError, match=cause):
        bnc_ref.count(rows, training, times)


TAKE_ORDINAL = {
    "im": lambda ordinal: measures.im(C, ordinal=ordinal),
    "im_alpha": lambda ordinal: measures.im_alpha(C, 2, ordinal=ordinal),
    "evaluate": lambda ordinal: measures.evaluate("im", C, ordinal=ordinal),
    "evaluate, mae": lambda ordinal: measures.evaluate("mae", C, ordinal=ordinal),
    "bounds": lambda ordinal: measures.bounds("im", 3, ordinal=ordinal),
    "normalize_range": lambda ordinal: measures.normalize_range("im", C, ordinal=ordinal),
    "learn": lambda ordinal: bnc_ref.learn(ROWS[:7], ordinal=ordinal).trace,
    "learn, a loss": lambda ordinal: bnc_ref.learn(ROWS, loss=measures.mae, ordinal=ordinal).trace,
    "learn_abc_miner, a loss": lambda ordinal: (
        bnc_ref.learn_abc_miner(ROWS, loss=measures.acc, iterations=1, ordinal=ordinal).trace
    ),
}


@pytest.mark.parametrize("ordinal", ["nominal", "False", "", None, 2, [0, 1, 2], np.arange(3)])
@pytest.mark.parametrize("door", TAKE_ORDINAL)
def test_ordinal_is_refused_unless_it_is_true_or_false(door, ordinal):
    with pytest.raises(ValueError, match=r"ordinal .*True.* False"):
        TAKE_ORDINAL[door](ordinal)


@pytest.mark.parametrize("ordinal", [0, 1, np.False_, np.True_, np.int8(0), np.array(False)])
@pytest.mark.parametrize("door", TAKE_ORDINAL)
def test_what_equals_true_or_false_works_as_ordinal(door, ordinal):
    assert TAKE_ORDINAL[door](ordinal) == TAKE_ORDINAL[door](bool(ordinal))
