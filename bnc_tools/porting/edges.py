"""This module tells whether an answer hangs on rounding. Section 1 of the specification allows
either outcome of a comparison that lies on the edge of a tolerance."""

from collections.abc import Iterator
from itertools import compress
from typing import NamedTuple, TypeAlias

import numpy as np

import bnc_ref
from bnc_ref import measures, search
from bnc_tools.porting import protocol
from bnc_tools.porting.protocol import Floats, Ints, Json

Graph: TypeAlias = search.Graph

_SCORER_ROUNDING = 2.0**-39  # the most that one factor's rounding adds to a gap between classes


class _Way(NamedTuple):
    """A way holds the graphs that a search went through with the fast scorer."""

    arguments: Json  # of `learn` or `learn_abc_miner`
    graphs: dict[Graph, set[float]]  # each with the alphas under which it was met
    is_climb: bool  # a climb also scores every candidate of those graphs

    def scorer(self, tolerance: float) -> bnc_ref.Scorer:
        names = ("data", "folds", "cardinalities", "pseudocount")
        return bnc_ref.Scorer(**{k: self.arguments[k] for k in names}, tolerance=tolerance)

    def moves(self, graph: Graph) -> list[search.Move]:
        return search.candidates(graph, self.arguments["max_parents"]) if self.is_climb else []

    def matrices(self, scorer: bnc_ref.Scorer, graph: Graph) -> Iterator[Ints]:
        """Yield the matrices of the graph and then of its moves, in stacks that fit in memory."""
        yield scorer.confusions([graph])
        moves = self.moves(graph)
        size = 2**20 // self.arguments["cardinalities"][-1] ** 2
        for i in range(0, len(moves), size):
            yield scorer.after(graph, moves[i : i + size])

    def scores(self, confusions: Ints, alpha: float) -> Floats:
        measure = self.arguments["measure"]
        ordinal = self.arguments["ordinal"]
        if self.is_climb:
            return protocol.climb_scores(confusions, measure, alpha, ordinal)
        return np.asarray(
            measures.normalize_range(measure, confusions, alpha=alpha, ordinal=ordinal)
        )


def is_on_edge(request: Json) -> bool:
    """Tell whether a right port may answer this valid request otherwise than the reference."""
    op = request["op"]
    fields = protocol.read_fields(request)
    if op in ("tan", "abc_miner"):
        weights = bnc_ref.conditional_mi(fields["data"], cardinalities=fields["cardinalities"])
        if _any_two_on_edge(weights.ravel()):
            return True
    if op in protocol.SEARCHES:
        way = _way(op, fields)
        return bool(_graphs_on_edge(way)) or _scores_on_edge(way)
    if "pseudocount" not in fields:
        return False
    model = {name: fields[name] for name in ("data", "cardinalities", "pseudocount")}
    if op == "posterior":
        network = bnc_ref.fit(fields["graph"], **model)
        return _classes_on_edge(network.predict_proba(fields["queries"]))
    graphs = fields["graphs"] if op == "scores" else [fields["graph"]]
    posteriors = (bnc_ref.cv_posterior(g, folds=fields["folds"], **model) for g in graphs)
    return any(map(_classes_on_edge, posteriors))


def rounding_matters(request: Json) -> bool:
    """Tell whether the fast scorer's rounding changes any matrix in this search, even a loser's."""
    fields = protocol.read_fields(request)
    way = _way(request["op"], fields)
    suspects = _graphs_on_edge(way)
    scorer = way.scorer(bnc_ref.CLASS_TOLERANCE)
    model = {name: fields[name] for name in ("data", "folds", "cardinalities", "pseudocount")}
    return any(
        not np.array_equal(scorer.confusions([graph])[0], bnc_ref.cv_confusion(graph, **model))
        for graph in suspects
    )


def _way(op: str, fields: Json) -> _Way:
    way = _Way(protocol.search_arguments(fields), {}, op in protocol.CLIMBS)
    if way.is_climb:

        def watch(alpha: float, trace: tuple[search.Step, ...]) -> None:
            way.graphs.setdefault(trace[-1].graph, set()).add(alpha)

        bnc_ref.learn(**way.arguments, watch=watch)
        return way

    scorer = way.scorer(bnc_ref.CLASS_TOLERANCE)

    def quality(graphs: list[Graph]) -> Floats:  # a colony's trace does not show the losers
        way.graphs.update({graph: {fields["alpha"]} for graph in graphs})
        return way.scores(scorer.confusions(graphs), fields["alpha"])

    heuristic = bnc_ref.conditional_mi(fields["data"], cardinalities=fields["cardinalities"])
    names = ("ants", "iterations", "patience", "max_parents", "seed")
    search.abc_miner(heuristic, quality, **{name: fields[name] for name in names})
    return way


def _graphs_on_edge(way: _Way) -> list[Graph]:
    """Return the scored graphs whose matrix changes between a narrow and a wide class tolerance.

    A wider tolerance can only lower a row's class. So if the sum of the predicted classes is the
    same at both ends, every row has the same class at each tolerance between them.
    """
    cardinalities = way.arguments["cardinalities"]
    classes = np.arange(cardinalities[-1])

    def sums(tolerance: float) -> list[Ints]:
        scorer = way.scorer(tolerance)
        return [
            np.concatenate([stack.sum(axis=2) @ classes for stack in way.matrices(scorer, graph)])
            for graph in way.graphs
        ]

    tolerance = bnc_ref.CLASS_TOLERANCE
    narrow = sums(min(tolerance / 2, tolerance - len(cardinalities) * _SCORER_ROUNDING))
    wide = sums(2 * tolerance)
    found = []
    for graph, a, b in zip(way.graphs, narrow, wide, strict=True):
        differs = a != b
        if differs[0]:
            found.append(graph)
        if differs[1:].any():
            found += [search.apply(graph, move) for move in compress(way.moves(graph), differs[1:])]
    return found


def _scores_on_edge(way: _Way) -> bool:
    """Tell whether two scores that the search compares lie on the edge of their tolerance.

    Within a step, scores are compared with the lowest. Then the graphs that were met are compared
    with each other, and by Algorithm 1 under alpha = 1 too.
    """
    scorer = way.scorer(bnc_ref.CLASS_TOLERANCE)
    for graph, alphas in way.graphs.items():
        parts: dict[float, list[Floats]] = {alpha: [] for alpha in alphas}
        for stack in way.matrices(scorer, graph):
            for alpha in alphas:
                parts[alpha].append(way.scores(stack, alpha))
        steps = map(np.concatenate, parts.values())
        if any(_gap_on_edge(scores - scores.min()) for scores in steps):
            return True
    met = scorer.confusions(way.graphs)
    every_alpha = {1.0}.union(*way.graphs.values())
    return any(_any_two_on_edge(way.scores(met, alpha)) for alpha in every_alpha)


def _any_two_on_edge(scores: Floats) -> bool:
    return _gap_on_edge(np.diff(np.sort(scores)))


def _gap_on_edge(gaps: Floats) -> bool:
    """Tell whether any gap between scores is near their tolerance. A score's own rounding can be a
    good part of that tolerance, so this edge is wide."""
    return bool(((gaps > search.TOLERANCE / 10) & (gaps < 2 * search.TOLERANCE)).any())


def _classes_on_edge(posterior: Floats) -> bool:
    gaps = (1 - posterior / posterior.max(axis=1, keepdims=True)) / bnc_ref.CLASS_TOLERANCE
    return bool(((gaps > 0.5) & (gaps < 2)).any())
