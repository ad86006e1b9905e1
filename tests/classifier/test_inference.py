"""Summing unknown values out is exact, and its work stays within bounds."""

import itertools
import math

import numpy as np
import pytest
from hypothesis import strategies as st

import bnc_ref
from bnc_tools.classifier import inference
from bnc_tools.classifier.network import TunedNetwork
from bnc_tools.tables.values import UNKNOWN
from experiments.benchmarks import workloads
from test_properties import close, exact_theta, for_all, graphs, lists, problems, seeds
from tests.helpers import naming, wide_model


def untuned(network):
    """A network of the reference, as a model holds it."""
    return TunedNetwork(network, [0] * len(network.graph), [None] * len(network.graph))


@for_all(problems(), st.data())
def test_summing_out_equals_the_sum_over_the_full_joint(problem, data):
    graph, rows, _, options = problem
    options["pseudocount"] += 0.25
    r, n = options["cardinalities"], len(graph)
    queries = np.array((rows * 2)[:4])[:, :-1]
    hidden = np.array(data.draw(lists(st.booleans(), queries.size)), bool)
    queries[hidden.reshape(queries.shape)] = -1
    ours = inference.posterior(untuned(bnc_ref.fit(graph, rows, **options)), queries, [""] * n)
    for query, posterior in zip(queries.tolist(), ours, strict=True):
        joint = [0] * r[-1]
        for v in itertools.product(
            *([x] if x >= 0 else range(k) for x, k in zip([*query, -1], r, strict=True))
        ):
            joint[v[-1]] += math.prod(exact_theta(graph, rows, i, v, **options) for i in range(n))
        assert posterior == close([float(p / sum(joint)) for p in joint])


@pytest.mark.parametrize("n_towns", [2000, 100_000])  # past a million cells, no table is dense
def test_a_column_of_many_states_is_summed_out_exactly(n_towns):
    rng, r = np.random.default_rng(0), (2, n_towns, 3, 3)
    rows = rng.integers((2, 30, 3, 3), size=(200, 4))
    graph = ((1, 3), (3,), (0, 1, 3), ())
    network = bnc_ref.fit(graph, rows, cardinalities=r, pseudocount=0.01)
    queries = np.array([[0, -1, 0], [1, -1, 0], [0, -1, 2], [0, -1, 0], [-1, -1, 1]])
    for query, ours in zip(
        queries, inference.posterior(untuned(network), queries, "abcd"), strict=True
    ):
        joint = np.zeros(3)
        for a, c in itertools.product([query[0]] if query[0] >= 0 else [0, 1], range(3)):
            v = np.tile([a, 0, query[2], c], (31, 1))
            v[:, 1] = range(31)  # the last stands for all the towns never seen
            p = np.prod([network.theta(i, v[:, [*graph[i], i]]) for i in range(4)], axis=0)
            joint[c] += p[:30].sum() + (n_towns - 30) * p[30]
        assert ours == close(joint / joint.sum())


def test_past_its_limit_summing_out_refuses_and_names_the_columns():
    model, X = wide_model()
    assert model.predict_proba(X[:1][["a", "b", "c"]], what_if=True).sum() == close(1)
    with pytest.raises(ValueError, match=naming(*map(repr, "bcdefg"), "row 0", 2**20)):
        model.predict(X[["a"]], what_if=True)


@for_all(st.integers(2, 8).flatmap(graphs), st.sampled_from([0, 0.2, 0.6]), seeds)
def test_hiding_a_column_equals_the_posterior_with_that_column_unknown(graph, share_unknown, seed):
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
def test_the_factors_that_hiding_looks_up_grow_linearly_with_the_columns(
    share_unknown, monkeypatch
):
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
