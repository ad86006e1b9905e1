"""Searches over graphs: hill climbing and Algorithm 1 (Halbersberg, Wienreb and Lerner, 2020),
TAN's tree, and ABC-Miner (Salama and Freitas, 2013).

A graph is a tuple of n sorted parent tuples, and node n - 1 is the class. You may also give one as
lists, in any order, as JSON does. A search never sees data, only a function that scores a list of
graphs. At each step it shows its trace to `watch`.

Where the papers are silent: moves have a fixed order (see `moves`), and of equally good choices
the first is taken (see `first_best`).

Part of bnc-ref. Copyright (c) 2026 the bnc-ref contributors. MIT licence.
"""

from collections.abc import Callable, Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

__version__ = "2.1.0"
__all__ = [
    "TOLERANCE",
    "Graph",
    "Move",
    "Search",
    "Step",
    "abc_miner",
    "algorithm_1",
    "alpha_grid",
    "apply",
    "arcs",
    "candidates",
    "check_graph",
    "check_moves",
    "empty_graph",
    "first_best",
    "hill_climb",
    "moves",
    "naive_bayes",
    "neighbors",
    "tan",
]

Graph: TypeAlias = tuple[tuple[int, ...], ...]
GraphLike: TypeAlias = Sequence[Sequence[int]]
ScoreGraphs: TypeAlias = Callable[[list[Graph]], ArrayLike]  # one number for each graph
Floats: TypeAlias = NDArray[np.float64]
_Arc: TypeAlias = tuple[int, int]  # (parent, child)
_Path: TypeAlias = list[_Arc]  # an ant's arcs, in the order added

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


def arcs(graph: GraphLike) -> list[tuple[int, int]]:
    """Every (parent, child), in sorted order."""
    return sorted((parent, child) for child, parents in enumerate(graph) for parent in parents)


def moves(graph: GraphLike, among: Iterable[tuple[int, int]] | None = None) -> list[Move]:
    """Sect. 2: every deletion, reversal and addition of an arc that leaves the graph acyclic.

    They come in that order, and each kind by child, then by parent. With arcs (parent, child)
    as `among`, only those are added, in the order given.
    """
    nodes = range(len(graph))
    above = _ancestors(graph)
    present = [(parent, child) for child in nodes for parent in sorted(graph[child])]
    if among is None:
        among = [(parent, child) for child in nodes for parent in nodes]

    deletions = [Move("delete", i, j) for i, j in present]
    reversals = [Move("reverse", i, j) for i, j in present if _can_reverse(graph, above, i, j)]
    additions = [Move("add", i, j) for i, j in among if _can_add(graph, above, i, j)]
    return deletions + reversals + additions


def _can_reverse(graph: GraphLike, above: list[set[int]], parent: int, child: int) -> bool:
    """Whether no other path joins the two ends of this arc."""
    return not any(parent in above[other] for other in graph[child])


def _can_add(graph: GraphLike, above: list[set[int]], parent: int, child: int) -> bool:
    """Whether the arc is new, and no path leads back from the child to the parent."""
    return parent != child and parent not in graph[child] and child not in above[parent]


def apply(graph: GraphLike, move: Move) -> Graph:
    """The graph after one of its `moves`. For speed, it is not checked that the move is one.

    >>> naive_bayes(3), apply(naive_bayes(3), Move("reverse", 2, 0))
    (((2,), (2,), ()), ((), (2,), (0,)))
    """
    kind, parent, child = move
    after = list(graph)
    if kind == "add":
        after[child] = (*graph[child], parent)
    elif kind in ("delete", "reverse"):
        after[child] = [other for other in graph[child] if other != parent]
    else:
        raise ValueError(f"a move is to delete, reverse or add, not to {kind!r}")
    if kind == "reverse":
        after[parent] = (*graph[parent], child)
    return tuple(map(tuple, map(sorted, after)))


def neighbors(graph: GraphLike) -> list[tuple[Move, Graph]]:
    """Sect. 2: every graph one move away, with its move.

    This is the definition. A search takes a faster way, which is tested against it: it scores
    just the `candidates`, and builds no graph for them if it has `score_moves`.
    """
    graph = check_graph(graph)
    return [(move, apply(graph, move)) for move in moves(graph)]


def candidates(
    graph: GraphLike,
    max_parents: int | None = None,
    *,
    neighborhood: Callable[[Graph], Iterable[Move]] | None = None,
) -> list[Move]:
    """The `moves` that are worth scoring: those that change a factor of Eq. 1 that contains the
    class. No other move can change a prediction.

    max_parents   leaves out the moves that would give a node more parents, not counting the class
    neighborhood  which of a graph's `moves` to choose from, and in what order; by default all

    >>> len(moves(empty_graph(20))), len(candidates(empty_graph(20)))
    (380, 38)
    """
    graph = check_graph(graph)
    if max_parents is not None:
        _whole(max_parents, "max_parents", 0)
    if neighborhood is None:
        options = moves(graph)
    else:
        options = check_moves(graph, neighborhood(graph), what="the moves of neighborhood")

    class_node = len(graph) - 1
    with_class = {i for i, parents in enumerate(graph) if class_node in (i, *parents)}
    full = {i for i, parents in enumerate(graph) if _is_full(parents, class_node, max_parents)}

    def is_candidate(move: Move) -> bool:
        kind, parent, child = move
        if kind == "delete":
            return child in with_class
        if kind == "add":
            return parent == class_node or (child in with_class and child not in full)
        # A reversal changes the factors of both nodes, and it is the parent that gains a parent.
        changes_a_factor = child in with_class or parent in with_class
        return child == class_node or (changes_a_factor and parent not in full)

    return list(filter(is_candidate, options))


def _is_full(parents: tuple[int, ...], class_node: int, max_parents: int | None) -> bool:
    """Whether a node with these parents has no room for one more feature."""
    return max_parents is not None and len(set(parents) - {class_node}) >= max_parents


def _ancestors(graph: GraphLike) -> list[set[int]]:
    """For each node, the nodes from which a path leads to it."""
    above = [set(parents) for parents in graph]
    for node, found in enumerate(above):
        waiting = list(found)
        while waiting:
            other = waiting.pop()
            new = above[other] - found
            found |= new
            if other > node:  # an earlier node's set is already complete
                waiting += new
    return above


# Hill climbing (Sect. 2) and Algorithm 1 (Sect. 6)


def first_best(scores: ArrayLike) -> int:
    """The tie rule: the index of the first score within TOLERANCE of the lowest."""
    _check_unmasked(scores, "scores")
    values = np.asarray(scores)
    lowest = values.min()
    if lowest != lowest:
        raise ValueError("one of the scores is NaN")
    return int(np.argmax(values <= lowest + TOLERANCE))


def hill_climb(
    start: GraphLike,
    score: ScoreGraphs,
    *,
    allowed: Callable[[Move], bool] | None = None,
    neighborhood: Callable[[Graph], Iterable[Move]] = moves,
    score_moves: Callable[[Graph, list[Move]], ArrayLike] | None = None,
    watch: Callable[[tuple[Step, ...]], object] = lambda trace: None,
) -> Search:
    """Sect. 2: go to the neighbour of lowest score, while that gains more than TOLERANCE.

    A step's options are the moves of `neighborhood(graph)` that are `allowed`. `score` takes
    their graphs as one list. `score_moves(graph, moves)` may give the same scores without them.
    """
    graph = check_graph(start)
    current = float(_check_scores(score([graph]), [graph])[0])
    move = None
    trace = []
    while True:
        options = list(filter(allowed, neighborhood(graph)))
        trace.append(Step(move, graph, current, len(options)))
        watch(tuple(trace))
        if not options:
            break
        if score_moves is None:
            graphs = [apply(graph, option) for option in options]
            scores = _check_scores(score(graphs), graphs)
        else:
            scores = _check_scores(score_moves(graph, options), options)
        if scores.min() >= current - TOLERANCE:
            break
        best = first_best(scores)
        move = options[best]
        graph = apply(graph, move)
        current = float(scores[best])
    return Search(graph, current, tuple(trace))


def alpha_grid(n_classes: int) -> list[int]:
    """Algorithm 1's alphas: 2 to M, (M + M^2) / 2, M^2, (M^2 + M^3) / 2 and M^3."""
    m = _whole(n_classes, "n_classes", 2)
    return [*range(2, m + 1), (m + m**2) // 2, m**2, (m**2 + m**3) // 2, m**3]


def algorithm_1(
    alphas: Iterable[float], search: Callable[[float], Search], im: ScoreGraphs
) -> tuple[float, Search]:
    """Algorithm 1: search by IM_alpha for each alpha, and keep the graph of lowest plain IM.

    `search(alpha)` runs one search, and `im(graphs)` gives the plain IM of each graph found. The
    alphas are tried in rising order, so the lowest wins a tie. It is returned with its search.
    The paper's text says "maximizes", but by Eq. 16 the best classifier has the lowest IM.
    """
    _check_unmasked(alphas, "alphas")
    grid = sorted(set(alphas))
    if not grid:
        raise ValueError("the grid of alphas is empty")
    searches = [search(alpha) for alpha in grid]
    graphs = [found.graph for found in searches]
    best = first_best(_check_scores(im(graphs), graphs))
    return grid[best], searches[best]


# TAN and ABC-Miner: naive Bayes, augmented by arcs between features


def tan(information: ArrayLike) -> Graph:
    """Tree-augmented naive Bayes (Sect. 6.3), from the features' I(Xi; Xj | C).

    Chow and Liu's maximum spanning tree, grown from feature 0. Ties go by child, then parent.
    """
    weight = _check_weights(information, "information")
    n_features = len(weight)
    graph = naive_bayes(n_features + 1)
    in_tree = np.arange(n_features) == 0
    while not in_tree.all():
        crossing = np.outer(~in_tree, in_tree)  # [child, parent]
        heaviest = first_best(np.where(crossing, -weight.T, np.inf))
        child, parent = divmod(heaviest, n_features)
        graph = apply(graph, Move("add", parent, child))
        in_tree[child] = True
    return graph


def abc_miner(
    heuristic: ArrayLike,
    quality: ScoreGraphs,
    *,
    ants: int = 5,
    iterations: int = 500,
    patience: int = 10,
    max_parents: int = 3,
    allowed: Callable[[Move], bool] | None = None,
    seed: int = 0,
    watch: Callable[[tuple[Step, ...]], object] = lambda trace: None,
) -> Search:
    """ABC-Miner (Salama and Freitas, Sect. 2): an ant colony maximises a quality Q in [0, 1].

    heuristic[i, j] is the appeal of the arc from feature i to feature j. The colony stops after
    `iterations`, or once the iteration's best Q is unchanged `patience` times running.
    The trace holds each iteration's best, after local search; the result is the best of those.
    """
    eta = _check_weights(heuristic, "heuristic")
    ants = _whole(ants, "ants", 1)
    iterations = _whole(iterations, "iterations", 1)
    patience = _whole(patience, "patience", 1)
    max_parents = _whole(max_parents, "max_parents", 0)
    bits = np.random.PCG64(_whole(seed, "seed", 0))

    n_features = len(eta)
    exists = ~np.eye(n_features, dtype=bool)  # the construction graph: the arcs an ant may add
    for i, j in np.argwhere(exists).tolist():
        exists[i, j] = allowed is None or allowed(Move("add", i, j))
    limits = list(range(1, max_parents + 1)) or [0]  # each ant draws its own limit on parents
    tau = exists / max(exists.sum(), 1)  # the pheromone on each arc
    tau_limit = np.full(len(limits), 1 / len(limits))  # and on each limit

    trace: list[Step] = []
    while len(trace) < iterations and not _has_settled(trace, patience):
        choices = [_roulette(tau_limit, bits) for _ in range(ants)]
        paths = [_construct(tau * eta, exists, limits[choice], bits) for choice in choices]
        q = _qualities(quality, [_augmented(n_features, path) for path in paths])
        ant = first_best(-q)
        path, q_best = _local_search(n_features, paths[ant], float(q[ant]), quality)
        tau = _deposit(tau, path, q_best)
        tau_limit = _deposit(tau_limit, [choices[ant]], q_best)
        trace.append(Step(None, _augmented(n_features, path), q_best, ants + len(paths[ant])))
        watch(tuple(trace))
    best = trace[first_best([-step.score for step in trace])]
    return Search(best.graph, best.score, tuple(trace))


def _construct(
    weight: Floats, exists: NDArray[np.bool_], limit: int, bits: np.random.PCG64
) -> _Path:
    """One ant: add arcs by roulette on `weight` until each one left would close a cycle or give
    a feature more than `limit` parents. Arcs of weight 0 come last, with equal chances."""
    n_features = len(weight)
    valid = exists & (limit > 0)  # [parent, child]
    reaches = np.eye(n_features, dtype=bool)  # [i, j]: j is i, or a path leads from i to j
    n_parents = [0] * n_features
    path = []
    while valid.any():
        appeal = weight * valid
        if not appeal.any():
            appeal = valid.astype(np.float64)
        parent, child = divmod(_roulette(appeal, bits), n_features)
        path.append((parent, child))

        valid[parent, child] = False
        reaches |= reaches[:, parent, None] & reaches[child]
        valid &= ~reaches.T
        n_parents[child] += 1
        if n_parents[child] == limit:
            valid[:, child] = False
    return path


def _local_search(
    n_features: int, path: _Path, q: float, quality: ScoreGraphs
) -> tuple[_Path, float]:
    """From the last arc to the first: an arc goes if the quality does not fall without it."""
    graph = _augmented(n_features, path)
    kept = list(path)
    for arc in reversed(path):
        without = apply(graph, Move("delete", *arc))
        q_without = float(_qualities(quality, [without])[0])
        if q_without >= q - TOLERANCE:
            kept.remove(arc)
            graph = without
            q = q_without
    return kept, q


def _deposit(tau: Floats, used: Sequence[_Arc] | Sequence[int], q: float) -> Floats:
    """Multiply the pheromone at each place used by 1 + Q/2. Rescaling is the evaporation."""
    tau = tau.copy()
    for place in used:
        tau[place] *= 1 + q / 2
    return tau / (tau.sum() or 1)


def _has_settled(trace: list[Step], patience: int) -> bool:
    """Whether each of the last `patience` iterations had the quality of the one before it."""
    recent = [step.score for step in trace[-patience - 1 :]]
    return len(recent) > patience and all(abs(a - b) <= TOLERANCE for a, b in pairwise(recent))


def _roulette(weights: Floats, bits: np.random.PCG64) -> int:
    """A flat index, drawn in proportion to its weight. Raw bits are the same in every numpy."""
    uniform = (bits.random_raw() >> 11) / 2**53
    edges = weights.cumsum()
    return int((edges / edges[-1]).searchsorted(uniform, side="right"))


def _augmented(n_features: int, path: _Path) -> Graph:
    """Naive Bayes on the features, with these arcs added."""
    graph = [list(parents) for parents in naive_bayes(n_features + 1)]
    for parent, child in path:
        graph[child].append(parent)
    return tuple(tuple(sorted(parents)) for parents in graph)


def _qualities(quality: ScoreGraphs, graphs: list[Graph]) -> Floats:
    q = _check_scores(quality(graphs), graphs)
    if q.min() < -TOLERANCE or q.max() > 1 + TOLERANCE:
        raise ValueError(f"a quality must lie in [0, 1], but these are {q.tolist()}")
    return q


# Input checks


def check_graph(graph: Iterable[Iterable[int]]) -> Graph:
    """The graph as sorted tuples, or a ValueError if it is no directed acyclic graph."""
    try:
        given = [list(parents) for parents in graph]
    except TypeError:
        raise ValueError(f"a graph is a list of parents for each node, not {graph!r}") from None
    for child, parents in enumerate(given):
        for parent in parents:
            if type(parent) is not int or parent < 0:
                _whole(parent, f"a parent of node {child}", 0)
            if parent >= len(given):
                raise ValueError(f"node {child} has parent {parent}, which is out of range")
        if len(set(parents)) < len(parents):
            raise ValueError(f"node {child} has a parent twice: {parents}")
    checked = tuple(tuple(sorted(map(int, parents))) for parents in given)
    on_cycle = [node for node, above in enumerate(_ancestors(checked)) if node in above]
    if on_cycle:
        raise ValueError(f"the graph has a cycle or self-loop through nodes {on_cycle}")
    return checked


def check_moves(graph: GraphLike, given: Iterable[Move], *, what: str = "the moves") -> list[Move]:
    """The moves as `Move`s of plain integers, or a ValueError if one is not in `moves(graph)`.
    The error calls them `what`."""
    graph = check_graph(graph)
    nodes = range(len(graph))
    above = _ancestors(graph)

    def checked(move: Move) -> Move:
        reason = "give a list of (kind, parent, child), with nodes of this graph"
        if (
            isinstance(move, (tuple, list))
            and len(move) == 3
            and move[1] in nodes
            and move[2] in nodes
        ):
            if type(move) is not Move or type(move[1]) is not int or type(move[2]) is not int:
                move = Move(move[0], int(move[1]), int(move[2]))
            reason = fault(*move)
            if not reason:
                return move
        raise ValueError(f"{what} must be among search.moves(graph), not {move!r}: {reason}")

    def fault(kind: str, parent: int, child: int) -> str:
        if kind == "add":
            return "" if _can_add(graph, above, parent, child) else "it is there, or closes a cycle"
        if kind not in ("delete", "reverse"):
            return "a move is to delete, reverse or add"
        if parent not in graph[child]:
            return "the graph has no such arc"
        if kind == "reverse" and not _can_reverse(graph, above, parent, child):
            return "it closes a cycle"
        return ""

    return [checked(move) for move in given]


def _check_scores(given: ArrayLike, scored: Sequence[Graph] | Sequence[Move]) -> Floats:
    _check_unmasked(given, "the list of scores")
    scores = np.asarray(given, dtype=np.float64)
    if scores.shape != (len(scored),):
        raise ValueError(f"expected one score for each of {len(scored)} graphs, not {scores.shape}")
    if np.isnan(scores).any():
        raise ValueError(f"the score or loss of {scored[int(np.isnan(scores).argmax())]} is NaN")
    return scores


def _check_weights(weights: ArrayLike, what: str) -> Floats:
    _check_unmasked(weights, what)
    w = np.asarray(weights, dtype=np.float64)
    if w.ndim != 2 or len(w) != len(w.T) or not (np.isfinite(w) & (w >= 0)).all():
        raise ValueError(f"{what} must be a square matrix of finite numbers, none negative")
    return w


def _check_unmasked(values: object, what: str) -> None:
    """numpy's conversions drop a mask, and the cells under it would be read as data."""
    if isinstance(values, np.ma.MaskedArray) and np.ma.is_masked(values):
        raise ValueError(f"{what} has masked cells; fill them in, or leave them out")
    if isinstance(values, list | tuple) and not set(map(type, values)) <= {int, float}:
        for item in values:  # such as the rows of a masked array
            _check_unmasked(item, what)


def _whole(value: int, what: str, least: int) -> int:
    if isinstance(value, bool) or not isinstance(value, (int, np.integer)) or value < least:
        raise ValueError(f"{what} must be a whole number of at least {least}, not {value!r}")
    return int(value)
