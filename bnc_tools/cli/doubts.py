"""Warnings that a table's rows may not be what they are taken for: data, and independent."""

from collections import Counter
from collections.abc import Collection, Sequence

import numpy as np

from bnc_tools.evaluation import leaks
from bnc_tools.tables import values, warn
from bnc_tools.tables.columns import Column, Source
from bnc_tools.tables.labels import Label

_TOO_GOOD = "the result is too good for new ones"
_TOO_SURE = "the intervals are too narrow"


def of_independence(signs: leaks.Signs) -> list[str]:
    """A sentence for each sign that rows belong together."""
    found = [_of_subject(subject, "", _TOO_GOOD) for subject in signs.subjects]
    if signs.n_copies:
        found.append(
            f"{signs.n_copies} of the {signs.n_rows} rows are exact copies of an earlier one. If "
            f"they record the same cases again, {_TOO_GOOD}: remove them, or give --group."
        )
    return found


def of_test_table(signs: leaks.Signs, across: list[leaks.Subject]) -> list[str]:
    """`signs` are of the test rows alone. The subjects `across` have rows in both tables."""
    found = [_of_subject(subject, " of the two tables", _TOO_GOOD) for subject in across]
    for subject in signs.subjects:
        if subject.column not in [other.column for other in across]:
            found.append(_of_subject(subject, " of the test table", _TOO_SURE))
    if signs.n_copies:
        found.append(
            f"{signs.n_copies} of the {signs.n_rows} test rows are exact copies of an earlier one. "
            f"If they record the same cases again, {_TOO_SURE}: remove them, or give --group."
        )
    return found


def of_shared_rows(n_shared: int, n_rows: int) -> str:
    return (
        f"{n_shared} of the {n_rows} test rows repeat a training row, more than chance explains. "
        f"If they record the same cases again, {_TOO_GOOD}: remove them."
    )


def _of_subject(subject: leaks.Subject, where: str, harm: str) -> str:
    sign = f"is named like an ID, and its {subject.n_values} values repeat"
    if not subject.by_name:
        sign = (
            f"has {subject.n_values} values, and rows with the same one share their class "
            "unusually often, as one person's rows would"
        )
    return (
        f"Column {subject.column!r}{where} {sign}. If rows with the same value belong together, "
        f"{harm}: give that column as --group."
    )


def warn_of_stray_rows(columns: Collection[Column], source: Source, y: Sequence[Label]) -> None:
    """Of each row that looks like a second header or a total. It has a class of its own, and says
    that it is a total, or is mostly words that no other row has in their column."""
    sizes = Counter(y)
    lone = [row for row, label in enumerate(y) if sizes[label] == 1]
    for row in lone if len(lone) <= 3 and len(y) >= len(sizes) + 2 else ():
        filled = [column for column in columns if column.items[column.index[row]]]
        alone = [c.items[c.index[row]] for c in filled if np.sum(c.index == c.index[row]) == 1]
        own = [cell for cell in alone if not values.is_numeral(cell)]
        is_total = any(cell.lower().rstrip("s:").endswith(("total", "sum")) for cell in own)
        if is_total or (2 * len(own) > len(filled) and (len(own) > 1 or row == 0)):
            where, them = _lines(source, row)
            warn(
                f"{where} may be no data, but a second header or a total: it alone has the class "
                f"{y[row]!r:.50}. If so, delete {them}"
            )


def warn_of_new_classes(source: Source, y: Sequence[Label], classes: Sequence[Label]) -> bool:
    """Of the first few true labels that the model has never seen. Whether there is any."""
    seen = list(dict.fromkeys(y))
    places = values.match(seen, classes)
    new = [label for label, place in zip(seen, places, strict=True) if place == values.UNKNOWN]
    for label in new[:3]:
        where, them = _lines(source, y.index(label))
        warn(
            f"{where} has the class {label!r:.50}, which the model does not know. If it is no "
            f"data, delete {them}"
        )
    return bool(new)


def _lines(source: Source, row: int) -> tuple[str, str]:
    """Where a row is, and what to delete. A quoted cell may hold line breaks."""
    first, last = source.lines[row]
    if first == last:
        return f"{source.path}: line {first}", "that line"
    return f"{source.path}: the row in lines {first} to {last}", "those lines"
