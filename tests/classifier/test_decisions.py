"""Decision rules and costs: how probabilities become classes."""

import json
import math
import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import recall_score

from bnc_tools import BNClassifier, im_score, load
from bnc_tools.classifier import decisions, searches
from tests.helpers import ORDER, VERSION_1, fitted, heights, mixed_noise, naming, quick, survey


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("index", "columns", "is_true_in_rows"),
    [("true", "predicted", True), ("Actual", None, True), (None, "y_pred", True),
     ("predicted", "true", False), (None, None, False)],
)  # fmt: skip
def test_a_frame_of_costs_is_read_as_its_axes_are_named(index, columns, is_true_in_rows):
    X, y = heights()
    costs = pd.DataFrame([[0, 1, 50], [1, 0, 50], [1, 1, 0]])
    named = (costs.T if is_true_in_rows else costs).rename_axis(index=index, columns=columns)
    model = quick(decision={0: {2: 50}, 1: {2: 50}}).fit(X, y)
    expected = model.predict(X).tolist()
    assert model.set_params(decision=named).predict(X).tolist() == expected
    with pytest.raises(
        ValueError, match=naming("index", "'true'", "columns", "'true'", "'predicted'")
    ):
        model.set_params(decision=costs.rename_axis(index="true", columns="true")).predict(X)


def test_each_rule_is_the_best_at_its_own_job_and_none_changes_a_probability(tuned_model):
    (X, y), model = survey(20_000, 3), pickle.loads(pickle.dumps(tuned_model))
    found = {rule: model.set_params(decision=rule).predict(X) for rule in ("im", "balanced")}
    assert np.array_equal(model.predict_proba(X), tuned_model.predict_proba(X))
    found["likeliest"] = tuned_model.predict(X)
    assert min(found, key=lambda rule: im_score(y, found[rule])) == "im"
    assert max(found, key=lambda rule: np.mean(y == found[rule])) == "likeliest"
    assert max(found, key=lambda rule: recall_score(y, found[rule], average="macro")) == "balanced"
    prior = np.bincount(survey(1000, 0)[1])
    assert (
        found["balanced"].tolist() == (tuned_model.predict_proba(X) / prior).argmax(axis=1).tolist()
    )


def test_costs_go_by_label_with_predictions_in_rows():
    X, y = survey(500, 0)
    model = BNClassifier(class_order=ORDER).fit(X, np.take(ORDER, y))
    low, medium, high = model.predict_proba(X)[:, [1, 2, 0]].T
    expected = np.take(ORDER, np.argmin([medium + 20 * high, low + high, low + medium], axis=0))
    frame = pd.DataFrame(1 - np.eye(3), index=sorted(ORDER), columns=sorted(ORDER))
    frame.loc["low", "high"] = 20
    for costs in ({"low": {"high": 20}}, frame):
        assert model.set_params(decision=costs).predict(X).tolist() == expected.tolist()


def test_one_huge_cost_bars_one_answer_and_blurs_no_other():
    X = {"x": [0, 1, 2] * 6}
    model = BNClassifier(decision={0: {2: 1e12}}).fit(X, X["x"])
    assert model.predict(X)[1:3].tolist() == [1, 2]


@pytest.mark.parametrize(
    ("params", "cause"),
    [
        ({"decision": "best"}, "decision .*likeliest, im, balanced.*'best'"),
        ({"decision": np.eye(3)}, "costs by label"),
        ({"decision": {"low": {"hihg": 2}}}, "the costs name 'hihg'"),
        ({"decision": {"low": {"high": math.nan}}}, "must be finite numbers"),
    ],
)
def test_a_bad_decision_is_refused_before_the_search(params, cause, monkeypatch):
    monkeypatch.delattr(searches, "find")
    with pytest.raises(ValueError, match=cause):
        fitted(**params)


@pytest.mark.parametrize("path", [VERSION_1, Path(VERSION_1).with_name("model_v2.json")])
def test_an_older_model_takes_every_rule_but_the_one_that_needs_its_rows(path):
    model = load(path)
    assert json.loads(path.read_text())["version"] == int(path.stem[-1])
    row = [{"smoker": "yes"}]
    model.set_params(decision={"medium": {"high": 99}, "high": {"low": 99, "medium": 99}})
    assert model.predict(row, what_if=True).tolist() == ["low"]
    with pytest.raises(ValueError, match="fit it again"):
        model.set_params(decision="im").predict(row, what_if=True)


def test_the_rule_im_keeps_the_common_class_on_noise_without_an_order():
    for seed in range(5):
        table = mixed_noise([0.9, 0.07, 0.03], seed, 1000)
        X = table[["cause", "weight"]]
        model = BNClassifier("cll", class_order="nominal", decision="im").fit(X, table["y"])
        assert np.mean(model.predict(X) == 0) > 0.9


def test_the_rule_im_charges_an_error_without_an_order_as_between_two_ordered_classes():
    rng = np.random.default_rng(0)
    p = rng.beta(1, 4, 500)
    posterior, y = np.column_stack([1 - p, p]), (rng.random(500) < p) * 1
    nominal, ordered = (decisions.im_costs(posterior, y, ordinal) for ordinal in (False, True))
    assert nominal == pytest.approx(ordered)
