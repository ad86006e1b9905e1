"""The exact posterior of the class when some values are unknown, by variable elimination.

A row's unknown values fall into clusters that share no factor. Each cluster is summed out alone,
for all the rows that have it at once.
"""

import graphlib
import math
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bnc_ref import Network, search
from bnc_tools.tables.values import UNKNOWN

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Factor = tuple[list[int], Floats]  # its open nodes, and its logs: rows, then an axis for each
MAX_CELLS = 2**20  # in one table, for one row


def posterior(network: Network, codes: Ints, names: Sequence[str]) -> Floats:
    """P(class | the known codes) for each row. The pseudocount must be above 0."""
    result = np.empty((len(codes), network.cardinalities[-1]))
    complete = (codes != UNKNOWN).all(axis=1)
    result[complete] = network.predict_proba(codes[complete])
    if len(rows := np.flatnonzero(~complete)):
        logs, tables = np.zeros((len(rows), result.shape[1])), _Tables(network)
        for own, nodes, hidden in _clusters(network.graph, codes[rows] == UNKNOWN):
            logs[own] += _sum_out(tables, codes, rows[own], nodes, hidden, names)
        result[rows] = np.exp(logs - _log_sum(logs, 1)[:, None])
    return result


def without_each(
    network: Network, codes: Ints, names: Sequence[str]
) -> Iterator[tuple[int, Floats]]:
    """For each feature that can matter, the posterior if it too were unknown."""
    graph, c = network.graph, codes.shape[1]
    blanket = {
        i for node, parents in enumerate(graph) if c in (node, *parents) for i in (node, *parents)
    }
    for i in range(c) if (codes == UNKNOWN).any() else sorted(blanket - {c}):
        yield i, posterior(network, np.where(np.arange(c) == i, UNKNOWN, codes), names)


def importances(network: Network, codes: Ints, names: Sequence[str]) -> Floats:
    """For each feature, the information about the class that is lost when it alone is unknown:
    the mean Kullback-Leibler divergence of the two posteriors, over at most 2,000 of the rows."""
    codes = codes[:: math.ceil(len(codes) / 2000)]
    full, lost = network.predict_proba(codes), np.zeros(codes.shape[1])
    for i, without in without_each(network, codes, names):
        ratio = np.maximum(full, 1e-300) / np.maximum(without, 1e-300)
        lost[i] = (full * np.log(ratio)).sum(axis=1).mean()
    return np.where(lost > 1e-14, lost, 0.0)  # less is rounding


def _clusters(graph: search.Graph, unknown: Any) -> Iterator[tuple[Ints, list[int], list[int]]]:
    """Some rows, the nodes whose factors go together in them, and the unknown nodes in those."""
    n = len(graph)
    families = [[*parents, node] for node, parents in enumerate(graph)]
    known = np.vstack([~unknown.T, np.ones(len(unknown), dtype=bool)])  # the class is asked for
    needed = known.copy()  # an unknown node with nothing known below it sums to 1
    for node in reversed([*graphlib.TopologicalSorter(dict(enumerate(graph))).static_order()]):
        needed[families[node]] |= needed[node]

    # A cluster goes by its lowest node, and n stands for none.
    cluster, changed = np.where(needed & ~known, np.arange(n)[:, None], n).astype(np.int16), True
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
    for lowest in range(n - 1):
        rows = np.flatnonzero((of_factor[has_class] == lowest).any(axis=0))
        members = np.hstack([of_factor.T[rows] == lowest, cluster.T[rows] == lowest])
        first, kind = _distinct(np.packbits(members, axis=1))
        same = np.split(rows[kind.argsort(kind="stable")], np.bincount(kind).cumsum())
        for alike, member in zip(same, members[first], strict=False):
            yield alike, np.flatnonzero(member[:n]).tolist(), np.flatnonzero(member[n:]).tolist()


def _distinct(rows: NDArray[Any]) -> tuple[Ints, Ints]:
    """One row of each kind, and each row's kind."""
    whole = np.ascontiguousarray(rows).view(f"V{rows.shape[1] * rows.itemsize}").ravel()
    return np.unique(whole, return_index=True, return_inverse=True)[1:]


class _Tables:
    """A network's log factors. A small table is built whole, once. Of a large one, such as that of
    a column of towns, rows that agree on the known nodes share a slice."""

    def __init__(self, network: Network) -> None:
        self.network, self.dense = network, dict[int, Floats]()
        self.slices, self.sliced_cells = dict[tuple[int, ...], Floats](), 0

    def factor(self, node: int, codes: Ints, hidden: set[int]) -> Factor:
        family, r = (*self.network.graph[node], node), self.network.cardinalities
        scope = _axes(hidden.intersection(family), r)
        if math.prod(r[i] for i in scope) < 2**12:
            return scope, self._logs(node, codes, scope)
        slices = [self._slice(node, row, scope) for row in codes]
        same = all(one is slices[0] for one in slices)
        return scope, slices[0] if same else np.concatenate(slices)

    def _slice(self, node: int, row: Ints, scope: list[int]) -> Floats:
        key = node, *(UNKNOWN if i in scope else row[i] for i in (*self.network.graph[node], node))
        if key not in self.slices:
            if self.sliced_cells > 2**25:
                self.slices, self.sliced_cells = {}, 0
            self.slices[key] = self._logs(node, row[None], scope)
            self.sliced_cells += self.slices[key].size
        return self.slices[key]

    def _logs(self, node: int, codes: Ints, scope: list[int]) -> Floats:
        family, r = (*self.network.graph[node], node), self.network.cardinalities
        row, *states = np.indices((len(codes), *(r[i] for i in scope)), sparse=True)
        at = tuple(states[scope.index(i)] if i in scope else codes[row, i] for i in family)
        cells, asked = math.prod(r[i] for i in family), len(codes) * math.prod(r[i] for i in scope)
        if node not in self.dense and cells <= min(max(asked, 2**13), 10**6) and len(family) < 32:
            self.dense[node] = np.log(self.network.table(node))
        if node in self.dense:
            return np.asarray(self.dense[node][at])
        columns = np.broadcast_arrays(*at)
        theta = self.network.theta(node, np.reshape(columns, (len(family), -1)).T)
        return np.log(theta).reshape(columns[0].shape)


def _sum_out(
    tables: _Tables,
    codes: Ints,
    rows: Ints,
    nodes: list[int],
    hidden: list[int],
    names: Sequence[str],
) -> Floats:
    """For each row and class, the log of the nodes' factors, summed over the hidden nodes."""
    graph, r, c = tables.network.graph, tables.network.cardinalities, codes.shape[1]
    open_nodes, families = {*hidden, c}, [{node, *graph[node]} for node in nodes]
    order, cells = _plan([family & open_nodes for family in families], r)
    if cells > max(MAX_CELLS, max(r) * r[c]):
        raise ValueError(
            f"summing out the unknown {', '.join(repr(names[i]) for i in hidden)} in row {rows[0]} "
            f"(from 0) needs a table of {cells} cells, and the limit is {MAX_CELLS}; "
            "give some of these values, or fit with a lower max_parents"
        )
    kind = np.arange(len(rows))
    if len(rows) * cells > 2**15:  # rows that agree on the known nodes in reach share the work
        reach = sorted(set().union(*families) - open_nodes) or hidden
        first, kind = _distinct(codes[rows][:, reach or [0]])
        rows = rows[first]
    logs, size = np.zeros((len(rows), r[c])), 2**18 // cells + 1
    for start in range(0, len(rows), size):
        factors = [
            tables.factor(node, codes[rows[start : start + size]], open_nodes) for node in nodes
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
    order, largest = [], r[-1]
    while left := set().union(*scopes) - {len(r) - 1}:
        joined = {i: set().union(*(scope for scope in scopes if i in scope)) for i in left}
        cells, node = min((math.prod(r[j] for j in joined[i]), i) for i in left)
        scopes = [scope for scope in scopes if node not in scope] + [joined[node] - {node}]
        order.append(node)
        largest = max(largest, cells)
    return order, largest


def _product(factors: list[Factor], r: Sequence[int]) -> Factor:
    """A factor that is the same for all rows has just one."""
    scope = _axes({i for own, _ in factors for i in own}, r)
    aligned = [logs.reshape(-1, *(r[i] if i in own else 1 for i in scope)) for own, logs in factors]
    return scope, sum(aligned[1:], aligned[0])


def _axes(nodes: set[int], r: Sequence[int]) -> list[int]:
    """Nodes of many states go last, because numpy is fast along a long last axis."""
    return sorted(nodes, key=lambda i: (r[i] > 100, i))


def _log_sum(logs: Floats, axis: int) -> Floats:
    top = logs.max(axis, keepdims=True)
    return np.asarray(np.log(np.exp(logs - top).sum(axis)) + top.squeeze(axis))
