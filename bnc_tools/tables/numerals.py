"""Numbers as people write them: with a decimal point or comma, thousands separators, and a unit.

A unit is a currency sign before the number, or a currency sign, a % or one word after it. Letters
before a number make a code, such as V57. In accounts, (12.50) is -12.5, and $- is 0.
"""

import math
import re
import sys
import unicodedata
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np

from bnc_tools.tables import values
from bnc_tools.tables.arrays import Floats

_SYMBOLS = map(chr, [*range(0x20D0), *range(0xFFE0, 0xFFE7)])
_SIGNS = "".join(symbol for symbol in _SYMBOLS if unicodedata.category(symbol) == "Sc")
_CURRENCY = rf"[A-Z]{{0,2}}[{_SIGNS}]|Rs\.?"
_WORD = r"\xb0?[^\W\d_]+(?:/[^\W_]+)?|\xb0"  # such as kg, km/h or a sign for degrees
_WITH_UNIT = re.compile(
    rf"([-+(]?)({_CURRENCY})?\s?([-(]?)([\d.,](?:[\d.,'\u2019\s]*\d)?\.?(?:[eE][-+]?\d+)?|-+)(\)?)"
    rf"\s?({_CURRENCY}|%|{_WORD})?(\)?)"
)
_GROUPING = "'\u2019 \xa0\u202f"  # between thousands, as is the other decimal mark
_DIGITS = {
    mark: re.compile(
        rf"(?=[{mark}]?\d)(?:[1-9]\d?\d?(?:[{other}{_GROUPING}]\d\d\d)+|\d*)(?:[{mark}]\d*)?([eE].+)?"
    )
    for mark, other in (".,", ",.")
}
_NOT_PLAIN = re.compile(r"\n(?!-?(?:0|[1-9][0-9]{0,99})(?:[.,][0-9]+)?$).*", re.MULTILINE)
CODE = re.compile(r"0\d")  # such as 007, whose zeros a number would lose
_AS_ASCII = {0x2212: ord("-")} | {wide: wide - 0xFEE0 for wide in range(0xFF01, 0xFF5F)}


class Numerals(NamedTuple):
    by_mark: dict[str, Floats]  # for each decimal mark, the number that each item would be, or NaN
    units: dict[int, str]  # by place, of the items that have one
    codes: list[int]  # the places of those that start as a CODE does


def read(items: Sequence[Any]) -> Numerals:
    """A frame's numbers, and a file's plain ones, are converted all at once.

    >>> by_mark, units, _ = read(["-$1,234.5", "7 %", 2, "1,23", "1.234", "(3 kg)", "nan", True])
    >>> by_mark["."].tolist()
    [-1234.5, 7.0, 2.0, nan, 1.234, -3.0, nan, nan]
    >>> by_mark[","].tolist()
    [nan, 7.0, 2.0, 1.23, 1234.0, -3.0, nan, nan]
    >>> units
    {0: '$', 1: '%', 5: 'kg'}
    """
    if set(map(type, items)) <= {float, int, type(None)}:
        with suppress(OverflowError):
            return Numerals(dict.fromkeys(".,", np.array(items, dtype=float)), {}, [])
    point, comma = _plain(items)
    units = {}
    codes = []
    for i in np.flatnonzero(np.isnan(point) & np.isnan(comma)).tolist():
        point[i], comma[i], unit = _one(items[i])
        if unit:
            units[i] = unit
        if isinstance(items[i], str) and CODE.match(items[i]):
            codes.append(i)
    return Numerals({".": point, ",": comma}, units, codes)


def _plain(items: Sequence[Any]) -> list[Floats]:
    """By each decimal mark, the number of each cell that is just digits and at most one mark."""
    lines = [item if type(item) is str and "\n" not in item else "" for item in items]
    text = _NOT_PLAIN.sub("\nnan", "\n".join(["", *lines]))
    x = np.fromstring(text.replace(",", "."), sep="\n")
    characters = np.frombuffer(f"{text[1:]}\n".encode(), np.uint8)
    ends = np.flatnonzero(characters == ord("\n"))
    found = []
    for other_mark in ",.":  # it can only separate thousands, as in 1.234
        marks = np.flatnonzero(characters == ord(other_mark))
        cells = ends.searchsorted(marks)
        has_thousands = (ends[cells] - marks == 4) & (abs(x[cells]) >= 1) & (abs(x[cells]) < 1000)
        found.append(x.copy())
        found[-1][cells] = np.where(has_thousands, (1000 * x[cells]).round(), np.nan)
    return found


def _one(item: Any) -> tuple[float, float, str]:
    """An item's number with a decimal point, its number with a decimal comma, and its unit."""
    if values.is_number(item):
        x = float(item) if abs(item) <= sys.float_info.max else math.inf
        return x, x, ""
    text = values.text(item) if isinstance(item, str | bytes) else ""
    if not (found := _WITH_UNIT.fullmatch(text.translate(_AS_ASCII).strip())):
        return math.nan, math.nan, ""
    first, before, second, digits, closing, after, last = found.groups("")
    sign = {"": 1, "+": 1, "-": -1, "()": -1}.get(first + second + closing + last, math.nan)
    if digits[0] == "-" and is_currency(before + after):
        digits = "0"
    unit = re.sub(r"(?<=[a-z]{2})s$", "", f"{before} {after}".strip())  # years are as one year is
    return sign * _by_mark(digits, "."), sign * _by_mark(digits, ","), unit


def _by_mark(digits: str, mark: str) -> float:
    if not _DIGITS[mark].fullmatch(digits):
        return math.nan
    x = float(re.sub(rf"[^-+\deE{mark}]", "", digits).replace(",", "."))
    return x if math.isfinite(x) else math.nan


def is_currency(unit: str) -> bool:
    """Whether the unit is a currency, which alone may be left off some of a column's numbers."""
    return bool(re.fullmatch(_CURRENCY, unit))


def is_word(unit: str) -> bool:
    """Whether the unit is one such as kg, which could also be the end of a code."""
    return unit not in ("", "%") and not is_currency(unit)
