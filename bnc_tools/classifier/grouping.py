"""Rows that belong together: the user's groups, or else copies of a row. A group is a number for
each row. Its rows stay in one fold, and count once toward how rare a value is."""

from typing import Any

import numpy as np

from bnc_tools.tables import frames, labels, values
from bnc_tools.tables.arrays import Floats, Ints, Mask

_LEAST_COPIES = 5
_RECURRING = 8


def read(groups: Any, n_rows: int) -> Ints:
    """A number for each row's group, from 0 in the order of first appearance."""
    if frames.is_list(groups):
        groups = labels.flat(groups)
    if not frames.is_list(groups) or len(groups) != n_rows or getattr(groups, "ndim", 1) > 1:
        raise ValueError(f"groups must be one label for each of the {n_rows} rows")
    column = frames.column(groups, "groups", exact=True)
    number: dict[str, int] = {}
    found = []
    for row, place in enumerate(column.index.tolist()):
        if (label := column.items[place]) is None:
            raise ValueError(f"groups has no label (None or NaN) in row {row}")
        found.append(number.setdefault(values.look(label), len(number)))
    return np.array(found)


def infer(features: list[Ints], y: Ints) -> tuple[Ints | None, int]:
    """The groups of a table that was given none, and the number of its cases if those recur.

    Copies of a row are one group. But if every class has eight rows or more for each of its
    distinct ones, they are no copies: the cases recur by nature, as products do.
    """
    groups = _copies(features, y)
    if groups is not None and (np.bincount(y) >= _RECURRING * _n_distinct(y, groups)).all():
        return None, int(groups.max()) + 1
    return groups, 0


def _copies(features: list[Ints], y: Ints) -> Ints | None:
    """A number for each row, which its copies share; or None if rows just repeat by nature.

    A table of few states repeats by chance, as often as it would with each column shuffled within
    each class. Copies must be twice as many as that, and a tenth of the rows more; or within one
    class, as oversampling leaves it, a third of its rows more. And rows with equal features must
    share their class 95% of the time, as several people's verdicts do not.
    """
    with_class = number_rows([y, *features])
    sizes = np.bincount(y)
    n_copies = sizes - _n_distinct(y, with_class)
    if n_copies.sum() < _LEAST_COPIES or not features:
        return None
    bits = np.random.PCG64(0)
    shuffled = [column[np.lexsort((bits.random_raw(len(y)), y))] for column in features]
    by_chance = sizes - _n_distinct(np.sort(y), number_rows(shuffled))

    def are_many(n: Ints, by_chance: Ints, more: Floats) -> bool:
        return bool(np.any((n >= 2 * by_chance) & (n >= by_chance + more) & (n >= _LEAST_COPIES)))

    in_all = are_many(n_copies.sum(), by_chance.sum(), sizes.sum() / 10)
    if not in_all and not are_many(n_copies, by_chance, sizes / 3):
        return None
    group = number_rows(features)
    n_alike, n_agreeing = (np.bincount(own)[own] - 1 for own in (group, with_class))
    agreement = (n_agreeing[n_alike > 0] / n_alike[n_alike > 0]).mean()
    return group if agreement >= 0.95 else None


def first_rows(groups: Ints) -> Ints:
    """The first row of each group."""
    return np.unique(groups, return_index=True)[1]


def _n_distinct(kinds: Ints, items: Ints) -> Ints:
    """For each kind of row, how many different items its rows have."""
    return np.bincount(kinds[first_rows(number_rows([kinds, items]))])


def number_rows(columns: list[Ints]) -> Ints:
    """A number from 0 for each row, which it shares with those equal to it in these columns."""
    found = np.zeros_like(columns[0])
    for column in columns:
        if found.max() > 2**31:
            found = np.unique(found, return_inverse=True)[1]
        found = found * (column.max() + 1) + column
    return np.unique(found, return_inverse=True)[1]


def are_rare(kinds: Ints, groups: Ints | None) -> Mask:
    """For each kind of row, whether it has few rows, or few groups and under 5% of the rows."""
    sizes = np.bincount(kinds)
    is_rare = values.are_rare(sizes, len(kinds))
    if groups is not None:
        in_few_groups = values.are_rare(_n_distinct(kinds, groups), len(np.unique(groups)))
        is_rare |= in_few_groups & (20 * sizes < len(kinds))
    return np.asarray(is_rare)
