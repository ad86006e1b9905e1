"""Demsar's tests. `losses` has a row for each database and a column for each learner."""

import itertools
import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy import stats

from bnc_tools.tables.arrays import Floats


class Duel(NamedTuple):
    """On how many databases the first learner is better, and worse; and the two-sided p."""

    won: int
    lost: int
    p: float


def mean_ranks(losses: Floats) -> Floats:
    """1 is best. Means that differ only by rounding are tied."""
    return np.asarray(stats.rankdata(np.round(losses, 10), axis=1).mean(axis=0))


def friedman_p(losses: Floats) -> float:
    rounded = np.round(losses, 10)
    return (
        float(stats.friedmanchisquare(*rounded.T).pvalue) if np.ptp(rounded, axis=1).any() else 1.0
    )


def critical_difference(n_databases: int, n_learners: int) -> float:
    """Nemenyi's, between two mean ranks, at the level 0.05."""
    q = stats.studentized_range.ppf(0.95, n_learners, np.inf) / math.sqrt(2)
    return float(q * math.sqrt(n_learners * (n_learners + 1) / (6 * n_databases)))


def nemenyi(losses: Floats) -> list[tuple[int, int]]:
    """Each (better, worse) pair of learners, if Friedman's test finds any difference."""
    ranks, gap = mean_ranks(losses), critical_difference(*np.shape(losses))
    pairs = itertools.permutations(range(len(ranks)), 2) if friedman_p(losses) < 0.05 else ()
    return [(i, j) for i, j in pairs if ranks[j] - ranks[i] > gap]


def wilcoxon(a: ArrayLike, b: ArrayLike) -> Duel:
    """Tied databases are ranked too, and their ranks are split evenly between the two sides. If
    there is an odd number of them, one is left out (Demsar, 2006, Sect. 3.1.3)."""
    lead = np.round(np.subtract(b, a), 10)
    n_tied = int((lead == 0).sum())
    ranked = np.append(lead[lead != 0], np.zeros(n_tied - n_tied % 2))
    p = float(stats.wilcoxon(ranked, zero_method="zsplit").pvalue) if lead.any() else 1.0
    return Duel(int((lead > 0).sum()), int((lead < 0).sum()), p)
