"""A model's network: the reference's counts, and for each node the table that is made of them."""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from bnc_ref import Network, search, theta
from bnc_tools.classifier.smoothing import Grid, Recipe
from bnc_tools.tables.arrays import Floats, Ints

_MAX_KEPT_CELLS = 2**20  # a larger table is never built whole


@dataclass(frozen=True, eq=False)
class TunedNetwork:
    """A node without a recipe has the reference's table, of plain counts and a pseudocount."""

    plain: Network
    ordered: Sequence[int]  # how many of each node's first states have an order
    recipes: Sequence[Recipe | None]

    def __getstate__(self) -> dict[str, object]:
        return vars(self) | {"_kept": {}}

    @property
    def graph(self) -> search.Graph:
        return self.plain.graph

    @property
    def cardinalities(self) -> tuple[int, ...]:
        return self.plain.cardinalities

    @property
    def links(self) -> list[tuple[int, int]]:
        """The arcs, as (parent, child), that links.py added."""
        tuned = [(node, recipe) for node, recipe in enumerate(self.recipes) if recipe]
        return [(recipe.link, node) for node, recipe in tuned if recipe.link is not None]

    def state_counts(self, node: int) -> Ints:
        """The training rows in each of the node's states."""
        states, counts = self.plain.states[node], self.plain.counts[node]
        return np.bincount(states[:, -1], counts, self.cardinalities[node]).astype(np.int64)

    def logs(self, node: int, columns: Sequence[ArrayLike], hidden: Collection[int] = ()) -> Floats:
        """log P(node | parents), for the codes of the parents and the node. Those may broadcast.
        `hidden` parents are `Grid.averaged` over, unless the table is too large to build whole."""
        if node not in self._kept:
            self._kept[node] = self._whole(node)
        if kept := self._kept[node]:
            grid, counts, table = kept
            if any(i in hidden for i in grid.family):
                table = np.asarray(grid.averaged(table, counts, hidden), dtype=float)
            return table.take(grid.cells(columns))
        states = np.stack(np.broadcast_arrays(*columns), axis=-1)
        found = self.plain.theta(node, states.reshape(-1, len(columns)))
        return np.log(found).reshape(states.shape[:-1])

    @cached_property
    def _kept(self) -> dict[int, tuple[Grid, Floats, Floats] | None]:
        return {}

    def _whole(self, node: int) -> tuple[Grid, Floats, Floats] | None:
        """A node's cells, its counts, and the logs of its table."""
        recipe = self.recipes[node]
        family = (*self.graph[node], node)
        groups = recipe.groups if recipe else [self.ordered[i] for i in family]
        grid = Grid(family, groups, self.cardinalities, self.ordered)
        if math.prod(grid.shape) > _MAX_KEPT_CELLS or len(family) >= 32:  # numpy's most axes
            return None
        cells = grid.cells(self.plain.states[node].T)
        flat = np.bincount(cells, self.plain.counts[node], math.prod(grid.shape))
        counts = flat.astype(float).reshape(grid.shape)
        if recipe:
            _, smoothing, power, link, toward_uniform = recipe
            (logs,) = grid.log_tables(counts, smoothing, [power], link, toward_uniform)
        else:
            of_parents = counts.sum(axis=-1, keepdims=True)
            logs = np.log(theta(counts, of_parents, grid.shape[-1], self.plain.pseudocount))
        return grid, counts, np.asarray(logs, dtype=float)
