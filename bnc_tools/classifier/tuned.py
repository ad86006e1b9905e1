"""A network whose tables are smoothed along the order of its states, and raised to a power."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from bnc_ref import Network
from bnc_tools.tables.arrays import Floats, Ints

Reals: TypeAlias = NDArray[np.floating]  # of 64 bits, or in a search of 32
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
COMMON_POWERS = (0.4, 0.6, 0.8, 1.0, 1.3)  # under which the smoothings are compared


def smoothings(pseudocount: float) -> list[Smoothing]:
    """SMOOTHINGS are for the usual pseudocount of 0.5. Another scales theirs, and a larger one
    their prior's rows too. The floor keeps a search's 32-bit floats from underflow."""
    scale = max(pseudocount / 0.5, 1e-20)
    return [
        own._replace(pseudocount=scale * own.pseudocount, rows=max(scale, 1) * own.rows)
        for own in SMOOTHINGS
    ]


class Recipe(NamedTuple):
    """How one node's table is made."""

    groups: list[int]  # as in `Grid`
    smoothing: Smoothing
    power: float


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

    def smoothed(self, counts: Reals, smoothing: Smoothing) -> Reals:
        """P(node | parents), before the power. The counts may have an axis of folds in front."""
        width, anywhere, classes, pseudocount, rows = smoothing
        c = len(self.cardinalities) - 1
        node = self.family[-1]
        spread = counts
        for axis in range(-len(self.family), 0):
            i = self.family[axis]
            n = self.groups[axis]
            before = spread
            if n > 1 and (decay := classes if i == c else width and math.exp(-1 / (width * n))):
                kernel = np.eye(counts.shape[axis], dtype=counts.dtype)
                kernel[:n, :n] = decay ** abs(np.subtract.outer(range(n), range(n)))
                if i == node:  # along its own axis a row is shared out, and not copied
                    kernel /= kernel.sum(axis=1, keepdims=True)
                spread = _along(axis, spread, kernel)
            if anywhere and i not in (node, c):
                spread = (1 - anywhere) * spread + anywhere * sum_along(axis, before)
        spread = spread + pseudocount
        p = spread / sum_along(-1, spread)
        return (counts + rows * p) / (sum_along(-1, counts) + rows) if rows else p


def _along(axis: int, table: Reals, matrix: Reals) -> Reals:
    """The table with each line along this axis, counted from the end, times the matrix."""
    if axis == -1:
        product = table.reshape(-1, table.shape[-1]) @ matrix
    else:
        product = matrix.T @ table.reshape(math.prod(table.shape[:axis]), table.shape[axis], -1)
    shape = list(table.shape)
    shape[axis] = matrix.shape[1]
    return product.reshape(shape)


def sum_along(axis: int, table: Reals) -> Reals:
    """As `sum` with keepdims, which is several times slower along a short axis."""
    return _along(axis, table, np.ones((table.shape[axis], 1), dtype=table.dtype))


def grid_for(
    family: tuple[int, ...], cardinalities: Sequence[int], ordered: Sequence[int]
) -> Grid | None:
    """Merge the parents' ordered states until the table is small enough, if it can be made so.
    A class without parents keeps its base rates."""
    c = len(cardinalities) - 1
    groups = [ordered[i] for i in family]
    grid = Grid(family, groups, cardinalities, ordered)
    while math.prod(grid.shape) > MAX_CELLS:
        axes = [axis for axis, i in enumerate(family[:-1]) if i != c and groups[axis] > 2]
        if not axes:
            return None
        groups[max(axes, key=groups.__getitem__)] -= 1
    return None if family == (c,) or max(groups) > 1000 else grid


@dataclass(frozen=True, eq=False)
class TunedNetwork(Network):
    """`ordered` is as in `Grid`. A node with no Recipe is not tuned."""

    ordered: tuple[int, ...]
    tables: tuple[Recipe | None, ...] = field(repr=False)

    def theta(self, node: int, states: ArrayLike) -> Floats:
        if (recipe := self.tables[node]) is None:
            return super().theta(node, states)
        grid = Grid((*self.graph[node], node), recipe.groups, self.cardinalities, self.ordered)
        if node not in self._dense:
            cells = grid.cells(self.states[node].T)
            counts = np.bincount(cells, self.counts[node], math.prod(grid.shape))
            table = counts.astype(float).reshape(grid.shape)
            powered = grid.smoothed(table, recipe.smoothing) ** recipe.power
            self._dense[node] = powered / sum_along(-1, powered)
        return self._dense[node].take(grid.cells(np.transpose(states)))

    def table(self, node: int) -> Floats:
        shape = [self.cardinalities[i] for i in (*self.graph[node], node)]
        return self.theta(node, np.indices(shape).reshape(len(shape), -1).T).reshape(shape)

    @cached_property
    def _dense(self) -> dict[int, Floats]:
        return {}
