"""Quadratic weighted kappa (Cohen, 1968), as a loss for `bnc_ref.learn`.

python -m experiments.compare --loss examples/kappa.py:kappa --quick
"""

import numpy as np
from numpy.typing import NDArray


def kappa(confusion: NDArray[np.int64]) -> float:
    """1 - kappa, since a loss is minimised: the squared error, over what chance would give."""
    predicted, true = np.indices(confusion.shape)
    weights = (predicted - true) ** 2
    by_chance = np.outer(confusion.sum(axis=1), confusion.sum(axis=0)) / confusion.sum()
    return float((weights * confusion).sum() / (weights * by_chance).sum())
