"""Numbers that lie far outside those of training, as they do in another unit.

A model keeps its bins' cuts, and not the extremes of training. So the *width* of the training
values is estimated: the distance between the outer cuts, over the share of rows between them.
A long tail is ordinary, so a single number is judged on a scale of logarithms where it can be.
"""

import numpy as np

from bnc_tools.classifier.variables import Variable
from bnc_tools.tables.arrays import Floats, Ints, Mask

_FAR_FOR_MOST = 3  # widths beyond the outer cuts, on either scale, for over half of the rows
_ENOUGH_ROWS = 10  # for that rule
_FAR_IN_LOGS = 6  # for a single number
_FAR_BELOW_ZERO = 10  # for one that is not above 0, where the cuts are
_FAR_WITHOUT_LOGS = 100  # where they are not


def far_outside(variable: Variable, n_rows: Ints, x: Floats) -> Mask:
    """For a variable of numbers or bins, with `n_rows` in each state. NaN is never far."""
    if len(variable.values) < 2:
        return np.zeros(len(x), dtype=bool)
    low = float(variable.values[0])
    high = float(variable.values[-1])
    ordered = n_rows[: variable.n_ordered]
    share = max(ordered[1:-1].sum(), 1) / ordered.sum() if variable.kind == "bins" else 1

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
