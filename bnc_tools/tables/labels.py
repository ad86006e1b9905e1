"""Class labels and their order."""

from collections.abc import Sequence
from decimal import Decimal
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bnc_ref import measures
from bnc_tools.tables import frames

MAX_CLASSES = 100
NOMINAL = (
    "The classes are nominal, so IM has no error severity (ES). "
    "If they have an order, give it with --order, or class_order in Python."
)


def read(y: Any, what: str = "y") -> list[Any]:
    """Labels as Python's own text, numbers or booleans, all of one kind."""
    if not frames.is_list(y):
        raise ValueError(f"{what} must be a list of labels, not a {type(y).__name__}")
    labels = [_plain(label) for label in frames.to_list(flat(y))]
    if None in labels:
        raise ValueError(f"{what} has no label (None or NaN) in row {labels.index(None)}")
    if any(isinstance(label, complex) for label in labels):
        raise ValueError(f"Complex data not supported, in {what}")
    kinds = {float if type(label) is int else type(label) for label in labels}
    if not all(issubclass(kind, str | float | bool) for kind in kinds) or len(kinds) > 1:
        found = ", ".join(sorted({type(label).__name__ for label in labels}))
        raise ValueError(f"Unknown label type: {what} must be all text or all numbers, not {found}")
    if kinds == {float} and not np.isfinite(np.array(labels, dtype=float)).all():
        raise ValueError(f"{what} holds infinity")
    return labels


def flat(y: Any) -> Any:
    """A table of one column, as that column."""
    shape = y.shape if hasattr(y, "shape") else np.shape(y[:1])
    return frames.read(y)[2][0] if shape[1:] == (1,) else y


def _plain(label: Any) -> Any:
    if isinstance(label, Decimal):
        return float(label)
    return str(label) if type(label).__name__ == "Interval" else label  # of pandas.cut


def order(labels: Sequence[Any], class_order: Any, source: Any = None) -> tuple[list[Any], bool]:
    """The classes from first to last, and whether that order means anything.

    It is `class_order`, else that of `source` (an ordered categorical), else that of numbers.
    Two classes are always ordinal, since either order gives the same severities.
    """
    seen = sorted(set(labels))
    nominal = isinstance(class_order, str)
    if nominal and class_order != "nominal":
        raise ValueError(f"class_order must be a list of labels or 'nominal', not {class_order!r}")
    declared = _categories(source) if class_order is None else None if nominal else class_order
    numeric = all(map(frames.is_numeral, seen))
    if declared is None:
        classes = sorted(seen, key=float) if numeric else seen
    else:
        own = {label: label for label in seen}  # so that the order 1.0, 2.0 keeps the labels 1, 2
        classes = [own.get(label, label) for label in read(declared, "the class order")]
        if len(set(classes)) < len(classes):
            raise ValueError(f"the class order names a class twice: {classes}")
        if unlisted := sorted(set(seen) - set(classes)):
            message = f"the class order {classes} lacks {', '.join(map(repr, unlisted[:5]))}"
            if any(isinstance(c, str) for c in classes) and not isinstance(unlisted[0], str):
                message += "; if a wrapper has encoded the labels, give y as their ranks instead"
            raise ValueError(message)
    if len(classes) > MAX_CLASSES:
        raise ValueError(
            f"there are {len(classes)} classes, and the limit is {MAX_CLASSES}; "
            "a continuous target must be grouped into classes first"
        )
    return classes, not nominal and (declared is not None or numeric or len(classes) <= 2)


def _categories(source: Any) -> list[Any] | None:
    dtype = getattr(source, "dtype", None)
    if getattr(dtype, "ordered", type(dtype).__name__ == "Enum"):  # pandas, or polars
        return frames.to_list(dtype.categories)  # type: ignore[union-attr]
    return None


def encode(labels: Sequence[Any], classes: Sequence[Any]) -> NDArray[np.int64]:
    code = {label: i for i, label in enumerate(classes)}
    return np.array([code[label] for label in labels], dtype=np.int64)


def confusion(true: Sequence[Any], predicted: Sequence[Any], classes: Sequence[Any]) -> Any:
    return measures.confusion_matrix(
        encode(true, classes), encode(predicted, classes), len(classes)
    )
