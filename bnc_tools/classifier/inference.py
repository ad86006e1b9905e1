"""The exact posterior of the class when some values are unknown, by variable elimination.

A row's unknown values fall into clusters that share no factor. Each cluster is summed out alone,
for all the rows that have it at once.
"""

import graphlib
import math
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from bnc_ref import search
from bnc_tools.classifier.network import TunedNetwork
from bnc_tools.tables.arrays import Floats, Ints, Mask
from bnc_tools.tables.values import UNKNOWN

Factor = tuple[list[int], Floats]  # its open nodes, and its logs: rows, then an axis for each
MAX_SUMMED_CELLS = 2**20  # in one table, for one row


class TooLargeError(ValueError):
    """Summing out would need a table of over MAX_SUMMED_CELLS."""


def posterior(network: TunedNetwork, codes: Ints, names: Sequence[str]) -> Floats:
    """P(class | the known codes) for each row. The pseudocount must be above 0."""
    result = np.empty((len(codes), network.cardinalities[-1]))
    complete = (codes != UNKNOWN).all(axis=1)
    if complete.any():
        result[complete] = normalized(_of_complete_rows(network, codes[complete]).T)
    if len(rows := np.flatnonzero(~complete)):
        result[rows] = normalized(_log_joint(_Tables(network), codes, rows, names))
    return result


def _of_complete_rows(network: TunedNetwork, codes: Ints) -> Floats:
    """The logs of Eq. 1 at [class, row], over the factors that hold the class."""
    classes = np.arange(network.cardinalities[-1])[:, None]
    columns = [*np.ascontiguousarray(codes.T), classes]
    logs = np.zeros((len(classes), len(codes)))
    for node, parents in enumerate(network.graph):
        if codes.shape[1] in (*parents, node):
            logs += network.logs(node, [columns[i] for i in (*parents, node)])
    return logs


def without_each(
    network: TunedNetwork, codes: Ints, names: Sequence[str]
) -> Iterator[tuple[int, Floats]]:
    """For each feature that can matter, the posterior if it too were unknown. That is NaN in a
    row where it cannot be summed out within MAX_SUMMED_CELLS.

    Hiding a value touches only the factors around it: its own, its children's, and those that
    are joined to these by unknown values. Their sum is swapped, and the rest of Eq. 1 stays.
    """
    graph = network.graph
    c = len(graph) - 1
    codes = np.asfortranarray(codes)
    tables = _Tables(network)
    log_joint = _log_joint(tables, codes, np.arange(len(codes)), names)
    known, needed = _known_and_needed(graph, codes == UNKNOWN)
    children: list[list[int]] = [[] for _ in graph]
    for parent, child in search.arcs(graph):
        children[parent].append(child)

    for i in range(c):
        logs = None
        for rows, nodes in _factors_around(i, graph, children, known, needed):
            involved = {j for node in nodes for j in (node, *graph[node])}
            if c not in involved:
                continue
            logs = log_joint.copy() if logs is None else logs
            hidden = sorted(j for j in involved if not known[j, rows[0]])
            try:
                logs[rows] -= _sum_out(tables, codes, rows, nodes, hidden, names)
                if set(children[i]).isdisjoint(nodes):  # its own factor then sums to 1
                    rest = [node for node in nodes if node != i]
                    logs[rows] += _sum_out(tables, codes, rows, rest, hidden, names)
                else:
                    logs[rows] += _sum_out(tables, codes, rows, nodes, [*hidden, i], names)
            except TooLargeError:
                logs[rows] = np.nan
        if logs is not None:
            yield i, normalized(logs)


def _factors_around(
    i: int, graph: search.Graph, children: list[list[int]], known: Mask, needed: Mask
) -> Iterator[tuple[Ints, list[int]]]:
    """Some rows that know feature i, and the nodes whose factors go together there without it."""
    reached: dict[int, Mask] = {}  # for each factor, the rows in which it is one of them
    waiting = [(i, known[i])]  # a hidden node, and the rows in which it is newly reached
    while waiting:
        hidden, rows = waiting.pop()
        for node in (hidden, *children[hidden]):
            new = rows & needed[node] & ~reached.get(node, np.False_)
            if new.any():
                reached[node] = new | reached.get(node, np.False_)
                unknown = [(j, new & ~known[j]) for j in (*graph[node], node)]
                waiting += [(j, where) for j, where in unknown if where.any()]
    if reached:
        nodes = np.array(sorted(reached))
        involved = sorted({j for node in reached for j in (node, *graph[node])})
        has_factor = np.array([reached[node] for node in nodes])
        in_reach = {j: np.zeros_like(known[j]) for j in involved}
        for node, rows in reached.items():
            for j in (*graph[node], node):
                in_reach[j] |= rows
        is_hidden = [in_reach[j] & ~known[j] for j in involved]
        own = np.flatnonzero(known[i])
        for alike in _alike(own, np.vstack([has_factor, is_hidden]).T[own]):
            yield alike, nodes[has_factor[:, alike[0]]].tolist()


def _log_joint(tables: "_Tables", codes: Ints, rows: Ints, names: Sequence[str]) -> Floats:
    """For these rows, log P(class, the known codes), up to a constant for each row."""
    logs = np.zeros((len(rows), tables.network.cardinalities[-1]))
    for own, nodes, hidden in _clusters(tables.network.graph, codes[rows] == UNKNOWN):
        logs[own] += _sum_out(tables, codes, rows[own], nodes, hidden, names)
    return logs


def _known_and_needed(graph: search.Graph, unknown: Mask) -> tuple[Mask, Mask]:
    """For each node and row, whether its value is known, and whether its factor is needed. The
    class counts as known. An unknown node with nothing known below it sums to 1."""
    known = np.vstack([~unknown.T, np.ones(len(unknown), dtype=bool)])
    needed = known.copy()
    for node in reversed([*graphlib.TopologicalSorter(dict(enumerate(graph))).static_order()]):
        needed[list(graph[node])] |= needed[node]
    return known, needed


def _clusters(graph: search.Graph, unknown: Mask) -> Iterator[tuple[Ints, list[int], list[int]]]:
    """Some rows, the nodes whose factors go together in them, and the unknown nodes in those."""
    n = len(graph)
    families = [[*parents, node] for node, parents in enumerate(graph)]
    known, needed = _known_and_needed(graph, unknown)

    # A cluster goes by its lowest node, and n stands for none.
    cluster = np.where(needed & ~known, np.arange(n)[:, None], n).astype(np.int16)
    changed = True
    while changed:
        before = cluster.copy()
        for node, family in enumerate(families):
            own = cluster[family]
            cluster[family] = np.where(needed[node] & (own < n), own.min(axis=0), own)
        changed = not np.array_equal(before, cluster)
    of_factor = np.where(needed, [cluster[family].min(axis=0) for family in families], -1)

    has_class = np.array([n - 1 in family for family in families])
    for node in np.flatnonzero(has_class).tolist():
        yield np.flatnonzero(of_factor[node] == n), [node], []
    for lowest in np.flatnonzero((cluster == np.arange(n)[:, None]).any(axis=1)):
        rows = np.flatnonzero(cluster[lowest] == lowest)
        members = np.vstack([of_factor[:, rows] == lowest, cluster[:, rows] == lowest]).T
        for alike in _alike(np.arange(len(rows)), members):
            has_factor, is_hidden = np.split(members[alike[0]], 2)
            if (has_factor & has_class).any():
                nodes = np.flatnonzero(has_factor).tolist()
                yield rows[alike], nodes, np.flatnonzero(is_hidden).tolist()


def _alike(rows: Ints, patterns: Mask) -> list[Ints]:
    """The rows, split by their patterns."""
    _, kind = _distinct(np.packbits(patterns, axis=1))
    return np.split(rows[kind.argsort(kind="stable")], np.bincount(kind).cumsum()[:-1])


def _distinct(rows: NDArray[np.generic]) -> tuple[Ints, Ints]:
    """One row of each kind, and each row's kind."""
    whole = np.ascontiguousarray(rows).view(f"V{rows.shape[1] * rows.itemsize}").ravel()
    return np.unique(whole, return_index=True, return_inverse=True)[1:]


class _Tables:
    """A network's log factors. Of a large table, such as that of a column of towns,
    rows that agree on the known nodes share a slice."""

    def __init__(self, network: TunedNetwork) -> None:
        self.network = network
        self.most_cells = max(
            MAX_SUMMED_CELLS, max(network.cardinalities) * network.cardinalities[-1]
        )
        self.slices: dict[tuple[int, ...], Floats] = {}
        self.sliced_cells = 0

    def factor(self, node: int, codes: Ints, rows: Ints, open_nodes: set[int]) -> Factor:
        family = (*self.network.graph[node], node)
        r = self.network.cardinalities
        scope = _axes(open_nodes.intersection(family), r)
        given = {i: codes[rows, i] for i in family if i not in scope}
        if math.prod(r[i] for i in scope) < 2**12:
            return scope, self._logs(node, given, len(rows), scope)
        slices = [self._slice(node, given, row, scope) for row in range(len(rows))]
        same = all(one is slices[0] for one in slices)
        return scope, slices[0] if same else np.concatenate(slices)

    def _slice(self, node: int, given: dict[int, Ints], row: int, scope: list[int]) -> Floats:
        family = (*self.network.graph[node], node)
        key = (node, *(given[i][row] if i in given else UNKNOWN for i in family))
        if key not in self.slices:
            if self.sliced_cells > 2**25:
                self.slices = {}
                self.sliced_cells = 0
            one_row = {i: column[row : row + 1] for i, column in given.items()}
            self.slices[key] = self._logs(node, one_row, 1, scope)
            self.sliced_cells += self.slices[key].size
        return self.slices[key]

    def _logs(self, node: int, given: dict[int, Ints], n_rows: int, scope: list[int]) -> Floats:
        family = (*self.network.graph[node], node)
        r = self.network.cardinalities
        row, *states = np.indices((n_rows, *(r[i] for i in scope)), sparse=True)
        at = [states[scope.index(i)] if i in scope else given[i][row] for i in family]
        return self.network.logs(node, at)


def _sum_out(
    tables: _Tables,
    codes: Ints,
    rows: Ints,
    nodes: list[int],
    hidden: list[int],
    names: Sequence[str],
) -> Floats:
    """For each row and class, the log of the nodes' factors, summed over the hidden nodes."""
    graph = tables.network.graph
    r = tables.network.cardinalities
    c = codes.shape[1]
    open_nodes = {*hidden, c}
    families = [{node, *graph[node]} for node in nodes]
    if not any(c in family for family in families):  # the same for every class
        return np.zeros((len(rows), r[c]))
    order, cells = _plan([family & open_nodes for family in families], r)
    if cells > tables.most_cells:
        raise TooLargeError(
            f"summing out the unknown {', '.join(repr(names[i]) for i in hidden)} in row {rows[0]} "
            f"(from 0) needs a table of {cells} cells, and the limit is {MAX_SUMMED_CELLS}; "
            "give some of these values, or fit with a lower max_parents"
        )
    kind = np.arange(len(rows))
    if len(rows) * cells > 2**15:  # rows that agree on the known nodes in reach share the work
        reach = sorted(set().union(*families) - open_nodes)
        first, kind = _distinct(codes[rows[:, None], reach] if reach else np.zeros((len(rows), 1)))
        rows = rows[first]
    logs = np.zeros((len(rows), r[c]))
    size = 2**18 // cells + 1
    for start in range(0, len(rows), size):
        factors = [
            tables.factor(node, codes, rows[start : start + size], open_nodes) for node in nodes
        ]
        for node in order:
            scope, product = _product([f for f in factors if node in f[0]], r)
            factors = [f for f in factors if node not in f[0]]
            factors.append(
                ([i for i in scope if i != node], _log_sum(product, 1 + scope.index(node)))
            )
        logs[start : start + size] = _product(factors, r)[1]
    return logs[kind]


def _plan(scopes: list[set[int]], r: Sequence[int]) -> tuple[list[int], int]:
    """An order of elimination, smallest table first, and the cells of its largest table."""
    order = []
    largest = r[-1]
    while left := set().union(*scopes) - {len(r) - 1}:
        joined = {i: set().union(*(scope for scope in scopes if i in scope)) for i in left}
        cells, node = min((math.prod(r[j] for j in joined[i]), i) for i in left)
        scopes = [scope for scope in scopes if node not in scope] + [joined[node] - {node}]
        order.append(node)
        largest = max(largest, cells)
    return order, largest


def _product(factors: list[Factor], r: Sequence[int]) -> Factor:
    """The product of these factors. A factor that is the same for all rows has just one row."""
    scope = _axes({i for own, _ in factors for i in own}, r)
    aligned = [logs.reshape(-1, *(r[i] if i in own else 1 for i in scope)) for own, logs in factors]
    return scope, sum(aligned[1:], aligned[0])


def _axes(nodes: set[int], r: Sequence[int]) -> list[int]:
    """The nodes in the order of a factor's axes. Those of many states go last, because numpy is
    fast along a long last axis."""
    return sorted(nodes, key=lambda i: (r[i] > 100, i))


def normalized(log_joint: Floats) -> Floats:
    return np.asarray(np.exp(log_joint - _log_sum(log_joint, 1)[:, None]))


def _log_sum(logs: Floats, axis: int) -> Floats:
    top = logs.max(axis, keepdims=True)
    return np.asarray(np.log(np.exp(logs - top).sum(axis)) + top.squeeze(axis))
