"""Links: arcs to a column from one that says much the same, and tells more about the class.

Tuning weakens a column that another one repeats, since they would count twice. Where that other
column is unknown, the weakened one must speak again, and it does so through its link.
"""

import math

import numpy as np

from bnc_ref import search
from bnc_tools.classifier.dependence import Dependence
from bnc_tools.classifier.encoding import MAX_FAMILY_CELLS, Coded
from bnc_tools.classifier.smoothing import grid_for
from bnc_tools.classifier.structure import Rules


def add(
    graph: search.Graph, coded: Coded, rules: Rules, pairs: Dependence
) -> tuple[search.Graph, dict[int, int]]:
    """The graph with links, and each linked feature's new parent.

    Features go from the most telling to the least. One with at most one feature parent takes the
    earlier feature that it depends on most, of those that repeat it and that the rules allow,
    unless that is its parent already.
    """
    c = len(graph) - 1
    r = coded.cardinalities
    order = [i for i in np.argsort(-pairs.with_class, kind="stable").tolist() if c in graph[i]]
    links = {}
    for place, child in enumerate(order):
        earlier = [i for i in order[:place] if pairs.repeats[i, child] and len(graph[child]) <= 2]
        for parent in sorted(earlier, key=lambda i: -pairs.of_pairs[i, child]):
            if parent in graph[child]:
                break
            move = search.Move("add", parent, child)
            family = (*sorted([parent, *graph[child]]), child)
            can_be_exported = math.prod(r[i] for i in family) <= MAX_FAMILY_CELLS
            can_be_tuned = grid_for(family, r, coded.ordered) is not None
            if can_be_exported and can_be_tuned and not rules.fault(graph, move):
                graph = search.apply(graph, move)
                links[child] = parent
                break
    return graph, links
