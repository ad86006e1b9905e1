"""How much each column tells about the class, and about each other column.

Each figure is G: the rows times a mutual information, in nats, less the degrees of freedom of its
table. So G is below 0 for most pairs that are independent, however many states they have.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from bnc_tools.tables.arrays import Floats, Ints, Mask

_BINS = 4  # into which a column's ordered states are merged
_COMMONEST = 32  # of its other states stay apart
_REPEATS_FROM = 0.05  # nats in each row


class Dependence(NamedTuple):
    with_class: Floats  # of each feature
    of_pairs: Floats  # at [feature, feature]
    given_class: Floats  # the same, among the rows of each class
    repeats: Mask  # the pairs that say much the same, beyond luck


def measure(data: Ints, ordered: Sequence[int]) -> Dependence:
    """`data` has the class last, and the first `ordered[i]` states of node i have an order."""
    n_rows, n = len(data), data.shape[1] - 1
    y = np.unique(data[:, -1], return_inverse=True)[1]
    m = y.max() + 1
    codes = np.array([_merged(data[:, i], ordered[i]) for i in range(n)]).reshape(n, n_rows)
    r = codes.max(axis=1) + 1
    starts = r.cumsum() - r  # of each feature's states, when all stand in one row
    places = codes + starts[:, None]
    n_log_n = np.arange(n_rows + 1) * np.log(np.arange(n_rows + 1).clip(1))

    # For each pair, the sum of N log N over its states: without the class, and with it.
    plain, with_class = np.zeros((2, n, n))
    for i in range(n):
        width = starts[i] + r[i]
        cells = places[: i + 1] + (y * r[i] + codes[i]) * width
        counts = np.bincount(cells.ravel(), minlength=m * r[i] * width).reshape(m, r[i], width)
        for sums, table in (plain, counts.sum(axis=0)), (with_class, counts.reshape(-1, width)):
            of_pairs = np.add.reduceat(n_log_n[table].sum(axis=0), starts[: i + 1])
            sums[i, : i + 1] = sums[: i + 1, i] = of_pairs

    def information(sums: Floats, of_no_feature: float) -> Floats:
        return np.asarray(sums - np.add.outer(sums.diagonal(), sums.diagonal()) + of_no_feature)

    of_nothing, of_class = n_log_n[n_rows], n_log_n[np.bincount(y)].sum()
    freedom = np.outer(r - 1, r - 1)
    of_pairs = information(plain, of_nothing) - freedom
    alone = with_class.diagonal() - plain.diagonal() - of_class + of_nothing - (m - 1) * (r - 1)
    return Dependence(
        with_class=alone.round(6),  # so that the order of summation decides no tie
        of_pairs=of_pairs.round(6),
        given_class=(information(with_class, of_class) - m * freedom).round(6),
        repeats=of_pairs > max(_REPEATS_FROM * n_rows, 3 + math.log(max(n, 1))),
    )


def _merged(codes: Ints, n_ordered: int) -> Ints:
    """A column with few states, all of which occur. Its bins have about as many rows each."""
    seen, index, sizes = np.unique(codes, return_inverse=True, return_counts=True)
    is_ordered = (seen >= 0) & (seen < n_ordered)
    rank = np.argsort(np.argsort(-sizes * ~is_ordered, kind="stable"))
    state = _BINS + rank.clip(max=_COMMONEST)
    own = sizes[is_ordered]
    middles = (own.cumsum() - own / 2) / own.sum().clip(1)
    state[is_ordered] = np.arange(len(own)) if len(own) <= _BINS else middles * _BINS
    return np.unique(state, return_inverse=True)[1][index]
