"""Step 3 of a fit: from the graph to a model, whose tables are plain counts or tuned.

For tuned tables, a binned column keeps its cuts, and gets more at up to `max_states` quantiles. A
tuned table has at most 2^15 cells. In a larger one, neighbouring states of the parents share a row;
if text makes that impossible, the node keeps its plain counts. A class without parents keeps its
base rates.
"""

from dataclasses import replace
from functools import partial

import numpy as np

import bnc_ref
from bnc_tools.classifier import decisions, encoding, factors, key_factors, tuning
from bnc_tools.classifier.encoding import Coded
from bnc_tools.classifier.model import Model
from bnc_tools.classifier.network import TunedNetwork
from bnc_tools.classifier.parameters import Settings
from bnc_tools.classifier.searches import Structure
from bnc_tools.classifier.smoothing import Reals, Recipe, grid_for
from bnc_tools.notes import LOGGER


def fit_tables(coded: Coded, found: Structure, settings: Settings) -> Model:
    LOGGER.debug("tuning the tables" if settings.tune else "fitting the tables")
    coded = encoding.without_idle_values(coded, found.graph)
    if settings.tune:
        coded = encoding.with_finer_bins(coded, found.graph, settings.max_states)
    r = coded.cardinalities
    plain = bnc_ref.fit(found.graph, coded.data, cardinalities=r, pseudocount=settings.pseudocount)
    judge = factors.Judge(coded, settings.pseudocount, settings.seed + 1)  # not the search's folds
    if settings.tune:
        recipes, log_joint = _tuned(judge, found)
    else:
        recipes, log_joint = [None] * len(r), judge.plain_logs(found.graph)
    network = TunedNetwork(plain, coded.ordered, recipes)
    joint = np.exp(log_joint - log_joint.max(axis=0), dtype=float)
    im_costs = decisions.im_costs((joint / joint.sum(axis=0)).T, judge.y, coded.codebook.ordinal)
    codes = replace(coded, binned={})
    return Model(
        **vars(coded.codebook),
        network=network,
        measure=settings.measure,
        alpha=found.alpha,
        im_costs=im_costs.tolist(),
        pending_key_factors=partial(key_factors.of_fit, network, codes, settings.seed),
        most_without_rows=settings.pseudocount / (len(coded.y) + r[-1] * settings.pseudocount),
    )


def _tuned(judge: factors.Judge, found: Structure) -> tuple[list[Recipe | None], Reals]:
    """Each node's recipe, and under those the logs of Eq. 1 for the held-out rows."""
    own = factors.of_graph(judge, found.graph, tune=True, links=found.links)
    smoothing, powers = tuning.tune(judge, own)
    recipes = []
    for node, parents in enumerate(found.graph):
        grid = grid_for((*parents, node), judge.coded.cardinalities, judge.coded.ordered)
        link = found.links.get(node)
        recipes.append(grid and Recipe(grid.groups, smoothing, powers.get(node, 1), link))
    return recipes, tuning.log_joint(judge, own, smoothing, powers)
