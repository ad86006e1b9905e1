"""Better tables for a graph that is already found: smoothing along order, and a power for each
factor. Both are chosen by the conditional log likelihood (Eq. 2) of rows that were held out."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

import bnc_ref
from bnc_ref import Network, datasets

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
MAX_CELLS = 2**15  # of a tuned table


class Smoothing(NamedTuple):
    """A row also counts in other states, with these weights."""

    width: float  # exp(-d / width), for states that lie a share d of a number's range apart
    anywhere: float  # at least this, for any other state of a parent that is a feature
    classes: float  # this to the power d, for ordinal classes d apart
    pseudocount: float
    rows: float = 0  # above 0, all that is only a prior worth this many rows, beside the counts


SMOOTHINGS = [
    Smoothing(0, 0, 0, 0.5),
    Smoothing(0.03, 0.002, 0, 0.02),
    Smoothing(0.06, 0.01, 0, 0.1),
    Smoothing(0.15, 0.03, 0, 0.05),
    Smoothing(0.04, 0.003, 0.03, 0.02),
    Smoothing(0.07, 0.01, 0.1, 0.02),
    Smoothing(0.2, 0.05, 0.3, 0.05),
    Smoothing(0.1, 0.03, 0.1, 0.1, 5),
    Smoothing(0.2, 0.1, 0.3, 0.2, 10),
]
POWERS = np.array([0, 0.2, 0.4, 0.6, 0.8, 1, 1.3, 1.6, 2])
_PRICE_OF_OWN_SMOOTHING, _PRICE_OF_UNEQUAL_POWERS = 4, 3  # in nats of Eq. 2


class Table(NamedTuple):
    """How one node's table is made. Along each axis of its family, the ordered states are merged
    evenly into `groups`; other states stay apart."""

    groups: list[int]
    smoothing: Smoothing
    power: float


@dataclass(frozen=True, eq=False)
class TunedNetwork(Network):
    """Node i's first `ordered[i]` states have an order. A node with no Table is not tuned."""

    ordered: tuple[int, ...]
    tables: tuple[Table | None, ...] = field(repr=False)

    def theta(self, node: int, states: ArrayLike) -> Floats:
        if (table := self.tables[node]) is None:
            return super().theta(node, states)
        if node not in self._dense:
            cells = self.cells(node, table.groups, self.states[node].T)
            counts = np.zeros(self.shape(node, table.groups))
            np.add.at(counts, cells, self.counts[node])
            powered = self.smoothed(node, table, counts) ** table.power
            self._dense[node] = powered / powered.sum(axis=-1, keepdims=True)
        return self._dense[node][self.cells(node, table.groups, np.transpose(states))]

    @cached_property
    def _dense(self) -> dict[int, Floats]:
        return {}

    def family(self, node: int) -> tuple[int, ...]:
        return (*self.graph[node], node)

    def shape(self, node: int, groups: list[int]) -> list[int]:
        axes = zip(self.family(node), groups, strict=True)
        return [self.cardinalities[i] - self.ordered[i] + n for i, n in axes]

    def cells(self, node: int, groups: list[int], columns: Any) -> tuple[Ints, ...]:
        """Where the family's codes lie in its table."""
        found = []
        for i, n, codes in zip(self.family(node), groups, columns, strict=True):
            codes, all_ordered = np.asarray(codes, dtype=np.int64), self.ordered[i]
            if n < all_ordered:
                merged = codes * n // all_ordered
                codes = np.where(codes < all_ordered, merged, codes - all_ordered + n)
            found.append(codes)
        return tuple(found)

    def smoothed(self, node: int, table: Table, counts: Floats) -> Floats:
        """P(node | parents), before the power. The counts may have an axis of folds in front."""
        width, anywhere, classes, pseudocount, rows = table.smoothing
        spread, c = counts, len(self.graph) - 1
        for axis, (i, n) in enumerate(
            zip(self.family(node), table.groups, strict=True), -len(table.groups)
        ):
            before = spread
            if n > 1 and (decay := classes if i == c else width and math.exp(-1 / (width * n))):
                kernel = np.eye(counts.shape[axis])
                kernel[:n, :n] = decay ** abs(np.subtract.outer(range(n), range(n)))
                if i == node:  # along its own axis a row is shared out, and not copied
                    kernel /= kernel.sum(axis=1, keepdims=True)
                spread = np.moveaxis(np.tensordot(spread, kernel, (axis, 0)), -1, axis)
            if anywhere and i not in (node, c):
                spread = (1 - anywhere) * spread + anywhere * before.sum(axis, keepdims=True)
        spread = spread + pseudocount
        p: Floats = spread / spread.sum(axis=-1, keepdims=True)
        return (counts + rows * p) / (counts.sum(axis=-1, keepdims=True) + rows) if rows else p


def held_out(network: Network, data: Ints, seed: int) -> tuple[Floats, Ints]:
    """The posteriors of some rows, each from the other folds' counts; and those rows' classes."""
    c = len(network.graph) - 1
    factors = [i for i, parents in enumerate(network.graph) if i == c or c in parents]
    folds, rows = _folds(network, data, seed)
    return _posterior(_untuned(network, factors, data, folds, rows)), data[rows, -1]


def tune(
    network: Network, ordered: list[int], data: Ints, seed: int
) -> tuple[Network, Floats, Ints]:
    """The tuned network, and what `held_out` gives for it."""
    c, (folds, rows) = len(network.graph) - 1, _folds(network, data, seed)
    tuned = TunedNetwork(**vars(network), ordered=tuple(ordered), tables=())
    groups = {i: found for i in range(c + 1) if (found := _groups(tuned, i))}
    with_class = [i for i in range(c + 1) if c in tuned.family(i)]
    factors = {
        i: _Factor(tuned, i, groups[i], data, folds, rows) for i in with_class if i in groups
    }
    rest = _untuned(network, [i for i in with_class if i not in groups], data, folds, rows)
    y = data[rows, -1]

    logs = [[factor.logs(s, [1])[0] for factor in factors.values()] for s in SMOOTHINGS]
    common, own = _choose_smoothings(rest, logs, y)
    powered = [f.logs(SMOOTHINGS[s], POWERS) for f, s in zip(factors.values(), own, strict=True)]
    powers, log_joint = _choose_powers(rest, powered, y)

    tables = {i: Table(groups[i], SMOOTHINGS[common], 1) for i in groups}
    for i, s, w in zip(factors, own, powers, strict=True):
        tables[i] = Table(groups[i], SMOOTHINGS[s], float(POWERS[w]))
    return replace(tuned, tables=tuple(map(tables.get, range(c + 1)))), _posterior(log_joint), y


def _groups(network: TunedNetwork, node: int) -> list[int] | None:
    """Merge the parents' ordered states until the table is small enough, if it can be made so.
    A class without parents keeps its base rates."""
    family, c = network.family(node), len(network.graph) - 1
    groups = [network.ordered[i] for i in family]
    while math.prod(network.shape(node, groups)) > MAX_CELLS:
        axes = [axis for axis, i in enumerate(family[:-1]) if i != c and groups[axis] > 2]
        if not axes:
            return None
        groups[max(axes, key=groups.__getitem__)] -= 1
    return None if family == (c,) or max(groups) > 1000 else groups


def _folds(network: Network, data: Ints, seed: int) -> tuple[Ints, Ints]:
    """Five folds, and the rows to judge by: all, or an even sample of a large table."""
    folds = datasets.stratified_folds(data[:, -1], min(5, len(data)), seed=seed + 1)
    step = math.ceil(len(data) * network.cardinalities[-1] / 2**17)
    return folds, np.argsort(data[:, -1], kind="stable")[::step]


def _untuned(network: Network, nodes: list[int], data: Ints, folds: Ints, rows: Ints) -> Floats:
    """The sum of these factors' held-out logs, for each class and row."""
    c, r = len(network.graph) - 1, network.cardinalities
    graph = tuple(parents if i in nodes else () for i, parents in enumerate(network.graph))
    logs = np.zeros((r[c], len(rows)))
    for k in np.unique(folds[rows]):
        part = bnc_ref.fit(
            graph, data[folds != k], cardinalities=r, pseudocount=network.pseudocount
        )
        own = folds[rows] == k
        found = np.log(part.predict_proba(data[rows[own], :-1]).T + 1e-300)
        logs[:, own] = found if c in nodes else found - np.log(part.table(c))[:, None]
    return logs


class _Factor:
    """One factor's counts without each fold, and where the rows to judge by look them up."""

    def __init__(
        self,
        network: TunedNetwork,
        node: int,
        groups: list[int],
        data: Ints,
        folds: Ints,
        rows: Ints,
    ) -> None:
        self.network, self.node, self.groups = network, node, groups
        family, c = network.family(node), len(network.graph) - 1
        own = np.zeros((folds.max() + 1, *network.shape(node, groups)))
        np.add.at(own, (folds, *network.cells(node, groups, data[:, family].T)), 1)
        self.counts = own.sum(axis=0) - own
        classes = np.arange(network.cardinalities[c])[:, None]
        asked = [classes if i == c else data[rows, i] for i in family]
        self.at = np.ravel_multi_index(
            (folds[rows], *network.cells(node, groups, asked)), own.shape
        )

    def logs(self, smoothing: Smoothing, powers: Any) -> list[Floats]:
        """For each power, the factor's held-out log for each class and row."""
        p = self.network.smoothed(self.node, Table(self.groups, smoothing, 1), self.counts)
        return list(self._powered(np.ascontiguousarray(p).reshape(-1, p.shape[-1]), powers))

    def _powered(self, p: Floats, powers: Any) -> Iterator[Floats]:
        log_p = np.log(p.take(self.at))
        for w in powers:
            yield log_p if w == 1 else w * log_p - np.log((p**w).sum(axis=1))[self.at // len(p.T)]


def _choose_smoothings(rest: Floats, logs: list[list[Floats]], y: Ints) -> tuple[int, list[int]]:
    """The best smoothing for all factors under a common power, and then each factor's own."""
    options = [(s, w) for s in range(len(logs)) for w in (0.4, 0.6, 0.8, 1, 1.3)]
    sums = [sum(own, 0 * rest) for own in logs]
    common, w = max(options, key=lambda option: _cll(rest + option[1] * sums[option[0]], y))
    log_joint, own = rest + w * sums[common], []
    for factor in zip(*logs, strict=True):
        without = log_joint - w * factor[common]
        scores = np.array([_cll(without + w * part, y) for part in factor])
        scores[common] += _PRICE_OF_OWN_SMOOTHING
        own.append(int(scores.argmax()))
        log_joint = without + w * factor[own[-1]]
    return common, own


def _choose_powers(rest: Floats, logs: list[list[Floats]], y: Ints) -> tuple[list[int], Floats]:
    """The best common power, and then three rounds over the factors. Also gives Eq. 1's logs."""
    sums = [sum((factor[w] for factor in logs), rest) for w in range(len(POWERS))]
    common = int(np.argmax([_cll(log_joint, y) for log_joint in sums]))
    powers, log_joint = [common] * len(logs), sums[common]
    for i in [*range(len(logs))] * 3:
        without, scores = log_joint - logs[i][powers[i]], []
        for w, part in enumerate(logs[i]):
            spread = len(powers) * POWERS[[*powers[:i], w, *powers[i + 1 :]]].var()
            scores.append(_cll(without + part, y) - _PRICE_OF_UNEQUAL_POWERS * spread)
        powers[i] = int(np.argmax(scores))
        log_joint = without + logs[i][powers[i]]
    return powers, log_joint


def _cll(log_joint: Floats, y: Ints) -> float:
    """Eq. 2, rounded so that the order of summation decides no tie."""
    shifted = log_joint - log_joint.max(axis=0)
    total = shifted[y, np.arange(len(y))].sum() - np.log(np.exp(shifted).sum(axis=0)).sum()
    return round(float(total), 6)


def _posterior(log_joint: Floats) -> Floats:
    joint = np.exp(log_joint - log_joint.max(axis=0))
    return np.asarray(joint / joint.sum(axis=0)).T
