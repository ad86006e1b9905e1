"""Signs that a table's rows are not what they would be taken for: data, and independent."""

import re
from collections.abc import Collection, Sequence

import numpy as np

from bnc_tools.evaluation import leaks
from bnc_tools.tables import values, warn
from bnc_tools.tables.columns import Column, Source
from bnc_tools.tables.labels import Label

_TOTAL = re.compile(r"\b((sub)?total|sum)s?:?$", re.IGNORECASE)


def of_subject(subject: leaks.Subject, where: str, harm: str) -> str:
    sign = f"is named like an ID, and its {subject.n_values} values repeat"
    if not subject.by_name:
        sign = (
            f"has {subject.n_values} values, and rows with the same one share their class "
            "unusually often, as one person's rows would"
        )
    return (
        f"column {subject.column!r}{where} {sign}. If rows with the same value belong together, "
        f"{harm}: give --group {subject.column}. If they do not, give --independent"
    )


def check_gaps_of_target(column: Column, y: Sequence[Label | None]) -> None:
    """Among classes that are words, NA may be one too. Ask, if many rows hang on it."""
    if column.dialect.missing is None and any(isinstance(label, str) for label in y):
        sizes = np.bincount(column.index[[label is None for label in y]], minlength=1)
        for place in np.flatnonzero(sizes >= max(3, len(y) / 20)).tolist():
            if (word := column.items[place] or "").isalpha():
                raise ValueError(
                    f"{column.where(place)}, as {sizes[place]} of the {len(y)} rows do. If that is "
                    f'a class, list it in --order, or give --missing ""; if not, --missing {word}'
                )


def check_ends(
    columns: Collection[Column], source: Source, y: Sequence[Label], order: list[str]
) -> None:
    """The first row may be a second header, and the last a total. Such a row has a class of its
    own, and says that it is a total, or is mostly words of its own in columns that repeat."""
    for row in (0, len(y) - 1) if len(y) >= len(set(y)) + 2 else ():
        if y.count(y[row]) > 1 or values.match([y[row]], order) != [values.UNKNOWN]:
            continue
        cells = {c: c.items[c.index[row]] for c in columns if c.items[c.index[row]]}
        alone = [c for c in cells if np.sum(c.index == c.index[row]) == 1]
        own = [c for c in alone if not values.is_numeral(cells[c]) and 2 * len(c.items) <= len(y)]
        is_total = any(_TOTAL.search(cells[column]) for column in alone)
        if is_total or (2 * len(own) > len(cells) and (len(own) > 1 or row == 0)):
            where, them = _lines(source, row)
            raise ValueError(
                f"{where} seems to be a second header or a total: it alone has the class "
                f"{y[row]!r:.50}. Delete {them}. If it is data, move it, or list it in --order"
            )


def warn_of_new_classes(source: Source, y: Sequence[Label], classes: Sequence[Label]) -> None:
    """Of the first few true labels that the model has never seen."""
    seen = list(dict.fromkeys(y))
    places = values.match(seen, classes)
    new = [label for label, place in zip(seen, places, strict=True) if place == values.UNKNOWN]
    for label in new[:3]:
        where, them = _lines(source, y.index(label))
        warn(
            f"{where} has the class {label!r:.50}, which the model does not know. If it is no "
            f"data, delete {them}"
        )


def _lines(source: Source, row: int) -> tuple[str, str]:
    """Where a row is, and what to delete. A quoted cell may hold line breaks."""
    first, last = source.lines[row]
    if first == last:
        return f"{source.path}: line {first}", "that line"
    return f"{source.path}: the row in lines {first} to {last}", "those lines"
