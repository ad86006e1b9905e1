# bnc-ref 0.1.0. Copyright (c) 2026 the bnc-ref contributors. MIT licence.
# To keep your linter off a copy, exclude its folder: in ruff, extend-exclude = ["FOLDER"].
"""Searches over graphs: hill climbing and Algorithm 1 (Halbersberg, Wienreb and Lerner, 2020),
TAN's tree, and ABC-Miner (Salama and Freitas, 2013).

A graph is a tuple of n sorted parent tuples, and node n - 1 is the class. A search never sees
data, only a function that scores a list of graphs. At each step it shows its trace to `watch`.

Where the papers are silent: moves have a fixed order (see `moves`), and of equally good choices
the first is taken (see `first_best`).
"""

from collections.abc import Callable, Iterable, Sequence
from functools import partial, reduce
from itertools import pairwise
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

__all__ = [
    "TOLERANCE", "Graph", "Move", "Search", "Step", "abc_miner", "algorithm_1", "alpha_grid",
    "apply", "arcs", "check_graph", "empty_graph", "first_best", "hill_climb", "moves",
    "naive_bayes", "neighbors", "tan",
]  # fmt: skip

Graph: TypeAlias = tuple[tuple[int, ...], ...]
Scorer: TypeAlias = Callable[[list[Graph]], ArrayLike]  # one number for each graph
Floats: TypeAlias = NDArray[np.float64]
_Path: TypeAlias = list[tuple[int, int]]  # an ant's arcs (parent, child), in the order added

TOLERANCE = 1e-12  # scores this close are equal


class Move(NamedTuple):
    """To "delete", "reverse" or "add" the arc parent -> child, as it points before a reversal."""

    kind: str
    parent: int
    child: int


class Step(NamedTuple):
    """A graph on a search's way, and how many graphs were scored from there."""

    move: Move | None  # what led here; None at the start, and in ABC-Miner
    graph: Graph
    score: float
    n_scored: int


class Search(NamedTuple):
    """The graph that a search ended with, its score, and the way there."""

    graph: Graph
    score: float
    trace: tuple[Step, ...]


# Graphs and moves (Sect. 2)


def empty_graph(n: int) -> Graph:
    """n nodes and no arcs."""
    return ((),) * _whole(n, "n", 1)


def naive_bayes(n: int) -> Graph:
    """The class is each feature's only parent."""
    n = _whole(n, "n", 1)
    return ((n - 1,),) * (n - 1) + ((),)


def arcs(graph: Graph) -> list[tuple[int, int]]:
    """Every (parent, child), in sorted order."""
    return sorted((parent, child) for child, parents in enumerate(graph) for parent in parents)


def check_graph(graph: Iterable[Iterable[int]]) -> Graph:
    """The graph as sorted tuples, or a ValueError if it is no directed acyclic graph."""
    try:
        given = [list(parents) for parents in graph]
    except TypeError:
        raise ValueError(f"a graph is a list of parents for each node, not {graph!r}") from None
    for child, parents in enumerate(given):
        for parent in parents:
            if _whole(parent, f"a parent of node {child}", 0) >= len(given):
                raise ValueError(f"node {child} has parent {parent}, which is out of range")
        if len(set(parents)) < len(parents):
            raise ValueError(f"node {child} has a parent twice: {parents}")
    checked = tuple(tuple(sorted(map(int, parents))) for parents in given)
    if on_cycle := [node for node, above in enumerate(_ancestors(checked)) if above >> node & 1]:
        raise ValueError(f"the graph has a cycle or self-loop through nodes {on_cycle}")
    return checked


def moves(graph: Graph, among: Iterable[tuple[int, int]] | None = None) -> list[Move]:
    """Sect. 2: every deletion, reversal and addition of an arc that leaves the graph acyclic.
    They come in that order, and each kind by child, then by parent. With arcs (parent, child)
    as `among`, only those are added, in the order given."""
    nodes, above = range(len(graph)), _ancestors(graph)
    present = [(p, c) for c in nodes for p in graph[c]]
    pairs = ((p, c) for c in nodes for p in nodes) if among is None else among
    reversible = [(p, c) for p, c in present if not any(above[q] >> p & 1 for q in graph[c])]
    addable = ((p, c) for p, c in pairs if not (p == c or p in graph[c] or above[p] >> c & 1))
    kinds = {"delete": present, "reverse": reversible, "add": addable}
    return [Move(kind, p, c) for kind, own in kinds.items() for p, c in own]


def apply(graph: Graph, move: Move) -> Graph:
    """The graph after one of its `moves`.

    >>> naive_bayes(3), apply(naive_bayes(3), Move("reverse", 2, 0))
    (((2,), (2,), ()), ((), (2,), (0,)))
    """
    kind, parent, child = move
    after = list(graph)
    if kind == "add":
        after[child] = tuple(sorted((*graph[child], parent)))
    elif kind in ("delete", "reverse"):
        after[child] = tuple(p for p in graph[child] if p != parent)
    else:
        raise ValueError(f"a move is to delete, reverse or add, not to {kind!r}")
    if kind == "reverse":
        after[parent] = tuple(sorted((*graph[parent], child)))
    return tuple(after)


def neighbors(graph: Graph) -> list[tuple[Move, Graph]]:
    """Sect. 2: every graph one move away, with its move."""
    graph = check_graph(graph)
    return [(move, apply(graph, move)) for move in moves(graph)]


def _ancestors(graph: Graph) -> list[int]:
    """For each node a set of bits: bit a is 1 if a path leads from a to that node."""
    above, before = [0] * len(graph), None
    while above != before:
        before = above.copy()
        for child, parents in enumerate(graph):
            for parent in parents:
                above[child] |= above[parent] | 1 << parent
    return above


# Hill climbing (Sect. 2) and Algorithm 1 (Sect. 6)


def first_best(scores: ArrayLike) -> int:
    """The tie rule: the index of the first score within TOLERANCE of the lowest."""
    values = np.asarray(scores)
    return int(np.argmax(values <= values.min() + TOLERANCE))


def hill_climb(
    start: Graph, score: Scorer, *, allowed: Callable[[Move], bool] | None = None,
    neighborhood: Callable[[Graph], Iterable[Move]] = moves,
    score_moves: Callable[[Graph, list[Move]], ArrayLike] | None = None,
    watch: Callable[[tuple[Step, ...]], object] = lambda trace: None,
) -> Search:  # fmt: skip
    """Sect. 2: go to the neighbour of lowest score, while that gains more than TOLERANCE.

    A step's candidates are the moves of `neighborhood(graph)` that are `allowed`. `score` takes
    their graphs as one list. `score_moves(graph, moves)` may give the same scores without them.
    """
    graph, move, trace = check_graph(start), None, []
    current = float(_scores(score, [graph])[0])
    while True:
        options = list(filter(allowed, neighborhood(graph)))
        trace.append(Step(move, graph, current, len(options)))
        watch(tuple(trace))
        if score_moves is None:
            scores = _scores(score, [apply(graph, option) for option in options])
        else:
            scores = _scores(partial(score_moves, graph), options)
        if not (scores < current - TOLERANCE).any():
            return Search(graph, current, tuple(trace))
        best = first_best(scores)
        move, graph, current = options[best], apply(graph, options[best]), float(scores[best])


def alpha_grid(n_classes: int) -> list[int]:
    """Algorithm 1's alphas: 2 to M, (M + M^2) / 2, M^2, (M^2 + M^3) / 2 and M^3."""
    m = _whole(n_classes, "n_classes", 2)
    return [*range(2, m + 1), (m + m**2) // 2, m**2, (m**2 + m**3) // 2, m**3]


def algorithm_1(
    alphas: Iterable[float], search: Callable[[float], Search], im: Scorer
) -> tuple[float, Search]:
    """Algorithm 1: search by IM_alpha for each alpha, rising; keep the graph of lowest plain IM."""
    if not (grid := sorted(set(alphas))):
        raise ValueError("the grid of alphas is empty")
    found = [search(alpha) for alpha in grid]
    best = first_best(_scores(im, [result.graph for result in found]))
    return grid[best], found[best]


# TAN and ABC-Miner: naive Bayes, augmented by arcs between features


def tan(information: ArrayLike) -> Graph:
    """Tree-augmented naive Bayes (Sect. 6.3), from the features' I(Xi; Xj | C).

    Chow and Liu's maximum spanning tree, grown from feature 0. Ties go by child, then parent.
    """
    weight = _arc_weights(information, "information")
    graph, in_tree = naive_bayes(len(weight) + 1), np.arange(len(weight)) == 0
    while not in_tree.all():
        crossing = np.outer(~in_tree, in_tree)  # [child, parent]
        child, parent = divmod(first_best(np.where(crossing, -weight.T, np.inf)), len(weight))
        graph, in_tree[child] = apply(graph, Move("add", parent, child)), True
    return graph


def abc_miner(
    heuristic: ArrayLike, quality: Scorer, *, ants: int = 5, iterations: int = 500,
    patience: int = 10, max_parents: int = 3, allowed: Callable[[Move], bool] | None = None,
    seed: int = 0, watch: Callable[[tuple[Step, ...]], object] = lambda trace: None,
) -> Search:  # fmt: skip
    """ABC-Miner (Salama and Freitas, Sect. 2): an ant colony maximises a quality Q in [0, 1].

    heuristic[i, j] is the appeal of the arc from feature i to feature j. The colony stops after
    `iterations`, or once the iteration's best Q is unchanged `patience` times running.
    The trace holds each iteration's best, after local search; the result is the best of those.
    """
    eta = _arc_weights(heuristic, "heuristic")
    ants, patience = _whole(ants, "ants", 1), _whole(patience, "patience", 1)
    bits = np.random.PCG64(_whole(seed, "seed", 0))
    exists = ~np.eye(len(eta), dtype=bool)  # the construction graph
    for i, j in np.argwhere(exists).tolist():
        exists[i, j] = allowed is None or allowed(Move("add", i, j))
    limits = range(min(1, _whole(max_parents, "max_parents", 0)), max_parents + 1)
    tau, tau_limit = exists / max(exists.sum(), 1), np.full(len(limits), 1 / len(limits))

    trace: list[Step] = []
    for _ in range(_whole(iterations, "iterations", 1)):
        choices = [_roulette(tau_limit, bits) for _ in range(ants)]
        paths = [_construct(tau * eta, exists, limits[k], bits) for k in choices]
        q = _qualities(quality, [_augmented(len(eta), path) for path in paths])
        ant = first_best(-q)
        path, q_best = _local_search(len(eta), paths[ant], float(q[ant]), quality)
        tau = _deposit(tau, path, q_best)
        tau_limit = _deposit(tau_limit, [choices[ant]], q_best)
        trace.append(Step(None, _augmented(len(eta), path), q_best, ants + len(paths[ant])))
        watch(tuple(trace))
        recent = [step.score for step in trace[-patience - 1 :]]
        if len(recent) > patience and all(abs(a - b) <= TOLERANCE for a, b in pairwise(recent)):
            break
    best = trace[first_best([-step.score for step in trace])]
    return Search(best.graph, best.score, tuple(trace))


def _construct(weight: Floats, exists: NDArray[np.bool_], k: int, bits: np.random.PCG64) -> _Path:
    """One ant: add arcs by roulette on `weight` until each one left would close a cycle or give
    a feature more than k parents. Arcs of weight 0 come last, with equal chances."""
    valid, reaches, path = exists & (k > 0), np.eye(len(weight), dtype=bool), []
    n_parents = [0] * len(weight)
    while valid.any():
        appeal = weight * valid
        parent, child = divmod(_roulette(appeal if appeal.any() else valid, bits), len(weight))
        path.append((parent, child))
        n_parents[child] += 1
        reaches |= reaches[:, parent, None] & reaches[child]
        valid &= ~reaches.T
        valid[parent if n_parents[child] < k else slice(None), child] = False
    return path


def _local_search(n_features: int, path: _Path, q: float, quality: Scorer) -> tuple[_Path, float]:
    """From the last arc to the first: an arc goes if the quality does not fall without it."""
    graph = _augmented(n_features, path)
    for arc in path[::-1]:
        without = apply(graph, Move("delete", *arc))
        q_without = float(_qualities(quality, [without])[0])
        if q_without >= q - TOLERANCE:
            graph, path, q = without, [other for other in path if other != arc], q_without
    return path, q


def _deposit(tau: Floats, used: Sequence[Any], q: float) -> Floats:
    """Multiply the pheromone at each place used by 1 + Q/2. Rescaling is the evaporation."""
    tau = tau.copy()
    for place in used:
        tau[place] *= 1 + q / 2
    return tau / (tau.sum() or 1)


def _roulette(weights: NDArray[Any], bits: np.random.PCG64) -> int:
    """A flat index, drawn in proportion to its weight. Raw bits are the same in every numpy."""
    edges = weights.cumsum()
    return int((edges / edges[-1]).searchsorted((bits.random_raw() >> 11) / 2**53, side="right"))


def _augmented(n: int, path: _Path) -> Graph:
    """Naive Bayes on n features, with these arcs added."""
    return reduce(apply, [Move("add", *arc) for arc in path], naive_bayes(n + 1))


# Input checks


def _scores(score: Callable[[Any], ArrayLike], graphs: list[Any]) -> Floats:
    scores = np.asarray(score(graphs) if graphs else [], dtype=np.float64)
    if scores.shape != (len(graphs),):
        raise ValueError(f"expected one score for each of {len(graphs)} graphs, not {scores.shape}")
    if np.isnan(scores).any():
        raise ValueError(f"the score or loss of {graphs[int(np.isnan(scores).argmax())]} is NaN")
    return scores


def _qualities(quality: Scorer, graphs: list[Graph]) -> Floats:
    q = _scores(quality, graphs)
    if q.min() < -TOLERANCE or q.max() > 1 + TOLERANCE:
        raise ValueError(f"a quality must lie in [0, 1], but these are {q.tolist()}")
    return q


def _arc_weights(weights: ArrayLike, what: str) -> Floats:
    w = np.asarray(weights, dtype=np.float64)
    if w.ndim != 2 or len(w) != len(w.T) or not (np.isfinite(w) & (w >= 0)).all():
        raise ValueError(f"{what} must be a square matrix of finite numbers, none negative")
    return w


def _whole(value: int, what: str, least: int) -> int:
    if isinstance(value, bool) or not isinstance(value, int | np.integer) or value < least:
        raise ValueError(f"{what} must be a whole number of at least {least}, not {value!r}")
    return int(value)
