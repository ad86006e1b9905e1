"""Arrays, lists and pandas or polars frames, as plain columns. Neither library is imported."""

import numbers
from collections import Counter
from collections.abc import Mapping, Set
from decimal import Decimal
from typing import Any

import numpy as np
from numpy.typing import NDArray

Values = NDArray[Any]  # a column: floats with NaN for a gap, or str objects with None


def read(X: Any) -> tuple[list[str], bool, list[Any]]:
    """The columns' names, whether those are the user's (else x0, x1, ...), and the columns."""
    if hasattr(X, "toarray"):
        raise TypeError("sparse matrices are not supported; pass X.toarray()")
    if type(X).__name__ == "LazyFrame":
        raise TypeError("a lazy frame is not supported; pass X.collect()")
    if isinstance(X, list | tuple) and X and all(isinstance(row, Mapping) for row in X):
        X = {name: [row.get(name) for row in X] for name in dict.fromkeys(k for r in X for k in r)}
    if isinstance(X, Mapping):
        keys, columns = list(X), list(X.values())
    elif hasattr(X, "columns"):
        keys = list(X.columns)
        columns = [X.iloc[:, i] if hasattr(X, "iloc") else X[key] for i, key in enumerate(keys)]
    else:
        columns = list(_array(X).T)
        keys = list(range(len(columns)))
    if not all(map(is_list, columns)):
        raise ValueError("each column of X must be a list of values; put a single row in a list")
    if len(lengths := sorted({len(column) for column in columns})) > 1:
        raise ValueError(f"the columns of X differ in length: {lengths}")
    if not columns:
        shape = (len(X), 0)
        raise ValueError(f"X has 0 feature(s) (shape={shape}) while a minimum of 1 is required.")
    named = not all(isinstance(key, numbers.Integral) for key in keys)
    names = [str(key) if named else f"x{key}" for key in keys]
    if twice := [name for name, count in Counter(names).items() if count > 1]:
        raise ValueError(f"X has more than one column named {twice[0]!r}")
    return names, named, columns


def is_list(items: Any) -> bool:
    """Whether it gives the same items in the same order every time, and they are no mere keys."""
    return hasattr(items, "__len__") and not isinstance(items, str | Mapping | Set)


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


def values(column: Any, name: str, is_text: bool = False) -> Values:
    """Numbers if every value is one, and the column is not categorical; otherwise text."""
    kind = getattr(getattr(column, "dtype", None), "kind", None)
    if kind == "c":
        raise ValueError(f"Complex data not supported, in column {name!r}")
    if isinstance(column, np.ndarray) and kind in ("i", "u", "f") and not is_text:
        floats = column.astype(np.float64)
    else:
        items = to_list(column)
        if kind == "U":  # numpy turns a mixed table's numbers into text
            items = [float(item) if item and item.lower() == "nan" else item for item in items]
        numeric = is_numeral if kind == "U" else is_number
        categorical = str(getattr(column, "dtype", "")).lower().startswith("categor")
        if is_text or categorical or not all(item is None or numeric(item) for item in items):
            return np.array([v if v is None else text(v) for v in to_list(items)], dtype=object)
        floats = np.array([np.nan if item is None else float(item) for item in items])
    if str(getattr(column, "dtype", "")).lower() == "float32":  # so that its 0.1 is float64's
        seen, index = np.unique(floats.astype(np.float32), return_inverse=True)
        floats = seen.astype(str).astype(np.float64)[index]
    if np.isinf(floats).any():
        raise ValueError(f"column {name!r} holds infinity, in row {np.isinf(floats).argmax()}")
    return floats


def to_list(column: Any) -> list[Any]:
    """Python's own objects, with None for each kind of gap."""
    if isinstance(column, np.ndarray) and column.dtype.kind != "M":
        column = column.tolist()
    items = column.to_list() if hasattr(column, "to_list") else column
    items = [v.astype("M8[us]") if isinstance(v, np.datetime64) else v for v in items]
    items = [v.item() if isinstance(v, np.generic) else v for v in items]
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


def text(item: Any) -> str:
    """The same text for 2 and 2.0."""
    return str(item).removesuffix(".0") if isinstance(item, float) else str(item)
