"""Arrays, lists and pandas or polars frames, as plain columns. Neither library is imported."""

import numbers
from collections import Counter
from collections.abc import Mapping, Sequence
from decimal import Decimal
from typing import Any

import numpy as np
from numpy.typing import NDArray

Values = NDArray[Any]  # a column: floats with NaN for a gap, or str objects with None


def read(X: Any) -> tuple[list[str] | None, list[Any]]:
    """The columns' names, if all are text, and the columns as they were given."""
    if hasattr(X, "toarray"):
        raise TypeError("sparse matrices are not supported; pass X.toarray()")
    if isinstance(X, list | tuple) and X and all(isinstance(row, Mapping) for row in X):
        X = {name: [row.get(name) for row in X] for name in dict.fromkeys(k for r in X for k in r)}
    if isinstance(X, Mapping):
        names, columns = list(X), list(X.values())
    elif hasattr(X, "columns"):
        names = list(X.columns)
        columns = [X.iloc[:, i] if hasattr(X, "iloc") else X[name] for i, name in enumerate(names)]
    else:
        names, columns = [None], list(_array(X).T)
    if any(isinstance(column, str) or not hasattr(column, "__len__") for column in columns):
        raise ValueError("each column of X must be a list of values; put a single row in a list")
    lengths = sorted({len(column) for column in columns})
    if len(lengths) > 1:
        raise ValueError(f"the columns of X differ in length: {lengths}")
    if not columns:
        shape = (len(X), 0)
        raise ValueError(f"X has 0 feature(s) (shape={shape}) while a minimum of 1 is required.")
    if not all(isinstance(name, str) for name in names):
        return None, columns
    if twice := [name for name, count in Counter(names).items() if count > 1]:
        raise ValueError(f"X has more than one column named {twice[0]!r}")
    return list(map(str, names)), columns


def _array(X: Any) -> NDArray[Any]:
    if isinstance(X, list | tuple):
        widths = [len(row) if hasattr(row, "__len__") else None for row in X]
        if ragged := [i for i, width in enumerate(widths) if width != widths[0]]:
            raise ValueError(f"row {ragged[0]} of X is not as long as row 0")
    array = np.array(X, dtype=object) if isinstance(X, list | tuple) else np.asarray(X)
    if np.ma.is_masked(X):
        array = np.where(X.mask, np.array(None), array)
    if array.ndim != 2:
        raise ValueError(
            f"X must have shape (rows, columns), not {array.shape}. "
            "Reshape your data: a single row goes in a list of its own."
        )
    return array


def values(column: Any, name: str) -> Values:
    """Numbers if every value is one, and the column is not categorical; otherwise text."""
    kind = getattr(getattr(column, "dtype", None), "kind", None)
    if kind == "c":
        raise ValueError(f"Complex data not supported, in column {name!r}")
    if isinstance(column, np.ndarray) and kind in ("i", "u", "f"):
        floats = column.astype(np.float64)
    else:
        items = to_list(column)
        if kind == "U":  # numpy turns a mixed table's numbers into text
            items = [float(item) if item and item.lower() == "nan" else item for item in items]
        numeric = is_numeral if kind == "U" else is_number
        categorical = str(getattr(column, "dtype", "")).lower().startswith("categor")
        if categorical or not all(item is None or numeric(item) for item in items):
            return as_text(to_list(items))
        floats = np.array([np.nan if item is None else float(item) for item in items])
    if np.isinf(floats).any():
        raise ValueError(f"column {name!r} holds infinity, in row {np.isinf(floats).argmax()}")
    return floats


def to_list(column: Any) -> list[Any]:
    """Python's own objects, with None for each kind of gap."""
    if isinstance(column, np.ndarray) and column.dtype.kind not in "mM":
        column = column.tolist()
    items = column.to_list() if hasattr(column, "to_list") else column
    items = [v.item() if isinstance(v, np.number | np.bool_ | np.str_) else v for v in items]
    return [None if _is_gap(item) else item for item in items]


def _is_gap(item: Any) -> bool:
    try:
        return bool(item != item or item == "")  # NaN and NaT differ from themselves
    except TypeError:  # pandas.NA
        return True


def is_number(item: Any) -> bool:
    return type(item) is float or (
        isinstance(item, numbers.Real | Decimal) and not isinstance(item, bool)
    )


def is_numeral(item: Any) -> bool:
    """A number, or the text of one."""
    try:
        return not isinstance(item, bool) and "_" not in str(item) and not np.isinf(float(item))
    except (TypeError, ValueError):
        return False


def as_text(items: Sequence[Any]) -> Values:
    return np.array([None if item is None else text(item) for item in items], dtype=object)


def text(item: Any) -> str:
    """The same text for 2 and 2.0."""
    return str(item).removesuffix(".0") if isinstance(item, float) else str(item)
