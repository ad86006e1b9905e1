"""IM as a scikit-learn scorer."""

import warnings
from collections.abc import Sequence
from functools import partial
from typing import Any

from bnc_ref import measures
from bnc_tools.tables import frames, labels


def im_scorer(class_order: Sequence[Any] | str | None = None) -> Any:
    """A scikit-learn `scoring` for any classifier: minus IM, in nats, so that higher is better.

    `class_order` is as in `BNClassifier`.
    """
    return partial(_minus_im, class_order)


def _minus_im(class_order: Any, estimator: Any, X: Any, y: Any) -> float:
    true, predicted = labels.read(y), labels.read(estimator.predict(X), "the prediction")
    if class_order is None:
        class_order = _own_order(estimator)
    known = [*true, *predicted, *getattr(estimator, "classes_", [])]
    known = labels.read(known, "y with the predictions")
    classes, ordinal = labels.order(known, class_order, labels.flat(y))
    if not ordinal and class_order is None:
        warnings.warn(labels.NOMINAL, stacklevel=2)
    return -float(measures.im(labels.confusion(true, predicted, classes), ordinal=ordinal))


def _own_order(estimator: Any) -> Any:
    """That of a BNClassifier with text labels, alone or at the end of a pipeline or search."""
    if hasattr(estimator, "best_estimator_") or hasattr(estimator, "steps"):
        return _own_order(
            estimator[-1] if hasattr(estimator, "steps") else estimator.best_estimator_
        )
    fitted, given = (getattr(estimator, name, None) for name in ("class_order_", "class_order"))
    return fitted if given is None and fitted and not frames.is_numeral(fitted[0]) else given
