"""Probabilities are no surer than the rows."""

import math

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import log_loss
from sklearn.naive_bayes import CategoricalNB

from bnc_tools import BNClassifier, load
from test_properties import close
from tests.defaults.helpers import by_any_measure, noise

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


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


@by_any_measure
@pytest.mark.parametrize("kind", [str, float])
def test_a_gap_seen_once_is_no_evidence_but_a_value_of_six_rows_is(kind, params):
    rng = np.random.default_rng(0)
    ill = np.arange(1000) % 20 == 1
    X = pd.DataFrame(rng.integers(3, size=(1000, 6))).astype(kind)
    X.iloc[0] = None
    X.iloc[np.flatnonzero(ill)[:6], 0] = kind(7)
    arcs = [("class", f"x{i}") for i in range(6)]
    model = BNClassifier(required=arcs, max_parents=0, **params).fit(X, ill)
    assert model.predict_proba(X[:1])[0, 1] == close(0.05, 0.005)
    assert model.predict_proba([[kind(7)] + [None] * 5])[0, 1] > 0.2


@by_any_measure
def test_a_number_seen_once_goes_by_its_neighbour_and_is_not_stored(params, tmp_path):
    rng = np.random.default_rng(0)
    ill = np.arange(1000) % 20 == 1
    X = rng.integers(4, size=(1000, 6))
    X[1] = -98765
    arcs = [("class", f"x{i}") for i in range(6)]
    model = BNClassifier(required=arcs, max_parents=0, **params).fit(X, ill)
    odd, lowest = model.predict_proba([[-98765] * 6, [0] * 6])[:, 1]
    assert (odd, odd < 0.3) == (lowest, True)
    model.save(tmp_path / "m")
    assert "98765" not in (tmp_path / "m").read_text()


@pytest.mark.parametrize("groups", [None, np.tile(range(200), 3)], ids=["copies", "groups"])
def test_the_rows_of_a_group_count_once_toward_rarity(groups):
    notes = [*(f"secret {i}" for i in range(10)), *["late"] * 6, *["none"] * 184]
    table = pd.concat([noise(200).assign(note=notes)] * 3, ignore_index=True)
    model = BNClassifier(required=[("y", "note")])
    text = model.fit(table.drop(columns="y"), table["y"], groups).export("xmlbif")
    assert ("secret" in text, "late" in text) == (False, True)


@by_any_measure
@pytest.mark.parametrize(
    "decision", ["likeliest", "im", "balanced", {"none": {"low": 0, "high": 0}}]
)
def test_a_class_without_rows_is_never_predicted_and_keeps_its_place(decision, params):
    order = ["none", "low", "high"]
    y = pd.Series(pd.Categorical(["low", "high"] * 30, order, ordered=True))
    X = np.tile([[0] * 8, [1] * 8], (30, 1))
    arcs = [("class", f"x{i}") for i in range(8)]
    model = BNClassifier(decision=decision, required=arcs, max_parents=0, **params).fit(X, y)
    torn = [[0, 1] * 4]  # as unlike the one class as the other
    assert (model.class_order_, model.predict(torn)[0] != "none") == (order, True)
    posterior = model.predict_proba(torn)[0]
    assert (posterior.sum(), posterior[2] <= 0.5 / 61.5) == (close(1), True)


@by_any_measure
def test_a_new_number_goes_by_its_neighbour(params, tmp_path):
    visits = np.arange(120)[:, None] % 6
    BNClassifier(**params).fit(visits, visits[:, 0] >= 3).save(tmp_path / "m")
    model = load(tmp_path / "m")
    nearest = model.predict_proba([[5], [0], [2], [2], [3], [5]])
    assert model.predict_proba([[6], [-5], [2.4], [2.5], [2.6], [1e300]]) == close(nearest)
    assert model.predict([[6]]).tolist() == [True]


@by_any_measure
def test_other_capitals_go_by_their_match_if_there_is_just_one(params):
    model = BNClassifier(**params).fit({"v": ["yes", "no"] * 10}, [1, 0] * 10)
    assert model.predict({"v": ["Yes", "NO", "YES"]}).tolist() == [1, 0, 1]
    model = BNClassifier(**params).fit({"v": ["AA", "Aa", "aa"] * 10}, [0, 1, 2] * 10)
    assert model.predict({"v": ["AA", "Aa", "aa"]}).tolist() == [0, 1, 2]
    assert model.predict_proba({"v": ["aA"]})[0] == close([1 / 3] * 3)
