"""A column as a node of the network: its states, and the state of each value.

Numbers that are too many to be states are cut into bins. Every split that Fayyad and Irani's MDL
test accepts is made, up to `max_states` bins. That test sees one column alone, and a network can
use several together. So the fullest bin is also split at its median, until there are 5 bins, or on
small tables the cube root of the rows.
"""

import math
from dataclasses import dataclass
from functools import cache
from itertools import pairwise

import numpy as np

from bnc_ref import measures
from bnc_tools.tables import values
from bnc_tools.tables.arrays import Floats, Ints, Mask, Values
from bnc_tools.tables.printing import distinct
from bnc_tools.tables.schema import Schema
from bnc_tools.tables.values import UNKNOWN

_FAR_FOR_MOST = 3  # widths beyond the outer cuts, on either scale, for over half of the rows
_ENOUGH_ROWS = 10  # for that rule
_FAR_IN_LOGS = 6  # for a single number
_FAR_BELOW_ZERO = 10  # for one that is not above 0, where the cuts are
_FAR_WITHOUT_LOGS = 100  # where they are not


@dataclass(frozen=True)
class Variable:
    """A column's states. The first are the `values`, or the bins if those are cuts."""

    name: str
    schema: Schema
    values: tuple[str, ...] | tuple[float, ...]
    is_binned: bool = False  # a cut then belongs to the bin below it
    has_gaps: bool = False  # a state for a gap
    has_rare: bool = False  # a state for values that are not kept: rare ones, or all if no arc
    matches_loosely: bool = False  # a new number goes by its neighbour, a word in any capitals

    @property
    def states(self) -> list[str]:
        """Distinct, printable names."""
        names = list(map(self.schema.name, self.values))
        if self.is_binned:
            ends = pairwise(["-inf", *names, "inf"])
            names = [f"({low}, {high}" + (")" if high == "inf" else "]") for low, high in ends]
        return distinct([*names, *["(missing)"] * self.has_gaps, *["(other)"] * self.has_rare])

    @property
    def n_ordered(self) -> int:
        """How many of its first states have an order."""
        return 0 if self.schema.is_text else len(self.values) + self.is_binned

    def codes(self, found: Values, sum_out_gaps: bool = False) -> Ints:
        """For values as the schema has read them, each one's state, or UNKNOWN if it has none."""
        if not self.values and not self.has_gaps:  # there is just one state
            return np.zeros(len(found), dtype=np.int64)
        if self.is_binned:
            codes = np.searchsorted(self.values, found)
        elif self.matches_loosely and self.n_ordered:
            halves = np.divide(self.values, 2)
            codes = np.searchsorted(halves[:-1] + halves[1:], found)  # the lower of two
        else:
            match = values.match_in_any_case if self.matches_loosely else values.match
            codes = np.array(match(found.tolist(), self.values), dtype=np.int64)
        gap = len(self.values) + self.is_binned if self.has_gaps and not sum_out_gaps else UNKNOWN
        if self.schema.kind == "levels":
            codes[np.isinf(found)] = UNKNOWN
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


# Bins


def cut_points(x: Floats, y: Ints, max_bins: int) -> tuple[float, ...]:
    """The cuts of the MDL test, best first, and then those at a median."""
    seen, index = np.unique(x, return_inverse=True)
    m = int(y.max()) + 1
    least = max(2, min(5, round(len(x) ** (1 / 3))))
    counts = np.bincount(index * m + y, minlength=len(seen) * m).reshape(-1, m)
    below = np.vstack([np.zeros(m), counts.cumsum(axis=0)])  # rows by class before each value
    rows = below.sum(axis=1)
    edges = [0, len(seen)]
    split = cache(lambda start, stop: _mdl_split(below, start, stop))
    while len(edges) <= max_bins and (bins := [(a, b) for a, b in pairwise(edges) if b - a > 1]):
        if accepted := [found for a, b in bins if (found := split(a, b))]:
            at = max(accepted)[1]
        elif len(edges) <= least:
            _, a, b = max((rows[b] - rows[a], a, b) for a, b in bins)
            at = a + 1 + int(np.abs(rows[a + 1 : b] - (rows[a] + rows[b]) / 2).argmin())
        else:
            break
        edges = sorted([*edges, at])
    return tuple(_between(float(seen[i - 1]), float(seen[i])) for i in edges[1:-1])


def finer_cuts(x: Floats, cuts: tuple[float, ...], n_bins: int) -> tuple[float, ...]:
    """These cuts, and more at the quantiles. Smoothing lets neighbouring bins share rows."""
    seen = np.unique(x)
    n_bins = min(n_bins, math.isqrt(len(x)))
    lows = seen.searchsorted(np.quantile(x, np.arange(1, n_bins) / n_bins, method="lower"))
    new = set(lows.tolist()) - {len(seen) - 1, *(seen.searchsorted(cuts, "right") - 1).tolist()}
    return tuple(sorted([*cuts, *(_between(*seen[i : i + 2].tolist()) for i in new)]))


def _mdl_split(below: Floats, start: int, stop: int) -> tuple[float, int] | None:
    """The bin's best split, as (nats gained, position), if the gain pays for describing it."""
    whole = below[stop] - below[start]
    left = below[start + 1 : stop] - below[start]
    right = whole - left
    n = int(whole.sum())
    h, h_left, h_right = (np.asarray(measures.entropy(part)) for part in (whole, left, right))
    gain = n * h - left.sum(axis=1) * h_left - right.sum(axis=1) * h_right
    i = int(gain.argmax())
    k, k_left, k_right = (int(np.count_nonzero(part)) for part in (whole, left[i], right[i]))
    cost = math.log((n - 1) * (3**k - 2)) - k * h + k_left * h_left[i] + k_right * h_right[i]
    return (float(gain[i]), start + 1 + i) if gain[i] > cost else None


def _between(low: float, high: float) -> float:
    """A short number near the middle: at least low, and below high."""
    middle = low / 2 + high / 2
    short = (float(f"{middle:.{digits}g}") for digits in range(1, 18))
    return next(
        (x for x in short if low <= x < high and abs(x - middle) <= high / 8 - low / 8), low
    )
