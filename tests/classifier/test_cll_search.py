"""measure="cll": the climb by Eq. 2 of held-out rows."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import log_loss

import bnc_ref
from bnc_ref import search
from bnc_tools import BNClassifier, load
from bnc_tools.classifier import cll_search, inference, structure
from bnc_tools.classifier.factors import Judge
from bnc_tools.classifier.network import TunedNetwork
from bnc_tools.classifier.smoothing import Recipe, grid_for
from test_properties import close
from tests.helpers import as_coded, in_pyagrum, peer_posterior


def measurements(n, seed):
    """The class shows in the difference of a and b, and of c and d, and hardly in any one alone."""
    rng = np.random.default_rng(seed)
    y = rng.choice(3, n)
    a, c, e = rng.normal(0, 3, (3, n))
    noise = rng.normal(0, 0.7, (2, n))
    return pd.DataFrame({"a": a, "b": a + y + noise[0], "c": c, "d": c - y + noise[1], "e": e}), y


X, Y = measurements(900, 0)


def between_features(model):
    return {"".join(sorted(arc)) for arc in model.arcs_ if "class" not in arc}


@pytest.fixture(scope="module")
def model():
    return BNClassifier("cll", tune=True).fit(X, Y)


def test_it_finds_the_true_pairs_and_beats_naive_bayes_on_new_rows(model):
    new, y = measurements(3000, 1)
    assert {"ab", "cd"} <= between_features(model)
    assert {child for parent, child in model.arcs_ if parent == "class"} == set(X)
    bayes = BNClassifier("cll", tune=True, max_parents=0).fit(X, Y)
    assert log_loss(y, model.predict_proba(new)) < log_loss(y, bayes.predict_proba(new)) - 0.3


@pytest.mark.parametrize("tune", [False, True])
def test_on_noise_it_adds_next_to_no_arc(tune):
    rows = np.random.default_rng(0).choice(3, (1000, 7))
    assert len(BNClassifier("cll", tune=tune).fit(rows[:, :-1], rows[:, -1]).arcs_) <= 6 + 1


@pytest.mark.parametrize("tune", [False, True])
def test_its_score_is_eq_2_under_the_model_s_tables_and_no_move_from_its_end_gains(tune):
    r = [8] * 5 + [3]
    data = np.column_stack([X.rank(pct=True).mul(7.99).astype(int), Y])
    judge = Judge(as_coded(data, r), 0.5, seed=0)
    climb = cll_search.Climb(
        judge, structure.Rules("abcdey", [], [], None), tune, search.naive_bayes(6)
    )
    while climb.take_a_round():
        pass

    def eq_2(graph):
        total = 0
        for k in range(5):
            network = bnc_ref.fit(graph, data[judge.folds != k], cardinalities=r, pseudocount=0.5)
            grids = [tune and grid_for((*own, node), r, r) for node, own in enumerate(graph)]
            recipes = [grid and Recipe(grid.groups, climb.smoothing, climb.power) for grid in grids]
            rows = data[judge.folds == k]
            posterior = inference.posterior(TunedNetwork(network, r, recipes), rows[:, :-1], "")
            total += np.log(posterior[range(len(rows)), rows[:, -1]]).sum()
        return total

    assert climb.steps >= 2
    assert climb.score == close(eq_2(climb.graph), 0.01)
    neighbors = [g for move, g in search.neighbors(climb.graph) if 5 not in move[1:]]
    assert max(map(eq_2, neighbors)) < climb.score + np.log(len(neighbors) + 1)


@pytest.mark.parametrize("tune", [False, True])
def test_it_obeys_the_arcs_and_the_limits(tune):
    def fitted(**params):
        return BNClassifier("cll", tune=tune, **params).fit(X, Y)

    required = [("e", "a"), ("c", "class")]
    forbidden = [("a", "b"), ("b", "a"), ("class", "e")]
    arcs = set(fitted(required=required, forbidden=forbidden).arcs_)
    assert set(required) <= arcs
    assert arcs.isdisjoint(forbidden)
    assert between_features(fitted(max_parents=0)) == set()
    assert between_features(fitted(max_candidates=0)) == set()
    assert between_features(fitted(max_candidates=1, start=["tan", "empty"])) - {
        "ae",
        "be",
        "ce",
        "de",
    } == {"ab", "cd"}
    children = [child for parent, child in fitted(max_parents=1).arcs_ if parent != "class"]
    assert len(children) == len(set(children)) > 0


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_it_is_one_network_that_pyagrum_sums_out_alike_and_that_saves(model, tmp_path):
    network = in_pyagrum(model, tmp_path)
    queries = X[:20].mask(np.random.default_rng(0).random((20, 5)) < 0.4)
    for i, ours in enumerate(model.predict_proba(queries, what_if=True)):
        known = [v for v in model._fitted.variables if not pd.isna(queries[v.name][i])]
        evidence = {v.name: int(v.codes(np.array([queries[v.name][i]]))[0]) for v in known}
        assert ours == close(peer_posterior(network, evidence), 1e-9)
    model.save(tmp_path / "m.json")
    assert np.array_equal(load(tmp_path / "m.json").predict_proba(X), model.predict_proba(X))


@pytest.mark.parametrize(("folds", "expected"), [(None, 5), (3, 3), (10, 10)])
def test_it_obeys_folds(folds, expected, monkeypatch):
    seen = []
    monkeypatch.setattr(cll_search.Climb, "take_a_round", lambda climb: seen.append(climb.judge))
    BNClassifier("cll", folds=folds).fit(X, Y)
    assert [len(set(judge.folds)) for judge in seen] == [expected]


def test_the_three_starts_of_the_paper_s_search_are_obeyed_too(monkeypatch):
    seen = []
    monkeypatch.setattr(cll_search.Climb, "take_a_round", lambda climb: seen.append(climb.graph))
    BNClassifier("cll", start=("naive_bayes", "tan", "bic")).fit(X, Y)
    assert len(seen) == 3 and seen[0] == search.naive_bayes(6) != seen[1]


def test_no_table_grows_too_large_to_export():
    rng = np.random.default_rng(0)
    a = rng.choice(600, 6000)
    y = rng.choice(2, 6000)
    towns = {"a": a.astype(str).astype(object), "b": (a + y).astype(str).astype(object)}
    model = BNClassifier("cll", start="tan").fit(towns, y, groups=range(6000))  # no copies
    assert between_features(model) == set()
    assert "<TABLE>" in model.export("xmlbif")


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("tune", [False, True])
@pytest.mark.parametrize("table", [[[1]] * 2, [[1], [2]], [["a", None], ["b", 1.5]] * 3])
def test_it_takes_tiny_and_constant_tables(table, tune):
    model = BNClassifier("cll", tune=tune, decision="im").fit(table, [0, 1] * (len(table) // 2))
    assert model.predict_proba(table).sum(axis=1) == close(1)
