"""What each column tells about the class, beside all the others."""

from collections.abc import Sequence

import numpy as np

from bnc_ref import Network
from bnc_tools.classifier import folds, inference
from bnc_tools.tables.arrays import Floats, Ints

MAX_ROWS = 2000


def importances(network: Network, codes: Ints, names: Sequence[str]) -> Floats:
    """For each feature, the information about the class that is lost when it alone is unknown:
    the mean Kullback-Leibler divergence of the two posteriors."""
    codes = codes[folds.even_sample(np.arange(len(codes)), len(codes), MAX_ROWS)]
    full = network.predict_proba(codes)
    lost = np.zeros(codes.shape[1])
    for i, without in inference.without_each(network, codes, names):
        ratio = np.maximum(full, 1e-300) / np.maximum(without, 1e-300)
        lost[i] = (full * np.log(ratio)).sum(axis=1).mean()
    return np.where(lost > 1e-14, lost, 0.0)  # less is rounding


def rises(network: Network, codes: Ints, y: Ints, names: Sequence[str]) -> Floats:
    """For each row and feature, how much the row's log loss rises when that value is unknown."""

    def losses(posterior: Floats) -> Floats:
        return np.asarray(-np.log(posterior[np.arange(len(y)), y] + 1e-15))

    with_all = losses(inference.posterior(network, codes, names))
    found = np.zeros(codes.shape)
    for i, without in inference.without_each(network, codes, names):
        found[:, i] = losses(without) - with_all
    return np.nan_to_num(found)  # where the value cannot be summed out
