"""What a column's cells mean. A fit infers one schema for each column, the model stores it, and
every later cell is read by it, whether it comes from a file or from Python."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from bnc_tools.notes import warn
from bnc_tools.tables import arff, numerals, times, values
from bnc_tools.tables.arrays import Floats, Ints, Mask, Values
from bnc_tools.tables.columns import Column, Dialect

MISSING = frozenset(
    ["?", "NA", "N/A", "n/a", "na", "n.a.", "N.A.", "NaN", "nan", "NAN", "NULL", "null", "Null",
     "<NA>", "#N/A", "#NULL!", "#DIV/0!", "#VALUE!", "#NUM!", "#REF!", "\\N", arff.EMPTY]
)  # fmt: skip
GAP_SIGN = re.compile(r"[-.\u2013\u2014]+")
_GAP_AMONG_NUMBERS = re.compile(f"{GAP_SIGN.pattern}|none|missing|unknown|nil", re.IGNORECASE)
_TIMES = {"days": "date in training's form", "clock": "time of day", "seconds": "duration"}


@dataclass(frozen=True)
class Schema:
    """The kinds are:

    text          any cell is a value
    dates         text, in which 3/4/2001 and 03/04/2001 are one value, as ARFF has it
    numbers       True and False count as 1 and 0
    days          dates and moments, since 1970
    clock         times of day, in seconds
    seconds       durations. A bare number is none, since its unit is unknown
    nanoseconds   numbers, among which a duration counts as its nanoseconds
    levels        the place of a value among the `levels`, or infinity for a new one
    """

    kind: str
    decimal: str | None = None  # None if no cell has shown it
    gaps: Sequence[str] = ()  # the user's codes for a gap, which count in any spelling
    usual_gaps: bool = False  # whether words such as NA are gaps too
    unit: str | None = None  # "" if the numbers have none, and None if no cell has shown it
    day_first: bool | None = None  # None if no cell has shown it
    levels: Sequence[str] = ()

    @property
    def is_text(self) -> bool:
        return self.kind in ("text", "dates")

    @property
    def is_time(self) -> bool:
        return self.kind in _TIMES

    def name(self, value: Any) -> str:
        """A value, or a cut between two, as its reader would write it."""
        if self.kind == "days":
            return times.as_date(value)
        if self.kind == "clock":
            return f"{value // 3600:.0f}:{value % 3600 // 60:02.0f}:{value % 60:02g}"
        if self.kind == "levels":
            return self.levels[int(value)]
        return values.text(value) + "s" * (self.kind == "seconds")

    def read(self, column: Column, known: Collection[object] = ()) -> Values:
        """The value of each of the column's items. A cell that is `known` is never a gap."""
        if self.is_text:
            return self._text(column, known)
        if self.kind == "levels":
            found = self._text(column, self.levels)
            places = np.array(values.match_in_any_case(found, self.levels), dtype=float)
            return np.where(values.are_gaps(found), np.nan, np.where(places < 0, np.inf, places))
        x, odd = self.parse(column)
        for i in odd:  # a numeral that is odd has the other decimal mark
            item = column.items[i]
            if self.is_time or values.is_numeral(item) or values.number(item) is None:
                wanted = _TIMES.get(self.kind, "number")
                raise ValueError(f"{column.where(i)}, which is not a {wanted}")
            x[i] = values.number(item)
        if np.isinf(x).any():
            raise ValueError(f"{column.where(int(np.isinf(x).argmax()))}; a number must be finite")
        if not self.is_time:
            self._check_units(column, x)
        return x

    def parse(self, column: Column) -> tuple[Floats, list[int]]:
        """Each item's number or NaN, and the places of the odd ones: no number, and no gap."""
        items = column.items
        if self.kind == "days":
            x = column.days[0 if self.day_first else 1].copy()
        elif self.is_time:
            x = np.array(list(map(times.seconds, items)))
        elif column.declared == "numbers" and not column.dialect.decimal:
            x = np.array([v if values.is_numeral(v) else None for v in items], float)  # as in Weka
        else:
            x = column.numerals.by_mark[self.decimal or "."].copy()
        if self.kind == "nanoseconds":
            for i in filter(lambda i: times.is_duration(items[i]), range(len(items))):
                x[i] = 1e9 * times.seconds(items[i])
        unread = np.flatnonzero(np.isnan(x)).tolist()
        are_gaps = self._are_gaps([items[i] for i in unread])
        are_codes = values.are_among(items, self.gaps) if self.is_time else self.are_codes(x)
        x[are_codes] = np.nan
        return x, [i for i, is_gap in zip(unread, are_gaps, strict=True) if not is_gap]

    def are_codes(self, x: Floats) -> Mask:
        """Which of these numbers stand for a gap."""
        if not self.gaps:
            return np.zeros(len(x), dtype=bool)
        codes = [float(code) for code in self.gaps if values.is_numeral(code)]
        return np.isin(x, [*codes, *numerals.read(self.gaps).by_mark[self.decimal or "."]])

    def _check_units(self, column: Column, x: Floats) -> None:
        """Numbers on two scales are refused. Later rows may leave off any unit but %, and may add
        a currency. An older model does not know its unit, which was no word."""
        for unit, i in units(column, x).items():
            if self.unit is None:
                fits = not numerals.is_word(unit)
            elif self.unit:
                fits = unit == self.unit or (not unit and self.unit != "%")
            else:
                fits = not unit or numerals.is_currency(unit)
            if not fits:
                raise ValueError(
                    f"{column.where(i)}, but training had that column "
                    f"{'with ' + self.unit if self.unit else 'without a unit'}; write it so too"
                )
        check_one_unit(column, x, bare_fits=bool(self.unit))

    def _text(self, column: Column, known: Collection[object]) -> Values:
        found = np.fromiter(column.items, object, len(column.items))
        for i in np.flatnonzero(self._are_gaps(column.items)):
            if str(found[i]) not in known:
                found[i] = None
        if self.kind == "dates":  # each is spelled as it was first seen
            cells = [cell for cell in (*known, *found) if isinstance(cell, str)]
            first = {arff.date_key(cell): cell for cell in reversed(cells)}
            found[:] = [first[arff.date_key(v)] if isinstance(v, str) else v for v in found]
        return found

    def _are_gaps(self, items: list[Any]) -> list[bool]:
        def is_usual(item: object) -> bool:
            if isinstance(item, bytes):
                return item in (b"", b"?") or is_usual(values.text(item))  # as in SciPy's ARFF
            if not self.usual_gaps or not isinstance(item, str):
                return item is None
            word = item.strip()
            is_number = not self.is_text and self.kind != "levels"
            return (
                not word
                or word in MISSING
                or bool(is_number and _GAP_AMONG_NUMBERS.fullmatch(word))
            )

        are_codes = values.are_among(items, self.gaps)
        return [is_code or is_usual(item) for item, is_code in zip(items, are_codes, strict=True)]


def units(column: Column, x: Floats) -> dict[str, int]:
    """Each unit of these numbers, or "" for none, with the place of one. Zeros do not tell."""
    tells = abs(x) > 0
    found = {unit: i for i, unit in reversed(column.numerals.units.items()) if tells[i]}
    tells[list(column.numerals.units)] = False
    return found | {"": int(tells.argmax())} if tells.any() else found


def check_one_unit(column: Column, x: Floats, bare_fits: bool = False) -> None:
    """5% beside 0.05, or 5 kg beside 5 lb, would be numbers on two scales."""
    found = units(column, x)
    if bare_fits or any(map(numerals.is_currency, found)):
        found.pop("", None)
    if len(found) > 1:
        first, second, *_ = found.values()
        raise ValueError(
            f"{column.where(second)}, beside {column.items[first]!r:.50}; write all in one unit, "
            f"or {column.way_to_text}"
        )


@dataclass(frozen=True, eq=False)
class Typed:
    """A column that has been read: its values, and each row's place among them."""

    name: str
    schema: Schema
    values: Values
    index: Ints
    dialect: Dialect

    def __len__(self) -> int:
        return len(self.index)

    def take(self, rows: Ints) -> "Typed":
        used, index = np.unique(self.index[rows], return_inverse=True)
        return replace(self, values=self.values[used], index=index)


def read(
    schemas: Sequence[Schema], columns: Iterable[Column], known: Sequence[Collection[object]] = ()
) -> list[Typed]:
    """Each column by its schema. In a file, whatever is passed over gets a note."""
    found = []
    gaps: Counter[str] = Counter()
    for i, (schema, column) in enumerate(zip(schemas, columns, strict=True)):
        own = schema.read(column, known[i] if known else ())
        found.append(Typed(column.name, schema, own, column.index, column.dialect))
        if column.source:
            note_merged(column, own)
            sizes = np.bincount(column.index)
            lost = np.flatnonzero(values.are_gaps(own))
            gaps.update({column.items[k]: sizes[k] for k in lost if column.items[k]})
    if gaps:
        warn("read as missing: " + ", ".join(f"{n} x {cell!r}" for cell, n in gaps.items()))
    return found


def note_merged(column: Column, found: Values) -> None:
    """Say so if two spellings became one number, or two words differ in case alone."""
    places = np.flatnonzero(~values.are_gaps(found))
    keys = found[places]
    are_words = any(isinstance(key, str) for key in keys[:1])
    if are_words:
        keys = np.array(list(map(str.lower, keys)), dtype=object)
    if len(set(keys) if keys.dtype == object else np.unique(keys)) == len(keys):
        return None
    first: dict[object, int] = {}
    for i, key in zip(places.tolist(), keys, strict=True):
        k = first.setdefault(key, i)
        if k != i and key and (not are_words or found[i] != found[k]):
            relation = "kept apart from" if are_words else "the same number as"
            return warn(f"{column.where(i)}, which is {relation} {column.items[k]!r}")
