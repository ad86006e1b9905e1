"""ABC-Miner's parts, limits and defaults."""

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
    from_arcs,
    graphs,
    heuristics,
    is_acyclic,
    plain_colony,
    problems,
    rugged,
    seeds,
    uniforms,
)
from tests.reference.test_refusals import BAYES, EYE, zeros


def test_the_colony_s_defaults_are_5_ants_3_parents_and_patience_10():
    eta = np.ones((5, 5))
    found = search.abc_miner(eta, lambda batch: [len(search.arcs(g)) > 11 for g in batch])
    history = plain_colony(eta, lambda g: len(search.arcs(g)) > 11, 0, 5, 500, 10, 3)
    assert found.trace == tuple((None, *step) for step in history)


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


@for_all(problems(), st.sampled_from(measures.NAMES), st.booleans(), seeds)
def test_abc_miner_is_the_colony_on_the_literal_score(problem, name, ordinal, seed):
    """These problems have one feature or none, constant features, and absent classes."""
    _, rows, folds, options = problem
    colony = {"ants": 2, "iterations": 4, "patience": 2, "max_parents": 2, "seed": seed}
    colony["allowed"] = lambda move: move != ("add", 0, 1)

    def quality(batch):
        confusions = [bnc_ref.cv_confusion(g, rows, folds, **options) for g in batch]
        return measures.normalize_range(name, confusions, alpha=7, ordinal=ordinal)

    eta = bnc_ref.conditional_mi(rows, cardinalities=options["cardinalities"])
    alpha = 7 if name == "im_alpha" else None
    learned = bnc_ref.learn_abc_miner(
        rows, measure=name, alpha=alpha, folds=folds, ordinal=ordinal, **options, **colony
    )
    assert (learned.graph, learned.trace) == search.abc_miner(eta, quality, **colony)[::2]
    assert all((0, 1) not in search.arcs(step.graph) for step in learned.trace)


def test_a_seed_fixes_the_colony_and_its_defaults_are_the_author_s():
    rows = datasets.artificial(9)[:100, 13:]
    spelled_out = bnc_ref.learn_abc_miner(
        rows, measure="sensitivity_specificity", folds=4, pseudocount=0, ants=5, iterations=500,
        patience=10, max_parents=3, seed=0,
    )  # fmt: skip
    assert bnc_ref.learn_abc_miner(rows).trace == spelled_out.trace
    assert bnc_ref.learn_abc_miner(rows, seed=1).trace != spelled_out.trace
    by_im = functools.partial(bnc_ref.learn_abc_miner, rows, measure="im", iterations=1)
    assert by_im().trace == by_im(ordinal=True).trace != by_im(ordinal=False).trace


def test_the_quality_of_a_loss_is_1_less_that_loss():
    rows = datasets.artificial(9)[:100, 13:]
    by_acc = bnc_ref.learn_abc_miner(rows, measure="acc")
    by_loss = bnc_ref.learn_abc_miner(rows, loss=lambda c: 1 - c.trace() / c.sum())
    assert [step.graph for step in by_loss.trace] == [step.graph for step in by_acc.trace]
    assert by_loss.trace[-1].score == close(by_acc.trace[-1].score)
