"""Wide tables and many classes: max_candidates, the warning of a slow fit, and progress."""

import logging
import warnings

import numpy as np
import pytest
from sklearn.metrics import mutual_info_score

import bnc_ref
from bnc_ref import datasets, search
from bnc_tools import BNClassifier
from bnc_tools.classifier import parameters, searches, structure
from tests.classifier.test_estimator import PAPER

ROWS = datasets.artificial(20)[:600, [2, 3, 6, 7, 8, 9, 10, 11, 12, 15, 18, 19]]
X, Y, C = ROWS[:, :-1], ROWS[:, -1], 11
OPTIONS = {"folds": 10, "pseudocount": 0.5}


def best(child, k):
    """By I(Xi; Xj | C), from scikit-learn."""

    def information(i):
        parts = [X[c == Y] for c in range(4)]
        return sum(len(part) * mutual_info_score(part[:, i], part[:, child]) for part in parts)

    return sorted(set(range(C)) - {child}, key=information, reverse=True)[:k]


def graph_of(**params):
    return BNClassifier(**PAPER | params).fit(X, Y)._fitted.network.graph


@pytest.mark.parametrize("k", [0, 1, 2])
def test_max_candidates_is_the_full_search_less_the_other_arcs_between_features(k):
    open_to = [{C, *best(child, k)} for child in range(C)] + [range(C)]

    def allowed(move):
        kind, parent, child = move
        return kind == "delete" or (
            parent in open_to[child] if kind == "add" else child in open_to[parent]
        )

    expected = bnc_ref.learn(ROWS, allowed=allowed, **OPTIONS).graph
    assert graph_of(max_candidates=k, start="naive_bayes") == expected
    assert expected != graph_of(start="naive_bayes")


@pytest.mark.parametrize(
    "params",
    [*({"start": s} for s in parameters.STARTS), {"search": "abc_miner", "measure": "acc"}],
)
def test_max_candidates_holds_from_every_start_and_for_the_ants(params):
    arcs = search.arcs(graph_of(max_candidates=1, **params))
    assert arcs and all(C in arc or [arc[0]] == best(arc[1], 1) for arc in arcs)


def test_enough_candidates_change_nothing_and_a_required_arc_needs_no_place_among_them():
    assert graph_of(max_candidates=C - 1) == graph_of(max_candidates=99) == graph_of()
    assert 0 in graph_of(max_candidates=0, required=[("x0", "x1")])[1]


def test_of_equally_informative_candidates_the_first_wins():
    information = np.array([[0, 1, 1], [0, 0, 0], [0, 0, 0]])
    rules = structure.Rules("abcy", [], [], None).narrowed(information, 1)
    assert list(map(list, rules.candidates)) == [[1, 3], [0, 3], [0, 3], [0, 1, 2]]


@pytest.mark.parametrize(
    ("shape", "params", "advice"),
    [
        ((2000, 300, 3, 4), {}, "--max-candidates 8 .*max_candidates=8"),
        (
            (20_000, 16, 16, 26),
            {},
            "--alpha 26 --start naive_bayes .*alpha=26, start='naive_bayes'",
        ),
        ((2000, 100, 3, 4), {"search": "abc_miner"}, "--search hill_climb"),
    ],
)
def test_a_slow_fit_says_so_before_any_search(shape, params, advice, monkeypatch):
    n_rows, n, states, m = shape
    rows = np.random.default_rng(0).integers([states] * n + [m], size=(n_rows, n + 1))
    for name in ("conditional_mi", "learn", "learn_abc_miner"):
        monkeypatch.delattr(bnc_ref, name)
    said = rf"{n_rows} rows, {n} columns and {m} classes may take minutes"
    with warnings.catch_warnings(), pytest.raises(UserWarning, match=f"{said}.*{advice}"):
        warnings.simplefilter("error")
        BNClassifier(**PAPER | params).fit(rows[:, :-1], rows[:, -1])


def test_no_option_is_advised_that_is_in_use_and_a_quick_fit_says_nothing():
    with pytest.warns(UserWarning, match="Only fewer rows, columns or classes"):
        narrow = BNClassifier(start="tan", alpha=2, max_candidates=4)
        searches.warn_if_slow([parameters.check(narrow.get_params())], 10**6, 400, 3)
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        BNClassifier().fit(X, Y)


def test_progress_tells_each_step_s_start_alpha_and_score(caplog):
    with caplog.at_level(logging.DEBUG, "bnc_tools"):
        BNClassifier(start=["empty", "naive_bayes"], alpha=[5, 2]).fit(X, Y)
    climbs = [(2, "empty"), (2, "naive_bayes"), (5, "empty"), (5, "naive_bayes")]
    assert caplog.messages[:-1] == [
        f"start {start}, alpha {alpha}, step {i}, score {step.score:.3f}, search {k}/4"
        for k, (alpha, start) in enumerate(climbs, 1)
        for i, step in enumerate(bnc_ref.learn(ROWS, alpha=alpha, start=start, **OPTIONS).trace, 1)
    ]
