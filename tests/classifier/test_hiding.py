"""Hiding one column swaps the factors around it, and must give the whole posterior's answer."""

import tracemalloc

import numpy as np
import pytest
from hypothesis import strategies as st

import bnc_ref
from bnc_tools import BNClassifier
from bnc_tools.classifier import inference
from bnc_tools.tables import guessing
from bnc_tools.tables.values import UNKNOWN
from experiments.benchmarks import workloads
from test_properties import close, for_all, graphs, seeds
from tests.classifier.test_estimator import untuned


@for_all(st.integers(2, 8).flatmap(graphs), st.sampled_from([0, 0.2, 0.6]), seeds)
def test_it_equals_the_posterior_with_that_column_unknown(graph, share_unknown, seed):
    rng = np.random.default_rng(seed)
    n = len(graph)
    r = [*rng.integers(1, 4, n - 1), 3]
    network = bnc_ref.fit(graph, rng.integers(r, size=(40, n)), cardinalities=r, pseudocount=0.3)
    codes = rng.integers(r[:-1], size=(25, n - 1))
    codes[rng.random(codes.shape) < share_unknown] = UNKNOWN
    names = "abcdefgh"
    found = dict(inference.without_each(untuned(network), codes, names))
    with_all = inference.posterior(untuned(network), codes, names)
    for i in range(n - 1):
        hidden = np.where(np.arange(n - 1) == i, UNKNOWN, codes)
        assert found.get(i, with_all) == close(inference.posterior(untuned(network), hidden, names))


@pytest.mark.parametrize("share_unknown", [0, 0.1])
def test_the_factors_that_it_looks_up_grow_linearly_with_the_columns(share_unknown, monkeypatch):
    looked_up = []
    own = inference._Tables.factor
    monkeypatch.setattr(inference._Tables, "factor", lambda *a: looked_up.append(1) or own(*a))

    def count(n):
        X, y = workloads.informative(20, n)
        chain = [(n,), *((i, n) for i in range(n - 1)), ()]
        network = bnc_ref.fit(chain, np.column_stack([X, y]), pseudocount=1)
        codes = np.where(np.random.default_rng(0).random(X.shape) < share_unknown, UNKNOWN, X)
        looked_up.clear()
        assert len(list(inference.without_each(untuned(network), codes, [""] * n))) == n
        return len(looked_up)

    assert count(150) < 13 * count(15)


def test_a_root_of_many_states_is_summed_out_once_for_all_rows(monkeypatch):
    town = np.arange(4000)
    network = bnc_ref.fit(((), (0,)), np.column_stack([town, town % 50]), pseudocount=1)
    sums = []
    own = inference._log_sum
    monkeypatch.setattr(inference, "_log_sum", lambda *a: sums.append(a[0].size) or own(*a))
    ((_, without),) = inference.without_each(untuned(network), town[:200, None], "ty")
    assert without == close(np.full((200, 50), 1 / 50))
    assert sum(sums) < 2 * 4000 * 50


def test_a_row_that_can_be_predicted_is_explained_as_far_as_it_can_be():
    rows = np.arange(2800)
    y = rows // 700 % 3
    X = {"a": [f"a{i % 700}" for i in rows], "b": [f"b{i // 4}" for i in rows], "c": y % 2}
    arcs = [("a", "c"), ("b", "c"), ("class", "c")]
    model = BNClassifier("acc", start="empty", required=arcs, max_candidates=0, folds=2).fit(X, y)
    asked = {"a": ["a0", "new"], "b": ["b0", "b0"], "c": [0, 0]}
    with pytest.warns(UserWarning) as caught:
        found = model.explain(asked)
    assert any("in 1 row(s), the effect of 'b' is not known" in str(w.message) for w in caught)
    assert np.isnan(found).tolist() == [[False] * 3, [False, True, False]]
    assert found[0] == close(model.explain({k: v[:1] for k, v in asked.items()})[0])


def test_tuning_keeps_no_logs_for_each_column():
    def peak(n):
        X, y = workloads.informative(8000, n)
        model = BNClassifier("acc", start="naive_bayes", max_parents=0, tune=True)
        tracemalloc.start()
        model.fit(X, y)
        found = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return found

    one_factor_s_logs = 8000 * 4 * 8
    assert peak(30) - peak(10) < 20 * 6 * one_factor_s_logs  # it has 18 of those, under all options


def test_too_many_rows_for_their_classes_are_refused_before_any_work(monkeypatch):
    monkeypatch.delattr(guessing, "typed")
    with pytest.raises(ValueError, match=r"up to 2\^25, not 340000 x 100"):
        BNClassifier(tune=True).fit(np.zeros((340_000, 1)), np.arange(340_000) % 100)
