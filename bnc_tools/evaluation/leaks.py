"""Signs that a table's rows are not independent, as cross-validation takes them to be."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from bnc_tools.classifier import variables
from bnc_tools.evaluation.tasks import Rows
from bnc_tools.tables import files, numerals, values
from bnc_tools.tables.arrays import Ints
from bnc_tools.tables.labels import Label

_LEAST_VALUES = 20  # that repeat, for a column to be judged by evidence
_LEAST_TIE = 0.3


class Subject(NamedTuple):
    """A column whose values may each stand for one person or thing, with several rows."""

    column: str
    n_values: int
    by_name: bool
    by_evidence: bool


@dataclass(frozen=True)
class Signs:
    subjects: list[Subject]
    n_copies: int  # of earlier rows; 0 if chance explains them
    n_rows: int


def find(cells: Mapping[str, list[str]], features: Sequence[str], y: Sequence[Label]) -> Signs:
    """`cells` has every column but the target, and not just the features."""
    n_copies = _copies_beyond_chance([cells[name] for name in features], list(map(str, y)))
    found = subjects(cells, y)
    if n_copies:  # they make every column look like a person's, so judge the other rows
        rows = {row: i for i, row in enumerate(zip(*cells.values(), y, strict=True))}.values()
        unrepeated = {name: [column[i] for i in rows] for name, column in cells.items()}
        found = [subject for subject in found if subject.by_name]
        named = [subject.column for subject in found]
        found += [s for s in subjects(unrepeated, [y[i] for i in rows]) if s.column not in named]
    return Signs(found, n_copies, len(y))


def subjects(cells: Mapping[str, list[str]], y: Sequence[Label]) -> list[Subject]:
    """The columns that repeat and are named like an ID; and the one that is most tied to the
    class. A person's weight and birthday repeat as the person does, so one column is enough."""
    classes = np.unique(list(map(str, y)), return_inverse=True)[1]
    ties = {name: _tie_to_class(column, classes) for name, column in cells.items()}
    every = []
    for name, column in cells.items():
        filled = [cell for cell in column if cell not in files.MISSING]
        n_values = len(set(filled))
        by_name = _names_a_subject(name) and 1 < n_values <= 0.9 * len(filled)
        every.append(Subject(name, n_values, by_name, by_evidence=ties[name] > 0))
    found = [subject for subject in every if subject.by_name]
    tied = [subject for subject in every if subject.by_evidence]
    if tied and not any(subject.by_evidence for subject in found):
        found.append(max(tied, key=lambda own: (round(ties[own.column], 9), own.n_values)))
    return found


def _tie_to_class(column: list[str], y: Ints) -> float:
    """How much more often two rows with the same value share a class than they should, or 0.

    Let A be that chance. Let B be the chance for neighbouring values, since a measurement that
    predicts the class is no sign of people; or C, that for any two rows, if C is higher. The tie
    is (A - B) / (1 - C). It counts from 0.3, if A is four standard errors above B.
    """
    sizes = Counter(cell for cell in column if cell not in files.MISSING)
    repeated = [cell for cell, size in sizes.items() if size > 1]
    n_rows = sum(sizes[cell] for cell in repeated)
    if len(repeated) < _LEAST_VALUES or 2 * n_rows < len(column):
        return 0.0

    in_order = _in_order(repeated)
    place = {cell: i for i, cell in enumerate(in_order or repeated)}
    value = np.array([place.get(cell, -1) for cell in column])
    counts = np.zeros((len(place), y.max() + 1))  # by value and class
    np.add.at(counts, (value[value >= 0], y[value >= 0]), 1)
    size = counts.sum(axis=1, keepdims=True)
    same = (counts * (counts - 1) / (size - 1)).sum() / n_rows
    neighbouring = (counts[:-1] * counts[1:] / size[1:]).sum() / size[:-1].sum()
    any_two = ((counts.sum(axis=0) / n_rows) ** 2).sum()
    expected = max(neighbouring, any_two) if in_order else any_two
    error = math.sqrt(expected * max(1 - expected, 0) / (n_rows - len(place)))
    if same - expected <= max(4 * error, _LEAST_TIE * (1 - any_two), 1e-9):
        return 0.0
    return float((same - expected) / (1 - any_two))


def _in_order(cells: list[str]) -> list[str] | None:
    """Numbers, and text such as dates that begins with one. Names have no neighbours."""
    for mark in ".,":
        numbers = numerals.parse(cells, mark)
        if len(numbers) > 0.9 * len(cells):  # the rest are words for a gap
            return sorted(cells, key=lambda cell: numbers.get(cell, math.inf))
    return sorted(cells) if all(cell[0].isdigit() for cell in cells) else None


def shared_rows(train: Rows, test: Rows, columns: Sequence[str]) -> int:
    """The test rows that repeat a training row in these columns and the class, or 0 if chance
    explains them. By chance, that happens as often as one training row repeats another."""

    def as_text(rows: Rows) -> list[tuple[str, ...]]:
        cells = [*(rows.X[name].tolist() for name in columns), rows.y]
        return list(zip(*(map(values.text, column) for column in cells), strict=True))

    in_training = Counter(as_text(train))
    n_shared = sum(row in in_training for row in as_text(test))
    n_train = len(train.y)
    n_test = len(test.y)
    chance = (sum(n for n in in_training.values() if n > 1) + 1) / (n_train + 2)
    variance = n_test * chance * (1 - chance) * (1 + 2 * n_test / n_train)  # the chance's own too
    return n_shared if n_shared > n_test * chance + 3 * math.sqrt(variance) + 1 else 0


def _names_a_subject(name: str) -> bool:
    plain = name.lower()
    is_word = plain in ("patient", "subject", "participant") or plain.startswith(("id_", "id "))
    return is_word or variables.is_named_like_an_id(name)


def _copies_beyond_chance(features: list[list[str]], target: list[str]) -> int:
    """A table of few states has copies by chance. That many are found by shuffling each column
    within each class. Copies count if they are a tenth of the rows more, and twice as many."""
    y, *codes = (np.unique(column, return_inverse=True)[1] for column in (target, *features))
    bits = np.random.PCG64(0)
    by_class = np.sort(y)
    shuffled = [column[np.lexsort((bits.random_raw(len(y)), y))] for column in codes]
    seen, by_chance = (
        len(y) - len(np.unique(np.column_stack(columns), axis=0))
        for columns in ([y, *codes], [by_class, *shuffled])
    )
    return seen if seen >= max(2 * by_chance, by_chance + len(y) / 10, 5) else 0
