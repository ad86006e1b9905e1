"""Ladders give cases at real sizes. Each is one problem at rising sizes, in one dimension.

The sizes pass the thresholds of a machine word, a buffer or a lazy cap, which a swarm seldom
reaches. Each problem is built so that its answer depends on what lies past the threshold. The
informative columns are last.

An integer of b bits has two limits: 2^(b-1) if it has a sign, and 2^b if it has none. A port that
tests for the wrong one errs only between them. So `INTEGER_LADDERS` add rungs, until each number
that a port may hold as an integer has one below, one between and one above those limits.
"""

from collections.abc import Callable, Collection, Iterable, Iterator
from functools import partial
from itertools import pairwise, product
from typing import Any, NamedTuple

import numpy as np

from bnc_ref import search
from bnc_tools.porting import sizes
from bnc_tools.porting.cases import Case, generated
from bnc_tools.porting.draws import ArrayShape
from bnc_tools.porting.protocol import CLIMBS, Ints, Json, Op, request_for

Below = Callable[[int, ArrayShape], Ints]  # (n, shape): random whole numbers below n


class Ladder(NamedTuple):
    dimension: str
    problem: Callable[[int, Below], Json]  # the fields of every operation, at one size
    sizes: tuple[int, ...]  # the first is only for finding where agreement ends
    ops: tuple[Op, ...]


class Rung(NamedTuple):
    """A rung is one operation at one size of a ladder."""

    ladder: Ladder
    op: Op
    size: int
    size_below: int
    seed: int

    @property
    def name(self) -> str:
        return f"{self.size:,} {self.ladder.dimension}"

    def request(self) -> Json:
        bits = np.random.PCG64(abs(self.seed))  # raw bits are the same in every numpy

        def draw(n: int, shape: ArrayShape) -> Ints:
            return (bits.random_raw(shape) % np.uint64(n)).astype(np.int64)

        return request_for(self.op, self.ladder.problem(self.size, draw))

    def case(self) -> Case:
        return generated(self.name, self.request())

    def work(self) -> float:
        return sizes.work(self.op, sizes.shape_of(self.request()))


def rungs(ladders: Iterable[Ladder], seed: int, ops: Collection[Op]) -> Iterator[Rung]:
    for ladder in ladders:
        for op, (below, size) in product(ladder.ops, pairwise(ladder.sizes)):
            if op in ops:
                yield Rung(ladder, op, size, below, seed)


def problem(
    data: Ints,
    folds: Ints,
    graph: Iterable[Iterable[int]] | None = None,
    start: Iterable[Iterable[int]] | None = None,
    **fields: object,
) -> Json:
    """Return the fields of every operation for this table. Unless others are given, the graph is
    naive Bayes, and a climb starts from the empty graph."""
    n = data.shape[1]
    r = np.maximum(data.max(axis=0) + 1, 2)
    graph = _lists(search.naive_bayes(n) if graph is None else graph)
    start = _lists(search.empty_graph(n) if start is None else start)
    return {
        "data": data,
        "cardinalities": r,
        "folds": folds,
        "pseudocount": 0,
        "graph": graph,
        "graphs": [start, graph],
        "start": start,
        "starts": [start],
        "queries": data[-4097:, :-1],
        "y_true": data[:, -1],
        "n_classes": int(r[-1]),
        "measure": "im",
        "alpha": 1,
        "alphas": [1, 30],
        "ordinal": True,
        "max_parents": None,
        "k": 5,
        "seed": 0,
        "ants": 2,
        "iterations": 3,
        "patience": 2,
    } | fields


def _lists(graph: Iterable[Iterable[int]]) -> list[list[int]]:
    return [sorted(parents) for parents in graph]


def _noisy(signal: Ints, states: int, draw: Below) -> Ints:
    """Return the signal as codes below `states`, with three in ten of them drawn anew."""
    return np.where(draw(10, len(signal)) < 7, signal % states, draw(states, len(signal)))


def _chain(n_rows: int, n: int, draw: Below) -> Ints:
    """Draw rows of three classes. Each of the last three features follows the class and the feature
    after it."""
    data = draw(3, (n_rows, n))
    data[:, -2] = _noisy(data[:, -1], 3, draw)
    for i in range(n - 3, max(n - 5, -1), -1):
        data[:, i] = _noisy(data[:, -1] + data[:, i + 1], 3, draw)
    return data


def _with_canaries(data: Ints, folds: Ints, **fields: Any) -> Json:
    """Make a problem whose last row shares a state with the first alone, and another with the row
    before it. If a port loses its count, or puts it in their fold, their predictions change."""
    ends = [0, -2, -1]
    data[ends, :-1] = 0
    data[ends, -1] = 2
    data[[0, -1], -2] = data[[-2, -1], -3] = 3
    return problem(data, folds, **fields)


def _rows(size: int, draw: Below) -> Json:
    data = _chain(size, 3, draw)
    folds = draw(3, size)
    folds[[0, -2, -1]] = 0, 1, 2
    proba = draw(4, (size, 3)) + (data[:, -1:] == range(3))
    return _with_canaries(data, folds, y_pred=data[:, 1] % 3, proba=proba)


def _cell(size: int, draw: Below) -> Json:
    """Class 1 is the largest, by a hair. A count that sticks at a limit makes a port predict class
    0, and a count that wraps makes it predict class 2."""
    y = np.repeat([0, 1, 2, 3, 1, 3], [size - 2, size - 1, size // 2, 1, 1, 1])
    data = np.column_stack([0 * y, y == 3, y])
    folds = np.arange(len(y)) >= len(y) - 2
    return problem(data, folds.astype(int), measure="acc", y_pred=y)


def _crowded(size: int, draw: Below) -> Json:
    """Class 1 has `size` rows of ordinary data, so every fold's counts are large."""
    y = np.repeat([0, 1], [size // 2, size])
    data = np.column_stack([draw(2, len(y)), _noisy(y, 2, draw), y])
    return problem(data, draw(5, len(y)))


def _variables(size: int, draw: Below) -> Json:
    graph = list(search.naive_bayes(size))
    c = size - 1
    graph[-3] = (c - 1, c)
    graph[-4] = (c - 2, c)
    data = _chain(151, size, draw)
    data[:, :-4] //= 2  # noise of few states, so that the climb does not chase it for long
    return problem(data, draw(2, 151), graph=graph, pseudocount=0.5, max_parents=2)


def _classes(size: int, draw: Below) -> Json:
    """The features are the class's digits in base 7. The last class is the largest."""
    y = draw(size, 601)
    y[::5] = size - 1
    data = np.column_stack([*(_noisy(y // 7**i, 7, draw) for i in (2, 1, 0)), y])
    confusion = draw(5, (size, size)) + 9 * np.eye(size)
    proba = draw(9, (601, size))
    others = {"y_pred": _noisy(y, size, draw), "confusion": confusion, "proba": proba}
    return problem(data, draw(2, 601), measure="mi", alphas=[2], **others)


def _states(size: int, draw: Below) -> Json:
    """Each state of the last feature has one row in each fold, which mostly have the same class."""
    label = draw(3, size)
    label[[0, -2, -1]] = 0, 0, 1
    state = np.append(np.tile(np.arange(size), 2), size - 1)
    y = label[state]
    y[1 : size - 2 : 9] = 2
    data = np.column_stack([_noisy(y, 3, draw), state, y])
    folds = (np.arange(len(y)) >= size).astype(int)
    return problem(data, folds, graph=[[1, 2], [2], []], measure="acc")


def _folds(size: int, draw: Below) -> Json:
    """Each row is a fold of its own."""
    return _with_canaries(_chain(size, 3, draw), np.arange(size), max_parents=0, k=size)


def _one_hot(size: int) -> tuple[Ints, Ints]:
    """Return features and folds. Each feature has a row in each of two folds where it alone is 1.
    The remaining rows are all zeros."""
    features = np.repeat(np.eye(2 * size + 1, size, dtype=int), 2, axis=0)
    return features, np.arange(len(features)) % 2


def _class_parents(size: int, draw: Below) -> Json:
    """Every parent tells some rows apart, so none can be lost from an index or a hash."""
    features, folds = _one_hot(size)
    data = np.column_stack([features, features.max(axis=1)])
    roots = search.empty_graph(size)
    graph = [*roots, range(size)]
    start = [*roots, range(size - 2)]
    return problem(data, folds, graph=graph, start=start, measure="acc")


def _bad_first_parent(size: int, draw: Below) -> Json:
    """The first parent is the fold, so no held-out row is known until the climb drops it."""
    fields = _class_parents(size, draw)
    fields["data"][:, 0] = fields["folds"]
    return fields | {"start": fields["graph"]}


def _feature_parents(size: int, draw: Below) -> Json:
    """The last feature copies the class, but inverts it where one of its other parents is 1."""
    features, folds = (np.repeat(part, 2, axis=0) for part in _one_hot(size - 1))
    y = np.arange(len(folds)) % 2
    roots = search.empty_graph(size - 1)
    data = np.column_stack([features, y ^ features.any(axis=1), y])
    graph, start = ([*roots, [*range(k), size], []] for k in (size - 1, size - 3))
    return problem(data, folds, graph=graph, start=start, measure="acc")


def _padded(size: int, last: list[Ints], y: Ints) -> tuple[Ints, Ints]:
    """Return 102 rows and their folds. The features before the last ones have 17 states, each as
    common as any other in every class and fold. They change no prediction, but each multiplies Eq.
    1 by 1/17."""
    row = np.arange(102)
    padding = (row[:, None] + np.arange(size - len(last))) % 17
    return np.column_stack([padding, *last, y]), row // 17 % 2


def _factors(size: int, draw: Below) -> Json:
    """The climb must add the last feature, and drop one that misleads."""
    y = np.arange(102) // 34
    fold = np.arange(102) // 17 % 2
    last = [_noisy(y, 3, draw), _noisy(y + fold, 3, draw), _noisy(y, 3, draw)]
    start = [*[[size - 1]] * (size - 2), [], []]
    return problem(*_padded(size - 1, last, y), start=start, pseudocount=1, max_parents=0)


def _zeros(size: int, draw: Below) -> Json:
    """Three held-out rows are of class 1, which has fewer zero factors than class 0: far fewer, one
    fewer, and none against one. In the third row its other factors are tiny. The climb adds the
    last feature, which finds class 2."""
    zeros = np.zeros(size, dtype=int)
    ones = np.ones(size, dtype=int)
    near_ones = ones.copy()
    new = 2 * ones
    near_zeros = zeros.copy()
    near_ones[:2] = 3
    new[-1] = 1
    near_zeros[-1] = 1
    known = [(zeros, 0)] * 40 + [(ones, 1)] * 30 + [(zeros, 1)] + [(zeros, 2)]
    held_out = [(near_ones, 1), (new, 1), (near_zeros, 1), (zeros, 0), (zeros, 2)]
    data = np.array([[*features, y == 2, y] for features, y in known + held_out])
    folds = np.repeat([0, 1], [len(known), len(held_out)])
    start = [*[[size + 1]] * size, [], []]
    return problem(data, folds, start=start, measure="acc", max_parents=0)


def _candidates(size: int, draw: Below) -> Json:
    """From naive Bayes on k features there are k (k + 1) moves. The only two that gain come last,
    and join two features that tell the class together, and nothing alone."""
    k = max(2, int(size**0.5))
    row = np.arange(16)
    a = row % 2
    b = row // 2 % 2
    data = np.column_stack([np.zeros((16, k - 2), dtype=int), a, b, a ^ b])
    return problem(data, row // 8, start=search.naive_bayes(k + 1), measure="acc")


def _families(size: int, draw: Below) -> Json:
    """No move gains, but one would if a cache took an informative family for its own.

    There are k copies of a weak sign of the rarer class, and then k constant features. The k
    signs together fall just short of outweighing the prior, and one more would do it.
    """
    k = max(2, int(size**0.5) // 2)
    weight = (2 * k + 2) / (2 * k + 1)  # P(sign | class 1) / P(sign | class 0)
    half = round((2 * k + 1) * weight ** (k + 0.5))  # of the rows of class 0
    sign, y = np.repeat([[0, 0], [1, 0], [0, 1], [1, 1]], [half, half, 2 * k, 2 * k + 2], axis=0).T
    data = np.tile(np.column_stack([*[sign] * k, *[0 * sign] * k, y]), (2, 1))
    folds = np.arange(len(data)) // len(y)
    return problem(data, folds, start=search.naive_bayes(2 * k + 1), measure="mi")


def _pairs(k: int, pairs: list[tuple[int, int]], start: list[list[int]]) -> Json:
    """There are two sets of k features. A row of class 1 has a 1 in a pair of features, one from
    each set, and a row of class 0 in just one. So an arc within a pair gets two more rows right."""
    eye = np.eye(2 * k + 1, dtype=int)
    in_most = (len(pairs) - 1) // k + 1
    rows = [eye[i] + eye[k + j] + eye[-1] for i, j in pairs]
    data = np.tile([*rows, *np.repeat(eye[:-1], 2 * in_most, axis=0)], (2, 1))
    return problem(data, np.arange(len(data)) * 2 // len(data), start=start, measure="acc")


def _steps(size: int, draw: Below) -> Json:
    k = int((size - 1) ** 0.5) + 1
    start = [[] if i < k else [2 * k] for i in range(2 * k)]
    return _pairs(k, [(i % k, i // k) for i in range(size)], [*start, []])


def _zeros_taken_back(size: int, draw: Below) -> Json:
    """Each feature is 1 in two rows, of different folds and classes, so it gives both a zero factor
    for their own class. Each step drops one, and the last feature then tells those rows' class."""
    flags = np.vstack([np.repeat(np.eye(size, dtype=int), 2, axis=0), np.zeros((24, size), int)])
    row = np.arange(len(flags))
    y = np.where(row < 2 * size, (row + row // 2) % 2, row // 2 % 2)
    sign = np.where(row < len(row) - 4, y, 1 - y)
    start = search.naive_bayes(size + 2)
    data = np.column_stack([flags, sign, y])
    return problem(data, row % 2, start=start, measure="acc", max_parents=0)


def _reversals(size: int, draw: Below) -> Json:
    """Each pair of features starts with its arc the wrong way round, and a step reverses it."""
    start = [[size + i] if i < size else [2 * size] for i in range(2 * size)]
    return _pairs(size, [(i, i) for i in range(size)], [*start, []])


def _from_digits(*columns: str) -> Ints:
    return np.array([list(map(int, column)) for column in columns]).T


def _alphas(size: int, draw: Below) -> Json:
    """Only the last alpha is large enough for a step that leads on to the best graph."""
    data = _from_digits("001111011110", "000100100100", "021102121000")
    return problem(data, np.arange(12) % 2, alphas=[*np.linspace(1, 2, size - 1).tolist(), 10**5])


def _grid(size: int, draw: Below) -> Json:
    """Only the last alpha of the default grid is large enough for a step that leads on to the best
    graph. With 41 classes, that step needs an alpha above 41,000."""
    data = _from_digits(
        "01010110101111100100011010111101001001110101010100111101",
        "10001111010000011110000100111111111011110111011111111111",
        "11102212202202021210201112122122121112221110021011102100",
    )
    data[data[:, -1] == 2, -1] = size - 1
    return problem(data, np.arange(len(data)) % 2, alphas=None)


def _starts(size: int, draw: Below) -> Json:
    """Two features tell the class together, and only the last start can find that."""
    fields = _candidates(4, draw)
    return fields | {"starts": [*[[[], [], []]] * (size - 1), fields["start"]], "alphas": [2]}


def _near_tie(size: int, draw: Below) -> Json:
    """Given the last feature, class 1 leads by the pseudocount: 5 in the last of `size` digits."""
    data = np.array([[0, 0, 0], [0, 0, 1], [0, 1, 1]] * 2 + [[1, 0, 2], [1, 0, 2]])
    fields = {"cardinalities": [2, 3, 3], "pseudocount": 5 / 10**size, "start": [[], [2], []]}
    return problem(data, np.array([0, 0, 0, 1, 1, 1, 0, 1]), **fields)


def _balanced(size: int, draw: Below, measure: str, m: int = 2) -> Json:
    """The m classes are equally large and well predicted, so products of counts are large."""
    y = np.arange(size) % m
    x = _noisy(y, m, draw)
    proba = np.eye(m, dtype=int)[x]
    folds = np.arange(size) // m % 2
    return problem(np.column_stack([x, y]), folds, measure=measure, proba=proba, max_parents=1)


def _total(size: int, draw: Below, m: int) -> Json:
    """The cells of a matrix of m classes add up to about `size`, and most of that is correct."""
    shares = 1 + draw(9, (m, m)) + 30 * np.eye(m)
    confusion = np.ceil(size * shares / shares.sum()).astype(np.int64)
    return {"confusion": confusion, "alpha": 2, "ordinal": True}


def _full_cells(size: int, draw: Below) -> Json:
    """Each cell is near 2^53, the most that a check may hold. So 1,024 of them add up to 2^63."""
    return {"confusion": 2**53 - draw(2**51, (size, size)), "alpha": 2, "ordinal": True}


def _corners(*widths: int) -> Ints:
    """Return states of columns with these many bits. The first has every bit set, and the last has
    none. Each of the others differs from the first in the highest or lowest bit of one column."""
    full = 2 ** np.array(widths) - 1
    highest = np.diag(full // 2 + 1)
    lowest = np.eye(len(full), dtype=int)
    return np.vstack([full, full - highest, full - lowest, 0 * full])


def _key(size: int, draw: Below, n_parents: int = 3) -> Json:
    """A family's states fill `size` bits, of which the child and the class have one each.

    The child copies the class, but inverts it where its other parents have every bit set. So that
    state must not be lost, nor taken for another. The two folds are numbered like the first parent.
    """
    widths = [(size - 2 + i) // n_parents for i in range(n_parents)]
    corners = _corners(*widths)
    rows = [[*state, y ^ (i == 0), y] for i, state in enumerate(corners) for y in (0, 1, 1)]
    folds = np.repeat(corners[:2, 0] % 10**9, len(rows))
    c = n_parents + 1
    roots = [[c]] * n_parents
    graph, start = ([*roots, [*range(k), c], []] for k in (n_parents, n_parents - 1))
    return problem(np.array(rows * 2), folds, graph=graph, start=start, max_parents=3)


def _code(size: int, draw: Below) -> Json:
    """One feature's codes and the fold numbers fill `size` bits. The feature's cardinality times
    the pseudocount is 2^(size + 3)."""
    return _key(size + 2, draw, n_parents=1) | {"pseudocount": 8}


def _pair_key(size: int, draw: Below) -> Json:
    """The joint states of two features and the class fill `size` bits."""
    width = min(29, size // 2 - 1)
    data = _corners(width, width, size - 2 * width)
    return problem(data, np.arange(len(data)), max_parents=1)


def _limit(size: int, draw: Below) -> Json:
    """`max_parents` has `size` bits. All but the highest are 0, so a narrower integer holds 0."""
    return problem(_chain(12, 3, draw), np.arange(12) % 2, max_parents=2 ** (size - 1))


def _whole_number(size: int, draw: Below) -> Json:
    """Alpha and some scores are written as a whole number of `size` bits. It has few digits other
    than 0, so a double holds it and prints it exactly."""
    number = int(float(f"{0.75 * 2**size:.2g}"))
    data = _chain(12, 3, draw)
    proba = [[number * level // 4 for level in row] for row in draw(5, (12, 3)).tolist()]
    fields = problem(data, np.arange(12) % 2, measure="im_alpha", max_parents=1, proba=proba)
    return fields | {"confusion": [[3, 1], [0, 2]], "alpha": number, "alphas": [number]}


def _doubling(low: int, high: int, power: int) -> tuple[int, ...]:
    """Return sizes from low until high is reached, so close that this power of the size at most
    doubles at each step. Then a product of that many counts cannot skip from below an integer's
    signed limit to above its unsigned one."""
    percent = int(100 * 2 ** (1 / power))  # whole numbers give the same sizes on every machine
    found = [low]
    while found[-1] < high:
        found.append(found[-1] * percent // 100)
    return tuple(found)


def _around(*limits: int) -> tuple[int, ...]:
    """Return the widths of key near these limits. A port's own key may lack the node and the class,
    or have the fold too."""
    return tuple(limit + more for limit in limits for more in range(-2, 4))


# Products of two counts pass 32 bits within these numbers of rows, and products of four pass 64.
_FOR_SQUARES = (5, *_doubling(60_001, 160_000, power=2))
_FOR_FOURTH_POWERS = (5, *_doubling(201, 530, power=4), *_doubling(60_001, 160_000, power=4))
_FOR_MATRICES = _doubling(100, 2**52, power=4)

_MEASURES: tuple[Op, ...] = ("measures", "class_measures")
_BY_A_MEASURE: tuple[Op, ...] = ("hill_climb", "scores", "abc_miner")
_CV: tuple[Op, ...] = ("cv_confusion", "hill_climb")
_ALL: tuple[Op, ...] = ("family_counts", "posterior", *_CV)
_BY_A_GRAPH: tuple[Op, ...] = (*_ALL, "algorithm_1", "scores")
LADDERS = [
    Ladder("rows", _rows, (5, 17, 65, 257, 1025, 4097, 16_385, 65_537), (*_ALL, "auc")),
    Ladder(
        "rows",
        _rows,
        (5, 257, 4097, 65_537),
        ("confusion_matrix", "scores", "stratified_folds", "tan"),
    ),
    Ladder("rows in a cell", _cell, (5, 257, 1025, 4097, 65_537), (*_ALL, "confusion_matrix")),
    Ladder("rows in a cell", _cell, (5, 257, 4097, 65_537), ("scores",)),
    Ladder("rows in a cell", _crowded, (5, 8193, 114_689), _CV),
    Ladder("variables", _variables, (5, 11, 19, 35, 69, 261), _ALL),
    Ladder("variables", _variables, (5, 11, 35, 69), ("neighbors", "algorithm_1", "scores", "tan")),
    Ladder("variables", _variables, (5, 11, 19, 35), ("abc_miner",)),
    Ladder("classes", _classes, (3, 9, 17, 65, 257), (*_ALL, "confusion_matrix", "scores")),
    Ladder("classes", _classes, (3, 17, 65, 257), ("measures", "class_measures")),
    Ladder("classes", _classes, (3, 17, 65), ("auc",)),
    Ladder("classes", _grid, (3, 17, 41), ("algorithm_1",)),
    Ladder("states", _states, (3, 17, 257, 4097, 65_537), _ALL),
    Ladder("states", _states, (3, 257, 4097), ("scores", "tan")),
    Ladder("folds", _folds, (5, 17, 65, 257), (*_CV, "scores")),
    Ladder("folds", _folds, (257, 1025), ("cv_confusion",)),
    Ladder("parents", _class_parents, (3, 9, 19, 35, 69), (*_ALL, "scores")),
    Ladder("parents", _class_parents, (69, 261), ("family_counts", "posterior", "cv_confusion")),
    Ladder("parents", _bad_first_parent, (3, 9, 35, 69), ("hill_climb",)),
    Ladder("parents", _feature_parents, (5, 9, 35, 69), _ALL),
    Ladder("factors", _factors, (5, 35, 133, 301), ("posterior", *_CV, "scores")),
    Ladder("factors", _factors, (301, 1031), ("posterior", "cv_confusion")),
    Ladder("zero factors", _zeros, (5, 35, 257), ("posterior", *_CV)),
    Ladder("candidates", _candidates, (12, 306, 1122, 4556, 66_306), ("hill_climb",)),
    Ladder("candidates", _families, (16, 1024, 7396), ("hill_climb",)),
    Ladder("steps", _steps, (3, 17, 35, 131), ("hill_climb",)),
    Ladder("steps", _zeros_taken_back, (3, 35, 67), ("hill_climb",)),
    Ladder("reversals", _reversals, (3, 9, 27), ("hill_climb",)),
    Ladder("alphas", _alphas, (3, 9, 35, 67), ("algorithm_1",)),
    Ladder("starts", _starts, (3, 9, 35, 67), ("algorithm_1",)),
    Ladder("digits in a near tie", _near_tie, (1, 3, 7), (*_CV, "scores")),
]

# First come the sizes between the two limits of a count, an index or a mask, which `LADDERS` step
# over. Then come keys and other whole numbers, and last the products of counts.
INTEGER_LADDERS = [
    Ladder("rows in a cell", _crowded, (5, 169, 43_689), _ALL),
    Ladder("variables", _variables, (5, 32, 33, 64, 65, 131), _ALL),
    Ladder("variables", _variables, (5, 32, 64), ("neighbors", "algorithm_1")),
    Ladder("variables", _variables, (5, 33, 65), ("scores", "tan")),
    Ladder("variables", _variables, (5, 33, 65, 69), ("abc_miner",)),
    Ladder("classes", _classes, (3, 16, 32, 64, 255), (*_ALL, "confusion_matrix", "scores")),
    Ladder("classes", _classes, (3, 255), _MEASURES),
    Ladder("classes", _grid, (3, 40), ("algorithm_1",)),
    Ladder("states", _states, (3, 255, 32_769), _ALL),
    Ladder("folds", _folds, (5, 32, 64, 255), (*_CV, "scores")),
    Ladder("folds", _folds, (5, 255, 257, 65_535, 65_537), ("stratified_folds",)),
    Ladder("parents", _class_parents, (3, 31, 32, 63, 64), (*_ALL, "scores")),
    Ladder("parents", _class_parents, (64, 131), ("family_counts", "posterior", "cv_confusion")),
    Ladder("zero factors", _zeros, (5, 131), ("posterior", *_CV)),
    Ladder("candidates", _candidates, (12, 33_306), ("hill_climb",)),
    Ladder(
        "bits in a code",
        _code,
        (3, 7, 8, 9, 15, 16, 17, 27, 28, 29),
        (*_BY_A_GRAPH, "tan", "abc_miner"),
    ),
    Ladder("bits in max_parents", _limit, (3, 7, 8, 9, 16, 17), CLIMBS),
    Ladder("bits in a key", _key, (8, *_around(16, 32, 64)), _BY_A_GRAPH),
    Ladder(
        "bits in a key", _pair_key, (8, 15, 16, 17, 31, 32, 33, 63, 64, 65), ("tan", "abc_miner")
    ),
    Ladder(
        "bits in a whole number",
        _whole_number,
        (8, 31, 32, 33, 63, 64, 65),
        ("measures", "auc", "algorithm_1", *_BY_A_MEASURE),
    ),
    Ladder("classes of full cells", _full_cells, (3, 17, 40, 50), _MEASURES),
    Ladder("rows in a cell", _crowded, (5, 60_001, 84_001, 114_689), ("tan",)),
    Ladder("rows in a matrix of 2 classes", partial(_total, m=2), _FOR_MATRICES, _MEASURES),
    Ladder("rows in a matrix of 3 classes", partial(_total, m=3), _FOR_MATRICES, _MEASURES),
    Ladder("rows under mcc", partial(_balanced, measure="mcc"), _FOR_FOURTH_POWERS, _BY_A_MEASURE),
    Ladder(
        "rows of 9 classes under mcc",
        partial(_balanced, measure="mcc", m=9),
        (19, 255, 65_535, 83_001),
        ("hill_climb",),
    ),
    Ladder(
        "rows under f_of_means",
        partial(_balanced, measure="f_of_means"),
        _FOR_FOURTH_POWERS,
        ("hill_climb",),
    ),
    Ladder(
        "rows of 2 classes",
        partial(_balanced, measure="im"),
        _FOR_SQUARES,
        ("auc", "algorithm_1", *_BY_A_MEASURE),
    ),
    *(
        Ladder(
            f"rows under {name}", partial(_balanced, measure=name), _FOR_SQUARES, ("hill_climb",)
        )
        for name in ("mean_f", "jaccard", "sensitivity_specificity")
    ),
]
