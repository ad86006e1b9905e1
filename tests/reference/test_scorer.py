"""Scorer against `cv_confusion`, where its tricks could go wrong."""

import math

import numpy as np
import pytest

import bnc_ref
from bnc_ref import datasets, search
from test_properties import close


@pytest.mark.parametrize(("number", "pseudocount"), [(8, 0), (22, 0.5), (9, 1e-99)])
def test_it_is_right_at_full_size_with_no_room_to_cache(number, pseudocount, monkeypatch):
    monkeypatch.setattr(bnc_ref, "_MEBIBYTES", [0.01] * 4)
    rows, graph = datasets.artificial(number), search.naive_bayes(20)
    scorer = bnc_ref.Scorer(rows, 4, pseudocount=pseudocount)
    batch = [g for _, g in search.neighbors(graph)]
    literal = [bnc_ref.cv_confusion(g, rows, 4, pseudocount=pseudocount) for g in batch[::38]]
    assert np.array_equal(scorer.confusions(batch)[::38], literal)
    assert max(len(c.kept) for c in (scorer._counts, scorer._factors, scorer._changes)) < 15


@pytest.mark.parametrize("lead", [1 / 16 - 5e-10, 1 / 16, 1 / 16 + 5e-10])
def test_it_sees_a_swap_that_just_cancels_a_lead(lead):
    """The prior favours class 1 by log((2 + a) / (1 + a)) = lead. Given x = 0, the classes tie."""
    rows, folds = [[0, 0], [0, 1], [1, 1]] * 2, [0, 0, 0, 1, 1, 1]
    scorer = bnc_ref.Scorer(rows, folds, pseudocount=1 / math.expm1(lead) - 1)
    confusions = scorer.confusions([((), ()), ((), (0,))])
    assert confusions.tolist() == [[[0, 0], [2, 4]], [[2, 2], [0, 2]]]


def test_it_takes_any_iterable_of_graphs_and_none_at_all():
    scorer = bnc_ref.Scorer([[0, 0], [1, 1]] * 4, 4, seed=1)
    assert scorer.confusions([]).shape == (0, 2, 2)
    assert scorer.confusions(iter([[[1], []]])).tolist() == [[[4, 0], [0, 4]]]


def test_a_loss_that_writes_into_its_matrix_spoils_no_later_score():
    def errors(confusion):
        np.fill_diagonal(confusion, 0)
        return confusion.sum()

    rows, seen = datasets.artificial(9)[:100, 14:], []
    bnc_ref.learn(rows, loss=lambda c: seen.append(c.sum()) or errors(c), start=["empty"] * 2)
    assert set(seen) == {100}


@pytest.mark.parametrize("n_rows", [254, 256, 2**16])
def test_a_loss_gets_wide_integers_however_small_the_cached_ones(n_rows):
    rows, seen = np.zeros((n_rows, 2), dtype=int), []
    bnc_ref.learn(rows, cardinalities=[1, 2], loss=lambda c: seen.append(-c * n_rows) or 0)
    assert [c.tolist() for c in seen] == [[[-(n_rows**2), 0], [0, 0]]] * 3


def test_an_edit_of_theta_reaches_the_prediction_and_both_searches(monkeypatch):
    rows, own = datasets.artificial(9)[:80, 14:], bnc_ref.theta
    plain, smoothed = (bnc_ref.learn(rows, measure="im", pseudocount=a) for a in (0, 5))
    monkeypatch.setattr(bnc_ref, "theta", lambda n, total, r, _: own(n, total, r, 5))
    for literal in (False, True):
        edited = bnc_ref.learn(rows, measure="im", literal=literal)
        assert edited.trace == smoothed.trace != plain.trace
    prior = bnc_ref.fit(search.empty_graph(6), rows).predict_proba(rows[:1, :-1])[0]
    assert prior == close((np.bincount(rows[:, -1]) + 5) / (80 + 4 * 5))


def unguarded(n_family, n_parents, r, pseudocount):
    with np.errstate(all="ignore"):
        return n_family / n_parents  # NaN for parents never seen


def in_place(n_family, n_parents, r, pseudocount):
    n_family += 0.5
    n_parents += 0.5 * r
    return n_family / n_parents


@pytest.mark.parametrize(
    "edit", [unguarded, in_place, lambda n, total, *_: (n - 0.5) / (total + 1)]
)
def test_a_careless_edit_of_theta_still_gives_the_search_and_the_prediction_one_answer(
    edit, monkeypatch
):
    monkeypatch.setattr(bnc_ref, "theta", edit)
    rows = datasets.artificial(21)[:200, 12:]
    learned = bnc_ref.learn(rows, measure="im")
    assert learned.confusion.tolist() == bnc_ref.cv_confusion(learned.graph, rows, 4).tolist()


@pytest.mark.parametrize("learn", [bnc_ref.learn, bnc_ref.learn_abc_miner])
def test_a_literal_search_never_asks_the_scorer(learn, monkeypatch):
    rows = datasets.artificial(9)[:40, 16:]
    fast = learn(rows)
    monkeypatch.delattr(bnc_ref.Scorer, "_change")
    assert learn(rows, literal=True).trace == fast.trace
