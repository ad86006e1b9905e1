"""95% intervals for IM, and for the difference of two learners' IM on the same rows.

IM is the mean over the rows of log(1 + |x - y|) - log(P(y | x) / P(y)). With P from the matrix
itself, that is too good: chance alone gives N rows a mutual information near (M - 1)^2 / 2N. With
P from the other rows, it is too poor. An interval reaches from the one to the other, and further
by their standard errors. Rows of one group are held out together, and count as one draw.
"""

from typing import NamedTuple

import numpy as np

from bnc_tools.classifier import held_out
from bnc_tools.tables.arrays import Floats, Ints


class Interval(NamedTuple):
    low: float
    high: float


class Terms(NamedTuple):
    """Each row's term of IM."""

    hopeful: Floats  # their mean is the paper's IM
    wary: Floats
    slack: float  # for what the rows cannot show: a standard error of 0 proves nothing


def terms(true: Ints, predicted: Ints, ordinal: bool, groups: Ints | None = None) -> Terms:
    n = len(true)
    m = int(max(true.max(), predicted.max())) + 1
    group = np.arange(n) if groups is None else groups
    n_y, n_x, n_xy = (_how_many(key) for key in (true, predicted, predicted * m + true))
    severity = np.log1p(abs(predicted - true)) * ordinal
    hopeful = severity - np.log(n_xy * n / (n_x * n_y))

    # From the other groups, with P(y | x) shrunk toward P(y) by M groups' worth of rows.
    others = n - _how_many(group)
    others_y = n_y - _how_many(group * m + true)
    others_x = n_x - _how_many(group * m + predicted)
    others_xy = n_xy - _how_many((group * m + predicted) * m + true)
    n_groups = len(np.unique(group))
    shrinkage = len(np.unique(true)) * n / n_groups
    as_if_independent = np.where(others_y > 0, others_xy * others / others_y.clip(1), others_x)
    wary = severity - np.log((as_if_independent + shrinkage) / (others_x + shrinkage))

    is_constant = (predicted == predicted[0]).all()  # then its mutual information is truly 0
    return Terms(hopeful, wary, 0 if is_constant else 1.96**2 / (2 * n_groups))


def of_im(own: Terms, groups: Ints | None = None) -> Interval:
    low = own.hopeful.mean() - _margin(own.hopeful, groups) - own.slack
    high = own.wary.mean() + _margin(own.wary, groups) + own.slack
    return Interval(float(low), float(max(high, own.hopeful.mean())))


def of_difference(a: Terms, b: Terms, groups: Ints | None = None) -> Interval:
    """The interval of a's IM less b's. Each one's hopeful end goes with the other's wary end."""
    if np.array_equal(a.hopeful, b.hopeful):  # the same answers
        return Interval(0.0, 0.0)
    slack = max(a.slack, b.slack)
    for_a = a.hopeful - b.wary
    for_b = a.wary - b.hopeful
    gap = a.hopeful.mean() - b.hopeful.mean()
    low = for_a.mean() - _margin(for_a, groups) - slack
    high = for_b.mean() + _margin(for_b, groups) + slack
    return Interval(float(min(low, gap)), float(max(high, gap)))


def _how_many(keys: Ints) -> Ints:
    """For each row, the rows with its key."""
    _, place, counts = np.unique(keys, return_inverse=True, return_counts=True)
    return np.asarray(counts[place])


def _margin(values: Floats, groups: Ints | None) -> float:
    """Student's t times the standard error of the mean, with each group as one draw."""
    freedom = max(held_out.n_draws(len(values), groups) - 1, 1)
    return _student(freedom) * held_out.standard_error(values, groups)


def _student(freedom: int) -> float:
    """The 97.5% point of Student's t, within 0.01."""
    if freedom <= 4:
        return (12.706, 4.303, 3.182, 2.776)[freedom - 1]
    return 1.96 + 2.372 / freedom + 3.3 / freedom**2
