"""Bayesian network classifiers, learned by a cross-validated confusion-matrix score
(Halbersberg, Wienreb and Lerner, 2020; Salama and Freitas, 2013).

`data` is an (N, n) array of codes from 0, with the class last; `X` is the same without the class.
`cardinalities` has each column's number of states, which by default is its highest code plus 1.
The class has M states. A graph lists each column's parents, so ((2,), (2,), ()) is naive Bayes.
As in the paper, i is a node, c is a class, and k is a fold.

>>> data = [[a, b, a ^ b] for a in (0, 1) for b in (0, 1)] * 10
>>> learn(data).network.predict([[0, 1], [1, 1]]).tolist()
[1, 0]

The file reads downward as Sect. 2 does: counts and parameters, Eq. 1 and the prediction, Eq. 2 to
4, and the search, `learn`. All that `fit` and a prediction run, but for the input checks, stands
above `learn`. Below it come the other learners, those checks, and Eq. 4 made fast.
To write a search of your own, use `Scorer` and `search.candidates`, as `learn` does.

Part of bnc-ref. Copyright (c) 2026 the bnc-ref contributors. MIT licence.
"""

import math
import numbers
import statistics
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache, partial
from itertools import combinations
from typing import Any, Generic, NamedTuple, TypeAlias, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

if __spec__ and __spec__.parent:  # installed, or copied into a package
    from . import datasets, measures, search
else:  # loose in one folder
    import datasets, measures, search  # type: ignore[import-not-found, no-redef, unused-ignore]  # noqa

__version__ = "2.1.0"
__all__ = [
    "CLASS_TOLERANCE",
    "Learned",
    "Network",
    "Scorer",
    "cll",
    "conditional_mi",
    "count",
    "cv_confusion",
    "cv_posterior",
    "datasets",
    "fit",
    "learn",
    "learn_abc_miner",
    "learn_tan",
    "measures",
    "rmcv",
    "search",
    "theta",
]

Ints: TypeAlias = NDArray[np.int64]
Floats: TypeAlias = NDArray[np.float64]
Graph: TypeAlias = tuple[tuple[int, ...], ...]  # each node's parents
GraphLike: TypeAlias = Sequence[Sequence[int]]  # or as lists, in any order, as JSON gives them
Sizes: TypeAlias = Sequence[int] | None  # cardinalities
_Loss: TypeAlias = Callable[[Ints], float]  # of one confusion matrix
_Watch: TypeAlias = Callable[[float, tuple[search.Step, ...]], object]

CLASS_TOLERANCE = 1e-9  # classes whose log probabilities are this close are tied
_FORMAT = 1  # of `Network.to_dict`


# Counts and parameters (Sect. 2)


def _keys(rows: Ints, r: Sequence[int]) -> Ints:
    """Each row as one number, whose digit i is the row's code i, in base r[i]. Equal rows have
    equal keys, and keys sort as their rows do.

    >>> _keys(np.array([[1, 0], [0, 2], [1, 0]]), r=[2, 10]).tolist()
    [10, 2, 10]
    """
    if math.prod(r) >= 2**63:  # join the two halves as Python's integers, which have no limit
        half = len(r) // 2
        high: Ints = _keys(rows[:, :half], r[:half]).astype(object)
        return high * math.prod(r[half:]) + _keys(rows[:, half:], r[half:])
    keys = np.zeros(len(rows), dtype=np.int64)
    for i, r_i in enumerate(r):
        keys *= r_i
        keys += rows[:, i]
    return keys


def _group(keys: Ints) -> tuple[Ints, Ints]:
    """Number the states of N rows: equal keys get the same number, which is below N and rises
    with the key. Also give a row of each number as an example, or row 0 if it has none.

    >>> state, examples = _group(np.array([10, 2, 10]))
    >>> state.tolist(), examples.tolist()
    ([1, 0, 1], [1, 2])
    """
    if len(keys) < 2:
        return np.arange(len(keys)), np.arange(len(keys))
    if (n_states := keys.max() + 1) <= len(keys):  # they are such numbers, which spares a sort
        state = keys.astype(np.int64, copy=False)
    else:
        seen, state = np.unique(keys, return_inverse=True)
        n_states = len(seen)
    examples = np.zeros(n_states, dtype=np.int64)
    examples[state] = np.arange(len(keys))
    return state, examples


class _Tally:
    """Training rows, counted once by their keys. Row j counts `times[j]` times, or else once.
    `examples` has one row of each state that occurs, in sorted order, and `counts` has its N.

    >>> tally = _Tally(np.array([10, 2, 10]))
    >>> tally.examples.tolist(), tally.counts.tolist(), tally.count(np.array([10, 7])).tolist()
    ([1, 2], [1.0, 2.0], [2.0, 0.0])
    """

    def __init__(self, keys: Ints, times: Floats | Ints | None = None) -> None:
        state, examples = _group(keys)
        n = np.bincount(state, weights=times)
        self.examples = examples[n > 0]
        self.counts = n[n > 0].astype(np.float64)
        self._keys = keys[self.examples]

    def count(self, keys: Ints) -> Floats:
        """N(v) for the key of each v, by bisection. A state that no row has counts 0."""
        if len(self._keys) == 0:
            return np.zeros(keys.shape)
        place = self._keys[:-1].searchsorted(keys)  # the only place where each key can be
        return np.where(self._keys[place] == keys, self.counts[place], 0.0)


def count(rows: ArrayLike, training: ArrayLike, times: ArrayLike | None = None) -> Floats:
    """N(v) for each v of `rows`: how many training rows equal it. Row j may count `times[j]` times.
    This is the counting of `fit` and `Network.theta`, for rows of your own.

    >>> count([[0, 1], [1, 1]], training=[[0, 1], [1, 0], [0, 1]]).tolist()
    [2.0, 0.0]
    """
    seen = _check_codes(training, "training")
    asked = _check_codes(rows, "rows", [_MAX_STATES] * seen.shape[1])
    r = (np.vstack([seen, asked]).max(axis=0, initial=0) + 1).tolist()
    return _Tally(_keys(seen, r), _check_times(times, len(seen))).count(_keys(asked, r))


def theta(n_family: Floats | Ints, n_parents: Floats | Ints, r: int, pseudocount: float) -> Floats:
    """P(x_i | pa_i) = (N(x_i, pa_i) + a) / (N(pa_i) + r a), where X_i has r states.

    A pseudocount a = 0 is the paper's maximum likelihood. Where no row has that state of the
    parents, the result is 1 / r. Counts become probabilities here alone, so an edit changes both
    prediction and the search.
    """
    a = np.where(n_parents > 0, pseudocount, 1.0)  # with no rows, (0 + 1) / (0 + r)
    probability: Floats = (n_family + a) / (n_parents + r * a)
    return probability


# The classifier (Eq. 1)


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

    def joint(self, data: ArrayLike) -> Floats:
        """Eq. 1, for each whole row: P(X_1, ..., X_n) = product over i of P(X_i | PA(X_i)).
        This is the definition. `predict_proba` is a faster way, and is tested against it.

        >>> fit(((1,), ()), [[0, 0], [0, 0], [1, 0], [1, 1]]).joint([[0, 0], [0, 1]]).tolist()
        [0.5, 0.0]
        """
        rows = _check_codes(data, "data", self.cardinalities)
        product = np.ones(len(rows))
        for i, parents in enumerate(self.graph):
            product *= self._theta(i, rows[:, [*parents, i]])
        return product

    def theta(self, node: int, states: ArrayLike) -> Floats:
        """The factor P(X_i | PA(X_i)), for each row (parents..., node) of `states`."""
        return self._theta(node, _check_codes(states, "states", self._shape(node)))

    def table(self, node: int) -> Floats:
        """All of P(X_i | PA(X_i)), with an axis for each parent, and the node's own last."""
        shape = self._shape(node)
        cells = math.prod(shape)
        if cells > 10**6:
            raise ValueError(f"node {node}'s table has {cells} cells, and the limit is a million")
        every_state = np.indices(shape).reshape(-1, cells).T
        return self._theta(node, every_state).reshape(shape)

    def predict_proba(self, X: ArrayLike) -> Floats:
        """P(C = c | v'), in shape (N, M): `joint` with each class c, divided by their sum.

        That can be 0/0, so the rules of `_log_joint`, below, define it. With a pseudocount of 0,
        a class without training rows gets 0. Where every other class has a factor of 0, those with
        the fewest such factors share the posterior, in proportion to their other factors.
        """
        return _normalized(_log_joint(self, X))

    def predict(self, X: ArrayLike) -> Ints:
        """argmax over c of P(C = c | v'), as in Eq. 4. The lowest class wins a tie."""
        return _argmax(_log_joint(self, X), CLASS_TOLERANCE)

    def to_dict(self) -> dict[str, Any]:
        """The network in plain JSON types. It holds each family's counts, and not the rows.

        >>> fit(((1,), ()), [[0, 0], [0, 0], [1, 1]]).to_dict()["families"]
        [{'states': [[0, 0], [1, 1]], 'counts': [2, 1]}, {'states': [[0], [1]], 'counts': [2, 1]}]
        """
        return {
            "format": _FORMAT,
            "graph": [list(parents) for parents in self.graph],
            "cardinalities": list(self.cardinalities),
            "pseudocount": self.pseudocount,
            "families": [
                {"states": states.tolist(), "counts": counts.tolist()}
                for states, counts in zip(self.states, self.counts, strict=True)
            ],
        }

    @staticmethod
    def from_dict(stored: Mapping[str, Any]) -> "Network":
        """The network that `to_dict` gave this for. A ValueError names a wrong key, type or range,
        or families that disagree on the number of rows, or on how often a parent had a state.
        Other damage, such as two swapped counts, can load."""
        try:
            return _check_stored(stored)
        except ValueError as error:
            raise ValueError(f"this dict is not from Network.to_dict: {error}") from None

    def _shape(self, node: int) -> list[int]:
        """The cardinalities of a node's family."""
        return [self.cardinalities[i] for i in (*self.graph[node], node)]

    def _theta(self, node: int, states: Ints) -> Floats:
        """`theta` of states that are known to be in range."""
        r = self._shape(node)
        keys = _keys(states, r)
        family, parents = self._tallies[node]
        return theta(family.count(keys), parents.count(keys // r[-1]), r[-1], self.pseudocount)

    @cached_property
    def _tallies(self) -> list[tuple[_Tally, _Tally]]:
        """For each node, N(x_i, pa_i) and N(pa_i). A key without its last digit is the parents'."""
        tallies = []
        for node, counts in enumerate(self.counts):
            keys = _keys(self.states[node], self._shape(node))
            tallies.append((_Tally(keys, counts), _Tally(keys // self.cardinalities[node], counts)))
        return tallies

    @cached_property
    def _has_rows(self) -> NDArray[np.bool_]:
        """For each class, whether some training row has it."""
        return np.bincount(self.states[-1][:, -1], minlength=self.cardinalities[-1]) > 0


def fit(
    graph: GraphLike, data: ArrayLike, *, cardinalities: Sizes = None, pseudocount: float = 0.0
) -> Network:
    """Learn a graph's parameters (Sect. 2): count the states of each node's family."""
    rows, r = _check_data(data, cardinalities, pseudocount)
    graph = _check_graph(graph, len(r))
    states = []
    counts = []
    for node, parents in enumerate(graph):
        family = [*parents, node]
        tally = _Tally(_keys(rows[:, family], [r[i] for i in family]))
        states.append(rows[tally.examples[:, None], family].astype(np.int64))
        counts.append(tally.counts.astype(np.int64))
    return Network(graph, r, float(pseudocount), tuple(states), tuple(counts))


# From Eq. 1 to a prediction. The paper is silent on zeros and ties, so these rules are ours.
# They are section 4 of docs/spec.md. Arrays have shape (M, N): classes, by rows of data.


def _log_joint(network: Network, X: ArrayLike) -> Floats:
    """The log of Eq. 1 for each class c and each row of X, over the class factors alone.

    Those are the factors of the class and of its children. Any other is the same for every c, and
    cancels in P(C | v'), so it is left out, even if it is 0.

    A factor of 0 is counted, and not multiplied in. The classes with the fewest zeros remain,
    each with the product of its other factors. The rest get log 0. So some class always remains.
    With a pseudocount of 0, it is never one without training rows. Such a class has one zero at
    most, since the factors of its children are all 1 / r, and it would beat any class with two.

    Here class 0 has the factors 2/3, 1 and 0, and class 1 has 1/3, 0 and 1:

    >>> network = fit(search.naive_bayes(3), [[0, 0, 0], [0, 0, 0], [1, 1, 1]])
    >>> np.exp(_log_joint(network, [[0, 1]])).round(2).tolist()
    [[0.67], [0.33]]
    """
    rows = _check_codes(X, "X", network.cardinalities[:-1])
    class_node = len(network.graph) - 1
    class_factors = [i for i, parents in enumerate(network.graph) if class_node in (i, *parents)]

    shape = (network.cardinalities[class_node], len(rows))
    zeros = np.zeros(shape, dtype=np.int32)  # how many factors are 0
    log_product = np.zeros(shape)  # of the others
    for node in class_factors:
        factor, state = _factor(network, node, rows)
        is_zero = ~(factor > 0)
        if is_zero.any():
            zeros += is_zero.take(state, axis=1)
        log_product += np.log(np.where(is_zero, 1, factor)).take(state, axis=1)

    if network.pseudocount == 0:
        zeros[~network._has_rows] = len(class_factors) + 1  # more than any class with rows has
    remains = zeros == zeros.min(axis=0)
    return np.where(remains, log_product, -np.inf)


def _factor(network: Network, node: int, rows: Ints) -> tuple[Floats, Ints]:
    """A node's theta for row j with its class set to c, as factor[c, state[j]]. Many rows agree on
    the features of the node's family, so theta is found for one example of each such state."""
    r = network.cardinalities
    class_node = len(r) - 1
    family = (*network.graph[node], node)
    features = [i for i in family if i != class_node]
    state, examples = _group(_keys(rows[:, features], [r[i] for i in features]))

    states = np.empty((len(family), r[class_node], len(examples)), dtype=np.int64)
    for place, i in enumerate(family):
        states[place] = np.arange(r[i])[:, None] if i == class_node else rows[:, i][examples]
    factor = network._theta(node, states.reshape(len(family), -1).T)
    return factor.reshape(r[class_node], -1), state


def _normalized(log_joint: Floats) -> Floats:
    """The posterior, in shape (N, M): each class's product, divided by their sum."""
    joint = np.exp(log_joint - log_joint.max(axis=0))  # the largest is 1, so the sum is never 0
    return np.asarray(joint / joint.sum(axis=0)).T


def _argmax(log_joint: Floats | Ints, tolerance: float) -> Ints:
    """The prediction: the lowest class whose log is within the tolerance of the greatest."""
    tied = log_joint >= log_joint.max(axis=0) - tolerance
    return np.asarray(tied.argmax(axis=0))  # the first that is True


# Conditional log likelihood (Eq. 2)


def cll(network: Network, data: ArrayLike) -> float:
    """Conditional log likelihood (Eq. 2): sum of log P(c_i | v'_i). It is -inf if one P is 0."""
    rows = _check_codes(data, "data", network.cardinalities)
    log_joint = _log_joint(network, rows[:, :-1])  # log P(c, v'_i), at [c, i]
    log_posterior = log_joint - np.logaddexp.reduce(log_joint, axis=0)
    return float(log_posterior[rows[:, -1], range(len(rows))].sum())


# Risk minimisation by cross-validation (Eq. 3 and 4)


def cv_confusion(
    graph: GraphLike,
    data: ArrayLike,
    folds: ArrayLike,
    *,
    cardinalities: Sizes = None,
    pseudocount: float = 0.0,
    seed: int = 0,
) -> Ints:
    """The confusion matrix behind Eq. 4: for each fold D_k, fit on D less D_k and predict D_k.

    `folds` is K, for stratified folds drawn from `seed`, or one fold number for each row.
    This is the definition. `Scorer.confusions` is a faster way, and is tested against it.
    """
    rows, r = _check_data(data, cardinalities, pseudocount)
    fold = _check_folds(folds, rows, seed)
    predicted = np.empty(len(rows))
    for k in np.unique(fold):
        network = fit(graph, rows[fold != k], cardinalities=r, pseudocount=pseudocount)
        predicted[fold == k] = network.predict(rows[fold == k, :-1])
    return measures.confusion_matrix(rows[:, -1], predicted, r[-1])


def cv_posterior(
    graph: GraphLike,
    data: ArrayLike,
    folds: ArrayLike,
    *,
    cardinalities: Sizes = None,
    pseudocount: float = 0.0,
    seed: int = 0,
) -> Floats:
    """P(C = c | v', D less D_k, G) of Eq. 4, in shape (N, M): each row's posterior, from the
    rows of the other folds. The arguments are those of `cv_confusion`.
    This is the definition. `Scorer.posterior` is a faster way, and is tested against it."""
    rows, r = _check_data(data, cardinalities, pseudocount)
    fold = _check_folds(folds, rows, seed)
    posterior = np.empty((len(rows), r[-1]))
    for k in np.unique(fold):
        network = fit(graph, rows[fold != k], cardinalities=r, pseudocount=pseudocount)
        posterior[fold == k] = network.predict_proba(rows[fold == k, :-1])
    return posterior


def rmcv(
    graph: GraphLike,
    data: ArrayLike,
    folds: ArrayLike,
    *,
    cardinalities: Sizes = None,
    pseudocount: float = 0.0,
    seed: int = 0,
) -> float:
    """RMCV (Eq. 4): the mean of the 0/1 loss (Eq. 3) over all N held-out predictions.
    This is the definition. `learn(measure="acc")` has a faster way, and is tested against it."""
    confusion = cv_confusion(
        graph, data, folds, cardinalities=cardinalities, pseudocount=pseudocount, seed=seed
    )
    loss = 1 - np.eye(len(confusion))  # Eq. 3: 0 where the prediction is the true class, else 1
    return float((loss * confusion).sum() / confusion.sum())


class _Problem(NamedTuple):
    """The data and the folds of a search, checked. It answers what a search asks about graphs by
    `cv_confusion` itself. `Scorer`, at the end of this file, gives the same answers fast."""

    rows: Ints
    folds: Ints  # one number for each row
    cardinalities: tuple[int, ...]
    pseudocount: float

    def confusions(self, graphs: Iterable[Graph]) -> Ints:
        rows, folds, r, a = self
        matrices = [cv_confusion(g, rows, folds, cardinalities=r, pseudocount=a) for g in graphs]
        return np.array(matrices)

    def after(self, graph: Graph, moves: Iterable[search.Move]) -> Ints:
        return self.confusions(search.apply(graph, move) for move in moves)


# Structure learning (Sect. 2, and Algorithm 1 in Sect. 6)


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
    data: ArrayLike,
    *,
    measure: str = "im_alpha",
    loss: _Loss | None = None,
    alpha: float | Iterable[float] | None = None,
    start: str | Sequence[Sequence[int] | str | GraphLike] = "naive_bayes",
    folds: ArrayLike = 4,
    cardinalities: Sizes = None,
    pseudocount: float = 0.0,
    ordinal: bool = True,
    max_parents: int | None = None,
    allowed: Callable[[search.Move], bool] | None = None,
    neighborhood: Callable[[Graph], Iterable[search.Move]] | None = None,
    literal: bool = False,
    seed: int = 0,
    watch: _Watch = lambda alpha, trace: None,
) -> Learned:
    """The RMCV algorithm (Sect. 2) by any measure, and for IM_alpha its wrapper, Algorithm 1.

    Those two are `search.hill_climb` and `search.algorithm_1`. This function gives them Eq. 4.

    measure       one of `measures.NAMES`, negated if higher is better; "acc" scores RMCV - 1
    loss          instead of a measure, a function of one (M, M) matrix, to be minimised
    alpha         None for Algorithm 1's grid, one number, or another grid
    start         "empty", "naive_bayes", a graph, or a list of these to keep the best of
    folds         K, or one fold number for each row; they stay fixed for the whole search
    ordinal       False for classes without an order: IM and IM_alpha then leave out ES. No other
                  measure changes, so "es" and "mae" still go by the distance between the codes
    max_parents   the most parents that a node may have, not counting the class
    allowed       a veto on moves: a `search.Move` is tried only if this gives True. It does not
                  touch the start, so to require or forbid an arc, give a start that obeys too
    neighborhood  which of a graph's `search.moves` to try, and in what order; by default all
    literal       True scores each graph by `cv_confusion` itself: the same way, far more slowly
    watch         called at each step with alpha (1 for other measures) and the trace so far
    """
    problem = _check_problem(data, folds, cardinalities, pseudocount, seed)
    n, m = len(problem.cardinalities), problem.cardinalities[-1]
    max_parents = _check_max_parents(max_parents)
    starts = _check_starts(start, n, max_parents)
    alphas = _check_measure(measure, loss, alpha, ordinal, m, default="im_alpha")
    scorer = _scorer(problem, literal)
    candidates: Callable[[Graph], list[search.Move]]
    candidates = partial(search.candidates, max_parents=max_parents, neighborhood=neighborhood)
    if neighborhood is None:  # Algorithm 1's climbs meet the same graphs, each with n^2 moves
        candidates = lru_cache(_MOVES_KEPT // n**2)(candidates)

    def climb(alpha: float) -> search.Search:
        """Hill climbing from each start. The best climb wins."""

        def losses(confusions: Ints) -> ArrayLike:
            if loss is not None:
                return [loss(confusion) for confusion in confusions]
            sign = -1 if measures.HIGHER_IS_BETTER[measure] else 1  # the climb minimises
            return sign * measures.evaluate(measure, confusions, alpha=alpha, ordinal=ordinal)

        def score(graphs: list[Graph]) -> ArrayLike:
            return losses(scorer.confusions(graphs))

        def score_moves(graph: Graph, moves: list[search.Move]) -> ArrayLike:
            parts = _split(moves, m**2)  # as many matrices as fit in memory
            return np.concatenate([losses(scorer.after(graph, part)) for part in parts])

        climbs = [
            search.hill_climb(
                first,
                score,
                score_moves=score_moves,
                neighborhood=candidates,
                allowed=allowed,
                watch=partial(watch, alpha),
            )
            for first in starts
        ]
        return climbs[search.first_best([found.score for found in climbs])]

    return _search_and_fit(climb, alphas, scorer, problem, ordinal)


def _scorer(problem: _Problem, literal: bool) -> "_Problem | Scorer":
    rows, folds, r, a = problem
    return problem if literal else Scorer(rows, folds, cardinalities=r, pseudocount=a)


def _search_and_fit(
    search_by: Callable[[float], search.Search],
    alphas: list[float] | None,
    scorer: "_Problem | Scorer",
    problem: _Problem,
    ordinal: bool,
) -> Learned:
    """Search once, or for IM_alpha let Algorithm 1 search once for each of the `alphas`.
    Then fit the graph found on all rows."""
    tried: list[tuple[float, Graph, float]] = []

    def plain_im(graphs: list[Graph]) -> list[float]:
        """Algorithm 1's judge of the graphs that it found, one for each alpha."""
        ims = [float(measures.im(scorer.confusions([g])[0], ordinal=ordinal)) for g in graphs]
        tried.extend(zip(alphas or [], graphs, ims, strict=True))
        return ims

    if alphas is None:
        alpha = None
        found = search_by(1)  # no other measure reads alpha
    else:
        alpha, found = search.algorithm_1(alphas, search_by, plain_im)

    rows, folds, r, a = problem
    network = fit(found.graph, rows, cardinalities=r, pseudocount=a)
    confusion = scorer.confusions([found.graph])[0]
    return Learned(network, alpha, confusion, folds, found.trace, tuple(tried))


# The other learners: TAN (Sect. 6.3) and ABC-Miner


def conditional_mi(data: ArrayLike, *, cardinalities: Sizes = None) -> Floats:
    """TAN's weights, and ABC-Miner's heuristic. For each pair of features,
    I(Xi; Xj | C) = H(Xi, C) + H(Xj, C) - H(Xi, Xj, C) - H(C)."""
    rows, r = _check_data(data, cardinalities)
    _check_width(len(r))
    class_node = len(r) - 1
    features = range(class_node)

    def h(*nodes: int) -> float:  # joint entropy, Eq. 5
        state, _ = _group(_keys(rows[:, nodes], [r[i] for i in nodes]))
        return measures.entropy(np.bincount(state))

    h_c = h(class_node)
    h_with_c = [h(i, class_node) for i in features]
    information = np.zeros((len(features), len(features)))
    for i, j in combinations(features, 2):
        information[i, j] = h_with_c[i] + h_with_c[j] - h(i, j, class_node) - h_c
        information[j, i] = information[i, j]
    return np.where(information > search.TOLERANCE, information, 0.0)  # less is rounding


def learn_tan(data: ArrayLike, *, cardinalities: Sizes = None, pseudocount: float = 0.0) -> Network:
    """Tree-augmented naive Bayes, the Bayesian baseline of Sect. 6.3."""
    graph = search.tan(conditional_mi(data, cardinalities=cardinalities))
    return fit(graph, data, cardinalities=cardinalities, pseudocount=pseudocount)


def learn_abc_miner(
    data: ArrayLike,
    *,
    measure: str = "sensitivity_specificity",
    loss: _Loss | None = None,
    alpha: float | Iterable[float] | None = None,
    folds: ArrayLike = 4,
    cardinalities: Sizes = None,
    pseudocount: float = 0.0,
    ordinal: bool = True,
    allowed: Callable[[search.Move], bool] | None = None,
    max_parents: int = 3,
    ants: int = 5,
    iterations: int = 500,
    patience: int = 10,
    literal: bool = False,
    seed: int = 0,
    watch: _Watch = lambda alpha, trace: None,
) -> Learned:
    """ABC-Miner (Salama and Freitas, Sect. 2). Arguments are as in `learn` and `search.abc_miner`.

    The quality Q is the measure, mapped to [0, 1] by Eq. 19; or 1 - loss, for a loss in [0, 1].
    """
    problem = _check_problem(data, folds, cardinalities, pseudocount, seed)
    m = problem.cardinalities[-1]
    alphas = _check_measure(measure, loss, alpha, ordinal, m, default="sensitivity_specificity")
    scorer = _scorer(problem, literal)
    heuristic = conditional_mi(problem.rows, cardinalities=problem.cardinalities)

    def colony(alpha: float) -> search.Search:
        def quality(graph: Graph) -> float:
            confusion = scorer.confusions([graph])[0]
            if loss is not None:
                return 1 - loss(confusion)
            return measures.normalize_range(measure, confusion, alpha=alpha, ordinal=ordinal)

        return search.abc_miner(
            heuristic,
            lambda graphs: [quality(graph) for graph in graphs],
            ants=ants,
            iterations=iterations,
            patience=patience,
            max_parents=max_parents,
            allowed=allowed,
            seed=seed,
            watch=partial(watch, alpha),
        )

    return _search_and_fit(colony, alphas, scorer, problem, ordinal)


# Input checks

_MAX_STATES = 10**9  # of a feature; rows x states then fits in 64 bits
_MAX_VARIABLES = 500  # in a search, whose step scores n^2 moves
_FOLDS = (
    "folds takes a fold number for each row, such as [0, 1, 0, 1], or the number of folds. "
    "From a splitter's (train, test) pairs, set folds[test] = k for each pair k"
)


def _check_problem(
    data: ArrayLike, folds: ArrayLike, cardinalities: Sizes, pseudocount: float, seed: int
) -> _Problem:
    rows, r = _check_data(data, cardinalities, pseudocount)
    _check_width(len(r))
    if len(rows) * r[-1] > 2**25:  # a search holds several (M, N) arrays
        raise ValueError(f"a search takes rows x classes up to 2^25, not {len(rows)} x {r[-1]}")
    return _Problem(rows, _check_folds(folds, rows, seed), r, float(pseudocount))


def _check_codes(rows: ArrayLike, what: str, cardinalities: Sizes = None) -> Ints:
    """Rows of codes, as small integers with each column contiguous."""
    _check_unmasked(rows, what)
    try:
        array = np.asarray(rows)
    except ValueError:
        raise ValueError(f"the rows of {what} differ in length") from None
    if array.ndim != 2:
        found = array.shape or f"a {type(rows).__name__}"  # such as a sparse matrix
        raise ValueError(f"{what} must be a dense array of shape (rows, columns), not {found}")
    n = array.shape[1]
    r = [_MAX_STATES] * n if cardinalities is None else cardinalities
    if len(r) != n:
        hint = "; the class belongs last" if what == "data" and n == len(r) - 1 else ""
        raise ValueError(f"{what} has {n} columns, but there are {len(r)} cardinalities{hint}")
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
    smallest_type = np.min_scalar_type(max(r, default=1))
    return np.asfortranarray(array.astype(smallest_type))


def _check_unmasked(values: object, what: str) -> None:
    """numpy's conversions drop a mask, and the cells under it would be read as data."""
    if isinstance(values, np.ma.MaskedArray) and np.ma.is_masked(values):
        raise ValueError(f"{what} has masked cells; fill them in, or leave them out")
    if isinstance(values, list | tuple) and not set(map(type, values)) <= {int, float}:
        for item in values:  # such as the rows of a masked array
            _check_unmasked(item, what)


def _is_code(value: Any, states: int) -> bool:
    is_number = isinstance(value, int | float | np.integer | np.floating)
    return is_number and 0 <= value < states and value % 1 == 0


def _check_cardinalities(r: Sequence[int]) -> tuple[int, ...]:
    if not np.iterable(r) or not all(_is_code(r_i, _MAX_STATES + 1) and r_i > 0 for r_i in r):
        raise ValueError(f"cardinalities must be whole numbers, 1 to {_MAX_STATES}, not {r}")
    checked = tuple(map(int, r))
    if checked and not 2 <= checked[-1] <= measures.MAX_CLASSES:
        raise ValueError(
            f"the last column must have 2 to {measures.MAX_CLASSES} classes, not {checked[-1]} "
            "(its highest code plus 1, unless cardinalities are given)"
        )
    return checked


def _check_data(
    data: ArrayLike, cardinalities: Sizes, pseudocount: float = 0.0
) -> tuple[Ints, tuple[int, ...]]:
    """The rows, and their cardinalities r."""
    given = None if cardinalities is None else _check_cardinalities(cardinalities)
    rows = _check_codes(data, "data", given)
    if rows.size == 0:
        raise ValueError(f"data is empty: its shape is {rows.shape}")
    r = given or _check_cardinalities((rows.max(axis=0) + 1).tolist())
    sizes = np.bincount(rows[:, -1])
    if _check_pseudocount(pseudocount) > 0 and given is None and not sizes.all():
        raise ValueError(
            f"no row has class {sizes.argmin()}, and a pseudocount would let it win; code the "
            "classes from 0 without holes, or give cardinalities to declare that it exists"
        )
    return rows, r


def _check_width(n: int) -> None:
    if n > _MAX_VARIABLES:
        raise ValueError(f"a search takes up to {_MAX_VARIABLES} variables, not {n}")


def _check_graph(graph: GraphLike, n: int) -> Graph:
    checked = search.check_graph(graph)
    if len(checked) != n:
        raise ValueError(f"the graph has {len(checked)} nodes, but data has {n} columns")
    return checked


def _check_max_parents(max_parents: int | None) -> int | None:
    if max_parents is None:
        return None
    if not _is_code(max_parents, _MAX_STATES):
        raise ValueError(f"max_parents must be None or a whole number from 0, not {max_parents!r}")
    return int(max_parents)


def _check_starts(start: Any, n: int, max_parents: int | None) -> list[Graph]:
    """The graphs to climb from. `start` is one start, or a list of them."""
    if isinstance(start, list | tuple) and any(map(_is_start, start)):
        return [_check_start(item, n, max_parents) for item in start]
    return [_check_start(start, n, max_parents)]


def _is_start(item: object) -> bool:
    """Whether this is a name or a graph, and not one node's parents."""
    if isinstance(item, list | tuple):
        return any(isinstance(parents, list | tuple) for parents in item)
    return isinstance(item, str)


def _check_start(start: str | GraphLike, n: int, max_parents: int | None) -> Graph:
    if isinstance(start, str):
        named = {"empty": search.empty_graph, "naive_bayes": search.naive_bayes}
        if start not in named:
            raise ValueError(f"start must be 'empty', 'naive_bayes' or a graph, not {start!r}")
        return named[start](n)
    graph = _check_graph(start, n)
    for node, parents in enumerate(graph):
        if max_parents is not None and len(set(parents) - {n - 1}) > max_parents:
            raise ValueError(f"node {node} starts with more than max_parents={max_parents}")
    return graph


def _check_folds(folds: Any, rows: Ints, seed: int) -> Ints:
    """One fold number for each row."""
    if hasattr(folds, "get_n_splits"):
        raise ValueError(_FOLDS)
    if not np.iterable(folds):
        return datasets.stratified_folds(rows[:, -1], folds, seed=seed)
    column = folds[:, None] if isinstance(folds, np.ndarray) else [[k] for k in folds]
    if len(column) and isinstance(column[0][0], list | tuple | np.ndarray):
        raise ValueError(_FOLDS)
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


def _check_times(times: ArrayLike | None, n_rows: int) -> Floats | None:
    if times is None:
        return None
    _check_unmasked(times, "times")
    weights = np.asarray(times, dtype=np.float64)
    if weights.shape != (n_rows,) or not (np.isfinite(weights) & (weights >= 0)).all():
        raise ValueError(f"times must hold a number from 0 for each of {n_rows} training rows")
    return weights


def _check_stored(stored: Mapping[str, Any]) -> Network:
    """The network in a dict of `Network.to_dict`."""
    if _stored_value(stored, "format") != _FORMAT:
        raise ValueError(f"its format is {stored['format']!r}, and this release reads {_FORMAT}")
    r = _check_cardinalities(_stored_value(stored, "cardinalities"))
    graph = search.check_graph(_stored_value(stored, "graph"))
    families = _stored_value(stored, "families")
    if not isinstance(families, list) or not len(families) == len(graph) == len(r) > 0:
        raise ValueError("graph, cardinalities and families must have one item for each node")
    if stored["graph"] != [list(parents) for parents in graph]:
        raise ValueError("graph must hold a list of parents for each node, in rising order")
    states, counts = zip(
        *(_check_family(families[i], i, [r[j] for j in (*graph[i], i)]) for i in range(len(r))),
        strict=True,
    )
    _check_same_rows(graph, states, counts)
    pseudocount = _check_pseudocount(_stored_value(stored, "pseudocount"))
    return Network(graph, r, pseudocount, states, counts)


def _stored_value(stored: object, key: str) -> Any:
    if not isinstance(stored, Mapping) or key not in stored:
        raise ValueError(f"the key {key!r} is missing")
    if isinstance(stored[key], bool):  # which Python would take for a number
        raise ValueError(f"{key} is {stored[key]}")
    return stored[key]


def _check_family(family: object, node: int, r: list[int]) -> tuple[Ints, Ints]:
    """One node's stored states and counts. `r` has the cardinalities of its family."""
    states = _check_codes(_stored_value(family, "states"), f"node {node}'s list of states", r)
    counts = _stored_value(family, "counts")
    if not isinstance(counts, list) or not all(_is_code(n, 2**53) and n > 0 for n in counts):
        raise ValueError(f"node {node}'s counts must be a list of whole numbers from 1")
    if len(counts) != len(states) or (np.diff(_keys(states, r)) <= 0).any():
        raise ValueError(f"node {node}'s states must be distinct and sorted, with a count for each")
    return states.astype(np.int64), np.array(counts, dtype=np.int64)


def _check_same_rows(graph: Graph, states: Sequence[Ints], counts: Sequence[Ints]) -> None:
    """Families that were counted on the same rows have the same total, and agree on how often
    each state of each node occurs."""
    for node, parents in enumerate(graph):
        if counts[node].sum() != counts[0].sum():
            raise ValueError(f"the counts of nodes 0 and {node} have different totals")
        for column, parent in enumerate(parents):
            codes = states[parent][:, [-1]]
            as_parent = count(codes, states[node][:, [column]], counts[node])
            if (as_parent != count(codes, codes, counts[parent])).any():
                raise ValueError(f"the counts of node {node} and its parent {parent} disagree")


def _check_measure(
    measure: str, loss: _Loss | None, alpha: Any, ordinal: bool, n_classes: int, default: str
) -> list[float] | None:
    """Algorithm 1's alphas in rising order, or None if the search is not by IM_alpha."""
    measures.check_measure(measure, ordinal=ordinal)
    if loss is not None and (not callable(loss) or measure != default):
        raise ValueError("loss must be a function, and is given instead of a measure")
    by_im_alpha = measure == "im_alpha" and loss is None
    if alpha is None:
        alpha = search.alpha_grid(n_classes)
    elif not by_im_alpha:
        raise ValueError("alpha is for the measure im_alpha alone")
    alphas = list(alpha) if np.iterable(alpha) else [alpha]
    for value in alphas:
        measures.check_measure(measure, alpha=value)
    return sorted(set(alphas)) if by_im_alpha else None


# Eq. 4, fast. experiments/benchmarks/benchmark.md has the gain of each trick.

_UNIT = 2.0**39  # Scorer's logs are whole multiples of 1 / _UNIT, so that a swap is exact
_LOG_OF_ZERO = -(2.0**14)  # below all other logs together, so that the fewest zeros still win
_LOG_OF_NO_ROWS = (_MAX_VARIABLES + 1) * _LOG_OF_ZERO  # below a class whose every factor is 0
_MEBIBYTES = {"counts": 24, "factors": 24, "changes": 672, "steps": 96}  # of Scorer's caches
_MOVES_KEPT = 2**18  # by `learn`, in about 20 MiB


class _Cells(NamedTuple):
    """A number for each class and row, held once for each cell. Here a cell is the rows of one
    fold that agree on the features which the number depends on."""

    values: Ints  # (M, cells)
    cell: Ints  # of each row
    examples: Ints  # a row of each cell

    def at(self, rows: Ints) -> Ints:
        return self.values.take(self.cell.take(rows), axis=1)

    def of_every_row(self) -> Ints:
        return self.values.take(self.cell, axis=1)

    @property
    def nbytes(self) -> int:
        return self.values.nbytes + self.cell.nbytes + self.examples.nbytes


# One factor in place of another: (node, parents, toggled). Of the toggled nodes, the node loses
# those that are among its parents, and gains the others. A step makes n^2 of these plain tuples.
_Swap: TypeAlias = tuple[int, tuple[int, ...], tuple[int, ...]]


class Scorer:
    """`cv_confusion` and `cv_posterior` for many graphs on the same data and folds, far faster.

    >>> scorer = Scorer([[0, 0], [1, 1]] * 4, folds=4)
    >>> graph = search.empty_graph(2)
    >>> scorer.confusions([graph]).tolist()
    [[[4, 4], [0, 0]]]
    >>> scorer.after(graph, [search.Move("add", 1, 0)]).tolist()
    [[[4, 0], [0, 4]]]

    A held-out row's factor depends on one node's family, and not on the rest of the graph. So
    the scorer keeps Eq. 1 for a base graph, and for another graph swaps the factors that differ.

    Each factor's log is rounded to a multiple of 2^-39. That can part it from `cv_confusion` only
    where two classes are CLASS_TOLERANCE apart. To find such graphs, ask two scorers, with a
    `tolerance` a little below and a little above it: where they agree, rounding plays no part.

    Threads may share a scorer, and a call may be interrupted: whatever it keeps between calls is
    complete before it is stored, and is never changed afterwards.
    """

    def __init__(
        self,
        data: ArrayLike,
        folds: ArrayLike,
        *,
        cardinalities: Sizes = None,
        pseudocount: float = 0.0,
        seed: int = 0,
        tolerance: float = CLASS_TOLERANCE,
    ) -> None:
        self._problem = _check_problem(data, folds, cardinalities, pseudocount, seed)
        if not isinstance(tolerance, int | float) or not 0 <= tolerance <= 1:
            raise ValueError(f"tolerance must be from 0 to 1, not {tolerance!r}")
        self._tolerance = int(tolerance * _UNIT)
        self._n = len(self._problem.cardinalities)
        self._class_node = self._n - 1
        self._m = self._problem.cardinalities[-1]
        self._y = self._problem.rows[:, -1].astype(np.int64)
        self._counts = _Cache[_Cells](_MEBIBYTES["counts"])
        self._factors = _Cache[_Cells](_MEBIBYTES["factors"])
        self._changes = _Cache[_Cells](_MEBIBYTES["changes"])
        self._steps = _Cache[Ints](_MEBIBYTES["steps"])
        np.empty(2**21)  # once glibc has freed a block this large, it reuses each batch's memory
        prior = self._log_factor(self._class_node, ()).of_every_row()
        if self._problem.pseudocount == 0:  # no swap takes this out again
            prior[self._count(frozenset()).of_every_row() == 0] += int(_LOG_OF_NO_ROWS * _UNIT)
        self._base = search.empty_graph(self._n), prior  # a graph, and its `_log_joint`

    def confusions(self, graphs: Iterable[GraphLike]) -> Ints:
        """The `cv_confusion` of each graph, in shape (len(graphs), M, M)."""
        checked = [_check_graph(graph, self._n) for graph in graphs]
        if not checked:
            return np.zeros((0, self._m, self._m), dtype=np.int64)
        typical = tuple(statistics.mode(parents) for parents in zip(*checked, strict=True))
        return self._near(typical, [_swaps_to_graph(typical, graph) for graph in checked])

    def after(self, graph: GraphLike, moves: Iterable[search.Move]) -> Ints:
        """The `cv_confusion` after each of these `search.moves`, in shape (len(moves), M, M).

        This is the fastest way to score a step of a search. A step that was asked for before, as
        happens from one alpha of Algorithm 1 to the next, is remembered.
        """
        graph = _check_graph(graph, self._n)
        moves = list(moves)
        try:
            key = (graph, *zip(*moves, strict=True))  # a third of the memory of the moves
            hash(key)
        except (TypeError, ValueError):
            raise ValueError(f"after takes a list of search.Move, not {moves!r:.80}") from None
        return self._steps.fetch(lambda *_: self._step(graph, moves), *key).astype(np.int64)

    def posterior(self, graph: GraphLike) -> Floats:
        """The graph's `cv_posterior`, in shape (N, M). The two agree within 1e-9."""
        log_joint = self._log_joint(_check_graph(graph, self._n))
        return _normalized((log_joint - log_joint.max(axis=0)) / _UNIT)

    def _step(self, graph: Graph, moves: list[search.Move]) -> Ints:
        """The matrices of `after`, in as few bytes as they fit in."""
        legal = search.check_moves(graph, moves)
        confusions = self._near(graph, [_swaps_of_move(graph, move) for move in legal])
        return confusions.astype(np.min_scalar_type(len(self._y)))

    def _log_joint(self, graph: Graph) -> Ints:
        """Eq. 1 in logs for each class and held-out row. The graph becomes the base."""
        base, log_joint = self._base  # read once, since another thread may replace it
        for swap in _swaps_to_graph(base, graph):
            log_joint = log_joint + self._changes.fetch(self._change, swap).of_every_row()
        self._base = graph, log_joint
        return log_joint

    def _near(self, graph: Graph, others: Sequence[tuple[_Swap, ...]]) -> Ints:
        """The matrices of other graphs, each of which is some swaps away from this one."""
        log_joint = self._log_joint(graph)
        predicted = _argmax(log_joint, self._tolerance)
        confusions = np.empty((len(others), self._m, self._m), dtype=np.int64)
        confusions[:] = _cross_count(predicted, self._m, self._y, self._m)
        if not any(others):
            return confusions
        runner_up, best = np.sort(log_joint, axis=0)[-2:]
        lead = best - runner_up
        for batch in _split(range(len(others)), log_joint.size):
            changes = [self._changes.fetch(self._change, *others[i]) for i in batch]
            confusions[batch] += self._rescore(changes, log_joint, predicted, lead)
        return confusions

    def _rescore(self, changes: list[_Cells], log_joint: Ints, before: Ints, lead: Ints) -> Ints:
        """What each change adds to the confusion matrix of the predictions `before`.

        A row's lead is the gap between its two best classes. Most rows keep their class, since
        it cannot lose as much as that to any other. Only the rest are predicted again.
        """
        m = self._m
        n_rows = len(self._y)
        logs = np.concatenate([change.values for change in changes], axis=1)  # (M, all cells)
        first_cell = np.cumsum([0] + [len(change.examples) for change in changes[:-1]])
        cell = np.array([change.cell for change in changes])  # (changes, N)

        most_lost = logs.max(axis=0) - logs  # by each class, in each cell
        place = np.add.outer(first_cell, before * logs.shape[1])  # of [before, cell] in most_lost
        place += cell
        at_risk = np.flatnonzero(most_lost.take(place) >= lead - self._tolerance)
        change = at_risk // n_rows
        row = at_risk - change * n_rows

        changed_logs = log_joint.take(row, axis=1)
        changed_logs += logs.take(first_cell.take(change) + cell.take(at_risk), axis=1)
        after = _argmax(changed_logs, self._tolerance)
        column = change * m + self._y.take(row)  # the changes' matrices, side by side
        gained = _cross_count(after, m, column, len(changes) * m)
        lost = _cross_count(before.take(row), m, column, len(changes) * m)
        return (gained - lost).reshape(m, -1, m).swapaxes(0, 1)

    def _change(self, *swaps: _Swap) -> _Cells:
        """What these swaps add to the logs of Eq. 1."""
        nodes: set[int] = set()
        for node, parents, toggled in swaps:
            nodes.update([node], parents, toggled)
        counts, cell, examples = self._counts.fetch(self._count, frozenset(nodes))
        logs = np.zeros(counts.shape, dtype=np.int64)
        for node, old, toggled in swaps:
            new = tuple(sorted(set(old) ^ set(toggled)))
            if self._class_node in (node, *old):
                logs -= self._factors.fetch(self._log_factor, node, old).at(examples)
            if self._class_node in (node, *new):
                logs += self._factors.fetch(self._log_factor, node, new).at(examples)
        return _Cells(logs, cell, examples)

    def _log_factor(self, node: int, parents: tuple[int, ...]) -> _Cells:
        """log P(X_i | PA(X_i)) for each class and row, from the other folds."""
        n_family, cell, examples = self._counts.fetch(self._count, frozenset([node, *parents]))
        n_parents = self._counts.fetch(self._count, frozenset(parents)).at(examples)
        if node == self._class_node:
            n_parents = n_parents.sum(axis=0)
        r = self._problem.cardinalities[node]
        p = theta(n_family.astype(float), n_parents.astype(float), r, self._problem.pseudocount)
        logs = np.log(p, out=np.full(p.shape, _LOG_OF_ZERO), where=p > 0)
        return _Cells(np.rint(logs * _UNIT).astype(np.int64), cell, examples)

    def _count(self, nodes: frozenset[int]) -> _Cells:
        """How many rows of each class, in the other folds, agree with a row on these nodes."""
        rows, folds, r, _ = self._problem
        features = sorted(nodes - {self._class_node})
        state, of_states = _group(_keys(rows[:, features], [r[i] for i in features]))
        cell, examples = _group(state * (folds.max() + 1) + folds)
        by_state = _cross_count(self._y, self._m, state, len(of_states))
        by_cell = _cross_count(self._y, self._m, cell, len(examples))
        all_folds = by_state.take(state.take(examples), axis=1)
        own_fold = by_cell.take(cell.take(examples), axis=1)  # an empty cell copies row 0's
        small_cell = cell.astype(np.min_scalar_type(len(examples)))
        return _Cells(all_folds - own_fold, small_cell, examples)


def _swaps_to_graph(base: Graph, graph: Graph) -> tuple[_Swap, ...]:
    swaps = []
    for node, (old, new) in enumerate(zip(base, graph, strict=True)):
        if old != new:
            swaps.append((node, old, tuple(set(old) ^ set(new))))
    return tuple(swaps)


def _swaps_of_move(graph: Graph, move: search.Move) -> tuple[_Swap, ...]:
    kind, parent, child = move
    swap = (child, graph[child], (parent,))
    if kind == "reverse":
        return swap, (parent, graph[parent], (child,))
    return (swap,)


def _cross_count(a: Ints, n_a: int, b: Ints, n_b: int) -> Ints:
    """How many rows have each pair of ids, in shape (n_a, n_b)."""
    return np.bincount(a * n_b + b, minlength=n_a * n_b).reshape(n_a, n_b)


_Item = TypeVar("_Item")


def _split(items: Sequence[_Item], numbers_each: int) -> list[list[_Item]]:
    """Parts that need about a million numbers each, which bounds the memory in use."""
    size = 2**20 // numbers_each + 1
    return [list(items[i : i + size]) for i in range(0, len(items), size)]


_Kept = TypeVar("_Kept", _Cells, Ints)


class _Cache(Generic[_Kept]):
    """Keeps a function's results, up to a budget. When full, it forgets every eighth one.

    Threads and interrupts can at worst lose an entry, or miscount `size` until it is next full.
    """

    def __init__(self, mebibytes: float) -> None:
        self.kept: dict[Hashable, _Kept] = {}
        self.budget = mebibytes * 2**20
        self.size = 0

    def fetch(self, compute: Callable[..., _Kept], *arguments: Hashable) -> _Kept:
        result = self.kept.get(arguments)
        if result is None:
            while self.size > self.budget:
                self._forget()
            result = compute(*arguments)
            self.kept[arguments] = result
            self.size += _bytes_of(result)
        return result

    def _forget(self) -> None:
        for arguments in list(self.kept.copy())[::8]:
            self.kept.pop(arguments, None)
        self.size = sum(map(_bytes_of, self.kept.copy().values()))


def _bytes_of(result: _Cells | Ints) -> int:
    return result.nbytes + 750  # with what Python needs to hold it
