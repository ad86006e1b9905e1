"""What each column tells about the class, beside all the others, and which way it points.

A column's importance is the mean rise in the log loss of held-out rows when its value is unknown.
Rows that a model has learned from would reward what it has memorised. A rise counts only if it is
clear, so that a column of noise gets 0.

Plain counts are often overconfident, and then hiding even the best column lowers the log loss. So
the probabilities, with the column and without it, are each first softened toward the classes'
shares, as far as suits those rows best: P(c | v) becomes P(c) (P(c | v) / P(c))^t, normalised.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from bnc_ref import Network, search
from bnc_tools.classifier import held_out, inference
from bnc_tools.classifier.encoding import Coded
from bnc_tools.tables.arrays import Floats, Ints
from bnc_tools.tables.values import UNKNOWN

MAX_ROWS = 2000
_STANDARD_ERRORS = 2
_MARGIN = 5  # nats, in all the rows together: odds of about 150 to 1
_POWERS = np.array([1, 0.85, 0.7, 0.55, 0.4, 0.25, 0.1, 0])  # the choices of t
_COMMONEST = 100  # of a column's states; a rarer one holds under 1% of the rows


def importances(network: Network, coded: Coded, seed: int) -> list[float]:
    """For each feature, over the folds of the fit's tables. The counts are held out, but the search
    has seen every row, so the graph's arcs must be paid for."""
    own = held_out.HeldOut(coded, network.pseudocount, seed + 1)
    rows = held_out.random_sample(len(coded.y), MAX_ROWS, seed)
    by_fold = []
    for train, test in held_out.parts(own.folds, rows):
        plain = own.fit(network.graph, train)  # tuned tables are then made by the same recipes
        refitted = replace(network, states=plain.states, counts=plain.counts)
        by_fold.append(losses(refitted, coded.data[test, :-1], coded.y[test], coded.codebook.nodes))
    groups = None if coded.groups is None else coded.groups[rows]
    of_rows = rises(held_out.pooled(own.folds, rows, by_fold))
    return list(map(float, clear_means(of_rows, groups, _arcs_around(network.graph))))


def losses(network: Network, codes: Ints, y: Ints, names: Sequence[str]) -> Floats:
    """At [row, i, t], the row's log loss without feature i. The last i is for hiding nothing."""
    n = codes.shape[1]
    sizes = inference.state_counts(network, n) + network.pseudocount
    log_shares = np.log(sizes / sizes.sum())[:, None]

    def softened(posterior: Floats) -> Floats:
        log_ratios = np.log(posterior.T + 1e-15) - log_shares
        logs = log_shares + _POWERS[:, None, None] * log_ratios  # at [t, class, row]
        return np.asarray(np.log(np.exp(logs).sum(axis=1)) - logs[:, y, np.arange(len(y))]).T

    with_all = inference.posterior(network, codes, names)
    found = np.repeat(softened(with_all)[:, None], n + 1, axis=1)
    for i, without in inference.without_each(network, codes, names):
        found[:, i] = softened(np.where(np.isnan(without), with_all, without))
    return found


def rises(losses: Floats) -> Floats:
    """For each row and feature, how much its `losses` rise without that feature."""
    best_t = losses.mean(axis=0).round(12).argmin(axis=1)
    least = losses[:, np.arange(len(best_t)), best_t]
    found = least[:, :-1] - least[:, -1:]
    return np.where(abs(found) > 1e-12, found, 0.0)  # less is rounding


def clear_means(rises: Floats, groups: Ints | None, n_arcs: Ints | int = 0) -> Floats:
    """Each column's mean rise, or 0 unless it is clear in two ways.

    It must lie two standard errors above 0. And its sum must exceed the `luck` of picking the
    column itself, counted twice, and `n_arcs` arcs that were picked on these rows.
    """
    n_rows, n_columns = rises.shape
    if held_out.n_draws(n_rows, groups) < 2:
        return np.zeros(n_columns)
    means = rises.mean(axis=0)
    errors = np.array([held_out.standard_error(column, groups) for column in rises.T])
    is_large = means * n_rows > luck(n_columns, 2 + n_arcs)
    return np.where((means > _STANDARD_ERRORS * errors) & is_large, means, 0.0)


def luck(n_columns: int, n_picks: Ints | int) -> Floats:
    """The most nats that picking is likely to gain on noise, in all the rows together.
    The best of n choices gains about log n."""
    return np.asarray(_MARGIN + n_picks * np.log(n_columns + 1))


def _arcs_around(graph: search.Graph) -> Ints:
    """For each feature, the arcs from features in all the families that it belongs to."""
    c = len(graph) - 1
    n_arcs = np.zeros(c + 1, dtype=np.int64)
    for node, parents in enumerate(graph):
        n_arcs[[*parents, node]] += len(set(parents) - {c})
    return n_arcs[:c]


def without_evidence(network: Network, names: Sequence[str]) -> Floats:
    """The posterior when no value is known."""
    return np.asarray(inference.posterior(network, np.full((1, len(names) - 1), UNKNOWN), names)[0])


def pointers(network: Network, node: int, names: Sequence[str], most: int) -> dict[int, Floats]:
    """For the node's most telling states, the posterior when just that is known. A state tells the
    more, the more rows it has, and the further it moves the posterior (by Kullback and Leibler)."""
    n_rows = inference.state_counts(network, node)
    states = np.argsort(-n_rows, kind="stable")[:_COMMONEST]
    codes = np.full((len(states), len(names) - 1), UNKNOWN)
    codes[:, node] = states
    posteriors = inference.posterior(network, codes, names)
    ratios = (posteriors + 1e-300) / (without_evidence(network, names) + 1e-300)
    telling = n_rows[states] * (posteriors * np.log(ratios)).sum(axis=1)
    best = sorted(np.argsort(-telling, kind="stable")[:most], key=lambda i: states[i])
    return {int(states[i]): posteriors[i] for i in best}
