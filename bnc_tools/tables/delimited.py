"""CSV and its kin as people save them: finds the separator, the titles and the header."""

import csv
import io
import itertools
import re
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import NamedTuple

MAX_COLUMNS = 2000
MAX_FIELD = 131_072  # characters
SEPARATORS = {"tab": "\t", "semicolon": ";", "comma": ",", "pipe": "|", "space": " "}


class NoRows(ValueError):
    """A file that holds no values."""


class Row(NamedTuple):
    line: int
    cells: list[str]
    n_lines: int = 1  # more if a quoted cell holds a line break


def parse(
    text: str, separator: str | None, header: bool, skip: int | None, note: Callable[[str], None]
) -> tuple[str, list[str], list[Row], int]:
    """(separator, column names, rows, how many columns at the front are row names).
    A column that is left out has the name ""."""
    csv.field_size_limit(MAX_FIELD)  # its default, which other libraries raise
    if declared := re.match(r'"?sep=(.)"?[^\w\r\n]*?(?=[\r\n])', text):  # Excel's
        separator = separator or declared[1]
        text = text[declared.end() :]
    if skip:  # blanked, so that lines keep their numbers
        text = "".join("\n" if i < skip else s for i, s in enumerate(io.StringIO(text, None)))
    separator = separator or _separator(text)
    sample = list(itertools.islice(_rows(text, separator), 200))
    if not any(any(row.cells) for row in sample):
        raise NoRows("the file is empty")
    width = _usual_width(sample)
    check_width(width)
    filled = max(sum(map(bool, row.cells)) for row in sample)

    def is_title(row: Row) -> bool:
        if row.cells[0].startswith("#") and len(row.cells) != width:
            return True
        if not header:
            return len(row.cells) == 1 < width
        named = list(itertools.dropwhile(lambda cell: not cell, row.cells))  # after any row names
        has_row_names = (filled == 2 and not row.cells[0] and any(row.cells)) or (
            len(row.cells) == width and len(named) > 1 and all(named)
        )
        return 2 * sum(map(bool, row.cells)) <= filled and not has_row_names

    titles = list(itertools.takewhile(is_title, sample)) if skip is None else []
    for title in (row for row in titles if any(row.cells)):
        note(f"line {title.line} is read as a title: {max(title.cells, key=len)!r:.50}")
    rows = list(itertools.islice(_rows(text, separator, keep_blank=width == 1), len(titles), None))
    names = list(rows.pop(0).cells) if header and rows else [str(i + 1) for i in range(width)]
    if header:
        _check_header(names, rows, sample[min(len(titles), len(sample) - 1)].line)
    names = _widen(names, rows)
    for row in rows:
        short = any(row.cells) and any(names[len(row.cells) :])
        if short or any(row.cells[len(names) :]):
            hint = "; --skip N passes over titles" * (len(row.cells) == width)
            raise ValueError(ragged(row, len(names)) + hint)
        row.cells.extend([""] * (len(names) - len(row.cells)))
    last = max((i for i, row in enumerate(rows) if any(row.cells)), default=len(rows) - 1)
    if last + 1 < len(rows):
        note(f"{len(rows) - last - 1} empty row(s) after line {rows[last].line} are left out")
    row_names = next((i for i, name in enumerate(names) if name), 1)
    if row_names:
        first = "first column has" if row_names == 1 else f"first {row_names} columns have"
        note(f"the {first} no name, and can only be row names, which are left out")
    for i, name in enumerate(names):
        if i and not name and any(row.cells[i] for row in rows):
            names[i] = f"column {i + 1}"
            if i >= row_names:
                note(f"column {i + 1} has no name, and is called {names[i]!r}")
    return separator, names, rows[: last + 1], row_names


def ragged(row: Row, width: int) -> str:
    return f"line {row.line} has {len(row.cells)} fields, but the table has {width}"


def check_width(width: int) -> None:
    if width > MAX_COLUMNS:
        raise ValueError(f"the file has {width} columns, and the limit is {MAX_COLUMNS}")


def _rows(text: str, separator: str, keep_blank: bool = False) -> Iterator[Row]:
    """Each with the line it starts on. In a single column, a blank line between rows is a gap."""
    lines: Iterator[str] = io.StringIO(text.rstrip("\r\n"), newline=None)
    if separator != "\t":
        lines = (line.rstrip(" \t\n") + "\n" for line in lines)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    line = 1
    begun = False
    try:
        for cells in reader:
            if len(cells) > 1 or "".join(cells).strip() or (keep_blank and begun):
                begun = True
                yield Row(
                    line, [cell.strip() for cell in cells] or [""], reader.line_num + 1 - line
                )
            line = reader.line_num + 1
    except csv.Error as error:
        if "field limit" in str(error):
            cause = f"a field of over {MAX_FIELD} characters, the limit; is a quote left open?"
        else:
            cause = f"a quote that is left open, or text after a closing quote ({error})"
        raise ValueError(f"line {line} has {cause}") from None


def _usual_width(rows: list[Row]) -> int:
    counts = Counter(len(row.cells) for row in rows)
    return max(counts, key=lambda width: (width > 1, counts[width], width))


def _separator(text: str) -> str:
    """The one that splits the most of the first lines into the same number of fields."""
    fits: dict[str, int] = {}
    samples: dict[str, list[Row]] = {}
    short_header = text.lstrip().startswith('"')  # R's has no name for the row names
    for name, separator in SEPARATORS.items():
        rows = samples[name] = []
        with suppress(ValueError):  # reported later, if this is the separator
            rows.extend(itertools.islice(_rows(text[: 2**21], separator), 200))
        width = _usual_width(rows) if rows else 1
        fit = sum(len(row.cells) == width for row in rows)
        if width > 1 and (name != "space" or (not fits and fit + short_header >= len(rows) > 2)):
            fits[name] = fit
    if len(first := text[:2000].strip().splitlines()[:20]) > 1 and "," not in first[0]:
        decimals = all(re.fullmatch(r"-?\d*(,\d+)?", line) for line in first[1:])
        fits = {} if decimals else fits  # a single column
    best = [name for name in fits if fits[name] == max(fits.values())] or ["tab"]
    if best[1:] == ["comma"]:  # commas inside numbers, or in a tab-separated file, are content
        cells = [cell for row in samples[best[0]][1:] for cell in row.cells]
        if best[0] == "tab" or not any(re.search(r"(?<!\d),|,(?!\d)", cell) for cell in cells):
            best.pop()
    if len(best) > 1:
        line = samples[best[0]][0].line
        options = " or ".join(best)
        raise ValueError(f"from line {line}, the separator could be {options}; give --separator")
    return SEPARATORS[best[0]]


def _check_header(names: list[str], rows: list[Row], line: int) -> None:
    hint = "if the file has no header, give --no-header"
    given = list(filter(None, names))
    if twice := [name for name, count in Counter(given).items() if count > 1]:
        raise ValueError(f"line {line} names the column {twice[0]!r} twice; {hint}")
    counted = given in ([str(i + first) for i in range(len(given))] for first in (0, 1))
    if not counted and all(re.fullmatch(r"[-+]?[\d.,]+|\?", name) for name in given):
        raise ValueError(f"line {line} holds numbers, not column names; {hint}")
    for row in rows:
        if row.cells == names and len(names) > 1:
            raise ValueError(f"line {row.line} repeats the header")


def _widen(names: list[str], rows: list[Row]) -> list[str]:
    """R's write.table leaves the row names out of the header."""
    rows = [row for row in rows if any(row.cells)]
    longer = all(len(row.cells) == len(names) + 1 for row in rows)
    named = len({row.cells[0] for row in rows}) == len(rows) > 1
    return ["", *names] if longer and named and any(row.cells[-1] for row in rows) else names
