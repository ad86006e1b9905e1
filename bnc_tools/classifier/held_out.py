"""The factors of Eq. 1 for rows that were held out, and Eq. 2 of those rows."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

import bnc_ref
from bnc_ref import search
from bnc_tools.classifier import folds, tuned
from bnc_tools.classifier.tuned import Grid, Reals, Smoothing
from bnc_tools.tables.arrays import Floats, Ints

FOLDS = 5


@dataclass(frozen=True)
class Coded:
    """A training table as codes, with the class last."""

    data: Ints
    cardinalities: list[int]
    ordered: list[int]  # how many of each node's first states have an order
    groups: Ints | None
    pseudocount: float

    @property
    def X(self) -> Ints:
        return self.data[:, :-1]

    @property
    def y(self) -> Ints:
        return self.data[:, -1]

    def fit(self, graph: search.Graph, rows: Ints | None = None) -> bnc_ref.Network:
        """With plain counts, of these rows or of all."""
        data = self.data if rows is None else self.data[rows]
        r = self.cardinalities
        return bnc_ref.fit(graph, data, cardinalities=r, pseudocount=self.pseudocount)


class HeldOut:
    """Five folds, and the rows to judge by: all, or an even sample of each class of a large table.
    Logs have shape (classes, those rows)."""

    def __init__(self, coded: Coded, seed: int) -> None:
        self.coded = coded
        self.folds = folds.draw(coded.y, coded.groups, FOLDS, seed)
        step = math.ceil(len(coded.y) * coded.cardinalities[-1] / 2**17)
        self.rows = np.argsort(coded.y, kind="stable")[::step]
        self.y = coded.y[self.rows]

    def refitted(self, network: bnc_ref.Network, part: folds.Part) -> bnc_ref.Network:
        """With the counts of the other folds alone. Tuned tables are made by the same recipes."""
        plain = self.coded.fit(network.graph, part.train)
        return replace(network, states=plain.states, counts=plain.counts)

    def posterior(self, graph: search.Graph) -> Floats:
        """From plain counts, in shape (rows, classes)."""
        by_fold = [
            self.coded.fit(graph, part.train).predict_proba(self.coded.X[part.test])
            for part in folds.parts(self.folds, self.rows)
        ]
        return folds.pooled(self.folds, self.rows, by_fold)

    def cll(self, log_joint: Reals) -> float:
        """Eq. 2, rounded so that the order of summation decides no tie."""
        shifted = log_joint - log_joint.max(axis=0)
        own_class = shifted[self.y, np.arange(len(self.y))]
        each_row = own_class - np.log(np.exp(shifted).sum(axis=0))
        return round(float(each_row.sum(dtype=np.float64)), 6)


class FoldCounts:
    """One tuned family's counts without each fold, and where the judged rows look them up."""

    def __init__(self, held_out: HeldOut, grid: Grid, dtype: type = np.float64) -> None:
        self.grid = grid
        data = held_out.coded.data
        size = math.prod(grid.shape)
        cell = grid.cells([data[:, i] for i in grid.family]) + size * held_out.folds
        own = np.bincount(cell, minlength=size * (held_out.folds.max() + 1))
        own = own.reshape(-1, *grid.shape).astype(dtype)
        self.counts = own.sum(axis=0) - own

        c = data.shape[1] - 1
        stride = math.prod(grid.shape[grid.family.index(c) + 1 :])  # from one class to the next
        self.cell_in_class_0 = cell[held_out.rows] - stride * held_out.y
        self.class_offsets = stride * np.arange(grid.cardinalities[c])[:, None]

    def logs(self, smoothing: Smoothing, powers: Sequence[float]) -> Iterator[Reals]:
        """The factor's logs under each power."""
        log_p = np.log(self.grid.smoothed(self.counts, smoothing))
        at = self.cell_in_class_0 + self.class_offsets
        for power in powers:
            table = power * log_p
            if power != 1:
                table -= np.log(tuned.sum_along(-1, np.exp(table)))
            yield table.take(at)
