"""Where a search starts, and which arcs it must keep or avoid."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

import bnc_ref
from bnc_ref import measures, search

Arc = tuple[int, int]
STARTS = ("empty", "naive_bayes", "tan", "bic")


@dataclass(frozen=True)
class Rules:
    names: Sequence[str]  # of the nodes, the class last
    required: Sequence[Arc]
    forbidden: Sequence[Arc]
    max_parents: int | None

    def allows(self, move: search.Move) -> bool:
        kind, parent, child = move
        if kind == "add":
            return (parent, child) not in self.forbidden
        reversed_is_forbidden = kind == "reverse" and (child, parent) in self.forbidden
        return (parent, child) not in self.required and not reversed_is_forbidden

    def conform(self, wanted: search.Graph) -> search.Graph:
        """The required arcs, and then as many of the wanted ones as the rules leave room for."""
        graph = search.empty_graph(len(self.names))
        for parent, child in dict.fromkeys([*self.required, *search.arcs(wanted)]):
            move = search.Move("add", parent, child)
            if fault := self._fault(graph, move):
                if (parent, child) in self.required:
                    arc = f"{self.names[parent]!r} -> {self.names[child]!r}"
                    raise ValueError(f"the required arc {arc} {fault}")
            else:
                graph = search.apply(graph, move)
        return graph

    def _fault(self, graph: search.Graph, move: search.Move) -> str | None:
        if not self.allows(move):
            return "is also forbidden"
        try:
            after = search.check_graph(search.apply(graph, move))
        except ValueError:
            return "closes a cycle"
        features = set(after[move.child]) - {len(graph) - 1}
        if self.max_parents is not None and len(features) > self.max_parents:
            return f"goes past max_parents={self.max_parents}"
        return None


def start(name: str, data: NDArray[np.int64], r: Sequence[int], rules: Rules) -> search.Graph:
    if name not in STARTS:
        raise ValueError(f"start must be among {', '.join(STARTS)}; not {name!r}")
    graph = search.naive_bayes(len(r)) if name == "naive_bayes" else search.empty_graph(len(r))
    if name == "tan":
        graph = search.tan(bnc_ref.conditional_mi(data, cardinalities=r))
    elif name == "bic":
        graph = _by_bic(rules.conform(graph), data, r, rules)
    return rules.conform(graph)


def _by_bic(
    graph: search.Graph, data: NDArray[np.int64], r: Sequence[int], rules: Rules
) -> search.Graph:
    """Hill climbing by BIC, per row: for each node H(X | parents) + parameters x log(N) / 2N."""
    columns, price = np.ascontiguousarray(data.T), math.log(len(data)) / (2 * len(data))

    @cache
    def entropy(nodes: frozenset[int]) -> float:
        state = np.zeros(len(data), dtype=np.int64)
        for i in nodes:
            state = state * r[i] + columns[i]
            if state.max() >= len(data):  # keep the states that occur
                state = np.unique(state, return_inverse=True)[1]
        return float(measures.entropy(np.bincount(state)))

    @cache
    def cost(node: int, parents: tuple[int, ...]) -> float:
        free = (r[node] - 1) * math.prod(r[p] for p in parents)
        return entropy(frozenset((node, *parents))) - entropy(frozenset(parents)) + price * free

    @cache
    def gain(node: int, parents: tuple[int, ...], toggled: int) -> float:
        return cost(node, tuple(sorted({*parents} ^ {toggled}))) - cost(node, parents)

    def bic(graphs: list[search.Graph]) -> list[float]:
        return [sum(map(cost, range(len(r)), graph)) for graph in graphs]

    def bic_after(graph: search.Graph, moves: list[search.Move]) -> Any:
        gains = [
            gain(c, graph[c], p) + (gain(p, graph[p], c) if kind == "reverse" else 0)
            for kind, p, c in moves
        ]
        return bic([graph])[0] + np.array(gains)

    return search.hill_climb(graph, bic, allowed=rules.allows, score_moves=bic_after).graph
