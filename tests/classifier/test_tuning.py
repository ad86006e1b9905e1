"""Tuned tables, decision rules, and explanations."""

import json
import math
import pickle
import tracemalloc
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.metrics import log_loss, recall_score

from bnc_ref import datasets
from bnc_tools import BNClassifier, im_score, load
from bnc_tools.classifier.factors import Judge
from test_properties import close, exact_posterior, for_all, problems
from tests.classifier.test_estimator import ORDER, PAPER, as_coded, fitted, patients, wide_model
from tests.classifier.test_models import VERSION_1, in_pyagrum, peer_posterior


def survey(n, seed):
    """Four correlated measurements and a word. The classes hold about 80, 17 and 3% of the rows."""
    rng = np.random.default_rng(seed)
    risk, word = rng.normal(size=n), rng.choice(["a", "b", "c"], n)
    X = pd.DataFrame(risk[:, None] + rng.normal(0, 1, (n, 4)), columns=list("pqrs")).assign(
        word=word
    )
    y = np.digitize(risk + 0.5 * (word == "a") + rng.normal(0, 0.7, n), [1.2, 2.5])
    return X, y


@pytest.fixture(scope="module")
def tuned():
    return BNClassifier("im_alpha").fit(*survey(1000, 0))


def test_tuning_keeps_the_graph_and_gives_better_probabilities_on_new_rows(tuned):
    plain, (X, y) = BNClassifier(**PAPER).fit(*survey(1000, 0)), survey(5000, 1)
    assert tuned.arcs_ == plain.arcs_
    assert log_loss(y, tuned.predict_proba(X)) < log_loss(y, plain.predict_proba(X)) - 0.02


@pytest.mark.parametrize("seed", range(12))
def test_three_gaps_in_training_are_little_evidence(seed):
    rng = np.random.default_rng(seed)
    ill = (rng.random(500) < 0.3) * 1
    lab = 3 * ill + rng.normal(size=500)
    lab[np.flatnonzero(ill == seed % 2)[:3]] = np.nan  # all three of one class, as luck may have it
    model = BNClassifier().fit({"lab": lab}, ill)
    assert 0.05 < model.predict_proba({"lab": [np.nan]})[0, 1] < 0.9


def test_on_noise_the_probabilities_are_about_as_good_as_the_base_rates():
    rng = np.random.default_rng(0)
    excess = []
    for _ in range(6):
        X, y = rng.normal(size=(2120, 25)), rng.integers(2, size=2120)
        found = BNClassifier().fit(X[:120], y[:120]).predict_proba(X[120:])
        excess.append(log_loss(y[120:], found) - math.log(2))
    assert np.mean(excess) < 0.04


@for_all(problems())
def test_held_out_posteriors_are_those_of_the_other_folds(problem):
    graph, rows, _, options = problem
    options["pseudocount"] += 0.25
    data = np.array(rows)
    r = options["cardinalities"]
    held_out = Judge(as_coded(data, r), options["pseudocount"], seed=1)
    posterior, y = np.exp(held_out.plain_logs(graph).T), held_out.y
    folds = datasets.stratified_folds(data[:, -1], min(5, len(rows)), seed=1)
    for row, found, label in zip(range(len(rows)), posterior, y, strict=True):
        others = data[folds != folds[row]].tolist()
        exact = exact_posterior(graph, others, rows[row][:-1], **options)
        assert found == close([*map(float, exact)], 1e-6)  # the logs have 32 bits
        assert label == rows[row][-1]


def test_a_tuned_model_is_one_network_whose_export_pyagrum_reads_alike(tmp_path):
    X, y = survey(600, 0)
    X.loc[::9, "p"] = None
    arcs = [("p", "class"), ("q", "r"), ("p", "r"), ("word", "r"), ("class", "r")]
    model = BNClassifier(tune=True, required=arcs).fit(X, y)
    network, variables = in_pyagrum(model, tmp_path), model._fitted.variables
    queries = X[:30].mask(np.random.default_rng(0).random((30, 5)) < 0.4)
    for i, ours in enumerate(model.predict_proba(queries, what_if=True)):
        evidence = {
            v.name: int(v.codes(np.array([value], object if v.schema.is_text else float))[0])
            for v in variables
            if not pd.isna(value := queries[v.name][i])
        }
        assert ours == close(peer_posterior(network, evidence), 1e-9)


def test_a_tuned_model_and_its_decision_survive_saving_and_pickling(tuned, tmp_path):
    X, model = survey(300, 2)[0], pickle.loads(pickle.dumps(tuned))
    for decision in ("im", "balanced", {0: {2: 30}, 1: {2: 5}}):
        model.set_params(decision=decision).save(tmp_path / "m.json")
        copy = load(tmp_path / "m.json")
        assert np.array_equal(copy.predict_proba(X), tuned.predict_proba(X))
        assert copy.predict(X).tolist() == model.predict(X).tolist() != tuned.predict(X).tolist()
    assert clone(copy).tune is True


def test_tuning_needs_no_memory_for_the_product_of_cardinalities(tmp_path):
    model, X = wide_model()
    tracemalloc.start()
    for table in (X, X.astype(str)):  # numbers are merged to fit, and text is left untuned
        model.set_params(tune=True).fit(table, ORDER[:2] * 100).save(tmp_path / "m.json")
        assert model.predict_proba(table).sum(axis=1) == close(1)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 40 * 2**20 and (tmp_path / "m.json").stat().st_size < 20_000


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("X", [[[1]] * 2, [[1], [2]], [["a", None], ["b", 1.5]] * 3])
def test_tuning_takes_tiny_and_constant_tables(X):
    model = BNClassifier(tune=True, decision="im").fit(X, [0, 1] * (len(X) // 2))
    assert model.predict_proba(X).sum(axis=1) == close(1)


def test_each_rule_is_the_best_at_its_own_job_and_none_changes_a_probability(tuned):
    (X, y), model = survey(20_000, 3), pickle.loads(pickle.dumps(tuned))
    found = {rule: model.set_params(decision=rule).predict(X) for rule in ("im", "balanced")}
    assert np.array_equal(model.predict_proba(X), tuned.predict_proba(X))
    found["likeliest"] = tuned.predict(X)
    assert min(found, key=lambda rule: im_score(y, found[rule])) == "im"
    assert max(found, key=lambda rule: np.mean(y == found[rule])) == "likeliest"
    assert max(found, key=lambda rule: recall_score(y, found[rule], average="macro")) == "balanced"
    prior = np.bincount(survey(1000, 0)[1])
    assert found["balanced"].tolist() == (tuned.predict_proba(X) / prior).argmax(axis=1).tolist()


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


@pytest.mark.filterwarnings("ignore:the class 'fatal'")
def test_a_balanced_decision_never_picks_a_class_without_rows():
    model = fitted(class_order=[*ORDER, "fatal"], decision="balanced", tune=True)
    assert set(model.predict(patients()[0])) == set(ORDER)


@pytest.mark.parametrize(
    ("params", "cause"),
    [
        ({"decision": "best"}, "decision must be one of likeliest, im, balanced, or costs"),
        ({"decision": np.eye(3)}, "costs by label"),
        ({"decision": {"low": {"hihg": 2}}}, "the costs name 'hihg'"),
        ({"decision": {"low": {"high": math.nan}}}, "must be finite numbers"),
        ({"tune": "yes"}, "tune must be True or False"),
    ],
)
def test_a_bad_decision_is_refused_before_the_search(params, cause):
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


def test_an_explanation_is_the_change_if_each_value_were_unknown(tuned):
    X = survey(40, 4)[0]
    X.loc[::3, "q"] = None
    model = pickle.loads(pickle.dumps(tuned)).set_params(decision="balanced")
    rows, x = np.arange(40), model.predict(X, what_if=True)
    before = model.predict_proba(X, what_if=True)[rows, x]
    after = [model.predict_proba(X.drop(columns=name), what_if=True)[rows, x] for name in X]
    assert model.explain(X, what_if=True) == close(np.transpose(after) - before[:, None], 1e-11)


@pytest.mark.filterwarnings("ignore:left out")
def test_an_explanation_has_a_column_for_each_of_fit_s():
    X, y = patients()
    changes = fitted(X.assign(site="A")[["site", *X]], y).explain(X[:50].assign(site="A"))
    assert changes.shape == (50, 4) and not changes[:, 0].any() and changes[:, 1].mean() < -0.2


@pytest.mark.parametrize("nothing", [{}, [{}], pd.DataFrame(), pd.DataFrame(index=[0])])
def test_a_what_if_query_with_no_values_gives_the_base_rates(nothing):
    X, y = survey(300, 0)
    model = BNClassifier(tune=True, forbidden=[(name, "class") for name in X]).fit(X, y)
    assert model.predict_proba(nothing, what_if=True)[0] == close((np.bincount(y) + 0.5) / 301.5)
