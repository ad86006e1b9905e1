"""True labels beside predicted ones. IM does not care which label is which, so it cannot see that
the two sides spell or number their classes differently. These checks do, though a slip by one
place can go unseen where a weak classifier's labels all occur on both sides."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from bnc_tools.tables import frames, labels, values
from bnc_tools.tables.arrays import Floats, Ints
from bnc_tools.tables.labels import Label
from bnc_tools.tables.values import UNKNOWN


@dataclass(frozen=True)
class Paired:
    """True labels and predictions, as codes of the same classes."""

    classes: list[Label]
    ordinal: bool
    true: Ints
    predicted: Ints
    mismatch: str | None  # a warning, if the two sets of labels seem not to match

    def confusion(self, weight: Any = None) -> Floats:
        """The confusion matrix, whose rows are the predicted classes."""
        if weight is not None:
            weight = np.asarray(weight, dtype=float)
            if weight.shape != self.true.shape or not ((weight >= 0) & (weight < np.inf)).all():
                n = len(self.true)
                raise ValueError(f"sample_weight must be {n} finite numbers, none negative")
        m = len(self.classes)
        cells = np.bincount(self.predicted * m + self.true, weight, m * m)
        return cells.reshape(m, m).astype(float)


def pair(y_true: Any, y_pred: Any, class_order: Any, more: Any = ()) -> Paired:
    """True and predicted labels, spelled and coded alike. `more` are classes that may not occur."""
    true, y = labels.read(y_true)
    predicted, x = labels.read(y_pred, "the prediction")
    if len(x) != len(y) or not len(y):
        raise ValueError(f"there are {len(y)} true labels and {len(x)} predictions")
    possible = labels.read(more)[0]
    has_order = labels.is_declared(class_order, labels.flat(y_true))
    if not has_order:
        _check_whole(predicted, [*true, *possible])
    others = _respelled([*predicted, *possible], sorted(set(true)), class_order)
    labels.check_kind([*true, *others], "y with the predictions")
    classes, ordinal = labels.order(
        [*true, *others], class_order, labels.flat(y_true), others[len(predicted) :]
    )
    paired = Paired(
        classes, ordinal, labels.encode(true, classes)[y], labels.encode(others, classes)[x], None
    )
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
    """How many rows would be right, if the same predictions were dealt out at random."""
    return float(confusion.sum(axis=1) @ confusion.sum(axis=0) / confusion.sum())


def check_shared(true: Collection[Label], possible: Collection[Label]) -> None:
    """Refuse two sides, each of several labels, that have none in common."""
    if set(true).isdisjoint(possible) and min(len(set(true)), len(set(possible))) > 1:
        raise ValueError(
            f"the labels do not match: the true ones are {_some(true)}, and the classifier's are "
            f"{_some(possible)}. Spell or number both alike, or if all are classes, give the order"
        )


def _some(own: Collection[Label]) -> str:
    shown = [f"{label!r:.50}" for label in dict.fromkeys(own)]
    return ", ".join(shown[:3]) + ", ..." * (len(shown) > 3)


def _check_whole(predicted: list[Label], true: list[Label]) -> None:
    """Refuse probabilities and a regression's numbers, which would each be scored as a class."""

    def fractions(own: list[Label]) -> set[float]:
        return {float(x) for x in set(own) if values.is_numeral(x) and float(x) % 1}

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


def _respelled(given: list[Label], known: list[Label], class_order: Any) -> list[Label]:
    """Each label as the known ones spell it, unless the labels or the order hold both spellings."""
    lists = set(given), set(class_order if frames.is_list(class_order) else ())
    found = []
    for label, place in zip(given, values.match(given, known), strict=True):
        pair = {label, known[place]}
        if place == UNKNOWN or (len(pair) == 2 and any(pair <= both for both in lists)):
            found.append(labels.typed_like(known[0], label))
        else:
            found.append(known[place])
    return found
