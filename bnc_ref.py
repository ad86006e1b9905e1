# bnc-ref 0.1.0. Copyright (c) 2026 the bnc-ref contributors. MIT licence.
# To keep your linter off a copy, exclude its folder: in ruff, extend-exclude = ["FOLDER"].
"""Bayesian network classifiers, learned by a cross-validated confusion-matrix score
(Halbersberg, Wienreb and Lerner, 2020; Salama and Freitas, 2013).

`data` is an (N, n) array of codes from 0, with the class last; `X` is the same without the class.

>>> data = [[a, b, a ^ b] for a in (0, 1) for b in (0, 1)] * 10
>>> learn(data).network.predict([[0, 1], [1, 1]]).tolist()
[1, 0]

The file reads downward as Sect. 2 does: parameters, Eq. 1 to 4, and the search. You can stop
there. After that come the input checks, and `Scorer`, which gets Eq. 4's results faster.
"""

import math
import numbers
import statistics
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cache, lru_cache, partial
from itertools import combinations
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

if __spec__ and __spec__.parent:  # installed, or copied into a package
    from . import datasets, measures, search
else:  # loose in one folder
    import datasets, measures, search  # type: ignore[import-not-found, no-redef, unused-ignore]  # noqa

__version__ = "0.1.0"
__all__ = [
    "CLASS_TOLERANCE", "Learned", "Network", "Scorer", "cll", "conditional_mi", "cv_confusion",
    "datasets", "fit", "learn", "learn_abc_miner", "learn_tan", "measures", "rmcv", "search",
]  # fmt: skip

Ints: TypeAlias = NDArray[np.int64]
Floats: TypeAlias = NDArray[np.float64]
Graph: TypeAlias = tuple[tuple[int, ...], ...]  # each node's parents
Sizes: TypeAlias = Sequence[int] | None  # each column's states; None is its highest code plus 1
_Watch: TypeAlias = Callable[[float, tuple[search.Step, ...]], object]

CLASS_TOLERANCE = 1e-9  # classes whose log probabilities are this close are tied
_MAX_STATES = 10**9  # of a feature; rows x states then fits in 64 bits
_MAX_VARIABLES = 500  # in a search, whose step scores n^2 moves


# Parameters (Sect. 2)


def count(rows: Ints, training: Ints, times: Ints | None = None) -> Floats:
    """For each of `rows`, how many training rows equal it. Row j may count `times[j]` times.

    >>> count(np.array([[0, 1], [1, 1]]), training=np.array([[0, 1], [1, 0], [0, 1]])).tolist()
    [2.0, 0.0]
    """
    state, each = _group(np.vstack([training, rows]))
    by_state = np.bincount(state[: len(training)], weights=times, minlength=len(each))
    return by_state[state[len(training) :]].astype(np.float64)


def theta(n_family: NDArray[Any], n_parents: NDArray[Any], r: int, pseudocount: float) -> Floats:
    """P(x_i | pa_i) = (N(x_i, pa_i) + a) / (N(pa_i) + r a), where X_i has r states.

    A pseudocount a = 0 is the paper's maximum likelihood. Parents never seen give 1 / r.
    Counts become probabilities here alone, so an edit changes both prediction and the search.
    """
    a = np.where(n_parents > 0, pseudocount, 1.0)
    return np.asarray((n_family + a) / (n_parents + r * a))


def _group(rows: Ints) -> tuple[Ints, Ints]:
    """Give equal rows the same `state`, a number below N that rises in the rows' sorted order.
    `each` holds one row for each number: row 0, if no row has that number."""
    state, size = np.zeros(len(rows), dtype=np.int64), min(len(rows), 1)
    for column in rows.T:
        r = int(column.max(initial=0)) + 1
        state, size = state * r + column, size * r
        if size > len(rows):  # more states than rows: keep those that occur
            seen, state = np.unique(state, return_inverse=True)
            size = len(seen)
    each = np.zeros(size, dtype=np.int64)
    each[state] = np.arange(len(rows))
    return state, each


# The classifier (Eq. 1 and 2)


@dataclass(frozen=True, eq=False)
class Network:
    """A graph and the counts behind its parameters. Make one with `fit`.

    A node's family is its parents, then itself. Node i's family was seen in the states
    `states[i]`, in sorted order, `counts[i]` times. States never seen take no room.
    """

    graph: Graph
    cardinalities: tuple[int, ...]
    pseudocount: float
    states: tuple[Ints, ...] = field(repr=False)
    counts: tuple[Ints, ...] = field(repr=False)

    def theta(self, node: int, states: ArrayLike) -> Floats:
        """P(X_i | PA(X_i)) of Eq. 1, for each row (parents..., node) of `states`."""
        r = [self.cardinalities[i] for i in (*self.graph[node], node)]
        rows, seen = _check_codes(states, "states", r), self.states[node]
        n_family = count(rows, seen, self.counts[node])
        n_parents = count(rows[:, :-1], seen[:, :-1], self.counts[node])
        return theta(n_family, n_parents, r[-1], self.pseudocount)

    def table(self, node: int) -> Floats:
        """All of P(X_i | PA(X_i)), with an axis for each parent, and the node's own last."""
        shape = [self.cardinalities[i] for i in (*self.graph[node], node)]
        if (cells := math.prod(shape)) > 10**6:
            raise ValueError(f"node {node}'s table has {cells} cells, and the limit is a million")
        return self.theta(node, np.indices(shape).reshape(-1, cells).T).reshape(shape)

    def predict(self, X: ArrayLike) -> Ints:
        """argmax over c of P(C = c | v'), as in Eq. 4. The lowest class wins a tie."""
        return _argmax(self._log_joint(X), CLASS_TOLERANCE)

    def predict_proba(self, X: ArrayLike) -> Floats:
        """P(C = c | v'), in shape (N, M): Eq. 1, normalised over the classes."""
        log_joint = self._log_joint(X)
        joint = np.exp(log_joint - log_joint.max(axis=0))
        return np.asarray(joint / joint.sum(axis=0)).T

    def _log_joint(self, X: ArrayLike) -> Floats:
        """Eq. 1 in logs, for each class and row (M, N): the product of P(X_i | PA(X_i)) over i.

        Factors without the class cancel in P(C | v'), so they are left out. Zero factors are
        counted apart, and the classes with the fewest remain: some class always does.
        """
        rows = _check_codes(X, "X", self.cardinalities[:-1])
        log_product = np.zeros((self.cardinalities[-1], len(rows)))
        zeros = np.zeros(log_product.shape, dtype=np.int32)
        for node in _class_factors(self.graph):  # multiply by the factor of X_i = node
            factor, state = self._factor(node, rows)
            for c, p in enumerate(factor):
                log_product[c] += np.log(np.where(p > 0, p, 1))[state]
                if not (p > 0).all():
                    zeros[c] += ~(p > 0)[state]
        return np.where(zeros == zeros.min(axis=0), log_product, -np.inf)

    def _factor(self, node: int, rows: Ints) -> tuple[Floats, Ints]:
        """`theta` for each class and each state of the family's features, and each row's state."""
        family, c, m = (*self.graph[node], node), len(self.graph) - 1, self.cardinalities[-1]
        state, each = _group(rows[:, [i for i in family if i != c]])
        row, label = np.tile(each, m), np.arange(m).repeat(len(each))  # each state with each class
        states = np.array([label if i == c else rows[row, i] for i in family]).T
        return self.theta(node, states).reshape(m, len(each)), state


def _class_factors(graph: Graph) -> list[int]:
    """The nodes whose factor in Eq. 1 contains the class: its children, and itself."""
    c = len(graph) - 1
    return [node for node, parents in enumerate(graph) if node == c or c in parents]


def _argmax(log_joint: NDArray[Any], tolerance: float) -> Ints:
    """For each column of (M, N), the lowest class within the tolerance of the best."""
    m, tied = len(log_joint), log_joint >= log_joint.max(axis=0) - tolerance
    countdown = np.arange(m, 0, -1, dtype=np.min_scalar_type(m))[:, None]
    return m - np.asarray((tied * countdown).max(axis=0), np.int64)  # a fast tied.argmax(axis=0)


def fit(
    graph: Graph, data: ArrayLike, *, cardinalities: Sizes = None, pseudocount: float = 0.0
) -> Network:
    """Learn a graph's parameters (Sect. 2): count the states of each node's family."""
    rows, r = _check_data(data, cardinalities)
    graph, states, counts = _check_graph(graph, len(r)), [], []
    for node, parents in enumerate(graph):
        family = rows[:, [*parents, node]]
        state, each = _group(family)
        times = np.bincount(state, minlength=len(each))
        states.append(family[each[times > 0]].astype(np.int64))
        counts.append(times[times > 0])
    return Network(graph, r, _check_pseudocount(pseudocount), tuple(states), tuple(counts))


def cll(network: Network, data: ArrayLike) -> float:
    """Conditional log likelihood (Eq. 2): sum of log P(c_i | v'_i). It is -inf if one P is 0."""
    rows = _check_codes(data, "data", network.cardinalities)
    log_joint = network._log_joint(rows[:, :-1])
    log_posterior = log_joint - np.logaddexp.reduce(log_joint, axis=0)
    return float(log_posterior[rows[:, -1], range(len(rows))].sum())


# Risk minimisation by cross-validation (Eq. 3 and 4)


def cv_confusion(
    graph: Graph, data: ArrayLike, folds: ArrayLike,
    *, cardinalities: Sizes = None, pseudocount: float = 0.0, seed: int = 0,
) -> Ints:  # fmt: skip
    """The confusion matrix behind Eq. 4: for each fold D_k, fit on D less D_k and predict D_k.

    `folds` is K, for stratified folds drawn from `seed`, or one fold number for each row.
    """
    rows, r = _check_data(data, cardinalities)
    fold, predicted = _check_folds(folds, rows, seed), np.empty(len(rows))
    for k in np.unique(fold):
        network = fit(graph, rows[fold != k], cardinalities=r, pseudocount=pseudocount)
        predicted[fold == k] = network.predict(rows[fold == k, :-1])
    return measures.confusion_matrix(rows[:, -1], predicted, r[-1])


def rmcv(
    graph: Graph, data: ArrayLike, folds: ArrayLike,
    *, cardinalities: Sizes = None, pseudocount: float = 0.0, seed: int = 0,
) -> float:  # fmt: skip
    """RMCV (Eq. 4): the mean of the 0/1 loss (Eq. 3) over all N held-out predictions."""
    confusion = cv_confusion(
        graph, data, folds, cardinalities=cardinalities, pseudocount=pseudocount, seed=seed
    )
    loss = 1 - np.eye(len(confusion))  # Eq. 3: 0 where the prediction is the true class, else 1
    return float((loss * confusion).sum() / confusion.sum())


# Structure learning (Sect. 2 and 6)


@dataclass(frozen=True, eq=False)
class Learned:
    """The result of a search.

    network    the graph, fitted on all rows
    alpha      Algorithm 1's choice; None unless the measure was IM_alpha
    confusion  the graph's `cv_confusion` on `folds`, which has one number for each row
    trace      the winning search, step by step
    searches   for each alpha that Algorithm 1 tried: (alpha, its graph, that graph's plain IM)
    """

    network: Network
    alpha: float | None
    confusion: Ints = field(repr=False)
    folds: Ints = field(repr=False)
    trace: tuple[search.Step, ...] = field(repr=False)
    searches: tuple[tuple[float, Graph, float], ...] = field(default=(), repr=False)

    @property
    def graph(self) -> Graph:
        return self.network.graph


def learn(
    data: ArrayLike, *, measure: str = "im_alpha",
    loss: Callable[[Ints], float] | None = None, alpha: float | Iterable[float] | None = None,
    start: str | Graph | Sequence[str | Graph] = "naive_bayes",
    folds: ArrayLike = 4, cardinalities: Sizes = None, pseudocount: float = 0.0,
    ordinal: bool = True, max_parents: int | None = None,
    allowed: Callable[[search.Move], bool] | None = None,
    neighborhood: Callable[[Graph], Iterable[search.Move]] | None = None,
    literal: bool = False, seed: int = 0, watch: _Watch = lambda alpha, trace: None,
) -> Learned:  # fmt: skip
    """The RMCV algorithm (Sect. 2) by any measure, and for IM_alpha its wrapper, Algorithm 1.

    measure       one of `measures.NAMES`, negated if higher is better; "acc" searches by RMCV
    loss          instead of a measure, a function of one (M, M) matrix, to be minimised
    alpha         None for Algorithm 1's grid, one number, or another grid
    start         "empty", "naive_bayes", a graph, or a list of these to keep the best of
    folds         K, or one fold number for each row; they stay fixed for the whole search
    ordinal       False for classes without an order: every error severity is then 0
    max_parents   the most parents that a node may have, not counting the class
    allowed       a predicate on a `search.Move`, to require or forbid arcs
    neighborhood  which of a graph's `search.moves` to try, and in what order; by default all
    literal       True scores each graph by `cv_confusion` itself: the same way, far more slowly
    watch         called at each step with alpha (1 for other measures) and the trace so far
    """
    scorer = Scorer(data, folds, cardinalities=cardinalities, pseudocount=pseudocount, seed=seed)
    rows, fold, r = scorer._rows, scorer._fold, scorer._r  # the input, checked
    starts = _check_starts(start, len(r), max_parents)
    alphas = _check_alphas(measure, loss, alpha, r[-1], default="im_alpha")
    slow = partial(cv_confusion, data=rows, folds=fold, cardinalities=r, pseudocount=pseudocount)
    confusion = cache(slow) if literal else scorer._rebase  # a graph's matrix, the same either way
    remembered = lru_cache(64 if neighborhood is None else 0)  # the climbs meet the same graphs
    candidates = remembered(partial(_candidates, neighborhood, max_parents, {}))

    def climb(alpha: float) -> search.Search:
        losses = partial(_losses, measure, loss, alpha, ordinal)
        climbs = [
            search.hill_climb(
                first,
                score=lambda graphs: [losses([confusion(graph)])[0] for graph in graphs],
                score_moves=None if literal else partial(scorer._score_moves, losses),
                neighborhood=candidates,
                allowed=allowed,
                watch=partial(watch, alpha),
            )
            for first in starts
        ]
        return climbs[search.first_best([found.score for found in climbs])]

    chosen, found, searches = _algorithm_1(alphas, climb, confusion, ordinal)
    network = fit(found.graph, rows, cardinalities=r, pseudocount=pseudocount)
    return Learned(network, chosen, confusion(found.graph), fold, found.trace, searches)


def _losses(measure: str, loss: Any, alpha: float, ordinal: bool, confusions: Any) -> Any:
    """What a climb minimises, for each matrix: the user's loss, or the measure or its negative."""
    if loss is not None:
        return [loss(confusion) for confusion in np.array(confusions, np.int64)]  # its own copies
    worst, best = measures.bounds(measure, 2)  # for their order, which is the same for any M
    values = measures.evaluate(measure, confusions, alpha=alpha, ordinal=ordinal)
    return values if best < worst else -values


def _candidates(neighborhood: Any, max_parents: Any, met: Any, graph: Graph) -> list[search.Move]:
    """The moves that change a factor containing the class, and keep within max_parents."""
    c, matters = len(graph) - 1, set(_class_factors(graph))
    full = {node for node, parents in enumerate(graph) if len(set(parents) - {c}) == max_parents}
    moves = search.moves(graph) if neighborhood is None else _check_moves(neighborhood, graph)
    return [
        met.setdefault(move, move)  # one copy of each, however many steps are cached
        for move in moves
        for kind, parent, child in [move]
        if child in matters or parent == c or (kind == "reverse" and parent in matters)
        if not (kind == "add" and child in full and parent != c)
        if not (kind == "reverse" and parent in full and child != c)
    ]


def _algorithm_1(
    alphas: list[float] | None, run: Callable[[float], search.Search], confusion: Any, ordinal: bool
) -> tuple[float | None, search.Search, tuple[tuple[float, Graph, float], ...]]:
    """Run a search for each alpha, and choose by plain IM. Other measures need just one run."""
    if alphas is None:
        return None, run(1), ()  # that alpha is not read
    found = {alpha: run(alpha) for alpha in sorted(set(alphas))}
    im = {s.graph: float(measures.im(confusion(s.graph), ordinal=ordinal)) for s in found.values()}
    chosen, best = search.algorithm_1(alphas, found.__getitem__, lambda gs: [im[g] for g in gs])
    return chosen, best, tuple((alpha, s.graph, im[s.graph]) for alpha, s in found.items())


def conditional_mi(data: ArrayLike, *, cardinalities: Sizes = None) -> Floats:
    """I(Xi; Xj | C) for each pair of features: TAN's weights, and ABC-Miner's heuristic."""
    rows, r = _check_data(data, cardinalities, _MAX_VARIABLES)
    c = len(r) - 1

    @cache
    def h(*nodes: int) -> float:  # joint entropy, Eq. 5
        return measures.entropy(np.bincount(_group(rows[:, nodes])[0]))

    information = np.zeros((c, c))
    for i, j in combinations(range(c), 2):
        information[i, j] = information[j, i] = h(i, c) + h(j, c) - h(i, j, c) - h(c)
    return np.where(information > search.TOLERANCE, information, 0.0)  # less is rounding


def learn_tan(data: ArrayLike, *, cardinalities: Sizes = None, pseudocount: float = 0.0) -> Network:
    """Tree-augmented naive Bayes, the Bayesian baseline of Sect. 6.3."""
    graph = search.tan(conditional_mi(data, cardinalities=cardinalities))
    return fit(graph, data, cardinalities=cardinalities, pseudocount=pseudocount)


def learn_abc_miner(
    data: ArrayLike, *, measure: str = "sensitivity_specificity",
    loss: Callable[[Ints], float] | None = None, alpha: float | Iterable[float] | None = None,
    folds: ArrayLike = 4, cardinalities: Sizes = None, pseudocount: float = 0.0,
    ordinal: bool = True, allowed: Callable[[search.Move], bool] | None = None,
    max_parents: int = 3, ants: int = 5, iterations: int = 500, patience: int = 10,
    literal: bool = False, seed: int = 0, watch: _Watch = lambda alpha, trace: None,
) -> Learned:  # fmt: skip
    """ABC-Miner (Salama and Freitas, Sect. 2). Arguments are as in `learn` and `search.abc_miner`.

    The quality Q is the measure, mapped to [0, 1] by Eq. 19; or 1 - loss, for a loss in [0, 1].
    """
    scorer = Scorer(data, folds, cardinalities=cardinalities, pseudocount=pseudocount, seed=seed)
    rows, fold, r = scorer._rows, scorer._fold, scorer._r
    alphas = _check_alphas(measure, loss, alpha, r[-1], default="sensitivity_specificity")
    eta = conditional_mi(rows, cardinalities=r)
    slow = partial(cv_confusion, data=rows, folds=fold, cardinalities=r, pseudocount=pseudocount)
    confusion = cache(slow) if literal else scorer._rebase

    def colony(alpha: float) -> search.Search:
        eq_19 = partial(measures.normalize_range, measure, alpha=alpha, ordinal=ordinal)
        quality = eq_19 if loss is None else lambda matrix: 1 - loss(matrix)
        return search.abc_miner(
            eta, lambda graphs: [quality(confusion(graph)) for graph in graphs], allowed=allowed,
            ants=ants, iterations=iterations, patience=patience, max_parents=max_parents, seed=seed,
            watch=partial(watch, alpha),
        )  # fmt: skip

    chosen, found, searches = _algorithm_1(alphas, colony, confusion, ordinal)
    network = fit(found.graph, rows, cardinalities=r, pseudocount=pseudocount)
    return Learned(network, chosen, confusion(found.graph), fold, found.trace, searches)


# Input checks


def _check_codes(rows: ArrayLike, what: str, cardinalities: Sizes = None) -> Ints:
    """Rows of codes, as small integers with each column contiguous."""
    try:
        array = np.asarray(rows)
    except ValueError:
        raise ValueError(f"the rows of {what} differ in length") from None
    if array.ndim != 2:
        raise ValueError(f"{what} must have shape (rows, columns), not {array.shape}")
    r = [_MAX_STATES] * len(array.T) if cardinalities is None else cardinalities
    if len(r) != len(array.T):
        raise ValueError(f"{what} has {len(array.T)} columns, but there are {len(r)} cardinalities")
    if array.dtype.kind in "biuf":
        good = (array >= 0) & (array < r)
        if array.dtype.kind == "f":
            good &= array == np.floor(array)
    else:
        array = np.array(rows, dtype=object)
        good = np.vectorize(_is_code, otypes=[bool])(array, r)
    if not good.all():
        row, i = np.argwhere(~good)[0]
        raise ValueError(
            f"{what} holds {array.item(row, i)!r} in column {i}, row {row}; "
            f"a code there is a whole number from 0 to {r[i] - 1}"
        )
    return np.asfortranarray(array.astype(np.min_scalar_type(max(r, default=1))))


def _is_code(value: Any, states: int) -> bool:
    is_number = isinstance(value, int | float | np.integer | np.floating)
    return is_number and 0 <= value < states and value % 1 == 0


def _check_data(data: ArrayLike, r: Any, widest: float = math.inf) -> tuple[Ints, tuple[int, ...]]:
    """The rows, and their cardinalities r."""
    if r is not None:
        if not np.iterable(r) or not all(_is_code(k, _MAX_STATES + 1) and k > 0 for k in r):
            raise ValueError(f"cardinalities must be whole numbers, 1 to {_MAX_STATES}, not {r}")
        r = [int(k) for k in r]
    rows = _check_codes(data, "data", r)
    if rows.size == 0:
        raise ValueError(f"data is empty: its shape is {rows.shape}")
    r = tuple(r or (rows.max(axis=0) + 1).tolist())
    if not 2 <= r[-1] <= measures.MAX_CLASSES:
        raise ValueError(
            f"the last column must have 2 to {measures.MAX_CLASSES} classes, not {r[-1]} "
            "(its highest code plus 1, unless cardinalities are given)"
        )
    if len(r) > widest:
        raise ValueError(f"a search takes up to {widest} variables, not {len(r)}")
    return rows, r


def _check_graph(graph: Graph, n: int) -> Graph:
    if len(checked := search.check_graph(graph)) != n:
        raise ValueError(f"the graph has {len(checked)} nodes, but data has {n} columns")
    return checked


def _check_moves(neighborhood: Any, graph: Graph) -> list[search.Move]:
    moves, nodes = list(neighborhood(graph)), set(range(len(graph)))
    arcs = [m[1:] for m in moves if isinstance(m, tuple) and len(m) == 3 and {*m[1:]} <= nodes]
    legal = {move: move for move in search.moves(graph, among=np.array(arcs, int).tolist())}
    if illegal := [move for move in moves if not isinstance(move, tuple) or move not in legal]:
        raise ValueError(f"neighborhood must give moves of search.moves(graph), not {illegal[0]}")
    return [legal[move] for move in moves]


def _check_starts(start: Any, n: int, max_parents: int | None) -> list[Graph]:
    def is_start(item: Any) -> bool:  # a name or a graph, and not one node's parents
        nested = isinstance(item, list | tuple) and any(isinstance(p, list | tuple) for p in item)
        return nested or isinstance(item, str)

    if max_parents is not None and not _is_code(max_parents, _MAX_STATES):
        raise ValueError(f"max_parents must be None or a whole number from 0, not {max_parents!r}")
    named, graphs = {"empty": search.empty_graph(n), "naive_bayes": search.naive_bayes(n)}, []
    several = isinstance(start, list | tuple) and any(map(is_start, start))
    for item in start if several else [start]:
        if isinstance(item, str) and item not in named:
            raise ValueError(f"start must be 'empty', 'naive_bayes' or a graph, not {item!r}")
        graphs.append(named[item] if isinstance(item, str) else _check_graph(item, n))
        for node, parents in enumerate(graphs[-1]):
            if max_parents is not None and len(set(parents) - {n - 1}) > max_parents:
                raise ValueError(f"node {node} starts with more than max_parents={max_parents}")
    return graphs


def _check_folds(folds: Any, rows: Ints, seed: int) -> Ints:
    if not np.iterable(folds):
        return datasets.stratified_folds(rows[:, -1], folds, seed=seed)
    column = folds[:, None] if isinstance(folds, np.ndarray) else [[k] for k in folds]
    fold = _check_codes(column, "folds")[:, 0].astype(np.int64)
    if len(fold) != len(rows):
        raise ValueError(f"folds has {len(fold)} numbers, but data has {len(rows)} rows")
    if fold.min() == fold.max():
        raise ValueError("folds must put the rows in at least 2 different folds")
    return fold


def _check_pseudocount(a: float) -> float:
    if not isinstance(a, numbers.Real) or not (a == 0 or 1e-99 <= a <= 1e6):
        raise ValueError(f"pseudocount must be 0, or from 1e-99 to 1e6, not {a!r}")
    return float(a)


def _check_alphas(measure: str, loss: Any, alpha: Any, m: int, default: str) -> list[Any] | None:
    """Algorithm 1's alphas, or None if the search is not by IM_alpha."""
    if loss is not None and (not callable(loss) or measure != default):
        raise ValueError("loss must be a function, and is given instead of a measure")
    by_im_alpha = measure == "im_alpha" and loss is None
    if alpha is not None and not by_im_alpha:
        raise ValueError("alpha is for the measure im_alpha alone")
    alphas = search.alpha_grid(m) if alpha is None else [*alpha] if np.iterable(alpha) else [alpha]
    for value in alphas:
        measures.bounds(measure, m, alpha=value)  # refuses a bad name or alpha before any search
    return alphas if by_im_alpha else None


# The same confusion matrices, fast (docs/speed.md has the gain of each trick)

_UNIT = 2.0**39  # Scorer's logs are whole multiples of 1 / _UNIT, so that a swap is exact
_LOG_OF_ZERO = -(2.0**14)  # below all other logs together, so that the fewest zeros still win
_TOLERANCE = int(CLASS_TOLERANCE * _UNIT)
_MEBIBYTES = 24, 24, 672, 96  # for the caches of counts, factors, changes and steps
_Swap: TypeAlias = tuple[int, tuple[int, ...], tuple[int, ...]]  # node, parents, parents to toggle


class _Cells(NamedTuple):
    """A number for each class and row, held once for each cell. Here a cell is the rows of one
    fold that agree on the features which the number depends on."""

    values: Ints  # (M, cells)
    cell: Ints  # of each row
    row: Ints  # one of each cell

    def at(self, rows: Ints) -> Ints:
        return self.values.take(self.cell.take(rows), axis=1)


class Scorer:
    """`cv_confusion` for many similar graphs on the same data and folds, far faster.

    A held-out row's factor depends on one node's family, and not on the rest of the graph. So
    the scorer keeps Eq. 1 for a base graph, and for another graph swaps the factors that differ.
    Rounding can part it from `cv_confusion` only where two classes are CLASS_TOLERANCE apart.
    """

    def __init__(
        self, data: ArrayLike, folds: ArrayLike,
        *, cardinalities: Sizes = None, pseudocount: float = 0.0, seed: int = 0,
    ) -> None:  # fmt: skip
        self._rows, self._r = _check_data(data, cardinalities, _MAX_VARIABLES)
        n_rows, self._c, self._m = len(self._rows), len(self._r) - 1, self._r[-1]
        if n_rows * self._m > 2**25:  # there are several (M, N) arrays
            raise ValueError(f"a search takes rows x classes up to 2^25, not {n_rows} x {self._m}")
        self._fold, self._y = _check_folds(folds, self._rows, seed), self._rows[:, -1].astype(int)
        self._pseudocount = _check_pseudocount(pseudocount)
        self._counts, self._factors, self._changes, self._steps = map(_Cache, _MEBIBYTES)
        np.empty(2**21)  # once glibc has freed a block this large, it reuses each batch's memory
        self._base = search.empty_graph(len(self._r))
        self._log_joint = self._log_factor(self._c, ()).at(np.arange(n_rows))

    def confusions(self, graphs: Iterable[Graph]) -> Ints:
        """The `cv_confusion` of each graph, in shape (G, M, M)."""
        if not (graphs := [_check_graph(graph, len(self._r)) for graph in graphs]):
            return np.zeros((0, self._m, self._m), dtype=np.int64)
        base = tuple(map(statistics.mode, zip(*graphs, strict=True)))  # a typical one is fastest
        return self._near(base, graphs, _swaps_to_graph)

    def _score_moves(self, losses: Any, graph: Graph, moves: list[search.Move]) -> Floats:
        """The loss after each move. Algorithm 1 repeats steps, so they are kept, in few bytes."""
        steps = (self._steps.fetch(self._step, graph, b) for b in _batches(moves, self._m**2))
        return np.concatenate([losses(confusions) for (confusions,) in steps])

    def _step(self, graph: Graph, moves: Sequence[search.Move]) -> list[Ints]:
        return [self._near(graph, moves, _swaps_of_move).astype(np.min_scalar_type(len(self._y)))]

    def _near(self, base: Graph, others: Sequence[Any], swaps: Any) -> Ints:
        """The matrices of other graphs, each of which is `swaps(base, other)` from the base."""
        matrix, log_joint = self._rebase(base), self._log_joint
        runner_up, best = np.sort(log_joint, axis=0)[-2:]  # their gap is a row's lead
        batches = ([swaps(base, x) for x in batch] for batch in _batches(others, log_joint.size))
        return matrix + np.vstack([self._rescore(batch, best - runner_up) for batch in batches])

    def _rebase(self, graph: Graph) -> Ints:
        """Make this graph the base, predict every row, and give its matrix."""
        change = self._changes.fetch(self._change, *_swaps_to_graph(self._base, graph))
        self._base, self._log_joint = graph, self._log_joint + change.values.take(change.cell, 1)
        self._predicted = _argmax(self._log_joint, _TOLERANCE)
        return _cross_count(self._predicted, self._m, self._y, self._m)

    def _rescore(self, swap_sets: Sequence[tuple[_Swap, ...]], lead: Ints) -> Ints:
        """What each graph adds to the base's matrix, from the rows that may lose their lead."""
        m, y, before = self._m, self._y, self._predicted
        changes = [self._changes.fetch(self._change, *swaps) for swaps in swap_sets]
        logs = np.concatenate([change.values for change in changes], axis=1)  # all their cells
        cell = np.array([change.cell for change in changes], dtype=np.int64)  # (graphs, rows)
        cell += np.cumsum([0] + [len(change.row) for change in changes[:-1]])[:, None]
        most_lost = (logs.max(axis=0) - logs).take(cell + before * logs.shape[1])  # [before, cell]
        at_risk = np.flatnonzero(most_lost >= lead - _TOLERANCE)
        graph, row = np.divmod(at_risk, len(y))
        after = _argmax(self._log_joint.take(row, 1) + logs.take(cell.take(at_risk), 1), _TOLERANCE)
        gained = _cross_count(graph * m + after, len(changes) * m, y[row], m)
        lost = _cross_count(graph * m + before[row], len(changes) * m, y[row], m)
        return (gained - lost).reshape(-1, m, m)

    def _change(self, *swaps: _Swap) -> _Cells:
        """What these swaps add to the logs of Eq. 1."""
        nodes = frozenset(i for node, old, toggled in swaps for i in (node, *old, *toggled))
        counts, cell, row = self._counts.fetch(self._count, nodes)
        logs = np.zeros_like(counts)
        for node, old, toggled in swaps:
            for do, parents in ((np.subtract, old), (np.add, tuple(sorted({*old} ^ {*toggled})))):
                if node == self._c or self._c in parents:
                    do(logs, self._factors.fetch(self._log_factor, node, parents).at(row), out=logs)
        return _Cells(logs, cell, row)

    def _log_factor(self, node: int, parents: tuple[int, ...]) -> _Cells:
        """log P(X_i | PA(X_i)) of each row, from the other folds."""
        n_family, cell, row = self._counts.fetch(self._count, frozenset([node, *parents]))
        given = self._counts.fetch(self._count, frozenset(parents)).at(row)
        n_parents = given.sum(axis=0) if node == self._c else given
        p = theta(n_family.astype(float), n_parents.astype(float), self._r[node], self._pseudocount)
        logs = np.log(p, out=np.full(p.shape, _LOG_OF_ZERO), where=p > 0)
        return _Cells(np.rint(logs * _UNIT).astype(np.int64), cell, row)

    def _count(self, nodes: frozenset[int]) -> _Cells:
        """How many rows of each class, in the other folds, agree with a row on these nodes."""
        state, each = _group(self._rows[:, sorted(nodes - {self._c})])
        cell, row = _group(np.array([state, self._fold]).T)
        all_folds = _cross_count(self._y, self._m, state, len(each)).take(state[row], axis=1)
        own_fold = _cross_count(self._y, self._m, cell, len(row)).take(cell[row], axis=1)
        return _Cells(all_folds - own_fold, cell.astype(np.min_scalar_type(len(row))), row)


def _swaps_to_graph(base: Graph, graph: Graph) -> tuple[_Swap, ...]:
    pairs = enumerate(zip(base, graph, strict=True))
    return tuple((node, old, tuple({*old} ^ {*new})) for node, (old, new) in pairs if old != new)


def _swaps_of_move(base: Graph, move: search.Move) -> tuple[_Swap, ...]:
    kind, parent, child = move
    swap = (child, base[child], (parent,))
    return (swap, (parent, base[parent], (child,))) if kind == "reverse" else (swap,)


def _cross_count(a: Ints, n_a: int, b: Ints, n_b: int) -> Ints:
    """How many rows have each pair of ids, in shape (n_a, n_b)."""
    return np.bincount(a * n_b + b, minlength=n_a * n_b).reshape(n_a, n_b)


def _batches(items: Sequence[Any], numbers_each: int) -> list[tuple[Any, ...]]:
    """Slices that need about half a million numbers each, which bounds the memory in use."""
    size = 2**19 // numbers_each + 1
    return [tuple(items[i : i + size]) for i in range(0, len(items), size)]


class _Cache:
    """Keeps a function's arrays, up to a budget. When full, it forgets every eighth entry."""

    def __init__(self, mebibytes: int) -> None:
        self.kept: dict[Any, tuple[Any, int]] = {}  # the arrays, and their bytes
        self.room = mebibytes * 2**20

    def fetch(self, compute: Callable[..., Any], *key: Any) -> Any:
        if (entry := self.kept.get(key)) is None:
            while self.room < 0:
                self.room += sum(self.kept.pop(old)[1] for old in list(self.kept)[::8])
            arrays = compute(*key)
            entry = self.kept[key] = arrays, sum([array.nbytes + 250 for array in arrays])
            self.room -= entry[1]
        return entry[0]
