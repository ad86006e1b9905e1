"""Random tables, graphs and settings are drawn from raw bits, which every numpy draws alike."""

import zlib
from typing import Literal, NamedTuple, TypeAlias, TypeVar

import numpy as np

from bnc_ref import measures, search
from bnc_tools.porting.protocol import Floats, GraphLists, Ints, Json, as_lists
from bnc_tools.porting.sizes import Shape

# A small case is one that no port may decline. In a rugged one each feature tells a little,
# together with others. Then a climb is long, takes moves back, and goes another way for each alpha.
Style: TypeAlias = Literal["small", "any", "rugged"]
ArrayShape: TypeAlias = int | tuple[int, ...]
_Option = TypeVar("_Option")


class Draw:
    """A draw is a stream of random choices, which depends on its name alone."""

    def __init__(self, name: str) -> None:
        self.bits = np.random.PCG64([zlib.crc32(name.encode()), *name.encode()])

    def uniforms(self, shape: ArrayShape) -> Floats:
        return np.asarray((self.bits.random_raw(shape) >> np.uint64(11)) / 2**53)

    def uniform(self) -> float:
        return (self.bits.random_raw() >> 11) / 2**53

    def codes(self, n: int | Ints, shape: ArrayShape, skew: float = 1) -> Ints:
        """Draw whole numbers below n. A skew above 1 makes the low ones more common."""
        return (self.uniforms(shape) ** skew * n).astype(np.int64)

    def below(self, n: int) -> int:
        return int(self.uniform() * n)

    def size(self, low: int, high: int) -> int:
        """Draw a whole number from low to high, with every order of magnitude equally likely."""
        return min(high, int(low * ((high + 1) / low) ** self.uniform()))

    def chance(self, probability: float) -> bool:
        return self.uniform() < probability

    def pick(self, *options: _Option) -> _Option:
        return options[self.below(len(options))]

    def order(self, n: int) -> Ints:
        return np.argsort(self.bits.random_raw(n), kind="stable")


class CodedTable(NamedTuple):
    data: Ints  # (rows, variables) codes
    cardinalities: list[int]


def table(draw: Draw, shape: Shape, style: Style) -> CodedTable:
    """Draw a table from a random network. Each quirk of real tables is in some, and not in most."""
    n_rows = shape.rows
    n = shape.variables
    small = style == "small"
    r = [draw.size(min(2, shape.states), shape.states) for _ in range(n - 1)] + [shape.classes]
    data = _from_network(draw, n_rows, r, style)
    if style == "rugged" and draw.chance(0.7):
        return CodedTable(data, r)
    if draw.chance(0.1):  # the later rows follow another network
        late = draw.size(1, n_rows)
        data[-late:] = _from_network(draw, late, r, style)
    if n > 2 and draw.chance(0.2):  # equal columns make moves tie
        for _ in range(draw.size(1, n)):
            source, copy = draw.below(n - 1), draw.below(n - 1)
            data[:, copy] = data[:, source]
            r[copy] = r[source]
    if n > 1 and draw.chance(0.2):  # constant columns, whose arcs weigh nothing
        for i in draw.codes(n - 1, draw.size(1, n // 2)):
            r[i] = draw.pick(1, r[i])
            data[:, i] = draw.below(r[i])
    if n > 1 and not small and draw.chance(0.1):  # a column like an ID
        i = draw.below(n - 1)
        r[i] = min(n_rows, 60_000)
        data[:, i] = draw.order(n_rows) // draw.pick(1, 2, 3) % r[i]
    if draw.chance(0.15):  # many equal rows
        data = data[draw.codes(draw.size(2, n_rows), n_rows, draw.pick(1, 3))]
    if draw.chance(0.2):  # sorted, by the class or by another column
        data = data[np.argsort(data[:, draw.pick(-1, draw.below(n))], kind="stable")]
    if draw.chance(0.15):  # an absent class
        absent = draw.below(r[-1])
        data[data[:, -1] == absent, -1] = (absent + 1) % r[-1]
    if draw.chance(0.25):  # states that no row has: between the codes in use, or above
        for i in range(n - 1):
            spread = 1 if small else draw.pick(1, 1, draw.size(1, 70_000 // r[i]))
            data[:, i] *= spread
            r[i] = r[i] * spread + draw.below(2)
    if n > 1 and not small and draw.chance(0.04):  # and far more of them
        i = draw.below(n - 1)
        r[i] = draw.size(max(r[i], 2**16), 10**9)
    return CodedTable(data, r)


def _from_network(draw: Draw, n_rows: int, r: list[int], style: Style) -> Ints:
    """Draw rows in which a node takes the favourite code of its parents' state, or one beside that,
    or any code."""
    n = len(r)
    order = draw.order(n - 1).tolist()
    order.insert(0 if style == "rugged" else draw.pick(0, 0, draw.below(n)), n - 1)
    if style == "rugged":
        strength = draw.pick(0.3, 0.4, 0.5, 0.6)
        informative = 1.0  # the share of features that depend on the class
        skew = draw.pick(1, 1, 1.5, 2)
        most_parents = draw.pick(1, 1, 2)
    else:
        strength = draw.pick(0.1, 0.25, 0.4, 0.6, 0.8, 0.95, 0.995)
        informative = draw.pick(0.2, 0.6, 1.0)
        skew = draw.pick(1, 1, 2, 4)
        most_parents = draw.pick(0, 1, 1, 2, 3)
    data = np.zeros((n_rows, n), dtype=np.int64)
    for place, node in enumerate(order):
        parents = {order[draw.below(place)] for _ in range(most_parents if place else 0)}
        if n - 1 in order[:place] and draw.chance(informative):
            parents.add(n - 1)
        codes = draw.codes(r[node], n_rows, draw.pick(1, skew) if node < n - 1 else skew)
        if parents:
            state = np.zeros(n_rows, dtype=np.int64)
            for parent in sorted(parents):
                state = (state * r[parent] + data[:, parent]) % 997
            favourite = draw.codes(r[node], 997, skew)[state]
            luck = draw.uniforms(n_rows)
            own_strength = strength ** draw.pick(0.5, 1, 1, 2)
            codes = np.where(luck < own_strength, favourite, codes)
            codes = np.where(luck > (1 + own_strength) / 2, (favourite + 1) % r[node], codes)
        data[:, node] = draw.pick(codes, (codes + draw.below(r[node])) % r[node])
    return data


def graph(draw: Draw, n: int, style: Style) -> GraphLists:
    """Draw one of the usual starts, or a random graph with its parents in any order."""
    if draw.chance(0.4):
        is_empty = draw.chance(0.7 if style == "rugged" else 0.3)
        return as_lists(search.empty_graph(n) if is_empty else search.naive_bayes(n))
    order = draw.order(n - 1).tolist()
    order.insert(draw.pick(0, 0, draw.below(n), min(draw.below(5), n - 1)), n - 1)
    children = draw.pick(
        0, 0.3, 0.3, 0.7, 0.7, 1, 1, 1, 1
    )  # the share of later features below the class
    most_parents = draw.pick(1, 1, 2, 3, draw.size(1, 12))
    reach = draw.pick(n, n, 2)  # a short reach makes long paths
    parents: GraphLists = [[] for _ in range(n)]
    for place, node in enumerate(order):
        earlier = order[max(0, place - reach) : place]
        chosen = {draw.pick(*earlier) for _ in range(draw.below(most_parents + 1) if place else 0)}
        if n - 1 in order[:place] and draw.chance(children):
            chosen.add(n - 1)
        parents[node] = np.array(sorted(chosen), dtype=int)[draw.order(len(chosen))].tolist()
    return parents


def folds(draw: Draw, y: Ints, style: Style) -> Ints:
    """Draw folds that are even or uneven, shuffled or in blocks, and numbered in any way."""
    n_rows = len(y)
    small = style == "small"
    most = min(n_rows, 4 if small else draw.pick(5, 5, 12, 12, 300))
    k = n_rows if n_rows < 300 and not small and draw.chance(0.05) else draw.size(2, most)
    row = np.arange(n_rows)
    uneven = draw.codes(k, n_rows, draw.pick(1, 2, 6))
    stratified = np.argsort(np.argsort(y, kind="stable")) % k
    fold = draw.pick(row % k, row * k // n_rows, stratified, uneven, uneven, np.sort(uneven))
    if draw.chance(0.1):  # a class that lies in one fold
        fold = np.where(y == y[draw.below(n_rows)], 0, fold)
    if draw.chance(0.1) or fold.min() == fold.max():  # a fold of one row
        fold[draw.below(n_rows)] = k
    step = 3 if small else draw.pick(1, 2, 7, 2 ** draw.below(21))
    numbers = draw.pick(np.arange(k + 1), draw.order(k + 1), draw.order(k + 1) * step + step % 5)
    return np.asarray(numbers[fold])


def pseudocount(draw: Draw, style: Style) -> float:
    any_size = draw.size(1, 10**6) / 10**5
    extreme = 0 if style != "any" else draw.pick(1e-6, 1e-12, 1e-40, 300)
    return draw.pick(0, 0, 0, 0, 0.5, 1, 1, any_size, any_size, extreme)


def alpha(draw: Draw) -> float:
    return draw.pick(1, 2, draw.size(10, 1000) / 10, draw.size(1, 10**6))


def fields(draw: Draw, table: CodedTable, shape: Shape, style: Style) -> Json:
    """Draw the fields of every operation that can use this table."""
    data = table.data
    r = table.cardinalities
    n_rows, n = data.shape
    m = r[-1]
    small = style == "small"
    asked = data[draw.codes(n_rows, draw.size(1, 5 if small else min(5000, 40_000 // max(n, m))))]
    strange = draw.uniforms(asked.shape) < draw.pick(0, 0.02, 0.3, 1)
    queries = np.where(strange, draw.codes(np.array(r), asked.shape), asked)[:, :-1]
    starts = [graph(draw, n, style) for _ in range(shape.starts)]
    if len(starts) > 1 and draw.chance(0.3):  # two starts that predict alike, and move differently
        c = n - 1
        starts[0] = [own if c in (node, *own) else [] for node, own in enumerate(starts[1])]
    grid = [alpha(draw) for _ in range(shape.alphas or 0)]
    return {
        "data": data,
        "cardinalities": r,
        "pseudocount": pseudocount(draw, style),
        "folds": folds(draw, data[:, -1], style),
        "queries": queries,
        "graph": graph(draw, n, style),
        "graphs": [graph(draw, n, style) for _ in range(draw.size(1, 5))],
        "start": starts[0],
        "starts": starts,
        "measure": draw.pick(*measures.NAMES, *["im", "im_alpha", "acc"] * 3),
        "alpha": alpha(draw),
        "alphas": grid or None,
        "ordinal": draw.chance(0.7),
        "max_parents": draw.pick(None, None, 2, 3, *([None] if style == "rugged" else [0, 1])),
        "k": draw.size(2, min(n_rows, 4 if small else 100)),
        "seed": draw.below(2**32),
        "ants": draw.size(1, 3 if small else 12),
        "iterations": draw.size(1, 4) if small else draw.size(3, 25),
        "patience": draw.size(1, 2 if small else 6),
        "y_true": data[:, -1],
        "n_classes": m,
    }


def labels_and_matrix(draw: Draw, y: Ints, m: int) -> Json:
    """Draw the fields of the operations that read no table."""
    y_true = np.append(y, [0, m - 1])  # two classes always occur
    n_rows = len(y_true)
    right = draw.uniforms(n_rows) < draw.pick(0, 0.5, 0.99)
    cells = draw.codes(draw.pick(3, 100, 10**6), (m, m), draw.pick(1, 4))
    cells *= draw.uniforms((m, m)) < draw.pick(0.1, 0.6, 1)
    cells += np.diag(draw.codes(draw.pick(1, 100, 10**7), m))
    cells[draw.below(m), draw.below(m)] += 1
    return {
        "y_true": y_true,
        "y_pred": np.where(right, y_true, draw.codes(m, n_rows, draw.pick(1, 4))),
        "proba": _scores(draw, y_true, m),
        "confusion": cells * draw.pick(1, 1, 0.1, 0.25, 0.5, 10**8),
    }


def _scores(draw: Draw, y: Ints, m: int) -> Floats:
    """Draw scores for AUC. They have a few levels with many ties, or are any numbers, or are
    posteriors that crowd at 0 and 1."""
    is_true = y[:, None] == np.arange(m)
    if draw.chance(0.5):
        levels = draw.pick(2, 5, 1000, 2**40)
        scores = draw.codes(levels, is_true.shape) + is_true * (levels // 3)
        return np.asarray(scores / draw.pick(levels, levels, 1, 2**40) - draw.pick(0, 0, 1))
    weights = (1 + draw.uniforms(is_true.shape) + is_true / 3) / 2
    for _ in range(draw.pick(2, 6, 7, 8)):
        weights = weights * weights
    return np.asarray(weights / weights.sum(axis=1, keepdims=True))
