"""Hill climbing's moves and limits, and ABC-Miner's parts, limits and defaults."""

import itertools
from collections import Counter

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
    plain_neighbors,
    problems,
    rugged,
    seeds,
    uniforms,
)


@pytest.mark.parametrize(
    "start", [((3,), (0, 3), (1,), ()), ((), (0,), (3,), (1,)), ((1,), (), (1, 3), (0,))]
)
def test_max_parents_bars_just_the_moves_that_would_exceed_it(start):
    free, limited = [], []
    bnc_ref.learn(np.eye(4), measure="acc", start=start, allowed=free.append)
    bnc_ref.learn(np.eye(4), measure="acc", start=start, allowed=limited.append, max_parents=1)
    after = dict(plain_neighbors(start))
    assert limited == [move for move in free if all(len({*p} - {3}) <= 1 for p in after[move])]
    assert limited != free


@for_all(problems(), st.lists(st.tuples(st.integers(0, 4), st.integers(0, 4)), unique=True))
def test_among_limits_and_orders_just_the_additions(problem, arcs):
    graph = problem[0]
    arcs = [arc for arc in arcs if max(arc) < len(graph)]
    legal = [move for move, _ in plain_neighbors(graph)]
    additions = [("add", *arc) for arc in arcs if ("add", *arc) in legal]
    assert search.moves(graph, arcs) == [move for move in legal if move[0] != "add"] + additions


def test_candidates_of_a_wide_graph_obey_max_parents():
    graph = search.naive_bayes(251)
    kinds = Counter(move.kind for move in search.candidates(graph, max_parents=0))
    assert kinds == {"delete": 250}


def test_max_parents_holds_for_a_neighbourhood_of_one_s_own():
    found = search.candidates(search.naive_bayes(3), max_parents=0, neighborhood=search.moves)
    assert found == [("delete", 2, 0), ("delete", 2, 1)]


def test_a_parent_is_any_whole_number_and_no_fraction():
    assert search.check_graph([[], [np.int64(0)]]) == ((), (0,))
    with pytest.raises(ValueError, match=r"parent of node 1 .* 0\.5"):
        search.check_graph([[], [0.5]])


# ABC-Miner


def test_a_colony_that_never_settles_stops_after_500_iterations():
    assert (
        len(search.abc_miner([[0]], lambda batch: [0] * len(batch), ants=1, patience=999).trace)
        == 500
    )
    assert len(bnc_ref.learn_abc_miner([[0], [1]], folds=2, ants=1, patience=999).trace) == 500


@pytest.mark.parametrize(("step", "tied"), [(1e-12, True), (1.1e-12, False)])
def test_to_the_colony_qualities_within_1e_12_are_equal(step, tied):
    q = itertools.cycle([0, step])
    found = search.abc_miner([[0]], lambda _: [next(q)], ants=1, iterations=9, patience=2)
    assert len(found.trace) == (3 if tied else 9)
    found = search.abc_miner(
        np.eye(2), lambda batch: [step * (len(search.arcs(g)) - 2) for g in batch]
    )
    assert (found.graph == search.naive_bayes(3)) == tied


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
