"""A user's file as columns of text and numbers. Whatever is passed over or retyped gets a note.

Blank lines are skipped, except between the rows of a single column. Rows of empty cells after the
last real row are left out. Spaces around a cell are dropped, but values that differ in case stay
apart. A column is durations if some cell is plainly one, such as 2 days 03:00:00 or PT3H. Like
1,234, the number 1.234 is ambiguous in a file of semicolons, or beside decimal commas.
"""

import codecs
import datetime
import math
import re
import sys
from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import compress
from pathlib import Path
from typing import TypedDict

import numpy as np

from bnc_tools.tables import arff, delimited, numerals, values
from bnc_tools.tables.arrays import Values
from bnc_tools.tables.labels import Label

MISSING = frozenset(
    ["", "?", "NA", "N/A", "n/a", "na", "n.a.", "N.A.", "NaN", "nan", "NAN", "NULL", "null", "Null",
     "<NA>", "#N/A", "#NULL!", "#DIV/0!", "#VALUE!", "#NUM!", "#REF!", "\\N"]
)  # fmt: skip
_GAP_SIGN = re.compile(r"[-.\u2013\u2014]+")
_GAP_AMONG_NUMBERS = re.compile(f"{_GAP_SIGN.pattern}|none|missing|unknown|nil", re.IGNORECASE)
_OTHER_MARK = {".": ",", ",": "."}
_NOT_TEXT = {
    b"PK\x03\x04": "a workbook (.xlsx, .ods) or a zip archive",
    b"\xd0\xcf\x11\xe0": "a workbook (.xls)",
    b"\x1f\x8b": "compressed with gzip",
    b"PAR1": "a Parquet file",
    b"%PDF": "a PDF",
}


@dataclass(frozen=True)
class Dialect:
    """What the user said about a file. None is for the reader to find out."""

    header: bool = True
    separator: str | None = None
    decimal: str | None = None
    encoding: str | None = None
    missing: Sequence[str] | None = None
    skip: int | None = None
    also_missing: Sequence[str] = ()  # beside the usual spellings of a gap
    likely_encoding: str | None = None  # in place of Windows-1252, for a file that is not UTF-8


class DialectOptions(TypedDict, total=False):
    """Some fields of a `Dialect`."""

    header: bool
    separator: str
    decimal: str
    encoding: str
    missing: list[str]
    skip: int
    likely_encoding: str


@dataclass
class Table:
    path: str
    cells: dict[str, list[str]]  # by column
    lines: list[int]  # where each row starts
    dialect: Dialect
    declared_numeric: dict[str, bool]  # by ARFF
    note: Callable[[str], None]
    row_names: list[str]  # columns that have no name, and are no features
    gaps: Counter[str] = field(default_factory=Counter)
    marks: dict[str, str] = field(default_factory=dict)  # the decimal mark of each column read
    dates: Collection[str] = ()  # the columns that ARFF declares so
    n_lines: dict[int, int] = field(default_factory=dict)  # of a row of several, by its first

    def matches(self, name: str) -> list[str]:
        """The column of that name, or else those that differ from it in nothing but case."""
        names = list(self.cells)
        if (place := values.match([name], names)[0]) != values.UNKNOWN:
            return [names[place]]
        return [k for k in names if values.look(k).lower() == values.look(name).lower()]

    def find(self, name: str) -> str:
        if len(self.matches(name)) != 1:
            some = ", ".join(map(repr, list(self.cells)[:12])) + ", ..." * (len(self.cells) > 12)
            if name.isdigit() and self.dialect.header:
                some += "; if it has no header, give --no-header"
            raise ValueError(f"{self.path} has no column {name!r}, only {some}")
        return self.matches(name)[0]

    def select(self, names: Sequence[str], rows: Sequence[int]) -> "Table":
        """What is not selected then has no say in how the rest is read."""
        cells = {name: [self.cells[name][i] for i in rows] for name in names}
        return replace(self, cells=cells, lines=[self.lines[i] for i in rows])

    def lines_of(self, row: int) -> range:
        first = self.lines[row]
        return range(first, first + self.n_lines.get(first, 1))

    def text(self, name: str, levels: Collection[str] = ()) -> Values:
        """Cells among the `levels` are no gaps, however they are spelled."""
        known = {cell: cell for cell in self._without_gap_codes(self._known(name))}
        if name in self.dates:  # 3/4/2001 and 03/04/2001 are one date, spelled as first seen
            spelling = {arff.date_key(cell): cell for cell in reversed([*levels, *known])}
            known = {cell: spelling[arff.date_key(cell)] for cell in known}
        first: dict[str, str] = {}
        if twins := [
            cell for cell in known.values() if first.setdefault(cell.lower(), cell) != cell
        ]:
            other = first[twins[0].lower()]
            self.note(f"{self._where(name, twins[0])}, which is kept apart from {other!r}")
        return self._column(name, known | {cell: cell for cell in levels if cell}, None, object)

    def numbers(self, name: str) -> Values:
        """For a column that should hold numbers. Text in it is an error, but for booleans."""
        numbers, odd = self._parse(name, self._known(name, _GAP_AMONG_NUMBERS))
        for cell in odd:
            if values.is_numeral(cell) or (truth := values.number(cell)) is None:
                raise ValueError(f"{self.path}: {self._where(name, cell)}, which is not a number")
            numbers[cell] = truth
        return self._numeric_column(name, numbers, math.nan, float)

    def adopt(self, marks: dict[str, str]) -> None:
        """Read these columns with these decimal marks, unless the file plainly has others."""
        for name, mark in marks.items():
            cells = self._known(name, _GAP_AMONG_NUMBERS)
            if len(numerals.parse(cells, mark)) < len(numerals.parse(cells, _OTHER_MARK[mark])):
                return self.note(f"column {name!r} has another decimal mark than in training")
        if not self.declared_numeric:
            self.marks.update(marks)

    def typed(self, name: str) -> Values:
        """Numbers if all of it is numbers, and otherwise text."""
        if values.are_too_long(self._known(name, _GAP_AMONG_NUMBERS)):
            return self.text(name)
        if name in self.declared_numeric:
            return self.numbers(name) if self.declared_numeric[name] else self.text(name)
        numbers, odd = self._parse(name, self._known(name, _GAP_AMONG_NUMBERS))
        codes = list(filter(numerals.is_code, numbers))
        plainly = any("day" in c or c.startswith("PT") for c in odd)  # 3:00 may be a time of day
        if not numbers and plainly and all(values.seconds(c) is not None for c in odd):
            spans = {cell: datetime.timedelta(seconds=values.seconds(cell) or 0) for cell in odd}
            return self._column(name, spans, None, object)
        if numbers and not odd and not codes:
            return self._numeric_column(name, numbers, math.nan, float)
        if len(numbers) > max(16, 9 * len(odd)) and not codes:  # too many to become states
            raise ValueError(
                f"{self.path}: {self._where(name, odd[0])}, among numbers; correct it, list it in "
                "--missing, or --ignore the column"
            )
        if len(numbers) > len(odd):
            self.note(
                f"{self._where(name, [*odd, *codes][0])}, so that whole column is read as text"
            )
        return self.text(name)

    def labels(self, *names: str, levels: Collection[str] = ()) -> list[list[Label | None]]:
        """Columns of classes, with None for a gap. Plain numbers are numbers, if all are."""
        known = {name: self._known(name, _GAP_SIGN) for name in names}
        cells = [*levels, *(cell for own in known.values() for cell in own)]
        plain = all(re.fullmatch(r"[-+.,\d]+", c) and not numerals.is_code(c) for c in cells)
        plain = plain and not values.are_too_long(cells)
        if plain and all(self.declared_numeric.get(name, True) for name in names):
            parsed = {name: self._parse(name, known[name]) for name in names}
            if all(numbers and not odd for numbers, odd in parsed.values()):
                every = [x for numbers, _ in parsed.values() for x in numbers.values()]
                kind = int if all(x % 1 == 0 and abs(x) < 2**53 for x in every) else float
                columns = (self._numeric_column(n, parsed[n][0], None, object) for n in names)
                return [[x if x is None else kind(x) for x in column] for column in columns]
        return [self.text(name, levels).tolist() for name in names]

    def note_gaps(self) -> None:
        if counts := ", ".join(f"{n} x {cell!r}" for cell, n in self.gaps.items() if cell):
            self.note(f"read as missing: {counts}")

    @property
    def _gap_codes(self) -> list[str]:
        """Those that the user gave. Unlike the usual words, they count in any spelling."""
        return [*(self.dialect.missing or ()), *self.dialect.also_missing]

    def _without_gap_codes(self, cells: list[str]) -> list[str]:
        are_gaps = values.are_among(cells, self._gap_codes)
        return [cell for cell, is_gap in zip(cells, are_gaps, strict=True) if not is_gap]

    def _known(self, name: str, also_gaps: re.Pattern[str] | None = None) -> list[str]:
        """The column's distinct cells that are no gap, as first seen."""
        cells = [c for c in dict.fromkeys(self.cells[name]) if c not in self.dialect.also_missing]
        if self.dialect.missing is not None or self.declared_numeric:
            return [cell for cell in cells if cell and cell not in (self.dialect.missing or ())]
        return [c for c in cells if c not in MISSING and not (also_gaps and also_gaps.fullmatch(c))]

    def _column(
        self, name: str, known: Mapping[str, object], gap: float | None, dtype: type
    ) -> Values:
        self.gaps.update(cell for cell in self.cells[name] if cell not in known)
        return np.array([known.get(cell, gap) for cell in self.cells[name]], dtype=dtype)

    def _numeric_column(
        self, name: str, numbers: dict[str, float], gap: float | None, dtype: type
    ) -> Values:
        first: dict[float, str] = {}
        joined = "".join(numbers)
        if units := [unit for unit in numerals.UNITS if unit in joined]:
            self.note(f"column {name!r} is read as numbers, without its {' and '.join(units)}")
        if twins := [c for c, x in numbers.items() if x and first.setdefault(x, c) != c]:
            other = first[numbers[twins[0]]]
            self.note(f"{self._where(name, twins[0])}, which is the same number as {other!r}")
        return self._column(name, numbers, gap, dtype)

    def _where(self, name: str, cell: str) -> str:
        line = self.lines[self.cells[name].index(cell)]
        return f"line {line} holds {cell!r:.50} in column {name!r}"

    def _parse(self, name: str, cells: list[str]) -> tuple[dict[str, float], list[str]]:
        """The cells that are numbers, and the others. A code for a gap is in neither."""
        mark = self.dialect.decimal or self.marks.get(name)
        if self.declared_numeric and not mark:  # ARFF has no thousands and no units
            numbers = {cell: float(cell) for cell in cells if values.is_numeral(cell)}
        elif mark:
            numbers = numerals.parse(cells, mark)
            if not self.dialect.decimal:
                self._note_thousands(name, numbers, mark)
        else:
            point = numerals.parse(cells, ".")
            comma = numerals.parse(cells, ",")
            if len(point) != len(comma):
                mark = "." if len(point) > len(comma) else ","
            elif len(point) == len(cells) and point != comma:
                mark = self._decimal_mark(name, next(c for c in cells if point[c] != comma[c]))
            numbers = comma if mark == "," else point
            if mark == "," and len(numbers) == len(cells) and "." in self._marks_in_use:
                self._note_commas(name, cells)
        if mark and not self.declared_numeric:
            self.marks[name] = mark
        odd = self._without_gap_codes([cell for cell in cells if cell not in numbers])
        codes = [*self._gap_codes, *numerals.parse(self._gap_codes, mark or ".").values()]
        for cell in list(compress(numbers, values.are_among(numbers.values(), codes))):
            del numbers[cell]
        return numbers, odd

    def _note_commas(self, name: str, cells: list[str]) -> None:
        """In a file with decimal points, 1,7 may be the boxes 1 and 7 of a survey."""
        if cell := next((cell for cell in cells if "," in cell), None):
            self.note(
                f"{self._where(name, cell)}, which is read with a decimal comma, though other "
                "columns have decimal points. If it is a list, write it with another sign: 1+7"
            )

    def _note_thousands(self, name: str, numbers: dict[str, float], mark: str) -> None:
        if cell := next((c for c in numbers if _OTHER_MARK[mark] in c and mark not in c), None):
            self.note(f"{self._where(name, cell)}, which as in training is {numbers[cell]:g}")

    def all_marks(self) -> dict[str, str]:
        """A column of whole numbers goes by the others, if they agree."""
        used = set(self.marks.values())
        return (dict.fromkeys(self.cells, used.pop()) if len(used) == 1 else {}) | self.marks

    def _decimal_mark(self, name: str, cell: str) -> str:
        """For 1,234 or 1.234. Only the other columns can tell, or for the point, the separator."""
        marks = self._marks_in_use
        separator = self.dialect.separator
        if "." in cell and "," not in marks and (marks or separator != ";"):
            return "."
        if len(marks) == 1 and not ("." in cell and separator == ","):
            number = numerals.parse([cell], marks[0])[cell]
            self.note(f"{self._where(name, cell)}, which by the other columns is {number:g}")
            return marks[0]
        raise ValueError(
            f"{self.path}: {self._where(name, cell)}, which is two different numbers with a "
            "decimal point and with a decimal comma; give --decimal point or --decimal comma"
        )

    @cached_property
    def _marks_in_use(self) -> list[str]:
        """The decimal marks of the columns that can be read in only one way."""
        found = set()
        for name in self.cells:
            cells = self._known(name, _GAP_AMONG_NUMBERS)[:1000]
            fits = [mark for mark in ".," if len(numerals.parse(cells, mark)) == len(cells)]
            found.update(fits if len(fits) == 1 else [])
        return sorted(found)


def load(path: str) -> bytes:
    """The path "-" is standard input."""
    if path == "-" and sys.stdin is None:
        raise ValueError("standard input is closed")
    return sys.stdin.buffer.read() if path == "-" else Path(path).read_bytes()


def read(
    path: str, dialect: Dialect, note: Callable[[str], None], raw: bytes | None = None
) -> Table:
    """A CSV, TSV or ARFF file. `raw` is its bytes, if they are loaded already."""
    raw = load(path) if raw is None else raw
    row_names = 0
    declared: dict[str, bool] = {}
    dates: list[str] = []
    try:
        text = _decode(raw, dialect, note)
        if arff.is_arff(text):
            names, rows, declared, dates = arff.parse(text)
        else:
            layout = dialect.separator, dialect.header, dialect.skip
            separator, names, rows, row_names = delimited.parse(text, *layout, note)
            dialect = replace(dialect, separator=separator)
        if not rows:
            raise delimited.NoRows("there are no rows of data")
    except ValueError as error:
        kind = delimited.NoRows if isinstance(error, delimited.NoRows) else ValueError
        raise kind(f"{path}: {error}") from None
    cells = {name: [row.cells[i] for row in rows] for i, name in enumerate(names) if name}
    return Table(
        path,
        cells,
        [row.line for row in rows],
        dialect,
        declared,
        note,
        names[:row_names],
        dates=dates,
        n_lines={row.line: row.n_lines for row in rows if row.n_lines > 1},
    )


def _decode(raw: bytes, dialect: Dialect, note: Callable[[str], None]) -> str:
    for start, what in _NOT_TEXT.items():
        if raw.startswith(start) and b"\0" in raw[: 2**16]:
            raise ValueError(f"this is {what}; save the table as CSV")
    encoding = dialect.encoding or _encoding(raw, dialect.likely_encoding, note)
    try:
        text = raw.decode(encoding)
    except LookupError:
        raise ValueError(f"there is no encoding called {encoding!r}") from None
    except UnicodeDecodeError as error:
        line = raw.count(b"\n", 0, error.start) + 1
        advice = "give another --encoding" if dialect.encoding else "give --encoding"
        raise ValueError(f"line {line} is not {encoding} text; {advice}") from None
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise ValueError(f"line {line} holds a NUL byte, so this is no text table")
    return text.lstrip("\ufeff").rstrip("\x1a")


def _encoding(raw: bytes, likely: str | None, note: Callable[[str], None]) -> str:
    if raw.startswith((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE)):
        return "utf-32"
    if raw.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"
    even = raw[:400:2]
    odd = raw[1:400:2]
    if even.count(0) > len(even) / 2 or odd.count(0) > len(odd) / 2:
        return "utf-16-be" if even.count(0) > odd.count(0) else "utf-16-le"
    wide = re.findall(r"[^\0-\x7f]", raw.decode("utf-8", "surrogateescape"))
    if 2 * sum("\udc80" <= c <= "\udcff" for c in wide) > len(wide):  # most of them are no UTF-8
        name = likely or "Windows-1252"
        source = ", as the training file was" if likely else ""
        note(f"the file is not UTF-8, and is read as {name}{source}; --encoding names another")
        return name
    return "utf-8"
