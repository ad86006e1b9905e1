"""A tuned table, from its family's counts. tuning.py chooses its smoothing and its power w.

    theta(x | parents, c) = P(x | parents) (P(x | parents, c) / P(x | parents))^w, normalised

Each P is smoothed from the family's counts, summed over the nodes that it lacks. So a power below 1
weakens a table toward itself without the class. The class's own table is weakened toward its base
rates. Each table sums to 1, so the result is one Bayesian network, which sums out exactly.

A link is a parent that this formula leaves out, so it costs the class's table no rows. It
multiplies the table by (P(x | link) / P(x))^(1 - w / 2). That fades as w rises, since some of what
the link says about x comes by way of the class, and would count twice.
"""

import math
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from bnc_tools.tables.arrays import Ints

Reals: TypeAlias = NDArray[np.floating]  # of 64 bits, or while choosing of 32
MAX_TUNED_CELLS = 2**15
HIGHEST_POWER = 2


class Smoothing(NamedTuple):
    """A row also counts in other states, with these weights."""

    width: float  # exp(-d / width), for states that lie a share d of a number's range apart
    anywhere: float  # at least this, for any other state of a parent that is a feature
    classes: float  # this to the power d, for ordinal classes d apart
    pseudocount: float
    rows: float = 0  # above 0, all that is only a prior worth this many rows, beside the counts
    lone_rows: float = 0  # prior rows for each of the node's states that has no neighbours


class Recipe(NamedTuple):
    """How one node's table is made."""

    groups: list[int]  # as in `Grid`
    smoothing: Smoothing
    power: float
    link: int | None = None  # the parent that is a link
    toward_uniform: bool = False  # P(x | parents) is uniform, as in stored formats 3 to 6


_OF_A_LINK = Smoothing(0.03, 0.002, 0, 0.02)  # light, so that a rare state still speaks through it


class Grid(NamedTuple):
    """The cells of one family's table. Node i's first `ordered[i]` states have an order. Along
    each axis, those are merged evenly into so many `groups`, and other states stay apart."""

    family: tuple[int, ...]  # the parents, then the node
    groups: list[int]
    cardinalities: Sequence[int]  # of all nodes, the class last
    ordered: Sequence[int]

    @property
    def shape(self) -> list[int]:
        axes = zip(self.family, self.groups, strict=True)
        return [self.cardinalities[i] - self.ordered[i] + n for i, n in axes]

    def cells(self, columns: Iterable[ArrayLike]) -> Ints:
        """Where the family's codes lie in the flattened table. The columns may broadcast."""
        cell: Ints | int = 0
        for i, n, size, column in zip(self.family, self.groups, self.shape, columns, strict=True):
            codes = np.asarray(column, dtype=np.int64)
            n_ordered = self.ordered[i]
            if n < n_ordered:
                codes = np.where(codes < n_ordered, codes * n // n_ordered, codes - n_ordered + n)
            cell = cell * size + codes
        return np.asarray(cell)

    def log_tables(
        self,
        counts: Reals,
        smoothing: Smoothing,
        powers: Iterable[float],
        link: int | None = None,
        toward_uniform: bool = False,
    ) -> Iterator[Reals]:
        """The logs of theta under each power. The counts may have an axis of folds in front."""
        c = len(self.cardinalities) - 1
        counts = self._with_lone_rows(counts, smoothing.lone_rows)

        def log_p(lacking: Sequence[int | None], own: Smoothing = smoothing) -> Reals:
            return np.log(self._smoothed(self._without(counts, lacking), own))

        without_class = self.family[:-1] if self.family[-1] == c else [link, c]
        log_base = 0 if toward_uniform else log_p(without_class)
        log_ratio = log_p([link]) - log_base
        of_link = 0 if link is None else log_p([c], _OF_A_LINK) - log_base
        for power in powers:
            logs = (log_base + (1 - power / HIGHEST_POWER) * of_link) + power * log_ratio
            yield logs - np.log(_sum_along(-1, np.exp(logs)))

    def averaged(self, log_table: Reals, counts: Reals, hidden: Collection[int]) -> Reals:
        """The logs of a table whose hidden parents are summed out within it, by how often each of
        their states came with the other parents'. It keeps its shape."""
        weights = _sum_along(-1, counts) + 1e-6  # a state without rows weighs them evenly
        table = self._without(weights * np.exp(log_table), hidden) / self._without(weights, hidden)
        return np.broadcast_to(np.log(table), log_table.shape)

    def _with_lone_rows(self, counts: Reals, n_rows: float) -> Reals:
        """The counts, with prior rows for each word or gap, since it has no neighbours to steady
        it. They are shared among the classes by their sizes, and evenly among the other parents'
        states."""
        c = len(self.cardinalities) - 1
        n_ordered = self.groups[-1]
        if not n_rows or n_ordered == counts.shape[-1] or self.family[-1] == c:
            return counts
        sizes = self._without(counts, [i for i in self.family if i != c])
        shares = sizes / self._without(sizes, [c])
        counts = counts.copy()
        counts[..., n_ordered:] += n_rows * shares * (sizes.size * counts.shape[-1] / counts.size)
        return counts

    def _without(self, counts: Reals, nodes: Collection[int | None]) -> Reals:
        """The counts, summed over these nodes. Their axes stay, with a length of 1."""
        for axis, i in enumerate(self.family, -len(self.family)):
            if i in nodes:
                counts = _sum_along(axis, counts)
        return counts

    def _smoothed(self, counts: Reals, smoothing: Smoothing) -> Reals:
        """P(node | those parents that have not been summed over)."""
        width, anywhere, classes, pseudocount, rows, _ = smoothing
        c = len(self.cardinalities) - 1
        spread = counts
        for axis, i in enumerate(self.family, -len(self.family)):
            n, size = self.groups[axis], counts.shape[axis]
            if size == 1:
                continue
            before = spread
            if n > 1 and (decay := classes if i == c else width and math.exp(-1 / (width * n))):
                spread = _along(axis, spread, _kernel(size, n, decay, axis == -1, counts.dtype))
            if anywhere and axis != -1 and i != c:
                spread = (1 - anywhere) * spread + anywhere * _sum_along(axis, before)
        spread = spread + pseudocount
        p = spread / _sum_along(-1, spread)
        return (counts + rows * p) / (_sum_along(-1, counts) + rows) if rows else p


@lru_cache(256)
def _kernel(size: int, n_ordered: int, decay: float, shares_out: bool, dtype: type) -> Reals:
    """At [i, j], what a row in state i counts in state j. Along the node's own axis a row is
    shared out, and along a parent's it is copied."""
    kernel: Reals = np.eye(size, dtype=dtype)
    places = np.arange(n_ordered)
    kernel[:n_ordered, :n_ordered] = decay ** abs(places[:, None] - places)
    return kernel / kernel.sum(axis=1, keepdims=True) if shares_out else kernel


def _along(axis: int, table: Reals, matrix: Reals) -> Reals:
    """The table with each line along this axis, counted from the end, times the matrix."""
    if axis == -1:
        product = table.reshape(-1, table.shape[-1]) @ matrix
    else:
        product = matrix.T @ table.reshape(math.prod(table.shape[:axis]), table.shape[axis], -1)
    shape = list(table.shape)
    shape[axis] = matrix.shape[1]
    return product.reshape(shape)


def _sum_along(axis: int, table: Reals) -> Reals:
    """The sum along an axis, which is kept. numpy's is several times slower on a short axis."""
    return _along(axis, table, np.ones((table.shape[axis], 1), dtype=table.dtype))


def grid_for(
    family: tuple[int, ...], cardinalities: Sequence[int], ordered: Sequence[int]
) -> Grid | None:
    """The cells of a family's tuned table, or None if it is not tuned. The parents' ordered states
    are merged until it is small enough. A class without parents keeps its base rates."""
    c = len(cardinalities) - 1
    groups = [ordered[i] for i in family]
    grid = Grid(family, groups, cardinalities, ordered)
    while math.prod(grid.shape) > MAX_TUNED_CELLS:
        axes = [axis for axis, i in enumerate(family[:-1]) if i != c and groups[axis] > 2]
        if not axes:
            return None
        groups[max(axes, key=groups.__getitem__)] -= 1
    return None if family == (c,) or max(groups) > 1000 else grid
