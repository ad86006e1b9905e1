"""The one way in which rows are held out: by a search, tuning, key factors, or an evaluation.

`draw` gives each row a fold, and keeps each group of rows together. `parts` then has the rows to
learn from and the rows to answer, and `pooled` puts the answers back in the rows' order. Within a
fit, `HeldOut` and `FoldCounts` give the factors of Eq. 1 for such rows, and their Eq. 2.
"""

import math
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

import bnc_ref
from bnc_ref import datasets, search
from bnc_tools.classifier import tuned
from bnc_tools.classifier.encoding import Coded
from bnc_tools.classifier.tuned import Grid, Reals, Smoothing
from bnc_tools.tables.arrays import Floats, Ints

MAX_CELLS = 2**17  # rows x classes to judge by

_Answer = TypeVar("_Answer", bound=np.generic)


def draw(y: Ints, groups: Ints | None, k: int, seed: int) -> Ints:
    """A fold for each row: k stratified folds, or fewer if there are fewer rows or groups.

    Groups are dealt out from the largest to the smallest, those of one size in random order. Each
    goes to the fold that has the least of its classes so far, and of those, to the smallest.
    """
    if groups is None or groups.max() + 1 == len(y):
        return datasets.stratified_folds(y, min(k, len(y)), seed=seed)
    n_groups = int(groups.max()) + 1
    m = int(y.max()) + 1
    counts = np.bincount(groups * m + y, minlength=n_groups * m).reshape(n_groups, m)
    shares = counts / counts.sum(axis=0).clip(1)  # of each class's rows
    luck = np.random.PCG64(seed).random_raw(n_groups)
    held = np.zeros((min(k, n_groups), m))
    fold = np.zeros(n_groups, dtype=np.int64)
    for group in np.lexsort((luck, -counts.sum(axis=1))):
        crowding = (held @ shares[group]).round(9)
        fold[group] = np.lexsort((held.sum(axis=1), crowding))[0]
        held[fold[group]] += counts[group]
    return fold[groups]


def parts(fold: Ints, rows: Ints) -> list[tuple[Ints, Ints]]:
    """For each fold that holds any of these rows: all rows of the other folds, and those."""
    return [(np.flatnonzero(fold != k), rows[fold[rows] == k]) for k in np.unique(fold[rows])]


def pooled(fold: Ints, rows: Ints, answers: Sequence[NDArray[_Answer]]) -> NDArray[_Answer]:
    """The answers for each of the `parts`, in the order of `rows`."""
    by_fold = np.argsort(fold[rows], kind="stable")
    return np.concatenate(answers)[np.argsort(by_fold)]


def random_sample(n_rows: int, most: int, seed: int) -> Ints:
    """Numbers of rows, rising. Every k-th row would not do: tables come sorted and interleaved."""
    luck = np.random.PCG64([seed, n_rows]).random_raw(n_rows)
    return np.sort(np.argsort(luck, kind="stable")[:most])


def n_draws(n_rows: int, groups: Ints | None) -> int:
    """The rows of a group are no independent evidence, so they count as one draw."""
    return n_rows if groups is None else len(np.unique(groups))


def standard_error(of_rows: Floats, groups: Ints | None) -> float:
    """Of their mean."""
    deviations = of_rows - of_rows.mean()
    if groups is not None:
        deviations = np.bincount(np.unique(groups, return_inverse=True)[1], deviations)
    n = len(deviations)
    return math.sqrt((deviations**2).sum() * n / max(n - 1, 1)) / len(of_rows)


class HeldOut:
    """A fit's folds, and the rows to judge by: all, or an even sample of each class of a large
    table. Logs have shape (classes, those rows)."""

    def __init__(self, coded: Coded, pseudocount: float, seed: int, k: int = 5) -> None:
        self.coded = coded
        self.pseudocount = pseudocount
        self.folds = draw(coded.y, coded.groups, k, seed)
        step = math.ceil(len(coded.y) * coded.cardinalities[-1] / MAX_CELLS)
        self.rows = np.argsort(coded.y, kind="stable")[::step]
        self.y = coded.y[self.rows]

    def fit(self, graph: search.Graph, rows: Ints | slice) -> bnc_ref.Network:
        """With the plain counts of these rows."""
        r = self.coded.cardinalities
        data = self.coded.data[rows]
        return bnc_ref.fit(graph, data, cardinalities=r, pseudocount=self.pseudocount)

    def plain_logs(self, graph: search.Graph) -> Floats:
        """Of the posterior, by the plain counts of the other folds."""
        return np.asarray(np.log(self._scorer.posterior(graph)[self.rows].T + 1e-300))

    @cached_property
    def _scorer(self) -> bnc_ref.Scorer:
        r = self.coded.cardinalities
        data = self.coded.data
        return bnc_ref.Scorer(data, self.folds, cardinalities=r, pseudocount=self.pseudocount)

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
