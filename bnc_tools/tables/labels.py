"""Class labels, and their order."""

import itertools
import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from decimal import Decimal
from typing import Any, TypeAlias
from unicodedata import normalize

import numpy as np

from bnc_tools.tables import frames, values
from bnc_tools.tables.arrays import Ints
from bnc_tools.tables.values import UNKNOWN

Label: TypeAlias = str | int | float | bool

MAX_CLASSES = 100
_FAR = 3  # a class is far from the others if it lies this many times their span beyond them
NOMINAL = (
    "The classes are nominal, so IM has no error severity (ES). If they have an order, "
    "give it with --order, or in Python with class_order or im_score's labels."
)


class NamedLabels(list[Label]):
    """Labels with their column's name, as a pandas Series has."""

    def __init__(self, name: str, labels: Iterable[Label]) -> None:
        super().__init__(labels)
        self.name = name


def read(y: Any, what: str = "y") -> tuple[list[Label], Ints]:
    """The labels that occur, all text, numbers or booleans, and each row's place among them."""
    if not frames.is_list(y):
        raise ValueError(f"{what} must be a list of labels, not a {type(y).__name__}")
    column = frames.column(flat(y), what, exact=True)
    labels = [_plain(label) for label in column.items]
    if None in labels:
        row = np.isin(column.index, [i for i, x in enumerate(labels) if x is None]).argmax()
        raise ValueError(f"{what} has no label (None or NaN) in row {row}")
    check_kind(labels, what)
    spelling = values.spellings(label for label in labels if isinstance(label, str))
    return [spelling.get(label, label) for label in labels], column.index


def check_kind(labels: list[Label], what: str) -> None:
    if any(isinstance(label, complex) for label in labels):
        raise ValueError(f"Complex data not supported, in {what}")
    kinds = {float if type(label) is int else type(label) for label in labels}
    if not all(issubclass(kind, str | float | bool) for kind in kinds) or len(kinds) > 1:
        found = ", ".join(sorted({type(label).__name__ for label in labels}))
        raise ValueError(f"Unknown label type: {what} must be all text or all numbers, not {found}")
    if kinds == {float} and not all(map(values.is_numeral, labels)):
        raise ValueError(f"{what} holds infinity, or a number too large for a float")


def flat(y: Any) -> Any:
    """A table of one column, as that column."""
    shape = y.shape if hasattr(y, "shape") else np.shape(y[:1])
    return frames.read(y)[1][0] if shape[1:] == (1,) else y


def is_interval(label: object) -> bool:
    """Whether the label is an interval, as `pandas.cut` makes them."""
    return type(label).__name__ == "Interval"


def _plain(label: Any) -> Any:
    if isinstance(label, Decimal):
        return float(label)
    is_text = isinstance(label, bytes) or is_interval(label)
    return values.text(label) or None if is_text else label


def order(
    labels: Sequence[Label], class_order: Any, source: Any = None, known: Collection[Label] = ()
) -> tuple[list[Label], bool]:
    """The classes from first to last, and whether that order means anything.

    It is `class_order`, else that of `source` (an ordered categorical), else that of numbers.
    Two classes are always ordinal, since either order gives the same severities. The `known` ones
    are a model's.
    """
    seen = sorted(set(labels))
    nominal = isinstance(class_order, str)
    if nominal and class_order != "nominal":
        raise ValueError(f"class_order must be a list of labels or 'nominal', not {class_order!r}")
    declared = frames.levels(source) if class_order is None else None if nominal else class_order
    numeric = all(map(values.is_numeral, seen))
    if declared is None:
        _check_apart(seen, known)
        classes = sorted(seen, key=float) if numeric else seen
    else:
        classes = _as_seen(declared, seen)
    if len(classes) > MAX_CLASSES:
        raise ValueError(
            f"there are {len(classes)} classes, and the limit is {MAX_CLASSES}; "
            "a continuous target must be grouped into classes first"
        )
    return classes, not nominal and (declared is not None or numeric or len(classes) <= 2)


def _as_seen(declared: Any, seen: list[Label]) -> list[Label]:
    """The declared order, with each class spelled as the labels spell it."""
    items, index = read(declared, "the class order")
    classes = [items[i] for i in index]
    if len(set(classes)) < len(classes):
        raise ValueError(f"the class order names a class twice: {classes}")
    listed = list(classes)
    exact = set(seen) & set(classes)
    for label, place in zip(seen, values.match(seen, listed), strict=True):
        if place != UNKNOWN and (label in exact or listed[place] not in exact):
            classes[place] = label
    if unlisted := [label for label in seen if label not in classes]:
        message = f"the class order {listed} lacks {', '.join(map(repr, unlisted[:5]))}"
        if set(seen) <= set(range(len(listed))):
            message += "; if a wrapper has encoded the labels, give y and the order as ranks from 0"
        raise ValueError(message)
    classes = [label if label in seen else typed_like(seen[0], label) for label in classes]
    check_kind(classes, "the class order, with the labels,")
    return classes


def _check_apart(labels: list[Label], known: Collection[Label]) -> None:
    """Labels that differ by a slip of typing, or by rounding, would split one class, unless all
    are `known`."""
    first: dict[str, Label] = {}
    for label in labels:
        text = f"{label:.7g}" if isinstance(label, float) and abs(label) < 1e6 else str(label)
        other = first.setdefault(normalize("NFKC", text).casefold().strip().rstrip("."), label)
        if other != label and not (label in known and other in known):
            raise ValueError(
                f"the labels {other!r:.50} and {label!r:.50} are nearly the same. Spell both "
                "alike. If they are two classes, list both in the order, or rename one"
            )


def is_declared(class_order: Any, source: Any) -> bool:
    """Whether an order says what the classes are."""
    return frames.is_list(class_order) or frames.levels(source) is not None


def odd_class(sizes: Mapping[Label, int]) -> tuple[Label, str] | None:
    """Among numbered classes, one that seems to be a slip, a total or a code, and why it does.

    A slip or a total is rare. It is a word, a fraction, or far from the other classes. A code for
    "don't know" is far from them too, and is made of high digits, as 99 is.

    >>> odd_class({1: 40, 2: 40, 3: 1}), odd_class({1: 40, 2: 40, 22: 1})
    (None, (22, 'far from all the others'))
    """
    numbers = sorted(filter(values.is_numeral, sizes), key=float)
    if len(numbers) < 2 or len(sizes) < 3:
        return None
    suspects = [
        ([label for label in sizes if not values.is_numeral(label)], "a word among numbers")
    ]
    suspects.append(([x for x in numbers if float(x) % 1], "a fraction among whole numbers"))
    for inward, n in itertools.product((numbers, numbers[::-1]), (1, 2)):
        x = list(map(float, inward))
        if len(x) >= n + 2 and abs(x[n - 1] - x[n]) > _FAR * abs(x[n] - x[-1]):
            if re.fullmatch("-?[789]+", values.text(x[0])):
                return inward[0], "far from all the others, as a code for a gap is"
            suspects.append((inward[:n], "far from all the others"))
    for odd, why in suspects:
        if odd and values.are_rare(sum(sizes[label] for label in odd), sum(sizes.values())):
            return odd[0], why
    return None


def encode(labels: Sequence[Label], classes: Sequence[Label]) -> Ints:
    code = {label: i for i, label in enumerate(classes)}
    return np.array([code[label] for label in labels], dtype=np.int64)


def typed_like(example: Label, label: Label) -> Label:
    """A number or a boolean, as text or not, in the way that the example is."""
    x = values.number(label)
    if x is None or values.number(example) is None:
        return label
    if isinstance(example, str):
        return values.text(label)
    if isinstance(example, bool) and x in (0, 1):
        return bool(x)
    return (int(x) if x % 1 == 0 else x) if isinstance(label, str | bool) else label
