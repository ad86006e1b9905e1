"""A column as a node of the network: its states, found from the training rows alone.

A column counts as row numbers if it has distinct whole numbers that fill half their range (with
up to 16 rows, all of it), or nearly distinct ones under a name like id or caseID. Exact copies of
a row, as oversampling makes them, count once in the tests for IDs. Whole numbers that are too
long for floats to keep apart are text.
"""

import itertools
import math
import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from bnc_ref import search
from bnc_tools.classifier.bins import cut_points, finer
from bnc_tools.tables import frames, values
from bnc_tools.tables.arrays import Floats, Ints, Mask, Values
from bnc_tools.tables.notes import warn
from bnc_tools.tables.values import UNKNOWN

MAX_FAMILY_CELLS = 2**19  # half of what an export or summing out can hold
GAP = -2  # beside UNKNOWN, the code of a value that has no state


@dataclass(frozen=True)
class Variable:
    """`kind` is "text" or "numbers", whose states are the `values`, or "bins", whose `values` are
    the cuts between them. If training had gaps, they are one more state, the last.

    `unit` is "s" for durations, which are held as seconds. It is None if that was not recorded.
    """

    name: str
    kind: str
    values: tuple[str, ...] | tuple[float, ...]
    has_gaps: bool = False
    unit: str | None = None

    @property
    def states(self) -> list[str]:
        """Distinct, printable names."""
        names = [values.text(value) + (self.unit or "") for value in self.values]
        if self.kind == "bins":
            ends = itertools.pairwise(["-inf", *names, "inf"])
            names = [f"({low}, {high}" + (")" if high == "inf" else "]") for low, high in ends]
        return distinct([*names, *["(missing)"] * self.has_gaps])

    @property
    def n_ordered(self) -> int:
        """How many of its first states have an order."""
        return 0 if self.kind == "text" else len(self.values) + (self.kind == "bins")

    def numbers(self, items: list[object]) -> Floats:
        """NaN for an item that is no number of this variable's unit."""
        return _floats(items, self.unit)

    def places(
        self, items: list[object], gap_words: Collection[str] = (), nearest: bool = False
    ) -> Ints:
        """Each item's state, or GAP or UNKNOWN. A gap word is a gap unless it is a state.
        With `nearest`, a new number goes by the nearest known one, or the lower of two."""
        if self.kind == "text":
            found = np.array(values.match(items, self.values), dtype=np.int64)
        else:
            x = self.numbers(items)
            if self.kind == "bins":
                found = np.where(np.isnan(x), UNKNOWN, np.searchsorted(self.values, x))
            else:
                found = np.array(values.match(x.tolist(), self.values), dtype=np.int64)
        for i in np.flatnonzero(found == UNKNOWN):
            if _is_gap(items[i]) or values.text(items[i]) in (*gap_words, "''"):
                found[i] = GAP
            elif nearest and self.kind == "numbers" and self.values and np.isfinite(x[i]):
                halves = np.divide(self.values, 2)
                found[i] = np.searchsorted(halves[:-1] + halves[1:], x[i])
        return found

    def codes(self, places: Ints, sum_out_gaps: bool = False) -> Ints:
        n_values = len(self.values) + (self.kind == "bins")
        gap = n_values if self.has_gaps and not sum_out_gaps else UNKNOWN
        return np.where(places == GAP, gap, places)


@dataclass(frozen=True)
class Features:
    """The useful columns of a training table."""

    variables: list[Variable]
    codes: list[Ints]  # of each variable
    left_out: dict[str, str]  # the other columns, each with the reason


def _is_gap(item: object) -> bool:
    return item is None or (isinstance(item, bytes) and item in (b"", b"?"))  # as in SciPy's ARFF


def _floats(items: list[object], unit: str | None) -> Floats:
    """NaN for what is no number, or if the unit is seconds, for what is no duration."""
    if unit == "s":
        return np.array(list(map(values.seconds, items)), dtype=float)
    if unit is None:  # format 1 took numpy's durations as their nanoseconds
        items = [v.item() if isinstance(v, np.timedelta64) else v for v in items]
    if set(map(type, items)) == {float}:  # the usual case, quickly
        return np.array(items)
    return np.array([v if values.is_number(v) else values.number(v) for v in items], dtype=float)


def of_table(
    table: Mapping[str, object], y: Ints, max_states: int = 16, keep: Collection[str] = ()
) -> Features:
    columns = {name: read(given, name) for name, given in table.items()}

    @cache
    def unrepeated() -> Ints:
        """The rows that are no copy of an earlier one, as oversampling makes them."""
        indexes = [column.index for column in columns.values() if len(column.items) > 1]
        if len(indexes) < 2:  # a single column cannot show that a row is a copy
            return np.arange(len(y))
        return np.unique([y, *indexes], axis=1, return_index=True)[1]

    used = []
    codes = []
    left_out = {}
    for name, column in columns.items():
        typed, unit = _typed(column)
        if stray := _stray_text(typed):
            warn(f"column {name!r} is read as text, because it holds {stray!r}")
        rows = typed[column.index]
        reason = _why_useless(name, rows, unit)
        if not reason and _may_be_id(typed, unit) and np.median(np.bincount(column.index)) == 1:
            reason = _why_useless(name, rows[unrepeated()], unit)
        if reason and name not in keep:
            left_out[name] = reason
        else:
            used.append(_variable(name, rows, unit, y, max_states))
            codes.append(used[-1].codes(used[-1].places(column.items))[column.index])
    if left_out:
        warn("left out " + ", ".join(f"{name!r} ({why})" for name, why in left_out.items()))
    return Features(used, codes, left_out)


def refined(
    features: Features,
    table: Mapping[str, object],
    graph: search.Graph,
    n_classes: int,
    n_bins: int,
) -> Features:
    """With finer bins. They stay coarse enough for no family to grow past MAX_FAMILY_CELLS."""
    used = features.variables
    columns = {i: read(table[v.name], v.name) for i, v in enumerate(used) if v.kind == "bins"}
    numbers = {i: _typed(column)[0][column.index].astype(float) for i, column in columns.items()}
    r = [*(len(v.states) for v in used), n_classes]
    wanted = dict.fromkeys(columns, n_bins)

    def finer_bins(i: int) -> Variable:
        x = numbers[i][~np.isnan(numbers[i])]
        cuts = tuple(map(float, used[i].values))
        variable = replace(used[i], values=finer(x, cuts, wanted[i]))
        r[i] = len(variable.states)
        return variable

    found = {i: finer_bins(i) for i in columns}
    for family in ([*parents, node] for node, parents in enumerate(graph)):
        while math.prod(r[i] for i in family) > MAX_FAMILY_CELLS:
            if not (reducible := [i for i in family if wanted.get(i, 1) > 1]):
                break
            i = max(reducible, key=r.__getitem__)
            wanted[i] -= 1
            found[i] = finer_bins(i)
    codes = list(features.codes)
    for i, variable in found.items():
        codes[i] = variable.codes(variable.places(columns[i].items))[columns[i].index]
    return replace(features, variables=[found.get(i, v) for i, v in enumerate(used)], codes=codes)


def read(given: object, name: str, is_text: bool = False) -> frames.Column:
    column = frames.column(given, f"column {name!r}")
    present = [item for item in column.items if item is not None]
    are_numbers = not is_text and not column.is_categorical and all(map(values.is_number, present))
    if are_numbers and (infinite := {np.inf, -np.inf} & {*present}):
        row = np.argmax(column.index == column.items.index(infinite.pop()))
        raise ValueError(f"column {name!r} holds infinity, in row {row}")
    return column


def _typed(column: frames.Column) -> tuple[Values, str]:
    """Its items, as numbers if all are numbers or all are durations; and their unit."""
    items = [None if _is_gap(item) else item for item in column.items]
    present = [item for item in items if item is not None]
    if not column.is_categorical:
        if all(map(values.is_numeral if column.is_typeless else values.is_number, present)):
            if not values.are_too_long(present):
                return _floats(items, ""), ""
        elif all(map(values.is_duration, present)):
            return _floats(items, "s"), "s"
    spelling = values.spellings(map(values.text, present))
    return np.array([v if v is None else spelling[values.text(v)] for v in items], object), ""


def _gaps(column: Values) -> Mask:
    gaps = [value is None for value in column] if column.dtype == object else np.isnan(column)
    return np.asarray(gaps, dtype=bool)


def _variable(name: str, column: Values, unit: str, y: Ints, max_states: int) -> Variable:
    """Numbers stay states if they are few, and repeat. Otherwise they are binned."""
    gaps = _gaps(column)
    known = column[~gaps]
    has_gaps = bool(gaps.any())
    seen = tuple(sorted(set(known.tolist())))
    if column.dtype == object:
        return Variable(name, "text", seen, has_gaps, unit)
    if len(seen) <= max(2, min(max_states, len(known) / 2)):
        return Variable(name, "numbers", seen, has_gaps, unit)
    return Variable(
        name, "bins", cut_points(known.astype(float), y[~gaps], max_states), has_gaps, unit
    )


def _stray_text(items: Values) -> str | None:
    """The value that makes text of a column that is otherwise numbers."""
    seen = dict.fromkeys(items[~_gaps(items)].tolist() if items.dtype == object else ())
    odd = [value for value in seen if not values.is_numeral(value)]
    return odd[0] if odd and len(seen) > max(16, 10 * len(odd)) else None


def _may_be_id(column: Values, unit: str) -> bool:
    return column.dtype == object or not (unit or (column[~_gaps(column)] % 1).any())


def _why_useless(name: str, column: Values, unit: str) -> str | None:
    """Why a column should be left out, if it should."""
    known = column[~_gaps(column)]
    seen = set(known.tolist())
    n = len(known)
    if not seen or (len(seen) == 1 and n == len(column)):
        return "constant" if seen else "empty"
    if n < 5 or len(seen) <= 0.9 * n or not _may_be_id(known, unit):
        return None
    if column.dtype == object:
        return "an ID: nearly every value differs"
    span = max(seen) - min(seen) + 1  # twice the rows leaves room for a sample of the rows
    counts_rows = len(seen) == n and span <= (2 * n if n > 16 else n)
    return "an ID or a row number" if counts_rows or is_named_like_an_id(name) else None


def is_named_like_an_id(name: str) -> bool:
    return bool(re.search(r"(?i:(^|[\W_])id)$|[a-z]I[dD]$", name))


def distinct(names: list[str]) -> list[str]:
    """Names that any format can hold, and that stay apart when it trims or folds white space."""
    taken: dict[str, None] = {}
    for name in names:
        if not name or not name.isprintable() or name != " ".join(name.split()):
            name = repr(name).replace("  ", r" \x20")
        while name in taken:
            name += "'"
        taken[name] = None
    return list(taken)
