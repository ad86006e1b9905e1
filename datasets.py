"""The data of Halbersberg, Wienreb and Lerner (2020): the confusion matrices of Sect. 5, the
artificial databases of Table 14, and folds.

Matrices have rows = predicted and columns = true. All randomness is PCG64's raw bits, so a seed
gives the same result in every numpy release.

Part of bnc-ref. Copyright (c) 2026 the bnc-ref contributors. MIT licence.
"""

import graphlib
import math
import numbers
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

__version__ = "2.1.0"
__all__ = [
    "FIG_7",
    "TABLE_14",
    "artificial",
    "class_count_matrices",
    "distribution_matrices",
    "eq_29_bins",
    "imbalance_matrices",
    "severity_matrices",
    "stratified_folds",
    "t_f_matrix",
    "tradeoff_matrices",
]

Ints: TypeAlias = NDArray[np.int64]
Floats: TypeAlias = NDArray[np.float64]


# Synthesized confusion matrices (Sect. 4 and 5)


def t_f_matrix(n_classes: int, t: float, f: float) -> Floats:
    """Table 4, and Eq. 13-14: T on the diagonal and F everywhere else."""
    m = _whole(n_classes, "n_classes", 2, 1000)
    return np.where(np.eye(m), float(t), float(f))


def imbalance_matrices() -> Ints:
    """Sect. 5.1, Table 5: no errors, and m = 0..100 of 100 samples in the second class."""
    return np.array([[[100 - m, 0], [0, m]] for m in range(101)])


def class_count_matrices() -> list[Ints]:
    """Sect. 5.2, Table 6: no errors, and 10 samples in each of M = 2..100 classes."""
    return [np.diag([10] * m) for m in range(2, 101)]


def severity_matrices() -> Ints:
    """Sect. 5.3, Table 7: of 100 classes, all of the first is predicted S = 1..99 too high.
    The paper leaves the number of samples open, and no measure sees it. We take 100."""
    one_hot = np.eye(100, dtype=np.int64)
    return np.array([100 * np.outer(one_hot[s], one_hot[0]) for s in range(1, 100)])


def distribution_matrices() -> Ints:
    """Sect. 5.4, Table 8: 99 errors on the fourth class, spread as m, 99 - 2m, m for m = 0..33."""
    return np.array([np.outer([m, 99 - 2 * m, m, 0], [0, 0, 0, 1]) for m in range(34)])


def tradeoff_matrices() -> Ints:
    """Sect. 5.5, Table 11: two classes of 50 samples, with m = 0..50 errors in each."""
    return np.array([[[50 - m, m], [m, 50 - m]] for m in range(51)])


# Artificial databases (Sect. 6.1, and "Artificial BN sampling" in the appendix)

_ARCS = (
    (1, 3), (2, 4), (3, 9), (3, 11), (4, 7), (4, 9), (5, 8), (6, 7), (7, 14), (7, 15), (8, 7),
    (8, 20), (9, 10), (9, 20), (11, 12), (11, 20), (16, 20), (17, 19), (18, 19), (20, 12),
    (20, 13), (20, 19),
)  # fmt: skip
# Each node's parents, as the authors' data files store them, since our copy of the paper has no
# figures. The figure counts nodes from 1 and we from 0, so the class is node 19.
FIG_7 = tuple(tuple(p - 1 for p, c in _ARCS if c == child) for child in range(1, 21))

# Database: (samples, relative class sizes). The paper does not print the sizes of Databases 15-23;
# these are the percentages in the authors' data files.
TABLE_14: dict[int, tuple[int, tuple[int, ...]]] = {
    **{number: (2000, (1,) * (number + 1)) for number in range(1, 9)},
    **{number: (500 * (number - 8), (1, 1, 1, 1)) for number in range(9, 15)},
    15: (2000, (29, 24, 23, 24)),
    16: (2000, (31, 30, 21, 17)),
    17: (2000, (36, 36, 14, 14)),
    18: (2000, (46, 34, 12, 8)),
    19: (2000, (49, 33, 11, 7)),
    20: (2000, (57, 25, 11, 7)),
    21: (2000, (68, 21, 8, 3)),
    22: (2000, (72, 18, 9, 1)),
    23: (2000, (85, 9, 3, 3)),
}


def eq_29_bins(n_classes: int) -> Floats:
    """Eq. 29, Fig. 13: the mass of f(x) = x^3 + x in each of M equal bins.

    The bins end where the integral reaches 1: at sqrt(sqrt(5) - 1), printed as 1.112.

    >>> eq_29_bins(3).round(4).tolist()
    [0.0734, 0.2767, 0.6499]
    """
    m = _whole(n_classes, "n_classes", 2, 1000)
    x = np.linspace(0, math.sqrt(math.sqrt(5) - 1), m + 1)  # the edges of the bins
    integral = x**4 / 4 + x**2 / 2
    return np.diff(integral)


def artificial(number: int, *, seed: int = 0) -> Ints:
    """Database `number` of Table 14: codes of shape (N, 20), drawn from the network of Fig. 7.

    A feature has three states, and for each state of its parents a Dirichlet(1, 1, 1) row.
    The seed draws the tables as well as the samples, since the paper's are not published.
    """
    n_samples, sizes = TABLE_14[_whole(number, "number", 1, 23)]
    cardinalities = [3] * 19 + [len(sizes)]
    data = np.zeros((n_samples, 20), dtype=np.int64)
    streams = np.random.SeedSequence(_whole(seed, "seed", 0)).spawn(20)
    parents_first = graphlib.TopologicalSorter(dict(enumerate(FIG_7))).static_order()
    for node in parents_first:
        state = np.zeros(n_samples, dtype=np.int64)  # of the node's parents, as one number
        n_states = 1
        for parent in FIG_7[node]:
            state = state * cardinalities[parent] + data[:, parent]
            n_states *= cardinalities[parent]

        # For each state, cuts split [0, 1] into one part for each of the node's values.
        bits = np.random.PCG64(streams[node])
        if node == 19:
            table = _class_table(sizes, state, _uniform(bits, n_states))
            cuts = table.cumsum(axis=1)[:, :-1]
        else:  # two uniform cuts give Dirichlet(1, 1, 1) parts
            cuts = _uniform(bits, 2 * n_states).reshape(n_states, 2)
        draws = _uniform(bits, n_samples)
        data[:, node] = (draws[:, None] >= cuts[state]).sum(axis=1)
    return data


def _class_table(sizes: tuple[int, ...], state: Ints, draws: Floats) -> Floats:
    """P(class | parent state), by our recipe: the paper's gives every state the same row.

    Each state draws its likeliest class, and Eq. 29's bins go to the classes by their distance
    from it, largest first. Then the columns are rescaled until the expected class shares fit.
    """
    shares = np.array(sizes) / sum(sizes)
    likeliest = shares.cumsum()[:-1].searchsorted(draws, side="right")
    distance = np.abs(np.arange(len(sizes)) - likeliest[:, None])
    rank = distance.argsort(axis=1, kind="stable").argsort(axis=1)  # 0 for the likeliest
    largest_first = eq_29_bins(len(sizes))[::-1]
    table: Floats = largest_first[rank]
    for _ in range(100):
        table *= shares / table[state].mean(axis=0)
        table /= table.sum(axis=1, keepdims=True)
    return table


# Folds (Eq. 4)


def stratified_folds(y: ArrayLike, k: int, *, seed: int = 0) -> Ints:
    """A fold number, 0 to K - 1, for each label: shuffle each class, and deal the rows out in turn.

    Fold sizes differ by at most 1, overall and within each class.
    """
    if isinstance(y, np.ma.MaskedArray) and np.ma.is_masked(y):  # np.asarray would drop the mask
        raise ValueError("y has masked cells; fill them in, or leave them out")
    labels = np.asarray(y)
    if labels.ndim != 1:
        raise ValueError(f"y must be one label a sample, not of shape {labels.shape}")
    k = _whole(k, f"the number of folds for {len(labels)} rows", 2, len(labels))
    keys = np.random.PCG64(_whole(seed, "seed", 0)).random_raw(len(labels))
    order = np.lexsort((keys, labels))  # the rows by class, and at random within a class
    place = order.argsort()  # of each row in that order
    return place % k


def _uniform(bits: np.random.PCG64, size: int) -> Floats:
    """Numbers in [0, 1), each from the top 53 of 64 raw bits."""
    return (bits.random_raw(size) >> np.uint64(11)).astype(np.float64) / 2**53


def _whole(value: int, what: str, least: int, most: float = math.inf) -> int:
    whole = isinstance(value, numbers.Integral) and not isinstance(value, bool)
    if not whole or not least <= value <= most:
        raise ValueError(f"{what} must be a whole number from {least} to {most}, not {value!r}")
    return int(value)
