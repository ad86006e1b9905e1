"""Where a search starts, and the arcs that it must keep, avoid or choose among."""

import math

import numpy as np
import pytest
from sklearn.metrics import mutual_info_score

import bnc_ref
from bnc_ref import datasets, search
from bnc_tools import BNClassifier
from bnc_tools.classifier import parameters, structure
from test_properties import exact_theta, for_all, plain_climb, problems
from tests.helpers import PAPER, fitted


def test_required_and_forbidden_arcs_hold_from_every_start():
    required = [("town", "severity"), ("town", "age")]
    forbidden = [("severity", "smoker"), ("smoker", "age"), ("age", "smoker")]
    for start in parameters.STARTS:
        arcs = set(fitted(required=required, forbidden=forbidden, start=start).arcs_)
        assert set(required) <= arcs
        assert not arcs & set(forbidden)
    ants = fitted(search="abc_miner", measure="acc", forbidden=forbidden[1:])
    assert not set(ants.arcs_) & set(forbidden[1:])


@pytest.mark.parametrize(
    ("params", "cause"),
    [
        ({"required": [("age", "age")]}, "'age' -> 'age'.* cycle"),
        ({"required": [("age", "town"), ("town", "age")]}, "'town' -> 'age'.* cycle"),
        (
            {"required": [("age", "town")], "forbidden": [("age", "town")]},
            "'age' -> 'town'.* forbidden",
        ),
        ({"required": [("age", "town")], "max_parents": 0}, "'age' -> 'town'.* max_parents=0"),
        ({"forbidden": [("age", "class")]}, "arc .*'class'.*'severity'"),
    ],
)
def test_an_arc_that_cannot_be_is_named(params, cause):
    with pytest.raises(ValueError, match=cause):
        fitted(**params)


@for_all(problems())
def test_the_bic_start_is_a_hill_climb_by_bic(problem):
    _, rows, _, options = problem
    r, n = options["cardinalities"], len(rows[0])

    def bic(graph):
        fit = sum(math.log(exact_theta(graph, rows, i, v, r, 0)) for v in rows for i in range(n))
        free = sum((r[i] - 1) * math.prod(r[p] for p in graph[i]) for i in range(n))
        return (free * math.log(len(rows)) / 2 - fit) / len(rows)

    rules = structure.Rules([""] * n, [], [], None)
    found = structure.by_bic(search.empty_graph(n), np.array(rows), r, rules)
    assert found == plain_climb(search.empty_graph(n), bic)[-1]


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
