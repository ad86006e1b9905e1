"""Hill climbing and `learn`: tolerances, pruning, limits on moves, and defaults."""

import functools
import itertools

import numpy as np
import pytest
from hypothesis import strategies as st

import bnc_ref
from bnc_ref import datasets, measures, search
from test_properties import (
    close,
    for_all,
    graphs,
    literal_loss,
    plain_climb,
    plain_neighbors,
    problems,
    seeds,
)


@for_all(graphs(), seeds)
def test_hill_climbing_serves_any_score(graph, seed):
    n = len(graph)
    rng = np.random.default_rng(seed)
    weight = rng.integers(-3, 3, (n, n)) + rng.integers(0, 3, (n, n)) * 1e-13  # ties, but for noise

    def loss(g):
        return sum(weight[arc] for arc in search.arcs(g))

    found = search.hill_climb(graph, lambda batch: [loss(g) for g in batch])
    way = plain_climb(graph, loss)
    assert [step[1:] for step in found.trace] == [
        (g, loss(g), len(plain_neighbors(g))) for g in way
    ]
    assert (found.graph, found.score, found.trace[0].move) == (way[-1], loss(way[-1]), None)
    for before, after in itertools.pairwise(found.trace):
        assert (after.move, after.graph) in plain_neighbors(before.graph)


@pytest.mark.parametrize(("gain", "steps"), [(1e-12, 1), (1.1e-12, 2)])
def test_a_step_must_gain_more_than_1e_12(gain, steps):
    found = search.hill_climb(((), ()), lambda batch: [-gain * len(search.arcs(g)) for g in batch])
    assert len(found.trace) == steps
    assert search.first_best([gain, 0]) == steps - 1


@for_all(problems(), st.none() | st.integers(0, 2))
def test_learn_scores_just_the_allowed_moves_that_change_a_class_factor(problem, slack):
    graph, rows, folds, options = problem
    c = len(graph) - 1

    def most_parents(g):
        return max(len(set(parents) - {c}) for parents in g)

    def class_factors(g):
        return {(i, parents) for i, parents in enumerate(g) if i == c or c in parents}

    def allowed(move):
        return move[1:] != (0, 1)

    limit = None if slack is None else most_parents(graph) + slack
    learned = bnc_ref.learn(
        rows, measure="im", start=graph, folds=folds, max_parents=limit, allowed=allowed, **options
    )
    for step in learned.trace:
        assert step.n_scored == sum(
            allowed(move)
            and class_factors(g) != class_factors(step.graph)
            and (limit is None or most_parents(g) <= limit)
            for move, g in plain_neighbors(step.graph)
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


def test_the_empty_graph_of_20_nodes_has_38_scored_neighbours():
    learned = bnc_ref.learn(datasets.artificial(9), measure="cen", start="empty")
    assert (learned.trace[0].graph, learned.trace[0].n_scored) == (((),) * 20, 38)


@pytest.mark.parametrize(
    ("colony", "ordinal", "seed"),
    [(False, True, 30), (False, False, 5), (True, True, 22), (True, False, 22)],
)
def test_algorithm_1_s_plain_im_has_severity_only_for_ordinal_classes(colony, ordinal, seed):
    """On these rows, IM with severity and IM without it prefer different alphas."""
    rows = datasets.artificial(9, seed=seed)[:60, [7, 8, 10, 11, 12, 19]]
    learn = bnc_ref.learn_abc_miner if colony else bnc_ref.learn
    options = {"measure": "im_alpha", "ordinal": ordinal}
    options |= {"ants": 2, "iterations": 2} if colony else {}
    found = {alpha: learn(rows, alpha=alpha, **options).confusion for alpha in (1, 64)}
    best = {o: min(found, key=lambda a: measures.im(found[a], ordinal=o)) for o in (True, False)}
    assert learn(rows, alpha=[1, 64], **options).alpha == best[ordinal] != best[not ordinal]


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


@for_all(problems())
def test_a_user_s_loss_sees_predictions_in_rows(problem):
    graph, rows, folds, options = problem

    def missed(confusion):
        return np.triu(confusion, 1).sum()

    way = plain_climb(graph, lambda g: missed(bnc_ref.cv_confusion(g, rows, folds, **options)))
    learned = bnc_ref.learn(rows, loss=missed, start=graph, folds=folds, **options)
    assert (learned.graph, learned.alpha) == (way[-1], None)


def test_the_first_of_two_perfect_features_wins_and_a_rare_class_learns():
    learned = bnc_ref.learn([[k, k, k] for k in [0] * 8 + [1] * 8 + [2] * 2], start="empty")
    assert (learned.graph, learned.alpha) == (((2,), (), ()), 2)
    assert learned.confusion.trace() == 18


def test_tan_breaks_ties_by_child_then_parent():
    assert search.tan(np.zeros((3, 3))) == ((3,), (0, 3), (0, 3), ())
    assert search.tan([[0, 1, 1], [1, 0, 2], [1, 2, 0]]) == ((3,), (0, 3), (1, 3), ())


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
