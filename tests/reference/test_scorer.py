"""Scorer against `cv_confusion`, where its tricks could go wrong."""

import itertools
import math
import pickle
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import bnc_ref
from bnc_ref import datasets, search
from test_properties import close


@pytest.mark.parametrize(("number", "pseudocount"), [(8, 0), (22, 0.5), (9, 1e-99)])
def test_it_is_right_at_full_size_with_no_room_to_cache(number, pseudocount, monkeypatch):
    monkeypatch.setattr(bnc_ref, "_MEBIBYTES", dict.fromkeys(bnc_ref._MEBIBYTES, 0.01))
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


@pytest.mark.parametrize(("tolerance", "predicted"), [(0, 1), (0.69, 1), (0.7, 0)])
def test_its_tolerance_says_which_classes_tie(tolerance, predicted):
    """Class 1 leads by log 2 = 0.693, and the lowest class wins a tie."""
    scorer = bnc_ref.Scorer([[0], [1], [1]] * 2, [0, 0, 0, 1, 1, 1], tolerance=tolerance)
    assert scorer.confusions([((),)])[0, predicted].tolist() == [2, 4]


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


@pytest.mark.parametrize("literal", [False, True])
@pytest.mark.parametrize("learn", [bnc_ref.learn, bnc_ref.learn_abc_miner])
def test_a_loss_that_writes_into_its_matrix_finds_the_same_graph(learn, literal):
    def polite(confusion):
        return (confusion.sum() - confusion.trace()) / 60

    def rude(confusion):
        np.fill_diagonal(confusion, 0)
        errors = confusion.sum()
        confusion[:] = 0
        return errors / 60

    rows = datasets.artificial(9)[:60, [7, 8, 10, 11, 19]]
    expected = learn(rows, loss=polite)
    learned = learn(rows, loss=rude, literal=literal)
    assert learned.trace == expected.trace
    assert learned.confusion.tolist() == expected.confusion.tolist()


def test_what_it_gives_is_the_caller_s_to_change():
    scorer = bnc_ref.Scorer(datasets.artificial(9)[:, 16:], 4)
    graph = search.naive_bayes(4)
    questions = [
        lambda: search.candidates(graph),
        lambda: scorer.after(graph, search.moves(graph)),
        lambda: scorer.confusions([graph]),
        lambda: scorer.posterior(graph),
    ]
    for ask in questions:
        first = ask()
        expected = first.copy()
        first[0] = -1
        assert np.array_equal(ask(), expected)


ROWS = datasets.artificial(9)[:, [7, 8, 10, 11, 12, 18, 19]]
GRAPHS = [
    graph
    for start in (search.naive_bayes(7), search.empty_graph(7))
    for _, graph in search.neighbors(start)[::3]
]


@pytest.mark.parametrize("mebibytes", [0.02, 50])
def test_threads_can_share_one(mebibytes, monkeypatch):
    monkeypatch.setattr(bnc_ref, "_MEBIBYTES", dict.fromkeys(bnc_ref._MEBIBYTES, mebibytes))
    scorer = bnc_ref.Scorer(ROWS, 4)

    def answers(scorer, graph):
        after = scorer.after(graph, search.moves(graph)[:5])
        return scorer.confusions([graph]).tolist(), after.tolist(), scorer.posterior(graph).tolist()

    expected = [answers(bnc_ref.Scorer(ROWS, 4), graph) for graph in GRAPHS]
    usual = sys.getswitchinterval()
    sys.setswitchinterval(1e-6)
    try:
        with ThreadPoolExecutor(4) as pool:
            shared = list(pool.map(answers, itertools.repeat(scorer), GRAPHS * 3))
    finally:
        sys.setswitchinterval(usual)
    assert shared == expected * 3


def test_it_is_right_after_an_interrupt_at_any_line(monkeypatch):
    monkeypatch.setattr(bnc_ref, "_MEBIBYTES", dict.fromkeys(bnc_ref._MEBIBYTES, 0.004))
    rows = ROWS[:40, 4:]
    graph = search.naive_bayes(3)
    moves = search.moves(graph)[1:4]
    expected = [bnc_ref.cv_confusion(search.apply(graph, move), rows, 4).tolist() for move in moves]

    def interrupted(scorer, lines):
        countdown = itertools.count(lines, -1)

        def trace(frame, event, argument):
            if event == "line" and next(countdown) == 0:
                raise KeyboardInterrupt
            return trace if frame.f_code.co_filename == bnc_ref.__file__ else None

        usual = sys.gettrace()
        sys.settrace(trace)
        try:
            scorer.after(graph, moves)
        except KeyboardInterrupt:
            return True
        finally:
            sys.settrace(usual)
        return False

    for lines in itertools.count():
        scorer = bnc_ref.Scorer(rows, 4)
        if not interrupted(scorer, lines):
            break
        assert scorer.after(graph, moves).tolist() == expected
    assert lines > 100


def test_it_pickles_in_the_middle_of_a_search():
    scorer = bnc_ref.Scorer(ROWS, 4)
    scorer.after(GRAPHS[0], search.moves(GRAPHS[0]))
    copy = pickle.loads(pickle.dumps(scorer))
    literal = [bnc_ref.cv_confusion(graph, ROWS, 4) for graph in GRAPHS]
    assert np.array_equal(copy.confusions(GRAPHS), literal)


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
def test_a_literal_search_never_builds_a_scorer(learn, monkeypatch):
    rows = datasets.artificial(9)[:40, 16:]
    fast = learn(rows)
    monkeypatch.delattr(bnc_ref, "Scorer")
    assert learn(rows, literal=True).trace == fast.trace


def test_with_no_tolerance_it_sees_a_swap_that_exactly_cancels_a_lead():
    """The prior favours class 1 by log 2. Given x = 0, the classes tie, and class 0 wins."""
    scorer = bnc_ref.Scorer([[0, 0], [0, 1], [1, 1]] * 2, [0, 0, 0, 1, 1, 1], tolerance=0)
    assert scorer.after(((), ()), [search.Move("add", 0, 1)]).tolist() == [[[2, 2], [0, 2]]]


def test_every_matrix_that_it_gives_holds_64_bit_integers():
    scorer = bnc_ref.Scorer(ROWS[:20], 2)
    after = scorer.after(GRAPHS[0], search.moves(GRAPHS[0]))
    for matrices in (after, scorer.confusions(GRAPHS[:2]), scorer.confusions([])):
        assert matrices.dtype == np.int64
