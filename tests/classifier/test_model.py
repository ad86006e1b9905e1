"""A model's answers for new rows: unseen values, classes without rows, and explanations."""

import pickle

import numpy as np
import pandas as pd
import pytest

from bnc_tools import BNClassifier
from bnc_tools.classifier import key_factors
from test_properties import (
    close,
)
from tests.helpers import ORDER, SUMMED_OUT, by_any_measure, fitted, naming, patients, survey


@pytest.mark.parametrize("unknown", ["ex-smoker", None])
def test_an_unseen_value_is_summed_out_with_a_warning(unknown):
    X, y = patients()
    model = fitted(start="naive_bayes", required=[("severity", "smoker")], max_parents=0)
    with pytest.warns(UserWarning, match=naming("'smoker': 1", SUMMED_OUT)) as caught:
        posterior = model.predict_proba(X[:2].assign(smoker=[unknown, "no"]))
    assert caught[0].filename == __file__
    assert posterior[:1] == close(model.predict_proba(X[:1][["age", "town"]], what_if=True))
    prior = (y.value_counts().sort_index() + 0.5) / (len(y) + 1.5)
    assert model.predict_proba([{"age": None}], what_if=True)[0] == close(prior.to_numpy())


def test_a_row_that_can_be_predicted_is_explained_as_far_as_it_can_be():
    rows = np.arange(2800)
    y = rows // 700 % 3
    X = {"a": [f"a{i % 700}" for i in rows], "b": [f"b{i // 4}" for i in rows], "c": y % 2}
    arcs = [("a", "c"), ("b", "c"), ("class", "c")]
    model = BNClassifier("acc", start="empty", required=arcs, max_candidates=0, folds=2).fit(X, y)
    asked = {"a": ["a0", "new"], "b": ["b0", "b0"], "c": [0, 0]}
    with pytest.warns(UserWarning) as caught:
        found = model.explain(asked)
    assert any(naming("1 row", "'b'", 2**20).search(str(w.message)) for w in caught)
    assert np.isnan(found).tolist() == [[False] * 3, [False, True, False]]
    assert found[0] == close(model.explain({k: v[:1] for k, v in asked.items()})[0])


def test_importances_are_found_only_when_wanted_and_no_pickle_holds_training_rows(monkeypatch):
    calls = []
    own = key_factors.of_fit
    monkeypatch.setattr(key_factors, "of_fit", lambda *a: calls.append(1) or own(*a))
    X, y = patients(3000)
    model = fitted(X, y, measure="acc", start="naive_bayes", tune=False)
    model.predict(X)
    assert calls == []
    pickled = pickle.dumps(model)
    assert len(pickled) < len(y) * 2
    assert (
        pickle.loads(pickled).feature_importances_.tolist() == model.feature_importances_.tolist()
    )
    assert (calls, model.feature_importances_[1] > 0.1) == ([1], True)


def test_a_whole_column_summed_out_shows_a_value_given_beside_one_known():
    model = BNClassifier().fit({"v": ["no", "yes"] * 5}, [0, 1] * 5)
    with pytest.warns(UserWarning, match=naming("'v': 2", "'N'", "training", "'no'")):
        model.predict({"v": ["N", "Y"]})


@pytest.mark.filterwarnings("ignore:the class 'fatal'")
def test_a_balanced_decision_never_picks_a_class_without_rows():
    model = fitted(class_order=[*ORDER, "fatal"], decision="balanced", tune=True)
    assert set(model.predict(patients()[0])) == set(ORDER)


def test_an_explanation_is_the_change_if_each_value_were_unknown(tuned_model):
    X = survey(40, 4)[0]
    X.loc[::3, "q"] = None
    model = pickle.loads(pickle.dumps(tuned_model)).set_params(decision="balanced")
    rows, x = np.arange(40), model.predict(X, what_if=True)
    before = model.predict_proba(X, what_if=True)[rows, x]
    after = [model.predict_proba(X.drop(columns=name), what_if=True)[rows, x] for name in X]
    assert model.explain(X, what_if=True) == close(np.transpose(after) - before[:, None], 1e-11)


@pytest.mark.parametrize("nothing", [{}, [{}], pd.DataFrame(), pd.DataFrame(index=[0])])
def test_a_what_if_query_with_no_values_gives_the_base_rates(nothing):
    X, y = survey(300, 0)
    model = BNClassifier(tune=True, forbidden=[(name, "class") for name in X]).fit(X, y)
    assert model.predict_proba(nothing, what_if=True)[0] == close((np.bincount(y) + 0.5) / 301.5)


@by_any_measure
@pytest.mark.parametrize(
    "decision", ["likeliest", "im", "balanced", {"none": {"low": 0, "high": 0}}]
)
@pytest.mark.filterwarnings("ignore::UserWarning")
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
