"""The factors of Eq. 1 for a fit's held-out rows, and their Eq. 2. A search and tuning go by these.

Logs have shape (classes, judged rows), and 32 bits, which is ample for gains of whole nats.
"""

import math
from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np

import bnc_ref
from bnc_ref import search
from bnc_tools.classifier import held_out
from bnc_tools.classifier.encoding import Coded
from bnc_tools.classifier.smoothing import Reals, Smoothing, grid_for
from bnc_tools.tables.arrays import Ints

MAX_JUDGED_CELLS = 2**17  # rows x classes


def judged_rows(y: Ints, seed: int) -> Ints:
    """All rows, or of a long table a random sample of each class, in proportion to its size."""
    step = math.ceil(len(y) * (y.max() + 1) / MAX_JUDGED_CELLS)
    luck = np.random.PCG64([seed, len(y)]).random_raw(len(y))
    return np.sort(np.lexsort((luck, y))[::step])


class Judge:
    """A fit's folds, and the rows to judge by."""

    def __init__(self, coded: Coded, pseudocount: float, seed: int, k: int = 5) -> None:
        self.coded = coded
        self.pseudocount = pseudocount
        self.seed = seed
        self.folds = held_out.draw(coded.y, coded.groups, k, seed)
        self.rows = judged_rows(coded.y, seed)
        self.y = coded.y[self.rows]
        self._own_class = self.y * len(self.y) + np.arange(len(self.y))  # in flattened logs

    @cached_property
    def prior(self) -> Reals:
        """The logs of the base rates."""
        return self.plain_logs(search.empty_graph(len(self.coded.cardinalities)))

    def plain_logs(self, graph: search.Graph) -> Reals:
        """The logs of the posterior, by the plain counts of the other folds."""
        posterior = self._scorer.posterior(graph)[self.rows].T
        return np.ascontiguousarray(np.log(posterior + 1e-300), dtype=np.float32)

    @cached_property
    def _scorer(self) -> bnc_ref.Scorer:
        r = self.coded.cardinalities
        data = self.coded.data
        return bnc_ref.Scorer(data, self.folds, cardinalities=r, pseudocount=self.pseudocount)

    def cll(self, log_joint: Reals) -> float:
        """Eq. 2, rounded so that the order of summation decides no tie."""
        shifted = log_joint - log_joint.max(axis=0)
        each_row = shifted.take(self._own_class) - np.log(np.exp(shifted).sum(axis=0))
        return round(float(each_row.sum(dtype=np.float64)), 3)


class Factor:
    """What one family that holds the class adds to the logs of the base rates, up to a constant
    for each row. A table that is not to be tuned, or cannot be, keeps its plain counts."""

    def __init__(
        self, judge: Judge, family: tuple[int, ...], tune: bool, link: int | None = None
    ) -> None:
        coded = judge.coded
        c = len(coded.cardinalities) - 1
        self.link = link
        self._feature_parents = set(family[:-1]) - {c}
        self.grid = grid = grid_for(family, coded.cardinalities, coded.ordered) if tune else None
        self._replaced = judge.prior if family[-1] == c else None
        if grid is None:
            alone = tuple(family[:-1] if node == family[-1] else () for node in range(c + 1))
            self._plain = judge.plain_logs(alone) - judge.prior
            return

        size = math.prod(grid.shape)
        cell = grid.cells([coded.data[:, i] for i in family]) + size * judge.folds
        own = np.bincount(cell, minlength=size * (judge.folds.max() + 1))
        own = own.reshape(-1, *grid.shape).astype(np.float32)
        self._counts = own.sum(axis=0) - own  # without each fold
        stride = math.prod(grid.shape[family.index(c) + 1 :])  # from one class to the next
        self._cell_in_class_0 = cell[judge.rows] - stride * judge.y
        self._class_offsets = stride * np.arange(coded.cardinalities[c])[:, None]

    def logs(
        self, smoothing: Smoothing, powers: Sequence[float], alone: bool = False
    ) -> Iterator[Reals]:
        """The factor's logs under each power. If `alone`, its feature parents are unknown."""
        if self.grid is None:
            yield from [self._plain] * len(powers)
            return
        at = self._cell_in_class_0 + self._class_offsets
        for table in self.grid.log_tables(self._counts, smoothing, powers, self.link):
            if alone:
                table = self.grid.averaged(table, self._counts, self._feature_parents)
            yield table.take(at) if self._replaced is None else table.take(at) - self._replaced


def of_graph(
    judge: Judge, graph: search.Graph, tune: bool, links: dict[int, int]
) -> dict[int, Factor]:
    """By node, each factor that can change the posterior from the base rates."""
    c = len(graph) - 1
    return {
        node: Factor(judge, (*parents, node), tune, links.get(node))
        for node, parents in enumerate(graph)
        if parents and c in (node, *parents)
    }
