"""Step 3 of a fit: from the graph to a model, whose tables are plain counts or tuned.

In tuning, every choice maximises the conditional log likelihood (Eq. 2) of held-out rows, in five
other folds than the search's. It has three parts.

1. Finer bins. A binned column keeps its cuts, and gets more at up to `max_states` quantiles.
2. Smoothing along order. A row also counts, with less weight, in nearby bins, numbers and ordered
   classes, and a little in every other state of a parent. One of the SMOOTHINGS is chosen for
   the network, and a factor takes another only for a clear gain.
3. A power, from 0 to 2, for each factor that contains the class. A power below 1 weakens evidence
   that other columns repeat.

Each table is normalised again, so summing out is exact and exports agree. The formula is
`tuned.Grid.smoothed`. A tuned table has at most 2^15 cells. In a larger one, neighbouring states
of the parents share a row; if text makes that impossible, the node keeps its plain counts. A
class without parents keeps its base rates.

A factor's logs are computed again whenever they are needed, since keeping them under every
smoothing and power would take 18 MB for each column.
"""

from dataclasses import replace
from functools import partial

import numpy as np

from bnc_ref import Network, search
from bnc_tools.classifier import decisions, encoding, key_factors, tuned
from bnc_tools.classifier.encoding import Coded
from bnc_tools.classifier.held_out import FoldCounts, HeldOut
from bnc_tools.classifier.model import Model
from bnc_tools.classifier.parameters import Settings
from bnc_tools.classifier.tuned import COMMON_POWERS, Recipe, Smoothing, TunedNetwork, grid_for
from bnc_tools.tables import LOGGER
from bnc_tools.tables.arrays import Floats

POWERS = (0.0, 0.2, 0.4, 0.6, 0.8, 1.0, 1.3, 1.6, 2.0)
_PRICE_OF_OWN_SMOOTHING = 4  # in nats of Eq. 2
_PRICE_OF_UNEQUAL_POWERS = 3


def fit_tables(coded: Coded, graph: search.Graph, alpha: float | None, settings: Settings) -> Model:
    LOGGER.debug("tuning the tables" if settings.tune else "fitting the tables")
    coded = encoding.without_idle_values(coded, graph)
    if settings.tune:
        coded = encoding.with_finer_bins(coded, graph, settings.max_states)
    held_out = HeldOut(coded, settings.pseudocount, settings.seed + 1)
    network = held_out.fit(graph, slice(None))
    if settings.tune:
        network, log_joint = tune(network, held_out)
    else:
        log_joint = held_out.plain_logs(graph)
    joint = np.exp(log_joint - log_joint.max(axis=0))
    im_costs = decisions.im_costs((joint / joint.sum(axis=0)).T, held_out.y, coded.codebook.ordinal)
    codes = replace(coded, numbers={})
    n_classes = coded.cardinalities[-1]
    return Model(
        **vars(coded.codebook),
        network=network,
        measure=settings.measure,
        alpha=alpha,
        im_costs=im_costs.tolist(),
        pending_importances=partial(key_factors.importances, network, codes, settings.seed),
        most_without_rows=settings.pseudocount / (len(coded.y) + n_classes * settings.pseudocount),
    )


def tune(network: Network, held_out: HeldOut) -> tuple[TunedNetwork, Floats]:
    """The tuned network, and the logs of its Eq. 1 for the held-out rows."""
    graph = network.graph
    c = len(graph) - 1
    ordered = tuple(held_out.coded.ordered)
    families = [(*parents, node) for node, parents in enumerate(graph)]
    grids = [grid_for(family, network.cardinalities, ordered) for family in families]
    factors = {
        node: FoldCounts(held_out, grid)
        for node, grid in enumerate(grids)
        if grid and c in grid.family
    }
    untuned = tuple(() if grid else parents for parents, grid in zip(graph, grids, strict=True))
    rest = held_out.plain_logs(untuned)
    if c in factors:  # then the base rates are no part of Eq. 1
        rest -= held_out.plain_logs(search.empty_graph(c + 1))

    common, own = _choose_smoothings(held_out, rest, factors)
    powers, log_joint = _choose_powers(held_out, rest, factors, own)
    tables = tuple(
        Recipe(grid.groups, own.get(node, common), powers.get(node, 1)) if grid else None
        for node, grid in enumerate(grids)
    )
    return TunedNetwork(**vars(network), ordered=ordered, tables=tables), log_joint


def _choose_smoothings(
    held_out: HeldOut, rest: Floats, factors: dict[int, FoldCounts]
) -> tuple[Smoothing, dict[int, Smoothing]]:
    """The best smoothing for all factors under a common power, and then each factor's own."""
    choices = tuned.smoothings(held_out.pseudocount)

    def under_each(factor: FoldCounts) -> Floats:
        return np.array([next(factor.logs(smoothing, [1])) for smoothing in choices])

    sums = sum(map(under_each, factors.values()), np.zeros((len(choices), *rest.shape)))
    options = [(s, power) for s in range(len(choices)) for power in COMMON_POWERS]
    common, power = max(
        options, key=lambda option: held_out.cll(rest + option[1] * sums[option[0]])
    )
    log_joint = rest + power * sums[common]
    own = {}
    for node, factor in factors.items():
        parts = power * under_each(factor)
        without = log_joint - parts[common]
        scores = np.array([held_out.cll(without + part) for part in parts])
        scores[common] += _PRICE_OF_OWN_SMOOTHING
        own[node] = choices[scores.argmax()]
        log_joint = without + parts[scores.argmax()]
    return choices[common], own


def _choose_powers(
    held_out: HeldOut,
    rest: Floats,
    factors: dict[int, FoldCounts],
    smoothings: dict[int, Smoothing],
) -> tuple[dict[int, float], Floats]:
    """The best common power, and then three rounds over the factors. Also gives Eq. 1's logs."""

    def under_each(node: int) -> Floats:
        return np.array(list(factors[node].logs(smoothings[node], POWERS)))

    sums = sum(map(under_each, factors), np.array([rest] * len(POWERS)))
    common = int(np.argmax([held_out.cll(log_joint) for log_joint in sums]))
    log_joint = sums[common]
    powers = dict.fromkeys(factors, POWERS[common])
    for _ in range(3):
        before = powers.copy()
        for node in factors:
            parts = under_each(node)
            without = log_joint - parts[POWERS.index(powers[node])]
            scores = []
            for power, part in zip(POWERS, parts, strict=True):
                spread = len(powers) * np.var(list((powers | {node: power}).values()))
                scores.append(held_out.cll(without + part) - _PRICE_OF_UNEQUAL_POWERS * spread)
            powers[node] = POWERS[np.argmax(scores)]
            log_joint = without + parts[np.argmax(scores)]
        if powers == before:
            break
    return powers, log_joint
