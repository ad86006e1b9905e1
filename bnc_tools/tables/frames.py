"""Arrays, lists and pandas, polars or Arrow frames, as plain columns. None of those is imported."""

import numbers
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence, Set
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bnc_tools.tables import values
from bnc_tools.tables.arrays import Ints
from bnc_tools.tables.columns import MAX_FEATURES, Column, Declared, distinct

_FLOAT32 = ("float32", "float", "float[pyarrow]")  # in pandas and polars, and in Arrow


def read(X: Any) -> tuple[Sequence[object], list[Any]]:
    """The columns' labels, and the columns. If X has no labels, they are a range."""
    labels: Sequence[object]
    if hasattr(X, "toarray"):
        if (width := X.shape[-1]) > MAX_FEATURES:
            raise ValueError(f"the sparse X has {width} columns, and the limit is {MAX_FEATURES}")
        X = X.toarray()
    if type(X).__name__ == "LazyFrame":
        raise TypeError("a lazy frame is not supported; pass X.collect()")
    if isinstance(X, Iterator):  # such as pandas' `itertuples`
        X = list(X)
    if isinstance(X, list | tuple) and X and all(map(_has_names, X)):
        rows = [row._asdict() if hasattr(row, "_asdict") else dict(row) for row in X]
        X = {k: [row.get(k) for row in rows] for k in dict.fromkeys(k for row in rows for k in row)}
    if isinstance(X, Mapping):
        labels = list(X)
        columns = list(X.values())
    elif hasattr(X, "iloc") and hasattr(X, "columns"):
        labels = list(X.columns)
        columns = [X.iloc[:, i] for i in range(len(X.columns))]
    elif labels := _field_names(X):
        columns = [X[label] for label in labels]
    else:
        columns = list(_array(X).T)
        labels = range(len(columns))
    if not all(map(is_list, columns)):
        raise ValueError("each column of X must be a list of values; put a single row in a list")
    if len(lengths := sorted({len(column) for column in columns})) > 1:
        raise ValueError(f"the columns of X differ in length: {lengths}")
    if not columns:
        shape = (len(X), 0)
        raise ValueError(f"X has 0 feature(s) (shape={shape}) while a minimum of 1 is required.")
    if twice := [name for name, count in Counter(names(labels)).items() if count > 1]:
        raise ValueError(f"X has more than one column named {twice[0]!r}")
    return labels, columns


def are_named(labels: Sequence[object]) -> bool:
    return not all(isinstance(label, numbers.Integral) for label in labels)


def names(labels: Sequence[object]) -> list[str]:
    """The columns' names. If all labels are whole numbers, those are x0, x1 and so on."""
    if not are_named(labels):
        return [f"x{label}" for label in labels]
    return [values.text(label) if isinstance(label, bytes) else str(label) for label in labels]


def is_list(items: object) -> bool:
    """Whether it gives the same items in the same order every time, and they are no mere keys."""
    return hasattr(items, "__len__") and not isinstance(items, str | bytes | Mapping | Set)


def check_order(**given: Any) -> None:
    """Rows are paired by position. Refuse two pandas indexes that hold the same labels in
    different orders, as they do when just one of the two was shuffled or sorted."""
    inputs = dict(given)
    for name, rows in given.items():
        if isinstance(rows, Mapping):
            inputs |= {f"{name}[{key!r}]": column for key, column in rows.items()}
    indexes: dict[str, Any] = {}  # each different one
    for name, rows in inputs.items():
        if not hasattr(rows, "iloc") or any(map(rows.index.equals, indexes.values())):
            continue
        for other, index in indexes.items():
            if _are_out_of_step(*(list(map(values.plain, own)) for own in (index, rows.index))):
                raise ValueError(
                    f"the indexes of {other} and {name} hold the same labels in different orders. "
                    "To pair the rows by label, sort both by the index. To pair them by position, "
                    f"as permutation_test_score means to, reset both, or pass {name}.to_numpy()"
                )
        indexes[name] = rows.index


def _are_out_of_step(a: list[Any], b: list[Any]) -> bool:
    """Whether two indexes have the same labels, or nine in ten of them, in another order. An index
    that was reset shares many labels with any other by chance, so it must share all. If both were
    shuffled together after that, their row numbers still rise and fall together."""
    are_numbered = all(isinstance(label, int) for label in a + b)
    if are_numbered and np.array_equal(np.argsort(a), np.argsort(b)):
        return False
    shared = set(a) & set(b)
    is_reset = list(range(len(a))) in (a, b)
    are_alike = Counter(a) == Counter(b) or (not is_reset and len(shared) >= 0.9 * len(a))
    return are_alike and [k for k in a if k in shared] != [k for k in b if k in shared]


def _has_names(row: object) -> bool:
    """Whether a row names its cells, as a dict and pandas' `itertuples` and `iterrows` do."""
    return hasattr(row, "keys") or hasattr(row, "_asdict")


def _field_names(X: Any) -> list[str]:
    """The names in a polars or Arrow table, or in numpy records such as SciPy reads from ARFF."""
    if isinstance(X, np.ndarray):
        return list(X.dtype.names or ())
    return list(getattr(X, "column_names", getattr(X, "columns", ())))


def _array(X: Any) -> NDArray[np.generic]:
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


def column(given: Any, name: str, *, exact: bool = False) -> Column:
    """One column of any library, as cells. Unless `exact`, a float32's 0.1 becomes 0.1."""
    if isinstance(given, Column):
        return given
    dtype = getattr(given, "dtype", getattr(given, "type", None))
    kind = dtype.kind if isinstance(dtype, np.dtype) else "O"
    if kind == "c":
        raise ValueError(f"Complex data not supported, in {name!r}")
    if kind in "biufmM" and not np.ma.is_masked(given):
        seen, index = np.unique(np.asarray(given), return_inverse=True)
        seen = values.narrowed(seen) if kind == "f" and not exact else seen
        items = list(seen) if kind in "mM" else seen.tolist()
    else:
        items, index = _distinct(given)
    if kind in "UST":
        items = [None if values.text(item).lower() == "nan" else item for item in items]
    items = [x if type(x) in (int, float) and x == x else values.plain(x) for x in items]
    if kind == "O" and not exact:
        floats = [i for i, item in enumerate(items) if type(item) is float]
        width = np.float32 if str(dtype).lower() in _FLOAT32 else np.float64
        narrow = values.narrowed(np.array([items[i] for i in floats], dtype=width))
        for i, x in zip(floats, narrow, strict=True):
            items[i] = float(x)
    declared: Declared = "untyped" if kind in "UST" else "objects"
    if str(dtype).lower().startswith(("categor", "dictionary")):
        declared = "text"
    return Column(name, items, index, declared, levels=levels(given))


def levels(source: Any) -> list[Any] | None:
    """The levels of an ordered categorical of pandas, polars or Arrow, or else None."""
    dtype: Any = getattr(source, "dtype", None)
    if hasattr(dtype, "pyarrow_dtype"):
        source = source.array.__arrow_array__()
    if getattr(getattr(source, "type", None), "ordered", False):
        chunks = getattr(source, "chunks", [source])
        return list({str(x): x for chunk in chunks for x in chunk.dictionary.to_pylist()}.values())
    is_ordered = getattr(dtype, "ordered", type(dtype).__name__ == "Enum")
    return list(dtype.categories) if is_ordered else None


def _distinct(given: Any) -> tuple[list[object], Ints]:
    """Each different value, and each row's place. True and 1 differ, though Python equates them."""
    for method in ("to_pylist", "to_list", "tolist"):
        if hasattr(given, method):
            given = getattr(given, method)()
            break
    if set(map(type, given)) <= {str, float, type(None)}:
        return distinct(given)
    try:
        keys, index = distinct(list(zip(map(type, given), given, strict=True)))
    except TypeError:  # a list or a dict in a cell
        return list(given), np.arange(len(given))
    return [item for _, item in keys], index
