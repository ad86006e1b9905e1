"""Class labels, their order, and the confusion matrix of two lists of them."""

import itertools
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Any, TypeAlias
from unicodedata import normalize

import numpy as np

from bnc_tools.tables import frames, values
from bnc_tools.tables.arrays import Floats, Ints
from bnc_tools.tables.values import UNKNOWN

Label: TypeAlias = str | int | float | bool

MAX_CLASSES = 100
_FAR = 3  # times the span of the other classes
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
    _check_kind(labels, what)
    spelling = values.spellings(label for label in labels if isinstance(label, str))
    return [spelling.get(label, label) for label in labels], column.index


def _check_kind(labels: list[Label], what: str) -> None:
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
    """As `pandas.cut` makes them."""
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
    declared = _categories(source) if class_order is None else None if nominal else class_order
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
    classes = [label if label in seen else _typed_like(seen[0], label) for label in classes]
    _check_kind(classes, "the class order, with the labels,")
    return classes


def _categories(source: Any) -> list[Label] | None:
    """Of an ordered categorical of pandas, polars or Arrow."""
    dtype: Any = getattr(source, "dtype", None)
    if hasattr(dtype, "pyarrow_dtype"):
        source = source.array.__arrow_array__()
    if getattr(getattr(source, "type", None), "ordered", False):
        chunks = getattr(source, "chunks", [source])
        return list(dict.fromkeys(x for chunk in chunks for x in chunk.dictionary.to_pylist()))
    is_ordered = getattr(dtype, "ordered", type(dtype).__name__ == "Enum")
    return list(dtype.categories) if is_ordered else None


def _check_apart(labels: list[Label], known: Collection[Label]) -> None:
    """Labels that differ as slips of typing do would split one class, unless all are `known`."""
    first: dict[str, Label] = {}
    for label in labels:
        other = first.setdefault(
            normalize("NFKC", str(label)).casefold().strip().rstrip("."), label
        )
        if other != label and not (label in known and other in known):
            raise ValueError(
                f"the labels {other!r:.50} and {label!r:.50} are nearly the same. Spell both "
                "alike. If they are two classes, list both in the order, or rename one"
            )


def is_declared(class_order: Any, source: Any) -> bool:
    """Whether an order says what the classes are."""
    return frames.is_list(class_order) or _categories(source) is not None


def odd_class(sizes: Mapping[Label, int]) -> tuple[Label, str] | None:
    """Among numbered classes, a rare one that seems to be a slip or a total, and why it does.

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
            suspects.append((inward[:n], "far from all the others"))
    for odd, why in suspects:
        if odd and values.are_rare(sum(sizes[label] for label in odd), sum(sizes.values())):
            return odd[0], why
    return None


def encode(labels: Sequence[Label], classes: Sequence[Label]) -> Ints:
    code = {label: i for i, label in enumerate(classes)}
    return np.array([code[label] for label in labels], dtype=np.int64)


@dataclass(frozen=True)
class Paired:
    """True labels and predictions, as codes of the same classes."""

    classes: list[Label]
    ordinal: bool
    true: Ints
    predicted: Ints
    mismatch: str | None  # a warning, if the two sets of labels seem not to match

    def confusion(self, weight: Any = None) -> Floats:
        """Its rows are the predicted classes."""
        if weight is not None:
            weight = np.asarray(weight, dtype=float)
            if weight.shape != self.true.shape or not ((weight >= 0) & (weight < np.inf)).all():
                n = len(self.true)
                raise ValueError(f"sample_weight must be {n} finite numbers, none negative")
        m = len(self.classes)
        cells = np.bincount(self.predicted * m + self.true, weight, m * m)
        return cells.reshape(m, m).astype(float)


def pair(y_true: Any, y_pred: Any, class_order: Any, more: Any = ()) -> Paired:
    """Predictions are spelled as the true labels are. `more` are classes that may not occur."""
    true, y = read(y_true)
    predicted, x = read(y_pred, "the prediction")
    if len(x) != len(y) or not len(y):
        raise ValueError(f"there are {len(y)} true labels and {len(x)} predictions")
    possible = read(more)[0]
    has_order = is_declared(class_order, flat(y_true))
    if not has_order:
        _check_whole(predicted, [*true, *possible])
    others = _respelled([*predicted, *possible], sorted(set(true)), class_order)
    _check_kind([*true, *others], "y with the predictions")
    classes, ordinal = order([*true, *others], class_order, flat(y_true), others[len(predicted) :])
    paired = Paired(classes, ordinal, encode(true, classes)[y], encode(others, classes)[x], None)
    if has_order:
        return paired
    check_shared(true, others)
    return replace(paired, mismatch=mismatch(paired.confusion(), classes, others))


def mismatch(
    confusion: Floats | Ints, classes: list[Label], possible: Collection[Label]
) -> str | None:
    """A warning, if the two sets of labels seem not to match. IM cannot see such a fault.

    A label must be predicted that is never true, and a true label not be `possible` for the
    classifier, in more rows than a rare class has. A weak classifier may do that too, on few rows.
    But it is not right clearly less often than chance, so that is refused.
    """
    n_predicted = dict(zip(classes, confusion.sum(axis=1), strict=True))
    n_true = dict(zip(classes, confusion.sum(axis=0), strict=True))
    true = [label for label in classes if n_true[label]]
    never_true = [label for label in classes if n_predicted[label] and not n_true[label]]
    unknown = [label for label in true if label not in possible]

    n_stray = sum(n_predicted[label] for label in never_true)
    matters = n_stray > confusion.sum() / 20 or confusion.trace() < confusion.sum() / 2
    if not (never_true and unknown and matters):
        return None

    sign = (
        f"the predictions hold {_some(never_true)}, which the true labels lack, and those hold "
        f"{_some(unknown)}. Spell or number both alike, or if all are classes, give the order"
    )
    by_chance = right_by_chance(confusion)
    if confusion.trace() < by_chance - 3 * by_chance**0.5:
        raise ValueError(f"the labels do not match: {sign}")
    return f"The labels may not match: {sign}."


def right_by_chance(confusion: Floats | Ints) -> float:
    """How many rows would be, if the same predictions were dealt out at random."""
    return float(confusion.sum(axis=1) @ confusion.sum(axis=0) / confusion.sum())


def check_shared(true: Collection[Label], possible: Collection[Label]) -> None:
    """IM cannot see that two sides, each of several labels, have none in common."""
    if set(true).isdisjoint(possible) and min(len(set(true)), len(set(possible))) > 1:
        raise ValueError(
            f"the labels do not match: the true ones are {_some(true)}, and the classifier's are "
            f"{_some(possible)}. Spell or number both alike, or if all are classes, give the order"
        )


def _some(labels: Collection[Label]) -> str:
    shown = [f"{label!r:.50}" for label in dict.fromkeys(labels)]
    return ", ".join(shown[:3]) + ", ..." * (len(shown) > 3)


def _check_whole(predicted: list[Label], true: list[Label]) -> None:
    """Probabilities, or a regression's numbers, would each be scored as a class of their own."""

    def fractions(labels: list[Label]) -> set[float]:
        return {float(x) for x in set(labels) if values.is_numeral(x) and float(x) % 1}

    said = fractions(predicted)
    known = fractions(true)
    are_swapped = not said and len(known) > len(set(predicted)) and all(0 < x < 1 for x in known)
    if len(said - known) > max(2, len(known)) or are_swapped:
        which, example = (
            ("true labels", min(known)) if are_swapped else ("predictions", min(said - known))
        )
        raise ValueError(
            f"the {which} hold fractions such as {example:g}. If they are probabilities or scores, "
            "give the classes instead; if they are classes, list them in the order"
        )


def _respelled(labels: list[Label], known: list[Label], class_order: Any) -> list[Label]:
    """Each label as the known ones spell it, unless the labels or the order hold both spellings."""
    lists = set(labels), set(class_order if frames.is_list(class_order) else ())
    found = []
    for label, place in zip(labels, values.match(labels, known), strict=True):
        pair = {label, known[place]}
        if place == UNKNOWN or (len(pair) == 2 and any(pair <= both for both in lists)):
            found.append(_typed_like(known[0], label))
        else:
            found.append(known[place])
    return found


def _typed_like(example: Label, label: Label) -> Label:
    """A number or a boolean, as text or not, in the way that the example is."""
    x = values.number(label)
    if x is None or values.number(example) is None:
        return label
    if isinstance(example, str):
        return values.text(label)
    if isinstance(example, bool) and x in (0, 1):
        return bool(x)
    return (int(x) if x % 1 == 0 else x) if isinstance(label, str | bool) else label


def read_groups(groups: Any, n_rows: int) -> Ints:
    """A number for each row's group, from 0 in the order of first appearance."""
    if frames.is_list(groups):
        groups = flat(groups)
    if not frames.is_list(groups) or len(groups) != n_rows or getattr(groups, "ndim", 1) > 1:
        raise ValueError(f"groups must be one label for each of the {n_rows} rows")
    column = frames.column(groups, "groups", exact=True)
    number: dict[str, int] = {}
    found = []
    for row, place in enumerate(column.index.tolist()):
        if (label := column.items[place]) is None:
            raise ValueError(f"groups has no label (None or NaN) in row {row}")
        found.append(number.setdefault(values.look(label), len(number)))
    return np.array(found)
