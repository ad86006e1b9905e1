"""Weka's ARFF, dense or sparse."""

import re

from bnc_tools.tables.delimited import MAX_FIELD, Row, check_width, ragged

_QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]+)\s*(.+)", re.IGNORECASE)
_VALUE = re.compile(rf"""\s*({_QUOTED}|(?!['"])[^,\t]*) *(,|\t|$)""")
_WORD = rf"""(?:{_QUOTED}|[^\s,'"]+)"""
_BEFORE_COMMENT = re.compile(rf"(?:{_QUOTED}|[^%])*")
_NUMERIC = ("numeric", "real", "integer")


def is_arff(text: str) -> bool:
    return bool(re.search(r"^\s*@(relation|attribute)\s", text[: 2**18], re.I | re.M)) and (
        text.lstrip()[:1] in ("%", "@")
    )


def parse(text: str) -> tuple[list[str], list[Row], dict[str, bool]]:
    """(column names, rows with "" for a gap, whether each column is declared numeric)"""
    numeric: dict[str, bool] = {}
    nominal: dict[int, dict[str, None]] = {}
    rows: list[Row] | None = None
    for number, whole in enumerate(re.split(r"\r\n|\r|\n", text), 1):
        try:
            if len(whole) > MAX_FIELD:
                raise ValueError(f"has over {MAX_FIELD} characters, the limit")
            line = (_BEFORE_COMMENT.findall(whole)[0] if "%" in whole else whole).strip()
            if not line or (rows is None and line.lower().startswith("@relation")):
                continue
            if rows is not None:
                rows.append(Row(number, _cells(line, len(numeric), nominal)))
            elif line.lower() == "@data":
                check_width(len(numeric))
                rows = []
            else:
                _declare(line, numeric, nominal)
        except ValueError as error:
            raise ValueError(f"line {number} {error}") from None
        if rows and len(rows[-1].cells) != len(numeric):
            raise ValueError(ragged(rows[-1], len(numeric)))
    if rows is None:
        raise ValueError("the ARFF file has no @data line")
    return list(numeric), rows, numeric


def _declare(line: str, numeric: dict[str, bool], nominal: dict[int, dict[str, None]]) -> None:
    if not (match := _ATTRIBUTE.fullmatch(line)):
        raise ValueError(f"is no @attribute or @data: {line!r:.50}")
    name, kind = _unquote(match[1]), match[2]
    if name in numeric:
        raise ValueError(f"names the column {name!r} twice")
    if kind[0] + kind[-1] == "{}":
        nominal[len(numeric)] = dict.fromkeys(map(_unquote, _split(kind[1:-1])))
    elif not kind.lower().startswith((*_NUMERIC, "string", "date")):
        raise ValueError(f"has the type {kind!r:.50}, which is not supported")
    numeric[name] = kind.lower().startswith(_NUMERIC)


def _cells(line: str, width: int, nominal: dict[int, dict[str, None]]) -> list[str]:
    if re.search(r"[,\s]\{[\d.]+\}$", line):
        raise ValueError("has a row weight, which is not supported")
    if line[0] + line[-1] == "{}":  # sparse: what is not listed is 0, or the first declared value
        cells = [next(iter(nominal.get(i, "0"))) for i in range(width)]
        pair = rf"\s*(\d+)\s+({_WORD})\s*(?:,|$)"
        if re.sub(pair, "", line[1:-1]).strip():
            raise ValueError("is a sparse row that is not all pairs of an index and a value")
        for index, value in re.findall(pair, line[1:-1]):
            if int(index) >= width:
                raise ValueError(f"has the index {index}, but there are {width} attributes")
            cells[int(index)] = _unquote(value)
    else:
        cells = list(map(_unquote, _split(line.removesuffix(","))))
    for i, values in nominal.items():
        if len(cells) == width and cells[i] and cells[i] not in values:
            raise ValueError(f"holds {cells[i]!r}, which attribute {i + 1} does not declare")
    return cells


def _split(line: str) -> list[str]:
    """At commas or tabs, or if there are none, at spaces."""
    values, position = [], 0
    if not re.search(r"[,\t]", re.sub(_QUOTED, "", line)) and not re.sub(_WORD, "", line).strip():
        return re.findall(_WORD, line)
    while match := _VALUE.match(line, position):
        values.append(match[1].strip())
        if not match[2]:
            return values
        position = match.end()
    raise ValueError("has a quote that is left open, or text after a closing quote")


def _unquote(value: str) -> str:
    if value[:1] not in ("'", '"'):
        return "" if value == "?" else value
    escapes = {"n": "\n", "t": "\t", "r": "\r"}
    return re.sub(r"\\(.)", lambda match: escapes.get(match[1], match[1]), value[1:-1])
