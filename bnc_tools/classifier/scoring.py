"""IM as an ordinary metric of labels, and as a scikit-learn scorer."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bnc_ref import measures
from bnc_tools.classifier import sklearn_support
from bnc_tools.classifier.sklearn_support import Request
from bnc_tools.tables import frames, values
from bnc_tools.tables import labels as label_rules
from bnc_tools.tables.notes import warn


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
    frames.doubt_order(y_true=y_true, y_pred=y_pred, sample_weight=sample_weight)
    return _im(y_true, y_pred, labels, sample_weight, alpha)


def _im(y_true: Any, y_pred: Any, order: Any, weight: Any, alpha: float, more: Any = ()) -> float:
    paired = label_rules.pair(y_true, y_pred, order, more)
    paired.warn_of_mismatch()
    if not paired.ordinal and order is None:
        warn(label_rules.NOMINAL)
    confusion = np.pad(paired.confusion(weight), (0, len(paired.classes) < 2))  # at least 2 x 2
    return float(measures.im_alpha(confusion, alpha, ordinal=paired.ordinal))


def im_scorer(class_order: Sequence[Any] | str | None = None) -> Any:
    """A scikit-learn `scoring` for any classifier: minus IM, in nats, so that higher is better.

    `class_order` is as in `BNClassifier`. The scorer takes `sample_weight`.
    """
    return _Scorer(class_order)


@dataclass
class _Scorer:
    class_order: object
    weight_request: Request = None

    def __call__(self, estimator: Any, X: Any, y: Any, sample_weight: Any = None) -> float:
        order = _own_order(estimator) if self.class_order is None else self.class_order
        frames.doubt_order(X=X, y=y, sample_weight=sample_weight)
        classes = getattr(estimator, "classes_", ())
        return -_im(y, estimator.predict(X), order, sample_weight, 1, classes)

    def set_score_request(self, *, sample_weight: Request) -> "_Scorer":
        self.weight_request = sample_weight
        return self

    def get_metadata_routing(self) -> Any:
        return sklearn_support.routing(
            "im_scorer", {"score": {"sample_weight": self.weight_request}}
        )

    # scikit-learn's wrappers expect these of a scorer too: a search with several scorers asks the
    # first, and TunedThresholdClassifierCV the others.

    def _accept_sample_weight(self) -> bool:
        return True

    _get_metadata_request = get_metadata_routing
    _score_func = staticmethod(im_score)
    _sign = -1

    @property
    def _kwargs(self) -> dict[str, object]:
        return {"labels": self.class_order}


def _own_order(estimator: Any) -> object:
    """That of a BNClassifier with text labels, alone or at the end of a pipeline or search."""
    if hasattr(estimator, "steps"):
        return _own_order(estimator[-1])
    if hasattr(estimator, "best_estimator_"):
        return _own_order(estimator.best_estimator_)
    fitted = getattr(estimator, "class_order_", None)
    given = getattr(estimator, "class_order", None)
    return fitted if given is None and fitted and not values.is_numeral(fitted[0]) else given
