"""The one rule for when two values are the same: for features, labels and column names alike.

Each reader spells a value in its own way. So a value has several readings, from the strictest to
the loosest, and the first that picks out exactly one known value decides.

An exact match wins. Otherwise these are the same:

text       an accent as one character or two; bytes and their UTF-8 text; outer spaces; any kind
           of line end. Case counts
booleans   True, TRUE, true and 1
numbers    7, 7.0, "007" and "7e0". Whole numbers must be equal, and others equal as 32-bit floats
intervals  (0, 30] and (0.0, 30.0]
dates      any date or time object, and text in which day and month cannot be swapped
durations  any duration object, "2 days 03:00:00", "51:00:00" and "P2DT3H". A bare number is no
           duration, since its unit is unknown

Training merges only what looks the same, such as the two forms of an accent. So "007" and "7" in
one column stay two states, and "07" is then neither.
"""

import enum
import math
import numbers
import re
from collections.abc import Callable, Collection, Hashable, Iterable, Sequence
from decimal import Decimal
from typing import Any, TypeVar
from unicodedata import normalize

import numpy as np
from numpy.typing import NDArray

from bnc_tools.tables import times
from bnc_tools.tables.arrays import Floats, Mask, Values

_Item = TypeVar("_Item")

UNKNOWN = -1
_BOOLEANS = {"false": 0, "true": 1}
_INTERVAL = re.compile(r"([\[(])(\S+), (\S+)([\])])")  # as `pandas.cut` makes them


def match(given: Iterable[object], known: Sequence[object]) -> list[int]:
    """For each given value, its place among the known ones, or UNKNOWN.

    >>> match([7, "TRUE", "2020-01-31T00:00", b"red"], ["007", "True", "2020-01-31", "red"])
    [0, 1, 2, 3]
    >>> match(["7", "007", "07"], ["007", "7"])  # what was kept apart stays apart
    [1, 0, -1]
    """
    items = list(given)
    places = [UNKNOWN] * len(items)
    readings: list[Callable[[object], Hashable]] = [str, text, look, _word, _meaning, _as_float16]
    for reading in readings:
        if left := [i for i, place in enumerate(places) if place == UNKNOWN]:
            table: dict[Hashable, int] = {}
            for place, key in enumerate(map(reading, known)):
                table[key] = UNKNOWN if key in table else place
            for i in left:
                places[i] = UNKNOWN if items[i] is None else table.get(reading(items[i]), UNKNOWN)
    return places


def match_in_any_case(given: Iterable[object], known: Sequence[object]) -> list[int]:
    """As `match` does, and then a word goes by the one known that differs from it only in case."""
    items = list(given)
    places = match(items, known)
    if new := [i for i, place in enumerate(places) if place == UNKNOWN and items[i] is not None]:
        folded = match(
            [text(items[i]).casefold() for i in new], [text(k).casefold() for k in known]
        )
        for i, place in zip(new, folded, strict=True):
            places[i] = place
    return places


def are_among(items: Collection[object], codes: Sequence[object]) -> list[bool]:
    """For each item, whether it is one of these codes for a gap, in any spelling.
    A code of 0 is not meant for False, so here booleans and numbers differ.

    >>> are_among(["-999.0", -999, "-999.5", "False", "0e0"], ["-999", "0"])
    [True, True, False, False, True]
    """
    if not codes:
        return [False] * len(items)
    numeric = [x for x in map(number, codes) if x is not None]

    def readings(item: object) -> set[Hashable]:
        return {(_word(item) in _BOOLEANS, key) for key in (_meaning(item), _as_float16(item))}

    def may_be_one(item: Any) -> bool:  # which spares most numbers the slow readings
        if not is_numeral(item):
            return item is not None
        return any(math.isclose(float(item), x, rel_tol=1e-3) for x in numeric)

    known = {reading for code in codes for reading in readings(code)}
    return [may_be_one(item) and bool(known & readings(item)) for item in items]


def text(item: object) -> str:
    """The same text for 2 and 2.0, and for bytes and the text that they hold."""
    if isinstance(item, bytes):
        return item.decode("utf-8", "backslashreplace")
    return str(item).removesuffix(".0") if isinstance(item, float) else str(item)


def look(item: object) -> str:
    """An item's text with each accent in one form, since files have it as one character or two."""
    return normalize("NFC", text(item))


def spellings(items: Iterable[_Item]) -> dict[_Item, _Item]:
    """For each item the one that stands for all that look like it."""
    first: dict[str, _Item] = {}
    for item in sorted(distinct := set(items), key=lambda item: text(item) != look(item)):
        first.setdefault(look(item), item)
    return {item: first[look(item)] for item in distinct}


def _word(item: object) -> str:
    """An item's text, without what CSV adds or drops: outer spaces, kinds of line end, b'...'."""
    word = re.sub(r"\r\n?", "\n", look(item)).strip()
    word = word[2:-1] if word.startswith("b'") and word.endswith("'") else word
    return word.lower() if word.lower() in _BOOLEANS else word


def _meaning(item: object) -> Hashable:
    """What an item stands for. Whole numbers are exact, and others count to a float32's 24 bits."""
    word = _word(item)
    if not math.isnan(span := times.seconds(item if times.is_duration(item) else word)):
        return "duration", round(span, 6)
    day_first, month_first = times.days(word)
    if day_first == month_first:
        return "date", round(day_first, 10)
    if interval := _INTERVAL.fullmatch(word):
        return tuple(map(_meaning, interval.groups()))
    if (x := number(item)) is None:
        return word
    if x % 1 == 0:
        return int(word) if re.fullmatch(r"[-+]?\d{1,300}", word) else x
    fraction, exponent = math.frexp(x)
    return math.ldexp(float(np.float32(fraction)), exponent)


def _as_float16(item: object) -> Hashable:
    """A float16's 0.1, which is 0.09998, goes with 0.1. No other number nearby does."""
    if (x := number(item)) is None or x % 1 == 0 or abs(x) > 2**10:
        return _meaning(item)
    short = float(str(half := np.float16(x)))
    return ("float16", short) if np.float32(x) == half or x == short else _meaning(item)


def number(item: Any) -> float | None:
    """The value of a number, of the text of one, or of a boolean."""
    if times.is_duration(item):
        return None
    return float(item) if is_numeral(item) else _BOOLEANS.get(_word(item))


def narrowed(x: NDArray[np.floating]) -> Floats:
    """The numbers as float64, in which a float32's 0.1 is 0.1 too, even if it was widened
    before."""
    if x.dtype == np.float32:
        return x.astype(str).astype(np.float64)
    x = x.astype(np.float64)
    with np.errstate(over="ignore"):
        widened = (x.astype(np.float32) == x) & (x != np.floor(x))
    widened[widened] = [float(f"{v:.12g}") != v for v in x[widened].tolist()]  # unlike 0.125
    x[widened] = narrowed(x[widened].astype(np.float32))
    return x


def are_too_long(numerals: Iterable[Any], x: Floats) -> bool:
    """Whether these are whole numbers so long that their floats x merge most of them.

    >>> are_too_long([2**60, 2**60 + 1], np.array([2.0**60] * 2))
    True
    """
    if not (abs(x) >= 2**53).any():
        return False
    digits = set(map(str, numerals))
    return all(re.fullmatch(r"[-+]?\d+", own) for own in digits) and 2 * len(set(x)) <= len(digits)


def plain(item: Any) -> Any:
    """Python's own object, and None for each kind of gap."""
    if isinstance(item, enum.Enum):
        item = item.value
    if isinstance(item, np.datetime64):
        item = item.astype("M8[us]")
    has_seconds = isinstance(item, np.timedelta64) and str(item.dtype)[-3:] not in ("[M]", "[Y]")
    if isinstance(item, np.generic | np.ndarray) and not has_seconds:
        item = item.tolist()
    try:
        is_gap = item != item or (isinstance(item, str) and not item)  # NaN, NaT, ""
        return None if is_gap else item
    except TypeError:  # pandas.NA
        return None


def are_rare(n_rows: Any, of_all: int) -> Any:
    """Whether so many rows are just one or two, and under 5% of all."""
    return (n_rows <= 2) & (20 * n_rows < of_all)


def are_gaps(column: Values) -> Mask:
    gaps = [value is None for value in column] if column.dtype == object else np.isnan(column)
    return np.asarray(gaps, dtype=bool)


def is_number(item: object) -> bool:
    return type(item) is float or (
        isinstance(item, numbers.Real | Decimal) and not isinstance(item, bool | np.timedelta64)
    )


def is_numeral(item: Any) -> bool:
    """Whether the item is a finite number, or the text of one."""
    try:
        return not isinstance(item, bool) and "_" not in str(item) and math.isfinite(float(item))
    except (TypeError, ValueError, OverflowError):
        return False
