"""ABC-Miner's parts, limits and defaults."""

import itertools

import numpy as np
import pytest
from hypothesis import strategies as st

import bnc_ref
from bnc_ref import search
from test_properties import (
    close,
    for_all,
    from_arcs,
    graphs,
    heuristics,
    is_acyclic,
    rugged,
    seeds,
    uniforms,
)
from tests.reference.test_refusals import BAYES, EYE, zeros


def test_a_colony_that_never_settles_stops_after_500_iterations():
    assert len(search.abc_miner([[0]], zeros, ants=1, patience=999).trace) == 500
    assert len(bnc_ref.learn_abc_miner([[0], [1]], folds=2, ants=1, patience=999).trace) == 500


@pytest.mark.parametrize(("step", "tied"), [(1e-12, True), (1.1e-12, False)])
def test_to_the_colony_qualities_within_1e_12_are_equal(step, tied):
    q = itertools.cycle([0, step])
    found = search.abc_miner([[0]], lambda _: [next(q)], ants=1, iterations=9, patience=2)
    assert len(found.trace) == (3 if tied else 9)
    found = search.abc_miner(EYE, lambda batch: [step * (len(search.arcs(g)) - 2) for g in batch])
    assert (found.graph == BAYES) == tied


@for_all(seeds)
def test_a_roulette_takes_the_first_item_whose_cumulative_share_exceeds_u(seed):
    u = float(next(uniforms(seed)))
    assert search._roulette(np.array([u, 0, 1 - u]), np.random.PCG64(seed)) == 2


@pytest.mark.parametrize("arc", [(0, 1), (1, 0)])
def test_the_colony_adds_just_the_allowed_arcs(arc):
    found = search.abc_miner(
        np.ones((3, 3)), lambda batch: [len(search.arcs(g)) / 6 for g in batch],
        allowed=lambda move: move == ("add", *arc),
    )  # fmt: skip
    assert found.graph == from_arcs(4, [arc, (3, 0), (3, 1), (3, 2)])


@for_all(heuristics, seeds, st.integers(0, 3))
def test_an_ant_builds_an_augmented_naive_bayes_that_admits_no_further_arc(eta, seed, k):
    n = len(eta)
    path = search._construct(eta, ~np.eye(n, dtype=bool), k, np.random.PCG64(seed))

    def valid(arcs):
        graph = from_arcs(n, arcs)
        return is_acyclic(graph) and all(len(parents) <= k for parents in graph)

    assert valid(path)
    assert len(set(path)) == len(path)
    assert not any(valid([*path, a]) for a in itertools.permutations(range(n), 2) if a not in path)
    assert search._augmented(n, path) == from_arcs(n + 1, [*path, *((n, i) for i in range(n))])


@for_all(st.lists(st.tuples(st.sets(st.integers(0, 5)), st.floats(0, 1)), max_size=30))
def test_pheromone_stays_a_distribution(deposits):
    tau = np.full(6, 1 / 6)
    for used, q in deposits:
        tau = search._deposit(tau, sorted(used), q)
        assert tau.sum() == close(1)
        assert tau.min() > 0


@for_all(graphs())
def test_local_search_never_worsens(graph):
    n, path = len(graph), search.arcs(graph)
    before = rugged(search._augmented(n, path))
    kept, after = search._local_search(n, path, before, lambda batch: [rugged(g) for g in batch])
    assert set(kept) <= set(path)
    assert after == rugged(search._augmented(n, kept)) >= before
