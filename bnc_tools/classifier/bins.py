"""Where to cut a column of numbers.

Every split that Fayyad and Irani's MDL test accepts is made, up to `max_states` bins. That test
sees one column alone, and a network can use several together. So the fullest bin is also split
at its median, until there are 5 bins, or on small tables the cube root of the rows.
"""

import math
from functools import cache
from itertools import pairwise

import numpy as np

from bnc_ref import measures
from bnc_tools.tables.arrays import Floats, Ints


def cut_points(x: Floats, y: Ints, max_bins: int) -> tuple[float, ...]:
    """The cuts of the MDL test, best first, and then those at a median."""
    values, index = np.unique(x, return_inverse=True)
    m = int(y.max()) + 1
    least = max(2, min(5, round(len(x) ** (1 / 3))))
    counts = np.bincount(index * m + y, minlength=len(values) * m).reshape(-1, m)
    below = np.vstack([np.zeros(m), counts.cumsum(axis=0)])  # rows by class before each value
    rows = below.sum(axis=1)
    edges = [0, len(values)]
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
    return tuple(_between(float(values[i - 1]), float(values[i])) for i in edges[1:-1])


def finer(x: Floats, cuts: tuple[float, ...], n_bins: int) -> tuple[float, ...]:
    """The same cuts, and more at the quantiles. Smoothing lets neighbouring bins share rows."""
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
