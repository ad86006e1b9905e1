"""Signs that a table's rows are not independent, as cross-validation takes them to be."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from bnc_tools.classifier import variables
from bnc_tools.tables import files


class Subject(NamedTuple):
    """A column whose values may each stand for one person or thing, with several rows."""

    column: str
    n_values: int


@dataclass(frozen=True)
class Signs:
    subjects: list[Subject]
    n_copies: int  # of earlier rows; 0 if chance explains them
    n_rows: int


def find(cells: Mapping[str, list[str]], features: Sequence[str], target: str) -> Signs:
    """`cells` has the columns that are no features too."""
    subjects = []
    for name, column in cells.items():
        distinct = len(set(column) - files.MISSING)
        filled = sum(cell not in files.MISSING for cell in column)
        if name != target and _names_a_subject(name) and 1 < distinct <= 0.9 * filled:
            subjects.append(Subject(name, distinct))
    n_copies = _copies_beyond_chance([cells[name] for name in features], cells[target])
    return Signs(subjects, n_copies, len(cells[target]))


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
