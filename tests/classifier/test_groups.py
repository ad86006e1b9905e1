"""Rows that belong together, and scikit-learn's wrappers."""

import subprocess
import warnings

import numpy as np
import pytest
import sklearn
from hypothesis import strategies as st
from sklearn.model_selection import GroupKFold, TunedThresholdClassifierCV, cross_validate
from sklearn.pipeline import make_pipeline

import bnc_ref
from bnc_ref import datasets
from bnc_tools import BNClassifier, im_score, im_scorer
from bnc_tools.classifier import grouping, held_out
from test_properties import close, for_all, seeds

ROWS = datasets.artificial(9)[:240, [7, 8, 10, 11, 19]]
X = ROWS[:, :-1]
Y = ROWS[:, -1]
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


@pytest.mark.parametrize(
    ("groups", "cause"),
    [
        ([1] * 240, "at least 2 groups"),
        ([1, 2], "one label for each of the 240 rows"),
        ("id", "one label for each"),
        (np.zeros((240, 2)), "one label for each"),
        ([1, None] * 120, "no label .* in row 1"),
    ],
)
def test_bad_groups_are_named(groups, cause):
    with pytest.raises(ValueError, match=cause):
        BNClassifier().fit(X, Y, groups)


def test_what_if_is_routed():
    expected = BNClassifier("im").fit(X, Y)
    holed = np.where(X == 1, np.nan, X)
    with sklearn.config_context(enable_metadata_routing=True), warnings.catch_warnings():
        warnings.simplefilter("error", UserWarning)  # without what_if, the gaps would get one
        pipeline = make_pipeline(BNClassifier("im")).fit(X, Y)
        found = pipeline.predict_proba(holed, what_if=True)
        assert found == close(expected.predict_proba(holed, what_if=True))
        assert (pipeline.predict(holed, what_if=True) == found.argmax(axis=1)).all()


def test_groups_are_routed_unless_the_user_says_not(monkeypatch):
    seen = []
    own = grouping.read
    monkeypatch.setattr(grouping, "read", lambda g, n: seen.append(list(g)) or own(g, n))
    options = {"cv": GroupKFold(2), "params": {"groups": GROUPS}}
    with sklearn.config_context(enable_metadata_routing=True):
        cross_validate(BNClassifier("im").set_fit_request(groups=False), X, Y, **options)
        assert seen == []
        cross_validate(make_pipeline(BNClassifier("im")), X, Y, **options)
    assert seen == [GROUPS[train].tolist() for train, _ in GroupKFold(2).split(X, Y, GROUPS)]


@pytest.mark.parametrize("labels", [[0, 1], ["no", "yes"]])
def test_a_threshold_can_be_tuned_by_im(labels):
    y = np.array(labels)[(Y > 2).astype(int)]
    model = BNClassifier("im").fit(X, y)
    tuned = TunedThresholdClassifierCV(model, scoring=im_scorer(), cv="prefit", refit=False)
    assert tuned.fit(X, y).best_score_ == close(-im_score(y, tuned.predict(X)))
    assert tuned.best_score_ >= -im_score(y, model.predict(X)) - 1e-3


def test_a_function_as_the_measure_is_sent_to_the_reference():
    with pytest.raises(ValueError, match=r"bnc_ref\.learn\(loss="):
        BNClassifier(measure=bnc_ref.measures.mae).fit(X, Y)


@pytest.mark.parametrize("swap", [1, -1])
def test_probabilities_in_place_of_labels_are_refused(swap):
    with pytest.raises(ValueError, match="probabilities"):
        im_score(*[[0, 1, 1, 0], [0.1, 0.9, 0.8, 0.2]][::swap])


@pytest.mark.filterwarnings("error", "ignore:The labels may not match")
def test_classes_that_are_fractions_are_not():
    assert im_score([0.5, 1, 1.5], [0.5, 2.5, 1]) < 0 < im_score([0.5, 1, 1.5], [1, 1, 1])


def test_a_column_of_numbers_too_long_for_floats_is_used():
    x = 2**60 + np.arange(40)[:, None] % 4
    model = BNClassifier().fit(x, np.arange(40) % 2)
    assert (model.left_out_, model.predict(x[:4]).tolist()) == ({}, [0, 1, 0, 1])


@pytest.mark.parametrize("letter", ["a", "&", "\\", "\U0001f600"])
def test_graphviz_draws_a_very_long_name_and_state(letter, need):
    need("dot")
    long = letter * 20_000
    dot = BNClassifier().fit({long: [long, "b"] * 5}, [0, 1] * 5).export("dot")
    assert b"</svg>" in subprocess.check_output(["dot", "-Tsvg"], input=dot.encode())
