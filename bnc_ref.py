# bnc-ref 0.1.0. Copyright (c) 2026 the bnc-ref contributors. MIT licence.
"""Bayesian network classifiers, learned by a cross-validated confusion-matrix score
(Halbersberg, Wienreb and Lerner, 2020; Salama and Freitas, 2013).

`data` is an (N, n) array of codes from 0, with the class last; `X` is the same without the class.

>>> data = [[a, b, a ^ b] for a in (0, 1) for b in (0, 1)] * 10
>>> learn(data).network.predict([[0, 1], [1, 1]]).tolist()
[1, 0]

Where the paper is silent: a parent state never seen gives a uniform row; the classes with the
fewest zero factors share the posterior; the lowest class wins a tie; and a graph's score is that
of one confusion matrix, pooled over stratified folds that stay fixed for the whole search.
"""

import numbers
import operator
import statistics
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache, partial
from itertools import combinations, compress
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

if __spec__ and __spec__.parent:  # installed, or copied into a package
    from . import datasets, measures, search
else:  # loose in one folder
    import datasets
    import measures
    import search

__version__ = "0.1.0"
__all__ = [
    "Learned", "Network", "conditional_mi", "cv_confusion", "datasets", "fit", "learn",
    "learn_abc_miner", "learn_tan", "measures", "rmcv", "search",
]  # fmt: skip

Ints: TypeAlias = NDArray[np.int64]
Floats: TypeAlias = NDArray[np.float64]
Graph: TypeAlias = tuple[tuple[int, ...], ...]

_CLASS_TOLERANCE = 1e-9  # log scores this close are equal
_MAX_STATES = 10**9  # of a feature; rows x states then fits in 64 bits
_MAX_VARIABLES = 500  # in a search, whose step holds n^2 graphs of n nodes
_MAX_ROWS_X_CLASSES = 2**25  # in a search, which keeps several (M, N) tables


# The classifier (Sect. 2)


@dataclass(frozen=True, eq=False)
class Network:
    """A graph and the counts behind its parameters. Make one with `fit`.

    Node i's family was seen in the states `states[i]`, one row (parents..., node) for each and
    in sorted order, `counts[i]` times. No table grows with the product of the cardinalities.
    """

    graph: Graph
    cardinalities: tuple[int, ...]
    pseudocount: float
    states: tuple[Ints, ...] = field(repr=False)
    counts: tuple[Ints, ...] = field(repr=False)

    def theta(self, node: int, states: ArrayLike) -> Floats:
        """P(X_i | PA(X_i)) of Eq. 1, for each row (parents..., node) of `states`."""
        r = [self.cardinalities[i] for i in (*self.graph[node], node)]
        seen = self.states[node]
        both = np.hstack([seen.T, _columns(states, "states", r)])

        def count(width: int) -> Any:  # training rows that agree on the first `width` columns
            ids, size = _number(range(width), both, r)
            return np.bincount(ids[: len(seen)], self.counts[node], size)[ids[len(seen) :]]

        return _theta(count(len(r)), count(len(r) - 1), r[-1], self.pseudocount)

    def predict_proba(self, X: ArrayLike) -> Floats:
        """P(C = c | v'), in shape (N, M): Eq. 1, normalised over the classes."""
        log_scores = self._log_scores(X)
        joint = np.exp(log_scores - log_scores.max(axis=0))
        posterior: Floats = (joint / joint.sum(axis=0)).T
        return posterior

    def predict(self, X: ArrayLike) -> Ints:
        """argmax over c of P(C = c | v'), as in Eq. 4."""
        return _argmax(self._log_scores(X), _CLASS_TOLERANCE)

    def _log_scores(self, X: ArrayLike) -> Floats:
        """The log of Eq. 1 for each class and row (M, N), less the factors without the class."""
        columns = _columns(X, "X", self.cardinalities[:-1])
        (c, n_rows), m = columns.shape, self.cardinalities[-1]
        logs, zeros = np.zeros((m, n_rows)), np.zeros((m, n_rows), dtype=np.int32)
        for node in _class_factors(self.graph):
            family = (*self.graph[node], node)
            ids, size = _number([i for i in family if i != c], columns, self.cardinalities)
            rows, classes = np.meshgrid(_one_row_each(ids, size), range(m))  # each state once
            states = np.stack([classes if i == c else columns[i, rows] for i in family], axis=-1)
            theta = self.theta(node, states.reshape(-1, len(family))).reshape(m, size)
            for k, factor in enumerate(theta):
                logs[k] += np.log(np.where(factor > 0, factor, 1)).take(ids)
                if not factor.all():
                    zeros[k] += (factor == 0).take(ids)
        return np.where(zeros == zeros.min(axis=0), logs, -np.inf)


def fit(
    graph: Graph,
    data: ArrayLike,
    *,
    cardinalities: Sequence[int] | None = None,
    pseudocount: float = 0.0,
) -> Network:
    """Learn a graph's parameters (Sect. 2): by maximum likelihood, unless given a pseudocount.

    `cardinalities` is the number of states of each column; by default, its highest code plus 1.
    """
    columns, r = _check_data(data, cardinalities)
    graph, states, counts = _check_graph(graph, len(r)), [], []
    for node, parents in enumerate(graph):
        ids, size = _number((*parents, node), columns, r)
        count = np.bincount(ids, minlength=size)
        states.append(columns[[*parents, node]].T[_one_row_each(ids, size)[count > 0]])
        counts.append(count[count > 0])
    return Network(graph, r, _check_pseudocount(pseudocount), tuple(states), tuple(counts))


def _theta(count: NDArray[Any], total: NDArray[Any], states: int, pseudocount: float) -> Floats:
    """(count + pseudocount) / (total + states x pseudocount); uniform where the total is 0."""
    prior = np.where(total > 0, pseudocount, 1.0)
    theta: Floats = (count + prior) / (total + states * prior)
    return theta


def _class_factors(graph: Graph) -> list[int]:
    """The nodes whose factor in Eq. 1 contains the class: its children, and itself."""
    c = len(graph) - 1
    return [node for node, parents in enumerate(graph) if node == c or c in parents]


def _argmax(log_scores: NDArray[Any], tolerance: float) -> Ints:
    """For each column of (M, N), the lowest class within the tolerance of the best."""
    m = len(log_scores)
    tied = log_scores >= log_scores.max(axis=0) - tolerance
    countdown = np.arange(m, 0, -1, dtype=np.min_scalar_type(m))[:, None]
    first: Ints = m - (tied * countdown).max(axis=0).astype(np.int64)  # a fast tied.argmax(0)
    return first


# The counting core


def _number(nodes: Iterable[int], columns: Ints, r: Sequence[int]) -> tuple[Ints, int]:
    """Number the rows by the nodes' joint state, in sorted order: (ids, size), ids < size <= N.

    >>> _number([0, 1], np.array([[0, 7, 0], [900, 5, 900]]), [8, 1000])
    (array([0, 1, 0]), 2)
    """
    ids, size = np.zeros(columns.shape[1], dtype=np.int64), 1
    for node in nodes:
        ids, size = _refine(ids, size, columns[node], r[node])
    return ids, size


def _refine(ids: Ints, size: int, column: Ints, states: int) -> tuple[Ints, int]:
    ids, size = ids * states + column, size * states
    if size > len(ids):  # more states than rows: keep those that occur
        seen, ids = np.unique(ids, return_inverse=True)
        size = len(seen)
    return ids, size


def _one_row_each(ids: Ints, size: int) -> Ints:
    """For each id some row that has it, or row 0 if none has."""
    rows = np.zeros(size, dtype=np.int64)
    rows[ids] = np.arange(len(ids))
    return rows


def _cross_count(a: Ints, n_a: int, b: Ints, n_b: int) -> Ints:
    """How many rows have each pair of ids, in shape (n_a, n_b)."""
    return np.bincount(a * n_b + b, minlength=n_a * n_b).reshape(n_a, n_b)


# RMCV (Eq. 4), literal and incremental


def cv_confusion(
    graph: Graph,
    data: ArrayLike,
    folds: ArrayLike,
    *,
    cardinalities: Sequence[int] | None = None,
    pseudocount: float = 0.0,
    seed: int = 0,
) -> Ints:
    """The confusion matrix behind Eq. 4: for each fold D_k, fit on D less D_k and predict D_k.

    `folds` is K, for stratified folds drawn from `seed`, or one fold number for each row.
    """
    columns, r = _check_data(data, cardinalities)
    rows, y, fold = columns.T, columns[-1], _check_folds(folds, columns[-1], seed)
    predicted = np.empty_like(y)
    for k in np.unique(fold):
        network = fit(graph, rows[fold != k], cardinalities=r, pseudocount=pseudocount)
        predicted[fold == k] = network.predict(rows[fold == k, :-1])
    return measures.confusion_matrix(y, predicted, r[-1])


def rmcv(
    graph: Graph,
    data: ArrayLike,
    folds: ArrayLike,
    *,
    cardinalities: Sequence[int] | None = None,
    pseudocount: float = 0.0,
    seed: int = 0,
) -> float:
    """RMCV (Eq. 4): the 0/1 loss of Eq. 3, averaged over all N held-out predictions."""
    confusion = cv_confusion(
        graph, data, folds, cardinalities=cardinalities, pseudocount=pseudocount, seed=seed
    )
    return float((confusion.sum() - confusion.trace()) / confusion.sum())


class _Scorer:
    """`cv_confusion` for batches of similar graphs: the same integers, incrementally.

    A held-out row's log scores are a sum over the factors that contain the class. That sum is
    kept for one base graph. Another graph swaps a factor or two, and predicts again only the
    rows whose lead the swap could overturn. Rows of one fold that agree on a factor's features
    share its value, so each table is held for such cells, beside each row's cell.

    Logs are whole multiples of 2^-39, so that a swap is exact. A zero factor counts as -2^14,
    below all finite logs together, so that the fewest zeros still win.
    """

    UNIT, LOG_OF_ZERO = 2.0**39, -(2.0**14)  # twice _MAX_VARIABLES zeros fit in 64 bits
    TOLERANCE = int(_CLASS_TOLERANCE * UNIT)

    def __init__(self, columns: Ints, r: tuple[int, ...], folds: Ints, pseudocount: float) -> None:
        self.columns, self.r, self.folds, self.pseudocount = columns, r, folds, pseudocount
        self.c, self.m, self.y = len(r) - 1, r[-1], columns[-1]
        self.fold_ids = _refine(np.zeros_like(folds), 1, folds, int(folds.max()) + 1)
        # Nothing cached depends on the measure, the start or alpha. Budgets are in MiB.
        self.matrices, self.changes = _Cache(128), _Cache(288)
        self.factors, self.counts = _Cache(32), _Cache(128)
        self.base = search.empty_graph(len(r))
        self.log_scores = self.log_theta(self.c, (), np.arange(len(folds)))

    def confusions(self, graphs: list[Graph]) -> Ints:
        found = [self.matrices.get(graph) for graph in graphs]
        if new := [i for i, matrix in enumerate(found) if matrix is None]:
            sample = graphs[:: len(graphs) // 8 + 1]  # any base is right; a typical one is fast
            self.move_base(tuple(map(statistics.mode, zip(*sample, strict=True))))
            for batch in _batches(new, self.log_scores.size):
                for i, matrix in zip(batch, self.rescore([graphs[i] for i in batch]), strict=True):
                    found[i] = self.matrices.keep(graphs[i], matrix, matrix.nbytes + 8 * self.c)
        return np.array(found)

    def move_base(self, graph: Graph) -> None:
        change, cell, _ = self.change(graph)
        self.base, self.log_scores = graph, self.log_scores + change.take(cell, axis=1)
        self.predicted = _argmax(self.log_scores, self.TOLERANCE)
        is_predicted = np.arange(self.m)[:, None] == self.predicted
        runner_up = np.where(is_predicted, self.log_scores.min(), self.log_scores).max(axis=0)
        self.lead = _coarse(self.log_scores.max(axis=0) - runner_up - self.TOLERANCE)

    def rescore(self, graphs: list[Graph]) -> Ints:
        m, y, before = self.m, self.y, self.predicted
        changes, cells, reaches = zip(*map(self.change, graphs), strict=True)
        at_risk = np.flatnonzero(np.array(reaches) >= self.lead)  # pairs of a graph and a row
        graph = at_risk // len(y)
        row = at_risk - graph * len(y)
        first_cell = np.cumsum([0, *[change.shape[1] for change in changes]])
        log_scores = np.hstack(changes).take(first_cell[graph] + np.concatenate(cells)[at_risk], 1)
        log_scores += self.log_scores.take(row, 1)
        after = _argmax(log_scores, self.TOLERANCE)

        moved = np.flatnonzero(after != before[row])
        graph, row, size = graph[moved], row[moved], len(graphs) * m * m
        gained = np.bincount((graph * m + after[moved]) * m + y[row], minlength=size)
        lost = np.bincount((graph * m + before[row]) * m + y[row], minlength=size)
        return (gained - lost).reshape(-1, m, m) + _cross_count(before, m, y, m)

    def change(self, graph: Graph) -> Any:
        """From the base to `graph`: the change in log scores (M, cells), each row's cell, and
        each row's reach, the most that one of its classes gains on another."""
        differing = compress(range(len(graph)), map(operator.ne, self.base, graph))
        swaps = tuple([(node, self.base[node], graph[node]) for node in differing])
        if known := self.changes.get(swaps):
            return known
        _, cell, rows = self.held_out_counts(i for n, old, new in swaps for i in (n, *old, *new))
        change = np.zeros((self.m, len(rows)), dtype=np.int64)
        for node, old, new in swaps:
            change += self.log_theta(node, new, rows) - self.log_theta(node, old, rows)
        reach = _coarse(change.max(axis=0) - change.min(axis=0)).take(cell)
        size = change.nbytes + cell.nbytes + reach.nbytes
        return self.changes.keep(swaps, (change, cell, reach), size)

    def log_theta(self, node: int, parents: tuple[int, ...], rows: Ints) -> Any:
        """A factor's log for each class and these rows; 0 if the class is not in it."""
        if node != self.c and self.c not in parents:
            return 0
        if (node, parents) not in self.factors:
            count, cell, each = self.held_out_counts((node, *parents))
            given, given_cell, _ = self.held_out_counts(parents)
            total = count.sum(axis=0) if node == self.c else given.take(given_cell[each], axis=1)
            theta = _theta(count, total, self.r[node], self.pseudocount)
            logs = np.log(theta, out=np.full(theta.shape, self.LOG_OF_ZERO), where=theta > 0)
            logs = np.rint(logs * self.UNIT).astype(np.int64)
            self.factors.keep((node, parents), (logs, cell), logs.nbytes + cell.nbytes)
        logs, cell = self.factors[node, parents]
        return logs.take(cell[rows], axis=1)

    def held_out_counts(self, nodes: Iterable[int]) -> Any:
        """For the cells of these nodes: the rows of the other folds that agree with each, counted
        by class (M, cells); each row's cell; and one row of each cell."""
        features = frozenset(nodes) - {self.c}
        if known := self.counts.get(features):
            return known
        state, n_states = _number(features, self.columns, self.r)
        cell, n_cells = _refine(state, n_states, *self.fold_ids)
        rows = _one_row_each(cell, n_cells)
        all_folds = _cross_count(self.y, self.m, state, n_states).take(state[rows], axis=1)
        count = all_folds - _cross_count(self.y, self.m, cell, n_cells)
        tables = count, cell.astype(np.min_scalar_type(n_cells)), rows
        return self.counts.keep(features, tables, sum(table.nbytes for table in tables))


def _coarse(units: Ints) -> Any:
    """Sixteenths of a nat, in a byte. If reach >= lead, then so are their coarse values."""
    return np.minimum(np.maximum(units >> 35, 0), 255).astype(np.uint8)


def _batches(items: list[Any], cells_each: int) -> list[list[Any]]:
    """Slices of about a million array cells, which bounds the memory in use."""
    size = 2**20 // cells_each + 1
    return [items[i : i + size] for i in range(0, len(items), size)]


class _Cache(dict[Any, Any]):
    """A dict that starts afresh when it has outgrown its budget."""

    def __init__(self, mebibytes: int) -> None:
        self.budget, self.used = mebibytes * 2**20, 0

    def keep(self, key: Any, value: Any, n_bytes: int) -> Any:
        if self.used > self.budget:
            self.clear()
            self.used = 0
        self[key] = value
        self.used += n_bytes + 800  # Python's own objects
        return value


# Structure learning (Sect. 2 and 6)


@dataclass(frozen=True, eq=False)
class Learned:
    """The result of a search.

    `network` is fitted on all rows. `confusion` is its graph's `cv_confusion` on `folds`, one
    number for each row. `alpha` is None unless the measure was IM_alpha. `trace` is the winning
    search, step by step.
    """

    network: Network
    alpha: float | None
    confusion: Ints = field(repr=False)
    folds: Ints = field(repr=False)
    trace: tuple[search.Step, ...] = field(repr=False)

    @property
    def graph(self) -> Graph:
        return self.network.graph


def learn(
    data: ArrayLike,
    *,
    measure: str = "im_alpha",
    loss: Callable[[Ints], float] | None = None,
    alpha: float | Iterable[float] | None = None,
    start: str | Graph | Sequence[str | Graph] = "naive_bayes",
    folds: ArrayLike = 4,
    cardinalities: Sequence[int] | None = None,
    pseudocount: float = 0.0,
    ordinal: bool = True,
    max_parents: int | None = None,
    allowed: Callable[[search.Move], bool] | None = None,
    seed: int = 0,
) -> Learned:
    """The RMCV algorithm (Sect. 2) by any measure, and for IM_alpha its wrapper, Algorithm 1.

    measure      one of `measures.NAMES`; the trace negates those where higher is better
    loss         instead of a measure, a function of one (M, M) matrix, to be minimised
    alpha        None for Algorithm 1's grid, one number, or another grid
    start        "empty", "naive_bayes", a graph, or a list of these to keep the best of
    folds        K, or one fold number for each row
    ordinal      False for classes without an order: every error severity is then 0
    max_parents  the most parents that a node may have, not counting the class
    allowed      a predicate on a `search.Move`, to require or forbid arcs
    """
    scorer = _check_search(data, cardinalities, folds, pseudocount, seed)
    return _learn(scorer, measure, start, loss, alpha, ordinal, max_parents, allowed)


def _learn(
    scorer: _Scorer,
    measure: str,
    start: str | Graph | Sequence[str | Graph],
    loss: Callable[[Ints], float] | None = None,
    alpha: float | Iterable[float] | None = None,
    ordinal: bool = True,
    max_parents: int | None = None,
    allowed: Callable[[search.Move], bool] | None = None,
) -> Learned:
    if loss is not None and (not callable(loss) or measure != "im_alpha"):
        raise ValueError("loss must be a function, and is given instead of a measure")
    worst, best = measures.bounds(measure, scorer.m)
    starts = _check_starts(start, len(scorer.r), max_parents)
    climb = partial(
        search.hill_climb, allowed=allowed, neighborhood=lambda g: _scored_moves(g, max_parents)
    )

    def losses(batch: Ints, alpha: float) -> ArrayLike:
        if loss is not None:
            return [loss(confusion) for confusion in batch]
        values = measures.evaluate(measure, batch, alpha=alpha, ordinal=ordinal)
        return values if best < worst else -values

    def best_climb(alpha: float) -> search.Search:
        found = [climb(graph, _by(partial(losses, alpha=alpha), scorer)) for graph in starts]
        return found[search.first_best([result.score for result in found])]

    return _solve(scorer, best_climb, measure == "im_alpha" and loss is None, alpha, ordinal)


def _scored_moves(graph: Graph, max_parents: int | None) -> list[search.Move]:
    """The moves that change a factor containing the class, and keep within max_parents."""
    c, matters = len(graph) - 1, set(_class_factors(graph))
    full = {node for node, parents in enumerate(graph) if len(set(parents) - {c}) == max_parents}
    return [
        move
        for move in search.moves(graph)
        for kind, parent, child in [move]
        if child in matters or parent == c or (kind == "reverse" and parent in matters)
        if not (kind == "add" and child in full and parent != c)
        if not (kind == "reverse" and parent in full and child != c)
    ]


def conditional_mi(data: ArrayLike, *, cardinalities: Sequence[int] | None = None) -> Floats:
    """I(Xi; Xj | C) for each pair of features: TAN's weights, and ABC-Miner's heuristic.

    H(Xi, C) + H(Xj, C) - H(Xi, Xj, C) - H(C), by Eq. 5. It is 0 on the diagonal, and wherever
    it is no more than 1e-12, which is rounding.
    """
    columns, r = _check_data(data, cardinalities)
    c = _check_searchable(len(r)) - 1

    @lru_cache(None)
    def h(*nodes: int) -> float:
        return float(measures.entropy(np.bincount(_number(nodes, columns, r)[0])))

    information = np.zeros((c, c))
    for i, j in combinations(range(c), 2):
        information[i, j] = information[j, i] = h(i, c) + h(j, c) - h(i, j, c) - h(c)
    return np.where(information > search.TOLERANCE, information, 0.0)


def learn_tan(
    data: ArrayLike, *, cardinalities: Sequence[int] | None = None, pseudocount: float = 0.0
) -> Network:
    """Tree-augmented naive Bayes, the Bayesian baseline of Sect. 6.3."""
    graph = search.tan(conditional_mi(data, cardinalities=cardinalities))
    return fit(graph, data, cardinalities=cardinalities, pseudocount=pseudocount)


def learn_abc_miner(
    data: ArrayLike,
    *,
    measure: str = "sensitivity_specificity",
    alpha: float | Iterable[float] | None = None,
    folds: ArrayLike = 4,
    cardinalities: Sequence[int] | None = None,
    pseudocount: float = 0.0,
    ordinal: bool = True,
    max_parents: int = 3,
    allowed: Callable[[search.Move], bool] | None = None,
    ants: int = 5,
    iterations: int = 500,
    patience: int = 10,
    seed: int = 0,
) -> Learned:
    """ABC-Miner (Salama and Freitas, Sect. 2). Arguments are as in `learn` and `search.abc_miner`.

    The quality Q is the measure of the pooled cross-validated matrix, mapped to [0, 1] by Eq. 19.
    For IM_alpha, Algorithm 1 runs one colony for each alpha.
    """
    scorer = _check_search(data, cardinalities, folds, pseudocount, seed)
    heuristic = conditional_mi(data, cardinalities=cardinalities)

    def colony(alpha: float) -> search.Search:
        quality = partial(measures.normalize_range, measure, alpha=alpha, ordinal=ordinal)
        return search.abc_miner(
            heuristic, _by(quality, scorer), ants=ants, iterations=iterations,
            patience=patience, max_parents=max_parents, allowed=allowed, seed=seed,
        )  # fmt: skip

    return _solve(scorer, colony, measure == "im_alpha", alpha, ordinal)


def _by(measure: Callable[[Ints], ArrayLike], scorer: _Scorer) -> Callable[[list[Graph]], Floats]:
    """Graphs scored by a measure of their cross-validated confusion matrices."""
    return lambda graphs: np.concatenate(
        [measure(scorer.confusions(batch)) for batch in _batches(graphs, scorer.m**2)]
    )


def _solve(
    scorer: _Scorer, run: Callable[[float], search.Search], wrap: bool, alpha: Any, ordinal: bool
) -> Learned:
    """Run a search once, or wrapped in Algorithm 1, and fit the graph that it finds."""
    if wrap:
        im = _by(partial(measures.im, ordinal=ordinal), scorer)
        alpha, found = search.algorithm_1(_check_alphas(alpha, scorer.m), run, im)
    elif alpha is None:
        found = run(1)
    else:
        raise ValueError("alpha is for the measure im_alpha alone")
    rows = scorer.columns.T
    network = fit(found.graph, rows, cardinalities=scorer.r, pseudocount=scorer.pseudocount)
    return Learned(network, alpha, scorer.confusions([found.graph])[0], scorer.folds, found.trace)


# Input checks


def _check_search(
    data: ArrayLike, cardinalities: Sequence[int] | None, folds: ArrayLike, a: float, seed: int
) -> _Scorer:
    columns, r = _check_data(data, cardinalities)
    _check_searchable(len(r))
    if columns.shape[1] * r[-1] > _MAX_ROWS_X_CLASSES:
        size = f"{columns.shape[1]} x {r[-1]}"
        raise ValueError(f"a search takes rows x classes up to {_MAX_ROWS_X_CLASSES}, not {size}")
    return _Scorer(columns, r, _check_folds(folds, columns[-1], seed), _check_pseudocount(a))


def _columns(rows: ArrayLike, what: str, cardinalities: Sequence[int] | None = None) -> Ints:
    """Rows of codes, checked, as one contiguous array of small integers for each column."""
    try:
        array = np.asarray(rows)
    except ValueError:
        raise ValueError(f"the rows of {what} differ in length") from None
    if array.ndim != 2:
        raise ValueError(f"{what} must have shape (rows, columns), not {array.shape}")
    r = [_MAX_STATES] * array.shape[1] if cardinalities is None else cardinalities
    if len(r) != array.shape[1]:
        raise ValueError(
            f"{what} has {array.shape[1]} columns, but there are {len(r)} cardinalities"
        )
    if array.dtype.kind in "biuf":
        good = (array >= 0) & (array < r)
        good &= array == np.floor(array) if array.dtype.kind == "f" else True
    else:
        array = np.array(rows, dtype=object)
        good = np.vectorize(_is_code, otypes=[bool])(array, r)
    if not good.all():
        row, i = np.argwhere(~good)[0]
        raise ValueError(
            f"{what} holds {array.item(row, i)!r} in column {i}, row {row}; "
            f"a code there is a whole number from 0 to {r[i] - 1}"
        )
    return array.astype(np.min_scalar_type(max(r, default=1))).T.copy()


def _is_code(value: Any, states: int) -> Any:
    return (
        isinstance(value, int | float | np.integer | np.floating)
        and 0 <= value < states
        and value % 1 == 0
    )


def _check_data(
    data: ArrayLike, cardinalities: Sequence[int] | None
) -> tuple[Ints, tuple[int, ...]]:
    if cardinalities is not None:
        given = np.array(cardinalities, dtype=object)
        if given.ndim != 1 or not all(_is_code(r, _MAX_STATES + 1) and r > 0 for r in given):
            raise ValueError(
                f"cardinalities must be whole numbers from 1 to {_MAX_STATES}, not {cardinalities}"
            )
        cardinalities = [int(r) for r in given]
    columns = _columns(data, "data", cardinalities).astype(np.int64)
    if columns.size == 0:
        raise ValueError(f"data is empty: its shape is {columns.T.shape}")
    r = tuple(cardinalities or (columns.max(axis=1) + 1).tolist())
    if not 2 <= r[-1] <= measures.MAX_CLASSES:
        raise ValueError(
            f"the last column must have 2 to {measures.MAX_CLASSES} classes, not {r[-1]} "
            "(its highest code plus 1, unless cardinalities are given)"
        )
    return columns, r


def _check_searchable(n: int) -> int:
    if n > _MAX_VARIABLES:
        raise ValueError(f"a search takes up to {_MAX_VARIABLES} variables, not {n}")
    return n


def _check_graph(graph: Graph, n: int) -> Graph:
    checked = search.check_graph(graph)
    if len(checked) != n:
        raise ValueError(f"the graph has {len(checked)} nodes, but data has {n} columns")
    return checked


def _check_starts(start: Any, n: int, max_parents: int | None) -> list[Graph]:
    def is_start(item: Any) -> bool:  # a name or a graph, and not one node's parents
        return isinstance(item, str) or (
            isinstance(item, list | tuple) and any(isinstance(p, list | tuple) for p in item)
        )

    if max_parents is not None and not _is_code(max_parents, _MAX_STATES):
        raise ValueError(f"max_parents must be None or a whole number from 0, not {max_parents!r}")
    named = {"empty": search.empty_graph(n), "naive_bayes": search.naive_bayes(n)}
    several = isinstance(start, list | tuple) and any(map(is_start, start))
    graphs = []
    for item in start if several else [start]:
        if isinstance(item, str) and item not in named:
            raise ValueError(f"start must be 'empty', 'naive_bayes' or a graph, not {item!r}")
        graphs.append(named[item] if isinstance(item, str) else _check_graph(item, n))
        for node, parents in enumerate(graphs[-1]):
            if max_parents is not None and len(set(parents) - {n - 1}) > max_parents:
                raise ValueError(f"node {node} starts with more than max_parents={max_parents}")
    return graphs


def _check_folds(folds: Any, y: Ints, seed: int) -> Ints:
    if not np.iterable(folds):
        return datasets.stratified_folds(y, folds, seed=seed)
    fold: Ints = _columns([[k] for k in folds], "folds")[0].astype(np.int64)
    if len(fold) != len(y):
        raise ValueError(f"folds has {len(fold)} numbers, but data has {len(y)} rows")
    if fold.min() == fold.max():
        raise ValueError("folds must put the rows in at least 2 different folds")
    return fold


def _check_pseudocount(pseudocount: float) -> float:
    if not isinstance(pseudocount, numbers.Real) or not (
        pseudocount == 0 or 1e-99 <= pseudocount <= 1e6
    ):
        raise ValueError(f"pseudocount must be 0, or from 1e-99 to 1e6, not {pseudocount!r}")
    return float(pseudocount)


def _check_alphas(alpha: Any, m: int) -> list[float]:
    if alpha is None:
        return [*search.alpha_grid(m)]
    alphas = list(alpha) if np.iterable(alpha) else [alpha]
    for value in alphas:
        measures.bounds("im_alpha", m, alpha=value)  # refuses a bad alpha before any search
    return alphas
