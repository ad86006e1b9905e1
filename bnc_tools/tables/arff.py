"""Weka's ARFF, dense or sparse, and KEEL's dialect of it.

A row is split as Weka splits it, at commas and white space alike. A row that Weka would refuse is
still read if its commas alone give the right number of values. Only ? is a gap, and NaN among
numbers. '' is a value, and is also the string that a sparse row leaves out. Numbers have no
thousands separators or units. Dates are text, and their time zones are not converted. Row weights
and relational attributes are refused.

KEEL's @inputs and @outputs lines are passed over. Its <null> is a gap, except as a string or a
declared value in a file without those lines.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import chain, islice

from bnc_tools.tables.columns import Declared
from bnc_tools.tables.delimited import MAX_FIELD, Row, check_width

EMPTY = "''"  # stands for the empty string, which is a value; "" is a gap
_QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_BLANKS = "".join(map(chr, range(33)))  # Weka's white space, beside the comma
_PADDING = _BLANKS + "," + "".join(filter(str.isspace, map(chr, range(0x3001))))  # and all other
_ATTRIBUTES = [  # as Weka splits a declaration, and else at any white space alone
    re.compile(rf"@attribute[{gap}]+({_QUOTED}|[^{gap}{{]+)[{gap}]*(.+)", re.IGNORECASE)
    for gap in (r"\0- ,", r"\s")
]
_TOKEN = re.compile(rf"""{_QUOTED}|[^\0- ,'"]+|['"]""")  # Weka's: commas are white space
_FIELD = re.compile(rf"""\s*({_QUOTED}|(?![\s'"])[^,\t]*) *(,|\t|$)""")
_BEFORE_COMMENT = re.compile(rf"(?:{_QUOTED}|[^%])*")
_ESCAPES = dict(zip("abfnrtv", "\a\b\f\n\r\t\v", strict=True))
_NUMERIC = ("numeric", "real", "integer")
_TYPE = re.compile(rf"\{{.*\}}$|{'|'.join(_NUMERIC)}|string|date", re.IGNORECASE)


@dataclass
class _Header:
    numeric: dict[str, bool] = field(default_factory=dict)  # by name
    nominal: dict[int, dict[str, None]] = field(default_factory=dict)  # values, by position
    dates: dict[str, str] = field(default_factory=dict)  # each one's pattern, by name
    is_keel: bool = False


def is_arff(text: str) -> bool:
    start = _bare(text[: 2**18])
    declared = re.search(r"(^|[\r\n])[ \t,]*@(relation|attribute)[\s,]", start, re.IGNORECASE)
    return start[:1] in ("%", "@") and bool(declared)


def parse(lines: list[str]) -> tuple[dict[str, Declared], Iterator[Row]]:
    """What each column is declared to be, and the rows, with "" for a gap."""
    header = _Header()
    rows = _rows(lines, header)
    first = list(islice(rows, 1))  # the header has then been read
    declared: dict[str, Declared] = {
        name: "numbers" if is_numeric else "dates" if name in header.dates else "text"
        for name, is_numeric in header.numeric.items()
    }
    return declared, chain(first, rows)


def _rows(lines: list[str], header: _Header) -> Iterator[Row]:
    in_data = False
    for number, whole in enumerate(lines, 1):
        try:
            if len(whole) > MAX_FIELD:
                raise ValueError(f"has over {MAX_FIELD} characters, the limit")
            content = _BEFORE_COMMENT.findall(whole)[0] if "%" in whole else whole
            line = _bare(content)
            if not in_data and re.match(r"@data($|[\0- ,])", line, re.IGNORECASE):
                check_width(len(header.numeric))
                in_data = True
                line = content = _bare(line[5:])
            if line and in_data:
                yield Row(number, number, _cells(content.strip(_BLANKS), header))
            elif re.match(r"@(in|out)puts?\b", line, re.IGNORECASE):
                header.is_keel = True
            elif line and not line.lower().startswith("@relation"):
                _declare(line, header)
        except ValueError as error:
            raise ValueError(f"line {number} {error}") from None
    if not in_data:
        raise ValueError("the ARFF file has no @data line")


def date_key(cell: str) -> tuple[str, ...]:
    """What two spellings of a date share: Weka needs no leading zeros, and no month in full.

    >>> date_key("3 April 2001") == date_key("03 APR 2001")
    True
    """
    parts = re.findall(r"\d+|[^\W\d]+|\S", cell.lower())
    return tuple(part.lstrip("0") if part.isdigit() else part[:3] for part in parts)


def _bare(text: str) -> str:
    """The text without the white space and the commas at its ends."""
    return text.strip(_PADDING)


def _declare(line: str, header: _Header) -> None:
    matches = [match for pattern in _ATTRIBUTES if (match := pattern.fullmatch(line))]
    if not matches:
        raise ValueError(f"is no @attribute or @data: {line!r:.50}")
    match = next((match for match in matches if _TYPE.match(match[2])), matches[0])
    name = _unquote(match[1])
    kind = match[2]
    if name in header.numeric:
        raise ValueError(f"names the column {name!r} twice")
    if kind[0] + kind[-1] == "{}":
        words = [*_TOKEN.findall(kind[1:-1]), *_fields(kind[1:-1])]
        header.nominal[len(header.numeric)] = dict.fromkeys(map(_unquote, words))
    elif not _TYPE.match(kind):
        raise ValueError(f"has the type {kind!r:.50}, which is not supported")
    elif kind.lower().startswith("date"):
        header.dates[name] = _unquote(_bare(kind[4:])) or "yyyy-MM-dd'T'HH:mm:ss"
    header.numeric[name] = kind.lower().startswith(_NUMERIC)


def _cells(line: str, header: _Header) -> list[str]:
    bare = _bare(line)
    if re.search(r"[,\s]\{[\d.]+\}$", bare):
        raise ValueError("has a row weight, which is not supported")
    words = _sparse(bare, header) if bare[0] + bare[-1] == "{}" else _TOKEN.findall(line)
    open_quote = "'" in words or '"' in words
    if open_quote or len(words) != len(header.numeric):
        # Weka refuses such a row. It may still be whole, with a space or a quote inside a value.
        if len(fields := _fields(line.removesuffix(","))) == len(header.numeric):
            return _checked(fields, header)
        if open_quote:
            raise ValueError("has a quote that is left open, or text after a closing quote")
        raise ValueError(f"has {len(words)} fields, but the table has {len(header.numeric)}")
    return _checked(words, header)


def _checked(words: list[str], header: _Header) -> list[str]:
    cells = []
    for i, (word, numeric) in enumerate(zip(words, header.numeric.values(), strict=True)):
        may_be_null = header.is_keel or numeric or word not in header.nominal.get(i, [word])
        cell = "" if word == "?" or (word == "<null>" and may_be_null) else _unquote(word)
        if numeric or cell not in header.nominal.get(i, (cell,)):  # Weka refuses a stray space
            cell = cell.strip()
        if numeric and cell.lstrip("+-") in ("NaN", EMPTY):
            cell = ""
        if cell and cell not in header.nominal.get(i, (cell,)):
            if cell != EMPTY:
                raise ValueError(f"holds {cell!r}, which attribute {i + 1} does not declare")
            cell = ""
        cells.append(cell)
    return cells


def _sparse(line: str, header: _Header) -> list[str]:
    """The words of every column."""
    width = len(header.numeric)
    tokens = _TOKEN.findall(line[1:-1])
    if len(tokens) % 2 or not all(index.isdecimal() for index in tokens[::2]):
        raise ValueError("is a sparse row that is not all pairs of an index and a value")
    listed = dict(zip(map(int, tokens[::2]), tokens[1::2], strict=True))
    if 2 * len(listed) < len(tokens):
        raise ValueError("is a sparse row that has an index twice")
    if max(listed, default=0) >= width:
        raise ValueError(f"has the index {max(listed)}, but there are {width} attributes")
    return [
        listed.get(i) or _quoted(_zero(i, name, header)) for i, name in enumerate(header.numeric)
    ]


def _zero(i: int, name: str, header: _Header) -> str:
    """What a sparse row leaves out is 0, the first declared value, the first moment of 1970, or a
    string of its own."""
    if name in header.dates:
        parts = {"yy": "70", "y": "1970", "MMM": "Jan", "MMMM": "Jan", "M": "01", "d": "01"}

        def zero(field: re.Match[str]) -> str:
            return field[1] or parts.get(field[0], parts.get(field[0][0], "00"))

        return re.sub(r"'([^']+)'|([A-Za-z])\2*", zero, header.dates[name])
    return "0" if header.numeric[name] else next(iter(header.nominal.get(i, [])), "")


def _fields(line: str) -> list[str]:
    """Split at each comma or tab alone. Nothing, if a quote is out of place."""
    fields = []
    position = 0
    while match := _FIELD.match(line, position):
        fields.append(match[1].strip())
        if not match[2]:
            return fields
        position = match.end()
    return []


def _quoted(value: str) -> str:
    """What `_unquote` gives back as it was."""
    return "'" + value.replace("\\", "\\\\").replace("'", "\\'") + "'"


def _unquote(word: str) -> str:
    def unescaped(match: re.Match[str]) -> str:
        if match[1] and not int(match[1], 8):
            raise ValueError("holds a NUL, which no text has")
        return chr(int(match[1], 8)) if match[1] else _ESCAPES.get(match[2], match[2])

    if word[:1] not in ("'", '"'):
        return word
    return re.sub(r"\\(?:([0-3][0-7]{2}|[0-7]{1,2})|(.))", unescaped, word[1:-1]) or EMPTY
