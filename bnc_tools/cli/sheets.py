"""CSV in which the user's text stays text, in a spreadsheet and on a terminal.

What `write` writes is read back as it was: the columns p(LABEL) name every class, so `read_labels`
need not guess whether a cell is a gap, a number or an escaped formula.
"""

import re
from collections.abc import Mapping, Sequence
from functools import cache
from typing import TextIO

from bnc_tools.tables import files, targets, values
from bnc_tools.tables.arrays import Floats
from bnc_tools.tables.columns import Column
from bnc_tools.tables.labels import Label
from bnc_tools.tables.printing import distinct

_CONTROL = re.compile(r"[\0-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f]")  # all but tabs and line ends


def write(out: TextIO, columns: Mapping[str, list[str] | Floats]) -> None:
    """Write columns as CSV. An array is probabilities, and a list is the user's values."""
    on_terminal = out.isatty()

    @cache
    def cell(text: str) -> str:
        """A value as CSV. Any separator is quoted, so a reader that splits at one finds no
        formula."""
        safe = as_text(text.replace("\r", "\\r") if on_terminal else text)
        quoted = re.search(r'[",;|\t\r\n]|^\s|\s$', safe) or _CONTROL.search(text)
        return '"' + safe.replace('"', '""') + '"' if quoted else safe

    print(",".join(map(cell, columns)), file=out)
    cells = [
        map(cell, map(values.text, column))
        if isinstance(column, list)
        else map(repr, column.tolist())
        for column in columns.values()
    ]
    out.writelines(",".join(row) + "\n" for row in zip(*cells, strict=True))


def as_text(text: str) -> str:
    """The text with an apostrophe before a formula, and with control characters spelled out."""
    text = _CONTROL.sub(lambda match: f"\\x{ord(match[0]):02x}", text)
    runs = re.match(r"'*\s*[-=+@\t\r]", text) and not re.fullmatch(r"-[\d.]+(e[-+]\d+)?", text)
    return f"'{text}" if runs else text


def class_names(classes: Sequence[Label]) -> dict[Label, str]:
    """Each class's text. If a reader would take two for one, they are in Python's quoted form."""
    names = list(map(values.text, classes))
    as_read = {_as_read(as_text(name)) for name in names}
    if len(as_read - {""}) < len(names):
        names = distinct(names)
    return dict(zip(classes, names, strict=True))


def _as_read(cell: str) -> str:
    return re.sub(r"\r\n?", "\n", cell).strip()


def listed_classes(table: files.Table, predicted: Column) -> list[str]:
    """The classes that the columns p(LABEL) name, if `write` seems to have written the table."""
    listed = [name[2:-1] for name in table.columns if re.fullmatch(r"p\(.+\)", name, re.DOTALL)]
    as_read = {_as_read(as_text(label)) for label in listed}
    return listed if len(as_read) > 1 and set(predicted.items) <= as_read else []


def read_labels(
    table: files.Table, given: Sequence[Column], order: list[str]
) -> list[list[Label | None]]:
    """These columns of labels, with None for a gap. The last is the predictions."""
    listed = listed_classes(table, given[-1])
    if not listed:
        as_read = targets.read_labels(given, table.columns.values(), order)
        found = [_unescaped(column, order) for column in as_read]
        return [_unescaped(column, found[0]) for column in found]
    own = {_as_read(as_text(label)): label for label in listed}
    if all(values.is_numeral(x) and values.text(float(x)) == x for x in listed):
        columns = targets.read_labels(given, (), order)
    else:
        columns = [targets.read_words(column, [*own, *order]) for column in given]
    others = [cell[1:] for cell in set(columns[0]) if isinstance(cell, str) and cell[0] == "'"]
    own = {as_text(label): label for label in others if as_text(label) != label} | own
    return [_replaced(column, own) for column in columns]


def _unescaped(labels: list[Label | None], known: Sequence[Label | None]) -> list[Label | None]:
    """The known labels that `write` has changed, as they were."""
    before = {as_text(label): label for label in set(known) if isinstance(label, str)}
    return _replaced(labels, before)


def _replaced(labels: list[Label | None], by: dict[str, str]) -> list[Label | None]:
    return [by.get(label, label) if isinstance(label, str) else label for label in labels]
