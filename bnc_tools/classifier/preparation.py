"""A training table, prepared: its typed columns, those in use, its classes, and its groups.
A fit, an evaluation and the signs of a leak all start from `prepare`.

A column counts as row numbers if it has distinct whole numbers that fill half their range (with
up to 16 rows, all of it), or nearly distinct ones under a name like id or caseID. Text counts as an
ID if over nine in ten of its rows differ. Exact copies of a row count once in these tests.
"""

import re
from collections.abc import Collection
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

from bnc_tools.classifier import grouping
from bnc_tools.notes import warn
from bnc_tools.tables import frames, guessing, labels, values
from bnc_tools.tables.arrays import Ints
from bnc_tools.tables.columns import MAX_FEATURES
from bnc_tools.tables.labels import Label
from bnc_tools.tables.schema import Typed

MAX_ROWS_TIMES_CLASSES = 2**25
BY_AN_ARC = "to keep it, require an arc to it from the class, by required= or --require"
_BY_MERGING = "to keep it, merge its values into fewer"


class UnusedClassWarning(UserWarning):
    """The order has a class without rows. That matters to scikit-learn's scorers alone."""


class LeftOutWarning(UserWarning):
    """Some columns are left out. An evaluation says so once, and not for each fold."""


@dataclass(frozen=True)
class Prepared:
    columns: list[Typed]  # all of X
    named: bool  # False if their names are ours: x0, x1, ...
    used: list[Typed]
    left_out: dict[str, str]  # each column without a usable state, and why
    target: str
    classes: list[Label]  # in order
    ordinal: bool
    y: Ints  # each row's place among the classes
    groups: Ints | None  # the user's, or else those of copies
    n_recurring: int  # how many different cases the rows are, if those recur by nature; else 0


def prepare(
    X: Any, y: Any, groups: Ints | None, class_order: object, required: Collection[tuple[str, str]]
) -> Prepared:
    """The table, prepared. A column that a `required` arc names is used, whatever it looks like."""
    keys, given = frames.read(X)
    names = frames.names(keys)
    classes, ordinal, codes = _classes(y, len(given[0]), class_order)
    if len(names) > MAX_FEATURES:
        raise ValueError(f"there are {len(names)} columns, and the limit is {MAX_FEATURES}")
    if len(y) * len(classes) > MAX_ROWS_TIMES_CLASSES:
        raise ValueError(f"a fit takes rows x classes up to 2^25, not {len(y)} x {len(classes)}")
    target = getattr(y, "name", None)
    target = target if target and isinstance(target, str) else "class"
    while target in names:
        target += "_"

    is_typed = isinstance(given[0], Typed)
    columns = given if is_typed else guessing.typed(list(map(frames.column, given, names)))
    kept = {names[i] for arc in required for i in values.match(arc, names) if i != values.UNKNOWN}
    left_out = _ids([column for column in columns if column.name not in kept], columns, codes)
    features = [column for column in columns if column.name not in left_out]
    n_cases = 0
    if groups is None:
        groups, n_cases = grouping.infer([column.index for column in features], codes)
        if groups is not None:
            warn(
                f"the {len(y)} rows seem to be copies of {groups.max() + 1}, so each row's copies "
                "stay in one fold and count once. If all are separate cases, give --independent, "
                "or in Python groups=range(len(y))"
            )
    left_out |= {own.name: why for own in features if (why := _why_stateless(own, groups))}
    left_out = {name: left_out[name] for name in names if name in left_out}
    if left_out:
        reasons = ", ".join(f"{name!r} ({why})" for name, why in left_out.items())
        warn(f"left out {reasons}", LeftOutWarning)
    used = [column for column in columns if column.name in kept or column.name not in left_out]
    return Prepared(
        columns=columns,
        named=frames.are_named(keys),
        used=used,
        left_out=left_out,
        target=target,
        classes=classes,
        ordinal=ordinal,
        y=codes,
        groups=groups,
        n_recurring=n_cases,
    )


def _classes(y: Any, n_rows: int, class_order: object) -> tuple[list[Label], bool, Ints]:
    """The classes in order, whether that order counts, and each row's place in it.
    Some of these messages are in the words that scikit-learn's own checks look for."""
    if len(y) != n_rows:
        raise ValueError(f"y must be one label for each of {n_rows} rows, not {len(y)}")
    found, index = labels.read(y)
    seen = set(found)
    if any(isinstance(v, float) and v % 1 for v in seen) and len(seen) > min(20, n_rows / 2):
        raise ValueError("Unknown label type: the target is continuous; group it into classes")
    if len(seen) < 2:
        raise ValueError(f"learning needs 2 classes, but the rows have {len(seen)} class(es)")

    classes, ordinal = labels.order(found, class_order, y)
    codes = labels.encode(found, classes)[index]
    if class_order is None and not labels.is_declared(class_order, y):
        if len(seen) > max(20, n_rows / 2) and all(map(values.is_numeral, seen)):
            raise ValueError(
                f"the target has {len(seen)} numbers in {n_rows} rows, so it seems to be "
                "continuous; group it into classes, or if these are classes, give their order"
            )
        if odd := labels.odd_class(dict(zip(classes, np.bincount(codes).tolist(), strict=True))):
            label, why = odd
            row = np.argmax(codes == classes.index(label))
            raise ValueError(
                f"row {row} has the class {label!r:.50}, which is {why}; correct it, or if it is a "
                "class, give class_order"
            )
    if unused := [label for label in classes if label not in seen]:
        warn(
            f"the class {unused[0]!r} is in the order but not in y. It is among classes_, so "
            "scorers such as neg_log_loss and roc_auc fail or give NaN. Drop it from the order "
            "(in pandas, y.cat.remove_unused_categories()), or give the metric labels=classes_",
            UnusedClassWarning,
        )
    return classes, ordinal, codes


def _ids(suspects: list[Typed], columns: list[Typed], y: Ints) -> dict[str, str]:
    """The suspects that tell rows apart and nothing more, each with the reason."""

    @cache
    def unrepeated() -> Ints:
        """The rows that are no copy of an earlier one, as oversampling makes them."""
        indexes = [column.index for column in columns if len(column.values) > 1]
        if len(indexes) < 2:  # a single column cannot show that a row is a copy
            return np.arange(len(y))
        return grouping.first_rows(grouping.number_rows([y, *indexes]))

    found = {}
    for column in suspects:
        own = column.schema
        if own.is_text or (own.kind == "numbers" and not (column.values % 1 > 0).any()):
            why = _why_id(column)
            if not why and np.median(np.bincount(column.index)) == 1:
                why = _why_id(column.take(unrepeated()))
            if why:
                found[column.name] = why
    return found


def _why_id(column: Typed) -> str | None:
    is_known = ~values.are_gaps(column.values)
    seen = column.values[is_known]
    n = is_known[column.index].sum()
    if n < 5 or len(seen) <= 0.9 * n:
        return None
    if column.schema.is_text:
        return f"an ID or free text: nearly every value differs; {_BY_MERGING}"
    span = seen[-1] - seen[0] + 1  # twice the rows leaves room for a sample of the rows
    counts_rows = len(seen) == n and span <= (2 * n if n > 16 else n)
    if counts_rows or is_named_like_an_id(column.name):
        return f"an ID or a row number; {BY_AN_ARC}"
    return None


def _why_stateless(column: Typed, groups: Ints | None) -> str | None:
    """Why a column has no usable state, if it has none. A rare value is no evidence. A rare number
    has neighbours, unless all the others are equal."""
    is_gap = values.are_gaps(column.values)
    if len(is_gap) == 1:
        return "empty" if is_gap[0] else "constant"
    if column.schema.is_text:
        is_stateless = (is_gap | grouping.are_rare(column.index, groups)).all()
        why = f"no value has over two rows, or two groups of rows; {_BY_MERGING}"
    else:
        differs = column.index != np.bincount(column.index).argmax()
        is_stateless = grouping.are_rare(differs.astype(np.int64), groups)[1]
        why = "constant but for two rows, or two groups of rows; to keep it, give more rows"
    return why if is_stateless else None


def is_named_like_an_id(name: str) -> bool:
    return bool(re.search(r"(?i:(^|[\W_])id)$|[a-z]I[dD]$", name))
