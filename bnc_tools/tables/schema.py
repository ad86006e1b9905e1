"""What a column's cells mean. A fit infers one schema for each column, the model stores it, and
every later cell is read by it, whether it comes from a file or from Python.

A column is numbers if all its cells are numbers or gaps. A file's numerals count as numbers, and
Python's strings only if they are fractions that mostly differ. It is durations if all are
durations, which text must plainly be, as 2 days 03:00:00 and PT3H are. A few odd cells among many
of either are refused. Any other column is text. So are codes such as 007, and whole numbers that
are too long for floats to keep apart.

The decimal mark is the one that the user gave; else the one that the cells plainly have; else that
of training; else that of the other columns. Like 1,234, the number 1.234 is ambiguous in a file of
semicolons, or beside decimal commas.
"""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from bnc_tools.tables import arff, frames, values, warn
from bnc_tools.tables.arrays import Floats, Mask, Values
from bnc_tools.tables.columns import Column, Dialect
from bnc_tools.tables.labels import Label

MISSING = frozenset(
    ["?", "NA", "N/A", "n/a", "na", "n.a.", "N.A.", "NaN", "nan", "NAN", "NULL", "null", "Null",
     "<NA>", "#N/A", "#NULL!", "#DIV/0!", "#VALUE!", "#NUM!", "#REF!", "\\N", arff.EMPTY]
)  # fmt: skip
_CODE = re.compile(r"0\d")  # such as 007, whose zeros a number would lose
_GAP_SIGN = re.compile(r"[-.\u2013\u2014]+")
_GAP_AMONG_NUMBERS = re.compile(f"{_GAP_SIGN.pattern}|none|missing|unknown|nil", re.IGNORECASE)


@dataclass(frozen=True)
class Schema:
    """The kinds are:

    text          any cell is a value
    dates         text, in which 3/4/2001 and 03/04/2001 are one value, as ARFF has it
    numbers       True and False count as 1 and 0
    seconds       durations. A bare number is none, since its unit is unknown
    nanoseconds   numbers, among which a duration counts as its nanoseconds
    """

    kind: str
    decimal: str | None = None  # None if no cell has shown it
    gaps: Sequence[str] = ()  # the user's codes for a gap, which count in any spelling
    usual_gaps: bool = False  # whether words such as NA are gaps too
    unit: str | None = None  # as `_unit` found it in training

    @property
    def is_text(self) -> bool:
        return self.kind in ("text", "dates")

    def read(self, column: Column, levels: Collection[object] = ()) -> Values:
        """The value of each of the column's items. A cell among the `levels` is never a gap."""
        if self.is_text:
            return self._text(column, levels)
        x, odd = self.parse(column)
        for i in odd:  # a numeral that is odd has the other decimal mark
            item = column.items[i]
            if self.kind == "seconds" or values.is_numeral(item) or values.number(item) is None:
                wanted = "duration" if self.kind == "seconds" else "number"
                raise ValueError(f"{column.where(i)}, which is not a {wanted}")
            x[i] = values.number(item)
        if np.isinf(x).any():
            raise ValueError(f"{column.where(int(np.isinf(x).argmax()))}; a number must be finite")
        unit = _unit(column, x)
        if self.unit is not None and unit is not None and _clash({self.unit, unit}):
            raise ValueError(
                f"{column.where(int(np.argmax(abs(x) > 0)))}, but training had that column "
                f"{'with ' + self.unit if self.unit else 'without a unit'}; write it so too"
            )
        return x

    def parse(self, column: Column) -> tuple[Floats, list[int]]:
        """Each item's number or NaN, and the places of the odd ones: no number, and no gap."""
        items = column.items
        x = column.numbers[self.decimal or "."].copy()
        if self.kind == "seconds":
            x = np.array(list(map(values.seconds, items)), dtype=float)
        elif self.kind == "nanoseconds":
            for i in filter(lambda i: values.is_duration(items[i]), range(len(items))):
                x[i] = 1e9 * (values.seconds(items[i]) or 0)
        elif column.declared == "numbers" and not column.dialect.decimal:
            x = np.array([v if values.is_numeral(v) else None for v in items], float)  # as in Weka
        unread = np.flatnonzero(np.isnan(x)).tolist()
        are_gaps = self._are_gaps([items[i] for i in unread])
        if self.kind != "seconds":
            x[self.are_codes(x)] = np.nan
        return x, [i for i, is_gap in zip(unread, are_gaps, strict=True) if not is_gap]

    def are_codes(self, x: Floats) -> Mask:
        """Which of these numbers stand for a gap."""
        codes = [float(code) for code in self.gaps if values.is_numeral(code)]
        return np.isin(x, [*codes, *values.as_numbers(self.gaps)[self.decimal or "."]])

    def _text(self, column: Column, levels: Collection[object]) -> Values:
        found = np.fromiter(column.items, object, len(column.items))
        for i in np.flatnonzero(self._are_gaps(column.items)):
            if str(found[i]) not in levels:
                found[i] = None
        if self.kind == "dates":  # each is spelled as it was first seen
            cells = [cell for cell in (*levels, *found) if isinstance(cell, str)]
            first = {arff.date_key(cell): cell for cell in reversed(cells)}
            found[:] = [first[arff.date_key(v)] if isinstance(v, str) else v for v in found]
        return found

    def _are_gaps(self, items: list[Any]) -> list[bool]:
        def is_usual(item: object) -> bool:
            if isinstance(item, bytes):
                return item in (b"", b"?") or is_usual(values.text(item))  # as in SciPy's ARFF
            if not self.usual_gaps or not isinstance(item, str):
                return item is None
            return item in MISSING or bool(not self.is_text and _GAP_AMONG_NUMBERS.fullmatch(item))

        are_codes = values.are_among(items, self.gaps)
        return [is_code or is_usual(item) for item, is_code in zip(items, are_codes, strict=True)]


def infer(columns: Collection[Column]) -> list[Schema]:
    """The schemas of a training table."""
    in_use = _marks_in_use(columns)
    schemas = [_infer(column, in_use) for column in columns]
    return [
        own if own.is_text else replace(own, unit=_unit(column, own.parse(column)[0]))
        for own, column in zip(schemas, columns, strict=True)
    ]


def adapt(
    schemas: Sequence[Schema], columns: Sequence[Column], separator: str | None
) -> list[Schema]:
    """Training's schemas, for new rows. Those may have the usual words for a gap too, and what the
    user says of their file wins. The decimal marks are dropped if the rows come from another
    program: their file lacks training's `separator`, or a column plainly has the other mark."""
    adapted = []
    for schema, column in zip(schemas, columns, strict=True):
        given = column.dialect.missing
        kind = "dates" if schema.is_text and column.declared == "dates" else schema.kind
        gaps = schema.gaps if given is None else given
        adapted.append(replace(schema, kind=kind, gaps=gaps, usual_gaps=given is None))
    numeric = [i for i, schema in enumerate(adapted) if not schema.is_text]
    is_alike = all(column.dialect.separator in (None, separator) for column in columns)
    for i in numeric:
        shown = _shown_mark(adapted[i], columns[i])
        if shown and adapted[i].decimal not in (None, shown) and not columns[i].dialect.decimal:
            _note(
                columns[i], f"column {columns[i].name!r} has another decimal mark than in training"
            )
            is_alike = False
    in_use = _marks_in_use(columns)
    for i in numeric:
        schema = adapted[i] if is_alike else replace(adapted[i], decimal=None)
        adapted[i] = _with_mark(schema, columns[i], in_use)
    return adapted


def read(
    schemas: Sequence[Schema], columns: Iterable[Column], levels: Sequence[Collection[object]] = ()
) -> list[Values]:
    """The value of each item of each column. In a file, whatever is passed over gets a note."""
    found = []
    gaps: Counter[str] = Counter()
    for i, (schema, column) in enumerate(zip(schemas, columns, strict=True)):
        found.append(own := schema.read(column, levels[i] if levels else ()))
        if column.source:
            _note_merged(column, own)
            sizes = np.bincount(column.index)
            lost = np.flatnonzero(values.are_gaps(own))
            gaps.update({column.items[k]: sizes[k] for k in lost if column.items[k]})
    if gaps:
        warn("read as missing: " + ", ".join(f"{n} x {cell!r}" for cell, n in gaps.items()))
    return found


def typed(columns: Collection[Column]) -> dict[str, Column]:
    """The columns with values in place of cells, so that any sample of the rows is read alike."""
    schemas = infer(columns)
    found = {}
    for schema, column, own in zip(schemas, columns, read(schemas, columns), strict=True):
        if schema.kind == "seconds":
            own = (own * 1e6).round().astype("m8[us]")
        plain = frames.column(own[column.index], column.name, exact=True)
        found[column.name] = replace(plain, declared="text") if schema.is_text else plain
    return found


def read_labels(
    columns: Sequence[Column], beside: Iterable[Column], levels: Collection[str] = ()
) -> list[list[Label | None]]:
    """A file's columns of classes, row by row, with None for a gap. Plain numbers are numbers, if
    all are. The columns `beside` them may have to tell the decimal mark."""
    found = [_of(column, "text").read(column, levels) for column in columns]
    cells = [cell for own in found for cell in own if cell and not _GAP_SIGN.fullmatch(cell)]
    cells += levels
    are_plain = all(re.fullmatch(r"[-+.,\d]+", cell) and not _CODE.match(cell) for cell in cells)
    may_be_numbers = all(column.declared in ("untyped", "numbers") for column in columns)
    if cells and are_plain and may_be_numbers and not values.are_too_long(cells):
        in_use = _marks_in_use(beside if re.search("[.,]", "".join(cells)) else ())
        parsed = [_with_mark(_of(own, "numbers"), own, in_use).parse(own) for own in columns]
        if not any(odd for _, odd in parsed):
            every = [x for own, _ in parsed for x in own[~np.isnan(own)]]
            kind = int if all(x % 1 == 0 and abs(x) < 2**53 for x in every) else float
            found = [
                np.array([None if np.isnan(x) else kind(x) for x in own], object)
                for own, _ in parsed
            ]
    for column, own in zip(columns, found, strict=True):
        _note_merged(column, own)
    return [own[column.index].tolist() for column, own in zip(columns, found, strict=True)]


def read_words(column: Column, levels: Collection[str] = ()) -> list[Label | None]:
    """A file's column as text, row by row, with None for a gap."""
    return list(_of(column, "text").read(column, levels)[column.index])


def read_classes(column: Column, classes: list[Label], training: Dialect) -> list[Label | None]:
    """A new file's column of true labels, row by row, with a model's classes as it has them."""
    kind = "text" if isinstance(classes[0], str) else "numbers"
    remembered = Schema(kind, training.decimal, training.missing or ())
    (schema,) = adapt([remembered], [column], training.separator)
    if schema.is_text:
        found = schema.read(column, classes).tolist()
    else:
        x, odd = schema.parse(column)
        found = [None if np.isnan(v) else int(v) if v % 1 == 0 else v for v in x.tolist()]
        for i in odd:
            found[i] = column.items[i]
    for i, place in enumerate(values.match(found, classes)):
        if place != values.UNKNOWN:
            found[i] = classes[place]
    return [found[i] for i in column.index]


# The kind


def _of(column: Column, kind: str) -> Schema:
    """With the gaps that the column has in training."""
    codes = column.dialect.missing
    kind = "dates" if kind == "text" and column.declared == "dates" else kind
    return Schema(kind, None, codes or (), codes is None and column.declared == "untyped")


def _infer(column: Column, in_use: set[str]) -> Schema:
    as_text = _of(column, "text")
    if column.declared in ("text", "dates"):
        return as_text
    as_numbers = _of(column, "numbers")
    if column.declared != "objects":
        as_numbers = _with_mark(as_numbers, column, in_use)
    x, odd = as_numbers.parse(column)
    numbers = np.flatnonzero(~np.isnan(x)).tolist()
    if not odd and values.are_too_long([column.items[i] for i in numbers]):
        return as_text
    if column.declared == "numbers":
        return as_numbers
    if not numbers:
        are_durations = _are_durations([column.items[i] for i in odd], column.declared)
        return _of(column, "seconds") if are_durations else as_text

    sizes = np.bincount(column.index)
    written = [i for i in numbers if isinstance(column.items[i], str | bytes)]
    codes = [i for i in written if _CODE.match(str(column.items[i]))]
    is_text = column.declared == "objects" and 2 * sizes[written].sum() > sizes[numbers].sum()
    if is_text and not codes and len(numbers) > max(16, len(column) / 2):
        is_text = not (x[numbers] % 1).any()  # as text, such measurements would be left out
    if not odd and (is_text or not codes):
        return as_text if is_text else as_numbers

    # A few odd cells do not make text of many numbers. Among those, 08 is 8, but 01.08 is odd.
    are_rare = values.are_rare(sizes[odd + codes].sum(), sizes[numbers].sum()) and not is_text
    if are_rare or len(numbers) > max(16, 9 * len(odd + codes)):
        if not (odd := odd + [i for i in codes if not column.items[i].isdigit()]):
            return as_numbers
        remedy = "list it in --missing with all other gaps, or --ignore the column"
        if not column.source:
            to_gap = "use pandas.to_numeric(errors='coerce')" if is_text else "make it None"
            remedy = f"{to_gap}, or make the column a categorical"
        raise ValueError(f"{column.where(odd[0])}, among numbers; correct it, {remedy}")
    if len(numbers) > len(odd):
        _note(column, f"{column.where([*odd, *codes][0])}, so that whole column is read as text")
    return as_text


def _are_durations(items: list[Any], declared: str) -> bool:
    """Nearly all of them. The others are then refused."""
    if declared == "objects":
        return sum(map(values.is_duration, items)) > 0.9 * len(items)
    is_plain = any(re.search("day|^PT", values.text(item)) for item in items)  # 3:00 may be a time
    return is_plain and sum(values.seconds(item) is not None for item in items) > 0.9 * len(items)


# The unit


def _unit(column: Column, x: Floats) -> str | None:
    """The % or the currency that the numbers are written with, or "". Zeros do not tell."""
    cells = column.items
    places = np.flatnonzero(abs(x) > 0).tolist()
    if not re.search(f"[{values.UNITS}]", "".join(c for c in cells if isinstance(c, str))):
        return "" if places else None
    units = {re.sub(f"[^{values.UNITS}]", "", str(cells[i])): i for i in places}
    if _clash(set(units)):
        first, second = (units[unit] for unit in sorted(units)[-2:])
        raise ValueError(f"{column.where(first)}, beside {cells[second]!r}; write all in one unit")
    return max(units, default=None)


def _clash(units: set[str]) -> bool:
    """5% beside 0.05, or $5 beside another currency, would be numbers on two scales."""
    return len(units) > 1 and ("%" in units or len(units - {""}) > 1)


# The decimal mark


def _shown_mark(schema: Schema, column: Column) -> str | None:
    """The mark under which more cells are numbers. A code for a gap has no say."""
    point, comma = column.numbers.values()
    is_code = schema.are_codes(point) | replace(schema, decimal=",").are_codes(comma)
    lead = np.isnan(comma[~is_code]).sum() - np.isnan(point[~is_code]).sum()
    return "." if lead > 0 else "," if lead < 0 else None


def _marks_in_use(columns: Iterable[Column]) -> set[str]:
    """Those of the columns that are numbers in just one way."""
    found = set()
    for column in columns:
        schema = _of(column, "numbers")
        mark = _shown_mark(schema, column)
        if mark and not replace(schema, decimal=mark).parse(column)[1]:
            found.add(mark)
    return found


def _with_mark(schema: Schema, column: Column, in_use: set[str]) -> Schema:
    """The schema may have training's mark, and `in_use` has those of the table's columns."""
    if column.dialect.decimal or column.declared == "numbers":
        return replace(schema, decimal=column.dialect.decimal)
    point, comma = column.numbers.values()
    of_others = min(in_use) if len(in_use) == 1 else None
    if mark := _shown_mark(schema, column):
        if mark == "," != schema.decimal and len(in_use) == 2:
            places = np.flatnonzero(np.isnan(point) > np.isnan(comma)).tolist()
            if all(re.fullmatch(r"[1-9]\d?,[1-9]\d?", str(column.items[i])) for i in places):
                raise ValueError(
                    f"{column.where(places[0])}, which could be a number or a list, since other "
                    "columns have decimal points. Write it with a point, or for a list give "
                    "--decimal point"
                )
        return replace(schema, decimal=mark)

    unclear = np.flatnonzero((point < comma) | (point > comma))
    if not len(unclear) or schema.parse(column)[1]:
        return replace(schema, decimal=schema.decimal or of_others)
    i = int(unclear[0])
    has_point = "." in values.text(column.items[i])
    separator = column.dialect.separator
    if schema.decimal:
        mark, reason = schema.decimal, "as in training"
    elif has_point and "," not in in_use and (in_use or separator != ";"):
        return replace(schema, decimal=".")
    elif of_others and not (has_point and separator == ","):
        mark, reason = of_others, "by the other columns"
    else:
        remedy = "--decimal point or --decimal comma" if column.source else "numbers, and no text"
        raise ValueError(
            f"{column.where(i)}, which is two different numbers with a decimal point and with a "
            f"decimal comma; give {remedy}"
        )
    if not schema.decimal or has_point != (mark == "."):
        _note(column, f"{column.where(i)}, which {reason} is {column.numbers[mark][i]:g}")
    return replace(schema, decimal=mark)


# Notes


def _note(column: Column, message: str) -> None:
    """For a file, whose reader cannot see what became of a cell."""
    if column.source:
        warn(message)


def _note_merged(column: Column, found: Values) -> None:
    """Of numbers that lose a unit or a spelling, and of words that differ in case alone."""
    places = np.flatnonzero(~values.are_gaps(found)).tolist()
    keys = found[places].tolist()
    are_words = any(isinstance(key, str) for key in keys[:1])
    joined = "" if are_words else "".join(filter(None, column.items))
    if units := [unit for unit in values.UNITS if unit in joined]:
        warn(f"column {column.name!r} is read as numbers, without its {' and '.join(units)}")
    keys = list(map(str.lower, keys)) if are_words else keys
    first: dict[object, int] = {}
    for i, key in zip(places, keys, strict=True) if len(set(keys)) < len(keys) else ():
        k = first.setdefault(key, i)
        if k != i and key and (not are_words or found[i] != found[k]):
            relation = "kept apart from" if are_words else "the same number as"
            return warn(f"{column.where(i)}, which is {relation} {column.items[k]!r}")
