"""A CSV, TSV or ARFF file as columns of cells. It is read once. What is passed over gets a note.

A file of new rows is read with the help of the training file's dialect. An option that the user
gives wins; else what the file plainly shows; else the option of training.
"""

import codecs
import json
import re
import sys
from array import array
from collections import Counter
from collections.abc import Collection, Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np

from bnc_tools.notes import warn
from bnc_tools.tables import arff, delimited, values
from bnc_tools.tables.arrays import Ints
from bnc_tools.tables.columns import Column, Declared, Dialect, Source, distinct

_BETWEEN_CELLS = "\0"  # no file has it
_NOT_TEXT = {
    b"PK\x03\x04": "a workbook (.xlsx, .ods) or a zip archive",
    b"\xd0\xcf\x11\xe0": "a workbook (.xls)",
    b"\x1f\x8b": "compressed with gzip",
    b"PAR1": "a Parquet file",
    b"%PDF": "a PDF",
}


class NoRowsError(ValueError):
    """A file that holds no values."""


class Table(NamedTuple):
    source: Source
    columns: dict[str, Column]
    row_names: list[str]  # columns that have no name, and are no features
    padded: dict[tuple[int, str], str]  # by line and column, as `delimited.Row` has them

    def as_written(self, column: Column) -> list[str]:
        """A column's cells, with the outer spaces that lie within quotes."""
        rows = zip(self.source.lines[:, 0].tolist(), column.cells, strict=True)
        return [self.padded.get((line, column.name), cell) for line, cell in rows]

    def matches(self, name: str) -> list[str]:
        """The column of that name, or else those that differ from it in nothing but case."""
        names = list(self.columns)
        if (place := values.match([name], names)[0]) != values.UNKNOWN:
            return [names[place]]
        return [k for k in names if values.look(k).lower() == values.look(name).lower()]

    def find(self, name: str) -> Column:
        if len(self.matches(name)) != 1:
            names = list(self.columns)
            some = ", ".join(map(repr, names[:12])) + ", ..." * (len(names) > 12)
            if name.isdigit() and self.source.dialect.header is not False:
                some += "; if it has no header, give --no-header"
            raise ValueError(f"{self.source.path} has no column {name!r}, only {some}")
        return self.columns[self.matches(name)[0]]

    def take(self, rows: Ints) -> "Table":
        """The table of these rows, which must rise."""
        if len(rows) == len(self.source.lines):
            return self
        source = self.source._replace(lines=self.source.lines[rows])
        columns = {name: column.take(rows, source) for name, column in self.columns.items()}
        return self._replace(source=source, columns=columns)


def load(path: str) -> bytes:
    """A file's bytes. The path "-" is standard input."""
    if path == "-" and sys.stdin is None:
        raise ValueError("standard input is closed")
    return sys.stdin.buffer.read() if path == "-" else Path(path).read_bytes()


def read(
    path: str,
    raw: bytes,
    given: Dialect,
    training: Dialect | None = None,
    wanted: Collection[str] = (),
) -> Table:
    """The table in the bytes that `load` gave. Those of new rows should hold the `wanted` names."""
    training = training or Dialect()
    declared: dict[str, Declared] = {}
    try:
        text = _text(raw, given.encoding, training.encoding)
        is_arff = arff.is_arff(text)
        lines = text.replace("\r\n", "\n").replace("\r", "\n").rstrip("\n").split("\n")
        del text
        if is_arff:
            declared, rows = arff.parse(lines)
            names = list(declared)
        else:
            given = _with_layout(given, training, lines, wanted)
            separator, names, rows = delimited.parse(lines, given, training)
            given = given._replace(separator=separator)
        spans, cells, padded = _by_column(rows, len(names))
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from None
    if not len(spans):
        raise NoRowsError(
            f"{path}: {'there are no rows of data' if names else 'the file is empty'}"
        )

    width = len(names) if given.header is False else None
    source = Source(path, given._replace(width=width), spans)
    n_row_names = next((i for i, name in enumerate(names) if name), 1)
    if n_row_names:
        first = "first column has" if n_row_names == 1 else f"first {n_row_names} columns have"
        warn(f"the {first} no name, and can only be row names, which are left out")
    columns = {}
    for i, (name, (items, index)) in enumerate(zip(names, cells, strict=True)):
        if i and not name and any(items):
            name = names[i] = f"column {i + 1}"
            if i >= n_row_names:
                warn(f"column {i + 1} has no name, and is called {name!r}")
        if name:
            columns[name] = Column(name, items, index, declared.get(name, "untyped"), source)

    by_name = {(line, names[i]): cell for (line, i), cell in padded.items() if i < len(names)}
    table = Table(source, columns, names[:n_row_names], by_name)
    n_rows = len(spans)
    if not is_arff:
        while n_rows > 1 and not any(items[index[n_rows - 1]] for items, index in cells):
            n_rows -= 1
    if n_rows < len(spans):
        warn(f"{len(spans) - n_rows} empty row(s) after line {spans[n_rows - 1, 0]} are left out")
    return table.take(np.arange(n_rows))


def _text(raw: bytes, encoding: str | None, of_training: str | None) -> str:
    """A file's text. Bytes that are no Unicode could be in any code page, so the user names it."""
    for start, what in _NOT_TEXT.items():
        if raw.startswith(start) and b"\0" in raw[: 2**16]:
            raise ValueError(f"this is {what}; save the table as CSV")
    try:
        text = raw.decode(encoding or json.detect_encoding(raw))
    except LookupError:
        raise ValueError(f"there is no encoding called {encoding!r}") from None
    except UnicodeDecodeError as error:
        before = error.object[: error.start]
        is_code_page = of_training and not codecs.lookup(of_training).name.startswith("utf")
        if is_code_page and not encoding and before.isascii():  # else it is Unicode, but damaged
            warn(f"the file is not UTF-8, and is read as training's was: --encoding {of_training}")
            return _text(raw, of_training, None)
        line = before.count(b"\n") + 1
        advice = "another --encoding" if encoding else "its encoding, most often --encoding cp1252"
        raise ValueError(
            f"line {line} is not {encoding or error.encoding} text; give {advice}"
        ) from None
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise ValueError(f"line {line} holds a NUL byte, so this is no text table")
    return text.lstrip("\ufeff").rstrip("\x1a")


def _with_layout(
    given: Dialect, training: Dialect, lines: list[str], wanted: Collection[str]
) -> Dialect:
    """The dialect, with training's `header` and `skip`. The header is where training's was, unless
    another of the first lines has more of the wanted names."""
    if given.header is None:
        given = given._replace(header=training.header)
    if given.skip is None and training.skip is not None and given.header is not False:
        skip = training.skip
        name = re.compile(rf"(?<!\w)({'|'.join(map(re.escape, wanted))})(?!\w)", re.IGNORECASE)
        found = Counter(
            {i: len({*name.findall(line)}) for i, line in enumerate(lines[: skip + 20])}
        )
        given = given._replace(skip=max([skip, *found], key=found.__getitem__))
    return given


def _by_column(
    rows: Iterator[delimited.Row], width: int
) -> tuple[Ints, list[tuple[list[str | None], Ints]], dict[tuple[int, int], str]]:
    """Each row's first and last line; each column's items and index, as `Column` has them; and the
    padded cells. A column's cells wait as joined text, which takes little memory."""
    padded = {}
    spans = array("q")
    joined: list[list[str]] = [[] for _ in range(width)]
    while batch := list(islice(rows, 256)):
        spans.extend(line for row in batch for line in row[:2])
        for row in batch:
            if row.padded:
                padded.update({(row.line, i): cell for i, cell in row.padded.items()})
        by_column = zip(*(row.cells for row in batch), strict=True)
        for parts, cells in zip(joined, by_column, strict=True):
            parts.append(_BETWEEN_CELLS.join(cells))
    columns = [distinct(_BETWEEN_CELLS.join(parts).split(_BETWEEN_CELLS)) for parts in joined]
    for items, _ in columns:
        if "" in items:
            items[items.index("")] = None
    return np.reshape(spans, (-1, 2)), columns, padded
