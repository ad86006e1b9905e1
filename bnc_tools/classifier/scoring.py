"""IM as an ordinary metric of labels, and as a scikit-learn scorer."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bnc_ref import measures
from bnc_tools.notes import warn
from bnc_tools.tables import frames, pairing
from bnc_tools.tables.labels import NOMINAL


def im_score(
    y_true: Any,
    y_pred: Any,
    *,
    labels: Sequence[Any] | NDArray[Any] | str | None = None,
    sample_weight: Any = None,
    alpha: float = 1,
) -> float:
    """IM_alpha of some predictions, in nats. Lower is better, and alpha = 1 is plain IM.

    `labels` is the classes from lowest to highest, or "nominal". By default it is the order of an
    ordered categorical `y_true`, or that of numbers; other text is nominal, with a warning.

    >>> round(im_score(["low", "high"], ["low", "high"], labels=["low", "medium", "high"]), 3)
    -0.693
    """
    frames.check_order(y_true=y_true, y_pred=y_pred, sample_weight=sample_weight)
    paired = pairing.pair(y_true, y_pred, labels)
    if paired.mismatch:
        warn(paired.mismatch)
    if not paired.ordinal and labels is None:
        warn(NOMINAL)
    confusion = np.pad(paired.confusion(sample_weight), (0, len(paired.classes) < 2))  # 2 x 2
    return float(measures.im_alpha(confusion, alpha, ordinal=paired.ordinal))


def im_scorer(class_order: Sequence[Any] | str | None = None) -> Any:
    """A scikit-learn `scoring` for any classifier: minus IM, in nats, so that higher is better.

    `class_order` is `im_score`'s `labels`. The scorer takes `sample_weight`.
    """
    from sklearn.metrics import make_scorer

    return make_scorer(_im_in_order, greater_is_better=False, class_order=class_order)


def _im_in_order(y_true: Any, y_pred: Any, *, class_order: Any, sample_weight: Any = None) -> float:
    """`LogisticRegressionCV` would put its own sorted classes in an argument called `labels`."""
    return im_score(y_true, y_pred, labels=class_order, sample_weight=sample_weight)
