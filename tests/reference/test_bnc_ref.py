"""The network, its stored form, `learn` and `Scorer`, beyond the claims of test_properties.py."""

import copy
import functools
import itertools
import json
import math
import os
import pickle
import subprocess
import sys
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from sklearn import metrics
from sklearn.naive_bayes import CategoricalNB

import bnc_ref
from bnc_ref import Network, datasets, measures, search
from test_properties import close, for_all, literal_loss, problems
from tests.helpers import ROOT, expected_values

# The network: ties, zero counts, underflow and memory


def test_theta_keeps_a_mask():
    masked = np.ma.array([1, 2], mask=[False, True])
    assert bnc_ref.theta(masked, np.array([4, 4]), 2, 0).tolist() == [0.25, None]


def test_a_class_exactly_at_the_tolerance_is_tied():
    assert bnc_ref._argmax(np.array([[-5, -6], [0, 0]]), 5).tolist() == [0, 1]


def test_classes_with_equally_many_zero_factors_share_the_posterior():
    network = bnc_ref.fit(search.naive_bayes(3), [[0, 0, 0], [1, 1, 1]])
    assert network.predict_proba([[0, 1]]).tolist() == [[0.5, 0.5]]


def test_a_class_without_rows_is_ruled_out_where_none_of_its_factors_is_0():
    """The class's parents were never seen together, so each class has a factor of 1/3."""
    network = bnc_ref.fit(((), (), (0, 1)), [[0, 0, 1], [1, 1, 2]])
    assert network.predict_proba([[0, 1]]).tolist() == [[0, 0.5, 0.5]]


def test_a_class_without_rows_loses_to_one_whose_every_factor_is_0_in_the_widest_search():
    rows = [[0] * 499 + [1], [1] * 499 + [2]]
    graph = search.naive_bayes(500)
    expected = [[0, 0, 0], [0, 0, 1], [0, 1, 0]]
    assert bnc_ref.Scorer(rows, [0, 1]).confusions([graph]).tolist() == [expected]
    assert bnc_ref.cv_confusion(graph, rows, [0, 1]).tolist() == expected


def test_tan_never_predicts_a_class_without_rows():
    network = bnc_ref.learn_tan([[0, 0, 0, 0, 1]] * 6 + [[1, 1, 1, 1, 2]] * 6)
    every_row = np.indices([2] * 4).reshape(4, -1).T
    assert not network.predict_proba(every_row)[:, 0].any()


def test_a_second_prediction_does_not_go_through_the_stored_states_again(monkeypatch):
    rows = np.random.default_rng(0).integers(0, 10, (5000, 4))
    network = bnc_ref.fit(((3,), (0, 3), (0, 1, 3), ()), rows)
    first = network.predict_proba(rows[:1, :-1])
    grouped = []
    group = bnc_ref._group
    monkeypatch.setattr(bnc_ref, "_group", lambda own: grouped.append(len(own)) or group(own))
    assert (network.predict_proba(rows[:1, :-1]) == first).all()
    assert set(grouped) == {1}


def test_2000_features_do_not_underflow():
    rows = np.random.default_rng(0).integers(0, 2, (40, 2001))
    posterior = bnc_ref.fit(search.naive_bayes(2001), rows).predict_proba(rows[:, :-1])
    assert posterior.sum(axis=1) == close(1)
    assert (posterior.argmax(axis=1) == rows[:, -1]).all()


def test_memory_does_not_grow_with_the_product_of_cardinalities():
    rows = np.random.default_rng(0).integers(0, 20, (30, 17))
    rows[0, :3] = 10**9 - 1
    graph = (*[()] * 15, (*range(15), 16), tuple(range(15)))
    tracemalloc.start()
    predicted = bnc_ref.fit(graph, rows).predict(rows[:, :-1])
    learned = bnc_ref.learn(rows, start=graph, measure="acc", folds=30)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (predicted == rows[:, -1]).all()
    assert (learned.confusion == bnc_ref.cv_confusion(learned.graph, rows, 30)).all()
    assert peak < 20 * 2**20


@pytest.mark.parametrize("r", [2**21 - 1, 2**21, 2**21 + 1, 2_642_245, 2_642_246, 10**9])
def test_families_are_counted_and_sorted_on_both_sides_of_63_and_64_bits(r):
    rows = [[r - 1, r - 1, r - 1, 1], [0, 0, 1, 0], [r - 1, r - 1, r - 2, 1], [r - 1] * 3 + [0]]
    network = bnc_ref.fit(((), (), (0, 1), ()), rows)
    assert network.states[2].tolist() == [[0, 0, 1], [r - 1, r - 1, r - 2], [r - 1] * 3]
    assert network.theta(2, [row[:3] for row in rows]) == close([2 / 3, 1, 1 / 3, 2 / 3])


def test_a_thousand_classes_work():
    rows = [[k % 2, 999 - k % 2] for k in range(8)]
    assert bnc_ref.learn(rows, measure="acc", start="empty").confusion[998:, 998:].trace() == 8


def test_cll_keeps_a_posterior_that_is_too_small_for_a_float():
    rows = [[0, 0, 0, 0, 0], [1, 1, 1, 1, 1]]
    network = bnc_ref.fit(search.naive_bayes(5), rows, pseudocount=1e-99)
    assert bnc_ref.cll(network, [[0, 0, 0, 0, 1]]) == close(-396 * math.log(10), 1e-9)


# `Network.to_dict` and `Network.from_dict`


FORMAT_1 = {
    "format": 1,
    "graph": [[2], [0, 2], []],
    "cardinalities": [3, 2, 2],
    "pseudocount": 1.0,
    "families": [
        {"states": [[0, 0], [1, 1], [1, 2]], "counts": [3, 1, 1]},
        {"states": [[0, 0, 0], [0, 0, 1], [1, 1, 1], [2, 1, 0]], "counts": [1, 2, 1, 1]},
        {"states": [[0], [1]], "counts": [3, 2]},
    ],
}


def test_format_1_is_written_in_plain_types_and_read():
    rows = [[0, 0, 0], [0, 1, 0], [0, 1, 0], [1, 1, 1], [2, 0, 1]]
    written = bnc_ref.fit(FORMAT_1["graph"], rows, pseudocount=1).to_dict()
    assert repr(written) == repr(FORMAT_1)
    joint = [4 / 7 * 4 / 6 * 3 / 5, 3 / 7 * 1 / 5 * 1 / 2]
    posterior = Network.from_dict(FORMAT_1).predict_proba([[0, 1]])[0]
    assert posterior == close([p / sum(joint) for p in joint])


def test_another_writer_may_spell_whole_numbers_as_it_likes_and_add_keys():
    respelt = FORMAT_1 | {"pseudocount": 1, "names": ["a", "b", "class"]}
    respelt["families"] = json.loads(json.dumps(FORMAT_1["families"]), parse_int=float)
    assert Network.from_dict(respelt).to_dict() == FORMAT_1


def places(value, place=()):
    yield place
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield from places(value[key], (*place, key))


def damaged(place, value):
    """With this value at that place, or for `...` without the item there."""
    holder = {"all": copy.deepcopy(FORMAT_1)}
    *way, last = ("all", *place)
    inner = holder
    for key in way:
        inner = inner[key]
    if value is ...:
        del inner[last]
    else:
        inner[last] = value
    return holder.get("all")


@pytest.mark.parametrize(
    "junk",
    [..., None, "1", -1, 10**30, float("nan"), float("inf"), {}, [[[]]], [None], ""],
    ids=repr,
)
def test_junk_or_a_gap_at_any_place_is_refused(junk):
    for place in places(FORMAT_1):
        with pytest.raises(ValueError, match=r"Network\.to_dict"):
            Network.from_dict(damaged(place, junk))


@pytest.mark.parametrize(
    ("place", "value", "cause"),
    [
        (["format"], 2, "format is 2.* 1"),
        (["format"], True, "format is True"),
        (["graph"], ..., "'graph' .*missing"),
        (["graph", 1], [2, 0], "graph .* rising order"),
        (["graph", 2], [0], "cycle"),
        (["graph", 0], [], "node 0's .*states .* 2 columns"),
        (["cardinalities", 0], 2, "node 0's .*states holds 2"),
        (["cardinalities", 2], 1001, "2 to 1000 classes"),
        (["families", 2, "counts", 0], 0, "node 2's counts .* from 1"),
        (["families", 2, "counts", 0], 2.5, "node 2's counts .* whole"),
        (["families", 2, "counts", 0], 2**63, "node 2's counts .* whole"),
        (["families", 1, "counts", 0], 2, "nodes 0 and 1 .* totals"),
        (["families", 2, "counts"], [2, 3], "counts .*node 0 .* parent 2"),
        (["families", 2, "states"], [[1], [0]], "node 2's states .*distinct.* sorted"),
        (["families", 2, "states"], [[0], [0]], "node 2's states .*distinct.* sorted"),
    ],
)
def test_damage_is_named(place, value, cause):
    with pytest.raises(ValueError, match=cause):
        Network.from_dict(damaged(place, value))


def test_swapped_counts_load_where_no_other_family_disagrees():
    """The docs say so, since a reader must not take `from_dict` for a checksum."""
    swapped = damaged(["families", 1, "counts"], [2, 1, 1, 1])
    assert Network.from_dict(swapped).to_dict() == swapped


# `learn`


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


# `Scorer` against `cv_confusion`, where its tricks could go wrong


@pytest.mark.parametrize(("number", "pseudocount"), [(8, 0), (22, 0.5), (9, 1e-99)])
def test_a_scorer_is_right_at_full_size_with_no_room_to_cache(number, pseudocount, monkeypatch):
    monkeypatch.setattr(bnc_ref, "_MEBIBYTES", dict.fromkeys(bnc_ref._MEBIBYTES, 0.01))
    rows, graph = datasets.artificial(number), search.naive_bayes(20)
    scorer = bnc_ref.Scorer(rows, 4, pseudocount=pseudocount)
    batch = [g for _, g in search.neighbors(graph)]
    literal = [bnc_ref.cv_confusion(g, rows, 4, pseudocount=pseudocount) for g in batch[::38]]
    assert np.array_equal(scorer.confusions(batch)[::38], literal)
    assert max(len(c.kept) for c in (scorer._counts, scorer._factors, scorer._changes)) < 15


@pytest.mark.parametrize("lead", [1 / 16 - 5e-10, 1 / 16, 1 / 16 + 5e-10])
def test_a_scorer_sees_a_swap_that_just_cancels_a_lead(lead):
    """The prior favours class 1 by log((2 + a) / (1 + a)) = lead. Given x = 0, the classes tie."""
    rows, folds = [[0, 0], [0, 1], [1, 1]] * 2, [0, 0, 0, 1, 1, 1]
    scorer = bnc_ref.Scorer(rows, folds, pseudocount=1 / math.expm1(lead) - 1)
    confusions = scorer.confusions([((), ()), ((), (0,))])
    assert confusions.tolist() == [[[0, 0], [2, 4]], [[2, 2], [0, 2]]]


@pytest.mark.parametrize(("tolerance", "predicted"), [(0, 1), (0.69, 1), (0.7, 0)])
def test_a_scorer_s_tolerance_says_which_classes_tie(tolerance, predicted):
    """Class 1 leads by log 2 = 0.693, and the lowest class wins a tie."""
    scorer = bnc_ref.Scorer([[0], [1], [1]] * 2, [0, 0, 0, 1, 1, 1], tolerance=tolerance)
    assert scorer.confusions([((),)])[0, predicted].tolist() == [2, 4]


def test_a_scorer_takes_any_iterable_of_graphs_and_none_at_all():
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


def test_what_a_scorer_gives_is_the_caller_s_to_change():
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
def test_threads_can_share_a_scorer(mebibytes, monkeypatch):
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


def test_a_scorer_is_right_after_an_interrupt_at_any_line(monkeypatch):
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


def test_a_scorer_pickles_in_the_middle_of_a_search():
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


def test_with_no_tolerance_a_scorer_sees_a_swap_that_exactly_cancels_a_lead():
    """The prior favours class 1 by log 2. Given x = 0, the classes tie, and class 0 wins."""
    scorer = bnc_ref.Scorer([[0, 0], [0, 1], [1, 1]] * 2, [0, 0, 0, 1, 1, 1], tolerance=0)
    assert scorer.after(((), ()), [search.Move("add", 0, 1)]).tolist() == [[[2, 2], [0, 2]]]


def test_every_matrix_of_a_scorer_holds_64_bit_integers():
    scorer = bnc_ref.Scorer(ROWS[:20], 2)
    after = scorer.after(GRAPHS[0], search.moves(GRAPHS[0]))
    for matrices in (after, scorer.confusions(GRAPHS[:2]), scorer.confusions([])):
        assert matrices.dtype == np.int64


# Answers from other programs, and from other processes


def test_every_run_of_the_authors_program_is_reproduced(data_folder):
    index = json.loads((data_folder / "paper" / "index.json").read_text())
    runs = expected_values(data_folder, "original_runs.json")["runs"]
    assert len(runs) == 8
    for run in runs:
        path, entry = data_folder / "paper" / f"{run['data']}.csv", index[run["data"]]
        rows, n = np.loadtxt(path, delimiter=",", skiprows=1), entry["train_rows"]
        learned = bnc_ref.learn(
            rows[:n], measure=run["measure"], alpha=run["alpha"], start=run["start"],
            folds=np.minimum(np.arange(n) // (n // 4), 3), cardinalities=entry["cardinalities"],
        )  # fmt: skip
        predicted = learned.network.predict(rows[n:, :-1])
        tested = measures.confusion_matrix(rows[n:, -1], predicted, entry["cardinalities"][-1])
        assert list(map(list, search.arcs(learned.graph))) == run["arcs"]
        assert learned.confusion.tolist() == run["cv_confusion"]
        assert tested.tolist() == run["test_confusion"]


def test_auc_and_naive_bayes_equal_scikit_learn_s():
    rows = datasets.artificial(20)
    x, y = rows[:, :-1], rows[:, -1]
    ours = bnc_ref.fit(search.naive_bayes(20), rows, pseudocount=0.5).predict_proba(x)
    prior = (np.bincount(y) + 0.5) / (len(y) + 2)
    assert ours == close(CategoricalNB(alpha=0.5, class_prior=prior).fit(x, y).predict_proba(x))
    assert measures.auc(y, ours) == close(metrics.roc_auc_score(y, ours, multi_class="ovo"))


def test_hash_order_decides_no_tie():
    code = (
        "import bnc_ref, bnc_tools; rows = [[k, k, k] for k in (0, 1)] * 8; ab = ['a', 'b'] * 8;"
        "print(bnc_ref.learn(rows, start='empty').graph,"
        "bnc_tools.BNClassifier('im_alpha', start='empty').fit({'u': ab, 'v': ab}, ab).arcs_)"
    )
    for seed in "12":
        env = os.environ | {"PYTHONHASHSEED": seed}
        printed = subprocess.check_output(
            [sys.executable, "-c", code], cwd=ROOT, env=env, text=True
        )
        assert printed == "((2,), (), ()) [('class', 'u')]\n"
