"""A column as a node of the network: its states, and the state of each value."""

import itertools
from dataclasses import dataclass

import numpy as np

from bnc_tools.tables import values
from bnc_tools.tables.arrays import Floats, Ints, Mask, Values
from bnc_tools.tables.columns import Dialect
from bnc_tools.tables.labels import Label
from bnc_tools.tables.schema import Schema
from bnc_tools.tables.values import UNKNOWN

_FAR_FOR_MOST = 3  # widths beyond the outer cuts, on either scale, for over half of the rows
_ENOUGH_ROWS = 10  # for that rule
_FAR_IN_LOGS = 6  # for a single number
_FAR_BELOW_ZERO = 10  # for one that is not above 0, where the cuts are
_FAR_WITHOUT_LOGS = 100  # where they are not


@dataclass(frozen=True)
class Variable:
    """Its first states are the `values`, or the bins between them. Two more may follow."""

    name: str
    schema: Schema
    values: tuple[str, ...] | tuple[float, ...]
    is_binned: bool = False  # a cut then belongs to the bin below it
    has_gaps: bool = False  # a state for a gap
    has_rare: bool = False  # a state for training's values that are not kept; no new value gets it
    nearest: bool = False  # a new number goes by the nearest of the values, or the lower of two

    @property
    def states(self) -> list[str]:
        """Distinct, printable names."""
        unit = "s" * (self.schema.kind == "seconds")
        names = [values.text(value) + unit for value in self.values]
        if self.is_binned:
            ends = itertools.pairwise(["-inf", *names, "inf"])
            names = [f"({low}, {high}" + (")" if high == "inf" else "]") for low, high in ends]
        return distinct([*names, *["(missing)"] * self.has_gaps, *["(rare)"] * self.has_rare])

    @property
    def n_ordered(self) -> int:
        """How many of its first states have an order."""
        return 0 if self.schema.is_text else len(self.values) + self.is_binned

    def codes(self, found: Values, sum_out_gaps: bool = False) -> Ints:
        """For values as the schema has read them, each one's state, or UNKNOWN if it has none."""
        if self.is_binned:
            codes = np.searchsorted(self.values, found)
        elif self.nearest and self.n_ordered:
            halves = np.divide(self.values, 2)
            codes = np.searchsorted(halves[:-1] + halves[1:], found)
        else:
            codes = np.array(values.match(found.tolist(), self.values), dtype=np.int64)
        gap = len(self.values) + self.is_binned if self.has_gaps and not sum_out_gaps else UNKNOWN
        return np.where(values.are_gaps(found), gap, codes)

    def are_far(self, x: Floats, n_rows: Ints) -> Mask:
        """Which numbers lie far outside those of training, as they do in another unit.

        The extremes of training are not kept. So its *width* is estimated from the `n_rows` in each
        state: the distance between the outer cuts, over the share of rows between them. A long tail
        is ordinary, so a single number is judged on a scale of logarithms where it can be.
        """
        low = float(self.values[0])
        high = float(self.values[-1])
        ordered = n_rows[: self.n_ordered]
        share = max(ordered[1:-1].sum(), 1) / ordered.sum() if self.is_binned else 1

        def widths(x: Floats, low: float, high: float) -> Floats:
            return np.asarray(np.maximum(low - x, x - high) / (high - low) * share)

        with np.errstate(all="ignore"):  # logs of numbers that are not above 0 are not used
            distance = widths(x, low, high)
            in_logs = widths(np.log(x), np.log(low), np.log(high))
        has_logs = (x > 0) & (low > 0)
        in_logs = np.where(has_logs, in_logs, 0)

        shifted = np.maximum(distance, in_logs) > _FAR_FOR_MOST
        n_known = int((~np.isnan(x)).sum())
        if n_known >= _ENOUGH_ROWS and 2 * shifted.sum() > n_known:
            return shifted
        limit = _FAR_BELOW_ZERO if low > 0 else _FAR_WITHOUT_LOGS
        return np.where(has_logs, in_logs > _FAR_IN_LOGS, distance > limit)


@dataclass
class Codebook:
    """What the network's nodes and codes stand for. The class is the last node."""

    columns: list[str]  # all of X
    named: bool  # False if those names are ours: x0, x1, ...
    dialect: Dialect  # of the file that they came from
    variables: list[Variable]  # the columns in use
    left_out: dict[str, str]  # the others, each with the reason
    target: str
    classes: list[Label]  # in order
    ordinal: bool

    @property
    def nodes(self) -> list[str]:
        return [*(variable.name for variable in self.variables), self.target]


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
