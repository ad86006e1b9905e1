"""Weka's ARFF, dense or sparse, and KEEL's dialect of it."""

import re
from dataclasses import dataclass, field

from bnc_tools.tables.delimited import MAX_FIELD, Row, check_width, ragged

EMPTY = "''"  # stands for the empty string, which is a value; "" is a gap
_QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]+)\s*(.+)", re.IGNORECASE)
_TOKEN = re.compile(rf"""{_QUOTED}|[^\0- ,'"]+|['"]""")  # Weka's: commas are white space
_FIELD = re.compile(rf"""\s*({_QUOTED}|(?![\s'"])[^,\t]*) *(,|\t|$)""")
_BEFORE_COMMENT = re.compile(rf"(?:{_QUOTED}|[^%])*")
_ESCAPES = dict(zip("abfnrtv", "\a\b\f\n\r\t\v", strict=True))
_NUMERIC = ("numeric", "real", "integer")


@dataclass
class _Header:
    numeric: dict[str, bool] = field(default_factory=dict)  # by name
    nominal: dict[int, dict[str, None]] = field(default_factory=dict)  # values, by position
    gaps: tuple[str, ...] = ("?",)


def is_arff(text: str) -> bool:
    start = text[: 2**18].lstrip()
    declared = re.search(r"(^|[\r\n])[ \t]*@(relation|attribute)\s", start, re.IGNORECASE)
    return start[:1] in ("%", "@") and bool(declared)


def parse(text: str) -> tuple[list[str], list[Row], dict[str, bool]]:
    """(column names, rows with "" for a gap, whether each column is declared numeric)"""
    header = _Header()
    rows: list[Row] | None = None
    for number, whole in enumerate(re.split(r"\r\n|\r|\n", text), 1):
        try:
            if len(whole) > MAX_FIELD:
                raise ValueError(f"has over {MAX_FIELD} characters, the limit")
            line = (_BEFORE_COMMENT.findall(whole)[0] if "%" in whole else whole).strip()
            if not line or (rows is None and line.lower().startswith("@relation")):
                continue
            if rows is not None:
                rows.append(Row(number, _cells(line, header)))
            elif line.lower() == "@data":
                check_width(len(header.numeric))
                rows = []
            elif re.match(r"@(in|out)puts?\b", line, re.IGNORECASE):  # KEEL's
                header.gaps = ("?", "<null>")
            else:
                _declare(line, header)
        except ValueError as error:
            raise ValueError(f"line {number} {error}") from None
        if rows and len(rows[-1].cells) != len(header.numeric):
            raise ValueError(ragged(rows[-1], len(header.numeric)))
    if rows is None:
        raise ValueError("the ARFF file has no @data line")
    return list(header.numeric), rows, header.numeric


def _declare(line: str, header: _Header) -> None:
    if not (match := _ATTRIBUTE.fullmatch(line)):
        raise ValueError(f"is no @attribute or @data: {line!r:.50}")
    name, kind = _unquote(match[1]), match[2]
    if name in header.numeric:
        raise ValueError(f"names the column {name!r} twice")
    if kind[0] + kind[-1] == "{}":
        words = [*_TOKEN.findall(kind[1:-1]), *_fields(kind[1:-1])]
        header.nominal[len(header.numeric)] = dict.fromkeys(map(_unquote, words))
    elif not kind.lower().startswith((*_NUMERIC, "string", "date")):
        raise ValueError(f"has the type {kind!r:.50}, which is not supported")
    header.numeric[name] = kind.lower().startswith(_NUMERIC)


def _cells(line: str, header: _Header) -> list[str]:
    if re.search(r"[,\s]\{[\d.]+\}$", line):
        raise ValueError("has a row weight, which is not supported")
    words = _sparse(line, header) if line[0] + line[-1] == "{}" else _TOKEN.findall(line)
    open_quote = "'" in words or '"' in words
    if open_quote or len(words) != len(header.numeric):
        # Weka refuses such a row. It may still be whole, with a space or a quote inside a value.
        if len(fields := _fields(line.removesuffix(","))) == len(header.numeric):
            return _checked(fields, header)
        if open_quote:
            raise ValueError("has a quote that is left open, or text after a closing quote")
        return words
    return _checked(words, header)


def _checked(words: list[str], header: _Header) -> list[str]:
    cells = []
    for i, (word, numeric) in enumerate(zip(words, header.numeric.values(), strict=True)):
        cell = "" if word in header.gaps else _unquote(word)
        if numeric and cell.lstrip("+-") in ("NaN", EMPTY):
            cell = ""
        if cell and cell not in header.nominal.get(i, (cell,)):
            if cell != EMPTY:
                raise ValueError(f"holds {cell!r}, which attribute {i + 1} does not declare")
            cell = ""
        cells.append(cell)
    return cells


def _sparse(line: str, header: _Header) -> list[str]:
    """What is not listed is 0, or the first declared value."""
    width, tokens = len(header.numeric), _TOKEN.findall(line[1:-1])
    if len(tokens) % 2 or not all(index.isdecimal() for index in tokens[::2]):
        raise ValueError("is a sparse row that is not all pairs of an index and a value")
    words = [repr(next(iter(header.nominal.get(i, "0")), "")) for i in range(width)]
    for index, word in zip(map(int, tokens[::2]), tokens[1::2], strict=True):
        if index >= width:
            raise ValueError(f"has the index {index}, but there are {width} attributes")
        words[index] = word
    return words


def _fields(line: str) -> list[str]:
    """Split at each comma or tab alone. Nothing, if a quote is out of place."""
    fields, position = [], 0
    while match := _FIELD.match(line, position):
        fields.append(match[1].strip())
        if not match[2]:
            return fields
        position = match.end()
    return []


def _unquote(word: str) -> str:
    def unescaped(match: re.Match[str]) -> str:
        return chr(int(match[1], 8)) if match[1] else _ESCAPES.get(match[2], match[2])

    if word[:1] not in ("'", '"'):
        return word
    return re.sub(r"\\(?:([0-3][0-7]{2}|[0-7]{1,2})|(.))", unescaped, word[1:-1]) or EMPTY
