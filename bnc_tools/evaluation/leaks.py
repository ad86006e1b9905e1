"""Signs that a table's rows are not independent, as cross-validation takes them to be."""

import math
import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

import numpy as np

from bnc_tools.classifier import encoding
from bnc_tools.tables import schema, values
from bnc_tools.tables.arrays import Ints, Mask, Values
from bnc_tools.tables.columns import Column
from bnc_tools.tables.labels import Label

_LEAST_VALUES = 20  # that repeat, for a column to be judged by evidence
_LEAST_TIE = 0.3


class Subject(NamedTuple):
    """A column whose values may each stand for one person or thing, with several rows."""

    column: str
    n_values: int
    by_name: bool
    by_evidence: bool


def subjects(
    columns: Collection[Column], features: Iterable[Column], y: Sequence[Label]
) -> list[Subject]:
    """The `columns` are all but the target, and not just the features."""
    classes = np.unique(list(map(str, y)), return_inverse=True)[1]
    found = _subjects(columns, classes)
    if found and (copies := encoding.copies([c.index for c in features], classes)) is not None:
        # Copies make every column look like a person's, so judge the other rows.
        rows = np.unique(copies, return_index=True)[1]
        found = [subject for subject in found if subject.by_name]
        return found or _subjects([column.take(rows) for column in columns], classes[rows])
    return found


def _subjects(columns: Collection[Column], y: Ints) -> list[Subject]:
    """The columns that repeat and are named like an ID; and the one that is most tied to the
    class. A person's weight and birthday repeat as the person does, so one column is enough."""
    ties = {}
    every = []
    for column in columns:
        is_value = np.array([cell and cell not in schema.MISSING for cell in column.items], bool)
        ties[column.name] = _tie_to_class(column, is_value, y)
        n_values = int(is_value.sum())
        repeats = 1 < n_values <= 0.9 * is_value[column.index].sum()
        by_name = _names_a_subject(column.name) and repeats
        every.append(Subject(column.name, n_values, by_name, by_evidence=ties[column.name] > 0))
    found = [subject for subject in every if subject.by_name]
    tied = [subject for subject in every if subject.by_evidence]
    if tied and not any(subject.by_evidence for subject in found):
        found.append(max(tied, key=lambda own: (round(ties[own.column], 9), own.n_values)))
    return found


def _tie_to_class(column: Column, is_value: Mask, y: Ints) -> float:
    """How much more often two rows with the same value share a class than they should, or 0.

    Let A be that chance. Let B be the chance for neighbouring values, since a measurement that
    predicts the class is no sign of people; or C, that for any two rows, if C is higher. The tie
    is (A - B) / (1 - C). It counts from 0.3, if A is four standard errors above B.
    """
    sizes = np.bincount(column.index) * is_value
    repeated = np.flatnonzero(sizes > 1).tolist()
    n_rows = sizes[repeated].sum()
    if len(repeated) < _LEAST_VALUES or 2 * n_rows < len(column):
        return 0.0

    in_order = _in_order(column, repeated)
    counts = np.zeros((len(sizes), y.max() + 1))  # by value and class
    np.add.at(counts, (column.index, y), 1)
    counts = counts[in_order or repeated]
    size = counts.sum(axis=1, keepdims=True)
    same = (counts * (counts - 1) / (size - 1)).sum() / n_rows
    neighbouring = (counts[:-1] * counts[1:] / size[1:]).sum() / size[:-1].sum()
    any_two = ((counts.sum(axis=0) / n_rows) ** 2).sum()
    expected = max(neighbouring, any_two) if in_order else any_two
    error = math.sqrt(expected * max(1 - expected, 0) / (n_rows - len(repeated)))
    if same - expected <= max(4 * error, _LEAST_TIE * (1 - any_two), 1e-9):
        return 0.0
    return float((same - expected) / (1 - any_two))


def _in_order(column: Column, places: list[int]) -> list[int] | None:
    """Of numbers, and of text such as dates that begins with one. Names have no neighbours."""
    for numbers in column.numbers.values():
        if np.isnan(numbers[places]).mean() < 0.1:  # those are words for a gap
            return [places[i] for i in np.argsort(numbers[places], kind="stable")]
    are_dates = all(column.items[i][0].isdigit() for i in places)
    return sorted(places, key=column.items.__getitem__) if are_dates else None


def shared_rows(train: Sequence[Values], test: Sequence[Values]) -> int:
    """The test rows that repeat a training row in all these columns, or 0 if chance explains them.
    By chance, that happens as often as one training row repeats another."""

    def as_text(columns: Sequence[Values]) -> list[tuple[str, ...]]:
        return list(zip(*(map(values.text, column.tolist()) for column in columns), strict=True))

    in_training = Counter(as_text(train))
    n_shared = sum(row in in_training for row in as_text(test))
    n_train = len(train[0])
    n_test = len(test[0])
    chance = (sum(n for n in in_training.values() if n > 1) + 1) / (n_train + 2)
    variance = n_test * chance * (1 - chance) * (1 + 2 * n_test / n_train)  # the chance's own too
    return n_shared if n_shared > n_test * chance + 3 * math.sqrt(variance) + 1 else 0


def _names_a_subject(name: str) -> bool:
    plain = name.lower()
    is_word = re.fullmatch(r"(patient|subject|participant)(id)?|(person|user|customer)id", plain)
    return bool(is_word) or plain.startswith(("id_", "id ")) or encoding.is_named_like_an_id(name)
