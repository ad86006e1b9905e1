"""The one way in which rows are held out: by a search, tuning, key factors, or an evaluation.

`draw` gives each row a fold, and keeps each group of rows together. `parts` then has the rows to
learn from and the rows to answer.
"""

import math

import numpy as np

from bnc_ref import datasets
from bnc_tools.tables.arrays import Floats, Ints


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


def random_sample(n_rows: int, most: int, seed: int) -> Ints:
    """Numbers of rows, rising. Every k-th row would not do: tables come sorted and interleaved."""
    luck = np.random.PCG64([seed, n_rows]).random_raw(n_rows)
    return np.sort(np.argsort(luck, kind="stable")[:most])


def n_draws(n_rows: int, groups: Ints | None) -> int:
    """How many independent draws the rows are. Those of a group count as one."""
    return n_rows if groups is None else len(np.unique(groups))


def standard_error(of_rows: Floats, groups: Ints | None) -> float:
    """The standard error of the rows' mean, with each group as one draw."""
    deviations = of_rows - of_rows.mean()
    if groups is not None:
        deviations = np.bincount(np.unique(groups, return_inverse=True)[1], deviations)
    n = len(deviations)
    return math.sqrt((deviations**2).sum() * n / max(n - 1, 1)) / len(of_rows)
