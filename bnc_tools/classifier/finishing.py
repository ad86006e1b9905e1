"""From the graph that a search found to a network, judged on held-out rows.

A search can leave arcs to a column of noise with many values, such as random streets. Each value
has few rows, so its counts are mostly luck, and they spoil every probability. Such a column loses
its arcs if it tells nothing alone and is no key factor, unless Eq. 2 of the held-out rows then
falls by more than those arcs could have gained by luck.
"""

from dataclasses import dataclass

import numpy as np

import bnc_ref
from bnc_ref import search
from bnc_tools.classifier import key_factors, tuning
from bnc_tools.classifier.held_out import HeldOut
from bnc_tools.classifier.structure import Rules
from bnc_tools.tables.arrays import Floats

MANY_STATES = 16  # a text column with more than this may lose its arcs


@dataclass(frozen=True)
class Finished:
    network: bnc_ref.Network
    posterior: Floats  # of the held-out rows
    importances: Floats


def finish(graph: search.Graph, held_out: HeldOut, rules: Rules, tune: bool, seed: int) -> Finished:
    def judged(graph: search.Graph) -> Finished:
        network = held_out.coded.fit(graph)
        if tune:
            network, posterior = tuning.tune(network, held_out)
        else:
            posterior = held_out.posterior(graph)
        importances = key_factors.importances(network, held_out, rules.names, seed)
        return Finished(network, posterior, importances)

    as_found = judged(graph)
    noise = _seeming_noise(as_found, held_out, rules)
    if not noise:
        return as_found
    without = tuple(
        () if node in noise else tuple(p for p in parents if p not in noise)
        for node, parents in enumerate(graph)
    )
    pruned = judged(without)
    luck = key_factors.luck(len(graph) - 1, len(search.arcs(graph)) - len(search.arcs(without)))
    cost = _cll(as_found.posterior, held_out) - _cll(pruned.posterior, held_out)
    return as_found if cost > luck else pruned


def _seeming_noise(finished: Finished, held_out: HeldOut, rules: Rules) -> set[int]:
    coded = held_out.coded
    in_arcs = {node for arc in search.arcs(finished.network.graph) for node in arc}
    free = in_arcs - {node for arc in rules.required for node in arc}
    return {
        node
        for node, importance in enumerate(finished.importances)
        if node in free
        and coded.cardinalities[node] > MANY_STATES
        and not coded.ordered[node]
        and not importance
        and not _tells_alone(node, held_out)
    }


def _tells_alone(node: int, held_out: HeldOut) -> bool:
    """Whether held-out rows are likelier by this column than by the classes' shares. Two columns
    that say the same are no key factors, and this keeps them."""
    coded = held_out.coded
    pair = bnc_ref.Scorer(
        coded.data[:, [node, -1]],
        held_out.folds,
        cardinalities=[coded.cardinalities[node], coded.cardinalities[-1]],
        pseudocount=coded.pseudocount,
    )
    with_it, without = (
        _cll(pair.posterior(graph)[held_out.rows], held_out)
        for graph in (search.naive_bayes(2), search.empty_graph(2))
    )
    return with_it > without


def _cll(posterior: Floats, held_out: HeldOut) -> float:
    """Eq. 2, from the posteriors of the held-out rows."""
    return held_out.cll(np.log(posterior.T + 1e-300))
