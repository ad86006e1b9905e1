"""What each column tells about the class, beside all the others, and which way it points.

A column's importance is the mean rise in the log loss of held-out rows when its value is unknown.
Rows that a model has learned from would reward what it has memorised. A rise counts only if it is
clear, so that a column of noise gets 0.

Columns that say the same hide each other, so those without a clear rise must have none together.
While hiding them all raises the loss clearly, the one that wins back the most becomes a key factor,
and what it wins back is its importance. Summing so many columns out exactly could take hours, so
there each table sums out its own hidden parents alone.

Plain counts are often overconfident, and then hiding even the best column lowers the log loss. So
the probabilities, with the column and without it, are each first softened toward the classes'
shares, as far as suits those rows best: P(c | v) becomes P(c) (P(c | v) / P(c))^t, normalised.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

import bnc_ref
from bnc_ref import search
from bnc_tools.classifier import dependence, held_out, inference
from bnc_tools.classifier.encoding import Coded
from bnc_tools.classifier.network import TunedNetwork
from bnc_tools.tables.arrays import Floats, Ints
from bnc_tools.tables.values import UNKNOWN

MAX_ROWS = 2000
_STANDARD_ERRORS = 2
_MARGIN = 5  # nats, in all the rows together: odds of about 150 to 1
_POWERS = np.array([1, 0.85, 0.7, 0.55, 0.4, 0.25, 0.1, 0])  # the choices of t
_COMMONEST = 100  # of a column's states; a rarer one holds under 1% of the rows


class KeyFactors(NamedTuple):
    importances: dict[str, float]  # of the columns that have one
    repeats: dict[str, str]  # for each other column that repeats a key factor, that factor


@dataclass
class Evidence:
    """One fold's network, and samples of rows as its codes, with the class last."""

    network: TunedNetwork
    names: list[str]  # of the nodes
    training: Ints
    held_out: Ints
    groups: Ints | None  # of the held-out rows
    factors: dict[tuple[int, ...], Floats] = field(default_factory=dict)  # by their known nodes

    def losses_without_each(self) -> tuple[Floats, dict[str, Floats]]:
        """At [row, t], each held-out row's log loss: with all columns, and without each one that
        can matter. Where one cannot be summed out, it stays known."""
        codes = self.held_out[:, :-1]
        with_all = inference.posterior(self.network, codes, self.names)
        return self._softened(with_all), {
            self.names[i]: self._softened(np.where(np.isnan(without), with_all, without))
            for i, without in inference.without_each(self.network, codes, self.names)
        }

    def losses_without_all(self, names: Collection[str]) -> Floats:
        """The losses without all these columns. Each table sums out its own hidden parents."""
        c = len(self.names) - 1
        hidden = {i for i, name in enumerate(self.names) if name in names}
        logs = np.zeros((self.network.cardinalities[c], len(self.held_out)))
        for node, parents in enumerate(self.network.graph):
            if node not in hidden and c in (*parents, node):
                known = tuple(i for i in (*parents, node) if i not in hidden)
                if known not in self.factors:
                    self.factors[known] = self._factor(known, hidden)
                logs += self.factors[known]
        return self._softened(inference.normalized(logs.T))

    def _factor(self, known: tuple[int, ...], hidden: set[int]) -> Floats:
        """A factor's logs at [class, row]. They are 0 where a known node has no state."""
        node = known[-1]
        classes = np.arange(self.network.cardinalities[-1])[:, None]
        columns = [*self.held_out.T[:-1], classes]
        family = [columns[i].clip(0) for i in (*self.network.graph[node], node)]
        has_states = (self.held_out[:, known] != UNKNOWN).all(axis=1)
        return np.where(has_states, self.network.logs(node, family, hidden), 0)

    def _softened(self, posterior: Floats) -> Floats:
        y = self.held_out[:, -1]
        sizes = self.network.state_counts(-1) + self.network.plain.pseudocount
        log_shares = np.log(sizes / sizes.sum())[:, None]
        log_ratios = np.log(posterior.T + 1e-15) - log_shares
        logs = log_shares + _POWERS[:, None, None] * log_ratios  # at [t, class, row]
        return np.asarray(np.log(np.exp(logs).sum(axis=1)) - logs[:, y, np.arange(len(y))]).T


def of_fit(network: TunedNetwork, coded: Coded, seed: int) -> KeyFactors:
    """Over the folds of the fit's tables. The counts are held out, but the search has seen every
    row, so the graph's arcs and powers must be paid for."""
    fold = held_out.draw(coded.y, coded.groups, 5, seed + 1)
    rows = held_out.random_sample(len(coded.y), MAX_ROWS, seed)
    names, r, a = coded.codebook.nodes, coded.cardinalities, network.plain.pseudocount
    sample = coded.data[rows]
    evidence = []
    for train, test in held_out.parts(fold, rows):
        plain = bnc_ref.fit(network.graph, coded.data[train], cardinalities=r, pseudocount=a)
        groups = None if coded.groups is None else coded.groups[test]
        refitted = replace(network, plain=plain)  # tuned tables are made by the same recipes
        evidence.append(Evidence(refitted, names, sample, coded.data[test], groups))
    picked = set(search.arcs(network.graph)) - set(network.links)
    families = [
        {names[i] for i in (*network.graph[child], child)}
        for parent, child in picked
        if parent != len(r) - 1
    ]
    speaking = [{names[i]} for i, own in enumerate(network.recipes) if own is None or own.power]
    rises = clear_rises(evidence, families + speaking)
    importances = {name: float(of_rows.mean()) for name, of_rows in rises.items()}
    return KeyFactors(importances, repeats(evidence[0], importances))


def clear_rises(folds: list[Evidence], picked: Sequence[set[str]] = ()) -> dict[str, Floats]:
    """For each key factor, how much each held-out row's loss rises without it, fold after fold.
    `picked` has the columns that each choice concerns, if it was made with these rows in view."""
    groups = None if folds[0].groups is None else np.concatenate([own.groups for own in folds])
    of_folds, without_each = zip(*(own.losses_without_each() for own in folds), strict=True)
    columns = list(dict.fromkeys(name for own in without_each for name in own))

    def is_clear(rises: Floats, hidden: Collection[str]) -> bool:
        """The mean must lie two standard errors above 0. And the sum must exceed the `luck` of
        picking these columns, and of the choices that concern them, which count as one at least."""
        n_picks = 1 + max(1, sum(not own.isdisjoint(hidden) for own in picked))
        return bool(
            held_out.n_draws(len(rises), groups) > 1
            and rises.sum() > luck(len(columns), n_picks)
            and rises.mean() > _STANDARD_ERRORS * held_out.standard_error(rises, groups)
        )

    def losses(hidden: Collection[str]) -> Floats:
        return _least([own.losses_without_all(hidden) for own in folds])

    found = {}
    exactly_with_all = _least(of_folds)
    for name in columns:
        without = [own.get(name, all_) for own, all_ in zip(without_each, of_folds, strict=True)]
        if is_clear(rises := _least(without) - exactly_with_all, [name]):
            found[name] = rises

    # What each other column wins back. It is found again when the column's turn comes, and the
    # column waits for another turn if that has fallen below half of the next one's.
    gains = {name: np.inf for name in columns if name not in found}
    with_all, without_them = losses(()), losses(gains)
    while is_clear(without_them - with_all, gains) and max(gains.values()) > 0:
        name = max(gains, key=gains.__getitem__)
        del gains[name]
        rises = without_them - losses(gains)
        if rises.mean() > max([0, *gains.values()]) / 2:
            found[name] = rises
            without_them = without_them - rises
        else:
            gains[name] = rises.mean()
    return found


def _least(of_folds: Sequence[Floats]) -> Floats:
    """Each row's loss, under the t that suits all the rows best."""
    losses = np.concatenate(of_folds)
    return np.asarray(losses[:, losses.mean(axis=0).round(12).argmin()])


def repeats(evidence: Evidence, factors: Collection[str]) -> dict[str, str]:
    """For each other column that has one, the key factor that it repeats. It depends on that
    factor, and once the factor is known, it tells under half as much about the class."""
    names = evidence.names[:-1]
    key = [i for i, name in enumerate(names) if name in factors]
    if not key:
        return {}
    pairs = dependence.measure(evidence.training, evidence.network.ordered)
    shared = np.where(pairs.repeats, pairs.of_pairs - pairs.given_class, 0)[:, key]
    return {
        name: names[key[shared[i].argmax()]]
        for i, name in enumerate(names)
        if name not in factors and 0 < pairs.with_class[i] < 2 * shared[i].max()
    }


def luck(n_columns: int, n_picks: int) -> float:
    """The most nats that picking is likely to gain on noise, in all the rows together.
    The best of n choices gains about log n."""
    return _MARGIN + n_picks * float(np.log(n_columns + 1))


def without_evidence(network: TunedNetwork, names: Sequence[str]) -> Floats:
    """The posterior when no value is known."""
    return np.asarray(inference.posterior(network, np.full((1, len(names) - 1), UNKNOWN), names)[0])


def pointers(
    network: TunedNetwork, node: int, names: Sequence[str], most: int
) -> dict[int, Floats]:
    """For the node's most telling states, the posterior when just that is known. A state tells the
    more, the more rows it has, and the further it moves the posterior (by Kullback and Leibler)."""
    n_rows = network.state_counts(node)
    states = np.argsort(-n_rows, kind="stable")[:_COMMONEST]
    codes = np.full((len(states), len(names) - 1), UNKNOWN)
    codes[:, node] = states
    posteriors = inference.posterior(network, codes, names)
    ratios = (posteriors + 1e-300) / (without_evidence(network, names) + 1e-300)
    telling = n_rows[states] * (posteriors * np.log(ratios)).sum(axis=1)
    best = sorted(np.argsort(-telling, kind="stable")[:most], key=lambda i: states[i])
    return {int(states[i]): posteriors[i] for i in best}
