"""Warnings that a table's rows may not be what they are taken for: data, and independent."""

from collections import Counter
from collections.abc import Sequence

from bnc_tools.evaluation import leaks
from bnc_tools.tables import files, values
from bnc_tools.tables.labels import Label

_TOO_GOOD = "the result is too good for new ones"


def of_independence(signs: leaks.Signs) -> list[str]:
    """A sentence for each sign that rows belong together."""
    found = [
        f"Column {subject.column!r} is named like an ID, and its {subject.n_values} values repeat. "
        f"If rows with the same value belong together, {_TOO_GOOD}: give that column as --group."
        for subject in signs.subjects
    ]
    if signs.n_copies:
        found.append(
            f"{signs.n_copies} of the {signs.n_rows} rows are exact copies of an earlier one. If "
            f"they record the same cases again, {_TOO_GOOD}: remove them, or give --group."
        )
    return found


def of_stray_rows(table: files.Table, y: Sequence[Label]) -> list[str]:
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


def of_new_classes(table: files.Table, y: Sequence[Label], classes: Sequence[Label]) -> list[str]:
    """A sentence for each of the first few true labels that the model has never seen."""
    seen = list(dict.fromkeys(y))
    places = values.match(seen, classes)
    new = [label for label, place in zip(seen, places, strict=True) if place == values.UNKNOWN]
    return [
        f"line {table.lines[y.index(label)]} has the class {label!r:.50}, which the model does not "
        "know. If that line is no data, delete it"
        for label in new[:3]
    ]
