"""Hill climbing and `learn`: limits on moves, watching, and defaults."""

import functools
from collections import Counter

import numpy as np
import pytest
from hypothesis import strategies as st

import bnc_ref
from bnc_ref import datasets, measures, search
from test_properties import (
    close,
    for_all,
    literal_loss,
    plain_neighbors,
    problems,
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


def test_the_defaults_are_those_of_the_paper_and_its_demo():
    rows = datasets.artificial(9, seed=1)[:120, 10:]
    folds = datasets.stratified_folds(rows[:, -1], 4, seed=0)
    spelled_out = bnc_ref.learn(
        rows, measure="im_alpha", alpha=search.alpha_grid(4), start=search.naive_bayes(10),
        folds=folds, cardinalities=[3] * 9 + [4], pseudocount=0, ordinal=True,
    )  # fmt: skip
    learned = bnc_ref.learn(rows)
    assert learned.trace == spelled_out.trace
    assert (datasets.stratified_folds(rows[:, -1], 4) == folds).all()
    assert (bnc_ref.cv_confusion(learned.graph, rows, 4) == learned.confusion).all()
    assert bnc_ref.rmcv(learned.graph, rows, 4) == close(1 - measures.acc(learned.confusion))
    other = datasets.stratified_folds(rows[:, -1], 4, seed=1)
    assert (bnc_ref.learn(rows, seed=1).folds == other).all()
    assert bnc_ref.rmcv(learned.graph, rows, 4, seed=1) == bnc_ref.rmcv(learned.graph, rows, other)


def test_the_first_of_two_perfect_features_wins_and_a_rare_class_learns():
    learned = bnc_ref.learn([[k, k, k] for k in [0] * 8 + [1] * 8 + [2] * 2], start="empty")
    assert (learned.graph, learned.alpha) == (((2,), (), ()), 2)
    assert learned.confusion.trace() == 18


@for_all(problems())
def test_learn_tries_just_the_moves_of_a_neighbourhood_in_its_order(problem):
    graph, rows, folds, options = problem
    asked = []

    def additions_backwards(g):
        return (tuple(move) for move in search.moves(g)[::-1] if move.kind == "add")

    learn = functools.partial(
        bnc_ref.learn, rows, measure="im", start=graph, folds=folds, **options
    )
    assert learn(neighborhood=search.moves).trace == learn().trace
    learn(allowed=asked.append)
    asked, expected = [], [move for move in asked[::-1] if move.kind == "add"]
    learn(neighborhood=additions_backwards, allowed=asked.append)
    assert asked == expected
    loss = literal_loss("im", rows, folds, options)
    found = search.hill_climb(
        graph, lambda gs: list(map(loss, gs)), neighborhood=additions_backwards
    )
    assert learn(neighborhood=additions_backwards).graph == found.graph


@for_all(problems(), st.lists(st.tuples(st.integers(0, 4), st.integers(0, 4)), unique=True))
def test_among_limits_and_orders_just_the_additions(problem, arcs):
    graph = problem[0]
    arcs = [arc for arc in arcs if max(arc) < len(graph)]
    legal = [move for move, _ in plain_neighbors(graph)]
    additions = [("add", *arc) for arc in arcs if ("add", *arc) in legal]
    assert search.moves(graph, arcs) == [move for move in legal if move[0] != "add"] + additions


@pytest.mark.parametrize("learn", [bnc_ref.learn, bnc_ref.learn_abc_miner])
def test_watch_sees_each_search_grow_step_by_step(learn):
    rows, seen = datasets.artificial(21)[:100, 15:], []
    learn(rows, measure="im_alpha", alpha=[9, 2], watch=lambda *shown: seen.append(shown))
    traces = {alpha: learn(rows, measure="im_alpha", alpha=alpha).trace for alpha in (2, 9)}
    assert min(map(len, traces.values())) > 1
    assert seen == [(a, t[: k + 1]) for a, t in traces.items() for k in range(len(t))]


def test_a_neighbourhood_is_asked_again_for_a_graph_that_it_has_seen():
    asked = []
    bnc_ref.learn([[0, 0], [1, 1]] * 4, alpha=[2, 3], neighborhood=lambda g: asked.append(g) or [])
    assert asked == [search.naive_bayes(2)] * 2


def test_candidates_of_a_wide_graph_obey_max_parents():
    graph = search.naive_bayes(251)
    kinds = Counter(move.kind for move in search.candidates(graph, max_parents=0))
    assert kinds == {"delete": 250}


def test_max_parents_holds_for_a_neighbourhood_of_one_s_own():
    found = search.candidates(search.naive_bayes(3), max_parents=0, neighborhood=search.moves)
    assert found == [("delete", 2, 0), ("delete", 2, 1)]


def test_a_parent_is_any_whole_number_and_no_fraction():
    assert search.check_graph([[], [np.int64(0)]]) == ((), (0,))
    with pytest.raises(ValueError, match="a parent of node 1 must be a whole number"):
        search.check_graph([[], [0.5]])
