"""Where a search starts, and which arcs it must keep or avoid."""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

import bnc_ref
from bnc_ref import measures, search
from bnc_tools.classifier.codebook import Codebook
from bnc_tools.classifier.encoding import Coded
from bnc_tools.classifier.parameters import Settings
from bnc_tools.notes import LOGGER
from bnc_tools.tables import values
from bnc_tools.tables.arrays import Floats, Ints

Arc = tuple[int, int]


@dataclass(frozen=True)
class Rules:
    names: Sequence[str]  # of the nodes, the class last
    required: Sequence[Arc]
    forbidden: Sequence[Arc]
    max_parents: int | None
    candidates: Sequence[Collection[int]] | None = None  # each node's possible parents, rising

    def narrowed(self, information: Floats, k: int) -> "Rules":
        """A feature's candidates are the k features that tell most about it given the class, the
        class, and its required parents. Of equally informative ones, the first wins."""
        c = len(information)
        candidates = []
        for child, own in enumerate(information):
            ranked = [i for i in np.argsort(-own, kind="stable").tolist() if i != child]
            required = [parent for parent, of in self.required if of == child]
            candidates.append(sorted({*ranked[:k], c, *required}))
        return replace(self, candidates=[*candidates, range(c)])

    def parents(self, child: int) -> Collection[int]:
        return range(len(self.names)) if self.candidates is None else self.candidates[child]

    def moves(self, graph: search.Graph) -> list[search.Move]:
        """A graph's moves. With candidates, a step need not go through all pairs of nodes."""
        return search.moves(graph, [(p, c) for c in range(len(graph)) for p in self.parents(c)])

    def allows(self, move: search.Move) -> bool:
        kind, parent, child = move
        if kind == "add":
            return self._is_open(parent, child)
        is_required = (parent, child) in self.required
        return not is_required and (kind == "delete" or self._is_open(child, parent))

    def _is_open(self, parent: int, child: int) -> bool:
        return (parent, child) not in self.forbidden and parent in self.parents(child)

    def conform(self, wanted: search.Graph) -> search.Graph:
        """The required arcs, and then as many of the wanted ones as the rules leave room for."""
        graph = search.empty_graph(len(self.names))
        for parent, child in dict.fromkeys([*self.required, *search.arcs(wanted)]):
            move = search.Move("add", parent, child)
            if fault := self.fault(graph, move):
                if (parent, child) in self.required:
                    arc = f"{self.names[parent]!r} -> {self.names[child]!r}"
                    raise ValueError(f"the required arc {arc} {fault}")
            else:
                graph = search.apply(graph, move)
        return graph

    def fault(self, graph: search.Graph, move: search.Move) -> str | None:
        if (move.parent, move.child) in self.forbidden:
            return "is also forbidden"
        if _is_ancestor(graph, move.child, of=move.parent):
            return "closes a cycle"
        if move.parent not in self.parents(move.child):
            return "is no candidate"
        features = {*graph[move.child], move.parent} - {len(graph) - 1}
        if self.max_parents is not None and len(features) > self.max_parents:
            return f"goes past max_parents={self.max_parents}"
        return None


def _is_ancestor(graph: search.Graph, node: int, of: int) -> bool:
    """Whether a path leads from the node to the other. A node counts as its own ancestor."""
    seen = {of}
    newest = {of}
    while newest := {parent for child in newest for parent in graph[child]} - seen:
        seen |= newest
    return node in seen


def rules(book: Codebook, settings: Settings) -> Rules:
    """The user's rules, with nodes in place of names."""
    nodes = book.nodes
    known = [*book.columns, book.target]

    def numbered(arcs: list[tuple[str, str]]) -> list[Arc]:
        found = []
        for arc in arcs:
            places = values.match(arc, known)
            if values.UNKNOWN in places:
                name = arc[places.index(values.UNKNOWN)]
                raise ValueError(f"an arc names {name!r}: no column, nor the class {book.target!r}")
            parent, child = (known[place] for place in places)
            if parent in nodes and child in nodes:  # a forbidden one's column may be left out
                found.append((nodes.index(parent), nodes.index(child)))
        return found

    return Rules(
        nodes, numbered(settings.required), numbered(settings.forbidden), settings.max_parents
    )


def starts(coded: Coded, rules: Rules, names: Sequence[str]) -> list[search.Graph]:
    """The graphs to climb from."""
    r = coded.cardinalities
    graphs = {"empty": search.empty_graph(len(r)), "naive_bayes": search.naive_bayes(len(r))}
    if "tan" in names:
        LOGGER.debug("making the start tan")
        graphs["tan"] = search.tan(bnc_ref.conditional_mi(coded.data, cardinalities=r))
    if "bic" in names:
        graphs["bic"] = by_bic(rules.conform(graphs["empty"]), coded.data, r, rules)
    return [rules.conform(graphs[name]) for name in names]


def by_bic(graph: search.Graph, data: Ints, r: Sequence[int], rules: Rules) -> search.Graph:
    """Hill climbing by BIC, per row: for each node H(X | parents) + parameters x log(N) / 2N."""
    columns = np.ascontiguousarray(data.T)
    price = math.log(len(data)) / (2 * len(data))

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

    @cache
    def promising(child: int, parents: tuple[int, ...]) -> list[Arc]:
        """An addition that makes BIC worse is never taken, so a step need not score it."""
        others = [p for p in rules.parents(child) if p != child and p not in parents]
        return [(p, child) for p in others if gain(child, parents, p) < 1e-9]

    def moves(graph: search.Graph) -> list[search.Move]:
        return search.moves(graph, [arc for node in enumerate(graph) for arc in promising(*node)])

    def bic(graphs: list[search.Graph]) -> list[float]:
        return [sum(map(cost, range(len(r)), graph)) for graph in graphs]

    def bic_after(graph: search.Graph, moves: list[search.Move]) -> Floats:
        gains = [
            gain(c, graph[c], p) + (gain(p, graph[p], c) if kind == "reverse" else 0)
            for kind, p, c in moves
        ]
        return np.asarray(bic([graph])[0] + np.array(gains))

    def watch(trace: tuple[search.Step, ...]) -> None:
        LOGGER.debug("making the start bic, step %d", len(trace))

    return search.hill_climb(
        graph, bic, allowed=rules.allows, neighborhood=moves, score_moves=bic_after, watch=watch
    ).graph
