"""This module draws tiny random cases by the hundred.

A misread rule shows on a table of a dozen rows, if only once in hundreds of tables. Ties, zero
counts and absent classes are common at that size, and a case costs little to make or to answer.
"""

from collections.abc import Iterator

from bnc_ref import measures, search
from bnc_tools.porting import protocol
from bnc_tools.porting.cases import Case, generated
from bnc_tools.porting.draws import Draw
from bnc_tools.porting.protocol import GraphLists, Json, Op


def cases(op: Op, count: int, seed: int) -> Iterator[Case]:
    for number in range(count):
        name = f"tiny case {number} of seed {seed}"
        yield generated(name, request(op, Draw(f"{name}, {op}")))


def request(op: Op, draw: Draw, most_rows: int = 16, most_features: int = 3) -> Json:
    """Draw a tiny valid request of this operation."""
    n_rows = 2 + draw.below(most_rows - 1)
    m = draw.pick(2, 2, 3, 3, 3, 4, 4, 5)
    y = _classes(draw, n_rows, m)
    if "data" in protocol.ALL_OPERATIONS[op].fields:
        fields = _around_a_table(op, draw, y, m, most_features)
    elif op == "neighbors":
        fields = {"graph": _graph(draw, 1 + draw.below(5))}
    else:
        fields = _around_labels(op, draw, y, m)
    settings = {
        "measure": draw.pick(*measures.NAMES),
        "alpha": _alpha(draw),
        "alphas": None if draw.chance(0.1) else [_alpha(draw) for _ in range(1 + draw.below(3))],
        "ordinal": draw.chance(0.6),
        "pseudocount": _pseudocount(draw),
        "ants": 1 + draw.below(3),
        "iterations": 1 + draw.below(7),
        "patience": 1 + draw.below(3),
        "seed": draw.pick(draw.below(3), draw.below(2**32)),
    }
    return protocol.request_for(op, fields | settings)


def _classes(draw: Draw, n_rows: int, m: int) -> list[int]:
    """Draw a class for each row. Some classes are often rare or absent, and they may be any."""
    shares = [k for k in range(m) for _ in range(draw.pick(0, 1, 1, 1, 2, 4))] or [m - 1]
    return [draw.pick(*shares) for _ in range(n_rows)]


def _pseudocount(draw: Draw) -> float:
    """Draw a pseudocount. A tiny one parts classes that tie on their counts, by a gap well inside
    or outside the tolerance."""
    return draw.pick(0, 0, 0, 0, 0, 0, 1, 0.5, 0.01, 3, 1e-11, 3e-7)


def _alpha(draw: Draw) -> float:
    """Draw an alpha. One just above 1 parts graphs of equal IM, by a gap well inside or outside the
    tolerance."""
    return draw.pick(1, 1 + 5e-14, 1 + 3e-10, 1.5, 2, 3, 10, 100, 10**6)


def _around_labels(op: Op, draw: Draw, y: list[int], m: int) -> Json:
    if op == "auc" and len(set(y)) == 1:
        y[0] = (y[0] + 1) % m
    predicted = [draw.pick(true, other) for true, other in _beside(y, _classes(draw, len(y), m))]
    if draw.chance(0.3):
        predicted = _classes(draw, len(y), m)
    unit = draw.pick(1, 1, 1, 0.25, 0.1, 1000)
    close = (-0.0, 0, 0.3, 0.1 + 0.2)  # two equal doubles, and two neighbouring ones
    levels = draw.pick((0, 1), (0, 0.25, 0.5, 1), (-2, -1, 0, 3, 10), close)
    return {
        "y_true": y,
        "y_pred": predicted,
        "n_classes": m,
        "confusion": (unit * measures.confusion_matrix(y, predicted, m)).tolist(),
        "proba": [[draw.pick(*levels) for _ in range(m)] for _ in y],
        "k": 2 + draw.below(len(y) - 1),
    }


def _around_a_table(op: Op, draw: Draw, y: list[int], m: int, most_features: int) -> Json:
    if op not in protocol.CLIMBS:
        most_features += 1  # the work of a climb grows fastest with them
    n_features = max(draw.below(most_features + 1), draw.below(most_features + 1))
    columns: list[list[int]] = []
    for _ in range(n_features):
        columns.insert(draw.below(len(columns) + 1), _feature(draw, y, columns))
    r = [max(column) + draw.pick(1, 1, 1, 2) for column in columns]
    n = n_features + 1

    graphs = [_graph(draw, n) for _ in range(draw.pick(1, 2, 2, 3))]
    if op == "abc_miner":
        max_parents: int | None = draw.pick(0, 1, 2, 2, 3, 5)
    else:
        starts = graphs if op == "algorithm_1" else graphs[:1]
        most = max(len(set(parents) - {n - 1}) for graph in starts for parents in graph)
        max_parents = draw.pick(None, None, most, most, most + 1)
    return {
        "data": [list(row) for row in zip(*columns, y, strict=True)],
        "cardinalities": [*r, m],
        "folds": _folds(draw, len(y)),
        "queries": [[draw.below(states) for states in r] for _ in range(1 + draw.below(4))],
        "graph": graphs[0],
        "start": graphs[0],
        "graphs": graphs,
        "starts": graphs,
        "max_parents": max_parents,
    }


def _feature(draw: Draw, y: list[int], others: list[list[int]]) -> list[int]:
    """Draw a feature that follows the class with noise, and perhaps another feature too. Or copy
    another feature, which makes moves tie."""
    if others and draw.chance(0.1):
        return draw.pick(*others)
    states = draw.pick(1, 2, 2, 2, 2, 3, 3, 3)
    noise = draw.pick(0, 0.2, 0.4, 0.7)
    causes = _beside(y, draw.pick([0] * len(y), y, *others))
    usual = {cause: draw.below(states) for cause in sorted(set(causes))}
    return [draw.below(states) if draw.chance(noise) else usual[cause] for cause in causes]


def _folds(draw: Draw, n_rows: int) -> list[int]:
    """Draw even or uneven folds, not always numbered from 0. Few rows may each have their own."""
    if n_rows <= 8 and draw.chance(0.2):
        return list(range(n_rows))[::-1]
    numbers = draw.pick((0, 1), (0, 1), (0, 1, 2), (5, 2), (7, 0, 3, 1))
    in_turn = [numbers[row % len(numbers)] for row in range(n_rows)]
    at_random = [draw.pick(*numbers) for _ in range(n_rows)]
    return at_random if len(set(at_random)) > 1 and draw.chance(0.5) else in_turn


def _graph(draw: Draw, n: int) -> GraphLists:
    """Draw one of the usual starts, or any graph, with its parents in any order."""
    if draw.chance(0.35):
        return protocol.as_lists(draw.pick(search.empty_graph(n), search.naive_bayes(n)))
    order = draw.order(n).tolist()
    density = draw.pick(0.2, 0.5, 0.8)
    return [[p for p in order[: order.index(node)] if draw.chance(density)] for node in range(n)]


def _beside(a: list[int], b: list[int]) -> list[tuple[int, int]]:
    return list(zip(a, b, strict=True))
