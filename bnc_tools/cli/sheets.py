"""CSV in which the user's text stays text, in a spreadsheet and on a terminal."""

import re
from collections.abc import Sequence
from functools import cache
from typing import Any, TextIO

from bnc_tools.tables import values

_CONTROL = re.compile(r"[\0-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f]")  # all but tabs and line ends


def write(out: TextIO, columns: dict[str, Any]) -> None:
    """An array is probabilities, and a list is the user's values."""
    on_terminal = out.isatty()

    @cache
    def cell(text: str) -> str:
        safe = as_text(text.replace("\r", "\\r") if on_terminal else text)
        quoted = re.search(r'[",\r\n]', safe) or _CONTROL.search(text)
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
    """An apostrophe goes before a formula, and a control character is spelled out."""
    text = _CONTROL.sub(lambda match: f"\\x{ord(match[0]):02x}", text)
    runs = re.match(r"'*\s*[-=+@\t\r]", text) and not re.fullmatch(r"-[\d.]+(e[-+]\d+)?", text)
    return f"'{text}" if runs else text


def unescaped(labels: list[Any], known: Sequence[Any]) -> list[Any]:
    """The known labels that `write` has changed, as they were."""
    plain = [label for label in set(known) if isinstance(label, str)]
    before = {as_text(label): label for label in plain}
    return [before.get(label, label) for label in labels]
