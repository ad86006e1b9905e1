"""Signs that a table's rows are not what they would be taken for: data, and independent."""

import re
import shlex
from collections import Counter
from collections.abc import Collection, Iterator, Sequence

import numpy as np

from bnc_tools.evaluation import leaks
from bnc_tools.notes import warn
from bnc_tools.tables import labels, values
from bnc_tools.tables.arrays import Mask
from bnc_tools.tables.columns import Column, Source
from bnc_tools.tables.files import Table
from bnc_tools.tables.labels import Label

_TOTAL = re.compile(r"\b((sub)?total|sum)s?:?$", re.IGNORECASE)


def of_sign(sign: leaks.Sign, harm: str) -> str:
    """A sign that rows are not independent, in words, with its remedies."""
    kind, n, name, tables, of = sign
    if kind in ("rows", "groups"):
        what = f"{n} of the test table's groups are in the training table too"
        if kind == "rows":
            what = f"{n} of the {of} test rows repeat a training row, more than by chance"
        return (
            f"{what}, so {harm}. Remove them, or cross-validate both tables as one with --group. "
            "If they are separate cases, give --independent"
        )
    where = {"training": "", "test": " of the test table", "both": " of the two tables"}[tables]
    column = f"column {name!r}{where}"
    if kind == "time":
        return (
            f"in {column}, rows of neighbouring dates share their class. If the model is for later "
            f"dates, {harm}: judge it on the later rows, with bnc evaluate --test FILE. If it is "
            "not, give --independent"
        )
    what = f"is named like an ID, and its {n} values repeat"
    if kind == "people":
        what = (
            f"has {n} values, and rows with the same one share their class, as one person's would"
        )
    return (
        f"{column} {what}. If rows with the same value belong together, {harm}: give --group "
        f"{shlex.quote(name)}. If they do not, give --independent"
    )


def check_gaps_of_target(column: Column, y: Sequence[Label | None]) -> None:
    """Ask whether a word such as NA is a class, if the classes are words and it fills at least
    3 rows and 5% of all."""
    if column.dialect.missing is None and any(isinstance(label, str) for label in y):
        sizes = np.bincount(column.index[[label is None for label in y]], minlength=1)
        for place in np.flatnonzero(sizes >= max(3, len(y) / 20)).tolist():
            if any(map(str.isalpha, word := column.items[place] or "")):
                raise ValueError(
                    f"{column.where(place)}, as {sizes[place]} of the {len(y)} rows do. If that is "
                    f'a class, list it in --order, or give --missing ""; if not, '
                    f"--missing {shlex.quote(word)}"
                )


def check_classes(table: Table, y: Sequence[Label], known: Sequence[Label], nominal: bool) -> None:
    """A total, a second header or a slip must not become a class. The `known` ones are classes."""
    sizes = Counter(y)
    places = values.match(sizes, known)
    new = {label for label, place in zip(sizes, places, strict=True) if place == values.UNKNOWN}
    is_alone = np.array([sizes[label] == 1 and label in new for label in y])
    for row in _no_data(table.columns.values(), is_alone) if len(y) >= len(sizes) + 2 else ():
        where, them = _lines(table.source, row)
        raise ValueError(
            f"{where} seems to be a second header or a total: it alone has the class "
            f"{y[row]!r:.50}. Delete {them}. If it is data, list its class in --order"
        )
    if not nominal and (odd := labels.odd_class(sizes)) and odd[0] in new:
        where, them = _lines(table.source, y.index(odd[0]))
        raise ValueError(
            f"{where} has the class {odd[0]!r:.50}, which is {odd[1]}. Correct or delete {them}, "
            "or list it in --missing. If it is a class, give --order or --nominal"
        )


def _no_data(columns: Collection[Column], is_alone: Mask) -> Iterator[int]:
    """Of the rows that are alone in their class, those that say that they are a total. Then the
    first and the last, if they are mostly words of their own, in columns whose values repeat."""
    if not is_alone.any():
        return
    for column in columns:
        for place in np.setdiff1d(column.index[is_alone], column.index[~is_alone]):
            if _TOTAL.search(column.items[place] or ""):
                yield int(np.argmax(column.index == place))
    n = len(is_alone)
    for row in filter(is_alone.__getitem__, (0, n - 1)):
        cells = {c: c.items[c.index[row]] for c in columns if c.items[c.index[row]]}
        once = [c for c in cells if np.sum(c.index == c.index[row]) == 1]
        own = [c for c in once if not values.is_numeral(cells[c]) and 2 * len(c.items) <= n]
        if 2 * len(own) > len(cells) and (len(own) > 1 or row == 0):
            yield row


def warn_of_new_classes(source: Source, y: Sequence[Label], classes: Sequence[Label]) -> None:
    """Warn of the first few true labels that the model has never seen."""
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
