"""Folds are stratified, and keep each group of rows whole."""

import numpy as np
import pytest
from hypothesis import strategies as st

import bnc_ref
from bnc_ref import datasets
from bnc_tools import BNClassifier
from bnc_tools.classifier import grouping, held_out
from test_properties import for_all, seeds

ROWS = datasets.artificial(9)[:240]
X, Y = ROWS[:, [7, 8, 10, 11]], ROWS[:, -1]
GROUPS = np.arange(240) // 4


@for_all(
    st.lists(st.tuples(st.integers(0, 3), st.integers(0, 9)), min_size=1), st.integers(2, 5), seeds
)
def test_a_group_stays_in_one_fold_and_no_fold_is_empty(rows, k, seed):
    y, names = np.array([*rows, (0, 10)]).T
    groups = grouping.read(names, len(y))
    fold = held_out.draw(y, groups, k, seed)
    assert len(set(zip(names, fold, strict=True))) == len(set(names))
    assert set(fold) == set(range(min(k, len(set(names)))))


@for_all(st.lists(st.integers(0, 3), min_size=5, max_size=60), st.integers(1, 3), seeds)
def test_groups_of_one_class_and_size_are_stratified_as_rows_would_be(labels, size, seed):
    y = np.repeat(labels, size)
    fold = held_out.draw(y, np.arange(len(y)) // size, 5, seed)
    for label in set(labels):
        assert np.ptp(np.bincount(fold[y == label], minlength=5)) <= size


@pytest.mark.parametrize(
    "params", [{}, {"tune": False}, {"measure": "im"}, {"search": "abc_miner", "measure": "acc"}]
)
def test_every_fold_of_a_fit_keeps_the_groups_whole(params, monkeypatch):
    seen = []
    own = bnc_ref._check_folds
    monkeypatch.setattr(
        bnc_ref, "_check_folds", lambda *given: seen.append(own(*given)) or seen[-1]
    )
    parts = held_out.parts
    monkeypatch.setattr(
        held_out, "parts", lambda fold, rows: seen.append(fold) or parts(fold, rows)
    )
    BNClassifier(**params).fit(X, Y, [f"g{group}" for group in GROUPS]).export()
    assert len({fold.tobytes() for fold in seen}) == 2  # the search's, and the tuning's
    assert all(np.ptp(fold.reshape(-1, 4), axis=1).max() == 0 for fold in seen)
