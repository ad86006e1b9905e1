"""Signs that a table's rows are not what cross-validation takes them for: data, and independent."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

from bnc_tools.classifier import variables
from bnc_tools.tables import files, values

_TOO_GOOD = "the result is too good for new ones"


def of_independence(table: files.Table, features: Sequence[str], target: str) -> list[str]:
    """A sentence for each sign that rows belong together. `table` has the unused columns too."""
    found = []
    for name, cells in table.cells.items():
        distinct = len(set(cells) - files.MISSING)
        filled = sum(cell not in files.MISSING for cell in cells)
        if name != target and _names_a_subject(name) and 1 < distinct <= 0.9 * filled:
            found.append(
                f"Column {name!r} is named like an ID, and its {distinct} values repeat. If rows "
                f"with the same value belong together, {_TOO_GOOD}: give that column as --group."
            )
    if copies := _copies_beyond_chance(
        [table.cells[name] for name in features], table.cells[target]
    ):
        found.append(
            f"{copies} of the {len(table.lines)} rows are exact copies of an earlier one. If they "
            f"record the same cases again, {_TOO_GOOD}: remove them, or give --group."
        )
    return found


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


def of_stray_rows(table: files.Table, y: Sequence[Any]) -> list[str]:
    """A sentence for each row that looks like a second header or a total. It has a class of its
    own, and says that it is a total, or is mostly words that no other row has in their column."""
    sizes = Counter(y)
    lone = [row for row, label in enumerate(y) if sizes[label] == 1]
    if len(lone) > 3 or len(y) < len(sizes) + 2:
        return []
    found = []
    for row in lone:
        filled = [cells for cells in table.cells.values() if cells[row]]
        own = [c for c in filled if not values.is_numeral(c[row]) and c.count(c[row]) == 1]
        is_total = any(cells[row].lower().rstrip("s:").endswith(("total", "sum")) for cells in own)
        if is_total or (2 * len(own) > len(filled) and (len(own) > 1 or row == 0)):
            found.append(
                f"line {table.lines[row]} may be no data, but a second header or a total: it alone "
                f"has the class {y[row]!r:.50}. If so, delete that line"
            )
    return found


def of_new_classes(lines: Sequence[int], y: Sequence[Any], classes: Sequence[Any]) -> list[str]:
    """A sentence for each of the first few true labels that the model has never seen."""
    seen = list(dict.fromkeys(y))
    places = values.match(seen, classes)
    new = [label for label, place in zip(seen, places, strict=True) if place == values.UNKNOWN]
    return [
        f"line {lines[y.index(label)]} has the class {label!r:.50}, which the model does not know. "
        "If that line is no data, delete it"
        for label in new[:3]
    ]
