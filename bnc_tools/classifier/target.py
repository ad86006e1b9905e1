"""The labels that a fit is given, as the network's last node."""

from collections.abc import Collection
from typing import Any, NamedTuple

import numpy as np

from bnc_tools.classifier import sklearn_support
from bnc_tools.tables import labels
from bnc_tools.tables.arrays import Ints
from bnc_tools.tables.notes import warn


class UnusedClassWarning(UserWarning):
    """It matters to scikit-learn's scorers, and so not on the command line."""


class Target(NamedTuple):
    name: str
    classes: list[labels.Label]  # in order
    ordinal: bool
    codes: Ints


def read(y: Any, n_rows: int, class_order: Any, taken_names: Collection[str]) -> Target:
    """Some of these messages are in the words that scikit-learn's own checks look for."""
    if y is None:
        raise ValueError("fit requires y to be passed, but the target y is None")
    if not isinstance(y, list | tuple) and not hasattr(y, "shape"):
        y = np.asarray(y)
    if np.shape(y)[1:] == (1,):
        message = "A column-vector y was passed when a 1d array was expected"
        warn(message, sklearn_support.its_own("DataConversionWarning", UserWarning))
        y = labels.flat(y)
    if len(np.shape(y)) != 1 or len(y) != n_rows:
        raise ValueError(f"y must be one label for each of {n_rows} rows, not {np.shape(y)}")
    found, index = labels.read(y)
    seen = set(found)
    if any(isinstance(v, float) and v % 1 for v in seen) and len(seen) > min(20, n_rows / 2):
        raise ValueError("Unknown label type: the target is continuous; group it into classes")
    if len(seen) < 2:
        raise ValueError(f"learning needs 2 classes, but the rows have {len(seen)} class(es)")

    classes, ordinal = labels.order(found, class_order, y)
    if not ordinal and class_order is None:
        warn(labels.NOMINAL)
    if unused := [label for label in classes if label not in seen]:
        warn(
            f"the class {unused[0]!r} is in the order but not in y. It is among classes_, so "
            "scorers such as neg_log_loss and roc_auc fail or give NaN. Drop it from the order "
            "(in pandas, y.cat.remove_unused_categories()), or give the metric labels=classes_",
            UnusedClassWarning,
        )
    name = getattr(y, "name", None)
    name = name if name and isinstance(name, str) else "class"
    while name in taken_names:
        name += "_"
    return Target(name, classes, ordinal, labels.encode(found, classes)[index])
