"""Signs that a table's rows are not independent, as cross-validation takes them to be, or that a
test table is no fair test. A sign is no proof, and the lack of one proves nothing."""

import math
import re
import warnings
from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import replace
from typing import Literal, NamedTuple

import numpy as np

from bnc_tools.classifier import grouping, preparation
from bnc_tools.classifier.preparation import Prepared
from bnc_tools.evaluation.validation import Rows
from bnc_tools.tables import frames, guessing, schema, values
from bnc_tools.tables.arrays import Floats, Ints
from bnc_tools.tables.columns import Column
from bnc_tools.tables.schema import Typed

_LEAST_VALUES = 20  # for a column to be judged by evidence
_LEAST_NAMED = 6  # for one to be judged by its name; fewer are kinds, and too few for the folds
_LEAST_TIE = 0.3


class Sign(NamedTuple):
    """The kinds are:

    named    a column is named like an ID, and its n values repeat
    people   rows with the same one of a column's n values share their class
    time     rows of neighbouring dates share their class
    rows     n test rows repeat a training row
    groups   n groups are in both tables
    """

    kind: Literal["named", "people", "time", "rows", "groups"]
    n: int
    column: str = ""
    tables: Literal["training", "test", "both"] = "training"
    of: int = 0  # for "rows", how many the test table has


def within(table: Prepared, others: Iterable[Column]) -> list[Sign]:
    """The signs in a table without given groups. The `others` are its columns outside of X."""
    columns = [*table.columns, *map(_typed, others)]
    found = _signs(columns, table.y)
    if found and table.groups is not None:
        # Copies make every column look like a person's, so judge the other rows.
        rows = grouping.first_rows(table.groups)
        found = [sign for sign in found if sign.kind == "named"]
        return found or _signs([column.take(rows) for column in columns], table.y[rows])
    return found


def of_test(
    train: Rows, test: Rows, pairs: Collection[tuple[Column, Column]], group: str | None
) -> list[Sign]:
    """The signs against a test table. `pairs` has each column of both files, but the target."""
    found = []
    y = np.unique(list(map(str, [*train.y, *test.y])), return_inverse=True)[1]
    joined = []
    for here, there in pairs:
        if here.name == group:
            places = values.match(there.items, here.items)
            if n := sum(place != values.UNKNOWN for place in places):
                found.append(Sign("groups", n))
        elif group is None and {*here.items} & {*there.items} - {None, *schema.MISSING}:
            both = frames.column(here.cells + there.cells, here.name)
            joined.append(_typed(replace(both, declared="untyped")))

    # A person may have just one row in each table. A name alone is no sign there, since each table
    # may number its own rows.
    found += [s._replace(tables="both") for s in _signs(joined, y) if s.kind == "people"]
    if n := _shared_rows(train, test):
        found.append(Sign("rows", n, of=len(test.y)))
    if group is None:
        rows = np.arange(len(test.y)) if test.groups is None else grouping.first_rows(test.groups)
        alone = _signs([_typed(there).take(rows) for _, there in pairs], y[len(train.y) :][rows])
        found += [sign._replace(tables="test") for sign in alone if sign.kind != "time"]
    return found


def _typed(column: Column) -> Typed:
    """A column that no model reads, typed without a note. It is text if it can be nothing else."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", UserWarning)
        try:
            return guessing.typed([column])[0]
        except ValueError:
            return guessing.typed([replace(column, declared="codes")])[0]


def _signs(columns: Collection[Typed], y: Ints) -> list[Sign]:
    """The columns that repeat and are named like an ID; the one that is most tied to the class;
    and those of dates. A person's weight and birthday repeat as the person does, so one will do.

    People have similar numbers of rows. Where one value has over ten times the median, as with
    places and prices, a name counts only beside a tie, and a tie alone only from 0.5.
    """
    named, tied, timed = [], {}, []
    for column in columns:
        counts = np.zeros((len(column.values), y.max() + 1))  # by value and class
        np.add.at(counts, (column.index, y), 1)
        counts = counts[~values.are_gaps(column.values)]
        if (n := len(counts)) < _LEAST_NAMED:
            continue
        sizes = counts.sum(axis=1)
        is_even = sizes.max() <= 10 * np.median(sizes)
        tie = _tie_of_equals(counts, len(y), are_ordered=not column.schema.is_text)
        if _names_a_subject(column.name) and n <= 0.9 * sizes.sum() and (is_even or tie):
            named.append(Sign("named", n, column.name))
        if tie > (0 if is_even else 0.5):
            tied[Sign("people", n, column.name)] = round(tie, 9), n
        are_dates = column.schema.kind == "days" and n >= _LEAST_VALUES
        if are_dates and _tie(_of_neighbours(counts), _of_any_two(counts), counts, n):
            timed.append(Sign("time", n, column.name))
    return [*named, *sorted(tied, key=tied.__getitem__)[-1:], *timed]


def _tie_of_equals(counts: Floats, n_rows: int, are_ordered: bool) -> float:
    """The `_tie` of rows with the same value. They must agree more than those of neighbouring
    values, since a measurement that predicts the class is no sign of people. The values that repeat
    must cover half the rows. One that has over a tenth of them, as 0 often has, is no person."""
    sizes = counts.sum(axis=1)
    counts = counts[(sizes > 1) & (10 * sizes <= n_rows)]
    if len(counts) < _LEAST_VALUES or 2 * counts.sum() < n_rows:
        return 0.0
    same = (counts * (counts - 1) / (counts.sum(axis=1, keepdims=True) - 1)).sum() / counts.sum()
    expected = max(_of_neighbours(counts) if are_ordered else 0, _of_any_two(counts))
    return _tie(same, expected, counts, counts.sum() - len(counts))


def _tie(found: float, expected: float, counts: Floats, n_pairs: int) -> float:
    """How much more often two rows share a class than expected, as a share of what is left to gain
    over any two rows. It counts from 0.3, and from four standard errors. Otherwise it is 0."""
    room = 1 - _of_any_two(counts)
    error = math.sqrt(expected * max(1 - expected, 0) / n_pairs)
    excess = found - expected
    return excess / room if excess > max(4 * error, _LEAST_TIE * room, 1e-9) else 0.0


def _of_neighbours(counts: Floats) -> float:
    """The chance that a row shares its class with a row of the next value."""
    return float(
        (counts[:-1] * counts[1:] / counts[1:].sum(axis=1, keepdims=True)).sum() / counts[:-1].sum()
    )


def _of_any_two(counts: Floats) -> float:
    """The chance that two rows share their class."""
    return float(((counts.sum(axis=0) / counts.sum()) ** 2).sum())


def _shared_rows(train: Rows, test: Rows) -> int:
    """The test rows that repeat a training row in all these columns, or 0 if chance explains them.
    By chance, that happens as often as one training row repeats another."""

    def as_text(table: Rows) -> list[tuple[str, ...]]:
        columns = [*(own.values[own.index].tolist() for own in table.X.values()), table.y]
        return list(zip(*(map(values.text, column) for column in columns), strict=True))

    in_training = Counter(as_text(train))
    n_shared = sum(row in in_training for row in as_text(test))
    n_train = len(train.y)
    n_test = len(test.y)
    chance = (sum(n for n in in_training.values() if n > 1) + 1) / (n_train + 2)
    variance = n_test * chance * (1 - chance) * (1 + 2 * n_test / n_train)  # the chance's own too
    return n_shared if n_shared > n_test * chance + 3 * math.sqrt(variance) + 1 else 0


def _names_a_subject(name: str) -> bool:
    plain = name.lower()
    is_word = re.fullmatch(r"(patient|subject|participant)(id)?|(person|user|customer)id", plain)
    return (
        bool(is_word) or plain.startswith(("id_", "id ")) or preparation.is_named_like_an_id(name)
    )
