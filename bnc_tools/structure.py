"""Where a search starts, and which arcs it must keep or avoid."""

import math
import operator
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import compress
from typing import Any

import numpy as np
from numpy.typing import NDArray

import bnc_ref
from bnc_ref import Graph, measures, search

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

    def conform(self, wanted: Graph) -> Graph:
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

    def _fault(self, graph: Graph, move: search.Move) -> str | None:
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


def start(name: str, data: NDArray[np.int64], r: Sequence[int], rules: Rules) -> Graph:
    if name not in STARTS:
        raise ValueError(f"start must be among {', '.join(STARTS)}; not {name!r}")
    graph = search.naive_bayes(len(r)) if name == "naive_bayes" else search.empty_graph(len(r))
    if name == "tan":
        graph = search.tan(bnc_ref.conditional_mi(data, cardinalities=r))
    elif name == "bic":
        graph = _by_bic(rules.conform(graph), data, r, rules)
    return rules.conform(graph)


def _by_bic(graph: Graph, data: NDArray[np.int64], r: Sequence[int], rules: Rules) -> Graph:
    """Hill climbing by BIC, per row: for each node H(X | parents) + parameters x log(N) / 2N."""
    columns, price = np.ascontiguousarray(data.T), math.log(len(data)) / (2 * len(data))
    base = graph

    @cache
    def entropy(nodes: frozenset[int]) -> float:
        return float(measures.entropy(np.bincount(bnc_ref._number(nodes, columns, r)[0])))

    @cache
    def cost(node: int, parents: tuple[int, ...]) -> float:
        free = (r[node] - 1) * math.prod(r[p] for p in parents)
        return entropy(frozenset((node, *parents))) - entropy(frozenset(parents)) + price * free

    def moves(current: Graph) -> list[search.Move]:
        nonlocal base  # its neighbours are scored next
        base = current
        return search.moves(current)

    def score(graphs: list[Graph]) -> Any:
        costs = list(map(cost, range(len(r)), base))
        changes = [compress(range(len(r)), map(operator.ne, g, base)) for g in graphs]
        return sum(costs) + np.array(
            [sum(cost(i, g[i]) - costs[i] for i in c) for g, c in zip(graphs, changes, strict=True)]
        )

    return search.hill_climb(graph, score, allowed=rules.allows, neighborhood=moves).graph
