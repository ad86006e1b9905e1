"""The exact posterior of the class when some values are unknown, by variable elimination."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from bnc_ref import Network, search
from bnc_tools.tables.values import UNKNOWN

Floats = NDArray[np.float64]
MAX_CELLS = 2**20  # in one table, for one row


def posterior(network: Network, codes: NDArray[np.int64], names: Sequence[str]) -> Floats:
    """P(class | the known codes) for each row. The pseudocount must be above 0."""
    result = np.empty((len(codes), network.cardinalities[-1]))
    complete = (codes != UNKNOWN).all(axis=1)
    result[complete] = network.predict_proba(codes[complete])
    groups: dict[bytes, list[int]] = {}
    for row in np.flatnonzero(~complete).tolist():
        groups.setdefault((codes[row] == UNKNOWN).tobytes(), []).append(row)
    for rows in groups.values():
        unknown = set(np.flatnonzero(codes[rows[0]] == UNKNOWN).tolist())
        scopes = _scopes(network.graph, unknown)
        order, cells = _plan(list(scopes.values()), network.cardinalities)
        if cells > MAX_CELLS:
            columns = ", ".join(repr(names[i]) for i in sorted(order))
            raise ValueError(
                f"summing out the unknown {columns} in row {rows[0]} (from 0) needs a table of "
                f"{cells} cells, and the limit is {MAX_CELLS}; "
                "give some of these values, or fit with a lower max_parents"
            )
        size = MAX_CELLS // max(cells, len(scopes) * 16)
        for batch in (rows[i : i + size] for i in range(0, len(rows), size)):
            result[batch] = _eliminate(network, codes[batch], scopes, order)
    return result


def _scopes(graph: search.Graph, unknown: set[int]) -> dict[int, set[int]]:
    """The nodes whose factors bear on the class, each with its family's open variables.

    An unknown node with nothing known below it sums to 1. A factor that no chain of unknown
    nodes links to the class is the same for every class.
    """
    c = len(graph) - 1
    needed = set(range(len(graph))) - unknown
    while more := {parent for node in needed for parent in graph[node]} - needed:
        needed |= more
    scopes = {node: {node, *graph[node]} & {*unknown, c} for node in sorted(needed)}
    linked = {c}
    while more := {i for scope in scopes.values() if scope & linked for i in scope} - linked:
        linked |= more
    return {node: scope for node, scope in scopes.items() if scope & linked}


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


def _eliminate(
    network: Network, codes: NDArray[np.int64], scopes: dict[int, set[int]], order: list[int]
) -> Floats:
    """A factor is its open variables and a table of logs: rows, then an axis for each, in order."""
    r, n_rows = network.cardinalities, len(codes)

    def factor(node: int) -> tuple[list[int], Floats]:
        scope = sorted(scopes[node])
        rows, *states = np.indices((n_rows, *(r[i] for i in scope)))
        family = (*network.graph[node], node)
        full = [states[scope.index(i)] if i in scope else codes[rows, i] for i in family]
        theta = network.theta(node, np.reshape(full, (len(family), -1)).T)
        return scope, np.log(theta).reshape(rows.shape)

    def product(parts: list[tuple[list[int], Floats]]) -> tuple[list[int], Floats]:
        scope = sorted({i for own, _ in parts for i in own})
        logs = np.zeros((n_rows, *(r[i] for i in scope)))
        for own, table in parts:
            logs += table.reshape(n_rows, *(r[i] if i in own else 1 for i in scope))
        return scope, logs

    factors = [factor(node) for node in scopes]
    for node in order:
        scope, logs = product([f for f in factors if node in f[0]])
        summed = np.logaddexp.reduce(logs, axis=1 + scope.index(node))
        factors = [f for f in factors if node not in f[0]]
        factors.append(([i for i in scope if i != node], summed))
    logs = product(factors)[1]
    result: Floats = np.exp(logs - np.logaddexp.reduce(logs, axis=1, keepdims=True))
    return result


def importances(network: Network, codes: NDArray[np.int64], names: Sequence[str]) -> Floats:
    """For each feature, the information about the class that is lost when it alone is unknown:
    the mean Kullback-Leibler divergence of the two posteriors, over at most 2,000 of the rows."""
    codes, c = codes[:: math.ceil(len(codes) / 2000)], codes.shape[1]
    full, lost = network.predict_proba(codes), np.zeros(c)
    blanket = {i for node in _scopes(network.graph, set()) for i in (node, *network.graph[node])}
    for i in blanket - {c}:
        without = posterior(network, np.where(np.arange(c) == i, UNKNOWN, codes), names)
        ratio = np.maximum(full, 1e-300) / np.maximum(without, 1e-300)
        lost[i] = max(0, (full * np.log(ratio)).sum(axis=1).mean())
    return lost
