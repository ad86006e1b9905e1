"""Numbers as people write them: 1,234.5 or 1.234,5, with a sign, a currency or a percent."""

import math
import re
from collections.abc import Iterable

UNITS = "%$\xa3\u20ac"
_GROUPING = "'\u2019 \xa0\u202f"  # between thousands, as is the other decimal mark
_NUMERAL = {
    mark: re.compile(
        rf"([-+]?)[{UNITS[1:]}]?\s?(-?)(?=[{mark}]?\d)"
        rf"((?:[1-9]\d?\d?(?:[{other}{_GROUPING}]\d\d\d)+|\d*)(?:[{mark}]\d*)?(?:[eE][-+]?\d+)?)"
        rf"\s?[{UNITS}]?"
    )
    for mark, other in (".,", ",.")
}
_AS_ASCII = {0x2212: ord("-")} | {wide: wide - 0xFEE0 for wide in range(0xFF01, 0xFF5F)}


def parse(cells: Iterable[str], mark: str) -> dict[str, float]:
    """Those cells that are numbers with this decimal mark.

    >>> parse(["-$1,234.5", "7 %", "1,23", "nan"], ".")
    {'-$1,234.5': -1234.5, '7 %': 7.0}
    """
    plain = dict.fromkeys(map(ord, ".," + _GROUPING)) | {ord(mark): "."}
    found = {}
    for cell in cells:
        match = _NUMERAL[mark].fullmatch(cell if cell.isascii() else cell.translate(_AS_ASCII))
        if match and not (match[1] and match[2]):
            found[cell] = float(match[1] + match[2] + match[3].translate(plain))
    return {cell: number for cell, number in found.items() if math.isfinite(number)}


def is_code(cell: str) -> bool:
    """Such as 007, whose zeros a number would lose."""
    return cell[0] == "0" and cell[1:2].isdigit()
