"""A user's file as columns of text and numbers. Whatever is passed over or retyped gets a note."""

import codecs
import math
import re
import sys
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from bnc_tools import arff, delimited
from bnc_tools.frames import Values

MISSING = frozenset(
    ["", "?", "NA", "N/A", "n/a", "na", "n.a.", "N.A.", "NaN", "nan", "NAN", "NULL", "null", "Null",
     "<NA>", "#N/A", "#NULL!", "#DIV/0!", "#VALUE!", "#NUM!", "#REF!", "\\N"]
)  # fmt: skip
MISSING_AMONG_NUMBERS = re.compile(r"[-.\u2013\u2014]+|none|missing|unknown|nil", re.IGNORECASE)
_NOT_TEXT = {
    b"PK\x03\x04": "a workbook (.xlsx, .ods) or a zip archive",
    b"\xd0\xcf\x11\xe0": "a workbook (.xls)",
    b"\x1f\x8b": "compressed with gzip",
    b"PAR1": "a Parquet file",
    b"%PDF": "a PDF",
}
_GROUPING = "'\u2019 \xa0\u202f"  # between thousands, as is the other decimal mark
_NUMERAL = {
    mark: re.compile(
        rf"(?!0\d)(?=[{mark}]?\d)([1-9]\d?\d?([{other}{_GROUPING}]\d\d\d)+|\d*)"
        rf"([{mark}]\d*)?([eE][-+]?\d+)?",
        re.ASCII,
    )
    for mark, other in (".,", ",.")
}
_NARROW = {wide: wide - 0xFEE0 for wide in range(0xFF01, 0xFF5F)}  # full-width forms, as ASCII
_SIGN_AND_UNIT = re.compile(r"^([-+\u2212]?)[$\xa3\u20ac]?\s?(.*?)\s?[%$\xa3\u20ac]?$", re.DOTALL)


@dataclass(frozen=True)
class Dialect:
    """What the user said about a file. None is for the reader to find out."""

    header: bool = True
    separator: str | None = None
    decimal: str | None = None
    encoding: str | None = None
    missing: Sequence[str] | None = None


@dataclass
class Table:
    path: str
    cells: dict[str, list[str]]  # by column
    lines: list[int]  # where each row starts
    dialect: Dialect
    declared_numeric: dict[str, bool]  # by ARFF
    note: Callable[[str], None]
    gaps: Counter[str] = field(default_factory=Counter)

    def find(self, name: str) -> str:
        """The column of that name, or else the only one that differs in nothing but case."""
        alike = (
            [name] if name in self.cells else [k for k in self.cells if k.lower() == name.lower()]
        )
        if len(alike) != 1:
            some = ", ".join(map(repr, list(self.cells)[:12])) + ", ..." * (len(self.cells) > 12)
            hint = "; if it has no header, give --no-header" * (
                name.isdigit() and self.dialect.header
            )
            raise ValueError(f"{self.path} has no column {name!r}, only {some}{hint}")
        return alike[0]

    def text(self, name: str) -> Values:
        known, first = self._known(name), dict[str, str]()
        if twins := [cell for cell in known if first.setdefault(cell.lower(), cell) != cell]:
            other = first[twins[0].lower()]
            self.note(f"{self._where(name, twins[0])}, which is kept apart from {other!r}")
        return self._column(name, {cell: cell for cell in known}, None, object)

    def numbers(self, name: str) -> Values:
        """For a column that should hold numbers. Text in it is an error."""
        known = self._known(name, among_numbers=True)
        numbers, odd = self._parse(name, known)
        if odd:
            raise ValueError(f"{self.path}: {self._where(name, odd[0])}, which is not a number")
        return self._column(name, numbers, math.nan, float)

    def typed(self, name: str) -> Values:
        """Numbers if all of it is numbers, and otherwise text."""
        if name in self.declared_numeric:
            return self.numbers(name) if self.declared_numeric[name] else self.text(name)
        numbers, odd = self._parse(name, self._known(name, among_numbers=True))
        if numbers and not odd:
            return self._column(name, numbers, math.nan, float)
        if len(numbers) > max(16, 9 * len(odd)) and not odd[0].isdigit():  # too many for states
            raise ValueError(
                f"{self.path}: {self._where(name, odd[0])}, among numbers; correct it, list it in "
                "--missing, or --ignore the column"
            )
        if len(numbers) > len(odd):
            self.note(f"{self._where(name, odd[0])}, so that whole column is read as text")
        return self.text(name)

    def labels(self, *names: str) -> list[list[Any]]:
        """Columns of classes, with None for a gap. Plain numbers are numbers, if all are."""
        known = [self._known(name, among_numbers=True) for name in names]
        plain = all(re.fullmatch(r"[-+.,\d]+", cell) for cells in known for cell in cells)
        parsed = [self._parse(*pair) for pair in zip(names, known, strict=True)] if plain else []
        if not plain or any(odd or not numbers for numbers, odd in parsed):
            return [self.text(name).tolist() for name in names]
        whole = all(x % 1 == 0 and abs(x) < 2**53 for xs, _ in parsed for x in xs.values())
        return [
            self._column(
                name, {k: int(x) if whole else x for k, x in xs.items()}, None, object
            ).tolist()
            for name, (xs, _) in zip(names, parsed, strict=True)
        ]

    def note_gaps(self) -> None:
        if counts := ", ".join(f"{n} x {cell!r}" for cell, n in self.gaps.items() if cell):
            self.note(f"read as missing: {counts}")

    def _known(self, name: str, among_numbers: bool = False) -> list[str]:
        """The column's distinct cells that are no gap, as first seen."""
        cells = dict.fromkeys(self.cells[name])
        if self.dialect.missing is not None or self.declared_numeric:
            return [cell for cell in cells if cell and cell not in (self.dialect.missing or ())]
        known = [cell for cell in cells if cell not in MISSING]
        return [c for c in known if not (among_numbers and MISSING_AMONG_NUMBERS.fullmatch(c))]

    def _column(self, name: str, values: dict[str, Any], gap: Any, dtype: type) -> Values:
        self.gaps.update(cell for cell in self.cells[name] if cell not in values)
        return np.array([values.get(cell, gap) for cell in self.cells[name]], dtype=dtype)

    def _where(self, name: str, cell: str) -> str:
        line = self.lines[self.cells[name].index(cell)]
        return f"line {line} holds {cell!r:.50} in column {name!r}"

    def _parse(self, name: str, cells: list[str]) -> tuple[dict[str, float], list[str]]:
        """The cells that are numbers, and the others. 1,234 goes by the rest of the file."""
        marks = self.dialect.decimal or (".," if not self.declared_numeric else ".")
        readings = {mark: _numbers(cells, mark) for mark in marks}
        mark = max(readings, key=lambda mark: len(readings[mark]))
        if all(len(reading) == len(cells) for reading in readings.values()):
            unclear = [c for c in cells if readings[marks[0]][c] != readings[marks[-1]][c]]
            mark = self._decimal_mark(name, unclear[0]) if unclear else mark
        return readings[mark], [cell for cell in cells if cell not in readings[mark]]

    def _decimal_mark(self, name: str, cell: str) -> str:
        if len(self._marks_in_use) == 1:
            return self._marks_in_use[0]
        if "," not in cell and self.dialect.separator != ";" and "," not in self._marks_in_use:
            return "."
        raise ValueError(
            f"{self.path}: {self._where(name, cell)}, which is two different numbers with a "
            "decimal point and with a decimal comma; give --decimal point or --decimal comma"
        )

    @cached_property
    def _marks_in_use(self) -> list[str]:
        """The decimal marks of the columns that can be read in only one way."""
        found = set()
        for name in self.cells:
            cells = self._known(name, among_numbers=True)[:1000]
            fits = [mark for mark in ".," if len(_numbers(cells, mark)) == len(cells)]
            found.update(fits if len(fits) == 1 else [])
        return sorted(found)


def _numbers(cells: list[str], mark: str) -> dict[str, float]:
    """The cells that are numbers with this decimal mark. Codes such as 007 are not."""
    numeral, found = _NUMERAL[mark].fullmatch, {}
    plain = {ord(group): None for group in ".," + _GROUPING} | {ord(mark): "."}
    for cell in cells:
        sign, digits = _SIGN_AND_UNIT.findall(cell if cell.isascii() else cell.translate(_NARROW))[
            0
        ]
        if numeral(digits) and math.isfinite(x := float(digits.translate(plain))):
            found[cell] = x if sign in ("", "+") else -x
    return found


def read(path: str, dialect: Dialect, note: Callable[[str], None]) -> Table:
    """A CSV, TSV or ARFF file; "-" is standard input."""
    raw = sys.stdin.buffer.read() if path == "-" else Path(path).read_bytes()
    try:
        text, declared = _decode(raw, dialect.encoding, note), dict[str, bool]()
        if arff.is_arff(text):
            names, rows, declared = arff.parse(text)
        else:
            separator, names, rows = delimited.parse(text, dialect.separator, dialect.header, note)
            dialect = replace(dialect, separator=separator)
        if not rows:
            raise ValueError("there are no rows of data")
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from None
    cells = {name: [row.cells[i] for row in rows] for i, name in enumerate(names) if name}
    return Table(path, cells, [row.line for row in rows], dialect, declared, note)


def _decode(raw: bytes, encoding: str | None, note: Callable[[str], None]) -> str:
    for start, what in _NOT_TEXT.items():
        if raw.startswith(start) and b"\0" in raw[: 2**16]:
            raise ValueError(f"this is {what}; save the table as CSV")
    try:
        text = raw.decode(encoding or _encoding(raw, note))
    except LookupError:
        raise ValueError(f"there is no encoding called {encoding!r}") from None
    except UnicodeDecodeError as error:
        line = raw.count(b"\n", 0, error.start) + 1
        raise ValueError(f"line {line} is not {error.encoding} text; give --encoding") from None
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise ValueError(f"line {line} holds a NUL byte, so this is no text table")
    return text.lstrip("\ufeff").rstrip("\x1a")


def _encoding(raw: bytes, note: Callable[[str], None]) -> str:
    if raw.startswith((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE)):
        return "utf-32"
    if raw.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"
    even, odd = raw[:400:2], raw[1:400:2]
    if even.count(0) > len(even) / 2 or odd.count(0) > len(odd) / 2:
        return "utf-16-be" if even.count(0) > odd.count(0) else "utf-16-le"
    if raw.decode("utf-8", "ignore").isascii() and not raw.isascii():  # nothing in it is UTF-8
        note("the file is not UTF-8, and is read as Windows-1252; --encoding names another")
        return "cp1252"
    return "utf-8"
