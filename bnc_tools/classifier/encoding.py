"""Step 1 of a fit: from a prepared table to codes.

A value that is *rare*, as `grouping.are_rare` has it, is no evidence, and may be personal. A rare
number goes by its neighbour. A column's rare words and gaps share one state without a name, and at
prediction they are unknown.
"""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from bnc_ref import search
from bnc_tools.classifier import grouping
from bnc_tools.classifier.codebook import Codebook
from bnc_tools.classifier.preparation import BY_AN_ARC, Prepared
from bnc_tools.classifier.variables import Variable, cut_points, finer_cuts
from bnc_tools.tables import values
from bnc_tools.tables.arrays import Ints
from bnc_tools.tables.schema import Typed

MAX_FAMILY_CELLS = 2**19  # half of what an export or summing out can hold
_ROWS_FOR_A_LEVEL = 10  # on average; with so many, an ordered categorical's levels all stay apart


@dataclass(frozen=True)
class Coded:
    """A training table as codes."""

    codebook: Codebook
    data: Ints  # at [row, node]
    groups: Ints | None  # a number for each row
    binned: dict[int, Typed]  # the column of each node that is binned, to bin it again

    @cached_property
    def cardinalities(self) -> list[int]:
        return [*(len(v.states) for v in self.codebook.variables), len(self.codebook.classes)]

    @cached_property
    def ordered(self) -> list[int]:
        """How many of each node's first states have an order."""
        book = self.codebook
        return [*(v.n_ordered for v in book.variables), len(book.classes) * book.ordinal]

    @property
    def y(self) -> Ints:
        return self.data[:, -1]


def encode(table: Prepared, max_states: int) -> Coded:
    variables = [_variable(column, table.y, table.groups, max_states) for column in table.used]
    data = np.array([*map(_codes, variables, table.used), table.y]).T
    book = Codebook(
        columns=[column.name for column in table.columns],
        named=table.named,
        dialect=table.columns[0].dialect,
        variables=variables,
        left_out=table.left_out,
        target=table.target,
        classes=table.classes,
        ordinal=table.ordinal,
    )
    binned = {i: column for i, column in enumerate(table.used) if variables[i].is_binned}
    return Coded(book, data, table.groups, binned)


def _variable(column: Typed, y: Ints, groups: Ints | None, max_states: int) -> Variable:
    """A column's states. Numbers stay states if they are few and repeat, and else are binned."""
    own = column.schema
    is_gap = values.are_gaps(column.values)
    is_rare = grouping.are_rare(column.index, groups)
    has_rare = bool((is_rare & (is_gap | own.is_text)).any())
    kept = tuple(sorted(column.values[~is_gap & ~is_rare].tolist()))
    has_gaps = bool((is_gap & ~is_rare).any())
    variable = Variable(column.name, own, kept, False, has_gaps, has_rare, matches_loosely=True)
    is_known = ~is_gap[column.index]
    n_values = (~is_gap).sum()
    are_few = n_values <= max(2, min(max_states, is_known.sum() / 2))
    are_few |= bool(own.levels) and _ROWS_FOR_A_LEVEL * n_values <= is_known.sum()
    if own.is_text or (are_few and len(kept) > 1):
        return variable
    if n_values < 2:
        return replace(variable, values=tuple(column.values[~is_gap].tolist()))
    cuts = cut_points(column.values[column.index[is_known]].astype(float), y[is_known], max_states)
    return replace(variable, values=cuts, is_binned=True)


def _codes(variable: Variable, column: Typed) -> Ints:
    """Each training row's state. A value without a state of its own is in the last, (other)."""
    if column.schema.is_text:
        place = {word: i for i, word in enumerate([*variable.values, *[None] * variable.has_gaps])}
        codes = np.array([place.get(word, values.UNKNOWN) for word in column.values])
    else:
        codes = variable.codes(column.values)
    return np.where(codes == values.UNKNOWN, len(variable.states) - 1, codes)[column.index]


def with_finer_bins(coded: Coded, graph: search.Graph, n_bins: int) -> Coded:
    """The table with up to `n_bins` further bins in each binned column. They stay coarse enough for
    no family of the graph to grow past MAX_FAMILY_CELLS."""
    variables = list(coded.codebook.variables)
    r = list(coded.cardinalities)
    wanted = dict.fromkeys(coded.binned, n_bins)

    def cut_again(i: int) -> None:
        x = coded.binned[i].values.astype(float)[coded.binned[i].index]
        cuts = tuple(map(float, coded.codebook.variables[i].values))
        variables[i] = replace(variables[i], values=finer_cuts(x[~np.isnan(x)], cuts, wanted[i]))
        r[i] = len(variables[i].states)

    for i in wanted:
        cut_again(i)
    for family in ([*parents, node] for node, parents in enumerate(graph)):
        while math.prod(r[i] for i in family) > MAX_FAMILY_CELLS:
            if not (reducible := [i for i in family if wanted.get(i, 1) > 1]):
                break
            i = max(reducible, key=r.__getitem__)
            wanted[i] -= 1
            cut_again(i)
    data = coded.data.copy(order="F")
    for i, column in coded.binned.items():
        data[:, i] = _codes(variables[i], column)
    return replace(coded, codebook=replace(coded.codebook, variables=variables), data=data)


def without_idle_values(coded: Coded, graph: search.Graph) -> Coded:
    """The table without the values of columns that have no arc, which tell nothing."""
    variables = list(coded.codebook.variables)
    idle = set(range(len(variables))).difference(*search.arcs(graph))
    data = coded.data.copy(order="F")
    for i in idle:
        variables[i] = Variable(variables[i].name, variables[i].schema, (), has_rare=True)
        data[:, i] = 0
    why = f"no arc: held-out rows showed no use for it; {BY_AN_ARC}"
    left_out = {variables[i].name: why for i in sorted(idle)} | coded.codebook.left_out
    book = replace(coded.codebook, variables=variables, left_out=left_out)
    return Coded(book, data, coded.groups, {i: x for i, x in coded.binned.items() if i not in idle})
